//! What the chat's steps rested on without saying so: a condition, a sheet's extent, what it read.

use std::{collections::HashSet, sync::LazyLock};

use deskhand_tool::{Kind, Role, shortened};
use regex::Regex;

use super::{
    draft::{Draft, Origin},
    sources::{self, Sources},
};
use crate::{
    Step,
    format::{Lacks, Read, Unsettled, each_step, walk},
    positions::LISTINGS,
    reading::extent_of,
    template::words,
};

/// How many of the results before a doubt are kept, in case the assistant is to decide.
const EVIDENCE: usize = 4;
/// How many calls back a result still counts.
const RECENT: usize = 40;

/// Words by which a request leaves something to be judged.
static CONDITION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?xi) \b (
        (over|under|above|below|exceed\w*|(more|less|fewer|older|newer|larger|bigger|smaller)\ than|at\ (least|most)|before|after|since|top) \s+ \W{0,3}\d
        | (if|unless|except|whether|whichever|otherwise|overdue|expired|duplicates?|latest|newest|oldest|largest|biggest|smallest|cheapest|highest|lowest|wenn|falls|außer|sauf|excepto)\b
    ) [^.,;!?\n]{0,60}";
    Regex::new(pattern).ok()
});

/// A step that names cells holds only while the sheet reaches as far as it did.
pub fn guard_extents(draft: &mut Draft) {
    let mut guarded = HashSet::new();
    for from_the_end in (1..=draft.lines.len()).rev() {
        let line = &draft.lines[draft.lines.len() - from_the_end];
        let (step, at) = (&line.step, line.call);
        let call = &draft.calls[at];
        let path = call.declared.given(Kind::Path, &call.arguments).next();
        if !step.names_cells(&draft.chat.said)
            || step.role() == Role::Writes
            || !guarded.insert((call.app(), path.map(words)))
        {
            continue;
        }
        let is_of_it = |earlier: &&super::calls::Call| match call.app() {
            Some(app) => earlier.app() == Some(app) && earlier.after.is_some(),
            None => {
                earlier.role() == Role::Reads
                    && earlier
                        .declared
                        .given(Kind::Path, &earlier.arguments)
                        .next()
                        == path
            }
        };
        let Some(read) = draft.calls[..at].iter().rposition(|it| is_of_it(&it)) else {
            continue;
        };
        let page = draft.calls[read].after.as_ref();
        let result = page.map_or_else(|| Ok(draft.calls[read].result()), |it| Read::Page.from(it));
        if let Some(extent) = extent_of(&result.unwrap_or_default()) {
            let name = draft.name_of(&Origin::new(read, page.map(|_| Read::Page)));
            draft.each_step(|step| {
                if step.name.as_ref() == Some(&name) {
                    step.expect.extent = Some(extent.clone());
                }
            });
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
    mark_a_condition(draft);
    keep_evidence(draft);
}

fn mark_a_condition(draft: &mut Draft) {
    let found = CONDITION
        .as_ref()
        .and_then(|it| it.find(&draft.chat.said.text));
    let (Some(found), Some(first)) = (found, draft.chat.seen.first) else {
        return;
    };
    // A query, a command or a script may be that condition. Nothing else can.
    let mut is_applied = false;
    for line in &draft.lines {
        walk(std::slice::from_ref(&line.step), &mut |_, step| {
            is_applied |= matches!(step.role(), Role::Runs | Role::Scripts) && step.name.is_some()
                || step.role() == Role::Scripts
                || step.argument(Kind::Sql).is_some();
        });
    }
    let decides = |step: &Step| {
        step.is_loop() || !step.only_tells() && !step.role().is_repeatable() && !step.signs_in
    };
    let mut lines = draft.lines.iter_mut().filter(|line| line.call >= first);
    if let Some(line) = lines
        .find(|line| decides(&line.step))
        .filter(|_| !is_applied)
    {
        let why = format!(
            "You said “{}”, and the assistant judged that by itself. A run would go on from here whatever is the case.",
            shortened(found.as_str().trim(), 80)
        );
        line.step
            .unsettled
            .push(Unsettled::about_the_step(Lacks::Choice, why));
    }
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
            let path = call
                .declared
                .given(Kind::Path, &call.arguments)
                .next()
                .map(words);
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
