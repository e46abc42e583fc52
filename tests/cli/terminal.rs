//! At a real terminal, which `script` provides.

use std::{
    io::{Read, Write},
    process::{Child, Stdio},
};

use deskhand_kit::{
    desktop::Desktop,
    model::{ScriptedModel, call, say},
    programs::program,
};

use crate::{home, read, writing};

pub struct Terminal(pub Child);

impl Terminal {
    pub fn start(home: &Desktop, args: &str) -> Self {
        let line = format!(
            "timeout --foreground 120 '{}' {args}",
            program("deskhand").display()
        );
        let mut command = home.command("script");
        command
            .args(["-qec", &line, "/dev/null"])
            .current_dir(home.workspace());
        Self(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }

    /// All that was shown until then.
    pub fn wait_for(&mut self, text: &str) -> String {
        self.wait_for_any(&[text])
    }

    pub fn wait_for_any(&mut self, texts: &[&str]) -> String {
        let mut shown = Vec::new();
        while !texts.iter().any(|text| shown.ends_with(text.as_bytes())) {
            let mut byte = [0];
            let read = self.0.stdout.as_mut().unwrap().read_exact(&mut byte);
            assert!(
                read.is_ok(),
                "none of {texts:?} in {}",
                String::from_utf8_lossy(&shown)
            );
            shown.extend(byte);
        }
        String::from_utf8(shown).unwrap()
    }

    pub fn type_in(&mut self, text: &str) {
        self.0
            .stdin
            .as_mut()
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }
}

#[test]
fn it_asks_and_typing_ahead_is_no_answer() {
    let home = home();
    let write = |path: &str| call("file_write", writing(path, "new line\n"));
    let model = ScriptedModel::start([
        write("a"),
        write("b"),
        write("c"),
        write("d"),
        write("e"),
        say("Done \u{1B}[2J."),
    ]);
    let mut terminal = Terminal::start(&home, &format!("run -i {}", model.options().join(" ")));
    terminal.wait_for("> ");
    terminal.type_in("Go\ny\n");
    const PROMPT: &str = "say why not: ";
    assert!(terminal.wait_for(PROMPT).contains("| new line"));
    for answer in ["\n", "Not there\n", "y\n"] {
        terminal.type_in(answer);
        terminal.wait_for(PROMPT);
    }
    terminal.type_in("a\n");
    terminal.wait_for("Done ⟨U+001B⟩[2J.");
    terminal.wait_for("> ");
    terminal.type_in("\u{4}");
    assert!(terminal.0.wait().unwrap().success());

    assert_eq!(
        ["a", "b", "c", "d", "e"].map(|path| read(&home, path).is_some()),
        [false, false, true, true, true]
    );
    assert!(model.last_request().results()[1].contains("said: Not there"));
    home.deskhand(&["rules"]).saying("always");
}
