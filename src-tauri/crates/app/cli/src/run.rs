//! `deskhand run`.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    pin::pin,
};

use deskhand_assistant::{
    Assistant, Result, Signal, asked_to_end,
    trusted::{CreateChat, GetChat, SetAgent, SetPreset, SetWorkspace, StartTurn, Steer},
};
use deskhand_protocol::{
    Ending,
    request::{DeleteChat, ListDeclarations, Pause, Proceed, Stop},
};

use crate::{Exit, args::Run, input, output, spending, terminal::Terminal};

pub async fn run(
    api: &Assistant,
    terminal: &Terminal,
    args: Run,
    workspace: Option<PathBuf>,
) -> Result<Exit> {
    let message = args.prompt.as_deref().map(input::or_stdin).transpose()?;
    let chat = match (&args.chat, workspace) {
        (Some(chat), Some(folder)) => api.call(SetWorkspace::new(chat, folder)).await?.id,
        (Some(chat), None) => chat.clone(),
        (None, _) => api.call(CreateChat {}).await?.id,
    };
    let result = converse(api, terminal, &chat, &args, message).await;
    if args.chat.is_none() && api.call(GetChat::new(&chat)).await?.entries.is_empty() {
        api.call(DeleteChat::new(&chat)).await?;
    }
    let ending = result?;
    if ending == Ending::Done {
        return Ok(Exit::Done);
    }
    output::note(&format!("To continue, run it again with --chat {chat}"));
    Ok(Exit::Failed)
}

async fn converse(
    api: &Assistant,
    terminal: &Terminal,
    chat: &str,
    args: &Run,
    message: Option<String>,
) -> Result<Ending> {
    if let Some(agent) = &args.agent {
        api.call(SetAgent::new(chat, agent)).await?;
    }
    if let Some(preset) = args.preset {
        api.call(SetPreset::new(chat, preset)).await?;
    }
    terminal.follow(chat, api.call(ListDeclarations {}).await?);
    let mut talk = Talk {
        api,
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
    api: &'a Assistant,
    chat: &'a str,
    go_on: bool,
    /// Typed as the turn was ending, so it begins the next.
    too_late: Option<String>,
}

impl Talk<'_> {
    async fn turn(&mut self, message: Option<String>) -> Result<Ending> {
        let (api, chat) = (self.api, self.chat);
        let mut running = api.call(StartTurn::new(chat, message)).await?;
        // The lines of a pipe are all there at once, and each is meant as a turn of its own.
        let mut listening = self.go_on && io::stdin().is_terminal();
        let mut signal = pin!(asked_to_end());
        let ended = loop {
            tokio::select! {
                ended = &mut running => break ended,
                line = input::message(), if listening => listening = self.heed(line).await?,
                signal = &mut signal => {
                    self.go_on &= signal == Signal::Interrupt;
                    api.call(Stop::new(chat)).await?;
                    break running.await;
                }
            }
        };
        let ending = ended??;
        let entries = api.call(GetChat::new(chat)).await?.entries;
        if let Some(spent) = spending::of_latest_turn(&entries) {
            output::note(&spent);
        }
        Ok(ending)
    }

    /// A line typed during a turn. Says whether to read another.
    async fn heed(&mut self, line: Option<String>) -> Result<bool> {
        let (api, chat) = (self.api, self.chat);
        let text = line.as_deref().unwrap_or("/go");
        match text.trim() {
            "" => {}
            "/pause" => {
                api.call(Pause::new(chat)).await?;
                output::note("Pausing.");
            }
            "/step" => api.call(Proceed::new(chat, true)).await?,
            "/go" => api.call(Proceed::new(chat, false)).await?,
            _ => self.too_late = api.call(Steer::new(chat, text)).await?,
        }
        Ok(line.is_some() && self.too_late.is_none())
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
