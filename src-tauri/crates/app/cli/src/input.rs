//! Lines of stdin. One is an answer while a question is open, and otherwise a message.

use std::{
    io::{self, Read},
    pin::pin,
    sync::{Mutex, MutexGuard, OnceLock},
    thread,
};

use deskhand_assistant::{Error, Result, asked_to_end};
use deskhand_tool::lock;
use tokio::sync::{self, mpsc, oneshot};

use crate::{console, output};

/// The open question's way to get its answer. It is `Err` once the input has ended.
type Asker = Result<Option<oneshot::Sender<String>>, ()>;

fn asker() -> MutexGuard<'static, Asker> {
    static ASKER: Mutex<Asker> = Mutex::new(Ok(None));
    lock(&ASKER)
}

fn messages() -> &'static sync::Mutex<mpsc::UnboundedReceiver<String>> {
    static MESSAGES: OnceLock<sync::Mutex<mpsc::UnboundedReceiver<String>>> = OnceLock::new();
    MESSAGES.get_or_init(|| {
        let (sender, receiver) = mpsc::unbounded_channel();
        thread::spawn(move || {
            for line in io::stdin().lines().map_while(Result::ok) {
                let unanswered = match asker().as_mut().ok().and_then(Option::take) {
                    Some(asker) => asker.send(line).err(),
                    None => Some(line),
                };
                let _ = unanswered.map(|line| sender.send(line));
            }
            *asker() = Err(());
        });
        sync::Mutex::new(receiver)
    })
}

/// `None` at the end of the input. Dropping the future loses no line.
pub async fn message() -> Option<String> {
    messages().lock().await.recv().await
}

/// Shows a question, and gives the next line. What was typed before is no answer to it.
pub async fn answer(show: impl FnOnce()) -> Option<String> {
    static ONE_AT_A_TIME: sync::Mutex<()> = sync::Mutex::const_new(());
    let _turn = ONE_AT_A_TIME.lock().await;
    console::discard_typed();
    let (answer, answered) = oneshot::channel();
    *asker().as_mut().ok()? = Some(answer);
    messages();
    show();
    answered.await.ok()
}

/// While it lasts, the terminal does not show what is typed.
struct Unseen;

impl Unseen {
    fn begin() -> Self {
        console::set_echo(false);
        Self
    }
}

impl Drop for Unseen {
    fn drop(&mut self) {
        // Half of a password must not become the next message, or the shell's next command.
        console::discard_typed();
        console::set_echo(true);
        output::note("");
    }
}

pub async fn unseen_answer(show: impl FnOnce()) -> Option<String> {
    let _unseen = Unseen::begin();
    answer(show).await
}

pub async fn unseen_line() -> Option<String> {
    let _unseen = Unseen::begin();
    tokio::select! {
        line = message() => line,
        _ = asked_to_end() => None,
    }
}

/// The argument, or all of stdin if it is `-`.
pub fn or_stdin(argument: &str) -> Result<String> {
    if argument != "-" {
        return Ok(argument.to_owned());
    }
    let mut text = String::new();
    io::stdin()
        .read_to_string(&mut text)
        .map_err(|error| Error::Usage(format!("stdin cannot be read as UTF-8 text: {error}")))?;
    Ok(text.trim_start_matches('\u{FEFF}').to_owned())
}

/// At Ctrl+C it does `stop`, and then waits for the work to end.
pub async fn interruptible<T>(work: impl Future<Output = T>, stop: impl Future) -> T {
    let mut work = pin!(work);
    tokio::select! {
        done = &mut work => return done,
        _ = asked_to_end() => stop.await,
    };
    work.await
}
