//! The passwords that one browser may use: each for one origin, and none for the model to see.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use deskhand_redact::{Context, Redactor, is_distinctive};
use deskhand_tool::{
    CancellationToken, ErrorKind, Login, PasswordAnswer, PasswordQuestion, PlanCx, ToolError, lock,
};
use url::Url;

use crate::{
    engine::{Board, Challenge, Engine},
    limits,
};

/// The user, and the keychain.
#[async_trait]
pub trait Passwords: Send + Sync {
    async fn ask(&self, question: &PasswordQuestion) -> PasswordAnswer;
    async fn saved(&self, account: &Account) -> Result<Option<Login>, String>;
    async fn save(&self, account: &Account, login: &Login) -> Result<(), String>;
    async fn forget(&self, account: &Account) -> Result<(), String>;
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Account {
    pub origin: String,
    /// As in `{secret:NAME}`. Without one, it is the origin's HTTP sign-in.
    pub name: Option<String>,
}

/// Scheme, host and port, as a page's `origin` spells them. Only a web address has one.
pub fn origin_of(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    matches!(url.scheme(), "http" | "https").then(|| url.origin().ascii_serialization())
}

#[derive(Default)]
pub struct Logins {
    source: Option<Arc<dyn Passwords>>,
    /// Every password that the chat has used, in this browser or an earlier one.
    hidden: Redactor,
    /// Those that cannot be mistaken for anything else, and so are taken out as a page is read.
    unmistakable: Redactor,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    used: HashMap<Account, Login>,
    /// The frames that a password was typed into.
    frames: HashSet<String>,
    notes: Vec<String>,
    chat: String,
    /// What the turn's results are redacted with.
    keys: Redactor,
    cancel: CancellationToken,
    /// The addresses and realms that this call has answered, and whether the user typed the answer.
    answered: HashMap<(String, String), bool>,
    asked: usize,
}

impl Logins {
    pub fn new(source: Option<Arc<dyn Passwords>>, hidden: Redactor) -> Self {
        Self {
            source,
            hidden,
            ..Self::default()
        }
    }

    pub fn serve(&self, cx: &PlanCx) {
        let mut state = lock(&self.state);
        (state.chat, state.keys) = (cx.title().into(), cx.keys().clone());
        state.keys.add_all(&self.hidden);
    }

    pub fn begin_call(&self, cancel: CancellationToken) {
        let mut state = lock(&self.state);
        (state.cancel, state.asked) = (cancel, 0);
        state.answered.clear();
    }

    pub fn any_used(&self) -> bool {
        !self.hidden.is_empty()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.hidden.is_in(text, Context::Anywhere)
    }

    pub fn redacted(&self, text: &str) -> String {
        self.hidden.redacted(text, Context::Anywhere)
    }

    /// Before anything cuts the text short or searches it.
    pub fn redact_early(&self, text: &mut String) {
        self.unmistakable.redact(text, Context::Anywhere);
    }

