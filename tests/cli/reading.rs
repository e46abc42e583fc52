//! Documents through the whole program: what two tools make of one file, and what is kept between runs.

use std::{fs, os::unix::fs::PermissionsExt};

use deskhand_kit::{desktop::Desktop, programs::Ran};
use serde_json::{Value, json};

use crate::home;

fn call(home: &Desktop, tool: &str, arguments: Value) -> Ran {
    home.deskhand(&["call", tool, &arguments.to_string(), "--auto"])
}

#[test]
fn file_read_and_doc_read_agree_on_a_document_and_source_stays_at_hand() {
    let home = home();
    let table = "<table><tr><th>Rent<tr><td><s>900</s>950</table>";
    for (name, content) in [
        ("a.rtf", r"{\rtf1 {\strike 900}950}"),
        (
            "a.eml",
            "Subject: Rent\nContent-Type: text/html\nContent-Transfer-Encoding: base64\n\nPHM+OTAwPC9zPjk1MA==\n",
        ),
        ("a.xls", table),
        ("a.html", table),
        ("memo.txt", "From: me\nMIME-Version: 1.0\n\n=41"),
    ] {
        fs::write(home.workspace().join(name), content).unwrap();
    }
    for path in ["a.docx", "a.pdf"] {
        call(
            &home,
            "doc_write",
            json!({ "path": path, "markdown": "~~900~~ 950" }),
        )
        .exits(0);
    }
    call(
        &home,
        "sheet_write",
        json!({ "path": "a.xlsx", "rows": [["Rent"], [950]] }),
    )
    .exits(0);
    for path in ["a.rtf", "a.eml", "a.xls", "a.docx", "a.pdf", "a.xlsx"] {
        let shown = call(&home, "doc_read", json!({ "path": path }))
            .exits(0)
            .stdout;
        assert!(
            shown.contains("950") && (path == "a.xlsx" || shown.contains("~~900~~")),
            "{shown}"
        );
        let lines = call(&home, "file_read", json!({ "path": path }))
            .exits(0)
            .stdout;
        for line in shown
            .lines()
            .filter(|line| !line.starts_with("[Despite") && !line.starts_with("Sheet"))
        {
            assert!(
                lines.contains(&format!("\t{line}")),
                "no {line:?} in {lines}"
            );
        }
    }
    call(
        &home,
        "file_read",
        json!({ "path": "a.rtf", "encoding": "utf-8" }),
    )
    .saying(r"\strike");
    call(&home, "file_read", json!({ "path": "a.html" }))
        .saying(table)
        .saying("doc_read");
    call(&home, "file_read", json!({ "path": "memo.txt" })).saying("=41");
}

/// With a tesseract of the test's own, which counts its runs and is slow enough to be worth keeping.
#[test]
fn a_file_is_parsed_once_while_it_is_unchanged_and_no_backup_holds_the_copy() {
    let mut home = home();
    let (programs, runs) = (home.home().join("bin"), home.home().join("runs"));
    fs::create_dir(&programs).unwrap();
    let script = format!(
        "#!/bin/sh\necho >> '{}'\nsleep 0.2\nexec /usr/bin/tesseract \"$@\"\n",
        runs.display()
    );
    fs::write(programs.join("tesseract"), script).unwrap();
    fs::set_permissions(
        programs.join("tesseract"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    let path = format!("{}:{}", programs.display(), home.env()["PATH"]);
    home.set_env("PATH", path);
    let scan = |words: &str| {
        let page = json!({ "path": "text.pdf", "markdown": words });
        call(&home, "doc_write", page).exits(0);
        let [text, picture] =
            ["text.pdf", "scan"].map(|it| home.workspace().join(it).display().to_string());
        home.run(
            "pdftoppm",
            &["-r", "150", "-png", "-singlefile", &text, &picture],
        );
        call(
            &home,
            "doc_write",
            json!({ "path": "scan.pdf", "markdown": "![](scan.png)" }),
        )
        .exits(0);
    };
    let read = |words: &str| {
        call(&home, "doc_read", json!({ "path": "scan.pdf" }))
            .exits(0)
            .saying(words);
        fs::read(&runs).unwrap().len()
    };
    scan("The invoice total comes to 4821 euros.");
    let first = read("4821");
    assert_eq!(read("4821"), first);

    let cache = home.run(
        "find",
        &[home.home().to_str().unwrap(), "-path", "*deskhand*/cache/*"],
    );
    let mut kept = fs::read(cache.trim()).unwrap();
    let at = kept.windows(4).position(|it| it == b"4821").unwrap();
    kept[at] = b'9';
    fs::write(cache.trim(), kept).unwrap();
    assert_eq!(read("4821"), first * 2);

    scan("The invoice total comes to 5932 euros.");
    assert!(read("5932") > first * 2);
    home.deskhand(&["backup", "all.zip"]).exits(0);
    let names = fs::read(home.workspace().join("all.zip")).unwrap();
    assert!(!names.windows(7).any(|it| it == b"/cache/"));

    home.run("touch", &["-d", "25 hours ago", cache.trim()]);
    home.deskhand(&["chats", "list"]).exits(0);
    assert!(fs::metadata(cache.trim()).is_err());
}
