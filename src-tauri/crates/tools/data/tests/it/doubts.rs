//! A doubt stops whatever computes with it, and nothing else.

use std::{fs, io::Write};

use serde_json::{Value, json};

use crate::desk::{Desk, says};

impl Desk {
    pub async fn settled(&self, file: &str, query: &str, options: Value) -> Value {
        let arguments = json!({ "database": file, "statements": [query], "options": options });
        self.ok("sql", arguments).await.data["rows"].take()
    }

    pub async fn stops(&self, file: &str, query: &str, words: &str) {
        self.fails(
            "sql",
            json!({ "database": file, "statements": [query] }),
            words,
        )
        .await;
    }

    pub async fn all_stop(&self, file: &str, words: &str) {
        for (tool, mut arguments) in [
            (
                "data_analyze",
                json!({ "analysis_type": "statistical_summary" }),
            ),
            ("data_report", json!({})),
            ("chart", json!({ "kind": "bar", "y": "cost" })),
        ] {
            arguments["data_source"] = file.into();
            self.fails(tool, arguments, words).await;
        }
        self.stops(file, "SELECT sum(cost) FROM data", words).await;
        let read = self.ok("csv_read", json!({ "path": file })).await;
        says(
            read.data["doubts"][0]["message"].as_str().unwrap(),
            &[words],
        );
    }

    /// Styles 1 to 7 are dollars, euros, percent, struck, Dr, Cr and [h]:mm:ss. A cell is `text` or `text@style`.
    pub fn workbook(&self, rows: &[&str], more: &str) {
        let cell = |row: usize, (text, column): (&str, char)| {
            let (text, style) = text.split_once('@').unwrap_or((text, "0"));
            let (kind, content) = match text.split_once('=') {
                _ if text.is_empty() => return String::new(),
                Some(("", formula)) => ("n", format!("<f>{formula}</f>")),
                Some((value, formula)) => ("n", format!("<f>{formula}</f><v>{value}</v>")),
                None if text.parse::<f64>().is_ok() => ("n", format!("<v>{text}</v>")),
                None => ("inlineStr", format!("<is><t>{text}</t></is>")),
            };
            format!("<c r='{column}{row}' s='{style}' t='{kind}'>{content}</c>")
        };
        let row = |(row, text): (usize, &&str)| {
            let cells = text.trim_start_matches("hidden ").split('|').zip('A'..);
            let (hidden, cells) = (
                u8::from(text.starts_with("hidden ")),
                cells.map(|it| cell(row, it)),
            );
            format!(
                "<row r='{row}' hidden='{hidden}'>{}</row>",
                cells.collect::<String>()
            )
        };
        let (office, rows) = (
            "http://schemas.openxmlformats.org",
            (1..).zip(rows).map(row).collect::<String>(),
        );
        let (main, related) = (
            format!("xmlns='{office}/spreadsheetml/2006/main'"),
            format!("{office}/officeDocument/2006/relationships"),
        );
        let links = |links: &[(&str, &str)]| {
            let link = |(kind, to): &(&str, &str)| {
                format!("<Relationship Id='{kind}' Type='{related}/{kind}' Target='{to}'/>")
            };
            format!(
                "<Relationships xmlns='{office}/package/2006/relationships'>{}</Relationships>",
                links.iter().map(link).collect::<String>()
            )
        };
        let formats = "<numFmts><numFmt numFmtId='164' formatCode='[$$-409]0.00'/><numFmt numFmtId='165' formatCode='0.00 [$€-407]'/><numFmt numFmtId='166' formatCode='0.00&quot; Dr&quot;'/><numFmt numFmtId='167' formatCode='0.00&quot; Cr&quot;'/></numFmts><fonts><font/><font><strike/></font></fonts>";
        let styles = [
            (0, 0),
            (164, 0),
            (165, 0),
            (9, 0),
            (0, 1),
            (166, 0),
            (167, 0),
            (46, 0),
        ]
        .map(|(format, font)| format!("<xf numFmtId='{format}' fontId='{font}'/>"));
        let mut zip = zip::ZipWriter::new(fs::File::create(self.path("a.xlsx")).unwrap());
        for (name, content) in [
            (
                "[Content_Types].xml",
                format!("<Types xmlns='{office}/package/2006/content-types'/>"),
            ),
            (
                "_rels/.rels",
                links(&[("officeDocument", "xl/workbook.xml")]),
            ),
            (
                "xl/_rels/workbook.xml.rels",
                links(&[
                    ("worksheet", "worksheets/sheet1.xml"),
                    ("styles", "styles.xml"),
                ]),
            ),
            (
                "xl/workbook.xml",
                format!(
                    "<workbook {main} xmlns:r='{related}'><sheets><sheet name='S' sheetId='1' r:id='worksheet'/></sheets></workbook>"
                ),
            ),
            (
                "xl/styles.xml",
                format!(
                    "<styleSheet {main}>{formats}<cellXfs>{}</cellXfs><dxfs><dxf><font><strike/></font></dxf></dxfs></styleSheet>",
                    styles.concat()
                ),
            ),
            (
                "xl/worksheets/sheet1.xml",
                format!("<worksheet {main}><sheetData>{rows}</sheetData>{more}</worksheet>"),
            ),
        ] {
            zip.start_file(name, zip::write::SimpleFileOptions::default())
                .unwrap();
            zip.write_all(content.replace('\'', "\"").as_bytes())
                .unwrap();
        }
        zip.finish().unwrap();
    }
}

