//! The same table, through each tool and in each form.

use serde_json::json;

use crate::desk::{Desk, says};

#[tokio::test]
async fn csv_read_pages_and_says_how_to_go_on() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        format!(
            "n,m\n{}",
            (1..=250).map(|n| format!("{n},x\n")).collect::<String>()
        ),
    );
    let first = desk.ok("csv_read", json!({ "path": "a.csv" })).await;
    says(&first.text, &["rows 1–100 of 250", "offset 100"]);
    let last = desk
        .ok(
            "csv_read",
            json!({ "path": "a.csv", "offset": 248, "limit": 5 }),
        )
        .await;
    assert_eq!(
        (&last.data["rows"], &last.data["next_offset"]),
        (&json!([["249", "x"], ["250", "x"]]), &json!(null))
    );
    assert!(desk.questions().is_empty() && last.private);
    desk.fails(
        "csv_read",
        json!({ "path": "a.csv", "offset": 250 }),
        "only 250 rows",
    )
    .await;
}

#[tokio::test]
async fn every_form_of_a_table_gives_the_same_sum() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "Report\n\nid;cost\n007;1.000,5\n008;\n009;2,25\nTotal;1.002,75\n",
    );
    desk.put(
        "a.json",
        r#"{"items": [{"id": "007", "cost": 1000.5}, {"id": "008"}, {"cost": 2.25, "id": "009"}]}"#,
    );
    let table = json!([
        ["Report"],
        [],
        ["id", "cost"],
        ["007", 1000.5],
        ["008"],
        ["009", "2.25"]
    ]);
    desk.ok("sheet_write", json!({ "path": "a.xlsx", "sheets": [{ "rows": [["Cover"]] }, { "name": "Costs", "rows": table }] })).await;
    let summary = async |key: &str, source| {
        let data = desk
            .ok(
                "data_analyze",
                json!({ "analysis_type": "statistical_summary", key: source }),
            )
            .await
            .data;
        let columns = data["columns"].as_object().unwrap();
        columns
            .values()
            .map(|it| json!([it["sum"], it["count"], it["missing"]]))
            .collect::<Vec<_>>()
    };
    for name in ["a.csv", "a.json", "a.xlsx"] {
        assert_eq!(
            summary("data_source", json!(name)).await,
            [json!([1002.75, 2, 1])],
            "{name}"
        );
        assert_eq!(
            desk.rows(name, "SELECT sum(cost), min(id), count(*) FROM data")
                .await,
            json!([[1002.75, "007", 3]])
        );
    }
    assert_eq!(
        desk.rows("a.xlsx", "SELECT count(cost) FROM Costs").await,
        json!([[2]])
    );
    for data in [
        json!("| id | cost |\n|:--|--:|\n| a | 1000.5 |\n| b | |\n| c | 2.25 |"),
        json!("cost\n1000.5\nn/a\n2.25"),
        json!("cost\n1000.5\n\"\"\n2.25"),
        json!("1000.5\nNA\n2.25"),
        json!("1000.5, NA, 2.25"),
        json!("1000,5; -; 2,25"),
        json!("[1000.5, null, 2.25]"),
        json!([1000.5, null, 2.25]),
        json!({ "cost": [1000.5, null, 2.25] }),
        json!([{ "a": 1000.5, "b": null }, { "a": null, "b": null }, { "a": 2.25 }]),
        json!({ "headers": ["cost"], "rows": [[1000.5], [null], [2.25]] }),
    ] {
        assert_eq!(
            summary("data", data.clone()).await,
            [json!([1002.75, 2, 1])],
            "{data}"
        );
    }
}

#[tokio::test]
async fn what_is_ambiguous_is_asked_about_and_an_option_settles_it() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "day;amount\n03/04/2026;1.234\n04/04/2026;2.500\n05/04/2026;3.100\n",
    );
    let read = desk.ok("csv_read", json!({ "path": "a.csv" })).await;
    assert_eq!(read.data["rows"][0], json!(["03/04/2026", "1.234"]));
    says(
        &read.text,
        &[
            "\"03/04/2026\" (line 2) may be day first or month first",
            "\"1.234\" (line 2)",
        ],
    );
    desk.fails(
        "sql",
        json!({ "database": "a.csv", "statements": ["SELECT sum(amount) FROM data"] }),
        "\"decimal\"",
    )
    .await;
    assert_eq!(
        desk.rows("a.csv", "SELECT count(*) FROM data").await,
        json!([[3]])
    );
    let series = |options| json!({ "analysis_type": "time_series", "data_source": "a.csv", "options": options });
    desk.fails("data_analyze", series(json!({})), "\"decimal\"")
        .await;
    desk.fails(
        "data_analyze",
        series(json!({ "decimal": "comma" })),
        "\"date_order\"",
    )
    .await;
    for (order, step, next) in [("dmy", "day", "2026-04-06"), ("mdy", "month", "2026-06-04")] {
        let data = desk
            .ok(
                "data_analyze",
                series(json!({ "decimal": "comma", "date_order": order })),
            )
            .await
            .data;
        assert_eq!(
            json!([
                data["step"],
                data["forecast"][0]["date"],
                data["trend"]["slope"]
            ]),
            json!([step, next, 933.0])
        );
    }
}

#[tokio::test]
async fn text_among_numbers_is_neither_a_zero_nor_lost() {
    let desk = Desk::new();
    desk.put("a.csv", "name,score\na,10\nb,absent\nc,20\n");
    assert_eq!(
        desk.rows("a.csv", "SELECT avg(score), max(\"score (text)\") FROM a")
            .await,
        json!([[15.0, "absent"]])
    );
    desk.fails(
        "sql",
        json!({ "database": "a.csv", "statements": ["SELECT sum(\"scor\") FROM a"] }),
        "a(name, score",
    )
    .await;
    says(
        &desk.change("a.csv", &["DELETE FROM a"]).await.text,
        &["can only query"],
    );
}
