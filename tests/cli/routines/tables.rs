//! Routines and scripts that compute from a table.

use deskhand_kit::{desktop::Desktop, player::Player};
use serde_json::json;

use super::{grant, record, run, text, write};
use crate::{home, put, read, writing};

const READING: &str = "tool = \"csv_read\"\nwith.path = \"a.csv\"\n";
const SCRIPT: &str = "tool = \"run_script\"\nwith.code = \"let sum = 0; for (const row of (await tools.csv_read({ path: 'a.csv' })).rows) sum += Number(row[1]); sum\"\n";

/// As version 0.1.0 wrote it.
fn store(home: &Desktop, step: &str, expression: &str) {
    let saving = format!(
        "tool = \"file_write\"\nwith.path = \"out.txt\"\nwith.content = '{{{{ {expression} }}}}'"
    );
    write(
        home,
        &format!(
            "version = 1\nrights = [\"write(.)\"]\n\n[[steps]]\n{step}as = \"got\"\n\n[[steps]]\n{saving}\n"
        ),
    );
    grant(home);
}

fn gives(home: &Desktop, expected: &str) {
    run(home, &[]).exits(0);
    assert_eq!(read(home, "out.txt").unwrap(), expected);
}

#[test]
fn a_stored_routine_keeps_its_values_or_stops() {
    let home = home();
    let page = "tool = \"file_read\"\nwith.path = \"a.md\"\n";
    put(&home, "Deskhand/a.csv", "item,rate\na,12%\nb,5%\n");
    put(
        &home,
        "Deskhand/a.md",
        "| item | rate |\n|---|---|\n| a | 12% |\n| b | 5% |\n",
    );
    for (step, expression) in [
        (READING, "got | total(\"rate\") | fixed(2)"),
        (
            "tool = \"sql\"\nwith.database = \"a.csv\"\nwith.statements = [\"SELECT sum(rate) FROM data\"]\n",
            "got.rows[0][0] | fixed(2)",
        ),
        (SCRIPT, "got.value | fixed(2)"),
        (
            page,
            "got.content | table(\"rate\") | total(\"rate\") | fixed(2)",
        ),
    ] {
        store(&home, step, expression);
        put(&home, "Deskhand/out.txt", "untouched");
        run(&home, &[]).exits(1).saying("12% is now 0.12");
        assert_eq!(read(&home, "out.txt").unwrap(), "untouched");
        write(&home, &format!("new_reading = true\n{}", text(&home)));
        gives(&home, "0.17");
    }
    store(
        &home,
        &format!("{READING}with.options.percent = \"as_written\"\n"),
        "got | total(\"rate\")",
    );
    gives(&home, "17");

    let dates = "got | column(\"due\") | join(\" \")";
    store(&home, READING, dates);
    put(
        &home,
        "Deskhand/a.csv",
        "item,due\na,15-Mar-26\nb,15-Mar-99\n",
    );
    gives(&home, "2026-03-15 1999-03-15");
    put(&home, "Deskhand/a.csv", "item,due\na,15-Mar-30\n");
    run(&home, &[]).exits(1).saying("first_year");
    store(
        &home,
        &format!("{READING}with.options.first_year = 1930\n"),
        dates,
    );
    gives(&home, "1930-03-15");
}

#[test]
fn a_new_routine_expects_what_its_chat_saw() {
    let home = home();
    put(&home, "Deskhand/a.csv", "item,rate\na,12%\nb,5%\n");
    let player = Player::default()
        .call("csv_read", json!({ "path": "a.csv" }))
        .call("file_write", writing("out.txt", "Together 0.17"));
    record(&home, "Add the rates", player, &[]);
    grant(&home);
    put(&home, "Deskhand/a.csv", "item,rate\na,20%\nb,5%\n");
    gives(&home, "Together 0.25");
}

#[test]
fn a_doubt_stops_a_routine_and_a_script() {
    let home = home();
    put(&home, "Deskhand/a.csv", "firm,n\nShell,5\nBP,3\nTotal,4\n");
    for (step, expression) in [(SCRIPT, "got.value"), (READING, "got | total(\"n\")")] {
        store(&home, step, expression);
        run(&home, &[]).exits(1).saying("line 4 (Total | 4)");
    }
    store(
        &home,
        &format!("{READING}with.options.totals = \"keep\"\n"),
        "got | total(\"n\")",
    );
    gives(&home, "12");
    // Listing is no computing.
    let listing = json!({ "code": "(await tools.csv_read({ path: 'a.csv' })).rows" });
    home.deskhand(&["call", "run_script", &listing.to_string()])
        .exits(0)
        .saying("[\"Total\", \"4\"]");

    put(&home, "Deskhand/a.csv", "kind,n\nx,$5\nx,$6\ny,€7\n");
    store(&home, READING, "got | total(\"n\")");
    run(&home, &[]).exits(1).saying("units differ");
    store(
        &home,
        READING,
        "got | where(\"kind\", \"x\") | total(\"n\")",
    );
    gives(&home, "11");
    store(
        &home,
        READING,
        "got | options({\"units\": \"ignore\"}) | total(\"n\")",
    );
    gives(&home, "18");

    put(&home, "Deskhand/a.csv", "kind,n\nx,5\nX,6\ny,7\n");
    let sum = "where(\"kind\", \"x\") | total(\"n\")";
    store(&home, READING, &format!("got | {sum}"));
    run(&home, &[]).exits(1).saying("only in case");
    for (case, figure) in [("ignore", "11"), ("keep", "5")] {
        let options = json!({ "case": case });
        store(&home, READING, &format!("got | options({options}) | {sum}"));
        gives(&home, figure);
    }
}

