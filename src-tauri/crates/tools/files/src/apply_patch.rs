use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_fs::Format;
use deskhand_tool::{Undoable, prelude::*};
use deskhand_undo::{Coverage, Undo};

use crate::{
    batch::Batch,
    missing,
    patch::{self, FilePatch, Relation},
    rewrite::Original,
    work::{Plan, Planning, planning, respelling, running},
};

pub(crate) struct ApplyPatch(pub Arc<Undo>);

/// Apply a unified diff to one or more files, all or none. /dev/null as a name creates or deletes.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(patch = Plain)]
pub(crate) struct Args {
    patch: String,
    /// Only say whether it applies.
    #[serde(default)]
    check: bool,
}

/// A trial has no coverage.
type Patching = Result<(Batch, Option<Coverage>), ToolError>;

impl Tool for ApplyPatch {
    const NAME: &'static str = "apply_patch";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Edit;
    const TITLES: &[&str] = &["Apply a patch"];
    type Args = Args;
    type Plan = Plan<Patching>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, |cx| plan(args, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let Plan { description, work } = plan.into_plan();
        running(&self.0, cx, |cx| match work {
            Err(error) => Ok(Output::misfit(description.summary, error)),
            Ok((batch, None)) => {
                Ok(batch.output(format!("The patch applies to {}", batch.what()), false))
            }
            Ok((batch, Some(coverage))) => {
                batch.write(&coverage, cx)?;
                Ok(batch.output(format!("Patched {}", batch.what()), true))
            }
        })
        .await
    }
}

fn plan(mut args: Args, cx: &Planning) -> Result<Plan<Patching>, ToolError> {
    if !args.patch.ends_with('\n') {
        args.patch.push('\n');
    }
    let mut draft = Draft {
        files: BTreeMap::new(),
        effect: if args.check {
            Effect::Read
        } else {
            Effect::Write
        },
        cx,
    };
    let patches = patch::parse(&args.patch)?;
    let ends = patches.iter().map(|patch| draft.ends(patch));
    let ends = ends.collect::<Result<Vec<_>, _>>()?;
    let read: Vec<PathBuf> = draft.files.keys().cloned().collect();
    let applied = (patches.iter().zip(ends)).try_for_each(|(patch, ends)| draft.apply(patch, ends));
    let trial = |effect: &dyn Fn(&Path) -> Effect| {
        let start = Description::new("Check a patch").undo(Undoable::Yes);
        (read.iter()).fold(start, |all, path| {
            all.effect(effect(path)).path("File", path)
        })
    };
    let (description, work) = match applied.and_then(|()| draft.into_batch()) {
        batch if args.check => (
            trial(&|path| Effect::Read(path.into())),
            batch.map(|batch| (batch, None)),
        ),
        Err(error) => (trial(&|path| cx.revealing(path)), Err(error)),
        Ok(batch) => {
            let (mut description, coverage) = batch.describe(format!("Patch {}", batch.what()), cx);
            let only_read = read
                .iter()
                .filter(|path| !description.effects.contains(&Effect::Write(path.into())));
            let only_read: Vec<Effect> = only_read.cloned().map(Effect::Read).collect();
            description.effects.extend(only_read);
            (description, Ok((batch, Some(coverage))))
        }
    };
    Ok(Plan { description, work })
}

/// The files as they are, and as the patch has left them so far.
struct Draft<'a> {
    files: BTreeMap<PathBuf, (Option<Original>, Option<Content>)>,
    effect: fn(PathBuf) -> Effect,
    cx: &'a Planning,
}

#[derive(Clone)]
struct Content {
    text: String,
    format: Format,
    mode: Option<u32>,
}

/// Where one file's patch reads, and where it writes.
type Ends = (Option<PathBuf>, Option<PathBuf>);

