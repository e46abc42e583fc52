use deskhand_tool::{
    CommandLine, Description, Effect, Move, Preview, Question, Rights, Style, Term, Undoable,
    marks::{self, Mark},
    shortened,
};

fn texts(description: Description) -> Vec<String> {
    Question::confirming(description, Term::Once)
        .lines(Some("/home/me".as_ref()))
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
        Question::confirming(description.clone(), Term::Once).headline(),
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
    const READS: &str =
        "It can read only those of your files that Deskhand may read without asking.";
    assert_eq!(
        command(Rights::Sandboxed, Undoable::Yes),
        [
            "You can undo this.",
            &format!("It runs in a sandbox, without the network. {READS}")
        ]
    );
    assert_eq!(
        command(Rights::NoSandbox, Undoable::NotOffered),
        [
            "Deskhand cannot undo this.",
            "It is not sandboxed: it runs with your full rights, and can reach all of your files and the network."
        ]
    );
    assert_eq!(
        command(
            Rights::Network,
            Undoable::Incomplete("it is too large.".into())
        ),
        [
            "This cannot be fully undone: it is too large.",
            "It can use the network.",
            &format!("It runs in a sandbox. {READS}")
        ]
    );
}

#[test]
fn a_diff_loses_its_headers_and_no_line_that_looks_like_one() {
    let shown = |diff: &str| texts(Description::new("Edit").diff(diff));
    let new = "--- /dev/null\n+++ a\n@@ -0,0 +1 @@\n+-x\n\\ No newline at end of file\n";
    assert_eq!(shown(new), ["Content", "-x"]);
    let edit = "--- b\n+++ b\n@@ -7,2 +7,2 @@\n same\n--- old\n+++ new\n";
    assert_eq!(
        shown(&format!("{edit}{new}")),
        [
            "Changes to b",
            "From line 7",
            " same",
            "--- old",
            "+++ new",
            "Content of the new a",
            "-x"
        ]
    );
}

#[test]
fn moves_stand_under_their_folders_with_new_names_first() {
    let one = |from: &str, to: &str| Move {
        from: format!("/home/me/In/{from}"),
        to: to.into(),
        holds: None,
    };
    let moves = vec![
        one("a", "/home/me/Out/a"),
        one("b", "/home/me-too/b"),
        one("c", "/home/me/Out/c"),
        one("d", "/home/me/In/e\n"),
    ];
    assert_eq!(
        texts(Description::new("Move").showing(Preview::Moves(moves))),
        [
            "1 with a new name, in In",
            "d → e⟨LF⟩",
            "2 into Out, from In",
            "a · c",
            "1 into /home/me-too, from In",
            "b"
        ]
    );
}

#[test]
fn what_cannot_be_undone_is_said_first_and_a_long_reason_last() {
    let writing = Description::new("Write").effect(Effect::Write("/a".into()));
    let mut question = Question::confirming(writing.clone().undo(Undoable::Yes), Term::Once);
    question
        .items
        .extend(Question::confirming(writing, Term::Once).items);
    question.items[0].reason = Some("Short".into());
    question.items[1].reason = Some("Long ".repeat(50));
    let lines = question.lines(None);
    assert_eq!(lines[0].text, "Deskhand cannot undo 1 of them.");
    use Style::*;
    let styles = Vec::from_iter(lines.iter().map(|line| line.style));
    assert_eq!(
        styles,
        [Final, Heading, Reason, Safe, Heading, Final, Reason]
    );
}

#[test]
fn new_words_cannot_pass_for_removed_or_kept_ones() {
    let line = format!("Pay {} {}.", marks::removed("30"), marks::added("45"));
    let mut pieces = marks::pieces(&line);
    pieces.retain(|it| it.0 != Mark::Notation);
    let expected = [
        (Mark::Kept, "Pay "),
        (Mark::Removed, "30"),
        (Mark::Kept, " "),
        (Mark::Added, "45"),
        (Mark::Kept, "."),
    ];
    assert_eq!(pieces, expected);
    for words in ["a] [removed: b", "a] b [added: c", "a] b"] {
        let line = marks::added(words);
        assert_eq!(marks::pieces(&line), [(Mark::Kept, &*line)]);
    }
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
