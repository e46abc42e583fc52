//! Cells that mean more than their text: times, days, truth values, and labels that are implied.

use serde_json::json;

use crate::desk::{Desk, says};

const SUM: &str = "SELECT sum(cost) FROM data";

impl Desk {
    /// The sum of the costs under each filter.
    async fn picks(&self, file: &str, cases: &[(&str, f64)]) {
        for (filter, sum) in cases {
            self.gives(file, &[(&format!("{SUM} WHERE {filter}"), Ok(*sum))])
                .await;
        }
    }

    async fn sums(&self, text: &str, sum: f64) {
        self.put("s.csv", text);
        self.gives("s.csv", &[("SELECT sum(Amount) FROM data", Ok(sum))])
            .await;
    }
}

#[tokio::test]
async fn times_of_day_are_ranked_by_the_clock() {
    let desk = Desk::new();
    for times in [
        ["8:30", "10:15", "9:00", "13:50"],
        ["8:30 AM", "10:15 AM", "9am", "1:50 PM"],
        ["08:30:00", "10:15:00", "09:00:00", "13:50:00"],
    ] {
        let [a, b, c, d] = times;
        desk.put("a.csv", format!("who,came,left,cost\nA,{a},{d},1\nB,{b},{d},20\nC,{c},{d},300\nD,{d},{d},4000\nE,sick,,50000\n"));
        let filters = [
            ("came > '9:00'", 4020.0),
            ("'09:00' < came", 4020.0),
            ("came = '9:00 AM'", 300.0),
            ("came BETWEEN '9:00' AND '1 pm'", 320.0),
            ("time(came) > '9:00'", 4020.0),
            ("came < data.\"left\"", 321.0),
            ("came = 'sick'", 50000.0),
        ];
        desk.picks("a.csv", &filters).await;
        for (query, rows) in [
            ("min(came), max(came) FROM data", json!([[a, d]])),
            (
                "who FROM data ORDER BY came LIMIT 3",
                json!([["A"], ["C"], ["B"]]),
            ),
            (
                "who, max(came) AS t FROM data GROUP BY 1 HAVING t > '8:45' ORDER BY t",
                json!([["C", c], ["B", b], ["D", d]]),
            ),
        ] {
            assert_eq!(
                desk.rows("a.csv", &format!("SELECT {query}")).await,
                rows,
                "{query}"
            );
        }
        desk.stops("a.csv", &format!("{SUM} WHERE came > '9'"), "like '9:30'")
            .await;
        desk.stops(
            "a.csv",
            "SELECT sum(\"left\" - came) FROM data",
            "[\"came\", \"left\"]",
        )
        .await;
    }
}

#[tokio::test]
async fn a_day_has_all_of_its_hours() {
    let desk = Desk::new();
    desk.put("a.csv", "made,due,cost\n2026-03-01 09:12:00,2026-03-01,100\n2026-03-15 10:00:00,2026-03-14,210\n2026-03-31 14:30:00,2026-03-31,455\n2026-04-01,2026-04-02,50\n");
    let filters = [
        ("made BETWEEN '2026-03-01' AND '2026-03-31'", 765.0),
        ("made NOT BETWEEN '2026-03-01' AND '2026-03-31'", 50.0),
        ("made BETWEEN '2026-03-01 10:00' AND '2026-03-31'", 665.0),
        (
            "made BETWEEN '2026-03-01' AND date('2026-04-01', '-1 day')",
            765.0,
        ),
        ("made <= '2026-03-31'", 765.0),
        ("made <= '2026-03'", 765.0),
        ("'2026-03-31' >= data.made", 765.0),
        ("made > '2026-03-31'", 50.0),
        ("made < '2026-03-31'", 310.0),
        ("made = '2026-03-15'", 210.0),
        ("made <> '2026-03-15'", 605.0),
        ("made IN ('2026-03-15', '2026-04-01')", 260.0),
        ("made > due", 210.0),
        ("due = made", 555.0),
        ("made > '2026-03-31 12:00'", 505.0),
        ("made > datetime('2026-03-31 15:00')", 50.0),
        ("datetime(made) > '2026-03-31 12:00'", 505.0),
    ];
    desk.picks("a.csv", &filters).await;
    let last = "SELECT count(*) FROM (SELECT max(made) AS last FROM data GROUP BY cost) WHERE last <= '2026-03-31'";
    desk.gives("a.csv", &[(last, Ok(3.0))]).await;
    let bound = json!({ "database": "a.csv", "statements": [format!("{SUM} WHERE made BETWEEN ? AND ?")], "params": ["2026-03-01", "2026-03-31"] });
    assert_eq!(desk.ok("sql", bound).await.data["rows"], json!([[765]]));
}

