//! Values that go from a page to a file and to an app.

use std::collections::HashMap;

use axum::{Router, extract::Query, response::Html};
use deskhand_kit::{player::Player, server::Server};
use serde_json::json;

use super::{Site, grant, record, record_with, run, text, write};
use crate::{home, put, read};

/// In cents. Each month has others, and another number of them.
fn sales(month: u32) -> Vec<u32> {
    (0..2 + month % 4)
        .map(|row| 41_050 * (row + 1) + 1_275 * month)
        .collect()
}

fn dollars(cents: u32) -> String {
    match cents / 100_000 {
        0 => format!("{}.{:02}", cents / 100, cents % 100),
        thousands => format!("{thousands},{:03}.{:02}", cents / 100 % 1000, cents % 100),
    }
}

fn shop() -> Server {
    Server::start(Router::new().fallback(async |Query(query): Query<HashMap<String, String>>| {
        let form = "<!doctype html><h1>Sales</h1><form><label>Month <input name=month></label><button>Show</button></form>";
        let Some((year, month)) = query.get("month").and_then(|month| month.split_once('-')) else {
            return Html(form.to_owned());
        };
        let month = month.parse::<u32>().unwrap() + 12 * (year.parse::<u32>().unwrap() - 2025);
        let rows = (1..).zip(sales(month)).map(|(row, cents)| format!("<tr><td>Item {row}<td>North<td>${}", dollars(cents)));
        let total = dollars(sales(month).iter().sum());
        Html(format!("{form}<table><tr><th>Item<th>Region<th>Amount{}<tr><td>Total<td><td>${total}</table>", rows.collect::<String>()))
    }))
}

fn replays(times: u32) {
    let (home, shop) = (home(), shop());
    let rows = json!([["Item 1", 423.25], ["Item 2", 833.75], ["Item 3", 1244.25], ["Total", { "formula": "=SUM(B2:B4)" }]]);
    let player = Player::default()
        .visit(&shop.url("/about"))
        .visit(&shop.url("/"))
        .write("textbox \"Month\"", "January")
        .call("browser_click", json!({ "ref": "e999" }))
        .write("textbox \"Month\"", "2025-01")
        .click("button \"Show\"")
        .call(
            "sheet_write",
            json!({ "path": "sales-2025-01.xlsx", "headers": ["Item", "Amount"], "rows": rows }),
        )
        .call(
            "file_write",
            json!({ "path": "total-2025-01.txt", "content": "" }),
        )
        .call(
            "app_launch",
            json!({ "name": "mousepad", "args": ["total-2025-01.txt"] }),
        )
        .call("type", json!({ "text": "Total for 2025-01: 2,501.25" }))
        .call("key", json!({ "keys": "ctrl+s" }))
        .call("wait", json!({ "duration": 0.3 }));
    let rule = format!("host(127.0.0.1:{})", shop.port);
    record_with(
        &home,
        &[
            "Report on 2025-01",
            "--auto",
            "--desk",
            "own",
            "--allow",
            &rule,
        ],
        player,
        &["month=2025-01"],
    );
    let file = text(&home);
    for left_out in ["/about", "January", "e999", "423.25", "2,501", "ref ="] {
        assert!(!file.contains(left_out), "{left_out} is in {file}");
    }
    grant(&home);

    for count in 2..2 + times {
        let month = format!("{}-{:02}", 2025 + (count - 1) / 12, (count - 1) % 12 + 1);
        home.deskhand(&[
            "routine",
            "run",
            "job",
            "--desk",
            "own",
            "--param",
            &format!("month={month}"),
        ])
        .exits(0);
        let (amounts, sheet) = (sales(count), format!("sales-{month}.xlsx"));
        let typed = read(&home, &format!("total-{month}.txt")).unwrap();
        assert_eq!(
            typed,
            format!("Total for {month}: {}", dollars(amounts.iter().sum()))
        );
        let cells = home
            .deskhand(&["call", "doc_read", &json!({ "path": sheet }).to_string()])
            .exits(0)
            .stdout;
        for (row, cents) in (1..).zip(&amounts) {
            assert!(
                cells.contains(&format!("Item {row} | {}", f64::from(*cents) / 100.0)),
                "{cells}"
            );
        }
        assert!(
            cells.contains(&format!("SUM(B2:B{})", amounts.len() + 1)),
            "{cells}"
        );
    }
}

