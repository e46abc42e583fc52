//! Data that has grown or shrunk since the chat, past what a model is shown at once.

use deskhand_kit::{desktop::Desktop, player::Player};
use serde_json::{Value, json};

use super::{Site, record, run, run_unasked, settle, write};
use crate::{home, put, read, writing};

fn table(rows: usize) -> String {
    let rows = (1..=rows).map(|at| format!("Item number {at} of the list,{}\n", 100 + at % 2));
    format!("Item,Cost\n{}", String::from_iter(rows))
}

fn call(home: &Desktop, tool: &str, arguments: Value) {
    home.deskhand(&["call", tool, &arguments.to_string(), "--auto"])
        .exits(0);
}

#[test]
fn a_table_is_read_whole_whatever_part_the_chat_asked_for() {
    let part = |offset: u32| json!({ "path": "a.csv", "offset": offset, "limit": 3 });
    for (tool, reads) in [
        ("file_read", vec![json!({ "path": "a.csv" })]),
        ("file_read", vec![json!({ "path": "a.csv", "limit": 50 })]),
        ("file_read", vec![part(1), part(4)]),
        ("doc_read", vec![json!({ "path": "a.csv" })]),
    ] {
        let home = home();
        put(&home, "Deskhand/a.csv", table(4));
        let player = (reads.into_iter()).fold(Player::default(), |all, it| all.call(tool, it));
        let player = player.call("file_write", writing("sum.txt", "402"));
        record(&home, "Add up a.csv", player, &[]);
        put(&home, "Deskhand/a.csv", table(3000));
        run_unasked(&home).exits(0);
        assert_eq!(read(&home, "sum.txt").unwrap(), "301500");
    }
}

#[test]
fn a_long_listing_search_line_or_sheet_comes_whole_or_stops_the_run() {
    let home = home();
    for at in 0..1100 {
        put(&home, &format!("Deskhand/in/{at}.txt"), "due");
    }
    put(&home, "Deskhand/line.txt", "x".repeat(5000));
    put(&home, "Deskhand/endless.txt", "x".repeat(100_000));
    let rows = Vec::from_iter((0..2100).map(|at| [format!("Item number {at} of the list")]));
    call(
        &home,
        "sheet_write",
        json!({ "path": "a.xlsx", "rows": rows }),
    );
    let counting = |step: &str, part: &str| {
        let count =
            format!("with = {{ path = 'n.txt', content = '{{{{ it.{part} | length }}}}' }}");
        let steps =
            format!("[[steps]]\n{step}\nas = 'it'\n[[steps]]\ntool = 'file_write'\n{count}");
        write(&home, &steps);
        run_unasked(&home)
    };
    let reading = |tool: &str, path: &str| format!("tool = '{tool}'\nwith.path = '{path}'");
    for (step, part, count) in [
        (
            "tool = 'glob'\nwith.pattern = 'in/*'".into(),
            "paths",
            "1100",
        ),
        (
            reading("grep", "in") + "\nwith.pattern = 'due'",
            "matches",
            "1100",
        ),
        (reading("tree", "in"), "entries", "1100"),
        (reading("file_read", "line.txt"), "content", "5001"),
        (reading("doc_read", "a.xlsx"), "sheets[0].cells", "2100"),
        (
            "script = \"await tools.doc_read({ path: 'a.xlsx' })\"".into(),
            "sheets[0].cells",
            "2100",
        ),
    ] {
        counting(&step, part).exits(0);
        assert_eq!(read(&home, "n.txt").unwrap(), count, "{step}");
    }
    counting(&reading("file_read", "endless.txt"), "content")
        .exits(1)
        .saying("too long to come whole");
}

