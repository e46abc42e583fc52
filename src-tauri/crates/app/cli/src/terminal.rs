//! The command line as a front end.

use std::{
    io::{self, IsTerminal},
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use async_trait::async_trait;
use deskhand_assistant::{Alert, Alerts, ByNotification, FrontEnd};
use deskhand_protocol::{Ending, Entry, Event, Live, ToolInfo, Update};
use deskhand_tool::{
    Answer, Approver, PasswordAnswer, PasswordQuestion, Question, ToolError, lock,
};

use crate::{args::Command, output, prompt, transcript::Nesting};

pub struct Terminal {
    mode: Mode,
    can_ask: bool,
    /// It serves an MCP client, whose questions go to the window.
    relays: bool,
    chat: OnceLock<String>,
    mid_line: AtomicBool,
    /// There was a question, and nobody to ask.
    pub went_unasked: AtomicBool,
    /// More messages may follow on stdin.
    interactive: bool,
    shown: Mutex<Shown>,
}

#[derive(Default)]
struct Shown {
    nesting: Nesting,
    /// Held back from a pipe until it is sure to be the answer: a check may yet refuse it.
    answer: Option<String>,
    step: String,
}

#[derive(PartialEq)]
enum Mode {
    Quiet,
    JsonLines,
    /// A routine's steps, and the model's work only where it takes over.
    Steps,
    /// Replies stream to a person. A pipe gets the last one alone, as that is the answer.
    Progress {
        streaming: bool,
    },
}

impl Terminal {
    pub fn new(command: &Command) -> Self {
        let mode = match command {
            Command::Run(run) if run.json => Mode::JsonLines,
            Command::Run(_) => Mode::Progress {
                streaming: io::stdout().is_terminal(),
            },
            Command::Routine(_) => Mode::Steps,
            _ => Mode::Quiet,
        };
        // An MCP client's stdin carries the protocol, and must never answer a question.
        let relays = matches!(command, Command::Mcp { .. });
        let can_ask = !relays && io::stdin().is_terminal() && io::stderr().is_terminal();
        Self {
            mode,
            can_ask,
            relays,
            chat: OnceLock::new(),
            mid_line: AtomicBool::new(false),
            went_unasked: AtomicBool::new(false),
            interactive: matches!(command, Command::Run(run) if run.interactive),
            shown: Mutex::default(),
        }
    }

    /// Only this chat is shown, not one that is being recovered.
    pub fn follow(&self, chat: &str, tools: Vec<ToolInfo>) {
        lock(&self.shown).nesting = Nesting::new(tools);
        let _ = self.chat.set(chat.to_owned());
    }

    fn end_line(&self) {
        if self.mid_line.swap(false, Ordering::Relaxed) {
            output::put("\n");
        }
    }

    fn progress(&self, update: Update, streaming: bool) {
        let live = match update {
            Update::Live { live, .. } => live,
            Update::Entry { entry, .. } => return self.entry(*entry, streaming),
            _ => return,
        };
        let note = match live {
            Live::Text { delta } if streaming => {
                let is_mid_line = !delta.ends_with('\n');
                self.mid_line.store(is_mid_line, Ordering::Relaxed);
                return output::put(&delta);
            }
            // Reading that takes one batch is over before anyone could wonder.
            Live::Preparing { text } if streaming && !text.is_empty() && !text.ends_with(" 0%") => {
                return output::note(&text);
            }
            Live::Retrying { reason, wait_ms } => match wait_ms {
                0 => format!("{reason} Trying again."),
                _ => format!("{reason} Trying again in {:.1} s.", wait_ms as f64 / 1000.0),
            },
            Live::Paused { paused: true } => {
                "Paused. /step takes one step, and /go goes on.".into()
            }
            Live::Queued { .. } => "The next step reads it.".into(),
            _ => return,
        };
        self.end_line();
        output::note(&note);
    }

    fn step(&self, update: &Update) {
        if let Update::Live {
            live: Live::Progress { call, text },
            ..
        } = update
            && call.ends_with('_')
        {
            let mut shown = lock(&self.shown);
            // A step is announced as it begins to wait, and again as it acts.
            if std::mem::replace(&mut shown.step, text.clone()) != *text {
                output::note(text);
            }
        }
    }

    fn entry(&self, entry: Entry, streaming: bool) {
        self.end_line();
        let mut shown = lock(&self.shown);
        let progress = shown.nesting.progress(&entry);
        match entry.event {
            Event::AssistantMessage(reply) if entry.parent.is_none() && !streaming => {
                shown
                    .answer
                    .take()
                    .inspect(|superseded| output::note(superseded));
                let text = Some(reply.text).filter(|text| !text.trim().is_empty());
                match reply.calls.is_empty() {
                    true => shown.answer = text,
                    false => text.iter().for_each(|text| output::note(text.trim())),
                }
            }
            Event::Rejected { .. } if entry.parent.is_none() => shown.answer = None,
            Event::TurnEnded { ending } => match (shown.answer.take(), ending) {
                (Some(answer), Ending::Done) => output::line(&answer),
                (Some(unfinished), _) => output::note(&unfinished),
                (None, _) => {}
            },
            _ => {}
        }
        progress.iter().for_each(|text| output::note(text));
    }
}

#[async_trait]
impl FrontEnd for Terminal {
    async fn ask_in_words(&self, question: &str, options: &[String]) -> Result<String, ToolError> {
        let answer = match self.can_ask || self.interactive {
            true => prompt::in_words(question, options, self.can_ask).await,
            false => None,
        };
        answer.ok_or_else(|| {
            ToolError::unavailable(
                "Nobody is there to answer. Choose what seems best, and say so in your answer.",
            )
        })
    }

    fn update(&self, update: Update) {
        if let Update::Live {
            live: Live::Caution { text, .. } | Live::DiskFull { text },
            ..
        } = &update
        {
            output::note(text);
        }
        let (Update::Entry { chat, .. } | Update::Live { chat, .. }) = &update else {
            return;
        };
        match self.mode {
            // Its chat is made and begun at once, too soon to be told of.
            Mode::Steps if self.chat.get().is_none() => self.step(&update),
            _ if self.chat.get() != Some(chat) => {}
            Mode::Quiet => {}
            Mode::Steps => self.progress(update, false),
            Mode::JsonLines => drop(output::json(&update)),
            Mode::Progress { streaming } => self.progress(update, streaming),
        }
    }
}

#[async_trait]
impl Approver for Terminal {
    async fn ask(&self, question: &Question) -> Answer {
        if self.can_ask {
            return prompt::ask(question).await;
        }
        if self.relays
            && let Some(answer) = deskhand_assistant::ask_the_window(question).await
        {
            return answer;
        }
        self.went_unasked.store(true, Ordering::Relaxed);
        match prompt::nobody_to_ask(question) {
            Answer::Unanswered(why) if self.relays => Answer::Unanswered(format!(
                "{why} While Deskhand's window is open, it asks there."
            )),
            answer => answer,
        }
    }

    async fn ask_password(&self, question: &PasswordQuestion) -> PasswordAnswer {
        if self.can_ask {
            self.end_line();
            let login = prompt::login(question).await;
            return login.map_or(PasswordAnswer::Cancelled, PasswordAnswer::Given);
        }
        if self.relays
            && let Some(answer) = deskhand_assistant::ask_the_window_for_password(question).await
        {
            return answer;
        }
        self.went_unasked.store(true, Ordering::Relaxed);
        PasswordAnswer::nobody_to_ask(question)
    }
}

#[async_trait]
impl Alerts for Terminal {
    async fn show(&self, alert: &Alert) -> Result<Option<usize>, ToolError> {
        if self.can_ask {
            Ok(prompt::alert(alert).await)
        } else {
            ByNotification.show(alert).await
        }
    }
}
