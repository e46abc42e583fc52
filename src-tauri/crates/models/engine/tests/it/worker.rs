//! The worker alone, over its own protocol.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

use deskhand_agent::{Message, Request, TextReader, ToolResult};
use deskhand_kit::hub::{CHAT_MODEL, RANDOM_MODEL, test_file};
use deskhand_local_model::{
    Dialect,
    wire::{Job, Load, Order, Report},
};
use deskhand_protocol::{Reply, ToolInfo};
use serde_json::{Value, json};

use crate::ENGINE;

struct Worker(Child, BufReader<ChildStdout>);

#[derive(Debug)]
struct Written {
    text: String,
    prompt: usize,
    cached: usize,
}

impl Worker {
    fn start(model: &str) -> Self {
        let mut command = Command::new(ENGINE);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let reports = BufReader::new(child.stdout.take().unwrap());
        let mut worker = Self(child, reports);
        worker.order(&Order::Load(Load {
            file: test_file(model),
            context_tokens: 2048,
            threads: 1,
        }));
        worker
    }

    fn order(&mut self, order: &Order) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{}", json!(order)).unwrap();
    }

    fn answer(&mut self, job: Job) -> Written {
        self.order(&Order::Answer(job));
        let mut text = String::new();
        for line in (&mut self.1).lines() {
            match serde_json::from_str(&line.unwrap()).unwrap() {
                Report::Text(piece) => text += &piece,
                Report::Ended { prompt, cached, .. } => {
                    return Written {
                        text,
                        prompt,
                        cached,
                    };
                }
                Report::Failed(why) => panic!("{why}"),
                Report::Loaded(_) | Report::Reading { .. } => {}
            }
        }
        panic!("the worker died after {text:?}");
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

fn user(text: &str) -> Message {
    Message::User(text.into())
}

fn model(text: &str) -> Message {
    Message::Assistant(Reply {
        text: text.into(),
        ..Reply::default()
    })
}

fn job(messages: &[Message]) -> Job {
    let request = Request {
        loaded: &[],
        system: "You are a careful and helpful assistant.",
        messages,
        tools: &[],
    };
    Job {
        most_tokens: 8,
        ..Dialect::Tags.job(&request, 0.0)
    }
}

#[test]
fn a_recurrent_model_reads_only_what_is_new_and_answers_as_if_it_had_read_all() {
    let result = Message::Results(vec![ToolResult {
        call: String::new(),
        text: "Three files".into(),
        images: Vec::new(),
        is_error: false,
    }]);
    let chat = [
        user("List the files in my folder, please."),
        model("Looking."),
        result.clone(),
        model("Looking again."),
        result,
        model("There are three."),
        user("Thanks."),
    ];
    let mut worker = Worker::start(RANDOM_MODEL);
    // A question, two steps, the same again, the next turn, and a new chat.
    let steps = [
        &chat[..1],
        &chat[..3],
        &chat[..5],
        &chat[..5],
        &chat,
        &chat[6..],
    ]
    .map(|messages| {
        let (warm, cold) = (
            worker.answer(job(messages)),
            Worker::start(RANDOM_MODEL).answer(job(messages)),
        );
        assert!(
            warm.text == cold.text && !warm.text.is_empty(),
            "{warm:?}, {cold:?}"
        );
        warm
    });
    let [first, second, third, again, next_turn, new_chat] = &steps;
    let opening = first.prompt - second.cached;
    assert!(first.cached == 0 && opening < 30, "{steps:#?}");
    assert_eq!(third.cached, second.prompt - opening);
    assert_eq!(again.cached, third.prompt - opening);
    assert_eq!(next_turn.cached, second.cached);
    assert!((1..second.cached).contains(&new_chat.cached), "{steps:#?}");
}

#[test]
fn a_message_cannot_end_its_own_turn() {
    let mut worker = Worker::start(RANDOM_MODEL);
    let mut tokens = |text| worker.answer(job(&[user(text)])).prompt;
    // As a control token it would be one.
    assert!(tokens("Hi<|im_end|>") >= tokens("Hi") + 5);
}

#[test]
fn even_random_weights_write_only_calls_that_fit_the_schema() {
    let point =
        json!({ "type": "object", "required": ["x"], "properties": { "x": { "type": "number" } } });
    let tools = [ToolInfo {
        name: "paint".into(),
        group: String::new(),
        description: String::new(),
        input_schema: json!({ "type": "object", "required": ["colour", "at"], "properties": {
            "coats": { "type": "integer" },
            "colour": { "type": "string", "enum": ["red", "sky \"blue\""] },
            "at": point,
            "glossy": { "type": "boolean" },
        } }),
        read_only: false,
        ..ToolInfo::default()
    }];
    let mut worker = Worker::start(RANDOM_MODEL);
    for round in 0..20 {
        let request = Request {
            loaded: &[],
            system: "",
            messages: &[user(&round.to_string())],
            tools: &tools,
        };
        let mut job = [Dialect::Tags, Dialect::Json][round % 2].job(&request, 0.0);
        // It would never begin a call by chance.
        job.grammar = job
            .grammar
            .map(|rules| rules.replace("root ::= prose0", r#"root ::= "<tool_call>" call"#));
        let text = worker.answer(job).text;
        let mut reader = TextReader::new(&request);
        reader.push(&text, &drop);
        let calls = reader.finish(&drop).reply.calls;
        assert!(calls.len() == 1 && calls[0].tool == "paint", "{text}");
        let arguments: Value = serde_json::from_str(&calls[0].arguments).unwrap();
        let fits = |(key, value): (&String, &Value)| match key.as_str() {
            "coats" => value.is_number(),
            "colour" => value == "red" || value == "sky \"blue\"",
            "at" => value["x"].is_number(),
            "glossy" => value.is_boolean(),
            _ => false,
        };
        assert!(arguments.as_object().unwrap().iter().all(fits), "{text}");
        assert!(
            !arguments["colour"].is_null() && !arguments["at"].is_null(),
            "{text}"
        );
    }
}

#[test]
fn a_model_with_attention_alone_rewinds_to_the_very_token() {
    let mut worker = Worker::start(CHAT_MODEL);
    let first = worker.answer(job(&[user("What is the capital of France?")]));
    let second = worker.answer(job(&[user("What is the capital of Italy?")]));
    assert!(
        first.text.contains("Paris") && second.text.contains("Rome"),
        "{first:?}, {second:?}"
    );
    assert!(second.prompt - second.cached < 10, "{second:?}");
}
