//! Follows tabs, frames and their worlds over the debugging socket.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use deskhand_tool::lock;
use serde_json::{Value, json};

use super::{Board, Challenge, Dialog, Progress, State, WORLD, World, socket::Socket, text};
use crate::{limits, script};

#[derive(Default)]
pub struct Targets {
    /// By session: its tab or cross-site frame, and the tab that it is in.
    sessions: HashMap<String, (String, String)>,
    /// By frame and world.
    contexts: HashMap<(String, World), Context>,
}

#[derive(Clone)]
pub struct Context {
    pub session: String,
    /// Another process may use the same number.
    pub id: u64,
    pub unique_id: String,
}

impl Targets {
    pub fn session_of(&self, tab: &str) -> Option<String> {
        let found = self.sessions.iter().find(|(_, (own, _))| own == tab);
        found.map(|(session, _)| session.clone())
    }

    pub fn context_of(&self, frame: &str, world: World) -> Option<Context> {
        self.contexts.get(&(frame.to_owned(), world)).cloned()
    }
}

/// New targets wait until the hooks are in place.
pub fn auto_attach(kinds: &[&str]) -> Value {
    let filter: Vec<Value> = kinds.iter().map(|kind| json!({ "type": kind })).collect();
    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter })
}

pub struct Listener {
    pub board: Board,
    pub targets: Arc<Mutex<Targets>>,
    pub downloads: PathBuf,
}

impl Listener {
    pub fn hear(&self, socket: &Socket, event: &Value) {
        let (params, session) = (&event["params"], text(&event["sessionId"]));
        let method = event["method"].as_str().unwrap_or_default();
        // The bulk of all events, and of no use here.
        if matches!(
            method,
            "Runtime.consoleAPICalled" | "Runtime.exceptionThrown"
        ) {
            return;
        }
        let mut targets = lock(&self.targets);
        let (target, tab) = targets.sessions.get(&session).cloned().unwrap_or_default();
        let frame = text(&params["frameId"]);
        self.board.send_modify(|state| match method {
            "Target.attachedToTarget" => attach(socket, &mut targets, state, params, tab),
            "Target.detachedFromTarget" => {
                let ended = text(&params["sessionId"]);
                socket.abandon(&ended);
                targets.contexts.retain(|_, own| own.session != ended);
                if let Some((target, tab)) = targets.sessions.remove(&ended)
                    && target == tab
                {
                    state.remove(&tab);
                }
            }
            "Inspector.targetCrashed" => {
                socket.abandon(&session);
                targets.contexts.retain(|_, own| own.session != session);
                state.loading.remove(&target);
                let crashed = state.tabs.iter_mut().filter(|tab| tab.id == target);
                crashed.for_each(|tab| tab.crashed = true);
            }
            "Runtime.executionContextCreated" => {
                let context = &params["context"];
                let world = match context["auxData"]["isDefault"] == true {
                    true => World::Page,
                    false if context["name"] == WORLD => World::Reader,
                    false => return,
                };
                let key = (text(&context["auxData"]["frameId"]), world);
                let (id, unique_id) = (
                    context["id"].as_u64().unwrap_or(0),
                    text(&context["uniqueId"]),
                );
                targets.contexts.insert(
                    key,
                    Context {
                        session,
                        id,
                        unique_id,
                    },
                );
            }
            "Runtime.executionContextDestroyed" => targets
                .contexts
                .retain(|_, own| params["executionContextUniqueId"] != own.unique_id),
            "Runtime.executionContextsCleared" => {
                targets.contexts.retain(|_, own| own.session != session);
            }
            "Page.frameRequestedNavigation" | "Page.windowOpen" => state.announced += 1,
            "Page.frameStartedLoading" | "Page.frameStartedNavigating" => state.request(&frame),
            "Page.frameNavigated" => {
                let frame = &params["frame"];
                let url = frame.get("unreachableUrl").unwrap_or(&frame["url"]);
                state.arrive(
                    &text(&frame["id"]),
                    text(url) + &text(&frame["urlFragment"]),
                );
            }
            "Page.navigatedWithinDocument" => state.move_to(&frame, text(&params["url"])),
            "Page.domContentEventFired" => state.parse(&target),
            "Page.frameStoppedLoading" => drop(state.loading.remove(&frame)),
            "Page.frameDetached" if params["reason"] != "swap" => state.remove(&frame),
            "Page.javascriptDialogOpening" => {
                state.dialog = Some(Dialog {
                    tab,
                    kind: text(&params["type"]),
                    message: text(&params["message"]),
                    suggestion: text(&params["defaultPrompt"]),
                    url: text(&params["url"]),
                    told: false,
                });
            }
            "Page.javascriptDialogClosed" => drop(state.dialog.take_if(|open| open.tab == tab)),
            "Fetch.requestPaused" => {
                let request = json!({ "requestId": params["requestId"] });
                socket.tell(Some(&session), "Fetch.continueRequest", request);
            }
            "Fetch.authRequired" => state.challenges.push(Challenge {
                request: text(&params["requestId"]),
                session: Some(session),
                frame,
                url: text(&params["request"]["url"]),
                realm: text(&params["authChallenge"]["realm"]),
            }),
            "Browser.downloadWillBegin" => {
                let name = text(&params["suggestedFilename"]);
                state.start_download(&frame, text(&params["guid"]), name);
            }
            "Browser.downloadProgress" => self.follow_download(socket, state, params),
            _ => {}
        });
    }

