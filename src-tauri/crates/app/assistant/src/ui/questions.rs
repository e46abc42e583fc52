//! The assistant's questions in words, from when they are asked until they are answered.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use derive_new::new;
use deskhand_tool::{Origin, ToolError, lock};
use deskhand_tools_agent::Questions;
use tokio::sync::oneshot;

use super::Ui;

#[derive(new)]
pub(crate) struct OpenQuestions {
    ui: Arc<Ui>,
    /// Oldest first.
    #[new(default)]
    open: Mutex<Vec<(Origin, oneshot::Sender<String>)>>,
}

impl OpenQuestions {
    /// Answers this call, or else the chat's oldest question. Gives the text back if there is none.
    pub fn answer(&self, chat: &str, call: Option<&str>, text: String) -> Result<(), String> {
        let mut open = lock(&self.open);
        open.retain(|(_, answer)| !answer.is_closed());
        let is_meant =
            |origin: &Origin| origin.chat == chat && call.is_none_or(|call| origin.call == call);
        match open.iter().position(|(origin, _)| is_meant(origin)) {
            Some(at) => open.remove(at).1.send(text),
            None => Err(text),
        }
    }
}

#[async_trait]
impl Questions for OpenQuestions {
    async fn ask(
        &self,
        origin: &Origin,
        question: &str,
        options: &[String],
    ) -> Result<String, ToolError> {
        let (answer, answered) = oneshot::channel();
        lock(&self.open).push((origin.clone(), answer));
        tokio::select! {
            Ok(text) = answered => Ok(text),
            result = self.ui.front.ask_in_words(question, options) => result,
        }
    }
}
