//! Unpacking: everything goes into a hidden folder first, and into place only once all of it is sound.

use std::{
    collections::{BTreeMap, HashMap},
    io,
    path::{Path, PathBuf},
};

use deskhand_fs::disk::{self, Folder, Slot};
use deskhand_tool::{Description, Effect, Output, ToolError, Undoable, counted, visible};
use deskhand_undo::Coverage;
use serde_json::json;

use super::{
    Args, Result, Source, Work, extent, left_out, line, names,
    reading::{Entry, Format, Kind, Listing},
    within_limits,
};
use crate::{
    limits,
    survey::Survey,
    work::{Plan, Planning, Running, confirm, failure, require_writable},
};

/// By their paths inside the folder, each folder before its content.
type Items = BTreeMap<PathBuf, Entry>;

pub(crate) struct Extraction {
    source: Source,
    folder: PathBuf,
    items: Items,
    /// The outermost paths that are new, and the files that are replaced, with their state.
    targets: Vec<(PathBuf, Option<String>)>,
    coverage: Coverage,
}

fn refusal(source: &Source, name: &str, why: &str) -> ToolError {
    ToolError::invalid(format!(
        "Nothing was extracted from {}: \"{}\" {why}. `paths` can name the files to extract.",
        source.name,
        visible(name)
    ))
}

/// With the folders that the archive only implies, and the names of what is left out.
fn items(chosen: Vec<&Entry>, source: &Source) -> Result<(Items, Vec<String>)> {
    let (mut items, mut links) = (Items::new(), Vec::new());
    // Finder's notes on each file, which are clutter anywhere else.
    for entry in chosen
        .into_iter()
        .filter(|it| !Path::new(&it.name).starts_with("__MACOSX"))
    {
        let path = names::inside(&entry.name).map_err(|why| refusal(source, &entry.name, why))?;
        if let Some(why) = entry.obstacle {
            return Err(ToolError::invalid(format!(
                "{} {why}, so it cannot be extracted here. Ask the user to unpack it.",
                source.name
            )));
        }
        match entry.kind {
            // In a tar file, a later entry is a newer version.
            Kind::File | Kind::Folder => drop(items.insert(path, entry.clone())),
            _ => links.push(entry.name.clone()),
        }
    }
    for path in Vec::from_iter(items.keys().cloned()) {
        for above in path.ancestors().skip(1).filter(|it| *it != "") {
            items
                .entry(above.into())
                .or_insert_with(|| Entry::new(names::tidy(&above.to_string_lossy()), Kind::Folder));
        }
        within_limits(&source.name, items.len(), 0)?;
    }
    let mut folded = HashMap::new();
    for (path, entry) in &items {
        if let Some(other) = folded.insert(disk::folded(path), entry)
            && (other.kind == Kind::File || entry.kind == Kind::File)
        {
            let why = format!(
                "and \"{}\" are one name on many disks",
                visible(&other.name)
            );
            return Err(refusal(source, &entry.name, &why));
        }
        if let Some(file) = path
            .parent()
            .and_then(|it| items.get(it))
            .filter(|it| it.kind == Kind::File)
        {
            return Err(refusal(source, &file.name, "is both a file and a folder"));
        }
    }
    Ok((items, links))
}

impl Extraction {
    pub(super) fn plan(
        source: Source,
        folder: Option<PathBuf>,
        args: &Args,
        cx: &Planning,
    ) -> Result<Plan<Work>> {
        let stem = source.stem();
        let Listing {
            format,
            entries,
            note,
        } = source.open(&|| cx.cancel.is_cancelled())?.list(&stem)?;
        let (items, links) = items(names::chosen(&entries, &args.paths, &source.name)?, &source)?;
        let bytes = items
            .values()
            .fold(0u64, |all, it| all.saturating_add(it.size));
        within_limits(&source.name, items.len(), bytes)?;
        if items.is_empty() {
            return Err(ToolError::invalid(format!(
                "{} holds no files or folders to extract.",
                source.name
            )));
        }
        let is_wrapped = format == Format::Gz || items.keys().all(|it| it.starts_with(&stem));
        let folder = folder.unwrap_or_else(|| match source.path.parent() {
            Some(beside) if is_wrapped => beside.into(),
            _ => source.path.with_file_name(&stem),
        });
        let targets = targets(&folder, &items, args.overwrite, cx)?;
        if targets.iter().any(|it| it.0 == source.path) {
            return Err(refusal(
                &source,
                &source.name,
                "would replace the archive itself",
            ));
        }
        for (path, file) in items.iter().filter(|it| it.1.kind == Kind::File) {
            cx.places
                .restrictions
                .writing(&folder.join(path), file.size)?;
        }
        let paths = Vec::from_iter(targets.iter().map(|it| it.0.clone()));
        let coverage = cx.undo.coverage_of_entries(&paths, &cx.places);
        let undo = match &coverage.undoable {
            Undoable::Yes => cx.undo.room_for(items.len(), bytes),
            other => other.clone(),
        };
        let work = Self {
            source,
            folder,
            items,
            targets,
            coverage,
        };
        let mut description = work.describe(cx).undo(undo);
        let links = left_out("links and devices are not extracted", &links);
        description.warnings.extend(links.into_iter().chain(note));
        Ok(Plan {
            description,
            work: Work::Extract(work.into()),
        })
    }

