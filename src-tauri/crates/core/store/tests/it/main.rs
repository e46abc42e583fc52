#![cfg(test)]

mod redacting;
mod search;
mod versions;

use std::{fs, io::Read, path::Path, thread, time::Duration};

use deskhand_protocol::{ActivityKind, Authority, Ending, Event, Outcome, Preset, Status};
use deskhand_store::{ChatKind, Store};
use deskhand_tool::{Blobs, Pattern, Rule};
use tempfile::TempDir;

fn store_with_chat() -> (TempDir, Store, String) {
    let folder = TempDir::new().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let chat = store
        .create_chat(ChatKind::Conversation, Path::new("/work"))
        .unwrap()
        .id;
    (folder, store, chat)
}

fn message(text: &str) -> Event {
    Event::UserMessage { text: text.into() }
}

fn finished(call: &str, status: Status, private: bool) -> Event {
    Event::CallFinished {
        call: call.into(),
        tool: "t".into(),
        outcome: Outcome {
            private,
            ..Outcome::plain(status, "Did it", "")
        },
    }
}

fn started(call: &str) -> Event {
    let allowed_by = vec![Authority::Auto];
    Event::CallStarted {
        call: call.into(),
        tool: "t".into(),
        arguments: ().into(),
        summary: "Do it".into(),
        allowed_by,
    }
}

#[test]
fn a_chat_is_the_same_after_reopening() {
    let (folder, store, chat) = store_with_chat();
    assert!(store.chats().unwrap().is_empty());
    let events = [
        message("  Plan\nthe trip \0'🙂"),
        Event::TurnEnded {
            ending: Ending::Done,
        },
        Event::Resumed,
    ];
    let written = events.map(|event| store.append(&chat, event).unwrap());
    assert_eq!(
        written.each_ref().map(|entry| (entry.seq, entry.turn)),
        [(1, 1), (2, 1), (3, 2)]
    );
    drop(store);

    let store = Store::open(folder.path()).unwrap();
    assert_eq!(store.entries(&chat, 0).unwrap(), written);
    assert_eq!(store.entries(&chat, 2).unwrap(), written[2..]);
    assert_eq!(store.chats().unwrap()[0].title, "Plan the trip \0'🙂");
    assert_eq!(store.chats_in_turn().unwrap(), [chat]);
}

#[test]
fn several_processes_can_start_and_write_at_once() {
    let folder = TempDir::new().unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let store = Store::open(folder.path()).unwrap();
                let chat = store
                    .create_chat(ChatKind::Conversation, Path::new("/work"))
                    .unwrap()
                    .id;
                (0..20).for_each(|_| drop(store.append(&chat, message("Hi")).unwrap()));
            });
        }
    });
    let store = Store::open(folder.path()).unwrap();
    let lengths: Vec<usize> = store
        .chats()
        .unwrap()
        .iter()
        .map(|chat| store.entries(&chat.id, 0).unwrap().len())
        .collect();
    assert_eq!(lengths, [20; 4]);
}

#[test]
fn a_damaged_or_newer_store_is_reported_and_kept() {
    let (folder, store, chat) = store_with_chat();
    store.append(&chat, message("Hi")).unwrap();
    drop(store);
    let file = folder.path().join("journal.db");
    let whole = fs::read(&file).unwrap();
    let mut newer = whole.clone();
    // The last byte of `user_version`.
    newer[63] = 99;
    for (bytes, told) in [
        (newer, "newer Deskhand"),
        (vec![7; 5000], "is damaged"),
        (whole[..whole.len() / 2].to_vec(), "is damaged"),
    ] {
        fs::write(&file, &bytes).unwrap();
        let error = Store::open(folder.path())
            .and_then(|store| store.entries(&chat, 0))
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(told) && error.contains("journal.db"),
            "{error}"
        );
        assert!(fs::read(&file).unwrap() == bytes);
    }
}

#[test]
fn a_chat_has_its_own_rules_and_those_that_hold_always() {
    let (_folder, store, chat) = store_with_chat();
    let other = store
        .create_chat(ChatKind::Conversation, Path::new("/work"))
        .unwrap()
        .id;
    let (screen, clipboard) = (
        Rule::allowing(Pattern::Screen),
        Rule::allowing(Pattern::Clipboard),
    );
    store
        .add_rules(&[screen.clone(), screen.clone()], None)
        .unwrap();
    store
        .add_rules(std::slice::from_ref(&clipboard), Some(&chat))
        .unwrap();
    store.append(&chat, message("Open example.com")).unwrap();
    store
        .append(&chat, finished("a", Status::Ok, true))
        .unwrap();
    store
        .append(&chat, finished("b", Status::Ok, false))
        .unwrap();

    let (mine, others) = (
        store.standing(&chat).unwrap(),
        store.standing(&other).unwrap(),
    );
    assert_eq!(
        (mine.rules, others.rules),
        (vec![screen.clone(), clipboard], vec![screen])
    );
    assert_eq!(
        (mine.holds_user_data, others.holds_user_data),
        (true, false)
    );
    assert_eq!(mine.typed_hosts[0].name, "example.com");

    store.revoke_rule(store.rules().unwrap()[0].id).unwrap();
    assert!(store.standing(&other).unwrap().rules.is_empty());
}

