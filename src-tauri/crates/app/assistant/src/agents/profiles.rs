//! Profiles: one file each in the settings' `agents` folder, beside the built-in ones.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use derive_new::new;
use deskhand_agent::{PLANNING_PROMPT, SYSTEM_PROMPT, check_schema};
use deskhand_config::{PLAIN_NAME, VERSION, is_plain_name, read_toml, toml_files, write_text};
use deskhand_protocol::{AgentStyle, Profile, Profiles};
use deskhand_script::syntax_fault;
use deskhand_store::Store;
use deskhand_tool::Registry;

use crate::{Error, Result, models::choice};

const USUAL: &str = "tool_calling";

#[derive(new)]
pub(crate) struct ProfileFiles {
    folder: PathBuf,
    store: Arc<Store>,
}

fn built_in() -> Vec<Profile> {
    let profile = |name: &str, style| Profile {
        name: name.into(),
        style,
        ..Profile::default()
    };
    vec![
        profile(USUAL, AgentStyle::ToolCalling),
        profile("code", AgentStyle::Code),
    ]
}

impl ProfileFiles {
    pub fn all(&self) -> Profiles {
        let (mut own, mut problems) = (Vec::new(), Vec::new());
        for (name, file) in toml_files(&self.folder) {
            // Here the file's name counts, so that two cannot claim the same.
            match read(&file, Some(name)) {
                Ok(profile) => own.push(profile),
                Err(problem) => problems.push(problem),
            }
        }
        Profiles {
            built_in: built_in(),
            own,
            problems,
            system_prompt: SYSTEM_PROMPT.into(),
            planning_prompt: PLANNING_PROMPT.into(),
        }
    }

    /// By its name, or by the path of its file. Empty for the usual one.
    pub fn find(&self, name: &str) -> Result<Profile> {
        let name = if name.is_empty() { USUAL } else { name };
        if let Some(profile) = built_in().into_iter().find(|profile| profile.name == name) {
            return Ok(profile);
        }
        match is_plain_name(name) {
            true if self.file(name).exists() => read(&self.file(name), Some(name.into())),
            false if Path::new(name).exists() => read(name.as_ref(), None),
            _ => {
                let Profiles { built_in, own, .. } = self.all();
                let names: Vec<String> =
                    built_in.into_iter().chain(own).map(|it| it.name).collect();
                Err(format!(
                    "There is no agent `{name}`. There are: {}.",
                    names.join(", ")
                ))
            }
        }
        .map_err(Error::Usage)
    }

    /// What a chat stores for this name or path.
    pub fn reference(&self, agent: &str) -> Result<String> {
        self.find(agent)?;
        Ok(match agent {
            "" | USUAL => String::new(),
            name if is_plain_name(name) => name.to_owned(),
            path => std::path::absolute(path)?.display().to_string(),
        })
    }

    /// For the page, which may not name files.
    pub fn reference_by_name(&self, name: &str) -> Result<String> {
        match name.is_empty() || is_plain_name(name) {
            true => self.reference(name),
            false => Err(Error::usage("There is no such agent.")),
        }
    }

    /// `replacing` is its name until now, if it is not new.
    pub fn save(&self, profile: &Profile, replacing: Option<&str>, tools: &Registry) -> Result<()> {
        check(profile).map_err(Error::Usage)?;
        tools.only(&profile.tools).map_err(Error::usage)?;
        let (name, file) = (&profile.name, self.file(&profile.name));
        if file.exists() && replacing != Some(name) {
            return Err(Error::Usage(format!(
                "There is an agent named {name} already. Choose another name, or delete that one."
            )));
        }
        write_text(&file, &written(profile)?).map_err(Error::unusable(&file))?;
        if let Some(old) = replacing.filter(|old| old != name) {
            self.store.rename_agent(old, name)?;
            self.delete(old)?;
        }
        Ok(())
    }

    /// Its chats go on with the usual agent only once the user has chosen that: it may have more tools.
    pub fn delete(&self, name: &str) -> Result<()> {
        let file = self.file(name);
        if !is_plain_name(name) || !file.exists() {
            return Err(Error::Usage(format!("You have no agent named {name}.")));
        }
        fs::remove_file(&file).map_err(Error::unusable(&file))
    }

    pub fn export(&self, name: &str) -> Result<String> {
        written(&self.find(name)?)
    }

    /// Gives its name.
    pub fn import(&self, file: &Path, tools: &Registry) -> Result<String> {
        let profile = read(file, None).map_err(Error::Usage)?;
        self.save(&profile, None, tools)?;
        Ok(profile.name)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.toml"))
    }
}

fn read(file: &Path, name: Option<String>) -> Result<Profile, String> {
    let mut profile: Profile = read_toml(file)?;
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    profile.name = name
        .or(Some(profile.name).filter(|name| !name.is_empty()))
        .unwrap_or_else(|| stem.into_owned());
    check(&profile).map_err(|why| format!("{} has a mistake: {why}", file.display()))?;
    Ok(profile)
}

fn check(profile: &Profile) -> Result<(), String> {
    let name = &profile.name;
    if !is_plain_name(name) {
        return Err(format!("`{name}` cannot be an agent's name. {PLAIN_NAME}"));
    }
    if built_in()
        .iter()
        .any(|other| other.name.eq_ignore_ascii_case(name))
    {
        return Err(format!(
            "`{name}` is the name of a built-in agent. Choose another."
        ));
    }
    if profile.max_steps == Some(0) || profile.planning_interval == Some(0) {
        return Err("A number of steps must be 1 or more.".into());
    }
    if !profile.model.is_empty() {
        choice(&profile.model)?;
    }
    check_answer_rules(profile)
}

pub(super) fn check_answer_rules(profile: &Profile) -> Result<(), String> {
    for (number, code) in (1..).zip(&profile.checks) {
        if let Some(line) = syntax_fault(code) {
            return Err(format!("Check {number} has a syntax error in line {line}."));
        }
    }
    check_schema(&profile.output_schema)
}

/// The file's text, without the fields that are as usual.
fn written(profile: &Profile) -> Result<String> {
    let usual = toml::Table::try_from(Profile::default())?;
    let mut own = toml::Table::try_from(profile)?;
    own.retain(|key, value| usual.get(key) != Some(value));
    // In the order of the type's fields, which a table does not keep.
    let mut document: toml_edit::DocumentMut = toml::to_string(profile)?.parse()?;
    document.retain(|key, _| own.contains_key(key));
    Ok(format!("version = {VERSION}\n{document}"))
}
