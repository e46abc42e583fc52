//! A run's requests to the model.

use std::sync::{Mutex, PoisonError};

use deskhand_protocol::{Ending, Event, Live, Reply};
use deskhand_tool::lock;

use super::{End, Run};
use crate::{
    Answer, Message, ModelError, ModelErrorKind, PLANNING_PROMPT, Request,
    answer::bare_json,
    context::{ends, retell},
};

const EMPTY: &str = "The model gave an empty answer. Try again, or choose another model.";
/// How often one step makes its request smaller after the provider has refused it.
const OVERFLOWS: usize = 6;
/// A plan needs the gist, and is paid for without the cache.
const PLANNING_BYTES: usize = 32_000;

impl Run {
    /// The model's reply, once it is in the journal. So is as much as the user saw of one that failed.
    pub(super) async fn ask(&mut self) -> Result<Reply, End> {
        self.make_room().await?;
        let mut overflows = 0;
        let (mut reply, end) = loop {
            let (seen, answer) = self.request().await;
            break match answer {
                None => (seen, Some(End(Ending::Stopped))),
                Some(Err(error)) => {
                    overflows += 1;
                    if error.kind == ModelErrorKind::ContextFull
                        && overflows <= OVERFLOWS
                        && self.shrink(&error).await?
                    {
                        continue;
                    }
                    (seen, Some(End::failed(error.message)))
                }
                Some(Ok(Answer { reply, cut_short })) => {
                    // A model may well have nothing to add to a result.
                    let follows = matches!(
                        self.history.messages[..],
                        [.., Message::Assistant(_), Message::Results(_)]
                    );
                    let empty = reply.calls.is_empty() && reply.text.trim().is_empty() && !follows;
                    let failure = cut_short.or(empty.then(|| EMPTY.into()));
                    (self.measured(reply), failure.map(End::failed))
                }
            };
        };
        self.history
            .make_ids_unique(&mut reply, self.session.parent());
        self.learn_secrets(&reply);
        if reply.calls.is_empty() && !self.agent.profile.output_schema.trim().is_empty() {
            reply.text = bare_json(&reply.text).to_owned();
        }
        self.answer.clone_from(&reply.text);
        if reply != Reply::default() {
            self.record(Event::AssistantMessage(reply.clone())).await?;
        }
        end.map_or(Ok(reply), Err)
    }

    /// What the user saw of the answer, and the answer unless they stopped it.
    async fn request(&self) -> (Reply, Option<Result<Answer, ModelError>>) {
        let mut loaded = Vec::new();
        if !self.history.loaded.is_empty() {
            loaded = self.registry.narrowed(&self.history.loaded).list();
            loaded.retain(|tool| {
                self.offer
                    .tools
                    .iter()
                    .all(|declared| declared.name != tool.name)
            });
        }
        let request = Request {
            system: &self.offer.system,
            messages: &self.history.messages,
            tools: &self.offer.tools,
            loaded: &loaded,
        };
        let seen = Mutex::new(Reply::default());
        let show = |live: Live| {
            let mut seen = lock(&seen);
            match &live {
                Live::Text { delta } => seen.text += delta,
                Live::Reasoning { delta } => seen.reasoning += delta,
                _ => *seen = Reply::default(),
            }
            self.session.ledger.show(live);
        };
        let answer = self.agent.model.answer(&request, &show);
        let answer = self.session.unless_stopped(answer).await.ok();
        (
            seen.into_inner().unwrap_or_else(PoisonError::into_inner),
            answer,
        )
    }

    /// A request about the chat rather than in it. It carries no tools, so it cannot act.
    pub(super) async fn aside(
        &self,
        doing: &str,
        system: &str,
        text: String,
    ) -> Result<Result<Reply, ModelError>, End> {
        let status = |text: &str| {
            self.session
                .ledger
                .show(Live::Preparing { text: text.into() })
        };
        let request = Request {
            system,
            messages: &[Message::User(text)],
            tools: &[],
            loaded: &[],
        };
        let show = |live: Live| {
            if matches!(live, Live::Retrying { .. }) {
                self.session.ledger.show(live);
            }
        };
        status(doing);
        let answer = self
            .session
            .unless_stopped(self.agent.model.answer(&request, &show))
            .await;
        status("");
        let answer = answer.map_err(|_| End(Ending::Stopped))?;
        Ok(answer.map(|Answer { reply, .. }| Reply {
            calls: Vec::new(),
            raw: None,
            ..reply
        }))
    }

    pub(super) async fn plan(&mut self) -> Result<(), End> {
        let profile = &self.agent.profile;
        let interval = profile.planning_interval.filter(|steps| *steps > 0);
        if !interval.is_some_and(|steps| (self.steps - 1).is_multiple_of(steps)) {
            return Ok(());
        }
        let prompt = Some(profile.planning_prompt.trim()).filter(|own| !own.is_empty());
        let groups = self.registry.groups().into_iter();
        let groups: Vec<String> = groups
            .map(|group| format!("{} ({})", group.name, group.about))
            .collect();
        let room = self
            .window
            .share(0.7)
            .saturating_sub(self.offer.system.len());
        let room = (room / 4 * 3).min(PLANNING_BYTES);
        // Among many steps they would be shortened like any other part.
        let said = self.history.said.iter().rev().take(3).rev();
        let said: Vec<&str> = said.map(|(_, text)| text.as_str()).collect();
        let said = ends(&said.join("\n\n"), room / 2);
        let text = format!(
            "{}\nThe user's latest messages:\n{said}\n\nThe groups of tools: {}.\n\n{}",
            retell(&self.history.messages, room.saturating_sub(said.len())),
            groups.join("; "),
            prompt.unwrap_or(PLANNING_PROMPT)
        );
        match self.aside("Planning", &self.offer.system, text).await? {
            Ok(plan) if plan.text.trim().is_empty() => Ok(()),
            Ok(plan) => Ok(self.record(Event::Planned(plan)).await?),
            // The step's own request finds out how much fits.
            Err(error) if error.kind == ModelErrorKind::ContextFull => Ok(()),
            Err(error) => Err(End::failed(error.message)),
        }
    }
}
