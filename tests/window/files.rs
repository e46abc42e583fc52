//! Previewing and opening files.

use std::{fs, os::unix::fs::PermissionsExt};

use deskhand_kit::{
    app::{App, COMPOSER},
    desktop::{Desktop, eventually},
    model::{ScriptedModel, call, say},
};
use serde_json::{Value, json};

use crate::{put, read, write};

/// Its opener only notes what it is given, in `opened` in the workspace.
fn desktop() -> Desktop {
    let mut desktop = Desktop::start();
    put(
        &desktop,
        "bin/xdg-open",
        "#!/bin/sh\necho \"$1\" >> ~/Deskhand/opened\n",
    );
    let (bin, mode) = (
        desktop.home().join("bin"),
        fs::Permissions::from_mode(0o755),
    );
    fs::set_permissions(bin.join("xdg-open"), mode).unwrap();
    desktop.set_env(
        "PATH",
        format!("{}:{}", bin.display(), desktop.env()["PATH"]),
    );
    desktop
}

#[test]
fn a_result_is_previewed_and_opened_and_a_script_is_never_started() {
    let desktop = desktop();
    let contract = "# Terms\n\nEach invoice is due within thirty days.";
    let edit = json!({ "old_string": "thirty", "new_string": "sixty" });
    let model = ScriptedModel::start([
        call(
            "doc_write",
            json!({ "path": "Terms of sale.docx", "markdown": contract }),
        ),
        call(
            "doc_write",
            json!({ "path": "terms.pdf", "markdown": contract }),
        ),
        write("run.sh", "#!/bin/sh\n"),
        call(
            "chart",
            json!({ "kind": "bar", "data": "City,Sales\nRome,25\nOslo,40", "path": "sales.png" }),
        ),
        say("See **Terms of sale.docx**, `terms.pdf`, [the script](run.sh), and nothing.txt."),
        call(
            "doc_edit",
            json!({ "path": "Terms of sale.docx", "edits": [edit] }),
        ),
        say("It is now sixty."),
    ]);
    desktop.deskhand(&["rules", "allow", "write(.)"]).exits(0);
    let app = App::open(&desktop, &model.options());
    app.send("Write the terms");
    app.wait_for("[aria-label='Open terms.pdf']");
    eventually("the links", || {
        (app.count("article [role=link]") == 3).then_some(())
    });
    assert_eq!(app.count("[aria-label='Open run.sh']"), 0);
    app.audit("results");

    app.click_on("article code [role=link]");
    app.wait_for("aside img[src^='data:image/']");
    app.click_on("aside img");
    app.wait_for("dialog img");
    app.audit("preview-pdf");
    app.click_on("dialog [aria-label=Close]");
    app.click("Open terms.pdf");
    let pdf = format!("{}\n", desktop.workspace().join("terms.pdf").display());
    eventually("the opener", || {
        read(&desktop, "opened").filter(|it| *it == pdf)
    });
    app.click("Preview run.sh");
    app.wait_for("aside pre");
    assert_eq!(app.count("aside button.primary"), 0);

    app.send("Make it sixty");
    app.wait_for("[aria-label='Changed files'] ins");
    let marks =
        "return [...document.querySelectorAll('.turn del, .turn ins')].map((it) => it.textContent)";
    assert_eq!(app.script(marks, &[]), json!(["thirty", "sixty"]));
    app.click("Preview Terms of sale.docx");
    app.wait_for("aside :is(img, .markdown)");
    app.audit("preview-word");

    app.click("Undo this turn");
    app.wait_for_text("You undid");
    app.click("Activity");
    app.wait_for_text("You undid the changes to Terms of sale.docx");
    app.fill("[aria-label='Search the activity']", "TERMS pdf");
    eventually("the search", || (app.count("main li") == 1).then_some(()));
    app.audit("activity-search");
}

#[test]
fn the_page_sees_only_what_the_chat_may_read_or_the_user_confirms() {
    let desktop = desktop();
    put(
        &desktop,
        "Deskhand/prices.csv",
        "Item;Price\n\"Tea; green\";3,50\n",
    );
    put(&desktop, "Deskhand/.env", "TOKEN=hush");
    put(&desktop, "Deskhand/private/diary.txt", "hush");
    put(&desktop, "Documents/letter.txt", "Dear all");
    desktop
        .deskhand(&["rules", "deny", "read(private)"])
        .exits(0);
    let app = App::open(&desktop, &ScriptedModel::start([]).options());
    let chat = app.dispatch(json!({ "command": "NewChat" }))["value"]["id"].clone();
    let ask = |path: &str| {
        let command = json!({ "command": "PreviewFile", "chat": chat, "path": path });
        app.invoke("dispatch", json!({ "command": command }));
    };
    let content = |reply: Value| reply["value"]["content"].clone();

    ask("prices.csv");
    assert_eq!(
        content(app.reply())["sheets"][0]["rows"],
        json!([["Tea; green", "3,50"]])
    );
    ask(".");
    assert_eq!(content(app.reply())["names"], json!(["prices.csv"]));
    ask(".env");
    assert_eq!(content(app.reply())["type"], "unshown");
    for path in [
        "private/diary.txt",
        "private/none.txt",
        "~/.local/share/deskhand/journal.db",
    ] {
        ask(path);
        assert!(
            app.reply()["error"]
                .as_str()
                .unwrap()
                .ends_with("is off limits to Deskhand.")
        );
    }
    for (button, kind) in [("Deny", "unshown"), ("Allow once", "text")] {
        ask("~/Documents/letter.txt");
        app.answer("in the side panel", button);
        assert_eq!(content(app.reply())["type"], kind);
    }

    // Seeing it gave the chat nothing. Once it is one of my folders, `@` finds it.
    let find = json!({ "command": "FindFiles", "chat": chat, "query": "lett" });
    assert_eq!(app.dispatch(find)["value"], json!([]));
    app.click("Let it read them");
    app.answer("Read anything in Documents", "Allow from now on");
    app.wait_for_text("Sum up the newest document in ~/Documents");
    app.fill(COMPOSER, "@lett");
    app.wait_for_text("letter.txt");
    app.fill(COMPOSER, "@lett\u{E007}");
    app.wait_for("[aria-label='Remove letter.txt']");
}
