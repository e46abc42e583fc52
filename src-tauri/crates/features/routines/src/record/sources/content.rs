//! What a text, a path or code has copied from a result, or made of one.

use std::{collections::HashSet, sync::LazyLock};

use deskhand_tool::{Kind, shortened};
use regex::Regex;

use super::{Doubt, MOST_VALUES, Origin, Place, Sources, pick, written, written_since};
use crate::{
    format::Lacks,
    record::{
        calls::Call,
        texts::has,
        tokens::{is_number, tokens},
    },
    template::{Piece, pieces},
};

/// In words, before a live value.
const LONGEST_LABEL: usize = 4;

static JSON_KEY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#""[^"]*"\s*:"#).ok());
static LIMIT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?:<=?|[^=]>=?)\s*(\d+(?:\.\d+)?)").ok());

impl Sources<'_> {
    /// A rule may name a state, such as "paid", but not that day's items, nor a limit of its own.
    pub(super) fn of_rules(&self, code: &str, at: usize) -> Vec<Doubt> {
        let mut picks = self.data_in(code, at);
        picks.retain(|(it, _)| it.kind == Lacks::Pick);
        let names = picks.iter().filter_map(|(it, _)| it.value.as_ref());
        let is_an_item = |name: &String| name.contains(|it: char| it == '.' || it.is_ascii_digit());
        if names.collect::<HashSet<_>>().len() < MOST_VALUES {
            picks.retain(|(it, _)| it.value.as_ref().is_some_and(is_an_item));
        }
        let limits = LIMIT.iter().flat_map(|it| it.captures_iter(code));
        let limits =
            limits.filter(|it| !["1", "2"].contains(&&it[1]) && !self.chat.said.covers(&it[1]));
        picks.extend(limits.map(|it| {
            let why = format!(
                "The limit {} is not the user's. Take it from the data, or make it a parameter.",
                &it[1]
            );
            written_since(&it[1], why)
        }));
        picks
    }

    /// The data that code, a query or an address has copied.
    pub(super) fn data_in(&self, text: &str, at: usize) -> Vec<Doubt> {
        let (said, seen) = (&self.chat.said, &self.chat.seen);
        let mut data = seen.data_in(text, at);
        // A name without a dot may be a folder's, or any word of the code.
        data.retain(|it| {
            !said.covers(&it.text) && has(text, &it.text) && (!it.is_entry || it.text.contains('.'))
        });
        data.retain(|it| it.is_entry || !tokens(&it.text).iter().all(|it| seen.is_a_header(it)));
        let is_small = |text: &str| text.chars().count() < 3;
        let small = data
            .iter()
            .filter(|it| is_small(&it.text) && !["0", "1"].contains(&it.text.as_str()));
        // One small number is there by chance.
        if small.map(|it| &it.text).collect::<HashSet<_>>().len() < 2 {
            data.retain(|it| !is_small(&it.text));
        }
        let mut doubts: Vec<Doubt> = data
            .iter()
            .map(|it| (pick(&it.text), Some(it.call)))
            .collect();
        let is_copied = |it: &String| {
            is_number(it)
                && it.len() > 2
                && it != "100"
                && seen.has_token(it, at)
                && !seen.was_passed_on(it, at.saturating_sub(1))
        };
        if doubts.is_empty() {
            let copied = said.lacks(text).into_iter().filter(is_copied);
            doubts.extend(
                copied
                    .filter(|it| has(text, it))
                    .map(|it| (written(&it), None)),
            );
        }
        doubts
    }

    pub(super) fn of_path(&self, place: &Place, path: &str) -> Vec<Doubt> {
        let (said, seen, at) = (&self.chat.said, &self.chat.seen, place.at);
        let parts: Vec<&str> = path.split(['/', '\\']).map(str::trim).collect();
        let mut doubts = Vec::new();
        for (nth, part) in parts.iter().enumerate().filter(|(_, it)| !said.covers(it)) {
            let is_a_file = part
                .rsplit_once('.')
                .is_some_and(|(stem, _)| !stem.is_empty());
            let is_last = nth + 1 == parts.len();
            let acts_on_it = place.kind != Kind::Destination && !place.step.only_tells();
            match seen.datum(part, at) {
                Some(entry) if entry.is_entry || is_a_file => {
                    let stem = part.rsplit_once('.').map_or(*part, |(stem, _)| stem);
                    if is_last && (is_a_file || acts_on_it) && !said.covers(stem) {
                        doubts.push((pick(part), Some(entry.call)));
                    }
                }
                _ if path.starts_with('/') && !is_last => {}
                _ => {
                    let stem = part
                        .rsplit_once('.')
                        .filter(|_| is_last)
                        .map_or(*part, |it| it.0);
                    let is_renamed = place.kind == Kind::Destination && is_last && is_a_file;
                    let was_read = |it: &String| {
                        (is_number(it)
                            || is_renamed && it.len() > 3 && place.origin == Origin::Recorded)
                            && seen.has_token(it, at)
                    };
                    let data = seen.data_in(stem, at);
                    let has_a_cell = data
                        .iter()
                        .any(|it| !it.is_entry && it.text.len() > 2 && !said.covers(&it.text));
                    if has_a_cell || said.lacks(stem).iter().any(was_read) {
                        let why = format!(
                            "The assistant made the name “{}” from what it had read. It would be the same in every run.",
                            shortened(part, 80)
                        );
                        doubts.push(written_since(part, why));
                    }
                }
            }
        }
        doubts
    }

    pub(super) fn of_content(&self, place: &Place, text: &str) -> Vec<Doubt> {
        let (said, seen, at) = (&self.chat.said, &self.chat.seen, place.at);
        let all = pieces(text);
        let is_a_template = all.iter().any(|it| matches!(it, Piece::Expression(_)));
        let is_trusted = matches!(place.origin, Origin::Written { is_conditional } if is_conditional || is_a_template || place.is_live);
        let judged = self
            .judged
            .filter(|it| *it < at && !place.is_live && !place.step.operates());
        let is_a_verdict = judged.is_some_and(|read| {
            place.kind == Kind::Content
                && self.chat.calls[read].path() != self.chat.calls.get(at).and_then(Call::path)
        });
        let mut doubts = Vec::new();
        for (nth, piece) in all.iter().enumerate() {
            let Piece::Text(piece) = *piece else {
                continue;
            };
            let bare = (JSON_KEY.as_ref()).map_or(piece.into(), |it| it.replace_all(piece, " "));
            let mut own = said.lacks(&bare);
            own.retain(|it| it != "total" && !(place.is_live && seen.is_a_header(it)));
            let data = seen.data_in(piece, at);
            let data = data
                .iter()
                .find(|it| it.text.len() > 2 && !said.covers(&it.text) && has(piece, &it.text));
            let has_figures = own.iter().any(|it| is_number(it));
            let is_a_label = nth + 1 < all.len() && own.len() <= LONGEST_LABEL;
            match data {
                Some(datum) if datum.text == piece.trim() && !is_trusted => {
                    doubts.push((pick(&datum.text), Some(datum.call)))
                }
                Some(_) if !is_trusted || has_figures => doubts.push((written(piece), None)),
                _ if has_figures && !is_trusted => {
                    let mut runs = piece
                        .split([' ', '\n', '\t', ';', '|'])
                        .map(|it| it.trim_matches([',', '.', ':']));
                    let is_labelled = own.iter().filter(|it| !is_number(it)).count()
                        <= LONGEST_LABEL
                        && place.is_live;
                    let figure = runs.find(|it| {
                        is_number(it)
                            && said
                                .lacks(piece)
                                .iter()
                                .filter(|it| is_number(it))
                                .eq(&said.lacks(it))
                    });
                    doubts.push((
                        written(figure.filter(|_| is_labelled).unwrap_or(piece)),
                        None,
                    ))
                }
                _ if own
                    .iter()
                    .any(|it| is_number(it) && it.len() > 1 && seen.has_token(it, at)) =>
                {
                    doubts.push((written(piece), None))
                }
                _ if is_trusted || is_a_label => {}
                _ if !own.is_empty() || is_a_verdict && !tokens(piece).is_empty() => {
                    doubts.push((written(piece), None))
                }
                _ => {}
            }
        }
        doubts
    }
}
