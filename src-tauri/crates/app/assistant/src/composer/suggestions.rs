//! What the composer offers after `@` and `/`.

use std::{collections::VecDeque, path::PathBuf, time::Instant};

use deskhand_protocol::SkillInfo;
use deskhand_tool::{Places, Session, Sieve};
use ignore::WalkBuilder;

use super::Composer;
use crate::{Result, limits, workspaces::my_folders};

const FILES: usize = 30;

impl Composer {
    pub fn skills(&self, chat: &str) -> Result<Vec<SkillInfo>> {
        let session = self.sessions.unrecorded(chat, None)?;
        let (skills, _) = (self.toolbox.skills).find(&session.places, &session.permissions());
        let infos = skills.into_iter().map(|skill| SkillInfo {
            name: skill.name,
            description: skill.description,
        });
        Ok(infos.collect())
    }

    /// Leaves out what a search would: ignored, hidden, protected and denied files.
    pub async fn find_files(&self, chat: &str, query: String) -> Result<Vec<String>> {
        let session = self.sessions.unrecorded(chat, None)?;
        let roots = roots(&session)?;
        let finding = move || best_files(&roots, &session.places, &query.to_lowercase());
        Ok(tokio::task::spawn_blocking(finding).await?)
    }
}

/// The workspace, and those of the user's folders that the chat may read unasked.
pub(super) fn roots(session: &Session) -> Result<Vec<(PathBuf, Sieve)>> {
    let (places, permissions) = (&session.places, session.permissions());
    let mine = my_folders(places).into_iter().map(|it| it.1);
    let mut roots: Vec<(PathBuf, Sieve)> = Vec::new();
    for root in [places.workspace.clone()].into_iter().chain(mine) {
        let sieve = Sieve::new(&root, places, &permissions)?;
        if permissions.allows(std::slice::from_ref(&sieve.effect))
            && !roots.iter().any(|known| root.starts_with(&known.0))
        {
            roots.push((root, sieve));
        }
    }
    Ok(roots)
}

fn best_files(roots: &[(PathBuf, Sieve)], places: &Places, query: &str) -> Vec<String> {
    let deadline = Instant::now() + limits::FILE_SUGGESTION_TIME;
    let mut folders = VecDeque::from_iter(roots.iter().map(|(root, sieve)| (root.clone(), sieve)));
    let mut found = Vec::new();
    // A level at a time, so that what a large workspace has no time for is the deepest.
    while let Some((folder, sieve)) = folders.pop_front() {
        let mut level = WalkBuilder::new(folder);
        let level = level.max_depth(Some(1)).require_git(false).build();
        for entry in level.skip(1).flatten() {
            let is_a_root = roots.iter().any(|it| it.0 == entry.path());
            if is_a_root || entry.path().to_str().is_none() || sieve.hides_entry(entry.path()) {
                continue;
            }
            let mut path = places
                .short(entry.path())
                .replace(std::path::MAIN_SEPARATOR, "/");
            // Or a folder of the workspace with that name would be taken for the home.
            if (path == "~" || path.starts_with("~/"))
                && entry.path().starts_with(&places.workspace)
            {
                path.insert_str(0, "./");
            }
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                path.push('/');
                folders.push_back((entry.into_path(), sieve));
            }
            found.extend(rank(&path, query).map(|rank| (rank, path)));
        }
        if Instant::now() > deadline || query.is_empty() && found.len() >= FILES {
            break;
        }
    }
    found.sort();
    found.into_iter().take(FILES).map(|it| it.1).collect()
}

/// Lower is better: how it matches, and then how deep it lies.
fn rank(path: &str, query: &str) -> Option<(usize, usize)> {
    let path = path.to_lowercase();
    let parts = || path.trim_end_matches('/').split('/');
    let name = parts().next_back().unwrap_or_default();
    let mut letters = path.chars();
    let ways = [
        name.starts_with(query),
        name.contains(query),
        path.contains(query),
        query
            .chars()
            .all(|wanted| letters.any(|letter| letter == wanted)),
    ];
    Some((ways.iter().position(|fits| *fits)?, parts().count()))
}
