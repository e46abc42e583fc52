use std::{fs, process::Stdio};

use deskhand_kit::{
    desktop::eventually,
    model::{ScriptedModel, call, say},
};
use serde_json::{Value, json};

use super::{of_type, run_script, script};
use crate::{entries, home, put, read, terminal::Terminal};

#[test]
fn the_code_agent_computes_the_118th_fibonacci_number_exactly() {
    let home = home();
    let model = ScriptedModel::start([
        call("calculator", json!({ "expression": "1" })),
        script("let [a, b] = [0n, 1n];\nfor (let i = 0; i < 118; i++) [a, b] = [b, a + b];\na"),
        script("Number(a)"),
        say("Done."),
    ]);
    home.deskhand_run(&model, &["Fibonacci 118", "--agent", "code"])
        .exits(0);
    let seen = model.last_request();
    assert_eq!(seen.tool_names(), ["run_script"]);
    assert!(seen.system().contains("file_read(path"));
    let results = seen.results();
    assert!(results[0].contains("only through run_script"));
    assert_eq!(results[1], "2046711111473984623691759");
    assert!(results[2].contains("Rounded"));
}

#[test]
fn an_endless_loop_and_a_memory_hog_end_with_an_error_and_the_chat_goes_on() {
    let home = home();
    let hostile = [
        (
            "console.log('begun'); try { for (;;); } finally { for (;;); }",
            "begun\nThe script was ended at its time limit of 30 s",
        ),
        (
            "const all = []; for (;;) all.push(new Uint8Array(1 << 24))",
            "memory limit of 256 MiB",
        ),
        (
            "let text = 'x'; for (;;) text += text",
            "memory limit of 256 MiB",
        ),
        ("function deeper() { deeper() } deeper()", "stack"),
        (
            "for (;;) console.log('x'.repeat(9999))",
            "logged more than 4 MiB",
        ),
        (
            "await Promise.all(Array.from({length: 1001}, () => tools.datetime()))",
            "1000 tool calls",
        ),
        ("await new Promise(() => {})", "nothing will settle"),
    ];
    let steps = hostile.iter().map(|(code, _)| script(code));
    let model = ScriptedModel::start(
        [script("const kept = 42")]
            .into_iter()
            .chain(steps)
            .chain([script("kept"), say("Done.")]),
    );
    home.deskhand_run(&model, &["Go", "--agent", "code"])
        .exits(0);
    let results = model.last_request().results();
    for ((code, told), result) in hostile.iter().zip(&results[1..]) {
        assert!(
            result.contains(told),
            "{code}: {}",
            &result[result.len().saturating_sub(300)..]
        );
    }
    assert_eq!(results.last().unwrap(), "42");
}

#[test]
fn a_script_reaches_nothing_but_the_tools() {
    let home = home();
    let reach = "['require', 'process', 'fetch', 'std', 'os', 'Deno', 'XMLHttpRequest', 'log'].filter((name) => name in globalThis)";
    assert_eq!(run_script(&home, reach, &[]).exits(0).stdout, "[]\n");
    run_script(&home, "await import('os')", &[]).exits(1);
    run_script(&home, "\nrequire('fs')", &[])
        .exits(1)
        .saying("(line 2). A script reaches nothing but `tools`");
}

#[test]
fn a_script_orders_times_by_the_clock() {
    let home = home();
    let times = "const all = ['10:15', '1:50 PM', '9:05'];";
    for (code, shown) in [
        ("all.sort().join()", "9:05,10:15,1:50 PM"),
        (
            "all.toSorted((a, b) => b.localeCompare(a)).join()",
            "1:50 PM,10:15,9:05",
        ),
        ("all.reduce((a, b) => (a < b ? a : b))", "9:05"),
        (
            "all.filter((it) => it>='09:05' && it <= '13:00').join()",
            "10:15,9:05",
        ),
        ("'31/03/2026' < '02/04/2026'", "true"),
        (
            "'2026-10-25T02:40:00+02:00' < '2026-10-25T02:10:00+01:00'",
            "true",
        ),
        (
            "const [a, b] = [9, '10']; [a < b, 'b1' > 'a2', ['b', 'B', 10, 9].sort()].join()",
            "true,true,9,10,B,b",
        ),
        (
            "new Function(`return ${(a, b) => a < b}`.replaceAll('$', '#'))()(1, 2)",
            "true",
        ),
    ] {
        let ran = run_script(&home, &format!("{times} {code}"), &[]);
        assert_eq!(ran.exits(0).stdout.trim(), shown, "{code}");
    }
    for code in ["'03/04/2026' < '04/03/2026'", "['March', 'April'].sort()"] {
        run_script(&home, code, &[])
            .exits(1)
            .saying("compared as text");
    }
}

