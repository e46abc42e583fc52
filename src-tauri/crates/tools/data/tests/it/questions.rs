//! Questions whose answer hangs on a label's case, a NULL, or the order of mixed currencies.

use serde_json::json;

use crate::desk::{Desk, says};

impl Desk {
    /// A mail with these CSV files, which are several tables of one file.
    fn tables(&self, name: &str, tables: &[(&str, &str)]) {
        let part = |(name, text): &(&str, &str)| {
            format!(
                "--b\nContent-Type: text/csv; charset=utf-8\nContent-Disposition: attachment; filename=\"{name}\"\n\n{text}\n"
            )
        };
        let parts: String = tables.iter().map(part).collect();
        self.put(name, format!("From: a@example.com\nSubject: Costs\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n{parts}--b--\n"));
    }
}

#[tokio::test]
async fn an_answer_that_hangs_on_case_stops() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "Cat,cost\nTravel,11\ntravel,25\nBüro,7\nBÜRO,3\nRent,90\nTravel,4\n",
    );
    for (query, united, apart) in [
        ("sum(cost) FROM data WHERE Cat = 'Travel'", 40, 15),
        ("sum(cost) FROM data WHERE Cat <> 'Travel'", 100, 125),
        (
            "sum(cost) FROM data WHERE trim(Cat) IN ('Büro', 'Rent')",
            100,
            97,
        ),
        ("count(*) FROM data WHERE Cat = 'rent'", 1, 0),
        ("count(DISTINCT Cat) FROM data", 3, 5),
        (
            "count(*) FROM (SELECT Cat AS c, sum(cost) FROM data GROUP BY 1)",
            3,
            5,
        ),
        (
            "sum(CASE Cat WHEN 'travel' THEN cost END) FROM data",
            40,
            25,
        ),
    ] {
        let query = format!("SELECT {query}");
        desk.stops("a.csv", &query, "{\"case\": \"ignore\"}").await;
        for (case, figure) in [("ignore", united), ("keep", apart)] {
            let rows = desk.settled("a.csv", &query, json!({ "case": case })).await;
            assert_eq!(rows, json!([[figure]]), "{query} {case}");
        }
    }
    for (query, figure) in [
        ("sum(cost) FROM data", 140),
        ("sum(cost) FROM data WHERE Cat = 'Rent'", 90),
        ("sum(cost) FROM data WHERE lower(Cat) = 'travel'", 40),
        (
            "sum(cost) FROM data WHERE Cat = 'TRAVEL' COLLATE NOCASE",
            40,
        ),
        ("sum(cost) FROM data WHERE Cat IN ('Travel', 'travel')", 40),
        ("sum(cost) FROM data WHERE Cat LIKE 'trav%'", 40),
        ("sum(cost) FROM data WHERE Cat LIKE '%üro'", 10),
        (
            "sum(cost) FROM data WHERE Cat NOT LIKE '%' || 'ü' || '%'",
            130,
        ),
        ("sum(cost) FROM data WHERE upper(Cat) = 'BÜRO'", 10),
        ("cost FROM data ORDER BY Cat DESC LIMIT 1", 25),
    ] {
        let rows = desk.rows("a.csv", &format!("SELECT {query}")).await;
        assert_eq!(rows, json!([[figure]]), "{query}");
    }
    let labels = desk.rows("a.csv", "SELECT DISTINCT Cat FROM data").await;
    assert_eq!(labels.as_array().unwrap().len(), 5);
    let bound = json!({ "database": "a.csv", "statements": ["SELECT * FROM data WHERE Cat = ?"], "params": ["Büro"] });
    desk.fails("sql", bound, "\"BÜRO\", which differs from \"Büro\"")
        .await;

    let mut chart = json!({ "data_source": "a.csv", "kind": "bar", "y": "cost" });
    desk.fails("chart", chart.clone(), "only in case").await;
    let classes = json!({ "data_source": "a.csv", "analysis_type": "prediction", "model_type": "classification", "target_column": "Cat" });
    desk.fails("data_analyze", classes, "only in case").await;
    chart["options"] = json!({ "case": "ignore" });
    says(&desk.ok("chart", chart).await.text, &["Travel", "40"]);
}

