//! Waiting for all that an action sets off, and saying what changed.

use std::{
    fmt,
    time::{Duration, Instant},
};

use deskhand_net::Failure;
use deskhand_outline::{Outline, Trace};
use deskhand_tool::{Done, Output, RunCx, lock, shortened};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Browser,
    navigation::{FOLLOW_UP, STRAGGLERS},
    telling::{FIRST_LOOK, is_passing},
};
use crate::{
    engine::{Progress, State},
    fault::{Fault, Step, unless_interrupted},
    limits,
};

/// Pages that send the browser straight on to another.
const MOST_HOPS: usize = 5;
const REFUSALS_TOLD: usize = 3;

/// The counts from just before an action.
#[derive(Clone, Copy)]
pub struct Before {
    announced: u64,
    begun: u64,
    visits: u64,
    pub downloads: usize,
    pub expects_page: bool,
}

impl Before {
    fn of(state: &State) -> Self {
        Self {
            announced: state.announced,
            begun: state.begun,
            visits: state.tab(&state.current).map_or(0, |tab| tab.visits),
            downloads: state.downloads.len(),
            expects_page: false,
        }
    }

    pub fn has_moved(&self, state: &State) -> bool {
        Self::of(state).visits != self.visits
    }
}

#[derive(Default, Deserialize)]
pub struct Settled {
    /// What the field that was typed into then held, unless it was gone.
    pub typed: Option<String>,
    /// The press would have landed on something else, and was swallowed.
    pub missed: bool,
    /// Requests that the action set off are still out.
    pub waiting: bool,
    /// The milliseconds of its slowest timer that was not waited for.
    pub lingers: u64,
    leaving: bool,
    pub chooser: Option<u32>,
    complaints: Vec<String>,
    pub failures: Vec<FailedRequest>,
    pub focus: Option<String>,
    /// A page may complain of fields that are still to be filled in.
    #[serde(skip)]
    pub only_fills: bool,
    /// The call fails, so that no other of its step will follow.
    #[serde(skip)]
    pub failed: bool,
    /// A dialog or another page cut the action's wake short.
    #[serde(skip)]
    pub interrupted: bool,
}

impl Settled {
    /// How long that timer, and a request that it makes, may take.
    pub fn lingering(&self) -> Duration {
        Duration::from_millis(self.lingers) + FOLLOW_UP
    }
}

/// One of the page's own, to its own site.
#[derive(Deserialize)]
pub struct FailedRequest {
    request: String,
    /// 0 if there was no answer.
    status: u16,
    /// An action set it off, and it was to change something.
    sends: bool,
}

impl fmt::Display for FailedRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status {
            0 => write!(f, "{:.120} got no answer", self.request),
            status => write!(f, "{:.120} failed with the status {status}", self.request),
        }
    }
}

impl Browser {
    pub fn begin(&mut self) -> Before {
        (self.acting, self.pages.just_located) = (true, None);
        self.state(Before::of)
    }

    async fn settle(&mut self, frame: &str, patience: Duration) -> Step<Settled> {
        let args = json!({
            "patience": patience.as_millis() as u64,
            "outline": frame == self.tab(),
            "have": self.pages.version(frame),
        });
        let Some((settled, splice)) = unless_interrupted(self.call(frame, "settle", args).await)?
        else {
            return Ok(Settled {
                interrupted: true,
                ..Settled::default()
            });
        };
        if let Some(splice) = splice {
            self.pages.apply(frame, splice);
            self.pages.just_read = Some((frame.to_owned(), Instant::now()));
        }
        Ok(settled)
    }

    /// Waits for the page's own reaction, and then for any page or tab that follows from it.
    pub async fn react(&mut self, before: Before, frame: &str) -> Step<Settled> {
        let mut settled = match before.expects_page {
            true => Settled::default(),
            false => self.settle(frame, limits::PAGE_REACTION).await?,
        };
        let leaving = before.expects_page || settled.leaving || settled.interrupted;
        let followed = self.follow(before, frame, leaving, &mut settled.failures);
        let followed = unless_interrupted(followed.await)?;
        settled.interrupted |= followed.is_none();
        Ok(settled)
    }

