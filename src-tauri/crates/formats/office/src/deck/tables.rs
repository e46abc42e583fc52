//! Setting a cell of a slide's table, and inserting and deleting its rows.

use deskhand_documents::{
    child::Failure,
    nodes::{all, attribute, child, children, number, shallow},
};
use deskhand_tool::{alike, counted, shortened};
use roxmltree::Node;
use serde::{Deserialize, Serialize};

use super::{
    presentation::Presentation,
    replace::{Kind, Replaced, is_repeat, sites, text_of},
};
use crate::{
    Result,
    patch::{Patch, escaped, prefix, source, tag},
    text, typography,
};

#[derive(Serialize, Deserialize)]
pub enum RowEdit {
    Insert {
        cells: Vec<String>,
        before: bool,
    },
    Delete,
    /// Without a column, the cell that has the quote.
    Set {
        column: Option<String>,
        text: String,
    },
}

fn refused<T>(why: impl Into<String>) -> Result<T> {
    Err(Failure::Invalid(why.into()))
}

fn texts(row: Node) -> Vec<String> {
    let text = |cell| Vec::from_iter(all(cell, "p").map(text_of)).join(" ");
    children(row, "tc").map(text).collect()
}

fn is_same(one: &str, other: &str) -> bool {
    alike::plain(one.trim()).to_lowercase() == alike::plain(other.trim()).to_lowercase()
}

fn is_on(cell: Node, key: &str) -> bool {
    matches!(attribute(cell, key), Some("1" | "true"))
}

/// Whether a cell of the row above goes on in it.
fn continues(row: &Node) -> bool {
    children(*row, "tc").any(|it| is_on(it, "vMerge"))
}

pub(super) fn apply(
    deck: &mut Presentation,
    (quote, slide): (&str, Option<usize>),
    edit: &RowEdit,
    done: &mut Replaced,
) -> Result<()> {
    let (quote, mut found) = (quote.trim().trim_matches('|').trim(), Vec::new());
    for site in sites(deck, slide)?
        .iter()
        .filter(|it| it.kind == Kind::Slide)
    {
        let xml = deck.package.text(&site.part)?;
        for (index, row) in all(shallow(&xml)?.root(), "tr").enumerate() {
            let cells = texts(row);
            if !is_repeat(row, Kind::Slide) && !text::places(&cells.join(" | "), quote).is_empty() {
                found.push((site.part.clone(), site.label.clone(), index, cells));
            }
        }
    }
    let is_whole = |cells: &[String]| cells.iter().any(|it| is_same(it, quote));
    if found.iter().any(|it| is_whole(&it.3)) {
        found.retain(|it| is_whole(&it.3));
    }
    let (part, label, index, _) = match &found[..] {
        [] => return refused(format!("has “{}” in no table.", shortened(quote, 200))),
        [only] => only,
        _ => {
            let rows = found
                .iter()
                .map(|it| format!("{}: {}", it.1, it.3.join(" | ")));
            let advice = "Quote more of the row that is meant, or give `slide`.";
            return Err(text::ambiguous(quote, &Vec::from_iter(rows), advice));
        }
    };
    let original = deck.package.text(part)?;
    let shown = deck.package.patch(part, |root, patch| {
        let row = all(root, "tr").nth(*index).unwrap_or(root);
        let rows = Vec::from_iter(row.parent().into_iter().flat_map(|it| children(it, "tr")));
        let own = rows.iter().take_while(|it| **it != row).count();
        match edit {
            RowEdit::Insert { cells, before } => {
                insert(&rows, own + usize::from(!before), cells, patch)
            }
            RowEdit::Delete => delete(&rows, own, patch),
            RowEdit::Set { column, text } => {
                let column = column_of(rows[0], row, column.as_deref(), quote)?;
                set(row, column, text, patch)
            }
        }
    })?;
    done.originals.entry(part.clone()).or_insert(original);
    done.preview.push((label.clone(), shown));
    done.rows += 1;
    Ok(())
}

fn column_of(header: Node, row: Node, wanted: Option<&str>, quote: &str) -> Result<usize> {
    let places = |row, fits: &dyn Fn(&str) -> bool| {
        Vec::from_iter(
            (0..)
                .zip(texts(row))
                .filter(|it| fits(&it.1))
                .map(|it| it.0),
        )
    };
    let mut found = match wanted {
        Some(wanted) => places(header, &|it| is_same(it, wanted)),
        None => places(row, &|it| !text::places(it, quote).is_empty()),
    };
    let number = wanted.and_then(|it| it.trim().trim_start_matches('#').parse::<usize>().ok());
    found.extend(
        number
            .and_then(|it| it.checked_sub(1))
            .filter(|it| *it < texts(row).len()),
    );
    found.dedup();
    match found[..] {
        [only] => Ok(only),
        _ => refused(format!(
            "has no single such column in that table, which starts with “{}”. Give the `column` by its heading, or by its number as \"#2\".",
            texts(header).join(" | ")
        )),
    }
}

