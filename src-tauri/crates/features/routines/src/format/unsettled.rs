//! Values and choices of the chat that have no source. A routine does not run while it has any.

use deskhand_protocol::UnsettledInfo;
use deskhand_tool::{Kind, counted, shortened};
use serde::{Deserialize, Serialize};

use super::{Routine, Step, walk};
use crate::template::{Piece, pieces};

/// Those that are equal are one, in however many steps.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unsettled {
    pub kind: Lacks,
    /// As the step has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    pub why: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lacks {
    /// The assistant wrote it.
    Value,
    /// The assistant took it from among others that it was shown.
    Pick,
    /// The step's target has nothing to tell it by.
    Target,
    /// Whether, or for what, this step and those after it are taken.
    Choice,
}

/// How the notes begin that earlier versions wrote where they had such a doubt.
const NOTES: &[(&str, Lacks)] = &[
    ("It has values that the model wrote after", Lacks::Value),
    ("The assistant picked “", Lacks::Choice),
    ("It takes every row, and in the chat", Lacks::Choice),
    ("A key was struck from it.", Lacks::Target),
    ("A key was removed from it.", Lacks::Target),
    ("It finds its target by a selector", Lacks::Target),
    ("Its target has no name to find it by", Lacks::Target),
];

impl Unsettled {
    pub(crate) fn about_the_step(kind: Lacks, why: impl Into<String>) -> Self {
        Self {
            kind,
            value: None,
            why: why.into(),
        }
    }
}

impl Step {
    /// Its note becomes what it would be today.
    pub(super) fn upgrade_note(&mut self) {
        let note = self.note.as_deref().unwrap_or_default();
        let Some((_, kind)) = NOTES.iter().find(|(start, _)| note.starts_with(start)) else {
            return;
        };
        let content = self.argument(Kind::Content).and_then(|it| it.as_str());
        let value = content
            .filter(|text| *kind == Lacks::Value && matches!(pieces(text)[..], [Piece::Text(_)]))
            .map(str::to_owned);
        let kind = match (*kind, &value) {
            (Lacks::Value, None) => Lacks::Choice,
            (kind, _) => kind,
        };
        let why = self.note.take().unwrap_or_default();
        self.unsettled.push(Unsettled { kind, value, why });
    }
}

impl Routine {
    /// Each with the number of the first step that has it.
    pub(crate) fn open_points(&self) -> Vec<(String, &Unsettled)> {
        let (mut all, mut known) = (Vec::new(), std::collections::HashSet::new());
        walk(&self.steps, &mut |number, step| {
            let new = step.unsettled.iter().filter(|it| known.insert(*it));
            all.extend(new.map(|it| (number.to_owned(), it)));
        });
        all
    }

    pub fn unsettled(&self) -> Vec<UnsettledInfo> {
        let info = |((step, open), number): ((String, &Unsettled), u32)| UnsettledInfo {
            number,
            step,
            value: open.value.clone(),
            why: open.why.clone(),
        };
        self.open_points().into_iter().zip(1..).map(info).collect()
    }

    pub(crate) fn require_settled(&self, name: &str) -> Result<(), String> {
        let all = self.unsettled();
        let Some(first) = all.first() else {
            return Ok(());
        };
        Err(format!(
            "Nothing was done, because {} of this routine must be settled first. In step {}: {} Settle it on the Routines page or with `deskhand routine settle {}`, or do the job in a chat and save that in its place.",
            counted(all.len(), "point"),
            first.step,
            shortened(&first.why, 300),
            crate::service::for_a_shell(name)
        ))
    }
}
