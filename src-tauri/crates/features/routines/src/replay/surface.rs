//! Looking at the page or the window that a step is in, until it shows what the step needs.

use std::time::{Duration, Instant};

use deskhand_outline::{Outline, Trace};
use deskhand_protocol::{ImageRef, Outcome, Status};
use serde_json::{Value, json};

use super::{Replay, Stop, Went, patience, site_of};
use crate::{
    Step,
    pattern::{exactly, matches, only_text},
    reading::{asks_for_password, open_dialog},
    template::fill_text,
};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// How long a page may take to fill in what it lacks, where lacking it is no fault.
pub const SETTLING: Duration = Duration::from_millis(1500);

pub struct Sight {
    pub outline: Outline,
    pub data: Value,
    /// The page's confirm or prompt, or the app's dialog.
    pub dialog: Option<String>,
}

impl Sight {
    pub fn place(&self) -> String {
        let site = || site_of(self.data["url"].as_str().unwrap_or_default());
        self.data["app"].as_str().map_or_else(site, str::to_owned)
    }
}

/// Why what was waited for did not come.
pub struct Lack {
    pub reason: String,
    pub is_login: bool,
}

pub fn trace_of(outcome: &Outcome) -> Trace {
    outcome.trace.as_deref().cloned().unwrap_or_default()
}

impl Replay<'_> {
    /// The inner error says why there is nothing to look at yet.
    pub(super) async fn look(&mut self, step: &Step) -> Went<Result<Sight, String>> {
        let Some(app) = &step.app else {
            let outcome = Stop::unless_ok(self.caller.look("browser_snapshot", json!({})).await?)?;
            let dialog = outcome.data["dialog"]["message"]
                .as_str()
                .map(str::to_owned);
            let outline = Outline::parse(&trace_of(&outcome).after);
            if !asks_for_password(&outline) {
                self.page = outcome.data["url"].as_str().map(str::to_owned);
            }
            return Ok(Ok(Sight {
                outline,
                dialog,
                data: outcome.data,
            }));
        };
        let app = fill_text(app, &self.progress.values, str::to_owned)?;
        let window = step
            .window
            .as_ref()
            .map(|window| fill_text(window, &self.progress.values, exactly))
            .transpose()?;
        // The app's front window first, as a title may be part of another app's.
        let is_id = window
            .as_ref()
            .is_some_and(|window| window.parse::<u64>().is_ok());
        let names = (!is_id)
            .then(|| app.clone())
            .into_iter()
            .chain(window.as_deref().and_then(only_text));
        let mut lack = format!("{app} has no such window open.");
        // Text that can be clicked is read from pixels.
        let ocr = step.locators().any(|it| it.role == "text");
        for name in names {
            let outcome = self
                .caller
                .look("desktop_snapshot", json!({ "window": name, "ocr": ocr }))
                .await?;
            if outcome.status == Status::Failed && outcome.data["error"] != "unavailable" {
                continue;
            }
            let outcome = Stop::unless_ok(outcome)?;
            let Trace {
                after,
                window: shown,
                ..
            } = trace_of(&outcome);
            let (_, title) = shown.unwrap_or_default();
            match &window {
                _ if outcome.data["app"] != app.as_str() => {}
                Some(wanted) if !is_id && !matches(wanted, &title) => {
                    lack = format!("{app} shows “{title}”, and not “{wanted}”.")
                }
                _ => {
                    let outline = Outline::parse(&after);
                    return Ok(Ok(Sight {
                        dialog: open_dialog(&outline),
                        outline,
                        data: outcome.data,
                    }));
                }
            }
        }
        Ok(Err(lack))
    }

    /// Looks until `find` succeeds, the time is up, or a login has stood in the way for a moment.
    pub(super) async fn watch<T>(
        &mut self,
        step: &Step,
        time: Duration,
        find: impl Fn(&Sight) -> Result<T, String> + Send + Sync,
    ) -> Went<Result<(Sight, T), Lack>> {
        if let Some(rehearsal) = self.rehearsal {
            let mut reason = None;
            for sight in rehearsal.sights(step) {
                match find(&sight) {
                    Ok(found) => return Ok(Ok((sight, found))),
                    Err(why) => reason = reason.or(Some(why)),
                }
            }
            let reason = reason.unwrap_or("The chat saw no page or window by then.".into());
            let is_login = false;
            return Ok(Err(Lack { reason, is_login }));
        }
        let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            // Taken before the look, so that a slow machine still looks once after the time is up.
            let waited = started.elapsed();
            let (reason, is_login) = match self.look(step).await? {
                Err(reason) => (reason, false),
                Ok(sight) => match find(&sight) {
                    Ok(found) => return Ok(Ok((sight, found))),
                    Err(reason) => (
                        reason,
                        step.app.is_none() && asks_for_password(&sight.outline),
                    ),
                },
            };
            if waited >= time || is_login && !step.signs_in && waited >= SETTLING {
                return Ok(Err(Lack { reason, is_login }));
            }
            self.caller.pause(pause.min(time - waited)).await?;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// As [`Self::watch`], and has the user sign in if that is what it takes.
    pub(super) async fn wait_for<T: Send>(
        &mut self,
        step: &Step,
        find: impl Fn(&Sight) -> Result<T, String> + Send + Sync,
    ) -> Went<(Sight, T)> {
        match self.watch(step, patience(step), &find).await? {
            Ok(found) => return Ok(found),
            Err(lack)
                if lack.is_login && !step.signs_in && !step.locators().any(|it| it.password) =>
            {
                self.have_the_user_sign_in(&lack).await?
            }
            Err(lack) => return Err(lack.reason.into()),
        }
        if let Ok(found) = self.watch(step, SETTLING, &find).await? {
            return Ok(found);
        }
        self.go_back().await?;
        self.watch(step, patience(step), &find)
            .await?
            .map_err(|lack| lack.reason.into())
    }

    pub(super) async fn picture(&mut self, step: &Step) -> Option<ImageRef> {
        let (tool, arguments) = match &step.app {
            Some(app) => ("screenshot", json!({ "window": app })),
            None if step.is_in_browser() => ("browser_screenshot", json!({})),
            None => return None,
        };
        self.caller.make(tool, arguments).await.ok()?.images.pop()
    }
}
