use std::process::Command;

use deskhand_kit::{
    model::{ScriptedModel, call, say},
    programs::{Ran, program},
};
use serde_json::json;

#[test]
fn the_example_embeds_the_agent_with_a_tool_of_its_own() {
    let stock = |part: &str| call("stock", json!({ "part": part }));
    let model = ScriptedModel::start([
        stock("bolt"),
        stock("B-101"),
        stock("B-100"),
        say("240 bolts."),
    ]);
    let ran =
        Ran::of(Command::new(program("examples/embed")).args([&model.url(), "scripted", "Bolts?"]))
            .exits(0);
    let expected = r#"run embedded/1
  stock: stock {"error":"invalid_input"}
  error: A part is a capital, a dash and three digits, as in B-100.
step 1: 120 tokens in
  stock: Count part B-101 {"error":"not_found"}
  error: There is no B-101. There are: B-100 bolt, N-200 nut.
step 2: 120 tokens in
  stock: Counted B-100 at attempt 3 {"count":240}
step 3: 120 tokens in
step 4: 120 tokens in
ended: Done
240 bolts.
"#;
    assert_eq!(ran.stdout, expected);
}