#[tokio::test]
async fn case_is_compared_across_tables_and_past_the_first_labels() {
    let desk = Desk::new();
    let many: String = (0..2500).map(|n| format!("Firm {n}x,1\n")).collect();
    let orders = format!("Firm,cost\n{many}Zed,7\n");
    desk.tables(
        "a.eml",
        &[
            ("o.csv", &orders),
            ("f.csv", "Firm,Town\nZED,Bern\nFirm 1x,Bern"),
        ],
    );
    for join in [
        "JOIN \"f.csv\" f ON o.Firm = f.Firm",
        "JOIN \"f.csv\" USING (Firm)",
        "NATURAL JOIN \"f.csv\"",
    ] {
        let query = format!("SELECT sum(cost) FROM \"o.csv\" o {join}");
        desk.stops("a.eml", &query, "only in case").await;
        let rows = desk
            .settled("a.eml", &query, json!({ "case": "ignore" }))
            .await;
        assert_eq!(rows, json!([[8]]));
    }
}

#[tokio::test]
async fn a_null_that_the_query_makes_drops_no_figure() {
    let desk = Desk::new();
    let (bills, paid) = (
        "Bill,Kind,Amount\nA,job,100\nB,kit,250\nC,job,40",
        "Bill,Paid\nA,60\nC,40",
    );
    desk.tables("a.eml", &[("b.csv", bills), ("p.csv", paid)]);
    let made = desk
        .change(
            "a.db",
            &[
                "CREATE TABLE \"b.csv\" (Bill, Kind, Amount)",
                "CREATE TABLE \"p.csv\" (Bill, Paid)",
                "INSERT INTO \"b.csv\" VALUES ('A', 'job', 100), ('B', 'kit', 250), ('C', 'job', 40)",
                "INSERT INTO \"p.csv\" VALUES ('A', 60), ('C', 40)",
            ],
        )
        .await;
    assert!(made.is_ok());
    let spelt = |query: &str| {
        let query = query.replace("BOTH", "BILLS LEFT JOIN \"p.csv\" p USING (Bill)");
        format!("SELECT {}", query.replace("BILLS", "\"b.csv\" b"))
    };
    for file in ["a.eml", "a.db"] {
        for query in [
            "sum(b.Amount - p.Paid) FROM BOTH",
            "sum(Amount * (1 - Paid / 100.0)) FROM BOTH",
            "count(*) FROM BOTH WHERE Amount - Paid > 0",
            "Bill, Amount - Paid AS due FROM BOTH ORDER BY due DESC LIMIT 1",
            "sum(due) FROM (SELECT round(Amount - Paid, 2) AS due FROM BOTH)",
            "sum(Amount - (SELECT sum(Paid) FROM \"p.csv\" p WHERE p.Bill = b.Bill)) FROM BILLS",
            "sum(CASE WHEN Kind = 'job' THEN Amount END - CASE WHEN Kind = 'kit' THEN Amount END) FROM BILLS",
            "sum(Amount - fee) FROM (SELECT Amount, CASE Kind WHEN 'job' THEN 5 END AS fee FROM BILLS)",
            "sum(Amount * CASE Kind WHEN 'job' THEN 2 END) FROM BILLS",
        ] {
            desk.stops(file, &spelt(query), "is NULL in some rows")
                .await;
        }
        for (query, rows) in [
            (
                "sum(CASE WHEN Kind = 'job' THEN Amount END) FROM BILLS",
                json!([[140]]),
            ),
            (
                "sum(2 * CASE WHEN Kind = 'job' THEN Amount END) FROM BILLS",
                json!([[280]]),
            ),
            ("sum(Amount - coalesce(Paid, 0)) FROM BOTH", json!([[290]])),
            (
                "sum(coalesce(Amount - Paid, Amount)) FROM BOTH",
                json!([[290]]),
            ),
            ("sum(Amount) - sum(Paid) FROM BOTH", json!([[290]])),
            (
                "sum(Amount - Paid) FROM BOTH WHERE Kind = 'job'",
                json!([[40]]),
            ),
            (
                "sum(Amount - Paid) FROM BOTH WHERE Paid IS NOT NULL",
                json!([[40]]),
            ),
            (
                "count(*) FROM BOTH WHERE Amount - Paid > 0 OR Paid IS NULL",
                json!([[2]]),
            ),
            ("Amount - Paid FROM BOTH", json!([[40], [null], [0]])),
            (
                "sum(Amount - was) FROM (SELECT Amount, lag(Amount) OVER (ORDER BY Bill) AS was FROM BILLS)",
                json!([[-60]]),
            ),
        ] {
            assert_eq!(desk.rows(file, &spelt(query)).await, rows, "{query}");
        }
        let query = spelt(
            "sum(Amount * ? - CASE WHEN Kind <> '' THEN Amount * ? END) FROM BILLS WHERE Kind = ?",
        );
        let bound = json!({ "database": file, "statements": [query], "params": [5, 2, "job"] });
        assert_eq!(desk.ok("sql", bound).await.data["rows"], json!([[420]]));
    }
    let each = spelt("sum(Amount) - sum(Paid) FROM BOTH GROUP BY Bill");
    assert_eq!(desk.rows("a.eml", &each).await, json!([[40], [250], [0]]));
}

