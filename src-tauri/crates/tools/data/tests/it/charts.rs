use serde_json::json;

use crate::{
    desk::{Desk, says},
    statistics::table,
};

#[tokio::test]
async fn bars_are_as_tall_as_their_values_in_the_chat_and_in_the_file() {
    let desk = Desk::new();
    let data = "city,sales\nOslo,10\nRome,25\nOslo,30\n<b>&,20";
    let chart = |path: &str| json!({ "kind": "bar", "data": data, "path": path });
    let shown = desk.ok("chart", chart("")).await;
    assert!(desk.questions().is_empty() && shown.images.len() == 1);
    assert_eq!(
        json!([shown.data["labels"], shown.data["series"][0]["values"]]),
        json!([["Oslo", "Rome", "<b>&"], [40.0, 25.0, 20.0]])
    );
    says(&shown.text, &["drawn as their sum"]);

    desk.ok("chart", chart("a.png")).await;
    says(
        &desk.last_dialog(),
        &["Create a.png", "a bar chart", "Rome,25"],
    );
    let picture = image::open(desk.path("a.png")).unwrap().into_rgb8();
    let inked = |x| {
        (0..picture.height())
            .filter(|y| picture.get_pixel(x, *y).0 == [0x2A, 0x6F, 0xBB])
            .count() as f64
    };
    let columns: Vec<f64> = (0..picture.width()).map(inked).collect();
    let heights: Vec<f64> = columns
        .split(|it| *it == 0.0)
        .filter(|bar| !bar.is_empty())
        .map(|bar| bar[bar.len() / 2])
        .collect();
    let values: Vec<f64> = heights
        .iter()
        .map(|height| (height / heights[0] * 40.0).round())
        .collect();
    assert_eq!(values, [40.0, 25.0, 20.0]);

    desk.ok("chart", chart("a.svg")).await;
    says(
        &String::from_utf8(desk.bytes("a.svg")).unwrap(),
        &["<svg ", ">&lt;b&gt;&amp;<", ">Sum of sales by city<"],
    );
}

#[tokio::test]
async fn bars_for_times_and_months_come_in_their_order() {
    let desk = Desk::new();
    for [a, b, c] in [
        ["8:30", "9:05", "10:15"],
        ["Jan", "Feb", "Apr"],
        ["<5", "5-9", "10+"],
    ] {
        let data = format!("when,sales\n{b},1\n{c},20\n{a},300\n{b},4000");
        let chart = json!({ "kind": "bar", "data": data, "x": "when", "y": "sales" });
        let shown = desk.ok("chart", chart).await.data;
        assert_eq!(
            json!([shown["labels"], shown["series"][0]["values"]]),
            json!([[a, b, c], [300.0, 4001.0, 20.0]])
        );
    }
}

#[tokio::test]
async fn every_kind_is_drawn_and_counts_what_it_leaves_out() {
    let desk = Desk::new();
    desk.put("a.csv", table());
    let chart = |kind, x, y| json!({ "kind": kind, "data_source": "a.csv", "x": x, "y": y });
    let line = desk
        .ok("chart", chart("line", "month", json!(["sales", "price"])))
        .await;
    says(
        &line.text,
        &["sales: 120 points", "\"price\" is not drawn for 7 rows"],
    );
    assert_eq!(
        desk.ok("chart", chart("scatter", "x", json!("y")))
            .await
            .images
            .len(),
        1
    );
    let bins = desk
        .ok(
            "chart",
            json!({ "kind": "histogram", "data": [0, 1, 1, 2, 4, null], "bins": 2 }),
        )
        .await
        .data;
    assert_eq!(
        json!([bins["edges"], bins["series"][0]["values"]]),
        json!([[0.0, 2.0, 4.0], [3.0, 2.0]])
    );
    for kind in ["line", "bar", "scatter", "histogram"] {
        desk.ok("chart", json!({ "kind": kind, "data": [0] })).await;
    }
    desk.fails(
        "chart",
        chart("line", "month", json!("profit")),
        "It has: month, sales",
    )
    .await;
    desk.fails(
        "chart",
        chart("histogram", "region", json!(null)),
        "not number",
    )
    .await;
}

#[tokio::test]
async fn a_report_finds_faults_and_draws_charts() {
    let desk = Desk::new();
    let data = "city,n,m\nOslo,1,2.5\noslo,,3\nRome,7,?\nRome,4,1\nRome,4,1";
    let report = desk
        .ok(
            "data_report",
            json!({ "data": data, "visualization_limit": 2 }),
        )
        .await;
    says(
        &report.text,
        &[
            "1 (20%)",
            "earlier row: 1 row",
            "both \"Oslo\" and \"oslo\"",
            "first \"?\" (line 4)",
            "## Correlations",
        ],
    );
    assert_eq!(report.images.len(), 2);
    let standard = json!({ "data": data, "depth": "standard", "visualization_limit": 2 });
    assert_eq!(
        desk.ok("data_report", standard).await.data["correlations"],
        report.data["correlations"]
    );
    let quick = desk
        .ok(
            "data_report",
            json!({ "data": data, "depth": "quick", "visualization_limit": 0 }),
        )
        .await;
    assert!(quick.images.is_empty() && !quick.text.contains("Correlations"));
}
