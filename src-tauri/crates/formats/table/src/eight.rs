//! Eight bytes at a time. Going byte by byte spends most of its time on mispredicted branches.

const ONES: u64 = 0x0101_0101_0101_0101;

/// The top bit of each byte that equals `wanted`.
fn matches(word: u64, wanted: u8) -> u64 {
    let (other, low) = (word ^ (ONES * u64::from(wanted)), ONES * 0x7F);
    !(((other & low) + low) | other | low)
}

/// Calls `found` with the place of each `wanted` byte.
pub(crate) fn find_all(bytes: &[u8], wanted: u8, mut found: impl FnMut(usize)) {
    for (block, chunk) in bytes.chunks(64).enumerate() {
        let (words, rest) = chunk.as_chunks::<8>();
        // One bit for each byte.
        let bits =
            |word: u64| (matches(word, wanted) >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mut places = 0;
        for (at, word) in words.iter().enumerate() {
            places |= bits(u64::from_le_bytes(*word)) << (at * 8);
        }
        if !rest.is_empty() {
            places |= (bits(load(rest)) & ((1 << rest.len()) - 1)) << (words.len() * 8);
        }
        while places != 0 {
            found(block * 64 + places.trailing_zeros() as usize);
            places &= places - 1;
        }
    }
}

/// From 1 to 8 bytes, with the first lowest.
fn load(bytes: &[u8]) -> u64 {
    let last = bytes.len() - 1;
    match bytes.first_chunk().zip(bytes.last_chunk()) {
        Some((low, high)) => {
            u64::from(u32::from_le_bytes(*low))
                | u64::from(u32::from_le_bytes(*high)) << ((last - 3) * 8)
        }
        None => [0, last / 2, last]
            .iter()
            .fold(0, |word, at| word | u64::from(bytes[*at]) << (at * 8)),
    }
}

/// From 1 to 8 bytes that are digits and at most one `mark`: the digits' value, and the mark's place.
#[inline(always)]
pub(crate) fn digits(bytes: &[u8], mark: u8) -> Option<(u64, Option<usize>)> {
    let word = load(bytes);
    let place = matches(word, mark).trailing_zeros() as usize / 8;
    let before = u64::MAX
        .checked_shl(place as u32 * 8)
        .map_or(u64::MAX, |after| !after);
    let count = bytes.len() - usize::from(place < 8);
    // Without the mark, and moved up so that zeros lead.
    let values = (((word & before) | ((word >> 8) & !before)) ^ (ONES * 0x30))
        .checked_shl((8 - count as u32) * 8)?;
    if (values | values.wrapping_add(ONES * 6)) & (ONES * 0xF0) != 0 {
        return None;
    }
    let twos = (values * 10 + (values >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some((
        (fours.wrapping_mul(10_000) + (fours >> 32)) & 0xFFFF_FFFF,
        (place < 8).then_some(place),
    ))
}
