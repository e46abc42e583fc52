//! A routine in the making: steps that still know which calls they came from.

use std::collections::{HashMap, HashSet};

use deskhand_tool::{Gesture, Kind, Role};

use super::{Chat, Source, calls::Call, steps, texts};
use crate::{
    Locator, Step,
    format::{Read, each_step},
    template,
};

pub struct Draft<'a> {
    pub source: &'a Source<'a>,
    pub calls: &'a [Call],
    pub chat: &'a Chat,
    pub lines: Vec<Line>,
    /// Values that another run may have others for.
    pub varying: Vec<String>,
    /// The names of reads that stay in case the assistant is to decide a value.
    pub evidence: HashSet<String>,
    /// The chat saw a table that version 0.1.0 read otherwise.
    pub has_new_reading: bool,
    /// Each with how many were made of it.
    names: HashMap<String, usize>,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub step: Step,
    /// The call that it stands for or, if it reads, follows.
    pub call: usize,
    /// A loop's other calls.
    pub others: Vec<usize>,
}

/// Where a value comes from: a call's result, or what a page showed after it.
#[derive(Debug, Clone, PartialEq)]
pub struct Origin {
    pub call: usize,
    pub read: Option<Read>,
    /// For a table on several pages: the control that turns them, and the calls that did.
    pub paging: Option<(Locator, Vec<usize>)>,
}

impl Origin {
    pub fn new(call: usize, read: Option<Read>) -> Self {
        Self {
            call,
            read,
            paging: None,
        }
    }
}

impl Line {
    pub fn new(step: Step, call: usize) -> Self {
        Self {
            step,
            call,
            others: Vec::new(),
        }
    }
}

impl<'a> Draft<'a> {
    pub fn new(source: &'a Source<'a>, chat: &'a Chat) -> Self {
        let mut draft = Self {
            source,
            calls: &chat.calls,
            chat,
            lines: Vec::new(),
            varying: source.params.values().cloned().collect(),
            evidence: HashSet::new(),
            has_new_reading: false,
            names: (source.params.keys().chain(&source.taken))
                .map(|name| (name.clone(), 1))
                .collect(),
        };
        steps::add_all(&mut draft);
        draft
    }

    pub fn new_name(&mut self, words: &str) -> String {
        let first = template::name_from(words, |_| false);
        let (mut name, mut count) = (first.clone(), self.names.get(&first).copied().unwrap_or(0));
        while self.names.contains_key(&name) {
            count += 1;
            name = format!("{first}{count}");
        }
        self.names
            .extend([(name.clone(), 1), (first, count.max(1))]);
        name
    }

    /// Adds the step that gives the value, if there is none yet.
    pub fn name_of(&mut self, origin: &Origin) -> String {
        let call = &self.calls[origin.call];
        let is_it = |line: &Line| {
            line.call == origin.call && line.step.read == origin.read && !line.step.is_loop()
        };
        let at = self.lines.iter().position(is_it).unwrap_or_else(|| {
            let mut step = match &origin.read {
                None => steps::plain(call, self.source.places),
                Some(read) => Step {
                    read: Some(read.clone()),
                    ..Step::default()
                },
            };
            if matches!(origin.read, Some(Read::Table(_))) && call.app().is_none() {
                step.next_page = call.after.as_ref().and_then(crate::pager::in_case);
            }
            if origin.read.is_some() {
                steps::place(self, origin.call, &mut step);
            }
            let before = self.lines.iter().rposition(|line| line.call <= origin.call);
            let at = before.map_or(0, |at| at + 1);
            self.lines.insert(at, Line::new(step, origin.call));
            at
        });
        let takes = |kind| call.declared.parameter(kind).is_some();
        let name = self.lines[at].step.name.clone().unwrap_or_else(|| {
            self.new_name(match (&origin.read, call.role()) {
                (Some(Read::Table(_)), _) => "table",
                (Some(Read::Page), _) => "page",
                (None, _) if call.outcome.data["rows"].is_array() => "table",
                (
                    Some(
                        Read::Text(label)
                        | Read::After(label)
                        | Read::Field(Locator { name: label, .. }),
                    ),
                    _,
                ) => label,
                (None, Role::Operates(Gesture::Launch)) => {
                    call.outcome.data["app"].as_str().unwrap_or("app")
                }
                (None, Role::Operates(Gesture::Click | Gesture::SaveDownload))
                    if call.is_in_browser() =>
                {
                    "download"
                }
                (None, _) if takes(Kind::Code) || takes(Kind::Script) => "result",
                (None, _) => &call.tool,
            })
        });
        self.lines[at].step.name = Some(name.clone());
        if let Some((next, turns)) = &origin.paging {
            self.lines[at].step.next_page = Some(next.clone());
            self.lines[at].others.clone_from(turns);
            self.lines
                .retain(|line| !turns.contains(&line.call) || line.step.read.is_some());
        }
        name
    }

    pub fn kept_calls(&self) -> Vec<usize> {
        let own = |line: &Line| line.step.read.is_none().then_some(line.call);
        let all = self
            .lines
            .iter()
            .flat_map(|line| own(line).into_iter().chain(line.others.clone()));
        let mut all: Vec<usize> = all.collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Whether the user gave it, so that no result need have.
    pub fn is_given(&self, text: &str) -> bool {
        texts::has(&self.chat.said.text, text)
            || self
                .source
                .params
                .values()
                .any(|value| value.contains(text))
    }

    /// Whether the user spoke of it, in any case.
    pub fn is_named(&self, text: &str) -> bool {
        texts::has(&self.chat.said.text.to_lowercase(), &text.to_lowercase())
    }

    pub fn each_step(&mut self, mut visit: impl FnMut(&mut Step)) {
        for line in &mut self.lines {
            each_step(std::slice::from_mut(&mut line.step), &mut visit);
        }
    }

    pub fn into_steps(mut self) -> Vec<Step> {
        let mut used = std::mem::take(&mut self.evidence);
        used.extend(
            self.lines
                .iter()
                .flat_map(|line| line.step.words_in_expressions()),
        );
        self.each_step(|step| {
            drop(
                step.name
                    .take_if(|name| !used.contains(name) && step.read.is_none()),
            )
        });
        self.lines.into_iter().map(|line| line.step).collect()
    }
}
