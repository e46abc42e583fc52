use deskhand_fs::TextDiff;
use deskhand_protocol::View;
use deskhand_tool::{blocking, prelude::*, size};

use crate::limits;

pub(crate) struct Diff;

/// Give the unified diff of two texts.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(old = Plain, new = Plain, path = Path)]
pub(crate) struct Args {
    old: String,
    new: String,
    /// The file to name in the header, for apply_patch.
    path: Option<String>,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new("Compare two texts")
    }
}

impl Tool for Diff {
    const NAME: &'static str = "diff";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Wrench;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args, ToolError> {
        if args.old.len().max(args.new.len()) as u64 > limits::WRITE_BYTES {
            let most = size(limits::WRITE_BYTES);
            return Err(ToolError::over_limit(format!(
                "A text is longer than {most}. Compare it in parts."
            )));
        }
        match args
            .path
            .as_ref()
            .is_some_and(|path| path.contains(char::is_control))
        {
            true => Err(ToolError::invalid(
                "`path` holds a control character. Leave it out.",
            )),
            false => Ok(args),
        }
    }

    async fn run(&self, args: Approved<Args>, _: &RunCx) -> Result<Output, ToolError> {
        let Args { old, new, path } = args.into_plan();
        let (from, to) = match path {
            Some(path) => (format!("a/{path}"), format!("b/{path}")),
            None => ("old".into(), "new".into()),
        };
        let compare = move || Ok(TextDiff::new(Some((&from, &old)), Some((&to, &new))));
        let TextDiff { unified, lines } = blocking(compare).await?;
        let data = json!({ "diff": unified, "added": lines.added, "removed": lines.removed });
        let summary = format!("Compared two texts, +{} −{}", lines.added, lines.removed);
        Ok(match unified.is_empty() {
            true => Output::new(summary, "The texts are the same."),
            false => Output::new(summary, &unified).view(View::Diff { diff: unified }),
        }
        .data(data))
    }
}