    pub fn frames(&self) -> HashSet<String> {
        lock(&self.state).frames.clone()
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.state).notes)
    }

    /// To mask a word that the site shows anyway, such as `admin`, would give it away.
    fn hide(&self, password: &str, shown: &str) {
        let is_a_word_there = shown.to_lowercase().contains(&password.to_lowercase());
        match is_a_word_there {
            true => self.hidden.add_word_key(password),
            false => self.hidden.add_key(password),
        }
        if is_distinctive(password) && !is_a_word_there {
            self.unmistakable.add_key(password);
        }
        lock(&self.state).keys.add_all(&self.hidden);
    }

    /// The password for a form in `frame`, on a page that reads as `shown`. With `again`, the one
    /// that this browser used was refused.
    pub async fn for_form(
        &self,
        mut question: PasswordQuestion,
        again: bool,
        (frame, shown): (&str, &str),
    ) -> Result<String, ToolError> {
        let account = Account {
            origin: question.origin.clone(),
            name: Some(question.name.clone()),
        };
        let used = lock(&self.state).used.get(&account).cloned();
        let known = match used {
            Some(refused) if again => {
                (question.was_refused, question.keep) = (true, refused.keep);
                None
            }
            Some(used) => Some(used),
            None => self.saved(&account).await,
        };
        let login = match known {
            Some(known) => known,
            None => self.ask(&account, question).await?,
        };
        self.hide(&login.password, shown);
        let mut state = lock(&self.state);
        state.frames.insert(frame.into());
        state.used.insert(account, login.clone());
        Ok(login.password)
    }

    /// The same challenge again within one call means that the first answer was refused.
    async fn for_server(&self, origin: String, challenge: &Challenge) -> Result<Login, ToolError> {
        let area = (challenge.url.clone(), challenge.realm.clone());
        let account = Account { origin, name: None };
        let (was_typed, used) = {
            let mut state = lock(&self.state);
            let used = state.used.remove(&account);
            (state.answered.get(&area).copied(), used)
        };
        let known = match was_typed {
            None if used.is_some() => used.clone(),
            None => self.saved(&account).await,
            Some(_) => None,
        };
        let is_typed = known.is_none();
        let login = match known {
            Some(known) => known,
            None => {
                let keep = used.as_ref().is_some_and(|it| it.keep);
                // One that used to work stays until it is replaced: the server may be at fault.
                if keep && was_typed == Some(true) {
                    self.keep(&account, None).await;
                }
                self.count_question(&account.origin)?;
                let question = PasswordQuestion {
                    origin: account.origin.clone(),
                    name: used.map(|it| it.name).unwrap_or_default(),
                    realm: Some(challenge.realm.clone()),
                    was_refused: was_typed.is_some(),
                    keep,
                    ..PasswordQuestion::default()
                };
                self.ask(&account, question).await?
            }
        };
        let header = BASE64_STANDARD.encode(format!("{}:{}", login.name, login.password));
        self.hide(&header, "");
        self.hide(
            &login.password,
            &format!("{} {}", challenge.url, login.name),
        );
        let mut state = lock(&self.state);
        state.answered.insert(area, is_typed);
        state.used.insert(account, login.clone());
        Ok(login)
    }

    fn count_question(&self, origin: &str) -> Result<(), ToolError> {
        let mut state = lock(&self.state);
        state.asked += 1;
        match state.asked > limits::SIGN_IN_TRIES {
            true => Err(ToolError::failed(format!(
                "Not signed in: {origin} refused the user name and password that the user gave, {} times. Tell the user.",
                limits::SIGN_IN_TRIES
            ))),
            false => Ok(()),
        }
    }

    /// A keychain that cannot be read is no reason not to ask.
    async fn saved(&self, account: &Account) -> Option<Login> {
        let saved = self.source.as_ref()?.saved(account).await;
        saved.map_err(|why| self.note(why)).ok().flatten()
    }

    async fn ask(
        &self,
        account: &Account,
        mut question: PasswordQuestion,
    ) -> Result<Login, ToolError> {
        let cancel = {
            let state = lock(&self.state);
            question.chat.clone_from(&state.chat);
            state.cancel.clone()
        };
        let answer = match &self.source {
            Some(source) => cancel.run_until_cancelled(source.ask(&question)).await,
            None => Some(PasswordAnswer::nobody_to_ask(&question)),
        };
        let origin = &account.origin;
        match answer.ok_or_else(ToolError::stopped)? {
            PasswordAnswer::Given(login) if !login.password.is_empty() => {
                if login.keep || question.keep {
                    self.keep(account, Some(&login).filter(|it| it.keep)).await;
                }
                Ok(login)
            }
            PasswordAnswer::Given(_) | PasswordAnswer::Cancelled => Err(ToolError {
                kind: ErrorKind::Declined,
                message: format!(
                    "Not signed in: the user cancelled the dialog for the password of {origin}. Do not ask for it in the chat."
                ),
            }),
            PasswordAnswer::Unanswered(why) => {
                let lack = match question.was_refused {
                    true => "refused the password",
                    false => "needs a password that is not saved for it",
                };
                let notes: String = self
                    .take_notes()
                    .iter()
                    .map(|it| format!(" {it}"))
                    .collect();
                Err(ToolError::unavailable(format!(
                    "Not signed in: {origin} {lack}.{notes} {why}"
                )))
            }
        }
    }

    /// Makes the keychain hold this login for the account, or none.
    async fn keep(&self, account: &Account, login: Option<&Login>) {
        let Some(source) = &self.source else { return };
        let kept = match login {
            Some(login) => source.save(account, login).await,
            None => source.forget(account).await,
        };
        if let Err(why) = kept {
            self.note(format!("{why} Tell the user."));
        }
    }

    fn note(&self, note: String) {
        lock(&self.state).notes.push(note);
    }

    /// Answers servers' challenges for as long as the browser runs. They come between calls too.
    pub async fn answer_challenges(self: Arc<Self>, engine: Arc<dyn Engine>, board: Board) {
        let mut changes = board.subscribe();
        loop {
            let next = async {
                let state = changes.wait_for(|it| it.closed || !it.challenges.is_empty());
                let state = state.await.ok().filter(|state| !state.closed)?;
                let challenge = state.challenges[0].clone();
                let origin = origin_of(&challenge.url);
                let is_the_tabs = state.tab(&challenge.frame).is_some()
                    || state.tabs.iter().any(|tab| origin_of(&tab.url) == origin);
                Some((challenge, origin.filter(|_| is_the_tabs)))
            };
            let Some((challenge, origin)) = next.await else {
                return;
            };
            let login = match origin {
                Some(origin) => tokio::select! {
                    login = self.for_server(origin, &challenge) => Some(login),
                    _ = changes.wait_for(|state| state.closed) => return,
                },
                // The user would take it for the page's own.
                None => {
                    self.note(format!(
                        "A frame from another site asks for a sign-in, and was refused. To sign in, visit {:.200}.",
                        challenge.url
                    ));
                    None
                }
            };
            let (login, refusal) = match login.transpose() {
                Ok(login) => (login, None),
                Err(refusal) => (None, Some(refusal)),
            };
            board.send_modify(|state| {
                state.challenges.remove(0);
                state.not_signed_in = refusal.or(state.not_signed_in.take());
            });
            engine.answer_challenge(&challenge, login.as_ref());
        }
    }
}
