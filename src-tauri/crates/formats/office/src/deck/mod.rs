//! Decks: written from Markdown on a template's own layouts, and changed in place.
//!
//! The default design is just another template, so that one path serves both. A slide has only
//! content, in real placeholders, and the layouts give it its look, as in a deck made by hand.

mod adding;
mod compose;
mod fit;
mod flow;
mod frame;
mod graph;
mod layouts;
mod notes;
mod outline;
mod presentation;
mod replace;
mod ruler;
mod shapes;
mod tables;
mod theme;

use deskhand_documents::{
    child::{self, Failure},
    write::{Draft, Figure},
};
use deskhand_tool::{ToolError, counted};
use serde::{Deserialize, Serialize};

pub use self::tables::RowEdit;
use self::{
    adding::Added,
    presentation::Presentation,
    replace::{Replaced, Replacement},
    ruler::Ruler,
};
use crate::{Edited, Result, text};

const WRITE: &str = "--write-deck";
const EDIT: &str = "--edit-deck";

#[derive(Serialize, Deserialize)]
pub struct Slides {
    pub markdown: String,
    /// One for each picture in the Markdown.
    pub figures: Vec<Figure>,
}

/// Slides are counted as they were before the first edit. `after` is 0 for the start.
#[derive(Serialize, Deserialize)]
pub enum Edit {
    Replace {
        old: String,
        new: String,
        is_everywhere: bool,
        slide: Option<usize>,
    },
    /// `at` is a text in the row.
    Row {
        at: String,
        slide: Option<usize>,
        edit: RowEdit,
    },
    Add {
        slides: Slides,
        after: Option<usize>,
    },
    Move {
        slide: usize,
        after: usize,
    },
    Delete {
        slide: usize,
    },
}

pub(crate) fn intercept() {
    child::serve(WRITE, written);
    child::serve(EDIT, edited);
}

/// Finds the faults of the Markdown that need no template, before the user is asked.
pub fn check(draft: Draft) -> std::result::Result<(), ToolError> {
    outline::topics(draft).map(drop).map_err(ToolError::invalid)
}

/// `name` is the template's if there is one, or else the new deck's.
pub async fn write(
    name: &str,
    slides: &Slides,
    template: Option<&[u8]>,
) -> std::result::Result<Edited, ToolError> {
    child::ask(
        WRITE,
        name,
        &(slides, template.is_some()),
        template.unwrap_or_default(),
    )
    .await
}

pub async fn edit(
    name: &str,
    bytes: &[u8],
    edits: &[Edit],
) -> std::result::Result<Edited, ToolError> {
    child::ask(EDIT, name, &edits, bytes).await
}

fn written((slides, has_template): (Slides, bool), bytes: Vec<u8>) -> Result<Edited> {
    let bytes = if has_template {
        bytes
    } else {
        theme::presentation()?
    };
    let mut deck = Presentation::open(&bytes)?;
    let layouts = deck.layouts()?;
    // Of several masters, the one that most of its slides have.
    let mut used = Vec::new();
    for slide in deck.slides.clone() {
        used.extend(deck.layout_of(&slide.part, &layouts)?);
    }
    let model =
        (used.iter().rev()).max_by_key(|one| used.iter().filter(|it| it.part == one.part).count());
    adding::empty(&mut deck)?;
    let added = adding::add(
        &mut deck,
        &layouts,
        model.copied(),
        &slides,
        None,
        &mut Ruler::default(),
    )?;
    adding::entitle(&mut deck, added.first().map_or("", |it| &it.title))?;
    deck.settle()?;
    let mut report = listing(&mut deck, &added)?;
    if has_template {
        report += &format!(
            "\nEnd a heading with {{layout: NAME}} to pick a layout: {}.",
            compose::names(&layouts)
        );
    }
    Ok(Edited {
        extent: counted(added.len(), "slide"),
        bytes: deck.finish()?,
        report,
        ..Edited::default()
    })
}

/// Every slide under its number, with what was done to make a new one fit.
fn listing(deck: &mut Presentation, added: &[Added]) -> Result<String> {
    let mut lines = Vec::new();
    for (slide, number) in deck.slides.clone().iter().zip(1..) {
        let own = added.iter().find(|it| it.part == slide.part);
        let remarks = own
            .map(|it| it.remarks.join(", "))
            .filter(|it| !it.is_empty());
        let remarks = remarks.map(|it| format!(": {it}")).unwrap_or_default();
        lines.push(format!("{number}. {}{remarks}", deck.title(&slide.part)?));
    }
    Ok(lines.join("\n"))
}

