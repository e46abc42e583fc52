//! What the chat saw come of an action, as something that a run can check.

use std::collections::HashSet;

use deskhand_outline::{Outline, Sign};
use deskhand_protocol::{Done, DownloadState};
use deskhand_tool::{Gesture, Kind};

use super::{calls::Call, forms, texts::has, tokens::tokens};
use crate::{
    Locator, Miss, Step,
    format::{Expect, each_step},
    pager,
    pattern::exactly,
    reading::{chosen_instead, has_unsaved_window, is_a_list, is_unsaved, row_says, texts},
    replay::error_status,
};

/// A click that finds one of these as it should leave it would undo the job.
const SWITCHES: &[&str] = &["checked", "pressed", "expanded"];
/// Other keys may move the caret, and a toggle then only shows how the text there is.
const TOGGLING_KEYS: &[&str] = &["b", "i", "u"];
const SUCCESSES: &str = "successfully success saved added created updated changed deleted removed sent booked submitted approved thank done";
const LONGEST_MESSAGE: usize = 240;
/// How many calls before an action can have filled in its form.
const FORM: usize = 30;

/// What was typed or chosen for the form that this call sends.
pub fn typed_for(calls: &[Call], at: usize) -> Vec<String> {
    let earlier = calls[..at].iter().rev().take(FORM);
    let earlier = earlier.filter(|call| !call.is_void && !call.role().is_read_only());
    let earlier = earlier.take_while(|call| !call.settings().is_empty());
    let own = calls[at]
        .declared
        .given(Kind::Content, &calls[at].arguments);
    let all = earlier.flat_map(Call::settings).chain(own.cloned());
    let texts = all
        .filter(|it| !it.is_boolean())
        .map(|it| forms::spelling(&it));
    texts.filter(|text| text.chars().count() > 1).collect()
}

pub fn expected(calls: &[Call], at: usize, on: Option<&Locator>) -> Expect {
    let call = &calls[at];
    let is_press = match call.gesture() {
        Some(Gesture::Click | Gesture::Submit | Gesture::AnswerDialog) => true,
        gesture => gesture == Some(Gesture::Press) && call.is_in_browser(),
    };
    let (makes, of) = switched(call);
    let download = call.gesture() != Some(Gesture::SaveDownload)
        && (call.outcome.downloads.iter()).any(|it| it.state != DownloadState::Running);
    let was_unsaved = call
        .trace
        .window
        .as_ref()
        .is_some_and(|it| is_unsaved(&it.1));
    let mut expect = Expect {
        one_page: takes_all(call) && !pager::has_more(&call.before),
        any_status: error_status(&call.declared, &call.outcome).is_some()
            || call.outcome.data.get(deskhand_table::WITH_WORDS).is_some()
            || call.outcome.done == Some(Done::Refused) && call.settings().is_empty(),
        saved: was_unsaved
            && call
                .after
                .as_ref()
                .is_some_and(|it| !has_unsaved_window(it)),
        makes,
        of,
        download,
        ..Expect::default()
    };
    let sign = |is_it: fn(&Sign) -> bool| {
        let found = call.trace.came.iter().find(|sign| is_it(sign));
        found.map(|sign| sign.text.clone())
    };
    let shows = match call.gesture() {
        Some(Gesture::Visit | Gesture::Back) => sign(|it| it.role == "heading"),
        // After a key, only a dialog says that something came of it.
        Some(Gesture::Press) if !is_press => sign(|it| it.role.ends_with("dialog")),
        _ if !is_press || expect.makes.is_some() || download => return expect,
        _ => (sign(|it| !["", "heading"].contains(&it.role.as_str())))
            .or_else(|| message(calls, at))
            .or_else(|| sign(|_| true).filter(|text| !is_read_from_pixels(call, text))),
    };
    let new_table = || {
        let (old, new) = (call.before.tables(), call.after.as_ref()?.tables());
        let table = new
            .into_iter()
            .find(|it| old.iter().all(|old| old.headers != it.headers))?;
        let is_a_word = |it: &String| it.len() > 2 && it.chars().all(char::is_alphabetic);
        table
            .headers
            .into_iter()
            .find(is_a_word)
            .filter(|_| is_press)
    };
    expect.shows = shows.or_else(new_table).as_deref().map(exactly);
    // Without its numbers, a message about one row would fit every other.
    let key = on.and_then(|on| on.beside.as_ref());
    let is_enough = |shows: &String| key.is_none_or(|key| !shows.contains(key));
    if !is_press || expect.shows.as_ref().is_some_and(is_enough) {
        return expect;
    }
    if let Some((on, after)) = on.filter(|on| on.nth.is_none()).zip(call.after.as_ref()) {
        expect.row = new_cell(call, on, after);
        let is_gone = on.find(after) == Err(Miss::Missing)
            || matches!(on.find(after), Err(Miss::Changed(_))) && on.beside.is_some();
        expect.gone = expect.row.is_none() && is_gone && !pager::turns_pages(&on.name);
    }
    // The next action's target is itself the outcome of what opens a menu or a form.
    let next = calls[at + 1..]
        .iter()
        .take(FORM)
        .find(|it| it.gesture().is_some());
    let leads_on = next.is_some_and(|next| {
        let target = next.trace.refs.first().copied().flatten();
        target.is_some_and(|it| call.before.position(it).is_none())
    });
    expect.change = call.trace.changed
        && expect.shows.is_none()
        && expect.row.is_none()
        && !expect.gone
        && !expect.saved
        && !leads_on;
    expect
}