const SUM: &str = "SELECT sum(cost) FROM data";

#[tokio::test]
async fn a_row_in_doubt_stops_only_the_queries_whose_answer_it_changes() {
    let desk = Desk::new();
    desk.put("a.csv", "firm,cost,staff\nShell,5,2\nBP,3,7\nTotal,4,\n");
    desk.all_stop("a.csv", "line 4 (Total | 4)").await;
    desk.stops("a.csv", "SELECT count(*) FROM a", "\"totals\"")
        .await;
    for (query, rows) in [
        (
            "SELECT cost * 2 FROM data ORDER BY cost",
            json!([[6], [8], [10]]),
        ),
        ("SELECT sum(staff) FROM data", json!([[9]])),
        (
            "SELECT sum(cost) FROM a WHERE firm <> 'Total'",
            json!([[8]]),
        ),
        (
            "SELECT firm, sum(cost) FROM data GROUP BY 1",
            json!([["BP", 3], ["Shell", 5], ["Total", 4]]),
        ),
    ] {
        assert_eq!(desk.rows("a.csv", query).await, rows, "{query}");
    }
    assert_eq!(
        desk.settled("a.csv", SUM, json!({ "totals": "skip" }))
            .await,
        json!([[8]])
    );
}

#[tokio::test]
async fn currencies_are_summed_one_by_one_or_not_at_all() {
    let desk = Desk::new();
    desk.put(
        "own.csv",
        "trip,currency,cost\na,USD,\"1,200.00 USD\"\nb,EUR,300.00 EUR\nc,USD,$450.00\n",
    );
    desk.put(
        "apart.csv",
        "trip,currency,cost\na,USD,1200.0\nb,EUR,300.0\nc,USD,450.0\n",
    );
    desk.workbook(
        &[
            "trip|currency|cost",
            "a|USD|1200@1",
            "b|EUR|300@2",
            "c|USD|450@1",
        ],
        "",
    );
    for file in ["own.csv", "apart.csv", "a.xlsx"] {
        desk.all_stop(file, "units differ").await;
        for query in [
            "SELECT trip FROM data ORDER BY cost DESC LIMIT 1",
            "SELECT trip, cost FROM data ORDER BY 2",
            "SELECT trip FROM data WHERE cost > 400",
            "SELECT avg(c) FROM (SELECT cost AS c FROM data)",
            "SELECT sum(cost) OVER (ORDER BY trip) FROM data",
            "SELECT max(d.cost) FROM data d",
        ] {
            desk.stops(file, query, "units differ").await;
        }
        for (query, rows) in [
            (
                "SELECT currency, sum(cost) AS cost FROM data GROUP BY currency ORDER BY cost",
                json!([["EUR", 300.0], ["USD", 1650.0]]),
            ),
            (
                "SELECT sum(CASE WHEN currency = 'USD' THEN cost ELSE 0 END) FROM data",
                json!([[1650.0]]),
            ),
            (
                "SELECT trip FROM data WHERE currency = 'USD' AND cost > 500",
                json!([["a"]]),
            ),
            ("SELECT count(cost) FROM data", json!([[3]])),
        ] {
            let got = desk.rows(file, query).await.to_string().replace(".0", "");
            assert_eq!(got, rows.to_string().replace(".0", ""), "{file} {query}");
        }
        assert_eq!(
            desk.settled(file, SUM, json!({ "units": "ignore" })).await[0][0],
            1950.0
        );
    }
    assert_eq!(
        desk.rows(
            "a.xlsx",
            "SELECT cost, \"cost (unit)\" FROM data LIMIT 1 OFFSET 1"
        )
        .await,
        json!([["300 €", "EUR"]])
    );
}

