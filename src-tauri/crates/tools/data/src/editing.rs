//! What the tools that change an Office file in place share: the question, the copy and the saving.

use deskhand_office::Edited;
use deskhand_protocol::View;
use deskhand_tool::{Approved, Description, Output, PlanCx, Preview, RunCx, ToolError};
use deskhand_undo::Undo;
use serde_json::{Map, Value};

use crate::{
    Result,
    saving::Destination,
    work::{Plan, UserFile},
};

pub(crate) struct Editing {
    pub source: UserFile,
    destination: Destination,
}

/// An edit that does not fit tells of the file's content, so its error waits for the gate too.
pub(crate) type Work = Result<(Editing, Edited)>;

impl Editing {
    /// `copy` is where the changed file goes, if not in the place of `path`.
    pub async fn plan(
        path: &str,
        copy: Option<&str>,
        overwrite: bool,
        extensions: &[&str],
        undo: &Undo,
        cx: &PlanCx,
    ) -> Result<Self> {
        let source = UserFile::existing(path, cx)?;
        let extension = source.extension();
        if !extensions.contains(&extension.as_str()) {
            return Err(ToolError::invalid(format!(
                "{} cannot be changed in place, as only .{} files can. Ask the user to save it as .{}.",
                source.name,
                extensions.join(", ."),
                extensions[0]
            )));
        }
        let path = copy.filter(|it| !it.is_empty()).unwrap_or(path);
        let destination = Destination::plan(path, &[&extension], undo, cx).await?;
        if destination.file.path != source.path && !overwrite {
            destination.require_new()?;
        }
        Ok(Self {
            source,
            destination,
        })
    }

    pub fn with(self, edited: Result<Edited>) -> Plan<Work> {
        let fits = |it: Edited| self.destination.within_limit(it.bytes.len()).map(|()| it);
        match edited.and_then(fits) {
            Ok(edited) => Plan {
                description: self.description(&edited),
                work: Ok((self, edited)),
            },
            Err(error) => Plan {
                description: self.source.reading("Try to change"),
                work: Err(error),
            },
        }
    }

    pub fn is_copy(&self) -> bool {
        self.destination.file.path != self.source.path
    }

    fn description(&self, edited: &Edited) -> Description {
        let (mut description, name) = (self.destination.description(), &self.source.name);
        description.effects.extend(self.source.reading("").effects);
        if self.is_copy() {
            description.summary += &format!(" from {name}: {}", edited.extent);
        } else {
            description.summary = format!("Change {name}: {}", edited.extent);
            description.warnings.clear();
        }
        description.warnings.extend(edited.warnings.iter().cloned());
        let shown = edited.preview.iter().cloned();
        shown.fold(description, |all, (label, text)| {
            all.showing(Preview::Prose { label, text })
        })
    }
}

pub(crate) async fn run(plan: Approved<Plan<Work>>, cx: &RunCx) -> Result<Output> {
    let Plan { description, work } = plan.into_plan();
    let (editing, edited) = match work {
        Ok(work) => work,
        Err(error) => return Ok(Output::misfit(description.summary, error)),
    };
    let mut output = (editing.destination)
        .save(edited.bytes, &edited.extent, cx)
        .await?;
    if !editing.is_copy() {
        output.summary = format!("Changed {}, {}", editing.source.name, edited.extent);
        output.text = format!(
            "Changed {}: {}.",
            editing.source.path.display(),
            edited.extent
        );
    }
    for text in edited
        .warnings
        .iter()
        .chain([&edited.report])
        .filter(|it| !it.is_empty())
    {
        output.text += &format!("\n{text}");
    }
    for (key, value) in serde_json::from_str::<Map<String, Value>>(&edited.data).unwrap_or_default()
    {
        output.data[key] = value;
    }
    output.view = view(edited.cells, &edited.preview);
    Ok(output)
}

fn view(rows: Vec<Vec<String>>, places: &[(String, String)]) -> Option<View> {
    if !rows.is_empty() {
        let headers = ["Cell", "Before", "After"].map(String::from).into();
        return Some(View::Table { headers, rows });
    }
    let place =
        |(label, text): &(String, String)| format!("{label}\n\t{}\n", text.replace('\n', "\n\t"));
    let text: String = places.iter().map(place).collect();
    (!text.is_empty()).then_some(View::Edits { text })
}
