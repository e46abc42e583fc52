//! Outlook's MSG file: a folder of numbered properties, with a folder for each recipient and attachment.

use std::io::{Cursor, Read};

use cfb::CompoundFile;
use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};
use jiff::Timestamp;

use super::{headers, person};
use crate::{
    Attachment,
    child::Failure,
    html, limits,
    notation::marker,
    prose::{Blocks, Prose},
    rtf,
};

/// What else a contact shows.
const CONTACT: [(&str, u16); 7] = [
    ("Company", 0x3A16),
    ("Job title", 0x3A17),
    ("Phone", 0x3A08),
    ("Home phone", 0x3A09),
    ("Mobile", 0x3A1C),
    ("Address", 0x3A15),
    ("Web page", 0x3A51),
];

struct File<'a> {
    parts: CompoundFile<Cursor<&'a [u8]>>,
    /// Of the texts that are not Unicode.
    encoding: &'static Encoding,
}

pub(crate) fn read(bytes: &[u8], prose: &mut Prose) -> Result<String, Failure> {
    let parts = CompoundFile::open(Cursor::new(bytes)).map_err(Failure::damaged)?;
    let encoding = WINDOWS_1252;
    File { parts, encoding }.message("", 0, prose)
}

/// The encoding that Windows uses with a locale, unless that is the Western one.
fn of_language(locale: u64) -> Option<&'static Encoding> {
    codepage::to_encoding(match (locale, locale & 0x3FF) {
        (0x0804 | 0x1004, _) => 936,
        (_, 0x04) => 950,
        (_, 0x11) => 932,
        (_, 0x12) => 949,
        (_, 0x1E) => 874,
        (_, 0x05 | 0x0E | 0x15 | 0x18 | 0x1B | 0x24) => 1250,
        (_, 0x02 | 0x19 | 0x22 | 0x23) => 1251,
        (_, 0x08) => 1253,
        (_, 0x1F) => 1254,
        (_, 0x0D) => 1255,
        (_, 0x01 | 0x29) => 1256,
        (_, 0x25..=0x27) => 1257,
        _ => return None,
    })
}