#[tokio::test]
async fn text_never_counts_as_a_number() {
    let desk = Desk::new();
    desk.put("a.csv", "name,cost,note,day\na,10,12 or so,2026-01-05\nb,about 20,late,2026-02-01\nc,35,90,2026-03-01\n");
    desk.all_stop("a.csv", "\"about 20\" (line 3)").await;
    for (query, words) in [
        ("SELECT name FROM data WHERE cost > 15", "about 20"),
        ("SELECT max(cost) FROM data", "about 20"),
        ("SELECT total(note) FROM data", "\"12 or so\" in \"note\""),
        ("SELECT 2 * note FROM data", "12 or so"),
        ("SELECT name FROM data WHERE note >= 5", "12 or so"),
        ("SELECT CAST(note AS REAL) FROM data", "12 or so"),
        ("SELECT trim(note) + 1 FROM data", "12 or so"),
        (
            "WITH t(x) AS (SELECT note FROM data) SELECT avg(x) FROM t",
            "12 or so",
        ),
        ("SELECT date('2026-05-01') - day FROM data", "julianday"),
    ] {
        desk.stops("a.csv", query, words).await;
    }
    assert_eq!(
        desk.rows("a.csv", "SELECT cost FROM data").await,
        json!([[10], ["about 20"], [35]])
    );
    assert_eq!(
        desk.rows(
            "a.csv",
            "SELECT sum(cost), sum(note) FROM data WHERE name = 'c'"
        )
        .await,
        json!([[35, 90]])
    );
    assert_eq!(
        desk.settled("a.csv", SUM, json!({ "unreadable": "skip" }))
            .await,
        json!([[45]])
    );

    desk.change(
        "a.db",
        &[
            "CREATE TABLE t (cost TEXT)",
            "INSERT INTO t VALUES ('1,200.00'), ('5')",
        ],
    )
    .await;
    desk.stops("a.db", "SELECT sum(cost) FROM t", "1,200.00")
        .await;
    assert_eq!(
        desk.rows("a.db", "SELECT sum(replace(cost, ',', '')) FROM t")
            .await,
        json!([[1205.0]])
    );

    desk.put("b.csv", "name,cost\na,100.00\nb,25.00 CR\nc,$5.00 DR\n");
    desk.stops("b.csv", SUM, "\"credit\"").await;
    assert_eq!(
        desk.settled("b.csv", SUM, json!({ "credit": "negative" }))
            .await,
        json!([[80.0]])
    );
}

