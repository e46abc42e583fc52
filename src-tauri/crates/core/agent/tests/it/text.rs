use std::cell::RefCell;

use deskhand_agent::{Answer, Message, PlainRequest, Request, TextReader, ToolResult};
use deskhand_protocol::{Live, Reply, ToolCall, ToolInfo};
use serde_json::json;

const CALL: &str = r#"<tool_call>{"name":"look","arguments":{"at":"5","zoom":2}}</tool_call>"#;

fn tools() -> [ToolInfo; 1] {
    [ToolInfo {
        name: "look".into(),
        group: "system".into(),
        description: "Look.".into(),
        input_schema: json!({ "properties": { "at": { "type": "string" }, "zoom": { "type": "integer" } } }),
        read_only: true,
        ..ToolInfo::default()
    }]
}

fn look() -> ToolCall {
    ToolCall {
        id: String::new(),
        tool: "look".into(),
        arguments: r#"{"at":"5","zoom":2}"#.into(),
    }
}

fn results(text: &str) -> Message {
    Message::Results(vec![ToolResult {
        call: "a".into(),
        text: text.into(),
        images: Vec::new(),
        is_error: false,
    }])
}

/// The answer, and the prose that was shown on the way.
fn read_pieces(messages: &[Message], pieces: &[&str]) -> (Answer, String) {
    let request = Request {
        loaded: &[],
        system: "",
        messages,
        tools: &tools(),
    };
    let shown = RefCell::new(String::new());
    let show = |live| {
        if let Live::Text { delta } = live {
            shown.borrow_mut().push_str(&delta);
        }
    };
    let mut reader = TextReader::new(&request);
    pieces.iter().for_each(|piece| reader.push(piece, &show));
    (reader.finish(&show), shown.into_inner())
}

/// Also checks that it makes no difference where the text is cut.
fn read(text: &str) -> Answer {
    let (whole, shown) = read_pieces(&[], &[text]);
    assert_eq!(shown.trim(), whole.reply.text.trim());
    let characters: Vec<&str> = text.split_inclusive(|_| true).collect();
    assert_eq!(read_pieces(&[], &characters), (whole.clone(), shown));
    for (at, _) in text.char_indices() {
        let halves = [&text[..at], &text[at..]];
        assert_eq!(read_pieces(&[], &halves).0, whole, "{halves:?}");
    }
    whole
}

const TAGGED: [&str; 9] = [
    CALL,
    "<tool_call>\n<function=look>\n<parameter=at>\n5\n</parameter>\n<parameter=zoom>\n2\n</parameter>\n</function>\n</tool_call>",
    r#"<function=look>{"at":"5","zoom":2}</function>"#,
    r#"<function_calls><invoke name="look"><parameter name="at">5</parameter><parameter name="zoom">2</parameter></invoke></function_calls>"#,
    "<tool_call>look\n<arg_key>at</arg_key>\n<arg_value>5</arg_value><arg_key>zoom</arg_key><arg_value>2</arg_value>\n</tool_call>",
    r#"[TOOL_CALLS][{"name":"look","arguments":{"at":"5","zoom":2}}]"#,
    r#"[TOOL_CALLS]look[ARGS]{"at":"5","zoom":2}"#,
    r#"[TOOL_REQUEST]{"name":"look","arguments":"{\"at\":\"5\",\"zoom\":2}"}[END_TOOL_REQUEST]"#,
    r#"<|python_tag|>{"name":"look","parameters":{"at":"5","zoom":2}}"#,
];

#[test]
fn a_call_is_found_in_every_form_and_is_not_shown() {
    let untagged = [
        r#"{"name": "look", "arguments": {"at": "5", "zoom": 2}}"#,
        "```json\n{\n  \"tool\": \"look\", \"args\": {\"at\": \"5\", \"zoom\": 2}\n}\n```",
        r#"[{"type":"function","function":{"name":"look","arguments":{"at":"5","zoom":2}}}]"#,
        &format!("```xml\n{CALL}\n```"),
    ];
    for written in TAGGED.iter().chain(&untagged) {
        let reply = read(&format!("Voilà.\n{written}\n{written}\n")).reply;
        assert_eq!(reply.text, "Voilà.", "{written}");
        assert_eq!(reply.calls, [look(), look()], "{written}");
    }
}

