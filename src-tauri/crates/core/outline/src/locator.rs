//! Finding a control by its role, its name and its surroundings.
//!
//! There is no score and no nearest match. Each thing that a locator says must hold, so a page that
//! has changed its meaning gives nothing, and not the next best button.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    Node, Outline, Surroundings,
    on::prefer,
    pattern::{is_exactly, matches, matches_a_part},
};

/// Within each, a site may swap one role for another and mean the same.
const FAMILIES: &[&[&str]] = &[
    &[
        "button",
        "link",
        "generic",
        "menuitem",
        "tab",
        "togglebutton",
    ],
    FIELDS,
    &["checkbox", "switch", "menuitemcheckbox"],
];
const FIELDS: &[&str] = &["textbox", "searchbox", "spinbutton", "combobox"];
/// Within each, someone who has not seen the page cannot know which it is.
const LOOK_ALIKES: &[&[&str]] = &[
    &["combobox", "listbox", "radiogroup", "group"],
    &["list", "group", "region", "generic"],
    &["table", "grid", "treegrid"],
    &["cell", "gridcell", "text"],
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Manner {
    /// It was made from the page, so what it leaves out must be absent.
    Recorded,
    /// It is an [`On`](crate::On), so what it leaves out is unknown.
    Asked,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Locator {
    pub role: String,
    pub name: String,
    /// Words from the markup of a control that has no name.
    pub hint: Option<String>,
    pub password: bool,
    /// Without it, the control must be in no dialog.
    pub dialog: Option<String>,
    /// The heading above it, or the name of a part that holds it.
    pub under: Option<String>,
    /// A cell of its row, or a text just before it.
    pub beside: Option<String>,
    /// The header of its column.
    pub column: Option<String>,
    /// Which, from 1, of exactly `of` controls that are alike in all else.
    pub nth: Option<usize>,
    pub of: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Miss {
    Missing,
    /// There is one of that name, and this is how it differs.
    Changed(String),
    Ambiguous(usize),
}

impl Locator {
    /// With each of its patterns rewritten.
    pub fn map<E>(&self, fill: impl Fn(&str) -> Result<String, E>) -> Result<Self, E> {
        let maybe = |text: &Option<String>| text.as_deref().map(&fill).transpose();
        Ok(Self {
            name: fill(&self.name)?,
            dialog: maybe(&self.dialog)?,
            under: maybe(&self.under)?,
            beside: maybe(&self.beside)?,
            column: maybe(&self.column)?,
            ..self.clone()
        })
    }

    pub fn is_field(&self) -> bool {
        FIELDS.contains(&self.role.as_str())
    }

    /// The line of the one control that it means.
    pub fn find(&self, outline: &Outline) -> Result<usize, Miss> {
        let found = self.all(outline)?;
        match (found.as_slice(), self.nth) {
            ([only], None) => Ok(*only),
            (several, None) => Err(Miss::Ambiguous(several.len())),
            (several, Some(nth)) if self.of == Some(several.len()) => several
                .get(nth.wrapping_sub(1))
                .copied()
                .ok_or(Miss::Missing),
            (several, Some(_)) => Err(Miss::Changed(format!(
                "there were {} like it, and now there are {}",
                self.of.unwrap_or_default(),
                several.len()
            ))),
        }
    }

    /// Every control that fits. Those that fit to the letter go before the others.
    pub fn all(&self, outline: &Outline) -> Result<Vec<usize>, Miss> {
        let controls = 0..outline.lines.len();
        let controls = controls.filter(|at| outline.lines[*at].node.reference.is_some());
        let (mut found, difference) = self.fitting(outline, controls, Manner::Recorded);
        self.narrow(outline, &mut found);
        match found.is_empty() {
            true => Err(difference.map_or(Miss::Missing, Miss::Changed)),
            false => Ok(found),
        }
    }

    /// Those of these lines that fit, and how the first differs that only has the name.
    pub(crate) fn fitting(
        &self,
        outline: &Outline,
        lines: impl Iterator<Item = usize>,
        manner: Manner,
    ) -> (Vec<usize>, Option<String>) {
        let (mut found, mut difference) = (Vec::new(), None);
        let node = |at: usize| &outline.lines[at].node;
        let places = [&self.dialog, &self.under, &self.beside, &self.column];
        for at in lines.filter(|at| self.is_named(node(*at), manner)) {
            match manner {
                Manner::Recorded => match self.difference(node(at), &outline.surroundings(at)) {
                    None => found.push(at),
                    Some(how) => difference = difference.or(Some(how)),
                },
                Manner::Asked if places.iter().all(|it| it.is_none()) => found.push(at),
                Manner::Asked => found.extend(self.is_around(outline, at).then_some(at)),
            }
        }
        (found, difference)
    }

    pub(crate) fn narrow(&self, outline: &Outline, found: &mut Vec<usize>) {
        let node = |at: &usize| &outline.lines[*at].node;
        prefer(found, |at| node(at).role == self.role);
        prefer(found, |at| is_exactly(&self.name, &node(at).name));
        prefer(found, |at| self.has_hint(node(at)));
    }

    fn is_around(&self, outline: &Outline, at: usize) -> bool {
        let around = outline.surroundings(at);
        let has = |wanted: &Option<String>, among: &[String]| {
            (wanted.as_ref()).is_none_or(|it| among.iter().any(|text| matches_a_part(it, text)))
        };
        let is_its_column = |header: &String| {
            let column = around.row.and_then(|row| outline.column_of(row, header));
            column.is_some() && column == around.column
        };
        has(&self.dialog, around.dialog.as_slice())
            && (has(&self.under, &around.titles) || has(&self.under, &around.chapters))
            && has(&self.beside, &around.neighbours)
            && self.column.as_ref().is_none_or(is_its_column)
    }

    fn is_named(&self, node: &Node, manner: Manner) -> bool {
        let role = if node.is_text() { "text" } else { &node.role };
        let is_kin =
            |family: &&[&str]| family.contains(&role) && family.contains(&self.role.as_str());
        let is_open =
            manner == Manner::Asked && (self.role.is_empty() || LOOK_ALIKES.iter().any(is_kin));
        // Without a name, the role is all that there is to go by.
        let may_differ = !self.name.is_empty() && self.name != "*";
        (role == self.role || is_open || may_differ && FAMILIES.iter().any(is_kin))
            && matches(&self.name, &node.name)
            // A field's hint is mostly its id, which may change. An icon's is what it shows.
            && (self.is_field() || self.has_hint(node))
    }

    fn has_hint(&self, node: &Node) -> bool {
        let has = |word: &str| {
            node.detail("hint")
                .is_some_and(|hint| hint.split(' ').any(|own| own == word))
        };
        self.hint
            .as_deref()
            .is_none_or(|hint| hint.split(' ').all(has))
    }

    fn difference(&self, node: &Node, around: &Surroundings) -> Option<String> {
        let lacks = |wanted: &Option<String>, among: &[String]| {
            wanted
                .clone()
                .filter(|wanted| !among.iter().any(|text| matches(wanted, text)))
        };
        let now = |among: &[String]| {
            among
                .first()
                .map_or("nothing".into(), |text| format!("“{text}”"))
        };
        // A field keeps its meaning under a new subheading. A button may not.
        let chapters = around
            .chapters
            .iter()
            .filter(|_| self.is_field() && !self.name.is_empty());
        let titles: Vec<String> = around.titles.iter().chain(chapters).cloned().collect();
        let header = Vec::from_iter(around.column.and_then(|at| around.headers.get(at).cloned()));
        match (&self.dialog, &around.dialog) {
            (None, Some(dialog)) => return Some(format!("it is now in the dialog “{dialog}”")),
            (Some(was), None) => return Some(format!("it is no longer in the dialog “{was}”")),
            (Some(was), Some(dialog)) if !matches(was, dialog) => {
                return Some(format!(
                    "it was in the dialog “{was}”, and is now in “{dialog}”"
                ));
            }
            _ => {}
        }
        if self.password != node.has("password") {
            let how = if self.password { "no longer" } else { "now" };
            Some(format!("it is {how} a password field"))
        } else if let Some(was) = lacks(&self.under, &titles) {
            Some(format!(
                "it was under “{was}”, and is now under {}",
                now(&titles)
            ))
        } else if let Some(was) = lacks(&self.beside, &around.cells) {
            Some(format!(
                "none is beside “{was}”; the first is beside {}",
                now(&around.cells)
            ))
        } else {
            let was = lacks(&self.column, &header)?;
            Some(format!(
                "it was in the column “{was}”, and is now in {}",
                now(&header)
            ))
        }
    }

    /// Why a run cannot go on, in a sentence.
    pub fn explain(&self, miss: &Miss) -> String {
        match miss {
            Miss::Missing => format!("There is no {self}."),
            Miss::Changed(how) => {
                format!("The {} may mean something else now: {how}.", self.title())
            }
            Miss::Ambiguous(count) => {
                format!("{count} controls fit {self}, so it is not clear which is meant.")
            }
        }
    }

    fn title(&self) -> String {
        match (self.name.as_str(), &self.hint) {
            ("", Some(hint)) => format!("{} ({hint})", self.role),
            ("", None) => self.role.clone(),
            (name, _) => format!("{} “{}”", self.role, name.replace(r"\*", "*")),
        }
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title())?;
        if let Some((nth, of)) = self.nth.zip(self.of) {
            write!(f, ", {nth} of {of}")?;
        }
        self.beside
            .iter()
            .try_for_each(|text| write!(f, " beside “{text}”"))
    }
}