#[tokio::test]
async fn a_sheets_formulas_formats_and_merges_count() {
    let desk = Desk::new();
    // The formula alone tells: the result is stale, and the label is nobody's word.
    desk.workbook(
        &[
            "item|cost",
            "a|1",
            "b|2",
            "x|7=SUM(B2:B3)",
            "c|4",
            "y|4=SUBTOTAL(9,B5:B5)",
        ],
        "",
    );
    assert_eq!(desk.rows("a.xlsx", SUM).await, json!([[7]]));
    desk.workbook(
        &[
            "item|n|cost",
            "a|1|1=SUM(B$2:B2)",
            "b|5|6=SUM(B$2:B3)",
            "c|2|8=C3+B4",
        ],
        "",
    );
    assert_eq!(
        desk.rows("a.xlsx", "SELECT count(*) FROM data").await,
        json!([[3]])
    );

    for (row, option) in [("hidden b|500", "hidden"), ("b@4|500@4", "struck")] {
        desk.workbook(&["item|cost", "a|10", row, "c|20"], "");
        desk.all_stop("a.xlsx", option).await;
        assert_eq!(
            desk.settled("a.xlsx", SUM, json!({ option: "skip" })).await,
            json!([[30]])
        );
        assert_eq!(
            desk.settled("a.xlsx", SUM, json!({ option: "keep" })).await,
            json!([[530]])
        );
    }

    let merges = "<mergeCells><mergeCell ref='A2:A3'/><mergeCell ref='D2:D3'/></mergeCells>";
    desk.workbook(
        &[
            "region|item|cost|fee",
            "North|a|1|50",
            "|b|5|",
            "South|c|4|9",
        ],
        merges,
    );
    let grouped = "SELECT region, sum(cost), sum(fee) FROM data GROUP BY 1";
    assert_eq!(
        desk.rows("a.xlsx", grouped).await,
        json!([["North", 6, 50], ["South", 4, 9]])
    );

    desk.workbook(
        &[
            "item|cost||who|cost",
            "a|1||Al|30",
            "b|5||Bo|40",
            "",
            "town|size",
            "Rome|7",
        ],
        "",
    );
    desk.stops("a.xlsx", SUM, "several tables").await;
    let each = "SELECT sum(cost) FROM data_1 UNION ALL SELECT size FROM data_2 UNION ALL SELECT sum(cost) FROM S_3";
    assert_eq!(desk.rows("a.xlsx", each).await, json!([[6], [7], [70]]));
    assert_eq!(
        desk.settled("a.xlsx", SUM, json!({ "table": 3 })).await,
        json!([[70]])
    );

    desk.workbook(&["item|cost", "a|0.12@3", "b|0.075@3"], "");
    desk.put("a.csv", "item,cost\na,12%\nb,7.5 %\n");
    for file in ["a.csv", "a.xlsx"] {
        assert_eq!(
            desk.rows(file, "SELECT cost FROM data").await,
            json!([[0.12], [0.075]])
        );
    }
}

#[tokio::test]
async fn what_looks_the_same_is_the_same() {
    let desk = Desk::new();
    desk.put("a.csv", "Cafe\u{301}\u{202F}name,n\nJosé,1\n\"Jose\u{301} \",2\nO’Neil,4\nO'Neil\u{A0},8\no'neil,16\n");
    for name in ["Café name", "Cafe\u{301}\u{A0}name"] {
        let query = format!("SELECT \"{name}\", sum(n) FROM data GROUP BY 1");
        let answer = desk
            .ok("sql", json!({ "database": "a.csv", "statements": [query] }))
            .await;
        assert_eq!(
            answer.data["rows"],
            json!([["José", 3], ["O’Neil", 12], ["o'neil", 16]])
        );
        says(&answer.text, &["has both \"O'Neil\" and \"o'neil\""]);
        let query = format!("SELECT sum(n) FROM data WHERE [{name}] IN ('Jose\u{301} ', ?)");
        let arguments = json!({ "database": "a.csv", "statements": [query], "params": ["O'Neil"] });
        assert_eq!(desk.ok("sql", arguments).await.data["rows"], json!([[15]]));
    }
}

#[tokio::test]
async fn sums_have_no_noise() {
    let desk = Desk::new();
    let pairs: String = (1..400)
        .map(|n| format!("x,{n}000.1\ny,-{n}000.3\nz,0.2\n"))
        .collect();
    desk.put("a.csv", format!("item,cost\n{pairs}w,94.31\n"));
    let query = "SELECT sum(cost), total(cost) FILTER (WHERE item <> 'w'), 1000.1 - 905.79, 1.0 / 3 FROM data";
    assert_eq!(
        desk.rows("a.csv", query).await,
        json!([[94.31, 0.0, 94.31, 1.0 / 3.0]])
    );
    let summary = json!({ "analysis_type": "statistical_summary", "data_source": "a.csv" });
    assert_eq!(
        desk.ok("data_analyze", summary).await.data["columns"]["cost"]["sum"],
        94.31
    );
}

