//! The folders under `src-tauri/crates` are layers, and no crate reaches upward.

#![cfg(test)]

use std::{path::Path, process::Command};

use serde_json::Value;

/// Each layer, and those that it stands on.
const LAYERS: &[(&str, &[&str])] = &[
    ("core", &[]),
    ("platform", &["core"]),
    ("formats", &["platform", "core"]),
    ("models", &["formats", "platform", "core"]),
    ("tools", &["formats", "platform", "core"]),
    ("features", &["formats", "platform", "core"]),
    (
        "app",
        &["features", "tools", "models", "formats", "platform", "core"],
    ),
];

/// Why one crate may not use another. Each is given as `layer/name`.
fn objection(user: &str, used: &str) -> Option<&'static str> {
    let (layer, _) = user.split_once('/')?;
    let (other, _) = used.split_once('/').unwrap_or((used, ""));
    let Some((_, below)) = LAYERS.iter().find(|(name, _)| *name == layer) else {
        return Some("its folder is no layer");
    };
    match (layer, used) {
        ("tools", _) if other == "tools" => Some("tools do not use each other"),
        ("tools", "core/agent" | "core/store") => Some("a tool never sees the chat"),
        (_, "tauri") => Some("only the window links Tauri"),
        _ if other == layer || below.contains(&other) => None,
        _ => Some("it does not stand on that layer"),
    }
}

/// Every pair of a crate and what its product code uses of the workspace, or of Tauri.
fn uses() -> Vec<(String, String)> {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).output();
    let metadata: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    let crates = Path::new(metadata["workspace_root"].as_str().unwrap()).join("src-tauri/crates");
    let place = |path: &Path| {
        let inside = path.strip_prefix(&crates).ok()?;
        Some(inside.to_str()?.replace('\\', "/"))
    };
    let mut pairs = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        let manifest = Path::new(package["manifest_path"].as_str().unwrap());
        let Some(user) = place(manifest.parent().unwrap()) else {
            continue;
        };
        let all = package["dependencies"].as_array().unwrap().iter();
        for dependency in all.filter(|it| it["kind"] != "dev") {
            let used = match dependency["path"].as_str() {
                Some(path) => place(Path::new(path)).unwrap_or_else(|| path.into()),
                None if dependency["name"] == "tauri" => "tauri".into(),
                None => continue,
            };
            pairs.push((user.clone(), used));
        }
    }
    pairs
}

#[test]
fn no_crate_reaches_upward() {
    let uses = uses();
    assert!(uses.contains(&("core/tool".into(), "core/protocol".into())));
    let faults: Vec<String> = (uses.iter())
        .filter_map(|(user, used)| Some(format!("{user} uses {used}: {}", objection(user, used)?)))
        .collect();
    assert_eq!(faults, [""; 0]);
}

#[test]
fn each_kind_of_reach_is_found() {
    for (user, used) in [
        ("core/store", "platform/undo"),
        ("tools/web", "models/providers"),
        ("tools/web", "tools/files"),
        ("tools/web", "core/agent"),
        ("features/routines", "app/assistant"),
        ("app/cli", "tauri"),
        ("app/cli", "/checkout/tests/kit"),
        ("extras/new", "core/tool"),
    ] {
        assert!(objection(user, used).is_some(), "{user} uses {used}");
    }
}
