use deskhand_documents::write::Draft;
use deskhand_office::{Edited, deck, word};
use deskhand_tool::prelude::*;
use deskhand_undo::Undo;

use crate::{
    Result, doc_write,
    editing::{self, Editing, Work},
    work::Plan,
};

pub(crate) struct DocEdit(pub Undo);

/// Change a DOCX or PPTX file in place, keeping all the rest. Quote text as doc_read shows it. Edits
/// apply in order; if one does not fit, nothing is written.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, destination = Path, author = Plain)]
pub(crate) struct Args {
    path: String,
    edits: Vec<Edit>,
    /// Word: as tracked changes.
    #[serde(default)]
    track_changes: bool,
    /// Of tracked changes and comments.
    author: Option<String>,
    /// Write a changed copy here.
    destination: Option<String>,
    /// Replace `destination` if it exists.
    #[serde(default)]
    overwrite: bool,
}

/// `old_string` and `new_string`, or an `action`.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(old_string = Plain, new_string = Plain, action = Setting, at = Plain, text = Content, cells = Content, column = Plain)]
struct Edit {
    old_string: Option<String>,
    new_string: Option<String>,
    #[serde(default)]
    replace_all: bool,
    action: Option<Action>,
    /// Text that is only in the paragraph or row meant.
    at: Option<String>,
    /// Insert before `at`, not after.
    #[serde(default)]
    before: bool,
    /// Of the paragraphs (a line each; "# " starts a heading), the cell or the comment; or the slides, in Markdown as for doc_write.
    text: Option<String>,
    /// Of the new row. A form's blank rows are filled first.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    cells: Vec<Value>,
    /// For set_cell: its heading, or its number from 1.
    #[schemars(with = "Option<String>")]
    column: Option<Value>,
    /// The one to move, delete or replace in. All edits count slides as they were before the call.
    slide: Option<usize>,
    /// The slide that added or moved ones follow; 0 for the start.
    after: Option<usize>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    InsertParagraph,
    DeleteParagraph,
    InsertRow,
    DeleteRow,
    SetCell,
    AddComment,
    AddSlide,
    MoveSlide,
    DeleteSlide,
}

impl Tool for DocEdit {
    const NAME: &'static str = "doc_edit";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Edit;
    const TITLES: &[&str] = &["Change {path}: {edits}", "Change {path}"];
    type Args = Args;
    type Plan = Plan<Work>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        if args.edits.is_empty() {
            return Err(ToolError::invalid("`edits` is empty. Give at least one."));
        }
        let (copy, kinds) = (args.destination.as_deref(), ["docx", "docm", "pptx"]);
        let editing = Editing::plan(&args.path, copy, args.overwrite, &kinds, &self.0, cx).await?;
        if editing.source.extension() == "pptx" {
            return deck(editing, args, cx).await;
        }
        let edited = word(&editing, args).await;
        Ok(editing.with(edited))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        editing::run(plan, cx).await
    }
}

async fn word(editing: &Editing, args: Args) -> Result<Edited> {
    let author = args.author.filter(|it| !it.trim().is_empty());
    let request = word::Request {
        edits: args
            .edits
            .into_iter()
            .map(word_edit)
            .collect::<Result<_>>()?,
        track_changes: args.track_changes,
        author: author.unwrap_or("Deskhand".into()),
        date: jiff::Timestamp::now()
            .strftime("%Y-%m-%dT%H:%M:00Z")
            .to_string(),
        is_copy: editing.is_copy(),
    };
    let file = &editing.source;
    word::edit(&file.name, &request, &file.bytes().await?).await
}

fn word_edit(edit: Edit) -> Result<word::Edit> {
    let needed = |what: &str| ToolError::invalid(format!("An edit needs {what}."));
    let (text, before) = (edit.text.or(edit.new_string), edit.before);
    let words = |text: Option<String>| {
        text.filter(|it| !it.trim().is_empty())
            .ok_or_else(|| needed("its `text`"))
    };
    let action = match edit.action {
        None => word::Action::Replace(
            text.ok_or_else(|| needed("`old_string` and `new_string`, or an `action`"))?,
        ),
        Some(Action::InsertParagraph) => word::Action::InsertParagraphs {
            text: words(text)?,
            before,
        },
        Some(Action::DeleteParagraph) => word::Action::DeleteParagraphs,
        Some(Action::InsertRow) if edit.cells.is_empty() => {
            return Err(needed("the `cells` of its row"));
        }
        Some(Action::InsertRow) => word::Action::InsertRow {
            cells: edit.cells.iter().map(crate::show::plain).collect(),
            before,
        },
        Some(Action::DeleteRow) => word::Action::DeleteRows,
        Some(Action::SetCell) => word::Action::SetCell {
            column: edit
                .column
                .as_ref()
                .map(crate::show::plain)
                .filter(|it| !it.is_empty()),
            text: text.ok_or_else(|| needed("its `text`"))?,
        },
        Some(Action::AddComment) => word::Action::Comment(words(text)?),
        Some(Action::AddSlide | Action::MoveSlide | Action::DeleteSlide) => {
            return Err(ToolError::invalid("A Word file has no slides."));
        }
    };
    let quote = edit
        .at
        .filter(|it| !it.is_empty())
        .or(edit.old_string)
        .unwrap_or_default();
    match action {
        word::Action::InsertParagraphs { .. } => {}
        word::Action::Replace(_) if quote.is_empty() => return Err(needed("an `old_string`")),
        _ if quote.is_empty() => return Err(needed("`at`, a text in the place that is meant")),
        _ => {}
    }
    Ok(word::Edit {
        quote,
        everywhere: edit.replace_all,
        action,
    })
}

