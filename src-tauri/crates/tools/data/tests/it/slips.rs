//! Queries that SQLite would answer otherwise than anyone means them.

use serde_json::json;

use crate::desk::Desk;

const SUM: &str = "SELECT sum(cost) FROM data";

#[tokio::test]
async fn a_division_drops_its_fraction_only_where_that_is_meant() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "day,won,bids,mins\n2026-03-04,7,20,95\n2026-04-01,3,8,145\n",
    );
    let drops = Err("drops the fraction");
    desk.gives(
        "a.csv",
        &[
            ("SELECT won / bids * 100 FROM data", drops),
            ("SELECT count(*) FROM data WHERE won / bids > 0.3", drops),
            ("SELECT sum(bids * (1 + won / 100)) FROM data", drops),
            ("SELECT 100.0 * won / bids FROM data", Ok(35.0)),
            ("SELECT sum(mins) / 60 FROM data", Ok(4.0)),
            ("SELECT CAST(mins / 60 AS INTEGER) FROM data", Ok(1.0)),
            ("SELECT mins / 60, mins % 60 FROM data", Ok(1.0)),
            ("SELECT mins / 10 * 10 FROM data", Ok(90.0)),
            ("SELECT (strftime('%m', day) + 2) / 3 FROM data", Ok(1.0)),
        ],
    )
    .await;
}

#[tokio::test]
async fn a_database_drops_no_fraction_either() {
    let desk = Desk::new();
    let rows = "INSERT INTO t VALUES (7.00, 2, 0), (8.00, 4, 0)";
    let table = "CREATE TABLE t (cost DECIMAL, n INT, share REAL)";
    assert!(desk.change("a.db", &[table, rows]).await.is_ok());
    desk.gives(
        "a.db",
        &[
            ("SELECT cost / n FROM t", Err("drops the fraction")),
            ("SELECT cost / n FROM t WHERE n = 4", Ok(2.0)),
            ("SELECT 1.0 * cost / n FROM t", Ok(3.5)),
            ("SELECT CAST(cost / n AS INTEGER) FROM t", Ok(3.0)),
        ],
    )
    .await;
    for (write, sum) in [
        ("UPDATE t SET share = 1 + cost / n", None),
        ("UPDATE t SET share = 3 * cost / -n", None),
        ("INSERT INTO t VALUES (1, 1, 7 / 2)", None),
        ("UPDATE t SET share = 1 + 2 * cost / n", Some(13.0)),
        ("UPDATE t SET share = 1.0 * cost / n", Some(5.5)),
        ("UPDATE t SET share = CAST(cost / n AS INT)", Some(5.0)),
    ] {
        let outcome = desk.change("a.db", &[write]).await;
        assert_eq!(outcome.is_ok(), sum.is_some(), "{write}: {}", outcome.text);
        assert_eq!(outcome.text.contains("drops the fraction"), sum.is_none());
        let stored = ("SELECT sum(share) FROM t", Ok(sum.unwrap_or(0.0)));
        desk.gives("a.db", &[stored]).await;
    }
}

