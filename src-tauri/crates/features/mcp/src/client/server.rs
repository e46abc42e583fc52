//! One server's life: approved, started in the background, listed, and ended.

use std::{
    sync::{Arc, Mutex, atomic::Ordering},
    time::{Duration, Instant},
};

use deskhand_protocol::{ServerInfo, ServerState, ServerTool};
use deskhand_redact::Context;
use deskhand_tool::{
    Boxed, CancellationToken, Description, SERVER_MARK, Term, ToolError, lock, shortened,
};
use rmcp::{Peer, RoleClient};
use tokio::{sync::watch, task::JoinHandle, time::timeout};

use super::{
    Host,
    connection::{self, Fault, Opened, Opener},
    handler::Events,
    listing::Listing,
    log::Log,
    record::Records,
    sign_in::{self, Auth, Tokens},
    tool::McpTool,
};
use crate::{
    config::{Config, Launch},
    limits,
};

/// A server that did not start is not tried again for so long, so that each call fails at once.
const COOLING: Duration = Duration::from_secs(60);
/// A list older than this is asked for again, in case the server does not tell of changes.
const LISTING_AGE: Duration = Duration::from_secs(60);
pub const SIGN_INS: usize = 2;

pub struct Server {
    pub name: String,
    pub group: String,
    pub host: Arc<dyn Host>,
    pub records: Records,
    pub tokens: Tokens,
    pub log: Arc<Log>,
    config: Mutex<Config>,
    state: watch::Sender<State>,
    task: Mutex<Option<(CancellationToken, JoinHandle<()>)>>,
    auth: Mutex<Option<Auth>>,
    /// Read from disk when first needed.
    offer: Mutex<Option<(Listing, Vec<Boxed>)>>,
}

#[derive(Clone)]
enum State {
    Idle,
    Starting,
    SigningIn,
    Running(Arc<Connection>),
    /// `cooling` is when it failed to start. One that ended later is started again at once.
    Failed {
        why: String,
        cooling: Option<Instant>,
    },
}

pub struct Connection {
    pub peer: Peer<RoleClient>,
    pub events: Arc<Events>,
    listed: tokio::sync::Mutex<Instant>,
}

