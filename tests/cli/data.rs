use std::fs;

use deskhand_kit::{
    databases::{Database, PASSWORD},
    desktop::{Desktop, Options},
    programs::Ran,
};
use serde_json::json;

use crate::home;

#[test]
fn a_password_goes_from_the_keychain_to_its_server_and_nowhere_else() {
    let server = Database::postgres();
    let mut desktop = Desktop::with(Options {
        keyring: true,
        ..Options::default()
    });
    desktop.set_env("DESKHAND_LOG", "trace");
    let inline = server.url.replace("clerk@", "clerk:hush@");
    let refused = desktop
        .deskhand(&["databases", "add", "shop", &inline])
        .exits(2)
        .saying("keychain");
    assert!(!refused.stderr.contains("hush"));

    let typed = desktop.runtime().join("typed");
    fs::write(&typed, format!("{PASSWORD}\n")).unwrap();
    let mut adding =
        desktop.deskhand_command(&["databases", "add", "shop", &server.url, "--password"]);
    Ran::of(adding.stdin(fs::File::open(typed).unwrap()))
        .exits(0)
        .saying("password: keychain");
    let query = json!({ "database": "shop", "statements": ["SELECT current_user"] }).to_string();
    desktop
        .deskhand(&["call", "sql", &query])
        .exits(3)
        .saying("sql(shop) +read");
    let allowed = ["call", "sql", &query, "--allow", "sql(shop) +read"];
    let ran = desktop.deskhand(&allowed).exits(0).saying("| clerk |");
    assert!(!ran.stderr.contains("of-the-clerk"));
    for file in [
        ".config/deskhand/settings.toml",
        ".local/share/deskhand/journal.db",
    ] {
        let content = fs::read(desktop.home().join(file)).unwrap();
        assert!(!String::from_utf8_lossy(&content).contains("of-the-clerk"));
    }

    // A new address does not inherit the password.
    desktop
        .deskhand(&["databases", "add", "shop", &server.url])
        .saying("password: none");
    desktop.deskhand(&allowed).exits(1).saying("password");
    desktop.set_env("DESKHAND_DB_PASSWORD_SHOP", PASSWORD);
    desktop.deskhand(&allowed).exits(0);
    assert_eq!(
        desktop
            .deskhand(&["databases", "remove", "shop", "--json"])
            .json(),
        json!([])
    );
}

#[test]
fn file_read_shows_a_pdf_and_undo_takes_back_a_write_to_a_database() {
    let home = home();
    let call = |tool, arguments: serde_json::Value| {
        home.deskhand(&["call", tool, &arguments.to_string(), "--auto"])
    };
    call(
        "doc_write",
        json!({ "path": "a.pdf", "markdown": "Dear Ada" }),
    )
    .exits(0);
    call("file_read", json!({ "path": "a.pdf" })).saying("2\tDear Ada");
    home.deskhand(&["undo"]).exits(0);
    assert!(!home.workspace().join("a.pdf").exists());

    let sql = |statements| {
        call(
            "sql",
            json!({ "database": "a.db", "statements": statements, "read_only": false }),
        )
    };
    sql(json!(["CREATE TABLE t AS SELECT 'kept' AS a"])).exits(0);
    sql(json!(["DELETE FROM t"])).saying("1 row changed");
    home.deskhand(&["undo"]).exits(0);
    sql(json!(["SELECT a FROM t"])).saying("| kept |");
}

#[test]
fn the_users_restrictions_on_files_hold_for_these_tools_too() {
    let home = home();
    let folder = home.home().join(".config/deskhand");
    fs::create_dir_all(&folder).unwrap();
    fs::write(
        folder.join("settings.toml"),
        "[files.write]\nnever = ['db']\nmax_bytes = 100",
    )
    .unwrap();
    let call = |tool, arguments: serde_json::Value| {
        home.deskhand(&["call", tool, &arguments.to_string(), "--auto"])
    };
    call("csv_write", json!({ "path": "a.csv", "rows": [[1]] })).exits(0);
    call("sheet_write", json!({ "path": "a.xlsx", "rows": [[1]] }))
        .exits(3)
        .saying("100 bytes");
    call(
        "sql",
        json!({ "database": "a.db", "statements": ["CREATE TABLE t (a)"], "read_only": false }),
    )
    .exits(3);
}
