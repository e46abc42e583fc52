use std::fs;

use deskhand_kit::{
    app::{App, COMPOSER},
    desktop::{Desktop, Options},
    model::{ScriptedModel, say},
};
use serde_json::json;

use crate::show;

const KEY: &str = "sk-test-0123456789abcdef";

#[test]
fn the_first_screen_leads_to_a_model_whose_key_goes_to_the_keychain() {
    let desktop = Desktop::with(Options {
        keyring: true,
        ..Options::default()
    });
    let file = desktop.home().join(".config/deskhand/settings.toml");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, "# Mine\nworkspace = \"/nowhere\" # gone\n").unwrap();
    let model = ScriptedModel::start([say("Hello."), say("Again.")]);
    let app = App::open(&desktop, &[]);
    app.wait_for_text("Connect a model");
    show(&desktop, "first-screen");
    app.fill("input[id$=address]", &model.url());
    app.fill("input[type=password]", KEY);
    app.click("Connect");
    app.answer(&model.url(), "Allow from now on");

    app.wait_for(COMPOSER);
    app.send("Hi");
    app.wait_for_text("Hello.");
    assert_eq!(model.last_request().headers["x-api-key"], KEY);
    assert_eq!(
        desktop.run(
            "secret-tool",
            &["lookup", "service", "deskhand", "username", "anthropic"]
        ),
        KEY
    );
    let saved = fs::read_to_string(&file).unwrap();
    assert!(
        saved.contains("# Mine\nworkspace = \"/nowhere\" # gone") && !saved.contains(KEY),
        "{saved}"
    );
    let settings = app.dispatch(json!({ "command": "GetSettings" }));
    assert!(
        settings["value"]["providers"][0]["key"] == "keychain"
            && !settings.to_string().contains(KEY)
    );

    desktop.deskhand(&["run", "Hi"]).exits(0).saying("Again.");
    assert_eq!(model.last_request().headers["x-api-key"], KEY);
    app.click("Settings");
    show(&desktop, "settings");
    app.click("Forget key");
    app.wait_for("input[placeholder='Paste your key']");
}

#[test]
fn a_damaged_store_is_reported_and_kept() {
    let desktop = Desktop::start();
    let file = desktop.home().join(".local/share/deskhand/journal.db");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, "not a database at all").unwrap();
    let app = App::open(&desktop, &[]);
    app.wait_for_text("journal.db is damaged");
    show(&desktop, "damaged");
    assert_eq!(fs::read_to_string(&file).unwrap(), "not a database at all");
}
