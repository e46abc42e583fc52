//! From here to there: the planning and reporting that `file_move` and `file_copy` share.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Bound,
    path::{Path, PathBuf, is_separator},
};

use deskhand_fs::disk;
use deskhand_protocol::View;
use deskhand_tool::{Description, Effect, Move, Output, Preview, ToolError, Undoable, counted};
use deskhand_undo::Coverage;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    stored_names::StoredNames,
    survey::{Survey, require_removable},
    work::{Plan, Planning, Running, failure, require_writable, respelling},
};

#[derive(Deserialize, JsonSchema, deskhand_tool::Arguments)]
#[kinds(path = Path, destination = Destination)]
pub(crate) struct Request {
    path: Option<String>,
    /// The new path, or a folder to put it in (end a new one with /).
    destination: Option<String>,
    /// Several at once, instead of path and destination.
    #[serde(default, alias = "copies")]
    moves: Vec<Pair>,
    /// Replace files that are in the way.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Deserialize, JsonSchema, deskhand_tool::Arguments)]
#[kinds(path = Path, destination = Destination)]
struct Pair {
    path: String,
    destination: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Move,
    Copy,
}

pub(crate) struct Transfer {
    pub from: PathBuf,
    pub to: PathBuf,
    pub survey: Survey,
    /// The state of the file that is replaced, if one is.
    pub replaces: Option<String>,
    /// The disk takes both names as one, so only the spelling changes.
    pub respells: bool,
}

/// What the earlier entries of a list do, kept so that checking the next one takes no walk of them.
#[derive(Default)]
struct Earlier {
    filled: Paths,
    emptied: Paths,
    /// By their folded paths.
    replaced: HashMap<PathBuf, PathBuf>,
    names: StoredNames,
}

#[derive(Default)]
struct Paths(BTreeSet<PathBuf>);

impl Paths {
    /// Whether one of them is `folder`, or inside it. Those sort right after it.
    fn any_within(&self, folder: &Path) -> bool {
        let from_there = (Bound::Included(folder), Bound::Unbounded);
        let next = self.0.range::<Path, _>(from_there).next();
        next.is_some_and(|next| next.starts_with(folder))
    }

