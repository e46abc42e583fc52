//! The Routines page: saving, granting, running, tables, mending, logins and schedules.

use std::fs;

use deskhand_kit::{
    app::App,
    desktop::{Desktop, Options, eventually},
    model::{ScriptedModel, call, say},
    player::Player,
    portal::{PASSWORD, Portal},
};
use serde_json::{Value, json};

use crate::{chats::pick, read, settings_file, write};

fn put_routine(desktop: &Desktop, text: &str) {
    let folder = settings_file(desktop).with_file_name("routines");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("job.toml"), text).unwrap();
}

fn statuses(desktop: &Desktop) -> Vec<String> {
    let runs = desktop
        .deskhand(&["routine", "history", "job", "--json"])
        .json();
    let status = |run: &Value| run["status"].as_str().unwrap().to_owned();
    runs.as_array().unwrap().iter().map(status).collect()
}

const FIRST: &str = "ul[aria-label='Your routines'] button";
const LATEST: &str = "[aria-label='Latest run']";

fn first_run(app: &App) {
    app.click("Preview and run…");
    app.click("Run now");
}

fn wait_for_run(app: &App, status: &str) {
    app.wait_for(&format!("{LATEST} [data-run={status}]"));
}

#[test]
fn a_chat_is_saved_granted_run_undone_edited_and_run_for_each_row() {
    let desktop = Desktop::start();
    let steps = [
        write("Ada.txt", "Welcome, Ada"),
        say("Written."),
        say("KEEP"),
    ];
    let model = ScriptedModel::start(steps);
    let app = App::open(&desktop, &model.options());
    app.send("Welcome Ada in Ada.txt");
    app.answer("Ada.txt", "Allow once");
    app.wait_for_text("Written.");

    app.send("/routine");
    app.wait_for_text("Write Ada.txt");
    app.fill("dialog input[name=name]", "job");
    app.click("Another value");
    app.fill("[aria-label='Value in this chat']", "Ada");
    app.fill("dialog [placeholder=Name]", "guest");
    app.wait_for("dialog var");
    app.audit("routine-saving");
    app.click("Save routine");
    app.wait_for_text("Not granted");

    app.fill("input[name=guest]", "Grace");
    app.click("Preview and run…");
    app.wait_for_text("Create Grace.txt");
    assert_eq!(read(&desktop, "Grace.txt"), None);
    app.audit("routine-preview");
    app.click("Run now");
    app.answer("Let “job” do this whenever it runs", "Deny");
    wait_for_run(&app, "denied");
    app.click("Grant…");
    app.answer("this routine alone", "Allow for this routine");
    app.wait_for_text("Revoke");
    first_run(&app);
    wait_for_run(&app, "done");
    assert_eq!(read(&desktop, "Grace.txt").unwrap(), "Welcome, Grace");
    assert_eq!(
        app.count("nav[aria-label=Sidebar] li"),
        1,
        "a run is no chat"
    );
    app.audit("routine");
    app.wait_for(&format!("{LATEST} [aria-label='What it did']"));
    app.click("Undo this run");
    eventually("the file to go", || {
        read(&desktop, "Grace.txt").is_none().then_some(())
    });

    app.click("Edit the file");
    let retype = |old: &str, new: &str| {
        let script = "const field = document.querySelector('textarea');
            field.value = field.value.replace(...arguments); field.dispatchEvent(new Event('input'))";
        app.script(script, &[old.into(), new.into()]);
        app.click("Save");
    };
    retype("Welcome, {{ guest", "Hi, {{ gust");
    app.wait_for_text("`gust` is neither");
    retype("gust", "guest");
    eventually("the editor to close", || {
        (app.count("textarea") == 0).then_some(())
    });

    app.click("Change step 1");
    app.fill("[aria-label='Step 1'] textarea", "Hello, ");
    app.click("guest");
    app.audit("routine-step");
    app.click("Save step");
    eventually("the form to close", || {
        (app.count("textarea") == 0).then_some(())
    });

    let table = desktop.workspace().join("guests.csv");
    fs::write(&table, "Guest\nEmmy\nSofia\n").unwrap();
    app.click("Choose a CSV file…");
    pick(&desktop, "Import", &table);
    app.click("Run 2 rows");
    app.wait_for_text("2 of 2 done");
    assert_eq!(read(&desktop, "Sofia.txt").unwrap(), "Hello, Sofia");
    app.click("Add a schedule");
    app.wait_for_text("Next: ");
    app.click("Preview and schedule…");
    app.wait_for_text("A run would now do this");
    app.audit("routine-table");
    app.click("Save schedule");
    app.wait_for("ul[aria-label=Schedules]");
    app.click("All routines");
    app.audit("routines");
}

