//! The rules that a routine's steps need, whatever its parameters are.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use deskhand_tool::{Pattern, Places};

use super::calls::Call;

/// `varies` says of a part of a path or a command that another run may have another there.
pub fn needed<'a>(
    calls: impl Iterator<Item = &'a Call>,
    varies: &dyn Fn(&str) -> bool,
    places: &Places,
) -> Vec<String> {
    let (mut rules, mut known) = (Vec::<Pattern>::new(), HashSet::new());
    for call in calls {
        let saved = call.outcome.downloads.iter();
        let saved = saved
            .filter_map(|it| Some(Pattern::Write(Path::new(it.state.path()?).parent()?.into())));
        for rule in call
            .outcome
            .rights
            .iter()
            .filter_map(|rule| rule.parse().ok())
            .chain(saved)
            .filter(|rule| known.insert(rule.to_string()))
        {
            let rule = widened(rule, varies, places);
            if !rules.iter().any(|known| known.includes(&rule)) {
                rules.retain(|known| !rule.includes(known));
                rules.push(rule);
            }
        }
    }
    let short = |path: PathBuf| {
        if path == places.workspace {
            ".".into()
        } else {
            PathBuf::from(places.short(&path))
        }
    };
    let written = |rule| match rule {
        Pattern::Read(path) => Pattern::Read(short(path)),
        Pattern::Write(path) => Pattern::Write(short(path)),
        other => other,
    };
    rules
        .into_iter()
        .map(|rule| written(rule).to_string())
        .collect()
}

/// Cut short before the first part that another run may have another value for.
fn widened(mut rule: Pattern, varies: &dyn Fn(&str) -> bool, places: &Places) -> Pattern {
    match &mut rule {
        Pattern::Read(path) | Pattern::Write(path) => {
            let is_kept = |folder: &&Path| {
                !places.home.starts_with(folder)
                    && folder.components().count() > 2
                    && !places.workspace.starts_with(folder)
                    || **folder == places.workspace
            };
            let named = |folder: &&Path| {
                **folder != places.workspace
                    && folder
                        .file_name()
                        .is_some_and(|name| varies(&name.to_string_lossy()))
            };
            if let Some(wider) = path
                .ancestors()
                .filter(named)
                .filter_map(Path::parent)
                .filter(is_kept)
                .last()
            {
                *path = wider.to_owned();
            }
        }
        Pattern::Run { args, more, .. } => {
            if let Some(at) = args.iter().position(|arg| varies(arg)) {
                args.truncate(at);
                *more = true;
            }
        }
        _ => {}
    }
    rule
}
