//! The real gate and a real browser, with a user who says yes unless a test says otherwise.

use std::{ops::Deref, sync::Arc};

use deskhand_kit::{installed, rig::Rig};
use deskhand_outline::Outline;
use deskhand_protocol::Outcome;
use deskhand_tools_browser::{BrowserSettings, Browsers, register_on};
use serde_json::{Value, json};

use crate::web::Web;

pub struct User {
    pub browsers: Browsers,
    pub web: Arc<Web>,
    pub rig: Rig,
}

impl Deref for User {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

pub fn chromium() -> BrowserSettings {
    BrowserSettings {
        executable: Some("chromium".into()),
        headless: true,
        ..BrowserSettings::default()
    }
}

pub fn firefox() -> BrowserSettings {
    let driver = installed("geckodriver/bin/geckodriver");
    assert!(
        driver.exists(),
        "geckodriver is missing: run scripts/geckodriver"
    );
    BrowserSettings {
        executable: Some("firefox-esr".into()),
        driver: Some(driver),
        ..chromium()
    }
}

impl User {
    pub async fn new() -> Self {
        Self::with(chromium()).await
    }

    pub async fn with(settings: BrowserSettings) -> Self {
        let (mut rig, web) = (Rig::default(), Web::start().await);
        let data = rig.own().to_owned();
        let undo = deskhand_undo::Undo::open(data.join("undo"));
        let browsers = register_on(web.clone(), &mut rig.registry, settings, &data, undo);
        rig.approve_all();
        Self { browsers, web, rig }
    }

    /// Serves this as the front page of shop.test, and visits it.
    pub async fn open(&self, html: &str) -> String {
        self.web.page("shop.test/", html);
        self.visit("http://shop.test/").await
    }

    pub async fn visit(&self, url: &str) -> String {
        self.does("visit", json!({ "url": url })).await
    }

    pub async fn does(&self, tool: &str, arguments: Value) -> String {
        self.ok(&format!("browser_{tool}"), arguments).await.text
    }

    pub async fn cannot(&self, tool: &str, arguments: Value) -> String {
        let outcome = self.call(&format!("browser_{tool}"), arguments).await;
        assert!(!outcome.is_ok(), "{tool} succeeded: {}", outcome.text);
        outcome.text
    }

    /// Pairs of a tool and its arguments, as one step of a model's.
    pub async fn step(&self, calls: Value) -> Vec<Outcome> {
        let call = |it: &Value| {
            self.new_call(
                &format!("browser_{}", it[0].as_str().unwrap()),
                it[1].clone(),
            )
        };
        let calls: Vec<_> = calls.as_array().unwrap().iter().map(call).collect();
        self.registry.call_all(&self.session, &calls).await.unwrap()
    }

    pub async fn snapshot(&self) -> String {
        self.does("snapshot", json!({})).await
    }

    /// The ref of the first control with this name, as a model would find it.
    pub async fn find(&self, name: &str) -> String {
        let seen = self.ok("browser_snapshot", json!({})).await;
        let text = seen.trace.unwrap().after;
        let outline = Outline::parse(&text);
        let found = outline
            .nodes()
            .find_map(|node| node.reference.filter(|_| node.name == name));
        format!(
            "e{}",
            found.unwrap_or_else(|| panic!("no {name:?} in:\n{text}"))
        )
    }

    pub async fn click(&self, name: &str) -> String {
        self.does("click", json!({ "ref": self.find(name).await }))
            .await
    }

    pub async fn types(&self, name: &str, text: &str) -> String {
        self.does(
            "type",
            json!({ "ref": self.find(name).await, "text": text }),
        )
        .await
    }

    pub async fn value(&self, expression: &str) -> Value {
        let outcome = self
            .ok("browser_eval", json!({ "expression": expression }))
            .await;
        outcome.data["value"].clone()
    }
}

#[track_caller]
pub fn says(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no {wanted:?} in:\n{text}");
}

#[track_caller]
pub fn omits(text: &str, unwanted: &str) {
    assert!(!text.contains(unwanted), "{unwanted:?} in:\n{text}");
}
