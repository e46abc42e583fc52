use std::{
    fs::{self, File},
    os::unix::fs::symlink,
    process::Command,
    time::{Duration, SystemTime},
};

use deskhand_protocol::Status;
use serde_json::{Value, json};

use crate::desk::Desk;

fn project() -> Desk {
    let desk = Desk::denying();
    desk.put(".gitignore", "build/\n");
    desk.put(".github/ci.yml", "run: needle\n");
    desk.put("build/out.rs", "needle\n");
    desk.put(
        "main.rs",
        "one\ntwo Needle\nthree\nfour\nfive\nneedle six\n",
    );
    desk.put("src/-été 1.rs", "needle\nneedle\n");
    desk.put("src/deep/er/x.ts", "nothing\n");
    desk.put("logo.bin", b"needle\0\0\0\x01\x02\x03\0\0");
    desk
}

async fn text(desk: &Desk, tool: &str, arguments: Value) -> String {
    desk.ok(tool, arguments).await.text
}

#[tokio::test]
async fn grep_has_three_modes_and_honours_ignore_files() {
    let desk = project();
    let cases = [
        (
            json!({}),
            ".github/ci.yml:1:run: needle\nmain.rs:6:needle six\nsrc/-été 1.rs:1:needle\nsrc/-été 1.rs:2:needle",
        ),
        (
            json!({ "output_mode": "files_with_matches", "glob": "*.rs", "include_ignored": true }),
            "build/out.rs\nmain.rs\nsrc/-été 1.rs",
        ),
        (
            json!({ "output_mode": "count", "glob": "!*.yml", "ignore_case": true }),
            "main.rs:2\nsrc/-été 1.rs:2\n[4 lines in 2 files]",
        ),
        (
            json!({ "path": "src", "glob": "src/*.rs", "output_mode": "count" }),
            "src/-été 1.rs:2\n[2 lines in 1 file]",
        ),
        (json!({ "path": "build/out.rs" }), "build/out.rs:1:needle"),
        (
            json!({ "path": "main.rs", "ignore_case": true, "context": 1 }),
            "main.rs-1-one\nmain.rs:2:two Needle\nmain.rs-3-three\n--\nmain.rs-5-five\nmain.rs:6:needle six",
        ),
        (
            json!({ "path": "main.rs", "ignore_case": true, "after": 1 }),
            "main.rs:2:two Needle\nmain.rs-3-three\n--\nmain.rs:6:needle six",
        ),
        (
            json!({ "path": "main.rs", "ignore_case": true, "context": 2, "before": 0, "max_results": 1 }),
            "main.rs:2:two Needle\nmain.rs-3-three\nmain.rs-4-four\n[The first 1 of 2 lines in 1 file. Narrow the search, or raise max_results.]",
        ),
    ];
    for (mut arguments, expected) in cases {
        arguments["pattern"] = "needle".into();
        let found = text(&desk, "grep", arguments).await;
        assert_eq!(
            found.trim_end_matches("\n[Not searched: 1 binary file (logo.bin).]"),
            expected
        );
    }
    assert!(
        text(&desk, "grep", json!({ "pattern": "absent" }))
            .await
            .starts_with("No match.")
    );
    desk.fails(
        "grep",
        json!({ "pattern": "x", "path": "logo.bin" }),
        "binary",
    )
    .await;
    desk.fails(
        "grep",
        json!({ "pattern": "x", "path": "scr" }),
        "Did you mean src?",
    )
    .await;
    assert_eq!(desk.questions(), []);
}

#[tokio::test]
async fn grep_gives_at_most_500_lines_and_counts_them_all() {
    let desk = Desk::denying();
    desk.put(
        "big.log",
        format!("hit {}\n", "x".repeat(20)).repeat(30_000),
    );
    for (asked, given) in [(Value::Null, 50), (json!(9999), 500)] {
        let found = desk
            .ok("grep", json!({ "pattern": "^hit", "max_results": asked }))
            .await
            .data;
        assert_eq!(found["matches"].as_array().unwrap().len(), given);
        assert_eq!(
            (&found["total_lines"], &found["complete"]),
            (&json!(30_000), &json!(false))
        );
    }
}

