//! Values that the model picked from a listing, for a reason that the chat does not show.
//!
//! Its position would be something else's next time, and the value itself would be last time's. So
//! unless a loop comes to take all of the listing, the chat is no routine.

use deskhand_tool::shortened;

use super::{
    draft::Draft,
    flows::{Lead, given_text},
    texts::has,
};
use crate::{Step, format::each_step};

pub struct Pick {
    /// The call that used it, and the one that listed it.
    call: usize,
    listing: usize,
    text: String,
}

/// `step` is that of `call`, with every value traced that can be.
pub fn note(draft: &mut Draft, call: usize, listed: Vec<Lead>, step: &Step) {
    let given = given_text(step);
    for Lead {
        origin,
        needle,
        whole_only,
        ..
    } in listed
    {
        let is_used = match whole_only {
            true => given
                .lines()
                .any(|line| line.split('/').any(|it| it == needle.text)),
            false => has(&given, &needle.text),
        };
        if is_used && !draft.is_given(&needle.text) && !draft.is_named(&needle.text) {
            let (listing, text) = (origin.call, needle.text);
            draft.picks.push(Pick {
                call,
                listing,
                text,
            });
        }
    }
}

pub fn refuse(draft: &Draft) -> Result<(), String> {
    let is_left = |pick: &&Pick| {
        let lines = draft.lines.iter();
        let own = lines.filter(|line| line.call == pick.call || line.others.contains(&pick.call));
        let (mut steps, mut is_left): (Vec<Step>, _) =
            (own.map(|it| it.step.clone()).collect(), false);
        each_step(&mut steps, &mut |step| {
            is_left |= has(&given_text(step), &pick.text)
        });
        is_left
    };
    let longest = draft
        .picks
        .iter()
        .filter(is_left)
        .max_by_key(|it| it.text.len());
    longest.map_or(Ok(()), |Pick { call, listing, text }| {
        Err(format!(
            "The routine was not saved. For {}, the assistant picked “{}” from what {} listed. A routine cannot know why, and does not pick by position, since next time something else may be there. Make that value a parameter, or name it in the chat.",
            draft.calls[*call].tool,
            shortened(text, 200),
            draft.calls[*listing].tool
        ))
    })
}
