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
use deskhand_tool::{Answer, Approver, Item, PasswordAnswer, PasswordQuestion, Question};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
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
    /// Instead of the items.
    password: Option<PasswordQuestion>,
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
    let answering = async {
        let Some(relayed) = relayed.filter(|it| it.version == env!("CARGO_PKG_VERSION")) else {
            // Both kinds of answer spell this alike.
            let why = "The window is another version of Deskhand. Restart it.";
            return serde_json::to_string(&Answer::Unanswered(why.into()));
        };
        // Whatever it says of itself, it must not pass for one of the user's chats.
        let asker = relayed.asker.filter(|asker| asker.starts_with(CLIENT));
        let chat = asker.unwrap_or(CLIENT.into());
        match relayed.password {
            Some(question) => {
                let question = PasswordQuestion { chat, ..question };
                serde_json::to_string(&approver.ask_password(&question).await)
            }
            None => {
                let (chat, items) = (Some(chat), relayed.items);
                serde_json::to_string(&approver.ask(&Question { chat, items }).await)
            }
        }
    };
    tokio::select! {
        answer = answering => writing.write_all(format!("{}\n", answer?).as_bytes()).await,
        _ = lines.next_line() => Ok(()),
    }
}

/// `None` if no window is open. Dropping the future closes the dialog.
pub async fn ask_the_window(question: &Question) -> Option<Answer> {
    let (asker, items) = (question.chat.clone(), question.items.clone());
    Some((relay(asker, items, None).await?).unwrap_or_else(Answer::Unanswered))
}

/// As [`ask_the_window`].
pub async fn ask_the_window_for_password(question: &PasswordQuestion) -> Option<PasswordAnswer> {
    let answer = relay(
        Some(question.chat.clone()),
        Vec::new(),
        Some(question.clone()),
    );
    Some(answer.await?.unwrap_or_else(PasswordAnswer::Unanswered))
}

async fn relay<T: DeserializeOwned>(
    asker: Option<String>,
    items: Vec<Item>,
    password: Option<PasswordQuestion>,
) -> Option<Result<T, String>> {
    let (mut stream, peer) = connect(&Folders::find().ok()?.data).await.ok()?;
    peer.filter(|peer| is_the_window(*peer))?;
    let asking = async {
        let relayed = Relayed {
            version: env!("CARGO_PKG_VERSION").into(),
            asker,
            items,
            password,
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
    Some((asking.await).ok_or_else(|| "The window gave no answer.".into()))
}

/// Only the window that was installed with this program may say yes, not whatever listens there.
fn is_the_window(process: u32) -> bool {
    let (theirs, own) = (program_of(process), program_of(std::process::id()));
    theirs.is_some() && theirs == own.map(|own| own.with_file_name(WINDOW))
}
