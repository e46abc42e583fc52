use std::{fs, sync::Arc};

use async_trait::async_trait;
use deskhand_protocol::{Authority, Event, Lasting, Live, Status};
use deskhand_tool::{
    Answer, Approver, Call, CancellationToken, Ledger, LedgerError, Pattern, Question, Rule,
    Standing,
};
use serde_json::json;

use crate::probe::rig;

#[tokio::test]
async fn only_a_yes_runs_the_call() {
    let rig = rig();
    let file = rig.workspace().join("a");
    for (answer, told) in [
        (Answer::Deny(String::new()), "The user denied this."),
        (
            Answer::Deny(" use b instead ".into()),
            "and said: use b instead",
        ),
        (
            Answer::Unanswered("The dialog broke.".into()),
            "The dialog broke.",
        ),
    ] {
        rig.answer_with(move |_| answer.clone());
        let outcome = rig.call("append", json!({ "path": "a" })).await;
        assert_eq!(outcome.status, Status::Denied);
        assert!(outcome.text.contains(told), "{}", outcome.text);
        assert!(!file.exists());
    }
    assert!(
        rig.events()
            .iter()
            .all(|event| matches!(event, Event::CallFinished { .. }))
    );

    rig.approve_all();
    rig.ok("append", json!({ "path": "a" })).await;
    assert_eq!(fs::read_to_string(file).unwrap(), "x");
}

#[tokio::test]
async fn once_means_once_and_a_lasting_yes_covers_the_folder() {
    let rig = rig();
    rig.approve_all();
    rig.ok("append", json!({ "path": "a" })).await;
    rig.answer_with(|_| Answer::Allow(Lasting::Chat));
    rig.ok("append", json!({ "path": "a" })).await;
    rig.ok("append", json!({ "path": "b" })).await;

    assert_eq!(rig.questions().len(), 2);
    let allowed_by = rig.events().into_iter().filter_map(|event| match event {
        Event::CallStarted { allowed_by, .. } => Some(allowed_by),
        _ => None,
    });
    assert_eq!(
        allowed_by.flatten().collect::<Vec<_>>(),
        [
            Authority::User {
                lasting: Lasting::Once
            },
            Authority::User {
                lasting: Lasting::Chat
            },
            Authority::Rule {
                rule: format!("write({})", rig.workspace().display())
            },
        ]
    );
}

#[tokio::test]
async fn a_target_that_changes_during_the_question_is_asked_about_again() {
    for lasting in [Lasting::Once, Lasting::Always] {
        let rig = rig();
        let file = rig.workspace().join("a");
        let mut answers = vec![Answer::Deny(String::new()), Answer::Allow(lasting)];
        rig.answer_with({
            let file = file.clone();
            move |_| {
                fs::write(&file, "mine").unwrap();
                answers.pop().unwrap()
            }
        });
        assert_eq!(
            rig.call("append", json!({ "path": "a" })).await.status,
            Status::Denied
        );
        assert!(
            rig.last_dialog()
                .contains("changed since you were last asked")
        );
        assert_eq!(fs::read_to_string(file).unwrap(), "mine");
    }
}

#[tokio::test]
async fn a_target_that_keeps_changing_is_given_up_on() {
    let rig = rig();
    let (file, mut count) = (rig.workspace().join("a"), 0);
    rig.answer_with(move |_| {
        count += 1;
        fs::write(&file, count.to_string()).unwrap();
        Answer::Allow(Lasting::Once)
    });
    assert!(
        rig.call("append", json!({ "path": "a" }))
            .await
            .text
            .contains("kept changing")
    );
    assert_eq!(fs::read_to_string(rig.workspace().join("a")).unwrap(), "3");
}

#[tokio::test]
async fn auto_says_yes_except_to_denials_and_protected_paths() {
    let mut rig = rig();
    rig.session.auto = true;
    rig.deny("write(no)");
    rig.ok("append", json!({ "path": "yes" })).await;
    for path in ["no", "~/.bashrc", "~/.deskhand/settings.toml"] {
        assert_eq!(
            rig.call("append", json!({ "path": path })).await.status,
            Status::Denied,
            "{path}"
        );
        assert!(!rig.session.places.resolve(path).unwrap().exists());
    }
    assert!(rig.questions().is_empty());
}

#[tokio::test]
async fn an_answer_that_was_not_offered_denies() {
    let rig = rig();
    rig.answer_with(|_| Answer::Allow(Lasting::Always));
    assert_eq!(
        rig.call("append", json!({ "path": "~/.bashrc" }))
            .await
            .status,
        Status::Denied
    );
}

struct Away(CancellationToken);

#[async_trait]
impl Approver for Away {
    async fn ask(&self, _: &Question) -> Answer {
        self.0.cancel();
        std::future::pending().await
    }
}

#[tokio::test]
async fn stop_withdraws_the_question() {
    let mut rig = rig();
    rig.session.approver = Arc::new(Away(rig.session.cancel.clone()));
    assert_eq!(
        rig.call("append", json!({ "path": "a" })).await.status,
        Status::Stopped
    );
    assert!(!rig.workspace().join("a").exists());
    assert!(matches!(
        rig.shown().as_slice(),
        [Live::Asking { .. }, Live::Answered { .. }]
    ));
}

/// A store that can only be read, or only be written.
struct Failing {
    writes: bool,
}

impl Ledger for Failing {
    fn record(&self, _: Option<&str>, _: Event) -> Result<(), LedgerError> {
        if self.writes {
            Err(LedgerError::Failed("The disk is gone.".into()))
        } else {
            Ok(())
        }
    }

    fn show(&self, _: Live) {}

