use std::fs;

use deskhand_protocol::{Outcome, Status};
use deskhand_redact::Redactor;
use deskhand_store::Store;
use serde_json::json;

use crate::{message, store_with_chat};

fn is_on_disk(folder: &std::path::Path, text: &str) -> bool {
    ["journal.db", "journal.db-wal"].iter().any(|file| {
        let bytes = fs::read(folder.join(file)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).contains(text)
    })
}

#[test]
fn a_secret_leaves_every_version_and_the_index_and_the_rest_is_still_found() {
    let (folder, store, chat) = store_with_chat();
    store
        .append(&chat, message("Lisbon with wombat77"))
        .unwrap();
    store
        .branch(&chat, 0, message("Rome with wombat77"))
        .unwrap();
    assert!(is_on_disk(folder.path(), "wombat"));

    let secrets = Redactor::default();
    secrets.add_secret("wombat77");
    assert!(store.redact_chat(&chat, &secrets).unwrap() && store.drop_old_pages().unwrap());
    assert!(!is_on_disk(folder.path(), "wom"));
    assert_eq!(store.search("rome").unwrap().len(), 1);
    assert_eq!(store.all_entries(&chat).unwrap().len(), 2);
    assert_eq!(store.secrets_of(&chat).unwrap().len(), 1);

    // What was first taken for the secret may turn out to be a part of it.
    secrets.add_secret("with wombat77");
    store.redact_chat(&chat, &secrets).unwrap();
    assert!(store.search("with").unwrap().is_empty());
}

#[test]
fn the_passwords_that_the_first_release_kept_go_when_its_store_is_opened() {
    let (folder, store, chat) = store_with_chat();
    store
        .append(&chat, message("I am ada77, with wombat77"))
        .unwrap();
    let before = "textbox \"User\" [e1]\ntextbox \"Word\" [e2] password";
    let outcome = Outcome {
        trace: serde_json::from_value(json!({ "refs": [1, 2], "before": before })).unwrap(),
        ..Outcome::plain(Status::Ok, "", "")
    };
    let fields = json!([{ "ref": "e1", "value": "ada77" }, { "ref": "e2", "value": "wombat77" }]);
    for event in [
        json!({ "type": "call_started", "call": "1", "tool": "browser_fill", "arguments": { "fields": fields }, "summary": "", "allowed_by": [] }),
        json!({ "type": "call_finished", "call": "1", "tool": "browser_fill", "outcome": outcome }),
    ] {
        store
            .append(&chat, serde_json::from_value(event).unwrap())
            .unwrap();
    }
    drop(store);
    let old = rusqlite::Connection::open(folder.path().join("journal.db")).unwrap();
    old.execute_batch("PRAGMA user_version = 3").unwrap();
    drop(old);

    let store = Store::open(folder.path()).unwrap();
    assert!(!is_on_disk(folder.path(), "wombat"));
    assert!(
        store
            .chat(&chat)
            .unwrap()
            .title
            .starts_with("I am ada77, with [hidden secret ")
    );
}
