//! `deskhand undo`.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_assistant::{Assistant, Direction, Error};
use deskhand_protocol::FileChange;
use deskhand_tool::visible;

use crate::{Exit, input, output};

pub async fn undo(
    assistant: &Arc<Assistant>,
    workspace: &Path,
    path: Option<&Path>,
    keep: &[PathBuf],
    redo: bool,
    json: bool,
) -> Result<Exit, Error> {
    let (direction, verb) = match redo {
        true => (Direction::Redo, "Redid"),
        false => (Direction::Undo, "Undid"),
    };
    let choose = async |files: &[FileChange]| match !json && io::stdin().is_terminal() {
        true => ask_which_to_keep(files).await,
        false => Ok(Vec::new()),
    };
    let (report, left_out) = assistant
        .revert_latest(direction, workspace, path, keep, choose)
        .await?;
    if json {
        output::json(&report)?;
    } else {
        report
            .restored
            .iter()
            .for_each(|path| output::line(&format!("{verb} the change to {}", visible(path))));
        report.kept.iter().for_each(|file| {
            output::line(&format!("Kept {}: {}", visible(&file.path), file.reason))
        });
    }
    for words in left_out.iter().filter(|_| !redo) {
        output::note(&format!("Not covered: {}", visible(words)));
    }
    Ok(if report.kept.is_empty() {
        Exit::Done
    } else {
        Exit::Failed
    })
}

async fn ask_which_to_keep(files: &[FileChange]) -> Result<Vec<String>, Error> {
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