    fn standing(&self) -> Result<Standing, LedgerError> {
        let rules = vec![Rule::allowing(Pattern::Write("/".into()))];
        if self.writes {
            Ok(Standing {
                rules,
                ..Standing::default()
            })
        } else {
            Err(LedgerError::Failed("Damaged.".into()))
        }
    }

    fn remember(&self, _: &[Pattern], _: Lasting) -> Result<(), LedgerError> {
        Ok(())
    }
}

#[tokio::test]
async fn nothing_runs_unrecorded_or_with_unreadable_rules() {
    let mut rig = rig();
    rig.approve_all();
    let call = rig.new_call("append", json!({ "path": "a" }));
    rig.session.ledger = Arc::new(Failing { writes: true });
    assert_eq!(
        rig.registry.call(&rig.session, &call).await,
        Err(LedgerError::Failed("The disk is gone.".into()))
    );
    rig.session.ledger = Arc::new(Failing { writes: false });
    assert_eq!(
        rig.registry.call(&rig.session, &call).await.unwrap().status,
        Status::Denied
    );
    assert!(!rig.workspace().join("a").exists());
}

#[tokio::test]
async fn mistakes_come_back_as_results_that_say_what_to_do() {
    let rig = rig();
    rig.approve_all();
    for (tool, arguments, told) in [
        (
            "apend",
            "{}",
            "There is no tool named `apend`. The nearest are: append, read_output, request_access, echo.",
        ),
        ("append", "{\"path\": ", "not valid JSON"),
        ("append", "[1]", "must be a JSON object"),
        (
            "append",
            "",
            "missing field `path`. It takes: path (required), text, description.",
        ),
        (
            "append",
            r#"{"path": 3}"#,
            "`path`: invalid type: integer `3`, expected a string",
        ),
        (
            "append",
            r#"{"path": "a", "mode": "new"}"#,
            "there is no parameter `mode`",
        ),
        ("append", r#"{"path": "a\u0000"}"#, "NUL"),
        ("echo", r#"{"text": "break"}"#, "internal error"),
    ] {
        let outcome = rig
            .registry
            .call(&rig.session, &Call::from_text("id", tool, arguments))
            .await
            .unwrap();
        assert_eq!(outcome.status, Status::Failed);
        assert!(outcome.text.contains(told), "{}", outcome.text);
    }
    rig.ok(
        "append",
        json!({ "path": "a", "text": null, "description": "To keep it" }),
    )
    .await;
    assert!(
        rig.last_dialog()
            .contains("The model's reason, not checked: To keep it")
    );
}

#[test]
fn a_schema_is_made_from_the_doc_comments() {
    let tools = rig().registry.only(&["files".into()]).unwrap().list();
    let [paging, append] = tools.as_slice() else {
        panic!("{tools:?}")
    };
    assert_eq!(paging.name, "read_output");
    assert_eq!(append.description, "Add text to a file.");
    assert_eq!(append.input_schema["required"], json!(["path"]));
    assert_eq!(
        append.input_schema["properties"]["path"],
        json!({ "type": "string", "description": "Where." })
    );
    assert_eq!(
        append.input_schema["properties"]["text"],
        json!({ "type": "string" })
    );
}

#[tokio::test]
async fn request_access_asks_once_for_a_whole_job() {
    let rig = rig();
    fs::create_dir(rig.home().join("in")).unwrap();
    let request = json!({ "rules": ["write(~/in)", "write(.)", "host(example.com)"] });
    assert_eq!(
        rig.call("request_access", request.clone()).await.status,
        Status::Denied
    );
    assert!(rig.standing().rules.is_empty());

    rig.approve_all();
    rig.ok("request_access", request.clone()).await;
    assert_eq!(rig.questions()[1].choices(), [Lasting::Chat]);
    assert!(rig.last_dialog().contains("Visit and use example.com"));
    rig.ok("request_access", request).await;
    rig.ok("append", json!({ "path": "~/in/a" })).await;
    rig.ok("append", json!({ "path": "b" })).await;
    assert_eq!(rig.questions().len(), 2);
}

#[tokio::test]
async fn request_access_under_auto_leaves_no_rule_behind() {
    let mut rig = rig();
    rig.session.auto = true;
    let outcome = rig
        .call("request_access", json!({ "rules": ["host(127.0.0.1)"] }))
        .await;
    assert!(outcome.text.starts_with("No rule was added"));
    assert!(rig.standing().rules.is_empty());
}

#[tokio::test]
async fn request_access_asks_nothing_for_what_is_allowed_and_gets_nothing_that_is_denied() {
    let rig = rig();
    ["write(~/in)", "run(git *)", "host(example.com)"]
        .into_iter()
        .for_each(|rule| rig.allow(rule));
    rig.deny("write(~/keep)");
    let covered = [
        "read(.)",
        "read(~/in/a)",
        "run(git log *)",
        "host(example.com:8443)",
    ];
    rig.ok("request_access", json!({ "rules": covered })).await;
    assert_eq!(
        rig.call("request_access", json!({ "rules": ["write(~/keep/a)"] }))
            .await
            .status,
        Status::Denied
    );
    assert!(rig.questions().is_empty());
}

#[tokio::test]
async fn what_cannot_be_undone_asks_even_under_a_folder_rule_and_is_said_under_auto() {
    let mut rig = rig();
    rig.allow("write(.)");
    let arguments = json!({ "path": "a", "text": "for good" });
    assert_eq!(
        rig.call("append", arguments.clone()).await.status,
        Status::Denied
    );
    assert!(
        rig.last_dialog()
            .contains("cannot be fully undone: it is too large.")
    );
    assert_eq!(rig.questions()[0].choices(), [Lasting::Once]);

    rig.session.auto = true;
    rig.ok("append", arguments).await;
    assert!(
        matches!(rig.shown().last(), Some(Live::Caution { text, .. }) if text.contains("too large"))
    );
}