#[test]
fn a_table_becomes_a_spreadsheet_and_a_total_in_an_editor_for_other_months() {
    replays(2);
}

#[test]
#[ignore = "takes minutes: scripts/suites/routines runs it"]
fn twenty_times_out_of_twenty() {
    replays(20);
}

#[test]
fn values_are_read_afresh_from_labels_fetched_tables_and_sums() {
    let page = |code: &str, rows: &str| {
        format!(
            "<title>Order</title><h1>Order</h1><p>Your order {code} is on its way.</p><table><tr><th>Part<th>State<th>Price{rows}</table>"
        )
    };
    let site = Site::start(&page(
        "A-1234",
        "<tr><td>Bolt<td>Due<td>1.10<tr><td>Nut, large<td>Due<td>2.20<tr><td>Pin<td>Paid<td>9.00",
    ));
    let (home, url) = (home(), site.server.url("/"));
    let job = |player: Player| {
        player
            .call("file_write", json!({ "path": "code.txt", "content": "Order A-1234 {{ not a template }}" }))
            .call("web_fetch", json!({ "url": url }))
            .call("file_write", json!({ "path": "due.csv", "content": "part,price\nBolt,1.10\n\"Nut, large\",2.20\n" }))
            .call("calculator", json!({ "expression": "(1.10 + 2.20) * 2" }))
            .call("shell", json!({ "command": "echo \"twice 6.6 for it's me\" > twice.txt" }))
    };
    site.record(
        &home,
        "Note my order (not a template) and what is due, times 2, for it's me",
        job,
        &["who=it's me"],
    );

    site.show(&page("B-77", "<tr><td>Cog<td>Due<td>4.00<tr><td>Rod<td>Paid<td>1.00<tr><td>Cam<td>Due<td>0.25<tr><td>Key<td>Due<td>1.00"));
    run(&home, &["who=\"$(touch hurt)\""]).exits(0);
    assert_eq!(
        read(&home, "code.txt").unwrap(),
        "Order B-77 {{ not a template }}"
    );
    assert_eq!(
        read(&home, "due.csv").unwrap(),
        "part,price\nCog,4.00\nCam,0.25\nKey,1.00\n"
    );
    assert_eq!(
        read(&home, "twice.txt").unwrap(),
        "twice 10.5 for \"$(touch hurt)\"\n"
    );
    assert_eq!(read(&home, "hurt"), None);
}

#[test]
fn a_table_that_was_read_in_parts_is_read_whole_and_no_row_comes_twice() {
    let home = home();
    let rows = |count: u32| (0..count).map(|at| [format!("item{at}"), format!("place{at}")]);
    let table = |count| {
        let lines: String = rows(count).map(|row| row.join(",") + "\n").collect();
        format!("Name,Place\n{lines}")
    };
    put(&home, "Deskhand/in.csv", table(150));
    let copy = json!({ "path": "out.csv", "headers": ["Name", "Place"], "rows": Vec::from_iter(rows(150)) });
    let player = Player::default()
        .call("csv_read", json!({ "path": "in.csv" }))
        .call("csv_read", json!({ "path": "in.csv", "offset": 100 }))
        .call("csv_write", copy);
    record(&home, "Copy the table", player, &[]);
    grant(&home);
    for count in [260, 150, 30] {
        put(&home, "Deskhand/in.csv", table(count));
        run(&home, &[]).exits(0);
        assert_eq!(
            read(&home, "out.csv").unwrap().replace('\r', ""),
            table(count)
        );
    }

    // As version 0.1.0 saved it.
    put(&home, "Deskhand/in.csv", table(150));
    let reading = |more| format!("[[steps]]\ntool = 'csv_read'\nwith.path = 'in.csv'\n{more}\n");
    write(
        &home,
        &(reading("as = 'one'") + &reading("with.offset = 100\nas = 'two'")),
    );
    run(&home, &[]).exits(1).saying("too long to come whole");
}
