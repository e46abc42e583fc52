use std::{io::Read, path::PathBuf, sync::Arc};

use deskhand_fs::{LineEnd, text};
use deskhand_tool::{alike, counted, prelude::*, shortened};
use deskhand_undo::{Coverage, Undo};
use regex::{Captures, Regex, RegexBuilder};

use crate::{
    alike::{respelled, widened},
    batch::Batch,
    limits,
    lines::{PATTERN_BYTES, bad_pattern},
    replace::Plain,
    rewrite::Original,
    template::Template,
    unsearched::Unsearched,
    walk::{Clock, Filter, Found, Opener, Skip, Walk, out_of_time},
    work::{Plan, Planning, Running, planning, running},
};

pub(crate) struct ReplaceInFiles(pub Arc<Undo>);

/// Replace text in every file that has it, all or none. Skips binary and ignored files.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(pattern = Plain, replacement = Plain, path = Path, glob = Plain)]
pub(crate) struct Args {
    pattern: String,
    replacement: String,
    /// A folder or a file.
    path: Option<String>,
    /// Only such files, as in *.rs
    glob: Option<String>,
    /// The pattern is a regular expression, and \1 is its first group.
    #[serde(default)]
    regex: bool,
    #[serde(default)]
    ignore_case: bool,
    /// Only show the diff.
    #[serde(default)]
    dry_run: bool,
}

pub(crate) struct Replacing {
    batch: Batch,
    count: usize,
    notes: String,
    /// Absent if nothing is to be written.
    coverage: Option<Coverage>,
}

impl Tool for ReplaceInFiles {
    const NAME: &'static str = "replace_in_files";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Edit;
    const TITLES: &[&str] = &["Replace {pattern} in files"];
    type Args = Args;
    type Plan = Plan<Result<Replacing, ToolError>>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let planned = planning(&self.0, cx, |cx| plan(args, cx));
        let ended = tokio::time::timeout(2 * limits::SEARCH_TIME, planned).await;
        ended.map_err(|_| ToolError::timed_out(out_of_time()))?
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let Plan { description, work } = plan.into_plan();
        match work {
            Ok(replacing) => running(&self.0, cx, |cx| replacing.run(cx)).await,
            Err(error) => Ok(Output::misfit(description.summary, error)),
        }
    }
}

struct Job {
    walk: Walk,
    filter: Filter,
    /// Also matches what only looks the same.
    regex: Regex,
    exact: Regex,
    /// The pattern, if it is plain text.
    literal: Option<String>,
    template: Template,
    dry_run: bool,
}

fn plan(args: Args, cx: &Planning) -> Result<Plan<Result<Replacing, ToolError>>, ToolError> {
    if args.pattern.is_empty() {
        return Err(ToolError::invalid(
            "`pattern` is empty. Give the text to replace.",
        ));
    }
    let literal = (!args.regex).then(|| LineEnd::CrLf.plain(&args.pattern));
    let pattern = literal
        .as_deref()
        .map_or(args.pattern.clone(), regex::escape);
    let build = |pattern: &str| {
        RegexBuilder::new(pattern)
            .case_insensitive(args.ignore_case)
            .multi_line(true)
            .size_limit(PATTERN_BYTES)
            .build()
            .map_err(|error| bad_pattern(&error))
    };
    let (exact, regex) = (build(&pattern)?, build(&widened(&pattern, true))?);
    let job = Job {
        template: match args.regex {
            true => Template::new(&args.replacement, &regex)?,
            false => Template::literal(&args.replacement),
        },
        walk: Walk::new(args.path.as_deref(), cx)?,
        filter: Filter::new(args.glob.as_deref())?,
        dry_run: args.dry_run,
        regex,
        exact,
        literal,
    };
    // Whatever comes of it tells of the files' text, so it all goes through the gate.
    let shown = shortened(&args.pattern, 60);
    let mut description = job.walk.describe(format!("Try replacing {shown}"));
    let mut work = job.draft(cx);
    if let Ok(replacing) = &mut work
        && !args.dry_run
        && !replacing.batch.is_empty()
    {
        let summary = format!("Replace {shown} in {}", replacing.batch.what());
        let (mut changing, coverage) = replacing.batch.describe(summary, cx);
        changing.effects.append(&mut description.effects);
        (description, replacing.coverage) = (changing, Some(coverage));
    }
    Ok(Plan { description, work })
}

