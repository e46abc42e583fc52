//! Orders, statements and lists as people keep them, each right or stopped.

use serde_json::json;

use crate::desk::{Desk, says};

#[tokio::test]
async fn an_empty_cell_does_not_drop_its_row_from_arithmetic() {
    let desk = Desk::new();
    desk.put("a.csv", "Item,Qty,Price,Discount\nChair,4,199.00,50\nDesk,2,615.50,\nCable,11,7.10,\nLamp,3,45.00,10\n");
    for what in [
        "sum(Qty*Price-Discount)",
        "coalesce(sum(Price - abs(data.Discount)), 0)",
        "sum(Price * (1 - Discount / 100.0))",
        "sum(Qty * Discount)",
        "sum((Price) - (Discount))",
        "Item, round(Price - Discount, 2)",
    ] {
        let query = format!("SELECT {what} FROM data");
        desk.stops("a.csv", &query, "line 3, line 4").await;
        desk.stops("a.csv", &query, "coalesce(\"Discount\", 0)")
            .await;
    }
    for (query, rows) in [
        (
            "sum(Qty*Price-coalesce(Discount,0)) FROM data",
            json!([[2180.1]]),
        ),
        (
            "sum(coalesce(Qty*Price-Discount, Qty*Price)) FROM data",
            json!([[2180.1]]),
        ),
        (
            "sum(iif(Discount > 0, Qty*Price-Discount, Qty*Price)) FROM data",
            json!([[2180.1]]),
        ),
        (
            "sum(Qty*Price) - sum(Discount) FROM data",
            json!([[2180.1]]),
        ),
        (
            "sum(Qty+Discount) FROM data WHERE Discount IS NOT NULL",
            json!([[67]]),
        ),
        (
            "count(*) FROM data WHERE Price-Discount > 40 AND Discount IS NOT NULL",
            json!([[1]]),
        ),
        ("sum(Discount * 2 + 1) FROM data", json!([[122]])),
        (
            "Qty * Discount FROM data",
            json!([[200], [null], [null], [30]]),
        ),
    ] {
        assert_eq!(
            desk.rows("a.csv", &format!("SELECT {query}")).await,
            rows,
            "{query}"
        );
    }
    desk.workbook(
        &["Text|Debit|Credit", "Rent|300|", "Pay||1000", "Fee|12|"],
        "",
    );
    desk.stops("a.xlsx", "SELECT sum(Credit-Debit) FROM data", "row 2")
        .await;
    for (query, rows) in [
        (
            "SELECT sum(Credit) - sum(Debit) FROM data GROUP BY Text",
            json!([[-12], [1000], [-300]]),
        ),
        (
            "SELECT sum(Credit) OVER w - sum(Debit) OVER w FROM data WINDOW w AS (ORDER BY Text)",
            json!([[-12], [988], [688]]),
        ),
    ] {
        assert_eq!(desk.rows("a.xlsx", query).await, rows, "{query}");
    }
}

#[tokio::test]
async fn data_is_not_the_first_of_several_alike_tables() {
    let desk = Desk::new();
    let mail = |second: &str| {
        let part = |name: &str, text: &str| {
            format!(
                "--b\nContent-Type: text/csv\nContent-Disposition: attachment; filename=\"{name}\"\n\n{text}\n"
            )
        };
        format!(
            "From: a@example.com\nSubject: Costs\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n{}{}--b--\n",
            part("jan.csv", "Data,Amount\nA,10\nB,25"),
            part("feb.csv", second)
        )
    };
    desk.put("both.eml", mail("Data,Amount\nA,100\nB,250"));
    for table in ["data", "both"] {
        let query = format!("SELECT sum(Amount) FROM {table}");
        desk.stops("both.eml", &query, "\"jan.csv\", \"feb.csv\"")
            .await;
    }
    for (query, sum) in [
        ("SELECT sum(Amount) FROM \"feb.csv\" WHERE Data <> ''", 350),
        (
            "WITH data AS (SELECT * FROM \"jan.csv\" UNION ALL SELECT * FROM \"feb.csv\") SELECT sum(Amount) FROM data",
            385,
        ),
    ] {
        assert_eq!(desk.rows("both.eml", query).await, json!([[sum]]));
    }
    desk.put("one.eml", mail("Name,Age\nAnn,30\nBo,41"));
    let arguments =
        json!({ "database": "one.eml", "statements": ["SELECT sum(Amount) FROM data"] });
    let answer = desk.ok("sql", arguments).await;
    assert_eq!(answer.data["rows"], json!([[35]]));
    says(&answer.text, &["\"data\" is only \"jan.csv\""]);
}

