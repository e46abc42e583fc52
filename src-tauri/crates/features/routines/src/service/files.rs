//! The routines' files, which are read afresh for each use.

use std::{
    fs,
    path::{Path, PathBuf},
};

use deskhand_config::{read_text, toml_files, write_text};
use deskhand_protocol::{Error, RoutineInfo, Settlement, StepChange};
use deskhand_tool::{shortened, size};

use super::Routines;
use crate::{Result, Routine, format::path_of, limits};

const NAMING: &str = "Start it with a letter, and use at most 64 letters, digits, spaces, _ and -.";

/// Every system can have a file of this name.
fn is_a_name(name: &str) -> bool {
    name.chars().count() <= 64
        && name.len() <= 200
        && name.starts_with(char::is_alphabetic)
        && !name.ends_with(' ')
        && name
            .chars()
            .all(|it| it.is_alphanumeric() || " _-".contains(it))
}

/// A routine's name as it is written in a command.
pub fn for_a_shell(name: &str) -> String {
    match name.contains(' ') {
        true => format!("\"{name}\""),
        false => name.into(),
    }
}

impl Routines {
    /// One whose file has a mistake is there too, and says so.
    pub fn list(&self) -> Result<Vec<RoutineInfo>> {
        let files = toml_files(&self.folder);
        let info = |(name, file): (String, PathBuf)| match is_a_name(&name) {
            true => self.info(&name, None),
            false => Ok(RoutineInfo {
                problem: Some(format!("Rename {}. {NAMING}", file.display())),
                name,
                ..RoutineInfo::default()
            }),
        };
        files.into_iter().map(info).collect()
    }

    /// Its rights are as they would be in `workspace`, by default its own.
    pub fn info(&self, name: &str, workspace: Option<&Path>) -> Result<RoutineInfo> {
        let (file, workspace) = (self.existing(name)?, self.workspace(name, workspace)?);
        self.settle_runs()?;
        let text = read_text(&file);
        let mut info = RoutineInfo {
            name: name.into(),
            file: file.display().to_string(),
            text: text.clone().unwrap_or_default(),
            workspace: workspace.display().to_string(),
            last_run: self.store.runs(name, 1)?.pop(),
            ..RoutineInfo::default()
        };
        let tools = self.host.tools()?;
        match text.and_then(|text| Routine::parse(&text, &file, &tools)) {
            Err(problem) => info.problem = Some(problem),
            Ok(routine) => {
                (info.params, info.steps) = (routine.param_infos(), routine.outline());
                info.unsettled = routine.unsettled();
                (info.needs_model, info.about) = (routine.needs_model(), routine.about.clone());
                match self.rights(name, &routine, &workspace) {
                    Ok(rights) => info.rights = rights,
                    Err(error) => info.problem = Some(error.to_string()),
                }
            }
        }
        Ok(info)
    }

    pub fn edit(&self, name: &str, text: &str, was: &str) -> Result<()> {
        let file = self.existing(name)?;
        if read_text(&file).is_ok_and(|now| now != was) {
            return Err(Error::failed(
                "The file has changed since you began to edit it. Copy what you need, and open it again.",
            ));
        }
        self.write(name, text)
    }

    pub fn edit_step(&self, name: &str, step: &str, change: &StepChange, was: &str) -> Result<()> {
        let mut routine = self.load(name)?;
        routine.change(step, change).map_err(Error::Usage)?;
        let path = path_of(step);
        let count = usize::from(*change != StepChange::Remove);
        self.edit(
            name,
            &routine.text_from(was, &path, count, &self.host.tools()?),
            was,
        )
    }

    /// Without `number`, all that are unsettled.
    pub fn settle(
        &self,
        name: &str,
        number: Option<u32>,
        how: Settlement,
        was: &str,
    ) -> Result<()> {
        let mut routine = self.load(name)?;
        let tools = self.host.tools()?;
        let (count, open) = (routine.steps.len(), routine.unsettled());
        routine.settle(number, how, &tools).map_err(Error::Usage)?;
        // Where only one step has changed, the rest stays as its author wrote it.
        let point = open
            .iter()
            .find(|it| number.is_none_or(|number| it.number == number));
        let path = point.map(|it| path_of(&it.step)).unwrap_or_default();
        let count = (routine.steps.len() + 1).saturating_sub(count);
        self.edit(name, &routine.text_from(was, &path, count, &tools), was)
    }

    /// One that is fit to run.
    pub(super) fn settled(&self, name: &str) -> Result<Routine> {
        let routine = self.load(name)?;
        routine.require_settled(name).map_err(Error::Failed)?;
        Ok(routine)
    }

    /// With its rights, its schedules and its history.
    pub fn delete(&self, name: &str) -> Result<()> {
        let (file, _lock) = (self.existing(name)?, self.locks.take(name)?);
        self.store.forget(name)?;
        self.changed(fs::remove_file(&file).map_err(Error::unusable(&file)))
    }

    /// `pick` is given the present one, and may give none.
    pub async fn change_workspace(
        &self,
        name: &str,
        pick: impl AsyncFnOnce(PathBuf) -> Option<PathBuf>,
    ) -> Result<()> {
        self.existing(name)?;
        let Some(folder) = pick(self.workspace(name, None)?).await else {
            return Ok(());
        };
        let folder = self.host.workspace(Some(&folder))?;
        self.changed(self.store.set_workspace(name, &folder))
    }

    pub(super) fn load(&self, name: &str) -> Result<Routine> {
        let file = self.existing(name)?;
        let text = read_text(&file).map_err(Error::Failed)?;
        Routine::parse(&text, &file, &self.host.tools()?).map_err(Error::Failed)
    }

    /// Only text that can be read back.
    pub(super) fn write(&self, name: &str, text: &str) -> Result<()> {
        let file = self.checked(name, text)?;
        self.changed(write_text(&file, text).map_err(Error::unusable(&file)))
    }

    pub(super) fn checked(&self, name: &str, text: &str) -> Result<PathBuf> {
        if text.len() as u64 > limits::INSTRUCTION_FILE_BYTES {
            let most = size(limits::INSTRUCTION_FILE_BYTES);
            return Err(Error::failed(format!(
                "A routine's file holds at most {most}. Keep long content in a file of its own."
            )));
        }
        let file = self.file(name)?;
        Routine::parse(
            text,
            Path::new(&format!("{name}.toml")),
            &self.host.tools()?,
        )
        .map_err(Error::Failed)?;
        Ok(file)
    }

    pub(super) fn file(&self, name: &str) -> Result<PathBuf> {
        match is_a_name(name) {
            true => Ok(self.folder.join(format!("{name}.toml"))),
            false => Err(Error::Usage(format!(
                "`{}` cannot name a routine. {NAMING}",
                shortened(name, 70)
            ))),
        }
    }

    pub(super) fn existing(&self, name: &str) -> Result<PathBuf> {
        let file = self.file(name)?;
        if file.exists() {
            return Ok(file);
        }
        let names = Vec::from_iter(toml_files(&self.folder).into_iter().map(|(name, _)| name));
        Err(Error::Usage(match names.is_empty() {
            true => format!("There is no routine {name}, nor any other. Save a chat as one first."),
            false => format!(
                "There is no routine {name}. There are: {}.",
                names.join(", ")
            ),
        }))
    }

    pub(super) fn workspace(&self, name: &str, given: Option<&Path>) -> Result<PathBuf> {
        match given {
            Some(_) => self.host.workspace(given).map_err(Error::usage),
            None => (self.store.workspace(name)?).map_or_else(|| self.host.workspace(None), Ok),
        }
    }
}
