use std::fs;

use deskhand_kit::{
    app::{App, COMPOSER},
    desktop::Desktop,
    model::{Format, ScriptedModel, call, refuse, say},
};
use serde_json::json;

use crate::show;

const CAP: &str = "input[aria-label^='Spending cap']";

/// With a key for OpenAI in the environment, and an Ollama running.
fn desktop_with(hosted: &ScriptedModel, ollama: &ScriptedModel) -> Desktop {
    let mut desktop = Desktop::start();
    desktop.set_env("OPENAI_API_KEY", "sk-test-0123456789abcdef");
    desktop.set_env("DESKHAND_DISCOVER", ollama.url().replace("/v1", ""));
    let folder = desktop.home().join(".config/deskhand");
    fs::create_dir_all(&folder).unwrap();
    let settings = format!(
        "[providers.openai]\nbase_url = \"{}\"\nmodels.large.price = {{ input = 5000, output = 0 }}\n",
        hosted.url()
    );
    fs::write(folder.join("settings.toml"), settings).unwrap();
    desktop
}

fn hosted() -> ScriptedModel {
    let models = json!({ "data": [{ "id": "large" }, { "id": "small" }] });
    ScriptedModel::start([]).describing("/v1/models", models)
}

#[test]
fn a_running_ollama_is_offered_and_the_model_changes_in_mid_chat() {
    let ollama = ScriptedModel::start([say("Hello from here.").thinking("A greeting.")])
        .as_ollama(&["tools"]);
    let hosted = hosted();
    let desktop = desktop_with(&hosted, &ollama);
    let app = App::open(&desktop, &[]);
    app.wait_for_text("with 1 model");
    app.wait_for_text("A key is in OPENAI_API_KEY");
    show(&desktop, "found");
    app.click("Use Ollama");
    app.answer(&ollama.url().replace("/v1", ""), "Allow from now on");
    app.wait_for(COMPOSER);
    app.send("Hi");
    app.wait_for_text("This chat: 128 tokens · free");
    assert_eq!(ollama.last_request().format, Format::Ollama);

    app.click("Model: scripted");
    app.wait_for("[role=option][data-value^='openai/']");
    show(&desktop, "switcher");
    app.fill("input[placeholder='Find a model']", "open lar\u{E007}");
    app.wait_for("[aria-label='Model: large']");
    hosted.then([say("Hello from afar.")]);
    app.send("And you?");
    app.wait_for_text("This chat: 256 tokens · $0.60");
    assert_eq!(hosted.last_request().user_texts(), ["Hi", "And you?"]);

    hosted.then([refuse(429, json!({})).with_header("retry-after", "50")]);
    app.send("More");
    app.wait_for_text("Trying again in");
    show(&desktop, "waiting-to-retry");
    app.click("Stop");
    app.wait_for_text("Stopped");
}

#[test]
fn a_chat_pauses_at_the_cap_and_raising_that_needs_the_dialog() {
    let (hosted, ollama) = (hosted(), ScriptedModel::start([]).as_ollama(&[]));
    let mut desktop = desktop_with(&hosted, &ollama);
    desktop.set_env("GTK_THEME", "Adwaita:dark");
    fs::write(desktop.workspace().join("notes"), "Milk").unwrap();
    let app = App::open(&desktop, &[]);
    // The list shifts when this row arrives.
    app.wait_for_text("with 1 model");
    app.click("Use OpenAI");
    app.wait_for("[aria-label='Choose a model']");
    show(&desktop, "found-dark");
    app.click("large");
    app.wait_for(COMPOSER);
    let set = app.dispatch(json!({ "command": "SetSpendingCap", "dollars": 0.5 }));
    assert_eq!(set["value"]["spending_cap"], 0.5);
    hosted.then([
        call("file_read", json!({ "path": "notes" })),
        say("Buy milk."),
    ]);
    app.send("Read my notes");
    app.wait_for_text("Paused at the spending cap of $0.50");
    assert_eq!(hosted.requests().len(), 1);
    show(&desktop, "cap-dark");

    app.click("Model settings");
    app.wait_for_text("It offers 2 models");
    app.fill(CAP, "2\u{E007}");
    app.answer("up to $2", "Deny");
    app.wait_for_text("was not changed");
    show(&desktop, "cap-settings-dark");
    app.click("Save cap");
    app.answer("up to $2", "Allow from now on");
    app.wait_for("form:has(input[aria-label^='Spending cap']) button:disabled");
    app.click("Read my notes");
    app.click("Continue");
    app.wait_for_text("$1.20 of $2.00");
}
