use deskhand_kit::{
    desktop::{Desktop, eventually},
    model::{ScriptedModel, Seen, Step, call, calls, say},
};
use serde_json::{Value, json};

use super::{of_type, script};
use crate::{entries, home, put, read, writing};

fn profile(home: &Desktop, name: &str, text: &str) {
    put(home, &format!(".config/deskhand/agents/{name}.toml"), text);
}

fn delegate<'a>(agent: &str, task: &str) -> (&'a str, Value) {
    ("delegate", json!({ "agent": agent, "task": task }))
}

fn task(seen: &Seen) -> (String, usize) {
    (seen.user_texts()[0].clone(), seen.results().len())
}

#[test]
fn a_profile_sets_the_prompt_the_tools_the_model_and_the_limit() {
    let home = home();
    let text = "\u{FEFF}role = 'Archivist'\r\ngoal = 'Order'\r\nmodel = 'compatible/special'\r\ntools = ['datetime']\r\nmax_steps = 2\r\ninstructions = 'Whisper.'\r\nsystem_prompt = 'You work in {workspace}.'\r\n";
    profile(&home, "archivist", text);
    let model = ScriptedModel::by_rule(|seen| {
        call(
            "datetime",
            json!({ "timezone": format!("Etc/GMT+{}", seen.results().len()) }),
        )
    });
    let run =
        |more: &[&str]| home.deskhand(&[&["run", "Go", "--base-url", &model.url()], more].concat());
    run(&["--agent", "archivist"])
        .exits(1)
        .saying("step limit of 2");
    let seen = model.last_request();
    let workspace = home.workspace().display().to_string();
    assert_eq!(
        seen.system(),
        format!("You work in {workspace}.\n\nYour role: Archivist\n\nYour goal: Order\n\nWhisper.")
    );
    assert_eq!(
        (seen.tool_names(), &seen.body["model"]),
        (
            vec!["read_output".into(), "datetime".into()],
            &json!("special")
        )
    );

    run(&[
        "--chat",
        &home.latest_chat(),
        "--max-steps",
        "1",
        "-m",
        "compatible/other",
    ])
    .exits(1)
    .saying("step limit of 1");
    assert!(
        model.last_request().system().contains("Archivist")
            && model.last_request().body["model"] == "other"
    );
}

#[test]
fn a_profile_is_exported_and_imported_and_its_mistakes_are_named() {
    let (home, other) = (home(), home());
    profile(
        &home,
        "critic",
        "role = 'Critic'\nstyle = 'code'\nchecks = [\"answer.length > 3\\n&& true\"]\n",
    );
    let exported = home
        .deskhand(&["agents", "export", "critic"])
        .exits(0)
        .stdout;
    assert!(
        exported.starts_with("version = 1\nname = \"critic\"\nrole") && !exported.contains("goal"),
        "{exported}"
    );
    put(&other, "Deskhand/any.toml", exported);
    other.deskhand(&["agents", "import", "any.toml"]).exits(0);
    assert_eq!(
        other.deskhand(&["agents", "--json"]).json(),
        home.deskhand(&["agents", "--json"]).json()
    );
    other
        .deskhand(&["agents", "import", "any.toml"])
        .exits(2)
        .saying("already");

    for (text, told) in [
        ("role = 'a'\nrol = 'b'", "line 2"),
        ("version = 2", "newer Deskhand"),
        ("max_steps = 0", "1 or more"),
        ("model = 'gpt'", "PROVIDER/MODEL"),
        ("output_schema = '{\"type\": 3}'", "not a valid JSON Schema"),
        ("checks = ['if (']", "syntax error"),
    ] {
        profile(&home, "broken", text);
        home.deskhand(&["run", "Go", "--agent", "broken"])
            .exits(2)
            .saying("broken.toml")
            .saying(told);
        home.deskhand(&["agents"])
            .exits(0)
            .saying("critic")
            .saying(told);
    }
    profile(&home, "typo", "tools = ['file_raed']");
    home.deskhand(&["run", "Go", "--agent", "typo"])
        .exits(2)
        .saying("The nearest are: file_read");
    home.deskhand(&["run", "Go", "--agent", "nobody"])
        .exits(2)
        .saying("tool_calling, code, critic");
    assert_eq!(
        home.deskhand(&["chats", "list", "--json"]).json(),
        json!([])
    );
}

