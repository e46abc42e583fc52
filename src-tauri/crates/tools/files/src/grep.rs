//! It counts in every file in parallel, and then reads the lines of the first few by name. Keeping
//! lines as they are found would hold them all, or give another part each time.

use std::{path::PathBuf, sync::Arc};

use deskhand_tool::{counted, prelude::*, shortened, visible};
use deskhand_undo::Undo;

use crate::{
    limits,
    lines::{Pattern, Reader},
    unsearched::{self, Unsearched},
    walk::{Clock, Filter, Found, Skip, Walk, searching},
    work::{Plan, Planning, Running, failure, planning, require_file},
};

const USUAL_RESULTS: usize = 50;
const MOST_CONTEXT: usize = 100;

pub(crate) struct Grep(pub Arc<Undo>);

/// Search files for lines that match a regular expression.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(pattern = Plain, path = Path, glob = Plain, max_results = RowLimit)]
#[kinds(output_mode = Plain)]
pub(crate) struct Args {
    pattern: String,
    /// A folder or a file.
    path: Option<String>,
    /// Only such files, as in *.rs
    glob: Option<String>,
    /// Default: content.
    output_mode: Option<Mode>,
    /// Lines around each match.
    context: Option<usize>,
    before: Option<usize>,
    after: Option<usize>,
    #[serde(default)]
    ignore_case: bool,
    /// 50 by default, 500 at most.
    max_results: Option<usize>,
    /// Also what .gitignore names.
    #[serde(default)]
    include_ignored: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Content,
    FilesWithMatches,
    Count,
}

pub(crate) struct Search {
    walk: Walk,
    pattern: Pattern,
    filter: Filter,
    args: Args,
}

impl Tool for Grep {
    const NAME: &'static str = "grep";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Search;
    const TITLES: &[&str] = &["Search files for {pattern}"];
    const RANK: Option<u8> = Some(10);
    type Args = Args;
    type Plan = Plan<Search>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, |cx| plan(args, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        searching(&self.0, cx, move |cx, clock| plan.work.run(cx, clock)).await
    }
}

fn plan(args: Args, cx: &Planning) -> Result<Plan<Search>, ToolError> {
    let pattern = Pattern::new(&args.pattern, args.ignore_case)?;
    let mut walk = Walk::new(args.path.as_deref(), cx)?;
    if !walk.is_folder {
        require_file(
            &cx.existing(&walk.root, deskhand_tool::Effect::Read)?,
            &walk.root,
        )?;
    }
    walk.include_ignored = args.include_ignored;
    let filter = Filter::new(args.glob.as_deref())?;
    let description = walk.describe(format!("Search for {}", shortened(&args.pattern, 80)));
    let work = Search {
        walk,
        pattern,
        filter,
        args,
    };
    Ok(Plan { description, work })
}

impl Search {
    fn run(&self, cx: &Running, clock: &Clock) -> Result<Output, ToolError> {
        let mode = self.args.output_mode.unwrap_or(Mode::Content);
        let Found {
            items: mut files,
            mut notes,
            is_whole,
            binary,
        } = self.count(mode, cx, clock)?;
        let unsearched = Unsearched::new(binary, &cx.places);
        files.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        let most = self
            .args
            .max_results
            .filter(|most| *most > 0)
            .unwrap_or(USUAL_RESULTS)
            .min(limits::GREP_RESULTS * cx.scale);
        let lines: usize = files.iter().map(|(_, count)| count).sum();
        let in_files = counted(files.len(), "file");
        let (total, extent) = match mode {
            Mode::Content => (lines, format!("{} in {in_files}", counted(lines, "line"))),
            Mode::Count => (
                files.len(),
                format!("{} in {in_files}", counted(lines, "line")),
            ),
            Mode::FilesWithMatches => (files.len(), in_files),
        };
        let (mut text, matches) = match mode {
            Mode::Content => self.content(&files, most, cx, clock),
            _ => listing(&files[..files.len().min(most)], mode, cx),
        };
        if total == 0 {
            text = format!("No match.{}", self.walk.about_ignored());
        } else if total > matches.len() {
            let more = if most < limits::GREP_RESULTS {
                ", or raise max_results"
            } else {
                ""
            };
            notes += &format!(
                "\n[The first {} of {extent}. Narrow the search{more}.]",
                matches.len()
            );
        } else if mode == Mode::Count {
            notes += &format!("\n[{extent}]");
        }
        let is_whole = is_whole && total == matches.len();
        let data = json!({
            "complete": is_whole,
            "matches": matches,
            "not_searched": unsearched.data(),
            "total_files": files.len(),
            "total_lines": (mode != Mode::FilesWithMatches).then_some(lines),
        });
        let summary = format!(
            "Searched for {}: {extent}",
            shortened(&self.args.pattern, 60)
        );
        Ok(Output::new(summary, text + &notes + &unsearched.notes())
            .data(data)
            .done(Done::part_if(!is_whole)))
    }

