use deskhand_kit::{
    desktop::Desktop,
    model::{ScriptedModel, Seen, Step, call, calls, refuse, say},
};
use serde_json::{Value, json};

use super::of_type;
use crate::{home, put};

const TASK: &str = "Read every part, and never touch the archive.";

/// Thirty files of about a thousand tokens.
fn with_parts() -> Desktop {
    let home = home();
    for part in 0..30 {
        put(
            &home,
            &format!("Deskhand/{part}.txt"),
            format!("part {part} says so and so\n").repeat(170),
        );
    }
    home
}

fn read_part(part: usize) -> Step {
    call("file_read", json!({ "path": format!("{part}.txt") }))
}

/// Reads the parts one by one. A request without tools goes to `aside`.
fn reader(
    mut aside: impl FnMut(&Seen) -> Step + Send + 'static,
) -> impl FnMut(&Seen) -> Step + Send {
    let mut parts = 0..30;
    move |seen| match seen.tool_names().is_empty() {
        true => aside(seen),
        false => parts.next().map_or(say("Done."), read_part),
    }
}

fn overflow() -> Step {
    let error = json!({ "code": 400, "type": "exceed_context_size_error", "message": "the request exceeds the available context size" });
    refuse(400, json!({ "error": error }))
}

#[test]
fn the_first_request_is_small_whatever_the_user_has_installed() {
    let home = home();
    put(
        &home,
        "Deskhand/AGENTS.md",
        "Indent with tabs.\n".repeat(3000),
    );
    for number in 0..40 {
        let skill = format!(
            "---\ndescription: {}\n---\nDo it.",
            "A long story. ".repeat(30)
        );
        put(&home, &format!(".agents/skills/s{number}/SKILL.md"), skill);
    }
    home.deskhand(&["memory", "add", &"I like tea. ".repeat(80)])
        .exits(0);
    for (window, most) in [("8192", 8000), ("8000", 8000), ("4096", 6200)] {
        for agent in ["tool_calling", "code"] {
            let model = ScriptedModel::start([say("Hello.")]);
            home.deskhand_run(
                &model,
                &["Hi", "--context-window", window, "--agent", agent],
            )
            .exits(0);
            let seen = model.last_request();
            assert!(seen.size() <= most, "{window} {agent}: {}", seen.size());
            let all = seen.body.to_string();
            for needed in [
                "load_tools",
                "browser (",
                "file_read",
                "Indent with tabs",
                "Read the rest in AGENTS.md",
            ] {
                assert!(
                    all.contains(needed),
                    "{window} {agent}: no {needed} in {all}"
                );
            }
        }
    }
}

#[test]
fn a_roomy_window_starts_with_the_tools_that_the_task_is_likely_to_need() {
    let home = home();
    for (task, window, wanted) in [
        ("Order toner at https://shop.test/", "200000", [true, false]),
        ("Add March to “Budget.xlsx”.", "200000", [false, true]),
        ("Put our orders into the budget", "200000", [true, true]),
        ("Put our orders into the budget", "16000", [false, false]),
    ] {
        let model = ScriptedModel::start([say("Hello.")]);
        home.deskhand_run(&model, &[task, "--context-window", window])
            .exits(0);
        let all = model.last_request().body.to_string();
        let described = ["browser_table(", "sheet_edit("].map(|tool| all.contains(tool));
        assert_eq!(described, wanted, "{task} {window}");
        let is_declared = model
            .last_request()
            .tool_names()
            .contains(&"file_read".into());
        assert_eq!(is_declared, !task.contains("https"), "{task} {window}");
        assert!(is_declared || all.contains("file_read(path"), "{task}");
    }
}

