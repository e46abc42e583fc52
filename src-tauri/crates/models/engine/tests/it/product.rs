//! `deskhand run -m local/…`.

use std::fs;

use deskhand_kit::{
    desktop::Desktop,
    hub::{CHAT_MODEL, RANDOM_MODEL, test_file},
    programs::Ran,
};
use serde_json::Value;

fn run(model: &str, args: &[&str]) -> (Ran, Vec<Value>) {
    let home = Desktop::without_display();
    let settings = home.home().join(".config/deskhand/settings.toml");
    fs::create_dir_all(settings.parent().unwrap()).unwrap();
    // Threads that wait for each other crawl on a machine that runs other tests too.
    fs::write(settings, "[local]\nthreads = 1\ntemperature = 0\n").unwrap();
    let model = format!("local/{}", test_file(model).display());
    let ran = home.deskhand(&[&["run", "-m", &model], args].concat());
    let chat = home
        .deskhand(&["chats", "show", &home.latest_chat(), "--json"])
        .json();
    let entries = chat["entries"].as_array().unwrap().iter();
    (ran, entries.map(|entry| entry["event"].clone()).collect())
}

fn of_type<'a>(events: &'a [Value], kind: &str) -> Vec<&'a Value> {
    events
        .iter()
        .filter(|event| event["type"] == kind)
        .collect()
}

#[test]
fn a_real_model_calls_the_calculator_and_gives_its_result() {
    let (ran, events) = run(CHAT_MODEL, &["-t", "calculator", "What is 1234 * 5678?"]);
    let [call] = of_type(&events, "call_started")[..] else {
        panic!("not one call: {events:#?}");
    };
    assert_eq!(call["arguments"]["expression"], "1234 * 5678");
    assert_eq!(
        of_type(&events, "call_finished")[0]["outcome"]["text"],
        "7006652"
    );
    assert!(ran.exits(0).stdout.contains("7006652"));

    let replies = of_type(&events, "assistant_message");
    let tokens = |reply: usize, kind: &str| replies[reply]["usage"][kind].as_u64().unwrap();
    assert_eq!(tokens(0, "cached_tokens"), 0);
    assert!(tokens(1, "cached_tokens") >= tokens(0, "input_tokens"));
}

#[test]
fn an_overflow_is_said_whether_or_not_the_estimate_saw_it_coming() {
    let (ran, _) = run(CHAT_MODEL, &["--context-window", "512", "Hi"]);
    ran.exits(1).saying("context holds 512");
    // Each digit is a token, three times what is estimated.
    let digits = "1234567890".repeat(300);
    let (ran, _) = run(CHAT_MODEL, &["--context-window", "2048", &digits]);
    ran.exits(1)
        .saying("no room to answer in the model's context of 2048");
}

#[test]
fn an_answer_that_fills_the_context_is_said_to_be_cut_off() {
    let (ran, events) = run(
        RANDOM_MODEL,
        &["-t", "calculator", "--context-window", "1024", "Hi"],
    );
    ran.exits(1).saying("context of 1024 tokens is full");
    assert!(of_type(&events, "call_started").is_empty());
}
