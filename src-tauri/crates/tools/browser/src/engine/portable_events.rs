//! Follows tabs, dialogs and downloads over WebDriver BiDi.

use std::{collections::HashMap, sync::Arc};

use deskhand_net::{Destination, Guard, Policy};
use deskhand_tool::Host;
use serde_json::{Value, json};
use url::Url;

use super::{Board, Challenge, Dialog, Phase, Progress, socket::Socket, text};

pub type Checkpoint = (Guard, Arc<dyn Policy>);

pub struct Listener {
    board: Board,
    checkpoint: Option<Checkpoint>,
    /// The tab of each frame.
    tabs: HashMap<String, String>,
    /// Each frame's latest navigation, since the end of an older one says nothing of it.
    navigations: HashMap<String, Value>,
}

impl Listener {
    pub fn new(board: Board, checkpoint: Option<Checkpoint>) -> Self {
        Self {
            board,
            checkpoint,
            tabs: HashMap::new(),
            navigations: HashMap::new(),
        }
    }

    pub fn hear(&mut self, socket: &Socket, event: &Value) {
        let params = &event["params"];
        let method = event["method"].as_str().unwrap_or_default();
        if method == "network.authRequired" {
            return self.challenge(socket, params);
        }
        let Some(method) = method.strip_prefix("browsingContext.") else {
            return self.check(socket, params);
        };
        let (frame, url) = (text(&params["context"]), meant(text(&params["url"])));
        let tab = self.tabs.get(&frame).unwrap_or(&frame).clone();
        let navigation = &params["navigation"];
        let is_latest = self
            .navigations
            .get(&frame)
            .is_none_or(|id| id == navigation);
        let download = || format!("{navigation} {url}");
        self.board.send_modify(|state| match method {
            "contextCreated" => match params["parent"].as_str() {
                Some(parent) => {
                    let tab = self.tabs.get(parent).map_or(parent, String::as_str);
                    self.tabs.insert(frame, tab.to_owned());
                }
                None => state.open_tab(&frame, url.clone()),
            },
            "contextDestroyed" => {
                self.tabs.remove(&frame);
                self.navigations.remove(&frame);
                state.remove(&frame);
            }
            "navigationStarted" => {
                state.request(&frame);
                self.navigations.insert(frame, navigation.clone());
            }
            "navigationCommitted" => state.arrive(&frame, url.clone()),
            "fragmentNavigated" | "historyUpdated" => state.move_to(&frame, url.clone()),
            "domContentLoaded" if is_latest => {
                if state.loading.get(&frame) == Some(&Phase::Requested) {
                    state.arrive(&frame, url.clone());
                }
                state.parse(&frame);
            }
            "load" | "navigationFailed" | "navigationAborted" if is_latest => {
                state.loading.remove(&frame);
            }
            "userPromptOpened" => {
                state.dialog = Some(Dialog {
                    tab,
                    kind: text(&params["type"]),
                    message: text(&params["message"]),
                    suggestion: text(&params["defaultValue"]),
                    url: String::new(),
                    told: false,
                });
            }
            "userPromptClosed" => drop(state.dialog.take_if(|open| open.tab == tab)),
            "downloadWillBegin" => {
                state.start_download(&frame, download(), text(&params["suggestedFilename"]));
            }
            "downloadEnd" => {
                let saved = params["filepath"].as_str();
                let progress = saved.map_or(Progress::Failed, |path| Progress::Done(path.into()));
                state.end_download(&download(), progress);
            }
            _ => {}
        });
    }

    /// Only a document may ask the user, and no proxy may.
    fn challenge(&self, socket: &Socket, params: &Value) {
        let (request, response) = (&params["request"], &params["response"]);
        if params["navigation"].is_null() || response["status"] == 407 {
            let refusal = json!({ "request": request["request"], "action": "cancel" });
            return socket.tell(None, "network.continueWithAuth", refusal);
        }
        let challenge = Challenge {
            request: text(&request["request"]),
            session: None,
            frame: text(&params["context"]),
            url: text(&request["url"]),
            realm: text(&response["authChallenges"][0]["realm"]),
        };
        self.board
            .send_modify(|state| state.challenges.push(challenge));
    }

    /// Lets a held request go on, or fails it.
    fn check(&self, socket: &Socket, params: &Value) {
        let Some((guard, policy)) = self
            .checkpoint
            .clone()
            .filter(|_| params["isBlocked"] == true)
        else {
            return;
        };
        let (socket, request) = (socket.clone(), &params["request"]);
        let url = Url::parse(&text(&request["url"])).ok();
        let request = json!({ "request": request["request"] });
        tokio::spawn(async move {
            let mut verdict = "network.continueRequest";
            if let Some(Host { name, port }) = url.as_ref().and_then(Host::of) {
                let mut destination = Destination::new(&name, port.unwrap_or_default());
                if let Err(failure) = guard.check(&mut destination, policy.as_ref()).await {
                    policy.failed(&destination, &failure);
                    verdict = "network.failRequest";
                }
            }
            socket.tell(None, verdict, request);
        });
    }
}

/// Firefox's page about a failure holds the address that failed.
fn meant(url: String) -> String {
    let about = Url::parse(&url).ok().filter(|url| url.scheme() == "about");
    let failed =
        about.and_then(|about| Some(about.query_pairs().find(|(key, _)| key == "u")?.1.into()));
    failed.unwrap_or(url)
}
