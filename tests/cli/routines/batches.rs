//! One run for each row of a table.

use std::{fs, process::Stdio};

use deskhand_kit::desktop::{Desktop, eventually};

use super::{grant, write};
use crate::{home, read};

/// It sends a name, then waits while a file of that name is there.
const SENDING: &str = r#"
rights = ["sandboxed", "write(.)"]
[params.name]
[params.day]
date = "%Y-%m-%d"
default = "2026-01-01"
[[steps]]
tool = "file_read"
with.path = "ready"
[[steps]]
tool = "shell"
with.command = "echo {{ name | shell }} {{ day }} >> sent; while [ -e {{ name | shell }} ]; do sleep 0.1; done"
"#;

fn prepared(table: &[u8]) -> Desktop {
    let home = home();
    write(&home, SENDING);
    grant(&home);
    fs::write(home.workspace().join("ready"), "yes").unwrap();
    fs::write(home.workspace().join("rows.csv"), table).unwrap();
    home
}

const RUN: [&str; 5] = ["routine", "run", "job", "--csv", "rows.csv"];

#[test]
fn after_a_crash_it_goes_on_and_never_resends_the_row_of_unknown_outcome_unasked() {
    let home = prepared(b"Name\nAda\nGrace\nEmmy\nAda\n");
    fs::write(home.workspace().join("Grace"), "").unwrap();
    let sent = || {
        read(&home, "sent")
            .unwrap_or_default()
            .replace(" 2026-01-01\n", " ")
    };
    let mut first = home
        .deskhand_command(&RUN)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the second row", || sent().contains("Grace").then_some(()));
    home.deskhand(&RUN).exits(1).saying("job is running");
    first.kill().unwrap();
    first.wait().unwrap();
    fs::remove_file(home.workspace().join("Grace")).unwrap();

    // Rows are known by their values, wherever they have moved to.
    fs::write(
        home.workspace().join("rows.csv"),
        "Name\nSofia\nAda\nGrace\nEmmy\nAda\n",
    )
    .unwrap();
    home.deskhand(&RUN)
        .exits(1)
        .saying("Row 4 (2 of 3)")
        .saying("4 of 5 rows are done")
        .saying("--again 3");
    assert_eq!(sent(), "Ada Grace Sofia Emmy Ada ");
    home.deskhand(&RUN).exits(1);
    assert_eq!(sent(), "Ada Grace Sofia Emmy Ada ");
    home.deskhand(&[&RUN[..], &["--again", "3"]].concat())
        .exits(0)
        .saying("5 of 5");
    assert_eq!(sent(), "Ada Grace Sofia Emmy Ada Grace ");
}

#[test]
fn a_row_that_stopped_before_it_sent_anything_is_simply_still_to_do() {
    let home =
        prepared(b"\xEF\xBB\xBFname;Day;Remark\r\nZo\xC3\xAB;31.03.2026;x\r\n007;01.04.2026;y\r\n");
    fs::remove_file(home.workspace().join("ready")).unwrap();
    home.deskhand(&RUN)
        .exits(1)
        .saying("0 of 2")
        .saying("Remark is not used");
    fs::write(home.workspace().join("ready"), "yes").unwrap();
    home.deskhand(&RUN).exits(0);
    assert_eq!(
        read(&home, "sent").unwrap(),
        "Zoë 2026-03-31\n007 2026-04-01\n"
    );
}

#[test]
fn a_bad_row_or_header_is_found_before_the_first_row_runs() {
    let home = prepared(b"name,day\nAda,today\nGrace,whenever\n");
    home.deskhand(&RUN)
        .exits(2)
        .saying("row 2")
        .saying("“whenever” is not a date");
    fs::write(home.workspace().join("rows.csv"), "who,age\nAda,36\n").unwrap();
    home.deskhand(&RUN)
        .exits(2)
        .saying("the routine takes day, name");
    assert_eq!(read(&home, "sent"), None);
}

#[test]
fn a_misspelt_column_or_a_total_is_refused_and_a_copy_of_the_file_sends_nothing_twice() {
    let home = prepared(b"name,dai\nAda,today\n");
    home.deskhand(&RUN).exits(2).saying("no column day");
    let save = |name: &str, table: &str| fs::write(home.workspace().join(name), table).unwrap();
    save("rows.csv", "name\nAda\nTotal\n");
    home.deskhand(&RUN).exits(2).saying("looks like a total");
    save("rows.csv", "name\n10.50\n");
    home.deskhand(&RUN).exits(0);
    save("copy.csv", "name\n10.5\n");
    home.deskhand(&["routine", "run", "job", "--csv", "copy.csv"])
        .exits(0)
        .saying("--again all");
    assert_eq!(read(&home, "sent").unwrap(), "10.50 2026-01-01\n");
}

#[test]
fn a_row_that_next_months_table_repeats_is_neither_skipped_as_done_nor_sent_unasked() {
    let home = prepared(b"name\nAda\nGrace\n");
    home.deskhand(&RUN).exits(0);
    for (table, new) in [
        ("name\nAda\nEmmy\n", "Emmy"),
        ("name\nAda\nSofia\n", "Sofia"),
    ] {
        fs::write(home.workspace().join("rows.csv"), table).unwrap();
        fs::remove_file(home.workspace().join("sent")).unwrap();
        home.deskhand(&RUN)
            .exits(1)
            .saying("1 of 2")
            .saying("--again 1");
        home.deskhand(&[&RUN[..], &["--again", "1"]].concat())
            .exits(0);
        assert_eq!(
            read(&home, "sent").unwrap(),
            format!("{new} 2026-01-01\nAda 2026-01-01\n")
        );
    }
}
