use deskhand_protocol::Status;
use deskhand_tool::{Picture, limits};
use proptest::prelude::*;
use serde_json::json;

use crate::probe::rig;

/// The start of a shortened result, and the id and the offset that its note gives.
fn cut(text: &str) -> (&str, &str, u64) {
    let (head, note) = text.split_once("\n[Part of this result").unwrap();
    let (id, rest) = note
        .split_once("id \"")
        .unwrap()
        .1
        .split_once("\" and offset ")
        .unwrap();
    (head, id, rest.split(' ').next().unwrap().parse().unwrap())
}

#[tokio::test]
async fn a_result_is_cut_only_past_the_limit_and_keeps_its_end() {
    let rig = rig();
    let fitting = "a".repeat(limits::RESULT_BYTES);
    assert_eq!(
        rig.ok("echo", json!({ "text": fitting })).await.text,
        fitting
    );
    let outcome = rig
        .ok("echo", json!({ "text": format!("{fitting}!") }))
        .await;
    assert!(outcome.text.len() <= limits::RESULT_BYTES && outcome.text.ends_with("a!"));
    assert_eq!(
        outcome.data["said"][0].as_str().unwrap().len(),
        limits::RESULT_BYTES + 1
    );
}

#[tokio::test]
async fn a_long_result_can_be_searched() {
    let rig = rig();
    let text: String = (0..20_000)
        .map(|number| format!("line {number}\n"))
        .collect();
    let shortened = rig.ok("echo", json!({ "text": text })).await.text;
    let (_, id, _) = cut(&shortened);
    let found = rig
        .ok("read_output", json!({ "id": id, "search": "LINE 12345" }))
        .await;
    assert_eq!(
        found.data["text"],
        format!("byte {}: line 12345\n", text.find("line 12345").unwrap())
    );
    for bad in [
        json!({ "id": "nothing" }),
        json!({ "id": id, "offset": u64::MAX }),
    ] {
        assert_eq!(rig.call("read_output", bad).await.status, Status::Failed);
    }
}

#[tokio::test]
async fn keys_are_redacted_from_every_face_of_a_result() {
    let rig = rig();
    rig.session.keys.add_key("sk-a-long-secret-key");
    let outcome = rig
        .ok("echo", json!({ "text": "KEY=sk-a-long-secret-key" }))
        .await;
    assert_eq!(outcome.text, "KEY=[key hidden]");
    assert_eq!(outcome.data, json!({ "said": ["KEY=[key hidden]"] }));
}

#[test]
fn a_small_context_gets_smaller_results() {
    assert_eq!(limits::result_bytes(Some(8000)), 3200);
    assert_eq!(limits::result_bytes(Some(1_000_000)), limits::RESULT_BYTES);
}

#[test]
fn pictures_are_sized_for_providers_and_damaged_ones_are_refused() {
    assert_eq!(Picture::fitted(1280, 800), (1280, 800));
    assert_eq!(Picture::fitted(3840, 2160), (1429, 804));
    assert_eq!(Picture::fitted(100_000, 2), (1568, 1));
    let picture = Picture::from_pixels(image::DynamicImage::new_rgb8(2000, 100)).unwrap();
    assert_eq!((picture.width, picture.height), (1568, 78));
    assert_eq!(Picture::from_file(picture.bytes.clone()).unwrap(), picture);
    assert!(
        Picture::from_file(picture.bytes[..60].to_vec())
            .unwrap_err()
            .message
            .contains("damaged")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..crate::seeded() })]

    #[test]
    fn paging_gives_back_every_character(text in "[aé漢🙂\n]{1100,3000}") {
        let whole = tokio::runtime::Runtime::new().unwrap().block_on(async {
            let mut rig = rig();
            rig.session.result_bytes = limits::LEAST_RESULT_BYTES;
            let shortened = rig.ok("echo", json!({ "text": text })).await.text;
            assert!(shortened.len() <= limits::LEAST_RESULT_BYTES);
            let (head, id, offset) = cut(&shortened);
            let (mut whole, mut next) = (head.to_owned(), Some(offset));
            while let Some(offset) = next {
                let page = rig.ok("read_output", json!({ "id": id, "offset": offset })).await;
                assert!(page.text.starts_with(page.data["text"].as_str().unwrap()));
                whole += page.data["text"].as_str().unwrap();
                next = page.data["next_offset"].as_u64();
            }
            whole
        });
        prop_assert_eq!(whole, text);
    }
}
