use std::{cmp::Reverse, path::PathBuf, sync::Arc, time::SystemTime};

use deskhand_tool::{counted, prelude::*, shortened, visible};
use deskhand_undo::Undo;

use crate::{
    limits,
    walk::{Clock, Found, Matcher, Walk, glob, is_folder, searching},
    work::{Plan, Planning, Running, planning},
};

pub(crate) struct Glob(pub Arc<Undo>);

/// Find files by a pattern such as src/**/*.{js,ts}. One that ends in / finds folders.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(pattern = Plain, path = Path, sort = Plain)]
pub(crate) struct Args {
    pattern: String,
    /// The folder to start from.
    path: Option<String>,
    /// Default: modified, the newest first.
    sort: Option<Sort>,
    /// Also what .gitignore names.
    #[serde(default)]
    include_ignored: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    Modified,
    Name,
}

pub(crate) struct Finding {
    walk: Walk,
    matcher: Matcher,
    args: Args,
}

impl Tool for Glob {
    const NAME: &'static str = "glob";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Search;
    const TITLES: &[&str] = &["Find the files like {pattern}"];
    const RANK: Option<u8> = Some(11);
    type Args = Args;
    type Plan = Plan<Finding>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, |cx| plan(args, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        searching(&self.0, cx, |cx, clock| {
            plan.into_plan().work.run(cx, clock)
        })
        .await
    }
}

fn plan(args: Args, cx: &Planning) -> Result<Plan<Finding>, ToolError> {
    let pattern = args.pattern.replace(std::path::MAIN_SEPARATOR, "/");
    let pattern = pattern.trim_end_matches('/');
    if pattern.is_empty() {
        return Err(ToolError::invalid(
            "`pattern` is empty. For every file, give **/*.",
        ));
    }
    // The folders before the first wildcard are where the search starts, and what the gate judges.
    let plain = &pattern[..pattern
        .find(['*', '?', '[', '{', '\\'])
        .unwrap_or(pattern.len())];
    let (start, rest) = pattern.split_at(plain.rfind('/').map_or(0, |at| at + 1));
    let root = match args.path.as_deref().filter(|path| !path.is_empty()) {
        Some(path) if !start.starts_with('~') && !std::path::Path::new(start).has_root() => {
            format!("{path}/{start}")
        }
        _ => start.into(),
    };
    let matcher = glob(rest)?;
    let mut walk = Walk::of_folder(Some(&root), cx)?;
    walk.include_ignored = args.include_ignored;
    walk.max_depth = (!rest.contains("**")).then(|| rest.split('/').count());
    let description = walk.describe(format!("Find {}", shortened(&args.pattern, 80)));
    let work = Finding {
        walk,
        matcher,
        args,
    };
    Ok(Plan { description, work })
}

impl Finding {
    fn run(mut self, cx: &Running, clock: &Clock) -> Result<Output, ToolError> {
        let mut found = self.search(clock);
        let pattern = self.args.pattern.clone();
        if found.items.is_empty() && self.walk.max_depth.is_some() && !pattern.contains('/') {
            (self.matcher, self.walk.max_depth) = (glob(&format!("**/{pattern}"))?, None);
            found = self.search(clock);
            if !found.items.is_empty() {
                found.notes +=
                    &format!("\n[Nothing matches at the top, so these are for **/{pattern}.]");
            }
        }
        let (total, mut items) = (found.items.len(), found.items);
        let order = |a: &Item, b: &Item| {
            (Reverse(a.0), a.1.as_os_str()).cmp(&(Reverse(b.0), b.1.as_os_str()))
        };
        let most = limits::LISTED_PATHS * cx.scale;
        if total > most {
            items.select_nth_unstable_by(most, order);
            items.truncate(most);
            found.notes += &format!(
                "\n[The first {} of {total}. Narrow the pattern.]",
                items.len()
            );
        }
        items.sort_unstable_by(order);
        let (noun, slash) = if self.finds_folders() {
            ("folder", "/")
        } else {
            ("file", "")
        };
        let paths: Vec<String> = items
            .iter()
            .map(|(_, path)| cx.places.short(path) + slash)
            .collect();
        let text = match paths.is_empty() {
            true => format!("No {noun} matches.{}", self.walk.about_ignored()),
            false => paths
                .iter()
                .map(|path| visible(path))
                .collect::<Vec<_>>()
                .join("\n"),
        };
        let summary = format!(
            "Found {} for {}",
            counted(total, noun),
            shortened(&pattern, 60)
        );
        let is_whole = found.is_whole && total == paths.len();
        let data = json!({ "paths": paths, "total": total, "complete": is_whole });
        Ok(Output::new(summary, text + &found.notes)
            .data(data)
            .done(Done::part_if(!is_whole)))
    }

    fn finds_folders(&self) -> bool {
        self.args.pattern.ends_with('/')
    }

    fn search(&self, clock: &Clock) -> Found<Item> {
        let (by_date, folders) = (self.args.sort != Some(Sort::Name), self.finds_folders());
        self.walk.collect(clock, || {
            // Its own copy, so that the threads do not share one cache.
            let matcher = self.matcher.clone();
            move |entry: ignore::DirEntry| {
                let matches = is_folder(&entry) == folders
                    && matcher.is_match(self.walk.inside(entry.path()));
                Ok(matches.then(|| {
                    let modified = by_date.then(|| entry.metadata().ok()?.modified().ok());
                    (modified.flatten(), entry.into_path())
                }))
            }
        })
    }
}

type Item = (Option<SystemTime>, PathBuf);