#[test]
fn loading_tools_and_remembering_change_nothing_that_was_sent_before() {
    let home = home();
    let model = ScriptedModel::start([
        call("load_tools", json!({ "group": "system" })).thinking("I need more."),
        call(
            "use_tool",
            json!({ "name": "system_info", "arguments": { "category": "os" } }),
        ),
        call(
            "memory",
            json!({ "action": "remember", "text": "The user likes tea." }),
        ),
        say("Done."),
        say("Again."),
    ]);
    let run = |more: &[&str]| {
        let url = model.url();
        home.deskhand(
            &[
                &["run", "Go", "-m", "anthropic/scripted", "--base-url", &url],
                more,
            ]
            .concat(),
        )
        .exits(0)
    };
    run(&[]);
    run(&["--chat", &home.latest_chat()]);

    let requests = model.requests();
    assert!(!requests[0].tool_names().contains(&"system_info".into()));
    assert!(requests[1].last_result().contains("system_info(category?"));
    assert!(
        requests[2].last_result().contains("Debian"),
        "{}",
        requests[2].last_result()
    );
    for pair in requests.windows(2) {
        let (before, after) = (&pair[0].body, &pair[1].body);
        assert_eq!(
            (&before["tools"], &before["system"]),
            (&after["tools"], &after["system"])
        );
        let sent = before["messages"].as_array().unwrap();
        assert!(after["messages"].as_array().unwrap().starts_with(sent));
    }
    assert_eq!(of_type(&home, "call_started")[1]["tool"], "system_info");
}

#[test]
fn a_group_too_large_for_one_result_is_named_and_can_be_searched() {
    let home = home();
    let model = ScriptedModel::start([
        calls([
            ("load_tools", json!({ "group": "browser" })),
            (
                "load_tools",
                json!({ "group": "browser", "search": "upload" }),
            ),
            ("load_tools", json!({ "group": "browsr" })),
            ("use_tool", json!({ "arguments": {} })),
        ]),
        say("Done."),
    ]);
    home.deskhand_run(&model, &["Go", "--context-window", "8192"])
        .exits(0);
    let results = model.last_request().results();
    for (result, told) in results.iter().zip([
        "browser_eval",
        "browser_upload(",
        "The groups are: files",
        r#""name": "TOOL""#,
    ]) {
        assert!(
            result.contains(told) && !result.contains("read_output with"),
            "{result}"
        );
    }
}

#[test]
fn thirty_long_results_in_one_turn_never_overflow_a_small_window() {
    let home = with_parts();
    let model = ScriptedModel::by_rule(reader(|_| say("The parts so far all say so.")));
    model.then([call(
        "todo_write",
        json!({ "todos": [{ "content": "Read the parts", "status": "in_progress" }] }),
    )]);
    let flags = [
        TASK,
        "--context-window",
        "8000",
        "--instructions",
        "Speak Welsh.",
    ];
    assert_eq!(
        home.deskhand_run(&model, &flags)
            .exits(0)
            .saying("Summarised the earlier steps")
            .stdout,
        "Done.\n"
    );

    let (steps, summaries): (Vec<Seen>, Vec<Seen>) = model
        .requests()
        .into_iter()
        .partition(|seen| !seen.tool_names().is_empty());
    assert_eq!(steps.len(), 32);
    assert!(
        (2..=12).contains(&summaries.len()),
        "{} summaries",
        summaries.len()
    );
    for seen in steps.iter().chain(&summaries) {
        assert!(seen.size() <= 8000 * 3, "{}", seen.size());
        assert!(seen.user_texts()[0].contains(TASK));
    }
    for (part, seen) in steps[2..].iter().enumerate() {
        assert!(seen.last_result().contains(&format!("part {part} says")));
        assert!(seen.system().ends_with("Speak Welsh."));
    }
    let opening = &steps[31].user_texts()[0];
    assert!(
        opening.contains("all say so.") && opening.contains("[>] Read the parts"),
        "{opening}"
    );
    assert_eq!(of_type(&home, "call_finished").len(), 31);
    let fill = &of_type(&home, "assistant_message")[31]["context"];
    assert!(
        fill["window"] == 8000 && (2000..8000).contains(&fill["tokens"].as_u64().unwrap()),
        "{fill}"
    );

    // A later process starts from the same shortened history.
    home.deskhand_run(
        &model,
        &[
            "More",
            "--chat",
            &home.latest_chat(),
            "--context-window",
            "8000",
        ],
    )
    .exits(0);
    assert!(
        model.last_request().size() <= 8000 * 3
            && model.last_request().user_texts()[0].contains(TASK)
    );
}