#[tokio::test]
async fn words_for_true_and_false_are_truth_values() {
    let desk = Desk::new();
    for (yes, no) in [("TRUE", "FALSE"), ("Yes", "No"), ("ja", "")] {
        desk.put(
            "a.csv",
            format!("who,cost,paid\nAl,100,{yes}\nBo,210,{no}\nCy,55,{yes}\n"),
        );
        let filters = [
            ("paid", 155.0),
            ("NOT paid", 210.0),
            ("NOT (paid) AND cost > 1", 210.0),
            ("cost BETWEEN 1 AND 99 AND paid", 55.0),
            ("paid = false", 210.0),
            ("paid IS NOT TRUE", 210.0),
            ("1 = paid", 155.0),
            ("iif(paid, 0, 1)", 210.0),
            ("CASE WHEN paid THEN 1 END", 155.0),
        ];
        desk.picks("a.csv", &filters).await;
        desk.gives("a.csv", &[("SELECT sum(paid) FROM data", Ok(2.0))])
            .await;
        for filter in ["NOT who", "who = 1"] {
            desk.stops("a.csv", &format!("{SUM} WHERE {filter}"), "neither true")
                .await;
        }
    }
    desk.put("a.csv", "cost,paid\n100,TRUE\n210,FALSE\n");
    desk.picks("a.csv", &[("paid = 'No'", 210.0)]).await;
    let table = [
        "CREATE TABLE data (cost, paid)",
        "INSERT INTO data VALUES (1, 'true'), (20, 'false'), (300, 1)",
    ];
    desk.change("a.db", &table).await;
    desk.picks("a.db", &[("paid", 301.0), ("paid = false", 20.0)])
        .await;
}

#[tokio::test]
async fn text_that_looks_like_dates_is_ranked_rightly_or_not_at_all() {
    let desk = Desk::new();
    let last = "SELECT cost FROM data ORDER BY day DESC LIMIT 1";
    for (cells, expected) in [
        (
            [
                "Mar 15, 2026 9:05:12 AM PST",
                "Apr 2, 2026 2:00:41 PM PDT",
                "Mar 1, 2026 1:05:00 PM PDT",
            ],
            Ok(21.0),
        ),
        (
            [
                "15/03/2026 13:05 GMT",
                "02/04/2026 14:00 BST",
                "01/03/2026 09:05 GMT",
            ],
            Ok(21.0),
        ),
        (["20-Jan", "15-Apr", "03-Feb"], Ok(21.0)),
        (["March", "April", "January"], Ok(21.0)),
        (["Week 9", "Week 10", "Week 8"], Ok(21.0)),
        (["5-9", "10+", "<5"], Ok(21.0)),
        (["12 High St", "9 May Road", "3 Mill Lane"], Ok(21.0)),
        (["20-Nov", "15-Dec", "03-Jan"], Err("not certain")),
        (["3/15", "10/2", "3/1"], Err("not certain")),
        (["$5/month", "$12/month", "$9/month"], Err("not certain")),
        (
            [
                "3/15/2026 9:05 AM Pacific",
                "10/2/2026 2:00 PM Pacific",
                "3/1/2026 1:05 PM Pacific",
            ],
            Err("not certain"),
        ),
        (
            [
                "3/15/2026 9:05 PST",
                "3/15/2026 10:05 EST",
                "3/1/2026 1:05 PST",
            ],
            Ok(10.0),
        ),
        (
            [
                "3/15/2026 9:05 IST",
                "3/15/2026 10:05 GMT",
                "3/1/2026 1:05 IST",
            ],
            Err("several zones"),
        ),
    ] {
        let [a, b, c] = cells;
        desk.put(
            "a.csv",
            format!("day,cost\n\"{a}\",10\n\"{b}\",21\n\"{c}\",33\n"),
        );
        println!("{cells:?}");
        desk.gives("a.csv", &[(last, expected), (SUM, Ok(64.0))])
            .await;
    }
    desk.put(
        "a.csv",
        "day,cost\n3/31/2026 11:05 PM PDT,10\n10/2/2026 2:00 PM PDT,33\n",
    );
    desk.picks(
        "a.csv",
        &[
            ("day >= '2026-04-01'", 33.0),
            ("strftime('%m', day) = '03'", 10.0),
        ],
    )
    .await;
    desk.put("a.csv", "day,cost\n20-Jan,10\n15-Apr,33\n");
    desk.stops(
        "a.csv",
        &format!("{SUM} WHERE day >= '2026-04-01'"),
        "like '5 Jan'",
    )
    .await;
}

