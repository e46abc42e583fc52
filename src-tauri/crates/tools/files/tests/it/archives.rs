use std::{
    fs,
    io::{Cursor, Write},
    os::unix::fs::symlink,
    time::{Duration, SystemTime},
};

use deskhand_protocol::Status;
use serde_json::{Value, json};
use tar::EntryType;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::desk::{Desk, mode, set_mode};

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each with its content, or with what it links to.
fn tar(entries: &[(&str, EntryType, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, kind, text) in entries {
        let mut header = tar::Header::new_gnu();
        let content = if kind.is_file() { text } else { "" };
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header
            .set_link_name_literal(&text[content.len()..])
            .unwrap();
        header.set_entry_type(*kind);
        header.set_mode(0o4755);
        header.set_size(content.len() as u64);
        header.set_cksum();
        tar.append(&header, content.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap()
}

/// Changes the last entry of a ZIP's directory, `at` bytes into it.
fn patched(mut zip: Vec<u8>, at: usize, bytes: &[u8]) -> Vec<u8> {
    let start = at + zip.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    zip[start..start + bytes.len()].copy_from_slice(bytes);
    zip
}

fn extract(path: &str) -> Value {
    json!({ "action": "extract", "path": path })
}

#[tokio::test]
async fn what_is_packed_comes_out_the_same_and_can_be_undone() {
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_600_000_001);
    let long = format!("job/{}/Größe 表.txt", "deep".repeat(40));
    for name in ["out.zip", "out.tar", "out.tar.gz"] {
        let desk = Desk::approving();
        desk.put(&long, "text");
        desk.put("job/.gitignore", "*.sh");
        set_mode(&desk.put("job/run.sh", "echo"), 0o755);
        set_mode(&desk.put("job/private.txt", ""), 0o600);
        fs::create_dir(desk.path("job/empty")).unwrap();
        for path in ["job/run.sh", "job/empty"] {
            fs::File::open(desk.path(path))
                .unwrap()
                .set_modified(time)
                .unwrap();
        }
        let before = desk.state();
        desk.ok(
            "archive",
            json!({ "action": "create", "path": name, "paths": ["job"] }),
        )
        .await;
        assert!(
            desk.last_dialog().contains("job/run.sh (4 "),
            "{}",
            desk.last_dialog()
        );
        let list = desk
            .ok("archive", json!({ "action": "list", "path": name }))
            .await;
        assert!(
            list.text.contains("holds 4 files") && list.text.contains(&long),
            "{}",
            list.text
        );
        desk.ok("archive", extract(name)).await;
        assert!(desk.last_dialog().contains("job/empty/"));
        assert_eq!(desk.text(&format!("out/{long}")), "text");
        assert_eq!(mode(&desk.path("out/job/run.sh")), 0o755);
        assert_eq!(mode(&desk.path("out/job/private.txt")), 0o600);
        for path in ["out/job/run.sh", "out/job/empty"] {
            assert_eq!(
                desk.path(path).metadata().unwrap().modified().unwrap(),
                time,
                "{name} {path}"
            );
        }
        desk.undo_all();
        assert_eq!(desk.state(), before);
    }
}

#[tokio::test]
async fn nothing_lands_outside_the_folder() {
    let desk = Desk::approving();
    for name in ["../up.txt", "a/../../up.txt", "..\\up.txt"] {
        desk.put("a.zip", zip(&[("fine.txt", ""), (name, "")]));
        desk.fails("archive", extract("a.zip"), "leads out").await;
    }
    let absolute = desk.path("absolute.txt");
    desk.put(
        "b.zip",
        zip(&[
            (absolute.to_str().unwrap(), "1"),
            ("C:\\x\\y.txt", "2"),
            ("__MACOSX/._y", ""),
        ]),
    );
    desk.ok("archive", extract("b.zip")).await;
    assert_eq!(desk.text(&format!("b{}", absolute.display())), "1");
    assert_eq!(desk.text("b/x/y.txt"), "2");
    assert!(!absolute.exists() && !desk.path("b/__MACOSX").exists());

    desk.put("secret.txt", "secret");
    desk.put(
        "c.tar",
        tar(&[
            ("up", EntryType::Symlink, ".."),
            ("up/in.txt", EntryType::Regular, "old"),
            ("up/in.txt", EntryType::Regular, "new"),
            ("twin", EntryType::Link, "up/in.txt"),
            ("far", EntryType::Link, "../secret.txt"),
            ("pipe", EntryType::Fifo, ""),
        ]),
    );
    let done = desk.ok("archive", extract("c.tar")).await;
    assert!(
        done.text.contains("not extracted: up, far, pipe."),
        "{}",
        done.text
    );
    assert_eq!(
        [desk.text("c/up/in.txt"), desk.text("c/twin")],
        ["new", "new"]
    );
    assert_eq!(mode(&desk.path("c/twin")), 0o755);
    assert!(!desk.path("in.txt").exists() && !desk.path("c/far").exists());

    desk.put("d/other.txt", "");
    symlink(desk.workspace(), desk.path("d/up")).unwrap();
    desk.put("d.zip", zip(&[("up/in.txt", "")]));
    desk.fails("archive", extract("d.zip"), "in the way").await;
}

#[tokio::test]
async fn what_cannot_be_extracted_says_why_and_leaves_nothing() {
    let desk = Desk::approving();
    let two = || zip(&[("a.txt", "first"), ("b.txt", &"x".repeat(5000))]);
    let mut huge = tar::Header::new_gnu();
    huge.set_size(1 << 40);
    huge.set_cksum();
    let whole = tar(&[("a", EntryType::Regular, "text")]);
    let cases = [
        (
            zip(&[("Read.txt", ""), ("read.txt", "")]),
            "one name on many disks",
        ),
        (zip(&[("a", ""), ("a/b", "")]), "both a file and a folder"),
        (patched(two(), 46, b"a"), "same name"),
        (patched(two(), 24, &[9, 0]), "damaged"),
        (patched(two(), 16, &[1, 2, 3, 4]), "damaged"),
        (patched(two(), 8, &[1]), "password"),
        (patched(two(), 10, &[14]), "other than Deflate"),
        (two()[..60].to_vec(), "damaged"),
        (whole[..514].to_vec(), "damaged"),
        (huge.as_bytes().to_vec(), "limit of 10"),
        (b"Rar!\x1a\x07".to_vec(), "RAR"),
        (b"words".to_vec(), "not an archive"),
    ];
    for (bytes, words) in cases {
        desk.put("a.zip", bytes);
        desk.fails("archive", extract("a.zip"), words).await;
    }
}

#[tokio::test]
async fn a_file_is_replaced_only_as_it_was_shown() {
    let mut desk = Desk::approving();
    desk.put("a.zip", zip(&[("a/new.txt", "1"), ("a/old.txt", "2")]));
    let old = desk.put("a/old.txt", "mine");
    desk.fails("archive", extract("a.zip"), "a/old.txt exists already")
        .await;
    let (before, call) = (
        desk.state(),
        json!({ "action": "extract", "path": "a.zip", "overwrite": true }),
    );
    desk.ok("archive", call.clone()).await;
    assert!(desk.last_dialog().contains("It replaces 1 file."));
    assert_eq!([desk.text("a/new.txt"), desk.text("a/old.txt")], ["1", "2"]);
    desk.undo_all();
    assert_eq!(desk.state(), before);

    desk.just_before_the_run(|| fs::write(old, "just typed").unwrap());
    assert_eq!(desk.call("archive", call).await.status, Status::Failed);
    assert_eq!(desk.text("a/old.txt"), "just typed");
    assert_eq!(fs::read_dir(desk.path("a")).unwrap().count(), 1);
}

#[tokio::test]
async fn some_of_it_or_a_lone_file_can_be_extracted() {
    let desk = Desk::approving();
    desk.put("a.zip", zip(&[("x/1.txt", "1"), ("xy/2.txt", "2")]));
    let call = |only| json!({ "action": "extract", "path": "a.zip", "destination": "to/here", "paths": [only] });
    desk.fails("archive", call("z"), "holds no \"z\"").await;
    desk.ok("archive", call("x/")).await;
    assert!(desk.path("to/here/x/1.txt").exists() && !desk.path("to/here/xy").exists());
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(b"a,b").unwrap();
    desk.put("data.csv.gz", gzip.finish().unwrap());
    desk.ok("archive", extract("data.csv.gz")).await;
    assert_eq!(desk.text("data.csv"), "a,b");
}

#[tokio::test]
async fn denials_hold_both_ways() {
    let desk = Desk::approving();
    for name in ["a.txt", ".env", "closed/b.txt", ".git/config"] {
        desk.put(&format!("job/{name}"), "x");
    }
    symlink(desk.path("job/.env"), desk.path("job/link")).unwrap();
    desk.deny("read(job/closed)");
    let call = json!({ "action": "create", "path": "job", "destination": "job/all.zip" });
    let made = desk.ok("archive", call.clone()).await;
    for words in ["2 paths left out: protected", "job/link", "job/.git"] {
        assert!(
            made.text.contains(words) && desk.last_dialog().contains(words),
            "{}",
            made.text
        );
    }
    let packed = zip::ZipArchive::new(fs::File::open(desk.path("job/all.zip")).unwrap()).unwrap();
    assert_eq!(
        Vec::from_iter(packed.file_names().flatten()),
        ["job/", "job/a.txt"]
    );
    desk.fails("archive", call, "exists already").await;

    desk.deny("write(all/job/a.txt)");
    let call = json!({ "action": "extract", "path": "job/all.zip", "destination": "all" });
    desk.refused(Status::Denied, "archive", call).await;
}

#[tokio::test]
async fn a_start_up_file_in_it_asks_even_in_an_allowed_folder() {
    let desk = Desk::denying();
    desk.allow("write(.)");
    desk.put("a.zip", zip(&[("a.txt", "")]));
    desk.ok("archive", extract("a.zip")).await;
    desk.put("b.zip", zip(&[(".git/hooks/pre-commit", "")]));
    desk.refused(Status::Denied, "archive", extract("b.zip"))
        .await;
}