#[tokio::test]
async fn a_row_that_a_join_repeats_is_not_summed_twice() {
    let desk = Desk::new();
    let made = desk.change(
        "a.db",
        &[
            "CREATE TABLE bills (no INT, who TEXT, net REAL, price REAL)",
            "CREATE TABLE payments (bill INT, paid REAL)",
            "INSERT INTO bills VALUES (1, 'A', 1000, 2), (2, 'B', 500, 3), (3, 'B', 500, 4)",
            "INSERT INTO payments VALUES (1, 300), (1, 300), (2, 100)",
        ],
    );
    assert!(made.await.is_ok());
    desk.put(
        "a.csv",
        "no,who,net,price\n1,A,1000,2\n2,B,500,3\n3,B,500,4\n\nbill,paid\n1,300\n1,300\n2,100\n",
    );
    for (file, bills, payments) in [("a.db", "bills", "payments"), ("a.csv", "data_1", "data_2")] {
        let from = format!("FROM {bills} b LEFT JOIN {payments} ON b.no = bill");
        let summed = format!(
            "FROM {bills} LEFT JOIN (SELECT bill, sum(paid) AS paid FROM {payments} GROUP BY 1) ON no = bill"
        );
        let twice = Err("join repeats");
        desk.gives(
            file,
            &[
                (&format!("SELECT sum(net) - sum(paid) {from}"), twice),
                (
                    &format!("SELECT sum(b.net * 1.2 - coalesce(paid, 0)) {from} GROUP BY who"),
                    twice,
                ),
                (
                    &format!("SELECT avg(net) FROM {bills}, {payments} WHERE no = bill"),
                    twice,
                ),
                (&format!("SELECT sum(paid) {from}"), Ok(700.0)),
                (
                    &format!("SELECT sum(net) {from} WHERE who = 'B'"),
                    Ok(1000.0),
                ),
                (
                    &format!("SELECT sum(net * paid) {from} WHERE paid IS NOT NULL"),
                    Ok(650_000.0),
                ),
                (&format!("SELECT sum(price) {from}"), Ok(11.0)),
                (&format!("SELECT sum(net * 1) {from}"), Ok(3000.0)),
                (
                    &format!("SELECT sum(net - coalesce(paid, 0)) {summed}"),
                    Ok(1300.0),
                ),
            ],
        )
        .await;
        for (query, sum) in [
            (
                "SELECT sum(round((net - coalesce(paid, 0)) * 2, 2)) JOINED",
                twice,
            ),
            ("SELECT sum(net) FROM (SELECT * JOINED)", twice),
            ("SELECT sum(paid) FROM (SELECT * JOINED)", Ok(700.0)),
            (
                "SELECT sum(net) FROM (SELECT b.* JOINED) WHERE who = 'B'",
                Ok(1000.0),
            ),
            ("SELECT sum(net * 1) FROM (SELECT * JOINED)", Ok(3000.0)),
            ("SELECT sum(p) FROM (SELECT price AS p JOINED)", Ok(11.0)),
            (
                "SELECT sum(j.net * j.paid) FROM (SELECT * JOINED WHERE paid > 0) j",
                Ok(650_000.0),
            ),
            (
                "WITH j AS (SELECT who, net - coalesce(paid, 0) AS due JOINED) SELECT sum(due) FROM j GROUP BY who",
                twice,
            ),
            (
                "WITH j(x) AS MATERIALIZED (SELECT net JOINED), k AS (SELECT x * 2 y FROM j) SELECT avg(y) FROM k",
                twice,
            ),
            (
                "SELECT sum(x) FROM (SELECT 5 AS x UNION ALL SELECT net JOINED)",
                twice,
            ),
            (
                "SELECT sum(x) FROM (SELECT net AS x FROM BILLS UNION ALL SELECT -paid JOINED)",
                Ok(1300.0),
            ),
            (
                "SELECT sum(net) FROM (SELECT DISTINCT no, net JOINED)",
                Ok(2000.0),
            ),
            (
                "SELECT sum(net - got) FROM (SELECT net, total(paid) AS got JOINED GROUP BY no)",
                Ok(1300.0),
            ),
            (
                "SELECT sum(net) FROM (SELECT net, row_number() OVER (PARTITION BY no) AS n JOINED) WHERE n = 1",
                Ok(2000.0),
            ),
            (
                "SELECT sum(x) FROM (SELECT 1.0 * net / count(*) OVER (PARTITION BY no) AS x JOINED)",
                Ok(2000.0),
            ),
            (
                "WITH g AS (SELECT no, net * 2 AS gross FROM BILLS) SELECT sum(gross) FROM g JOIN PAYMENTS ON no = bill",
                twice,
            ),
            (
                "SELECT sum(s) FROM (SELECT no, sum(net) AS s FROM BILLS GROUP BY no) JOIN PAYMENTS ON no = bill",
                twice,
            ),
            (
                "SELECT sum(1.0 * net / s) FROM BILLS, (SELECT sum(net) AS s FROM BILLS)",
                Ok(1.0),
            ),
            (
                "SELECT round(sum(abs(net - m)) + sum(net - m)) FROM BILLS, (SELECT avg(net) AS m FROM BILLS)",
                Ok(667.0),
            ),
        ] {
            let query = query.replace("JOINED", &from).replace("BILLS", bills);
            let query = query.replace("PAYMENTS", payments);
            desk.gives(file, &[(&query, sum)]).await;
        }
    }
}

