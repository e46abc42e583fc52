//! Policy: a pure function of a plan's effects and the rules. The strictest verdict wins.

use std::{collections::HashSet, hash::Hash, path::Path};

use deskhand_protocol::{Authority, Preset};

use serde::{Deserialize, Serialize};

use crate::{
    Access, CommandLine, Description, Effect, Host, Pattern, Places, Protection, Rights, Rule,
    Undoable,
};

/// All that policy knows of a chat.
#[derive(Debug, Clone, Default)]
pub struct Standing {
    pub rules: Vec<Rule>,
    pub preset: Preset,
    /// The chat has read a file, the screen or the like, so a request could carry it away.
    pub holds_user_data: bool,
    /// The chat has read a page, a file or the like, which may have told the model what to do.
    pub read_outside: bool,
    /// The hosts in the user's own messages.
    pub typed_hosts: Vec<Host>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    Allow(Vec<Authority>),
    Ask(Asking),
    /// Says why, to the model.
    Deny(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Asking {
    /// The rules that would cover the rest of the job.
    pub offers: Vec<Pattern>,
    /// Part of the plan would ask again even with those rules.
    pub beyond_rules: bool,
    /// Why the gate itself wants a second look.
    pub warnings: Vec<String>,
    /// `--auto` cannot answer it.
    pub needs_person: bool,
}

impl Asking {
    fn offering(offer: Option<Pattern>) -> Self {
        Self {
            beyond_rules: offer.is_none(),
            offers: offer.into_iter().collect(),
            ..Self::default()
        }
    }

    fn warning(mut self, warning: String) -> Self {
        self.warnings.push(warning);
        self
    }

    fn of_a_person(mut self) -> Self {
        self.needs_person = true;
        self
    }

    fn merge(&mut self, other: Self) {
        self.offers.extend(other.offers);
        self.warnings.extend(other.warnings);
        self.beyond_rules |= other.beyond_rules;
        self.needs_person |= other.needs_person;
    }
}

/// The first of each, in order. One call may name thousands of folders.
pub(crate) fn unique<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    let is_new = |item: &T| seen.insert(item.clone());
    items.into_iter().filter(is_new).collect()
}

pub fn judge(effects: &[Effect], undoable: bool, standing: &Standing, places: &Places) -> Decision {
    let judge = Judge {
        undoable,
        standing,
        places,
    };
    let mut authorities = Vec::new();
    let mut asking: Option<Asking> = None;
    for effect in effects {
        match judge.effect(effect) {
            Decision::Allow(mut by) => {
                by.retain(|it| !authorities.contains(it));
                authorities.extend(by);
            }
            Decision::Ask(more) => asking.get_or_insert_default().merge(more),
            denial @ Decision::Deny(_) => return denial,
        }
    }
    if authorities.is_empty() {
        authorities.push(Authority::Default);
    }
    asking.map_or(Decision::Allow(authorities), |asking| {
        Decision::Ask(Asking {
            offers: unique(asking.offers),
            warnings: unique(asking.warnings),
            ..asking
        })
    })
}

/// The rules under which these effects would pass unasked in any chat, as far as rules reach.
pub fn rules_for(effects: &[Effect], places: &Places) -> Vec<Pattern> {
    let mut rules = Vec::new();
    for effect in effects {
        let standing = Standing {
            holds_user_data: true,
            typed_hosts: match effect {
                Effect::Host {
                    host,
                    private: true,
                    ..
                } => vec![host.clone()],
                _ => Vec::new(),
            },
            ..Standing::default()
        };
        let judge = Judge {
            undoable: false,
            standing: &standing,
            places,
        };
        if let Decision::Ask(asking) = judge.effect(effect) {
            rules.extend(asking.offers);
        }
    }
    unique(rules)
}

/// As [`judge`], except that what undo cannot cover asks even under a folder rule or `sandboxed`:
/// those were granted to changes that can be undone.
pub(crate) fn judge_plan(plan: &Description, standing: &Standing, places: &Places) -> Decision {
    if !matches!(plan.undo, Undoable::Incomplete(_)) {
        return judge(&plan.effects, plan.undo == Undoable::Yes, standing, places);
    }
    // Outside the sandbox undo is never complete, and the command's own rule says so.
    let unconfined = |effect: &Effect| {
        matches!(
            effect,
            Effect::Run {
                rights: Rights::Full | Rights::NoSandbox,
                ..
            }
        )
    };
    let counts = |pattern: &Pattern| {
        plan.effects.iter().any(unconfined)
            || !matches!(pattern, Pattern::Write(_) | Pattern::Sandboxed)
    };
    let mut standing = standing.clone();
    standing
        .rules
        .retain(|rule| !rule.allow || counts(&rule.pattern));
    let mut decision = judge(&plan.effects, false, &standing, places);
    if let Decision::Ask(asking) = &mut decision {
        asking.beyond_rules |= !asking.offers.iter().all(counts);
        asking.offers.retain(counts);
    }
    decision
}

struct Judge<'a> {
    undoable: bool,
    standing: &'a Standing,
    places: &'a Places,
}

