//! Going through an archive of any kind, entry by entry.

use std::{
    cell::Cell,
    collections::HashMap,
    fmt::Display,
    fs::File,
    io::{self, BufReader, Read, Seek, Write},
};

use deskhand_fs::disk::Stop;
use deskhand_tool::{ToolError, shortened, visible};
use flate2::read::MultiGzDecoder;
use jiff::{Timestamp, civil, tz::TimeZone};
use tar::EntryType;
use zip::{CompressionMethod, ExtraField, ZipArchive};

use super::{
    Result,
    names::{Legacy, tidy},
    within_limits,
};
use crate::limits;

/// What a tar file may have between two files' contents. Its reader keeps all of that in memory.
const HEADER_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Zip,
    Tar,
    TarGz,
    /// One compressed file.
    Gz,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    File,
    Folder,
    /// A second name for an earlier entry.
    HardLink,
    Link,
    Device,
}

impl Kind {
    pub fn word(&self) -> &'static str {
        match self {
            Self::File | Self::HardLink => "file",
            Self::Folder => "folder",
            Self::Link => "link",
            Self::Device => "device",
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Entry {
    /// Where its content is, among the entries.
    pub index: usize,
    pub name: String,
    pub kind: Kind,
    /// As the archive claims it.
    pub size: u64,
    pub modified: Option<Timestamp>,
    pub mode: Option<u32>,
    /// Why its content cannot be had: "is protected by a password".
    pub obstacle: Option<&'static str>,
    raw_name: Vec<u8>,
    raw_target: Vec<u8>,
}

impl Entry {
    pub fn new(name: String, kind: Kind) -> Self {
        Self {
            name,
            kind,
            ..Self::default()
        }
    }
}

pub(super) struct Listing {
    pub format: Format,
    pub entries: Vec<Entry>,
    pub note: Option<String>,
}

pub(super) struct Reader<'a> {
    file: File,
    format: Format,
    name: &'a str,
    stop: Stop<'a>,
}

/// Fails on Stop, and once it has given more than is `left`.
struct Metered<'a, R> {
    inner: R,
    left: &'a Cell<u64>,
    stop: Stop<'a>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let left = self.left.get().checked_sub(count as u64);
        let left = left.filter(|_| !(self.stop)());
        (self.left).set(left.ok_or_else(|| io::Error::other("it holds more than it says"))?);
        Ok(count)
    }
}

fn start_of(reader: impl Read) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = reader.take(512).read_to_end(&mut start);
    start
}

/// The oldest kind has no mark but its checksum, and an empty one is all zeros.
fn is_tar(start: &[u8]) -> bool {
    start.len() == 512 && {
        let header = tar::Header::from_byte_slice(start);
        let mut summed = header.clone();
        summed.set_cksum();
        header.cksum().ok() == summed.cksum().ok() || start.iter().all(|it| *it == 0)
    }
}

impl<'a> Reader<'a> {
    /// What it is comes from its content.
    pub fn new(mut file: File, name: &'a str, stop: Stop<'a>) -> Result<Self> {
        let other = |what: &str| {
            Err(ToolError::invalid(format!(
                "{name} is {what}. Only ZIP, tar and gzip files can be opened; use a command, or ask the user to unpack it."
            )))
        };
        let _ = file.rewind();
        let start = start_of(&file);
        let _ = file.rewind();
        let format = match &start[..] {
            _ if is_tar(&start) => Format::Tar,
            [b'P', b'K', 7, 8, ..] => return other("one part of a split ZIP file"),
            [b'P', b'K', ..] => Format::Zip,
            [0x1F, 0x8B, ..] if is_tar(&start_of(MultiGzDecoder::new(&file))) => Format::TarGz,
            [0x1F, 0x8B, ..] => Format::Gz,
            [b'7', b'z', 0xBC, ..] => return other("a 7-Zip archive"),
            [b'R', b'a', b'r', b'!', ..] => return other("a RAR archive"),
            [b'B', b'Z', b'h', ..] => return other("packed with bzip2"),
            [0xFD, b'7', b'z', ..] => return other("packed with xz"),
            [0x28, 0xB5, 0x2F, 0xFD, ..] => return other("packed with Zstandard"),
            // One that unpacks itself starts with a program.
            _ if ZipArchive::new(BufReader::new(&file)).is_ok() => Format::Zip,
            [] => return other("empty"),
            _ => return other("not an archive"),
        };
        Ok(Self {
            file,
            format,
            name,
            stop,
        })
    }