#[tokio::test]
async fn a_part_of_a_date_equals_its_number() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "day,cost\n15/03/2026,1\n02/04/2026,20\n02/03/2025,300\n",
    );
    for (filter, sum) in [
        ("strftime('%m', day) = 3", Ok(301.0)),
        ("2026 = strftime('%Y', day)", Ok(21.0)),
        ("strftime('%m', day) IN (4, 5)", Ok(20.0)),
        ("strftime('%d', day) = '2'", Ok(320.0)),
        ("CASE strftime('%w', day) WHEN 0 THEN 1 END", Ok(301.0)),
        ("substr(day, 6, 2) = 4", Ok(20.0)),
        ("substr(day, 1, 7) = '2026-03'", Ok(1.0)),
        ("substr(day, 4, 2) = '03'", Err("ISO 8601")),
    ] {
        desk.gives("a.csv", &[(&format!("{SUM} WHERE {filter}"), sum)])
            .await;
    }
    let named = "SELECT sum(cost), strftime('%m', day) AS m FROM data GROUP BY m HAVING m = 4";
    desk.gives("a.csv", &[(named, Ok(20.0))]).await;
    let in_march = format!("{SUM} WHERE day LIKE '2026-03%'");
    for (cells, words) in [
        (["2026-03-01", "46086", "2026-03-09", "2026-04-09"], "46086"),
        (
            ["2026-01-03", "2026-12-03", "13/03/2026", "31/03/2026"],
            "swapped day and month",
        ),
    ] {
        desk.put("a.csv", format!("day,cost\n{},10\n", cells.join(",7\n")));
        desk.stops("a.csv", &in_march, words).await;
    }
    desk.put(
        "a.csv",
        "day,cost\n2026-03-02,1\n2026-03-05,20\n13/03/2026,300\n",
    );
    desk.gives("a.csv", &[(&in_march, Ok(321.0))]).await;
    desk.put("a.csv", "day,cost\n46086,20\n46120,300\n");
    let bare = format!("{SUM} WHERE strftime('%m', day) = '03'");
    let counted = format!("{SUM} WHERE date('1899-12-30', day || ' days') = '2026-03-05'");
    desk.gives("a.csv", &[(&bare, Err("no dates")), (&counted, Ok(20.0))])
        .await;
    desk.put("a.csv", "day,cost\n2-Mar,7.5\n1-Apr,7\n");
    desk.stops(
        "a.csv",
        &format!("{SUM} GROUP BY strftime('%m', day)"),
        "no whole dates",
    )
    .await;
}

#[tokio::test]
async fn a_cell_is_used_as_what_it_is() {
    let desk = Desk::new();
    desk.put("a.csv", "no,size,chance,cost\n00123,8,50%,1000\n00124,10,25%,200\n00125,12,10%,50\n00126,S,10%,70\n00127,M,10%,30\n");
    desk.gives(
        "a.csv",
        &[
            (
                "SELECT sum(cost * chance / 100) FROM data",
                Err("0.2 already"),
            ),
            (
                "SELECT sum(chance * cost) / 100 FROM data",
                Err("0.2 already"),
            ),
            ("SELECT sum(cost * chance) FROM data", Ok(565.0)),
            ("SELECT sum(cost) FROM data WHERE no = 123", Ok(1000.0)),
            (
                "SELECT sum(cost), size FROM data GROUP BY 2",
                Err("words among"),
            ),
            (
                "SELECT sum(cost) FROM data WHERE size = 'S'",
                Err("words among"),
            ),
            (
                "SELECT sum(cost) FROM data WHERE coalesce(size, \"size (text)\") = 'S'",
                Ok(70.0),
            ),
        ],
    )
    .await;

    desk.put(
        "a.csv",
        "who,start,finish\nAnn,9:00 AM,5:30 PM\nBob,10:00 PM,6:00 AM\n",
    );
    let options = json!({ "number_columns": ["start", "finish"] });
    let bare = json!({ "database": "a.csv", "statements": ["SELECT sum(finish - start) FROM data"], "options": options });
    desk.fails("sql", bare, "night shift").await;
    let whole = "SELECT sum(finish - start + 24 * (finish < start)) FROM data";
    assert_eq!(desk.settled("a.csv", whole, options).await, json!([[16.5]]));

    for (cells, sum) in [
        ("item;cost\nA;12,-\nB;1.250,50\nC;30,--", 1292.5),
        ("item;cost\nA;12.–\nB;1’250.50\nC;Fr. 30.-\nD;-.50", 1293.0),
        ("item,cost\nA,12.00\nB,-.50", 11.5),
        ("item,cost\nA,120.00\nB,'-20.00\nC,35.00", 135.0),
        ("item\tcost\nA\t1,250\nB\t980\nC\t12,400", 14630.0),
    ] {
        desk.put("a.csv", cells);
        desk.gives("a.csv", &[(SUM, Ok(sum))]).await;
    }
}

#[tokio::test]
async fn a_stop_names_the_real_doubt_and_a_remedy_that_works() {
    let desk = Desk::new();
    let percent = "SELECT sum(CASE WHEN cost IN ('20%', 20) THEN 0.2 ELSE cost END) FROM data";
    for (cells, words, (query, sum)) in [
        (
            ["$25/hr", "$52000/yr", "$30/hr"],
            "in one unit",
            (
                "SELECT sum(CASE WHEN cost LIKE '%/hr' THEN 2000 * trim(cost, '$/hr') ELSE trim(cost, '$/yr') END) FROM data",
                162_000.0,
            ),
        ),
        (["0.2", "20%", "20"], "as 20 or as 0.2", (percent, 0.6)),
        (
            ["1200", "850^2", "430"],
            "footnote",
            ("SELECT sum(replace(cost, '^2', '')) FROM data", 2480.0),
        ),
    ] {
        desk.put("a.csv", format!("cost\n{}\n", cells.join("\n")));
        desk.gives("a.csv", &[(SUM, Err(words)), (query, Ok(sum))])
            .await;
    }
}
