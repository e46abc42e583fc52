//! Tools for git, tests, linters and code outlines.
//!
//! A runner is an ordinary sandboxed command whose usual output is read afterwards. Report files
//! would be easier to parse, but their paths would differ on each call, so that no rule could cover
//! the command, and the user would watch an empty card meanwhile.

mod bundle;
mod code_outline;
mod docker_compose_run;
mod findings;
mod gem;
mod git;
mod lint;
mod list_packages;
mod outline;
mod project;
mod run_tests;
mod suites;

use std::{collections::BTreeMap, sync::Mutex};

use deskhand_commands::Commands;
use deskhand_net::Http;
use deskhand_tool::{Registry, lock};
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

/// `[dev]` in the settings.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DevSettings {
    pub rubygems_url: String,
}

impl Default for DevSettings {
    fn default() -> Self {
        let rubygems_url = "https://rubygems.org/api/v1".into();
        Self { rubygems_url }
    }
}

/// Adds the `dev` group.
pub fn register(registry: &mut Registry, commands: &Commands, http: &Http, settings: &DevSettings) {
    registry.register(git::Git(commands.clone()));
    registry.register(run_tests::RunTests(commands.clone()));
    registry.register(lint::Lint(commands.clone()));
    registry.register(bundle::Bundle(commands.clone()));
    registry.register(gem::Gem(http.clone(), settings.rubygems_url.clone()));
    registry.register(list_packages::ListPackages(commands.clone()));
    registry.register(code_outline::CodeOutline);
    registry.register(docker_compose_run::DockerComposeRun(commands.clone()));
}

/// The groups of each match. Our patterns are fixed, and each is run by a test.
fn matches<'a, const N: usize>(pattern: &str, text: &'a str) -> Vec<[&'a str; N]> {
    static COMPILED: Mutex<BTreeMap<String, Result<Regex, regex::Error>>> =
        Mutex::new(BTreeMap::new());
    let mut compiled = lock(&COMPILED);
    let compile = || RegexBuilder::new(pattern).multi_line(true).build();
    let regex = compiled.entry(pattern.into()).or_insert_with(compile);
    debug_assert!(regex.is_ok(), "{regex:?}");
    let groups = |found: regex::Captures<'a>| {
        std::array::from_fn(|at| found.get(at + 1).map_or("", |group| group.as_str()))
    };
    regex.as_ref().map_or(Vec::new(), |regex| {
        regex.captures_iter(text).map(groups).collect()
    })
}