impl Job {
    fn draft(&self, cx: &Planning) -> Result<Replacing, ToolError> {
        let clock = Clock::start(&cx.cancel, limits::SEARCH_TIME);
        let Found {
            items: mut files,
            notes,
            is_whole,
            binary,
        } = self.matching_files(&clock, cx);
        let notes = notes + &Unsearched::new(binary, &cx.places).notes();
        files.sort_unstable();
        let (mut batch, mut count) = (Batch::default(), 0);
        for path in files {
            let effect = if self.dry_run {
                Effect::Read
            } else {
                Effect::Write
            };
            let Some(original) = Original::look_at(&path, None, effect, cx)? else {
                continue;
            };
            let format = original.faithful_format(&path)?;
            let plain = Plain::new(&original.text, original.line_end);
            let found = self.matches(&plain.text).take_while(|_| !clock.is_up());
            // After the last line break there is no further line for `^` or `$` to match.
            let is_past_the_end =
                |at: usize| at == plain.text.len() && (at == 0 || plain.text.ends_with('\n'));
            let found = found.filter(|found| !is_past_the_end(found.get_match().start()));
            let text = plain.with(found.map(|found| {
                count += 1;
                (found.get_match().range(), self.replacement(&found))
            }));
            let text = text
                .map_err(|error| ToolError::over_limit(format!("{}: {error}", path.display())))?;
            batch.add(path, Some(original), Some((&text, format)), None, cx)?;
        }
        if !is_whole || clock.is_up() {
            return Err(ToolError::timed_out(format!(
                "Nothing was changed. {}",
                out_of_time()
            )));
        }
        Ok(Replacing {
            batch,
            count,
            notes,
            coverage: None,
        })
    }

    /// An exact match wins over one that it overlaps: a curly quote inside a value does not end it.
    fn matches<'t>(&self, text: &'t str) -> impl Iterator<Item = Captures<'t>> {
        let mut exact = self.exact.captures_iter(text).peekable();
        let (mut alike, mut done) = (self.regex.captures_iter(text).peekable(), None);
        std::iter::from_fn(move || {
            let next = exact.peek().map(|it| it.get_match().start());
            let is_before = |it: &Captures| next.is_none_or(|next| it.get_match().start() < next);
            while let Some(found) = alike.next_if(is_before) {
                let range = found.get_match().range();
                let is_past =
                    done.is_none_or(|(start, end)| range.start >= end && range.start > start);
                if is_past && next.is_none_or(|next| range.end <= next) {
                    return Some(found);
                }
            }
            let found = exact.next()?;
            done = Some((found.get_match().start(), found.get_match().end()));
            Some(found)
        })
    }

    fn replacement(&self, found: &Captures) -> String {
        let (new, found) = (self.template.filled(found), found.get_match().as_str());
        match &self.literal {
            Some(old) if alike::plain(old) == alike::plain(found) => respelled(found, old, &new),
            _ if self.exact.is_match(found) => new,
            _ => respelled(found, &alike::plain(found), &new),
        }
    }

    fn matching_files(&self, clock: &Clock, cx: &Planning) -> Found<PathBuf> {
        self.walk.collect(clock, || {
            let (mut opener, regex) = (Opener::default(), self.regex.clone());
            move |entry: ignore::DirEntry| {
                if !self.filter.admits(&entry, &self.walk, &cx.places.workspace) {
                    return Ok(None);
                }
                Skip::if_restricted(&entry, &cx.places.restrictions)?;
                let mut bytes = Vec::new();
                let read = opener.open(entry.path()).and_then(|file| {
                    (&file).take(8192).read_to_end(&mut bytes)?;
                    let is_text =
                        text::encoding_of(&bytes, false).is_some() && !bytes.starts_with(b"%PDF-");
                    is_text
                        .then(|| file.take(limits::WRITE_BYTES).read_to_end(&mut bytes))
                        .transpose()
                });
                let text = match read.map_err(|_| Skip::Unreadable)? {
                    Some(_) if bytes.len() as u64 > limits::WRITE_BYTES => {
                        return Err(Skip::Unreadable);
                    }
                    None => return Err(Skip::Binary(entry.into_path())),
                    Some(_) => text::decoded(&bytes),
                };
                let matches =
                    |text: String| regex.is_match(&Plain::new(&text, LineEnd::of(&text)).text);
                Ok(text.is_some_and(matches).then(|| entry.into_path()))
            }
        })
    }
}

impl Replacing {
    fn run(self, cx: &Running) -> Result<Output, ToolError> {
        let Self {
            batch,
            count,
            notes,
            coverage,
        } = self;
        if batch.is_empty() {
            let why = if count == 0 {
                "Nothing matches"
            } else {
                "The replacement is the same as each match"
            };
            let output = Output::new(
                "Found nothing to replace",
                format!("{why}, so nothing was changed.{notes}"),
            );
            return Ok(output.data(json!({ "written": false, "files": [], "replacements": 0 })));
        }
        let verb = match &coverage {
            Some(coverage) => batch.write(coverage, cx).map(|()| "Made")?,
            None => "Would make",
        };
        let headline = format!(
            "{verb} {} in {}",
            counted(count, "replacement"),
            batch.what()
        );
        let mut output = batch.output(headline, coverage.is_some());
        output.data["replacements"] = count.into();
        // A pattern easily matches more than was meant, so the model sees what it did.
        output.text += &format!("{notes}\n\n{}", batch.diff());
        Ok(output)
    }
}
