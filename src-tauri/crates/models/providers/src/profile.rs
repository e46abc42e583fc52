//! What is known of one model: from its server, and from the user, whose word counts more.

use serde::Deserialize;

use crate::Price;

/// What the user has said of a model.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    pub context_tokens: Option<usize>,
    pub vision: Option<bool>,
    pub coordinates: Coordinates,
    pub native_tools: Option<bool>,
    /// How hard it thinks, in the provider's own word.
    pub effort: Option<String>,
    pub price: Option<Price>,
}

/// How a model points at a picture.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Coordinates {
    #[default]
    Auto,
    Pixels,
    Grid,
}

impl Coordinates {
    /// No server tells. Of the Qwen models, only 2.5 was trained on pixels.
    pub(crate) fn is_grid_for(self, model: &str) -> bool {
        let name = model.to_lowercase();
        match self {
            Self::Auto => {
                name.contains("gemini") || (name.contains("qwen") && !name.contains("2.5"))
            }
            Self::Pixels => false,
            Self::Grid => true,
        }
    }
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

#[cfg(test)]
mod tests {
    use super::Coordinates;

    #[test]
    fn gemini_and_qwen_point_on_a_grid_unless_the_user_knows_better() {
        for model in ["google/gemini-2.5-pro", "Qwen/Qwen3-VL-8B", "qwen3.5:9b"] {
            assert!(Coordinates::Auto.is_grid_for(model), "{model}");
            assert!(!Coordinates::Pixels.is_grid_for(model));
        }
        for model in ["claude-sonnet-4-5", "gpt-5", "qwen2.5vl:7b"] {
            assert!(!Coordinates::Auto.is_grid_for(model), "{model}");
            assert!(Coordinates::Grid.is_grid_for(model));
        }
    }
}