#[test]
fn rows_that_were_worked_out_are_deleted_from_the_bottom_up_or_not_at_all() {
    let home = home();
    let rows = json!([["a", "done"], ["b", "open"], ["c", "done"], ["d", "open"]]);
    let sheet = json!({ "path": "t.xlsx", "headers": ["Task", "State"], "rows": rows });
    call(&home, "sheet_write", sheet);
    let tasks = || {
        let all = home.deskhand(&["call", "csv_read", r#"{"path":"t.xlsx"}"#, "--json"]);
        let rows = all.json()["data"]["rows"].as_array().unwrap().clone();
        String::from_iter(rows.iter().map(|row| row[0].as_str().unwrap()))
    };
    let deleting = |order: &str, step: &str| {
        let edits = "table.rows.flatMap((row, at) => row[1] == 'done' ? [{ action: 'delete_rows', at: at + 2 }] : [])";
        let reading = "tool = 'csv_read'\nwith.path = 't.xlsx'\nas = 'table'";
        write(
            &home,
            &format!(
                "[[steps]]\n{reading}\n[[steps]]\nscript = \"{edits}{order}\"\nas = 'edits'\n[[steps]]\n{step}"
            ),
        );
        run_unasked(&home)
    };
    let by_step = "tool = 'sheet_edit'\nwith = { path = 't.xlsx', edits = '{{ edits }}' }";
    let by_script = "script = \"await tools.sheet_edit({ path: 't.xlsx', edits })\"";
    for step in [by_step, by_script] {
        deleting("", step).exits(1).saying("row 4 after row 2");
        assert_eq!(tasks(), "abcd");
    }
    let marking = ".slice(0, 1).concat({ action: 'set', range: 'Sheet1!$B$4', value: 'x' })";
    deleting(marking, by_step)
        .exits(1)
        .saying("row 4 after row 2");
    deleting(".reverse()", by_step).exits(0);
    assert_eq!(tasks(), "bd");
    let written_out = "[{ action = 'delete_rows', at = 2 }, { action = 'set', cell = 'A3', value = '{{ 1 + 1 }}' }]";
    deleting("", &by_step.replace("'{{ edits }}'", written_out)).exits(0);
}

#[test]
fn cells_that_were_named_for_one_length_stop_at_another() {
    let rows = json!([["Rent", 900], ["Power", 120], ["Water", 95]]);
    let setting = json!([{ "action": "set", "cell": "A2", "rows": rows }]);
    let formatting = json!([setting[0], { "action": "format", "range": "A4:B4", "bold": true }]);
    for edits in [setting, formatting] {
        let home = home();
        let old = json!([["x", 1], ["y", 2], ["z", 4]]);
        let sheet = json!({ "path": "b.xlsx", "headers": ["Item", "Cost"], "rows": old });
        call(&home, "sheet_write", sheet);
        put(
            &home,
            "Deskhand/a.csv",
            "Item,Cost\nRent,900\nPower,120\nWater,95\n",
        );
        let player = Player::default()
            .call("csv_read", json!({ "path": "a.csv" }))
            .call("sheet_edit", json!({ "path": "b.xlsx", "edits": edits }));
        record(&home, "Put a.csv into b.xlsx", player, &[]);
        if !super::unsettled(&home).is_empty() {
            settle(&home, "--same");
        }
        put(&home, "Deskhand/a.csv", "Item,Cost\nRent,900\nPower,120\n");
        run_unasked(&home).exits(1).saying("covered 3 rows");
    }
}

/// Two rows to a page, under a pager that has only numbers.
fn claims(teams: &[&str]) -> String {
    let script = r#"const page = +(location.search.slice(1) || 1);
        const row = (team, at) => `<tr><td>C-${101 + at}<td>${team}<td>${'Pending'}<td><button onclick="fetch('/did?${101 + at}').then(() => this.replaceWith('Approved'))">Approve</button>`;
        document.querySelector('table').innerHTML += teams.map(row).slice(page * 2 - 2, page * 2).join('');
        for (let at = 1; at * 2 < teams.length + 2; at++) document.body.innerHTML += at == page ? ` ${at}` : ` <a href=?${at}>${at}</a>`;"#;
    format!(
        "<h1>Claims</h1><table><tr><th>Claim<th>Team<th>State<th>Action</table><script>const teams = {}; {script}</script>",
        json!(teams)
    )
}

#[test]
fn pages_that_the_chat_turned_by_their_numbers_are_all_taken() {
    let site = Site::start(&claims(&["Sales", "Legal", "Legal", "Sales"]));
    let click = |player: Player, on: Value| player.call("browser_click", json!({ "on": on }));
    let second = |player: Player| click(player, json!({ "role": "link", "name": "2" }));
    let approve = |player, row: &str| click(player, json!({ "name": "Approve", "row": row }));
    let (approving, copying, lone) = (home(), home(), home());
    let job = |it| approve(second(approve(it, "C-101")), "C-104");
    site.record(
        &approving,
        "Approve the pending claims of the Sales team",
        job,
        &[],
    );
    let rows = [["C-101"], ["C-102"], ["C-103"], ["C-104"]];
    let table = json!({ "path": "a.csv", "headers": ["Claim"], "rows": rows });
    let job = |it| second(it).call("csv_write", table);
    site.record(&copying, "List the claims", job, &[]);
    site.record(
        &lone,
        "Approve C-104",
        |it| approve(second(it), "C-104"),
        &[],
    );
    assert!(super::unsettled(&lone).contains("went to page 2"));
    let job = |it| approve(second(approve(it, "C-101")), "C-104");
    let (asking, said) = (home(), "Approve those of Sales, as Ann is pending leave");
    site.record(&asking, said, job, &[]);
    assert!(super::unsettled(&asking).contains("You used the word “Pending”"));

    site.show(&claims(&["Legal", "Sales", "Legal", "Legal", "Sales"]));
    site.take_deeds();
    run(&approving, &[]).exits(0);
    assert_eq!(site.take_deeds(), ["?102", "?105"]);
    site.show(&claims(&["Legal", "Legal"]).replace("C-${101 + at}", "${at ? 'C-102' : 'Sales'}"));
    run(&approving, &[]).exits(0);
    assert!(site.take_deeds().is_empty(), "Only its team counts.");

    site.show(&claims(&["Sales"]).replace("'Pending'", "'Rejected'"));
    run(&approving, &[]).exits(0);
    assert!(site.take_deeds().is_empty(), "It is not pending.");

    site.show(&claims(&["Legal"; 5]));
    run(&copying, &[]).exits(0);
    assert_eq!(read(&copying, "a.csv").unwrap().lines().count(), 6);
}

#[test]
fn a_month_is_looked_for_in_its_own_column_and_its_own_spelling() {
    let bills = |days: &[(&str, &str)]| {
        let row = |(at, (day, due)): (usize, &(&str, &str))| {
            format!(
                "<tr><td>B-{at}<td>{day}<td>{due}<td><button onclick=\"fetch('/did?{at}').then(() => this.replaceWith('Filed'))\">File</button>"
            )
        };
        let rows = String::from_iter(days.iter().enumerate().map(row));
        format!("<h1>Bills</h1><table><tr><th>Bill<th>Date<th>Due<th>Action{rows}</table>")
    };
    let days = [("2031-03-02", ""), ("2031-03-09", ""), ("2031-04-01", "")];
    let (home, site) = (home(), Site::start(&bills(&days)));
    let filing = |row: &str| json!({ "on": { "name": "File", "row": row } });
    let job =
        |it: Player| (it.call("browser_click", filing("B-0"))).call("browser_click", filing("B-1"));
    site.record(&home, "File the bills of 2031-03", job, &["month=2031-03"]);
    super::impatient(&home);
    site.take_deeds();
    site.show(&bills(&[
        ("2031-04-20", "2031-05-20"),
        ("2031-05-03", "2031-06-03"),
    ]));
    run(&home, &["month=2031-05"]).exits(0);
    assert_eq!(site.take_deeds(), ["?1"]);
    site.show(&bills(&[("n/a", ""), ("03.05.2031", "")]));
    run(&home, &["month=2031-05"])
        .exits(1)
        .saying("now written as “03.05.2031”");
}