    fn overlaps(&self, path: &Path) -> bool {
        self.any_within(path) || path.ancestors().any(|above| self.0.contains(above))
    }
}

pub(crate) struct Transfers {
    kind: Kind,
    list: Vec<Transfer>,
    /// Of the destinations.
    pub coverage: Coverage,
}

impl Transfer {
    /// The file that was shown as replaced must still be the one that is there.
    pub fn require_same_target(&self) -> Result<(), ToolError> {
        let found = disk::metadata(&self.to).map_err(failure("reach", &self.to))?;
        match found.as_ref().map(disk::witness) == self.replaces {
            true => Ok(()),
            false => Err(ToolError::retryable(format!(
                "{} changed just now, so it was not replaced. Look at it again first.",
                self.to.display()
            ))),
        }
    }
}

impl Kind {
    fn verbs(self) -> (&'static str, &'static str) {
        match self {
            Self::Move => ("Move", "Moved"),
            Self::Copy => ("Copy", "Copied"),
        }
    }
}

impl Request {
    pub fn plan(self, kind: Kind, cx: &Planning) -> Result<Plan<Transfers>, ToolError> {
        let pairs = match (self.path, self.destination, self.moves) {
            (Some(path), Some(destination), none) if none.is_empty() => {
                vec![Pair { path, destination }]
            }
            (None, None, pairs) if !pairs.is_empty() => pairs,
            _ => {
                return Err(ToolError::invalid(
                    "Give either `path` and `destination`, or `moves`.",
                ));
            }
        };
        let (mut list, mut earlier) = (Vec::new(), Earlier::default());
        for pair in &pairs {
            if cx.cancel.is_cancelled() {
                return Err(ToolError::stopped());
            }
            let transfer = pair.plan(kind, self.overwrite, &mut earlier, cx)?;
            earlier.filled.0.insert(transfer.to.clone());
            if kind == Kind::Move && !transfer.respells {
                earlier.emptied.0.insert(transfer.from.clone());
            }
            list.push(transfer);
        }
        // What a move takes away needs no saving, even from a place that a later one fills.
        let changed = list
            .iter()
            .filter(|it| kind == Kind::Copy || it.replaces.is_some());
        let changed: Vec<PathBuf> = changed.map(|it| it.to.clone()).collect();
        let coverage = cx.undo.coverage_of_entries(&changed, &cx.places);
        let work = Transfers {
            kind,
            list,
            coverage,
        };
        let description = work.describe(cx);
        Ok(Plan { description, work })
    }
}

impl Pair {
    fn plan(
        &self,
        kind: Kind,
        overwrite: bool,
        earlier: &mut Earlier,
        cx: &Planning,
    ) -> Result<Transfer, ToolError> {
        let named = cx.places.resolve_entry(&self.path)?;
        let (mut from, effect): (_, fn(PathBuf) -> Effect) = match kind {
            Kind::Move => (named.clone(), Effect::Write),
            Kind::Copy => (cx.places.resolve(&self.path)?, Effect::ReadTree),
        };
        let source = cx.existing(&from, effect)?;
        if kind == Kind::Move {
            require_removable(&from, &cx.places)?;
        }
        let moved_away = |path: &Path| earlier.emptied.0.contains(path);
        let folder = cx.places.resolve(&self.destination)?;
        let entry = cx.places.resolve_entry(&self.destination)?;
        // A move onto a look-alike of its own name is a change to that spelling.
        let respelled =
            respelling(&entry, &self.destination).filter(|_| kind == Kind::Move && entry == from);
        let (folder, entry) = respelled.map_or((folder, entry), |it| (it.clone(), it));
        let mut stored = |path: &Path| earlier.names.of(path);
        let is_itself =
            disk::folded(&entry) == disk::folded(&from) && stored(&entry) == stored(&from);
        let is_into = self.destination.ends_with(is_separator)
            || (folder.is_dir() && !moved_away(&folder) && !is_itself);
        let mut to = match named.file_name() {
            Some(name) if is_into => match folder.join(name).to_str() {
                Some(inside) => cx.places.resolve_entry(inside)?,
                None => folder.join(name),
            },
            _ => entry,
        };
        let mut respells = false;
        if disk::folded(&to).starts_with(disk::folded(&from)) {
            let (stored_from, stored_to) = (stored(&from), stored(&to));
            if stored_to.starts_with(&stored_from) {
                respells = kind == Kind::Move && is_itself && !is_into;
                to = match to.file_name() {
                    Some(name) if respells => stored_to.with_file_name(name),
                    _ => stored_to,
                };
                from = stored_from;
            }
        }
        let refuse = |why: &str| {
            let (from, to) = (from.display(), to.display());
            Err(ToolError::invalid(format!(
                "Nothing was done: {from} cannot go to {to}. {why}"
            )))
        };
        if to.starts_with(&from) {
            return refuse("That is itself, or inside it. Name another destination.");
        }
        if earlier.filled.any_within(&to) {
            return refuse(
                "Something else in this call goes there. To mean a folder, end it with /.",
            );
        }
        if earlier.filled.overlaps(&from) || earlier.emptied.overlaps(&from) {
            return refuse("An earlier entry of this call changes it. Make two calls.");
        }
        let in_the_way = cx
            .look(&to, Effect::Write)?
            .filter(|_| !moved_away(&to) && !respells);
        match &in_the_way {
            Some(old) if !old.is_file() || !source.is_file() => {
                return refuse(
                    "That already exists, and only a file can replace a file. Use another name.",
                );
            }
            Some(_) if !overwrite => {
                return refuse("That already exists. Use another name, or set `overwrite`.");
            }
            // As through a second mount of its folder. To replace it would be to remove the source.
            Some(old)
                if !disk::has_other_names(old)
                    && same_file::is_same_file(&from, &to).unwrap_or(false) =>
            {
                return refuse("That is the same file by another name.");
            }
            Some(old) => {
                require_writable(disk::mode(old), &to)?;
                if let Some(other) = earlier.replaced.insert(disk::folded(&to), to.clone())
                    && stored(&other) == stored(&to)
                {
                    return refuse("Something else in this call goes there, by another spelling.");
                }
            }
            None => {}
        }
        let survey = Survey::of(&from, &source)?;
        if let Some(special) = survey.special.as_ref().filter(|_| kind == Kind::Copy) {
            return refuse(&format!(
                "{} is a named pipe, a socket or a device.",
                special.display()
            ));
        }
        survey.check_restrictions(&from, Some(&to), &cx.places)?;
        let replaces = in_the_way.as_ref().map(disk::witness);
        Ok(Transfer {
            from,
            to,
            survey,
            replaces,
            respells,
        })
    }
}

impl Transfers {
    fn what(list: &[Transfer], places: &deskhand_tool::Places) -> String {
        match list {
            [one] => format!("{} to {}", places.short(&one.from), places.short(&one.to)),
            _ if list.iter().any(|it| it.survey.is_folder) => counted(list.len(), "item"),
            _ => counted(list.len(), "file"),
        }
    }

    /// The preview has the paths.
    fn headline(&self, what: &str) -> Option<String> {
        let name = |path: &Path| Some(path.file_name()?.display().to_string());
        let leaves = |it: &&Transfer| it.from.parent() != it.to.parent();
        let folders = BTreeSet::from_iter(self.list.iter().filter(leaves).map(|it| it.to.parent()));
        let verb = self.kind.verbs().0;
        let renames = self.kind == Kind::Move && folders.is_empty();
        match &self.list[..] {
            [one] if renames => Some(format!("Rename {} to {}", name(&one.from)?, name(&one.to)?)),
            [one] => (name(&one.from) == name(&one.to)).then_some(format!(
                "{verb} {} into {}",
                name(&one.from)?,
                name(one.to.parent()?)?
            )),
            _ if renames => Some(format!("Rename {what}")),
            all => (all.iter().all(|it| leaves(&it)))
                .then(|| format!("{verb} {what} into {}", counted(folders.len(), "folder"))),
        }
    }