    fn damaged(&self, why: impl Display) -> ToolError {
        match (self.stop)() {
            true => ToolError::stopped(),
            false => ToolError::invalid(format!(
                "{} is damaged or incomplete ({}). Get it again.",
                self.name,
                visible(&shortened(&why.to_string(), 200))
            )),
        }
    }

    fn zip(&self) -> Result<ZipArchive<BufReader<&File>>> {
        let zip = ZipArchive::new(BufReader::new(&self.file)).map_err(|it| self.damaged(it))?;
        within_limits(self.name, zip.len(), 0)?;
        match zip.has_duplicate_names() {
            true => Err(self.damaged("two of its files have the same name")),
            false => Ok(zip),
        }
    }

    fn stream(&self) -> Result<Box<dyn Read + '_>> {
        (&self.file).rewind().map_err(|it| self.damaged(it))?;
        Ok(match self.format {
            Format::TarGz | Format::Gz => Box::new(MultiGzDecoder::new(&self.file)),
            _ => Box::new(BufReader::new(&self.file)),
        })
    }

    fn each_of_tar(&self, mut visit: impl FnMut(Entry, &mut dyn Read) -> Result<()>) -> Result<()> {
        let (left, stop, inner) = (&Cell::new(HEADER_BYTES), self.stop, self.stream()?);
        let (mut tar, mut bytes) = (tar::Archive::new(Metered { inner, left, stop }), 0u64);
        for (index, entry) in tar.entries().map_err(|it| self.damaged(it))?.enumerate() {
            let mut entry = entry.map_err(|it| self.damaged(it))?;
            bytes = bytes.saturating_add(entry.size());
            within_limits(self.name, index + 1, bytes)?;
            left.set(entry.size() + HEADER_BYTES);
            let (header, raw_name) = (entry.header(), entry.path_bytes().into_owned());
            let kind = match header.entry_type() {
                EntryType::XGlobalHeader => continue,
                EntryType::Directory => Kind::Folder,
                EntryType::Symlink => Kind::Link,
                EntryType::Link => Kind::HardLink,
                EntryType::Char | EntryType::Block | EntryType::Fifo => Kind::Device,
                _ if raw_name.ends_with(b"/") => Kind::Folder,
                _ => Kind::File,
            };
            let seconds = header.mtime().ok().and_then(|it| it.try_into().ok());
            let found = Entry {
                index,
                kind,
                size: entry.size(),
                modified: seconds.and_then(|it| Timestamp::from_second(it).ok()),
                mode: header.mode().ok(),
                raw_name,
                raw_target: entry.link_name_bytes().unwrap_or_default().into(),
                ..Entry::default()
            };
            if found.raw_name.len().max(found.raw_target.len()) > 4096 {
                return Err(self.damaged("a name in it has no end"));
            }
            visit(found, &mut entry)?;
            io::copy(&mut entry, &mut io::sink()).map_err(|it| self.damaged(it))?;
            left.set(HEADER_BYTES);
        }
        // The checksum of gzip comes last. Some programs pad the file after it.
        match io::copy(&mut tar.into_inner(), &mut io::sink()) {
            Err(error) if !error.to_string().contains("header") => Err(self.damaged(error)),
            _ => Ok(()),
        }
    }

    fn entries_of_zip(&self) -> Result<Vec<Entry>> {
        let (mut zip, zone) = (self.zip()?, TimeZone::system());
        let count = zip.len();
        let entry = |index| {
            let file = zip.by_index_raw(index).map_err(|it| self.damaged(it))?;
            let exact = file.extra_data_fields().find_map(|field| match field {
                ExtraField::ExtendedTimestamp(times) => times.mod_time().map(i64::from),
                ExtraField::Ntfs(times) => {
                    Some((times.mtime() / 10_000_000) as i64 - 11_644_473_600)
                }
                _ => None,
            });
            let local = file.last_modified().and_then(|it| {
                let [month, day, hour, minute, second] =
                    [it.month(), it.day(), it.hour(), it.minute(), it.second()]
                        .map(u8::cast_signed);
                let year = it.year().cast_signed();
                let time = civil::DateTime::new(year, month, day, hour, minute, second, 0);
                zone.to_timestamp(time.ok()?).ok()
            });
            let mode = file.unix_mode();
            Ok(Entry {
                index,
                kind: match mode.unwrap_or(0) >> 12 {
                    _ if file.is_dir() && file.size() == 0 => Kind::Folder,
                    0o04 => Kind::Folder,
                    0o12 => Kind::Link,
                    // What was packed from a pipe has the pipe's mode.
                    0o01 | 0o02 | 0o06 | 0o14 if file.size() == 0 => Kind::Device,
                    _ => Kind::File,
                },
                size: file.size(),
                modified: exact
                    .and_then(|it| Timestamp::from_second(it).ok())
                    .or(local),
                mode: mode.filter(|it| it & 0o777 != 0),
                obstacle: match file.compression() {
                    _ if file.encrypted() => Some("is protected by a password"),
                    CompressionMethod::Stored | CompressionMethod::Deflated => None,
                    _ => Some("is packed by a method other than Deflate"),
                },
                raw_name: file.name_raw().into(),
                ..Entry::default()
            })
        };
        (0..count).map(entry).collect()
    }

    /// A lone compressed file is called `stem`.
    pub fn list(&self, stem: &str) -> Result<Listing> {
        let (format, mut entries) = (self.format, Vec::new());
        match format {
            Format::Zip => entries = self.entries_of_zip()?,
            Format::Tar | Format::TarGz => self.each_of_tar(|entry, _| {
                entries.push(entry);
                Ok(())
            })?,
            Format::Gz => {
                let size =
                    self.pour(&mut self.stream()?, limits::ARCHIVE_BYTES, &mut io::sink())?;
                within_limits(self.name, 1, size)?;
                entries.push(Entry {
                    size,
                    raw_name: stem.into(),
                    ..Entry::default()
                });
            }
        }
        let legacy = Legacy::of(
            entries.iter().map(|it| &*it.raw_name),
            format == Format::Zip,
        );
        let mut files = HashMap::new();
        for entry in &mut entries {
            entry.name = tidy(&match (str::from_utf8(&entry.raw_name), &legacy) {
                (Err(_), Some(legacy)) => legacy.decode(&entry.raw_name),
                (name, _) => name.unwrap_or_default().into(),
            });
            if let (Kind::HardLink, Some(first)) = (&entry.kind, files.get(&entry.raw_target)) {
                (entry.kind, (entry.index, entry.size)) = (Kind::File, *first);
            }
            match entry.kind {
                Kind::File => drop(files.insert(entry.raw_name.clone(), (entry.index, entry.size))),
                Kind::HardLink => entry.kind = Kind::Link,
                _ => {}
            }
        }
        let note = legacy.map(|it| it.note());
        Ok(Listing {
            format,
            entries,
            note,
        })
    }

    /// Visits the content of each entry whose index `is_wanted`, in order.
    pub fn contents(
        &self,
        is_wanted: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, &mut dyn Read) -> Result<()>,
    ) -> Result<()> {
        match self.format {
            Format::Gz => visit(0, &mut self.stream()?),
            Format::Tar | Format::TarGz => {
                self.each_of_tar(|it, content| match is_wanted(it.index) {
                    true => visit(it.index, content),
                    false => Ok(()),
                })
            }
            Format::Zip => {
                let mut zip = self.zip()?;
                for index in (0..zip.len()).filter(|it| is_wanted(*it)) {
                    let mut content = zip.by_index(index).map_err(|it| self.damaged(it))?;
                    visit(index, &mut content)?;
                }
                Ok(())
            }
        }
    }

    /// Gives the count, which is one more than `most` if there is more.
    fn pour(&self, content: &mut dyn Read, most: u64, to: &mut dyn Write) -> Result<u64> {
        let (mut content, mut piece, mut poured) = (content.take(most + 1), [0; 32 << 10], 0);
        while !(self.stop)() {
            let count = content.read(&mut piece).map_err(|it| self.damaged(it))?;
            if count == 0 {
                return Ok(poured);
            }
            to.write_all(&piece[..count]).map_err(|error| {
                ToolError::failed(format!(
                    "Could not write the files of {}: {error}.",
                    self.name
                ))
            })?;
            poured += count as u64;
        }
        Err(ToolError::stopped())
    }

    /// The limits were checked on the sizes that the archive claims, so those must be true.
    pub fn unpack(&self, entry: &Entry, content: &mut dyn Read, to: &mut dyn Write) -> Result<()> {
        match self.pour(content, entry.size, to)? == entry.size {
            true => Ok(()),
            false => Err(self.damaged(format!("{} is not of the size that it claims", entry.name))),
        }
    }
}