/// A list takes the nearest option for a model, which sees that. A run may do so only where the chat did.
pub fn expect_exact_options(steps: &mut [Step], calls: &[Call]) {
    let mut loose = HashSet::new();
    for (at, call) in calls.iter().enumerate() {
        let next = calls[at + 1..].iter().take(FORM).map(|it| &it.before);
        for (given, reference) in call.settings().iter().zip(&call.trace.refs) {
            let mut later = call.after.iter().chain(next.clone());
            let list = later.find_map(|it| Some(&it.lines[it.position((*reference)?)?].node));
            let list = list.filter(|it| chosen_instead(it, given).is_some());
            loose.extend(list.map(|it| exactly(&it.name)));
        }
    }
    each_step(steps, &mut |step| {
        let mut lists = step.settings();
        lists.retain(|it| is_a_list(&it.on.role));
        step.expect.exact = step.is_in_browser()
            && !lists.is_empty()
            && lists.iter().all(|it| !loose.contains(&it.on.name));
    });
}

fn is_read_from_pixels(call: &Call, text: &str) -> bool {
    let mut nodes = call.after.iter().flat_map(Outline::nodes);
    call.app().is_some()
        && nodes.any(|it| it.is_text() && it.reference.is_some() && it.name == text)
}

/// The state that it made, and the toggle that has it unless that is its target.
fn switched(call: &Call) -> (Option<String>, Option<Locator>) {
    let worded = |state: &str, is_on: bool| format!("{}{state}", if is_on { "" } else { "not " });
    let before = call.target(0).map(|at| &call.before.lines[at].node);
    let own = before
        .zip(call.trace.states.as_ref())
        .and_then(|(before, after)| {
            let is_on = |state: &str| after.iter().any(|own| own == state);
            let state = SWITCHES
                .iter()
                .find(|state| before.has(state) != is_on(state))?;
            Some(worded(state, is_on(state)))
        });
    if own.is_some() && call.gesture() == Some(Gesture::Click) {
        return (own, None);
    }
    let Some(toggle) = &call.trace.switched else {
        return (None, None);
    };
    let keys = call
        .declared
        .given(Kind::Keys, &call.arguments)
        .map(forms::spelling);
    let is_by_key = keys.into_iter().any(|keys| {
        let key = keys.rsplit_once('+').filter(|_| !keys.contains(' '));
        key.is_some_and(|(_, key)| TOGGLING_KEYS.contains(&key.to_lowercase().as_str()))
    });
    let mut lists = call
        .arguments
        .values()
        .filter_map(|it| it.as_array()?.last());
    let is_by_menu =
        lists.any(|item| *item == toggle.name) && call.outcome.data.get("checked").is_none();
    if !is_by_key && !is_by_menu {
        return (None, None);
    }
    let was = toggle.reference.and_then(|it| call.before.position(it));
    let was_pressed = was.is_some_and(|at| call.before.lines[at].node.has("pressed"));
    let is_checked =
        toggle.has("checked") || !toggle.has("pressed") && !was_pressed && was.is_some();
    let state = if is_checked { "checked" } else { "pressed" };
    let of = Locator {
        role: toggle.role.clone(),
        name: exactly(&toggle.name),
        ..Locator::default()
    };
    (Some(worded(state, toggle.has(state))), Some(of))
}