impl Draft<'_> {
    fn ends(&mut self, patch: &FilePatch) -> Result<Ends, ToolError> {
        let resolve = |name: &Option<String>| {
            name.as_deref()
                .map(|name| self.cx.places.resolve(name))
                .transpose()
        };
        let (mut from, mut to) = (resolve(&patch.old)?, resolve(&patch.new)?);
        if let (Some(old), Some(new), Relation::Versions) = (&from, &to, &patch.relation) {
            let is_new = old != new
                && (self.cx.look(new, self.effect)?.is_some()
                    || self.cx.look(old, self.effect)?.is_none());
            from = Some(if is_new { new } else { old }.clone());
            to.clone_from(&from);
        }
        if from == to && patch.relation == Relation::Rename {
            let respelled = to
                .as_ref()
                .zip(patch.new.as_ref())
                .and_then(|(to, name)| respelling(to, name));
            to = respelled.or(to);
        }
        let goes = from != to && patch.relation != Relation::Copy;
        if let Some(name) = patch.old.as_ref().filter(|_| goes)
            && Some(self.cx.places.resolve_entry(name)?) != from
        {
            return Err(ToolError::invalid(format!(
                "{name} is a link. Use file_move or file_delete for it."
            )));
        }
        for path in from.iter().chain(&to) {
            let original = Original::look_at(path, None, self.effect, self.cx)?;
            let content = original.as_ref().map(|original| {
                original.require_unchanged(path, self.cx)?;
                let (text, mode) = (original.text.clone(), Some(original.mode));
                original
                    .faithful_format(path)
                    .map(|format| Content { text, format, mode })
            });
            self.files
                .insert(path.clone(), (original, content.transpose()?));
        }
        Ok((from, to))
    }

    fn now(&mut self, path: &Path) -> &mut Option<Content> {
        &mut self.files.entry(path.into()).or_default().1
    }

    fn apply(&mut self, patch: &FilePatch, (from, to): Ends) -> Result<(), ToolError> {
        let cx = self.cx;
        let refuse = |path: &Path, why: &str| {
            ToolError::invalid(format!(
                "Nothing was changed. In {}, {why}",
                cx.places.short(path)
            ))
        };
        let blank = Content {
            text: String::new(),
            format: Format::PLAIN,
            mode: None,
        };
        let mut content = match &from {
            None => blank,
            Some(from) => match self.now(from).clone() {
                Some(content) => content,
                None if patch.only_adds() && to.as_ref() == Some(from) => blank,
                None => return Err(missing::error(from, cx)),
            },
        };
        let Some(named) = from.as_ref().or(to.as_ref()) else {
            return Ok(());
        };
        content.text =
            patch::apply(&content.text, &patch.hunks).map_err(|why| refuse(named, &why))?;
        content.mode = match (patch.is_executable, content.mode) {
            (Some(true), mode) => mode.or(Some(0o644)).map(|mode| mode | (mode & 0o444) >> 2),
            (Some(false), mode) => mode.map(|mode| mode & !0o111),
            (None, mode) => mode,
        };
        if let Some(from) = from.as_ref().filter(|_| patch.relation != Relation::Copy) {
            *self.now(from) = None;
        }
        match &to {
            Some(to) if self.now(to).is_some() => Err(refuse(
                to,
                "there is a file already. Patch that, or use another name.",
            )),
            Some(to) => {
                *self.now(to) = Some(content);
                Ok(())
            }
            None if content.text.is_empty() => Ok(()),
            None => Err(refuse(
                named,
                "lines would be left, so it is not deleted. List them all, or use file_delete.",
            )),
        }
    }

    fn into_batch(self) -> Result<Batch, ToolError> {
        let mut batch = Batch::default();
        for (path, (original, content)) in self.files {
            let new = content.as_ref().map(|it| (it.text.as_str(), it.format));
            batch.add(
                path,
                original,
                new,
                content.as_ref().and_then(|it| it.mode),
                self.cx,
            )?;
        }
        match batch.is_empty() {
            true => Err(ToolError::invalid(
                "The patch changes nothing. Mark old lines with - and new ones with +.",
            )),
            false => Ok(batch),
        }
    }
}