    fn extent(&self) -> String {
        extent(self.items.values().map(|it| (&it.kind, it.size)))
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.items
            .values()
            .map(|it| line(&it.name, &it.kind, it.size))
    }

    fn describe(&self, cx: &Planning) -> Description {
        let mut description = (self.source.reading("Extract"))
            .path("Into", &self.folder)
            .fact("Size", self.extent())
            .witness(format!("{} {:?}", self.source.witness, self.targets));
        description.summary += &format!(" into {}", place(&self.folder, &cx.places));
        let survey = Survey {
            inside: self.items.keys().cloned().collect(),
            ..Survey::default()
        };
        let written = self.targets.iter().map(|it| it.0.clone());
        let written = written.chain(survey.protected(&self.folder, &cx.places));
        description.effects.extend(written.map(Effect::Write));
        let replaced = self.targets.iter().filter(|it| it.1.is_some());
        let replaced = Vec::from_iter(replaced.map(|it| visible(&cx.places.short(&it.0))));
        if !replaced.is_empty() {
            description = description
                .warning(format!("It replaces {}.", counted(replaced.len(), "file")))
                .text("Replaced", replaced.join("\n"));
        }
        description.text("Contents", Vec::from_iter(self.lines()).join("\n"))
    }

    pub(super) fn run(self, cx: &Running) -> Result<Output> {
        cx.places.require_workspace(&self.folder)?;
        let mut placed = 0;
        if let Err(mut error) = cx.recorded(&self.coverage, || self.write(&mut placed, cx)) {
            let spared = Vec::from_iter(self.targets[placed..].iter().map(|it| &*it.0));
            error.message +=
                match placed == 0 || cx.undo.take_back(&cx.origin, &spared).unwrap_or(false) {
                    true => " Nothing was extracted.",
                    false => " Some of it is in place already, and could not be taken back.",
                };
            return Err(error);
        }
        let (name, extent) = (&self.source.name, self.extent());
        let mut text = format!("Extracted {name} into {}: {extent}.", self.folder.display());
        text.extend(
            self.lines()
                .take(limits::LISTED_PATHS / 10)
                .map(|it| format!("\n{it}")),
        );
        if let more @ 1.. = self.items.len().saturating_sub(limits::LISTED_PATHS / 10) {
            text += &format!("\n[{more} more.]");
        }
        let files = self.items.iter().filter(|it| it.1.kind == Kind::File);
        let files =
            Vec::from_iter(files.map(|it| self.folder.join(it.0).to_string_lossy().into_owned()));
        let summary = format!(
            "Extracted {name} into {}, {extent}",
            place(&self.folder, &cx.places)
        );
        Ok(Output::new(summary, text)
            .data(json!({ "path": self.folder.to_string_lossy(), "files": files })))
    }

    fn write(&self, placed: &mut usize, cx: &Running) -> Result<()> {
        let unwritable = failure("write in", &self.folder);
        let base = self
            .folder
            .ancestors()
            .find(|it| it.symlink_metadata().is_ok());
        let base = base.unwrap_or(&self.folder);
        let workshop = Folder::open(base)
            .and_then(|it| it.workshop())
            .map_err(&unwritable)?;
        let hidden = base.join(workshop.slot.parts().1);
        let draft_of = |path: &Path| -> PathBuf {
            hidden
                .iter()
                .chain(path.iter().skip(base.iter().count()))
                .collect()
        };
        self.unpack(&draft_of(&self.folder), cx)?;
        let as_shown = [(&self.source.path, Some(&self.source.witness))].into_iter();
        for (path, state) in as_shown.chain(self.targets.iter().map(|it| (&it.0, it.1.as_ref()))) {
            let found = disk::metadata(path).map_err(failure("reach", path))?;
            if found.as_ref().map(disk::witness).as_ref() != state {
                return Err(ToolError::retryable(format!(
                    "{} changed just now. Look at it again first.",
                    path.display()
                )));
            }
        }
        for (path, replaces) in &self.targets {
            put(&draft_of(path), path, replaces.is_some()).map_err(failure("write", path))?;
            *placed += 1;
        }
        for (path, file) in self.items.iter().filter(|it| it.1.kind == Kind::File) {
            let path = self.folder.join(path);
            confirm(
                path.symlink_metadata().map(|it| it.len() == file.size),
                &path,
            )?;
        }
        Ok(())
    }

