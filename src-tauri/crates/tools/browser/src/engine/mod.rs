//! The few things that are asked of a browser, and the two ways of asking.

mod devtools;
mod devtools_events;
mod devtools_input;
mod keys;
mod portable;
mod portable_events;
mod socket;
mod state;

use std::path::PathBuf;

use async_trait::async_trait;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use deskhand_tool::Login;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub use devtools::DevTools;
pub use keys::Key;
pub use portable::Portable;
pub use state::{Board, Challenge, Dialog, Download, Phase, Progress, State};

use crate::fault::{Fault, Step};

/// The name of the reader's world.
const WORLD: &str = "deskhand";

/// A tab's id is also the id of its top frame.
#[async_trait]
pub trait Engine: Send + Sync {
    /// Awaits the expression, and returns its value if that is a string.
    async fn evaluate(&self, frame: &str, world: World, expression: &str) -> Step<Option<String>>;
    /// The frame that the `iframe` with this ref shows.
    async fn frame_in(&self, frame: &str, reference: u32) -> Step<Option<String>>;
    /// Hands the reader the closed shadow roots that no script made. Says whether there were any.
    async fn reveal_roots(&self, frame: &str) -> Step<bool>;
    async fn set_files(&self, frame: &str, reference: u32, files: &[PathBuf]) -> Step<()>;

    /// Returns once the page starts to arrive, or with the browser's word for why it does not.
    async fn navigate(&self, tab: &str, url: &str) -> Step<Option<String>>;
    /// Says whether there was a page to go back to.
    async fn back(&self, tab: &str) -> Step<bool>;
    async fn open_tab(&self) -> Step<String>;
    async fn show_tab(&self, tab: &str) -> Step<()>;
    async fn close_tab(&self, tab: &str) -> Step<()>;

    /// Keys go to `focused`, the frame that has the focus.
    async fn input(&self, tab: &str, focused: &str, inputs: &[Input]) -> Step<()>;
    /// Whether its pointer starts the browser's own drag and drop.
    fn drags(&self) -> bool;
    async fn answer_dialog(&self, tab: &str, accept: bool, text: Option<&str>) -> Step<()>;
    /// Without a login, the page is the server's refusal.
    fn answer_challenge(&self, challenge: &Challenge, login: Option<&Login>);
    async fn capture(&self, tab: &str, shot: Shot) -> Step<Vec<u8>>;
    async fn cookie_domains(&self) -> Step<Vec<String>>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum World {
    Page,
    Reader,
}

#[derive(Debug, Clone, Copy)]
pub enum Shot {
    View,
    /// Quick and lossy, for watching.
    Glimpse,
    /// In the document's coordinates.
    Area(Area),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, serde::Serialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

/// Trusted input, in the coordinates of a tab's viewport.
#[derive(Debug, Clone)]
pub enum Input {
    Move(Point),
    /// With its number in a double or triple click.
    Down(Button, u8),
    Up(Button, u8),
    Wheel {
        at: Point,
        by: Point,
    },
    KeyDown(Key),
    KeyUp(Key),
    /// As an input method commits it.
    Text(String),
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn picture(reply: &Value) -> Step<Vec<u8>> {
    BASE64_STANDARD
        .decode(reply["data"].as_str().unwrap_or_default())
        .map_err(|error| Fault::failed(format!("The browser sent a damaged picture: {error}")))
}

fn domains(reply: &Value) -> Vec<String> {
    let cookies = reply["cookies"].as_array().into_iter().flatten();
    cookies.map(|cookie| text(&cookie["domain"])).collect()
}

fn element(reference: u32) -> String {
    format!("deskhand.elementOf({reference})")
}

const POSSIBLE_HOSTS: &str = "deskhand.possibleHosts()";
const ADOPT_ROOT: &str = "(root) => deskhand.adoptRoot(root)";

/// Both protocols describe a list of elements alike.
fn closed_roots(hosts: &Value) -> impl Iterator<Item = &Value> {
    let hosts = hosts["value"].as_array().into_iter().flatten();
    let roots = hosts.map(|host| &host["value"]["shadowRoot"]);
    roots.filter(|root| root["value"]["mode"] == "closed")
}

fn threw(message: &Value) -> Fault {
    let message = message.as_str().unwrap_or("an error");
    Fault::failed(format!("The script threw {message}"))
}
