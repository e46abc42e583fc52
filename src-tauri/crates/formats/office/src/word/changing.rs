//! Changing words within one line, around its links, fields, controls, notes and pictures.

use std::ops::Range;

use deskhand_documents::{
    field_arguments,
    nodes::{at, attribute, child, setting},
};
use deskhand_tool::shortened;

use super::{
    lines::{Atom, Element, Kind, Line, Wrap, holds, thing},
    markup::{self, is},
    pen::{BREAK, Pen},
    refused,
    runs::{END, Put, Spot},
    stores::Binding,
};
use crate::{
    Result,
    text::{self, Change},
};

/// What the quote says of the changes in it.
pub(super) struct Scope<'s> {
    pub found: Range<usize>,
    /// It has the notation, so it tells on which side of a link's or a field's end new words go.
    pub is_marked: bool,
    /// It lies in a field's result, which is changed as any text.
    pub is_echo: bool,
    /// Links that are to lead elsewhere: from, and to.
    pub addresses: &'s [(String, String)],
}

/// All of it looks the same, and no link, note or the like starts or ends in it.
pub(super) fn is_even(line: &Line, range: Range<usize>) -> bool {
    let is_within = |at: usize| range.start < at && at < range.end;
    let atoms = line.atoms_in(&range);
    atoms
        .iter()
        .all(|it| !it.range.is_empty() && line.look_of(it) == line.look_of(&atoms[0]))
        && !(line.wraps.iter()).any(|it| is_within(it.range.start) || is_within(it.range.end))
}

fn touches(change: &Change, range: &Range<usize>) -> bool {
    change.range.start < range.end && range.start < change.range.end
}

/// Makes one change of those that touch `range`, which covers all of it.
fn widen(line: &Line, changes: &mut Vec<Change>, range: &Range<usize>) {
    let inner = Vec::from_iter(changes.extract_if(.., |it| touches(it, range)));
    let start = inner
        .first()
        .map_or(range.start, |it| it.range.start.min(range.start));
    let end = inner
        .last()
        .map_or(range.end, |it| it.range.end.max(range.end));
    let new = text::applied(&line.text, start..end, &inner);
    let place = changes.partition_point(|it| it.range.end <= start);
    changes.insert(
        place,
        Change {
            range: start..end,
            new,
            like: start,
        },
    );
}

