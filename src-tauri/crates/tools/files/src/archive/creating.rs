//! Packing files and folders, without what a search would leave out as protected or denied.

use std::{
    collections::{BTreeMap, HashSet},
    fs::File,
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use deskhand_fs::disk;
use deskhand_tool::{Description, Effect, Output, ToolError, size};
use deskhand_undo::Destination;
use flate2::{Compression, write::GzEncoder};
use jiff::{Timestamp, tz::TimeZone};
use serde_json::json;
use zip::{CompressionMethod, ZipWriter, write::FullFileOptions};

use super::{
    Args, Result, Work, extent, left_out, line,
    reading::{Entry, Format, Kind, Reader},
    within_limits,
};
use crate::{
    limits,
    walk::{Clock, Opener, Skip, Walk, is_file, out_of_time},
    work::{Plan, Planning, Running, confirm, failure},
};

pub(crate) struct Creation {
    destination: Destination,
    format: Format,
    items: Vec<(PathBuf, Entry)>,
}

fn format_of(name: &str) -> Result<Format> {
    let endings = [
        (".zip", Format::Zip),
        (".tar", Format::Tar),
        (".tar.gz", Format::TarGz),
        (".tgz", Format::TarGz),
    ];
    let found = endings
        .into_iter()
        .find(|it| name.to_lowercase().ends_with(it.0));
    found.map(|it| it.1).ok_or_else(|| {
        ToolError::invalid("To create an archive, `path` must end in .zip, .tar, .tar.gz or .tgz, and `paths` names what goes in.")
    })
}

/// The folder that each root's name starts from: its own, unless two would then have one name.
fn bases(walks: &[Walk]) -> Vec<&Path> {
    let own = Vec::from_iter(walks.iter().map(|it| it.root.parent().unwrap_or(&it.root)));
    let names = walks
        .iter()
        .map(|it| disk::folded(it.root.file_name().unwrap_or_default().as_ref()));
    let mut above = own.first().into_iter().flat_map(|it| it.ancestors());
    match above.find(|it| own.iter().all(|own| own.starts_with(it))) {
        Some(common) if HashSet::<PathBuf>::from_iter(names).len() < walks.len() => {
            vec![common; walks.len()]
        }
        _ => own,
    }
}

fn entry(path: &Path, base: &Path) -> Result<(Entry, String)> {
    let found = disk::metadata(path).and_then(|it| it.ok_or(io::ErrorKind::NotFound.into()));
    let found = found.map_err(failure("read", path))?;
    let parts = path
        .iter()
        .skip(base.iter().count())
        .map(|it| it.to_str().filter(|it| !it.contains('\\')));
    let name = parts.collect::<Option<Vec<_>>>().ok_or_else(|| {
        ToolError::invalid(format!(
            "The name of {} would not be the same on other systems. Rename it first.",
            path.display()
        ))
    })?;
    let mut entry = Entry::new(
        name.join("/"),
        match &found {
            it if it.is_dir() => Kind::Folder,
            it if it.is_file() => Kind::File,
            _ => Kind::Link,
        },
    );
    entry.size = if found.is_file() { found.len() } else { 0 };
    entry.mode = Some(disk::mode(&found) & 0o777);
    entry.modified = found
        .modified()
        .ok()
        .and_then(|it| it.into_std().try_into().ok());
    Ok((
        entry,
        if found.is_file() {
            disk::witness(&found)
        } else {
            String::new()
        },
    ))
}

impl Creation {
    pub(super) fn plan(mut args: Args, cx: &Planning) -> Result<Plan<Work>> {
        // As in a copy, `path` may be what is packed and `destination` the archive.
        if let Some(archive) = args.destination.take().filter(|it| *it != args.path) {
            let packed = std::mem::replace(&mut args.path, archive);
            args.paths.extend(args.paths.is_empty().then_some(packed));
        }
        let (format, path) = (format_of(&args.path)?, cx.places.resolve(&args.path)?);
        let name = cx.places.short(&path);
        if args.paths.is_empty() {
            return Err(ToolError::invalid(
                "Give `paths`: the files and folders that go in.",
            ));
        }
        if cx.look(&path, Effect::Write)?.is_some() && !args.overwrite {
            return Err(ToolError::invalid(format!(
                "{name} exists already. Choose another name, or set `overwrite` if the user wants it replaced."
            )));
        }
        let destination = Destination::at(path, (*cx.undo).clone(), cx.places.clone())?;
        let mut walks = args
            .paths
            .iter()
            .map(|it| Walk::new(Some(it), cx))
            .collect::<Result<Vec<_>>>()?;
        walks.sort_by(|a, b| a.root.cmp(&b.root));
        walks.dedup_by(|inner, outer| inner.root.starts_with(&outer.root));
        walks.iter_mut().for_each(|it| it.include_ignored = true);
        let mut description = destination.describe(Description::new(""));
        let clock = Clock::start(&cx.cancel, limits::SEARCH_TIME);
        let (mut items, mut links, mut histories) = (BTreeMap::new(), Vec::new(), Vec::new());
        let (restrictions, mut witness, mut bytes) =
            (&cx.places.restrictions, blake3::Hasher::new(), 0u64);
        for (walk, base) in walks.iter().zip(bases(&walks)) {
            description
                .effects
                .extend(walk.describe(String::new()).effects);
            let mut found = walk.collect(&clock, || {
                |it: ignore::DirEntry| {
                    if is_file(&it) {
                        Skip::if_restricted(&it, restrictions)?;
                    }
                    Ok(Some(it.into_path()))
                }
            });
            if !found.is_whole {
                return Err(ToolError::timed_out(out_of_time()));
            }
            let notes = found.notes.lines().filter(|it| !it.is_empty());
            let root = cx.places.short(&walk.root);
            (description.warnings)
                .extend(notes.map(|it| format!("In {root}, {}", it.trim_matches(['[', ']']))));
            found
                .items
                .extend(walk.is_folder.then(|| walk.root.clone()));
            within_limits(&name, items.len() + found.items.len(), 0)?;
            found.items.sort();
            for path in found.items.into_iter().filter(|it| *it != destination.path) {
                let (entry, state) = entry(&path, base)?;
                witness.update(format!("{} {state}\n", entry.name).as_bytes());
                bytes = bytes.saturating_add(entry.size);
                if entry.kind == Kind::Folder && path.join(".git").symlink_metadata().is_ok() {
                    histories.push(format!("{}/.git", entry.name));
                }
                match entry.kind {
                    Kind::Link => links.push(entry.name),
                    _ => drop(items.insert(path, entry)),
                }
            }
        }
        within_limits(&name, items.len(), bytes)?;
        description
            .warnings
            .extend(left_out("links and devices are not packed", &links));
        description
            .warnings
            .extend(left_out("a repository's history is not packed", &histories));
        if items.is_empty() {
            let why = description.warnings.join(" ");
            return Err(ToolError::invalid(format!(
                "There is nothing to put in {name}. {why}"
            )));
        }
        let work = Self {
            destination,
            format,
            items: items.into_iter().collect(),
        };
        description.summary = format!("Create {name}: {}", work.extent());
        description.witness += &witness.finalize().to_hex();
        let lines = work
            .items
            .iter()
            .map(|(_, it)| line(&it.name, &it.kind, it.size));
        for walk in &walks {
            description = description.path("From", &walk.root);
        }
        Ok(Plan {
            description: description.text("Contents", Vec::from_iter(lines).join("\n")),
            work: Work::Create(work.into()),
        })
    }

    fn extent(&self) -> String {
        extent(self.items.iter().map(|(_, it)| (&it.kind, it.size)))
    }

    pub(super) fn run(self, cx: &Running) -> Result<Output> {
        let (path, stop) = (&self.destination.path, || cx.is_stopped());
        let (name, unwritable) = (cx.places.short(path), self.destination.unwritable());
        let (bytes, lost) = self.destination.write(&cx.origin, &cx.cancel, |file| {
            let hashes = self.pack(file, &stop)?;
            let bytes = file.metadata().map_err(&unwritable)?.len();
            cx.places.restrictions.writing(path, bytes)?;
            let reader = Reader::new(file.try_clone().map_err(&unwritable)?, &name, &stop)?;
            let (entries, mut found) = (reader.list("")?.entries, Vec::new());
            let names = entries.iter().map(|it| &it.name);
            confirm(Ok(names.eq(self.items.iter().map(|it| &it.1.name))), path)?;
            reader.contents(
                |_| true,
                |index, content| {
                    let mut hash = blake3::Hasher::new();
                    reader.unpack(&self.items[index].1, content, &mut hash)?;
                    found.push(hash.finalize());
                    Ok(())
                },
            )?;
            confirm(Ok(found == hashes), path).map(|()| bytes)
        })?;
        let extent = self.extent();
        let mut text = format!(
            "Created {} ({}) from {extent}.",
            path.display(),
            size(bytes)
        );
        text.extend(lost.iter().map(|it| format!("\n{it}")));
        let files = self
            .items
            .iter()
            .filter(|it| it.1.kind == Kind::File)
            .count();
        let data = json!({ "path": path.to_string_lossy(), "bytes": bytes, "files": files });
        Ok(Output::new(format!("Created {name}, {extent}"), text).data(data))
    }

    /// Gives the hash of what went in for each item.
    fn pack(&self, file: &mut File, stop: disk::Stop) -> Result<Vec<blake3::Hash>> {
        let (mut file, unwritable) = (BufWriter::new(file), self.destination.unwritable());
        let as_tar = |to: &mut dyn Write| {
            let mut tar = tar::Builder::new(to);
            let hashes = self.each(stop, |entry, content| add_to_tar(&mut tar, entry, content))?;
            tar.finish().map_err(&unwritable).map(|()| hashes)
        };
        let hashes = match self.format {
            Format::Zip => {
                let (mut zip, zone) = (ZipWriter::new(&mut file), TimeZone::system());
                let hashes = self.each(stop, |entry, content| {
                    add_to_zip(&mut zip, entry, content, &zone)
                })?;
                zip.finish()
                    .map_err(|it| unwritable(it.into()))
                    .map(|_| hashes)
            }
            Format::Tar => as_tar(&mut file),
            Format::TarGz | Format::Gz => {
                let mut gzip = GzEncoder::new(&mut file, Compression::default());
                let hashes = as_tar(&mut gzip)?;
                gzip.finish().map_err(&unwritable).map(|_| hashes)
            }
        }?;
        file.flush().map_err(&unwritable).map(|()| hashes)
    }

    fn each(
        &self,
        stop: disk::Stop,
        mut add: impl FnMut(&Entry, &mut dyn Read) -> io::Result<()>,
    ) -> Result<Vec<blake3::Hash>> {
        let (mut opener, mut hashes) = (Opener::default(), Vec::new());
        for (path, entry) in &self.items {
            let file = (entry.kind == Kind::File)
                .then(|| opener.open(path))
                .transpose();
            let file = file.map_err(failure("read", path))?;
            let mut content = Hashed {
                file,
                hash: blake3::Hasher::new(),
                stop,
            };
            let added = add(entry, &mut (&mut content).take(entry.size));
            if stop() {
                return Err(ToolError::stopped());
            }
            added.map_err(failure("pack", path))?;
            let now = content
                .file
                .map(|it| it.metadata())
                .transpose()
                .map_err(failure("read", path))?;
            let time = |it: &std::fs::Metadata| it.modified().ok()?.try_into().ok();
            if now.is_some_and(|it| (it.len(), time(&it)) != (entry.size, entry.modified)) {
                return Err(ToolError::retryable(format!(
                    "{} changed just now, so no archive was made.",
                    path.display()
                )));
            }
            hashes.push(content.hash.finalize());
        }
        Ok(hashes)
    }
}

/// Ends early on Stop.
struct Hashed<'a> {
    file: Option<File>,
    hash: blake3::Hasher,
    stop: disk::Stop<'a>,
}

