//! Routines that the model writes, and their proof.

use deskhand_kit::{
    desktop::Desktop,
    model::{ScriptedModel, call, say},
    player::Player,
    programs::Ran,
};
use serde_json::json;

use super::{text, unsettled};
use crate::{home, put, read};

const TIDYING: &str = r#"
about = "Tidy Downloads"
[[steps]]
tool = "dir_list"
with.path = "Downloads"
as = "folder"

[[steps]]
for_each_of = '{{ folder.entries | selectattr("kind", "eq", "file") | list }}'

[[steps.steps]]
script = "({ jpg: 'Pictures', png: 'Pictures', txt: 'Invoices' })[row.name.split('.').pop().toLowerCase()] ?? null"
as = "place"

[[steps.steps]]
when = '{{ place == "Pictures" }}'
tool = "file_move"
with = { path = "Downloads/{{ row.name }}", destination = "Pictures/" }

[[steps.steps]]
when = '{{ place == "Invoices" }}'

[[steps.steps.steps]]
tool = "file_read"
with.path = "Downloads/{{ row.name }}"
as = "bill"

[[steps.steps.steps]]
model = "Who sent it? {{ bill.content }}"
answer = { sender = "text" }
as = "it"

[[steps.steps.steps]]
tool = "file_move"
with = { path = "Downloads/{{ row.name }}", destination = "Invoices/{{ it.sender | filename }}.txt" }
"#;

fn tidied() -> Desktop {
    let home = home();
    for (name, text) in [
        ("cat.jpg", ""),
        ("dog.jpg", ""),
        ("scan1.txt", "From Maple"),
        ("scan2.txt", "From Birch"),
        ("setup.deb", ""),
    ] {
        put(&home, &format!("Deskhand/Downloads/{name}"), text);
    }
    let moves = [
        ("cat.jpg", "Pictures/cat.jpg"),
        ("dog.jpg", "Pictures/dog.jpg"),
        ("scan1.txt", "Invoices/Maple.txt"),
        ("scan2.txt", "Invoices/Birch.txt"),
    ];
    let moves =
        moves.map(|(name, to)| json!({ "path": format!("Downloads/{name}"), "destination": to }));
    let player = Player::default()
        .call("dir_list", json!({ "path": "Downloads" }))
        .call("file_read", json!({ "path": "Downloads/scan.txt" }))
        .call("file_read", json!({ "path": "Downloads/scan1.txt" }))
        .call("file_read", json!({ "path": "Downloads/scan2.txt" }))
        .call("file_move", json!({ "moves": moves }));
    let said = [
        "Tidy Downloads by kind, and name invoices after their sender",
        "--auto",
    ];
    home.deskhand_run(&player.model(), &said).exits(0);
    home
}

/// It sends these files in turn, and answers each question with what follows "From".
fn writer(files: Vec<String>) -> ScriptedModel {
    let mut files = files.into_iter();
    ScriptedModel::by_rule(move |seen| match seen.system().starts_with("You write") {
        true => say(&format!(
            "Here it is.\n```toml\n{}\n```",
            files.next().unwrap()
        )),
        false => {
            let question = seen.user_texts().concat();
            let sender = question.split("From ").nth(1).unwrap().lines().next();
            say(&json!({ "answer": { "sender": sender } }).to_string())
        }
    })
}

fn with(home: &Desktop, model: &ScriptedModel, args: &[&str]) -> Ran {
    Ran::of(home.deskhand_command(args).args(model.options()))
}

fn save(home: &Desktop, model: &ScriptedModel) -> Ran {
    with(
        home,
        model,
        &[
            "routine",
            "save",
            "job",
            "--replace",
            "--chat",
            &home.latest_chat(),
        ],
    )
}

#[test]
fn tidying_works_on_next_months_files_and_asks_the_model_only_about_invoices() {
    let home = tidied();
    save(&home, &writer(vec![TIDYING.into()])).exits(0);
    assert_eq!(unsettled(&home), "");
    home.deskhand(&["routine", "grant", "job"]).exits(0);
    for (name, text) in [
        ("a.txt", "From ../Oak/Elm"),
        ("owl.PNG", ""),
        ("bat.jpg", ""),
        ("z.zip", ""),
    ] {
        put(&home, &format!("Deskhand/Downloads/{name}"), text);
    }
    let model = writer(Vec::new());
    let preview = with(&home, &model, &["routine", "run", "job", "--preview"]);
    preview.exits(0).saying("Invoices/-Oak-Elm.txt");
    assert!(read(&home, "Downloads/a.txt").is_some());

    let model = writer(Vec::new());
    with(&home, &model, &["routine", "run", "job"])
        .exits(0)
        .saying("2. For each of ⟨the files in Downloads⟩")
        .saying("2.2. Move Downloads/bat.jpg to Pictures/");
    assert_eq!(model.requests().len(), 1);
    for path in [
        "Invoices/-Oak-Elm.txt",
        "Pictures/owl.PNG",
        "Pictures/bat.jpg",
        "Downloads/z.zip",
        "Downloads/setup.deb",
    ] {
        assert!(read(&home, path).is_some(), "{path}");
    }
}

