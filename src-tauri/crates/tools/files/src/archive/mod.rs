//! Listing, unpacking and making ZIP and tar files.

mod creating;
mod extracting;
mod names;
mod reading;

use std::{path::PathBuf, sync::Arc};

use deskhand_fs::disk::{self, Slot};
use deskhand_tool::{counted, prelude::*, shortened, size, visible};
use deskhand_undo::Undo;
use jiff::tz::TimeZone;

use self::{
    creating::Creation,
    extracting::Extraction,
    reading::{Entry, Kind, Listing, Reader},
};
use crate::{
    limits,
    work::{Plan, Planning, failure, planning, require_file, running},
};

type Result<T> = std::result::Result<T, ToolError>;

pub(crate) struct Archive(pub Arc<Undo>);

/// List, extract or create a .zip, .tar or .tar.gz file.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(action = Setting, path = Path, destination = Path, paths = Path)]
pub(crate) struct Args {
    action: Action,
    /// The archive.
    path: String,
    /// The folder to extract into; by default a new one beside it.
    destination: Option<String>,
    /// The files and folders to put in, or the only ones to list or extract.
    #[serde(default)]
    paths: Vec<String>,
    /// Replace files that exist.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Extract,
    Create,
}

pub(crate) enum Work {
    List(Source, Vec<String>),
    Extract(Box<Extraction>),
    Create(Box<Creation>),
    /// It tells of what the archive holds, so it waits for the gate too.
    Misfit(ToolError),
}

/// An archive that exists.
pub(crate) struct Source {
    path: PathBuf,
    name: String,
    witness: String,
}

impl Tool for Archive {
    const NAME: &'static str = "archive";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Folder;
    const TITLES: &[&str] = &["Archive {path}: {action}"];
    type Args = Args;
    type Plan = Plan<Work>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        planning(&self.0, cx, |cx| plan(args, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        running(&self.0, cx, |cx| {
            let Plan { description, work } = plan.into_plan();
            let mut output = match work {
                Work::List(source, only) => source.list(&only, &|| cx.is_stopped()),
                Work::Extract(extraction) => extraction.run(cx),
                Work::Create(creation) => creation.run(cx),
                Work::Misfit(error) => return Ok(Output::misfit(description.summary, error)),
            }?;
            for warning in description.warnings {
                output.text += &format!("\n{warning}");
            }
            Ok(output)
        })
        .await
    }
}

fn plan(mut args: Args, cx: &Planning) -> Result<Plan<Work>> {
    args.destination.take_if(|it| it.is_empty());
    if args.action == Action::Create {
        return Creation::plan(args, cx);
    }
    let path = cx.places.resolve(&args.path)?;
    let found = cx.existing(&path, Effect::Read)?;
    require_file(&found, &path)?;
    let source = Source {
        name: cx.places.short(&path),
        witness: disk::witness(&found),
        path,
    };
    if args.action == Action::List {
        return Ok(Plan {
            description: source.reading("List"),
            work: Work::List(source, args.paths),
        });
    }
    let folder = args.destination.as_deref().map(|it| cx.places.resolve(it));
    let folder = folder.transpose()?;
    if let Some(folder) = &folder {
        cx.look(folder, Effect::Write)?;
    }
    let description = source.reading("Try to extract");
    let planned = Extraction::plan(source, folder, &args, cx);
    Ok(planned.unwrap_or_else(|error| Plan {
        description,
        work: Work::Misfit(error),
    }))
}

impl Source {
    fn reading(&self, verb: &str) -> Description {
        Description::new(format!("{verb} {}", self.name))
            .effect(Effect::Read(self.path.clone()))
            .path("Archive", &self.path)
    }

    /// Without `.zip` or `.tar.gz`.
    fn stem(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.strip_suffix(".tar").unwrap_or(&stem);
        match stem.trim_matches('.') {
            "" => "extracted".into(),
            _ => stem.into(),
        }
    }

    fn open<'a>(&'a self, stop: disk::Stop<'a>) -> Result<Reader<'a>> {
        let file = Slot::open(&self.path).and_then(|it| it.file());
        Reader::new(file.map_err(failure("read", &self.path))?, &self.name, stop)
    }

    fn list(&self, only: &[String], stop: disk::Stop) -> Result<Output> {
        let Listing { entries, note, .. } = self.open(stop)?.list(&self.stem())?;
        let chosen = names::chosen(&entries, only, &self.name)?;
        let extent = extent(chosen.iter().map(|it| (&it.kind, it.size)));
        let mut text = format!("{} holds {extent}.", self.name);
        let zone = TimeZone::system();
        let time = |entry: &Entry| {
            let local = zone.to_datetime(entry.modified?);
            Some(local.strftime("%Y-%m-%d %H:%M").to_string())
        };
        for entry in chosen.iter().take(limits::LISTED_PATHS) {
            text += &format!("\n{}", line(&entry.name, &entry.kind, entry.size));
            text.extend(time(entry).map(|it| format!(" {it}")));
        }
        if let more @ 1.. = chosen.len().saturating_sub(limits::LISTED_PATHS) {
            text += &format!("\n[{more} more. `paths` lists one folder of it.]");
        }
        if let Some(why) = chosen.iter().find_map(|it| it.obstacle) {
            text += &format!("\n[It {why}, so it cannot be extracted here.]");
        }
        text.extend(note.map(|it| format!("\n[{it}]")));
        let told = chosen.iter().map(|it| {
            json!({ "path": it.name, "kind": it.kind.word(), "bytes": it.size, "modified": time(it) })
        });
        let data = json!({ "entries": Vec::from_iter(told) });
        Ok(Output::new(format!("Listed {}, {extent}", self.name), text).data(data))
    }
}

/// "3 files, 1.5 KiB".
fn extent<'a>(all: impl Iterator<Item = (&'a Kind, u64)>) -> String {
    let files = all.filter(|it| *it.0 != Kind::Folder);
    let (count, bytes) = files.fold((0usize, 0u64), |(count, bytes), it| {
        (count + 1, bytes.saturating_add(it.1))
    });
    format!("{}, {}", counted(count, "file"), size(bytes))
}

fn line(name: &str, kind: &Kind, bytes: u64) -> String {
    visible(&match kind {
        Kind::Folder => format!("{name}/"),
        Kind::File => format!("{name} ({})", size(bytes)),
        other => format!("{name} ({})", other.word()),
    })
    .replace('\n', "␊")
}

/// A warning, if there are any such `names`.
fn left_out(what: &str, names: &[String]) -> Option<String> {
    let all = visible(&shortened(&names.join(", "), 2000));
    (!names.is_empty()).then(|| format!("Left out, as {what}: {all}."))
}

fn within_limits(name: &str, entries: usize, bytes: u64) -> Result<()> {
    let (most, largest) = (limits::ARCHIVE_ENTRIES, limits::ARCHIVE_BYTES);
    let limit = match () {
        () if entries > most => format!("{most} files and folders"),
        () if bytes > largest => format!("{} unpacked", size(largest)),
        () => return Ok(()),
    };
    Err(ToolError::over_limit(format!(
        "{name} comes to more than the limit of {limit}. Do it in parts, or use a command."
    )))
}