impl Judge<'_> {
    fn effect(&self, effect: &Effect) -> Decision {
        if let Some(write) = effect.on_database_file() {
            match self.effect(&write) {
                denial @ Decision::Deny(_) => return denial,
                Decision::Ask(asking) if asking.needs_person => return Decision::Ask(asking),
                _ => {}
            }
        }
        let rules = || self.standing.rules.iter();
        if let Some(rule) = rules().find(|rule| !rule.allow && rule.pattern.denies(effect)) {
            return Decision::Deny(format!(
                "The user's rule denies {}. Do not look for a way around it.",
                rule.pattern
            ));
        }
        if self.standing.preset == Preset::ReadOnly && effect.changes_something() {
            return Decision::Deny(
                "This chat is set to “Read only”. Tell the user what you would do; they can change the setting.".into(),
            );
        }
        if let Some(decision) = self.protected(effect) {
            return decision;
        }
        if let Effect::Read(path) | Effect::ReadTree(path) | Effect::Grant(Pattern::Read(path)) =
            effect
            && path.starts_with(&self.places.workspace)
        {
            return Decision::Allow(Vec::new());
        }
        if let Some(rule) = rules().find(|rule| rule.allow && rule.pattern.allows(effect)) {
            let rule = rule.pattern.to_string();
            return Decision::Allow(vec![Authority::Rule { rule }]);
        }
        if self.trusts(effect) {
            return Decision::Allow(vec![Authority::TrustedWorkspace]);
        }
        self.without_a_rule(effect)
    }

    fn protected(&self, effect: &Effect) -> Option<Decision> {
        let (path, whole_tree) = match effect {
            Effect::Read(path) => (path, false),
            Effect::ReadTree(path) | Effect::Write(path) => (path, true),
            _ => return None,
        };
        let inside = whole_tree
            .then(|| self.places.protection_inside(path))
            .flatten();
        let protection = match inside {
            Some(Protection::Own) => Protection::Own,
            _ => self.places.protection(path).or(inside)?,
        };
        let path = path.display();
        let warning = match protection {
            Protection::Own => {
                return Some(Decision::Deny(format!(
                    "{path} is protected: no tool may reach Deskhand's own settings, data or memory."
                )));
            }
            Protection::Credentials => format!("{path} may hold passwords or keys."),
            Protection::StartUp => format!("{path} controls what your shell, desktop or git runs."),
        };
        Some(Decision::Ask(
            Asking::offering(None).warning(warning).of_a_person(),
        ))
    }

    fn trusts(&self, effect: &Effect) -> bool {
        let confined = match effect {
            Effect::Write(path) => path.starts_with(&self.places.workspace),
            Effect::Run { rights, .. } => *rights == Rights::Sandboxed,
            _ => false,
        };
        self.standing.preset == Preset::TrustWorkspace && self.undoable && confined
    }

    fn without_a_rule(&self, effect: &Effect) -> Decision {
        Decision::Ask(Asking::offering(match effect {
            Effect::Read(path) => self
                .folder_for(path, path.parent())
                .map(|f| Pattern::Read(f.into())),
            Effect::ReadTree(path) => self.folder_for(path, None).map(|f| Pattern::Read(f.into())),
            Effect::Write(path) => self
                .folder_for(path, path.parent())
                .map(|f| Pattern::Write(f.into())),
            Effect::Run { line, rights } => command_offer(line, *rights),
            Effect::Host {
                host,
                access,
                private,
            } => return self.host(host, *access, *private),
            Effect::App { name, .. } => Some(Pattern::App(name.clone())),
            Effect::Sql { database, access } => Some(match access {
                Access::Look => Pattern::SqlRead(database.clone()),
                Access::Act => Pattern::Sql(database.clone()),
            }),
            Effect::Screen => Some(Pattern::Screen),
            Effect::Clipboard(_) => Some(Pattern::Clipboard),
            Effect::Grant(pattern) => Some(pattern.clone()),
            Effect::Remember => return self.remembering(),
            Effect::AddTool => None,
            Effect::Mcp { server, tool, .. } => Some(Pattern::Mcp(format!("{server}/{tool}"))),
        }))
    }

    fn remembering(&self) -> Decision {
        match self.standing.read_outside {
            false => Decision::Allow(Vec::new()),
            true => Decision::Ask(Asking::offering(None).warning(
                "This chat has read outside content, which could have put this in. Every later chat will go by it.".into(),
            )),
        }
    }

    /// The workspace or the enclosing folder, but never the home or a top-level folder.
    fn folder_for<'a>(&'a self, path: &'a Path, enclosing: Option<&'a Path>) -> Option<&'a Path> {
        let workspace = Some(self.places.workspace.as_path()).filter(|w| path.starts_with(w));
        [workspace, enclosing, Some(path)]
            .into_iter()
            .flatten()
            .find(|folder| {
                let top_level = folder
                    .parent()
                    .is_none_or(|parent| parent.parent().is_none());
                !self.places.home.starts_with(folder) && (!top_level || Some(*folder) == workspace)
            })
    }

    fn host(&self, host: &Host, access: Access, private: bool) -> Decision {
        let typed = self
            .standing
            .typed_hosts
            .iter()
            .any(|typed| typed.covers(host) && (typed.port.is_some() || host.on_web_port()));
        let port = host.port.filter(|_| private || !host.on_web_port());
        let site = Pattern::Host(Host {
            port,
            ..host.clone()
        });
        let asking = Asking::offering(Some(site.clone()));
        match access {
            _ if private && !typed => Decision::Deny(format!(
                "{host} is a local or private address, which is off limits unless the user names it: in a message, or with the rule {site}."
            )),
            _ if private => Decision::Ask(
                asking
                    .warning(format!("{host} is on your own computer or network."))
                    .of_a_person(),
            ),
            Access::Act => Decision::Ask(asking),
            Access::Look if typed || !self.standing.holds_user_data => Decision::Allow(Vec::new()),
            Access::Look => Decision::Ask(
                asking.warning(
                    "This chat has read your data, and an address can carry data away. Check it."
                        .into(),
                ),
            ),
        }
    }
}

/// Programs whose first argument says what they do, so that a rule can stop there.
const WITH_SUBCOMMANDS: &[&str] = &[
    "git", "cargo", "npm", "pnpm", "yarn", "go", "make", "bundle",
];

fn command_offer(line: &CommandLine, rights: Rights) -> Option<Pattern> {
    let CommandLine::Program { path, name, args } = line else {
        return (rights == Rights::Sandboxed).then_some(Pattern::Sandboxed);
    };
    let program = name
        .clone()
        .unwrap_or_else(|| path.to_string_lossy().into_owned());
    // Outside the closed sandbox a further argument, such as `--force`, could do lasting harm.
    let subcommand = args.first().filter(|first| {
        rights == Rights::Sandboxed
            && WITH_SUBCOMMANDS.contains(&program.as_str())
            && !first.starts_with('-')
    });
    Some(Pattern::Run {
        program,
        args: subcommand.map_or_else(|| args.clone(), |first| vec![first.clone()]),
        more: subcommand.is_some(),
        rights: if rights == Rights::NoSandbox {
            Rights::Sandboxed
        } else {
            rights
        },
    })
}
