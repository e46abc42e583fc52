use std::{
    fs,
    path::{Path, PathBuf},
};

use deskhand_config::read_text;
use deskhand_tool::{counted, prelude::*, resolve_links, shortened};

use super::{FILE, Skill, Skills, may_read};

pub(crate) struct LoadSkill(pub Skills);

const FILES_NAMED: usize = 50;

/// Load a skill's instructions, and then follow them. Without a name, list the skills.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(name = Plain, file = Plain)]
pub(crate) struct Args {
    name: Option<String>,
    /// A further file of the skill to read.
    file: Option<String>,
}

pub(crate) enum Plan {
    List(Vec<Skill>, Vec<String>),
    Load(Skill, Option<PathBuf>),
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        let read =
            |skill: &Skill, file: &PathBuf| skill.of_workspace.then(|| Effect::Read(file.clone()));
        match self {
            Self::List(skills, _) => Description {
                effects: skills
                    .iter()
                    .filter_map(|skill| read(skill, &skill.file))
                    .collect(),
                ..Description::new("List the skills")
            },
            Self::Load(skill, file) => Description {
                effects: read(skill, file.as_ref().unwrap_or(&skill.file))
                    .into_iter()
                    .collect(),
                ..Description::new(format!("Load the skill {}", skill.name))
            },
        }
    }
}

impl Tool for LoadSkill {
    const NAME: &'static str = "skill";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Bookkeeping(Keeps::Skill);
    const ICON: Icon = Icon::Book;
    const RANK: Option<u8> = Some(15);
    const READ_ONLY: bool = true;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Plan;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Plan, ToolError> {
        let (skills, problems) = self.0.find(cx.places(), &cx.permissions());
        let Some(name) = args.name.filter(|name| !name.trim().is_empty()) else {
            return Ok(Plan::List(skills, problems));
        };
        let skill = skills
            .into_iter()
            .find(|skill| skill.name.eq_ignore_ascii_case(name.trim()));
        let skill = skill.ok_or_else(|| {
            let name = shortened(&name, 64);
            ToolError::not_found(format!(
                "There is no skill `{name}`. Leave out the name to list them."
            ))
        })?;
        let Some(file) = args.file.filter(|file| !file.trim().is_empty()) else {
            return Ok(Plan::Load(skill, None));
        };
        let is_its = |path: &PathBuf| {
            path.starts_with(&skill.folder)
                && may_read(path, skill.of_workspace, cx.places(), &cx.permissions())
        };
        let path = resolve_links(&skill.folder.join(&file)).ok().filter(is_its);
        let path = path.ok_or_else(|| {
            let file = shortened(&file, 200);
            ToolError::denied(format!("{file} is outside the skill's folder, or protected. Name a file that the skill lists."))
        })?;
        Ok(Plan::Load(skill, Some(path)))
    }

    async fn run(&self, plan: Approved<Plan>, _: &RunCx) -> Result<Output, ToolError> {
        Ok(match plan.into_plan() {
            Plan::List(skills, problems) => list(&skills, &problems),
            Plan::Load(skill, Some(file)) => {
                let name = file.strip_prefix(&skill.folder).unwrap_or(&file).display();
                let text = read_text(&file).map_err(ToolError::failed)?;
                Output::new(format!("Read {name} of the skill {}", skill.name), text)
            }
            Plan::Load(skill, None) => {
                let (files, mut text) = (files_of(&skill.folder), skill.instructions);
                if !files.is_empty() {
                    let folder = skill.folder.display();
                    text += &format!("\n\n[Its other files, in {folder}: {}]", files.join(", "));
                }
                let data = json!({ "name": skill.name, "folder": skill.folder.to_string_lossy(), "files": files });
                Output::new(format!("Loaded the skill {}", skill.name), text).data(data)
            }
        })
    }
}

fn list(skills: &[Skill], problems: &[String]) -> Output {
    let lines = skills
        .iter()
        .map(|skill| format!("{}: {}", skill.name, skill.description));
    let none = skills.is_empty().then(|| "There are no skills.".to_owned());
    let lines: Vec<String> = lines.chain(none).chain(problems.iter().cloned()).collect();
    let entry = |skill: &Skill| json!({ "name": skill.name, "description": skill.description });
    let data =
        json!({ "skills": skills.iter().map(entry).collect::<Value>(), "problems": problems });
    Output::new(
        format!("Listed {}", counted(skills.len(), "skill")),
        lines.join("\n"),
    )
    .data(data)
}

/// The nearest first.
fn files_of(root: &Path) -> Vec<String> {
    let (mut files, mut folders) = (
        Vec::new(),
        std::collections::VecDeque::from([root.to_owned()]),
    );
    while let Some(folder) = folders.pop_front().filter(|_| files.len() < FILES_NAMED) {
        let mut entries: Vec<_> = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let path = entry.path();
            match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                true => folders.push_back(path),
                false => files.extend(
                    path.strip_prefix(root)
                        .map(|name| name.display().to_string()),
                ),
            }
        }
    }
    files.retain(|name| name != FILE);
    files.truncate(FILES_NAMED);
    files
}
