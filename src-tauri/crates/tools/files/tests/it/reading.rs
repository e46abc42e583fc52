//! `file_read` and `dir_list` on files as people really have them.

use std::{
    fs,
    io::{BufWriter, Cursor, Write},
    os::unix::fs::symlink,
    process::Command,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use serde_json::{Value, json};

use crate::desk::Desk;

async fn read(desk: &Desk, content: impl AsRef<[u8]>) -> Value {
    desk.put("file", content);
    desk.ok("file_read", json!({ "path": "file" })).await.data["content"].clone()
}

fn png() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::new(3, 2)
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

#[tokio::test]
async fn lines_are_numbered_and_paged() {
    let desk = Desk::denying();
    desk.put("-a é.txt", "one\n\nthree\nfour");
    desk.put("empty", "");
    for (mut arguments, expected) in [
        (json!({}), "1\tone\n2\t\n3\tthree\n4\tfour"),
        (
            json!({ "offset": 0, "limit": 1 }),
            "1\tone\n[Lines 1–1 of 4. Go on with offset 2.]",
        ),
        (json!({ "offset": 3, "limit": 2 }), "3\tthree\n4\tfour"),
        (json!({ "offset": -1 }), "4\tfour"),
        (
            json!({ "offset": i64::MIN, "column": 4 }),
            "1\t\n2\t\n3\tee\n4\tr",
        ),
    ] {
        arguments["path"] = "-a é.txt".into();
        assert_eq!(desk.ok("file_read", arguments).await.text, expected);
    }
    assert_eq!(
        desk.ok("file_read", json!({ "path": "empty" })).await.text,
        "[The file is empty.]"
    );
    desk.fails(
        "file_read",
        json!({ "path": "-a é.txt", "offset": i64::MAX }),
        "has only 4 lines",
    )
    .await;
    desk.fails(
        "file_read",
        json!({ "path": "empty", "limit": 0 }),
        "at least 1",
    )
    .await;
}

#[tokio::test]
async fn paging_within_a_small_context_gives_every_line_once() {
    let mut desk = Desk::denying();
    desk.rig.session.result_bytes = 4096;
    let lines: Vec<String> = (0..3000)
        .map(|n| format!("{n} {}", "é".repeat(n % 40)))
        .collect();
    desk.put("a", lines.join("\r\n"));
    let (mut offset, mut seen) = (json!(1), String::new());
    while !offset.is_null() {
        let page = desk
            .ok("file_read", json!({ "path": "a", "offset": offset }))
            .await;
        assert!(!page.text.contains("read_output"), "{}", page.text);
        seen += page.data["content"].as_str().unwrap();
        offset = page.data["next_offset"].clone();
    }
    assert_eq!(seen, lines.join("\n") + "\n");
}

#[tokio::test]
async fn any_common_way_of_saving_reads_the_same() {
    let desk = Desk::denying();
    let text = "Le résumé est très bon;\ndéjà vu à 20 €\n";
    let marked = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let saved: [Vec<u8>; 6] = [
        marked.clone().into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        WINDOWS_1252.encode(text).0.into(),
    ];
    for bytes in saved {
        assert_eq!(read(&desk, bytes).await, text);
    }
    for (encoding, text) in [
        (GBK, "<p>这是一个用中文写的网页，请阅读全部内容。</p>\n"),
        (SHIFT_JIS, "これは日本語のテキストです。\n"),
        (WINDOWS_1251, "Привет, это русский текст.\n"),
    ] {
        assert_eq!(read(&desk, encoding.encode(text).0).await, text);
    }
    let stray = "name,city,amount\nZoë,Zü\0rich,12\n\x1b[31mred\x1b[0m\n";
    assert_eq!(read(&desk, stray).await, stray);

    desk.put("short", b"\xB9");
    let told = desk
        .ok(
            "file_read",
            json!({ "path": "short", "encoding": "ISO-8859-2" }),
        )
        .await;
    assert_eq!(told.text, "1\tš");
    let wrong = desk
        .ok("file_read", json!({ "path": "short", "encoding": "utf-8" }))
        .await;
    assert!(wrong.text.contains("Try another encoding"));
}

#[tokio::test]
async fn a_huge_line_is_cut_and_can_be_read_on() {
    let desk = Desk::denying();
    desk.put("a", format!("{}end\r\nnext", "é".repeat(300_000)));
    let text = desk.ok("file_read", json!({ "path": "a" })).await.text;
    let note = "[… 298003 more characters, from column 2001]";
    assert_eq!(text, format!("1\t{} {note}\n2\tnext", "é".repeat(2000)));
    let end = json!({ "path": "a", "column": 300_000, "limit": 1 });
    assert_eq!(desk.ok("file_read", end).await.data["content"], "éend\n");
}

#[tokio::test]
async fn a_log_of_any_size_is_paged() {
    let desk = Desk::denying();
    let mut log = BufWriter::new(fs::File::create(desk.path("log")).unwrap());
    (1..=120_000).for_each(|n| writeln!(log, "entry {n:<94}").unwrap());
    let log = log.into_inner().unwrap();
    let last = desk
        .ok("file_read", json!({ "path": "log", "offset": -1 }))
        .await;
    assert_eq!(last.text.trim_end(), "120000\tentry 120000");

    // A page is found without reading, let alone holding, what comes after it.
    log.set_len(1 << 40).unwrap();
    let page = desk
        .ok(
            "file_read",
            json!({ "path": "log", "offset": 100_000, "limit": 1 }),
        )
        .await;
    assert!(page.text.starts_with("100000\tentry 100000 "));
    assert!(
        page.text
            .ends_with("[Lines 100000–100000. Go on with offset 100001.]")
    );
}

#[tokio::test]
async fn what_is_not_text_gets_a_clear_message() {
    let desk = Desk::approving();
    assert!(
        Command::new("mkfifo")
            .arg(desk.path("pipe"))
            .status()
            .unwrap()
            .success()
    );
    desk.put("program", b"\x7FELF\x02\x01\x01\0\0\0\0\0\0\0\0\0");
    desk.put("a.gz", b"\x1F\x8B\x08\0\0\0\0\0");
    desk.put("broken.png", &png()[..40]);
    symlink("loop", desk.path("loop")).unwrap();
    for (path, words) in [
        ("pipe", "a named pipe"),
        ("/dev/zero", "a device"),
        (".", "dir_list"),
        ("program", "a binary file of 16 bytes"),
        ("a.gz", "a gzip archive"),
        ("broken.png", "picture is damaged"),
        ("loop", "form a loop"),
        ("", "empty"),
    ] {
        desk.fails("file_read", json!({ "path": path }), words)
            .await;
    }
}

#[tokio::test]
async fn pictures_and_notebooks_come_back_as_their_content() {
    let desk = Desk::denying();
    desk.put("no-extension", png());
    let images = desk
        .ok("file_read", json!({ "path": "no-extension" }))
        .await
        .images;
    assert_eq!((images[0].width, desk.blob(&images[0].blob)), (3, png()));

    let outputs = json!([
        { "output_type": "stream", "text": ["2\n"] },
        { "output_type": "display_data", "data": { "image/png": STANDARD.encode(png()) + "\n" } },
        { "output_type": "error", "ename": "NameError", "evalue": "y" },
    ]);
    let cells = json!({ "cells": [
        { "cell_type": "markdown", "source": "# Title" },
        { "cell_type": "code", "source": ["x = 2\n", "print(x)"], "outputs": outputs },
    ] });
    desk.put("a.ipynb", cells.to_string());
    let notebook = desk.ok("file_read", json!({ "path": "a.ipynb" })).await;
    let expected = "[Cell 1: markdown]\n# Title\n[Cell 2: code]\nx = 2\nprint(x)\n[Output]\n2\n[Output]\n[Picture 1]\n[Output]\nNameError: y\n";
    assert_eq!(
        (&notebook.data["content"], notebook.images.len()),
        (&json!(expected), 1)
    );
    let raw = desk
        .ok(
            "file_read",
            json!({ "path": "a.ipynb", "encoding": "utf-8" }),
        )
        .await;
    assert_eq!(raw.text, format!("1\t{cells}"));
}

#[tokio::test]
async fn a_missing_path_suggests_near_matches_only_where_it_may_look() {
    let desk = Desk::denying();
    desk.put("Documents/Report.md", "");
    desk.put("../secret-plan.txt", "");
    for path in [
        "Documents/report.txt",
        "Documents/Reprot.md",
        "documnets/Report.md",
        "elsewhere/Report.md",
    ] {
        desk.fails(
            "file_read",
            json!({ "path": path }),
            "Did you mean Documents/Report.md?",
        )
        .await;
    }
    desk.fails(
        "file_read",
        json!({ "path": "~/secret-plan.md" }),
        "exist. Check the path",
    )
    .await;
}

#[tokio::test]
async fn a_listing_has_folders_first_and_hides_nothing() {
    let desk = Desk::approving();
    desk.put("z/inside", "");
    desk.put(".hidden", "12345");
    desk.put("two\nlines", "");
    symlink("nowhere", desk.path("Link")).unwrap();
    let listing = desk.ok("dir_list", json!({ "path": "." })).await;
    let rows = listing
        .text
        .lines()
        .map(|line| line.rsplit_once('\t').unwrap().0);
    let expected = [
        "z/\tfolder",
        ".hidden\t5 bytes",
        "Link -> nowhere\tlink",
        "two⟨LF⟩lines\t0 bytes",
    ];
    assert_eq!(rows.collect::<Vec<_>>(), expected);
    let modified: jiff::Timestamp = listing.data["entries"][1]["modified"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    let written = desk.path(".hidden").metadata().unwrap().modified().unwrap();
    assert_eq!(
        modified.as_second(),
        jiff::Timestamp::try_from(written).unwrap().as_second()
    );
    assert!(
        desk.ok("dir_list", json!({ "path": "~" }))
            .await
            .text
            .contains("work/")
    );
    desk.fails("dir_list", json!({ "path": ".hidden" }), "not a folder")
        .await;
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_name_that_is_not_utf_8_is_not_suggested_as_itself() {
    let desk = Desk::denying();
    let name: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"caf\xE9.txt");
    std::fs::write(desk.path("").join(name), "").unwrap();
    desk.fails(
        "file_read",
        json!({ "path": name.to_string_lossy() }),
        "not valid UTF-8",
    )
    .await;
}
