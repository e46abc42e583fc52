//! Watching a chat's browser, and who has it: the assistant or the user.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::Duration,
};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use deskhand_protocol::{BrowserInput, BrowserPicture, BrowserStatus, BrowserView, PageDialog};
use deskhand_tool::{CancellationToken, ToolError};
use tokio::time::timeout;

use crate::{
    Browsers,
    engine::{Board, Button, Engine, Input, Key, Point, Shot, World},
    fault::{Fault, unless_interrupted},
    pool::Held,
};

/// A page that is busy for longer keeps its last picture.
const CAPTURE_PATIENCE: Duration = Duration::from_secs(3);

/// Told of each change, with the chat's id.
pub type Viewer = Arc<dyn Fn(&str, BrowserStatus) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Seat {
    /// Apart from the browser's lock, so that watching never waits for a call.
    pub link: Option<(Arc<dyn Engine>, Board)>,
    pub taken_over: bool,
    pub request: Option<String>,
}

impl Seat {
    pub fn status(&self) -> BrowserStatus {
        BrowserStatus {
            open: self.link.is_some(),
            taken_over: self.taken_over,
            request: self.request.clone(),
        }
    }
}

impl Browsers {
    pub fn status(&self, chat: &str) -> BrowserStatus {
        self.slot(chat).seat.borrow().status()
    }

    /// The current tab, or nothing if the chat has no browser. `seen` is the id of the last picture.
    pub async fn watch(&self, chat: &str, seen: Option<&str>) -> Option<BrowserView> {
        let (engine, board) = self.slot(chat).seat.borrow().link.clone()?;
        if board.borrow().closed {
            self.slot(chat).close_if_dead().await;
            return None;
        }
        // Goes along to a sign-in pop-up, and back when it closes.
        drop(self.users_browser(chat).await);
        let (tab, url, dialog) = {
            let state = board.borrow();
            let tab = state.tab(&state.current).cloned().unwrap_or_default();
            (tab.id, tab.url, state.dialog.clone())
        };
        let picture = match dialog {
            Some(_) => None,
            None => timeout(CAPTURE_PATIENCE, glimpse(engine.as_ref(), &tab))
                .await
                .ok()
                .flatten(),
        };
        Some(BrowserView {
            url,
            dialog: dialog.map(|dialog| PageDialog {
                text: dialog.headline(),
                takes_text: dialog.kind == "prompt",
            }),
            picture: picture.filter(|picture| Some(picture.id.as_str()) != seen),
        })
    }

    /// Returns once the assistant's current call has ended. Its next ones wait for [`Self::hand_back`].
    pub async fn take_over(&self, chat: &str) -> Result<(), ToolError> {
        self.slot(chat)
            .change(|seat| seat.taken_over = seat.link.is_some());
        let mut browser = self.users_browser(chat).await?;
        browser.sign_in();
        browser.forget_told();
        browser.note("The user took over the browser for a while, and has handed it back.");
        Ok(())
    }

    pub fn hand_back(&self, chat: &str) {
        self.slot(chat)
            .change(|seat| (seat.taken_over, seat.request) = (false, None));
    }

    /// Only while the user has taken over.
    pub async fn send_input(&self, chat: &str, input: BrowserInput) -> Result<(), ToolError> {
        let mut browser = self.users_browser(chat).await?;
        let inputs = match input {
            BrowserInput::Move { x, y } => vec![Input::Move(Point { x, y })],
            BrowserInput::Button {
                x,
                y,
                button,
                count,
                down,
            } => {
                let button = match button {
                    1 => Button::Middle,
                    2 => Button::Right,
                    _ => Button::Left,
                };
                let press = if down { Input::Down } else { Input::Up };
                vec![Input::Move(Point { x, y }), press(button, count.max(1))]
            }
            BrowserInput::Wheel { x, y, across, down } => {
                let (at, by) = (Point { x, y }, Point { x: across, y: down });
                vec![Input::Wheel { at, by }]
            }
            // A key that has no name here, such as Caps Lock, has no effect to pass on.
            BrowserInput::Keys { keys } => Key::presses(&keys).unwrap_or_default(),
            BrowserInput::Text { text } => vec![Input::Text(text)],
            BrowserInput::Answer { accept, text } => {
                if let Some(dialog) = browser.state(|state| state.dialog.clone()) {
                    let text = (dialog.kind == "prompt").then_some(text.as_str());
                    browser.answer(&dialog, accept, text).await?;
                }
                return Ok(());
            }
        };
        browser.begin();
        let mut frame = browser.tab();
        if matches!(inputs.first(), Some(Input::KeyDown(_) | Input::Text(_)))
            && let Ok(focus) = browser.focused().await
        {
            frame = focus.frame;
        }
        Ok(unless_interrupted(browser.input_in(&frame, &inputs).await).map(drop)?)
    }

    async fn users_browser(&self, chat: &str) -> Result<Held, Fault> {
        let slot = self.slot(chat);
        if !slot.seat.borrow().taken_over {
            return Err(ToolError::denied("Take over the browser first.").into());
        }
        let mut browser = slot.out_of_turn().await?;
        browser.ready(CancellationToken::new()).await?;
        Ok(browser)
    }
}

async fn glimpse(engine: &dyn Engine, tab: &str) -> Option<BrowserPicture> {
    let size = engine.evaluate(tab, World::Reader, "`${innerWidth} ${innerHeight}`");
    let size = size.await.ok()??;
    let (width, height) = size.split_once(' ')?;
    let jpeg = engine.capture(tab, Shot::Glimpse).await.ok()?;
    let mut hasher = DefaultHasher::new();
    jpeg.hash(&mut hasher);
    Some(BrowserPicture {
        id: format!("{:x}", hasher.finish()),
        source: format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)),
        width: width.parse().ok()?,
        height: height.parse().ok()?,
    })
}
