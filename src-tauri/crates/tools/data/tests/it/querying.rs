use serde_json::json;

use crate::desk::{Desk, says};

#[tokio::test]
async fn each_format_answers_the_same_paths_and_filters() {
    let desk = Desk::new();
    let json = "\u{FEFF}// Ours\r\n{\"services\": {\"web-app\": {\"image\": \"a//b\", \"ports\": [80, 443,]}, /* x */ \"db\": {\"image\": \"pg\"},},}";
    desk.put("a.json", json);
    let yaml = "services:\r\n  web-app:\r\n    image: a//b\r\n    ports: [80, 443]\r\n  db: {image: pg}\r\n";
    desk.put(
        "a.YML",
        format!("\u{FEFF}{yaml}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    desk.put(
        "settings",
        "[services.web-app]\nimage = 'a//b'\nports = [80, 443]\n[services.db]\nimage = 'pg'\n",
    );
    for path in ["a.json", "a.YML", "settings"] {
        for (query, expected) in [
            ("services[].image", json!(["a//b", "pg"])),
            ("$.services.web-app.ports[-1]", json!(443)),
            ("services[].ports[0]", json!([80, null])),
            ("services | length", json!(2)),
            ("keys", json!(["services"])),
            (
                "[.services[] | select(.ports) | .ports | add]",
                json!([523]),
            ),
        ] {
            assert_eq!(
                desk.ok("data_query", json!({ "path": path, "query": query }))
                    .await
                    .data["result"],
                expected,
                "{path} {query}"
            );
        }
        desk.fails(
            "data_query",
            json!({ "path": path, "query": "services.wbe" }),
            "the keys web-app, db",
        )
        .await;
    }
}

#[tokio::test]
async fn values_that_parsers_bend_stay_as_written() {
    let desk = Desk::new();
    for (text, expected, words) in [
        (
            "land: NO\nzip: 01234\nday: 2026-03-04",
            json!({ "land": "NO", "zip": "01234", "day": "2026-03-04" }),
            "",
        ),
        (
            "a: &x {b: 1}\nc: {<<: *x}",
            json!({ "a": { "b": 1 }, "c": { "b": 1 } }),
            "",
        ),
        (
            "a: 1\n---\na: 2",
            json!([{ "a": 1 }, { "a": 2 }]),
            "2 documents",
        ),
        (
            "day = 2026-03-04T10:00:00Z",
            json!({ "day": "2026-03-04T10:00:00Z" }),
            "",
        ),
        (
            "[123456789012345678901234, 9007199254740993]",
            json!(["123456789012345678901234", 9007199254740993u64]),
            "kept as text",
        ),
        (
            "{\"a\": 1, \"a\": NaN}",
            json!({ "a": null }),
            "given twice",
        ),
        (
            "{\"a\": 1}\n{\"a\": 2}",
            json!([{ "a": 1 }, { "a": 2 }]),
            "2 values",
        ),
    ] {
        let outcome = desk.ok("data_query", json!({ "text": text })).await;
        assert_eq!(outcome.data["result"], expected);
        says(&outcome.text, &[words]);
    }
}

#[tokio::test]
async fn bad_data_and_bad_queries_name_their_cause() {
    let desk = Desk::new();
    let swelling: String = (1..30)
        .map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}, *a{0}]\n", at - 1))
        .collect();
    for (text, format, query, words) in [
        ("{\n\"a\": 'x'}", "json", "", "line 2"),
        ("{\"a\": [1", "json", "", "cut off"),
        (&"[".repeat(500), "json", "", "limit of 128"),
        ("a:\n\tb: 1\n\t  c", "yaml", "", "not valid YAML"),
        (&format!("a0: &a0 x\n{swelling}"), "yaml", "", "alias"),
        (
            "a = 1\nb =\u{A0}2",
            "toml",
            "",
            "Line 2 has a no-break space",
        ),
        ("a = ", "toml", "", "line 1"),
        (
            "{}",
            "json",
            "env.HOME | length",
            "no key or jq function env",
        ),
        ("{}", "json", ". | halt", "halted"),
        ("{}", "json", "a b (", "neither a path"),
        ("{}", "json", "def f: 1 + f; f", "too deep"),
    ] {
        desk.fails(
            "data_query",
            json!({ "text": text, "format": format, "query": query }),
            words,
        )
        .await;
    }
}