#[test]
fn a_routine_with_an_old_note_runs_only_once_that_is_settled() {
    let desktop = Desktop::start();
    let note =
        "It has values that the model wrote after reading, and they will be the same in every run.";
    let file = format!(
        "about = 'Say how the budget stands'\n[[steps]]\nnote = '{note}'\ntool = 'file_write'\nwith = {{ path = 'verdict.txt', content = 'Over budget' }}"
    );
    put_routine(&desktop, &file);
    let app = App::open(&desktop, &ScriptedModel::start([]).options());
    app.click("Routines");
    app.wait_for_text("Needs your word");
    app.click_on(FIRST);
    app.wait_for("[aria-label='To settle']");
    app.audit("routine-unsettled");
    app.click("Ask me");
    app.fill("input[name=value]", "Within budget");
    first_run(&app);
    app.answer("verdict.txt", "Allow once");
    wait_for_run(&app, "done");
    assert_eq!(read(&desktop, "verdict.txt").unwrap(), "Within budget");
}

fn downloading(portal: &Portal, link: &str) -> String {
    format!(
        r#"rights = ["host(127.0.0.1:{})", "write(.)"]
        [[steps]]
        tool = "browser_visit"
        with.url = "{}"
        [[steps]]
        for_each = {{ role = "link", name = "Download" }}
        key = "{{{{ row.Invoice }}}}"
        [[steps.steps]]
        tool = "browser_click"
        on = {{ role = "link", name = "{link}", beside = "{{{{ row.Invoice }}}}" }}
        expect.download = true
        wait = 2"#,
        portal.server.port,
        portal.server.url("/")
    )
}

#[test]
fn a_login_that_expires_halfway_waits_for_the_user_whose_keys_are_not_recorded() {
    let (desktop, portal) = (
        Desktop::with(Options {
            size: (1400, 900),
            ..Options::default()
        }),
        Portal::start(&[11, 12, 13], true),
    );
    fs::write(settings_file(&desktop), "browser.headless = true").unwrap();
    put_routine(&desktop, &downloading(&portal, "Download"));
    desktop.deskhand(&["routine", "grant", "job"]).exits(0);
    portal.books().expires_after = Some(1);
    let app = App::open(&desktop, &[]);
    app.click("Routines");
    app.click_on(FIRST);
    first_run(&app);

    for logins in 1..=2 {
        app.wait_for_text("Your help is needed");
        app.wait_for("img[alt='The page']");
        crate::show(&desktop, "routine-login");
        app.click("Take over");
        app.answer("Take over this chat's browser", "Allow once");
        app.wait_for_text("You have the browser");
        let (x, y) = app.centre_of("img[alt='The page']");
        desktop.click(x, y);
        desktop.type_text(PASSWORD);
        desktop.keys("Return");
        eventually("the sign-in", || {
            (portal.books().logins == logins).then_some(())
        });
        app.click("Hand back");
        eventually("the run to go on", || {
            (portal.books().downloaded.len() >= logins).then_some(())
        });
    }
    wait_for_run(&app, "done");
    assert_eq!(portal.books().downloaded, [11, 12, 13]);
    desktop.wait_for_notification("job needs you");
    // grep gives 2 while the browser's profile is being removed under it.
    let found = eventually("a whole search", || {
        let mut grep = desktop.command("grep");
        let search = grep.args(["-rq", PASSWORD]).arg(desktop.home()).status();
        search.unwrap().code().filter(|code| *code != 2)
    });
    assert_eq!(found, 1, "the password is in a file");
}

