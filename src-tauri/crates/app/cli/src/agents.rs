//! `deskhand agents`.

use std::path::PathBuf;

use clap::Subcommand;
use deskhand_assistant::{
    Assistant, Result,
    trusted::{ImportProfile, ProfileAsToml},
};
use deskhand_protocol::{
    AgentStyle, Profile,
    request::{DeleteProfile, ListProfiles},
};
use deskhand_tool::shortened;

use crate::output;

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

pub async fn perform(api: &Assistant, command: Option<Agents>, json: bool) -> Result<()> {
    match command.unwrap_or(Agents::List) {
        Agents::List => {
            let profiles = api.call(ListProfiles {}).await?;
            output::list(&[profiles.built_in, profiles.own].concat(), json, "", line)?;
            output::notes(&profiles.problems);
        }
        Agents::Export { name } => output::line(&api.call(ProfileAsToml { name }).await?),
        Agents::Import { file } => output::line(&api.call(ImportProfile { file }).await?),
        Agents::Delete { name } => drop(api.call(DeleteProfile { name }).await?),
    }
    Ok(())
}

fn line(profile: &Profile) -> String {
    let about = match (profile.role.as_str(), profile.style) {
        ("", AgentStyle::ToolCalling) => "Calls tools",
        ("", AgentStyle::Code) => "Acts by writing scripts",
        (role, _) => role,
    };
    format!("{:<20}{}", profile.name, shortened(about, 100))
}
