//! What the chat did on pages and in apps, which a run must do in the same order.

use deskhand_outline::Outline;
use deskhand_tool::{Gesture, Kind, Places, Role, shortened};
use serde_json::{Map, Value};

use super::{
    deeds::{Deed, fits},
    journal::Made,
};
use crate::{
    Locator, Step,
    format::Field,
    pager::leads_to_a_page,
    reading::{is_so, open_dialog, row_says, shows, toggle_is},
    record::{
        Chat,
        calls::{Call, page_of},
        forms::{is_a_box, shown, spelling},
        outcomes::expected,
    },
    replay::Sight,
    template::yes,
};

/// How many outlines back a step may be looking.
const RECENT: usize = 30;
/// Arguments that say where, which a step does in its own way.
const PLACES: &[&str] = &[
    "on",
    "to",
    "selector",
    "to_selector",
    "window",
    "fields",
    "checked",
];

pub fn is_on_a_surface(call: &Call) -> bool {
    call.is_in_browser() || call.app().is_some() || call.gesture().is_some()
}

/// It changes nothing that a later step could not find for itself.
fn only_waits(role: Role) -> bool {
    use Gesture::*;
    matches!(role, Role::Looks | Role::Operates(Wait | Hover | Scroll))
}

struct Operation {
    /// Its place among all calls.
    at: usize,
    /// Which of its call's fields it is, with the value.
    setting: Option<(usize, Value)>,
    /// The address as it began.
    page: String,
    is_needed: bool,
    is_done: bool,
}

pub struct Operations {
    calls: Vec<Made>,
    all: Vec<Operation>,
    /// Downloads are saved at any time after they came.
    saves: Vec<Made>,
    /// The first that is still to come, and the call after the latest one that was taken.
    next: usize,
    seen_until: usize,
    /// Where the run is if it has gone a way that the chat did not. Empty if that is not known.
    astray: Option<String>,
}

impl Operations {
    pub fn new(chat: &Chat, calls: Vec<Made>) -> Self {
        let (mut all, mut saves, mut page) = (Vec::new(), Vec::new(), String::new());
        for (at, made) in calls
            .iter()
            .enumerate()
            .filter(|(_, it)| is_on_a_surface(it.of(chat)))
        {
            let call = made.of(chat);
            let now = call.outcome.data["url"]
                .as_str()
                .map_or(page.as_str(), page_of)
                .to_owned();
            let was = std::mem::replace(&mut page, now);
            if call.gesture() == Some(Gesture::SaveDownload) {
                saves.push(*made);
                continue;
            }
            let role = call
                .target(0)
                .map(|at| call.before.lines[at].node.role.as_str());
            let only_goes = match call.gesture() {
                Some(Gesture::Visit | Gesture::Back | Gesture::HandOver) => true,
                Some(Gesture::Click) => role == Some("tab") || role == Some("link") && was != page,
                _ => call.role().is_read_only(),
            };
            let is_needed = !call.is_void && (!only_goes || !call.outcome.downloads.is_empty());
            let settings = call.settings().into_iter().enumerate().map(Some);
            let settings: Vec<_> = settings.collect();
            let parts = if settings.is_empty() {
                vec![None]
            } else {
                settings
            };
            let own = parts.into_iter().map(|setting| Operation {
                at,
                setting,
                page: was.clone(),
                is_needed,
                is_done: false,
            });
            all.extend(own.filter(|_| !only_waits(call.role()) && !call.is_void));
        }
        Self {
            calls,
            all,
            saves,
            next: 0,
            seen_until: 0,
            astray: None,
        }
    }

