use deskhand_tool::{
    CommandLine, Description, Effect, Question, Rights, Style, Undoable, shortened,
};

fn texts(description: Description) -> Vec<String> {
    Question::confirming(description)
        .lines()
        .into_iter()
        .map(|line| line.text)
        .collect()
}

#[test]
fn hidden_characters_are_spelled_out_and_a_fact_cannot_forge_another() {
    let description = Description::new("Open a\u{202E}txt.exe\0")
        .fact("File", "a\nSandbox: on")
        .text("Text", "x\u{1B}[2K\r\u{200B}é漢");
    assert_eq!(
        Question::confirming(description.clone()).headline(),
        "Open a⟨U+202E⟩txt.exe⟨U+0000⟩?"
    );
    assert_eq!(
        texts(description),
        [
            "File: a⟨LF⟩Sandbox: on",
            "Text",
            "x⟨U+001B⟩[2K⟨CR⟩⟨U+200B⟩é漢"
        ]
    );
}

#[test]
fn nothing_is_cut() {
    let long = "é".repeat(4500);
    assert_eq!(
        texts(Description::new("Run").text("Command", &long))[1..]
            .concat()
            .replace("⟨continued⟩", ""),
        long
    );
}

#[test]
fn it_says_whether_a_command_is_sandboxed_and_can_be_undone() {
    let command = |rights, undo| {
        let effect = Effect::Run {
            line: CommandLine::Script("make".into()),
            rights,
        };
        texts(Description::new("Run").effect(effect).undo(undo))
    };
    assert_eq!(
        command(Rights::Sandboxed, Undoable::Yes),
        [
            "Sandbox: on, without the network",
            "Undo: this can be undone"
        ]
    );
    assert_eq!(
        command(Rights::NoSandbox, Undoable::NotOffered),
        [
            "It is not sandboxed: it runs with your full rights.",
            "Undo: Deskhand cannot undo this"
        ]
    );
    assert_eq!(
        command(
            Rights::Network,
            Undoable::Incomplete("it is too large.".into())
        ),
        [
            "It can use the network.",
            "Sandbox: on, with the network",
            "This cannot be fully undone: it is too large."
        ]
    );
}

#[test]
fn a_diff_is_styled_by_line() {
    let lines =
        Question::confirming(Description::new("Edit").diff("@@ -1 +1 @@\n-a\n+b\n c\n")).lines();
    let styles: Vec<Style> = lines.iter().map(|line| line.style).collect();
    assert_eq!(
        styles,
        [
            Style::Label,
            Style::Hunk,
            Style::Removed,
            Style::Added,
            Style::Verbatim
        ]
    );
}

#[test]
fn a_summary_is_one_short_line() {
    assert_eq!(shortened(" a\n b ", 3), "a b");
    assert_eq!(shortened("漢字漢字", 3), "漢字…");
}

#[tokio::test]
async fn no_rule_is_offered_that_would_store_a_secret() {
    let rig = crate::probe::rig();
    for path in ["~/plain/a", "~/token=wombat77/a"] {
        rig.call(
            "append",
            serde_json::json!({ "path": path, "text": "token=wombat77" }),
        )
        .await;
    }
    let offers = Vec::from_iter(rig.questions().iter().map(|it| it.offers().len()));
    assert_eq!(offers, [1, 0]);
}
