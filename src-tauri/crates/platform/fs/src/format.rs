//! How a text file is stored: its encoding, byte-order mark and line ends.

use deskhand_tool::ToolError;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::text::encoding_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub encoding: &'static Encoding,
    pub has_mark: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineEnd {
    Lf,
    CrLf,
    Cr,
}

impl Format {
    pub const PLAIN: Self = Self {
        encoding: UTF_8,
        has_mark: false,
    };

    /// From a name such as "latin-1", "cp1252", "UTF_16" or "utf-8-sig".
    pub fn named(name: &str) -> Result<Self, ToolError> {
        let label = name.trim().to_lowercase().replace([' ', '_'], "-");
        let marked = label.strip_suffix("-sig").or(label.strip_suffix("-bom"));
        let label = marked.unwrap_or(&label);
        let spellings = [
            label.to_owned(),
            label.replace('-', ""),
            label.replace("utf16", "utf-16").replace("16-", "16"),
            label.replace("cp932", "sjis").replace("cp936", "gbk"),
            label.replace("macroman", "mac").replace("mac-roman", "mac"),
        ];
        let known = |label: &String| Encoding::for_label_no_replacement(label.as_bytes());
        let encoding = spellings.iter().find_map(known).ok_or_else(|| {
            ToolError::invalid(format!(
                "\"{name}\" is not an encoding that Deskhand knows. Use one such as utf-8, utf-16, windows-1252, shift_jis or gbk."
            ))
        })?;
        let has_mark = is_utf_16(encoding) || (marked.is_some() && encoding == UTF_8);
        Ok(Self { encoding, has_mark })
    }

    /// Of a file that starts so, or `None` if it is not text. A mark outranks the `named` format.
    pub fn of(start: &[u8], is_whole: bool, named: Option<Self>) -> Option<Self> {
        let marked = Encoding::for_bom(start).is_some();
        let encoding = match named {
            Some(named) if !marked => named.encoding,
            _ => encoding_of(start, is_whole)?,
        };
        let has_mark = marked;
        Some(Self { encoding, has_mark })
    }

    pub fn decode(self, bytes: &[u8]) -> String {
        self.encoding.decode_with_bom_removal(bytes).0.into_owned()
    }

    /// A whole file, with its mark if it has one.
    pub fn encode(self, text: &str) -> Result<Vec<u8>, ToolError> {
        let mark = self.has_mark && !text.starts_with('\u{FEFF}');
        let mut bytes = self.encode_piece(if mark { "\u{FEFF}" } else { "" })?;
        bytes.extend(self.encode_piece(text)?);
        Ok(bytes)
    }

    pub fn encode_piece(self, text: &str) -> Result<Vec<u8>, ToolError> {
        if is_utf_16(self.encoding) {
            let order = match self.encoding == UTF_16LE {
                true => u16::to_le_bytes,
                false => u16::to_be_bytes,
            };
            return Ok(text.encode_utf16().flat_map(order).collect());
        }
        let (bytes, _, is_lossy) = self.encoding.encode(text);
        if !is_lossy {
            return Ok(bytes.into_owned());
        }
        let lacks = |character: &char| self.encoding.encode(character.encode_utf8(&mut [0; 4])).2;
        Err(ToolError::invalid(format!(
            "The file's encoding, {}, has no \"{}\", so nothing was written. Leave it out, or write the whole file with encoding \"utf-8\".",
            self.encoding.name(),
            text.chars()
                .find(lacks)
                .unwrap_or(char::REPLACEMENT_CHARACTER)
        )))
    }

    pub fn words(self) -> String {
        let mark = if self.has_mark {
            " with a byte-order mark"
        } else {
            ""
        };
        format!("{}{mark}", self.encoding.name())
    }
}

fn is_utf_16(encoding: &Encoding) -> bool {
    encoding == UTF_16LE || encoding == UTF_16BE
}

impl LineEnd {
    /// The one that most lines have. A lone CR counts only in a file without any LF.
    pub fn of(text: &str) -> Self {
        let (all, with_cr) = (text.matches('\n').count(), text.matches("\r\n").count());
        match all {
            0 if text.contains('\r') => Self::Cr,
            _ if with_cr * 2 > all => Self::CrLf,
            _ => Self::Lf,
        }
    }

    /// Gives new text these line ends. A CR in text for an LF file is taken to be meant.
    pub fn apply(self, text: &str) -> String {
        match self {
            Self::Lf => text.to_owned(),
            Self::CrLf => text.replace("\r\n", "\n").replace('\n', "\r\n"),
            Self::Cr => text.replace("\r\n", "\r").replace('\n', "\r"),
        }
    }

    /// The text with these line ends as LF.
    pub fn plain(self, text: &str) -> String {
        match self {
            Self::Lf => text.to_owned(),
            Self::CrLf => text.replace("\r\n", "\n"),
            Self::Cr => text.replace('\r', "\n"),
        }
    }
}
