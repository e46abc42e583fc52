//! Saving a chat as a routine, or as the repair of one.

use deskhand_config::read_text;
use deskhand_protocol::{Entry, Error, Event, Params, RoutineDraft, RunInfo, SavedRoutine};
use deskhand_tool::Gesture;

use super::{Routines, replaying::is_of, rights::secret_rule};
use crate::{
    Oracle, Progress, Prover, Recording, Repaired, Result, Routine, Secret, Source, Step,
    format::walk, record, repair, writer::Writer,
};

#[derive(Debug, Clone)]
pub struct Saving {
    pub name: String,
    pub chat: String,
    /// Each of these values becomes a parameter wherever the chat used it.
    pub params: Params,
    pub replace: bool,
    /// The model writes it, if one is set up.
    pub by_model: bool,
}

pub(super) enum Author<'a> {
    Recorder,
    Model,
    /// The chat's own model, which has written this text.
    Caller(&'a str),
}

/// At the cost of this chat.
pub(super) struct Consulting<'a>(pub &'a Routines, pub &'a str);

#[async_trait::async_trait]
impl Oracle for Consulting<'_> {
    async fn consult(&self, system: &str, messages: &[String]) -> Result<String, String> {
        Ok(self.0.host.consult(self.1, system, messages).await?)
    }

    fn release(&self, name: &str) {
        self.0.host.end_scripts(name);
    }
}

impl Routines {
    pub async fn draft(&self, chat: &str, params: &Params) -> Result<RoutineDraft> {
        let recording = self.recording("draft", chat, params).await?;
        if !self.host.has_model() {
            require_its_params(&recording)?;
        }
        Ok(RoutineDraft {
            steps: recording.routine.outline(),
            unsettled: recording.routine.unsettled(),
            has_writer: self.host.has_model(),
            suggested: recording.suggested,
            left_out: recording.left_out as u32,
        })
    }

    pub async fn save(&self, saving: &Saving) -> Result<SavedRoutine> {
        let Saving {
            name, chat, params, ..
        } = saving;
        if self.file(name)?.exists() && !saving.replace {
            return Err(Error::Usage(format!(
                "There is a routine {name} already. Choose another name, or delete that one."
            )));
        }
        let recording = self.recording(name, chat, params).await?;
        let author = match saving.by_model && self.host.has_model() {
            true => Author::Model,
            false => Author::Recorder,
        };
        let (routine, mut notes) = self.proved(chat, &recording, author).await?;
        notes.extend(
            self.keep(name, chat, &routine.text(), recording.secrets)
                .await?,
        );
        let routine = self.info(name, None)?;
        Ok(SavedRoutine { routine, notes })
    }

    /// Also gives what the user should know of how it came to be.
    pub(super) async fn proved(
        &self,
        chat: &str,
        recording: &Recording,
        author: Author<'_>,
    ) -> Result<(Routine, Vec<String>)> {
        let (session, registry) = (self.host.unrecorded(chat)?, self.host.tools()?);
        let (places, oracle) = (session.places.clone(), Consulting(self, chat));
        let prover = Prover::new(&registry, session, &oracle, &self.answers);
        let writer = Writer {
            recording,
            prover: &prover,
            registry: &registry,
            places: &places,
        };
        let draft = match (require_its_params(recording), &author) {
            (Err(error), Author::Recorder) => return Err(error),
            (Err(error), _) => Err(error.to_string()),
            (Ok(()), _) => prover.recorded(recording).await,
        };
        let flaw = match &draft {
            Ok(draft) => draft.unsettled().into_iter().next().map(|it| it.why),
            Err(why) => Some(why.clone()),
        };
        let mut notes = Vec::new();
        let routine = match author {
            Author::Caller(text) => writer.accept(text).await,
            Author::Recorder => draft,
            Author::Model => match writer.write(flaw.as_deref()).await {
                Ok(written) => written.map_or(draft, Ok),
                Err(why) => {
                    notes.push(format!("The assistant did not write a routine that passed the proof, so these are the chat's own steps. {why}"));
                    draft.map_err(|own| {
                        format!("{own} Nor did the assistant write one that does: {why}")
                    })
                }
            },
        };
        let mut routine =
            routine.map_err(|why| Error::Failed(format!("The routine was not saved. {why}")))?;
        let mut uses_desktop = false;
        walk(&routine.steps, &mut |_, step| {
            uses_desktop |= step.app.is_some() || step.does(Gesture::Launch)
        });
        let own_desk = Step::of("own_desk", &registry);
        if self.host.has_own_desk(chat)
            && uses_desktop
            && !routine.steps.iter().any(|step| step.tool == own_desk.tool)
        {
            routine.steps.insert(0, own_desk);
        }
        Ok((routine, notes))
    }

