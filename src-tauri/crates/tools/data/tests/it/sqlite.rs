use deskhand_protocol::{Preset, Status};
use deskhand_tool::Answer;
use serde_json::json;

use crate::desk::{Desk, says};

const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT";

async fn with_shop() -> Desk {
    let desk = Desk::new();
    let setup = [
        "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT)",
        "INSERT INTO t VALUES (1, 'a'), (2, NULL)",
    ];
    says(
        &desk.change("shop.db", &setup).await.text,
        &["2 rows changed", "Committed"],
    );
    desk
}

#[tokio::test]
async fn read_only_changes_no_file_whatever_the_statement_looks_like() {
    let desk = with_shop().await;
    let (before, asked, elsewhere) = (
        desk.bytes("shop.db"),
        desk.questions().len(),
        desk.path("other.db"),
    );
    for statement in [
        "DELETE FROM t",
        "WITH x AS (SELECT 1) UPDATE t SET name = 'x' RETURNING id",
        "SELECT 1; DROP TABLE t",
        "PRAGMA query_only = OFF",
        "PRAGMA user_version = 3",
        &format!("VACUUM INTO '{}'", elsewhere.display()),
        &format!("ATTACH '{}' AS other", elsewhere.display()),
        "SELECT load_extension('x')",
    ] {
        desk.fails(
            "sql",
            json!({ "database": "shop.db", "statements": [statement] }),
            "failed",
        )
        .await;
    }
    assert_eq!(
        desk.rows("shop.db", "SELECT 'DROP TABLE t', name FROM t")
            .await,
        json!([["DROP TABLE t", "a"], ["DROP TABLE t", null]])
    );
    assert_eq!(
        desk.rows("shop.db", "PRAGMA table_info(t)").await[1][1],
        "name"
    );
    assert!(
        desk.bytes("shop.db") == before && !elsewhere.exists() && desk.questions().len() == asked
    );
    desk.fails(
        "sql",
        json!({ "database": "none.db", "statements": ["SELECT 1"] }),
        "does not exist",
    )
    .await;
}

#[tokio::test]
async fn a_write_is_shown_bound_and_all_or_nothing() {
    let desk = with_shop().await;
    let hostile = "x'); DROP TABLE t; --";
    let statements = [
        "INSERT INTO t VALUES (?, ?)",
        "SELECT name FROM t WHERE id = ?",
    ];
    let write = json!({ "database": "shop.db", "statements": statements, "params": [3, hostile, 3], "read_only": false });
    assert_eq!(desk.ok("sql", write).await.data["rows"], json!([[hostile]]));
    says(
        &desk.last_dialog(),
        &[
            statements[0],
            statements[1],
            hostile,
            "Write to the database",
        ],
    );

    let failed = desk
        .change(
            "shop.db",
            &[
                "DELETE FROM t WHERE id = 3",
                "INSERT INTO t VALUES (1, 'twice')",
            ],
        )
        .await;
    says(&failed.text, &["Statement 2 failed", "Nothing was changed"]);
    says(
        &desk
            .change("shop.db", &["DELETE FROM t", "/* x */ commit"])
            .await
            .text,
        &["Leave out COMMIT"],
    );
    assert_eq!(
        desk.rows("shop.db", "SELECT count(*) FROM t").await,
        json!([[3]])
    );
    assert!(
        !desk
            .change("new.db", &["CREATE TABLE a (b)", "nonsense"])
            .await
            .is_ok()
            && !desk.path("new.db").exists()
    );

    let query = |params| json!({ "database": "shop.db", "statements": ["SELECT :a + :b"], "params": params });
    assert_eq!(
        desk.ok("sql", query(json!({ "b": 0.5, "a": 1 })))
            .await
            .data["rows"],
        json!([[1.5]])
    );
    desk.fails(
        "sql",
        query(json!([1])),
        "places for 2 parameters, but gets 1",
    )
    .await;
}

#[tokio::test]
async fn rows_and_time_are_limited() {
    let desk = with_shop().await;
    let first = desk.ok("sql", json!({ "database": "shop.db", "statements": [format!("{ENDLESS} i FROM n")], "limit": 2 })).await;
    assert_eq!(
        (&first.data["rows"], &first.data["has_more"]),
        (&json!([[1], [2]]), &json!(true))
    );
    let statements = ["DELETE FROM t".into(), format!("{ENDLESS} max(i) FROM n")];
    let endless = json!({ "database": "shop.db", "statements": statements, "timeout": 0.2, "read_only": false });
    desk.fails("sql", endless, "limit of 0.2 s").await;
    assert_eq!(
        desk.rows("shop.db", "SELECT count(*) FROM t").await,
        json!([[2]])
    );
}

#[tokio::test]
async fn the_sql_rule_covers_one_database_and_yields_to_what_guards_its_file() {
    let desk = with_shop().await;
    desk.answer_with(|_| Answer::Deny(String::new()));
    let status = async |database: &str| {
        desk.change(database, &["CREATE TABLE IF NOT EXISTS u (a)"])
            .await
            .status
    };
    assert_eq!(status("shop.db").await, Status::Denied);
    desk.allow("sql(shop.db)");
    desk.allow("sql(~/.deskhand/journal.db)");
    assert_eq!(
        [
            status("./shop.db").await,
            status("shop2.db").await,
            status("~/.deskhand/journal.db").await
        ],
        [Status::Ok, Status::Denied, Status::Denied]
    );
    desk.standing().preset = Preset::ReadOnly;
    assert_eq!(status("shop.db").await, Status::Denied);
    desk.standing().preset = Preset::default();
    desk.deny("write(.)");
    assert_eq!(status("shop.db").await, Status::Denied);
    assert_eq!(
        desk.rows("shop.db", "SELECT count(*) FROM u").await,
        json!([[0]])
    );
}

#[tokio::test]
async fn stop_ends_a_write_and_takes_it_back() {
    let desk = with_shop().await;
    let (before, endless) = (desk.bytes("shop.db"), format!("{ENDLESS} max(i) FROM n"));
    let stopping = async {
        // The journal is there once the first statement has changed something.
        while !desk.path("shop.db-journal").exists() {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        desk.session.cancel.cancel();
    };
    let statements = ["DELETE FROM t", &endless];
    let (outcome, ()) = tokio::join!(desk.change("shop.db", &statements), stopping);
    assert_eq!(
        (outcome.status, desk.bytes("shop.db")),
        (Status::Stopped, before)
    );
}

#[tokio::test]
async fn a_result_does_not_mislead_about_a_write_or_a_division() {
    let desk = with_shop().await;
    let statements = ["UPDATE t SET name = 'x' RETURNING id"];
    let write =
        json!({ "database": "shop.db", "statements": statements, "read_only": false, "limit": 1 });
    let text = desk.ok("sql", write).await.text;
    assert!(
        text.contains("2 rows changed, 1 shown") && !text.contains("limit"),
        "{text}"
    );
}
