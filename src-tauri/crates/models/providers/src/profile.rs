//! What is known of one model: from its server, and from the user, whose word counts more.

use serde::Deserialize;

use crate::Price;

/// What the user has said of a model.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    pub context_tokens: Option<usize>,
    pub vision: Option<bool>,
    pub native_tools: Option<bool>,
    /// How hard it thinks, in the provider's own word.
    pub effort: Option<String>,
    pub price: Option<Price>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Profile {
    pub context_tokens: Option<usize>,
    /// The most that a context can be set to, where the client sets it.
    pub longest_context: Option<usize>,
    pub longest_answer: Option<usize>,
    pub vision: Option<bool>,
    pub native_tools: Option<bool>,
    pub thinks: bool,
    /// An older Claude, which thinks only when given a budget.
    pub needs_budget: bool,
    pub effort: Option<String>,
    pub price: Option<Price>,
    /// The server is Ollama, whichever provider it was entered as.
    pub ollama: bool,
}

impl Profile {
    pub fn with(self, settings: &ModelSettings) -> Self {
        let most = self.longest_context.unwrap_or(usize::MAX);
        let context = settings.context_tokens.or(self.context_tokens);
        Self {
            context_tokens: context.map(|tokens| tokens.min(most)),
            vision: settings.vision.or(self.vision),
            native_tools: settings.native_tools.or(self.native_tools),
            effort: settings.effort.clone(),
            price: settings.price.or(self.price),
            ..self
        }
    }
}
