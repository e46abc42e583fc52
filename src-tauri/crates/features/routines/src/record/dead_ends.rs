//! What the chat did that the job does not need.

use std::collections::HashSet;

use deskhand_tool::Gesture;

use super::draft::{Draft, Line};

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
    let (mut used, mut kept) = (HashSet::new(), Vec::new());
    for line in draft.lines.drain(..).rev() {
        let is_used = |name: &String| used.contains(name);
        if !only_tells(&line) || line.step.name.as_ref().is_some_and(is_used) {
            used.extend(line.step.words_in_expressions());
            kept.push(line);
        }
    }
    draft.lines.extend(kept.into_iter().rev());
}

/// Pages that were opened and left with nothing done on them.
pub fn drop_detours(draft: &mut Draft) {
    let calls = draft.calls;
    // Only a link that led to another page, as a button may have done something there.
    let only_goes = |line: &Line| {
        let (step, call) = (&line.step, &calls[line.call]);
        let follows = step.clicks_a_link() && call.moved();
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