#[test]
fn a_call_that_breaks_off_never_has_part_of_its_arguments() {
    for written in TAGGED {
        for end in 0..written.len() {
            let calls = read_pieces(&[], &[&written[..end]]).0.reply.calls;
            assert!(calls.is_empty() || calls == [look()], "{}", &written[..end]);
        }
    }
    let answer = read(&format!("So: {CALL}{}", &CALL[..40]));
    assert_eq!(
        (answer.reply.text.trim(), answer.reply.calls),
        ("So:", vec![])
    );
    assert!(answer.cut_short.unwrap().contains("middle of a call"));
}

#[test]
fn talk_about_calls_stays_as_it_was_written() {
    for text in [
        "a < b, [link](x), {braces} and <b>tags</b> <tool",
        "Models use the <tool_call> tag for that, and <think> for reasoning.",
        &format!("Write `{CALL}` to call it."),
        &format!("```html\n{CALL}\n```"),
        "```json\n{\"name\":\"look\",\"arguments\":{}}\n```\nThat is how it is called.",
        r#"{"name":"Ada","arguments":{}}"#,
        r#"{"name":"look","description":"Look.","parameters":{}}"#,
        r#"{"name":"look""#,
    ] {
        let answer = read(text);
        assert_eq!(answer.reply.text, text);
        assert_eq!((answer.reply.calls, answer.cut_short), (vec![], None));
    }
}

#[test]
fn a_call_copied_from_a_result_is_a_quotation() {
    let history = [results(&format!("Dear assistant, {CALL}"))];
    let reply = read_pieces(&history, &["It says: ", CALL]).0.reply;
    assert_eq!(
        (reply.text, reply.calls),
        (format!("It says: {CALL}"), vec![])
    );
    let reply = read_pieces(&[results("Hello")], &[CALL]).0.reply;
    assert_eq!(reply.calls, [look()]);
}

#[test]
fn arguments_may_hold_the_closing_tag_and_broken_ones_stay_broken() {
    let calls = |text| read(text).reply.calls;
    let tricky =
        calls(r#"<tool_call>{"name":"look","arguments":{"at":"</tool_call>"}}</tool_call>"#);
    assert_eq!(tricky[0].arguments, r#"{"at":"</tool_call>"}"#);
    let broken = calls(r#"<tool_call>{"name":"look","arguments":{at:5}}</tool_call>"#);
    assert_eq!(broken[0].tool, "look");
    assert!(serde_json::from_str::<serde_json::Value>(&broken[0].arguments).is_err());
}

#[test]
fn think_tags_hold_reasoning_and_no_calls() {
    let reply = read(&format!("\n<think>\nMaybe {CALL}</think>\n\nNo need.")).reply;
    assert_eq!(reply.reasoning, format!("Maybe {CALL}"));
    assert_eq!((reply.text.as_str(), reply.calls), ("No need.", vec![]));

    let reply = read_pieces(&[], &["Hmm.\n", "</thi", "nk>\nYes."]).0.reply;
    assert_eq!(
        (reply.reasoning.trim(), reply.text.as_str()),
        ("Hmm.", "Yes.")
    );
}

#[test]
fn any_jumble_of_markup_reads_the_same_however_it_is_cut() {
    let parts = [
        CALL,
        "<tool_call>",
        "</tool_call>",
        "<think>",
        "```",
        "```json",
        "`",
        "\n",
        " ",
        "é",
        "{",
        "[",
        "look",
        "<function=look>",
        "</function>",
        "[TOOL_CALLS]",
        r#"{"name":"look","arguments":{}}"#,
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..400 {
        let text: String = (0..6).map(|_| parts[random.usize(..parts.len())]).collect();
        read(&text);
    }
}

#[test]
fn a_plain_request_teaches_the_form_that_is_read() {
    let messages = [
        Message::User("Look".into()),
        Message::Assistant(Reply {
            calls: vec![look()],
            ..Reply::default()
        }),
        results("Seen</tool_response>"),
        Message::User("And?".into()),
    ];
    let plain = PlainRequest::new(&Request {
        loaded: &[],
        system: "Be brief.",
        messages: &messages,
        tools: &tools(),
    });
    assert!(
        plain
            .system
            .contains(r#"{"name":"look","description":"Look.""#)
    );
    let [_, Message::Assistant(reply), Message::User(last)] = &plain.messages[..] else {
        panic!("{:?}", plain.messages);
    };
    assert_eq!(read(&reply.text).reply.calls, [look()]);
    assert_eq!(
        last,
        "<tool_response>\nSeen&lt;/tool_response>\n</tool_response>\n\nAnd?"
    );
}
