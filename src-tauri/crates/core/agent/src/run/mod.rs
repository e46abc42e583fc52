//! One turn, a step at a time.

mod acting;
mod asking;
mod holding;
mod room;

use std::{sync::Arc, time::Instant};

use deskhand_protocol::{AgentStyle, Ending, Event};
use deskhand_tool::{LedgerError, Registry, Role, Session, Tool};
use holding::Hold;
use tracing::Instrument;

use crate::{
    Agent, Journal, Observer, StepReport,
    context::{Offer, Window},
    end_turn,
    history::History,
    journal::close_calls,
    repeats::Repeats,
    tools::{Delegate, LOAD_TOOLS, LoadTools},
};

pub struct Run {
    agent: Agent,
    registry: Registry,
    session: Session,
    journal: Arc<dyn Journal>,
    history: History,
    window: Window,
    offer: Offer,
    repeats: Repeats,
    /// `CHAT/TURN`, or for a sub-agent `CHAT/TURN/CALL`.
    id: String,
    steps: u32,
    rejections: u32,
    hold: Arc<Hold>,
    answer: String,
    ending: Option<Ending>,
}

/// Why a step is the last.
struct End(Ending);

impl From<LedgerError> for End {
    fn from(error: LedgerError) -> Self {
        Self::failed(error.to_string())
    }
}

impl End {
    fn failed(message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Ending::Failed { message })
    }
}

impl Agent {
    /// Begins one turn, whose first event is in the journal already. It is `session`'s ledger.
    pub async fn start(
        self,
        registry: &Registry,
        mut session: Session,
        journal: Arc<dyn Journal>,
    ) -> Run {
        let mut registry = match self.profile.tools.as_slice() {
            [] => registry.clone(),
            names => registry.narrowed(names),
        };
        registry.register(LoadTools);
        registry = registry.also(LOAD_TOOLS);
        if self.profile.style == AgentStyle::Code
            && let Some(script) = registry.with_role(Role::Scripts).map(str::to_owned)
        {
            registry = registry.also(&script);
        }
        if let Some(team) = self
            .team
            .clone()
            .filter(|_| registry.is_taken(Delegate::NAME))
        {
            registry.register(Delegate::of(team, &self));
        }
        let abilities = session.unless_stopped(self.model.abilities()).await;
        let abilities = abilities.unwrap_or_default();
        session.sight = match (abilities.blind, abilities.points_on_a_grid) {
            (true, _) => deskhand_tool::Sight::Blind,
            (false, true) => deskhand_tool::Sight::Grid,
            (false, false) => deskhand_tool::Sight::Pixels,
        };
        let tokens = self.context_window.or(abilities.context_tokens);
        let parent = session.parent().map(|call| format!("/{call}"));
        let id = format!(
            "{}/{}{}",
            session.chat,
            session.turn,
            parent.unwrap_or_default()
        );
        let hold = Arc::new(Hold::new(&self.control, &session));
        session.brake = Some(hold.clone());
        let run = Run {
            hold,
            window: Window::new(tokens, abilities.blind),
            history: History::default(),
            offer: Offer::default(),
            repeats: Repeats::default(),
            steps: 0,
            rejections: 0,
            answer: String::new(),
            ending: None,
            agent: self,
            registry,
            session,
            journal,
            id,
        };
        tracing::info!(run = run.id, agent = run.agent.profile.name, "run started");
        run.tell(|observer| observer.run_started(&run.id));
        run
    }
}

impl Run {
    /// Asks the model once and makes its calls. Gives the ending once there is one.
    ///
    /// An error means that even the end could not be recorded.
    pub async fn step(&mut self) -> Result<Option<Ending>, LedgerError> {
        if self.ending.is_none() {
            let span = tracing::info_span!("step", run = self.id, step = self.steps + 1);
            if let Err(End(ending)) = self.advance().instrument(span).await {
                self.end(ending).await?;
            }
            self.hold.use_up_step();
        }
        Ok(self.ending.clone())
    }

    pub async fn finish(&mut self) -> Result<Ending, LedgerError> {
        loop {
            if let Some(ending) = self.step().await? {
                return Ok(ending);
            }
        }
    }

    /// The model's latest words.
    pub fn answer(&self) -> &str {
        &self.answer
    }