    fn count(
        &self,
        mode: Mode,
        cx: &Running,
        clock: &Clock,
    ) -> Result<Found<(PathBuf, usize)>, ToolError> {
        let most = if mode == Mode::FilesWithMatches {
            1
        } else {
            usize::MAX
        };
        let (root, restrictions) = (&self.walk.root, &cx.places.restrictions);
        if !self.walk.is_folder {
            let count = Reader::new(&self.pattern, None, clock)
                .count(root, most)
                .map_err(failure("search", root))?;
            let count = count.ok_or_else(|| {
                let (what, advice) = match unsearched::is_document(root) {
                    true => ("a document", " Read it with doc_read."),
                    false => ("a binary file", ""),
                };
                ToolError::invalid(format!(
                    "{} is {what}, so it was not searched.{advice}",
                    root.display()
                ))
            })?;
            let items = Vec::from_iter((count > 0).then(|| (root.clone(), count)));
            return Ok(Found {
                items,
                notes: String::new(),
                is_whole: true,
                binary: Vec::new(),
            });
        }
        Ok(self.walk.collect(clock, || {
            let mut reader = Reader::new(&self.pattern, None, clock);
            move |entry: ignore::DirEntry| {
                if !self.filter.admits(&entry, &self.walk, &cx.places.workspace) {
                    return Ok(None);
                }
                Skip::if_restricted(&entry, restrictions)?;
                let count = reader
                    .count(entry.path(), most)
                    .map_err(|_| Skip::Unreadable)?;
                match count {
                    None => Err(Skip::Binary(entry.into_path())),
                    Some(count) => Ok((count > 0).then(|| (entry.into_path(), count))),
                }
            }
        }))
    }

    fn content(
        &self,
        files: &[(PathBuf, usize)],
        most: usize,
        cx: &Running,
        clock: &Clock,
    ) -> (String, Vec<Value>) {
        let side = |side: Option<usize>| side.or(self.args.context).unwrap_or(0).min(MOST_CONTEXT);
        let context = (side(self.args.before), side(self.args.after));
        let mut reader = Reader::new(&self.pattern, Some(context), clock);
        let (mut shown, mut matches) = (Vec::new(), Vec::new());
        for (path, count) in files {
            if matches.len() >= most {
                break;
            }
            let (name, mut last) = (cx.places.short(path), None);
            // It may be gone by now, and the note then says that there are more.
            for line in reader
                .lines(path, (most - matches.len()).min(*count))
                .unwrap_or_default()
            {
                let follows_on = last.replace(line.number) == Some(line.number - 1);
                if context != (0, 0) && !follows_on && !shown.is_empty() {
                    shown.push("--".into());
                }
                let mark = if line.is_match { ':' } else { '-' };
                shown.push(format!(
                    "{}{mark}{}{mark}{}",
                    visible(&name),
                    line.number,
                    line.text
                ));
                if line.is_match {
                    matches.push(json!({ "path": name, "line": line.number, "text": line.text }));
                }
            }
        }
        (shown.join("\n"), matches)
    }
}

fn listing(files: &[(PathBuf, usize)], mode: Mode, cx: &Running) -> (String, Vec<Value>) {
    let each = files.iter().map(|(path, count)| {
        let name = cx.places.short(path);
        match mode {
            Mode::Count => (
                format!("{}:{count}", visible(&name)),
                json!({ "path": name, "count": count }),
            ),
            _ => (visible(&name), json!({ "path": name })),
        }
    });
    let (lines, matches): (Vec<String>, _) = each.unzip();
    (lines.join("\n"), matches)
}
