//! Changing a Word file's words, paragraphs and tables, as tracked changes if wanted.
//!
//! Each edit finds its place among the [lines](lines::Line) of the file, tells a [pen](pen::Pen)
//! what to cut and to put, and is read back before the next one starts.

mod changing;
mod comments;
mod controls;
mod deleting;
mod fields;
mod file;
pub(crate) mod filling;
mod finding;
mod inserting;
mod lines;
mod markup;
mod notation;
mod pen;
mod replacing;
mod runs;
mod stores;
mod tables;

use deskhand_documents::child::{self, Failure};
use deskhand_tool::{ToolError, counted};
use serde::{Deserialize, Serialize};

use crate::{Edited, Result, text, typography};
use file::{Protection, Word};

pub(crate) const JOB: &str = "--edit-word-file";

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub edits: Vec<Edit>,
    pub track_changes: bool,
    pub author: String,
    /// In ISO 8601, to the second.
    pub date: String,
    /// The result is saved under another name.
    pub is_copy: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Edit {
    /// The text where it acts, as `doc_read` shows it.
    pub quote: String,
    /// At each place that has the quote, of which there must otherwise be one.
    pub everywhere: bool,
    pub action: Action,
}

#[derive(Serialize, Deserialize)]
pub enum Action {
    Replace(String),
    /// Without a quote, at the end of the file, or before its start.
    InsertParagraphs {
        text: String,
        before: bool,
    },
    DeleteParagraphs,
    InsertRow {
        cells: Vec<String>,
        before: bool,
    },
    DeleteRows,
    /// Without a column, the cell that has the quote.
    SetCell {
        column: Option<String>,
        text: String,
    },
    Comment(String),
}

/// `name` is what messages call the file.
pub async fn edit(
    name: &str,
    request: &Request,
    bytes: &[u8],
) -> std::result::Result<Edited, ToolError> {
    child::ask(JOB, name, request, bytes).await
}

pub(crate) fn edited(request: Request, bytes: Vec<u8>) -> Result<Edited> {
    let mut word = Word::open(&bytes, request.is_copy)?;
    let is_comment = |it: &&Edit| matches!(it.action, Action::Comment(_));
    let comments = request.edits.iter().filter(is_comment).count();
    let file = &mut word.file;
    match file.protection {
        Protection::None | Protection::TrackedChanges => {}
        Protection::Comments if comments == request.edits.len() => {}
        protection => return Err(protection.refusal()),
    }
    let tracks_by_itself = file.is_tracked && !request.track_changes;
    file.is_tracked |= request.track_changes;
    (file.author, file.date) = (request.author, request.date);

    let (mut changes, mut comments) = (0, 0);
    let quotes = Vec::from_iter(request.edits.iter().map(|it| &*it.quote));
    for (number, edit) in (1..).zip(&request.edits) {
        if matches!(&edit.action, Action::Replace(new) if text::is_kept(&edit.quote, new, &quotes))
        {
            continue;
        }
        let count = word
            .step(|pen| act(pen, edit, &quotes))
            .map_err(|why| match why {
                Failure::Invalid(why) if request.edits.len() > 1 => Failure::Invalid(format!(
                    "was not changed, as edit {number} does not fit: it {why}"
                )),
                why => why,
            })?;
        match is_comment(&edit) {
            true => comments += count,
            false => changes += count,
        }
    }

    let is_tracked = word.file.is_tracked;
    let kind = if is_tracked {
        "tracked change"
    } else {
        "change"
    };
    let counts = [(changes, kind), (comments, "comment")].into_iter();
    let counts = counts.filter(|it| it.0 > 0).map(|it| counted(it.0, it.1));
    let mut edited = word.finish()?;
    edited.extent = Vec::from_iter(counts).join(" and ");
    let shown = edited.preview.iter();
    let mut report = Vec::from_iter(shown.map(|(place, text)| format!("{place}: {text}")));
    if tracks_by_itself && changes > 0 {
        report.insert(0, "The file has Track Changes switched on.".into());
    }
    edited.report = report.join("\n");
    edited.data =
        format!(r#"{{"changes":{changes},"comments":{comments},"tracked":{is_tracked}}}"#);
    Ok(edited)
}

/// Gives the number of places where it acted.
fn act(pen: &mut pen::Pen, edit: &Edit, quotes: &[&str]) -> Result<usize> {
    let lines = pen.lines;
    let typeset = |new: &str| typography::typeset(new, lines.iter().map(|it| &*it.text));
    if let (Action::InsertParagraphs { text, before }, "") = (&edit.action, edit.quote.trim()) {
        return inserting::at_an_end(pen, &typeset(text), *before).map(|()| 1);
    }
    let finds = finding::find(pen, edit)?;
    let count = finds.places.iter().filter(|it| !it.is_echo).count();
    match &edit.action {
        Action::Replace(new) => {
            typography::require_plain(new, &edit.quote)?;
            if edit.everywhere {
                let texts = lines.iter().map(|it| &*it.text);
                let stays = text::other_capitals((&edit.quote, new), quotes, texts)?;
                stays.into_iter().for_each(|it| pen.file.warn(it));
            }
            let spans = finds.places.iter().flat_map(|it| &it.spans);
            let found = spans.map(|it| &it.line.text[it.range.clone()]);
            // The notation's marks must stay as they were quoted.
            let found = found.chain(finds.quote.marks.iter().map(|it| &**it));
            match typography::keeps_straight(&edit.quote, new, found) {
                true => replacing::replace(pen, &finds, new)?,
                false => replacing::replace(pen, &finds, &typeset(new))?,
            }
        }
        Action::DeleteParagraphs => deleting::quoted(pen, &finds.places)?,
        Action::DeleteRows => tables::delete_rows(pen, &finds.places)?,
        action => {
            let mut places = Vec::from_iter(&finds.places);
            places.dedup_by_key(|it| it.spans[0].line.index);
            for found in places {
                match action {
                    Action::InsertParagraphs { text, before } => {
                        inserting::beside(pen, found, &typeset(text), *before)?;
                    }
                    Action::InsertRow { cells, before } => {
                        let cells = Vec::from_iter(cells.iter().map(|it| typeset(it)));
                        tables::insert_row(pen, found, &cells, *before)?;
                    }
                    Action::SetCell { column, text } => {
                        tables::set_cell(pen, found, column.as_deref(), &typeset(text))?;
                    }
                    Action::Comment(text) => comments::add(pen, found, text)?,
                    _ => {}
                }
            }
        }
    }
    Ok(count)
}

fn refused<T>(why: impl Into<String>) -> Result<T> {
    Err(Failure::Invalid(why.into()))
}
