use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use deskhand_protocol::{Entry, Outcome, Params, Status};
use deskhand_routines::{Recording, Routine, Source, record};
use deskhand_tool::{Places, Registry, ToolError};
use deskhand_tools_data::{Databases, Server};
use deskhand_undo::Undo;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

/// None of them is called, so their folder is never made.
pub static TOOLS: LazyLock<Registry> = LazyLock::new(|| {
    let (mut tools, folder) = (Registry::default(), Path::new("unused"));
    let undo = Undo::open(folder);
    deskhand_tools_files::register(&mut tools, undo.clone().into());
    deskhand_tools_data::register(&mut tools, undo.clone(), Arc::new(NoDatabases));
    deskhand_tools_browser::register(&mut tools, Default::default(), folder, undo);
    let scripts = deskhand_script::Scripts::new(folder.into());
    tools.register(deskhand_tools_agent::RunScript(scripts));
    tools
});

struct NoDatabases;

#[async_trait::async_trait]
impl Databases for NoDatabases {
    fn names(&self) -> Result<Vec<String>, ToolError> {
        Ok(Vec::new())
    }

    fn server(&self, name: &str) -> Result<Server, ToolError> {
        Err(ToolError::not_found(name))
    }

    async fn password(&self, _: &str) -> Result<Option<String>, ToolError> {
        Ok(None)
    }
}

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn parse(text: &str) -> Result<Routine, String> {
    Routine::parse(text, Path::new("job.toml"), &TOOLS)
}

fn recorded(calls: &[(&str, Value, Value)], params: &Params) -> Result<Routine, String> {
    recording("", calls, params).map(|recording| recording.routine)
}

/// A chat of calls that each went well and gave this data.
pub fn recording(
    said: &str,
    calls: &[(&str, Value, Value)],
    params: &Params,
) -> Result<Recording, String> {
    let events = calls.iter().enumerate().flat_map(|(at, (tool, arguments, data))| {
        let outcome = Outcome { data: data.clone(), ..Outcome::plain(Status::Ok, "", "") };
        [
            json!({ "type": "call_started", "call": at.to_string(), "tool": tool, "arguments": arguments, "summary": "", "allowed_by": [] }),
            json!({ "type": "call_finished", "call": at.to_string(), "tool": tool, "outcome": outcome }),
        ]
    });
    let entries: Vec<Entry> = [json!({ "type": "user_message", "text": said })]
        .into_iter()
        .chain(events)
        .map(|event| {
            serde_json::from_value(json!({ "seq": 1, "turn": 1, "at": 0, "event": event })).unwrap()
        })
        .collect();
    let folder = tempfile::tempdir().unwrap();
    let places = Places::new(folder.path(), folder.path(), &[]).unwrap();
    let source = Source {
        name: "job",
        entries: &entries,
        params,
        taken: Vec::new(),
        places: &places,
        registry: &TOOLS,
        secrets: Default::default(),
    };
    record(&source)
}

#[test]
fn the_manuals_example_is_a_routine_and_survives_being_written() {
    let manual = include_str!("../../docs/routines.md");
    let routine = parse(
        manual
            .split("```toml\n")
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap(),
    )
    .unwrap();
    assert!(routine.steps.iter().any(|step| !step.steps.is_empty()));
    assert_eq!(parse(&routine.text()).unwrap(), routine);
}

#[test]
fn a_parameter_is_escaped_for_the_language_that_it_stands_in() {
    let params = Params::from([("who".into(), "Ada L".into()), ("n".into(), "1".into())]);
    for (tool, key, given, template) in [
        (
            "browser_visit",
            "url",
            "http://127.0.0.1/?q=Ada+L&page=1",
            "http://127.0.0.1/?q={{ who | url }}&page={{ n | url }}",
        ),
        (
            "sql",
            "statements",
            "select 'Ada L', 1, 11, 1.5",
            "select '{{ who | sql }}', {{ n | number }}, 11, 1.5",
        ),
        (
            "run_script",
            "code",
            "greet(\"Ada L\", 1)",
            "greet(\"{{ who | code }}\", {{ n | number }})",
        ),
        (
            "run_script",
            "code",
            "get('http://127.0.0.1/?page=1', 'Ada L')",
            "get('http://127.0.0.1/?page={{ n | url }}', '{{ who | code }}')",
        ),
        (
            "file_write",
            "content",
            r#"{"to": "Ada L", "copies": 1}"#,
            r#"{"to": "{{ who | json }}", "copies": {{ n | number }}}"#,
        ),
        (
            "file_write",
            "content",
            "Ada Lovelace, Ada L.",
            "Ada Lovelace, {{ who }}.",
        ),
    ] {
        let routine = recorded(&[(tool, json!({ key: given }), Value::Null)], &params).unwrap();
        assert_eq!(routine.steps[0].with[key], template);
    }
}

#[test]
fn a_call_for_each_file_that_was_found_becomes_a_loop() {
    let moving = |name: &str| {
        (
            "file_move",
            json!({ "path": name, "destination": format!("old/{name}") }),
            Value::Null,
        )
    };
    let found = (
        "glob",
        json!({ "pattern": "*.log" }),
        json!({ "paths": ["a.log", "b.log"] }),
    );
    let routine = recorded(&[found, moving("a.log"), moving("b.log")], &Params::new()).unwrap();
    assert_eq!(
        routine.steps[1].for_each_of.as_deref(),
        Some("{{ glob.paths }}")
    );
    assert_eq!(
        json!(routine.steps[1].steps[0].with),
        json!({ "path": "{{ row }}", "destination": "old/{{ row }}" })
    );
}

fn values() -> impl Strategy<Value = Value> {
    let texts = "[{}'\"\\\\*|\n,.a1 é#=-]{0,12}".prop_map(Value::from);
    let leaf = prop_oneof![
        texts,
        any::<i16>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from)
    ];
    leaf.prop_recursive(2, 12, 3, |inner| {
        prop::collection::vec(inner, 0..3).prop_map(Value::from)
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn whatever_a_chat_held_its_routine_reads_back(given in prop::collection::vec((values(), values()), 1..5), param in "[a1{ *]{1,2}") {
        let call = |(content, rows): &(Value, Value)| ("file_write", json!({ "content": content, "mode": "append" }), json!({ "headers": ["a", "b"], "rows": rows }));
        let routine = recorded(&given.iter().map(call).collect::<Vec<_>>(), &Params::from([("p".into(), param)])).unwrap();
        prop_assert_eq!(parse(&routine.text()), Ok(routine));
    }

    #[test]
    fn an_index_is_a_pick_only_outside_quotes(key in "[a-c]{1,3}", at in 1..500, text in "[a-c\\[\\]|. 01]{0,8}") {
        let with = |inside: String| parse(&format!("params.a = {{}}\n[[steps]]\ntool = 'x'\nwith.y = '{{{{ {inside} }}}}'"));
        let (quoted, picking) = (format!("\"{text}a[{at}]\" ~ 1.{at}"), format!("\"{text}\" ~ a.{key}[{at}]"));
        prop_assert!(with(quoted).is_ok());
        prop_assert!(with(picking).unwrap_err().contains("by position"));
    }

    #[test]
    fn no_expression_panics(inside in "[a-c.|()\\[\\]'\"{}*1 ]{0,16}") {
        let _ = parse(&format!("params.a = {{}}\n[[steps]]\ntool = 'x'\nwith.y = '''{{{{ {inside} }}}} '''"));
    }
}
