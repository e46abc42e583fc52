//! A provider's stream, after a line with the provider's id. It reads the same however it is cut.

use std::{cell::RefCell, io, sync::LazyLock};

use deskhand_protocol::Live;
use deskhand_providers::{Provider, fuzzing::decode};
use tokio::runtime::{Builder, Runtime};
use tokio_util::io::StreamReader;

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_time().build().unwrap());

pub fn check(input: &[u8]) -> bool {
    let mut parts = input.splitn(2, |byte| *byte == b'\n');
    let id = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let (Ok(provider), Some(stream)) = (Provider::named(&id), parts.next()) else {
        return false;
    };
    let read = |size: usize| {
        let chunks = futures::stream::iter(stream.chunks(size).map(io::Result::Ok));
        let shown = RefCell::new(String::new());
        let show = |live| {
            if let Live::Text { delta } = live {
                shown.borrow_mut().push_str(&delta);
            }
        };
        let answer = RUNTIME.block_on(decode(provider, StreamReader::new(chunks), &show));
        (answer, shown.into_inner())
    };
    let whole = read(usize::MAX);
    assert_eq!(whole, read(1 + stream.len() % 23));
    whole.0.is_some()
}