async fn deck(editing: Editing, args: Args, cx: &PlanCx) -> Result<Plan<Work>> {
    if args.track_changes {
        return Err(ToolError::invalid(
            "A deck has no tracked changes. Leave out `track_changes`, and give a `destination` to keep the original.",
        ));
    }
    let (file, mut edits, mut pictures) = (&editing.source, Vec::new(), Vec::new());
    for (edit, number) in args.edits.into_iter().zip(1..) {
        let edit = edit
            .for_deck()
            .map_err(|why| ToolError::invalid(format!("Edit {number}: {why}")))?;
        let mut own = Vec::new();
        if let deck::Edit::Add { slides, .. } = &edit {
            own = doc_write::pictures(&Draft::parse(&slides.markdown)?, file, cx)?;
        }
        edits.push(edit);
        pictures.push(own);
    }
    let edited = async {
        for (edit, own) in edits.iter_mut().zip(&pictures) {
            if let deck::Edit::Add { slides, .. } = edit {
                slides.figures = doc_write::figures(own).await?;
            }
        }
        deck::edit(&file.name, &file.bytes().await?, &edits).await
    };
    let edited = edited.await;
    let mut plan = editing.with(edited);
    plan.description = doc_write::reading(plan.description, "Picture", &pictures.concat());
    Ok(plan)
}

impl Edit {
    fn for_deck(self) -> std::result::Result<deck::Edit, &'static str> {
        let Self { slide, after, .. } = self;
        if let Some(Action::InsertRow | Action::DeleteRow | Action::SetCell) = self.action {
            let word::Edit {
                quote,
                action,
                everywhere,
            } = word_edit(self).map_err(
                |_| "a table's row needs `at`, with `cells` to insert it or `text` to set a cell.",
            )?;
            let edit = match action {
                _ if everywhere => {
                    return Err("a deck's rows are changed one by one. Leave out `replace_all`.");
                }
                word::Action::InsertRow { cells, before } => {
                    deck::RowEdit::Insert { cells, before }
                }
                word::Action::SetCell { column, text } => deck::RowEdit::Set { column, text },
                _ => deck::RowEdit::Delete,
            };
            return Ok(deck::Edit::Row {
                at: quote,
                slide,
                edit,
            });
        }
        let old = self.old_string.filter(|it| !it.is_empty());
        if self.before || self.action.is_some() && old.is_some() {
            return Err(
                "give either `old_string` and `new_string`, or an `action` with `slide` and `after`.",
            );
        }
        match self.action {
            None => match old.zip(self.new_string) {
                Some((old, new)) => Ok(deck::Edit::Replace {
                    old,
                    new,
                    is_everywhere: self.replace_all,
                    slide,
                }),
                None => Err("give `old_string` and `new_string`, or an `action`."),
            },
            Some(Action::AddSlide) => {
                match self.text.filter(|_| slide.is_none() || after.is_some()) {
                    Some(markdown) => Ok(deck::Edit::Add {
                        slides: deck::Slides {
                            markdown,
                            figures: Vec::new(),
                        },
                        after,
                    }),
                    None => {
                        Err("add_slide takes `text`, and `after` unless the slides go at the end.")
                    }
                }
            }
            Some(Action::MoveSlide) => (slide.zip(after))
                .map(|(slide, after)| deck::Edit::Move { slide, after })
                .ok_or("move_slide needs `slide` and `after`."),
            Some(Action::DeleteSlide) => (slide.map(|slide| deck::Edit::Delete { slide }))
                .ok_or("delete_slide needs `slide`."),
            Some(_) => Err(
                "in a deck, the actions are those for slides, rows and cells. A new line in `new_string` starts a paragraph.",
            ),
        }
    }
}
