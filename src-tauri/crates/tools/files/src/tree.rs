use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_tool::{Done, counted, prelude::*, visible};
use deskhand_undo::Undo;

use crate::{
    limits,
    walk::{Clock, Walk, is_folder, searching},
    work::{Plan, Running, planning},
};

pub(crate) struct Tree(pub Arc<Undo>);

/// Show a folder's structure, without what .gitignore names.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path)]
pub(crate) struct Args {
    path: Option<String>,
    /// Default: 3.
    max_depth: Option<usize>,
    #[serde(default)]
    show_hidden: bool,
}

struct Entry {
    /// From the root.
    path: PathBuf,
    depth: usize,
    is_folder: bool,
    target: Option<PathBuf>,
}

impl Tool for Tree {
    const NAME: &'static str = "tree";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Search;
    const TITLES: &[&str] = &["List all that is in {path}", "List all that is here"];
    type Args = Args;
    type Plan = Plan<Walk>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, move |cx| {
            let mut work = Walk::of_folder(args.path.as_deref(), cx)?;
            work.max_depth = Some(args.max_depth.filter(|depth| *depth > 0).unwrap_or(3));
            work.include_hidden = args.show_hidden;
            let description =
                work.describe(format!("Show the tree of {}", cx.places.short(&work.root)));
            Ok(Plan { description, work })
        })
        .await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        searching(&self.0, cx, move |cx, clock| {
            Ok(draw(&plan.work, cx, clock))
        })
        .await
    }
}

fn draw(walk: &Walk, cx: &Running, clock: &Clock) -> Output {
    let found = walk.collect(clock, || {
        |entry: ignore::DirEntry| {
            Ok(Some(Entry {
                path: walk.inside(entry.path()).into(),
                depth: entry.depth(),
                is_folder: is_folder(&entry),
                target: entry
                    .path_is_symlink()
                    .then(|| entry.path().read_link().ok())
                    .flatten(),
            }))
        }
    });
    let (mut entries, mut notes) = (found.items, found.notes);
    let (total, folders) = (
        entries.len(),
        entries.iter().filter(|it| it.is_folder).count(),
    );
    let most = limits::LISTED_PATHS * cx.scale;
    if total > most {
        // The upper levels say most, and an entry's folder comes before it.
        entries.sort_unstable_by(|a, b| {
            (a.depth, !a.is_folder, &a.path).cmp(&(b.depth, !b.is_folder, &b.path))
        });
        entries.truncate(most);
        notes += &format!(
            "\n[The upper {} of {total} entries. Name a folder inside for more.]",
            entries.len()
        );
    }
    entries.sort_by_cached_key(Entry::order);
    let name = cx.places.short(&walk.root);
    let mut text = format!("{}/", visible(name.trim_end_matches('/')));
    for entry in &entries {
        let name = entry.path.file_name().unwrap_or_default().to_string_lossy();
        let mark = match &entry.target {
            Some(target) => format!(" -> {}", target.display()),
            None => if entry.is_folder { "/" } else { "" }.into(),
        };
        text += &format!(
            "\n{}{}",
            "  ".repeat(entry.depth),
            visible(&format!("{name}{mark}"))
        );
    }
    let counts = format!(
        "{}, {}",
        counted(folders, "folder"),
        counted(total - folders, "file")
    );
    let depth = walk.max_depth.unwrap_or_default();
    let listed = entries
        .iter()
        .map(|it| json!({ "path": it.path.to_string_lossy(), "is_folder": it.is_folder }));
    Output::new(format!("Showed {name}, {counts}"), format!("{text}\n[{counts}, to depth {depth}]{notes}"))
        .data(json!({ "path": walk.root.to_string_lossy(), "entries": listed.collect::<Vec<_>>(), "total": total, "complete": total <= most }))
        .done(Done::part_if(total > most))
}

impl Entry {
    /// Folders first at each level, and case only as the last word.
    fn order(&self) -> Vec<(bool, String, PathBuf)> {
        let parts = self.path.iter().zip(1..).map(|(part, depth)| {
            let is_file = depth == self.depth && !self.is_folder;
            (
                is_file,
                part.to_string_lossy().to_lowercase(),
                Path::new(part).into(),
            )
        });
        parts.collect()
    }
}
