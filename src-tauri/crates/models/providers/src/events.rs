//! Server-sent events, or one event a line, over a line splitter.
//!
//! The SSE crates drop the `error:` lines of older llama.cpp builds, and a last event that no blank
//! line follows.

use std::time::Duration;

use futures::StreamExt;
use tokio::io::AsyncRead;
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};

use crate::{failure::Failure, limits::MODEL_ANSWER_BYTES};

pub(crate) struct Events<R> {
    lines: FramedRead<R, LinesCodec>,
    silence: Duration,
    bare: bool,
}

impl<R: AsyncRead + Unpin> Events<R> {
    pub fn new(bytes: R, silence: Duration, bare: bool) -> Self {
        Self {
            lines: FramedRead::new(bytes, LinesCodec::new_with_max_length(MODEL_ANSWER_BYTES)),
            silence,
            bare,
        }
    }

    /// The next event's data, or `None` at the end of the stream.
    pub async fn next(&mut self) -> Result<Option<String>, Failure> {
        let mut data = String::new();
        loop {
            let line = tokio::time::timeout(self.silence, self.lines.next())
                .await
                .map_err(|_| Failure::silent(self.silence))?;
            let line = line.transpose().map_err(|error| match error {
                LinesCodecError::MaxLineLengthExceeded => Failure::too_large(),
                LinesCodecError::Io(_) => Failure::broken_off(),
            });
            let Some(line) = line? else {
                return Ok(Some(data).filter(|data| !data.is_empty()));
            };
            if self.bare && !line.trim().is_empty() {
                return Ok(Some(line));
            }
            match line.trim_start_matches('\u{FEFF}').split_once(':') {
                Some(("data", value)) if data.len() + value.len() > MODEL_ANSWER_BYTES => {
                    return Err(Failure::too_large());
                }
                Some(("data", value)) => {
                    data += if data.is_empty() { "" } else { "\n" };
                    data += value.trim_start();
                }
                Some(("error", value)) => return Err(Failure::reported(None, value)),
                None if line.is_empty() && !data.is_empty() => return Ok(Some(data)),
                _ => {}
            }
        }
    }
}
