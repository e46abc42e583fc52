//! Telling a file that Deskhand wrote, and that nothing has changed since, from every other.
//!
//! It ends in a comment with the hash of what comes before. A record in the undo history would
//! leave the file bare, but it expires, and does not follow a file that is copied or moved.

use memchr::memmem;

const MARK: &str = "Deskhand ";
const DIGITS: usize = 32;
/// More than the seal and what any of the formats has after it.
const TAIL: usize = 96;

/// A ZIP archive, a PDF, a PNG or an SVG file as it was just made. Any other is left as it is.
pub fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let length = MARK.len() + DIGITS;
    if bytes.starts_with(b"PK") {
        // The archive's last field is the length of its comment.
        bytes.truncate(bytes.len().saturating_sub(2));
        bytes.extend((length as u16).to_le_bytes());
        seal(&mut bytes);
    } else if crate::is_pdf(&bytes) {
        let end = bytes.split_off(memmem::rfind(&bytes, b"startxref").unwrap_or(bytes.len()));
        bytes.push(b'%');
        seal(&mut bytes);
        bytes.push(b'\n');
        bytes.extend(end);
    } else if bytes.starts_with(b"\x89PNG") {
        const KEYWORD: &[u8] = b"Software\0";
        const LAST_CHUNK: usize = 12;
        let end = bytes.split_off(bytes.len().saturating_sub(LAST_CHUNK));
        bytes.extend(((KEYWORD.len() + length) as u32).to_be_bytes());
        let (start, mut sum) = (bytes.len(), flate2::Crc::new());
        bytes.extend([b"tEXt", KEYWORD].concat());
        seal(&mut bytes);
        sum.update(&bytes[start..]);
        bytes.extend(sum.sum().to_be_bytes());
        bytes.extend(end);
    } else if bytes.trim_ascii_end().ends_with(b"</svg>") {
        bytes.extend(b"<!--");
        seal(&mut bytes);
        bytes.extend(b"-->\n");
    }
    bytes
}

pub fn is_sealed(bytes: &[u8]) -> bool {
    let tail = bytes.len().saturating_sub(TAIL);
    memmem::rfind(&bytes[tail..], MARK.as_bytes()).is_some_and(|at| {
        let (before, after) = bytes.split_at(tail + at);
        after.starts_with(seal_of(before).as_bytes())
    })
}

fn seal(bytes: &mut Vec<u8>) {
    bytes.extend(seal_of(bytes).into_bytes());
}

fn seal_of(bytes: &[u8]) -> String {
    format!("{MARK}{}", &blake3::hash(bytes).to_hex()[..DIGITS])
}
