//! Queries on files as bookkeepers have them give the right figure, or stop.

use serde_json::{Value, json};

use crate::desk::Desk;

const SUM: &str = "SELECT sum(cost) FROM data";

impl Desk {
    /// Each query gives one number, or stops with these words.
    pub async fn gives(&self, file: &str, cases: &[(&str, Result<f64, &str>)]) {
        for (query, expected) in cases {
            match expected {
                Ok(number) => assert_eq!(
                    self.rows(file, query).await[0][0].as_f64(),
                    Some(*number),
                    "{query}"
                ),
                Err(words) => self.stops(file, query, words).await,
            }
        }
    }
}

#[tokio::test]
async fn a_currency_is_followed_through_a_query_until_it_is_converted() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "n,cost,currency,rate,VAT rate\n1,100,USD,1,0.2\n2,50,USD,1,0.2\n2,5000,JPY,0.01,0.1\n",
    );
    let differ = Err("units differ");
    desk.gives("a.csv", &[
        ("WITH t AS (SELECT round(cost, 2) x FROM data) SELECT sum(x) FROM t", differ),
        ("WITH t(x) AS (SELECT cost FROM data) SELECT sum(x) FROM t", differ),
        ("WITH a AS (SELECT cost * 1 x FROM data), b AS (SELECT x + 0 y FROM a) SELECT max(y) FROM b", differ),
        ("SELECT sum(s) FROM (SELECT currency, sum(cost) s FROM data GROUP BY 1)", differ),
        ("SELECT n FROM data ORDER BY abs(cost)", differ),
        ("SELECT -cost AS x FROM data ORDER BY x", differ),
        ("SELECT * FROM data ORDER BY 2", differ),
        ("SELECT n FROM data WHERE cost * 1 > 60", differ),
        ("SELECT sum(cost * \"VAT rate\") FROM data", differ),
        ("SELECT sum(CASE WHEN currency <> 'EUR' THEN cost * n END) FROM data", differ),
        ("SELECT sum(cost * rate) FROM data", Ok(200.0)),
        ("SELECT sum(CASE currency WHEN 'JPY' THEN cost / 100 ELSE cost END) FROM data", Ok(200.0)),
        ("SELECT sum(cost) FROM (SELECT cost FROM data WHERE currency = 'USD')", Ok(150.0)),
        ("SELECT count(*) FROM (SELECT cost FROM data)", Ok(3.0)),
    ]).await;
    let product = "SELECT sum(qty * price) FROM data";
    for (second, expected) in [("2 l", Ok(8.0)), ("500 g", differ)] {
        desk.put("a.csv", format!("item,qty,price\na,3 kg,2\nb,{second},1\n"));
        desk.gives("a.csv", &[(product, expected)]).await;
    }
}

#[tokio::test]
async fn debits_and_credits_are_not_added_up() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "text,cost,side\nRent,800,Dr\nClient,1430,Cr\nPhone,45,Dr\n",
    );
    desk.gives(
        "a.csv",
        &[
            (SUM, Err("debits and credits")),
            ("SELECT sum(cost) FROM data WHERE side = 'Dr'", Ok(845.0)),
            (
                "SELECT sum(cost) FROM (SELECT iif(side = 'Dr', -cost, cost) AS cost FROM data)",
                Ok(585.0),
            ),
            ("SELECT max(cost) FROM data", Ok(1430.0)),
        ],
    )
    .await;
    desk.workbook(&["text|cost", "a|100@5", "b|250@6"], "");
    desk.put("a.csv", "text,cost\na,100.00\nb,250.00 CR\n");
    for file in ["a.xlsx", "a.csv"] {
        desk.stops(file, SUM, "\"credit\"").await;
        assert_eq!(
            desk.settled(file, SUM, json!({ "credit": "positive" }))
                .await[0][0],
            150.0
        );
    }
}

#[tokio::test]
async fn a_filter_finds_what_the_file_shows() {
    let desk = Desk::new();
    desk.put("a.csv", "day,shop,owner,cost\n03/01/2026,Bob’s,Ann,10\n03/15/2026,Al,Bob's,20\n04/02/2026,Al,Cy,45\n");
    let sum = |filter: &str| format!("{SUM} WHERE {filter}");
    desk.gives(
        "a.csv",
        &[
            (&sum("day BETWEEN '03/01/2026' AND '03/31/2026'"), Ok(30.0)),
            (&sum("day >= '2026-03-15 00:00:00'"), Ok(65.0)),
            (&sum("day LIKE '2026-03%'"), Ok(30.0)),
            (&sum("day LIKE '03/%'"), Err("ISO 8601")),
            (&sum("owner = 'Bob''s'"), Ok(20.0)),
            (&sum("shop LIKE 'Bob''%'"), Ok(10.0)),
        ],
    )
    .await;
    let bound =
        json!({ "database": "a.csv", "statements": [sum("day > ?")], "params": ["03/10/2026"] });
    assert_eq!(desk.ok("sql", bound).await.data["rows"], json!([[65]]));

    desk.put(
        "a.csv",
        "team,item,cost\nSales,Bus,120\n,Meals,45\n,Hotel,300\nAdmin,Ink,20\n,Pens,85\n",
    );
    let sales = sum("team = 'Sales'");
    desk.gives("a.csv", &[(SUM, Ok(570.0)), (&sales, Err("\"blanks\""))])
        .await;
    assert_eq!(
        desk.settled("a.csv", &sales, json!({ "blanks": "fill" }))
            .await,
        json!([[465]])
    );

    desk.put(
        "a.csv",
        "May\nitem,cost\na,100\nb,250\n\nJune\nitem,cost\nc,30\nd,45\n",
    );
    for query in [
        "SELECT count(*) FROM data",
        "SELECT cost FROM data WHERE item = 'c'",
    ] {
        desk.stops("a.csv", query, "several tables").await;
    }
    assert_eq!(
        desk.settled("a.csv", SUM, json!({ "table": 0 })).await,
        json!([[425]])
    );

    desk.workbook(&["item|cost", "a|10", "b@4|250", "c|47"], "");
    for query in [
        &sum("item = 'b'"),
        "SELECT item FROM data ORDER BY cost DESC LIMIT 1",
    ] {
        desk.stops("a.xlsx", query, "struck").await;
    }
    let unaffected = json!({ "database": "a.xlsx", "statements": [sum("item = 'a'")] });
    assert_eq!(desk.ok("sql", unaffected).await.data["notes"], json!([]));
}

