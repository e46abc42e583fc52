//! Runs that could end well and still have done the wrong thing.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicU16, Ordering},
    },
};

use axum::{Router, http::StatusCode};
use deskhand_kit::{player::Player, server::Server};
use serde_json::json;

use super::{Site, grant, impatient, record, record_with, run, settle, text};
use crate::{home, read};

/// Each row has a button that tells the site its id.
fn bills(rows: &[(&str, &str)]) -> String {
    let row = |(id, state): &(&str, &str)| {
        format!(
            "<tr><td>{id}<td>{state}<td><button onclick=\"fetch('/did/{id}');this.closest('tr').remove()\">Pay</button>"
        )
    };
    format!(
        "<h1>Bills</h1><table><tr><th>Id<th>State<th>Do{}</table>",
        rows.iter().map(row).collect::<String>()
    )
}

fn pay_twice(player: Player) -> Player {
    let pay = json!({ "selector": "tr:nth-child(2) button" });
    player
        .call("browser_click", pay.clone())
        .call("browser_click", pay)
}

#[test]
fn rows_that_the_user_named_are_no_loop() {
    let (home, site) = (
        home(),
        Site::start(&bills(&[("R-1", "Open"), ("R-2", "Open"), ("R-3", "Late")])),
    );
    site.record(&home, "Pay R-1 and R-2", pay_twice, &[]);
    impatient(&home);
    site.take_deeds();
    site.show(&bills(&[("R-7", "Open"), ("R-8", "Open")]));
    run(&home, &[]).exits(1).saying("R-1");
    assert_eq!(site.take_deeds(), [""; 0]);
}

#[test]
fn a_loop_keeps_to_the_kind_that_was_asked_for_and_takes_no_slow_or_broken_list_for_an_empty_one() {
    let (home, site) = (
        home(),
        Site::start(&bills(&[("R-1", "Pending"), ("R-2", "Pending")])),
    );
    site.record(&home, "Pay the pending bills", pay_twice, &[]);
    site.take_deeds();

    let list = bills(&[("R-3", "Disputed"), ("R-4", "Pending")]);
    let late = json!(list);
    site.show(&format!(
        "<h1>Bills</h1><script>setTimeout(() => document.body.innerHTML = {late}, 3500)</script>"
    ));
    run(&home, &[]).exits(0);
    assert_eq!(site.take_deeds(), ["/R-4"]);

    impatient(&home);
    site.show("<h1>Bills</h1><p>Could not load your bills.");
    run(&home, &[])
        .exits(1)
        .saying("the page says “Could not load your bills.”");
    site.show("<h1>Bills</h1><p>Nothing to pay.");
    run(&home, &[]).exits(0).saying("0 rows");
}

#[test]
fn what_each_rows_page_showed_stays_with_its_row() {
    let people = |rows: &[(&str, &str)]| {
        let list: String = rows
            .iter()
            .map(|(id, name)| format!("<tr><td><a href='?{name}'>{id}</a><td>{name}"))
            .collect();
        format!(
            "<h1>Customers</h1><table><tr><th>Id<th>Name{list}</table><script>const name = location.search.slice(1);
            if (name) document.body.innerHTML = `<h1>Customer</h1><dl><dt>Email<dd>${{name.toLowerCase()}}@example.org</dl>`</script>"
        )
    };
    let (home, site) = (
        home(),
        Site::start(&people(&[("A-11", "Anna"), ("A-12", "Bob")])),
    );
    let rows = json!([["A-11", "anna@example.org"], ["A-12", "bob@example.org"]]);
    let job = |player: Player| {
        let open = |player: Player, id: &str| {
            player
                .click(&format!("link \"{id}\""))
                .call("browser_back", json!({}))
        };
        open(open(player, "A-11"), "A-12").call(
            "csv_write",
            json!({ "path": "out.csv", "headers": ["Id", "Email"], "rows": rows }),
        )
    };
    site.record(&home, "Collect every address", job, &[]);
    site.show(&people(&[
        ("A-10", "Zed"),
        ("A-11", "Anna"),
        ("A-12", "Bob"),
    ]));
    run(&home, &[]).exits(0);
    let written = read(&home, "out.csv").unwrap();
    assert_eq!(
        written.lines().skip(1).collect::<Vec<_>>(),
        [
            "A-10,zed@example.org",
            "A-11,anna@example.org",
            "A-12,bob@example.org"
        ]
    );
}

