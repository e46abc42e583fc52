//! An MCP client's questions, carried from `deskhand mcp` to the window's native dialog.
//!
//! The socket carries a question one way and the dialog's answer the other. It has no message with
//! which to answer, and it lies among Deskhand's own data, where no tool or sandbox reaches. On
//! Windows it is a named pipe.

#[cfg(windows)]
mod pipe;
#[cfg(unix)]
mod socket;

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_process::program_of;
use deskhand_tool::{Answer, Approver, Item, Question};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

#[cfg(windows)]
use self::pipe::{Listener, connect};
#[cfg(unix)]
use self::socket::{Listener, connect};
use crate::{Folders, calls::CLIENT};

const WINDOW: &str = if cfg!(windows) {
    "deskhand-app.exe"
} else {
    "deskhand-app"
};
const QUESTION_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Relayed {
    version: String,
    asker: Option<String>,
    items: Vec<Item>,
}

/// A socket's path must be short, so on Linux it is reached through the open folder.
pub fn socket_address(data: &Path, name: &str) -> io::Result<(PathBuf, Option<File>)> {
    #[cfg(target_os = "linux")]
    {
        let folder = File::open(data)?;
        let number = std::os::fd::AsRawFd::as_raw_fd(&folder);
        Ok((
            format!("/proc/self/fd/{number}/{name}").into(),
            Some(folder),
        ))
    }
    #[cfg(not(target_os = "linux"))]
    Ok((data.join(name), None))
}

/// Unless another window does so already.
pub(crate) async fn listen(data: PathBuf, approver: Arc<dyn Approver>) -> io::Result<()> {
    if connect(&data).await.is_ok() {
        return Ok(());
    }
    let mut listener = Listener::bind(&data)?;
    loop {
        tokio::spawn(show(listener.accept().await?, approver.clone()));
    }
}

async fn show(stream: impl AsyncRead + AsyncWrite, approver: Arc<dyn Approver>) -> io::Result<()> {
    let (reading, mut writing) = tokio::io::split(stream);
    let mut lines = BufReader::new(reading.take(QUESTION_BYTES)).lines();
    let line = lines.next_line().await?.unwrap_or_default();
    let relayed = serde_json::from_str::<Relayed>(&line).ok();
    let answer = match relayed.filter(|relayed| relayed.version == env!("CARGO_PKG_VERSION")) {
        None => Answer::Unanswered("The window is another version of Deskhand. Restart it.".into()),
        Some(Relayed { asker, items, .. }) => {
            // Whatever it says of itself, it must not pass for one of the user's chats.
            let chat = asker
                .filter(|asker| asker.starts_with(CLIENT))
                .or(Some(CLIENT.into()));
            let question = Question { chat, items };
            tokio::select! {
                answer = approver.ask(&question) => answer,
                _ = lines.next_line() => return Ok(()),
            }
        }
    };
    writing
        .write_all(format!("{}\n", serde_json::to_string(&answer)?).as_bytes())
        .await
}

/// `None` if no window is open. Dropping the future closes the dialog.
pub async fn ask_the_window(question: &Question) -> Option<Answer> {
    let (mut stream, peer) = connect(&Folders::find().ok()?.data).await.ok()?;
    peer.filter(|peer| is_the_window(*peer))?;
    let asking = async {
        let relayed = Relayed {
            version: env!("CARGO_PKG_VERSION").into(),
            asker: question.chat.clone(),
            items: question.items.clone(),
        };
        stream
            .write_all(format!("{}\n", serde_json::to_string(&relayed).ok()?).as_bytes())
            .await
            .ok()?;
        let line = BufReader::new(&mut stream)
            .lines()
            .next_line()
            .await
            .ok()??;
        serde_json::from_str(&line).ok()
    };
    Some(
        asking
            .await
            .unwrap_or_else(|| Answer::Unanswered("The window gave no answer.".into())),
    )
}

/// Only the window that was installed with this program may say yes, not whatever listens there.
fn is_the_window(process: u32) -> bool {
    let (theirs, own) = (program_of(process), program_of(std::process::id()));
    theirs.is_some() && theirs == own.map(|own| own.with_file_name(WINDOW))
}