#[test]
fn a_failed_proof_goes_back_to_the_model_with_its_reason() {
    let home = tidied();
    let list = r#"folder.entries | selectattr("kind", "eq", "file") | list"#;
    let frozen = r#"[{"name": "cat.jpg"}, {"name": "dog.jpg"}, {"name": "scan1.txt"}, {"name": "scan2.txt"}]"#;
    for (old, new, reason) in [
        ("[[steps]]", "[[step]]", "unknown field `step`"),
        (
            "\"Pictures/\"",
            "\"Photos/\"",
            "where the chat did `file_move destination: Pictures/cat.jpg path: Downloads/cat.jpg`",
        ),
        (
            "jpg: 'Pictures', ",
            "",
            "It leaves out 2 changes that the chat made",
        ),
        ("?? null", "?? 'Pictures'", "Downloads/setup.deb"),
        (
            "\"dir_list\"",
            "\"tree\"",
            "The chat never made the call `tree path: Downloads`",
        ),
        (list, frozen, "it would still act on"),
    ] {
        let model = writer(vec![TIDYING.replace(old, new), TIDYING.into()]);
        save(&home, &model).exits(0);
        let told = model
            .requests()
            .into_iter()
            .map(|it| it.user_texts().pop().unwrap());
        let told = Vec::from_iter(told.filter(|it| it.starts_with("That will not do")));
        assert!(
            told.len() == 1 && told[0].contains(reason),
            "{reason}: {told:?}"
        );
        assert!(text(&home).contains("Who sent it?"));
    }
}

#[test]
fn when_the_model_cannot_write_it_the_chats_own_steps_are_saved_unsettled() {
    let home = tidied();
    for model in [
        writer(vec!["no".into(); 3]),
        ScriptedModel::by_rule(|_| say("KEEP")),
    ] {
        save(&home, &model).exits(0).saying("the chat's own steps");
        assert!(unsettled(&home).contains("The assistant chose"));
    }
    let model = writer(Vec::new());
    let args = [
        "routine",
        "save",
        "Tidy up",
        "--no-model",
        "--chat",
        &home.latest_chat(),
    ];
    with(&home, &model, &args)
        .exits(0)
        .saying("settle \"Tidy up\"");
    assert!(model.requests().is_empty());
}

#[test]
fn the_chats_own_model_is_told_how_to_write_it_and_its_text_is_proved() {
    let home = home();
    for name in ["a.log", "b.log", "c.txt"] {
        put(&home, &format!("Deskhand/{name}"), "");
    }
    let deleting = |name: &str| call("file_delete", json!({ "path": name }));
    let saving = |ending: &str| {
        let text = format!(
            "[[steps]]\ntool = 'dir_list'\nwith.path = '.'\nas = 'all'\n[[steps]]\nfor_each_of = '{{{{ all.entries }}}}'\n[[steps.steps]]\nwhen = '{{{{ row.name is endingwith(\"{ending}\") }}}}'\ntool = 'file_delete'\nwith.path = '{{{{ row.name }}}}'"
        );
        call(
            "routine",
            json!({ "action": "save", "name": "job", "text": text }),
        )
    };
    let model = ScriptedModel::start([
        call("dir_list", json!({ "path": "." })),
        deleting("a.log"),
        deleting("b.log"),
        call("routine", json!({ "action": "save", "name": "job" })),
        saving(""),
        saving(".log"),
        say("Done."),
    ]);
    home.deskhand_run(
        &model,
        &["Clear the clutter, and keep that as a routine", "--auto"],
    )
    .exits(0);
    let results = model.last_request().results();
    assert!(
        results[3].contains("write the routine yourself"),
        "{}",
        results[3]
    );
    assert!(
        results[4].contains("c.txt`, which the chat did not"),
        "{}",
        results[4]
    );
    put(&home, "Deskhand/d.log", "");
    super::run_unasked(&home).exits(0);
    assert!(read(&home, "d.log").is_none() && read(&home, "c.txt").is_some());
}