#[tokio::test]
async fn a_box_of_totals_beside_a_list_is_another_table() {
    let desk = Desk::new();
    for [title, first, second] in [
        [
            "Summary",
            "Total|400.7=SUM(C2:C6)",
            "Average|80.14=AVERAGE(C2:C6)",
        ],
        ["", "Total|400.7=SUM(C2:C6)", ""],
        ["Budget|500", "Total|400.7", "Left|99.3"],
    ] {
        desk.workbook(
            &[
                &format!("Day|Item|Total||{title}"),
                &format!("Mon|Taxi|23.5||{first}"),
                &format!("Tue|Hotel|240||{second}"),
                "Wed|Lunch|18",
                "Thu|Train|88.2",
                "Fri|Taxi|31",
            ],
            "",
        );
        let arguments =
            json!({ "database": "a.xlsx", "statements": ["SELECT sum(Total) FROM data"] });
        let answer = desk.ok("sql", arguments).await;
        assert_eq!(answer.data["rows"], json!([[400.7]]), "{title}");
        assert!(!answer.text.contains("separator"), "{}", answer.text);
    }
}

#[tokio::test]
async fn figures_in_text_are_not_ranked_as_text() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "Client,Value,Seat\nA,$1.2M,14B\nB,$850K,2B\nC,$400K,3A\nD,$2M,7B\n",
    );
    for query in [
        "SELECT max(Value) FROM data",
        "SELECT Client FROM data ORDER BY Value DESC",
        "SELECT Client FROM data WHERE Value > '$1M'",
    ] {
        desk.stops("a.csv", query, "\"$1.2M\" (line 2)").await;
    }
    let advised = "SELECT Client FROM data ORDER BY 1 * replace(replace(replace(Value, '$', ''), 'K', 'e3'), 'M', 'e6') DESC, Seat";
    assert_eq!(
        desk.rows("a.csv", advised).await,
        json!([["D"], ["A"], ["B"], ["C"]])
    );

    let statements = [
        "CREATE TABLE t (id TEXT, zip TEXT, price TEXT)",
        "INSERT INTO t VALUES ('9', '10115', '9.50'), ('10', '80331', '120.00')",
    ];
    assert!(desk.change("a.db", &statements).await.is_ok());
    for query in [
        "SELECT max(price) FROM t",
        "SELECT id FROM t ORDER BY price",
        "SELECT max(id) FROM t",
    ] {
        desk.stops("a.db", query, "holds figures as text").await;
    }
    for (query, rows) in [
        (
            "SELECT id FROM t ORDER BY 1 * price DESC LIMIT 1",
            json!([["10"]]),
        ),
        (
            "SELECT max(zip), max(CAST(id AS TEXT)) FROM t",
            json!([["80331", "9"]]),
        ),
        ("SELECT id FROM t ORDER BY id", json!([["10"], ["9"]])),
    ] {
        assert_eq!(desk.rows("a.db", query).await, rows, "{query}");
    }
}

#[tokio::test]
async fn dates_without_separators_are_dates_under_such_a_name() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "Datum;Ref;n\n20260302;20260101;4\n20260305;20260102;9\n20260409;20260103;2\n",
    );
    for (filter, count) in [
        ("Datum >= '2026-03-05'", 2),
        ("Datum >= 20260305", 2),
        ("Datum BETWEEN '20260301' AND '20260331'", 2),
        ("strftime('%m', Datum) = '04'", 1),
        ("Ref > 20260101", 2),
    ] {
        let query = format!("SELECT count(*) FROM data WHERE {filter}");
        assert_eq!(
            desk.rows("a.csv", &query).await,
            json!([[count]]),
            "{filter}"
        );
    }
    for (filter, words) in [
        ("Datum LIKE '202603%'", "ISO 8601"),
        ("Ref >= '2026-01-02'", "no dates"),
        ("'2026-01-02' < n", "no dates"),
        ("strftime('%m', Ref) = '01'", "no dates"),
    ] {
        let query = format!("SELECT count(*) FROM data WHERE {filter}");
        desk.stops("a.csv", &query, words).await;
    }
}

#[tokio::test]
async fn income_and_expenses_without_a_sign_are_not_added_up() {
    let desk = Desk::new();
    desk.put("a.csv", "Text,Type,Amount\nPay,Income,3000\nRent,Expense,1200\nFood,Expense,310.5\nFund,Transfer,70\n");
    desk.stops("a.csv", "SELECT sum(Amount) FROM data", "EXPENSE, INCOME")
        .await;
    let spent = "SELECT sum(Amount) FROM data WHERE Type = 'Expense'";
    assert_eq!(desk.rows("a.csv", spent).await, json!([[1510.5]]));
}

#[tokio::test]
async fn a_chart_does_not_show_the_name_that_stands_in_for_none() {
    let desk = Desk::new();
    let arguments = json!({ "kind": "bar", "data": ",Total\nOslo,10\nRome,25", "path": "a.svg" });
    assert_eq!(desk.ok("chart", arguments).await.data["title"], "Total");
    assert!(
        !String::from_utf8(desk.bytes("a.svg"))
            .unwrap()
            .contains("column_1")
    );
}
