//! `deskhand agents`.

use std::path::PathBuf;

use clap::Subcommand;
use deskhand_assistant::{Assistant, Error};
use deskhand_protocol::{AgentStyle, Profile};
use deskhand_tool::shortened;

use crate::{Exit, output};

#[derive(Subcommand)]
pub enum Agents {
    /// List the profiles (the default)
    List,
    /// Print a profile's file
    #[command(alias = "show")]
    Export { name: String },
    /// Add the profile in this file
    Import { file: PathBuf },
    /// Delete a profile
    Delete { name: String },
}

pub fn perform(assistant: &Assistant, command: Option<Agents>, json: bool) -> Result<Exit, Error> {
    match command.unwrap_or(Agents::List) {
        Agents::List => {
            let profiles = assistant.profiles();
            let all: Vec<Profile> = profiles.built_in.into_iter().chain(profiles.own).collect();
            match json {
                true => output::json(&all)?,
                false => all.iter().for_each(|profile| output::line(&line(profile))),
            }
            profiles
                .problems
                .iter()
                .for_each(|problem| output::note(problem));
        }
        Agents::Export { name } => output::line(&assistant.export_profile(&name)?),
        Agents::Import { file } => output::line(&assistant.import_profile(&file)?),
        Agents::Delete { name } => assistant.delete_profile(&name)?,
    }
    Ok(Exit::Done)
}

fn line(profile: &Profile) -> String {
    let about = match (profile.role.as_str(), profile.style) {
        ("", AgentStyle::ToolCalling) => "Calls tools",
        ("", AgentStyle::Code) => "Acts by writing scripts",
        (role, _) => role,
    };
    format!("{:<20}{}", profile.name, shortened(about, 100))
}