/// It ticks the box in a table's head, which stands for the rows of this page alone.
fn takes_all(call: &Call) -> bool {
    (0..call.trace.refs.len())
        .filter_map(|nth| call.target(nth))
        .any(|at| {
            let (node, around) = (&call.before.lines[at].node, call.before.surroundings(at));
            let is_in_the_head = around
                .row
                .is_some_and(|row| call.before.lines[row].node.role == "row")
                && around.headers.is_empty();
            node.role == "checkbox"
                && (is_in_the_head || has(&node.name.to_lowercase(), "select all"))
        })
}

/// A new sentence that tells of success or of what was typed, or else a new cell that has what was typed.
fn message(calls: &[Call], at: usize) -> Option<String> {
    let (call, typed) = (&calls[at], typed_for(calls, at));
    // `before` may be only an excerpt.
    let whole = calls[..at]
        .iter()
        .rev()
        .take(FORM)
        .find_map(|it| it.after.as_ref());
    let old: HashSet<String> = whole
        .into_iter()
        .chain([&call.before])
        .flat_map(texts)
        .collect();
    let mut new = texts(call.after.as_ref()?);
    new.retain(|text| {
        !old.contains(text) && text.len() <= LONGEST_MESSAGE && !text.contains(" | ")
    });
    new.retain(|text| !is_read_from_pixels(call, text));
    let tells = |text: &&String| {
        let words = tokens(text);
        words.len() > 2
            && words
                .iter()
                .any(|it| SUCCESSES.split(' ').any(|word| word == it))
    };
    // A link leads to a page whose text is its content.
    let is_link = call
        .target(0)
        .is_some_and(|at| call.before.lines[at].node.role == "link");
    let has_typed = |text: &&String| typed.iter().any(|value| has(text, value));
    let told = new.iter().filter(|_| !is_link).filter(tells);
    let best = told.clone().find(has_typed).or(told.into_iter().next());
    best.or(new.iter().find(|text| typed.contains(text)))
        .cloned()
}

/// A word that the target's row has gained, such as "Approved".
fn new_cell(call: &Call, on: &Locator, after: &Outline) -> Option<String> {
    let old = call.before.surroundings(call.target(0)?);
    let (key, _) = (on.beside.as_ref()?, old.row?);
    let rows = after.nodes().enumerate();
    let rows = rows.filter(|(_, node)| matches!(node.role.as_str(), "row" | "listitem"));
    let mut rows = rows.map(|(at, _)| after.cells(at));
    let cells = rows.find(|cells| cells.iter().any(|cell| crate::pattern::matches(key, cell)))?;
    let is_a_word = |cell: &&String| {
        !cell.is_empty()
            && !old.cells.contains(cell)
            && !cell.contains(|it: char| it.is_ascii_digit())
    };
    let cell = exactly(cells.iter().find(is_a_word)?);
    row_says(after, on, &cell).then_some(cell)
}
