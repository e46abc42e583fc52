//! Exactly what one command will be and may do.

use std::{
    fs::File,
    io::{self, Seek, Write},
    sync::Arc,
};

use deskhand_process::Command;
use deskhand_tool::{
    CommandLine, Describe, Description, Effect, PlanCx, Rights, ToolError, blocking, lock,
    resolve_links, shortened,
};
use deskhand_undo::{Coverage, Undo};

use crate::{
    Commands, changes,
    commands::Chat,
    guard::{Blocked, Guard, Sentry},
    program::Invocation,
    request::{Language, Mode, Needs, Request, What},
};

/// Nobody can answer a prompt or page through output.
pub(crate) const UNATTENDED: [(&str, &str); 8] = [
    ("TERM", "dumb"),
    ("NO_COLOR", "1"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("PYTHONUNBUFFERED", "1"),
];

pub struct Plan {
    /// Completes "Run …".
    pub title: String,
    pub(crate) shown: String,
    pub(crate) mode: Mode,
    pub(crate) chat: Arc<Chat>,
    pub(crate) undo: Undo,
    pub(crate) guard: Arc<Guard>,
    invocation: Invocation,
    unshown: Vec<(String, String)>,
    pub(crate) coverage: Option<Coverage>,
}

impl Plan {
    pub async fn new(
        commands: &Commands,
        request: Request,
        cx: &PlanCx,
    ) -> Result<Self, ToolError> {
        let (chat, undo) = (commands.chat(cx.chat())?, commands.undo().clone());
        if let Mode::Background { .. } = request.mode {
            chat.background.check_room()?;
        }
        let (places, rules) = (cx.places().clone(), cx.permissions().standing()?.rules);
        let sandbox = commands.sandbox().await.clone();
        let layers = commands.layers(&places.workspace);
        blocking(move || {
            let new_guard = |needs: &Needs| {
                let (places, scratch) = (places.clone(), chat.scratch.path());
                Guard::new(
                    places,
                    needs,
                    &rules,
                    sandbox.clone(),
                    scratch,
                    layers.clone(),
                )
            };
            let mut needs = request.needs;
            let mut guard = new_guard(&needs)?;
            let language = match &request.what {
                What::Code { language, .. } => match language {
                    Language::Python => Some("Python code"),
                    Language::Ruby => Some("Ruby code"),
                    Language::Shell => None,
                },
                _ => None,
            };
            let shell = lock(&chat.shell).clone();
            let invocation = Invocation::new(request.what, &shell, &guard)?;
            // It could not even start without these, so they go into the same question.
            let hidden = [&invocation.program, &invocation.folder].map(|it| resolve_links(it).ok());
            let hidden = hidden.into_iter().flatten().filter(|path| {
                guard.hides(path)
                    && !places.workspace.starts_with(path)
                    && !places.home.starts_with(path)
            });
            let hidden: Vec<String> = hidden.map(|path| path.to_string_lossy().into()).collect();
            if !hidden.is_empty() {
                needs.read.extend(hidden);
                guard = new_guard(&needs)?;
            }
            let shown = invocation
                .texts
                .last()
                .map(|(_, text)| text.clone())
                .unwrap_or_default();
            Ok(Self {
                title: language.map_or_else(|| shortened(&shown, 80), String::from),
                coverage: changes::coverage(&undo, &guard, needs.irreversible),
                guard: Arc::new(guard),
                shown,
                mode: request.mode,
                chat,
                undo,
                invocation,
                unshown: Vec::new(),
            })
        })
        .await
    }

    /// For a variable that the description must not hold. The caller shows what it stands for.
    pub fn set_unshown(&mut self, name: String, value: String) {
        self.unshown.push((name, value));
    }

    pub(crate) fn is_sandboxed(&self) -> bool {
        matches!(self.guard.rights, Rights::Sandboxed | Rights::Network)
    }

    pub(crate) fn blocked(&self) -> Option<Blocked> {
        Blocked::new(&self.guard, &self.invocation.folder)
    }

    /// The command, the file in which the shell will leave its state, and the sandbox's sentry.
    pub(crate) fn prepare(&self) -> Result<(Command, Option<File>, Option<Sentry>), ToolError> {
        let folder = &self.invocation.folder;
        if !self.guard.outside(folder).is_dir() {
            // Not while planning: the command would then run in a folder that it was not meant for.
            lock(&self.chat.shell).folder = None;
            return Err(ToolError::not_found(format!(
                "Nothing was run: the folder {} is gone. The shell is now in the workspace.",
                folder.display()
            )));
        }
        let mut command = Command::new(&self.invocation.program)
            .args(&self.invocation.args)
            .current_dir(folder)
            .envs(UNATTENDED)
            .envs(self.invocation.variables.clone())
            .envs(self.unshown.clone());
        if cfg!(unix) {
            command = command
                .env("HOME", &self.guard.places.home)
                .env("PWD", folder);
        }
        let mut state = None;
        if let Some(text) = &self.invocation.input {
            let scratch = self.chat.scratch.path();
            let (input, copy) = input_file(text, scratch)
                .map_err(|error| ToolError::io("write to", scratch, &error))?;
            command = command.stdin(input);
            state = self.invocation.returns_state.then_some(copy);
        }
        Ok((
            self.guard.confine(command),
            state,
            Sentry::post(&self.guard),
        ))
    }
}

/// A file with no name, so that no other command can swap it.
fn input_file(text: &str, folder: &std::path::Path) -> io::Result<(File, File)> {
    let mut file = tempfile::tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok((file.try_clone()?, file))
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        let invocation = &self.invocation;
        let doing = |what: &str| match self.mode {
            Mode::Wait(_) => format!("Run {what}"),
            Mode::Background { .. } => format!("Start {what} in the background"),
        };
        let time = match &self.mode {
            Mode::Wait(limit) => format!("{} s", limit.as_secs_f64()),
            Mode::Background { .. } => "none".into(),
        };
        let run = Effect::Run {
            line: invocation.line.clone(),
            rights: self.guard.rights,
        };
        let mut description = Description::new(doing(&self.title))
            .effect(run)
            .path("Starts in", &invocation.folder)
            .detail("Time limit", time);
        // A program that its name does not tell matters as much as its arguments.
        description = match invocation.line {
            CommandLine::Program { name: None, .. } => {
                description.path("Program", &invocation.program)
            }
            _ => description.detail("Program", invocation.program.display()),
        };
        // The command itself stands below, whole.
        let is_its_text = self.title == shortened(&self.shown, 80);
        description.headline = is_its_text.then(|| doing("a command"));
        description.warnings.clone_from(&invocation.warnings);
        for (label, text) in invocation.texts.iter().rev() {
            description = description.text(*label, text);
        }
        changes::describe(
            self.coverage.as_ref(),
            &self.guard,
            self.guard.describe(description),
        )
    }
}
