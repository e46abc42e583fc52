//! A routine's file, its parameters and its rights.

use deskhand_kit::{
    model::{ScriptedModel, call, say},
    player::Player,
    programs::Ran,
};
use serde_json::json;

use super::{grant, record, record_with, run, text, write};
use crate::{home, put, read, terminal::Terminal, writing};

#[test]
fn rights_are_granted_once_and_no_edit_widens_them() {
    let home = home();
    let player = Player::default()
        .call("dir_list", json!({ "path": "." }))
        .call("file_write", writing("hello.txt", "Hello, Ada"))
        .call(
            "exec",
            json!({ "command": "cp", "args": ["hello.txt", "Ada.txt"] }),
        );
    record(&home, "Greet Ada", player, &["name=Ada"]).saying("run(cp hello.txt *)");
    assert!(!text(&home).contains("dir_list"));
    run(&home, &["name=Grace"])
        .exits(3)
        .saying("--allow")
        .saying("deskhand routine grant job");
    assert_eq!(read(&home, "hello.txt").unwrap(), "Hello, Ada");

    let mut terminal = Terminal::start(&home, "routine run job --param name=Grace");
    assert!(
        terminal
            .wait_for("say why not: ")
            .contains("Let “job” do this whenever it runs?")
    );
    terminal.type_in("y\n");
    assert!(terminal.0.wait().unwrap().success());
    run(&home, &["name=Emmy"]).exits(0);
    assert_eq!(read(&home, "Emmy.txt").unwrap(), "Hello, Emmy");
    // They are the routine's alone, and a denial still wins.
    home.deskhand(&["call", "file_write", &writing("x", "x").to_string()])
        .exits(3);
    home.deskhand(&["routine", "run", "job", "--deny", "run(cp)"])
        .exits(3);

    put(&home, "private/kept", "mine");
    let granted = text(&home);
    write(
        &home,
        &granted
            .replace("rights = [", "rights = [\"write(~/private)\", ")
            .replace("path = \"hello.txt\"", "path = \"~/private/kept\""),
    );
    run(&home, &[]).exits(3);
    assert_eq!(read(&home, "../private/kept").unwrap(), "mine");
    home.deskhand(&["routine", "show", "job"])
        .saying("Needs:   Read and change");

    write(&home, &granted);
    home.deskhand(&["routine", "revoke", "job"]).exits(0);
    run(&home, &[]).exits(3);
    let history = home
        .deskhand(&["routine", "history", "job", "--json"])
        .json();
    let statuses: Vec<_> = history
        .as_array()
        .unwrap()
        .iter()
        .map(|run| run["status"].as_str().unwrap())
        .collect();
    assert_eq!(
        statuses,
        ["denied", "denied", "denied", "done", "done", "denied"]
    );

    // A new routine of the same name starts with nothing.
    grant(&home);
    home.deskhand(&["routine", "delete", "job"]).exits(0);
    write(&home, &granted);
    run(&home, &[]).exits(3);
}

#[test]
fn a_date_can_be_given_in_words_and_what_was_undone_is_left_out() {
    let home = home();
    let model =
        ScriptedModel::start([call("file_write", writing("wrong.txt", "no")), say("Done.")]);
    home.deskhand_run(&model, &["Make a note", "--auto"])
        .exits(0);
    home.deskhand(&["undo"]).exits(0);
    let (chat, player) = (
        home.latest_chat(),
        Player::default().call("file_write", writing("day.txt", "On 31.03.2026")),
    );
    record_with(
        &home,
        &["No, for 31.03.2026", "--auto", "--chat", &chat],
        player,
        &["day=31.03.2026"],
    );
    assert!(!text(&home).contains("wrong.txt"));
    grant(&home);

    run(&home, &["day=2027-01-05"]).exits(0);
    assert_eq!(read(&home, "day.txt").unwrap(), "On 05.01.2027");
    run(&home, &["day=end of last year"]).exits(0);
    assert!(read(&home, "day.txt").unwrap().starts_with("On 31.12.20"));
    run(&home, &["day=soon"])
        .exits(2)
        .saying("“soon” is not a date");
    run(&home, &["month=1"]).exits(2).saying("It takes: day");

    let saving =
        |more: &[&str]| home.deskhand(&[&["routine", "save", "--chat", &chat], more].concat());
    saving(&["job"]).exits(2).saying("already");
    saving(&["../job"]).exits(2).saying("cannot name a routine");
    saving(&["other", "--param", "day=Monday"])
        .exits(2)
        .saying("No step has the value “Monday”");
    home.deskhand(&["routine", "run", "nothing"])
        .exits(2)
        .saying("There are: job");
}

#[test]
fn a_mistake_in_the_file_is_named_before_anything_runs() {
    let home = home();
    let first = "[[steps]]\ntool = 'file_write'\nwith = { path = 'ran', content = 'x' }\n";
    for (rest, reason) in [
        ("[[steps]]\ntol = 'x'", "line 5"),
        (
            "[[steps]]\ntool = 'wait'\nwith.text = '{{ nothing }}'",
            "step 2: `nothing` is neither",
        ),
        (
            "[[steps]]\ntool = 'browser_click'\nwith.ref = 'e1'",
            "a ref lasts for one run",
        ),
        (
            "[params.key]\nsecret = 'k'\n[[steps]]\nmodel = '{{ key }}'",
            "can only be in `with`",
        ),
        ("[[steps]]\nmodel = 'Think'", "has a step for the model"),
    ] {
        write(&home, &format!("{first}{rest}"));
        home.deskhand(&["routine", "run", "job", "--auto"])
            .exits(1)
            .saying(reason);
        assert_eq!(read(&home, "ran"), None);
    }
    write(&home, &format!("version = 99\n{first}"));
    home.deskhand(&["routine", "list"]).exits(0).saying("job");
    run(&home, &[]).exits(1).saying("newer Deskhand");
}

#[test]
fn a_model_step_gives_its_answer_to_the_next() {
    let home = home();
    write(
        &home,
        "[params.mail]\n[[steps]]\nmodel = 'Is this urgent? {{ mail }}'\nas = 'verdict'\n[[steps]]\ntool = 'file_write'\nwith = { path = 'verdict', content = '{{ verdict }}' }",
    );
    let model = ScriptedModel::start([say("Very")]);
    let mut command = home.deskhand_command(&[
        "routine",
        "run",
        "job",
        "--auto",
        "--param",
        "mail=The roof leaks",
    ]);
    Ran::of(command.args(model.options())).exits(0);
    assert!(
        model
            .last_request()
            .user_texts()
            .concat()
            .contains("Is this urgent? The roof leaks")
    );
    assert_eq!(read(&home, "verdict").unwrap(), "Very");
}
