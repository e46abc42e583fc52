//! The fast route on Chromium, Chrome and Edge: the debugging socket of the driver's browser.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use deskhand_tool::{Login, lock};
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::{
    ADOPT_ROOT, Board, Challenge, Engine, Input, POSSIBLE_HOSTS, Shot, World, closed_roots,
    devtools_events::{Context, Listener, Targets, auto_attach},
    devtools_input::Devices,
    domains, element, picture,
    socket::Socket,
    text, threw,
};
use crate::fault::{Fault, Step};

pub struct DevTools {
    socket: Socket,
    targets: Arc<Mutex<Targets>>,
    devices: Mutex<Devices>,
}

impl DevTools {
    pub async fn connect(url: &str, board: Board, downloads: &Path) -> Step<Self> {
        let targets = Arc::<Mutex<Targets>>::default();
        let listener = Listener {
            board: board.clone(),
            targets: targets.clone(),
            downloads: downloads.to_owned(),
        };
        let on_event = move |socket: &Socket, event: &Value| listener.hear(socket, event);
        let socket = Socket::connect(url, board, on_event).await?;
        let saving = json!({
            "behavior": "allowAndName",
            "downloadPath": downloads.to_string_lossy(),
            "eventsEnabled": true,
        });
        socket
            .send(None, "Browser.setDownloadBehavior", saving)
            .await?;
        socket
            .send(None, "Target.setAutoAttach", auto_attach(&["page"]))
            .await?;
        Ok(Self {
            socket,
            targets,
            devices: Mutex::default(),
        })
    }

    fn session(&self, tab: &str) -> Step<String> {
        lock(&self.targets).session_of(tab).ok_or(Fault::Gone)
    }

    async fn on_tab(&self, tab: &str, method: &str, params: Value) -> Step<Value> {
        let session = self.session(tab)?;
        self.socket.send(Some(&session), method, params).await
    }

    /// The result, and where it lives. `params` say in what form it should come.
    async fn run(
        &self,
        frame: &str,
        world: World,
        expression: &str,
        mut params: Value,
    ) -> Step<(Value, Context)> {
        let context = lock(&self.targets).context_of(frame, world);
        let context = context.ok_or(Fault::Gone)?;
        params["expression"] = expression.into();
        params["uniqueContextId"] = context.unique_id.as_str().into();
        params["awaitPromise"] = true.into();
        let sent = self
            .socket
            .send(Some(&context.session), "Runtime.evaluate", params);
        let mut reply = sent.await?;
        match reply.get("exceptionDetails") {
            Some(details) => Err(threw(&details["exception"]["description"])),
            None => Ok((reply["result"].take(), context)),
        }
    }

    async fn on_element(
        &self,
        frame: &str,
        reference: u32,
        method: &str,
        mut params: Value,
    ) -> Step<Value> {
        let (object, Context { session, .. }) = self
            .run(frame, World::Reader, &element(reference), json!({}))
            .await?;
        let handle = json!({ "objectId": object["objectId"] });
        params["objectId"] = handle["objectId"].clone();
        let reply = self.socket.send(Some(&session), method, params);
        self.socket
            .tell(Some(&session), "Runtime.releaseObject", handle);
        reply.await
    }
}

#[async_trait]
impl Engine for DevTools {
    async fn evaluate(&self, frame: &str, world: World, expression: &str) -> Step<Option<String>> {
        let by_value = json!({ "returnByValue": true });
        let (mut result, _) = self.run(frame, world, expression, by_value).await?;
        Ok(serde_json::from_value(result["value"].take()).ok())
    }

    async fn frame_in(&self, frame: &str, reference: u32) -> Step<Option<String>> {
        let described = self
            .on_element(frame, reference, "DOM.describeNode", json!({}))
            .await?;
        Ok(described["node"]["frameId"].as_str().map(str::to_owned))
    }

    async fn reveal_roots(&self, frame: &str) -> Step<bool> {
        let group = json!({ "objectGroup": "roots" });
        let mut described = group.clone();
        described["serializationOptions"] = json!({ "serialization": "deep", "maxDepth": 1 });
        let (hosts, context) = self
            .run(frame, World::Reader, POSSIBLE_HOSTS, described)
            .await?;
        let session = Some(context.session.as_str());
        let mut any = false;
        for root in closed_roots(&hosts["deepSerializedValue"]) {
            let mut node = group.clone();
            node["backendNodeId"] = root["value"]["backendNodeId"].clone();
            node["executionContextId"] = context.id.into();
            let root = self.socket.send(session, "DOM.resolveNode", node).await?;
            let params = json!({
                "functionDeclaration": ADOPT_ROOT,
                "arguments": [{ "objectId": root["object"]["objectId"] }],
                "executionContextId": context.id,
            });
            self.socket
                .send(session, "Runtime.callFunctionOn", params)
                .await?;
            any = true;
        }
        self.socket
            .tell(session, "Runtime.releaseObjectGroup", group);
        Ok(any)
    }

