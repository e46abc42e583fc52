//! Conditions, scripts and stops, and what a run says before and after it acts.

use super::{Site, grant, run, run_unasked, write};
use crate::{home, put, read};

const REMINDING: &str = r#"
rights = ["write(.)"]
[[steps]]
tool = "csv_read"
with.path = "bills.csv"
as = "bills"
[[steps]]
script = "bills.rows.filter((row) => row[1] > 100).map((row) => row[0])"
as = "late"
[[steps]]
when = "{{ late | length > 2 }}"
stop = "{{ late | length }} are too many."
[[steps]]
for_each_of = "{{ late }}"
[[steps.steps]]
tool = "file_write"
with = { path = "{{ row | filename }}.txt", content = "Dear {{ row }}" }
"#;

#[test]
fn a_preview_says_what_a_run_then_does_and_changes_nothing() {
    let home = home();
    write(&home, REMINDING);
    let preview = || home.deskhand(&["routine", "run", "job", "--preview"]);
    put(
        &home,
        "Deskhand/bills.csv",
        "Name,Due\nOak,200\nElm,5\n\"'); oops('\",300\n",
    );
    let said = preview().exits(0).stdout;
    assert!(
        said.contains("4.1. Create Oak.txt\n    +Dear Oak") && !said.contains("Elm"),
        "{said}"
    );
    assert_eq!(read(&home, "Oak.txt"), None);
    assert_eq!(home.deskhand(&["routine", "history", "job"]).stdout, "");

    grant(&home);
    let done = home
        .deskhand(&["routine", "run", "job", "--json"])
        .exits(0)
        .json();
    assert_eq!(done["run"]["did"].as_array().unwrap().len(), 2);
    assert_eq!(read(&home, "'); oops('.txt").unwrap(), "Dear '); oops('");

    put(
        &home,
        "Deskhand/bills.csv",
        "Name,Due\nA,200\nB,200\nC,200\n",
    );
    preview().exits(1).saying("3 are too many.");
    run(&home, &[]).exits(1).saying("3 are too many.");
}

#[test]
fn a_preview_opens_no_page_runs_no_command_and_owns_up_to_what_depends_on_them() {
    let (home, site) = (home(), Site::start(""));
    let url = site.server.url("/did");
    write(
        &home,
        &format!(
            r#"
[[steps]]
tool = "browser_visit"
with.url = "{url}"
[[steps]]
read.after = "Code"
as = "code"
[[steps]]
tool = "shell"
with.command = "touch ran"
[[steps]]
tool = "file_write"
with = {{ path = "code.txt", content = "{{{{ code }}}}" }}
"#
        ),
    );
    let preview = home.deskhand(&[
        "routine",
        "run",
        "job",
        "--preview",
        "--auto",
        "--allow",
        &site.rule(),
    ]);
    preview
        .exits(0)
        .saying("touch ran")
        .saying("4. Write code.txt (as far as can be known");
    assert!(site.take_deeds().is_empty() && read(&home, "ran").is_none());
}

#[test]
fn a_condition_is_true_or_false_and_a_caught_failure_is_not_done() {
    let home = home();
    write(
        &home,
        "[params.paid]\ndefault = 'no'\n[[steps]]\nwhen = '{{ paid }}'\ntool = 'datetime'",
    );
    run_unasked(&home).exits(1).saying("and not true or false");
    write(
        &home,
        "[[steps]]\nscript = \"await tools.file_delete({ path: 'gone' }).catch(() => 0)\"",
    );
    run_unasked(&home)
        .exits(1)
        .saying("Not all of its actions succeeded");
}

#[test]
fn a_script_gets_whole_tables_and_no_figure_is_made_of_words() {
    let home = home();
    let table = |last: &str| {
        format!(
            "Name,Due\n{}Oak,{last}\n",
            (0..130).map(|at| format!("N{at},2\n")).collect::<String>()
        )
    };
    let adding = "let sum = 0; for (const path of ['a.csv', 'a.csv']) for (const row of (await tools.csv_read({ path })).rows) sum += Number(row[1]); sum";
    let querying = "[[steps]]\ntool = 'sql'\nwith = { database = 'a.csv', statements = ['select sum(Due) from a'] }";
    for (file, sum, why) in [
        (&*format!("[[steps]]\nscript = \"{adding}\""), "530", "NaN"),
        (querying, "265", "words among the figures under Due"),
    ] {
        write(&home, file);
        put(&home, "Deskhand/a.csv", table("5"));
        run_unasked(&home).exits(0).saying(sum);
        put(&home, "Deskhand/a.csv", table("ask"));
        run_unasked(&home).exits(1).saying(why);
    }
}

#[test]
fn a_preview_stops_at_an_edit_that_does_not_fit_its_file() {
    let home = home();
    let sheet = r#"{ "path": "a.xlsx", "rows": [["Oak"]] }"#;
    home.deskhand(&["call", "sheet_write", sheet, "--auto"])
        .exits(0);
    let edits = "[{ action = 'set', sheet = 'Gone', cell = 'A1', value = 1 }]";
    let step = format!("tool = 'sheet_edit'\nwith = {{ path = 'a.xlsx', edits = {edits} }}");
    write(&home, &format!("[[steps]]\n{step}"));
    home.deskhand(&["routine", "run", "job", "--preview"])
        .exits(1)
        .saying("Gone");
}
