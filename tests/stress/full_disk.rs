//! A full disk: a small tmpfs that only the test and its programs see.

use std::{
    env,
    fs::{self, File},
    io::{self, Read},
    path::PathBuf,
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use deskhand_kit::{
    app::App,
    caps::Caps,
    desktop::{Desktop, eventually},
    mcp_client::McpClient,
    model::{ScriptedModel, calls, decide, say},
};
use serde_json::json;

use crate::{
    allow_the_work, audit, figure, processes,
    running::{Running, assert_goes_on, new_chat},
    seeded, size, work,
};

const BYTES: u64 = 64 << 20;
/// Of a whole test, which may have a desktop and the window.
const CAPS: Caps = Caps {
    memory: 1 << 30,
    time: Duration::from_secs(280),
};
/// Longer than Deskhand waits between its tries.
const WATCHED: Duration = Duration::from_millis(700);

#[derive(Clone)]
struct Volume(PathBuf);

/// Runs the test `name` again in a mount namespace of its own, where it does `test`.
fn on_a_volume(name: &str, test: fn(&Volume)) {
    if let Some(folder) = env::var_os("STRESS_VOLUME") {
        return test(&Volume(folder.into()));
    }
    let outside = Desktop::without_display();
    let mut again = Command::new("bwrap");
    again
        .args([
            "--die-with-parent",
            "--dev-bind",
            "/",
            "/",
            "--size",
            &BYTES.to_string(),
            "--tmpfs",
        ])
        .arg(outside.home())
        .arg(env::current_exe().unwrap())
        .args(["--exact", &format!("full_disk::{name}"), "--nocapture"])
        .env("STRESS_VOLUME", outside.home());
    let ran = CAPS.run(&mut again);
    print!("{}", ran.stdout);
    assert!(
        ran.status == 0 && ran.stdout.contains(" 1 passed"),
        "{}",
        ran.stderr
    );
}

impl Volume {
    /// Puts its settings and data on the volume.
    fn holding(&self, mut home: Desktop) -> Desktop {
        home.set_env("DESKHAND_HOME", self.0.join("own").to_str().unwrap());
        home
    }

    fn fill(&self) {
        let filler = File::options()
            .create(true)
            .append(true)
            .open(self.0.join("filler"));
        let filling = io::copy(&mut io::repeat(1).take(BYTES + 1), &mut filler.unwrap());
        assert_eq!(filling.unwrap_err().kind(), io::ErrorKind::StorageFull);
    }

    fn fill_leaving(&self, bytes: u64) {
        self.fill();
        let filler = File::options()
            .write(true)
            .open(self.0.join("filler"))
            .unwrap();
        filler
            .set_len(filler.metadata().unwrap().len() - bytes)
            .unwrap();
    }

    fn free(&self) {
        fs::remove_file(self.0.join("filler")).unwrap();
    }
}

#[test]
fn a_run_pauses_and_goes_on_when_there_is_room() {
    on_a_volume("a_run_pauses_and_goes_on_when_there_is_room", |volume| {
        let (home, mut random) = (volume.holding(Desktop::without_display()), seeded());
        let (rounds, mut effects, mut failed) = (size(4, 20), 0, 0);
        for round in 0..rounds {
            // The files that it works on fill up too.
            let folder = volume.0.join(round.to_string());
            work::prepare(&folder);
            let chat = new_chat(&home, &["--workspace", folder.to_str().unwrap()]);
            let enough = Arc::new(AtomicBool::new(false));
            let (is_enough, mut choices) = (enough.clone(), random.fork());
            let model = ScriptedModel::by_rule(move |_| match is_enough.load(Ordering::Relaxed) {
                true => say("Done."),
                false => work::step(&mut choices, "."),
            });
            let mut run = Running::start(&home, &model.options(), &["--chat", &chat]);
            run.until_entries(random.usize(2..12));
            thread::sleep(Duration::from_micros(random.u64(..20_000)));
            volume.fill();
            let pause = run.until("disk_full");
            assert!(pause["text"].as_str().unwrap().contains("Free some space"));
            let marks = work::marks(&folder);
            thread::sleep(WATCHED);
            assert_eq!(work::marks(&folder), marks, "it acted while paused");

            let shown = match round % 4 {
                2 => run.stop(),
                3 => run.kill().0,
                _ => {
                    volume.free();
                    run.until("disk_freed");
                    // One whole step more.
                    run.until("assistant_message");
                    enough.store(true, Ordering::Relaxed);
                    run.exits(0)
                }
            };
            processes::assert_gone(&[], &folder);
            let was_cut_off = round % 4 > 1;
            if was_cut_off {
                volume.free();
                assert_goes_on(&home, &chat);
            }
            let marks = work::marks(&folder);
            let events = audit::settled(&home, &chat, &shown, &marks);
            assert!(was_cut_off || audit::with_status(&events, "unknown") == 0);
            // Only a call that was under way can fail, with the script that made it. The later
            // calls of its step are then not begun.
            let was_begun = |call: serde_json::Value| {
                events
                    .iter()
                    .any(|it| it["type"] == "call_started" && it["call"] == call)
            };
            let failures = events
                .iter()
                .filter(|it| it["outcome"]["status"] == "failed");
            let failures = failures.filter(|it| was_begun(it["call"].clone())).count();
            assert!(failures <= 2, "{events:#?}");
            effects += marks.len();
            failed += failures;
        }
        audit::assert_sound(&home);
        figure(format!(
            "The disk filled {rounds} times and the run paused each time; {effects} effects checked; {failed} calls that were under way failed."
        ));
    });
}

#[test]
fn a_command_whose_write_was_refused_fails_whatever_its_exit_code() {
    on_a_volume(
        "a_command_whose_write_was_refused_fails_whatever_its_exit_code",
        |volume| {
            let home = volume.holding(Desktop::without_display());
            let file = |name: &str| home.workspace().join(name);
            fs::write(file("kept"), "old\n").unwrap();
            let command =
                "touch began; until [ -e full ]; do sleep 0.02; done; echo new > kept; true";
            let shell = calls([("shell", json!({ "command": command }))]);
            let model = ScriptedModel::start([shell, say("Done.")]);
            let chat = new_chat(&home, &[]);
            let mut run = Running::start(&home, &model.options(), &["--chat", &chat]);
            eventually("the command", || file("began").exists().then_some(()));
            volume.fill();
            fs::write(file("full"), "").unwrap();
            run.until("disk_full");
            volume.free();
            run.exits(0);

            let events = audit::events(&home, &chat);
            let result = audit::of_type(&events, "call_finished").last().unwrap();
            assert_eq!(result["outcome"]["status"], "failed", "{result}");
            let text = result["outcome"]["text"].as_str().unwrap();
            assert!(text.contains("kept could not be saved for undo"), "{text}");
            assert_eq!(fs::read_to_string(file("kept")).unwrap(), "old\n");
        },
    );
}

#[test]
fn a_call_runs_just_above_4_mib_free_and_pauses_just_below() {
    on_a_volume(
        "a_call_runs_just_above_4_mib_free_and_pauses_just_below",
        |volume| {
            let home = volume.holding(Desktop::without_display());
            let folder = home.workspace();
            work::prepare(&folder);
            let start_leaving = |kib: u64| {
                let filler = volume.clone();
                let filling = decide(move |_| {
                    filler.fill_leaving(kib << 10);
                    calls([work::append("written")])
                });
                let model = ScriptedModel::start([filling, say("Done.")]);
                (Running::start(&home, &model.options(), &[]), model)
            };
            // The model's message is stored in between.
            let (run, _model) = start_leaving(4096 + 256);
            run.exits(0);
            assert_eq!(work::marks(&folder).len(), 1);
            volume.free();

            let (mut run, _model) = start_leaving(4096 - 4);
            run.until("disk_full");
            thread::sleep(WATCHED);
            assert_eq!(work::marks(&folder).len(), 1);
            volume.free();
            run.exits(0);
            assert_eq!(work::marks(&folder).len(), 2);
        },
    );
}

#[test]
fn the_window_and_an_mcp_client_are_told_and_go_on() {
    on_a_volume(
        "the_window_and_an_mcp_client_are_told_and_go_on",
        |volume| {
            let desktop = volume.holding(Desktop::start());
            let folder = desktop.workspace();
            work::prepare(&folder);
            allow_the_work(&desktop);
            let filler = volume.clone();
            let filling = decide(move |_| {
                filler.fill();
                calls([work::append("written")])
            });
            let model = ScriptedModel::start([filling, say("All written.")]);
            let mut client = McpClient::start(&desktop, &[]);
            let (tool, arguments) = work::append("echoed");
            client.call("calculator", json!({ "expression": "1+1" }));
            let app = App::open(&desktop, &model.options());
            app.send("Go");
            app.wait_for_text("goes on by itself once there is room");
            let request =
                json!({ "name": tool, "arguments": arguments, "_meta": { "progressToken": 1 } });
            let request = client.send("tools/call", request);
            client.wait_for(|message| {
                assert_ne!(message["id"], request, "{message}");
                message["params"]["message"].to_string().contains("is full")
            });
            assert_eq!(work::marks(&folder), [""; 0]);

            volume.free();
            app.wait_for_text("All written.");
            eventually("the notice to go", || {
                (!app.text().contains("is full")).then_some(())
            });
            assert_ne!(client.result(request)["isError"], true);
            assert_eq!(work::marks(&folder).len(), 2);
        },
    );
}

#[test]
fn a_start_on_a_full_disk_says_so_and_spoils_nothing() {
    on_a_volume(
        "a_start_on_a_full_disk_says_so_and_spoils_nothing",
        |volume| {
            let home = volume.holding(Desktop::without_display());
            let refused = |args: &[&str]| {
                volume.fill();
                home.deskhand(args)
                    .exits(1)
                    .saying("is full. Free some space");
                volume.free();
            };
            refused(&["chats", "list"]);
            let chat = new_chat(&home, &[]);
            refused(&[
                "call",
                "file_write",
                r#"{"path": "a", "content": "a"}"#,
                "--auto",
            ]);
            assert!(!home.workspace().join("a").exists());

            // While another Deskhand has the store open, a start needs no room.
            let _open = McpClient::start(&home, &[]);
            home.deskhand(&[
                "databases",
                "add",
                "one",
                "postgres://clerk@db.example/shop",
            ])
            .exits(0);
            let settings = || fs::read(volume.0.join("own/settings.toml")).unwrap();
            let before = settings();
            volume.fill();
            home.deskhand(&["databases", "remove", "one"])
                .exits(1)
                .saying("space");
            assert_eq!(settings(), before);
            volume.free();
            assert_goes_on(&home, &chat);
        },
    );
}
