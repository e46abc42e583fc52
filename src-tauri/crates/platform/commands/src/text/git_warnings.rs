//! The uses of git that the dialog calls out.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::commands_in;

const FORCE: &str = "It force-pushes, which can erase commits on the remote.";
const SKIPS_HOOKS: &str = "It skips git's hooks.";

pub(crate) fn git_warnings(commands: Vec<Vec<String>>, folder: &Path) -> Vec<String> {
    let mut reader = Reader {
        folder: folder.into(),
        switched_to: None,
        warnings: Vec::new(),
    };
    commands.iter().for_each(|words| reader.command(words, 0));
    reader.warnings
}

struct Reader {
    folder: PathBuf,
    switched_to: Option<String>,
    warnings: Vec<String>,
}

impl Reader {
    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.into());
        }
    }

    fn command(&mut self, words: &[String], depth: u8) {
        let is_git = |word: &String| {
            Path::new(word)
                .file_stem()
                .is_some_and(|name| name == "git")
        };
        if let [cd, folder] = words
            && cd == "cd"
        {
            self.folder.push(folder);
            self.switched_to = None;
        } else if let Some(at) = words.iter().position(is_git) {
            if words[..at]
                .iter()
                .any(|word| word == "HUSKY=0" || word.starts_with("SKIP="))
            {
                self.warn(SKIPS_HOOKS);
            }
            self.git(&words[at + 1..]);
        } else if depth < 4 {
            for pair in words.windows(2) {
                if pair[0] == "eval" || (pair[0].starts_with('-') && pair[0].ends_with('c')) {
                    commands_in(&pair[1])
                        .iter()
                        .for_each(|words| self.command(words, depth + 1));
                }
            }
        }
    }

    fn git(&mut self, words: &[String]) {
        let mut folder = self.folder.clone();
        let mut words = words.iter().map(String::as_str);
        let action = loop {
            match words.next() {
                Some("-C") => folder.extend(words.next()),
                Some("-c" | "--git-dir" | "--work-tree" | "--namespace") => {
                    let value = words.next().unwrap_or_default().to_lowercase();
                    if value.starts_with("core.hookspath") {
                        self.warn(SKIPS_HOOKS);
                    }
                }
                Some(option) if option.starts_with('-') => {}
                Some(action) => break action,
                None => return,
            }
        };
        let mut rest = Vec::new();
        while let Some(word) = words.next() {
            rest.push(word);
            if action == "commit" && letters(word).ends_with('m') && word.ends_with('m') {
                words.next();
            }
        }
        let has = |letter| rest.iter().any(|word| letters(word).contains(letter));
        // git takes any unambiguous start of an option.
        let no_verify = |word: &&str| word.len() >= 9 && "--no-verify".starts_with(word);
        if rest.iter().any(no_verify) || (action == "commit" && has('n')) {
            self.warn(SKIPS_HOOKS);
        }
        let forces =
            |word: &&str| word.starts_with("--for") || word.starts_with('+') || *word == "--mirror";
        match action {
            "push" if has('f') || rest.iter().any(forces) => self.warn(FORCE),
            "checkout" | "switch" if !rest.contains(&"--") => {
                let branch = rest.iter().find(|word| !word.starts_with('-'));
                if let Some(branch) = branch.filter(|name| !folder.join(name).exists()) {
                    self.switched_to = Some((*branch).into());
                }
            }
            "commit" => {
                let branch = self.switched_to.clone().or_else(|| branch_in(&folder));
                if let Some(branch @ ("main" | "master")) = branch.as_deref() {
                    self.warn(&format!("It commits straight to {branch}."));
                }
            }
            _ => {}
        }
    }
}

/// The flags in a word such as `-anm`, up to the first that takes the rest as its value.
fn letters(word: &str) -> &str {
    let flags = word
        .strip_prefix('-')
        .filter(|flags| !flags.starts_with('-'));
    let flags = flags.unwrap_or_default();
    flags
        .find(['m', 'F', 'C', 'c', 'S', 't', 'o'])
        .map_or(flags, |at| &flags[..=at])
}

/// Read from the files, since running git could run what the repository configures.
fn branch_in(folder: &Path) -> Option<String> {
    let dot_git = folder
        .ancestors()
        .map(|up| up.join(".git"))
        .find(|git| git.exists())?;
    let head = crate::guard::git_folder(&dot_git)?.join("HEAD");
    let head = head.is_file().then(|| fs::read_to_string(head))?.ok()?;
    Some(head.trim().strip_prefix("ref: refs/heads/")?.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_called_out_and_nothing_else() {
        let repository = tempfile::tempdir().unwrap();
        fs::create_dir_all(repository.path().join("app/.git")).unwrap();
        fs::write(
            repository.path().join("app/.git/HEAD"),
            "ref: refs/heads/main\n",
        )
        .unwrap();
        let main = "It commits straight to main.";
        let cases: &[(&str, &[&str])] = &[
            ("git push -f", &[FORCE]),
            ("git push -uf origin x", &[FORCE]),
            (
                "make && /usr/bin/git -C . push --force-with-lease",
                &[FORCE],
            ),
            ("# don't\ngit push origin +main", &[FORCE]),
            ("sudo bash -lc 'git push \\\n --force'", &[FORCE]),
            ("git push --follow-tags origin main; rm -f x", &[]),
            ("git push -n", &[]),
            ("git push --no-verify", &[SKIPS_HOOKS]),
            ("git commit -anm x", &[SKIPS_HOOKS]),
            ("git -c core.hooksPath=/dev/null commit", &[SKIPS_HOOKS]),
            ("git commit -m '-n; git push -f'", &[]),
            ("git commit -mnone", &[]),
            ("cd app && git commit -m x", &[main]),
            ("git -C app commit --no-verify", &[SKIPS_HOOKS, main]),
            ("cd app; git checkout -b topic; git commit", &[]),
            ("git switch main && git commit", &[main]),
        ];
        for (text, expected) in cases {
            assert_eq!(
                git_warnings(commands_in(text), repository.path()),
                *expected,
                "{text}"
            );
        }
    }
}
