//! `sql` against real PostgreSQL and MariaDB servers.

use std::time::Duration;

use deskhand_kit::databases::{Database, PASSWORD};
use deskhand_protocol::Status;
use deskhand_tool::Answer;
use serde_json::{Value, json};

use crate::desk::{Desk, says};

struct Dialect<'a> {
    places: [&'a str; 2],
    /// Each would change something, and none is to.
    writes: &'a [&'a str],
    endless: &'a str,
    /// Counts the sessions that run `endless`.
    running: &'a str,
}

fn query(statements: &[&str]) -> Value {
    json!({ "database": "shop", "statements": statements })
}

async fn keeps_its_promises(server: &Database, dialect: Dialect<'_>) -> Desk {
    let desk = Desk::new();
    desk.connect(&server.url, "wrong");
    desk.fails("sql", query(&["SELECT 1"]), "Could not connect")
        .await;
    let secure = format!(
        "{}?sslmode=verify-full",
        server.url.replace("127.0.0.1", "localhost")
    );
    desk.connect(&secure, PASSWORD);
    desk.fails("sql", query(&["SELECT 1"]), "certificate").await;
    desk.connect(
        &format!("{secure}&sslrootcert={}", server.certificate.display()),
        PASSWORD,
    );
    assert_eq!(desk.rows("shop", "SELECT 1").await, json!([[1]]));
    desk.connect(&server.url, PASSWORD);

    let setup = [
        "CREATE TABLE t (id INT PRIMARY KEY, name TEXT)",
        "CREATE SEQUENCE s",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
    ];
    says(
        &desk.change("shop", &setup).await.text,
        &["2 rows changed", "Committed"],
    );
    let (hostile, [first, second]) = ("x'); DROP TABLE t; -- é😀", dialect.places);
    let statements = [
        format!("INSERT INTO t VALUES ({first}, {second})"),
        format!("SELECT name FROM t WHERE id = {first}"),
    ];
    let write = json!({ "database": "shop", "statements": statements, "params": [[3, hostile], [3]], "read_only": false });
    let written = desk.ok("sql", write).await;
    assert_eq!(
        json!([
            written.data["rows"],
            written.data["changed"],
            written.private
        ]),
        json!([[[hostile]], 1, true])
    );
    says(&desk.last_dialog(), &[&statements[0], "as clerk"]);
    let all = desk.rows("shop", "SELECT * FROM t ORDER BY id").await;

    let failed = desk
        .change(
            "shop",
            &[
                "DELETE FROM t WHERE id = 3",
                "INSERT INTO t VALUES (1, 'twice')",
            ],
        )
        .await;
    says(&failed.text, &["Statement 2 failed", "Nothing was changed"]);
    let usual = [
        "DELETE FROM t",
        "DELETE FROM t RETURNING id",
        "DROP TABLE t",
        "SELECT 1; DELETE FROM t",
    ];
    for write in usual.iter().chain(dialect.writes) {
        let write = write.replace("LEAK", &server.folder().join("leak").to_string_lossy());
        desk.fails("sql", query(&[&write]), "failed").await;
    }
    assert!(!server.folder().join("leak").exists());
    let limited = desk.ok("sql", json!({ "database": "shop", "statements": ["SELECT id FROM t ORDER BY id LIMIT 50"], "limit": 2 })).await;
    assert_eq!(
        json!([limited.data["rows"], limited.data["has_more"]]),
        json!([[[1], [2]], true])
    );

    let endless = json!({ "database": "shop", "statements": ["DELETE FROM t", dialect.endless], "read_only": false, "timeout": 1 });
    desk.fails("sql", endless, "limit of 1 s").await;
    while desk.rows("shop", dialect.running).await != json!([[0]]) {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    assert_eq!(desk.rows("shop", "SELECT * FROM t ORDER BY id").await, all);

    desk.answer_with(|_| Answer::Deny(String::new()));
    let statuses = async || {
        [
            desk.call("sql", query(&["SELECT 1"])).await.status,
            desk.change("shop", &["DELETE FROM t WHERE id = 9"])
                .await
                .status,
        ]
    };
    assert_eq!(statuses().await, [Status::Denied, Status::Denied]);
    desk.allow("sql(shop) +read");
    assert_eq!(statuses().await, [Status::Ok, Status::Denied]);
    desk.allow("sql(shop)");
    assert_eq!(statuses().await, [Status::Ok, Status::Ok]);
    desk
}

#[tokio::test]
async fn postgresql() {
    let server = Database::postgres();
    let dialect = Dialect {
        places: ["$1", "$2"],
        writes: &[
            "WITH gone AS (DELETE FROM t RETURNING id) SELECT * FROM gone",
            "SELECT set_config('transaction_read_only', 'off', true)",
            "SELECT nextval('s')",
            "EXPLAIN ANALYZE DELETE FROM t",
            "COPY t TO 'LEAK'",
            "SET default_transaction_read_only = off",
        ],
        endless: "SELECT pg_sleep(1000)",
        running: "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'SELECT pg_sleep%'",
    };
    let desk = keeps_its_promises(&server, dialect).await;
    let types = "SELECT 1.50::numeric, 12345678901234567890.12, 0.1::real, '2026-03-04'::date, '2026-03-04 10:30+02'::timestamptz,
        ARRAY[1, NULL], '{\"a\": 1}'::json, '1 day'::interval, '\\x00ff'::bytea, NULL::uuid, '10.0.0.0/8'::cidr, 'NaN'::float8";
    let expected = json!([[1.5, "12345678901234567890.12", 0.1, "2026-03-04", "2026-03-04T08:30:00+00:00", [1, null], { "a": 1 }, "1 day", "\\x00ff", null, "10.0.0.0/8", "NaN"]]);
    assert_eq!(desk.rows("shop", types).await, expected);
    for hidden in ["/* /* */ SELECT */ COMMIT", "; COMMIT", "-- x\rCOMMIT"] {
        assert!(
            !desk
                .change("shop", &["DELETE FROM t", hidden])
                .await
                .is_ok(),
            "{hidden}"
        );
    }
    assert_eq!(
        desk.rows("shop", "SELECT count(*) FROM t").await,
        json!([[3]])
    );
    desk.fails("sql", query(&["SELECT * FROM t WHERE id = ?"]), "$1")
        .await;
}

#[tokio::test]
async fn mariadb() {
    let server = Database::mariadb();
    let dialect = Dialect {
        places: ["?", "?"],
        writes: &[
            "SELECT NEXTVAL(s)",
            "SELECT * FROM t INTO OUTFILE 'LEAK'",
            "SET SESSION TRANSACTION READ WRITE",
            "SET STATEMENT tx_read_only = 0 FOR DELETE FROM t RETURNING id",
            "/*!50000 TRUNCATE t */",
            "/*!50000 SET STATEMENT tx_read_only = 0 FOR */ OPTIMIZE TABLE t",
            "OPTIMIZE TABLE t",
            "CHECK TABLE t",
        ],
        endless: "SELECT SLEEP(1000)",
        running: "SELECT count(*) FROM information_schema.processlist WHERE info LIKE 'SELECT SLEEP%'",
    };
    let desk = keeps_its_promises(&server, dialect).await;
    let types = "SELECT 1.50, 12345678901234567890.12, DATE '2026-03-04', TIMESTAMP '2026-03-04 10:30:00', TIME '-30:00:10', x'00ff', NULL";
    let expected = json!([[
        1.5,
        "12345678901234567890.12",
        "2026-03-04",
        "2026-03-04T10:30:00",
        "-30:00:10",
        "\\x00ff",
        null
    ]]);
    assert_eq!(desk.rows("shop", types).await, expected);
    assert_eq!(desk.rows("shop", "DESCRIBE t").await[1][0], "name");
    assert_eq!(
        desk.rows("shop", "SHOW TABLES LIKE 't'").await,
        json!([["t"]])
    );

    let partial = desk
        .change(
            "shop",
            &[
                "DELETE FROM t WHERE id = 3",
                "CREATE TABLE u (a INT)",
                "DELETE FROM t",
                "nonsense",
            ],
        )
        .await;
    says(&partial.text, &["already committed up to statement 2"]);
    assert_eq!(
        desk.rows("shop", "SELECT count(*) FROM t").await,
        json!([[2]])
    );
}
