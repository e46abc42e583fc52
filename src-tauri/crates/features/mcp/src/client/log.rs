//! The end of a server's stderr. Output there is no failure, but it must be read or the server blocks.

use std::sync::Mutex;

use deskhand_redact::{Context, Redactor};
use deskhand_tool::lock;
use tokio::io::{AsyncRead, AsyncReadExt};

const BYTES: usize = 32 * 1024;

#[derive(Default)]
pub struct Log {
    bytes: Mutex<Vec<u8>>,
    /// Those that the server was given.
    pub keys: Redactor,
}

impl Log {
    pub fn clear(&self) {
        lock(&self.bytes).clear();
    }

    pub async fn follow(&self, mut stderr: impl AsyncRead + Unpin) {
        let mut chunk = vec![0; 8192];
        while let Ok(count @ 1..) = stderr.read(&mut chunk).await {
            let mut bytes = lock(&self.bytes);
            bytes.extend(&chunk[..count]);
            let excess = bytes.len().saturating_sub(BYTES);
            bytes.drain(..excess);
        }
    }

    pub fn text(&self) -> String {
        let bytes = lock(&self.bytes);
        self.keys
            .redacted(&String::from_utf8_lossy(&bytes), Context::Anywhere)
    }

    /// Its last words, for an error.
    pub fn ending(&self) -> String {
        let text = self.text();
        let text = text.trim_end();
        match &text[text.ceil_char_boundary(text.len().saturating_sub(600))..] {
            "" => String::new(),
            end => format!(" It last wrote:\n{end}"),
        }
    }
}
