//! Sharing work and state between threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::ToolError;

/// Goes on after a panic elsewhere: no state behind our locks is left half-changed by one, and it is
/// no reason to leave keys held down or programs running.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps work on the disk off the async workers.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    let ended = tokio::task::spawn_blocking(work).await;
    ended.map_err(|error| ToolError::failed(format!("The tool ended unexpectedly: {error}.")))?
}