    /// Gives what the user must still do.
    pub(super) async fn keep(
        &self,
        name: &str,
        chat: &str,
        text: &str,
        secrets: Vec<Secret>,
    ) -> Result<Vec<String>> {
        let workspace = self.chats.chat(chat)?.workspace;
        deskhand_tool::lock(&self.answers).clear();
        if !self.checked(name, text)?.exists() {
            // Its file may have been removed by hand, and its grants are not this one's.
            self.store.forget(name)?;
            self.store.set_workspace(name, workspace.as_ref())?;
        }
        self.write(name, text)?;
        let mut notes = Vec::new();
        for secret in secrets {
            let entry = &secret.entry;
            // The user let it go there in the chat.
            let rules = secret.places.iter().map(|place| secret_rule(entry, place));
            self.changed(self.store.grant(name, &Vec::from_iter(rules)))?;
            let Some(value) = secret.value else {
                notes.push(format!(
                    "The password is not in the file, and the chat no longer has it. Give it with `deskhand secrets set {entry}`, or in {}.",
                    self.host.secret_variable(entry)
                ));
                continue;
            };
            notes.push(match self.host.save_secret(entry, value).await {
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
    ) -> Result<Recording> {
        if self.store.exists()
            && let Some(run) = self.store.latest_run_in(chat)?
            && self.was_started_by_the_user(&run)
        {
            return Err(Error::usage(
                "This chat began as a run of a routine. Ask in it to have that routine repaired.",
            ));
        }
        self.host.recall_secrets(chat).await?;
        // What the user undid was a dead end.
        let mut undone = self.host.changes(chat).await?;
        undone.retain(|turn| !turn.files.is_empty() && turn.files.iter().all(|file| file.undone));
        let mut entries = self.chats.entries(chat, 0)?;
        entries.retain(|entry| {
            matches!(entry.event, Event::UserMessage { .. })
                || undone.iter().all(|turn| turn.turn != entry.turn)
        });
        self.with_source(name, chat, entries, params, |it| record(&it))
    }

    /// The run's routine, with what was done since it stopped in the place of that step.
    pub(super) fn repaired(&self, run: &RunInfo, progress: &Progress) -> Result<Repaired> {
        let (name, chat, params) = (&run.routine, &run.chat, &Params::new());
        let (routine, mut entries) = (self.load(name)?, self.chats.entries(chat, 0)?);
        let text = read_text(&self.existing(name)?).map_err(Error::Failed)?;
        let is_before = |entry: &Entry| entry.turn < run.turn || is_of(run, entry);
        entries.drain(..entries.iter().rposition(is_before).map_or(0, |at| at + 1));
        let work = |source: Source| repair((&routine, &text), progress, source);
        self.with_source(name, chat, entries, params, work)
    }

    fn with_source<T>(
        &self,
        name: &str,
        chat: &str,
        mut entries: Vec<Entry>,
        params: &Params,
        work: impl FnOnce(Source) -> Result<T, String>,
    ) -> Result<T> {
        let workspace = self.chats.chat(chat)?.workspace;
        let (places, tools) = (self.host.places(workspace.as_ref())?, self.host.tools()?);
        let secrets = self.host.chat_secrets(chat);
        let secrets = secrets.with_stand_ins(&self.chats.secrets_of(chat)?);
        for entry in &mut entries {
            secrets.restore_event(&mut entry.event);
        }
        work(Source {
            name,
            entries: &entries,
            secrets,
            params,
            taken: Vec::new(),
            places: &places,
            registry: &tools,
        })
        .map_err(Error::Failed)
    }
}

fn require_its_params(recording: &Recording) -> Result<()> {
    if let Some(name) = recording.unused.first() {
        let quoted = |(_, value): &(String, String)| format!("“{value}”");
        let choices = match Vec::from_iter(recording.suggested.iter().map(quoted)) {
            choices if choices.is_empty() => String::new(),
            choices => format!(" They have {}.", choices.join(", ")),
        };
        return Err(Error::Usage(format!(
            "No step has the value “{}”, so it cannot become `{name}`. Give it exactly as the steps have it.{choices}",
            recording.chat.params.get(name).map_or("", String::as_str)
        )));
    }
    Ok(())
}