    async fn follow(
        &mut self,
        mut before: Before,
        frame: &str,
        mut leaving: bool,
        failures: &mut Vec<FailedRequest>,
    ) -> Step<()> {
        for _ in 0..MOST_HOPS {
            if leaving || self.state(|state| state.announced > before.announced) {
                self.until(FOLLOW_UP, |state| state.begun > before.begun)
                    .await?;
                leaving = true;
            }
            let opened = self.follow_tabs().await?;
            let frames = [self.tab(), frame.to_owned()];
            let is_loading = |state: &State| frames.iter().any(|id| state.loading.contains_key(id));
            if opened {
                let has_begun = |state: &State| is_loading(state) || Before::of(state).visits > 0;
                self.until(FOLLOW_UP, has_begun).await?;
            } else if !leaving && !self.state(|state| is_loading(state) || before.has_moved(state))
            {
                return Ok(());
            }
            self.await_page(&frames).await?;
            let is_blank = |state: &State| match opened {
                true => Before::of(state).visits == 0,
                false => frames[0] == frames[1] && !before.has_moved(state),
            };
            if self.state(is_blank) {
                let came =
                    |state: &State| state.downloads.len() > before.downloads || !is_blank(state);
                self.until(FOLLOW_UP, came).await?;
                self.follow_tabs().await?;
                self.await_page(&frames).await?;
            }
            before = self.state(Before::of);
            let settled = self.settle(&self.tab(), STRAGGLERS).await?;
            leaving = settled.leaving || settled.interrupted;
            failures.extend(settled.failures);
        }
        Ok(())
    }

    /// The result of an action. `did` is in the past tense, without a full stop.
    pub async fn report(
        &mut self,
        cx: &RunCx,
        did: String,
        mut settled: Settled,
        fresh: bool,
    ) -> Step<Output> {
        self.acting = true;
        let (downloads, before) = (
            self.collect_downloads(cx).await?,
            self.pages.outline.clone(),
        );
        let outline = match self.read(fresh).await {
            Err(Fault::Dialog(_)) => None,
            other => Some(other?),
        };
        let about = self.about();
        if outline.is_some() && about.broken && about.status < 400 {
            return Err(self.load_failure(self.url(), "the connection failed or is not secure"));
        }
        if settled.waiting {
            self.note("The page is still waiting for its server. browser_wait waits for more.");
        }
        if settled.chooser.is_some() {
            self.note("The page asks for a file. Call browser_upload on the same element.");
        }
        let is_new = about.document != self.last_document;
        let is_unseen = about.document != self.pages.told.document;
        self.last_document.clone_from(&about.document);
        if self.has_posted && is_new && outline.is_some() {
            let objections = self.call(&self.tab(), "objections", json!({})).await;
            settled.complaints = unless_interrupted(objections)?.unwrap_or_default();
        }
        for complaint in &settled.complaints {
            self.note(format!("The form is not accepted: {complaint}"));
        }
        settled.failures.sort_by_key(|failure| !failure.sends);
        for failure in settled.failures.iter().take(REFUSALS_TOLD) {
            self.note(format!("The page's request {failure}."));
        }
        // The step's later actions expect another page than this.
        let is_refused = is_new && about.status >= 400
            || !settled.complaints.is_empty() && !settled.only_fills
            || settled.failures.iter().any(|failure| failure.sends);
        let mut trace = std::mem::take(&mut self.trace);
        if let Some(after) = &outline {
            trace.note_outcome(&before, after, is_new);
        }
        let old_url = std::mem::replace(&mut self.last_url, about.url.clone());
        if !is_new && about.url != old_url {
            self.note(format!("The address is now {}", shortened(&about.url, 500)));
        }
        let mut text = format!("{did}.\n");
        let quiet = text.len();
        text += &self.take_notes();
        let room = cx.result_bytes().min(FIRST_LOOK).saturating_sub(text.len());
        let is_an_answer = is_refused || settled.failed || is_new && self.has_posted;
        let passing = is_passing(cx) && !is_an_answer;
        text += &match outline {
            Some(outline) if is_unseen && passing => self.passing_look(&outline, &before, is_new),
            // A script gets the page as it is.
            Some(outline) if is_unseen && cx.parent().is_some() => {
                self.show(outline, None, room).await?
            }
            Some(outline) if is_unseen => self.first_look(outline, room).await?,
            Some(outline) => self.changes(outline, room, passing),
            None => String::new(),
        };
        let changed = text.len() > quiet;
        text += match (changed, about.is_whole) {
            (true, _) => "",
            (false, true) => "Nothing changed in the page's outline.\n",
            (false, false) => {
                "No change was seen near it. browser_snapshot reads all of this long page.\n"
            }
        };
        let mut output = self.output(did, text);
        output.data["changed"] = changed.into();
        let saved = downloads.iter().filter_map(|it| it.state.path());
        output.data["downloads"] = saved.collect();
        output.downloads = downloads;
        output.data["unsaved"] = self.fetched.len().into();
        if is_new {
            output.data["status"] = about.status.into();
        }
        if is_refused {
            output.data["error"] = json!(deskhand_tool::ErrorKind::Failed);
            output.done = Done::Refused;
        }
        let broke = |it: &&FailedRequest| it.sends && !(400..500).contains(&it.status);
        let broken = settled.failures.iter().filter(broke);
        trace.complaints = settled.complaints;
        (trace.complaints).extend(broken.map(|it| format!("the page's request {it}.")));
        output.trace = Some(trace.into());
        output.failed = settled.failed;
        Ok(output)
    }

