//! From a request to the program that runs, and the line that rules are matched against.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use deskhand_process::{find_in, find_program, search_path};
use deskhand_tool::{CommandLine, ToolError, resolve_links, shortened, size};

use crate::{
    guard::Guard,
    limits,
    request::{Language, What},
    shell_state::{self, ShellState},
    text::{commands_in, git_warnings, plain_words, quoted},
};

/// Words that only the shell can carry out, even where a program has the same name.
const SHELL_OWN: &str = ". : alias bg bind break builtin caller case cd command compgen complete \
    continue coproc declare dirs disown do done elif else enable esac eval exec exit export fc fg \
    fi for function getopts hash help history if in jobs let local logout mapfile popd pushd read \
    readarray readonly return select set shift shopt source suspend then time times trap type \
    typeset ulimit umask unalias unset until wait while";

/// Reads the code from its input, and prints at once and in order.
const RUBY: &str =
    r#"$stdout.sync = true; $0 = "eval"; eval($stdin.read, TOPLEVEL_BINDING, "eval")"#;

pub(crate) struct Invocation {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub variables: Vec<(&'static str, String)>,
    pub input: Option<String>,
    /// The input comes back with the shell's new state.
    pub returns_state: bool,
    pub folder: PathBuf,
    pub line: CommandLine,
    /// Labelled texts for the dialog; the last is the command or the code.
    pub texts: Vec<(&'static str, String)>,
    pub warnings: Vec<String>,
}

impl Invocation {
    pub fn new(what: What, shell: &ShellState, guard: &Guard) -> Result<Self, ToolError> {
        let workspace = &guard.places.workspace;
        match what {
            What::Program {
                command,
                args,
                folder,
                variables,
            } => {
                check(&command, "command")?;
                if args.iter().any(|arg| arg.contains('\0')) {
                    return Err(ToolError::invalid(
                        "An argument holds a NUL character. Remove it.",
                    ));
                }
                let folder = folder.as_ref().unwrap_or(workspace);
                let mut program = Self::of_program(&command, args, folder, guard)?;
                if !variables.is_empty() {
                    let set = variables
                        .iter()
                        .map(|(name, value)| format!("{name}={}", quoted(value)));
                    program
                        .texts
                        .insert(0, ("Variables", set.collect::<Vec<_>>().join("\n")));
                }
                Ok(Self {
                    variables,
                    ..program
                })
            }
            What::Shell(text) => {
                check(&text, "command")?;
                let folder = shell.folder.as_ref().unwrap_or(workspace);
                let plain = plain_words(&text).and_then(|words| {
                    let (name, args) = words.split_first()?;
                    let own = SHELL_OWN.split(' ').any(|own| own == name);
                    (!own && shell.leaves_alone(name)).then_some(())?;
                    Self::of_program(name, args.to_vec(), folder, guard).ok()
                });
                match plain {
                    Some(plain) => Ok(Self {
                        texts: vec![("Command", text)],
                        ..plain
                    }),
                    None => Ok(Self {
                        returns_state: true,
                        ..Self::of_script(text, &shell.earlier, folder)?
                    }),
                }
            }
            What::Code { language, code } => {
                check(&code, "code")?;
                let (program, args): (_, &[&str]) = match language {
                    Language::Shell => return Self::of_script(code, "", workspace),
                    Language::Python => (python(workspace), &["-X", "utf8", "-"]),
                    Language::Ruby => (find_program("ruby"), &["-E", "UTF-8", "-e", RUBY]),
                };
                Ok(Self {
                    program: program.map_err(|error| ToolError::unavailable(error.to_string()))?,
                    args: args.iter().map(OsString::from).collect(),
                    variables: Vec::new(),
                    input: Some(code.clone()),
                    returns_state: false,
                    folder: workspace.clone(),
                    line: CommandLine::Script(code.clone()),
                    texts: vec![("Code", code)],
                    warnings: Vec::new(),
                })
            }
        }
    }

    /// No shell takes part, so nothing that was set in one can come between the rule and the run.
    fn of_program(
        command: &str,
        args: Vec<String>,
        folder: &Path,
        guard: &Guard,
    ) -> Result<Self, ToolError> {
        let found = match command.contains(std::path::is_separator) {
            true => {
                let path = match Path::new(command).strip_prefix("~") {
                    Ok(rest) => guard.places.home.join(rest),
                    Err(_) => folder.join(command).components().collect(),
                };
                let outside = guard.outside(&path);
                find_program(&outside).map(|found| if outside == path { found } else { path })
            }
            false => find_in(command, search_path(), folder),
        };
        let found = found.map_err(|error| {
            let advice = match command.contains(' ') {
                true => " Give the program alone and its arguments in `args`, or use `shell`.",
                false => "",
            };
            ToolError::not_found(format!("{error}{advice}"))
        })?;
        let (program, path, name) = identify(found, guard);
        let words: Vec<String> = [command.to_owned()]
            .into_iter()
            .chain(args.clone())
            .collect();
        let typed: Vec<String> = words.iter().map(|word| quoted(word)).collect();
        Ok(Self {
            program,
            args: args.iter().map(OsString::from).collect(),
            variables: Vec::new(),
            input: None,
            returns_state: false,
            folder: folder.into(),
            line: CommandLine::Program { path, name, args },
            texts: vec![("Command", typed.join(" "))],
            warnings: git_warnings(vec![words], folder),
        })
    }

    fn of_script(text: String, earlier: &str, folder: &Path) -> Result<Self, ToolError> {
        let mut texts = vec![("Command", text.clone())];
        if !earlier.is_empty() {
            texts.insert(0, ("Set earlier in this shell", earlier.trim_end().into()));
        }
        let args = [
            "--noprofile",
            "--norc",
            "-c",
            &shell_state::script(),
            "bash",
        ];
        Ok(Self {
            program: bash()?,
            args: args.map(OsString::from).into(),
            variables: Vec::new(),
            input: Some(format!("{earlier}\0{text}\0")),
            returns_state: false,
            folder: folder.into(),
            warnings: git_warnings(commands_in(&text), folder),
            line: CommandLine::Script(text),
            texts,
        })
    }
}

/// What to start, the path that rules see, and the bare name if that is the user's own program.
fn identify(found: PathBuf, guard: &Guard) -> (PathBuf, PathBuf, Option<String>) {
    let real = |path: &Path| resolve_links(path).unwrap_or_else(|_| path.into());
    let entry = |path: &Path| match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real(folder).join(name),
        _ => path.into(),
    };
    let (link, target) = (entry(&found), real(&found));
    if guard.can_write(&link) {
        // A command could have made this link, and some programs go by the name that they run as.
        let path = if guard.can_write(&target) {
            target
        } else {
            link
        };
        return (found, path, None);
    }
    let name = if cfg!(windows) {
        found.file_stem()
    } else {
        found.file_name()
    };
    let name = name.and_then(|name| name.to_str()).map(String::from);
    let name = name.filter(|name| {
        !guard.can_write(&target) && find_program(name).is_ok_and(|own| real(&own) == target)
    });
    // Not through a folder that is a link, which could be changed after the answer.
    let program = if found.ancestors().any(|above| guard.can_write(above)) {
        link
    } else {
        found
    };
    (program, target, name)
}

fn check(text: &str, parameter: &str) -> Result<(), ToolError> {
    if text.len() as u64 > limits::WRITE_BYTES {
        let most = size(limits::WRITE_BYTES);
        return Err(ToolError::over_limit(format!(
            "`{parameter}` is longer than {most}. Split it up."
        )));
    }
    if text.trim().is_empty() || text.contains('\0') {
        let text = shortened(text, 40).replace('\0', "␀");
        return Err(ToolError::invalid(format!(
            "`{parameter}` (“{text}”) is empty or holds a NUL character. Give something to run."
        )));
    }
    Ok(())
}

/// The workspace's virtual environment, if it has one.
pub fn python(workspace: &Path) -> Result<PathBuf, deskhand_process::Error> {
    let (own, names) = match cfg!(windows) {
        true => (".venv/Scripts/python.exe", ["python", "py"]),
        false => (".venv/bin/python", ["python3", "python"]),
    };
    // Where Python is not on the PATH, Windows puts a link to its shop there.
    let is_shop = |found: PathBuf| found.parent().is_some_and(|it| it.ends_with("WindowsApps"));
    let names = match cfg!(windows) && find_program(names[0]).is_ok_and(is_shop) {
        true => [names[1], names[0]],
        false => names,
    };
    find_program(workspace.join(own))
        .or_else(|_| find_program(names[0]))
        .or_else(|error| find_program(names[1]).map_err(|_| error))
}

fn bash() -> Result<PathBuf, ToolError> {
    if cfg!(windows) {
        // The `bash` on the PATH starts WSL, which has other files and programs.
        let git = find_program("git").ok();
        let beside_git = git.iter().flat_map(|git| git.ancestors().skip(2).take(2));
        let mut candidates = beside_git.map(|folder| folder.join("bin").join("bash.exe"));
        return (candidates.find(|bash| bash.is_file())).ok_or_else(|| {
            ToolError::unavailable("The shell needs bash. Install Git for Windows.")
        });
    }
    find_program("bash").map_err(|error| ToolError::unavailable(error.to_string()))
}

pub fn why_no_bash() -> Option<String> {
    // The usual case, without waiting for the login shell.
    let usual = Path::new("/bin/bash").exists();
    (!usual).then(bash)?.err().map(|error| error.message)
}
