//! The routines' files, which are read afresh for each use.

use std::{
    fs,
    path::{Path, PathBuf},
};

use deskhand_config::{PLAIN_NAME, is_plain_name, read_text, toml_files, write_text};
use deskhand_protocol::{RoutineInfo, RunInfo, Update};
use deskhand_routines::Routine;
use deskhand_tool::{limits, shortened, size};

use crate::{Assistant, Error, folders::unusable};

impl Assistant {
    /// One whose file has a mistake is there too, and says so.
    pub fn routines(&self) -> Result<Vec<RoutineInfo>, Error> {
        let files = toml_files(&self.routines.folder);
        let info = |(name, file): (String, PathBuf)| match is_plain_name(&name) {
            true => self.routine(&name, None),
            false => Ok(RoutineInfo {
                problem: Some(format!("Rename {}. {PLAIN_NAME}", file.display())),
                name,
                ..RoutineInfo::default()
            }),
        };
        files.into_iter().map(info).collect()
    }

    /// Its rights are as they would be in `workspace`, by default its own.
    pub fn routine(&self, name: &str, workspace: Option<&Path>) -> Result<RoutineInfo, Error> {
        let (file, workspace) = (
            self.existing_routine(name)?,
            self.routine_workspace(name, workspace)?,
        );
        self.settle_runs()?;
        let text = read_text(&file);
        let mut info = RoutineInfo {
            name: name.into(),
            file: file.display().to_string(),
            text: text.clone().unwrap_or_default(),
            workspace: workspace.display().to_string(),
            last_run: self.book(|book| book.runs(name, 1))?.pop(),
            ..RoutineInfo::default()
        };
        match text.and_then(|text| Routine::parse(&text, &file, &self.tools.all)) {
            Err(problem) => info.problem = Some(problem),
            Ok(routine) => {
                (info.params, info.steps) = (routine.param_infos(), routine.outline());
                (info.needs_model, info.about) = (routine.needs_model(), routine.about.clone());
                match self.right_infos(name, &routine, &workspace) {
                    Ok(rights) => info.rights = rights,
                    Err(error) => info.problem = Some(error.to_string()),
                }
            }
        }
        Ok(info)
    }

    /// Newest first.
    pub fn runs(&self, name: &str) -> Result<Vec<RunInfo>, Error> {
        self.existing_routine(name)?;
        self.settle_runs()?;
        self.book(|book| book.runs(name, limits::RUNS_KEPT))
    }

    pub(crate) fn edit_routine(&self, name: &str, text: &str, was: &str) -> Result<(), Error> {
        let file = self.existing_routine(name)?;
        if read_text(&file).is_ok_and(|now| now != was) {
            return Err(Error::failed(
                "The file has changed since you began to edit it. Copy what you need, and open it again.",
            ));
        }
        self.write_routine(name, text)
    }

    /// With its rights, its schedules and its history.
    pub fn delete_routine(&self, name: &str) -> Result<(), Error> {
        let (file, _alone) = (self.existing_routine(name)?, self.routines.alone(name)?);
        self.book(|book| book.forget(name))?;
        fs::remove_file(&file).map_err(|error| unusable(&file, &error))?;
        self.front.update(Update::Routines);
        Ok(())
    }

    pub(crate) async fn pick_routine_workspace(&self, name: &str) -> Result<(), Error> {
        self.existing_routine(name)?;
        let current = self.routine_workspace(name, None)?;
        let Some(folder) = self
            .approver
            .showing(self.front.pick_folder(&current))
            .await
        else {
            return Ok(());
        };
        let folder = self.folders.workspace(&folder)?;
        self.change_book(|book| book.set_workspace(name, &folder))
    }

    pub(super) fn load_routine(&self, name: &str) -> Result<Routine, Error> {
        let file = self.existing_routine(name)?;
        read_text(&file)
            .and_then(|text| Routine::parse(&text, &file, &self.tools.all))
            .map_err(Error::Failed)
    }

    /// Only text that can be read back.
    pub(super) fn write_routine(&self, name: &str, text: &str) -> Result<(), Error> {
        let file = self.checked_routine(name, text)?;
        write_text(&file, text).map_err(|error| unusable(&file, &error))?;
        self.front.update(Update::Routines);
        Ok(())
    }

    pub(super) fn checked_routine(&self, name: &str, text: &str) -> Result<PathBuf, Error> {
        if text.len() as u64 > limits::INSTRUCTION_FILE_BYTES {
            let most = size(limits::INSTRUCTION_FILE_BYTES);
            return Err(Error::failed(format!(
                "A routine's file holds at most {most}. Keep long content in a file of its own."
            )));
        }
        let file = self.routine_file(name)?;
        Routine::parse(text, Path::new(&format!("{name}.toml")), &self.tools.all)
            .map_err(Error::Failed)?;
        Ok(file)
    }

    pub(super) fn routine_file(&self, name: &str) -> Result<PathBuf, Error> {
        match is_plain_name(name) {
            true => Ok(self.routines.folder.join(format!("{name}.toml"))),
            false => Err(Error::Usage(format!(
                "`{}` cannot name a routine. {PLAIN_NAME}",
                shortened(name, 70)
            ))),
        }
    }

    pub(super) fn existing_routine(&self, name: &str) -> Result<PathBuf, Error> {
        let file = self.routine_file(name)?;
        if file.exists() {
            return Ok(file);
        }
        let names: Vec<String> = toml_files(&self.routines.folder)
            .into_iter()
            .map(|(name, _)| name)
            .collect();
        Err(Error::Usage(match names.is_empty() {
            true => format!("There is no routine {name}, nor any other. Save a chat as one first."),
            false => format!(
                "There is no routine {name}. There are: {}.",
                names.join(", ")
            ),
        }))
    }

    pub(super) fn routine_workspace(
        &self,
        name: &str,
        given: Option<&Path>,
    ) -> Result<PathBuf, Error> {
        match given {
            Some(folder) => self.folders.workspace(folder).map_err(Error::into_usage),
            None => self
                .book(|book| book.workspace(name))?
                .map_or_else(|| self.default_workspace(), Ok),
        }
    }
}