impl Server {
    pub fn new(
        name: String,
        group: String,
        config: Config,
        records: Records,
        host: Arc<dyn Host>,
    ) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            name,
            group,
            host,
            records,
            tokens: Tokens::new(this.clone()),
            log: Arc::default(),
            config: Mutex::new(config),
            state: watch::Sender::new(State::Idle),
            task: Mutex::default(),
            auth: Mutex::default(),
            offer: Mutex::default(),
        })
    }

    pub fn config(&self) -> Config {
        lock(&self.config).clone()
    }

    pub fn is_given(&self) -> bool {
        matches!(self.records, Records::Memory(_))
    }

    /// Whether this is the name of its group, or would be that of one of its tools.
    pub fn has(&self, name: &str) -> bool {
        let its = |(server, _): (&str, &str)| server == self.name;
        self.group == name || name.split_once(SERVER_MARK).is_some_and(its)
    }

    pub fn runs_as(&self, other: &Config) -> bool {
        let own = lock(&self.config);
        (&own.launch, own.disabled) == (&other.launch, other.disabled)
    }

    pub fn reconfigure(&self, config: Config) {
        *lock(&self.config) = config;
    }

    fn is_approved(&self) -> bool {
        self.is_given() || self.records.get().approved == self.config().launch.digest()
    }

    fn with_offer<T>(self: &Arc<Self>, read: impl FnOnce(&Listing, &[Boxed]) -> T) -> T {
        let mut offer = lock(&self.offer);
        if offer.is_none() {
            let is_current = |listing: &Listing| listing.launch == self.config().launch.digest();
            *offer = self
                .records
                .listing()
                .filter(is_current)
                .map(|listing| self.boxed(listing));
        }
        match offer.as_ref() {
            Some((listing, tools)) => read(listing, tools),
            None => read(&Listing::default(), &[]),
        }
    }

    fn boxed(self: &Arc<Self>, listing: Listing) -> (Listing, Vec<Boxed>) {
        let tools = listing.names(&self.name).into_iter().zip(&listing.tools);
        let tools = tools
            .map(|(name, offered)| Boxed::new(McpTool::new(self, name, offered)))
            .collect();
        (listing, tools)
    }

    pub fn tools(self: &Arc<Self>) -> Vec<Boxed> {
        let config = self.config();
        self.with_offer(|listing, tools| {
            let wanted = listing
                .tools
                .iter()
                .zip(tools)
                .filter(|(tool, _)| !config.disabled && config.offers(&tool.name));
            wanted.map(|(_, tool)| tool.clone()).collect()
        })
    }

    pub fn offered(self: &Arc<Self>, tool: &str) -> Option<super::listing::Offered> {
        self.with_offer(|listing, _| {
            listing
                .tools
                .iter()
                .find(|offered| offered.name == tool)
                .cloned()
        })
    }

    pub fn info(self: &Arc<Self>) -> ServerInfo {
        let (config, now) = (self.config(), self.state.borrow().clone());
        let state = match now {
            _ if config.disabled => ServerState::Off,
            State::Idle | State::Failed { .. } if !self.is_approved() => ServerState::NeedsApproval,
            State::Idle => ServerState::Idle,
            State::Starting => ServerState::Starting,
            State::SigningIn => ServerState::SigningIn,
            State::Running(_) => ServerState::Running,
            State::Failed { .. } => ServerState::Failed,
        };
        let tool = |tool: &super::listing::Offered| ServerTool {
            name: tool.name.clone(),
            description: shortened(&tool.description, 200),
            enabled: config.offers(&tool.name),
        };
        ServerInfo {
            name: self.name.clone(),
            launch: config.launch.redacted_line(),
            problem: match now {
                State::Failed { why, .. } if state == ServerState::Failed => Some(why),
                _ => None,
            },
            state,
            log: self.log.text(),
            tools: self.with_offer(|listing, _| listing.tools.iter().map(tool).collect()),
            given: self.is_given(),
        }
    }

    fn set(&self, state: State) {
        self.state.send_replace(state);
        self.host.changed();
    }

    /// The task ends once the server has.
    pub fn stop(&self) -> Option<JoinHandle<()>> {
        let (stop, task) = lock(&self.task).take()?;
        stop.cancel();
        self.state.send_replace(State::Idle);
        Some(task)
    }

    /// With a challenge, it signs in first.
    pub fn restart(self: &Arc<Self>, challenge: Option<String>) {
        self.restart_if(challenge, |_| true);
    }

    pub fn start_once(self: &Arc<Self>) {
        self.restart_if(None, |state| matches!(state, State::Idle));
    }

    fn restart_if(self: &Arc<Self>, challenge: Option<String>, due: impl FnOnce(&State) -> bool) {
        let mut task = lock(&self.task);
        if !due(&self.state.borrow()) || self.config().disabled {
            return;
        }
        let before = task.take().inspect(|(stop, _)| stop.cancel());
        self.set(State::Starting);
        let (this, stop) = (self.clone(), CancellationToken::new());
        let own = stop.clone();
        let running = tokio::spawn(async move {
            if let Some((_, ending)) = before {
                let _ = ending.await;
            }
            let state = this.live(challenge, &own).await;
            // Under the lock, so that a restart in this very moment is not overwritten.
            let _task = lock(&this.task);
            if let Some(state) = state.filter(|_| !own.is_cancelled()) {
                this.set(state);
            }
        });
        *task = Some((stop, running));
    }

    /// Starts it if need be, and waits until its tools are known.
    pub async fn ready(self: &Arc<Self>) -> Result<Arc<Connection>, ToolError> {
        self.restart_if(None, |state| match state {
            State::Idle => true,
            State::Failed { cooling, .. } => cooling.is_none_or(|since| since.elapsed() > COOLING),
            State::Running(connection) => connection.peer.is_transport_closed(),
            State::Starting | State::SigningIn => false,
        });
        let connection = self.settled().await?;
        self.refresh(&connection).await;
        Ok(connection)
    }

    pub async fn settled(&self) -> Result<Arc<Connection>, ToolError> {
        let mut states = self.state.subscribe();
        let settled = states
            .wait_for(|state| !matches!(state, State::Starting | State::SigningIn))
            .await;
        let why = match settled.as_deref() {
            Ok(State::Running(connection)) => return Ok(connection.clone()),
            Ok(State::Failed { why, .. }) => format!("{why}{}", self.log.ending()),
            _ => "It is turned off.".into(),
        };
        let name = &self.name;
        let advice = match self.config().disabled {
            _ if self.is_given() => "The user can correct the value of --mcp.".to_owned(),
            true => format!(
                "The user can turn it on in Settings, or with `deskhand servers on {name}`."
            ),
            false => format!(
                "The user can restart it in Settings, or with `deskhand servers restart {name}`."
            ),
        };
        Err(ToolError::unavailable(format!(
            "The MCP server {name} is not available. {why}\n{advice}"
        )))
    }

    /// A list that cannot be had leaves the last one standing.
    async fn refresh(self: &Arc<Self>, connection: &Connection) {
        let mut listed = connection.listed.lock().await;
        if connection.events.stale.swap(false, Ordering::Relaxed) || listed.elapsed() > LISTING_AGE
        {
            let fetching = Listing::fetch(&connection.peer, self.config().launch.digest());
            if let Ok(Ok(listing)) = timeout(limits::MCP_START, fetching).await {
                self.keep(listing);
            }
            *listed = Instant::now();
        }
    }

    fn keep(self: &Arc<Self>, mut listing: Listing) {
        let keys = &self.log.keys;
        for tool in &mut listing.tools {
            keys.redact(&mut tool.description, Context::Anywhere);
            keys.redact_json(&mut tool.schema, Context::Anywhere);
        }
        if self.with_offer(|known, _| *known == listing) && self.records.get().tools.is_some() {
            return;
        }
        let digests = listing
            .tools
            .iter()
            .map(|tool| (tool.name.clone(), tool.digest()));
        let pinning = self.records.update(|record| {
            record.tools.get_or_insert_with(|| digests.collect());
        });
        if let Err(why) = pinning.and(self.records.keep_listing(&listing)) {
            tracing::warn!(server = self.name, why, "its tools were not remembered");
        }
        *lock(&self.offer) = Some(self.boxed(listing));
        self.host.changed();
    }

    /// Gives the state that it ends in, unless it was stopped.
    async fn live(
        self: &Arc<Self>,
        challenge: Option<String>,
        stop: &CancellationToken,
    ) -> Option<State> {
        let events = Arc::new(Events::default());
        let opened = match stop
            .run_until_cancelled(self.connect(challenge, &events))
            .await?
        {
            Ok(opened) => opened,
            Err(why) => {
                let (why, cooling) = (
                    self.log.keys.redacted(&why, Context::Anywhere),
                    Some(Instant::now()),
                );
                return Some(State::Failed { why, cooling });
            }
        };
        let connection = Arc::new(Connection {
            peer: opened.service.peer().clone(),
            events: events.clone(),
            listed: Instant::now().into(),
        });
        let listening = opened.listen(events.clone());
        let following = async {
            loop {
                events.changed.notified().await;
                self.refresh(&connection).await;
            }
        };
        let Opened { service, child } = opened;
        let closing = service.cancellation_token();
        let mut closed = std::pin::pin!(service.waiting());
        {
            let _task = lock(&self.task);
            if !stop.is_cancelled() {
                self.set(State::Running(connection.clone()));
            }
        }
        tokio::select! {
            _ = &mut closed => {}
            () = stop.cancelled() => {
                closing.cancel();
                let _ = timeout(Duration::from_secs(1), closed).await;
            }
            () = listening => {}
            () = following => {}
        }
        let why = connection::end(child).await;
        Some(State::Failed { why, cooling: None })
    }

    async fn connect(
        self: &Arc<Self>,
        mut challenge: Option<String>,
        events: &Arc<Events>,
    ) -> Result<Opened, String> {
        let written = self.config().launch;
        // Before the question, whose answer could not be kept.
        self.records.try_get()?;
        if !self.is_approved() {
            let summary = format!(
                "Start the MCP server {}, which is new or has changed",
                self.name
            );
            self.host
                .confirm(
                    written.describe(&self.name, Description::new(summary)),
                    Term::Kept,
                )
                .await?;
            self.records
                .update(|record| record.approved = written.digest())?;
        }
        let launch = written.resolved(self.host.as_ref(), &self.log.keys).await?;
        self.log.clear();
        for _ in 0..=SIGN_INS {
            if let Some(challenge) = challenge.take() {
                self.set(State::SigningIn);
                *lock(&self.auth) = Some(sign_in::sign_in(self, &launch, &challenge).await?);
                self.set(State::Starting);
            }
            match timeout(
                limits::MCP_START,
                self.open(&launch, written.digest(), events),
            )
            .await
            {
                Ok(Ok(opened)) => return Ok(opened),
                Ok(Err(Fault::Challenge(new))) => challenge = Some(new),
                Ok(Err(Fault::Final(why) | Fault::Other(why))) => return Err(why),
                Err(_) => {
                    return Err(format!(
                        "It did not answer within {} s.",
                        limits::MCP_START.as_secs()
                    ));
                }
            }
        }
        Err("It still refuses after you have signed in.".into())
    }

    async fn open(
        self: &Arc<Self>,
        launch: &Launch,
        digest: String,
        events: &Arc<Events>,
    ) -> Result<Opened, Fault> {
        let known = lock(&self.auth).clone();
        let auth = match known {
            None => sign_in::resume(launch, &self.tokens)
                .await
                .map_err(Fault::Final)?,
            known => known,
        };
        let (auth, log, was_older) = (auth.as_ref(), &self.log, self.records.get().older);
        let opened = Opener {
            launch,
            auth,
            events,
            log,
        }
        .open(was_older)
        .await?;
        self.keep(Listing::fetch(opened.service.peer(), digest).await?);
        if opened.is_older() != was_older {
            let _ = self.records.update(|record| record.older = !was_older);
        }
        Ok(opened)
    }
}