    async fn advance(&mut self) -> Result<(), End> {
        if self.steps == 0 {
            self.begin()?;
        }
        let own_limit = self
            .agent
            .profile
            .max_steps
            .filter(|most| self.steps >= *most);
        let own_limit = own_limit.map(|steps| Ending::StepLimit { steps });
        own_limit
            .or(self.agent.budget.exhausted())
            .map_or(Ok(()), |ending| Err(End(ending)))?;
        self.hold().await?;
        self.agent.budget.take_step().map_err(End)?;
        self.steps += 1;
        let started = Instant::now();
        self.take_messages().await?;
        self.plan().await?;
        let reply = self.ask().await?;
        let (usage, model_ms) = (reply.usage, started.elapsed().as_secs_f64() * 1000.0);
        let result = match reply.calls.is_empty() {
            true => self.conclude(&reply).await,
            false => self.act(&reply).await,
        };
        let (step, elapsed) = (self.steps, started.elapsed());
        tracing::info!(
            model = reply.model,
            input_tokens = usage.input_tokens,
            cached_tokens = usage.cached_tokens,
            output_tokens = usage.output_tokens,
            calls = reply.calls.len(),
            model_ms,
            ms = elapsed.as_secs_f64() * 1000.0,
            "step"
        );
        self.tell(|observer| {
            observer.step(&StepReport {
                step,
                reply: &reply,
                elapsed,
            })
        });
        result
    }

    fn begin(&mut self) -> Result<(), LedgerError> {
        self.catch_up()?;
        for entry in self.journal.set_aside()? {
            self.history.count_in(entry.event);
        }
        self.agent.budget.spend(self.history.spent);
        if let Some((_, fill)) = &self.history.latest
            && fill.inferred
            && self.window.tokens.is_none()
        {
            self.window.tokens = fill.window.map(|tokens| tokens as usize);
            self.window.inferred = true;
        }
        self.make_offer();
        Ok(())
    }

    /// Says whether a message has overtaken what was to come.
    async fn hold(&self) -> Result<bool, End> {
        let overtaken = self.hold.until_released().await;
        self.unless_stopped()?;
        match overtaken && !self.is_own_turn() {
            true => Err(End::failed("the user paused it and sent a message.")),
            false => Ok(overtaken),
        }
    }

    fn unless_stopped(&self) -> Result<(), End> {
        match self.session.cancel.is_cancelled() {
            true => Err(End(Ending::Stopped)),
            false => Ok(()),
        }
    }

    /// The user talks to the agent that they started, and never to its sub-agents.
    fn is_own_turn(&self) -> bool {
        self.session.parent().is_none()
    }

    async fn take_messages(&mut self) -> Result<(), LedgerError> {
        if self.is_own_turn() && self.agent.control.has_messages() {
            self.repeats = Repeats::default();
            for mut text in self.agent.control.take_messages() {
                self.session.redact_keys(&mut text);
                self.session
                    .record_patiently(Event::Steered { text })
                    .await?;
            }
        }
        self.catch_up()
    }

    fn catch_up(&mut self) -> Result<(), LedgerError> {
        self.history.catch_up(
            self.journal.as_ref(),
            self.session.blobs.as_ref(),
            &self.registry,
        )?;
        self.agent
            .budget
            .spend(std::mem::take(&mut self.history.owed));
        Ok(())
    }

    async fn record(&mut self, event: Event) -> Result<(), LedgerError> {
        let cost = event.reply().and_then(|reply| reply.cost);
        self.agent.budget.spend(cost.unwrap_or_default());
        self.session.record_patiently(event).await?;
        self.catch_up()
    }

    async fn end(&mut self, ending: Ending) -> Result<(), LedgerError> {
        self.ending = Some(ending.clone());
        if let Ending::Failed { message } = &ending {
            self.tell(|observer| observer.error(message));
        }
        let reason = serde_json::json!(ending)["reason"].take();
        tracing::info!(
            run = self.id,
            steps = self.steps,
            ending = reason.as_str(),
            "run ended"
        );
        if self.is_own_turn() {
            // What the user sent too late is still theirs, and the next turn reads it.
            self.agent.control.close(false);
            self.take_messages().await?;
            let end = || end_turn(self.journal.as_ref(), ending.clone());
            self.session.patiently(end).await?;
        } else {
            let close = || close_calls(self.journal.as_ref());
            self.session.patiently(close).await?;
        }
        self.tell(|observer| observer.run_ended(&self.id, &ending));
        Ok(())
    }

    fn tell(&self, news: impl FnOnce(&dyn Observer)) {
        if let Some(observer) = &self.agent.observer {
            news(observer.as_ref());
        }
    }

    /// What it has done, for whoever must go on from there.
    pub(crate) fn digest(&self, room: usize) -> String {
        crate::context::digest(&self.history, &self.history.messages, room)
    }
}
