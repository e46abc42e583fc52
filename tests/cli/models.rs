use std::{fs, process::Stdio};

use deskhand_kit::{
    desktop::eventually,
    hub::{FakeHub, Fault, weights},
};

use crate::home;

#[test]
fn a_download_survives_a_kill_and_becomes_the_model_in_use() {
    let hub = FakeHub::with(
        "unsloth/Qwen3.5-2B-GGUF/Qwen3.5-2B-Q4_K_M.gguf",
        &weights(4096),
    );
    hub.shelf().faults.push_back(Fault::StallAfter(1024));
    let mut home = home();
    home.set_env("HF_ENDPOINT", hub.url());
    home.deskhand(&["models"])
        .exits(0)
        .saying("qwen3.5-4b   2.6 GiB, needs")
        .saying("recommended");
    home.deskhand(&["run", "-m", "local/qwen3.5-2b", "Hi"])
        .exits(1)
        .saying("deskhand models download qwen3.5-2b");

    let download = ["models", "download", "qwen3.5-2b"];
    let log = home.home().join("log");
    let mut first = home.deskhand_command(&download);
    let mut first = first
        .stdout(Stdio::null())
        .stderr(fs::File::create(&log).unwrap())
        .spawn()
        .unwrap();
    eventually("progress", || {
        let done = home.deskhand(&["models", "--json"]).json()["models"][0]["file"]["done"] == 1024;
        (done
            && fs::read_to_string(&log)
                .ok()?
                .contains("qwen3.5-2b: 20% of 4 KiB"))
        .then_some(())
    });
    first.kill().unwrap();
    first.wait().unwrap();

    home.deskhand(&download).exits(0).saying("now uses it");
    assert_eq!(hub.shelf().offsets, [0, 1024]);
    let settings = fs::read_to_string(home.home().join(".config/deskhand/settings.toml")).unwrap();
    assert!(
        settings.contains("model = \"local/qwen3.5-2b\""),
        "{settings}"
    );
    home.deskhand(&["models", "remove", "qwen3.5-2b"])
        .exits(0)
        .saying("frees 4 KiB");
    home.deskhand(&["models", "use", "qwen3.5-2b"])
        .exits(1)
        .saying("is not downloaded");
}

#[test]
fn the_hub_is_a_setting_and_bad_names_are_explained() {
    let (hub, home) = (FakeHub::with("maker/tiny/tiny.gguf", &weights(100)), home());
    let settings = home.home().join(".config/deskhand/settings.toml");
    fs::create_dir_all(settings.parent().unwrap()).unwrap();
    fs::write(settings, format!("[local]\nhub = \"{}\"\n", hub.url())).unwrap();
    let downloaded = home
        .deskhand(&["models", "download", "maker/tiny", "--json"])
        .exits(0);
    assert_eq!(downloaded.json()["name"], "maker/tiny/tiny.gguf");

    fs::write(home.workspace().join("page.gguf"), "<html>").unwrap();
    for (model, status, why) in [
        ("local/llama", 2, "qwen3.5-4b"),
        ("local/gone.gguf", 1, "There is no file"),
        ("local/page.gguf", 1, "not a GGUF file"),
    ] {
        home.deskhand(&["run", "-m", model, "Hi"])
            .exits(status)
            .saying(why);
    }
}
