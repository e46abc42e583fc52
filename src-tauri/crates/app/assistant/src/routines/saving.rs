//! Saving a chat as a routine.

use std::path::PathBuf;

use deskhand_protocol::{Entry, Event, Params, RoutineDraft, SavedRoutine};
use deskhand_routines::{Recording, Secret, Source, Step, record};

use super::rights::secret_rule;
use crate::{Assistant, Error, save_secret, secrets::variable_of};

impl Assistant {
    pub(crate) async fn draft_routine(
        &self,
        chat: &str,
        params: &Params,
    ) -> Result<RoutineDraft, Error> {
        let Recording {
            routine,
            suggested,
            left_out,
            ..
        } = self.recording("draft", chat, params).await?;
        Ok(RoutineDraft {
            steps: routine.outline(),
            suggested,
            left_out: left_out as u32,
        })
    }

    pub async fn save_routine(
        &self,
        name: &str,
        chat: &str,
        params: &Params,
        replace: bool,
    ) -> Result<SavedRoutine, Error> {
        if self.routine_file(name)?.exists() && !replace {
            return Err(Error::Usage(format!(
                "There is a routine {name} already. Choose another name, or delete that one."
            )));
        }
        let Recording {
            routine, secrets, ..
        } = self.recording(name, chat, params).await?;
        let notes = self
            .keep_routine(name, chat, &routine.text(), secrets)
            .await?;
        let routine = self.routine(name, None)?;
        Ok(SavedRoutine { routine, notes })
    }

    /// Gives what the user must still do.
    pub(super) async fn keep_routine(
        &self,
        name: &str,
        chat: &str,
        text: &str,
        secrets: Vec<Secret>,
    ) -> Result<Vec<String>, Error> {
        let workspace = PathBuf::from(self.store.chat(chat)?.workspace);
        if !self.checked_routine(name, text)?.exists() {
            // Its file may have been removed by hand, and its grants are not this one's.
            self.book(|book| {
                book.forget(name)
                    .and_then(|()| book.set_workspace(name, &workspace))
            })?;
        }
        self.write_routine(name, text)?;
        let mut notes = Vec::new();
        for Secret {
            entry,
            value,
            places,
        } in secrets
        {
            // The user let it go there in the chat.
            let rules: Vec<String> = places
                .iter()
                .map(|place| secret_rule(&entry, place))
                .collect();
            self.change_book(|book| book.grant(name, &rules))?;
            let Some(value) = value else {
                notes.push(format!(
                    "The password is not in the file, and the chat no longer has it. Give it with `deskhand secrets set {entry}`, or in {}.",
                    variable_of(&entry)
                ));
                continue;
            };
            notes.push(match save_secret(&entry, value).await {
                Ok(()) => format!(
                    "The password is in the system keychain, as {entry}, and not in the file."
                ),
                Err(error) => format!("The password is not in the file. {error}"),
            });
        }
        Ok(notes)
    }

    pub(super) async fn recording(
        &self,
        name: &str,
        chat: &str,
        params: &Params,
    ) -> Result<Recording, Error> {
        if self.routines.book.exists()
            && self
                .book(|book| book.latest_run_in(chat))?
                .is_some_and(|run| self.was_started_by_the_user(&run))
        {
            return Err(Error::Usage(
                "This chat began as a run of a routine. Ask in it to have that routine mended."
                    .into(),
            ));
        }
        self.chat_secrets.recall(chat).await?;
        // What the user undid was a dead end.
        let mut undone = self.changes(chat.to_owned()).await?;
        undone.retain(|turn| !turn.files.is_empty() && turn.files.iter().all(|file| file.undone));
        let mut entries = self.chat(chat)?.entries;
        entries.retain(|entry| {
            matches!(entry.event, Event::UserMessage { .. })
                || undone.iter().all(|turn| turn.turn != entry.turn)
        });
        let mut recording =
            self.with_source(name, chat, &entries, params, |source| record(&source))?;
        if let Some(name) = recording.unused.first() {
            let choices: Vec<String> = recording
                .suggested
                .iter()
                .map(|(_, value)| format!("“{value}”"))
                .collect();
            let choices = if choices.is_empty() {
                String::new()
            } else {
                format!(" They have {}.", choices.join(", "))
            };
            return Err(Error::Usage(format!(
                "No step has the value “{}”, so it cannot become `{name}`. Give it exactly as the steps have it.{choices}",
                params.get(name).map_or("", String::as_str)
            )));
        }
        let steps = &mut recording.routine.steps;
        let uses_desktop = |step: &Step| step.app.is_some() || step.is("app_launch");
        if self.tools.broker.desks().status(chat).own
            && steps.iter().any(uses_desktop)
            && !steps.iter().any(|step| step.is("own_desk"))
        {
            steps.insert(0, Step::of("own_desk", &self.tools.all));
        }
        Ok(recording)
    }

    pub(super) fn with_source<T>(
        &self,
        name: &str,
        chat: &str,
        entries: &[Entry],
        params: &Params,
        work: impl FnOnce(Source) -> Result<T, String>,
    ) -> Result<T, Error> {
        let places = self
            .folders
            .places(self.store.chat(chat)?.workspace.as_ref())?;
        let tools = &self.tools.all;
        let secrets = self.chat_secrets.of(chat);
        let secrets = secrets.with_stand_ins(&self.store.secrets_of(chat)?);
        let mut entries = entries.to_vec();
        entries
            .iter_mut()
            .for_each(|it| secrets.restore_event(&mut it.event));
        work(Source {
            name,
            entries: &entries,
            secrets,
            params,
            taken: Vec::new(),
            places: &places,
            registry: tools,
        })
        .map_err(Error::Failed)
    }
}
