//! What an agent is made of.

use std::sync::Arc;

use async_trait::async_trait;
use deskhand_protocol::Profile;
use deskhand_tool::{Boxed, Session, ToolError};

use crate::{Briefing, Budget, Control, Model, Observer, limits};

pub struct Agent {
    pub model: Arc<dyn Model>,
    pub profile: Profile,
    pub briefing: Briefing,
    /// Tools that are given the final answer as `answer`, and refuse it by failing.
    pub checks: Vec<Boxed>,
    /// In place of what the model says of itself.
    pub context_window: Option<usize>,
    /// Tools and groups that are shown from the start, as far as they fit.
    pub featured: Vec<String>,
    /// Without one it cannot delegate.
    pub team: Option<Arc<dyn Team>>,
    pub observer: Option<Arc<dyn Observer>>,
    pub budget: Arc<Budget>,
    pub control: Arc<Control>,
}

/// The agents that work can be handed to.
#[async_trait]
pub trait Team: Send + Sync {
    fn profiles(&self) -> Vec<Profile>;

    /// Its budget and its control are replaced by those of the agent that called it.
    async fn agent(&self, profile: Profile, session: &Session) -> Result<Agent, ToolError>;
}

impl Agent {
    pub fn new(model: Arc<dyn Model>, profile: Profile) -> Self {
        let steps = profile.max_steps.unwrap_or(limits::STEPS_IN_A_TURN);
        Self {
            model,
            profile,
            briefing: Briefing::default(),
            checks: Vec::new(),
            context_window: None,
            featured: Vec::new(),
            team: None,
            observer: None,
            budget: Arc::new(Budget::new(steps, None)),
            control: Arc::default(),
        }
    }
}
