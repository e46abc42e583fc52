//! The worker, as the agent's loop sees a model.

use async_trait::async_trait;
use deskhand_agent::{
    Abilities, Answer, Model, ModelError, ModelErrorKind, Request, Show, TextReader,
};
use deskhand_protocol::{Live, Usage};
use deskhand_tool::counted;

use crate::{
    Dialect, Engine, Error, Tuning, limits,
    wire::{End, Load, Report},
    worker::Worker,
};

const MORE_CONTEXT: &str = "raise `context` under [local] in the settings";

pub(crate) struct BuiltIn {
    pub engine: Engine,
    pub name: String,
    pub load: Load,
    pub tuning: Tuning,
}

#[async_trait]
impl Model for BuiltIn {
    async fn answer(&self, request: &Request<'_>, show: Show<'_>) -> Result<Answer, ModelError> {
        if self.engine.worker.try_lock().is_err() {
            show(preparing(
                "Waiting for the model, which is busy with another chat",
            ));
        }
        let mut slot = self.engine.worker.lock().await;
        self.ask(&mut slot, request, show)
            .await
            .unwrap_or_else(|error| {
                *slot = None;
                Err(ModelError {
                    kind: ModelErrorKind::Rejected,
                    message: error.to_string(),
                })
            })
    }

    /// Only the loaded model knows whether it was trained on less context than it is offered.
    async fn abilities(&self) -> Abilities {
        let mut context = self.load.context_tokens;
        if let Ok(mut slot) = self.engine.worker.try_lock() {
            let loaded = async { self.worker(&mut slot).await?.ready().await };
            match loaded.await {
                Ok(loaded) => context = loaded.context_tokens,
                // The answer meets the same failure, and reports it.
                Err(_) => *slot = None,
            }
        }
        Abilities {
            blind: true,
            points_on_a_grid: false,
            context_tokens: Some(context as usize),
        }
    }
}

impl BuiltIn {
    async fn worker<'a>(&self, slot: &'a mut Option<Worker>) -> Result<&'a mut Worker, Error> {
        self.engine
            .worker_for(slot, &self.load, self.tuning.idle)
            .await
    }

    /// The outer error is the worker's end. It survives the inner one.
    async fn ask(
        &self,
        slot: &mut Option<Worker>,
        request: &Request<'_>,
        show: Show<'_>,
    ) -> Result<Result<Answer, ModelError>, Error> {
        let worker = self.worker(slot).await?;
        let loaded = worker.ready().await?;
        let job = Dialect::of(&loaded.template).job(request, self.tuning.temperature);
        let _answering = worker.ask(job);
        let (mut reader, mut reading) = (TextReader::new(request), false);
        let (end, prompt, cached, written) = loop {
            match worker.next().await? {
                Report::Reading { done, of } => {
                    reading = true;
                    show(preparing(&format!(
                        "Reading the chat, {}%",
                        done * 100 / of.max(1)
                    )));
                }
                Report::Text(text) => {
                    if std::mem::take(&mut reading) {
                        show(preparing(""));
                    }
                    reader.push(&text, show);
                }
                Report::Ended {
                    end,
                    prompt,
                    cached,
                    written,
                } => break (end, prompt, cached, written),
                Report::Loaded(_) | Report::Failed(_) => {}
            }
        };
        let context = loaded.context_tokens;
        // Less than was asked for is all that the model was trained on.
        let more = if context < self.load.context_tokens {
            "choose a model with a larger one"
        } else {
            MORE_CONTEXT
        };
        let cut_short = match end {
            End::Done => None,
            End::PromptTooLong => {
                return Ok(Err(ModelError {
                    kind: ModelErrorKind::ContextFull,
                    message: format!(
                        "The chat and its {} take {prompt} tokens, which leaves no room to answer in the model's context of {context}. Start a new chat, offer fewer tools, or {more}.",
                        counted(request.tools.len(), "tool")
                    ),
                }));
            }
            End::ContextFull => Some(format!(
                "The answer was cut off, because the model's context of {context} tokens is full. Start a new chat, or {more}."
            )),
            End::AnswerTooLong => Some(format!(
                "The answer was cut off at {} tokens. Ask for it in parts.",
                limits::BUILT_IN_ANSWER_TOKENS
            )),
            End::Stopped => Some("The answer was stopped. Try again.".into()),
        };
        let mut answer = reader.finish(show);
        if cut_short.is_some() {
            answer.reply.calls.clear();
            answer.cut_short = cut_short;
        }
        answer.reply.model = self.name.clone();
        answer.reply.cost = Some(0.0);
        answer.reply.usage = Usage {
            input_tokens: prompt as u64,
            cached_tokens: cached as u64,
            output_tokens: written as u64,
            ..Usage::default()
        };
        Ok(Ok(answer))
    }
}

fn preparing(text: &str) -> Live {
    Live::Preparing { text: text.into() }
}