/// `changes` are in order.
pub(super) fn change<'a>(
    pen: &mut Pen<'a, '_>,
    line: &'a Line<'a>,
    mut changes: Vec<Change>,
    scope: &Scope,
) -> Result<()> {
    // Those that go as a whole, and the address of a link that takes the place of one.
    let mut dropped: Vec<(&Wrap, Option<String>)> = Vec::new();
    for wrap in line.wraps.iter().rev().filter(|_| !scope.is_echo) {
        let is_touched = changes.iter().any(|it| touches(it, &wrap.range));
        let is_covered = changes.iter().any(|it| holds(&it.range, &wrap.range));
        let is_whole = wrap.first.and(wrap.last).is_some();
        let words = shortened(line.text[wrap.range.clone()].trim(), 60);
        match wrap.kind {
            _ if wrap.range.is_empty()
                || dropped.iter().any(|it| holds(&it.0.range, &wrap.range)) => {}
            Kind::Link if is_whole => {
                let address = new_address(pen, line, wrap, &changes, scope)?;
                let is_kept = |it: &Change| wrap.range.contains(&it.like) && !it.new.is_empty();
                if let Some(address) = &address {
                    widen(line, &mut changes, &wrap.range);
                    pen.show(line, format!("The link “{words}” now leads to {address}"));
                } else if is_covered && !changes.iter().any(is_kept) {
                    pen.file
                        .warn(format!("The link “{words}” is removed with its words."));
                } else {
                    continue;
                }
                dropped.push((wrap, address));
            }
            Kind::Echo | Kind::Calculated if is_touched => {
                let kind = wrap.field_name();
                if !is_whole || !holds(&scope.found, &wrap.range) {
                    return refused(format!(
                        "has “{words}” in a field ({kind}) that Word fills in by itself, so a change to a part of it would be lost. Change what it is made from, or replace all of its text."
                    ));
                }
                widen(line, &mut changes, &wrap.range);
                pen.file.warn(format!("Word will no longer fill in “{words}” by itself: its field ({kind}) is removed."));
                dropped.push((wrap, None));
            }
            Kind::Control if is_touched && wrap.is_prompt() => {
                widen(line, &mut changes, &wrap.range);
                if let Some(prompt) = at(wrap.node, &["sdtPr", "showingPlcHdr"]) {
                    pen.patch(prompt).remove(prompt);
                }
            }
            _ => {}
        }
    }
    for change in changes {
        let gone = Vec::from_iter(
            dropped
                .iter()
                .filter(|it| holds(&change.range, &it.0.range)),
        );
        // A tracked change shows whole words, unless their letters differ in look.
        let is_wide = pen.file.is_tracked && is_even(line, change.range.clone());
        let is_prompt = line
            .wraps
            .iter()
            .any(|it| it.is_prompt() && touches(&change, &it.range));
        let exact = match is_wide || is_prompt || !gone.is_empty() {
            true => change.clone(),
            false => change.narrowed(&line.text),
        };
        let mut spot = cut(pen, line, &exact, &gone)?;
        if change.range.is_empty() {
            spot = for_insertion(line, &change, scope, spot);
        }
        if !scope.is_echo {
            check_control(pen, spot.0)?;
        }
        let is_beside =
            |it: &Wrap| it.kind == Kind::Link && [it.first, it.last].contains(&Some(spot.0));
        let is_beside_link = change.range.is_empty() && line.wraps.iter().any(is_beside);
        let like = line.atom_at(exact.like).filter(|_| !is_beside_link);
        let look = like.map_or_else(|| line.look(), |it| line.look_of(it));
        match gone.iter().find_map(|it| it.1.as_ref()) {
            Some(address) => {
                let code = format!(" HYPERLINK \"{}\" ", address.replace('"', "%22"));
                let (before, after) = markup::field("instrText", &code);
                pen.put(
                    spot,
                    Put::Runs(before + &markup::run(&look, &exact.new) + &after),
                );
            }
            None => {
                for (at, text) in exact.new.split(BREAK).enumerate() {
                    if at > 0 {
                        pen.put(spot, Put::Break(String::new()));
                    }
                    if !text.is_empty() {
                        pen.put(
                            spot,
                            Put::Text {
                                look: look.clone(),
                                text: text.into(),
                            },
                        );
                    }
                }
            }
        }
        pen.changes.entry(line.index).or_default().push(change);
    }
    Ok(())
}

/// Where a link is to lead, if not where it did. One that shows its address follows its words.
fn new_address(
    pen: &mut Pen,
    line: &Line,
    link: &Wrap,
    changes: &[Change],
    scope: &Scope,
) -> Result<Option<String>> {
    let old = line.text[link.range.clone()].trim();
    let inner = Vec::from_iter(
        changes
            .iter()
            .filter(|it| touches(it, &link.range))
            .cloned(),
    );
    if inner.is_empty() && (scope.addresses.is_empty() || !holds(&scope.found, &link.range)) {
        return Ok(None);
    }
    let relations = pen.file.package.relations(&pen.stories[line.story].part)?;
    let related = relations
        .into_iter()
        .find(|it| attribute(link.node, "id") == Some(&it.id));
    let coded = field_arguments(&link.code).get(1).map(|it| it.to_string());
    let address = related.map(|it| it.target).or(coded).unwrap_or_default();
    if let Some((_, new)) = scope.addresses.iter().find(|it| it.0 == address) {
        return Ok(Some(new.clone()));
    }
    let new = text::applied(&line.text, link.range.clone(), &inner);
    Ok(text::readdressed(&address, old, &new))
}

