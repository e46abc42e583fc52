//! Chats that named their targets, and that read a table as data.

use deskhand_kit::mcp_client::McpClient;
use serde_json::json;

use super::{Site, run};
use crate::{home, read};

fn orders(rows: &[[&str; 4]]) -> String {
    let row = |[order, day, amount, code]: &[&str; 4]| {
        format!(
            "<tr><td>{order}<td>{day}<td>{amount}<td>{code}<td><button onclick=\"fetch('/did?{order}')\">Ship</button>"
        )
    };
    let rows: String = rows.iter().map(row).collect();
    format!("<h1>Orders</h1><table><tr><th>Order<th>Day<th>Amount<th>Code<th>Action{rows}</table>")
}

const FIRST: [&str; 4] = ["A-1", "25/03/2031", "€1,200.50", "007"];
const SECOND: [&str; 4] = ["A-2", "02/04/2031", "€80.00", "012"];
const THIRD: [&str; 4] = ["A-3", "03/04/2031", "€5.00", "100"];

#[test]
fn a_named_row_and_a_saved_table_follow_the_page_of_the_day() {
    let (home, site) = (home(), Site::start(&orders(&[FIRST, SECOND])));
    let ship = json!({ "on": { "name": "Ship", "row": "A-2" } });
    let save = json!({ "all": true, "path": "orders.csv" });
    site.record(
        &home,
        "Ship A-2, and save the orders",
        |player| {
            player
                .call("browser_click", ship)
                .call("browser_table", save)
        },
        &[],
    );
    assert_eq!(site.take_deeds(), ["?A-2"]);

    site.show(&orders(&[SECOND, THIRD, FIRST]));
    run(&home, &[]).exits(0);
    assert_eq!(site.take_deeds(), ["?A-2"]);
    let saved = read(&home, "orders.csv").unwrap();
    let orders: Vec<_> = saved
        .lines()
        .filter_map(|it| it.split(',').next())
        .collect();
    assert_eq!(orders, ["Order", "A-2", "A-3", "A-1"]);
}

#[test]
fn a_client_gets_a_table_as_data_and_a_workbook_with_real_numbers() {
    let (home, site) = (home(), Site::start(&orders(&[FIRST, SECOND])));
    let mut client = McpClient::start(&home, &["--allow", &site.rule(), "--allow", "write(.)"]);
    let visited = client.call("browser_visit", json!({ "url": site.server.url("/") }));
    assert!(visited["structuredContent"].is_null());
    let table = client.call("browser_table", json!({ "path": "orders.xlsx" }));
    assert_eq!(table["structuredContent"]["complete"], true, "{table}");
    assert_eq!(table["structuredContent"]["rows"][1][2], "€80.00");

    home.run(
        "python3",
        &["-m", "zipfile", "-e", "Deskhand/orders.xlsx", "parts"],
    );
    let cells = home.run("grep", &["-rh", "", "parts/xl"]);
    for wanted in ["<v>1200.5</v>", "<v>47932</v>", ">007<"] {
        assert!(cells.contains(wanted), "no {wanted} in {cells}");
    }
}
