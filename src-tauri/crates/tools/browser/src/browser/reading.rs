//! Asking the reader in a frame, and joining the frames' outlines into one.

use std::{
    collections::HashMap,
    ops::Range,
    sync::Arc,
    time::{Duration, Instant},
};

use deskhand_outline::{Line, Node, Outline};
use deskhand_tool::{ErrorKind, Host, ToolError};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Browser, fields::Field, host_of, telling::Told};
use crate::{
    engine::{Phase, State, World},
    fault::{Fault, Step},
    limits, script,
};

/// How long one frame, often an advertisement, may hold up the page's outline.
const FRAME_PATIENCE: Duration = Duration::from_secs(3);
/// How often to look again for what no event announces.
pub const GLANCE: Duration = Duration::from_millis(40);
/// An outline that came with the end of an action need not be read again for its result.
const STILL_CURRENT: Duration = Duration::from_millis(5);
const DEEPEST_FRAME: usize = 8;

pub struct Pages {
    next_ref: u32,
    owners: Vec<(Range<u32>, String)>,
    frames: HashMap<String, Frame>,
    /// The frame that each `iframe` ref shows, and the frame that it is in.
    embedded: HashMap<u32, (String, String)>,
    /// The frames of the current tab, the top one first.
    pub showing: Vec<String>,
    pub outline: Arc<Outline>,
    pub told: Told,
    pub just_read: Option<(String, Instant)>,
    /// The text field that the latest question to the page found.
    pub(super) just_located: Option<Field>,
    /// Some frame's lines have changed since `outline` was made.
    is_outdated: bool,
}