#[tokio::test]
async fn a_comparison_with_null_drops_no_row() {
    let desk = Desk::new();
    let (bills, paid) = (
        "Bill,State,Amount,Cap\nA,open,100,500\nB,,250,\nC,void,40,30\nD,open,7,9",
        "Ref,Paid,Way\nA,60,cash\nC,40,card\n,3,card\nD,7,card",
    );
    desk.tables("a.eml", &[("b.csv", bills), ("p.csv", paid)]);
    let statements = [
        "CREATE TABLE \"b.csv\" (Bill, State, Amount INT, Cap INT)",
        "CREATE TABLE \"p.csv\" (Ref, Paid INT, Way)",
        "INSERT INTO \"b.csv\" VALUES ('A', 'open', 100, 500), ('B', NULL, 250, NULL), ('C', 'void', 40, 30), ('D', 'open', 7, 9)",
        "INSERT INTO \"p.csv\" VALUES ('A', 60, 'cash'), ('C', 40, 'card'), (NULL, 3, 'card'), ('D', 7, 'card')",
    ];
    assert!(desk.change("a.db", &statements).await.is_ok());
    let spelt = |rest: &str| {
        let rest = rest.replace("JOINED", "LEFT JOIN \"p.csv\" ON Ref = Bill");
        format!("SELECT sum(Amount) FROM \"b.csv\" {rest}")
    };
    for file in ["a.eml", "a.db"] {
        for rest in [
            "WHERE State <> 'void'",
            "WHERE lower(State) NOT IN ('void', 'lost')",
            "WHERE NOT (State LIKE 'v%')",
            "WHERE State = ''",
            "WHERE Amount > Cap",
            "WHERE Bill NOT IN (SELECT Ref FROM \"p.csv\")",
            "WHERE (SELECT sum(Paid) FROM \"p.csv\" WHERE Ref = Bill) < Amount",
            "JOINED WHERE Paid < Amount",
            "JOINED WHERE Way != 'cash'",
            "JOINED GROUP BY Bill HAVING sum(Paid) < Amount",
        ] {
            desk.stops(file, &spelt(rest), "meets NULL").await;
        }
        for (rest, sum) in [
            ("WHERE State = 'open'", 107),
            ("WHERE State <> ''", 147),
            ("WHERE coalesce(State, '') <> 'void'", 357),
            ("WHERE State <> 'void' OR State IS NULL", 357),
            (
                "WHERE State IS NOT NULL AND State <> 'VOID' COLLATE NOCASE",
                107,
            ),
            ("WHERE State <> 'void' AND Amount < 200", 107),
            ("WHERE Cap < 50", 47),
            ("WHERE Cap < (SELECT avg(Cap) FROM \"b.csv\")", 47),
            ("JOINED WHERE Paid > 50", 100),
            ("JOINED WHERE coalesce(Paid, 0) < Amount", 350),
            ("JOINED AND Way <> 'cash' WHERE Ref IS NULL", 350),
        ] {
            assert_eq!(
                desk.rows(file, &spelt(rest)).await,
                json!([[sum]]),
                "{rest}"
            );
        }
    }
}