impl File<'_> {
    fn message(
        &mut self,
        folder: &str,
        depth: usize,
        prose: &mut Prose,
    ) -> Result<String, Failure> {
        let mut page = |id| codepage::to_encoding(u16::try_from(self.number(folder, id)?).ok()?);
        let (own, on_the_net) = (page(0x3FFD), page(0x3FDE));
        let sample = [0x1000, 0x0037]
            .map(|id| self.bytes(folder, id, 0x1E).unwrap_or_default())
            .concat();
        let guess = || deskhand_fs::text::encoding_of(&sample, true);
        let of_language = self.number(folder, 0x3FF1).and_then(of_language);
        self.encoding = own.or(of_language).or_else(guess).unwrap_or(WINDOWS_1252);

        let mut recipients = [const { Vec::new() }; 3];
        for recipient in self.folders(folder, "__recip") {
            let kind = self.number(&recipient, 0x0C15).unwrap_or(1) & 0xF;
            let name = self.person(&recipient, 0x3001, [0x39FE, 0x3003]);
            recipients[(kind as usize).clamp(1, 3) - 1].push(name);
        }
        let [to, cc, bcc] = recipients.map(|all| all.join(", "));
        let sender =
            Some(self.person(folder, 0x0042, [0x5D02, 0x0065])).filter(|it| !it.is_empty());
        let mut all = vec![
            (
                "From",
                sender.unwrap_or_else(|| self.person(folder, 0x0C1A, [0x5D01, 0x0C1F])),
            ),
            (
                "To",
                if to.is_empty() {
                    self.text(folder, 0x0E04)
                } else {
                    to
                },
            ),
            ("Cc", cc),
            ("Bcc", bcc),
            (
                "Date",
                self.time(folder, 0x0039)
                    .or_else(|| self.time(folder, 0x0E06))
                    .unwrap_or_default(),
            ),
            ("Subject", self.text(folder, 0x0037)),
            ("Start", self.time(folder, 0x0060).unwrap_or_default()),
            ("End", self.time(folder, 0x0061).unwrap_or_default()),
        ];
        all.extend(CONTACT.map(|(name, id)| (name, self.text(folder, id))));
        let mut blocks = Blocks::default();
        blocks.push(&headers(&all));
        blocks.push(&self.body(folder, on_the_net, prose)?);

        for attachment in self.folders(folder, "__attach") {
            let mut names = [0x3707, 0x3704, 0x3001]
                .into_iter()
                .map(|id| self.text(&attachment, id));
            let name = names
                .find(|it| !it.is_empty())
                .unwrap_or_else(|| "unnamed".into());
            let inner = format!("{attachment}/__substg1.0_3701000D");
            if let Some(bytes) = self.bytes(&attachment, 0x3701, 0x102) {
                prose.attachments.push(Attachment::new(name, bytes));
            } else if self
                .parts
                .exists(format!("{inner}/__properties_version1.0"))
                && depth < limits::ATTACHMENT_NESTING
            {
                let outer = self.encoding;
                blocks.push(&marker("Attached mail", &name));
                let earlier = prose.attachments.len();
                blocks.push(&self.message(&inner, depth + 1, prose)?);
                for attachment in &mut prose.attachments[earlier..] {
                    attachment.name.insert_str(0, &format!("{name} > "));
                }
                self.encoding = outer;
            } else {
                blocks.push(&marker("Embedded object", &name));
            }
        }
        Ok(blocks.text)
    }

    /// The richest of the forms that it has.
    fn body(
        &mut self,
        folder: &str,
        encoding: Option<&'static Encoding>,
        prose: &mut Prose,
    ) -> Result<String, Failure> {
        let page = match self
            .bytes(folder, 0x1013, 0x102)
            .or_else(|| self.bytes(folder, 0x1013, 0x1E))
        {
            Some(page) => encoding
                .or(deskhand_fs::text::declared(&page))
                .unwrap_or(self.encoding)
                .decode(&page)
                .0
                .into(),
            None => self.text(folder, 0x1013),
        };
        if !page.is_empty() {
            return Ok(html::read(&page, prose));
        }
        // The library panics on a header that is cut off, or that claims more than follows.
        let is_sound = |packed: &Vec<u8>| match packed.first_chunk::<16>() {
            Some(header) => {
                &header[8..12] == b"LZFu"
                    || u32::from_le_bytes([header[4], header[5], header[6], header[7]]) as usize
                        <= packed.len() - 16
            }
            None => false,
        };
        let packed = self.bytes(folder, 0x1009, 0x102).filter(is_sound);
        Ok(
            match packed.and_then(|it| compressed_rtf::decompress_rtf(&it).ok()) {
                Some(rich)
                    if !rich.contains("\\fromtext") || self.text(folder, 0x1000).is_empty() =>
                {
                    rtf::read(
                        &rich.chars().map(|byte| byte as u8).collect::<Vec<_>>(),
                        prose,
                    )?
                }
                _ => self.text(folder, 0x1000),
            },
        )
    }

    fn folders(&self, folder: &str, kind: &str) -> Vec<String> {
        let entries = self
            .parts
            .read_storage(format!("{folder}/"))
            .into_iter()
            .flatten();
        let wanted = entries.filter(|it| it.name().starts_with(kind));
        wanted.map(|it| format!("{folder}/{}", it.name())).collect()
    }

    fn stream(&mut self, path: String) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.parts
            .open_stream(path)
            .ok()?
            .read_to_end(&mut bytes)
            .ok()?;
        Some(bytes)
    }

    fn bytes(&mut self, folder: &str, id: u16, kind: u16) -> Option<Vec<u8>> {
        self.stream(format!("{folder}/__substg1.0_{id:04X}{kind:04X}"))
    }

    fn text(&mut self, folder: &str, id: u16) -> String {
        let wide = self.bytes(folder, id, 0x1F).map(|bytes| (UTF_16LE, bytes));
        let found = wide.or_else(|| Some((self.encoding, self.bytes(folder, id, 0x1E)?)));
        let text = found.map(|(encoding, bytes)| encoding.decode(&bytes).0.replace("\r\n", "\n"));
        text.unwrap_or_default()
            .trim_end_matches('\0')
            .trim()
            .into()
    }

    /// An address inside an Exchange server says nothing to a reader.
    fn person(&mut self, folder: &str, name: u16, addresses: [u16; 2]) -> String {
        let address = addresses
            .map(|id| self.text(folder, id))
            .into_iter()
            .find(|it| it.contains('@'));
        person(&self.text(folder, name), &address.unwrap_or_default())
    }

    /// Numbers and times share one stream, as entries of 16 bytes after a header whose length varies.
    fn number(&mut self, folder: &str, id: u16) -> Option<u64> {
        let all = self.stream(format!("{folder}/__properties_version1.0"))?;
        let entries = all.as_rchunks::<16>().1.iter().rev();
        let mut fitting = entries.filter(|it| it[2..4] == id.to_le_bytes());
        fitting.find_map(
            |entry| match (entry[0], u64::from_le_bytes(*entry.last_chunk()?)) {
                (0x03, value) => Some(value & 0xFFFF_FFFF),
                (0x40, value) => Some(value),
                _ => None,
            },
        )
    }

    fn time(&mut self, folder: &str, id: u16) -> Option<String> {
        const SECONDS_FROM_1601_TO_1970: i64 = 11_644_473_600;
        let seconds = (self.number(folder, id)? / 10_000_000) as i64 - SECONDS_FROM_1601_TO_1970;
        Some(Timestamp::from_second(seconds).ok()?.to_string())
    }
}
