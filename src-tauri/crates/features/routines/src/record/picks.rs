//! Values that the model picked from a listing, for a reason that the chat does not show.
//!
//! Its position would be something else's next time. A file keeps its name, so a run acts on that
//! one or on none. Any other value would be last time's, and so would the names of all the files, so
//! unless a loop comes to take them, the chat is no routine.

use std::path::Path;

use deskhand_tool::shortened;

use super::{
    draft::{Draft, Line},
    flows::{Lead, given_text},
    listed::{self, Place},
    texts::has,
};
use crate::{Step, format::each_step};

pub struct Pick {
    /// The call that used it, and the one that listed it.
    call: usize,
    listing: usize,
    text: String,
    is_file: bool,
}

/// `step` is that of `call`, with every value traced that can be.
pub fn note(draft: &mut Draft, call: usize, leads: Vec<Lead>, step: &Step) {
    let given = given_text(step);
    for lead in leads {
        let text = &lead.needle.text;
        let is_used = !lead.whole_only || given.split(['\n', '/']).any(|it| it == text);
        if !has(&given, text) || draft.is_given(text) || draft.is_named(text) {
            continue;
        }
        let is_file = match listed::place(step, text, lead.source) {
            Some(Place::Folder) => continue,
            Some(Place::File) => true,
            None if is_used && !lead.source.is_printed() => false,
            None => continue,
        };
        draft.picks.push(Pick {
            call,
            listing: lead.origin.call,
            text: lead.needle.text,
            is_file,
        });
    }
}

impl Pick {
    fn is_from(&self, line: &Line) -> bool {
        line.call == self.call || line.others.contains(&self.call)
    }

    /// Whether no loop has taken its place.
    fn is_left(&self, draft: &Draft) -> bool {
        let own = draft.lines.iter().filter(|line| self.is_from(line));
        let (mut steps, mut is_left): (Vec<Step>, _) =
            (own.map(|it| it.step.clone()).collect(), false);
        each_step(&mut steps, &mut |step| {
            is_left |= has(&given_text(step), &self.text)
        });
        is_left
    }
}

pub fn refuse(draft: &Draft) -> Result<(), String> {
    let left = draft.picks.iter().filter(|pick| pick.is_left(draft));
    let (files, values): (Vec<&Pick>, Vec<&Pick>) = left.partition(|pick| pick.is_file);
    let tool = |call: usize| &draft.calls[call].tool;
    let values = (values.iter()).filter(|it| !files.iter().any(|file| has(&file.text, &it.text)));
    if let Some(pick) = values.max_by_key(|it| it.text.len()) {
        return Err(format!(
            "The routine was not saved. For {}, the assistant picked “{}” from what {} listed. A routine cannot know why, and does not pick by position, since next time something else may be there. Make that value a parameter, or name it in the chat.",
            tool(pick.call),
            shortened(&pick.text, 200),
            tool(pick.listing)
        ));
    }
    let is_taken = |name: &&String| files.iter().any(|it| Path::new(name).ends_with(&it.text));
    let are_all = |names: Vec<&String>| names.len() > 1 && names.iter().all(is_taken);
    let took_all = |pick: &&&Pick| {
        let (all, kind) = (
            listed::files(&draft.calls[pick.listing]),
            Path::new(&pick.text).extension(),
        );
        let alike = all.iter().filter(|it| Path::new(it).extension() == kind);
        are_all(all.iter().collect()) || are_all(alike.collect())
    };
    files.iter().find(took_all).map_or(Ok(()), |pick| {
        Err(format!(
            "The routine was not saved. For {}, the assistant took every file like “{}” that {} listed, and a routine cannot know which would be meant next time. Name them in the chat, or have the assistant find them with glob and treat each alike.",
            tool(pick.call),
            shortened(&pick.text, 200),
            tool(pick.listing)
        ))
    })
}

/// Says on each step which picked files it goes on naming.
pub fn annotate(draft: &mut Draft) {
    for line in &mut draft.lines {
        let own = (draft.picks.iter()).filter(|pick| pick.is_file && pick.is_from(line));
        let own: Vec<&Pick> = own.collect();
        each_step(std::slice::from_mut(&mut line.step), &mut |step| {
            let given = given_text(step);
            let left = own.iter().filter(|pick| has(&given, &pick.text));
            let mut names: Vec<String> = left.map(|pick| format!("“{}”", pick.text)).collect();
            names.sort();
            names.dedup();
            if !names.is_empty() {
                let note = format!(
                    "The assistant picked {} from a listing. Every run uses that very name, and never another file in its place. If another may be meant, make it a parameter.",
                    shortened(&names.join(", "), 200)
                );
                let before = step.note.take().map(|it| it + " ").unwrap_or_default();
                step.note = Some(before + &note);
            }
        });
    }
}
