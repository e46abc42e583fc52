//! A program of the user's own that a tool runs only to read something, and so without a question.

use std::{
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use deskhand_process::{Command, Confinement, Reach, Sandbox, Stdio, find_program, search_path};
use deskhand_tool::{PlanCx, ToolError, blocking, resolve_links};
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::{Commands, limits, plan::UNATTENDED};

/// Where there is a sandbox, the program writes only its scratch folder and has no network. That is
/// a second line: the tool must choose arguments with which it runs nothing else.
pub struct Looker {
    pub program: PathBuf,
    pub variables: Vec<(OsString, OsString)>,
    folder: PathBuf,
    sandbox: Option<(Sandbox, Confinement)>,
}

pub struct Seen {
    pub exit_code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
    /// It printed more than is kept, and was ended.
    pub is_cut: bool,
}

impl Commands {
    pub async fn looker(
        &self,
        name: &'static str,
        folder: &Path,
        cx: &PlanCx,
    ) -> Result<Looker, ToolError> {
        let (chat, sandbox) = (self.chat(cx.chat())?, self.sandbox().await.clone());
        let (places, folder) = (cx.places().clone(), folder.to_owned());
        blocking(move || {
            let program =
                find_program(name).map_err(|error| ToolError::unavailable(error.to_string()))?;
            let is_planted = [Ok(program.clone()), resolve_links(&program)]
                .into_iter()
                .flatten()
                .any(|path| path.starts_with(&places.workspace) && places.workspace != places.home);
            if is_planted {
                return Err(ToolError::denied(format!(
                    "Denied. {} lies in the workspace, so it is not run unasked. Use `exec`.",
                    program.display()
                )));
            }
            let mut confinement = Confinement::new(chat.scratch.path());
            // Each of these can lie in `/tmp` or `/run`, which are hidden.
            let near = [&places.home, &places.workspace, &folder].map(PathBuf::from);
            for path in env::split_paths(search_path()).chain(near) {
                let is_in_shared = |above: &&Path| {
                    above
                        .parent()
                        .is_some_and(|it| it == "/tmp" || it == "/run/media")
                };
                let real = resolve_links(&path).unwrap_or(path);
                confinement.grant(
                    real.ancestors().find(is_in_shared).unwrap_or(&real),
                    Reach::Read,
                );
            }
            (places.own.iter()).for_each(|own| confinement.limit(own, Reach::Hidden));
            let home = cfg!(unix).then(|| ("HOME".into(), places.home.into()));
            Ok(Looker {
                program,
                variables: home.into_iter().collect(),
                folder,
                sandbox: sandbox.ok().map(|sandbox| (sandbox, confinement)),
            })
        })
        .await
    }
}

impl Looker {
    pub async fn run(
        &self,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Seen, ToolError> {
        let mut command = Command::new(&self.program)
            .args(args)
            .current_dir(&self.folder)
            .envs(UNATTENDED)
            .envs(self.variables.clone())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some((sandbox, confinement)) = &self.sandbox {
            command = command.confined(sandbox, confinement.clone());
        }
        let failed = |error: &dyn std::error::Error| ToolError::failed(error.to_string());
        let mut child = command.spawn().await.map_err(|error| failed(&error))?;
        let watch = async {
            let (stdout, stderr) =
                tokio::join!(read(child.stdout.take()), read(child.stderr.take()));
            let is_cut = stdout.len() == GIT_OUTPUT;
            Ok(Seen {
                exit_code: match is_cut {
                    true => Some(0),
                    false => child.wait().await.map_err(|error| failed(&error))?.code(),
                },
                stderr: String::from_utf8_lossy(&stderr).trim().into(),
                stdout,
                is_cut,
            })
        };
        (tokio::time::timeout(limits::SEARCH_TIME, watch).await).map_err(|_| {
            ToolError::timed_out(format!(
                "{} did not finish in {} s. Narrow the request.",
                self.program.display(),
                limits::SEARCH_TIME.as_secs()
            ))
        })?
    }
}

const GIT_OUTPUT: usize = 8 << 20;

/// Closes the pipe at the limit, which ends a program that writes on.
async fn read(pipe: Option<impl AsyncRead + Unpin>) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        let _ = pipe.take(GIT_OUTPUT as u64).read_to_end(&mut bytes).await;
    }
    bytes
}
