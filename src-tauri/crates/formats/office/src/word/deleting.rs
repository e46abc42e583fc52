//! Deleting paragraphs, and all else that goes with a paragraph or a row.

use std::collections::BTreeSet;

use deskhand_documents::{
    field_arguments,
    nodes::{at, attribute, children, elements, name, setting},
};
use deskhand_tool::shortened;
use roxmltree::Node;

use super::{
    changing::check_control,
    finding::Found,
    lines::{Element, Kind, Line, thing},
    markup::{Properties, around, block_beside, is, paragraph_beside, with_controls},
    pen::Pen,
    refused,
};
use crate::{Result, patch::source, text};

/// Each is one end of a stretch, and may also stand between paragraphs and between rows.
const ENDS: &str = "bookmarkStart bookmarkEnd commentRangeStart commentRangeEnd permStart permEnd \
    moveFromRangeStart moveFromRangeEnd moveToRangeStart moveToRangeEnd";

pub(super) fn quoted<'a>(pen: &mut Pen<'a, '_>, places: &[Found<'a>]) -> Result<()> {
    let mut doomed = Vec::new();
    for found in places {
        let (first, last) = (found.edge(true).line, found.edge(false).line);
        if found
            .spans
            .iter()
            .any(|it| it.line.holder() != first.holder())
        {
            return refused(
                "has that text in several cells, or in and outside a table. Use delete_row for rows.",
            );
        }
        let between = pen.lines[first.index..=last.index].iter();
        doomed.extend(between.filter(|it| it.holder() == first.holder()));
    }
    doomed.sort_by_key(|it| it.index);
    doomed.dedup_by_key(|it| it.index);
    lines(pen, &doomed)
}

/// They are in order.
pub(super) fn lines<'a>(pen: &mut Pen<'a, '_>, doomed: &[&'a Line<'a>]) -> Result<()> {
    for row in doomed.chunk_by(|one, next| paragraph_beside(one.node, false) == Some(next.first)) {
        let (first, last) = (row[0], row[row.len() - 1]);
        let is_own = |it: &Node| it.range().start <= last.node.range().start;
        let nodes = Vec::from_iter(
            first
                .first
                .next_siblings()
                .take_while(is_own)
                .filter(|it| is(*it, "p")),
        );
        if nodes
            .iter()
            .flat_map(|it| it.descendants())
            .any(|it| is(it, "footnoteRef endnoteRef"))
        {
            return refused(
                "has that text at the start of a note, which stays as long as its mark does. Replace its words instead.",
            );
        }
        let (start, end) = (with_controls(first.first), with_controls(last.node));
        check_control(pen, start)?;
        let shells = if start == end && !is(start, "p") {
            vec![start]
        } else {
            nodes.clone()
        };
        prepare(pen, &shells)?;
        for line in row.iter().filter(|it| !it.is_blank()) {
            pen.show(
                line,
                text::removed(line.text.trim()) + " (the whole paragraph)",
            );
        }

        // A cell, a text box and the file end with a paragraph, and one parts two tables.
        let (before, after) = (block_beside(start, true), block_beside(end, false));
        let is_table = |it: Option<Node>| it.is_none_or(|it| is(it, "tbl"));
        let is_needed =
            is_table(before) && is_table(after) && (before.is_some() || after.is_none());
        // Word cannot delete the last mark, so the one before the first goes in its place.
        let stand_in = before.filter(|it| {
            let (own, other) = (Properties::of(last.node), Properties::of(*it));
            after.is_none() && is(*it, "p") && own.base == other.base && other.section.is_empty()
        });
        for node in nodes.iter().copied() {
            let is_kept = at(node, &["pPr", "sectPr"]).is_some() || is_needed && node == last.node;
            if pen.file.is_tracked {
                pen.cut_all(node, &node.range());
                if !is_kept {
                    mark(pen, stand_in.filter(|_| node == last.node).unwrap_or(node));
                }
                continue;
            }
            let shell = if shells.len() == 1 { shells[0] } else { node };
            let xml = match is_kept {
                true => format!(
                    "<w:p>{}{}</w:p>",
                    Properties::of(node).xml(),
                    ends_in(shell)
                ),
                false => ends_in(shell),
            };
            pen.patch(shell).replace(shell.range(), xml);
        }
    }
    Ok(())
}

/// Tracks the deletion of a paragraph's mark.
pub(super) fn mark<'a>(pen: &mut Pen<'a, '_>, paragraph: Element<'a>) {
    if at(paragraph, &["pPr", "rPr", "del"]).is_none() {
        let mut properties = Properties::of(paragraph);
        properties.revisions += &pen.file.revision("del");
        pen.set_properties(paragraph, &properties);
    }
}

