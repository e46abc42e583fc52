//! `deskhand run`.

use std::{
    io::{self, IsTerminal, Read},
    path::PathBuf,
    pin::pin,
    sync::Arc,
};

use deskhand_assistant::{Assistant, Error, Signal, asked_to_end};
use deskhand_protocol::Ending;

use crate::{Exit, args::Run, input, output, spending, terminal::Terminal};

pub async fn run(
    assistant: &Arc<Assistant>,
    terminal: &Terminal,
    args: Run,
    workspace: Option<PathBuf>,
) -> Result<Exit, Error> {
    let message = args.prompt.as_deref().map(or_stdin).transpose()?;
    let chat = match (&args.chat, workspace) {
        (Some(chat), Some(workspace)) => assistant.set_workspace(chat, &workspace)?.id,
        (Some(chat), None) => chat.clone(),
        (None, _) => assistant.create_chat()?.id,
    };
    let result = converse(assistant, terminal, &chat, &args, message).await;
    if args.chat.is_none() && assistant.chat(&chat)?.entries.is_empty() {
        assistant.delete_chat(&chat).await?;
    }
    let ending = result?;
    if ending == Ending::Done {
        return Ok(Exit::Done);
    }
    output::note(&format!("To continue, run it again with --chat {chat}"));
    Ok(Exit::Failed)
}

async fn converse(
    assistant: &Arc<Assistant>,
    terminal: &Terminal,
    chat: &str,
    args: &Run,
    message: Option<String>,
) -> Result<Ending, Error> {
    if let Some(agent) = &args.agent {
        assistant.set_agent(chat, agent)?;
    }
    if let Some(preset) = args.preset {
        assistant.set_preset(chat, preset.into())?;
    }
    terminal.follow(chat);
    let mut talk = Talk {
        assistant,
        chat,
        go_on: args.interactive,
        too_late: None,
    };
    let mut ending = Ending::Done;
    if message.is_some() || !args.interactive {
        ending = talk.turn(message).await?;
    }
    while talk.go_on {
        let text = match talk.too_late.take() {
            Some(text) => Some(text),
            None => next_message().await,
        };
        let Some(text) = text else { break };
        ending = talk.turn(Some(text)).await?;
    }
    Ok(ending)
}

struct Talk<'a> {
    assistant: &'a Arc<Assistant>,
    chat: &'a str,
    go_on: bool,
    /// Typed as the turn was ending, so it begins the next.
    too_late: Option<String>,
}

impl Talk<'_> {
    async fn turn(&mut self, message: Option<String>) -> Result<Ending, Error> {
        let mut running = self.assistant.start_turn(self.chat, message).await?;
        // The lines of a pipe are all there at once, and each is meant as a turn of its own.
        let mut listening = self.go_on && io::stdin().is_terminal();
        let mut signal = pin!(asked_to_end());
        let ended = loop {
            tokio::select! {
                ended = &mut running => break ended,
                line = input::message(), if listening => listening = self.heed(line).await,
                signal = &mut signal => {
                    self.go_on &= signal == Signal::Interrupt;
                    self.assistant.stop(self.chat);
                    break running.await;
                }
            }
        };
        let ending = ended.map_err(Error::failed)??;
        if let Some(spent) = spending::of_latest_turn(&self.assistant.chat(self.chat)?.entries) {
            output::note(&spent);
        }
        Ok(ending)
    }

    /// A line typed during a turn. Says whether to read another.
    async fn heed(&mut self, line: Option<String>) -> bool {
        let control = self.assistant.control(self.chat).unwrap_or_default();
        let Some(line) = line else {
            control.resume();
            return false;
        };
        match line.trim() {
            "" => {}
            "/pause" => {
                control.pause();
                output::note("Pausing.");
            }
            "/step" => control.step(),
            "/go" => control.resume(),
            _ => self.too_late = self.assistant.steer(self.chat, line).await,
        }
        self.too_late.is_none()
    }
}

async fn next_message() -> Option<String> {
    loop {
        output::aside("> ");
        let text = tokio::select! {
            text = input::message() => text?,
            _ = asked_to_end() => return None,
        };
        if !text.trim().is_empty() {
            return Some(text);
        }
    }
}

/// The argument, or all of stdin if it is `-`.
pub fn or_stdin(argument: &str) -> Result<String, Error> {
    if argument != "-" {
        return Ok(argument.to_owned());
    }
    let mut text = String::new();
    io::stdin()
        .read_to_string(&mut text)
        .map_err(|error| Error::Usage(format!("stdin cannot be read as UTF-8 text: {error}")))?;
    Ok(text.trim_start_matches('\u{FEFF}').to_owned())
}
