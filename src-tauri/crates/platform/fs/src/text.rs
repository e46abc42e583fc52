//! Telling text from binary, and one encoding from another, for diffs and for the file tools.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Enough for the guess, which is slow.
const GUESSED_FROM: usize = 64 << 10;

/// The encoding of a file that starts with these bytes, or `None` if it is not text.
pub fn encoding_of(start: &[u8], is_whole: bool) -> Option<&'static Encoding> {
    // UTF-32, whose mark starts like that of UTF-16.
    if start.starts_with(b"\xFF\xFE\0\0") {
        return None;
    }
    if let Some((encoding, _)) = Encoding::for_bom(start) {
        return Some(encoding);
    }
    let sample = &start[..start.len().min(8192)];
    if let Some(encoding) = unmarked_utf_16(sample) {
        return Some(encoding);
    }
    // An export or a log may have a stray control or two, even a NUL.
    let count = |wanted: fn(&u8) -> bool| sample.iter().copied().filter(wanted).count();
    let controls = count(|byte| matches!(byte, 0..=6 | 14..=25 | 28..=31));
    let zeros = count(|byte| *byte == 0);
    if controls > 2 + sample.len() / 50 || zeros > (2 + sample.len() / 500).min(sample.len() / 20) {
        return None;
    }
    let first_fault = match str::from_utf8(start) {
        Err(error) if is_whole || error.error_len().is_some() => error.valid_up_to(),
        _ => return Some(UTF_8),
    };
    if is_damaged_utf_8(start) {
        return Some(UTF_8);
    }
    if zeros > 0 {
        return None;
    }
    let rest = &start[first_fault.saturating_sub(256)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let ends = is_whole && rest.len() <= GUESSED_FROM;
    detector.feed(&rest[..rest.len().min(GUESSED_FROM)], ends);
    Some(detector.guess(None, Utf8Detection::Deny))
}

/// Text in a Latin script has a zero in every other byte.
fn unmarked_utf_16(sample: &[u8]) -> Option<&'static Encoding> {
    let (pairs, _) = sample.as_chunks::<2>();
    let mostly_latin = |unit: fn([u8; 2]) -> u16| {
        let units = || pairs.iter().copied().map(unit);
        let latin = units().filter(|unit| matches!(unit, 9 | 10 | 13 | 32..=255));
        latin.count() * 2 > pairs.len().max(2) && units().all(|unit| unit >= 9)
    };
    (mostly_latin(u16::from_le_bytes).then_some(UTF_16LE))
        .or_else(|| mostly_latin(u16::from_be_bytes).then_some(UTF_16BE))
}

/// Other encodings seldom form valid UTF-8 by chance, so many more hits than faults means UTF-8.
fn is_damaged_utf_8(bytes: &[u8]) -> bool {
    let (mut valid, mut faults) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().bytes().filter(|byte| *byte >= 0xC0).count();
        faults += usize::from(!chunk.invalid().is_empty());
    }
    valid >= faults * 4
}

/// A whole file as text, without its byte-order mark.
pub fn decoded(bytes: &[u8]) -> Option<String> {
    Some(encoding_of(bytes, true)?.decode(bytes).0.into_owned())
}

/// What a page or an XML file says beats a guess, unless it has been converted to UTF-8 since.
pub fn of_markup(bytes: &[u8]) -> Option<&'static Encoding> {
    let is_markup = bytes.trim_ascii_start().starts_with(b"<");
    declared(bytes).filter(|it| is_markup && *it != UTF_8 && str::from_utf8(bytes).is_err())
}

/// What a page or an XML file says that it is in, by `<meta charset>`, `<meta http-equiv>` or `<?xml encoding>`.
pub fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(8192)]).to_lowercase();
    let mut tags = start
        .split('<')
        .filter(|tag| tag.starts_with("meta") || tag.starts_with("?xml"));
    tags.find_map(|tag| {
        let tag = tag.split('>').next()?;
        let (_, value) = tag.split_once("charset").or(tag.split_once("encoding"))?;
        let label = value
            .trim_start_matches(['=', '"', '\'', ' '])
            .split(['"', '\'', ' ', ';', '/'])
            .next()?;
        // A declaration that could be read as ASCII is not in UTF-16.
        Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding)
    })
}