#[test]
fn a_script_orders_figures_by_their_value() {
    let home = home();
    let ascending = [
        "['-12', '-3', '9.5', '900', '1000']",
        "['1.234', '2.5', 10, '11']",
        "['$90', 900, '$1,200', '$1,200.50']",
        "['800,00 €', '1.234,50 €', 5000]",
        "['9%', '12%']",
        "['12 Oak', '3 Elm']",
        "['9007199254740992', '9007199254740993']",
    ];
    let holds = "(all) => all.every((a, at) => all.slice(at + 1).every((b) => a < b && b >= a && !(a > b))) && all.toReversed().sort().join() === all.join()";
    let code = format!("[{}].map({holds}).join()", ascending.join(","));
    let ran = run_script(&home, &code, &[]);
    assert_eq!(ran.exits(0).stdout.trim(), ["true"; 7].join(","));
    let literals = "['$1,200' > 1000, '5.0' >= '5', '5.0' > '5', 'none' > 0, 0 < null].join()";
    let ran = run_script(&home, literals, &[]);
    assert_eq!(ran.exits(0).stdout.trim(), "true,true,false,false,false");
    for (code, why) in [
        ("'1,200' > '900'", "decimal"),
        ("'900 g' > '2 kg'", "units differ"),
        ("'900 MB' > '2 GB'", "units differ"),
        ("['$5', '€4'].sort()", "units differ"),
        ("'12%' > 0.2", "units differ"),
        ("'$1.2M' > '$900'", "shortens"),
    ] {
        run_script(&home, code, &[]).exits(1).saying(why);
    }
}

#[test]
fn scripts_behave_as_in_a_console() {
    let home = home();
    let cases = [
        (
            "const a = 1, {b} = {b: 2}; let c; class K { m() { return 3 } }",
            "The script logged nothing, and ended without a value.",
        ),
        (
            "const a = 10; let c = 5; class K { m() { return 4 } } a + b + new K().m()",
            "16",
        ),
        ("let c; typeof c", "undefined"),
        (
            "async function f() { return 7 }\nif (a) return await f()\nelse return 0",
            "7",
        ),
        (
            "const n = 2\nreturn { n, f: await f() } // done",
            r#"{"n": 2, "f": 7}"#,
        ),
        (
            "for (const x of [1, 2]) { try { if (x > 1) return x } finally { console.log('x', x) } }",
            "x 1\nx 2\n2",
        ),
        ("```js\n'const return'\n```", "const return"),
        ("f()", "7"),
        (
            "await new Promise((go) => setTimeout(go, 20, 'late'))",
            "late",
        ),
        (
            "const o = {m: new Map([[1, 2n]])}; o.o = o; o",
            r#"{"m": {1: 2}, "o": [circular]}"#,
        ),
        ("'\\ud800'", "\u{FFFD}"),
        ("throw 'no'", "no"),
        (
            "[1].forEach(async () => { await 0; throw 'lost' }); 'all done'",
            "lost",
        ),
        (
            "const late = Promise.reject(1); await 0; await late.catch(() => 'caught')",
            "caught",
        ),
    ];
    let model = ScriptedModel::start(
        cases
            .iter()
            .map(|(code, _)| script(code))
            .chain([script("1 +* 2"), say("Done.")]),
    );
    home.deskhand_run(&model, &["Go"]).exits(0);
    let mut results = model.last_request().results();
    assert!(results.pop().unwrap().starts_with("SyntaxError"));
    assert_eq!(results, cases.map(|(_, result)| result));
}

#[test]
fn variables_outlast_the_process_and_stay_in_their_chat() {
    let home = home();
    let first = "const big = 2n ** 70n, seen = new Set([new Date(0)]), twice = (x) => 2 * x, sum = await tools.calculator({expression: '6*7'}); class P {} const p = new P()";
    let model = ScriptedModel::start([script(first), say("Done.")]);
    home.deskhand_run(&model, &["Go"]).exits(0);
    model.then([
        script("[big, seen, twice(4), sum.text]"),
        say("Done."),
        script("typeof big"),
        say("Done."),
    ]);
    home.deskhand_run(&model, &["On", "--chat", &home.latest_chat()])
        .exits(0);
    assert_eq!(
        model.last_request().last_result(),
        "[These variables could not be kept: p.]\n[1180591620717411303424, [1970-01-01T00:00:00.000Z], 8, \"42\"]"
    );
    home.deskhand_run(&model, &["Another"]).exits(0);
    assert_eq!(model.last_request().last_result(), "undefined");
}

