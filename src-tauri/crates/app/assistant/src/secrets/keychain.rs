//! The system keychain. Its errors are the reason alone, for the caller to put into a sentence.

use std::time::Duration;

use keyring::{Entry, Error::NoEntry};
use tokio::{sync::oneshot, time::timeout};

use crate::{Error, Result};

/// Long enough to type the password of a locked keychain.
const TIMEOUT: Duration = Duration::from_secs(60);
const BRIEFLY: Duration = Duration::from_secs(5);
pub(super) const REMEDY: &str = match cfg!(target_os = "linux") {
    true => "Unlock or install one, such as GNOME Keyring",
    false => "Unlock it and let Deskhand use it",
};

/// On a thread of its own: the call blocks on the desktop bus, and must not hold up quitting.
pub async fn with<T: Send + 'static>(
    name: String,
    work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T, String> {
    let (done, result) = oneshot::channel();
    let run = move || Entry::new("deskhand", &name).and_then(work);
    std::thread::spawn(move || done.send(run()).is_ok());
    match timeout(TIMEOUT, result).await {
        Ok(Ok(result)) => result.map_err(|error| error.to_string()),
        _ => Err("it did not answer".into()),
    }
}

/// For work that nobody asked for, and that a silent keychain must not hold up.
pub async fn briefly<T>(work: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    let answer = timeout(BRIEFLY, work).await;
    answer.unwrap_or_else(|_| Err("it did not answer".into()))
}

pub async fn read(name: String) -> Result<Option<String>, String> {
    let read = |entry: Entry| match entry.get_password() {
        Err(NoEntry) => Ok(None),
        result => result.map(Some),
    };
    with(name, read).await
}

/// `what` is the user's word for it.
pub async fn remove(name: String, what: &str) -> Result<()> {
    let remove = |entry: Entry| match entry.delete_credential() {
        Err(NoEntry) => Ok(()),
        result => result,
    };
    with(name, remove).await.map_err(|why| {
        Error::failed(format!(
            "The {what} was not removed ({why}). Unlock the keychain, then try again."
        ))
    })
}

pub async fn try_it() -> Result<String, String> {
    let round_trip = |entry: Entry| {
        entry.set_password("a test")?;
        let read = entry.get_password();
        entry.delete_credential().and(read)
    };
    let why = match with("doctor".into(), round_trip).await {
        Ok(read) if read == "a test" => return Ok("It kept a test entry, and forgot it.".into()),
        Ok(_) => "it gave back something else".into(),
        Err(why) => why,
    };
    Err(format!(
        "The system keychain is missing or locked ({why}). {REMEDY}, or give keys in the environment."
    ))
}
