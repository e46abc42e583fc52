use deskhand_agent::Message;
use deskhand_kit::model::{ScriptedModel, Step, raw_stream, refuse, say};
use deskhand_protocol::Usage;
use serde_json::json;

use crate::{KEY, ask, ask_with, client, client_of, history_with_a_picture, result, tool_call};

fn thinking_then_calling(stop_reason: &str) -> Step {
    let start = |index: u32, block| json!({ "type": "content_block_start", "index": index, "content_block": block });
    let delta = |index: u32, delta| json!({ "type": "content_block_delta", "index": index, "delta": delta });
    let usage = json!({ "input_tokens": 5, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 20, "output_tokens": 1 });
    let events = [
        json!({ "type": "message_start", "message": { "usage": usage } }),
        start(0, json!({ "type": "thinking", "thinking": "" })),
        json!({ "type": "ping" }),
        delta(
            0,
            json!({ "type": "signature_delta", "signature": "sealed" }),
        ),
        start(1, json!({ "type": "redacted_thinking", "data": "opaque" })),
        start(2, json!({ "type": "text", "text": "" })),
        start(
            3,
            json!({ "type": "tool_use", "id": "a", "name": "look", "input": {} }),
        ),
        delta(3, json!({ "type": "input_json_delta", "partial_json": "" })),
        start(
            4,
            json!({ "type": "tool_use", "id": "b", "name": "look", "input": {} }),
        ),
        delta(
            4,
            json!({ "type": "input_json_delta", "partial_json": "{\"at\"" }),
        ),
        delta(
            4,
            json!({ "type": "input_json_delta", "partial_json": ":2}" }),
        ),
        json!({ "type": "something_new" }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": { "output_tokens": 30, "input_tokens": null } }),
        json!({ "type": "message_stop" }),
    ];
    raw_stream(events.map(|event| format!("data: {event}\n\n")))
}

#[tokio::test]
async fn pictures_go_inside_results_and_results_before_text() {
    let model = ScriptedModel::start([say("Fine")]);
    let mut history = history_with_a_picture();
    history.push(Message::User("And?".into()));
    let answer = ask_with(
        &client("anthropic", model.url().trim_end_matches("/v1")),
        &history,
    )
    .await
    .0
    .unwrap();
    assert_eq!(answer.reply.text, "Fine");

    let seen = model.last_request();
    assert_eq!(seen.headers["x-api-key"], KEY);
    assert_eq!(seen.headers["anthropic-version"], "2026-10-21");
    let text = |text: &str| json!({ "type": "text", "text": text });
    let image = json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": "AAAA" } });
    assert_eq!(
        seen.body,
        json!({
            "model": "scripted", "max_tokens": 32000, "stream": true, "cache_control": { "type": "ephemeral" },
            "system": [{ "type": "text", "text": "Be brief.", "cache_control": { "type": "ephemeral" } }],
            "tools": [{ "name": "look", "description": "Look.", "input_schema": { "type": "object", "properties": {} } }],
            "messages": [
                { "role": "user", "content": [text("Look")] },
                { "role": "assistant", "content": [
                    { "type": "tool_use", "id": "a", "name": "look", "input": { "at": 1 } },
                    { "type": "tool_use", "id": "b", "name": "look", "input": {} },
                ] },
                { "role": "user", "content": [
                    { "type": "tool_result", "tool_use_id": "a", "content": [text("Seen"), image], "is_error": false },
                    { "type": "tool_result", "tool_use_id": "b", "content": [text("(no output)")], "is_error": true },
                    text("And?"),
                ] },
            ],
        })
    );
}

#[tokio::test]
async fn signed_reasoning_is_replayed_unchanged_until_it_is_refused() {
    let stale = refuse(
        400,
        json!({ "error": { "message": "Invalid `signature` in `thinking` block" } }),
    );
    let model = ScriptedModel::start([thinking_then_calling("tool_use"), stale, say("Done")]);
    let reply = ask("anthropic", &model).await.unwrap().reply;
    assert_eq!(
        reply.calls,
        [
            tool_call("a", "look", "{}"),
            tool_call("b", "look", "{\"at\":2}")
        ]
    );
    assert_eq!(
        reply.usage,
        Usage {
            input_tokens: 125,
            cached_tokens: 100,
            cache_written_tokens: 20,
            output_tokens: 30
        }
    );

    let history = [
        Message::User("Hi".into()),
        Message::Assistant(reply),
        Message::Results(vec![result("a", "1"), result("b", "2")]),
    ];
    ask_with(&client("anthropic", &model.url()), &history)
        .await
        .0
        .unwrap();
    let blocks = [
        json!({ "type": "thinking", "thinking": "", "signature": "sealed" }),
        json!({ "type": "redacted_thinking", "data": "opaque" }),
        json!({ "type": "tool_use", "id": "a", "name": "look", "input": {} }),
        json!({ "type": "tool_use", "id": "b", "name": "look", "input": { "at": 2 } }),
    ];
    let replayed =
        |request: usize| model.requests()[request].body["messages"][1]["content"].clone();
    assert_eq!(
        (replayed(1), replayed(2)),
        (json!(blocks), json!(blocks[2..]))
    );
}

#[tokio::test]
async fn no_call_survives_an_answer_that_did_not_end_well() {
    for reason in [
        "max_tokens",
        "refusal",
        "model_context_window_exceeded",
        "schema_enforcement_failed",
        "pause_turn",
    ] {
        let answer = ask(
            "anthropic",
            &ScriptedModel::start([thinking_then_calling(reason)]),
        )
        .await
        .unwrap();
        assert!(
            answer.cut_short.is_some()
                && answer.reply.calls.is_empty()
                && answer.reply.raw.is_none(),
            "{reason}"
        );
    }
}

#[tokio::test]
async fn each_model_is_asked_to_think_in_the_way_that_it_can() {
    let described = |adaptive: bool| json!({ "max_tokens": 8000, "capabilities": { "thinking": { "supported": true, "types": { "adaptive": { "supported": adaptive } } } } });
    let unknown = refuse(
        400,
        json!({ "error": { "message": "thinking.block_binding: Extra inputs are not permitted" } }),
    );
    let model = ScriptedModel::start([say("1"), say("2"), unknown, say("3")])
        .describing("/v1/models/new", described(true))
        .describing("/v1/models/old", described(false));
    for name in ["new", "old", "claude-behind-a-gateway"] {
        let client = client_of("anthropic", &model.url(), name);
        ask_with(&client, &[Message::User("Hi".into())])
            .await
            .0
            .unwrap();
    }
    let seen = model.requests();
    let adaptive = json!({ "type": "adaptive", "display": "summarized", "block_binding": { "prefix_mismatch_behavior": "drop_block" } });
    let budgeted = json!({ "type": "enabled", "budget_tokens": 4000 });
    let asked: Vec<_> = seen
        .iter()
        .map(|seen| {
            (
                &seen.body["thinking"],
                seen.headers.contains_key("anthropic-beta"),
            )
        })
        .collect();
    assert_eq!(
        asked,
        [
            (&adaptive, true),
            (&budgeted, false),
            (&adaptive, true),
            (
                &json!({ "type": "adaptive", "display": "summarized" }),
                false
            )
        ]
    );
    assert_eq!(seen[1].body["max_tokens"], 8000);
}
