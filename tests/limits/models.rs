use std::time::Duration;

use deskhand_kit::{
    model::{Proxy, ScriptedModel, Step, refuse, say},
    programs::Ran,
};
use serde_json::json;

use crate::{MIB, side_by_side, slow_port::SlowPort, trial::Trial};

fn failing(times: usize) -> (Ran, usize) {
    let busy = |_| refuse(503, json!({ "error": { "message": "Busy" } }));
    let model = ScriptedModel::start((0..times).map(busy).chain([say("At last.")]));
    let ran = Trial::within(64 * MIB).talk(&model, &["Hi", "--json"]);
    (ran, model.requests().len())
}

pub fn the_fourth_retry_may_succeed() {
    let (ran, requests) = failing(4);
    let events = ran.exits(0).saying("At last.").stdout;
    let waits = events.split(r#""wait_ms":"#).skip(1).map(|rest| {
        let digits = rest.split(|it: char| !it.is_ascii_digit()).next();
        digits.unwrap().parse().unwrap()
    });
    let (waits, even): (Vec<u64>, _) = (waits.collect(), [500, 1000, 2000, 4000]);
    assert_eq!((requests, waits.len()), (5, 4));
    let is_near = |(wait, even): (&u64, u64)| wait.abs_diff(even) <= even / 4;
    assert!(
        waits != even && waits.iter().zip(even).all(is_near),
        "{waits:?}"
    );
}

pub fn there_is_no_fifth_retry() {
    let (ran, requests) = failing(5);
    ran.exits(1)
        .saying("tried again 4 times, which is the limit");
    assert_eq!(requests, 5);
}

pub fn a_connection_is_given_up_at_10_s() {
    let port = SlowPort::open();
    let url = format!("http://{}/v1", port.address);
    Trial::within(64 * MIB)
        .run(&["run", "Hi", "-m", "compatible/scripted", "--base-url", &url])
        .exits(1)
        .saying("no connection within the limit of 10 s");
}

#[test]
fn an_answer_may_have_16_mib() {
    let piece = json!({ "choices": [{ "delta": { "content": "so, ".repeat(MIB / 64) } }] });
    let (piece, done) = (format!("data: {piece}\n\n"), "data: [DONE]\n\n".to_owned());
    let answering = |chunks| {
        let model = ScriptedModel::start([Step::Drip(chunks, Duration::ZERO)]);
        Trial::within(400 * MIB).talk(&model, &["Hi"])
    };
    let whole = answering([vec![piece.clone(); 16 * 16], vec![done]].concat()).exits(0);
    assert!(whole.stdout.len() >= 16 * MIB - 1);
    answering(vec![piece])
        .exits(1)
        .saying("larger than 16 MiB, which is the limit");
}

#[test]
#[ignore = "waits for 10 minutes"]
fn keep_alives_may_go_on_for_600_s() {
    fn waiting(seconds: usize, status: i32, words: &str) {
        let answer = r#"data: {"choices":[{"delta":{"content":"At last."}}]}"#;
        let mut chunks = vec![": waiting\n\n".to_owned(); seconds / 10 - 1];
        chunks.push(format!("{answer}\n\ndata: [DONE]\n\n"));
        let model = ScriptedModel::start([Step::Drip(chunks, Duration::from_secs(10))]);
        let trial = Trial::within(64 * MIB).taking(seconds as u64);
        trial.talk(&model, &["Hi"]).exits(status).saying(words);
    }
    side_by_side(&[
        || waiting(590, 0, "At last."),
        || waiting(610, 1, "keep-alives for 600 s"),
    ]);
}

enum Where {
    Local,
    Remote,
}

/// A model that falls silent in the middle of its answer. `ended_at` is the limit that it must run into, if any.
fn silent(place: Where, seconds: u64, ended_at: Option<u64>) {
    let answer = Step::Hesitate("It begins.".into(), Duration::from_secs(seconds));
    let model = ScriptedModel::start([answer, say("Going on.")]);
    let proxy = Proxy::before(&model);
    let mut trial = Trial::within(64 * MIB).taking(seconds);
    let url = match place {
        Where::Local => model.url(),
        Where::Remote => {
            trial
                .home
                .set_env("ALL_PROXY", format!("http://127.0.0.1:{}", proxy.port));
            trial
                .home
                .set_env("SSL_CERT_FILE", proxy.certificate().to_str().unwrap());
            format!("https://{}/v1", Proxy::HOST)
        }
    };
    trial.home.set_env("DEEPSEEK_API_KEY", "made-up-key");
    let trial = trial
        .with("-m", "deepseek/scripted")
        .with("--base-url", &url);
    let ran = trial.run(&["run", "Hi"]).saying("It begins.");
    match ended_at {
        Some(limit) => ran.exits(1).saying(&format!("silent for {limit} s")),
        None => ran.exits(0),
    };
    trial
        .run(&["run", "--chat", &trial.home.latest_chat(), "More"])
        .exits(0)
        .saying("Going on.");
    assert_eq!(model.last_request().user_texts()[0], "Hi");
}

#[test]
#[ignore = "waits for 5 minutes"]
fn a_remote_model_may_be_silent_for_120_s_and_a_local_one_for_300_s() {
    side_by_side(&[
        || silent(Where::Remote, 110, None),
        || silent(Where::Remote, 128, Some(120)),
        || silent(Where::Local, 290, None),
        || silent(Where::Local, 308, Some(300)),
    ]);
}
