#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    /// Ctrl+C.
    Interrupt,
    Terminate,
}

pub async fn asked_to_end() -> Signal {
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => Signal::Interrupt,
        () = terminated() => Signal::Terminate,
    }
}

async fn terminated() {
    #[cfg(unix)]
    if let Ok(mut signal) =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        signal.recv().await;
        return;
    }
    // The console's window is being closed.
    #[cfg(windows)]
    if let Ok(mut signal) = tokio::signal::windows::ctrl_close() {
        signal.recv().await;
        return;
    }
    std::future::pending().await
}