#[tokio::test]
async fn grep_finds_the_same_line_however_the_file_is_saved() {
    let desk = Desk::denying();
    let clean = "Première ligne, déjà très longue\nle café est prêt\nfin\n";
    let utf_16 = |mark: &str| -> Vec<u8> {
        format!("{mark}{clean}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let saved = [
        clean.into(),
        format!("\u{FEFF}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        encoding_rs::WINDOWS_1252.encode(clean).0.into_owned(),
        utf_16("\u{FEFF}"),
        utf_16(""),
    ];
    for bytes in saved {
        desk.put("menu", &bytes);
        for pattern in ["café", "^le caf. est pr\\wt$", "le caf"] {
            let found = text(&desk, "grep", json!({ "pattern": pattern })).await;
            assert_eq!(found, "menu:2:le café est prêt", "{pattern} in {bytes:?}");
        }
        let first = text(&desk, "grep", json!({ "pattern": "^Prem" })).await;
        assert!(first.starts_with("menu:1:Prem"), "{bytes:?}: {first}");
    }
}

#[tokio::test]
async fn no_pattern_or_file_hangs_a_search() {
    let desk = Desk::denying();
    desk.put(
        "min.js",
        format!("{}needle{}", "a".repeat(400_000), "é".repeat(1000)),
    );
    assert!(
        Command::new("mkfifo")
            .arg(desk.path("pipe"))
            .status()
            .unwrap()
            .success()
    );
    symlink(".", desk.path("loop")).unwrap();
    let found = text(&desk, "grep", json!({ "pattern": "needle" })).await;
    assert!(
        found.len() < 500 && found.contains("aneedleé") && found.ends_with("é…"),
        "{found}"
    );
    assert!(
        text(&desk, "grep", json!({ "pattern": "(a+)+b$" }))
            .await
            .starts_with("No match")
    );
    for (pattern, words) in [
        ("((\\w{99}){99}){99}", "smaller"),
        ("f(", "literally"),
        ("a(?=b)", "look-around"),
        ("a\\nb", "one line"),
    ] {
        desk.fails("grep", json!({ "pattern": pattern }), words)
            .await;
    }
    desk.fails(
        "grep",
        json!({ "pattern": "x", "path": "pipe" }),
        "named pipe",
    )
    .await;
    desk.fails("glob", json!({ "pattern": "[a" }), "not valid")
        .await;
    assert!(
        text(
            &desk,
            "glob",
            json!({ "pattern": format!("{}b", "*a".repeat(60)) })
        )
        .await
        .starts_with("No file")
    );
}

#[tokio::test]
async fn a_search_leaves_out_credentials_denied_folders_and_what_links_lead_to() {
    let desk = Desk::denying();
    for name in [
        ".env",
        "app/.env.local",
        "keys/id_rsa",
        "private/plan",
        "../outside/file",
        "../.aws/config",
        ".git/config",
        ".env.example",
    ] {
        desk.put(name, "token\n");
    }
    fs::write(desk.own().join("settings"), "token\n").unwrap();
    symlink("../outside", desk.path("folder")).unwrap();
    symlink("../outside/file", desk.path("file")).unwrap();
    desk.deny("read(private)");
    let found = text(&desk, "grep", json!({ "pattern": "token" })).await;
    assert_eq!(
        found,
        ".env.example:1:token\n[4 paths left out: protected, as credentials are.]"
    );
    let names = desk
        .ok("glob", json!({ "pattern": "**/*", "sort": "name" }))
        .await;
    assert_eq!(
        names.data["paths"],
        json!([".env.example", "file", "folder"])
    );
    assert_eq!(desk.questions(), []);

    for (tool, arguments) in [
        ("grep", json!({ "pattern": "token", "path": "folder" })),
        ("grep", json!({ "pattern": "token", "path": ".env" })),
        ("grep", json!({ "pattern": "token", "path": "private" })),
        ("glob", json!({ "pattern": "../outside/*" })),
        ("tree", json!({ "path": "~" })),
    ] {
        desk.refused(Status::Denied, tool, arguments).await;
    }
    desk.allow("read(~)");
    let all = text(
        &desk,
        "grep",
        json!({ "pattern": "token", "path": "~", "output_mode": "files_with_matches" }),
    )
    .await;
    assert!(all.starts_with("~/outside/file\n.env.example\n["), "{all}");
}

#[tokio::test]
async fn glob_matches_as_a_shell_does_and_sorts() {
    let desk = project();
    let old = SystemTime::now() - Duration::from_secs(3600);
    File::open(desk.path("main.rs"))
        .unwrap()
        .set_modified(old)
        .unwrap();
    let cases = [
        (
            json!({ "pattern": "**/*.rs" }),
            json!(["src/-été 1.rs", "main.rs"]),
        ),
        (
            json!({ "pattern": "**/*.{rs,ts}", "sort": "name" }),
            json!(["main.rs", "src/-été 1.rs", "src/deep/er/x.ts"]),
        ),
        (
            json!({ "pattern": "**/*.rs", "sort": "modified" }),
            json!(["src/-été 1.rs", "main.rs"]),
        ),
        (json!({ "pattern": "*.rs" }), json!(["main.rs"])),
        (json!({ "pattern": "*.ts" }), json!(["src/deep/er/x.ts"])),
        (
            json!({ "pattern": "deep/*/x.t?", "path": "src" }),
            json!(["src/deep/er/x.ts"]),
        ),
        (
            json!({ "pattern": desk.path("src/*") }),
            json!(["src/-été 1.rs"]),
        ),
        (
            json!({ "pattern": "src/**/", "sort": "name" }),
            json!(["src/deep/", "src/deep/er/"]),
        ),
        (json!({ "pattern": "*/out.rs" }), json!([])),
        (
            json!({ "pattern": "*/out.rs", "include_ignored": true }),
            json!(["build/out.rs"]),
        ),
    ];
    for (arguments, paths) in cases {
        assert_eq!(
            desk.ok("glob", arguments.clone()).await.data["paths"],
            paths,
            "{arguments}"
        );
    }
}

#[tokio::test]
async fn a_tree_has_folders_first_and_keeps_the_upper_levels_of_a_large_one() {
    let desk = project();
    let drawn = text(&desk, "tree", json!({})).await;
    assert_eq!(
        drawn,
        "~/work/\n  src/\n    deep/\n      er/\n    -été 1.rs\n  logo.bin\n  main.rs\n[3 folders, 3 files, to depth 3]"
    );
    let top = text(
        &desk,
        "tree",
        json!({ "max_depth": 1, "show_hidden": true }),
    )
    .await;
    assert!(
        top.starts_with("~/work/\n  .github/\n  src/\n  .gitignore\n"),
        "{top}"
    );

    (0..1100).for_each(|n| drop(desk.put(&format!("a/many/{n}"), "")));
    let large = text(&desk, "tree", json!({})).await;
    assert!(
        large.contains("\n  main.rs\n") && large.contains("The upper 1000 of 1108"),
        "{large}"
    );
    let listed = desk.ok("glob", json!({ "pattern": "a/**" })).await;
    assert!(
        listed
            .text
            .ends_with("[The first 1000 of 1100. Narrow the pattern.]")
    );
}

#[tokio::test]
async fn an_encoding_that_shows_only_late_in_a_file_is_followed() {
    for word in [&b"M\xFCller\n"[..], "Müller\n".as_bytes()] {
        let desk = Desk::denying();
        desk.put("late.log", [&b"abc\n".repeat(200_000), word].concat());
        let found = text(&desk, "grep", json!({ "pattern": "Müller" })).await;
        assert!(found.contains("late.log"), "{found}");
    }
}
