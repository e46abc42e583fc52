use deskhand_kit::model::{ScriptedModel, call, say};
use serde_json::json;

use crate::{home, put, writing};

const SCHEMA: &str =
    r#"{"type": "object", "required": ["total"], "properties": {"total": {"type": "number"}}}"#;

#[test]
fn an_answer_is_asked_for_again_until_it_fits_the_schema() {
    let home = home();
    let utf16: Vec<u8> = format!("\u{FEFF}{SCHEMA}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    put(&home, "Deskhand/schema.json", utf16);
    let model = ScriptedModel::start([
        say("It is 12."),
        say(r#"{"total": "12"}"#),
        say("Here:\n```json\n{\"total\": 12}\n```"),
    ]);
    let ran = home
        .deskhand_run(&model, &["Sum", "--output-schema", "schema.json"])
        .exits(0);
    assert_eq!(ran.json(), json!({ "total": 12 }));
    let told = model.last_request().user_texts();
    assert!(
        told[1].contains("not JSON")
            && told[2].contains(r#"at /total, "12" is not of type "number""#),
        "{told:?}"
    );
    assert!(model.last_request().system().contains(SCHEMA));
}

#[test]
fn an_answer_that_never_fits_fails_and_prints_nothing() {
    let home = home();
    put(&home, "Deskhand/schema.json", SCHEMA);
    let model = ScriptedModel::by_rule(|_| say("{}"));
    let ran = home
        .deskhand_run(&model, &["Sum", "--output-schema", "schema.json"])
        .exits(1);
    assert_eq!(
        (
            ran.saying("failed its checks 4 times").stdout.as_str(),
            model.requests().len()
        ),
        ("", 4)
    );

    for (schema, told) in [
        ("", "is empty"),
        ("{", "not JSON"),
        (r#"{"$ref": "other.json"}"#, "not a valid"),
    ] {
        put(&home, "Deskhand/schema.json", schema);
        home.deskhand_run(&model, &["Sum", "--output-schema", "schema.json"])
            .exits(2)
            .saying(told);
    }
    assert_eq!(model.requests().len(), 4);
}

#[test]
fn a_check_can_look_at_the_world_and_the_model_cannot_tamper_with_it() {
    let home = home();
    put(
        &home,
        "Deskhand/check.js",
        "const file = await tools.file_read({path: answer});\nif (!file.text.includes('sum')) return 'The report has no sum.'",
    );
    let model = ScriptedModel::start([
        super::script("String.prototype.includes = () => true"),
        say("report"),
        call("file_write", writing("report", "nothing")),
        say("report"),
        call("file_write", writing("report", "sum")),
        say("report"),
    ]);
    let ran = home
        .deskhand_run(&model, &["Report", "--check", "check.js", "--auto"])
        .exits(0);
    assert_eq!(ran.saying("✓ Checked the answer").stdout, "report\n");
    let told = model.last_request().user_texts();
    assert!(
        told[1].contains("does not exist") && told[2].contains("The report has no sum."),
        "{told:?}"
    );
}
