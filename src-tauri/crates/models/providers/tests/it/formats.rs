//! What holds in every wire format.

use deskhand_agent::Message;
use deskhand_kit::model::{Format, SIGNATURE, ScriptedModel, calls, raw_stream, say};
use deskhand_protocol::{Live, Reply};
use deskhand_providers::PROVIDERS;
use serde_json::json;

use crate::{KEY, after, ask_with, client, first_answer_or_wait, history_with_a_picture};

async fn thinking_and_calling(provider: &str, model: &ScriptedModel) -> (Reply, Vec<Live>) {
    let two = calls([("look", json!({ "at": "漢字 🙂" })), ("look", json!({}))]);
    model.then([two.saying("I will look twice.").thinking("Where to look?")]);
    let (answer, shown) = ask_with(
        &client(provider, &model.url()),
        &[Message::User("Hi".into())],
    )
    .await;
    (answer.unwrap().reply, shown)
}

#[tokio::test]
async fn every_provider_streams_reasoning_text_and_calls_and_gets_its_reasoning_back() {
    let model = ScriptedModel::start([]);
    for provider in PROVIDERS.iter().map(|provider| provider.id) {
        let (reply, shown) = thinking_and_calling(provider, &model).await;
        let (mut reasoning, mut text) = (String::new(), String::new());
        for live in &shown {
            match live {
                Live::Reasoning { delta } => reasoning += delta,
                Live::Text { delta } => text += delta,
                other => panic!("{provider}: {other:?}"),
            }
        }
        assert!(shown.len() > 3, "{provider} did not stream");
        assert_eq!(
            [&reasoning, &reply.reasoning],
            ["Where to look?"; 2],
            "{provider}"
        );
        assert_eq!(
            [&text, &reply.text],
            ["I will look twice."; 2],
            "{provider}"
        );
        let arguments: Vec<&str> = reply.calls.iter().map(|call| &*call.arguments).collect();
        assert_eq!(arguments, [r#"{"at":"漢字 🙂"}"#, "{}"], "{provider}");
        assert_eq!(
            (reply.usage.input_tokens, reply.usage.output_tokens),
            (120, 8),
            "{provider}"
        );

        model.then([say("Done")]);
        ask_with(&client(provider, &model.url()), &after(reply))
            .await
            .0
            .unwrap();
        let seen = model.last_request();
        let replayed = match seen.format {
            Format::ChatCompletions | Format::Ollama => "Where to look?",
            _ => SIGNATURE,
        };
        assert!(seen.body.to_string().contains(replayed), "{provider}");
        assert_eq!(
            (seen.results(), seen.tool_names()),
            (vec!["ok".into(); 2], vec!["look".into()])
        );
        assert!(format!("{:?}", seen.headers).contains(KEY), "{provider}");
    }
}

#[tokio::test]
async fn a_chat_goes_on_with_any_other_provider_and_leaves_its_reasoning_behind() {
    let model = ScriptedModel::start([]);
    let clients: Vec<_> = PROVIDERS
        .iter()
        .map(|provider| (provider.id, client(provider.id, &model.url())))
        .collect();
    for (from, _) in &clients {
        let mut reply = thinking_and_calling(from, &model).await.0;
        // Made portable, these must not become the same.
        (reply.calls[0].id, reply.calls[1].id) = ("look:0".into(), "look.0".into());
        let history = after(reply);
        for (to, client) in clients.iter().filter(|(to, _)| to != from) {
            model.then([say("Done")]);
            let answer = ask_with(client, &history).await.0;
            assert_eq!(answer.unwrap().reply.text, "Done", "{from} to {to}");
            let body = model.last_request().body.to_string();
            assert!(
                body.contains("漢字") && body.contains("look twice"),
                "{from} to {to}"
            );
            assert!(
                !body.contains(SIGNATURE) && !body.contains("Where to"),
                "{from} to {to}"
            );
        }
    }
}

#[tokio::test]
async fn a_results_picture_reaches_every_provider() {
    for provider in PROVIDERS {
        let model = ScriptedModel::start([say("Fine")]);
        ask_with(
            &client(provider.id, &model.url()),
            &history_with_a_picture(),
        )
        .await
        .0
        .unwrap();
        let seen = model.last_request();
        assert_eq!(seen.results(), ["Seen", "(no output)"], "{}", provider.id);
        assert!(seen.body.to_string().contains("AAAA\""), "{}", provider.id);
    }
}

async fn gives_no_call_until_its_last_byte(provider: &str, format: Format) {
    let call = ("look".into(), "{\"漢\":1}".into());
    let whole = format.events(1, "", "", &[call]).concat();
    let whole = whole.trim_end().as_bytes();
    let model = ScriptedModel::start([]);
    let client = client(provider, &model.url());
    for end in 0..=whole.len() {
        model.then([raw_stream([&whole[..end]])]);
        let calls = first_answer_or_wait(&client)
            .await
            .ok()
            .map(|reply| reply.calls.len());
        assert_eq!(calls, (end == whole.len()).then_some(1), "cut at {end}");
    }
}

#[tokio::test]
async fn a_stream_cut_at_any_byte_gives_no_call() {
    tokio::join!(
        gives_no_call_until_its_last_byte("compatible", Format::ChatCompletions),
        gives_no_call_until_its_last_byte("anthropic", Format::Anthropic),
        gives_no_call_until_its_last_byte("openai", Format::Responses),
        gives_no_call_until_its_last_byte("gemini", Format::Gemini),
        gives_no_call_until_its_last_byte("ollama", Format::Ollama),
    );
}
