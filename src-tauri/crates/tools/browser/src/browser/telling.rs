//! What the model is told of a page: each thing once, and only when it can use it.

use std::{
    collections::{HashMap, HashSet},
    fmt::Write,
    ops::Range,
    sync::Arc,
};

use deskhand_outline::{Kept, Line, Node, Outline};
use deskhand_tool::{Gesture, Group, Role, RunCx, shortened};

use super::{Browser, host_of};
use crate::fault::{Step, unless_interrupted};

/// How much of a new page, or of a change, comes without being asked for.
pub const FIRST_LOOK: usize = 10 * 1024;
/// For the heading, the notes and how to read on.
const MARGIN: usize = 400;
/// A change of this size is told at once, whatever follows.
const SMALL_CHANGE: usize = 400;
const MESSAGES: &[&str] = &["alert", "status", "dialog", "alertdialog", ""];
const CHANGES_LEFT_OUT: &str = "[Changes left out, as a call follows.]\n";
const READER: &str = "browser_snapshot";

/// The page as the model last saw it.
#[derive(Default)]
pub struct Told {
    pub document: String,
    pub url: String,
    pub outline: Arc<Outline>,
    /// The lines and rows of it that did not fit.
    unsent: HashSet<Vec<Line>>,
    /// Refs of earlier pages, for the lines that this one was said to have "as before".
    pub carried: HashMap<u32, u32>,
}

impl Told {
    fn carry(&mut self, outline: &Outline, kept: &[Kept]) {
        let pairs = kept.iter().flat_map(|Kept { lines, from }| {
            let both = self.outline.lines[*from..]
                .iter()
                .zip(&outline.lines[lines.clone()]);
            both.filter_map(|(old, new)| old.node.reference.zip(new.node.reference))
        });
        let mut carried: HashMap<u32, u32> = pairs.collect();
        let older =
            (self.carried.iter()).filter_map(|(first, old)| Some((*first, *carried.get(old)?)));
        let older: Vec<(u32, u32)> = older.collect();
        carried.extend(older);
        self.carried = carried;
    }
}

/// Whether the next call of the step will end by telling of the page itself.
pub fn is_passing(cx: &RunCx) -> bool {
    let Some((next, call)) = cx.next_call().filter(|_| cx.parent().is_none()) else {
        return false;
    };
    next.is_in(Group::Browser)
        && match call.role {
            Role::Operates(gesture) => !matches!(
                gesture,
                Gesture::Visit | Gesture::Back | Gesture::HandOver | Gesture::SaveDownload
            ),
            _ => next.info.read_only || next.info.gives_data || call.names_its_target,
        }
}

/// Messages that may be gone by the time that the page is told of.
fn messages(outline: &Outline, before: &Outline, roles: &[&str]) -> String {
    let mut signs = outline.signs_since(before);
    signs.retain(|sign| {
        roles.contains(&sign.role.as_str()) && sign.text.contains(char::is_alphabetic)
    });
    let line = |sign: deskhand_outline::Sign| format!("+ {}\n", Node::new(sign.role, sign.text));
    signs.into_iter().map(line).collect()
}

impl Browser {
    fn heading(&self) -> String {
        let about = self.about();
        let mut text = String::new();
        if !about.title.is_empty() {
            let _ = writeln!(text, "Title: {}", shortened(&about.title, 200));
        }
        let _ = writeln!(text, "URL: {}", shortened(&self.url(), 500));
        if about.status >= 400 {
            let status = about.status;
            let _ = writeln!(text, "The site answered with the error status {status}.");
        }
        text
    }

    fn remember(&mut self, outline: Arc<Outline>, shown: &[Range<usize>]) {
        let (about, told) = (self.about(), &mut self.pages.told);
        (self.last_document, self.last_url) = (about.document.clone(), about.url.clone());
        let mut is_sent = vec![false; outline.lines.len()];
        shown
            .iter()
            .for_each(|lines| is_sent[lines.clone()].fill(true));
        let units = outline.units(0);
        let unsent = units.filter(|unit| is_sent[unit.clone()].contains(&false));
        told.unsent = unsent.map(|unit| outline.lines[unit].to_vec()).collect();
        (told.document, told.url, told.outline) = (about.document, about.url, outline);
    }

    /// The title, the address and a page of the outline: from `offset`, or else from the viewport.
    pub async fn show(
        &mut self,
        outline: Arc<Outline>,
        offset: Option<usize>,
        room: usize,
    ) -> Step<String> {
        let heading = self.heading();
        let room = room.saturating_sub(heading.len() + MARGIN);
        let mut page = outline.page(offset.unwrap_or(0), room);
        if offset.is_none() && !page.is_whole() {
            let start = unless_interrupted(self.first_in_view().await)?;
            page = outline.page(start.unwrap_or(0), room);
        }
        let text = match outline.lines.is_empty() {
            true => "The page is empty.\n".into(),
            false => page.with_note(READER),
        };
        self.remember(outline, &[page.lines]);
        Ok(heading + &text)
    }

    /// All parts of a new page, without what the page before had too.
    pub(super) async fn first_look(&mut self, outline: Arc<Outline>, room: usize) -> Step<String> {
        let (heading, told) = (self.heading(), &self.pages.told);
        let kept = match host_of(&told.url) == host_of(&self.url()) {
            true => outline.kept_from(&told.outline, |unit| !told.unsent.contains(unit)),
            false => Vec::new(),
        };
        let overview = outline.overview(&kept, room.saturating_sub(heading.len() + MARGIN), READER);
        let overview = overview.filter(|it| !it.text.is_empty());
        let Some(overview) = overview else {
            return self.show(outline, None, room).await;
        };
        self.pages.told.carry(&outline, &kept);
        self.remember(outline, &overview.shown);
        Ok(heading + &overview.text)
    }

    /// For a new page that the next call of the step acts on.
    pub(super) fn passing_look(&self, outline: &Outline, before: &Outline, is_new: bool) -> String {
        match is_new {
            true => {
                let messages = messages(outline, before, &MESSAGES[..2]);
                format!(
                    "{}{messages}[Outline left out, as a call follows.]\n",
                    self.heading()
                )
            }
            false if outline == before => String::new(),
            false => messages(outline, before, MESSAGES) + CHANGES_LEFT_OUT,
        }
    }

    pub(super) fn changes(&mut self, outline: Arc<Outline>, room: usize, passing: bool) -> String {
        let told = &mut self.pages.told;
        if Arc::ptr_eq(&outline, &told.outline) {
            return String::new();
        }
        let (changes, room) = (
            outline.changes_since(&told.outline),
            room.saturating_sub(MARGIN),
        );
        let text = changes.text(room, READER);
        if passing && text.len() > SMALL_CHANGE {
            return messages(&outline, &told.outline, MESSAGES) + CHANGES_LEFT_OUT;
        }
        if text.len() > room / 2 {
            told.unsent
                .extend(changes.new.into_iter().map(|unit| unit.lines));
        }
        told.outline = outline;
        text
    }

    /// What earlier calls of the step left out, for one that fails before it would tell of it.
    pub(super) async fn untold(&mut self, outline: Arc<Outline>, room: usize) -> Step<String> {
        match self.about().document == self.pages.told.document {
            true => Ok(self.changes(outline, room, false)),
            false => self.first_look(outline, room).await,
        }
    }

    /// Makes the next result show the page, even if it is the same document.
    pub fn forget_told(&mut self) {
        self.pages.told.document.clear();
        self.last_document.clear();
    }
}