#[tokio::test]
async fn a_night_on_which_the_clocks_change_has_its_true_length() {
    let desk = Desk::new();
    for (start, end, hours) in [
        ("2026-03-07 22:00 PST", "2026-03-08 06:00 PDT", 7.0),
        ("10/31/2026 10:00 PM CDT", "11/1/2026 6:00 AM CST", 9.0),
        ("Mar 7 2026 10:00 PM ET", "Mar 8 2026 6:00 AM ET", 7.0),
        ("28.03.2026 22:00 MEZ", "29.03.2026 06:00 MESZ", 7.0),
        ("28/03/2026 22:00 GMT", "29/03/2026 06:00 BST", 7.0),
        ("2026-03-28T22:00+01:00", "2026-03-29T06:00+02:00", 7.0),
        ("2026-03-28 22:00 CST", "2026-03-29 06:00 CST", 8.0),
    ] {
        desk.put("a.csv", format!("who,came,went\nAda,{start},{end}\n"));
        println!("{start}");
        desk.gives(
            "a.csv",
            &[
                (
                    "SELECT round((julianday(went) - julianday(came)) * 24, 3) FROM data",
                    Ok(hours),
                ),
                (
                    "SELECT (strftime('%s', went) - unixepoch(datetime(came))) / 3600 FROM data",
                    Ok(hours),
                ),
                (
                    "SELECT 1 * strftime('%H', came) FROM data WHERE date(went) > date(came)",
                    Ok(22.0),
                ),
            ],
        )
        .await;
    }
    desk.put(
        "a.csv",
        "day,cost\n2026-10-25 02:10 CET,1\n2026-10-25 02:40 CEST,20\n2026-11-01 00:30 CET,300\n",
    );
    let first = "SELECT cost FROM data ORDER BY day LIMIT 1";
    desk.gives("a.csv", &[(first, Ok(20.0))]).await;
    let filters = [
        ("day = (SELECT min(day) FROM data)", 20.0),
        ("strftime('%m', day) = '11'", 300.0),
        ("day BETWEEN '2026-10-01' AND '2026-10-31'", 21.0),
        ("day = '2026-11-01'", 300.0),
        ("day >= '2026-11-01 00:30'", 300.0),
        ("date(day, 'utc') = '2026-10-31'", 300.0),
    ];
    desk.picks("a.csv", &filters).await;
}

#[tokio::test]
async fn a_label_that_is_implied_counts_for_its_rows() {
    let desk = Desk::new();
    let sales = format!("{SUM} WHERE dept = 'Sales'");
    let fill = json!({ "blanks": "fill" });
    desk.put(
        "a.csv",
        "no,dept,note,item,cost\n1,Sales,late,Taxi,20\n2,,,Lunch,14.5\n3,,,Hotel,120\n4,IT,lost,Taxi,22\n5,,,Tea,41\n",
    );
    desk.stops("a.csv", &sales, "\"blanks\"").await;
    assert_eq!(
        desk.settled("a.csv", &sales, fill.clone()).await,
        json!([[154.5]])
    );
    desk.picks("a.csv", &[("note = 'late'", 20.0)]).await;
    desk.put("a.csv", "no,dept,cost\n1,Sales,20\n2,,14\n3,IT,5\n");
    assert_eq!(desk.settled("a.csv", &sales, fill).await, json!([[34]]));
    let skip =
        json!({ "database": "a.csv", "statements": [SUM], "options": { "skip_rows": ["IT"] } });
    desk.fails("sql", skip, "that row is data").await;

    desk.put(
        "a.csv",
        "no,dept,cost\n1,Sales,100\n2,\"\"\"\",120\n3,IT,75\n4,〃,30\n5,ditto,2\n6,Sales,44\n",
    );
    desk.picks(
        "a.csv",
        &[("dept = 'Sales'", 264.0), ("dept = 'IT'", 107.0)],
    )
    .await;
    let idle = json!({ "path": "a.csv", "options": { "blanks": "fill", "text_columns": ["nr"] } });
    says(
        &desk.ok("csv_read", idle).await.text,
        &["has no effect", "\"nr\", which this table lacks"],
    );

    desk.put("a.csv", "who,cost\nSmith–Jones,5\nLee,1\nSmith-Jones,8\n");
    desk.picks(
        "a.csv",
        &[("who = 'Smith-Jones'", 13.0), ("who LIKE '%h-J%'", 13.0)],
    )
    .await;
    desk.gives(
        "a.csv",
        &[("SELECT count(DISTINCT who) FROM data", Ok(2.0))],
    )
    .await;
}

