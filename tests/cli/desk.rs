//! The assistant's own desk from the command line.

use std::{fs, path::PathBuf, sync::mpsc};

use deskhand_kit::{
    desktop::{Desktop, eventually},
    model::{ScriptedModel, Step, call, decide, say},
};
use serde_json::json;

use crate::{home, read};

fn edit(home: &Desktop) -> Step {
    fs::write(home.workspace().join("note.txt"), "").unwrap();
    call(
        "app_launch",
        json!({ "name": "mousepad", "args": ["note.txt"] }),
    )
}

/// The processes on this home's desks, each with its environment.
fn on_desks(home: &Desktop) -> Vec<(PathBuf, Vec<String>)> {
    let ours = format!(
        "XDG_RUNTIME_DIR={}/deskhand-run/desk-",
        home.runtime().display()
    );
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let environments = processes.filter_map(|process| {
        let text = fs::read_to_string(process.path().join("environ")).ok()?;
        let program = fs::read_link(process.path().join("exe")).ok()?;
        text.contains(&ours)
            .then(|| (program, text.split('\0').map(Into::into).collect()))
    });
    environments.collect()
}

fn folders(home: &Desktop) -> usize {
    let entries = fs::read_dir(home.runtime().join("deskhand-run"))
        .unwrap()
        .flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("desk-"))
        .count()
}

#[test]
fn it_works_from_a_wayland_login_that_cannot_be_driven_and_leaves_nothing() {
    let mut home = home();
    home.set_env("WAYLAND_DISPLAY", "wayland-0");
    home.set_env("GDK_BACKEND", "wayland");
    let text = "Zoë, 日本語\n\tend";
    let model = ScriptedModel::start([
        edit(&home),
        call("type", json!({ "text": text })),
        call("key", json!({ "keys": "ctrl+s" })),
        say("Done."),
    ]);
    home.deskhand_run(
        &model,
        &["Write", "--desk", "own", "--allow", "app(mousepad)"],
    )
    .exits(0);
    assert_eq!(
        read(&home, "note.txt").unwrap(),
        text,
        "{:?}",
        model.last_request().results()
    );
    assert_eq!((on_desks(&home), folders(&home)), (Vec::new(), 0));
}

#[test]
fn a_chat_that_moved_stays_off_the_users_desktop_after_a_restart() {
    let desktop = Desktop::start();
    desktop.launch("mousepad", &[]);
    desktop.wait_for_active("Mousepad");
    let list = || call("window_list", json!({}));
    let model = ScriptedModel::start([call("own_desk", json!({})), say("Moved.")]);
    desktop.deskhand_run(&model, &["Move"]).exits(0);
    let chat = desktop.latest_chat();
    for (options, seen) in [
        (&[][..], "No window is open"),
        (&["--desk", "user"], "Mousepad"),
    ] {
        model.then([list(), say("Looked.")]);
        let args = [&["Look", "--auto", "--chat", &chat], options].concat();
        desktop.deskhand_run(&model, &args).exits(0);
        assert!(model.last_request().last_result().contains(seen));
    }
}

#[test]
fn its_display_wants_the_cookie_and_all_of_it_ends_after_a_kill() {
    let home = home();
    let ((reached, waiting), (_never, held)) = (mpsc::channel(), mpsc::channel::<()>());
    let hang = decide(move |_| {
        reached.send(()).unwrap();
        let _ = held.recv();
        say("Too late.")
    });
    let model = ScriptedModel::start([edit(&home), hang]);
    let mut run = home.deskhand_command(&["run", "Edit", "--desk", "own", "--auto"]);
    let pid = home.spawn(run.args(model.options()));
    eventually("the editor", || waiting.try_recv().ok());

    let running = on_desks(&home);
    let (_, editor) = running
        .iter()
        .find(|(program, _)| program.ends_with("mousepad"))
        .unwrap();
    let connects = |with: &[&str]| {
        let given = editor.iter().filter_map(|pair| pair.split_once('='));
        let mut client = home.command("xprop");
        client
            .arg("-root")
            .envs(given.filter(|(name, _)| with.contains(name)));
        client.output().unwrap().status.success()
    };
    assert!(connects(&["DISPLAY", "XAUTHORITY"]) && !connects(&["DISPLAY"]));

    home.run("sh", &["-c", &format!("kill -9 {pid}")]);
    eventually("the desk to end", || {
        on_desks(&home).is_empty().then_some(())
    });
    home.deskhand(&["call", "window_list", "--desk", "own", "--auto"])
        .exits(0);
    assert_eq!(folders(&home), 0);
}
