use deskhand_protocol::{Live, Status, View};
use deskhand_tool::limits;
use serde_json::json;

use crate::desk::{Desk, Sleeper, assert_says, eventually, printed};

fn live(desk: &Desk) -> Vec<String> {
    let chunk = |live| match live {
        Live::Terminal { chunk, .. } => Some(chunk),
        _ => None,
    };
    desk.shown().into_iter().filter_map(chunk).collect()
}

#[tokio::test]
async fn exec_passes_its_arguments_untouched() {
    let desk = Desk::new().await;
    let call = json!({ "command": "printf", "args": ["%s|", "a b", "$HOME; touch x", "*", ""] });
    assert_eq!(
        printed(&desk.ok("exec", call).await),
        "a b|$HOME; touch x|*||"
    );
    assert_says(
        &desk.last_dialog(),
        "printf '%s|' 'a b' '$HOME; touch x' '*' ''",
    );
}

#[tokio::test]
async fn a_failure_has_both_streams_in_order_and_its_status() {
    let command = "echo one; echo two >&2; echo three; exit 3";
    let outcome = Desk::new().await.sh(command).await;
    assert_eq!(outcome.status, Status::Failed);
    assert_eq!(outcome.text, "one\ntwo\nthree\n[exit 3]");
    let card = View::Terminal {
        command: command.into(),
        output: "one\ntwo\nthree\n".into(),
        status: "exit 3".into(),
        succeeded: false,
        sandboxed: true,
    };
    assert_eq!(outcome.view, Some(card));
    let crashed = Desk::without_sandbox().sh("kill -SEGV $$").await;
    assert_says(&crashed.text, "SIGSEGV");
}

#[tokio::test]
async fn bad_calls_say_what_to_do() {
    let desk = Desk::new().await;
    desk.write("notes.txt", "");
    for (tool, call, advice) in [
        ("exec", json!({ "command": "ls -la" }), "`args`"),
        ("exec", json!({ "command": "no-such" }), "Looked in"),
        ("exec", json!({ "command": "./notes.txt" }), "executable"),
        ("exec", json!({ "command": "ls", "args": ["\0"] }), "NUL"),
        ("shell", json!({ "command": " " }), "empty"),
        (
            "shell",
            json!({ "command": "ls", "timeout": 60000 }),
            "600 at most",
        ),
        (
            "shell",
            json!({ "command": "ls", "timeout": -1 }),
            "negative",
        ),
        (
            "shell",
            json!({ "command": "ls", "netwrok": true }),
            "no parameter",
        ),
        (
            "shell",
            json!({ "command": "ls", "write": ["~/absent"] }),
            "does not exist",
        ),
        (
            "shell",
            json!({ "command": "ls", "read": ["/tmp"] }),
            "a folder in it",
        ),
        ("eval", json!({ "language": "perl", "code": "1" }), "python"),
        ("process_kill", json!({ "id": 7 }), "process_list"),
    ] {
        let outcome = desk.call(tool, call).await;
        assert_eq!(outcome.status, Status::Failed);
        assert_says(&outcome.text, advice);
    }
    assert!(desk.questions().is_empty());
    assert_says(
        &desk.refused("\nno-such-program").await,
        "command not found",
    );
    assert_says(&desk.refused("echo 'open").await, "unexpected EOF");
}

#[tokio::test]
async fn the_shell_keeps_its_folder_and_variables_within_a_chat() {
    let mut desk = Desk::new().await;
    let set = "mkdir 'a b' && cd 'a b'; export A='x\n\"y\"'; B=2; C=(1 2); unset TERM
        f() { echo f$1; }; alias g='echo g'; set -eu; exit 4";
    desk.refused(set).await;
    let show = "basename \"$PWD\"; printenv A; echo $B ${C[1]}; printenv TERM; f 1\ng";
    for _ in 0..2 {
        assert_eq!(desk.printed(show).await, "a b\nx\n\"y\"\n2 2\nf1\ng");
    }
    desk.sh_with("cd /; sleep 100", json!({ "timeout": 0.2 }))
        .await;
    assert!(desk.printed("pwd").await.ends_with("a b"));
    desk.rig.session.chat = "another".into();
    assert_eq!(desk.printed("basename $PWD $A").await, "work");
}

#[tokio::test]
async fn a_command_never_runs_in_another_folder_than_the_one_meant() {
    let desk = Desk::new().await;
    desk.write("keep", "");
    desk.printed("mkdir build; cd build").await;
    std::fs::remove_dir(desk.workspace().join("build")).unwrap();
    assert_says(&desk.sh("rm -f *").await.text, "Nothing was run");
    assert_eq!(desk.printed("ls").await, "keep");
    desk.printed("mkdir /tmp/own; cd /tmp/own; cp /bin/echo .")
        .await;
    assert_eq!(desk.printed("./echo found").await, "found");
}

