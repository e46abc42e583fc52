//! From a profile to an agent that can run.

use std::{
    path::Path,
    sync::{Arc, OnceLock, Weak},
};

use async_trait::async_trait;
use deskhand_agent::{Agent, Budget, Team};
use deskhand_config::read_text;
use deskhand_protocol::{Profile, Profiles};
use deskhand_providers::Captioned;
use deskhand_tool::{Session, ToolError, limits};
use deskhand_tools_agent::answer_check;

use crate::{
    Assistant, Error,
    model::choice,
    profiles::{ProfileFiles, check_answer_rules},
};

/// The sub-agents. Its tool is registered before the assistant that it needs exists.
pub(crate) struct Crew {
    pub profiles: ProfileFiles,
    pub assistant: OnceLock<Weak<Assistant>>,
}

#[async_trait]
impl Team for Crew {
    fn profiles(&self) -> Vec<Profile> {
        let Profiles { built_in, own, .. } = self.profiles.all();
        built_in.into_iter().chain(own).collect()
    }

    async fn agent(&self, profile: Profile, session: &Session) -> Result<Agent, ToolError> {
        let assistant = self
            .assistant
            .get()
            .and_then(Weak::upgrade)
            .ok_or_else(ToolError::stopped)?;
        let making = async {
            let (mut agent, key) = assistant.agent(profile).await?;
            key.iter().for_each(|key| session.keys.add_setting(key));
            agent.briefing = assistant.briefing(session, &agent.profile, None)?;
            Ok(agent)
        };
        making
            .await
            .map_err(|error: Error| ToolError::unavailable(error.to_string()))
    }
}

impl Assistant {
    /// The chat's profile, with what the command line changes in it.
    pub(crate) fn profile_of(&self, chat: &str) -> Result<Profile, Error> {
        let (run, mut profile) = (
            &self.run,
            self.profiles.find(&self.store.chat(chat)?.agent)?,
        );
        let read = |file: &Path| read_text(file).map_err(Error::Usage);
        if self.has_model_override() {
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
        check_answer_rules(&profile).map_err(Error::Usage)?;
        Ok(profile)
    }

    /// Without its briefing. Also gives its model's key, which must be kept out of the chat.
    pub(crate) async fn agent(&self, profile: Profile) -> Result<(Agent, Option<String>), Error> {
        let mistake = |error: ToolError| {
            Error::Usage(format!("The agent {} has a mistake: {error}", profile.name))
        };
        self.tools.all.only(&profile.tools).map_err(mistake)?;
        let (model, key) = match profile.model.as_str() {
            "" => self.model().await?,
            own => self.model_of(&choice(own).map_err(Error::Usage)?).await?,
        };
        let memory = self.models.clone();
        let steps = profile.max_steps.unwrap_or(limits::STEPS_IN_A_TURN);
        let agent = Agent {
            checks: profile.checks.iter().cloned().map(answer_check).collect(),
            context_window: self.run.context_window,
            featured: [self.run.tools.clone(), self.servers().given_groups()].concat(),
            team: Some(self.crew.clone()),
            budget: Arc::new(Budget::new(steps, self.spending_cap(&self.settings()?)?)),
            ..Agent::new(Arc::new(Captioned { model, memory }), profile)
        };
        Ok((agent, key))
    }
}