#[tokio::test]
async fn a_large_file_is_parsed_once_and_again_if_it_or_its_entry_changes() {
    let desk = Desk::new();
    let table = |first: u8| {
        format!(
            "item,cost\nx,{first}\n{}",
            format!("{},7\n", "y".repeat(300)).repeat(2000)
        )
    };
    let entries = || -> Vec<_> {
        let listing = fs::read_dir(desk.own().join("cache")).unwrap();
        listing.map(|entry| entry.unwrap().path()).collect()
    };
    let check = async |first: u8| {
        assert_eq!(
            desk.rows("a.csv", SUM).await,
            json!([[14_000 + u32::from(first)]])
        );
        let read = desk
            .ok("csv_read", json!({ "path": "a.csv", "limit": 1 }))
            .await
            .data;
        assert_eq!(
            json!([read["total_rows"], read["rows"]]),
            json!([2001, [["x", first.to_string()]]])
        );
    };
    desk.put("a.csv", table(1));
    check(1).await;
    // An entry that was made again would be another file than its link.
    let links = entries().into_iter().enumerate().map(|(at, entry)| {
        fs::hard_link(&entry, desk.path(&format!("{at}"))).unwrap();
        (entry, desk.path(&format!("{at}")))
    });
    let links: Vec<_> = links.collect();
    assert_eq!(links.len(), 3);
    check(1).await;
    for (entry, link) in &links {
        let mut bytes = fs::read(link).unwrap();
        bytes
            .iter_mut()
            .filter(|byte| **byte == 7 || **byte == b'2')
            .for_each(|byte| *byte += 1);
        fs::write(link, &bytes).unwrap();
        assert_eq!(fs::read(entry).unwrap(), bytes);
    }
    check(1).await;
    entries()
        .iter()
        .for_each(|entry| fs::remove_file(entry).unwrap());
    check(1).await;
    desk.put("a.csv", table(2));
    check(2).await;
}

#[tokio::test]
async fn a_forecasts_interval_holds_as_often_as_it_says() {
    let (desk, mut random) = (Desk::new(), fastrand::Rng::with_seed(18));
    for (keeps, length, season) in [
        (1.0, 12, 0.0),
        (1.0, 60, 0.0),
        (0.0, 12, 0.0),
        (0.0, 60, 0.0),
        (0.7, 40, 0.0),
        (1.0, 48, 9.0),
        (0.0, 48, 9.0),
    ] {
        let (mut hits, runs) = ([0; 2], 250);
        for _ in 0..runs {
            let mut off = 0.0;
            let value = |at: usize| {
                off = keeps * off + (0..12).map(|_| random.f64() - 0.5).sum::<f64>();
                500.0 + 0.3 * at as f64 + season * (at % 4) as f64 + off
            };
            let values: Vec<f64> = (0..length + 6).map(value).collect();
            let arguments = json!({ "analysis_type": "time_series", "data": values[..length], "forecast_periods": 6 });
            let forecast = desk.ok("data_analyze", arguments).await.data["forecast"].take();
            for (hits, ahead) in hits.iter_mut().zip([0, 5]) {
                let [low, high] = ["low", "high"].map(|end| forecast[ahead][end].as_f64().unwrap());
                *hits += usize::from((low..high).contains(&values[length + ahead]));
            }
        }
        let shares = hits.map(|hits| hits as f64 / runs as f64);
        // A dozen values cannot rule out that it wanders.
        let most = if length > 12 { 0.995 } else { 1.0 };
        assert!(
            shares.iter().all(|share| (0.89..=most).contains(share)),
            "{keeps} {length} {season}: {shares:?}"
        );
    }
}