    fn describe(&self, cx: &Planning) -> Description {
        let what = Self::what(&self.list, &cx.places);
        let mut description = Description::new(format!("{} {what}", self.kind.verbs().0));
        let mut moves = Vec::new();
        for Transfer {
            from,
            to,
            survey,
            replaces,
            ..
        } in &self.list
        {
            let at_source = match self.kind {
                Kind::Move => Effect::Write,
                Kind::Copy if survey.is_folder => Effect::ReadTree,
                Kind::Copy => Effect::Read,
            };
            for (root, effect) in [(from, at_source), (to, Effect::Write)] {
                description.effects.push(effect(root.clone()));
                let protected = survey.protected(root, &cx.places);
                description
                    .effects
                    .extend(protected.into_iter().map(effect));
            }
            description.witness += &format!("{} {replaces:?}\n", survey.witness);
            if replaces.is_some() {
                description =
                    description.warning(format!("{} will be replaced.", cx.places.short(to)));
            }
            match self.list.len() {
                1 => {
                    description = description
                        .path("From", from)
                        .path("To", to)
                        .fact("Size", survey.words())
                }
                _ => moves.push(Move {
                    from: from.display().to_string(),
                    to: to.display().to_string(),
                    holds: survey.is_folder.then(|| survey.words()),
                }),
            }
        }
        if !moves.is_empty() {
            description = description.showing(Preview::Moves(moves));
        }
        description.headline = self.headline(&what);
        let extents = self.list.iter().map(|it| it.survey.extent);
        let (entries, bytes) = extents.fold((0, 0u64), |(entries, bytes), it| {
            (
                entries + it.files + it.folders,
                bytes.saturating_add(it.bytes),
            )
        });
        description.undo(match &self.coverage.undoable {
            Undoable::Yes if self.kind == Kind::Copy => cx.undo.room_for(entries, bytes),
            other => other.clone(),
        })
    }

    /// Does them in order, up to the first that fails. Returns how many were done.
    pub fn each(
        &self,
        cx: &Running,
        one: impl Fn(&Transfer) -> Result<(), ToolError>,
    ) -> (usize, Result<(), ToolError>) {
        let mut count = 0;
        let ended = self.list.iter().try_for_each(|transfer| {
            if cx.is_stopped() {
                return Err(ToolError::stopped());
            }
            one(transfer).map(|()| count += 1)
        });
        (count, ended)
    }

    /// After a failure it takes back what was done. If it cannot, it says how far it got.
    pub fn conclude(
        &self,
        (count, ended): (usize, Result<(), ToolError>),
        cx: &Running,
    ) -> Result<Output, ToolError> {
        if let Err(error) = &ended {
            let not_copied = self.list[count..]
                .iter()
                .filter(|_| self.kind == Kind::Copy);
            let spared: Vec<&Path> = not_copied.map(|it| it.to.as_path()).collect();
            // Moving back to another disk could take as long again, and Stop must be quick.
            let is_taken_back = self.coverage.undoable == Undoable::Yes
                && !cx.is_stopped()
                && cx.undo.take_back(&cx.origin, &spared).unwrap_or(false);
            if count == 0 {
                return Err(error.clone());
            }
            if is_taken_back {
                let message =
                    format!("{error} The earlier entries were taken back, so nothing has changed.");
                return Err(ToolError { message, ..*error });
            }
        }
        let (done, verb) = (&self.list[..count], self.kind.verbs().1);
        let short = |it: &Transfer| vec![cx.places.short(&it.from), cx.places.short(&it.to)];
        let rows: Vec<Vec<String>> = done.iter().map(short).collect();
        let lines = rows
            .iter()
            .map(|row| format!("{verb} {}.", row.join(" to ")));
        let mut text = lines.collect::<Vec<_>>().join("\n");
        if let Err(error) = &ended {
            let left = self.list.len() - count;
            text = format!(
                "{error}\nThe last {left} of {} were not done.\n{text}",
                self.list.len()
            );
        }
        let pair = |it: &Transfer| json!({ "path": it.from.to_string_lossy(), "destination": it.to.to_string_lossy() });
        let headers = vec!["From".into(), "To".into()];
        let mut output = Output::new(format!("{verb} {}", Self::what(done, &cx.places)), text)
            .data(json!({ "done": done.iter().map(pair).collect::<Vec<_>>() }))
            .view(View::Table { headers, rows });
        if ended.is_err() {
            (output.failed, output.view) = (true, None);
        }
        Ok(output)
    }
}