#[derive(Default)]
struct Frame {
    about: About,
    lines: Vec<Line>,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct About {
    pub document: String,
    version: String,
    pub url: String,
    pub title: String,
    /// It is the browser's own page about a failure.
    pub broken: bool,
    pub status: u16,
    /// All of it was read, and not only what was seen to change.
    pub is_whole: bool,
}

/// The lines between the first `head` and the last `tail` of the outline before.
#[derive(Deserialize)]
pub struct Splice {
    about: About,
    head: usize,
    tail: usize,
    lines: Vec<Row>,
}

#[derive(Deserialize)]
pub struct Row(
    usize,
    String,
    String,
    Option<u32>,
    Option<String>,
    Vec<String>,
);

impl From<Row> for Line {
    fn from(Row(depth, role, name, reference, value, states): Row) -> Self {
        let node = Node {
            role,
            name,
            reference,
            value,
            states,
        };
        Self { depth, node }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Answer<T> {
    Value(T),
    Refusal { kind: String, message: String },
}

impl Pages {
    pub fn new(next_ref: u32) -> Self {
        Self {
            next_ref,
            owners: Vec::new(),
            frames: HashMap::new(),
            embedded: HashMap::new(),
            showing: Vec::new(),
            outline: Arc::default(),
            told: Told::default(),
            just_read: None,
            just_located: None,
            is_outdated: false,
        }
    }

    /// Names the frame's outline as it is held here.
    pub fn version(&self, frame: &str) -> Option<&str> {
        Some(&self.frames.get(frame)?.about.version)
    }

    pub fn apply(&mut self, frame: &str, splice: Splice) {
        let frame = self.frames.entry(frame.to_owned()).or_default();
        let end = frame.lines.len().saturating_sub(splice.tail);
        let replaced = splice.head.min(end)..end;
        self.is_outdated |= !replaced.is_empty() || !splice.lines.is_empty();
        frame
            .lines
            .splice(replaced, splice.lines.into_iter().map(Line::from));
        frame.about = splice.about;
    }

    pub fn owner(&self, reference: u32) -> Option<&String> {
        let mut owners = self.owners.iter().rev();
        owners.find_map(|(refs, frame)| refs.contains(&reference).then_some(frame))
    }

    /// The frame that holds this one, and the ref of its `iframe` there.
    pub fn parent(&self, frame: &str) -> Option<(String, u32)> {
        let mut embedded = self.embedded.iter();
        embedded.find_map(|(at, (own, parent))| (own == frame).then(|| (parent.clone(), *at)))
    }
}

impl Browser {
    pub fn next_ref(&self) -> u32 {
        self.pages.next_ref
    }

    pub fn about(&self) -> About {
        let top = self.pages.frames.get(&self.tab());
        top.map(|frame| frame.about.clone()).unwrap_or_default()
    }

    pub fn frames(&self) -> Vec<String> {
        match self.pages.showing.first() == Some(&self.tab()) {
            true => self.pages.showing.clone(),
            false => vec![self.tab()],
        }
    }

    pub(super) fn shown_hosts(&self) -> Vec<Host> {
        let frames = self.frames().into_iter();
        let urls = frames.filter_map(|id| Some(self.pages.frames.get(&id)?.about.url.clone()));
        urls.chain([self.url()])
            .filter_map(|url| host_of(&url))
            .collect()
    }

    /// Runs one of the operations in `reader.js`.
    pub async fn call<T: DeserializeOwned>(
        &mut self,
        frame: &str,
        operation: &str,
        args: Value,
    ) -> Step<T> {
        self.call_within(limits::PAGE_SILENCE, frame, operation, args)
            .await
    }

    async fn call_within<T: DeserializeOwned>(
        &mut self,
        patience: Duration,
        frame: &str,
        operation: &str,
        args: Value,
    ) -> Step<T> {
        if self.state(|state| state.tab(frame).is_some_and(|tab| tab.crashed)) {
            return Err(Fault::failed(
                "The page has crashed. Load it again with browser_visit.",
            ));
        }
        (self.pages.just_read, self.pages.just_located) = (None, None);
        let run = format!(
            "deskhand.run('{operation}', {args}, {})",
            self.pages.next_ref
        );
        let asked = async {
            let engine = self.engine();
            let if_installed = format!("globalThis.deskhand?.document === document ? {run} : null");
            if let Some(answer) = engine.evaluate(frame, World::Reader, &if_installed).await? {
                return Ok(answer);
            }
            let installing = format!("({})()", script::reader());
            engine.evaluate(frame, World::Reader, &installing).await?;
            // A root can hold further ones. If the document has gone, the next step says so.
            while engine.reveal_roots(frame).await == Ok(true) {}
            let answer = engine.evaluate(frame, World::Reader, &if_installed).await?;
            answer.ok_or(Fault::Gone)
        };
        let mut answer = match patience < limits::PAGE_SILENCE {
            true => self.within(patience, asked).await?.ok_or(Fault::Gone)?,
            false => self.guarded(asked).await?,
        };
        self.logins.redact_early(&mut answer);
        let (answer, from, to): (Answer<T>, u32, u32) = serde_json::from_str(&answer)
            .map_err(|error| Fault::failed(format!("The page could not be read: {error}.")))?;
        if from < to {
            self.pages.owners.push((from..to, frame.to_owned()));
            self.pages.next_ref = to;
        }
        match answer {
            Answer::Value(value) => Ok(value),
            Answer::Refusal { kind, message } => {
                let kind = match kind.as_str() {
                    "not_found" => ErrorKind::NotFound,
                    "invalid_input" => ErrorKind::InvalidInput,
                    _ => ErrorKind::Failed,
                };
                Err(ToolError { kind, message }.into())
            }
        }
    }

    /// The current tab's outline. Unless `fresh`, a long page is read only where it has changed.
    pub async fn read(&mut self, fresh: bool) -> Step<Arc<Outline>> {
        let deadline = Instant::now() + limits::PAGE_SILENCE;
        loop {
            match self.read_frames(fresh).await {
                Err(Fault::Gone) if Instant::now() < deadline => {
                    self.until(GLANCE, |_| false).await?;
                    self.follow_tabs().await?;
                    self.await_page(&[self.tab()]).await?;
                }
                other => return other.map(|()| self.pages.outline.clone()),
            }
        }
    }

    async fn read_frames(&mut self, fresh: bool) -> Step<()> {
        let top = self.tab();
        // Taken, so that a read that is interrupted leaves nothing that looks up to date.
        let shown_before = std::mem::take(&mut self.pages.showing);
        let is_current =
            |(frame, at): (String, Instant)| frame == top && at.elapsed() < STILL_CURRENT;
        if fresh || !self.pages.just_read.take().is_some_and(is_current) {
            self.read_frame(&top, fresh, limits::PAGE_SILENCE).await?;
        }
        // A tab can arrive somewhere before its events are heard.
        let about = self.about();
        self.board.send_modify(|state| {
            let mut tabs = state.tabs.iter_mut().filter(|tab| tab.visits == 0);
            if let Some(tab) = tabs.find(|tab| tab.id == top && !about.broken) {
                tab.url = about.url;
            }
        });
        let mut showing = vec![top.clone()];
        let mut waiting = vec![(top.clone(), 0)];
        while let Some((parent, depth)) = waiting.pop() {
            let lines = self
                .pages
                .frames
                .get(&parent)
                .into_iter()
                .flat_map(|frame| &frame.lines);
            let iframes = lines.filter(|line| line.node.role == "iframe" && depth < DEEPEST_FRAME);
            let refs: Vec<u32> = iframes.filter_map(|line| line.node.reference).collect();
            for reference in refs {
                match self.read_embedded(&parent, reference, fresh).await {
                    Ok(frame) => {
                        showing.push(frame.clone());
                        waiting.push((frame, depth + 1));
                    }
                    Err(dialog @ Fault::Dialog(_)) => return Err(dialog),
                    Err(_) => drop(self.pages.embedded.remove(&reference)),
                }
            }
        }
        self.pages.frames.retain(|id, _| showing.contains(id));
        if std::mem::take(&mut self.pages.is_outdated) || showing != shown_before {
            let mut lines = Vec::new();
            self.join(&top, 0, &mut lines);
            self.pages.outline = Arc::new(Outline { lines });
        }
        self.pages.showing = showing;
        Ok(())
    }

    async fn read_embedded(&mut self, parent: &str, reference: u32, fresh: bool) -> Step<String> {
        let frame = self.frame_in(parent, reference).await?;
        let arrived = |state: &State| {
            state
                .loading
                .get(&frame)
                .is_none_or(|at| *at == Phase::Parsed)
        };
        if !self.until(FRAME_PATIENCE, arrived).await? {
            self.board.send_modify(|state| {
                state.loading.remove(&frame);
            });
        }
        self.read_frame(&frame, fresh, FRAME_PATIENCE).await?;
        Ok(frame)
    }

    pub(super) async fn frame_in(&mut self, parent: &str, reference: u32) -> Step<String> {
        if let Some((frame, _)) = self.pages.embedded.get(&reference) {
            return Ok(frame.clone());
        }
        let found = self
            .guarded(self.engine().frame_in(parent, reference))
            .await?;
        let frame = found.ok_or(Fault::Gone)?;
        let place = (frame.clone(), parent.to_owned());
        self.pages.embedded.insert(reference, place);
        Ok(frame)
    }

    async fn read_frame(&mut self, id: &str, fresh: bool, patience: Duration) -> Step<()> {
        let args = json!({ "have": self.pages.version(id), "fresh": fresh });
        let splice = self.call_within(patience, id, "outline", args).await?;
        self.pages.apply(id, splice);
        Ok(())
    }

    fn join(&self, frame: &str, margin: usize, lines: &mut Vec<Line>) {
        for line in self
            .pages
            .frames
            .get(frame)
            .into_iter()
            .flat_map(|frame| &frame.lines)
        {
            let (depth, mut node) = (margin + line.depth, line.node.clone());
            if node.role != "iframe" {
                lines.push(Line { depth, node });
                continue;
            }
            let shows = node.reference.and_then(|at| self.pages.embedded.get(&at));
            let inner = shows.and_then(|(id, _)| Some((id, &self.pages.frames.get(id)?.about)));
            let inner = inner.filter(|(_, about)| !about.broken);
            node.states.retain(|state| !state.starts_with("hint="));
            node.states
                .extend(inner.is_none().then(|| "unreadable".into()));
            lines.push(Line { depth, node });
            if let Some((id, _)) = inner {
                self.join(id, depth + 1, lines);
            }
        }
    }

    /// The line of the joined outline where the viewport starts.
    pub async fn first_in_view(&mut self) -> Step<usize> {
        let top = self.tab();
        let own: usize = self.call(&top, "firstInView", json!({})).await?;
        let lines = &self.pages.outline.lines;
        let mut at = 0;
        for _ in 0..own {
            at = match lines.get(at).is_some_and(|line| line.node.role == "iframe") {
                true => self.pages.outline.span(at).end,
                false => at + 1,
            };
        }
        Ok(at)
    }

    pub fn outline_of(rows: Vec<Row>) -> Outline {
        Outline {
            lines: rows.into_iter().map(Line::from).collect(),
        }
    }
}
