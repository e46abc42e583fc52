//! What the chat's steps rested on without saying so: a condition, a sheet's extent, what it read.

use std::{
    collections::{BTreeSet, HashSet},
    sync::LazyLock,
};

use deskhand_redact::in_json;
use deskhand_tool::{Kind, Role, shortened};
use regex::Regex;
use serde_json::json;

use super::{
    calls::Call,
    draft::{Draft, Line, Origin},
    sources::{self, Sources},
    tokens::tokens,
    twins,
};
use crate::{
    Step,
    format::{Lacks, Read, Unsettled, each_step, walk},
    pager,
    positions::LISTINGS,
    reading::{columns_of, extent_of},
    template::quoted,
};

/// How many of the results before a doubt are kept, in case the assistant is to decide.
const EVIDENCE: usize = 4;
/// How many calls back a result still counts.
const RECENT: usize = 40;

/// Words by which a request leaves something to be judged.
static CONDITION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?xi) \b (
        (over|under|above|below|exceed\w*|(more|less|fewer|older|newer|larger|bigger|smaller)\ than|at\ (least|most)|before|after|since|top) \s+ \W{0,3}\d
        | ((no|without)\ )?(if|unless|except|whether|whichever|otherwise|overdue|expired|duplicates?|latest|newest|oldest|largest|biggest|smallest|cheapest|highest|lowest|rank\w*|sort\w*|accordingly|depending|wenn|falls|außer|sauf|excepto)\b
    ) [^.,;!?\n]{0,60}";
    Regex::new(pattern).ok()
});

/// Words by which a request narrows a list down.
static RESTRICTION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?xi) \b (
        who | whose | (that|which) \s+ (are|is|were|was|have|has|had|do|does|did|need|needs|still|lack|lacks)(n['’]t)? | not\ yet
    ) \b [^.,;!?\n]{0,60}";
    Regex::new(pattern).ok()
});

/// A step that names cells holds only while the sheet reaches as far as it did.
pub fn guard_extents(draft: &mut Draft) {
    let mut guarded = HashSet::new();
    for from_the_end in (1..=draft.lines.len()).rev() {
        let line = &draft.lines[draft.lines.len() - from_the_end];
        let (step, at) = (&line.step, line.call);
        let call = &draft.calls[at];
        let path = call.path();
        if !step.names_cells(&draft.chat.said)
            || step.role() == Role::Writes
            || !guarded.insert((call.app(), path.clone()))
        {
            continue;
        }
        let is_of_it = |earlier: &&Call| match call.app() {
            Some(app) => earlier.app() == Some(app) && earlier.after.is_some(),
            None => earlier.role() == Role::Reads && earlier.path() == path,
        };
        // The cells may also be those of a table that an earlier step puts there.
        let tables = draft
            .lines
            .iter()
            .filter(|it| it.call < at && it.step.name.is_some() && it.step.only_tells());
        let mut origins = Vec::from_iter(
            tables
                .rev()
                .take(EVIDENCE)
                .map(|it| Origin::new(it.call, it.step.read.clone())),
        );
        let read = draft.calls[..at].iter().rposition(|it| is_of_it(&it));
        origins.extend(
            read.map(|at| Origin::new(at, draft.calls[at].after.as_ref().map(|_| Read::Page))),
        );
        for origin in origins {
            let call = &draft.calls[origin.call];
            let page = origin.read.as_ref().zip(call.after.as_ref());
            let result = page.map_or_else(|| Ok(call.result()), |(read, page)| read.from(page));
            let Some(extent) = extent_of(&result.unwrap_or_default()) else {
                continue;
            };
            let name = draft.name_of(&origin);
            draft.each_step(|step| {
                if step.name.as_ref() == Some(&name) {
                    step.expect.extent = Some(extent.clone());
                }
            });
        }
    }
}

