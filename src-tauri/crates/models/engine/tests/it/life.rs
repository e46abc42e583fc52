//! The worker's start, end and stop, as the agent's loop meets them.

use std::{fs, path::PathBuf, sync::Arc, time::Duration};

use deskhand_agent::{Answer, Message, Model, ModelError, Request};
use deskhand_kit::hub::{CHAT_MODEL, RANDOM_MODEL, test_file};
use deskhand_local_model::{Engine, Tuning};
use deskhand_protocol::Live;
use tokio::sync::Notify;

use crate::ENGINE;

const CAPITAL: &str = "What is the capital of France? Answer in one word.";
const STORY: &str = "Write a long story about a dragon.";

fn start(file: PathBuf, idle: Duration) -> (Engine, Arc<dyn Model>) {
    let engine = Engine::new(ENGINE.into());
    let tuning = Tuning {
        context_tokens: 16_384,
        threads: 1,
        temperature: 0.0,
        idle,
    };
    let model = engine.model("local/test".into(), file, tuning).unwrap();
    (engine, model)
}

async fn ask(
    model: &dyn Model,
    text: &str,
    on_text: impl Fn() + Send + Sync,
) -> Result<Answer, ModelError> {
    let request = Request {
        loaded: &[],
        system: "You are helpful.",
        messages: &[Message::User(text.into())],
        tools: &[],
    };
    let show = |live| {
        if matches!(live, Live::Text { .. }) {
            on_text();
        }
    };
    model.answer(&request, &show).await
}

async fn capital(model: &dyn Model) -> Answer {
    let answer = ask(model, CAPITAL, || ()).await.unwrap();
    assert!(
        answer.reply.text.contains("Paris") && answer.cut_short.is_none(),
        "{answer:?}"
    );
    answer
}

#[tokio::test]
async fn a_stopped_answer_leaves_the_model_loaded_and_nothing_of_itself() {
    let (engine, model) = start(test_file(CHAT_MODEL), Duration::from_secs(600));
    assert_eq!(model.abilities().await.context_tokens, Some(8192));
    let (first, speaking) = (engine.process_id().await, Notify::new());
    tokio::select! {
        answer = ask(&*model, STORY, || speaking.notify_one()) => panic!("too short: {answer:?}"),
        () = speaking.notified() => {}
    }
    // Two chats at once take turns.
    let (one, other) = tokio::join!(capital(&*model), capital(&*model));
    assert!(one.reply.usage.cached_tokens > 0 && one.reply.text == other.reply.text);
    assert_eq!(engine.process_id().await, first);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_killed_worker_fails_one_answer_and_the_next_starts_another() {
    let (engine, model) = start(test_file(CHAT_MODEL), Duration::from_secs(600));
    model.abilities().await;
    let id = engine.process_id().await.unwrap();
    assert_eq!(
        fs::read_to_string(format!("/proc/{id}/oom_score_adj")).unwrap(),
        "1000\n"
    );
    let once = std::sync::Once::new();
    let kill = || {
        drop(
            std::process::Command::new("sh")
                .args(["-c", &format!("kill -9 {id}")])
                .status(),
        )
    };
    let error = ask(&*model, STORY, || once.call_once(kill))
        .await
        .unwrap_err();
    assert!(error.message.contains("lack of memory"), "{error}");
    capital(&*model).await;
}

#[tokio::test]
async fn an_idle_model_is_unloaded_but_never_in_the_middle_of_an_answer() {
    let (engine, model) = start(test_file(CHAT_MODEL), Duration::from_millis(20));
    capital(&*model).await;
    while engine.process_id().await.is_some() {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    assert_eq!(capital(&*model).await.reply.usage.cached_tokens, 0);
}

#[tokio::test]
async fn a_file_that_is_cut_short_and_a_missing_engine_are_explained() {
    let folder = tempfile::tempdir().unwrap();
    let (file, whole) = (
        folder.path().join("half.gguf"),
        fs::read(test_file(RANDOM_MODEL)).unwrap(),
    );
    fs::write(&file, &whole[..whole.len() / 2]).unwrap();
    let (_engine, model) = start(file, Duration::from_secs(600));
    let error = ask(&*model, "Hi", || ()).await.unwrap_err().message;
    assert!(
        error.contains("its file is damaged") && error.contains("file bounds"),
        "{error}"
    );

    let missing = Engine::new(folder.path().join("deskhand-engine")).check();
    assert!(missing.unwrap_err().to_string().contains("is missing"));
}
