//! The steps that a kept login makes needless.

use deskhand_tool::Gesture;

use super::draft::Draft;
use crate::Step;

/// From the form's first field to its submission.
pub fn mark(draft: &mut Draft) {
    let passwords = |step: &Step| step.locators().filter(|it| it.password).count();
    let lines = &draft.lines;
    let hands_over = |at: usize| {
        let mut seen = draft.calls[..lines[at].call]
            .iter()
            .rev()
            .filter_map(|call| call.after.as_ref());
        lines[at].step.does(Gesture::HandOver)
            && seen.next().is_some_and(crate::reading::asks_for_password)
    };
    let is_start = |at: &usize| {
        lines[*at].step.is_in_browser() && (passwords(&lines[*at].step) == 1 || hands_over(*at))
    };
    let Some(at) = (0..lines.len()).find(is_start) else {
        return;
    };
    let opens_it = |step: &Step| {
        let name = step
            .on
            .as_ref()
            .map(|on| on.name.to_lowercase().replace([' ', '-'], ""));
        step.clicks_on_a_page() && matches!(name.as_deref(), Some("login" | "signin"))
    };
    let mut start = at
        - lines[..at]
            .iter()
            .rev()
            .take_while(|line| line.step.only_fills())
            .count();
    start -= usize::from(start > 0 && opens_it(&lines[start - 1].step));
    let prepares = |step: &Step| step.only_fills() || step.expect.makes.is_some();
    let end = at
        + lines[at..]
            .iter()
            .take_while(|line| prepares(&line.step))
            .count();
    // Two passwords set a new one, and a login with nothing after it is the job itself.
    let typed: usize = lines
        .iter()
        .take(end + 1)
        .map(|line| passwords(&line.step))
        .sum();
    if typed > 1
        || !lines
            .iter()
            .skip(end + 1)
            .any(|line| line.step.is_in_browser())
    {
        return;
    }
    draft.lines[start..=end]
        .iter_mut()
        .for_each(|line| line.step.signs_in = true);
    if let Some(arrival) = start.checked_sub(1) {
        draft.lines[arrival].step.expect.shows = None;
    }
}