/// Rows go into a sheet by its columns' order, and a copy of all columns would miss a new one.
pub fn guard_columns(draft: &mut Draft) {
    let (mut sheets, mut copies) = (BTreeSet::new(), String::new());
    for line in &draft.lines {
        let given = json!(line.step.with).to_string();
        if !given.contains("| rows(") {
            continue;
        }
        copies += &given;
        let is_of_it = |it: &Call| {
            it.outcome.data["sheets"].is_array()
                && it.role() == Role::Reads
                && it.path() == draft.calls[line.call].path()
        };
        sheets.extend(
            draft.calls[..line.call]
                .iter()
                .rposition(is_of_it)
                .filter(|_| line.step.role() == Role::Acts),
        );
    }
    let names = Vec::from_iter(
        sheets
            .into_iter()
            .map(|at| draft.name_of(&Origin::new(at, None))),
    );
    for line in draft.lines.iter_mut().filter(|_| !copies.is_empty()) {
        let Some(name) = line
            .step
            .name
            .as_ref()
            .filter(|_| line.step.role() == Role::Reads)
        else {
            continue;
        };
        let columns = columns_of(&draft.calls[line.call].outcome.data);
        let is_copied = |it: &String| copies.contains(&in_json(&quoted(it)));
        let are_named = columns.iter().all(|it| draft.chat.said.covers(it));
        if names.contains(name) || columns.iter().all(is_copied) && !are_named {
            line.step.expect.columns = columns;
        }
    }
}

/// Marks all that has no source, and keeps what the assistant would need to decide it.
pub fn mark_the_unsettled(draft: &mut Draft) {
    let kept: HashSet<usize> = draft.kept_calls().into_iter().collect();
    let judged = draft.chat.first_judged(|at| kept.contains(&at));
    let sources = Sources {
        chat: draft.chat,
        judged,
    };
    let mut steps = Vec::new();
    for line in &mut draft.lines {
        if line.step.steps.is_empty() {
            steps.push((&mut line.step, line.call, sources::Origin::Recorded));
            continue;
        }
        let calls = line
            .others
            .iter()
            .copied()
            .chain(std::iter::repeat(line.call));
        let inner = line.step.steps.iter_mut().zip(calls);
        steps.extend(inner.map(|(step, at)| (step, at, sources::Origin::Recorded)));
    }
    sources.check(steps.into_iter());
    let is_open = |line: &Line| {
        let mut is_open = false;
        walk(std::slice::from_ref(&line.step), &mut |_, it| {
            is_open |= !it.unsettled.is_empty()
        });
        is_open
    };
    let has_doubts = draft.lines.iter().any(is_open);
    let judgement = (some_pages(draft).or_else(|| condition(draft)))
        .or_else(|| unused_column(draft))
        .or_else(|| unused_result(draft).filter(|_| !has_doubts))
        .or_else(|| twins::among_columns(draft))
        .or_else(|| restriction(draft).filter(|_| !has_doubts));
    if let Some((from, why)) = judgement {
        let mut lines = draft.lines.iter_mut();
        if let Some(line) = lines.find(|line| line.call >= from && decides(&line.step)) {
            let why = format!("{why} A run would go on from here whatever is the case.");
            (line.step.unsettled).push(Unsettled::about_the_step(Lacks::Choice, why));
        }
    }
    keep_evidence(draft);
}

/// The first call that may rest on something which the assistant judged, and what that is.
type Judgement = Option<(usize, String)>;

fn decides(step: &Step) -> bool {
    let is_a_query = step.argument(Kind::Sql).is_some();
    step.is_loop()
        || !(step.only_tells() || step.role().is_repeatable() || step.signs_in || is_a_query)
}

/// A query, a command or a script may apply a condition. Nothing else can.
fn computes(draft: &Draft) -> bool {
    let mut computes = false;
    for line in &draft.lines {
        walk(std::slice::from_ref(&line.step), &mut |_, step| {
            computes |=
                step.role() == Role::Scripts || step.role() == Role::Runs && step.name.is_some();
        });
    }
    computes
}

/// The chat turned pages, and not in a way that shows that it meant all of them.
fn some_pages(draft: &Draft) -> Judgement {
    let turned = |at: &usize| {
        let call = &draft.calls[*at];
        let target = call.target(0).filter(|_| call.is_in_browser())?;
        pager::leads_to_a_page(&call.before, target).then_some((call, target))
    };
    draft.lines.iter().find_map(|line| {
        let why = if line.step.next_page.is_some() {
            let turns = Vec::from_iter(line.others.iter().filter_map(turned));
            let (last, page) = (turns.last()?.0.after.as_ref()?, turns.len() + 1);
            pager::has_page(last, page + 1).then_some(())?;
            format!("The chat stopped at page {page}, though there were more, and a run takes all.")
        } else {
            let (call, target) = turned(&line.call).filter(|_| line.step.clicks_a_link())?;
            let page = pager::page_number(&call.before, target)?;
            (!draft.chat.said.has(&page.to_string())).then_some(())?;
            format!("The assistant went to page {page}, and next time what it did there may be on another.")
        };
        Some((line.call, why))
    })
}

