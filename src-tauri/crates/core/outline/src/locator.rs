//! Finding a control by its role, its name and its surroundings.
//!
//! There is no score and no nearest match. Each thing that a locator says must hold, so a page that
//! has changed its meaning gives nothing, and not the next best button.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    Node, Outline, Surroundings,
    pattern::{is_exactly, matches},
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
        let node = |at: &usize| &outline.lines[*at].node;
        let (mut found, mut difference) = (Vec::new(), None);
        for at in (0..outline.lines.len()).filter(|at| self.is_named(node(at))) {
            match self.difference(node(&at), &outline.surroundings(at)) {
                None => found.push(at),
                Some(how) => difference = difference.or(Some(how)),
            }
        }
        let preferences: [&dyn Fn(&usize) -> bool; 3] = [
            &|at| node(at).role == self.role,
            &|at| is_exactly(&self.name, &node(at).name),
            &|at| self.has_hint(node(at)),
        ];
        for is_better in preferences {
            if found.iter().any(is_better) {
                found.retain(is_better);
            }
        }
        match found.is_empty() {
            true => Err(difference.map_or(Miss::Missing, Miss::Changed)),
            false => Ok(found),
        }
    }

    fn is_named(&self, node: &Node) -> bool {
        let role = if node.is_text() { "text" } else { &node.role };
        let is_kin =
            |family: &&[&str]| family.contains(&role) && family.contains(&self.role.as_str());
        // Without a name, the role is all that there is to go by.
        let may_differ = !self.name.is_empty() && self.name != "*";
        node.reference.is_some()
            && (role == self.role || may_differ && FAMILIES.iter().any(is_kin))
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