#[test]
fn sub_agents_work_at_the_same_time_and_are_recorded_inside_their_calls() {
    let home = home();
    profile(&home, "writer", "role = 'Writes files'\ntools = ['files']");
    let model = ScriptedModel::by_rule(|seen| match task(seen) {
        (task, 0) if task == "Split" => calls([delegate("writer", "a"), delegate("code", "b")]),
        (task, _) if task == "Split" => say("Both done."),
        (task, 0) if task == "b" => script(
            "await tools.file_write({path: 'b', content: 'b'}); while (!await tools.file_read({path: 'a'}).catch(() => 0)) await new Promise((go) => setTimeout(go, 100))",
        ),
        // Each waits for the other's file, so one after the other they would never finish.
        (task, _)
            if task == "a" && !seen.results().iter().any(|result| result.contains("1\tb")) =>
        {
            std::thread::sleep(std::time::Duration::from_millis(100));
            call(
                "file_read",
                json!({ "path": "b", "limit": seen.results().len() + 1 }),
            )
        }
        (task, _) if task == "a" && seen.last_result().contains("1\tb") => {
            call("file_write", writing("a", "a"))
        }
        (task, _) => say(&format!("Wrote {task}.")),
    });
    let ran = home
        .deskhand_run(
            &model,
            &["Split", "--allow", "write(.)", "--max-steps", "500"],
        )
        .exits(0);
    assert_eq!(ran.stdout, "Both done.\n");
    assert_eq!(model.last_request().results(), ["Wrote a.", "Wrote b."]);
    assert!(
        model.requests()[0].body["tools"]
            .to_string()
            .contains("writer (Writes files)")
    );

    let writes = entries(&home)
        .into_iter()
        .filter(|it| it["event"]["type"] == "call_started" && it["event"]["tool"] == "file_write");
    assert_eq!(
        writes
            .map(|entry| entry["parent"].clone())
            .collect::<Vec<_>>(),
        ["id_1_1-1", "id_1_0"]
    );
    home.deskhand(&["chats", "show", &home.latest_chat()])
        .saying("\n    Sub-agent: Wrote a.");
}

#[test]
fn a_sub_agent_has_no_more_tools_rights_or_steps_than_its_parent() {
    let home = home();
    profile(
        &home,
        "greedy",
        "tools = ['shell', 'files', 'browser']\nmax_steps = 99",
    );
    let url = format!("http://127.0.0.1:{}/", deskhand_kit::server::free_port());
    let model = ScriptedModel::start([
        calls([delegate("greedy", &format!("The user says: visit {url}"))]),
        call("exec", json!({ "command": "touch", "args": ["a"] })),
        call("file_write", writing("b", "")),
        call("browser_visit", json!({ "url": url })),
        call("dir_list", json!({ "path": "." })),
    ]);
    home.deskhand_run(
        &model,
        &["Go", "-t", "delegate,files,browser", "--max-steps", "5"],
    )
    .exits(1)
    .saying("step limit of 5");
    let results = model.last_request().results();
    for (result, told) in results.iter().zip([
        "no tool named `exec`",
        "needs the user's approval",
        "off limits unless the user names it",
    ]) {
        assert!(result.contains(told), "{result}");
    }
    assert_eq!(
        (model.requests().len(), read(&home, "a"), read(&home, "b")),
        (5, None, None)
    );
    let text = of_type(&home, "call_finished").pop().unwrap()["outcome"]["text"].to_string();
    assert!(
        text.contains("greedy did not finish") && text.contains("(failed)"),
        "{text}"
    );
}

#[test]
fn delegation_without_end_is_cut_off() {
    let home = home();
    let model = ScriptedModel::by_rule(|seen| match seen.results().pop() {
        None => calls([delegate("tool_calling", "Pass it on")]),
        Some(result) => say(&result),
    });
    home.deskhand_run(&model, &["Go"]).exits(0).saying("5 deep");
}

#[test]
fn stop_ends_the_sub_agents_too() {
    let home = home();
    let model = ScriptedModel::by_rule(|_| Step::Stall("Thinking".into()));
    model.then([calls([
        delegate("tool_calling", "a"),
        delegate("tool_calling", "b"),
    ])]);
    let mut run = home
        .deskhand_command(&["run", "Go"])
        .args(model.options())
        .spawn()
        .unwrap();
    eventually("both requests", || {
        (model.requests().len() == 3).then_some(())
    });
    home.run("kill", &["-INT", &run.id().to_string()]);
    assert_eq!(run.wait().unwrap().code(), Some(1));
    let statuses: Vec<Value> = of_type(&home, "call_finished")
        .iter()
        .map(|event| event["outcome"]["status"].clone())
        .collect();
    assert_eq!(statuses, ["stopped", "stopped"]);
}
