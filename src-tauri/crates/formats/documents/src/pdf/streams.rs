//! A trial unpacking of a page's content. The library unpacks any amount, and takes what it can
//! from a broken stream without a word.

use std::io::{self, Read};

use flate2::read::ZlibDecoder;
use hayro::hayro_syntax::{
    Filter,
    object::{Array, Stream},
    page::Page,
};

use crate::child::Failure;

/// Takes what the page unpacks to from `room`.
pub(super) fn are_corrupt(page: &Page, room: &mut u64) -> Result<bool, Failure> {
    let single = page.raw().get::<Stream>(b"Contents".as_slice());
    let several = page.raw().get::<Array>(b"Contents".as_slice());
    let streams = single
        .into_iter()
        .chain(several.iter().flat_map(|all| all.iter::<Stream>()));
    let mut are_corrupt = false;
    for stream in streams {
        let packed = stream.raw_data();
        if packed.is_empty() || !matches!(stream.filters().first(), Some(Filter::FlateDecode)) {
            continue;
        }
        let mut unpacked = ZlibDecoder::new(&*packed).take(*room + 1);
        are_corrupt |= io::copy(&mut unpacked, &mut io::sink()).is_err();
        *room = unpacked
            .limit()
            .checked_sub(1)
            .ok_or_else(Failure::unpacks_too_large)?;
    }
    Ok(are_corrupt)
}
