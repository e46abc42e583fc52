//! Inserting and deleting rows, and setting a cell.

use deskhand_documents::nodes::{at, child, elements, inside, setting};
use deskhand_tool::{alike, counted};
use roxmltree::Node;

use super::{
    changing::{self, Scope, check_control},
    deleting,
    finding::{Found, Span},
    lines::{Element, Line},
    markup::{self, Properties, around, block_beside, is, plain_copy, with_controls},
    notation,
    pen::Pen,
    refused,
    replacing::{Replacement, unmakeable},
    runs::{END, Put},
};
use crate::{
    Result,
    patch::{Patch, source},
    text::{self, Change},
    typography,
};

/// What a cell's properties have after its merging.
const AFTER_MERGE: [&str; 13] = [
    "tcBorders",
    "shd",
    "noWrap",
    "tcMar",
    "textDirection",
    "tcFitText",
    "vAlign",
    "hideMark",
    "headers",
    "cellIns",
    "cellDel",
    "cellMerge",
    "tcPrChange",
];

#[derive(Clone, Copy)]
struct Cell<'a> {
    node: Element<'a>,
    /// In the table's grid, from 0.
    column: usize,
    width: usize,
    /// The cell above goes on in it.
    continues: bool,
}

fn cells(row: Element) -> Vec<Cell> {
    let count = |node, path| {
        setting(node, path)?
            .parse::<usize>()
            .ok()
            .map(|it| it.min(1000))
    };
    let mut next = count(row, &["trPr", "gridBefore"]).unwrap_or(0);
    let cell = |node| {
        let (column, width) = (next, count(node, &["tcPr", "gridSpan"]).unwrap_or(1).max(1));
        next += width;
        let continues =
            at(node, &["tcPr", "vMerge"]).is_some_and(|it| setting(it, &[]) != Some("restart"));
        Cell {
            node,
            column,
            width,
            continues,
        }
    };
    inside(row, &["tc"]).into_iter().map(cell).collect()
}

fn cell_at(row: Element, column: usize) -> Option<Cell> {
    cells(row)
        .into_iter()
        .find(|it| (it.column..it.column + it.width).contains(&column))
}

/// The rows of the table that holds it, without deleted ones, and which of them is its own.
fn rows_around(node: Element) -> Result<(Vec<Element>, usize)> {
    let row = node.ancestors().find(|it| is(*it, "tr"));
    let table = row.and_then(|it| around(it, "tbl"));
    let mut rows = table.map(|it| inside(it, &["tr"])).unwrap_or_default();
    rows.retain(|it| at(*it, &["trPr", "del"]).is_none());
    match rows.iter().position(|it| Some(*it) == row) {
        Some(own) => Ok((rows, own)),
        None => refused("has a part of that text outside of a table."),
    }
}

/// Without those of tables and text boxes in it.
fn lines_of<'a>(pen: &Pen<'a, '_>, cell: Element<'a>) -> Vec<&'a Line<'a>> {
    pen.lines_in(cell)
        .iter()
        .filter(|it| it.holder() == Some(cell))
        .collect()
}

fn text_of<'a>(pen: &Pen<'a, '_>, cell: Element<'a>) -> String {
    let lines = lines_of(pen, cell).into_iter().filter(|it| !it.is_blank());
    Vec::from_iter(lines.map(|it| it.text.trim())).join(" ")
}

/// Whether a paragraph beside this line goes beside its table. A cell that holds prose takes it itself.
pub(super) fn means_table<'a>(pen: &Pen<'a, '_>, line: &Line<'a>, before: bool) -> Result<bool> {
    let Some(cell) = line.holder().filter(|it| is(*it, "tc")) else {
        return Ok(false);
    };
    let (rows, own) = rows_around(line.node)?;
    let is_prose = lines_of(pen, cell).len() > 1
        || line.label.is_some()
        || line.heading.is_some()
        || line.text.len() > 80;
    match own == if before { 0 } else { rows.len() - 1 } {
        _ if is_prose || rows.len() == 1 || rows.iter().all(|it| cells(*it).len() == 1) => {
            Ok(false)
        }
        true => Ok(true),
        false => refused(
            "has that text inside a table. For a paragraph after the table, quote its last row, and for one before it, its first. set_cell gives a cell several lines.",
        ),
    }
}

