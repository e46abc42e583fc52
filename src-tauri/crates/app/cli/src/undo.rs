//! `deskhand undo`.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use deskhand_assistant::{Assistant, Direction, Error, Result, trusted::FindLatestChange};
use deskhand_protocol::{
    FileChange, UndoReport,
    request::{Redo, Undo},
};
use deskhand_tool::visible;

use crate::{Exit, input, output};

pub async fn undo(
    api: &Assistant,
    workspace: &Path,
    path: Option<PathBuf>,
    keep: Vec<PathBuf>,
    redo: bool,
    json: bool,
) -> Result<Exit> {
    let (direction, verb) = match redo {
        true => (Direction::Redo, "Redid"),
        false => (Direction::Undo, "Undid"),
    };
    let request = FindLatestChange::new(direction, workspace, path, keep);
    let latest = api.call(request).await?;
    let (chat, scope, mut keep) = (latest.chat, latest.scope, latest.keep);
    let can_ask = !json && io::stdin().is_terminal();
    if !redo && can_ask && keep.is_empty() && !latest.uncertain.is_empty() {
        keep = ask_which_to_keep(&latest.uncertain).await?;
    }
    let keeps_nothing = keep.is_empty();
    let report = match direction {
        Direction::Undo => api.call(Undo { chat, scope, keep }).await?,
        Direction::Redo => api.call(Redo { chat, scope }).await?,
    };
    if report == UndoReport::default() && keeps_nothing {
        return Err(Error::failed(
            "This changed nothing, because another window or command line has just done the same.",
        ));
    }
    output::print(&report, json, |UndoReport { restored, kept }| {
        let restored = (restored.iter()).map(|it| format!("{verb} the change to {}", visible(it)));
        let kept = (kept.iter()).map(|it| format!("Kept {}: {}", visible(&it.path), it.reason));
        restored.chain(kept).collect()
    })?;
    for words in latest.left_out.iter().filter(|_| !redo) {
        output::note(&format!("Not covered: {}", visible(words)));
    }
    Ok(Exit::done_if(report.kept.is_empty()))
}

async fn ask_which_to_keep(files: &[FileChange]) -> Result<Vec<String>> {
    let show = || {
        output::note(
            "These changed while a command ran, and Deskhand could not see who changed them:",
        );
        for (number, file) in (1..).zip(files) {
            output::note(&format!("  {number}. {}", visible(&file.path)));
        }
        output::aside(
            "Type the numbers of any that are to stay as they are, or Enter to undo all: ",
        );
    };
    let typed = input::answer(show).await;
    let typed =
        typed.ok_or_else(|| Error::failed("Nothing was undone, because the input ended."))?;
    let chosen = |word: &str| {
        let file = word
            .parse::<usize>()
            .ok()
            .and_then(|number| files.get(number.checked_sub(1)?));
        let unknown = || {
            Error::failed(format!(
                "Nothing was undone: “{}” is not in the list.",
                visible(word)
            ))
        };
        file.map(|file| file.path.clone()).ok_or_else(unknown)
    };
    typed
        .split([' ', ','])
        .filter(|word| !word.is_empty())
        .map(chosen)
        .collect()
}