impl Read for Hashed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let file = self.file.as_mut().filter(|_| !(self.stop)());
        let count = file.map_or(Ok(0), |it| it.read(buffer))?;
        self.hash.update(&buffer[..count]);
        Ok(count)
    }
}

fn add_to_tar(
    tar: &mut tar::Builder<impl Write>,
    entry: &Entry,
    content: &mut dyn Read,
) -> io::Result<()> {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(match entry.kind {
        Kind::Folder => tar::EntryType::Directory,
        _ => tar::EntryType::Regular,
    });
    header.set_size(entry.size);
    header.set_mode(entry.mode.unwrap_or(0o644));
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(
        entry
            .modified
            .map_or(0, |it| it.as_second().max(0).cast_unsigned()),
    );
    tar.append_data(&mut header, &entry.name, content)
}

fn add_to_zip(
    zip: &mut ZipWriter<impl Write + io::Seek>,
    entry: &Entry,
    content: &mut dyn Read,
    zone: &TimeZone,
) -> io::Result<()> {
    const PACKED: &str = "7z docx gif gz heic jpeg jpg m4a mov mp3 mp4 png pptx webp xlsx zip";
    let ending = entry.name.rsplit('.').next().unwrap_or_default();
    let modified = entry.modified.unwrap_or(Timestamp::UNIX_EPOCH);
    let it = zone.to_datetime(modified);
    let [month, day, hour, minute, second] =
        [it.month(), it.day(), it.hour(), it.minute(), it.second()].map(i8::cast_unsigned);
    let local = zip::DateTime::from_date_and_time(
        it.year().cast_unsigned(),
        month,
        day,
        hour,
        minute,
        second,
    );
    let mut options = FullFileOptions::default()
        .compression_method(
            match PACKED.split(' ').any(|it| it.eq_ignore_ascii_case(ending)) {
                true => CompressionMethod::Stored,
                false => CompressionMethod::Deflated,
            },
        )
        .last_modified_time(local.unwrap_or_default())
        .unix_permissions(entry.mode.unwrap_or(0o644))
        // What cannot be packed grows a little.
        .large_file(entry.size > 4000 << 20);
    if let Ok(seconds) = modified.as_second().try_into() {
        options = options.with_extended_timestamp(Some(seconds), None, None)?;
    }
    if entry.kind == Kind::Folder {
        return Ok(zip.add_directory(&entry.name, options)?);
    }
    zip.start_file(&entry.name, options)?;
    io::copy(content, zip).map(drop)
}
