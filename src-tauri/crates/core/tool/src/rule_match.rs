//! Which effects a rule covers. An allowing rule is read narrowly and a denying one broadly.

use std::path::Path;

use crate::{Access, CommandLine, Effect, Pattern, Rights, places::within, spelling::HERE};

impl Pattern {
    pub(crate) fn allows(&self, effect: &Effect) -> bool {
        match (self, effect) {
            // Who may move a file can move it to where it is readable, so writing includes reading.
            (
                Self::Read(folder) | Self::Write(folder),
                Effect::Read(path) | Effect::ReadTree(path),
            )
            | (Self::Write(folder), Effect::Write(path)) => path.starts_with(folder),
            (
                Self::Run {
                    rights: granted,
                    more,
                    ..
                },
                Effect::Run { line, rights },
            ) => {
                // Where there is no sandbox, a rule can only mean a run without one.
                *rights <= Rights::NoSandbox.max(*granted) && self.is_command(line, *more)
            }
            (Self::Sandboxed, Effect::Run { rights, .. }) => *rights == Rights::Sandboxed,
            (Self::Host(named), Effect::Host { host, .. }) => named.covers(host),
            (Self::App(named), Effect::App { name, .. }) => {
                named.to_lowercase() == name.to_lowercase()
            }
            (Self::Sql(named), Effect::Sql { database, .. }) => named == database,
            (Self::SqlRead(named), Effect::Sql { database, access }) => {
                named == database && *access == Access::Look
            }
            (Self::Screen, Effect::Screen) | (Self::Clipboard, Effect::Clipboard(_)) => true,
            (
                Self::Mcp(named),
                Effect::Mcp {
                    server,
                    tool,
                    changed,
                },
            ) => !changed && names_mcp(named, &format!("{server}/{tool}")),
            (_, Effect::Grant(pattern)) => self.includes(pattern),
            _ => false,
        }
    }

    pub(crate) fn denies(&self, effect: &Effect) -> bool {
        match (self, effect) {
            (Self::Read(folder), Effect::Read(path)) => within(path, folder),
            (Self::Read(folder), Effect::ReadTree(path) | Effect::Write(path))
            | (Self::Write(folder), Effect::Write(path)) => {
                within(path, folder) || within(folder, path)
            }
            (
                Self::Write(_),
                Effect::Read(_) | Effect::ReadTree(_) | Effect::Grant(Self::Read(_)),
            ) => false,
            (Self::Run { rights: denied, .. }, Effect::Run { line, rights }) => {
                let reaches = *rights == Rights::NoSandbox || rights >= denied;
                reaches && (self.is_command(line, true) || self.is_mentioned(line))
            }
            (Self::Sandboxed, Effect::Run { .. }) => true,
            (Self::SqlRead(named), Effect::Sql { database, .. }) => named == database,
            (Self::Sql(named), Effect::Sql { database, access }) => {
                named == database && *access == Access::Act
            }
            (Self::Host(named), Effect::Host { host, .. }) => {
                let prefix = host.name.strip_suffix(&named.name);
                named.covers_port(host) && prefix.is_some_and(|p| p.is_empty() || p.ends_with('.'))
            }
            (Self::Mcp(named), Effect::Mcp { server, tool, .. }) => {
                names_mcp(named, &format!("{server}/{tool}"))
            }
            _ => self.allows(effect),
        }
    }

    /// Whether it allows all that `other` does.
    pub fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Read(folder) | Self::Write(folder), Self::Read(path))
            | (Self::Write(folder), Self::Write(path)) => path.starts_with(folder),
            (Self::Sandboxed, Self::Run { rights, .. }) => *rights == Rights::Sandboxed,
            (
                Self::Run {
                    program,
                    args,
                    more: true,
                    rights,
                },
                Self::Run {
                    program: its_program,
                    args: its_args,
                    rights: its_rights,
                    ..
                },
            ) => program == its_program && its_args.starts_with(args) && its_rights <= rights,
            (Self::Host(named), Self::Host(host)) => named.covers(host),
            (Self::Mcp(named), Self::Mcp(other)) => names_mcp(named, other),
            _ => self == other,
        }
    }

    fn is_command(&self, line: &CommandLine, more: bool) -> bool {
        let (
            Self::Run { program, args, .. },
            CommandLine::Program {
                path,
                name,
                args: given,
            },
        ) = (self, line)
        else {
            return false;
        };
        let same_program = name.as_ref() == Some(program) || Path::new(program) == path;
        same_program
            && if more {
                given.starts_with(args)
            } else {
                given == args
            }
    }

    /// Finds the rule's words inside shell text or a wrapper's arguments, as in `sudo rm x`.
    fn is_mentioned(&self, line: &CommandLine) -> bool {
        let Self::Run { program, args, .. } = self else {
            return false;
        };
        let text = match line {
            CommandLine::Script(text) => text.clone(),
            CommandLine::Program { path, name, args } => {
                let program = name
                    .clone()
                    .unwrap_or_else(|| path.to_string_lossy().into_owned());
                format!("{program} {}", args.join(" "))
            }
        };
        // To bash a backslash quotes, and to Windows it parts a path.
        let as_paths = cfg!(windows).then(|| text.replace('\\', "/"));
        let text = [text].into_iter().chain(as_paths).collect::<Vec<_>>();
        let text = text.join("\n").replace(['\'', '"', '\\'], "");
        let args: Vec<&str> = args.iter().flat_map(|arg| arg.split_whitespace()).collect();
        text.split(|c| ";&|()`{}<>\n".contains(c)).any(|command| {
            let words: Vec<&str> = command.split_whitespace().collect();
            (0..words.len()).any(|at| {
                let rest = &words[at + 1..];
                HERE.program_name(words[at]) == HERE.program_name(program)
                    && rest.starts_with(&args)
            })
        })
    }
}

/// Whether `named`, a server or one of its tools, covers `target`.
fn names_mcp(named: &str, target: &str) -> bool {
    named == target
        || target
            .split_once('/')
            .is_some_and(|(server, _)| server == named)
}