/// The cell with these words, in the look of its first ones.
fn filled(cell: Node, text: &str) -> Result<String> {
    typography::require_plain(text, "")?;
    let (a, paragraphs) = (prefix(cell), Vec::from_iter(all(cell, "p")));
    let settings = all(cell, "pPr").next().map(source).unwrap_or_default();
    let look = all(cell, "rPr").chain(all(cell, "endParaRPr"));
    let look = look
        .into_iter()
        .find(|it| child(*it, "hlinkClick").is_none());
    let look = |name: &str| {
        look.map_or(String::new(), |it| {
            source(it).replace(tag(it), &format!("{a}{name}"))
        })
    };
    let paragraph = |line: &str| {
        let content = match line.replace(|it: char| it < ' ' && it != '\t', "").trim() {
            "" => look("endParaRPr"),
            line => format!("<{a}r>{}<{a}t>{}</{a}t></{a}r>", look("rPr"), escaped(line)),
        };
        format!("<{a}p>{settings}{content}</{a}p>")
    };
    let new = String::from_iter(text.replace("<br>", "\n").split('\n').map(paragraph));
    let (whole, start) = (source(cell), cell.range().start);
    match paragraphs.first().zip(paragraphs.last()) {
        _ if (is_on(cell, "hMerge") || is_on(cell, "vMerge")) && !text.trim().is_empty() => {
            refused(format!(
                "has a merged cell over the place of “{text}”. Give the text to that cell."
            ))
        }
        Some((first, last)) => Ok([
            &whole[..first.range().start - start],
            &new,
            &whole[last.range().end - start..],
        ]
        .concat()),
        None => Ok(format!(
            "<{a}tc><{a}txBody><{a}bodyPr/>{new}</{a}txBody>{}</{a}tc>",
            child(cell, "tcPr").map(source).unwrap_or_default()
        )),
    }
}

fn set(row: Node, column: usize, text: &str, patch: &mut Patch) -> Result<String> {
    let (cell, mut shown) = (children(row, "tc").nth(column).unwrap_or(row), texts(row));
    patch.replace(cell.range(), filled(cell, text)?);
    shown[column] = match shown[column].trim() {
        "" => text::added(text),
        old => format!("{} {}", text::removed(old), text::added(text)),
    };
    Ok(shown.join(" | "))
}

fn insert(rows: &[Node], place: usize, cells: &[String], patch: &mut Patch) -> Result<String> {
    // A row of headings or of totals is no model for one of data.
    let is_total = |row: &Node| {
        texts(*row)
            .first()
            .is_some_and(|it| deskhand_table::is_summary_label(it))
    };
    let is_model = |at: &usize| !continues(&rows[*at]) && !rows.get(at + 1).is_some_and(continues);
    let model = (0..rows.len())
        .filter(is_model)
        .min_by_key(|at| (*at == 0, is_total(&rows[*at]), (at + 1).abs_diff(place)));
    let Some(model) = model
        .map(|it| rows[it])
        .filter(|_| !rows.get(place).is_some_and(continues))
    else {
        return refused(
            "has cells that are merged across rows there. Ask the user to add this row in PowerPoint.",
        );
    };
    let count = children(model, "tc").count();
    if count != cells.len() {
        return refused(format!(
            "has {} in that table, and `cells` has {}. Give one for each, with \"\" for an empty one.",
            counted(count, "column"),
            cells.len()
        ));
    }
    let new = children(model, "tc")
        .zip(cells)
        .map(|(cell, text)| filled(cell, text));
    let (own, height) = (tag(model), number(model, "h").unwrap_or(0));
    let xml = format!(
        "<{own} h=\"{height}\">{}</{own}>",
        new.collect::<Result<String>>()?
    );
    match rows.get(place) {
        Some(next) => patch.before(*next, xml),
        None => patch.after(rows[place - 1], xml),
    }
    resize(model, patch, |it| it + height);
    Ok(text::added(&cells.join(" | ")) + " (a new row)")
}

fn delete(rows: &[Node], own: usize, patch: &mut Patch) -> Result<String> {
    if rows.len() == 1 || rows[own..].iter().take(2).any(continues) {
        return refused(
            "has no other row in that table, or cells that are merged across rows there. Ask the user to delete it in PowerPoint.",
        );
    }
    patch.remove(rows[own]);
    resize(rows[own], patch, |it| {
        it.saturating_sub(number(rows[own], "h").unwrap_or(0))
    });
    Ok(text::removed(&texts(rows[own]).join(" | ")) + " (the whole row)")
}

/// The frame around a table has a height of its own.
fn resize(row: Node, patch: &mut Patch, change: impl Fn(usize) -> usize) {
    let size = row
        .ancestors()
        .find_map(|it| child(child(it, "xfrm")?, "ext"));
    if let Some((size, height)) = size.and_then(|it| Some((it, number(it, "cy")?))) {
        patch.set_attribute(size, "cy", Some(&change(height).to_string()));
    }
}
