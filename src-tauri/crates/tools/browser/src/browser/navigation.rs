//! Pages and tabs: going to them, and waiting for them.

use std::time::Duration;

use deskhand_net::Failure;
use deskhand_tool::ToolError;
use url::Url;

use super::{Browser, host_of, report::Settled};
use crate::{
    engine::{Phase, State, World},
    fault::{Fault, Step, unless_interrupted},
    limits,
};

/// Pictures and frames get this long once the document itself is there.
pub(super) const STRAGGLERS: Duration = Duration::from_secs(3);
/// For the event that must follow another, such as a download after a navigation that ended.
pub(super) const FOLLOW_UP: Duration = Duration::from_secs(1);
const BLANK: &str = "about:blank";

impl Browser {
    pub async fn visit(&mut self, url: &Url) -> Step<Settled> {
        let tab = self.tab();
        // Closes an alert that is in the way.
        self.until(Duration::ZERO, |_| true).await?;
        if self.scripted_tabs.contains(&tab) && !self.end_script(&tab).await? {
            return Ok(Settled::default());
        }
        self.fence.take_failures();
        let mut before = self.begin();
        before.expects_page = true;
        let went = self
            .guarded(self.engine().navigate(&tab, url.as_str()))
            .await;
        let problem = unless_interrupted(went)?.flatten();
        let settled = self.react(before, &tab).await?;
        let (moved, downloads) =
            self.state(|state| (before.has_moved(state), state.downloads.len()));
        match problem {
            Some(problem) if downloads == before.downloads => {
                match self.read(false).await {
                    // An error status with an empty body is still the site's answer.
                    Ok(_) if problem.contains("HTTP_RESPONSE_CODE") => Ok(settled),
                    Err(Fault::Dialog(_)) => Ok(settled),
                    _ => Err(self
                        .load_failure(if moved { self.url() } else { url.to_string() }, &problem)),
                }
            }
            _ => Ok(settled),
        }
    }

    /// Only a blank page ends the model's script for certain: a visit may stay in its document. The
    /// next page can then load its assets. Says whether it got there: the page may ask to stay.
    async fn end_script(&mut self, tab: &str) -> Step<bool> {
        self.begin();
        let emptied = async {
            self.guarded(self.engine().navigate(tab, BLANK)).await?;
            let is_blank = |state: &State| state.tab(tab).is_some_and(|tab| tab.url == BLANK);
            self.until(limits::PAGE_SILENCE, is_blank).await?;
            self.await_page(&[tab.to_owned()]).await
        };
        if unless_interrupted(emptied.await)?.is_none() || self.url() != BLANK {
            self.note("The page has not been left yet, so call browser_visit again.");
            return Ok(false);
        }
        self.scripted_tabs.remove(tab);
        self.fence.set_scripted(!self.scripted_tabs.is_empty());
        Ok(true)
    }

    /// The guard knows better than the browser why a connection failed.
    pub(super) fn load_failure(&self, url: String, problem: &str) -> Fault {
        let mut failures = self.fence.take_failures();
        let own = failures
            .iter()
            .rposition(|(host, _)| Some(host) == host_of(&url).as_ref());
        let refused = failures
            .iter()
            .rposition(|(_, failure)| matches!(failure, Failure::Refused(_)));
        match own.or(refused).map(|at| failures.swap_remove(at).1) {
            Some(Failure::Refused(why)) => ToolError::denied(format!("Blocked {url}. {why}")),
            Some(failure @ Failure::UnknownName(_)) => ToolError::not_found(failure.to_string()),
            Some(failure) => ToolError::retryable(failure.to_string()),
            None => ToolError::failed(format!(
                "{url} could not be loaded: {problem}. Check the address, or try again later."
            )),
        }
        .into()
    }

    pub async fn back(&mut self) -> Step<Settled> {
        let settled = self.step_back().await?;
        match self.url() == BLANK && !settled.interrupted {
            true => self.step_back().await,
            false => Ok(settled),
        }
    }

    async fn step_back(&mut self) -> Step<Settled> {
        let tab = self.tab();
        self.until(Duration::ZERO, |_| true).await?;
        let mut before = self.begin();
        before.expects_page = true;
        if unless_interrupted(self.guarded(self.engine().back(&tab)).await)? == Some(false) {
            return Err(
                ToolError::not_found("This tab has no earlier page. Use browser_visit.").into(),
            );
        }
        self.react(before, &tab).await
    }

