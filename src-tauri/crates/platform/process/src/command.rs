//! Describing a child, and holding one.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
    process::{ExitStatus, Output, Stdio},
    sync::Arc,
};

use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::{ChildStderr, ChildStdin, ChildStdout},
};

use crate::{
    Confinement, Detached, Error, Sandbox, Watcher,
    environment::{self, Inherits},
    find_in,
    sandbox::{Enclosed, Launch, WorkFolder},
    search_path,
    tree::Tree,
};

/// A program to start with a clean environment and the user's `PATH`. Its stdio is null unless set.
#[derive(Debug)]
pub struct Command {
    program: OsString,
    args: Vec<OsString>,
    env: BTreeMap<OsString, OsString>,
    folder: Option<PathBuf>,
    inherits: Inherits,
    sandbox: Option<(Sandbox, Confinement)>,
    stdin: Stdio,
    stdout: Stdio,
    stderr: Stdio,
}

impl Command {
    /// `program` is a path, or a name to find on [`search_path`].
    pub fn new(program: impl Into<OsString>) -> Self {
        Self {
            program: program.into(),
            args: Vec::new(),
            env: BTreeMap::new(),
            folder: None,
            inherits: Inherits::Usual,
            sandbox: None,
            stdin: Stdio::null(),
            stdout: Stdio::null(),
            stderr: Stdio::null(),
        }
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args
            .extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.as_ref().into(), value.as_ref().into());
        self
    }

    pub fn envs(
        self,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        variables
            .into_iter()
            .fold(self, |command, (name, value)| command.env(name, value))
    }

    pub fn current_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Passes on the variables that lead to the display and the desktop bus.
    pub fn with_desktop(mut self) -> Self {
        self.inherits = Inherits::Desktop;
        self
    }

    /// Passes on only `PATH`, the home and the locale.
    pub fn bare(mut self) -> Self {
        self.inherits = Inherits::Bare;
        self
    }

    /// Runs it inside the sandbox, which needs supervision: such a command cannot be detached.
    pub fn confined(mut self, sandbox: &Sandbox, confinement: Confinement) -> Self {
        self.sandbox = Some((sandbox.clone(), confinement));
        self
    }

    /// Has a sandbox that sees writes tell `watcher` of each.
    pub fn watched(mut self, watcher: Arc<dyn Watcher>) -> Self {
        if let Some((_, confinement)) = &mut self.sandbox {
            confinement.watcher = Some(watcher);
        }
        self
    }

    pub fn stdin(mut self, stdin: impl Into<Stdio>) -> Self {
        self.stdin = stdin.into();
        self
    }

    pub fn stdout(mut self, stdout: impl Into<Stdio>) -> Self {
        self.stdout = stdout.into();
        self
    }

    pub fn stderr(mut self, stderr: impl Into<Stdio>) -> Self {
        self.stderr = stderr.into();
        self
    }

    /// Starts it under supervision.
    pub async fn spawn(self) -> Result<Child, Error> {
        let program = PathBuf::from(&self.program);
        let starting = tokio::task::spawn_blocking(|| {
            // Asking the login shell can take longer than reading a document does.
            match self.program == search_path::own_program() && self.sandbox.is_none() {
                true => self.spawn_on(&std::env::var_os("PATH").unwrap_or_default()),
                false => self.spawn_on(search_path::search_path()),
            }
        });
        starting.await.map_err(|error| Error::Start {
            program,
            source: error.into(),
        })?
    }

    /// Runs it to its end and collects what it printed, which must be known to be little. Dropping
    /// the future, as a timeout does, ends it.
    pub async fn output(self) -> Result<Output, Error> {
        let program = PathBuf::from(&self.program);
        let piped = self.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().await?;
        let (stdout, stderr) = (read_all(child.stdout.take()), read_all(child.stderr.take()));
        let status = async {
            let status = child.wait().await;
            // Whatever it left behind may hold the pipes open.
            child.kill().await;
            status
        };
        let (status, stdout, stderr) = tokio::try_join!(status, stdout, stderr)
            .map_err(|source| Error::Start { program, source })?;
        Ok(Output {
            status,
            stdout,
            stderr,
        })
    }

    /// Starts something that is the user's from now on, and outlives Deskhand. It gets the desktop's
    /// variables, and needs no runtime.
    pub fn detach(self) -> Result<Detached, Error> {
        let confined = self.sandbox.is_some();
        let (enclosed, program) = self.with_desktop().prepare(search_path::search_path())?;
        match confined {
            true => Err(io::Error::other("a sandboxed program cannot be detached")),
            false => Detached::start(enclosed.command),
        }
        .map_err(|source| Error::Start { program, source })
    }

    pub(crate) fn spawn_on(self, path: &OsStr) -> Result<Child, Error> {
        let (enclosed, program) = self.prepare(path)?;
        let mut tree = Tree::start(enclosed.command.into(), enclosed.restrict)
            .map_err(|source| Error::Start { program, source })?;
        Ok(Child {
            stdin: tree.process.stdin.take(),
            stdout: tree.process.stdout.take(),
            stderr: tree.process.stderr.take(),
            tree,
            _work_folder: enclosed.work_folder,
        })
    }

    fn prepare(self, path: &OsStr) -> Result<(Enclosed, PathBuf), Error> {
        let path = self.env.get(OsStr::new("PATH")).map_or(path, |own| own);
        let folder = self.folder.clone().or_else(|| env::current_dir().ok());
        let program = match &self.sandbox {
            // It may exist only inside, in the sandbox's own `/tmp`.
            Some(_) if Path::new(&self.program).is_absolute() => self.program.into(),
            _ => find_in(&self.program, path, &folder.unwrap_or_default())?,
        };
        let mut env: BTreeMap<_, _> = environment::inherited(self.inherits).collect();
        env.insert("PATH".into(), path.into());
        env.extend(self.env);
        let launch = Launch {
            program: program.clone(),
            args: self.args,
            env,
            folder: self.folder,
        };
        let mut enclosed = match &self.sandbox {
            None => launch.command().into(),
            Some((sandbox, confinement)) => {
                sandbox
                    .enclose(confinement, launch)
                    .map_err(|source| Error::Start {
                        program: program.clone(),
                        source,
                    })?
            }
        };
        enclosed
            .command
            .stdin(self.stdin)
            .stdout(self.stdout)
            .stderr(self.stderr);
        Ok((enclosed, program))
    }
}

async fn read_all(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(mut pipe) = pipe {
        pipe.read_to_end(&mut bytes).await?;
    }
    Ok(bytes)
}

/// A program and all that it starts. They end when this is dropped, or when Deskhand ends.
#[derive(Debug)]
pub struct Child {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    tree: Tree,
    _work_folder: Option<WorkFolder>,
}

impl Child {
    pub fn id(&self) -> u32 {
        self.tree.id()
    }

    /// Waits for the program itself; what it started may go on. Safe to cancel, and to repeat.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.tree.wait().await
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.tree.try_wait()
    }

    /// Ends the whole tree, politely for half a second, and returns once it is gone.
    pub async fn kill(&mut self) {
        self.tree.kill().await;
    }
}