    fn unpack(&self, draft: &Path, cx: &Running) -> Result<()> {
        let unwritable = failure("write in", &self.folder);
        Folder::create(draft).map_err(&unwritable)?;
        let mut files = HashMap::<usize, Vec<(PathBuf, &Entry)>>::new();
        for (path, entry) in &self.items {
            match entry.kind {
                Kind::File => files
                    .entry(entry.index)
                    .or_default()
                    .push((draft.join(path), entry)),
                _ => drop(Folder::create(&draft.join(path)).map_err(&unwritable)?),
            }
        }
        let stop = || cx.is_stopped();
        let reader = self.source.open(&stop)?;
        reader.contents(
            |index| files.contains_key(&index),
            |index, content| {
                let Some([(first, entry), others @ ..]) = files.get(&index).map(Vec::as_slice)
                else {
                    return Ok(());
                };
                let slot = Slot::open(first).map_err(&unwritable)?;
                reader.unpack(
                    entry,
                    content,
                    &mut slot.new_file(false).map_err(&unwritable)?,
                )?;
                let copy = |other: &(PathBuf, _)| slot.copy_to(&Slot::open(&other.0)?, &stop);
                others.iter().try_for_each(copy).map_err(&unwritable)
            },
        )?;
        for (path, entry) in &self.items {
            let slot = Slot::open(&draft.join(path)).map_err(&unwritable)?;
            let found = slot.metadata().map_err(&unwritable)?;
            // Some file systems, such as those of memory cards, have no modes to set.
            if let Some((wanted, found)) = entry.mode.zip(found) {
                let _ = slot.set_mode(mode(wanted, disk::mode(&found)));
            }
            if let Some(time) = entry.modified.and_then(|it| it.try_into().ok()) {
                let _ = slot.set_modified(time);
            }
        }
        Ok(())
    }
}

fn place(folder: &Path, places: &deskhand_tool::Places) -> String {
    match folder == places.workspace {
        true => "the workspace".into(),
        false => places.short(folder),
    }
}

/// No more open than the `usual` mode of a new file or the `wanted` one, and always its owner's to change.
fn mode(wanted: u32, usual: u32) -> u32 {
    let kept = usual & (wanted | 0o7700);
    kept | (kept & 0o444) >> 2 & wanted
}

fn put(draft: &Path, path: &Path, replaces: bool) -> io::Result<()> {
    let (draft, target) = (Slot::open(draft)?, Slot::open(path)?);
    if !replaces {
        return draft.move_to(&target, &|| false);
    }
    let runs = draft.metadata()?.map_or(0, |it| disk::mode(&it) & 0o111);
    let mut staged = target.stage(target.metadata()?.map(|it| disk::mode(&it) | runs))?;
    let mut new = draft.file()?;
    io::copy(&mut new, &mut staged.file)?;
    staged.file.set_modified(new.metadata()?.modified()?)?;
    staged.commit()
}

fn targets(
    folder: &Path,
    items: &Items,
    overwrite: bool,
    cx: &Planning,
) -> Result<Vec<(PathBuf, Option<String>)>> {
    let is_missing = |path: &&Path| path.symlink_metadata().is_err();
    let refuse = |path: &Path, why: &str| {
        let name = visible(&cx.places.short(path));
        Err(ToolError::invalid(format!(
            "Nothing was extracted, as {name} {why}."
        )))
    };
    match cx.look(folder, Effect::Write)? {
        None => {
            let outermost = folder.ancestors().take_while(is_missing).last();
            return Ok(vec![(outermost.unwrap_or(folder).into(), None)]);
        }
        Some(found) if !found.is_dir() => {
            return refuse(folder, "is not a folder. Choose another `destination`");
        }
        Some(_) => {}
    }
    let mut targets: Vec<(PathBuf, Option<String>)> = Vec::new();
    for (path, entry) in items {
        let path = folder.join(path);
        if targets.last().is_some_and(|last| path.starts_with(&last.0)) {
            continue;
        }
        match cx.look(&path, Effect::Write)? {
            None => targets.push((path, None)),
            Some(old) if old.is_dir() && entry.kind == Kind::Folder => {}
            Some(old) if !old.is_file() || entry.kind == Kind::Folder => {
                return refuse(
                    &path,
                    "is in the way, and only a file can replace a file. Choose another `destination`",
                );
            }
            Some(_) if !overwrite => {
                return refuse(
                    &path,
                    "exists already. Choose another `destination`, or set `overwrite` if the user wants files replaced",
                );
            }
            Some(old) => {
                require_writable(disk::mode(&old), &path)?;
                targets.push((path, Some(disk::witness(&old))));
            }
        }
    }
    Ok(targets)
}
