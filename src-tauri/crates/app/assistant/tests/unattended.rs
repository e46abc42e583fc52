//! A dialog's time limit is too long to wait for, so here a front end says that it has passed.

#![cfg(test)]

use std::{env, fs, process, sync::Arc, time::Duration};

use async_trait::async_trait;
use deskhand_assistant::{Alert, Alerts, Assistant, FrontEnd, Options, RunOptions};
use deskhand_protocol::{
    Lasting, RunStatus, Schedule, Update,
    request::{AnswerRun, DeleteSchedule, ListRuns, ListSchedules, SaveSchedule},
};
use deskhand_tool::{Answer, Approver, Question, ToolError};
use tokio::sync::{mpsc, oneshot};

/// Hands each question to the test.
struct Front(mpsc::UnboundedSender<oneshot::Sender<Answer>>);

#[async_trait]
impl Approver for Front {
    async fn ask(&self, _: &Question) -> Answer {
        let (answer, answered) = oneshot::channel();
        self.0.send(answer).unwrap();
        answered.await.unwrap()
    }
}

#[async_trait]
impl Alerts for Front {
    async fn show(&self, _: &Alert) -> Result<Option<usize>, ToolError> {
        Ok(None)
    }
}

#[async_trait]
impl FrontEnd for Front {
    fn update(&self, _: Update) {}

    async fn ask_in_words(&self, _: &str, _: &[String]) -> Result<String, ToolError> {
        Err(ToolError::stopped())
    }
}

#[tokio::test]
async fn a_scheduled_run_outwaits_its_dialog_and_asks_again_on_request() {
    // The home comes from the environment, which only a new process can safely be given.
    if env::var_os("IN_ITS_OWN_HOME").is_none() {
        let home = tempfile::tempdir().unwrap();
        let mut again = process::Command::new(env::current_exe().unwrap());
        again
            .env_clear()
            .env("IN_ITS_OWN_HOME", "1")
            .env("HOME", home.path());
        again
            .env("XDG_RUNTIME_DIR", home.path())
            .env("DESKHAND_HOME", home.path().join("own"));
        return assert!(again.status().unwrap().success());
    }
    let (questions, mut asked) = mpsc::unbounded_channel();
    let assistant = Assistant::open(
        Options::default(),
        RunOptions::default(),
        Arc::new(Front(questions)),
    )
    .unwrap();
    let home = env::home_dir().unwrap();
    fs::create_dir(home.join("own/routines")).unwrap();
    fs::write(
        home.join("own/routines/job.toml"),
        "[[steps]]\ntool = 'dir_create'\nwith.path = 'made'",
    )
    .unwrap();
    let schedule = Schedule {
        routine: "job".into(),
        cron: "* * * * * *".into(),
        ..Schedule::default()
    };
    let save = SaveSchedule::new(None, schedule);
    assistant.call(save).await.unwrap();
    let id = assistant.call(ListSchedules {}).await.unwrap()[0].id;
    let runs = async || assistant.call(ListRuns::new("job")).await.unwrap();
    assistant.start_in_the_background();

    let first = asked.recv().await.unwrap();
    assistant.call(DeleteSchedule { id }).await.unwrap();
    first
        .send(Answer::Unanswered("Nobody answered.".into()))
        .unwrap();
    let second = loop {
        let run = runs().await.remove(0);
        assert_eq!(run.status, RunStatus::Waiting);
        assistant.call(AnswerRun::new(run.chat)).await.unwrap();
        if let Ok(question) = tokio::time::timeout(Duration::from_millis(50), asked.recv()).await {
            break question.unwrap();
        }
    };
    assert!(!home.join("Deskhand/made").exists());
    second.send(Answer::Allow(Lasting::Once)).unwrap();
    while !runs().await.iter().any(|run| run.status == RunStatus::Done) {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    assert!(home.join("Deskhand/made").is_dir());
}
