//! The error for a path that does not exist, with the names that come close.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use deskhand_fs::disk::Folder;
use deskhand_tool::{Decision, Effect, ToolError};

use crate::{
    walk::{Clock, Walk},
    work::Planning,
};

const SUGGESTIONS: usize = 3;
const PATIENCE: Duration = Duration::from_secs(3);
const CLOSE_ENOUGH: f64 = 0.65;

pub(crate) fn error(path: &Path, cx: &Planning) -> ToolError {
    let near = near_matches(path, cx).filter(|near| !near.is_empty());
    let near = near.or_else(|| namesakes(path, cx)).unwrap_or_default();
    // Its suggestion would read just like the name that was asked for.
    if near.first().is_some_and(|best| best.to_str().is_none()) {
        return ToolError::not_found(format!(
            "{} does not exist. A name that is close to it is not valid UTF-8, so only `shell` can reach that file, with a wildcard.",
            path.display()
        ));
    }
    let near: Vec<String> = near.iter().map(|path| cx.places.short(path)).collect();
    let advice = match near.is_empty() {
        true => "Check the path, or list its folder with dir_list.".into(),
        false => format!("Did you mean {}?", near.join(" or ")),
    };
    ToolError::not_found(format!("{} does not exist. {advice}", path.display()))
}

/// Mends the first part of the path that is missing, in a folder that may be listed unasked.
fn near_matches(path: &Path, cx: &Planning) -> Option<Vec<PathBuf>> {
    let folder = path.ancestors().find(|folder| folder.is_dir())?;
    if !matches!(cx.judge(Effect::Read(folder.into())), Decision::Allow(_)) {
        return None;
    }
    let mut parts = path.strip_prefix(folder).ok()?.iter();
    let wanted = parts.next()?.to_string_lossy().to_lowercase();
    let mut scored = Vec::new();
    for name in Folder::open(folder).ok()?.names().ok()? {
        let score = likeness(&wanted, &name.to_string_lossy().to_lowercase());
        if score >= CLOSE_ENOUGH {
            let near = folder.join(name);
            let whole: PathBuf = near.iter().chain(parts.clone()).collect();
            let may_see = matches!(cx.judge(Effect::Read(whole.clone())), Decision::Allow(_));
            scored.push((
                score,
                if may_see && whole.exists() {
                    whole
                } else {
                    near
                },
            ));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    Some((scored.into_iter().take(SUGGESTIONS).map(|(_, path)| path)).collect())
}

/// The right name in the wrong folder of the workspace, the shallowest first.
fn namesakes(path: &Path, cx: &Planning) -> Option<Vec<PathBuf>> {
    let (name, workspace) = (path.file_name()?, &cx.places.workspace);
    let may_look = matches!(
        cx.judge(Effect::Read(workspace.clone())),
        Decision::Allow(_)
    );
    if !may_look || !path.starts_with(workspace) || !workspace.is_dir() {
        return None;
    }
    let visitor =
        || |entry: ignore::DirEntry| Ok((entry.file_name() == name).then(|| entry.into_path()));
    let clock = Clock::start(&cx.cancel, PATIENCE);
    let mut found = Walk::new(None, cx).ok()?.collect(&clock, visitor).items;
    found.sort_by_cached_key(|path| (path.iter().count(), path.clone()));
    found.truncate(SUGGESTIONS);
    Some(found)
}

fn likeness(wanted: &str, name: &str) -> f64 {
    let same_stem = Path::new(wanted).file_stem() == Path::new(name).file_stem();
    let spelling = strsim::normalized_damerau_levenshtein(wanted, name);
    spelling.max(if same_stem { 0.8 } else { 0.0 })
}