fn condition(draft: &Draft) -> Judgement {
    let sorts = |line: &Line| {
        json!(line.step.with)
            .to_string()
            .contains(r#""action":"sort""#)
    };
    let is_applied = |words: &str| {
        let orders = [
            "sort", "rank", "highest", "lowest", "largest", "smallest", "newest", "oldest",
        ];
        orders.iter().any(|it| words.to_lowercase().starts_with(it))
            && draft.lines.iter().any(sorts)
    };
    let mut found = CONDITION.as_ref()?.find_iter(&draft.chat.said.text);
    let found = found.find(|it| !is_applied(it.as_str()))?;
    let why = format!(
        "You said “{}”, and the assistant judged that by itself.",
        shortened(found.as_str().trim(), 80)
    );
    Some((draft.chat.seen.first?, why)).filter(|_| !computes(draft))
}

/// The user asked for some of a list, all of it qualified that day, and the steps take all of it.
fn restriction(draft: &Draft) -> Judgement {
    let found = RESTRICTION.as_ref()?.find(&draft.chat.said.text)?;
    let takes_all = |line: &&Line| {
        let (step, names) = (&line.step, line.step.words_in_expressions());
        let is_narrowed = ["where", "like"].iter().any(|it| names.contains(*it))
            || step.for_each.as_ref().is_some_and(|it| it.beside.is_some());
        !is_narrowed && (step.is_loop() || names.contains("rows") || names.contains("total"))
    };
    // A query or a search may have done the narrowing.
    let narrows = |line: &Line| {
        line.step.name.is_some()
            && (line.step.argument(Kind::Sql).is_some()
                || draft.calls[line.call].outcome.data["matches"].is_array())
    };
    (!computes(draft) && !draft.lines.iter().any(narrows)).then_some(())?;
    let why = format!(
        "You said “{}”, and no step tells those from the others.",
        shortened(found.as_str().trim(), 80)
    );
    Some((draft.lines.iter().find(takes_all)?.call, why))
}

/// The user spoke of a column, and no step looks at it. Every row may have passed it that day.
fn unused_column(draft: &Draft) -> Judgement {
    let (mut used, mut takes_rows) = (HashSet::new(), None);
    let spoken = tokens(&draft.chat.said.text);
    for line in &draft.lines {
        walk(std::slice::from_ref(&line.step), &mut |_, step| {
            let given = json!([
                step.with,
                step.fields,
                step.on,
                step.for_each,
                step.for_each_of,
                step.key
            ]);
            used.extend(tokens(&given.to_string()));
            // Rows beside "Sales" are those of "the Sales team".
            let cell = step.for_each.as_ref().and_then(|it| it.beside.as_deref());
            let cell = tokens(cell.unwrap_or_default());
            let pairs = spoken
                .windows(2)
                .filter(|it| it.iter().any(|it| cell.contains(it)));
            used.extend(pairs.flatten().cloned());
            let names = step.words_in_expressions();
            let goes_over_rows = step.is_loop()
                || ["rows", "total", "numbers"]
                    .iter()
                    .any(|it| names.contains(*it));
            takes_rows = takes_rows.or(goes_over_rows.then_some(line.call));
        });
    }
    let from = takes_rows.filter(|_| !computes(draft))?;
    let (said, seen) = (&draft.chat.said, &draft.chat.seen);
    // A table's first column names its rows, as in "the claims".
    let is_left = |header: &&String| {
        said.covers(header) && !tokens(header).iter().all(|it| used.contains(it))
    };
    let column = seen.later_columns.iter().find(is_left)?;
    Some((
        from,
        format!("You spoke of “{column}”, and no step looks at that column."),
    ))
}

/// The assistant read or worked out something that no step uses, and then acted.
fn unused_result(draft: &Draft) -> Judgement {
    let (mut made, mut paths) = (HashSet::new(), HashSet::new());
    for line in &draft.lines {
        let is_used = line.step.name.is_some() || line.step.role() != Role::Runs;
        made.extend(line.others.iter().chain(is_used.then_some(&line.call)));
    }
    let moves = |call: &Call| {
        call.declared.parameter(Kind::Destination).is_some()
            || call.outcome.data["files"].is_number()
    };
    let kept = made.iter().map(|at: &usize| &draft.calls[*at]);
    let moved: HashSet<String> = kept
        .clone()
        .filter(|it| moves(it))
        .filter_map(Call::path)
        .collect();
    paths.extend(kept.filter(|it| !moves(it)).filter_map(Call::path));
    let said = &draft.chat.said;
    let takes_all = ["all", "every", "each", "everything"]
        .iter()
        .any(|it| said.has(it));
    let was_judged = |(at, call): &(usize, &Call)| {
        let is_a_query = call.declared.parameter(Kind::Sql).is_some();
        let is_a_listing = LISTINGS.iter().any(|key| call.outcome.data[key].is_array());
        let is_named = |path: &String| said.covers(path.rsplit('/').next().unwrap_or(path));
        !made.contains(at)
            && match call.path() {
                _ if is_a_query => !computes(draft),
                Some(path)
                    if call.role() == Role::Reads && !is_a_listing && !paths.contains(&path) =>
                {
                    match moved.contains(&path) {
                        true => !takes_all && !is_named(&path),
                        false => is_named(&path),
                    }
                }
                _ => false,
            }
    };
    let (at, call) = draft.calls.iter().enumerate().find(was_judged)?;
    let what = call
        .path()
        .map_or("the result of a query".into(), |it| shortened(&it, 80));
    // A loop stands at its first round, which may be before the read.
    let in_a_loop = draft
        .lines
        .iter()
        .find(|it| it.step.is_loop() && it.call < at && it.others.last() > Some(&at));
    let why =
        format!("The assistant looked at {what} before it acted, and no step uses what it saw.");
    Some((in_a_loop.map_or(at, |it| it.call), why))
}

fn keep_evidence(draft: &mut Draft) {
    let (mut known, mut origins) = (HashSet::new(), Vec::new());
    let in_loops: HashSet<usize> = (draft.lines.iter())
        .filter(|line| line.step.is_loop())
        .flat_map(|line| line.call..line.others.last().map_or(0, |last| last + 1))
        .collect();
    for line in &mut draft.lines {
        let mut is_new = false;
        let mut is_a_choice = false;
        each_step(std::slice::from_mut(&mut line.step), &mut |step| {
            for open in step.unsettled.iter().filter(|it| it.kind != Lacks::Target) {
                is_new |= known.insert(open.clone());
                is_a_choice |= open.kind == Lacks::Choice;
            }
        });
        let earlier = (line.call.saturating_sub(RECENT)..line.call).rev();
        let mut earlier = earlier.filter(|at| is_new && !in_loops.contains(at));
        let page = earlier
            .clone()
            .find(|at| draft.calls[*at].after.is_some() && !draft.calls[*at].is_void);
        let tells = |at: &usize| {
            let call = &draft.calls[*at];
            let lists = LISTINGS.iter().any(|key| call.outcome.data[key].is_array());
            let path = call.path();
            let name = path.as_deref().and_then(|it| it.rsplit('/').next());
            // Which files to read is a part of the choice.
            let was_picked = name.is_some_and(|it| {
                draft.chat.seen.datum(it, *at).is_some() && !draft.chat.said.covers(it)
            });
            matches!(
                call.role(),
                Role::Reads | Role::Computes | Role::Runs | Role::Scripts
            ) && (lists || !was_picked || !is_a_choice)
        };
        origins.extend(
            earlier
                .by_ref()
                .filter(tells)
                .take(EVIDENCE)
                .map(|at| Origin::new(at, None)),
        );
        origins.extend(page.map(|at| Origin::new(at, Some(Read::Page))));
        if is_a_choice {
            break;
        }
    }
    origins.sort_by_key(|origin| origin.call);
    for origin in origins {
        let name = draft.name_of(&origin);
        draft.evidence.insert(name);
    }
}
