use std::{fs, path::Path};

use deskhand_protocol::Place;
use deskhand_store::{ChatKind, Store};
use serde_json::json;
use tempfile::TempDir;

use crate::{message, store_with_chat};

/// Each excerpt, with its matches in brackets.
fn found(store: &Store, query: &str) -> Vec<String> {
    let marked = |pieces: &[String]| match pieces {
        [plain, matched] => format!("{plain}[{matched}]"),
        rest => rest.concat(),
    };
    let hits = store.search(query).unwrap().into_iter();
    hits.map(|hit| hit.excerpt.chunks(2).map(marked).collect())
        .collect()
}

#[test]
fn words_are_found_by_their_start_in_any_case_accent_or_script() {
    let (_folder, store, chat) = store_with_chat();
    let long = format!("{}needle{}", "hay ".repeat(50), " hay".repeat(50));
    for text in [
        "First",
        "The **Café** in Zürich",
        "明日東京へ行くinvoice",
        "שלום עולם",
        "see a.txt",
        &long,
    ] {
        store.append(&chat, message(text)).unwrap();
    }
    for (query, excerpt) in [
        ("zur CAFE", "The [Café] in [Zür]ich"),
        ("東京", "明日[東京]へ行くinvoice"),
        ("inv", "明日東京へ行く[inv]oice"),
        ("עול", "שלום [עול]ם"),
        ("\"a.txt", "see [a].[txt]"),
    ] {
        assert_eq!(found(&store, query), [excerpt]);
    }
    let cut = &found(&store, "needle")[0];
    assert!(
        cut.starts_with("…hay hay hay hay hay [needle] hay") && cut.ends_with('…'),
        "{cut}"
    );
    for query in ["rich", "京東", "first cafe", "", "* \""] {
        assert_eq!(found(&store, query), [""; 0], "{query}");
    }
}

#[test]
fn no_query_is_an_error() {
    let (_folder, store, chat) = store_with_chat();
    let pieces = [
        "a", "NOT", "NEAR(", "text:", "\"", "*", "^", "-", " ", "\0", "東", "\u{301}", "İ", "½",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let text: String = (0..6).filter_map(|_| random.choice(pieces)).collect();
        store
            .append(
                &chat,
                deskhand_protocol::Event::Steered { text: text.clone() },
            )
            .unwrap();
        store.search(&text).unwrap();
    }
}

#[test]
fn titles_come_first_and_then_each_chat_once_by_its_newest_match() {
    let (_folder, store, titled) = store_with_chat();
    store.append(&titled, message("Hello")).unwrap();
    store.rename_chat(&titled, "Taxes").unwrap();
    assert!(!store.suggest_title(&titled, "A model's idea").unwrap());
    for texts in [["One", "tax a", "tax b"], ["Two", "tax c", "other"]] {
        let chat = store
            .create_chat(ChatKind::Conversation, Path::new("/"))
            .unwrap()
            .id;
        for text in texts {
            store.append(&chat, message(text)).unwrap();
        }
    }
    assert_eq!(found(&store, "tax"), ["[Tax]es", "[tax] c", "[tax] b"]);
    store.set_trashed(&titled, true).unwrap();
    assert_eq!(found(&store, "tax").len(), 2);
    assert_eq!(store.recent_chats(9).unwrap().len(), 2);
    store.set_trashed(&titled, false).unwrap();
    store.pin_chat(&titled, true).unwrap();
    let listed = store
        .recent_chats(1)
        .unwrap()
        .into_iter()
        .map(|chat| chat.title);
    assert_eq!(listed.collect::<Vec<_>>(), ["Taxes", "Two"]);
}

#[test]
fn a_deleted_chat_leaves_no_word_on_the_disk() {
    let (folder, store, chat) = store_with_chat();
    store.append(&chat, message("xylophonist")).unwrap();
    let is_on_disk = |store: Store| {
        drop(store);
        let bytes = fs::read(folder.path().join("journal.db")).unwrap();
        bytes.windows(7).any(|part| part == b"phonist")
    };
    assert!(is_on_disk(store));
    let store = Store::open(folder.path()).unwrap();
    store.delete_chat(&chat).unwrap();
    assert!(!is_on_disk(store));
}

#[test]
fn a_store_from_before_the_index_is_searched_paged_and_totalled() {
    let folder = TempDir::new().unwrap();
    let old = rusqlite::Connection::open(folder.path().join("journal.db")).unwrap();
    old.execute_batch(concat!(
        include_str!("../../src/migrations/1.sql"),
        include_str!("../../src/migrations/2.sql"),
        "PRAGMA user_version = 2;
         INSERT INTO chats (id, is_conversation, is_draft, title, workspace, preset, created_at, updated_at)
         VALUES ('old', 1, 0, 'Trip', '/', '\"ask\"', 1, 1), ('bad', 1, 0, 'Bad', '/', '\"ask\"', 1, 1);
         INSERT INTO events (chat, seq, turn, at, type, event) VALUES ('bad', 1, 1, 1, 'x', '{');"
    ))
    .unwrap();
    let usage = json!({ "input_tokens": 5, "cached_tokens": 0, "output_tokens": 2 });
    let reply = json!({
        "type": "assistant_message", "text": "Go to Lisbon", "reasoning": "", "calls": [],
        "model": "m", "usage": usage, "cost": 0.5, "raw": null,
    });
    for (seq, event) in [(1, json!(message("Where?"))), (2, reply)] {
        let add =
            "INSERT INTO events (chat, seq, turn, at, type, event) VALUES ('old', ?, 1, 1, ?, ?)";
        old.execute(add, (seq, event["type"].as_str(), event.to_string()))
            .unwrap();
    }
    drop(old);

    let store = Store::open(folder.path()).unwrap();
    assert_eq!(found(&store, "lisbon"), ["Go to [Lisbon]"]);
    assert_eq!(found(&store, "trip"), ["[Trip]"]);
    let page = store.page("old", Place::End, 8).unwrap();
    assert_eq!(
        (page.entries.len(), page.spent.input, page.spent.dollars),
        (2, 5, 0.5)
    );
    assert_eq!(store.append("old", message("More")).unwrap().turn, 2);
    assert_eq!(found(&store, "more"), ["[More]"]);
}
