use std::{
    ffi::OsStr,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_fs::disk::Folder;
use deskhand_protocol::View;
use deskhand_tool::{counted, prelude::*, size, visible};
use deskhand_undo::Undo;
use jiff::{Timestamp, tz::TimeZone};

use crate::work::{Plan, Planning, Running, failure, planning, running};

pub(crate) struct DirList(pub Arc<Undo>);

/// List a folder, hidden entries included, with sizes and dates.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path)]
pub(crate) struct Args {
    path: String,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    kind: &'static str,
    bytes: Option<u64>,
    modified: Option<String>,
    target: Option<String>,
}

impl Tool for DirList {
    const NAME: &'static str = "dir_list";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Folder;
    const TITLES: &[&str] = &["List the folder {path}"];
    const RANK: Option<u8> = Some(7);
    type Args = Args;
    type Plan = Plan<PathBuf>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, |cx| plan(args, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        running(&self.0, cx, |cx| list(&plan.into_plan().work, cx)).await
    }
}

fn plan(args: Args, cx: &Planning) -> Result<Plan<PathBuf>, ToolError> {
    let path = cx.places.resolve(&args.path)?;
    if !cx.existing(&path, Effect::Read)?.is_dir() {
        return Err(ToolError::invalid(format!(
            "{} is not a folder. Read it with file_read.",
            path.display()
        )));
    }
    let description = Description::new(format!("List {}", cx.places.short(&path)))
        .effect(cx.sieve(&path)?.effect)
        .path("Folder", &path);
    Ok(Plan {
        description,
        work: path,
    })
}

fn list(path: &Path, cx: &Running) -> Result<Output, ToolError> {
    let zone = TimeZone::system();
    let entries = Folder::open(path).and_then(|folder| {
        let names = folder.names()?;
        let entries = names
            .iter()
            .filter_map(|name| Entry::of(&folder, name, &zone).transpose());
        entries.collect::<io::Result<Vec<Entry>>>()
    });
    let mut entries = entries.map_err(failure("list", path))?;
    entries.sort_by_cached_key(|entry| (entry.kind != "folder", entry.name.to_lowercase()));
    let rows: Vec<Vec<String>> = entries.iter().map(Entry::row).collect();
    let lines: Vec<String> = rows.iter().map(|row| row.join("\t")).collect();
    let text = match lines.is_empty() {
        true => "[The folder is empty.]".into(),
        false => lines.join("\n"),
    };
    let summary = format!(
        "Listed {}, {}",
        cx.places.short(path),
        counted(rows.len(), "item")
    );
    let headers = ["Name", "Size", "Modified"].map(String::from).into();
    Ok(Output::new(summary, text)
        .data(json!({ "path": path.to_string_lossy(), "entries": entries }))
        .view(View::Table { headers, rows }))
}

impl Entry {
    fn of(folder: &Folder, name: &OsStr, zone: &TimeZone) -> io::Result<Option<Self>> {
        let Some(metadata) = folder.metadata(name)? else {
            return Ok(None);
        };
        let modified = metadata.modified().ok();
        let modified = modified.and_then(|time| Timestamp::try_from(time.into_std()).ok());
        let local = |time: Timestamp| {
            time.to_zoned_datetime(zone.clone())
                .strftime("%FT%T%:z")
                .to_string()
        };
        let target = metadata.is_symlink().then(|| folder.link_target(name));
        Ok(Some(Self {
            name: name.to_string_lossy().into(),
            kind: match &metadata {
                it if it.is_dir() => "folder",
                it if it.is_file() => "file",
                it if it.is_symlink() => "link",
                _ => "special",
            },
            bytes: metadata.is_file().then(|| metadata.len()),
            modified: modified.map(local),
            target: target.transpose()?.map(|it| it.to_string_lossy().into()),
        }))
    }

    fn row(&self) -> Vec<String> {
        let name = match &self.target {
            Some(target) => format!("{} -> {target}", self.name),
            None if self.kind == "folder" => format!("{}/", self.name),
            None => self.name.clone(),
        };
        let size = self.bytes.map_or(self.kind.into(), size);
        vec![
            visible(&name),
            size,
            self.modified.clone().unwrap_or_default(),
        ]
    }
}
