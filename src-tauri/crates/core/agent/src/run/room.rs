//! Keeping a run within the model's context.

use deskhand_protocol::{Compaction, Event, Live, Reply, Trimmed};
use deskhand_tool::{Group, ReadOutput, Tool};

use super::{End, Run};
use crate::{
    Message, ModelError,
    context::{Compactor, Offer, SUMMARY_PROMPT, digest, retell},
    history::History,
    limits,
};

impl Run {
    pub(super) fn make_offer(&mut self) {
        let tokens = self.window.tokens;
        let task = self.history.said.first().map_or("", |(_, text)| text);
        self.offer = Offer::new(
            &self.agent,
            &self.registry,
            &self.session.places,
            tokens,
            task,
        );
        self.session.result_bytes = limits::result_bytes(tokens);
    }

    fn compactor(&self) -> Compactor<'_> {
        Compactor {
            history: &self.history,
            window: &self.window,
            offer_bytes: self.offer.bytes,
        }
    }

    /// Learns from the provider's count, and notes in the reply how full the context is.
    pub(super) fn measured(&mut self, mut reply: Reply) -> Reply {
        let sent = self.compactor().size();
        self.window.calibrate(sent, reply.usage.input_tokens);
        let other = |(model, _): &(String, _)| *model != reply.model;
        if self.steps == 1
            && self.window.inferred
            && self.history.latest.as_ref().is_some_and(other)
        {
            // What an earlier turn found out held for another model.
            (self.window.tokens, self.window.inferred) = (self.agent.context_window, false);
        }
        let answer = self.window.size_of(&[Message::Assistant(reply.clone())]);
        reply.context = Some(self.window.fill(sent + answer));
        reply
    }

    /// After the provider has refused a request as too long. Says whether the next is smaller.
    pub(super) async fn shrink(&mut self, error: &ModelError) -> Result<bool, End> {
        self.tell(|observer| observer.error(&error.message));
        let before = self.compactor().size();
        self.window.refused(before);
        self.make_offer();
        self.compact().await?;
        let smaller = self.compactor().size() < before;
        if smaller {
            self.session.ledger.show(Live::Retrying {
                reason: "The chat was too long for the model, and has been shortened.".into(),
                wait_ms: 0,
            });
        }
        Ok(smaller)
    }

    pub(super) async fn make_room(&mut self) -> Result<(), End> {
        self.compact().await?;
        // The estimate errs on the large side, so only a clear excess is not even tried.
        let tokens = self.window.tokens_of(self.compactor().size()) / 4 * 3;
        match self.window.tokens {
            Some(window) if tokens > window && !self.window.inferred => Err(End::failed(format!(
                "The message and the instructions take about {tokens} tokens, and the model's context holds {window}. Put long text in a file and name that, or use a model with a larger context."
            ))),
            _ => Ok(()),
        }
    }

    async fn compact(&mut self) -> Result<(), End> {
        if !self.compactor().is_full() {
            return Ok(());
        }
        let with_outlines = [Group::Browser, Group::Desktop].map(|group| group.name().to_owned());
        let mut outline_tools = self.registry.narrowed(&with_outlines).names();
        outline_tools.retain(|tool| tool != ReadOutput::NAME);
        let (trimmed, saved) = self.compactor().stale(&outline_tools.into_iter().collect());
        let cut = self
            .compactor()
            .cut(false)
            .filter(|_| !self.compactor().has_room(saved));
        self.summarise(cut, trimmed).await?;
        let blobs = self.session.blobs.clone();
        if self.compactor().is_full() {
            self.summarise(None, self.compactor().paged_earlier(blobs.as_ref()))
                .await?;
        }
        if self.compactor().is_overfull() {
            self.summarise(self.compactor().cut(true), Vec::new())
                .await?;
        }
        if self.compactor().is_overfull() {
            self.summarise(None, self.compactor().paged_evenly(blobs.as_ref()))
                .await?;
        }
        Ok(())
    }

    /// Trims these results, and puts a summary in the place of the first `cut` messages.
    async fn summarise(&mut self, cut: Option<usize>, trimmed: Vec<Trimmed>) -> Result<(), End> {
        let mut compaction = Compaction {
            trimmed,
            ..Compaction::default()
        };
        if let Some(cut) = cut {
            // One message alone is the user's words, and the summary that there is already.
            compaction.summary = if cut > 1 {
                Some(self.summary(cut).await?)
            } else {
                None
            };
            let summary = compaction
                .summary
                .as_ref()
                .map_or(&self.history.summary, |new| &new.text);
            compaction.opening = Some(self.compactor().opening(
                cut,
                summary,
                Some(self.session.blobs.as_ref()),
            ));
        }
        self.apply(compaction).await
    }

    /// A model that cannot summarise must not end the chat, so a list of the calls stands in.
    async fn summary(&self, cut: usize) -> Result<Reply, End> {
        let (messages, bytes) = (
            &self.history.messages[..cut],
            self.compactor().summary_bytes(),
        );
        let record = retell(messages, self.window.share(0.7));
        let text = format!(
            "{record}\n[The record ends. Summarise it in at most {} words.]",
            bytes / 8
        );
        let summary = self
            .aside("Summarising the chat to make room", SUMMARY_PROMPT, text)
            .await?;
        let mut summary = summary.unwrap_or_else(|error| {
            tracing::warn!(kind = ?error.kind, "no summary");
            self.tell(|observer| observer.error(&error.message));
            Reply {
                cost: Some(0.0),
                ..Reply::default()
            }
        });
        if summary.text.trim().is_empty() {
            summary.text = digest(&self.history, messages, bytes);
        }
        Ok(summary)
    }

    async fn apply(&mut self, mut compaction: Compaction) -> Result<(), End> {
        if compaction.trimmed.is_empty() && compaction.opening.is_none() {
            return Ok(());
        }
        let mut after = History {
            messages: self.history.messages.clone(),
            starts: self.history.starts.clone(),
            ..History::default()
        };
        after.compact(compaction.clone());
        compaction.tokens_before = self.window.fill(self.compactor().size()).tokens;
        compaction.after = self
            .window
            .fill(self.offer.bytes + self.window.size_of(&after.messages));
        tracing::info!(
            before = compaction.tokens_before,
            after = compaction.after.tokens,
            "compacted"
        );
        Ok(self.record(Event::Compacted(compaction)).await?)
    }
}
