//! The route that any browser offers: WebDriver for tabs and input, and the same session's BiDi
//! socket for scripts and events.

use std::{path::PathBuf, time::Duration};

use async_trait::async_trait;
use deskhand_tool::Login;
use fantoccini::{
    Client,
    actions::{
        ActionSequence, InputSource, KeyAction, KeyActions, MouseActions, PointerAction,
        WheelAction, WheelActions,
    },
    error::CmdError,
    wd::WindowHandle,
};
use serde_json::{Value, json};

use super::{
    ADOPT_ROOT, Board, Challenge, Engine, Input, POSSIBLE_HOSTS, Shot, WORLD, World, closed_roots,
    domains, element, picture,
    portable_events::{Checkpoint, Listener},
    socket::{Socket, fault},
    text, threw,
};
use crate::{
    fault::{Fault, Step},
    script,
};

pub struct Portable {
    client: Client,
    socket: Socket,
}

impl From<CmdError> for Fault {
    fn from(error: CmdError) -> Self {
        match error {
            error if error.is_unexpected_alert_open() => {
                Self::Dialog("The page opened a dialog. Call browser_snapshot to read it.".into())
            }
            error if error.is_no_such_window() => Self::Gone,
            error => fault(&error.to_string()),
        }
    }
}

impl Portable {
    /// A browser that cannot reach the proxy has its requests stopped at a `checkpoint`.
    pub async fn connect(
        client: Client,
        board: Board,
        checkpoint: Option<Checkpoint>,
    ) -> Step<Self> {
        let url = client
            .capabilities()
            .and_then(|granted| granted.get("webSocketUrl")?.as_str())
            .ok_or_else(|| {
                Fault::failed(
                    "This browser does not offer WebDriver BiDi. Update it and its driver.",
                )
            })?;
        let intercepts = checkpoint.is_some();
        let mut listener = Listener::new(board.clone(), checkpoint);
        let on_event = move |socket: &Socket, event: &Value| listener.hear(socket, event);
        let socket = Socket::connect(url, board.clone(), on_event).await?;
        let portable = Self { client, socket };

        let mut events = vec!["browsingContext", "network.authRequired"];
        events.extend(intercepts.then_some("network.beforeRequestSent"));
        portable
            .send("session.subscribe", json!({ "events": events }))
            .await?;
        let mut phases = vec!["authRequired"];
        phases.extend(intercepts.then_some("beforeRequestSent"));
        let phases = json!({ "phases": phases });
        portable.send("network.addIntercept", phases).await?;
        let hooks = json!({ "functionDeclaration": script::hooks() });
        portable.send("script.addPreloadScript", hooks).await?;
        let first = String::from(portable.client.window().await?);
        board.send_modify(|state| state.open_tab(&first, "about:blank".into()));
        Ok(portable)
    }

    async fn send(&self, method: &str, params: Value) -> Step<Value> {
        self.socket.send(None, method, params).await
    }

    async fn run(&self, frame: &str, world: World, expression: &str) -> Step<Value> {
        let mut target = json!({ "context": frame });
        if world == World::Reader {
            target["sandbox"] = WORLD.into();
        }
        let params = json!({ "expression": expression, "target": target, "awaitPromise": true });
        let mut reply = self.send("script.evaluate", params).await?;
        match reply.get("exceptionDetails") {
            Some(details) => Err(threw(&details["text"])),
            None => Ok(reply["result"].take()),
        }
    }
}

#[async_trait]
impl Engine for Portable {
    async fn evaluate(&self, frame: &str, world: World, expression: &str) -> Step<Option<String>> {
        let result = self.run(frame, world, expression).await?;
        Ok((result["type"] == "string").then(|| text(&result["value"])))
    }

    async fn frame_in(&self, frame: &str, reference: u32) -> Step<Option<String>> {
        let window = format!("{}.contentWindow", element(reference));
        let window = self.run(frame, World::Reader, &window).await?;
        Ok(window["value"]["context"].as_str().map(str::to_owned))
    }

    async fn reveal_roots(&self, frame: &str) -> Step<bool> {
        let hosts = self.run(frame, World::Reader, POSSIBLE_HOSTS).await?;
        let mut any = false;
        for root in closed_roots(&hosts) {
            let params = json!({
                "functionDeclaration": ADOPT_ROOT,
                "arguments": [{ "sharedId": root["sharedId"] }],
                "target": { "context": frame, "sandbox": WORLD },
                "awaitPromise": false,
            });
            self.send("script.callFunction", params).await?;
            any = true;
        }
        Ok(any)
    }

    async fn set_files(&self, frame: &str, reference: u32, files: &[PathBuf]) -> Step<()> {
        let input = self.run(frame, World::Reader, &element(reference)).await?;
        let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        let input = json!({ "sharedId": input["sharedId"] });
        let params = json!({ "context": frame, "element": input, "files": files });
        self.send("input.setFiles", params).await.map(drop)
    }

    async fn navigate(&self, tab: &str, url: &str) -> Step<Option<String>> {
        let params = json!({ "context": tab, "url": url, "wait": "none" });
        match self.send("browsingContext.navigate", params).await {
            Err(Fault::Error(error)) => Ok(Some(error.message)),
            other => other.map(|_| None),
        }
    }

    async fn back(&self, tab: &str) -> Step<bool> {
        let params = json!({ "context": tab, "delta": -1 });
        match self.send("browsingContext.traverseHistory", params).await {
            Err(Fault::Error(error)) if error.message.contains("no such history") => Ok(false),
            other => other.map(|_| true),
        }
    }