    /// Waits until none of these frames is on its way to a document.
    pub(super) async fn await_page(&self, frames: &[String]) -> Step<()> {
        let earliest = |state: &State| {
            frames
                .iter()
                .filter_map(|id| state.loading.get(id))
                .min()
                .copied()
        };
        let parsed = |state: &State| earliest(state).is_none_or(|phase| phase == Phase::Parsed);
        if !self.until(limits::PAGE_SILENCE, parsed).await? {
            self.note(format!(
                "The page is still loading after {} s.",
                limits::PAGE_SILENCE.as_secs()
            ));
        } else if self
            .until(STRAGGLERS, |state| earliest(state) != Some(Phase::Parsed))
            .await?
        {
            return Ok(());
        }
        self.board
            .send_modify(|state| state.loading.retain(|id, _| !frames.contains(id)));
        Ok(())
    }

    /// Goes to a tab that has opened, or away from one that has closed. Says whether one opened.
    pub(super) async fn follow_tabs(&mut self) -> Step<bool> {
        let (tabs, current): (Vec<String>, _) = self.state(|state| {
            (
                state.tabs.iter().map(|tab| tab.id.clone()).collect(),
                state.current.clone(),
            )
        });
        let opened: Vec<String> = tabs
            .iter()
            .filter(|id| !self.known_tabs.contains(*id))
            .cloned()
            .collect();
        if !self.scripted_tabs.is_empty() {
            self.scripted_tabs.extend(opened.iter().cloned());
            self.scripted_tabs.retain(|id| tabs.contains(id));
        }
        self.known_tabs = tabs.iter().cloned().collect();
        let last = tabs.last().ok_or_else(Fault::closed)?;
        if !opened.is_empty() {
            self.note(format!(
                "A new tab opened, and is now the current one (index {}).",
                tabs.len() - 1
            ));
        } else if !tabs.contains(&current) {
            self.note(format!(
                "The tab closed. The current one is now index {}.",
                tabs.len() - 1
            ));
        } else {
            return Ok(false);
        }
        unless_interrupted(self.select_tab(last).await)?;
        Ok(!opened.is_empty())
    }

    pub async fn select_tab(&mut self, tab: &str) -> Step<()> {
        self.board
            .send_modify(|state| state.current = tab.to_owned());
        // Not guarded: it must work while a dialog is open, to get to that dialog's tab.
        let shown = tokio::time::timeout(limits::PAGE_SILENCE, self.engine().show_tab(tab));
        shown.await.unwrap_or(Err(Fault::Gone))
    }

    pub async fn open_tab(&mut self) -> Step<()> {
        let tab = self.guarded(self.engine().open_tab()).await?;
        self.until(limits::PAGE_SILENCE, |state| state.tab(&tab).is_some())
            .await?;
        self.known_tabs.insert(tab.clone());
        self.select_tab(&tab).await?;
        self.read(false).await.map(drop)
    }

    pub async fn close_tab(&mut self, tab: &str) -> Step<()> {
        // Closing the last one would end the browser, and the login with it.
        if self.state(|state| state.tabs.len()) == 1 {
            self.open_tab().await?;
        }
        self.guarded(self.engine().close_tab(tab)).await?;
        self.until(limits::PAGE_SILENCE, |state| state.tab(tab).is_none())
            .await?;
        self.follow_tabs().await.map(drop)
    }

    /// Empty if the tab is too busy to say.
    pub async fn title_of(&self, tab: &str) -> String {
        let title = self.engine().evaluate(tab, World::Reader, "document.title");
        let title = tokio::time::timeout(FOLLOW_UP, title).await;
        title
            .ok()
            .and_then(Result::ok)
            .flatten()
            .unwrap_or_default()
    }

    /// Runs the model's script. From here on the guard takes requests to be of the model's making.
    pub async fn evaluate(&mut self, frame: &str, expression: &str) -> Step<Option<String>> {
        self.scripted_tabs.insert(self.tab());
        self.fence.set_scripted(true);
        self.review_connections();
        self.guarded(self.engine().evaluate(frame, World::Page, expression))
            .await
    }
}