fn edited(edits: Vec<Edit>, bytes: Vec<u8>) -> Result<Edited> {
    let mut deck = Presentation::open(&bytes)?;
    let (layouts, ruler) = (deck.layouts()?, &mut Ruler::default());
    let (mut done, mut added, mut moved, mut deleted) = (Replaced::default(), Vec::new(), 0, 0);
    let quotes = Vec::from_iter(edits.iter().filter_map(|it| match it {
        Edit::Replace { old, .. } => Some(&**old),
        _ => None,
    }));
    for edit in &edits {
        match *edit {
            Edit::Replace {
                ref old, ref new, ..
            } if old == new => {
                if !text::is_kept(old, new, &quotes) {
                    return Err(Failure::Invalid(
                        "would stay as it is: `old_string` and `new_string` are the same.".into(),
                    ));
                }
            }
            Edit::Replace {
                ref old,
                ref new,
                is_everywhere,
                slide,
            } => {
                let new = new
                    .replace("\r\n", "\n")
                    .replace(|it: char| it < ' ' && !"\n\t".contains(it), "");
                Replacement {
                    old,
                    new: &new,
                    is_everywhere,
                    slide,
                    quotes: &quotes,
                }
                .apply(&mut deck, &mut done)?;
            }
            Edit::Row {
                ref at,
                slide,
                ref edit,
            } => tables::apply(&mut deck, (at, slide), edit, &mut done)?,
            Edit::Add { ref slides, after } => {
                let model = match adding::neighbour(&deck, deck.place_after(after)?) {
                    Some(slide) => deck.layout_of(&slide, &layouts)?,
                    None => None,
                };
                let new = adding::add(&mut deck, &layouts, model, slides, after, ruler)?;
                let label = format!(
                    "Add {} {}",
                    counted(new.len(), "slide"),
                    place(&mut deck, after)?
                );
                done.preview
                    .push((label, deskhand_tool::marks::inert(&slides.markdown)));
                added.extend(new);
            }
            Edit::Move { slide, after } => {
                let title = deck.title(&deck.slides[deck.find(slide)?].part.clone())?;
                deck.shift(slide, after)?;
                done.preview.push((
                    format!("Move slide {slide}"),
                    format!("{title} goes {}", place(&mut deck, Some(after))?),
                ));
                moved += 1;
            }
            Edit::Delete { slide } => {
                let at = deck.find(slide)?;
                deck.slides[at].is_deleted = true;
                done.preview.push((
                    format!("Delete slide {slide}"),
                    replace::all_text(&mut deck, at)?,
                ));
                deleted += 1;
            }
        }
    }
    if deleted > 0 && deck.kept().next().is_none() {
        return Err(Failure::Invalid(
            "would have no slide left. Keep one, or add one in the same call.".into(),
        ));
    }
    let linking = deck.settle()?.into_iter();
    done.warnings.extend(
        linking.map(|title| format!("The slide {title} loses its link to a deleted slide.")),
    );
    for (slide, number) in deck.slides.clone().iter().zip(1..) {
        if let Some(original) = done.originals.get(&slide.part)
            && let Some(layout) = deck.layout_of(&slide.part, &layouts)?
        {
            let remarks = fit::check(&mut deck, &slide.part, original, layout, ruler)?;
            done.warnings
                .extend(remarks.iter().map(|it| format!("On slide {number}, {it}")));
        }
    }
    let counts = [
        (done.count, "text", "replaced"),
        (done.rows, "row", "changed"),
        (added.len(), "slide", "added"),
        (moved, "slide", "moved"),
        (deleted, "slide", "deleted"),
    ];
    let extent = counts
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(count, noun, verb)| format!("{} {verb}", counted(*count, noun)));
    Ok(Edited {
        extent: Vec::from_iter(extent).join(", "),
        report: match added.len() + moved + deleted {
            0 => String::new(),
            _ => format!("The slides are now:\n{}", listing(&mut deck, &added)?),
        },
        data: format!(
            "{{\"slides\":{},\"replacements\":{}}}",
            deck.slides.len(),
            done.count
        ),
        preview: done.preview,
        warnings: done.warnings,
        bytes: deck.finish()?,
        cells: Vec::new(),
    })
}

fn place(deck: &mut Presentation, after: Option<usize>) -> Result<String> {
    let slide = deck
        .slides
        .iter()
        .find(|it| it.number.is_some() && it.number == after)
        .cloned();
    Ok(match (after, slide) {
        (Some(number), Some(slide)) => {
            format!("after slide {number}, {}", deck.title(&slide.part)?)
        }
        (Some(_), None) => "at the start".into(),
        (None, _) => "at the end".into(),
    })
}
