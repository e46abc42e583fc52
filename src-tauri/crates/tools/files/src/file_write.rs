use std::sync::Arc;

use deskhand_fs::Format;
use deskhand_tool::prelude::*;
use deskhand_undo::Undo;

use crate::{
    rewrite::{How, Original, Rewrite, within_limit},
    work::{Plan, Planning, planning, running},
};

pub(crate) struct FileWrite(pub Arc<Undo>);

/// Write a text file, making its folders. An existing file keeps its encoding and line ends.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, content = Content, encoding = Setting, mode = Setting)]
pub(crate) struct Args {
    path: String,
    content: String,
    /// Default: overwrite. `create` fails if the file exists.
    mode: Option<Mode>,
    /// Default: the file's own, or utf-8.
    encoding: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Overwrite,
    Append,
    Create,
}

impl Tool for FileWrite {
    const NAME: &'static str = "file_write";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Writes;
    const ICON: Icon = Icon::Edit;
    const TITLES: &[&str] = &["Write {path}"];
    const RANK: Option<u8> = Some(3);
    type Args = Args;
    type Plan = Plan<Rewrite>;

    fn role_of(given: &Map<String, Value>) -> Role {
        match given.get("mode").is_none_or(|mode| mode == "overwrite") {
            true => Self::ROLE,
            false => Role::Acts,
        }
    }

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, |cx| plan(args, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        running(&self.0, cx, |cx| plan.into_plan().work.run(cx)).await
    }
}

fn plan(args: Args, cx: &Planning) -> Result<Plan<Rewrite>, ToolError> {
    let named = args.encoding.as_deref().map(Format::named).transpose()?;
    let path = cx.places.resolve(&args.path)?;
    if args.path.ends_with(std::path::is_separator) {
        return Err(ToolError::invalid(
            "The path ends in a slash, so it names a folder. Add the file's name.",
        ));
    }
    within_limit(args.content.len() as u64, &path)?;
    let mode = args.mode.unwrap_or(Mode::Overwrite);
    // To append, `encoding` says what the file is in; to overwrite, what it is to become.
    let original = Original::read(&path, named.filter(|_| mode == Mode::Append), cx)?;
    let (content, how) = match (&original, mode) {
        (None, _) => {
            let format = named.unwrap_or(Format::PLAIN);
            ((format.encode(&args.content)?, format), How::Overwrite)
        }
        (Some(_), Mode::Create) => {
            return Err(ToolError::invalid(format!(
                "{} already exists. Use another name, or mode \"overwrite\".",
                path.display()
            )));
        }
        (Some(original), Mode::Append) => {
            let format = original.text_format(&path)?;
            let added = format.encode_piece(&original.line_end.apply(&args.content))?;
            (
                ([&original.bytes[..], &added].concat(), format),
                How::Append,
            )
        }
        (Some(original), Mode::Overwrite) => {
            original.require_unchanged(&path, cx)?;
            let format = match (named, original.format) {
                (Some(named), Some(own)) if named.encoding == own.encoding && own.has_mark => own,
                (named, own) => named.or(own).unwrap_or(Format::PLAIN),
            };
            let bytes = format.encode(&original.line_end.apply(&args.content))?;
            ((bytes, format), How::Overwrite)
        }
    };
    Rewrite::plan(path, original.as_ref(), content, how, cx)
}