#[test]
fn a_saved_routine_settles_only_the_rows_that_its_chat_saw() {
    let home = home();
    let march = "text,n\nOpening balance,50\nRent,-8\nClient,25\n";
    put(&home, "Deskhand/a.csv", march);
    let reading = json!({ "path": "a.csv", "options": { "totals": "skip" } });
    let player = Player::default()
        .call("csv_read", reading)
        .call("file_write", writing("out.txt", "Together 17"));
    record(&home, "Add the bookings", player, &[]);
    grant(&home);
    put(&home, "Deskhand/a.csv", format!("{march}Fee,-3\n"));
    gives(&home, "Together 14");
    put(
        &home,
        "Deskhand/a.csv",
        format!("{march}Total,-47\nFee,-3\n"),
    );
    run(&home, &[]).exits(1).saying("line 5 (Total | -47)");
}

#[test]
fn a_saved_script_settles_only_the_rows_that_its_chat_saw() {
    let march = "text,n\nOpening balance,50\nRent,-8\nClient,25\n";
    let saved = |options: &str, sum: &str| {
        let home = home();
        put(&home, "Deskhand/a.csv", march);
        let code = format!(
            "const {{ rows }} = await tools.csv_read({{ path: 'a.csv', options: {options} }}); rows.reduce((sum, row) => sum + Number(row[1]), 0)"
        );
        let player = Player::default()
            .call("run_script", json!({ "code": code }))
            .call("file_write", writing("out.txt", sum));
        record(&home, "Add the bookings", player, &[]);
        grant(&home);
        home
    };
    for options in ["{ totals: 'skip' }", "{ \"skip_rows\": [2] }"] {
        let home = saved(options, "Together 17");
        put(&home, "Deskhand/a.csv", format!("March\n{march}Fee,-3\n"));
        gives(&home, "Together 14");
        put(
            &home,
            "Deskhand/a.csv",
            format!("{march}Total,-47\nFee,-3\n"),
        );
        run(&home, &[]).exits(1).saying("line 5 (Total | -47)");
    }
    for (options, sum) in [
        ("{ skip_rows: [1 + 1] }", "Together 17"),
        ("{ skip_rows: [2, 3] }", "Together 25"),
    ] {
        run(&saved(options, sum), &[])
            .exits(1)
            .saying("by their line numbers");
    }
    let home = home();
    put(&home, "Deskhand/a.csv", march);
    let step = "tool = \"csv_read\"\nwith.path = \"a.csv\"\nwith.options.skip_rows = [3]\n";
    store(&home, step, "got.total_rows");
    run(&home, &[]).exits(1).saying("by their line numbers");
}

#[test]
fn a_routines_total_covers_every_section() {
    let home = home();
    let table = "| who | n |\n|---|---|\n| Ann | 30 |\n| Bo | 41 |\n| | |\n| Group B | |\n| who | n |\n| Di | 27 |\n| Ed | 38 |\n";
    put(&home, "Deskhand/a.md", table);
    let page = "tool = \"file_read\"\nwith.path = \"a.md\"\n";
    store(&home, page, "got.content | table(\"n\") | total(\"n\")");
    gives(&home, "136");
}

#[test]
fn a_script_adds_up_the_right_rows_or_stops() {
    let home = home();
    let long: String = (0..150).map(|_| "x,2\n").collect();
    put(&home, "Deskhand/long.csv", format!("a,n\n{long}"));
    put(&home, "Deskhand/total.csv", "a,n\nShell,5\nBP,3\nTotal,4\n");
    put(
        &home,
        "Deskhand/money.csv",
        "currency,n\nUSD,5\nEUR,3\nUSD,4\n",
    );
    let listing =
        |file| format!("sql({{ database: '{file}', statements: ['SELECT * FROM data'] }})).rows");
    for (rows, status, words) in [
        (
            "csv_read({ path: 'long.csv' })).rows".into(),
            1,
            "only the first rows",
        ),
        (
            "csv_read({ path: 'long.csv', limit: 999 })).rows".into(),
            0,
            "300",
        ),
        (listing("long.csv"), 1, "only the first rows"),
        (listing("total.csv"), 1, "line 4 (Total | 4)"),
        (listing("money.csv"), 1, "units differ"),
        (
            listing("money.csv") + ".filter((row) => row[0] == 'USD')",
            0,
            "9",
        ),
        (
            "csv_read({ path: 'total.csv' })).rows.map((row) => ((row[1] = 7), row))".into(),
            0,
            "21",
        ),
    ] {
        let code = format!("(await tools.{rows}.reduce((sum, row) => sum + Number(row[1]), 0)");
        home.deskhand(&["call", "run_script", &json!({ "code": code }).to_string()])
            .exits(status)
            .saying(words);
    }
}