/// The cell whose text shows at this place.
fn merged_start<'a>(rows: &[Element<'a>], column: usize) -> Option<Cell<'a>> {
    rows.iter()
        .rev()
        .map_while(|it| cell_at(*it, column))
        .find(|it| !it.continues)
}

fn checked(text: &str) -> Result<String> {
    typography::require_plain(text, "")?;
    notation::first_thing(text).map_or(Ok(()), |it| unmakeable(&it))?;
    Ok(notation::cleaned(text).replace("<br>", "\n").trim().into())
}

pub(super) fn insert_row<'a>(
    pen: &mut Pen<'a, '_>,
    found: &Found<'a>,
    texts: &[String],
    before: bool,
) -> Result<()> {
    let line = found.edge(before).line;
    let (rows, own) = rows_around(line.node)?;
    let place = own + usize::from(!before);
    let (above, below) = (
        place.checked_sub(1).map(|it| rows[it]),
        rows.get(place).copied(),
    );
    if let Some((row, texts)) = waiting(pen, &rows[place..])
        .filter(|_| place > 0)
        .and_then(|it| Some((it, dealt(pen, &cells(it), texts)?)))
    {
        pen.show(
            line,
            format!(
                "The blank row under “{}” gets:",
                row_text(pen, rows[place - 1])
            ),
        );
        let mut given = cells(row)
            .into_iter()
            .zip(texts)
            .filter(|it| !it.1.trim().is_empty());
        return given
            .try_for_each(|(cell, text)| fill(pen, &lines_of(pen, cell.node), checked(text)?));
    }
    let merging = below
        .map(cells)
        .unwrap_or_default()
        .into_iter()
        .filter(|it| it.continues);
    let merging = Vec::from_iter(merging.map(|it| (it.column, it.width)));

    // A row of headings or of totals is no model for one of data.
    let is_heading = place == 1 || above.is_some_and(|it| at(it, &["trPr", "tblHeader"]).is_some());
    let is_total = place == rows.len() && place > 2 && {
        let first = cells(rows[own]).first().map(|it| text_of(pen, it.node));
        first.is_some_and(|it| deskhand_table::is_summary_label(&it))
    };
    let mut models = if is_heading {
        vec![below, above]
    } else {
        vec![above, below]
    };
    models.insert(0, is_total.then(|| rows[own - 1]));
    let fitting = models.into_iter().flatten().find_map(|row| {
        let cells = cells(row);
        let has = |place: &(usize, usize)| cells.iter().any(|it| (it.column, it.width) == *place);
        let texts = dealt(pen, &cells, texts).filter(|_| merging.iter().all(has))?;
        Some((row, cells, texts))
    });
    let Some((model, cells, texts)) = fitting else {
        let (count, given) = (counted(cells(rows[own]).len(), "cell"), texts.len());
        return refused(format!(
            "has {count} in that row, and `cells` has {given}. Give one for each, with \"\" for an empty one."
        ));
    };

    let anchor = with_controls(rows[own]);
    check_control(pen, anchor)?;
    let mut xml = child(model, "tblPrEx")
        .map(|it| plain_copy(it, ""))
        .unwrap_or_default();
    let is_among_headings = below.is_some_and(|it| at(it, &["trPr", "tblHeader"]).is_some());
    let dropped = if is_among_headings {
        "hidden"
    } else {
        "hidden tblHeader"
    };
    let properties = child(model, "trPr").into_iter().flat_map(elements);
    let properties =
        String::from_iter(properties.map(|it| plain_copy(it, dropped))) + &pen.file.revision("ins");
    if !properties.is_empty() {
        xml += &format!("<w:trPr>{properties}</w:trPr>");
    }
    for (cell, text) in cells.iter().zip(&texts) {
        let (mut text, continues) = (checked(text)?, merging.contains(&(cell.column, cell.width)));
        if continues {
            let shown = merged_start(&rows[..place], cell.column)
                .map(|it| text_of(pen, it.node))
                .unwrap_or_default();
            if !["", "(as above)", &alike::plain(&shown)].contains(&&*alike::plain(&text)) {
                return refused(format!(
                    "has the merged cell “{shown}” where the new row would have “{text}”. Give \"\" for it, or put the row elsewhere."
                ));
            }
            text.clear();
        }
        xml += &new_cell(pen, cell, &text, continues);
    }
    let xml = format!("<w:tr>{xml}</w:tr>");
    match before {
        true => pen.patch(anchor).before(anchor, xml),
        false => pen.patch(anchor).after(anchor, xml),
    }
    let (side, beside) = (
        if before { "above" } else { "below" },
        row_text(pen, rows[own]),
    );
    pen.show(
        line,
        format!(
            "{} (a new row {side} “{beside}”)",
            text::added(&texts.join(" | "))
        ),
    );
    Ok(())
}