/// What stays of it, so that no bookmark is lost, and no stretch lacks an end.
pub(super) fn ends_in(node: Node) -> String {
    let comments = Vec::from_iter(node.descendants().filter(|it| is(*it, "commentReference")));
    let is_gone = |end: &Node| {
        name(*end).starts_with("comment")
            && comments
                .iter()
                .any(|it| attribute(*it, "id") == attribute(*end, "id"))
            || around(*end, "txbxContent").is_some_and(|it| it.range().start > node.range().start)
    };
    let ends = node
        .descendants()
        .filter(|it| is(*it, ENDS) && !is_gone(it));
    ends.map(source).collect()
}

/// Checks that these neighbours can go, tells what goes with them, and removes their notes and comments.
pub(super) fn prepare<'a>(pen: &mut Pen<'a, '_>, nodes: &[Element<'a>]) -> Result<()> {
    let is_shown = |it: &Node| around(*it, "del moveFrom Fallback").is_none();
    let all = Vec::from_iter(
        nodes
            .iter()
            .flat_map(|it| it.descendants())
            .filter(Node::is_element),
    );
    let mut depth = 0;
    for node in all.iter().copied().filter(is_shown) {
        match attribute(node, "fldCharType") {
            Some("begin") => depth += 1,
            Some("end") if depth == 0 => depth = i32::MIN,
            Some("end") => depth -= 1,
            _ => {}
        }
        if is(node, "sdtPr") && setting(node, &["lock"]).is_some_and(|it| it != "unlocked") {
            return refused(
                "has a part there that is locked against deleting. Ask the user to unlock it in Word, under Developer > Properties.",
            );
        }
    }
    if depth != 0 {
        return refused(
            "has one end of a table of contents or another field there. Quote all of its paragraphs, or none.",
        );
    }

    let mut things = BTreeSet::from_iter(all.iter().copied().filter(is_shown).filter_map(thing));
    for line in nodes.iter().flat_map(|it| pen.lines_in(*it)) {
        let wraps = line.wraps.iter().filter(|it| it.first.is_some());
        things.extend(wraps.map(|it| {
            if it.kind == Kind::Link {
                "a link"
            } else {
                "a field"
            }
        }));
        things.extend(
            line.atoms
                .iter()
                .any(|it| it.range.is_empty() && is(it.node, "t"))
                .then_some("hidden text or a tick box"),
        );
    }
    if !things.is_empty() {
        pen.file.warn(format!(
            "What is deleted also holds {}.",
            Vec::from_iter(things).join(", ")
        ));
    }
    let bookmarks = all.iter().filter(|it| is(**it, "bookmarkStart"));
    for bookmark in bookmarks
        .filter_map(|it| attribute(*it, "name"))
        .filter(|it| *it != "_GoBack")
    {
        let refers = |it: &Line| {
            it.wraps
                .iter()
                .any(|it| field_arguments(&it.code).get(1) == Some(&bookmark))
        };
        if let Some(line) = pen.lines.iter().find(|it| refers(it)) {
            let words = shortened(line.text.trim(), 80);
            pen.file.warn(format!(
                "“{words}” refers to what is deleted, and needs to be checked."
            ));
        }
    }

    nodes.iter().for_each(|it| pen.forget(*it));
    for node in all
        .iter()
        .filter(|it| is(**it, "footnoteReference endnoteReference commentReference"))
    {
        remove_referred(pen, *node)?;
    }
    Ok(())
}

fn remove_referred<'a>(pen: &mut Pen<'a, '_>, reference: Element<'a>) -> Result<()> {
    let (kind, id) = (
        name(reference).trim_end_matches("Reference"),
        attribute(reference, "id"),
    );
    let is_it = |it: &Node| attribute(*it, "id") == id;
    if kind == "comment" {
        if pen.file.is_tracked {
            return Ok(());
        }
        let all = reference.document().descendants();
        for end in all
            .filter(|it| is(*it, "commentRangeStart commentRangeEnd"))
            .filter(is_it)
        {
            pen.patch(end).remove(end);
        }
        return pen.file.change_part("comments", |root, patch| {
            children(root, "comment")
                .filter(is_it)
                .for_each(|it| patch.remove(it));
            Ok(())
        });
    }
    let notes = pen.roots.iter().flat_map(|it| elements(*it));
    for note in notes.filter(|it| name(*it) == kind).filter(is_it) {
        pen.forget(note);
        match pen.file.is_tracked {
            true => pen.cut_all(note, &note.range()),
            false => pen.patch(note).remove(note),
        }
    }
    Ok(())
}