#[test]
fn ollamas_window_is_set_and_kept_to() {
    let home = with_parts();
    put(
        &home,
        ".config/deskhand/settings.toml",
        "[providers.ollama]\ncontext_tokens = 4096\n",
    );
    let model = ScriptedModel::by_rule(reader(|_| say("So far so good.")))
        .as_ollama(&["completion", "tools"]);
    let url = model.url().replace("/v1", "");
    home.deskhand(&["run", TASK, "-m", "ollama/scripted", "--base-url", &url])
        .exits(0);
    for seen in model.requests() {
        assert_eq!(seen.body["options"]["num_ctx"], 4096);
        assert!(
            seen.size() <= 4096 * 3 && seen.user_texts()[0].contains(TASK),
            "{}",
            seen.size()
        );
    }
}

#[test]
fn old_pictures_go_before_anything_is_summarised() {
    let home = home();
    for number in 0..9 {
        let (size, path) = (
            format!("{}x9", number + 1),
            format!("{}/{number}.png", home.workspace().display()),
        );
        home.run("convert", &["-size", &size, "xc:red", &path]);
    }
    let look = |number| call("file_read", json!({ "path": format!("{number}.png") }));
    let model = ScriptedModel::start((0..9).map(look).chain([say("Done.")]));
    home.deskhand_run(
        &model,
        &["Look", "--context-window", "16000", "-t", "file_read"],
    )
    .exits(0);
    let pictures = |seen: &Seen| seen.body.to_string().matches("data:image").count();
    let counts: Vec<usize> = model.requests().iter().map(pictures).collect();
    assert_eq!(counts, [0, 1, 2, 3, 4, 5, 6, 7, 1, 2]);
    assert_eq!(of_type(&home, "compacted")[0]["summary"], Value::Null);
}

#[test]
fn an_unknown_window_is_found_from_the_providers_refusal_and_remembered() {
    let home = with_parts();
    let mut answer = reader(|_| say("So far so good."));
    let model = ScriptedModel::by_rule(move |seen| {
        if seen.size() > 14_000 {
            overflow()
        } else {
            answer(seen)
        }
    });
    assert_eq!(
        home.deskhand_run(&model, &[TASK]).exits(0).stdout,
        "Done.\n"
    );
    let refused = || {
        model
            .requests()
            .iter()
            .filter(|seen| seen.size() > 14_000)
            .count()
    };
    let at_first = refused();
    assert!((1..=4).contains(&at_first), "{at_first}");

    home.deskhand_run(&model, &["More", "--chat", &home.latest_chat()])
        .exits(0);
    assert_eq!(refused(), at_first);
}

#[test]
fn a_summary_that_fails_is_replaced_by_a_list_of_what_was_done() {
    let home = with_parts();
    let model = ScriptedModel::by_rule(reader(|_| {
        refuse(400, json!({ "error": { "message": "No." } }))
    }));
    home.deskhand_run(&model, &[TASK, "--context-window", "8000"])
        .exits(0);
    assert!(
        model.last_request().user_texts()[0].contains("- Read 20.txt"),
        "{:?}",
        model.last_request().user_texts()
    );
}