/// The first of these rows, if it is a form's blank one. One that only parts two others is not.
fn waiting<'a>(pen: &Pen<'a, '_>, rows: &[Element<'a>]) -> Option<Element<'a>> {
    let is_blank = |row: &Element<'a>| {
        let is_empty = |it: &Line| it.atoms.is_empty() && it.wraps.is_empty();
        pen.lines_in(*row).iter().all(is_empty) && cells(*row).iter().all(|it| !it.continues)
    };
    let is_total = |row: &Element<'a>| {
        deskhand_table::is_summary_label(
            row_text(pen, *row)
                .trim_start_matches([' ', '|'])
                .split('|')
                .next()
                .unwrap_or_default(),
        )
    };
    let is_followed = rows.get(1).is_some_and(|it| !is_blank(it) && !is_total(it));
    rows.first()
        .copied()
        .filter(|it| is_blank(it) && !is_followed)
}

/// A text for each cell. `doc_read` shows one that spans columns with empty ones after it, and no empty columns at the end.
fn dealt<'a, 't>(
    pen: &Pen<'a, '_>,
    cells: &[Cell<'a>],
    texts: &'t [String],
) -> Option<Vec<&'t str>> {
    if texts.len() == cells.len() {
        return Some(texts.iter().map(|it| &**it).collect());
    }
    let width = cells.last().map_or(0, |it| it.column + it.width);
    let has_place = |(column, text): (usize, &String)| {
        text.trim().is_empty() || cells.iter().any(|it| it.column == column)
    };
    let is_given = |it: &Cell<'a>| it.column < texts.len() || text_of(pen, it.node).is_empty();
    let fits = texts.len() <= width
        && texts.iter().enumerate().all(has_place)
        && cells.iter().all(is_given);
    fits.then(|| {
        cells
            .iter()
            .map(|it| texts.get(it.column).map_or("", |it| it))
            .collect()
    })
}

fn new_cell<'a>(pen: &mut Pen<'a, '_>, model: &Cell<'a>, text: &str, continues: bool) -> String {
    let properties = child(model.node, "tcPr").into_iter().flat_map(elements);
    let (later, earlier): (Vec<_>, Vec<_>) =
        properties.partition(|it| AFTER_MERGE.contains(&it.tag_name().name()));
    let copied =
        |nodes: Vec<Node>| String::from_iter(nodes.into_iter().map(|it| plain_copy(it, "vMerge")));
    let merge = if continues { "<w:vMerge/>" } else { "" };
    let mut xml = format!(
        "<w:tc><w:tcPr>{}{merge}{}</w:tcPr>",
        copied(earlier),
        copied(later)
    );
    let lines = lines_of(pen, model.node);
    let line = lines.iter().find(|it| !it.is_blank()).or(lines.first());
    for text in text.split('\n') {
        let text = line
            .and_then(|it| notation::label(it, text))
            .map_or(text, |it| it.1);
        let mut properties = line
            .map(|it| Properties::like(it.node, ""))
            .unwrap_or_default();
        properties.revisions = pen.file.revision("ins");
        let run = markup::run(&line.map(|it| it.look()).unwrap_or_default(), text);
        xml += &format!(
            "<w:p>{}{}</w:p>",
            properties.xml(),
            pen.file.tracked("ins", run)
        );
        pen.added.push(text.into());
    }
    xml + "</w:tc>"
}

fn row_text<'a>(pen: &Pen<'a, '_>, row: Element<'a>) -> String {
    Vec::from_iter(cells(row).iter().map(|it| text_of(pen, it.node))).join(" | ")
}