#[tokio::test]
async fn opposites_without_a_sign_are_not_added_up() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "Type,cost\nInvoice,450\nCredit note,100\nInvoice,950\n",
    );
    desk.all_stop("a.csv", "without a sign").await;
    desk.picks("a.csv", &[("Type = 'Invoice'", 1400.0)]).await;
    desk.workbook(
        &[
            "Item|cost",
            "INCOME",
            "Salary|3000",
            "Interest|12",
            "EXPENSES",
            "Rent|950",
            "Food|410",
        ],
        "",
    );
    desk.all_stop("a.xlsx", "(section)").await;
    let filters = [
        ("\"(section)\" = 'Expenses'", 1360.0),
        ("Item IN ('Rent', 'Food')", 1360.0),
    ];
    desk.picks("a.xlsx", &filters).await;
}

#[tokio::test]
async fn a_figure_is_read_as_a_person_reads_it() {
    let desk = Desk::new();
    desk.sums("Item,Amount\na,50.00\nb,30.00 OD\nc,170.00\n", 190.0)
        .await;
    desk.sums("Item,Amount\na,\"1,200*\"\nb,900\nc,450\n", 2550.0)
        .await;
    desk.sums("Item,Amount\na,1h 30m\nb,45m\nc,2h\nd,3h 15m\n", 7.5)
        .await;
    desk.put(
        "a.csv",
        "Name,Days,Price,VAT\nA,2,4.90,20%\nB,1/2,6.50,5%\nC,1 1/2,Free,20%\nD,3,\"1,200.00\",7%\n",
    );
    let cases = [
        ("SELECT sum(Days) FROM data", Ok(7.0)),
        ("SELECT min(Price) FROM data", Ok(0.0)),
        ("SELECT sum(Days) FROM data WHERE VAT = '20%'", Ok(3.5)),
        ("SELECT sum(Days) FROM data WHERE VAT = 20", Err("'20%'")),
        ("SELECT sum(Days) FROM data WHERE 100 * VAT > 10", Ok(3.5)),
        ("SELECT sum(Days) FROM data WHERE Price > '1,000'", Ok(3.0)),
        (
            "SELECT sum(Days) FROM data WHERE Price = '20%'",
            Err("holds numbers"),
        ),
    ];
    desk.gives("a.csv", &cases).await;

    desk.workbook(&["Item|cost", "a|0.1@3", "b|0.15@3", "c|25"], "");
    desk.all_stop("a.xlsx", "units differ").await;
    desk.workbook(&["Item|cost", "a|0.25@3", "b|0.125@3", "c|0.5"], "");
    desk.gives("a.xlsx", &[(SUM, Ok(0.875))]).await;
    desk.workbook(&["Item|cost", "a|1.5@7", "b|0.3125@7"], "");
    desk.gives("a.xlsx", &[(SUM, Ok(43.5))]).await;
    desk.workbook(&["Item|n|cost", "a|2|=B2*10", "b|3|=B3*7", "c|1|5"], "");
    desk.gives("a.xlsx", &[(SUM, Ok(46.0))]).await;
    desk.workbook(&["Item|n|cost", "a|2|=NOSUCH(B2)", "b|3|21", "c|1|5"], "");
    desk.stops("a.xlsx", SUM, "cannot be read").await;

    desk.workbook(
        &[
            "Budget",
            "In EUR thousands",
            "",
            "Item|cost",
            "a|120",
            "b|85",
            "",
            "From the plan",
            "Without tax",
        ],
        "",
    );
    let query = json!({ "database": "a.xlsx", "statements": [SUM] });
    says(
        &desk.ok("sql", query).await.text,
        &["In EUR thousands", "Without tax"],
    );
}

#[tokio::test]
async fn lengths_of_time_in_opendocument_are_hours() {
    let desk = Desk::new();
    let row = |who: &str, length: &str| {
        format!(
            r#"<table-row><table-cell><p>{who}</p></table-cell><table-cell style-name="c" value-type="time" time-value="{length}"/></table-row>"#
        )
    };
    desk.put("a.fods", format!(
        r#"<?xml version="1.0"?><office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"><styles>
        <time-style name="t" truncate-on-overflow="false"><hours/><text>:</text><minutes style="long"/></time-style>
        <style name="c" family="table-cell" data-style-name="t"/></styles><office:spreadsheet><table name="S">
        <table-row><table-cell><p>who</p></table-cell><table-cell><p>cost</p></table-cell></table-row>{}{}
        </table></office:spreadsheet></office:document>"#,
        row("Ada", "PT07H30M00S"),
        row("Bo", "PT08H15M00S")
    ));
    desk.gives("a.fods", &[(SUM, Ok(15.75))]).await;
}
