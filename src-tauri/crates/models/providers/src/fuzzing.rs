//! The stream decoders without a server, for the fuzzer.

use deskhand_agent::Answer;
use deskhand_protocol::Live;
use tokio::io::AsyncRead;

use crate::{Provider, events::Events};

/// `None` for a stream that is refused.
pub async fn decode(
    provider: &Provider,
    bytes: impl AsyncRead + Unpin,
    show: &dyn Fn(Live),
) -> Option<Answer> {
    let silence = std::time::Duration::from_secs(60);
    let mut events = Events::new(bytes, silence, provider.wire.streams_lines());
    let mut decoder = provider.wire.decoder();
    while let Some(data) = events.next().await.ok()? {
        if let Some(answer) = decoder.feed(&data, show).ok()? {
            return Some(answer);
        }
    }
    decoder.end()
}