#[test]
fn one_step_with_too_many_results_is_paged() {
    let home = with_parts();
    let reads = (0..20).map(|part| ("file_read", json!({ "path": format!("{part}.txt") })));
    let model = ScriptedModel::by_rule(|seen| match seen.results().len() {
        20 => {
            let id = seen.last_result().split('"').nth(1).unwrap().to_owned();
            call("read_output", json!({ "id": id, "offset": 2000 }))
        }
        _ => say("Done."),
    });
    model.then([calls(reads)]);
    home.deskhand_run(&model, &[TASK, "--context-window", "8000"])
        .exits(0);
    assert!(model.requests().iter().all(|seen| seen.size() <= 8000 * 3));
    assert!(model.last_request().last_result().contains("part 19 says"));
}

#[test]
fn what_cannot_fit_is_said_and_not_sent() {
    let home = home();
    let model = ScriptedModel::by_rule(|_| overflow());
    let long = "word ".repeat(10_000);
    home.deskhand_run(&model, &[&long, "--context-window", "4096"])
        .exits(1)
        .saying("context holds 4096");
    assert_eq!(model.requests().len(), 0);
    home.deskhand_run(&model, &[&long])
        .exits(1)
        .saying("no longer fits");
    assert!(model.requests().len() <= 7);
}

#[test]
fn a_small_window_gets_the_tools_that_most_tasks_need() {
    let model = ScriptedModel::start([say("Hello.")]);
    home()
        .deskhand_run(&model, &["Hi", "--context-window", "8192"])
        .exits(0);
    let names = model.last_request().tool_names();
    assert_eq!(
        names[..8],
        [
            "load_tools",
            "use_tool",
            "read_output",
            "file_read",
            "shell",
            "file_write",
            "calculator",
            "file_edit"
        ]
    );
}

#[test]
fn a_message_that_was_too_long_does_not_end_the_chat() {
    for window in [&["--context-window", "8000"][..], &[]] {
        let home = home();
        let model = ScriptedModel::by_rule(|seen| {
            if seen.size() > 24_000 {
                overflow()
            } else {
                say("Hi.")
            }
        });
        home.deskhand_run(&model, &[&[&*"word ".repeat(12_000)], window].concat())
            .exits(1);
        home.deskhand_run(
            &model,
            &[&["Never mind.", "--chat", &home.latest_chat()], window].concat(),
        )
        .exits(0);
        let sent = model.last_request().user_texts().concat();
        assert!(
            sent.contains("read_output has all of it") && sent.ends_with("Never mind."),
            "{sent}"
        );
    }
}

#[test]
fn a_long_task_stays_whole_and_is_not_summarised_at_every_step() {
    let home = with_parts();
    put(
        &home,
        ".agents/skills/tidy/SKILL.md",
        "---\ndescription: Tidy\n---\nBe tidy.",
    );
    let task = format!("{0}NEVER_TOUCH_PROD {0}", "Some background. ".repeat(200));
    let model = ScriptedModel::by_rule(reader(|_| say(&"So far so good. ".repeat(100))));
    model.then([
        say("Shall I start?"),
        call("skill", json!({ "name": "tidy" })),
        super::script(
            "await tools.todo_write({todos: [{content: 'From a script', status: 'pending'}]}); 1",
        ),
    ]);
    home.deskhand_run(&model, &[&task, "--context-window", "8000"])
        .exits(0);
    home.deskhand_run(
        &model,
        &[
            "Yes",
            "--chat",
            &home.latest_chat(),
            "--context-window",
            "8000",
        ],
    )
    .exits(0);

    let (steps, summaries): (Vec<Seen>, Vec<Seen>) = model
        .requests()
        .into_iter()
        .partition(|seen| !seen.tool_names().is_empty());
    assert!(
        steps
            .iter()
            .all(|seen| seen.size() <= 8000 * 3 && seen.user_texts()[0].contains(&task))
    );
    assert!(
        (1..=15).contains(&summaries.len()),
        "{} summaries",
        summaries.len()
    );
    let opening = &model.last_request().user_texts()[0];
    assert!(
        opening.contains("[ ] From a script")
            && opening.contains("skills again if you still need them: tidy"),
        "{opening}"
    );
}
