//! Profiles: one file each in the settings' `agents` folder, beside the built-in ones.

use std::{
    fs,
    path::{Path, PathBuf},
};

use deskhand_agent::{PLANNING_PROMPT, SYSTEM_PROMPT, check_schema};
use deskhand_config::{PLAIN_NAME, VERSION, is_plain_name, read_toml, toml_files, write_text};
use deskhand_protocol::{AgentStyle, ChatInfo, Profile, Profiles};
use deskhand_script::syntax_fault;

use crate::{Assistant, Error, Folders, folders::unusable, model::choice};

const USUAL: &str = "tool_calling";

#[derive(Clone)]
pub(crate) struct ProfileFiles(PathBuf);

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
    pub fn new(folders: &Folders) -> Self {
        Self(folders.config.join("agents"))
    }

    pub fn all(&self) -> Profiles {
        let (mut own, mut problems) = (Vec::new(), Vec::new());
        for (name, file) in toml_files(&self.0) {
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
    pub fn find(&self, name: &str) -> Result<Profile, Error> {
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

    fn file(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.toml"))
    }
}

fn read(file: &Path, name: Option<String>) -> Result<Profile, String> {
    let mut profile: Profile = read_toml(file)?;
    let stem = || {
        file.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    profile.name = name
        .or(Some(profile.name).filter(|name| !name.is_empty()))
        .unwrap_or_else(stem);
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

pub(crate) fn check_answer_rules(profile: &Profile) -> Result<(), String> {
    for (number, code) in (1..).zip(&profile.checks) {
        if let Some(line) = syntax_fault(code) {
            return Err(format!("Check {number} has a syntax error in line {line}."));
        }
    }
    check_schema(&profile.output_schema)
}

/// The file's text, without the fields that are as usual.
fn written(profile: &Profile) -> Result<String, Error> {
    let usual = toml::Table::try_from(Profile::default()).map_err(Error::failed)?;
    let mut own = toml::Table::try_from(profile).map_err(Error::failed)?;
    own.retain(|key, value| usual.get(key) != Some(value));
    // In the order of the type's fields, which a table does not keep.
    let mut document: toml_edit::DocumentMut = toml::to_string(profile)
        .map_err(Error::failed)?
        .parse()
        .map_err(Error::failed)?;
    document.retain(|key, _| own.contains_key(key));
    Ok(format!("version = {VERSION}\n{document}"))
}

impl Assistant {
    pub fn profiles(&self) -> Profiles {
        self.profiles.all()
    }

    /// `replacing` is its name until now, if it is not new.
    pub fn save_profile(&self, profile: &Profile, replacing: Option<&str>) -> Result<(), Error> {
        check(profile).map_err(Error::Usage)?;
        self.tools
            .all
            .only(&profile.tools)
            .map_err(|error| Error::Usage(error.message))?;
        let (name, file) = (&profile.name, self.profiles.file(&profile.name));
        let renamed = replacing.filter(|old| old != name);
        if file.exists() && replacing != Some(name) {
            return Err(Error::Usage(format!(
                "There is an agent named {name} already. Choose another name, or delete that one."
            )));
        }
        write_text(&file, &written(profile)?).map_err(|error| unusable(&file, &error))?;
        if let Some(old) = renamed {
            self.store.rename_agent(old, name)?;
            self.delete_profile(old)?;
        }
        Ok(())
    }

    /// Its chats go on with the usual agent only once the user has chosen that: it may have more tools.
    pub fn delete_profile(&self, name: &str) -> Result<(), Error> {
        let file = self.profiles.file(name);
        if !is_plain_name(name) || !file.exists() {
            return Err(Error::Usage(format!("You have no agent named {name}.")));
        }
        fs::remove_file(&file).map_err(|error| unusable(&file, &error))
    }

    pub fn export_profile(&self, name: &str) -> Result<String, Error> {
        written(&self.profiles.find(name)?)
    }

    /// Gives its name.
    pub fn import_profile(&self, file: &Path) -> Result<String, Error> {
        let profile = read(file, None).map_err(Error::Usage)?;
        self.save_profile(&profile, None)?;
        Ok(profile.name)
    }

    pub(crate) async fn pick_and_export_profile(
        &self,
        name: &str,
    ) -> Result<Option<String>, Error> {
        let (text, suggested) = (self.export_profile(name)?, format!("{name}.toml"));
        let Some(file) = self
            .approver
            .showing(self.front.pick_file(Some(&suggested)))
            .await
        else {
            return Ok(None);
        };
        write_text(&file, &text).map_err(|error| unusable(&file, &error))?;
        Ok(Some(file.display().to_string()))
    }

    pub(crate) async fn pick_and_import_profile(&self) -> Result<(), Error> {
        match self.approver.showing(self.front.pick_file(None)).await {
            Some(file) => self.import_profile(&file).map(drop),
            None => Ok(()),
        }
    }

    /// A name, or the path of a profile's file.
    pub fn set_agent(&self, chat: &str, agent: &str) -> Result<ChatInfo, Error> {
        let _lease = self.lease(chat)?;
        self.profiles.find(agent)?;
        let agent = match agent {
            "" | USUAL => String::new(),
            name if is_plain_name(name) => name.to_owned(),
            path => std::path::absolute(path)
                .map_err(Error::failed)?
                .display()
                .to_string(),
        };
        self.store.set_agent(chat, &agent)?;
        self.announce(chat)
    }

    /// For the page, which may not name files.
    pub(crate) fn choose_agent(&self, chat: &str, name: &str) -> Result<ChatInfo, Error> {
        match name.is_empty() || is_plain_name(name) {
            true => self.set_agent(chat, name),
            false => Err(Error::Usage("There is no such agent.".into())),
        }
    }
}