    fn call<'a>(&self, chat: &'a Chat, operation: usize) -> &'a Call {
        self.calls[self.all[operation].at].of(chat)
    }

    pub fn missed<'a>(&'a self, chat: &'a Chat) -> impl Iterator<Item = String> {
        let missed =
            (0..self.all.len()).filter(|at| self.all[*at].is_needed && !self.all[*at].is_done);
        let missed = missed.map(|at| self.words(chat, at));
        missed.chain(
            self.saves
                .iter()
                .map(|made| made.of(chat).outcome.summary.clone()),
        )
    }

    fn words(&self, chat: &Chat, at: usize) -> String {
        let call = self.call(chat, at);
        match &self.all[at].setting {
            Some((nth, value)) => {
                let name = call
                    .target(*nth)
                    .map_or("", |at| &call.before.lines[at].node.name);
                format!("Set “{name}” to “{}”", shortened(&spelling(value), 200))
            }
            None => call.outcome.summary.clone(),
        }
    }

    /// Those that the next step may stand for: up to the next that changes more than a field.
    fn window(&self) -> impl Iterator<Item = usize> {
        let rest = &self.all[self.next..];
        let end = rest
            .iter()
            .position(|it| it.is_needed && it.setting.is_none());
        let all = self.next..self.next + end.map_or(rest.len(), |end| end + 1);
        all.filter(|at| !self.all[*at].is_done)
    }

    /// Whether the run is on the page that the chat was on for it.
    fn is_within_reach(&self, at: usize) -> bool {
        let here = self.astray.as_ref().unwrap_or(&self.all[self.next].page);
        self.astray.as_ref().is_some_and(String::is_empty) || *here == self.all[at].page
    }

    /// `step` is filled in. Gives the call that it stands for, if it needs one.
    pub fn take(
        &mut self,
        chat: &Chat,
        step: &Step,
        places: &Places,
    ) -> Result<Option<Made>, String> {
        if only_waits(step.role()) {
            return Ok(None);
        }
        if step.does(Gesture::SaveDownload) {
            return self.save(chat, step).map(Some);
        }
        let settings = step.settings();
        let mut made = None;
        for field in &settings {
            made = self.set(chat, field)?.or(made);
        }
        if !settings.is_empty() {
            return Ok(made);
        }
        let is_it = |at: &usize| {
            let is_there = step.does(Gesture::Visit) || self.is_within_reach(*at);
            is_there && is_the_same(step, self.call(chat, *at), places)
        };
        let found = self.window().find(is_it);
        let Some(at) = found else {
            return self.go_astray(chat, step, places).map(|()| None);
        };
        let own = self.all[at].at;
        let skipped = self
            .window()
            .find(|it| self.all[*it].at < own && self.all[*it].is_needed);
        if let Some(skipped) = skipped {
            return Err(format!(
                "Before this, the chat did: {}.",
                self.words(chat, skipped)
            ));
        }
        self.advance_to(own);
        self.check(chat, step, own)?;
        Ok(Some(self.calls[own]))
    }

    fn advance_to(&mut self, call: usize) {
        while let Some(next) = self.all.get_mut(self.next).filter(|it| it.at <= call) {
            next.is_done |= next.at == call;
            self.next += 1;
        }
        (self.seen_until, self.astray) = (call + 1, None);
    }

    /// All that this script did.
    pub fn pass(&mut self, script: usize) {
        let own = self.calls.partition_point(|it| it.outer < script);
        for call in own..self.calls.partition_point(|it| it.outer <= script) {
            if self.all.get(self.next).is_some_and(|it| it.at <= call) {
                self.advance_to(call);
            }
        }
        self.saves.retain(|made| made.outer != script);
    }

    fn set(&mut self, chat: &Chat, field: &Field) -> Result<Option<Made>, String> {
        let wanted = spelling(&field.value);
        let is_its = |at: &usize| {
            let (call, setting) = (self.call(chat, *at), self.all[*at].setting.as_ref());
            setting.is_some_and(|(nth, _)| field.on.find(&call.before).ok() == call.target(*nth))
                && self.is_within_reach(*at)
        };
        let Some(at) = self.window().find(is_its) else {
            // The chat left it alone, as it was so already.
            let pages = self.window().map(|at| &self.call(chat, at).before);
            let mut held =
                pages.filter_map(|page| Some(shown(&page.lines[field.on.find(page).ok()?].node)));
            return match held.any(|it| spelling(&it).eq_ignore_ascii_case(&wanted)) {
                true => Ok(None),
                false => Err(format!(
                    "The chat did not set the {} to “{wanted}” here.{}",
                    field.on,
                    self.hint(chat)
                )),
            };
        };
        let chats = self.all[at]
            .setting
            .as_ref()
            .map(|(_, it)| spelling(it))
            .unwrap_or_default();
        let is_equal = wanted
            .parse::<f64>()
            .is_ok_and(|it| chats.parse() == Ok(it))
            || is_a_box(&field.on.role) && yes(&wanted).is_some_and(|it| yes(&chats) == Some(it));
        if !fits(wanted.trim(), chats.trim()) && !is_equal {
            return Err(format!(
                "It would set the {} to “{wanted}”, where the chat set “{chats}”.",
                field.on
            ));
        }
        let is_first = self
            .window()
            .take_while(|it| *it < at)
            .all(|it| !self.all[it].is_needed);
        self.all[at].is_done = true;
        if is_first {
            (self.next, self.astray) = (at, None);
        }
        self.seen_until = self.seen_until.max(self.all[at].at + 1);
        Ok(Some(self.calls[self.all[at].at]))
    }

    fn hint(&self, chat: &Chat) -> String {
        let next = self.window().take(3).map(|at| self.words(chat, at));
        match Vec::from_iter(next).join("; ") {
            next if next.is_empty() => String::new(),
            next => format!(" What it did next: {next}."),
        }
    }

    fn save(&mut self, chat: &Chat, step: &Step) -> Result<Made, String> {
        let path = |given: Option<&Value>| {
            given
                .map(spelling)
                .unwrap_or_default()
                .trim_start_matches("./")
                .to_owned()
        };
        let own = path(step.argument(Kind::Path));
        let is_it = |made: &Made| {
            let call = made.of(chat);
            let chats = path(call.argument(Kind::Path));
            chats.ends_with(&own)
                || std::path::Path::new(&chats)
                    .parent()
                    .is_some_and(|it| it.ends_with(&own))
        };
        let at = self.saves.iter().position(is_it);
        at.map(|at| self.saves.remove(at))
            .ok_or(format!("The chat saved no download to “{own}”."))
    }

    /// For a step that the chat did not take here, and that is harmless all the same.
    fn go_astray(&mut self, chat: &Chat, step: &Step, places: &Places) -> Result<(), String> {
        let next = self.window().next().map(|at| &self.call(chat, at).before);
        let is_so_already = |state: &String| match (&step.expect.of, &step.on) {
            (Some(toggle), _) => next.and_then(|it| toggle_is(it, toggle, state)) == Some(true),
            (_, on) => next.zip(on.as_ref()).is_some_and(|(page, on)| {
                on.find(page)
                    .is_ok_and(|at| is_so(state, &page.lines[at].node.states))
            }),
        };
        if step.expect.makes.as_ref().is_some_and(is_so_already) {
            return Ok(());
        }
        let address = step
            .argument(Kind::Url)
            .and_then(Value::as_str)
            .map(page_of);
        let was_there = |url: &&str| {
            (self.calls.iter().map(|it| it.of(chat)))
                .any(|it| it.outcome.data["url"].as_str().map(page_of) == Some(url))
        };
        let earlier = (0..self.next)
            .rev()
            .find(|at| !self.all[*at].is_needed && is_the_same(step, self.call(chat, *at), places));
        self.astray = match (earlier, address.filter(was_there)) {
            (_, Some(url)) if step.does(Gesture::Visit) => Some(url.into()),
            _ if step.does(Gesture::Back) => Some(String::new()),
            (Some(at), _) => Some(
                self.all
                    .get(at + 1)
                    .map(|it| it.page.clone())
                    .unwrap_or_default(),
            ),
            _ => {
                let miss = step
                    .on
                    .as_ref()
                    .zip(next)
                    .and_then(|(on, page)| Some(on.explain(&on.find(page).err()?)));
                let miss = miss.map(|it| format!(" {it}")).unwrap_or_default();
                return Err(format!(
                    "The chat did not do this here.{miss}{}",
                    self.hint(chat)
                ));
            }
        };
        Ok(())
    }

    /// What the step expects must be what the chat saw, and it must expect that if the chat saw any.
    fn check(&self, chat: &Chat, step: &Step, at: usize) -> Result<(), String> {
        let (made, expect) = (self.calls[at], &step.expect);
        let call = made.of(chat);
        let next = self.all.get(self.next).map_or(self.calls.len(), |it| it.at);
        let later = self.calls[at..next.max(at + 1)]
            .iter()
            .filter_map(|it| it.of(chat).after.as_ref());
        let following = self.calls.get(next).map(|it| &it.of(chat).before);
        let mut seen = later
            .chain(following)
            .chain(call.after.is_none().then_some(&call.before));
        let on = step.on.clone().unwrap_or_default();
        if let Some(wanted) = &expect.shows {
            let has_come = call
                .trace
                .came
                .iter()
                .any(|it| crate::pattern::matches(wanted, &it.text));
            if !has_come && !seen.clone().any(|page| shows(page, wanted)) {
                return Err(format!(
                    "It expects “{wanted}” to show, which the chat did not see after this."
                ));
            }
        }
        if expect
            .row
            .as_ref()
            .is_some_and(|cell| !seen.clone().any(|page| row_says(page, &on, cell)))
            || expect.gone && seen.all(|page| on.find(page).is_ok())
        {
            return Err("Its row was not afterwards as the step expects.".into());
        }
        let checks = expect.shows.is_some()
            || expect.row.is_some()
            || expect.makes.is_some()
            || expect.gone
            || expect.saved
            || expect.download;
        let sends = [Gesture::Click, Gesture::Submit]
            .iter()
            .any(|it| step.does(*it))
            && !step.clicks_a_link();
        if checks || !sends || !step.is_written || !std::ptr::eq(call, &chat.calls[made.outer]) {
            return Ok(());
        }
        let chats = expected(&chat.calls, made.outer, None);
        match chats.words() {
            Some(seen) if !chats.change => Err(format!(
                "It checks no outcome. Give it an `expect`: in the chat, {seen}."
            )),
            _ => Ok(()),
        }
    }

    /// For a step of the model's, which stands for an action whose target has no name.
    pub fn take_nameless(&mut self, chat: &Chat) -> Result<Made, String> {
        let at = self
            .window()
            .find(|at| self.all[*at].is_needed)
            .map(|at| self.all[at].at);
        let at = at.filter(|at| !self.calls[*at].of(chat).arguments.contains_key("on"));
        let at = at.ok_or("A model step with tools cannot be proved. Give it an `answer`, and use that in plain steps.")?;
        self.advance_to(at);
        Ok(self.calls[at])
    }

    pub fn turn_page(&mut self, chat: &Chat, next: &Locator) -> bool {
        let Some(at) = self.window().next() else {
            return false;
        };
        let call = self.call(chat, at);
        let is_it = |target: usize| {
            leads_to_a_page(&call.before, target)
                || next
                    .all(&call.before)
                    .is_ok_and(|all| all.contains(&target))
        };
        let turns = call.gesture() == Some(Gesture::Click) && call.target(0).is_some_and(is_it);
        if turns {
            self.advance_to(self.all[at].at);
        }
        turns
    }

    pub fn sights(&self, chat: &Chat, step: &Step) -> Vec<Sight> {
        let is_its = |call: &&Call| call.app().is_some() == step.app.is_some();
        let next = self.window().next();
        let until = next
            .map_or(self.calls.len(), |at| self.all[at].at)
            .max(self.seen_until);
        let whole = self.calls[..until]
            .iter()
            .rev()
            .map(|it| it.of(chat))
            .filter(is_its);
        // Back to the one that showed when the step began.
        let since = self.calls[self.seen_until..until]
            .iter()
            .filter(|it| it.of(chat).after.is_some())
            .count();
        let count = if self.astray.is_some() {
            RECENT
        } else {
            (since + 1).min(RECENT)
        };
        let whole = whole
            .filter_map(|call| Some((call.after.as_ref()?, call)))
            .take(count);
        let aimed = next.filter(|at| step.read.is_none() && self.is_within_reach(*at));
        let aimed = aimed
            .map(|at| self.call(chat, at))
            .filter(is_its)
            .map(|call| (&call.before, call));
        let sight = |(outline, call): (&Outline, &Call)| Sight {
            dialog: open_dialog(outline).filter(|_| step.app.is_some()),
            outline: outline.clone(),
            data: call.outcome.data.clone(),
        };
        let aimed = aimed.filter(|(outline, _)| !outline.lines.is_empty());
        aimed.into_iter().chain(whole).map(sight).collect()
    }
}

fn is_the_same(step: &Step, call: &Call, places: &Places) -> bool {
    let aims_alike = |(nth, locator): (usize, &Option<Locator>)| {
        locator.as_ref().is_none_or(|locator| {
            let found = locator.find(&call.before).ok();
            // Keys go to where the focus is.
            let is_focused =
                |at: usize| call.trace.refs.is_empty() && call.before.lines[at].node.has("focused");
            found.is_some() && found == call.target(nth) || found.is_some_and(is_focused)
        })
    };
    let rest = |given: &Map<String, Value>, keeps_places: bool| {
        let mut given = given.clone();
        given.retain(|name, _| {
            let is_a_place = PLACES.contains(&name.as_str())
                || call.declared.kind(std::slice::from_ref(name)) == Kind::Target;
            !is_a_place || keeps_places && !["window", "checked"].contains(&name.as_str())
        });
        Deed::one(&call.tool, &call.declared, &given, places)
    };
    let keeps_places = step.locators().next().is_none();
    step.is(&call.tool)
        && [&step.on, &step.to].into_iter().enumerate().all(aims_alike)
        && rest(&step.with, keeps_places).fits(&rest(&call.arguments, keeps_places))
}
