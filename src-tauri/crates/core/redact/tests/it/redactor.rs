use deskhand_protocol::{Event, RawReply, Reply, ToolCall};
use deskhand_redact::{Context, Redactor};
use serde_json::{Value, json};

const MARK: &str = "[hidden secret abc123]";

fn knowing(secret: &str) -> Redactor {
    let redactor = Redactor::default();
    redactor.add_again("abc123", secret);
    redactor
}

#[test]
fn an_ordinary_word_is_hidden_only_where_it_may_be_the_secret() {
    use Context::*;
    for (context, text, expected) in [
        (Message, "Use ada/admin.", "Use ada/#."),
        (
            Message,
            "administer http://a.example/admin/ for admin@a.example",
            "",
        ),
        (Message, "密码是admin。", "密码是#。"),
        (Arguments, "admin", "#"),
        (Arguments, "type({text: 'admin'})", "type({text: '#'})"),
        (
            Arguments,
            "Log in as ada with admin",
            "Log in as ada with #",
        ),
        (Arguments, "Ask the admin", ""),
        (Message, "Sign in with adm…", "Sign in with #…"),
        (Result, "heading \"Django admin\"", ""),
        (Result, "/did?p=admin&x=1", "/did?p=#&x=1"),
        (Result, "Password: admin", "Password: #"),
    ] {
        let expected = if expected.is_empty() { text } else { expected };
        assert_eq!(
            knowing("admin").redacted(text, context),
            expected.replace('#', MARK)
        );
    }
}

#[test]
fn an_ordinary_word_is_hidden_wherever_the_judge_finds_it() {
    for text in ["mysql -p# shop", "curl -u me:# x", "<password>#</password>"] {
        let (secrets, text) = (Redactor::default(), text.replace('#', "Sunflower"));
        secrets.learn(&json!(text));
        for context in [Context::Arguments, Context::Result] {
            assert!(!secrets.redacted(&text, context).contains("Sun"), "{text}");
        }
    }
}

#[test]
fn a_key_is_hidden_in_every_spelling_and_when_cut_short_and_never_comes_back() {
    let keys = Redactor::default();
    keys.add_key("a/b \"c\"&9");
    let mut text =
        r#"a/b "c"&9 a%2Fb%20%22c%22%269 a%2Fb+%22c%22%269 a\/b \"c\"&9 a/b "…"#.to_owned();
    keys.redact(&mut text, Context::Anywhere);
    keys.restore(&mut text);
    assert_eq!(text, ["[key hidden]"; 5].join(" ") + "…");
}

#[test]
fn a_reply_stays_json_and_its_signed_form_comes_back_exactly() {
    let arguments = json!({ "fields": [{ "ref": "e1234", "value": 1234 }], "1234": "12345" });
    let reply = Event::AssistantMessage(Reply {
        reasoning: "It is 1234.".into(),
        calls: vec![ToolCall {
            id: "1234".into(),
            tool: "fill".into(),
            arguments: arguments.to_string(),
        }],
        raw: Some(RawReply {
            format: "any".into(),
            json: json!([{ "thinking": "It is 1234.", "input": arguments }]),
        }),
        ..Reply::default()
    });
    let mut stored = reply.clone();
    knowing("1234").redact_event(&mut stored);
    let call = &stored.reply().unwrap().calls[0];
    assert_eq!(call.id, "1234");
    assert_eq!(
        serde_json::from_str::<Value>(&call.arguments).unwrap(),
        json!({ "fields": [{ "ref": "e1234", "value": "[hidden secret abc123-99]" }], "1234": "12345" })
    );
    assert!(!json!(stored).to_string().contains("is 1234"));

    knowing("1234").restore_event(&mut stored);
    assert_eq!(stored, reply);
}

#[test]
fn restoring_undoes_redacting_however_often_that_was_done() {
    let secrets = ["secret", "hidden", "7", "p&ss \"wörd\"", "p&ss \"wörd\"2"];
    let redactor = Redactor::default();
    secrets.iter().for_each(|it| redactor.add_secret(it));
    let others = [
        " ",
        " ",
        "=",
        "é",
        "[",
        "]",
        "'",
        "[key hidden]",
        "p%26ss+%22w%C3%B6rd%22",
    ];
    let pieces = [&secrets[..], &others].concat();
    let mut random = fastrand::Rng::with_seed(15);
    for _ in 0..2000 {
        let text: String = (0..random.usize(..9))
            .filter_map(|_| random.choice(&pieces).copied())
            .collect();
        let context = random
            .choice([Context::Anywhere, Context::Message, Context::Result])
            .unwrap();
        let once = redactor.redacted(&text, context);
        assert!(!once.contains("ss"), "{once}");
        for mut redacted in [redactor.redacted(&once, context), once] {
            redactor.restore(&mut redacted);
            assert_eq!(redacted, text);
        }
    }
}