/// Cuts the old text, and gives the spot for the new.
fn cut<'a>(
    pen: &mut Pen<'a, '_>,
    line: &Line<'a>,
    change: &Change,
    gone: &[&(&Wrap<'a>, Option<String>)],
) -> Result<Spot<'a>> {
    let (range, like) = (&change.range, line.atom_at(change.like));
    let wraps =
        |atom: &Atom| Vec::from_iter(line.wraps_of(atom.range.clone()).map(|it| it.node.id()));
    let mut spot = match like {
        Some(atom) => spot_in(line, atom, range.start),
        None => line
            .atoms
            .last()
            .map_or((line.node, END), |it| (outermost(line, it), END)),
    };
    for atom in line.atoms_in(range).iter().filter(|_| !range.is_empty()) {
        if let Some((wrap, _)) = gone
            .iter()
            .find(|it| !atom.range.is_empty() && holds(&it.0.range, &atom.range))
        {
            spot = wrap
                .last
                .filter(|_| wrap.range.contains(&change.like))
                .map_or(spot, |it| (it, END));
            continue;
        }
        if let Some(thing) = thing(atom.node).filter(|_| atom.range.is_empty()) {
            pen.file.warn(format!(
                "Among the words that are removed is {thing}, which stays."
            ));
        }
        if atom.range.is_empty() {
            continue;
        }
        if thing(atom.node).is_some() || !(line.is_text(atom) || holds(range, &atom.range)) {
            return refused(
                "has a page break or a row of symbols in the text to change. Change the words on either side of it.",
            );
        }
        check_control(pen, atom.node)?;
        let (from, to) = (
            spot_in(line, atom, range.start),
            spot_in(line, atom, range.end),
        );
        pen.cut(atom.node, from.1..to.1);
        if like.is_some_and(|like| wraps(like) == wraps(atom)) {
            spot = to;
        }
    }
    gone.iter().for_each(|it| pen.cut_wrap(it.0));
    Ok(spot)
}

/// The element to put something behind, so that it is the last of the line.
fn outermost<'a>(line: &Line<'a>, atom: &Atom<'a>) -> Element<'a> {
    let outer = atom.node.ancestors().take_while(|it| !is(*it, "p"));
    let wrap = outer.filter(|it| is(*it, "sdt hyperlink fldSimple")).last();
    wrap.unwrap_or(if atom.range.is_empty() {
        line.node
    } else {
        atom.node
    })
}

/// The spot in `atom` that is nearest to this offset in the line.
pub(super) fn spot_in<'a>(line: &Line, atom: &Atom<'a>, offset: usize) -> Spot<'a> {
    match offset.saturating_sub(atom.range.start) {
        0 => (atom.node, 0),
        inner if inner < atom.range.len() && line.is_text(atom) => (atom.node, inner),
        _ => (atom.node, END),
    }
}

/// New words beside a link or a field are no part of it, and a note stays with the word before it.
fn for_insertion<'a>(
    line: &Line<'a>,
    change: &Change,
    scope: &Scope,
    mut spot: Spot<'a>,
) -> Spot<'a> {
    let (offset, is_after) = (change.range.start, change.like < change.range.start);
    let mut is_inside = false;
    for wrap in line
        .wraps
        .iter()
        .filter(|it| it.range.contains(&change.like))
    {
        let is_quoted = holds(&wrap.range, &scope.found);
        let takes_it = match wrap.kind {
            _ if scope.is_echo => true,
            _ if wrap.is_field() || wrap.is_prompt() || change.new.contains(BREAK) => false,
            _ if scope.is_marked => true,
            Kind::Link => is_quoted && wrap.range != scope.found,
            _ => is_quoted,
        };
        match (wrap.first, wrap.last) {
            _ if takes_it => is_inside = true,
            (_, Some(last)) if is_after && offset == wrap.range.end => spot = (last, END),
            (Some(first), _) if !is_after && offset == wrap.range.start => spot = (first, 0),
            _ => is_inside = true,
        }
    }
    if is_after && !is_inside && !scope.is_marked && change.new.starts_with(char::is_whitespace) {
        let is_note = |it: &&Atom| {
            it.range.start == offset && is(it.node, "footnoteReference endnoteReference")
        };
        spot = line
            .atoms
            .iter()
            .rfind(is_note)
            .map_or(spot, |it| (it.node, END));
    }
    spot
}

/// Refuses where Word would, and notes a control whose text is also kept elsewhere in the file.
pub(super) fn check_control(pen: &mut Pen, node: roxmltree::Node) -> Result<()> {
    let control = markup::around(node, "sdt txbxContent");
    let Some(about) = control.and_then(|it| child(it, "sdtPr")) else {
        return Ok(());
    };
    let has = |tag| child(about, tag).is_some();
    if has("group") || setting(about, &["lock"]).is_some_and(|it| it.ends_with("ontentLocked")) {
        return refused(
            "has that text in a part that is locked against editing. Ask the user to unlock it in Word, under Developer > Properties.",
        );
    }
    let binding = Binding::of(about);
    if has("dropDownList") || binding.is_some() && !has("text") && !has("repeatingSection") {
        return refused(
            "has that text in a field for a choice, a date or linked data. Set it with doc_fill.",
        );
    }
    pen.bound.extend(binding.filter(|_| has("text")));
    Ok(())
}
