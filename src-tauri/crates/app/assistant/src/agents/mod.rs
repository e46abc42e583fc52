//! From a profile to an agent that can run.

mod background;
mod profiles;

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use derive_new::new;
use deskhand_agent::{Agent, Budget, Team};
use deskhand_config::read_text;
use deskhand_protocol::{Profile, Profiles};
use deskhand_store::Store;
use deskhand_tool::{Session, ToolError};
use deskhand_tools_agent::answer_check;

use crate::limits;

pub(crate) use profiles::ProfileFiles;

use crate::{
    Error, Result, RunOptions,
    models::Models,
    tools::{CatalogRef, Toolbox},
};

#[derive(Clone, new)]
pub(crate) struct Agents {
    profiles: Arc<ProfileFiles>,
    models: Arc<Models>,
    store: Arc<Store>,
    toolbox: Arc<Toolbox>,
    catalog: CatalogRef,
    run: Arc<RunOptions>,
}

#[async_trait]
impl Team for Agents {
    fn profiles(&self) -> Vec<Profile> {
        let Profiles { built_in, own, .. } = self.profiles.all();
        built_in.into_iter().chain(own).collect()
    }

    async fn agent(&self, profile: Profile, session: &Session) -> Result<Agent, ToolError> {
        let (mut agent, key) = self.build(profile).await.map_err(ToolError::unavailable)?;
        key.iter().for_each(|key| session.keys.add_setting(key));
        (self.add_background(&mut agent, session, None)).map_err(ToolError::unavailable)?;
        Ok(agent)
    }
}

impl Agents {
    /// The chat's profile, with what the command line changes in it.
    pub fn profile_of(&self, chat: &str) -> Result<Profile> {
        let run = &self.run;
        let mut profile = self.profiles.find(&self.store.chat(chat)?.agent)?;
        let read = |file: &Path| read_text(file).map_err(Error::Usage);
        if self.models.is_overridden() {
            profile.model.clear();
        }
        profile.max_steps = run.max_steps.or(profile.max_steps);
        profile.planning_interval = run.planning_interval.or(profile.planning_interval);
        if let Some(file) = &run.output_schema {
            profile.output_schema = read(file)?;
            if profile.output_schema.trim().is_empty() {
                return Err(Error::Usage(format!(
                    "{} is empty. Put a JSON Schema in it.",
                    file.display()
                )));
            }
        }
        for file in &run.checks {
            profile.checks.push(read(file)?);
        }
        profiles::check_answer_rules(&profile).map_err(Error::Usage)?;
        Ok(profile)
    }

    /// Without its background. Also gives its model's key, which must be kept out of the chat.
    pub async fn build(&self, profile: Profile) -> Result<(Agent, Option<String>)> {
        let mistake = |error: ToolError| {
            Error::Usage(format!("The agent {} has a mistake: {error}", profile.name))
        };
        let catalog = self.catalog.get()?;
        catalog.all.only(&profile.tools).map_err(mistake)?;
        let (model, key) = self.models.get(&profile.model).await?;
        let steps = profile.max_steps.unwrap_or(limits::STEPS_IN_A_TURN);
        let agent = Agent {
            checks: profile.checks.iter().cloned().map(answer_check).collect(),
            context_window: self.run.context_window,
            featured: [self.run.tools.clone(), catalog.servers.given_groups()].concat(),
            team: Some(Arc::new(self.clone())),
            budget: Arc::new(Budget::new(steps, self.models.current_cap()?)),
            ..Agent::new(self.models.captioned(model), profile)
        };
        Ok((agent, key))
    }
}
