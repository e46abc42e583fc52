//! The real gate and the real tools on a private desktop.

use std::{fs, path::PathBuf};

use deskhand_kit::{
    desktop::{Desktop, Options, eventually},
    rig::Rig,
};
use deskhand_outline::{Node, Outline};
use deskhand_protocol::{Outcome, Verdict};
use deskhand_tools_desktop::{Address, Broker};
use image::RgbImage;
use serde_json::{Value, json};

pub struct Bench {
    pub rig: Rig,
    pub broker: Broker,
    pub desktop: Desktop,
}

impl Bench {
    /// Its user allows everything, once.
    pub fn start() -> Self {
        Self::on(Desktop::start())
    }

    pub fn sized(width: u32, height: u32) -> Self {
        Self::on(Desktop::with(Options {
            size: (width, height),
            ..Options::default()
        }))
    }

    pub fn on(desktop: Desktop) -> Self {
        let (mut rig, broker) = (Rig::default(), broker_for(&desktop));
        deskhand_tools_desktop::register(&mut rig.registry, broker.clone());
        rig.approve_all();
        Self {
            rig,
            broker,
            desktop,
        }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.rig.workspace().join(name)
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> String {
        self.rig.ok(tool, arguments).await.text
    }

    /// A call that must fail with these words.
    pub async fn refused(&self, tool: &str, arguments: Value, words: &str) {
        let outcome = self.rig.call(tool, arguments.clone()).await;
        assert!(
            !outcome.is_ok() && outcome.text.contains(words),
            "{tool} {arguments}: {}",
            outcome.text
        );
    }

    pub async fn launch(&self, name: &str, args: &[&str]) -> String {
        self.ok("app_launch", json!({ "name": name, "args": args }))
            .await
    }

    pub async fn keys(&self, keys: &str) -> String {
        self.ok("key", json!({ "keys": keys })).await
    }

    pub async fn write(&self, text: &str) -> String {
        self.ok("type", json!({ "text": text })).await
    }

    pub async fn snapshot(&self) -> String {
        self.ok("desktop_snapshot", json!({})).await
    }

    /// Clicks the control with this role and name in the latest outline or report.
    pub async fn click(&self, seen: &str, role: &str, name: &str) -> String {
        self.ok("mouse_click", json!({ "ref": ref_of(seen, role, name) }))
            .await
    }

    pub async fn click_on(&self, name: &str) -> String {
        self.ok("mouse_click", json!({ "on": { "name": name } }))
            .await
    }

    pub async fn menu(&self, path: &[&str]) -> String {
        self.ok("menu", json!({ "path": path })).await
    }

    /// Opens mousepad on an empty file.
    pub async fn editor(&self, name: &str) -> String {
        fs::write(self.file(name), "").unwrap();
        self.launch("mousepad", &[name]).await
    }

    /// Starts `probe.py` as the app `name`.
    pub fn start_probe(&self, kind: &str, name: &str) {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/probe.py");
        let log = self.file(&format!("{name}.log"));
        fs::write(&log, "").unwrap();
        // The system's own Python, for which python3-gi is installed.
        self.desktop.launch(
            "/usr/bin/python3",
            &[script, log.to_str().unwrap(), kind, name],
        );
    }

    pub fn probe(&self, kind: &str, name: &str) {
        self.start_probe(kind, name);
        self.desktop.wait_for_active(&format!("{name} {kind}"));
        eventually("its widgets", || {
            (self.desktop.widgets(name).len() > 2).then_some(())
        });
    }

    pub fn log(&self, name: &str) -> String {
        fs::read_to_string(self.file(&format!("{name}.log"))).unwrap()
    }

    #[track_caller]
    pub fn await_log(&self, name: &str, line: &str) {
        eventually(&format!("“{line}” in {name}'s log"), || {
            self.log(name).lines().any(|own| own == line).then_some(())
        });
    }

    /// Waits for the file to hold exactly this.
    #[track_caller]
    pub fn await_file(&self, name: &str, content: &str) {
        let read = || {
            fs::read_to_string(self.file(name))
                .ok()
                .filter(|text| !text.is_empty())
        };
        let saved =
            deskhand_kit::desktop::poll(|| read().filter(|text| text == content)).or_else(read);
        assert_eq!(saved.as_deref(), Some(content));
    }

    /// What the doctor finds wrong, each as `name: detail`.
    pub async fn failed_checks(&self) -> Vec<String> {
        let checks = self.broker.examine(&Default::default()).await.into_iter();
        let failed = checks.filter(|check| check.verdict != Verdict::Ok);
        failed
            .map(|check| format!("{}: {}", check.name, check.detail))
            .collect()
    }

    pub fn picture(&self, outcome: &Outcome) -> RgbImage {
        image::load_from_memory(&self.rig.blob(&outcome.images[0].blob))
            .unwrap()
            .into_rgb8()
    }

    /// Clicks each corner of the `targets` probe where a screenshot shows it.
    pub async fn click_corners(&self, screenshot: Value) -> RgbImage {
        let corners = [
            ("red", [255, 0, 0]),
            ("lime", [0, 255, 0]),
            ("blue", [0, 0, 255]),
            ("magenta", [255, 0, 255]),
        ];
        let mut picture = RgbImage::default();
        // The window goes full screen a moment after it shows.
        for _ in 0..100 {
            picture = self.picture(&self.rig.ok("screenshot", screenshot.clone()).await);
            if middle_of(&picture, corners[3].1).is_some_and(|(x, _)| x > picture.width() * 9 / 10)
            {
                break;
            }
        }
        for (name, colour) in corners {
            let (x, y) = middle_of(&picture, colour).unwrap();
            self.ok("mouse_click", json!({ "x": x, "y": y })).await;
            self.await_log("probe", &format!("hit {name}"));
        }
        picture
    }
}

pub fn broker_for(desktop: &Desktop) -> Broker {
    Broker::at(
        desktop.runtime().join("deskhand-run"),
        Address::new(desktop.env().clone()),
    )
}

/// The nodes of an outline, or the new and changed ones of a report.
pub fn nodes(text: &str) -> Vec<Node> {
    let lines = text.lines().filter(|line| !line.starts_with("- "));
    let lines: Vec<&str> = lines
        .map(|line| line.trim_start_matches(['+', '~']))
        .collect();
    Outline::parse(&lines.join("\n")).nodes().cloned().collect()
}

#[track_caller]
pub fn ref_of(text: &str, role: &str, name: &str) -> String {
    let found = nodes(text)
        .into_iter()
        .find(|node| node.role == role && node.name == name && node.reference.is_some());
    let reference = found.and_then(|node| node.reference);
    format!(
        "e{}",
        reference.unwrap_or_else(|| panic!("no {role} “{name}” in:\n{text}"))
    )
}

/// The middle of the pixels of about this colour.
pub fn middle_of(picture: &RgbImage, colour: [u8; 3]) -> Option<(u32, u32)> {
    let (mut count, mut x, mut y) = (0, 0, 0);
    for (index, pixel) in picture.as_raw().as_chunks::<3>().0.iter().enumerate() {
        if pixel[0].abs_diff(colour[0]) < 30
            && pixel[1].abs_diff(colour[1]) < 30
            && pixel[2].abs_diff(colour[2]) < 30
        {
            let width = picture.width() as usize;
            (count, x, y) = (count + 1, x + index % width, y + index / width);
        }
    }
    (count > 0).then(|| ((x / count) as u32, (y / count) as u32))
}
