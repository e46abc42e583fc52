//! Typing a password that the model may not see, and keeping it from reading that back.

use std::sync::Arc;

use deskhand_redact::{KEY_MARK, SitePassword};
use deskhand_tool::{CancellationToken, PasswordQuestion, RunCx, ToolError};
use serde_json::json;

use super::{Browser, Element, pointer::Caret, report::Settled, typing::press};
use crate::{
    engine::State,
    fault::{Fault, Step, unless_interrupted},
    logins::{Logins, origin_of},
};

const LONGEST_NAME: usize = 100;

/// The password that `text` names, if it may go into this field.
pub fn password_in<'a>(text: &'a str, field: &Element) -> Step<Option<SitePassword<'a>>> {
    let Some(named) = SitePassword::in_text(text) else {
        return Ok(None);
    };
    let is_odd = |letter: char| letter.is_control() || letter == '{';
    let why = if !field.password {
        format!(
            "{} is not a password field, and {{secret:…}} goes into no other",
            field.label
        )
    } else if !(1..=LONGEST_NAME).contains(&named.name.chars().count())
        || named.name.contains(is_odd)
    {
        "the name in {secret:…} must be the account's user name".into()
    } else if SitePassword::in_text(named.after).is_some() {
        "a field takes one {secret:…}".into()
    } else {
        return Ok(Some(named));
    };
    Err(ToolError::invalid(format!("Nothing was typed: {why}.")).into())
}

impl Browser {
    pub fn sign_in_with(&mut self, logins: Logins) {
        self.logins = Arc::new(logins);
        let (engine, board) = self.link();
        tokio::spawn(self.logins.clone().answer_challenges(engine, board));
    }

    pub async fn type_password(
        &mut self,
        target: &Element,
        named: SitePassword<'_>,
        cx: &RunCx,
    ) -> Step<Settled> {
        if !self.scripted_tabs.is_empty() {
            return Err(Fault::failed(
                "No password is typed while a script of browser_eval may be listening. Load the page afresh with browser_visit, and close any other tab that ran one.",
            ));
        }
        let (frame, field) = (
            &target.frame,
            target.beside(self.field(target).await?.reference),
        );
        let origin: String = self.call(frame, "passwordOrigin", field.args()).await?;
        let origin = origin_of(&origin).ok_or_else(|| {
            Fault::failed("No password is typed into a frame that belongs to no site.")
        })?;
        let question = PasswordQuestion {
            page: origin_of(&self.url()).filter(|page| *page != origin),
            origin: origin.clone(),
            name: named.name.into(),
            ..PasswordQuestion::default()
        };
        let shown = format!("{} {}", self.url(), self.read(false).await?);
        let summary = question.headline();
        let password = self.logins.for_form(question, named.again, (frame, &shown));
        let password = cx.waiting_for_user(&summary, password).await?;

        // The page has had all that time to go elsewhere, so the frame itself checks and types in
        // one go. Keys would go to whatever has the focus when they arrive.
        self.focus_with(&field, Caret::SelectsAll).await?;
        let text = [named.before, &password, named.after].concat();
        let args = json!({ "ref": field.reference, "origin": origin, "text": text });
        let before = self.begin();
        let typing = async {
            self.call::<()>(frame, "typePassword", args).await?;
            // Some forms wake their button only at a key.
            let key: Vec<_> = press("End").collect();
            unless_interrupted(self.input_in(frame, &key).await)
        };
        typing.await?;
        self.note(format!(
            "If the site refuses this password, type {} to ask the user.",
            named.asking_again()
        ));
        let mut settled = self.react(before, frame).await?;
        settled.only_fills = true;
        Ok(settled)
    }

    /// A script could spell the password in a way that no redaction knows.
    pub async fn check_script_may_run(&mut self) -> Step<()> {
        let mut holds_one = self.page_has_password(false).await?;
        for frame in self.logins.frames() {
            let holds = self.call(&frame, "wasGivenPassword", json!({})).await;
            holds_one |= !matches!(holds, Err(Fault::Gone)) && holds?;
        }
        match holds_one {
            true => Err(Fault::failed(
                "No script runs while a page holds the user's password. Finish signing in, then open the page in a new tab and close the one that had the password.",
            )),
            false => Ok(()),
        }
    }

    pub(super) async fn check_picture_may_be_taken(&mut self) -> Step<()> {
        match self.page_has_password(true).await? {
            true => Err(Fault::failed(
                "No picture is taken while the page shows the user's password. Use browser_snapshot.",
            )),
            false => Ok(()),
        }
    }

    async fn page_has_password(&mut self, shown: bool) -> Step<bool> {
        if !self.logins.any_used() {
            return Ok(false);
        }
        self.read(false).await?;
        for frame in self.frames() {
            let texts = self.call(&frame, "passwordPlaces", json!({ "shown": shown }));
            let texts: Vec<String> = match texts.await {
                Err(Fault::Gone) => continue,
                texts => texts?,
            };
            if texts
                .iter()
                .any(|it| it.contains(KEY_MARK) || self.logins.is_in(it))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A sign-in that was refused between calls is nothing to this one.
    pub(super) fn begin_sign_ins(&self, cancel: &CancellationToken) {
        self.logins.begin_call(cancel.clone());
        (self.board).send_if_modified(|state| state.not_signed_in.take().is_some());
    }

    /// Returns when a server wants a sign-in, or has been refused one.
    pub(super) async fn challenged(&self) {
        let is_so = |it: &State| !it.challenges.is_empty() || it.not_signed_in.is_some();
        let _ = self.board.subscribe().wait_for(is_so).await;
    }

    /// The user has the dialog's time for it, not the page's.
    pub(super) async fn await_sign_in(&self) -> Step<()> {
        let mut changes = self.board.subscribe();
        let is_over = changes.wait_for(|state| state.closed || state.challenges.is_empty());
        let is_over = async { is_over.await.is_ok() };
        (self.cancel.run_until_cancelled(is_over).await).ok_or_else(ToolError::stopped)?;
        let mut refusal = None;
        (self.board).send_modify(|state| refusal = state.not_signed_in.take());
        refusal.map_or(Ok(()), |error| Err(error.into()))
    }
}
