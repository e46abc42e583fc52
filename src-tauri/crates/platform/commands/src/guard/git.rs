//! The files through which a repository makes git run something.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use deskhand_tool::resolve_links;
use sha1::{Digest, Sha1};

use crate::commands::entries;

const LARGEST_INDEX: u64 = 64 << 20;

/// All that `git init` and `git clone` write, and a name and address. None runs anything.
const HARMLESS: &str = "core.repositoryformatversion core.filemode core.bare core.symlinks \
    core.logallrefupdates core.ignorecase core.precomposeunicode core.autocrlf core.worktree \
    core.sparsecheckout core.sparsecheckoutcone remote.url remote.fetch remote.tagopt \
    remote.promisor remote.partialclonefilter branch.remote branch.merge branch.rebase user.name \
    user.email commit.gpgsign init.defaultbranch pull.rebase submodule.url submodule.active \
    extensions.objectformat extensions.refstorage";

/// `.git` itself, or the folder that it points to if it is a file.
pub fn git_folder(dot_git: &Path) -> Option<PathBuf> {
    match small_file(dot_git) {
        Some(text) => pointed_at(dot_git, text.strip_prefix("gitdir:")?),
        None => resolve_links(dot_git).ok().filter(|folder| folder.is_dir()),
    }
}

/// Such a file, a committed `.env.test` say, can be read through git anyway, and hiding it would
/// break `git diff`. Its content counts and not its name, which a command could add to the index.
pub(super) fn holds_the_content_of(file: &Path) -> bool {
    let check = || {
        let content = small_file(file).filter(|_| !file.is_symlink())?;
        let id = Sha1::digest(format!("blob {}\0{content}", content.len()));
        let mut above = file.ancestors().skip(1);
        let index = above
            .find_map(|folder| git_folder(&folder.join(".git")))?
            .join("index");
        let index = read_start(&index, LARGEST_INDEX)?;
        Some(index.windows(id.len()).any(|bytes| bytes == id.as_slice()))
    };
    check().unwrap_or(false)
}

fn pointed_at(pointer: &Path, text: &str) -> Option<PathBuf> {
    resolve_links(&pointer.parent()?.join(text.trim())).ok()
}

pub(super) fn small_file(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&read_start(path, 1 << 20)?).into_owned())
}

/// Never of a pipe, which would block.
fn read_start(path: &Path, most: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    file.take(most).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// The repository's own folder, the one that it shares, and those of its submodules and worktrees.
pub(super) fn folders_of(dot_git: &Path) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = git_folder(dot_git).into_iter().collect();
    let mut unseen = folders.clone();
    while let Some(folder) = unseen.pop() {
        let pointer = folder.join("commondir");
        let mut more =
            Vec::from_iter(small_file(&pointer).and_then(|text| pointed_at(&pointer, &text)));
        nested(&folder.join("modules"), &mut more, 8);
        nested(&folder.join("worktrees"), &mut more, 1);
        more.retain(|new| !folders.contains(new));
        folders.extend(more.clone());
        unseen.extend(more);
    }
    folders
}

fn nested(folder: &Path, found: &mut Vec<PathBuf>, depth: u8) {
    for entry in entries(folder) {
        match entry.path() {
            _ if !entry.file_type().is_ok_and(|kind| kind.is_dir()) => {}
            path if path.join("HEAD").exists() => found.push(path),
            path if depth > 1 => nested(&path, found, depth - 1),
            _ => {}
        }
    }
}

pub(super) fn controls(dot_git: &Path, folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut controls = Vec::new();
    if dot_git.is_file() {
        controls.push(dot_git.into());
    }
    for folder in folders {
        let names = ["hooks", "config", "config.worktree", "commondir"];
        controls.extend(names.map(|name| folder.join(name)));
        for (key, value) in settings(&folder.join("config")) {
            let from = match key.as_str() {
                "hookspath" => dot_git.to_owned(),
                "path" => folder.join("config"),
                _ => continue,
            };
            controls.extend(pointed_at(&from, &value));
        }
    }
    controls
}

/// Each key, without its section, and its value.
pub(super) fn settings(config: &Path) -> Vec<(String, String)> {
    let text = small_file(config).unwrap_or_default();
    let lines = text.lines().filter_map(|line| line.split_once('='));
    let each = lines.map(|(key, value)| {
        (
            key.trim().to_lowercase(),
            value.trim().trim_matches('"').into(),
        )
    });
    each.collect()
}

/// Git passes over each of these without a word if it cannot see it, and would commit under another
/// name, or add what the user ignores.
pub(super) fn named_in_global_config(home: &Path) -> Vec<PathBuf> {
    const NAMING: [&str; 6] = [
        "path",
        "excludesfile",
        "attributesfile",
        "hookspath",
        "template",
        "templatedir",
    ];
    let mut configs = Vec::from([".gitconfig", ".config/git/config"].map(|name| home.join(name)));
    let mut named = Vec::new();
    while let Some(config) = configs.pop() {
        for (key, value) in settings(&config) {
            let path = match value.strip_prefix("~/") {
                Some(rest) => home.join(rest),
                None => config.with_file_name(value),
            };
            let is_new =
                !named.contains(&path) && path.canonicalize().is_ok_and(|it| !home.starts_with(it));
            if NAMING.contains(&key.as_str()) && is_new && named.len() < 100 {
                configs.extend((key == "path").then(|| path.clone()));
                named.push(path);
            }
        }
    }
    named
}

/// `config` without the lines that are not known to be harmless.
pub(super) fn harmless_part(config: &str) -> String {
    let mut section = String::new();
    let mut is_harmless = |line: &str| {
        let line = line.trim();
        if let Some(header) = line.strip_prefix('[') {
            // A setting may follow on the same line.
            let alone = header.find(']').map(|at| at + 1) == Some(header.len());
            let name = header
                .split([' ', ']'])
                .next()
                .filter(|_| alone && !line.contains('\\'));
            section = name.unwrap_or_default().to_lowercase();
            return !section.is_empty();
        }
        let key = line.split('=').next().unwrap_or_default().trim();
        let setting = format!("{section}.{}", key.to_lowercase());
        let known = HARMLESS.split(' ').any(|harmless| harmless == setting);
        line.is_empty() || (known && !line.ends_with('\\') && !line.contains("::"))
    };
    config
        .split_inclusive('\n')
        .filter(|line| is_harmless(line))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_settings_that_run_nothing_are_kept() {
        let fresh = "[core]\n\tbare = false\n[remote \"origin\"]\n\turl = ../a\n";
        let planted =
            "\turl = ext::sh x\n[core] fsmonitor = x\n\tbare = true\n[core]\n\tPager = x\n";
        assert_eq!(super::harmless_part(fresh), fresh);
        let kept = super::harmless_part(&format!("{fresh}{planted}"));
        assert_eq!(kept, format!("{fresh}[core]\n"));
    }
}