#[tokio::test]
async fn a_total_is_looked_up_by_its_label_and_counts_nowhere_else() {
    let desk = Desk::new();
    desk.put("a.csv", "land,item,cost\nN,a,10\nN,b,25\nN,Subtotal,35\nS,c,7\nS,d,9\nS,Subtotal,16\n,Grand total,51\n");
    desk.gives(
        "a.csv",
        &[
            ("SELECT cost FROM data WHERE item = 'Grand total'", Ok(51.0)),
            (
                "SELECT cost FROM data WHERE item LIKE 'sub%' AND land = 'S'",
                Ok(16.0),
            ),
            ("SELECT sum(cost) FROM data WHERE land = 'N'", Ok(35.0)),
            (
                "SELECT sum(cost) FROM data WHERE item <> 'Subtotal'",
                Ok(51.0),
            ),
            ("SELECT count(*) FROM \"a (totals)\"", Ok(3.0)),
        ],
    )
    .await;
}

#[tokio::test]
async fn formulas_show_which_cells_are_totals() {
    let desk = Desk::new();
    let merged = "<mergeCells><mergeCell ref='A2:A3'/></mergeCells>";
    for (rows, more, expected) in [
        (
            &[
                "item|cost",
                "Home|1350=SUM(B3:B4)",
                "a|1200",
                "b|150",
                "Car|320=B6+B7",
                "c|200",
                "d|120",
            ][..],
            "",
            Ok(1670.0),
        ),
        (
            &[
                "item|cost",
                "a|120",
                "b|34",
                "x|154=B2+B3",
                "c|-41",
                "Margin|113=B4+B5",
            ],
            "",
            Ok(113.0),
        ),
        (
            &[
                "kind|cost",
                "Food|55",
                "Car|62",
                "Food|41",
                "",
                "Food|96=SUMIF(A2:A4,A6,B2:B4)",
            ],
            "",
            Ok(158.0),
        ),
        (
            &[
                "in|pay|out|cost",
                "a|1000|Rent|500",
                "b|50|Food|210",
                "Total|1050=SUM(B2:B3)|Car|333",
            ],
            "",
            Ok(1043.0),
        ),
        (
            &[
                "month|cost",
                "Jan|100",
                "Feb|130",
                "Mar|170",
                "Apr|300=B3+B4",
                "May|90",
            ],
            "",
            Err("[\"Apr\"]"),
        ),
        (&["cost|who", "500|a", "|b", "120|c"], merged, Ok(620.0)),
    ] {
        desk.workbook(rows, more);
        desk.gives("a.xlsx", &[(SUM, expected)]).await;
    }
}

#[tokio::test]
async fn times_and_text_are_never_taken_for_other_numbers() {
    let desk = Desk::new();
    desk.put("a.csv", "start,stop,hours,size,exact\n9:00,17:30,8:30,9,1.0000000000012345\n8:30,18:45,10:15,big 3,2.5\n9:00,9:00,0:00,big 4,2.5\n");
    desk.gives(
        "a.csv",
        &[
            ("SELECT sum(hours) FROM data", Ok(18.75)),
            (
                "SELECT sum(unixepoch(stop) - unixepoch(start)) / 3600.0 FROM data",
                Ok(18.75),
            ),
            ("SELECT sum(julianday(hours)) FROM data", Err("7:30 as 7.5")),
            ("SELECT sum(stop - start) FROM data", Err("number_columns")),
            ("SELECT max(size) FROM data", Err("big 3")),
            (
                "SELECT exact, hours * 2 FROM data",
                Ok(1.000_000_000_001_234_5),
            ),
        ],
    )
    .await;
    desk.put("a.csv", "item;cost\na;1.234\nb;2.500\n");
    desk.fails(
        "data_report",
        json!({ "data_source": "a.csv" }),
        "\"decimal\"",
    )
    .await;

    desk.change(
        "a.db",
        &[
            "CREATE TABLE t (id INTEGER PRIMARY KEY, cost TEXT)",
            "INSERT INTO t VALUES (1, '1,200.00'), (2, '900')",
        ],
    )
    .await;
    let bound = json!({ "database": "a.db", "statements": ["SELECT id FROM t WHERE cost > ?"], "params": [1000] });
    desk.fails("sql", bound, "1,200.00").await;
    for write in [
        "CREATE TABLE o AS SELECT cost * 2 AS x FROM t",
        "UPDATE t SET cost = cost * 2",
    ] {
        assert!(!desk.change("a.db", &[write]).await.is_ok(), "{write}");
    }
    assert!(
        desk.change("a.db", &["UPDATE t SET cost = cost * 2 WHERE id > 1"])
            .await
            .is_ok()
    );
    let all: Value = desk.rows("a.db", "SELECT cost FROM t").await;
    assert_eq!(all, json!([["1,200.00"], ["1800"]]));
}