    fn follow_download(&self, socket: &Socket, state: &mut State, params: &Value) {
        let id = text(&params["guid"]);
        let too_large = |key: &str| params[key].as_f64() > Some(limits::DOWNLOAD_BYTES as f64);
        if too_large("receivedBytes") || too_large("totalBytes") {
            socket.tell(None, "Browser.cancelDownload", json!({ "guid": id }));
            state.end_download(&id, Progress::TooLarge);
        } else if params["state"] == "completed" {
            state.end_download(&id, Progress::Done(self.downloads.join(&id)));
        } else if params["state"] == "canceled" {
            state.end_download(&id, Progress::Failed);
        }
    }
}

fn attach(socket: &Socket, targets: &mut Targets, state: &mut State, params: &Value, tab: String) {
    let (info, session) = (&params["targetInfo"], text(&params["sessionId"]));
    let target = text(&info["targetId"]);
    let tell = |method: &str, params: Value| socket.tell(Some(&session), method, params);
    let is_tab = info["type"] == "page";
    // Workers wait too, whatever the filter says, and only need letting go.
    if !is_tab && info["type"] != "iframe" {
        return tell("Runtime.runIfWaitingForDebugger", json!({}));
    }
    let hooks = format!("({})()", script::hooks());
    tell("Page.enable", json!({}));
    tell("Runtime.enable", json!({}));
    // Only a request that was held can be asked about, and holding them all would slow every page.
    let documents = json!([{ "resourceType": "Document" }]);
    tell(
        "Fetch.enable",
        json!({ "handleAuthRequests": true, "patterns": documents }),
    );
    for script in [
        json!({ "source": hooks, "runImmediately": true }),
        json!({ "source": "", "worldName": WORLD, "runImmediately": true }),
    ] {
        tell("Page.addScriptToEvaluateOnNewDocument", script);
    }
    if is_tab {
        // Pages behave as if in front, whichever window the user is in.
        tell(
            "Emulation.setFocusEmulationEnabled",
            json!({ "enabled": true }),
        );
        state.open_tab(&target, text(&info["url"]));
    }
    tell(
        "Target.setAutoAttach",
        auto_attach(&["iframe", "worker", "worklet", "service_worker"]),
    );
    tell("Runtime.runIfWaitingForDebugger", json!({}));
    let tab = if is_tab { target.clone() } else { tab };
    targets.sessions.insert(session, (target, tab));
}