#[tokio::test]
async fn a_later_sort_key_ranks_only_within_one_currency() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "Team,Land,Currency,Amount\nA,US,USD,90\nA,JP,JPY,5000\nB,US,USD,20\nB,JP,JPY,700\n",
    );
    for query in [
        "Amount FROM data ORDER BY Team, Amount DESC",
        "Team, Amount * 2 AS twice FROM data ORDER BY Team DESC, twice",
        "Team, Amount FROM data ORDER BY 1, 2",
        "rank() OVER (PARTITION BY Team ORDER BY Amount) FROM data",
    ] {
        desk.stops("a.csv", &format!("SELECT {query}"), "units")
            .await;
    }
    for (query, first) in [
        ("Amount FROM data ORDER BY Currency, Amount", json!([700])),
        (
            "Amount FROM data ORDER BY Land COLLATE NOCASE DESC, Amount",
            json!([20]),
        ),
        (
            "Land AS l, Amount FROM data ORDER BY l, 2 DESC",
            json!(["JP", 5000]),
        ),
        (
            "Land, Amount FROM data ORDER BY 1, Amount",
            json!(["JP", 700]),
        ),
        (
            "rank() OVER (PARTITION BY Land ORDER BY Amount) FROM data",
            json!([1]),
        ),
    ] {
        let rows = desk.rows("a.csv", &format!("SELECT {query}")).await;
        assert_eq!(rows[0], first, "{query}");
    }
}

#[tokio::test]
async fn nothing_computes_with_the_first_of_several_alike_tables() {
    let desk = Desk::new();
    let january = ("jan.csv", "Item,cost\nA,10\nB,25");
    desk.tables("a.eml", &[january, ("feb.csv", "Item,cost\nA,100\nB,250")]);
    desk.all_stop("a.eml", "\"jan.csv\", \"feb.csv\"").await;
    let chart = json!({ "data_source": "a.eml", "kind": "bar", "sheet": "feb.csv" });
    says(&desk.ok("chart", chart).await.text, &["250"]);
    desk.tables("a.eml", &[january, ("notes.csv", "Item,Note\nA,x\nB,y")]);
    desk.ok("chart", json!({ "data_source": "a.eml", "kind": "bar" }))
        .await;
}

#[tokio::test]
async fn a_firm_is_no_total_and_a_box_is_no_list() {
    let (desk, sum) = (Desk::new(), "SELECT sum(cost) FROM data");
    for table in [
        "Payee,cost\nAcme,120\nSum Ting Ltd,45\nBolt,71\n",
        "Payee,cost\nAcme,120\nBolt,71\nTotal Fitness Ltd,45\n",
        "Payee,cost\nSum Ting Ltd,45\nAcme,120\nBolt,71\n",
        "Total,236,,Item,cost\nCount,5,,A,120\n,,,B,45\n,,,C,50\n,,,D,14\n,,,E,7\n",
        "Item,cost,,Total,236,100%\nA,120,,Food,165,70%\nB,45,,,,\nC,50,,,,\nD,14,,,,\nE,7,,,,\n",
    ] {
        desk.put("a.csv", table);
        assert_eq!(desk.rows("a.csv", sum).await, json!([[236]]), "{table}");
    }
    desk.put(
        "a.csv",
        "Payee,cost\nAcme,120\nBolt,71\nTotal for Acme Ltd,45\n",
    );
    desk.stops("a.csv", sum, "may be totals").await;
}