    async fn set_files(&self, frame: &str, reference: u32, files: &[PathBuf]) -> Step<()> {
        let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        let params = json!({ "files": files });
        let set = self.on_element(frame, reference, "DOM.setFileInputFiles", params);
        set.await.map(drop)
    }

    async fn navigate(&self, tab: &str, url: &str) -> Step<Option<String>> {
        let reply = self
            .on_tab(tab, "Page.navigate", json!({ "url": url }))
            .await?;
        Ok(reply["errorText"].as_str().map(str::to_owned))
    }

    async fn back(&self, tab: &str) -> Step<bool> {
        let history = self
            .on_tab(tab, "Page.getNavigationHistory", json!({}))
            .await?;
        let at = history["currentIndex"].as_u64().unwrap_or(0) as usize;
        let mut earlier = (0..at).map(|at| &history["entries"][at]);
        let Some(entry) = earlier.rfind(|entry| text(&entry["url"]).starts_with("http")) else {
            return Ok(false);
        };
        let params = json!({ "entryId": entry["id"] });
        self.on_tab(tab, "Page.navigateToHistoryEntry", params)
            .await?;
        Ok(true)
    }

    async fn open_tab(&self) -> Step<String> {
        let params = json!({ "url": "about:blank" });
        let created = self.socket.send(None, "Target.createTarget", params);
        Ok(text(&created.await?["targetId"]))
    }

    async fn show_tab(&self, tab: &str) -> Step<()> {
        let params = json!({ "targetId": tab });
        let shown = self.socket.send(None, "Target.activateTarget", params);
        shown.await.map(drop)
    }

    async fn close_tab(&self, tab: &str) -> Step<()> {
        let params = json!({ "targetId": tab });
        let closed = self.socket.send(None, "Target.closeTarget", params);
        closed.await.map(drop)
    }

    async fn input(&self, tab: &str, _focused: &str, inputs: &[Input]) -> Step<()> {
        let session = self.session(tab)?;
        // Sent together: alone, a move would wait for the next frame.
        let sent: Vec<_> = inputs
            .iter()
            .map(|input| {
                let (method, params) = lock(&self.devices).command(input);
                self.socket.send(Some(&session), method, params)
            })
            .collect();
        try_join_all(sent).await.map(drop)
    }

    fn drags(&self) -> bool {
        true
    }

    async fn answer_dialog(&self, tab: &str, accept: bool, text: Option<&str>) -> Step<()> {
        let params = json!({ "accept": accept, "promptText": text.unwrap_or_default() });
        let answered = self.on_tab(tab, "Page.handleJavaScriptDialog", params);
        answered.await.map(drop)
    }

    fn answer_challenge(&self, challenge: &Challenge, login: Option<&Login>) {
        let answer = login.map_or(json!({ "response": "CancelAuth" }), |it| {
            json!({ "response": "ProvideCredentials", "username": it.name, "password": it.password })
        });
        let params = json!({ "requestId": challenge.request, "authChallengeResponse": answer });
        (self.socket).tell(
            challenge.session.as_deref(),
            "Fetch.continueWithAuth",
            params,
        );
    }

    async fn capture(&self, tab: &str, shot: Shot) -> Step<Vec<u8>> {
        let params = match shot {
            Shot::View => json!({}),
            Shot::Glimpse => json!({ "format": "jpeg", "quality": 80, "optimizeForSpeed": true }),
            Shot::Area(area) => json!({
                "captureBeyondViewport": true,
                "clip": { "x": area.x, "y": area.y, "width": area.width, "height": area.height, "scale": 1 },
            }),
        };
        picture(&self.on_tab(tab, "Page.captureScreenshot", params).await?)
    }

    async fn cookie_domains(&self) -> Step<Vec<String>> {
        let cookies = self.socket.send(None, "Storage.getCookies", json!({}));
        Ok(domains(&cookies.await?))
    }
}
