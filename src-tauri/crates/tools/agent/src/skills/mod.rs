//! Skills: folders with a `SKILL.md`, whose instructions a model loads when they apply.

mod tool;

use std::{
    fs,
    path::{Path, PathBuf},
};

use deskhand_config::read_text;
use deskhand_tool::{Decision, Effect, Permissions, Places, Protection, resolve_links, shortened};
use serde::Deserialize;
pub(crate) use tool::LoadSkill;

/// In the workspace and in the home. The last two are where other agents keep theirs.
const FOLDERS: [&str; 3] = [".deskhand/skills", ".agents/skills", ".claude/skills"];
const FILE: &str = "SKILL.md";
/// The format's own limit.
const DESCRIPTION_CHARACTERS: usize = 1024;

#[derive(Clone)]
pub struct Skills {
    /// Among Deskhand's own settings.
    pub folder: PathBuf,
}

#[derive(Debug, Clone)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// It came with the workspace, so the user may never have read it.
    pub of_workspace: bool,
    pub file: PathBuf,
    folder: PathBuf,
    instructions: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    name: String,
    description: String,
}

impl Skills {
    /// The skills that this chat may read, and what is wrong with the others. The user's own come
    /// first, so that a repository cannot put another in the place of one.
    pub fn find(&self, places: &Places, permissions: &Permissions) -> (Vec<Skill>, Vec<String>) {
        let under = |root: &Path, of_workspace| FOLDERS.map(|name| (root.join(name), of_workspace));
        let roots = [(self.folder.clone(), false)].into_iter();
        let roots = roots
            .chain(under(&places.home, false))
            .chain(under(&places.workspace, true));
        let (mut skills, mut problems) = (Vec::<Skill>::new(), Vec::new());
        for (root, of_workspace) in roots {
            let entries = fs::read_dir(root).into_iter().flatten().flatten();
            let mut folders: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
            folders.sort();
            for folder in folders {
                let Ok(file) = resolve_links(&folder.join(FILE)) else {
                    continue;
                };
                if !file.exists() || !may_read(&file, of_workspace, places, permissions) {
                    continue;
                }
                match Skill::read(&folder, file, of_workspace) {
                    Ok(skill) if skills.iter().any(|other| other.name == skill.name) => {}
                    Ok(skill) => skills.push(skill),
                    Err(problem) => problems.push(problem),
                }
            }
        }
        (skills, problems)
    }
}

/// A skill that the user installed needs no rule, but may not lead to what is denied or protected.
fn may_read(file: &Path, of_workspace: bool, places: &Places, permissions: &Permissions) -> bool {
    let decision = permissions.judge(&[Effect::Read(file.to_owned())], false);
    match (of_workspace, places.protection(file)) {
        (true, _) => matches!(decision, Decision::Allow(_)),
        (false, Some(protection)) => {
            let in_skills = |own: &PathBuf| file.starts_with(own.join("skills"));
            protection == Protection::Own && places.own.iter().any(in_skills)
        }
        (false, None) => !matches!(decision, Decision::Deny(_)),
    }
}

impl Skill {
    fn read(folder: &Path, file: PathBuf, of_workspace: bool) -> Result<Self, String> {
        let text = read_text(&file)?;
        let (head, instructions) = split(&text);
        let description = shortened(&head.description, DESCRIPTION_CHARACTERS);
        if description.is_empty() {
            return Err(format!(
                "{} does not say when it applies. Begin it with ---, a `name:` line, a `description:` line and ---.",
                file.display()
            ));
        }
        let name = match head.name.trim() {
            "" => folder.file_name().unwrap_or_default().to_string_lossy(),
            name => name.into(),
        };
        Ok(Self {
            name: shortened(&name, 64),
            description,
            of_workspace,
            folder: resolve_links(folder)
                .map_err(|error| format!("{}: {error}", folder.display()))?,
            file,
            instructions: instructions.trim().to_owned(),
        })
    }
}

fn split(text: &str) -> (Head, &str) {
    let fenced = text
        .trim_start()
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---"));
    let Some((head, rest)) = fenced else {
        return (Head::default(), text);
    };
    // People write "description: Use when: …", which is not YAML.
    let by_line = || {
        let field = |key: &str| head.lines().find_map(|line| line.strip_prefix(key));
        Head {
            name: field("name:").unwrap_or_default().into(),
            description: field("description:").unwrap_or_default().into(),
        }
    };
    let head = serde_saphyr::from_str(head).unwrap_or_else(|_| by_line());
    (head, rest.split_once('\n').map_or("", |(_, body)| body))
}