#[test]
fn after_a_stop_the_assistant_takes_over_and_its_change_is_shown_as_a_diff() {
    let (desktop, portal) = (Desktop::start(), Portal::start(&[11, 12], false));
    fs::write(settings_file(&desktop), "browser.headless = true").unwrap();
    put_routine(&desktop, &downloading(&portal, "Fetch"));
    desktop.deskhand(&["routine", "grant", "job"]).exits(0);
    let player = Player::default()
        .click("\"Download\"")
        .call("browser_download", json!({}));
    let player = player
        .call("routine", json!({ "action": "mend" }))
        .call("routine", json!({ "action": "resume" }));
    let model = player.model();
    let app = App::open(&desktop, &model.options());
    app.click("Routines");
    app.click_on(FIRST);
    first_run(&app);
    app.wait_for_text("There is no link “Fetch”");
    app.wait_for(&format!("{LATEST} img"));
    app.audit("routine-stopped");
    app.click("Enlarge picture");
    app.wait_for("dialog [aria-label=Close]:focus");
    app.audit("picture-enlarged");
    app.click("Close");

    app.click("Let the assistant take over");
    app.answer("Click link", "Allow for this chat");
    app.answer("Save the download", "Allow once");
    let shown = app.wait_for_dialog("Change the routine job");
    assert!(shown.contains("name = \"Fetch\""), "{shown}");
    assert!(
        shown.contains("+on = { role = \"link\", name = \"Download\""),
        "{shown}"
    );
    crate::show(&desktop, "routine-diff");
    app.answer("Change the routine job", "Allow once");
    app.wait_for_text("Done.");
    crate::show(&desktop, "routine-mended");
    assert_eq!(
        (portal.books().downloaded.clone(), statuses(&desktop)),
        (vec![11, 12], vec!["done".to_owned()])
    );
}

#[test]
fn an_unattended_run_notifies_waits_for_its_answer_and_never_overlaps() {
    let desktop = Desktop::start();
    put_routine(
        &desktop,
        "[[steps]]\ntool = 'file_write'\nwith = { path = 'log', content = 'x', mode = 'append' }",
    );
    let app = App::open(&desktop, &[]);
    desktop.xdotool(&["windowminimize", "--sync", &app.window().id.to_string()]);
    desktop
        .deskhand(&["routine", "schedule", "job", "* * * * * *"])
        .exits(0);
    app.wait_for_dialog("Routine job");
    desktop.wait_for_notification("Deskhand is waiting for your answer");
    let seen = eventually("times to be skipped", || {
        Some(statuses(&desktop)).filter(|all| all.len() > 2)
    });
    assert!(
        seen[0] == "waiting" && seen[1..].iter().all(|status| status == "skipped"),
        "{seen:?}"
    );
    assert_eq!(read(&desktop, "log"), None);

    desktop.deskhand(&["routine", "unschedule", "1"]).exits(0);
    app.answer("Routine job", "Allow once");
    eventually("the run", || {
        statuses(&desktop)
            .contains(&"done".to_owned())
            .then_some(())
    });
    assert_eq!(read(&desktop, "log").unwrap(), "x");
}

#[test]
fn a_prompt_that_came_due_while_deskhand_was_closed_starts_one_chat() {
    let desktop = Desktop::start();
    let seconds = || desktop.run("date", &["+%s"]).trim().parse::<u64>().unwrap();
    // Twice in the coming seconds, and then not for a year.
    let due = eventually("a time that is not at a minute's end", || {
        Some(seconds() + 5).filter(|due| due % 60 < 59)
    });
    let rest = desktop.run("date", &["-d", &format!("@{due}"), "+%-M %-H %-d %-m *"]);
    let cron = format!("{},{} {}", due % 60, due % 60 + 1, rest.trim());
    desktop
        .deskhand(&[
            "routine",
            "schedule",
            "--prompt",
            "Any news?",
            "--cron",
            &cron,
        ])
        .exits(0);
    eventually("both times to pass", || (seconds() > due + 1).then_some(()));

    let model = ScriptedModel::start([call("datetime", json!({})), say("None today.")]);
    let app = App::open(&desktop, &model.options());
    app.click("Routines");
    app.wait_for("ul[aria-label=Schedules] [data-run=done]");
    app.click("Open chat");
    app.wait_for_text("None today.");
    app.quit();

    let app = App::open(&desktop, &model.options());
    app.click("Routines");
    app.wait_for("ul[aria-label=Schedules] [data-run=done]");
    assert_eq!(
        desktop
            .deskhand(&["chats", "list", "--json"])
            .json()
            .as_array()
            .unwrap()
            .len(),
        1
    );
}