pub(super) fn delete_rows<'a>(pen: &mut Pen<'a, '_>, places: &[Found<'a>]) -> Result<()> {
    // By table: its rows, and which of them go.
    let mut tables: Vec<(Vec<Element>, Vec<bool>)> = Vec::new();
    for span in places.iter().flat_map(|it| &it.spans) {
        let row = around(span.line.node, "tr");
        let place = |rows: &[Element]| {
            rows.iter()
                .position(|it| Some(it.id()) == row.map(|it| it.id()))
        };
        let is_its = |it: &(Vec<Element>, _)| {
            pen.story_of(it.0[0]) == span.line.story && place(&it.0).is_some()
        };
        if !tables.iter().any(is_its) {
            let (rows, _) = rows_around(span.line.node)?;
            let doomed = vec![false; rows.len()];
            tables.push((rows, doomed));
        }
        for (rows, doomed) in tables
            .iter_mut()
            .filter(|it| pen.story_of(it.0[0]) == span.line.story)
        {
            place(rows).into_iter().for_each(|at| doomed[at] = true);
        }
    }
    for (rows, doomed) in tables {
        for (own, row) in rows.iter().copied().enumerate().filter(|it| doomed[it.0]) {
            let shell = with_controls(row);
            check_control(pen, shell)?;
            if let Some(line) = pen.lines_in(row).first() {
                pen.show(
                    line,
                    text::removed(&row_text(pen, row)) + " (the whole row)",
                );
            }
            let mut going = Vec::new();
            for cell in cells(row) {
                // A merged cell that reaches a row which stays moves down to it.
                let lower = (own + 1..rows.len()).map_while(|at| {
                    Some((
                        at,
                        cell_at(rows[at], cell.column).filter(|it| it.continues)?,
                    ))
                });
                match lower
                    .filter(|it| !doomed[it.0] && !cell.continues)
                    .map(|it| it.1)
                    .next()
                {
                    Some(_) if pen.file.is_tracked => {
                        return refused(
                            "has a merged cell that starts in that row and goes on below, whose move Word cannot track. Ask the user to delete this row in Word.",
                        );
                    }
                    Some(heir) => {
                        pen.forget(heir.node);
                        pen.patch(row).replace(heir.node.range(), source(cell.node));
                    }
                    None => going.push(cell.node),
                }
            }
            deleting::prepare(pen, &going)?;
            if pen.file.is_tracked {
                track_deletion(pen, row);
            } else {
                let ends = going
                    .into_iter()
                    .chain(elements(row).filter(|it| !is(*it, "tc sdt")));
                let ends: String = ends.map(deleting::ends_in).collect();
                pen.patch(row).replace(shell.range(), ends);
            }
        }
        if let Some(table) =
            around(rows[0], "tbl").filter(|_| !pen.file.is_tracked && doomed.iter().all(|it| *it))
        {
            let shell = with_controls(table);
            let is_alone = block_beside(shell, false).is_none();
            pen.patch(table).replace(
                shell.range(),
                deleting::ends_in(table) + if is_alone { "<w:p/>" } else { "" },
            );
        }
    }
    Ok(())
}

fn track_deletion<'a>(pen: &mut Pen<'a, '_>, row: Element<'a>) {
    let is_own = |it: &Node| around(*it, "txbxContent") == around(row, "txbxContent");
    for node in row
        .descendants()
        .filter(|it| is(*it, "tr p"))
        .filter(is_own)
    {
        if is(node, "p") {
            deleting::mark(pen, node);
            pen.cut_all(node, &node.range());
        } else if at(node, &["trPr", "del"]).is_none() {
            let revision = pen.file.revision("del");
            add_row_property(pen.patch(node), node, revision);
        }
    }
}

fn add_row_property(patch: &mut Patch, row: Node, xml: String) {
    match (
        child(row, "trPr"),
        elements(row).find(|it| !is(*it, "tblPrEx")),
    ) {
        (Some(properties), _) => patch.insert(properties, xml, &["trPrChange"]),
        (None, Some(first)) => patch.before(first, format!("<w:trPr>{xml}</w:trPr>")),
        (None, None) => {}
    }
}

