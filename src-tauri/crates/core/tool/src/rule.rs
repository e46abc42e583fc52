//! The rule syntax: reading it, writing it and saying it in plain words.

use std::{
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use serde::{Deserialize, Serialize};

use crate::{Host, Places, Rights, familiar, rule_names};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    pub allow: bool,
    pub pattern: Pattern,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pattern {
    Read(PathBuf),
    Write(PathBuf),
    Run {
        program: String,
        args: Vec<String>,
        /// A last `*`: further arguments may follow.
        more: bool,
        /// `+network` and `+full` grant more than a run inside the sandbox.
        rights: Rights,
    },
    Sandboxed,
    Host(Host),
    App(String),
    Screen,
    Clipboard,
    Sql(String),
    /// `sql(DATABASE) +read`: queries, but no writes.
    SqlRead(String),
    Mcp(String),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{rule}` is not a rule: {problem}")]
pub struct RuleError {
    rule: String,
    problem: String,
}

const FORMS: &str = "use read(PATH), write(PATH), run(PROGRAM ARG… [*]), sandboxed, \
    host(NAME[:PORT]), app(NAME), screen, clipboard, sql(DATABASE) or mcp(SERVER[/TOOL]).";

impl Pattern {
    /// In `app(…)`, it stands for whichever app the user has for a file.
    pub const OPENER: &str = "open";

    /// Reads a rule as a person or a model writes it: its path may be relative, or hold links.
    pub fn parse_in(text: &str, places: &Places) -> Result<Self, RuleError> {
        let mistake = |problem: String| RuleError {
            rule: text.to_owned(),
            problem,
        };
        let resolve = |path: &str| rule_names::path(path, places).map_err(mistake);
        let mut pattern = text.parse()?;
        match &mut pattern {
            Self::Read(path) | Self::Write(path) => *path = resolve(&path.to_string_lossy())?,
            // A connection's name holds none of these.
            Self::Sql(file) | Self::SqlRead(file) if file.contains(['.', '/', '\\']) => {
                *file = resolve(file)?.to_string_lossy().into_owned();
            }
            Self::Run { program, .. } if program.contains(std::path::is_separator) => {
                *program = resolve(program)?.to_string_lossy().into_owned();
            }
            Self::Run { program: name, .. }
            | Self::Host(Host { name, .. })
            | Self::App(name)
            | Self::Sql(name)
            | Self::SqlRead(name)
            | Self::Mcp(name) => rule_names::check_name(name).map_err(mistake)?,
            Self::Sandboxed | Self::Screen | Self::Clipboard => {}
        }
        Ok(pattern)
    }

    /// Why granting it deserves a second look.
    pub fn caution(&self, places: &Places) -> Option<String> {
        match self {
            Self::Read(path) | Self::Write(path) if places.home.starts_with(path) => {
                Some("This covers your whole home folder.".into())
            }
            Self::Run {
                rights: Rights::Full,
                ..
            } => Some(format!("{self} runs outside the sandbox.")),
            Self::Host(host)
                if !host.name.ends_with(|c: char| c.is_ascii_alphabetic())
                    || !host.name.contains('.') =>
            {
                Some(format!("{host} may be on your own computer or network."))
            }
            _ => None,
        }
    }
}

impl FromStr for Pattern {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        parse(text.trim()).map_err(|problem| RuleError {
            rule: text.to_owned(),
            problem: problem.to_owned(),
        })
    }
}

fn parse(text: &str) -> Result<Pattern, &'static str> {
    match text {
        "sandboxed" => return Ok(Pattern::Sandboxed),
        "screen" => return Ok(Pattern::Screen),
        "clipboard" => return Ok(Pattern::Clipboard),
        _ => {}
    }
    let (kind, rest) = text.split_once('(').ok_or(FORMS)?;
    let (inside, after) = rest
        .rsplit_once(')')
        .ok_or("its closing bracket is missing.")?;
    if inside.trim().is_empty() {
        return Err("its brackets are empty.");
    }
    match (kind, after.trim()) {
        ("run", "") => parse_run(inside, Rights::Sandboxed),
        ("run", "+network") => parse_run(inside, Rights::Network),
        ("run", "+full") => parse_run(inside, Rights::Full),
        ("run", _) => Err("only +network or +full may follow the bracket."),
        ("read", "") => Ok(Pattern::Read(inside.into())),
        ("write", "") => Ok(Pattern::Write(inside.into())),
        ("host", "") => Host::parse(inside.trim())
            .map(Pattern::Host)
            .ok_or("give a name and at most a port, as in host(example.com:8443)."),
        ("app", "") => Ok(Pattern::App(inside.trim().to_owned())),
        ("sql", "+read") => Ok(Pattern::SqlRead(inside.trim().to_owned())),
        ("sql", "") => Ok(Pattern::Sql(inside.trim().to_owned())),
        ("mcp", "") => Ok(Pattern::Mcp(inside.trim().to_owned())),
        _ => Err(FORMS),
    }
}

fn parse_run(inside: &str, rights: Rights) -> Result<Pattern, &'static str> {
    // Only a bare `*` is a wildcard. A quoted or escaped one is an argument.
    let (words, more) = match inside.trim().strip_suffix(" *") {
        Some(words) => (words, true),
        None => (inside, false),
    };
    let mut words = crate::split_command(words)
        .ok_or("a quote is not closed.")?
        .into_iter();
    let program = words
        .next()
        .filter(|program| !program.is_empty() && program != "*")
        .ok_or("name a program. For any command inside the sandbox, use `sandboxed`.")?;
    Ok(Pattern::Run {
        program,
        args: words.collect(),
        more,
        rights,
    })
}

fn command_text(program: &str, args: &[String]) -> String {
    let words = [program].into_iter().chain(args.iter().map(String::as_str));
    // With NUL allowed, quoting cannot fail.
    shlex::Quoter::new()
        .allow_nul(true)
        .join(words)
        .unwrap_or_default()
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(path) => write!(f, "read({})", path.display()),
            Self::Write(path) => write!(f, "write({})", path.display()),
            Self::Run {
                program,
                args,
                more,
                rights,
            } => {
                let more = if *more { " *" } else { "" };
                let rights = match rights {
                    Rights::Sandboxed | Rights::NoSandbox => "",
                    Rights::Network => " +network",
                    Rights::Full => " +full",
                };
                write!(f, "run({}{more}){rights}", command_text(program, args))
            }
            Self::Sandboxed => f.write_str("sandboxed"),
            Self::Host(host) => write!(f, "host({host})"),
            Self::App(name) => write!(f, "app({name})"),
            Self::Screen => f.write_str("screen"),
            Self::Clipboard => f.write_str("clipboard"),
            Self::SqlRead(database) => write!(f, "sql({database}) +read"),
            Self::Sql(database) => write!(f, "sql({database})"),
            Self::Mcp(name) => write!(f, "mcp({name})"),
        }
    }
}

impl Rule {
    pub fn allowing(pattern: Pattern) -> Self {
        Self {
            allow: true,
            pattern,
        }
    }

    /// "Read and change /home/me/notes and anything in it", or "Never …".
    pub fn words(&self) -> String {
        self.sentence(self.deed())
    }

    /// As [`Self::words`], for someone who does not program: "Read and change anything in Documents".
    pub fn brief(&self, home: Option<&Path>) -> String {
        let files = |path: &Path| match path.is_file() {
            true => familiar(path, home),
            false => format!("anything in {}", familiar(path, home)),
        };
        self.sentence(match &self.pattern {
            Pattern::Read(path) | Pattern::Write(path) => {
                format!("{} {}", self.file_verb(), files(path))
            }
            Pattern::Sandboxed => "run any command in the sandbox, without the network".into(),
            Pattern::Mcp(name) => match name.split_once('/') {
                Some((server, tool)) => format!("use the tool {tool} of {server}"),
                None => format!("use any tool of {name}"),
            },
            _ => self.deed(),
        })
    }

    fn file_verb(&self) -> &'static str {
        match (&self.pattern, self.allow) {
            (Pattern::Read(_), true) => "read",
            (Pattern::Read(_), false) => "read or change",
            (_, true) => "read and change",
            (_, false) => "change",
        }
    }

    fn sentence(&self, deed: String) -> String {
        if !self.allow {
            return format!("Never {deed}");
        }
        let mut letters = deed.chars();
        letters
            .next()
            .map(|first| first.to_ascii_uppercase())
            .into_iter()
            .chain(letters)
            .collect()
    }

    fn deed(&self) -> String {
        match &self.pattern {
            Pattern::Read(path) | Pattern::Write(path) => {
                format!("{} {} and anything in it", self.file_verb(), path.display())
            }
            Pattern::Run {
                program,
                args,
                more,
                rights,
            } => {
                let more = if *more || !self.allow {
                    " with any further arguments"
                } else {
                    ""
                };
                let rights = match rights {
                    Rights::Sandboxed | Rights::NoSandbox => "",
                    Rights::Network => ", with the network",
                    Rights::Full => ", with your full rights",
                };
                format!("run “{}”{more}{rights}", command_text(program, args))
            }
            Pattern::Sandboxed => "run any command inside the sandbox".into(),
            Pattern::Host(host) => format!("visit and use {host}"),
            Pattern::App(name) if name == Pattern::OPENER => "open files in your own apps".into(),
            Pattern::App(name) => format!("see and operate the app {name}"),
            Pattern::Screen => "capture the screen".into(),
            Pattern::Clipboard => "read and set the clipboard".into(),
            Pattern::SqlRead(database) => format!("query the database {database}"),
            Pattern::Sql(database) => format!("write to the database {database}"),
            Pattern::Mcp(name) => format!("use {name} over MCP"),
        }
    }
}