    async fn open_tab(&self) -> Step<String> {
        let created = self.send("browsingContext.create", json!({ "type": "tab" }));
        Ok(text(&created.await?["context"]))
    }

    async fn show_tab(&self, tab: &str) -> Step<()> {
        let handle = WindowHandle::try_from(tab.to_owned()).map_err(|_| Fault::Gone)?;
        Ok(self.client.switch_to_window(handle).await?)
    }

    async fn close_tab(&self, tab: &str) -> Step<()> {
        let closed = self.send("browsingContext.close", json!({ "context": tab }));
        closed.await.map(drop)
    }

    /// WebDriver sends input to the tab that was last shown.
    async fn input(&self, tab: &str, focused: &str, inputs: &[Input]) -> Step<()> {
        for run in inputs.chunk_by(|a, b| device(a) == device(b)) {
            // Its keys stay in the top frame's process, and so miss a frame from another site.
            if focused != tab && run.iter().all(|input| device(input) == Device::Keyboard) {
                let strokes = run.iter().flat_map(strokes).map(|(down, letter)| {
                    json!({ "type": if down { "keyDown" } else { "keyUp" }, "value": letter })
                });
                let source = json!({ "type": "key", "id": "keyboard", "actions": Value::from_iter(strokes) });
                let params = json!({ "context": focused, "actions": [source] });
                self.send("input.performActions", params).await?;
            } else {
                self.client.perform_actions(sequence(run)).await?;
            }
        }
        Ok(())
    }

    fn drags(&self) -> bool {
        let granted = self.client.capabilities();
        granted.is_none_or(|granted| !granted.contains_key("moz:buildID"))
    }

    async fn answer_dialog(&self, tab: &str, accept: bool, text: Option<&str>) -> Step<()> {
        let mut params = json!({ "context": tab, "accept": accept });
        if let Some(text) = text {
            params["userText"] = text.into();
        }
        let answered = self.send("browsingContext.handleUserPrompt", params);
        answered.await.map(drop)
    }

    fn answer_challenge(&self, challenge: &Challenge, login: Option<&Login>) {
        let mut params = json!({ "request": challenge.request, "action": "cancel" });
        if let Some(it) = login {
            params["action"] = "provideCredentials".into();
            params["credentials"] =
                json!({ "type": "password", "username": it.name, "password": it.password });
        }
        self.socket.tell(None, "network.continueWithAuth", params);
    }

    async fn capture(&self, tab: &str, shot: Shot) -> Step<Vec<u8>> {
        let params = match shot {
            Shot::View => return Ok(self.client.screenshot().await?),
            Shot::Glimpse => {
                json!({ "context": tab, "format": { "type": "image/jpeg", "quality": 0.8 } })
            }
            Shot::Area(area) => json!({
                "context": tab,
                "origin": "document",
                "clip": { "type": "box", "x": area.x, "y": area.y, "width": area.width, "height": area.height },
            }),
        };
        picture(
            &self
                .send("browsingContext.captureScreenshot", params)
                .await?,
        )
    }

    async fn cookie_domains(&self) -> Step<Vec<String>> {
        Ok(domains(&self.send("storage.getCookies", json!({})).await?))
    }
}

#[derive(PartialEq)]
enum Device {
    Mouse,
    Wheel,
    Keyboard,
}

fn device(input: &Input) -> Device {
    match input {
        Input::Move(_) | Input::Down(..) | Input::Up(..) => Device::Mouse,
        Input::Wheel { .. } => Device::Wheel,
        Input::KeyDown(_) | Input::KeyUp(_) | Input::Text(_) => Device::Keyboard,
    }
}

/// Each key that goes down or up, as WebDriver spells it.
fn strokes(input: &Input) -> Vec<(bool, char)> {
    let typed = |letter| match letter {
        '\n' => fantoccini::key::Key::Return.into(),
        _ => letter,
    };
    match input {
        Input::KeyDown(key) => vec![(true, key.letter)],
        Input::KeyUp(key) => vec![(false, key.letter)],
        Input::Text(text) => {
            let letters = text.chars().map(typed);
            letters
                .flat_map(|letter| [(true, letter), (false, letter)])
                .collect()
        }
        _ => Vec::new(),
    }
}

/// `inputs` are all of one device.
fn sequence(inputs: &[Input]) -> ActionSequence {
    let duration = Some(Duration::ZERO);
    let mut mouse = MouseActions::new("mouse".into());
    let mut wheel = WheelActions::new("wheel".into());
    let mut keys = KeyActions::new("keyboard".into());
    for input in inputs {
        match input {
            Input::Move(to) => {
                let (x, y) = (to.x.round(), to.y.round());
                mouse = mouse.then(PointerAction::MoveTo { duration, x, y });
            }
            Input::Down(button, _) => {
                let button = *button as u64;
                mouse = mouse.then(PointerAction::Down { button });
            }
            Input::Up(button, _) => {
                let button = *button as u64;
                mouse = mouse.then(PointerAction::Up { button });
            }
            Input::Wheel { at, by } => {
                wheel = wheel.then(WheelAction::Scroll {
                    duration,
                    x: at.x as i64,
                    y: at.y as i64,
                    delta_x: by.x as i64,
                    delta_y: by.y as i64,
                });
            }
            Input::KeyDown(_) | Input::KeyUp(_) | Input::Text(_) => {
                for (down, value) in strokes(input) {
                    keys = keys.then(match down {
                        true => KeyAction::Down { value },
                        false => KeyAction::Up { value },
                    });
                }
            }
        }
    }
    match inputs.first().map(device) {
        Some(Device::Mouse) => mouse.into(),
        Some(Device::Wheel) => wheel.into(),
        _ => keys.into(),
    }
}