#[test]
fn each_call_inside_passes_the_gate_has_its_own_record_and_is_undone() {
    let home = home();
    put(&home, "Deskhand/in/a.txt", "one");
    let code = "await tools.file_write({path: 'in/b.txt', content: (await tools.file_read({path: 'in/a.txt'})).text});
        try { await tools.file_write({path: 'out.txt', content: 'x'}) } catch (error) { console.log(error.kind) }
        await tools.exec({command: 'true'})";
    let model = ScriptedModel::start([script(code), say("Done.")]);
    home.deskhand_run(
        &model,
        &[
            "Go",
            "--agent",
            "code",
            "-t",
            "files",
            "--allow",
            "write(in)",
        ],
    )
    .exits(0)
    .saying("\n  ✗ ");
    let results = model.last_request().results();
    assert!(
        results.len() == 1
            && results[0].starts_with("denied\nToolError: exec: There is no tool named"),
        "{results:?}"
    );
    assert!(read(&home, "in/b.txt").unwrap().contains("one") && read(&home, "out.txt").is_none());

    let finished = entries(&home)
        .into_iter()
        .filter(|entry| entry["event"]["type"] == "call_finished");
    let finished: Vec<Value> = finished
        .map(|it| {
            json!([
                it["parent"],
                it["event"]["tool"],
                it["event"]["outcome"]["status"]
            ])
        })
        .collect();
    assert_eq!(
        json!(finished),
        json!([
            ["id_1_0", "file_read", "ok"],
            ["id_1_0", "file_write", "ok"],
            ["id_1_0", "file_write", "denied"],
            ["id_1_0", "exec", "failed"],
            [null, "run_script", "failed"]
        ])
    );
    home.deskhand(&["undo"]).exits(0);
    assert_eq!(read(&home, "in/b.txt"), None);
}

#[test]
fn calls_made_together_share_a_question_and_a_denial_is_not_asked_again() {
    let home = home();
    let model = ScriptedModel::start([
        script(
            "await Promise.all(['a', 'b'].map((path) => tools.file_write({path, content: ''})))",
        ),
        script(
            "for (const path of 'cdefg') await tools.file_write({path, content: ''}).catch(() => {})",
        ),
        say("Done."),
    ]);
    let mut terminal = Terminal::start(&home, &format!("run Go {}", model.options().join(" ")));
    assert!(
        terminal
            .wait_for("say why not: ")
            .contains("Take these 2 actions?")
    );
    terminal.type_in("y\n");
    terminal.wait_for("say why not: ");
    terminal.type_in("n\n");
    assert!(!terminal.wait_for("Done.").contains("Allow?"));
    assert_eq!(fs::read_dir(home.workspace()).unwrap().count(), 2);
}

#[test]
fn after_a_crash_no_worker_is_left_and_the_calls_inside_have_a_result() {
    let home = home();
    let model = ScriptedModel::start([
        script("await tools.shell({command: 'touch begun; sleep 600'})"),
        say("Done."),
    ]);
    let mut command = home.deskhand_command(&["run", "Go", "--auto"]);
    let mut run = command
        .args(model.options())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the command", || read(&home, "begun"));
    let workers = || {
        let is_ours = |process: &fs::DirEntry| {
            let read = |name| {
                String::from_utf8_lossy(&fs::read(process.path().join(name)).unwrap_or_default())
                    .into_owned()
            };
            read("cmdline").contains("--run-scripts")
                && read("environ").contains(home.home().to_str().unwrap())
        };
        fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter(is_ours)
            .count()
    };
    assert_eq!(workers(), 1);
    run.kill().unwrap();
    run.wait().unwrap();
    eventually("the worker to end", || (workers() == 0).then_some(()));

    eventually("the chat to be free", || {
        (home
            .deskhand_run(&model, &["--chat", &home.latest_chat()])
            .status
            == 0)
            .then_some(())
    });
    let statuses: Vec<Value> = of_type(&home, "call_finished")
        .iter()
        .map(|event| event["outcome"]["status"].clone())
        .collect();
    assert_eq!(statuses, ["unknown", "unknown"]);
}
