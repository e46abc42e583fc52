//! The windows and the stop key, from sway's socket.

use std::{
    io::{Read, Write},
    os::unix::net::UnixStream,
    thread,
};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::WResult;
use crate::{
    app::App,
    backend::{Kind, Window},
    geometry::Rect,
    limits,
};

const RUN_COMMAND: u32 = 0;
const SUBSCRIBE: u32 = 2;
const GET_TREE: u32 = 4;
const STOP_COMMAND: &str = "nop deskhand-stop";

pub struct Sway(String);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    id: u64,
    name: Option<String>,
    pid: Option<u32>,
    app_id: Option<String>,
    window_properties: Value,
    rect: Rect,
    window_rect: Rect,
    focused: bool,
    visible: Option<bool>,
    fullscreen_mode: u8,
    nodes: Vec<Node>,
    floating_nodes: Vec<Node>,
}

impl Sway {
    pub fn new(socket: &str) -> Self {
        Self(socket.to_owned())
    }

    pub fn windows(&self) -> WResult<Vec<Window>> {
        let (tree, mut found): (Node, _) = (self.ask(GET_TREE, "")?, Vec::new());
        collect(&tree, false, &mut found);
        found.sort_by_key(|(node, floats)| (node.fullscreen_mode == 0, !floats));
        let window = |(node, floats): &(&Node, bool)| {
            let class = node
                .app_id
                .as_deref()
                .or(node.window_properties["class"].as_str());
            // Sway floats the windows that have a parent.
            let has_parent = *floats
                && found
                    .iter()
                    .any(|(other, _)| other.pid == node.pid && other.id < node.id);
            Window {
                id: node.id,
                title: node.name.clone().unwrap_or_default(),
                app: App::of_process(node.pid.unwrap_or(0), class.unwrap_or_default()),
                kind: if has_parent { Kind::Dialog } else { Kind::Main },
                frame: node.rect,
                content: node.window_rect.moved(node.rect.x, node.rect.y),
                focused: node.focused,
                visible: node.visible == Some(true),
            }
        };
        Ok(found.iter().map(window).collect())
    }

    pub fn focus(&self, window: u64) -> WResult<()> {
        self.ask::<Value>(RUN_COMMAND, &format!("[con_id={window}] focus"))
            .map(drop)
    }

    /// No Wayland client hears keys that are meant for another, so sway has to pass this one on.
    /// It is not Escape alone, because a binding outlasts a Deskhand that is killed.
    pub fn bind_stop_key(&self) -> WResult<()> {
        let bind = format!("bindsym --no-warn --inhibited Ctrl+Mod1+Escape {STOP_COMMAND}");
        self.ask::<Value>(RUN_COMMAND, &bind).map(drop)
    }

    /// Its thread ends with sway.
    pub fn on_stop_key(&self, pressed: impl Fn() + Send + 'static) -> WResult<()> {
        let mut socket = self.send(SUBSCRIBE, r#"["binding"]"#)?;
        receive::<Value>(&mut socket)?;
        socket.set_read_timeout(None)?;
        thread::Builder::new()
            .name("sway listener".into())
            .spawn(move || {
                while let Ok(event) = receive::<Value>(&mut socket) {
                    if event["binding"]["command"] == STOP_COMMAND {
                        pressed();
                    }
                }
            })?;
        Ok(())
    }

    fn ask<T: DeserializeOwned>(&self, kind: u32, payload: &str) -> WResult<T> {
        receive(&mut self.send(kind, payload)?)
    }

    fn send(&self, kind: u32, payload: &str) -> WResult<UnixStream> {
        let mut socket = UnixStream::connect(&self.0)?;
        socket.set_read_timeout(Some(limits::APP_SILENCE))?;
        let (length, kind) = ((payload.len() as u32).to_ne_bytes(), kind.to_ne_bytes());
        socket.write_all(&[b"i3-ipc".as_slice(), &length, &kind, payload.as_bytes()].concat())?;
        Ok(socket)
    }
}

fn receive<T: DeserializeOwned>(socket: &mut UnixStream) -> WResult<T> {
    let (mut header, mut reply) = ([0; 14], Vec::new());
    socket.read_exact(&mut header)?;
    let length = u32::from_ne_bytes(header[6..10].try_into()?);
    socket.take(length.into()).read_to_end(&mut reply)?;
    Ok(serde_json::from_slice(&reply)?)
}

fn collect<'a>(node: &'a Node, floats: bool, found: &mut Vec<(&'a Node, bool)>) {
    if node.visible.is_some() && node.pid.is_some() {
        found.push((node, floats));
    }
    node.floating_nodes
        .iter()
        .rev()
        .for_each(|inner| collect(inner, true, found));
    node.nodes
        .iter()
        .for_each(|inner| collect(inner, floats, found));
}