#[test]
fn trust_does_not_move_to_another_workspace() {
    let (_folder, store, chat) = store_with_chat();
    for (preset, workspace, after) in [
        (Preset::TrustWorkspace, "/work", Preset::TrustWorkspace),
        (Preset::TrustWorkspace, "/other", Preset::Ask),
        (Preset::ReadOnly, "/third", Preset::ReadOnly),
    ] {
        store.set_preset(&chat, preset).unwrap();
        store.set_workspace(&chat, Path::new(workspace)).unwrap();
        assert_eq!(store.chat(&chat).unwrap().preset, after);
    }
}

#[test]
fn the_activity_lists_each_call_once() {
    let (_folder, store, chat) = store_with_chat();
    for event in [
        message("Hi"),
        started("a"),
        finished("a", Status::Ok, false),
        finished("b", Status::Denied, false),
        started("c"),
        Event::Note {
            text: "Told".into(),
            shown: None,
        },
        Event::Note {
            text: "Undone".into(),
            shown: Some("You undid Übung [1].".into()),
        },
    ] {
        store.append(&chat, event).unwrap();
    }
    let calls = (&ActivityKind::CALLS[..], "");
    let all = store.activity(calls, None, 10).unwrap();
    let listed: Vec<_> = all
        .iter()
        .map(|call| (call.summary.as_str(), call.status, call.allowed_by.len()))
        .collect();
    assert_eq!(
        listed,
        [
            ("Do it", None, 1),
            ("Did it", Some(Status::Denied), 0),
            ("Did it", Some(Status::Ok), 1)
        ]
    );
    assert_eq!(
        store.activity(calls, Some(all[0].id), 1).unwrap(),
        all[1..2]
    );
    let found = |kind, words| {
        let found = store.activity((&[kind], words), None, 10).unwrap();
        Vec::from_iter(found.into_iter().map(|it| it.summary))
    };
    assert_eq!(found(ActivityKind::Denied, "DID hi"), ["Did it"]);
    assert_eq!(found(ActivityKind::Undo, ""), ["You undid Übung [1]."]);
    assert_eq!(found(ActivityKind::Undo, "übung [1]").len(), 1);
    assert!(
        found(ActivityKind::Undo, "u*g").is_empty() && found(ActivityKind::Failed, "").is_empty()
    );
}

#[test]
fn one_holder_at_a_time_may_run_a_chat() {
    let (folder, store, chat) = store_with_chat();
    let other = Store::open(folder.path()).unwrap();
    let lease = store.lease(&chat).unwrap();
    assert!(lease.is_some() && other.lease(&chat).unwrap().is_none());
    drop(lease);
    assert!(other.lease(&chat).unwrap().is_some());
}

#[test]
fn deleting_a_chat_takes_its_events_rules_and_blobs() {
    let (_folder, store, chat) = store_with_chat();
    let blobs = store.blobs(&chat);
    let blob = blobs.put(&mut &b"picture"[..]).unwrap();
    let mut content = String::new();
    blobs
        .open(&blob)
        .unwrap()
        .read_to_string(&mut content)
        .unwrap();
    assert_eq!(content, "picture");
    assert_eq!(store.blob_file("..-journal.db"), None);
    store.append(&chat, message("Hi")).unwrap();
    store
        .add_rules(&[Rule::allowing(Pattern::Screen)], Some(&chat))
        .unwrap();

    store.delete_chat(&chat).unwrap();
    assert!(
        store.entries(&chat, 0).unwrap().is_empty()
            && store.rules().unwrap().is_empty()
            && blobs.open(&blob).is_err()
    );
    assert!(
        store
            .delete_chat("..")
            .unwrap_err()
            .to_string()
            .contains("no chat")
    );
}

#[test]
fn data_of_any_depth_leaves_the_chat_readable() {
    let (_folder, store, chat) = store_with_chat();
    let data = (0..200).fold(serde_json::Value::Null, |inner, _| {
        serde_json::json!([inner])
    });
    let outcome = Outcome {
        data,
        ..Outcome::plain(Status::Ok, "", "")
    };
    store
        .append(
            &chat,
            Event::CallFinished {
                call: "a".into(),
                tool: "t".into(),
                outcome,
            },
        )
        .unwrap();
    assert_eq!(store.entries(&chat, 0).unwrap().len(), 1);
}

#[test]
fn only_the_windows_own_empty_chat_is_handed_out_and_unlisted_ones_expire() {
    let (_folder, store, unbegun) = store_with_chat();
    assert_eq!(store.empty_chat().unwrap(), None);
    let [draft, calls, begun] = [
        ChatKind::Draft,
        ChatKind::Calls("test"),
        ChatKind::Conversation,
    ]
    .map(|kind| store.create_chat(kind, Path::new("/work")).unwrap().id);
    store.append(&begun, message("Hi")).unwrap();
    store
        .append(
            &begun,
            Event::TurnEnded {
                ending: Ending::Done,
            },
        )
        .unwrap();
    assert_eq!(store.empty_chat().unwrap().unwrap().id, draft);

    assert!(
        store
            .unlisted_chats(Duration::from_secs(3600))
            .unwrap()
            .is_empty()
    );
    thread::sleep(Duration::from_millis(2));
    let expired = store.unlisted_chats(Duration::ZERO).unwrap();
    assert!(expired.len() == 2 && expired.contains(&unbegun) && expired.contains(&calls));
}
