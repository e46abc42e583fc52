//! Rows that count twice or are no entries, though no label calls them a total.

use serde_json::json;

use crate::desk::{Desk, says};

const SUM: &str = "SELECT round(sum(cost), 2) FROM data";
const REPS: &str = "who,cost\nAnn,12050\nBob,9800\nCy,15420\nDi,7310\n";
const BANK: &str =
    "day,payee,kind,cost\n2026-03-01,A,Food,100.2\n2026-03-02,B,Rent,210\n2026-03-03,C,Food,77\n";
const DAYS: &str = "day,item,cost\n2026-03-01,A,100.2\n2026-03-02,B,210\n2026-03-03,C,77\n";

#[tokio::test]
async fn rows_that_are_about_a_list_stop_its_sum_until_they_are_named() {
    let desk = Desk::new();
    let long: String = (0..500).map(|at| format!("2026-03-01,A{at},2\n")).collect();
    for (text, names, sum) in [
        (format!("{REPS}Average,11145\nHighest,15420\nTarget,12000"), vec!["Average", "Highest", "Target"], 44580.0),
        (format!("{REPS}\nBudget,50000\nVariance,-5420"), vec!["Budget", "Variance"], 44580.0),
        (format!("{REPS}Plan,50000\nTo go,5420"), vec!["Plan", "To go"], 44580.0),
        (format!("{DAYS}\n,per bank,390\n,diff,2.8"), vec!["per bank", "diff"], 387.2),
        (format!("{DAYS},Cash,177.2\n,Card,210"), vec!["Cash", "Card"], 387.2),
        (format!("{BANK},Float,,50"), vec!["Float"], 387.2),
        (format!("{DAYS}{long},Float,50"), vec!["Float"], 1387.2),
        ("day,cost\nMon,8\nTue,9\nWed,8.5\nThu,8\nFri,8\nRegular,40\nOvertime,1.5".into(), vec!["Regular", "Overtime"], 41.5),
        ("area,cost\nNorth,12.3\nSouth,8.4\nEast,5.1\nWest,9.9\nGroup,35.8".into(), vec!["Group"], 35.7),
        ("by,visits,rate,cost\n,1532,61%,2210.5\nA,802,65%,1200\nB,511,58%,800.25\nC,230,55%,210.25".into(), vec![""], 2210.5),
        ("task,cost\n1 Design,3000\n1.1 Sketch,1000\n1.2 Review,2000\n2 Assemble,5000\n2.1 Code,5000".into(), vec!["1 Design", "2 Assemble"], 8000.0),
        (format!("{DAYS}2026-03-04,Shop,152.3\n,Food,110.1\n,Soap,42.2\n2026-03-05,D,1"), vec!["split"], 540.5),
        (format!("{DAYS}day,item,cost\n2026-03-03,C,77\n2026-03-04,D,5"), vec!["repeat"], 392.2),
    ] {
        desk.put("a.csv", text);
        for name in &names {
            desk.stops("a.csv", SUM, &format!("\"{name}\"")).await;
        }
        let rows = desk.settled("a.csv", SUM, json!({ "skip_rows": names })).await;
        assert_eq!(rows[0][0].as_f64(), Some(sum), "{names:?}");
    }
    let rows = [
        "who|cost",
        "Ann|120",
        "Bob|98",
        "Cy|154",
        "|",
        "Pot|500",
        "To sell|128=B6-SUM(B2:B4)",
    ];
    desk.workbook(&rows, "");
    desk.stops("a.xlsx", SUM, "\"Pot\"").await;
}

#[tokio::test]
async fn the_last_entries_of_a_list_are_no_footer() {
    let desk = Desk::new();
    for (text, sum) in [
        ("size,cost\n5,4\n5.2,1\n5.4,3\n4.8,9\n".into(), 17.0),
        (format!("{BANK},D,Fuel,31\n,E,Food,12.5"), 430.7),
        (format!("{REPS}\nEd,5100\nFay,6230"), 55910.0),
        (format!("{REPS}Target,120\nBudget,45"), 44745.0),
        (
            format!("{DAYS}\n2026-03-04,Cash,177.2\n2026-03-05,Card,210"),
            774.4,
        ),
        (
            "rating,cost\nBest,31\nFine,52\nGood,17\nAverage,9\nPoor,4".into(),
            113.0,
        ),
        (
            "no,sent,cost\nA,2026-03-01,5\nB,2026-03-02,7\nC,2026-03-04,9\nD,,11".into(),
            32.0,
        ),
    ] {
        desk.put("a.csv", text);
        desk.gives("a.csv", &[(SUM, Ok(sum))]).await;
    }
}

#[tokio::test]
async fn a_list_ends_at_another_header_or_at_a_heading_for_refunds() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        format!("{DAYS}day,item,cost in USD\n2026-03-04,D,5\n2026-03-05,E,6"),
    );
    desk.stops("a.csv", SUM, "several tables").await;
    assert_eq!(
        desk.settled("a.csv", SUM, json!({ "table": 1 })).await,
        json!([[387.2]])
    );

    desk.put(
        "a.csv",
        "item,cost,item,cost\nTea,2.5,Soup,5\nCoffee,3,Salad,7.5\n",
    );
    desk.stops("a.csv", SUM, "several tables").await;
    desk.gives("a.csv", &[("SELECT sum(cost) FROM data_2", Ok(12.5))])
        .await;

    desk.put(
        "a.csv",
        format!("{DAYS}\nRefunds,,\n2026-03-05,A,30\n2026-03-06,B,15"),
    );
    let net = "SELECT sum(CASE \"(section)\" WHEN 'Refunds' THEN -cost ELSE cost END) FROM data";
    desk.gives("a.csv", &[(SUM, Err("Refunds")), (net, Ok(342.2))])
        .await;

    desk.put("a.csv", "INVOICE,,,No.,2026-114\nTo Kim,,,Date,2026-03-04\n\nitem,qty,unit,price,cost\nWork,8,h,95,760\nTravel,120,km,0.3,36\n");
    desk.gives("a.csv", &[(SUM, Ok(796.0))]).await;
}

#[tokio::test]
async fn a_total_that_misses_a_row_is_pointed_out() {
    let desk = Desk::new();
    desk.workbook(
        &[
            "item|cost",
            "A|100.5",
            "B|20",
            "C|44",
            "Total|120.5=SUM(B2:B3)",
        ],
        "",
    );
    let sum = json!({ "database": "a.xlsx", "statements": [SUM] });
    says(
        &desk.ok("sql", sum).await.text,
        &["164.5", "not the sum of the rows above"],
    );
}
