//! What a tool may reach: where it is, a way to stop, to report and to store. Never the chat.

use std::{fs::File, io, ops::Deref, path::PathBuf, sync::Arc};

use deskhand_protocol::{AskedCall, Event, Live, Reply};
use deskhand_redact::{Context, Redactor};
use tokio_util::sync::CancellationToken;

use crate::{
    Decision, Declaration, Effect, Ledger, Nested, Places, Session, Standing, ToolError, judge,
    limits,
};

/// Which call made a change, for undo.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    pub chat: String,
    pub turn: u32,
    pub call: String,
    pub workspace: PathBuf,
}

pub struct PlanCx {
    session: Session,
    is_ahead: bool,
}

impl PlanCx {
    pub(crate) fn new(session: &Session) -> Self {
        Self {
            session: session.clone(),
            is_ahead: false,
        }
    }

    pub(crate) fn ahead(session: &Session) -> Self {
        Self {
            is_ahead: true,
            ..Self::new(session)
        }
    }

    /// This plan will not run, and nobody reads its error. It should not wait for a missing target.
    pub fn is_ahead(&self) -> bool {
        self.is_ahead
    }

    /// The key for state that a tool keeps within a chat.
    pub fn chat(&self) -> &str {
        &self.session.chat
    }

    /// The chat's, for a dialog to say who asks.
    pub fn title(&self) -> &str {
        &self.session.title
    }

    /// What is added here is redacted from every result of the turn from then on.
    pub fn keys(&self) -> &Redactor {
        &self.session.keys
    }

    pub fn places(&self) -> &Places {
        &self.session.places
    }

    /// A longer text is cut by the registry. A tool that pages by itself stays within this.
    pub fn result_bytes(&self) -> usize {
        self.session.result_bytes
    }

    /// How many times its usual number of lines or items a result may have. It is 1 except in a
    /// routine, which has no model to read on.
    pub fn scale(&self) -> usize {
        (self.session.result_bytes / crate::limits::VIEW_BYTES).max(1)
    }

    pub fn sight(&self) -> crate::Sight {
        self.session.sight
    }

    /// The script's or sub-agent's call that this one is made inside.
    pub fn parent(&self) -> Option<&str> {
        self.session.parent.as_deref()
    }

    pub fn permissions(&self) -> Permissions {
        self.session.permissions()
    }

    /// The chat's passwords and tokens. Add a password as soon as a plan knows it for one: it then
    /// leaves the journal, also if the call is refused.
    pub fn secrets(&self) -> &Redactor {
        &self.session.secrets
    }

    /// For a file that a tool would write for Deskhand to run, where a mark would do no good.
    pub fn refuse_secrets(&self, text: &str, advice: &str) -> Result<(), ToolError> {
        let Session { keys, secrets, .. } = &self.session;
        match keys.is_in(text, Context::Anywhere) || secrets.is_in(text, Context::Result) {
            true => Err(ToolError::invalid(format!(
                "It holds a password or a token, which Deskhand keeps in no file. {advice}"
            ))),
            false => Ok(()),
        }
    }
}

impl Session {
    pub fn permissions(&self) -> Permissions {
        Permissions {
            ledger: self.ledger.clone(),
            places: self.places.clone(),
            auto: self.auto,
        }
    }
}

/// A read-only view of a chat's rules, for guards that outlast a call, such as a page's requests.
#[derive(Clone)]
pub struct Permissions {
    ledger: Arc<dyn Ledger>,
    places: Arc<Places>,
    auto: bool,
}

impl Permissions {
    pub fn standing(&self) -> Result<Standing, ToolError> {
        self.ledger.standing().map_err(|error| {
            ToolError::denied(format!(
                "The rules could not be read, so nothing is allowed: {error}"
            ))
        })
    }

    /// Whether the gate would let these effects pass without asking anybody.
    pub fn allows(&self, effects: &[Effect]) -> bool {
        match self.judge(effects, false) {
            Decision::Allow(_) => true,
            Decision::Ask(asking) => self.auto && !asking.needs_person,
            Decision::Deny(_) => false,
        }
    }

    /// The refusal of a rule that denies `effect`, for a tool that only looks and so does not declare it.
    pub fn heed_denials(&self, effect: &Effect) -> Result<(), ToolError> {
        let rules = self.standing()?.rules;
        match (rules.iter()).find(|rule| !rule.allow && rule.pattern.denies(effect)) {
            Some(rule) => Err(ToolError::denied(format!(
                "Denied. The user's rule denies {}. Do not look for a way around it.",
                rule.pattern
            ))),
            None => Ok(()),
        }
    }