#[tokio::test]
async fn eval_runs_each_language() {
    let desk = Desk::new().await;
    for (language, code) in [
        (
            "python",
            "import sys\nprint('é', 6 * 7)\nprint(len(sys.stdin.read()), file=sys.stderr)",
        ),
        (
            "ruby",
            "puts \"é #{6 * 7}\"\nwarn $stdin.read.size if __FILE__ == $0",
        ),
        ("shell", "cd /; echo é $((6 * 7))\nwc -c"),
    ] {
        let outcome = desk
            .ok("eval", json!({ "language": language, "code": code }))
            .await;
        assert_eq!(printed(&outcome), "é 42\n0");
        assert_says(&desk.last_dialog(), code);
    }
    assert!(desk.printed("pwd").await.ends_with("work"));
    let long = format!("x = '{}'\n1 / 0", "x".repeat(300_000));
    let outcome = desk
        .call("eval", json!({ "language": "python", "code": long }))
        .await;
    assert_says(&outcome.text, "line 2");
    assert_says(&outcome.text, "ZeroDivisionError");
}

#[tokio::test]
async fn a_command_that_waits_for_input_gets_none() {
    let desk = Desk::new().await;
    assert_eq!(
        desk.printed("cat; read name || echo nobody").await,
        "nobody"
    );
    assert_says(&desk.refused("read name < /dev/tty").await, "/dev/tty");
}

#[tokio::test]
async fn a_child_that_holds_the_pipe_does_not_hold_the_call() {
    for desk in [Desk::new().await, Desk::without_sandbox()] {
        let sleeper = Sleeper::new();
        let outcome = desk
            .sh(&format!("setsid sleep {} & echo done; exit 5", sleeper.0))
            .await;
        assert_says(
            &outcome.text,
            "done\n[exit 5]\n[Whatever it left running was ended.",
        );
        assert_eq!(sleeper.count(), 0);
    }
}

#[tokio::test]
async fn a_flood_times_out_and_swamps_nothing() {
    let desk = Desk::new().await;
    let outcome = desk
        .sh_with("echo first; yes", json!({ "timeout": 3 }))
        .await;
    assert!(outcome.text.starts_with("first\ny\n"), "{}", outcome.text);
    assert_says(&outcome.text, "y\n[timed out after 3 s]");
    assert_eq!(outcome.data["exit_code"], json!(null));
    assert!(outcome.text.len() <= limits::RESULT_BYTES);
    assert!(live(&desk).concat().len() < 2 * limits::VIEW_BYTES);
}

#[tokio::test]
async fn a_long_output_is_kept_up_to_the_limit_and_its_end_always() {
    let desk = Desk::new().await;
    let blob = |text: &str| desk.blob(text.split('"').nth(1).unwrap());
    let numbers: String = (1..=500_000).map(|number| format!("{number}\n")).collect();
    assert!(blob(&desk.sh("seq 500000").await.text) == numbers.as_bytes());
    let outcome = desk.sh("yes | head -c 80000000; echo last; exit 2").await;
    assert_says(&outcome.text, "last\n[exit 2]");
    let kept = String::from_utf8(blob(&outcome.text)).unwrap();
    assert!(
        kept.len() < 66 << 20 && kept.contains("kept up to 64 MiB") && kept.ends_with("last\n")
    );
}

#[tokio::test]
async fn output_shows_while_the_command_runs() {
    let desk = Desk::new().await;
    let command = "printf '\\033[1mready\\033[0m…'; until [ -e go ]; do sleep 0.05; done; echo end";
    let release = async {
        eventually("it shows", || live(&desk).concat() == "ready…").await;
        desk.write("go", "");
    };
    tokio::join!(desk.printed(command), release);
    assert_eq!(live(&desk).concat(), "ready…end\n");
}

#[tokio::test]
async fn a_commands_own_exit_trap_runs_and_its_status_stands() {
    let desk = Desk::new().await;
    let outcome = desk
        .sh("trap 'echo bye $? >&2' EXIT; KEPT=1; (exit 3)")
        .await;
    assert_eq!(
        (crate::desk::printed(&outcome), &outcome.data["exit_code"]),
        ("bye 3", &json!(3))
    );
    assert_eq!(
        desk.sh("KEPT=$KEPT$KEPT; exit 4").await.data["exit_code"],
        4
    );
    assert_eq!(desk.printed("echo $KEPT").await, "11");
}