    /// With what the guard refused, and any dialog that is open.
    pub fn take_notes(&mut self) -> String {
        lock(&self.notes).extend(self.logins.take_notes());
        let refusals = self.fence.take_failures().into_iter();
        let refusals = refusals.filter(|(_, failure)| matches!(failure, Failure::Refused(_)));
        for (host, why) in refusals.take(REFUSALS_TOLD) {
            self.note(format!("The page's request to {host} was blocked. {why}"));
        }
        self.board.send_modify(|state| {
            if let Some(dialog) = &mut state.dialog {
                dialog.told = true;
                lock(&self.notes).push(dialog.advice());
            }
        });
        lock(&self.notes)
            .drain(..)
            .map(|note| note + "\n")
            .collect()
    }

    pub fn output(&self, summary: String, text: String) -> Output {
        let dialog = self.state(|state| {
            let dialog = state.dialog.as_ref();
            dialog.map_or(
                Value::Null,
                |open| json!({ "kind": open.kind, "message": open.message }),
            )
        });
        let data = json!({ "url": self.url(), "title": self.about().title, "dialog": dialog });
        Output {
            private: self.is_private(),
            ..Output::new(summary, text).data(data)
        }
    }

    /// The trace of a call that needs no more than its target to be repeated.
    pub fn aimed(&mut self) -> Option<Box<Trace>> {
        Some(std::mem::take(&mut self.trace).into())
    }

    /// The trace of a call that only looked.
    pub fn seen(&self) -> Option<Box<Trace>> {
        Some(Trace::seen(&self.pages.outline).into())
    }

    /// Whether a result now would have anything to say.
    pub fn has_news(&self, outline: &Outline) -> bool {
        let downloaded = |state: &State| {
            state
                .downloads
                .iter()
                .any(|one| one.progress != Progress::Running)
        };
        *outline != *self.pages.told.outline
            || self.state(downloaded)
            || !lock(&self.notes).is_empty()
    }
}
