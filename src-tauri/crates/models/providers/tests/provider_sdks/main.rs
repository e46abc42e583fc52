//! Our requests and the scripted model's streams, before the providers' own Python SDKs.
//! `scripts/suites/provider-sdks` runs this.

#![cfg(test)]

use std::{env, fs, process::Command};

use deskhand_agent::{Image, Message, Model, Request, ToolResult};
use deskhand_kit::model::{Format::*, ScriptedModel, raw_stream, say};
use deskhand_protocol::{Reply, ToolInfo};
use deskhand_providers::{Client, Endpoint, ModelSettings, Provider};
use serde_json::{Value, json};

fn results(reply: &Reply) -> Message {
    let picture = Image {
        media_type: "image/png".into(),
        base64: "AAAA".into(),
    };
    let results = reply
        .calls
        .iter()
        .enumerate()
        .map(|(index, call)| ToolResult {
            call: call.id.clone(),
            text: "Seen".into(),
            images: Vec::from_iter((index == 0).then(|| picture.clone())),
            is_error: index > 0,
        });
    Message::Results(results.collect())
}

/// One chat goes through them all, so each request holds the answers of the providers before it.
#[tokio::test]
async fn the_sdks_accept_our_requests_and_read_the_streams_as_we_do() {
    let tools = [ToolInfo {
        name: "look".into(),
        group: "system".into(),
        description: "Look.".into(),
        input_schema: json!({ "type": "object", "properties": { "at": { "type": "string" } } }),
        read_only: true,
        ..ToolInfo::default()
    }];
    let calls = [r#"{"at":"漢字 🙂"}"#, "{}"].map(|arguments| ("look".into(), arguments.into()));
    let (mut chat, mut cases) = (vec![Message::User("Look".into())], Vec::new());
    let providers = [
        ("compatible", ChatCompletions),
        ("anthropic", Anthropic),
        ("openai", Responses),
        ("gemini", Gemini),
        ("ollama", Ollama),
    ];
    for (number, (provider, format)) in providers.into_iter().enumerate() {
        let stream = format.events(number, "Where to look?", "I will look twice.", &calls);
        let model = ScriptedModel::start([raw_stream(stream.clone()), say("Done"), say("Done")])
            .as_ollama(&["tools", "thinking", "vision"])
            .describing("/v1beta/models/claude", json!({ "thinking": true }));
        let ask = async |messages: &[Message], settings| {
            let endpoint = Endpoint::new(Provider::named(provider).unwrap(), &model.url());
            let client = Client::new(endpoint.unwrap(), "claude")
                .unwrap()
                .with_settings(settings);
            let request = Request {
                loaded: &[],
                system: "Be brief.",
                messages,
                tools: &tools,
            };
            client.answer(&request, &drop).await.unwrap().reply
        };
        let mut reply = ask(&chat, ModelSettings::default()).await;
        for (index, call) in reply.calls.iter_mut().enumerate() {
            call.id = format!("{provider}_{index}");
        }
        let arguments = |text| serde_json::from_str::<Value>(text).unwrap();
        let read = json!({
            "reasoning": reply.reasoning, "text": reply.text,
            "calls": Vec::from_iter(reply.calls.iter().map(|call| json!([call.tool, arguments(&call.arguments)]))),
            "tokens": [reply.usage.input_tokens, reply.usage.output_tokens],
        });
        chat.extend([Message::Assistant(reply.clone()), results(&reply)]);
        for native_tools in [true, false] {
            let settings = ModelSettings {
                native_tools: Some(native_tools),
                effort: Some("high".into()),
                ..ModelSettings::default()
            };
            ask(&chat, settings).await;
        }
        let requests = Vec::from_iter(model.requests().into_iter().map(|seen| seen.body));
        cases.push(json!({ "provider": provider, "stream": stream.concat(), "read": read, "requests": requests }));
    }

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, json!(cases).to_string()).unwrap();
    let python = env::var("SDK_PYTHON").expect("run scripts/suites/provider-sdks");
    let check = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/provider_sdks/check.py");
    assert!(
        Command::new(python)
            .arg(check)
            .arg(file.path())
            .status()
            .unwrap()
            .success()
    );
}
