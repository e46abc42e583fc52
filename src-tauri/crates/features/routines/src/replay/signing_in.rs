//! Logins: those that are still good, and those that have expired.

use serde_json::json;

use super::{
    Replay, Stop, Went,
    surface::{Lack, SETTLING},
};
use crate::{Step, reading::asks_for_password, template::Filled};

const REQUEST: &str = "The routine has come to a login. Sign in, then hand the browser back. Nothing that you type is recorded.";

impl Replay<'_> {
    /// `first` is the first of the steps that sign in.
    pub(super) async fn is_signed_in(&mut self, first: &Step) -> Went<bool> {
        let opener = first.on.as_ref().filter(|_| first.clicks_on_a_page());
        let opener = opener
            .map(|on| on.filled(&self.progress.values))
            .transpose()?;
        let asked = self.watch(first, SETTLING, |sight| {
            let can_open = opener
                .as_ref()
                .is_some_and(|on| on.find(&sight.outline).is_ok());
            (can_open || asks_for_password(&sight.outline))
                .then_some(())
                .ok_or_else(String::new)
        });
        Ok(asked.await?.is_err())
    }

    pub(super) async fn have_the_user_sign_in(&mut self, lack: &Lack) -> Went<()> {
        let page = self.page.clone();
        self.hand_over(REQUEST).await.map_err(|Stop(status, why)| match why.is_empty() {
            true => Stop(status, format!("{} The site asks for a login, and nobody signed in. Run the routine in the window or at a terminal, where you can.", lack.reason)),
            false => Stop(status, why),
        })?;
        if self.has_typed {
            return Err("The login had expired, and what the steps before had typed may be lost. Run the routine again.".to_owned().into());
        }
        self.return_to = page;
        Ok(())
    }

    /// Its error has no words where nobody could be asked.
    pub(super) async fn hand_over(&mut self, request: &str) -> Went<()> {
        self.watcher.waiting(Some(request));
        let handed = self.wait_for_the_user(request).await;
        self.watcher.waiting(None);
        handed
    }

    async fn wait_for_the_user(&mut self, request: &str) -> Went<()> {
        loop {
            let mut outcome = self
                .caller
                .attempt("browser_handover", json!({ "reason": request }))
                .await?;
            if outcome.data["error"] == "unavailable" {
                let question =
                    "The routine needs you in the browser's own window, for a login. Go on?";
                outcome = self
                    .caller
                    .attempt(
                        "ask_user",
                        json!({ "question": question, "options": ["Done"] }),
                    )
                    .await?;
            }
            match outcome.data["error"].as_str() {
                Some("timed_out") if self.watcher.is_unattended() => {}
                Some("timed_out" | "unavailable") => return Err(String::new().into()),
                _ => return Stop::unless_ok(outcome).map(drop),
            }
        }
    }

    /// To where the run was before the login, if the site has not led back there.
    pub(super) async fn go_back(&mut self) -> Went<()> {
        if let Some(url) = self.return_to.take() {
            self.caller
                .make("browser_visit", json!({ "url": url }))
                .await?;
        }
        Ok(())
    }
}
