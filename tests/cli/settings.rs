use std::fs;

use deskhand_kit::model::{ScriptedModel, say};

use crate::home;

#[test]
fn settings_saved_by_any_editor_are_read_and_a_mistake_is_named_and_kept() {
    let mut home = home();
    let file = home.home().join("own/settings.toml");
    home.set_env("DESKHAND_HOME", file.parent().unwrap().to_str().unwrap());
    home.deskhand(&["tools"]).exits(0);
    let model = ScriptedModel::start([]);
    let clean = format!(
        "model = \"compatible/org/näme\"\n\n[providers.compatible]\nbase_url = \"{}/\"\n",
        model.url()
    );

    let utf16 = [0xFEFF]
        .into_iter()
        .chain(clean.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        clean.clone().into_bytes(),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")).into_bytes(),
        utf16,
    ] {
        fs::write(&file, saved).unwrap();
        model.then([say("Hello.")]);
        home.deskhand(&["run", "Hi"]).exits(0);
        assert_eq!(model.last_request().body["model"], "org/näme");
    }

    for (text, told) in [
        ("version = 1\nmodle = \"a/b\"\n", "line 2"),
        ("\n\nmodel = \"unclosed\n", "line 3"),
        ("model = \"gpt\"\n", "PROVIDER/MODEL"),
        ("version = 2\nnovel = true\n", "newer Deskhand"),
    ] {
        fs::write(&file, text).unwrap();
        home.deskhand(&["run", "Hi"])
            .exits(1)
            .saying("settings.toml")
            .saying(told);
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}
