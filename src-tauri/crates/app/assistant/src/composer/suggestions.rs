//! What the composer offers after `@` and `/`.

use std::{collections::VecDeque, path::Path, time::Instant};

use deskhand_protocol::SkillInfo;
use deskhand_tool::{Decision, Sieve};
use ignore::WalkBuilder;

use super::Composer;
use crate::{Result, limits};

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
        let (root, permissions) = (session.places.workspace.clone(), session.permissions());
        let sieve = Sieve::new(&root, &session.places, &permissions)?;
        let decision = permissions.judge(std::slice::from_ref(&sieve.effect), false);
        if !matches!(decision, Decision::Allow(_)) {
            return Ok(Vec::new());
        }
        Ok(
            tokio::task::spawn_blocking(move || best_files(&root, &sieve, &query.to_lowercase()))
                .await?,
        )
    }
}

fn best_files(root: &Path, sieve: &Sieve, query: &str) -> Vec<String> {
    let deadline = Instant::now() + limits::FILE_SUGGESTION_TIME;
    let (mut found, mut folders) = (Vec::new(), VecDeque::from([root.to_owned()]));
    // A level at a time, so that what a large workspace has no time for is the deepest.
    while let Some(folder) = folders.pop_front() {
        let mut level = WalkBuilder::new(folder);
        let level = level.max_depth(Some(1)).require_git(false).build();
        for entry in level.skip(1).flatten() {
            let inside = entry.path().strip_prefix(root).ok().and_then(Path::to_str);
            let Some(path) = inside.filter(|_| !sieve.hides_entry(entry.path())) else {
                continue;
            };
            let mut path = path.replace(std::path::MAIN_SEPARATOR, "/");
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                path.push('/');
                folders.push_back(entry.into_path());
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