pub(super) fn set_cell<'a>(
    pen: &mut Pen<'a, '_>,
    found: &Found<'a>,
    column: Option<&str>,
    text: &str,
) -> Result<()> {
    let (text, line) = (checked(text)?, found.edge(true).line);
    let (rows, own) = rows_around(line.node)?;
    let cell = match column {
        None if found
            .spans
            .iter()
            .any(|it| it.line.holder() != line.holder()) =>
        {
            return refused("has that text in several cells. Give the `column`.");
        }
        None => line.holder(),
        Some(column) => {
            merged_start(&rows[..=own], column_named(pen, &rows[..=own], column)?).map(|it| it.node)
        }
    };
    let lines = cell.map(|it| lines_of(pen, it)).unwrap_or_default();
    if let Some(first) = lines.first() {
        pen.show(
            first,
            format!("The row “{}” gets:", row_text(pen, rows[own])),
        );
    }
    fill(pen, &lines, text)
}

/// Gives the cell that has these lines its new text.
fn fill<'a>(pen: &mut Pen<'a, '_>, lines: &[&'a Line<'a>], text: String) -> Result<()> {
    let Some(first) = lines.first().copied() else {
        return refused("has no cell in that column of that row.");
    };
    let spans = Vec::from_iter(
        lines
            .iter()
            .filter(|it| !it.is_blank())
            .map(|it| Span::whole(it)),
    );
    if !spans.is_empty() {
        let replacement = Replacement {
            is_cell: true,
            ..Replacement::default()
        };
        return replacement.make(pen, &spans, &text);
    }
    let whole = 0..first.text.len();
    let change = Change {
        range: whole.clone(),
        new: text,
        like: 0,
    };
    if first.atoms.is_empty() && first.wraps.iter().all(|it| it.first.is_none())
        || !whole.is_empty()
    {
        let scope = Scope {
            found: whole,
            is_marked: false,
            is_echo: false,
            addresses: &[],
        };
        return changing::change(pen, first, vec![change], &scope);
    }
    if first.wraps.iter().any(|it| it.first.is_some()) {
        return refused("has a tick box or another field in that cell. Set it with doc_fill.");
    }
    pen.put(
        (first.node, END),
        Put::Text {
            look: first.look(),
            text: change.new.clone(),
        },
    );
    pen.changes.insert(first.index, vec![change]);
    Ok(())
}

/// By a heading in one of these rows, or else by its number.
fn column_named<'a>(pen: &Pen<'a, '_>, rows: &[Element<'a>], wanted: &str) -> Result<usize> {
    let key = |text: &str| {
        Vec::from_iter(
            alike::plain(&text.replace("<br>", " "))
                .to_lowercase()
                .split_whitespace(),
        )
        .join(" ")
    };
    let number = wanted
        .trim()
        .trim_start_matches('#')
        .parse::<usize>()
        .ok()
        .filter(|it| (1..64).contains(it));
    let is_headed =
        |it: &Cell<'a>| Some(it.column + 1) != number && key(&text_of(pen, it.node)) == key(wanted);
    if let Some((number, headed)) = number.zip(
        cells(rows[0])
            .into_iter()
            .find(is_headed)
            .filter(|_| rows.len() > 1),
    ) {
        return refused(format!(
            "has the heading “{number}” over another column than number {number}. Give \"#{}\" for the one with that heading, or \"#{number}\".",
            headed.column + 1
        ));
    }
    // A small number further down is a value.
    for row in rows
        .iter()
        .take(if number.is_some() { 0 } else { rows.len() })
    {
        let named = cells(*row)
            .into_iter()
            .filter(|it| key(&text_of(pen, it.node)) == key(wanted));
        match Vec::from_iter(named)[..] {
            [] => {}
            [cell]
                if rows.last().is_some_and(|row| {
                    cells(*row)
                        .iter()
                        .filter(|it| (cell.column..cell.column + cell.width).contains(&it.column))
                        .count()
                        <= 1
                }) =>
            {
                return Ok(cell.column);
            }
            _ => {
                return refused(format!(
                    "has several columns under “{wanted}”. Give the column's number, from 1."
                ));
            }
        }
    }
    match number {
        Some(number) => Ok(number - 1),
        None => refused(format!(
            "has no column “{wanted}” in that table, which starts with “{}”. Give a heading, or a number from 1.",
            row_text(pen, rows[0])
        )),
    }
}