#[test]
fn a_table_that_has_grown_a_second_page_is_read_whole() {
    let table = |rows: &str| format!("<h1>Invoices</h1><table><tr><th>Id<th>Amount{rows}</table>");
    let first = table("<tr><td>A-1<td>10.00<tr><td>A-2<td>20.00");
    let (home, site) = (home(), Site::start(&first));
    let copy = json!({ "path": "out.csv", "headers": ["Id", "Amount"], "rows": [["A-1", "10.00"], ["A-2", "20.00"]] });
    site.record(
        &home,
        "Copy them",
        |player| player.call("csv_write", copy),
        &[],
    );
    let second = json!(table("<tr><td>A-3<td>30.00"));
    site.show(&format!("{first}<button onclick='setTimeout(() => document.body.innerHTML = {second}, 3500)'>Next page</button>"));
    run(&home, &[]).exits(0);
    assert_eq!(
        read(&home, "out.csv").unwrap().lines().last(),
        Some("A-3,30.00")
    );
}

#[test]
fn a_file_that_has_grown_is_read_whole_and_cells_that_stay_in_the_routine_are_unsettled() {
    let home = home();
    let save = |rows: String| {
        fs::write(
            home.workspace().join("in.csv"),
            format!("name,amount\n{rows}"),
        )
        .unwrap()
    };
    save("Anna,10\nBob,20\n".into());
    let player = Player::default()
        .call("csv_read", json!({ "path": "in.csv", "limit": 50 }))
        .call("csv_write", json!({ "path": "out.csv", "headers": ["name", "amount"], "rows": [["Anna", 10], ["Bob", 20]] }))
        .call("shell", json!({ "command": "echo Bob paid most > top" }));
    record(&home, "Copy it", player, &[]);
    grant(&home);
    save((0..150).map(|row| format!("N{row},{row}\n")).collect());
    run(&home, &[]).exits(1).saying("“Bob”");
    settle(&home, "--same");
    run(&home, &[]).exits(0);
    assert_eq!(read(&home, "out.csv").unwrap().lines().count(), 151);
}

#[test]
fn an_error_status_stops_the_run_in_the_browser_and_in_a_request() {
    let status = Arc::new(AtomicU16::new(200));
    let answer = status.clone();
    let site = Server::start(Router::new().fallback(async move || {
        (
            StatusCode::from_u16(answer.load(Ordering::SeqCst)).unwrap(),
            "Hello",
        )
    }));
    for tool in ["browser_visit", "http_request"] {
        let (home, rule) = (home(), format!("host(127.0.0.1:{})", site.port));
        status.store(200, Ordering::SeqCst);
        let mut arguments = json!({ "url": site.url("/") });
        if tool == "http_request" {
            arguments["method"] = "POST".into();
        }
        let player = Player::default().call(tool, arguments);
        record_with(&home, &["Go", "--auto", "--allow", &rule], player, &[]);
        grant(&home);
        status.store(500, Ordering::SeqCst);
        run(&home, &[]).exits(1).saying("error status 500");
    }
}

#[test]
fn a_small_number_is_the_parameter_only_under_its_own_label() {
    let site = Site::start(
        "<form action=/did><label>Quantity <input name=q></label><label>Floor <input name=f></label><label>Day <input name=d></label><button>Send</button></form>",
    );
    let home = home();
    let job = |player: Player| {
        player
            .write("textbox \"Quantity\"", "2")
            .write("textbox \"Floor\"", "2")
            .write("textbox \"Day\"", "2026-12-2")
            .click("button \"Send\"")
    };
    site.record(&home, "Order 2 chairs for 2 December 2026", job, &["qty=2"]);
    let (saved, chat) = (text(&home), home.latest_chat());
    home.deskhand(&[
        "routine",
        "save",
        "job",
        "--replace",
        "--chat",
        &chat,
        "--param",
        "chairs=2",
    ])
    .saying("several places: Floor, Quantity");
    assert_eq!(text(&home), saved);
    site.take_deeds();
    run(&home, &["qty=15"]).exits(0);
    assert_eq!(site.take_deeds(), ["?q=15&f=2&d=2026-12-2"]);
}
