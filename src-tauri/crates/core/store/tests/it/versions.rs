use std::path::Path;

use deskhand_protocol::{Entry, Event, Place};
use deskhand_store::{ChatKind, Store};

use crate::{message, store_with_chat};

fn turns(entries: &[Entry]) -> Vec<u32> {
    let mut turns: Vec<u32> = entries.iter().map(|entry| entry.turn).collect();
    turns.dedup();
    turns
}

fn paged_backwards(store: &Store, chat: &str) -> Vec<Entry> {
    let mut page = store.page(chat, Place::End, 3).unwrap();
    let mut all = page.entries.clone();
    while page.earlier {
        page = store
            .page(chat, Place::Before { turn: all[0].turn }, 3)
            .unwrap();
        all.splice(0..0, page.entries.clone());
    }
    all
}

#[test]
fn however_a_chat_is_edited_one_path_shows_and_nothing_is_lost() {
    let (_folder, store, chat) = store_with_chat();
    let mut random = fastrand::Rng::with_seed(7);
    // Each turn's path from the start, by its number.
    let (mut paths, mut head) = (vec![Vec::new()], 0);
    for _ in 0..120 {
        let next = paths.len() as u32;
        let any = random.u32(0..next);
        if any > 0 && random.u8(0..4) == 0 {
            store.show_version(&chat, any).unwrap();
            head = paths.iter().rposition(|path| path.contains(&any)).unwrap();
        } else {
            let follows = if random.u8(0..4) == 0 {
                any as usize
            } else {
                head
            };
            match follows == head {
                true => store.append(&chat, message("On")),
                false => store.branch(&chat, follows as u32, message("Again")),
            }
            .unwrap();
            paths.push([paths[follows].clone(), vec![next]].concat());
            head = next as usize;
        }
        store
            .append(
                &chat,
                Event::Note {
                    shown: None,
                    text: "Noted".into(),
                },
            )
            .unwrap();
        let shown = store.entries(&chat, 0).unwrap();
        assert_eq!(turns(&shown), paths[head]);
        assert_eq!(paged_backwards(&store, &chat), shown);
        let aside = store.entries_set_aside(&chat).unwrap();
        assert_eq!(
            shown.len() + aside.len(),
            store.all_entries(&chat).unwrap().len()
        );
    }

    let copy = store
        .create_chat(ChatKind::Conversation, Path::new("/"))
        .unwrap()
        .id;
    store
        .import(&copy, store.all_entries(&chat).unwrap())
        .unwrap();
    store.show_version(&copy, head as u32).unwrap();
    assert_eq!(
        store.entries(&copy, 0).unwrap(),
        store.entries(&chat, 0).unwrap()
    );
    assert!(
        store
            .show_version(&chat, 999)
            .unwrap_err()
            .to_string()
            .contains("no turn 999")
    );
}

#[test]
fn a_search_finds_only_the_version_that_shows() {
    let (_folder, store, chat) = store_with_chat();
    store.append(&chat, message("Start")).unwrap();
    store.append(&chat, message("apples")).unwrap();
    store.branch(&chat, 1, message("pears")).unwrap();
    assert_eq!(store.page(&chat, Place::End, 8).unwrap().versions, [[2, 3]]);
    assert!(store.search("apples").unwrap().is_empty());
    store.show_version(&chat, 2).unwrap();
    assert_eq!(store.search("apples").unwrap()[0].turn, Some(2));
}

#[test]
fn an_attachment_counts_as_the_users_data_in_every_later_version() {
    let (_folder, store, chat) = store_with_chat();
    store.append(&chat, message("Look")).unwrap();
    assert!(!store.standing(&chat).unwrap().holds_user_data);
    let attachments = vec![Default::default()];
    store
        .append(&chat, Event::Attached { attachments })
        .unwrap();
    store.branch(&chat, 0, message("Never mind")).unwrap();
    let standing = store.standing(&chat).unwrap();
    assert!(standing.holds_user_data && standing.read_outside);
}
