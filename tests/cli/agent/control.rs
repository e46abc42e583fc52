use deskhand_kit::{
    desktop::eventually,
    model::{ScriptedModel, call, say},
};
use serde_json::json;

use super::of_type;
use crate::{home, put, read, terminal::Terminal, writing};

/// Runs until the test makes the file `go`.
fn waiting() -> deskhand_kit::model::Step {
    call(
        "shell",
        json!({ "command": "touch begun; until [ -e go ]; do sleep 0.05; done" }),
    )
}

#[test]
fn it_plans_first_and_again_every_so_many_steps() {
    let home = home();
    let (mut steps, mut plans) = (0, 0);
    let model = ScriptedModel::by_rule(move |seen| {
        if seen.tool_names().is_empty() {
            plans += 1;
            return say(&format!("Plan {plans}."));
        }
        steps += 1;
        if steps < 5 {
            call(
                "calculator",
                json!({ "expression": format!("{steps}00+1") }),
            )
        } else {
            say("Done.")
        }
    });
    put(
        &home,
        "Deskhand/planner.toml",
        "planning_prompt = 'Think it over.'",
    );
    let ran = home
        .deskhand_run(
            &model,
            &[
                "Count",
                "--planning-interval",
                "2",
                "--agent",
                "planner.toml",
            ],
        )
        .exits(0);
    assert_eq!(ran.saying("Plan:\n  Plan 3.").stdout, "Done.\n");
    let requests = model.requests();
    let planning: Vec<bool> = requests
        .iter()
        .map(|seen| seen.tool_names().is_empty())
        .collect();
    assert_eq!(
        planning,
        [true, false, false, true, false, false, true, false]
    );
    let asked = &requests[3].user_texts()[0];
    assert!(
        asked.contains("Count")
            && asked.contains("Result: 201")
            && asked.ends_with("Think it over."),
        "{asked}"
    );
    assert!(requests[4].user_texts()[1].contains("Plan 2."));
}

#[test]
fn a_round_of_calls_with_the_same_results_is_a_loop_and_one_that_gets_on_is_not() {
    let home = home();
    let round = |step: usize, code: &str| match step % 2 {
        0 => call("calculator", json!({ "expression": "1" })),
        _ => super::script(code),
    };
    let model = ScriptedModel::by_rule(move |seen| round(seen.results().len(), "1"));
    home.deskhand_run(&model, &["Go"])
        .exits(1)
        .saying("kept making the same call");
    assert_eq!(model.requests().len(), 10);

    let counting = (0..14).map(|step| round(step, "var n = (n ?? 0) + 1; n"));
    home.deskhand_run(
        &ScriptedModel::start(counting.chain([say("Done.")])),
        &["Go"],
    )
    .exits(0);
}

#[test]
fn a_question_is_answered_at_a_terminal_and_never_waits_without_one() {
    let home = home();
    let ask = || {
        call(
            "ask_user",
            json!({ "question": "Which?", "options": ["Tea", "Coffee"] }),
        )
    };
    let model = ScriptedModel::start([ask(), ask(), say("Done.")]);
    let mut terminal = Terminal::start(&home, &format!("run Go {}", model.options().join(" ")));
    for answer in ["2\n", "Water\n"] {
        assert!(terminal.wait_for("your own answer: ").contains("2. Coffee"));
        terminal.type_in(answer);
    }
    terminal.wait_for("Done.");
    assert_eq!(
        model.last_request().results(),
        ["The user answered: Coffee", "The user answered: Water"]
    );

    model.then([ask(), say("Done.")]);
    home.deskhand_run(&model, &["Go"]).exits(0);
    assert!(
        model
            .last_request()
            .last_result()
            .contains("Nobody is there")
    );
}

#[test]
fn a_message_typed_during_a_turn_steers_its_next_step() {
    let home = home();
    let model = ScriptedModel::start([waiting(), say("Done.")]);
    let mut terminal = Terminal::start(
        &home,
        &format!("run -i Go --auto {}", model.options().join(" ")),
    );
    eventually("the command", || read(&home, "begun"));
    terminal.type_in("Use blue\n");
    terminal.wait_for("The next step reads it.");
    put(&home, "Deskhand/go", "");
    terminal.wait_for("Done.");
    assert_eq!(model.last_request().user_texts(), ["Go", "Use blue"]);
    assert_eq!(
        (model.requests().len(), of_type(&home, "user_message").len()),
        (2, 1)
    );
}

#[test]
fn a_paused_turn_does_nothing_until_it_is_given_a_step() {
    let home = home();
    let write = |path: &str| call("file_write", writing(path, ""));
    let model = ScriptedModel::start([waiting(), write("a"), write("b"), write("c"), say("Done.")]);
    let mut terminal = Terminal::start(
        &home,
        &format!("run -i Go --auto {}", model.options().join(" ")),
    );
    eventually("the command", || read(&home, "begun"));
    terminal.type_in("/pause\n");
    terminal.wait_for("Pausing.");
    put(&home, "Deskhand/go", "");
    let written = || {
        ["a", "b", "c"]
            .iter()
            .filter(|path| read(&home, path).is_some())
            .count()
    };
    for (steps, line) in ["/step\n", "/step\n", "/go\n"].into_iter().enumerate() {
        terminal.wait_for("/go goes on.");
        assert_eq!((written(), model.requests().len()), (steps, steps + 1));
        terminal.type_in(line);
    }
    terminal.wait_for("Done.");
    assert_eq!(written(), 3);
}

#[test]
fn a_script_is_paused_between_its_calls_and_a_message_ends_it() {
    let home = home();
    let code = "await tools.shell({command: 'touch begun; until [ -e go ]; do sleep 0.05; done'});
        for (const path of 'abc') await tools.file_write({path, content: ''})";
    let model = ScriptedModel::start([super::script(code), say("Done.")]);
    let mut terminal = Terminal::start(
        &home,
        &format!("run -i Go --auto {}", model.options().join(" ")),
    );
    eventually("the command", || read(&home, "begun"));
    terminal.type_in("/pause\n");
    terminal.wait_for("Pausing.");
    put(&home, "Deskhand/go", "");
    terminal.wait_for("/go goes on.");
    terminal.type_in("/step\n");
    terminal.wait_for("/go goes on.");
    terminal.type_in("Enough\n/go\n");
    terminal.wait_for("Done.");
    assert_eq!(
        ["a", "b"].map(|path| read(&home, path).is_some()),
        [true, false]
    );
    assert_eq!(model.last_request().user_texts(), ["Go", "Enough"]);
}
