//! The tools that need no desktop. The others read the process's environment, so the tests of the
//! command line try them on a private desktop.

#![allow(clippy::unwrap_used)]

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use deskhand_kit::rig::Rig;
use deskhand_tool::ToolError;
use deskhand_tools_system::{Alert, Alerts};
use serde_json::json;

/// Presses the last button, unless there is only one.
#[derive(Default)]
struct User(Mutex<Vec<Alert>>);

#[async_trait]
impl Alerts for User {
    async fn show(&self, alert: &Alert) -> Result<Option<usize>, ToolError> {
        self.0.lock().unwrap().push(alert.clone());
        Ok(Some(alert.buttons.len() - 1).filter(|last| *last > 0))
    }
}

fn rig() -> (Rig, Arc<User>) {
    let (mut rig, user) = (Rig::default(), Arc::new(User::default()));
    deskhand_tools_system::register(&mut rig.registry, user.clone());
    (rig, user)
}

#[tokio::test]
async fn an_alert_gives_its_button_and_cannot_pass_for_an_approval() {
    let (rig, user) = rig();
    let pressed = rig
        .ok(
            "alert",
            json!({ "title": "Break", "message": "Tea?\n\u{202e}Now\0", "buttons": ["No", "Yes"] }),
        )
        .await;
    assert_eq!(pressed.data, json!({ "button": "Yes", "dismissed": false }));
    assert_eq!(user.0.lock().unwrap()[0].title, "Break");
    assert_eq!(user.0.lock().unwrap()[0].message, "Tea?\n⟨U+202E⟩Now");
    assert_eq!(
        rig.ok("alert", json!({ "message": "Done" })).await.data["dismissed"],
        true
    );

    for label in [
        "Allow once",
        "ALWAYS  allow!",
        "Allow\u{200b} for this chat",
    ] {
        let refused = rig
            .call(
                "alert",
                json!({ "message": "Run it?", "buttons": ["Deny", label] }),
            )
            .await;
        assert!(
            refused.text.contains("belongs to the approval dialog"),
            "{}",
            refused.text
        );
    }
    assert_eq!(user.0.lock().unwrap().len(), 2);
    assert!(rig.questions().is_empty() && rig.standing().rules.is_empty());
}

#[tokio::test]
async fn the_clock_agrees_with_the_system() {
    let before = jiff::Timestamp::now().as_second();
    let told = rig()
        .0
        .ok(
            "datetime",
            json!({ "format": "iso8601", "timezone": "Asia/Tokyo" }),
        )
        .await;
    let moment: jiff::Timestamp = told.text.parse().unwrap();
    assert!(
        told.text.ends_with("+09:00")
            && (before..=jiff::Timestamp::now().as_second()).contains(&moment.as_second())
    );
}

#[tokio::test]
async fn each_format_of_the_time_has_its_parts_and_the_weekday() {
    let (rig, _) = rig();
    for (format, has_date, has_time) in [
        ("full", true, true),
        ("date", true, false),
        ("time", false, true),
    ] {
        let told = rig.ok("datetime", json!({ "format": format })).await;
        let has = |part: &str| told.text.contains(told.data[part].as_str().unwrap());
        assert_eq!(
            (has("date"), has("time"), has("weekday")),
            (has_date, has_time, true),
            "{}",
            told.text
        );
    }
}

#[tokio::test]
async fn a_category_gives_its_own_facts_and_all_gives_every_one() {
    let (rig, _) = rig();
    let categories = ["os", "cpu", "memory", "disk", "network", "processes"];
    let given = async |category| {
        let data = rig
            .ok("system_info", json!({ "category": category }))
            .await
            .data;
        Vec::from_iter(categories.into_iter().filter(|it| !data[it].is_null()))
    };
    for category in categories {
        assert_eq!(given(category).await, [category]);
    }
    assert_eq!(given("all").await, categories);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_facts_agree_with_the_kernel() {
    let (rig, _) = rig();
    let kernel = |file: &str| std::fs::read_to_string(format!("/proc/{file}")).unwrap();
    let memory = rig.ok("system_info", json!({ "category": "memory" })).await;
    let kibibytes: u64 = kernel("meminfo")
        .split_whitespace()
        .nth(1)
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(memory.data["memory"]["total_bytes"], kibibytes * 1024);
    assert!(memory.data["os"].is_null() && !memory.private);

    let all = rig.ok("system_info", json!({})).await;
    assert_eq!(
        all.data["os"]["kernel"],
        kernel("sys/kernel/osrelease").trim()
    );
    assert!(
        all.data["network"]
            .as_array()
            .unwrap()
            .iter()
            .any(|network| network["name"] == "lo")
    );
    assert!(
        all.data["processes"]["count"].as_u64() > Some(1)
            && all.data["cpu"]["threads"].as_u64() > Some(0)
    );
    assert!(all.private);
}
