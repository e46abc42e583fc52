use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use async_trait::async_trait;
use deskhand_agent::{Abilities, Answer, Model, ModelError, Request, Show};
use deskhand_protocol::{Live, Usage};
use deskhand_tool::lock;
use jiff::Timestamp;
use tokio::sync::OnceCell;

use crate::{
    Endpoint, Memory, ModelSettings, Price, http::Http, limits, profile::Profile,
    refusals::with_less, wire::Omit,
};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const UNCOUNTED: &str = "The spending cap cannot be kept, because the provider did not say what this answer used. Try again, or remove the cap.";

/// One model at one endpoint.
pub struct Client {
    pub(crate) http: Http,
    pub(crate) model: String,
    settings: ModelSettings,
    memory: Arc<Memory>,
    per_minute: Option<NonZeroUsize>,
    needs_cost: bool,
    profile: OnceCell<Profile>,
    omit: Mutex<Omit>,
}

impl Client {
    pub fn new(endpoint: Endpoint, model: &str) -> Result<Self, ModelError> {
        Ok(Self {
            http: Http::new(&endpoint).map_err(|failure| failure.explained(&endpoint))?,
            model: model.to_owned(),
            settings: ModelSettings::default(),
            memory: Arc::default(),
            per_minute: None,
            needs_cost: false,
            profile: OnceCell::new(),
            omit: Mutex::default(),
        })
    }

    pub fn with_settings(mut self, settings: ModelSettings) -> Self {
        self.settings = settings;
        self
    }

    /// The limit counts the requests of every client that shares the memory.
    pub fn with_memory(mut self, memory: Arc<Memory>, per_minute: Option<NonZeroUsize>) -> Self {
        (self.memory, self.per_minute) = (memory, per_minute);
        self
    }

    /// Under a spending cap: an answer of unknown cost then ends the turn.
    pub fn needing_cost(mut self, needs_cost: bool) -> Self {
        self.needs_cost = needs_cost;
        self
    }

    /// How long the server may say nothing.
    pub fn with_silence_limit(mut self, silence: Duration) -> Self {
        self.http.silence = silence;
        self
    }

    /// How long the server may keep a stream open without adding to the answer.
    pub fn with_stall_limit(mut self, stall: Duration) -> Self {
        self.http.stall = stall;
        self
    }

    pub async fn list_models(&self) -> Result<Vec<String>, ModelError> {
        let endpoint = &self.http.endpoint;
        let listing = endpoint.provider.wire.models(&self.http).await;
        listing.map_err(|failure| failure.explained(endpoint))
    }

    /// Whether its answers will say what they cost.
    pub async fn is_priced(&self) -> bool {
        self.http.endpoint.provider.reports_cost
            || self
                .price(self.profile().await, &Usage::default())
                .is_some()
    }

    fn key(&self) -> String {
        let endpoint = &self.http.endpoint;
        format!("{} {endpoint} {}", endpoint.provider.id, self.model)
    }

    fn price(&self, profile: &Profile, usage: &Usage) -> Option<Price> {
        let provider = self.http.endpoint.provider.id;
        let listed = || Price::listed(provider, &self.model, usage.input_tokens, Timestamp::now());
        profile.price.or_else(listed)
    }

    /// A server need not describe its models, so a failure here is left for the answer to report.
    async fn profile(&self) -> &Profile {
        let endpoint = &self.http.endpoint;
        let describe = async || {
            let key = self.key();
            if let Some(known) = lock(&self.memory.profiles).get(&key).cloned() {
                return Some(known);
            }
            let asking = endpoint.provider.wire.profile(&self.http, &self.model);
            let profile = tokio::time::timeout(limits::CONNECT_TIMEOUT, asking).await;
            let profile = profile.ok()?.ok()?;
            if endpoint.provider.needs_key {
                lock(&self.memory.profiles).insert(key, profile.clone());
            }
            Some(profile)
        };
        let describing = async || describe().await.unwrap_or_default().with(&self.settings);
        self.profile.get_or_init(describing).await
    }

    async fn wait_for_room(&self, show: Show<'_>) {
        let provider = self.http.endpoint.provider.id;
        while let Some(most) = self.per_minute
            && let Err(wait) = self.memory.admit(provider, most, Instant::now())
        {
            let reason = format!("Your limit on requests a minute, {most}, is reached.");
            pause(reason, wait, show).await;
        }
    }
}

#[async_trait]
impl Model for Client {
    async fn answer(&self, request: &Request<'_>, show: Show<'_>) -> Result<Answer, ModelError> {
        let (endpoint, profile) = (&self.http.endpoint, self.profile().await);
        let mut retries = 0;
        loop {
            self.wait_for_room(show).await;
            let mut omit = *lock(&self.omit);
            omit.fields = lock(&self.memory.refused)
                .get(&self.key())
                .copied()
                .unwrap_or_default();
            omit.tools |= profile.native_tools == Some(false);
            let failure = match self.attempt(request, profile, omit, show).await {
                Ok(mut answer) => {
                    let (usage, cost) = (&answer.reply.usage, answer.reply.cost);
                    answer.reply.cost = cost.or_else(|| self.price(profile, usage)?.of(usage));
                    if self.needs_cost
                        && answer.reply.cost.is_none()
                        && !answer.reply.calls.is_empty()
                    {
                        answer.reply.calls.clear();
                        answer.reply.raw = None;
                        answer.cut_short = Some(UNCOUNTED.into());
                    }
                    return Ok(answer);
                }
                Err(failure) => failure,
            };
            tracing::warn!(kind = ?failure.kind, retries, "model request failed");
            if let Some((reason, less)) = with_less(request, omit, &failure) {
                *lock(&self.omit) = less;
                lock(&self.memory.refused).insert(self.key(), less.fields);
                if less.images != omit.images {
                    // `Captioned` sees that the model has turned out blind, and asks again in words.
                    return Err(failure.explained(endpoint));
                }
                pause(reason.into(), Duration::ZERO, show).await;
            } else if failure.retry && retries < limits::MODEL_RETRIES {
                let backoff =
                    (FIRST_WAIT * 2u32.pow(retries)).mul_f64(0.75 + fastrand::f64() / 2.0);
                retries += 1;
                pause(
                    failure.cause(endpoint),
                    failure.wait.unwrap_or(backoff),
                    show,
                )
                .await;
            } else {
                let is_spent = retries == limits::MODEL_RETRIES;
                let mut error = failure.explained(endpoint);
                if is_spent {
                    error.message +=
                        &format!(" It was tried again {retries} times, which is the limit.");
                }
                return Err(error);
            }
        }
    }

    async fn abilities(&self) -> Abilities {
        let profile = self.profile().await;
        Abilities {
            blind: profile.vision == Some(false) || lock(&self.omit).images,
            points_on_a_grid: self.settings.coordinates.is_grid_for(&self.model),
            context_tokens: profile.context_tokens,
        }
    }
}

async fn pause(reason: String, wait: Duration, show: Show<'_>) {
    show(Live::Retrying {
        reason,
        wait_ms: wait.as_millis() as u64,
    });
    tokio::time::sleep(wait).await;
}
