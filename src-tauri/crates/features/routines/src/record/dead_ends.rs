//! What the chat did that the job does not need.

use deskhand_tool::{Gesture, Kind, Role};

use super::{
    draft::{Draft, Line, names_in},
    texts::has,
};
use crate::Step;

/// Text that was typed over, and a file that was written again at once.
pub fn drop_overwritten(draft: &mut Draft) {
    let lines = draft.lines.clone();
    let is_redone = |at: usize| {
        let (step, later) = (
            &lines[at].step,
            lines[at + 1..].iter().map(|line| &line.step),
        );
        let writes = |step: &Step| step.role() == Role::Writes;
        if writes(step) {
            return later.take(1).any(|next| {
                writes(next) && next.argument(Kind::Path) == step.argument(Kind::Path)
            });
        }
        let again = |next: &&Step| next.tool == step.tool && next.on == step.on;
        let first_other = later.clone().find(|next| again(next) || !next.only_fills());
        step.only_fills() && step.on.is_some() && first_other.is_some_and(|next| again(&next))
    };
    let mut redone = (0..lines.len()).map(is_redone);
    draft.lines.retain(|_| redone.next() != Some(true));
}

/// Reads whose result nothing uses. If the chat did nothing else, they were the job.
pub fn drop_unused(draft: &mut Draft) {
    let only_tells = |line: &Line| line.step.declared.info.read_only || line.step.read.is_some();
    if draft
        .lines
        .iter()
        .all(|line| only_tells(line) || line.step.does(Gesture::Visit))
    {
        return;
    }
    let (mut used, mut kept) = (Vec::<String>::new(), Vec::new());
    for line in draft.lines.drain(..).rev() {
        let is_used = |name: &String| used.iter().any(|inside| has(inside, name));
        if !only_tells(&line) || line.step.name.as_ref().is_some_and(is_used) {
            used.extend(names_in([&line.step]));
            kept.push(line);
        }
    }
    draft.lines.extend(kept.into_iter().rev());
}

/// Pages that were opened and left with nothing done on them.
pub fn drop_detours(draft: &mut Draft) {
    let calls = draft.calls;
    let page = |url: &str| url.split('#').next().unwrap_or_default().to_owned();
    // Only a link that led to another page, as a button may have done something there.
    let only_goes = |line: &Line| {
        let (step, call) = (&line.step, &calls[line.call]);
        let moved = call.outcome.data["url"]
            .as_str()
            .is_some_and(|url| page(url) != page(&call.page));
        let follows = step.clicks_a_link() && moved;
        (step.does(Gesture::Visit) || follows) && step.name.is_none() && !step.expect.download
    };
    let mut kept: Vec<Line> = Vec::new();
    for line in draft.lines.drain(..) {
        let was_idle = kept.last().is_some_and(only_goes);
        if was_idle && line.step.does(Gesture::Back) {
            kept.pop();
            continue;
        }
        let is_left = |last: &Line| last.step.does(Gesture::Visit) && only_goes(last);
        if line.step.does(Gesture::Visit) && kept.last().is_some_and(is_left) {
            kept.pop();
        }
        kept.push(line);
    }
    draft.lines = kept;
}