    /// What the gate would say of these effects. It asks nobody and approves nothing.
    pub fn judge(&self, effects: &[Effect], undoable: bool) -> Decision {
        match self.standing() {
            Ok(standing) => judge(effects, undoable, &standing, &self.places),
            Err(error) => Decision::Deny(error.message),
        }
    }
}

pub struct RunCx {
    plan: PlanCx,
    call: String,
    nested: Option<Nested>,
}

impl Deref for RunCx {
    type Target = PlanCx;

    fn deref(&self) -> &PlanCx {
        &self.plan
    }
}

impl RunCx {
    pub(crate) fn new(session: &Session, call: &str, nested: Option<Nested>) -> Self {
        Self {
            plan: PlanCx::new(session),
            call: call.to_owned(),
            nested,
        }
    }

    /// The call that follows in this step, with its tool. The model reads both
    /// results at once, so this one can leave out what that one will outdate.
    pub fn next_call(&self) -> Option<(&Declaration, crate::NextCall)> {
        let (declared, call) = self.session.next_call.as_ref()?;
        Some((declared, *call))
    }

    /// The way to make other calls, which only a tool that declares `NESTS` has.
    pub fn nested(&self) -> Result<&Nested, ToolError> {
        match &self.nested {
            None => Err(ToolError::failed("This tool cannot call others.")),
            Some(_) if self.session.depth >= limits::NESTED_CALLS => {
                Err(ToolError::over_limit(format!(
                    "Scripts and sub-agents may call each other {} deep. Do this part directly.",
                    limits::NESTED_CALLS
                )))
            }
            Some(nested) => Ok(nested),
        }
    }

    /// Redacts this key from every result of the turn from now on.
    pub fn hide(&self, key: &str) {
        self.session.keys.add_key(key);
    }

    /// For text that a tool keeps by itself. The registry sees to results.
    pub fn redact(&self, text: &mut String) {
        self.session.redact_keys(text);
        self.session.secrets.redact(text, Context::Message);
    }

    pub fn redact_json(&self, json: &mut serde_json::Value) {
        self.session.keys.redact_json(json, Context::Anywhere);
        self.session.secrets.redact_json(json, Context::Arguments);
    }

    /// Marks the chat as waiting for the user, for as long as `answer` takes.
    pub async fn waiting_for_user<T>(&self, summary: &str, answer: impl Future<Output = T>) -> T {
        struct Waiting<'a>(&'a RunCx);
        impl Drop for Waiting<'_> {
            fn drop(&mut self) {
                let calls = vec![self.0.call.clone()];
                self.0.session.ledger.show(Live::Answered { calls });
            }
        }
        let (call, summary) = (self.call.clone(), summary.to_owned());
        let calls = vec![AskedCall { call, summary }];
        self.session.ledger.show(Live::Asking { calls });
        let _waiting = Waiting(self);
        answer.await
    }

    pub fn origin(&self) -> Origin {
        Origin {
            chat: self.session.chat.clone(),
            turn: self.session.turn,
            call: self.call.clone(),
            workspace: self.places().workspace.clone(),
        }
    }

    /// Counts a request of the tool's own to a model in the chat's cost.
    pub async fn consulted(&self, reply: &Reply) -> Result<(), ToolError> {
        let recording = self
            .session
            .record_patiently(Event::Consulted(reply.paid()));
        (recording.await).map_err(|error| ToolError::failed(error.to_string()))
    }

    /// Fires on Stop. A tool that is not read-only must then wind down and return.
    pub fn cancel(&self) -> &CancellationToken {
        &self.session.cancel
    }

    /// For work that is safe to drop halfway.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, ToolError> {
        self.session.unless_stopped(work).await
    }

    pub fn progress(&self, text: impl Into<String>) {
        let (call, text) = (self.call.clone(), text.into());
        self.session.ledger.show(Live::Progress { call, text });
    }

    /// Streams a command's output to its card.
    pub fn terminal(&self, mut chunk: String) {
        self.session.redact_keys(&mut chunk);
        let call = self.call.clone();
        self.session.ledger.show(Live::Terminal { call, chunk });
    }

    /// Keeps a long text for `read_output`.
    pub fn store(&self, content: &mut dyn io::Read) -> io::Result<String> {
        if self.session.keys.is_empty() && self.session.secrets.is_empty() {
            return self.session.blobs.put(content);
        }
        let mut bytes = Vec::new();
        content.read_to_end(&mut bytes)?;
        let mut text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        self.session.redact_keys(&mut text);
        self.session.secrets.redact(&mut text, Context::Result);
        self.session.blobs.put(&mut text.as_bytes())
    }

    pub(crate) fn stored(&self, blob: &str) -> io::Result<File> {
        self.session.blobs.open(blob)
    }
}
