use std::fs;

use deskhand_kit::{
    mcp_client::McpClient,
    model::{ScriptedModel, calls, say},
};
use serde_json::json;

use crate::home;

const KEY: &str = "sk-test-0123456789abcdef";

#[test]
fn a_key_goes_to_its_provider_and_nowhere_else() {
    let mut home = home();
    home.set_env("DESKHAND_API_KEY", format!("{KEY}\n"));
    home.set_env("DESKHAND_LOG", "trace");
    fs::write(home.workspace().join("notes"), format!("my key: {KEY}")).unwrap();
    let counting =
        json!({ "command": "sh", "args": ["-c", "echo keys: $(env | grep -c sk-test)"] });
    let model = ScriptedModel::start([
        calls([
            ("file_read", json!({ "path": "notes" })),
            ("exec", counting),
        ]),
        say("Done."),
    ]);
    let ran = home
        .deskhand_run(&model, &[&format!("Is {KEY} right?"), "--auto", "--json"])
        .exits(0);

    let seen = model.last_request();
    assert_eq!(seen.headers["authorization"], format!("Bearer {KEY}"));
    assert!(
        seen.results()[0].contains("my key: [key hidden]") && seen.results()[1].contains("keys: 0"),
        "{:?}",
        seen.results()
    );
    assert!(ran.stderr.contains("file_read"), "nothing was logged");
    assert!(
        ![seen.body.to_string(), ran.stdout, ran.stderr]
            .concat()
            .contains(KEY)
    );
    let journal = fs::read(home.home().join(".local/share/deskhand/journal.db")).unwrap();
    let journal = String::from_utf8_lossy(&journal);
    assert!(journal.contains("right?") && !journal.contains(KEY));
}

#[test]
fn each_provider_takes_the_key_in_its_usual_variable() {
    let mut home = home();
    let providers = [
        ("anthropic", "ANTHROPIC_API_KEY", "x-api-key"),
        ("openai", "OPENAI_API_KEY", "authorization"),
        ("gemini", "GEMINI_API_KEY", "x-goog-api-key"),
        ("openrouter", "OPENROUTER_API_KEY", "authorization"),
        ("deepseek", "DEEPSEEK_API_KEY", "authorization"),
        ("ollama", "OLLAMA_API_KEY", "authorization"),
    ];
    for (provider, variable, _) in providers {
        home.set_env(variable, format!("{KEY}-{provider}"));
    }
    for (provider, _, header) in providers {
        let model = ScriptedModel::start([say("Hello.")]);
        let name = format!("{provider}/scripted");
        home.deskhand(&["run", "Hi", "-m", &name, "--base-url", &model.url()])
            .exits(0)
            .saying("Hello.");
        let sent = model.last_request().headers[header].clone();
        assert!(
            sent.to_str()
                .unwrap()
                .ends_with(&format!("{KEY}-{provider}")),
            "{sent:?}"
        );
    }
}

#[test]
fn one_providers_key_is_not_sent_to_another() {
    let mut home = home();
    home.set_env("ANTHROPIC_API_KEY", KEY);
    home.set_env("OPENAI_API_KEY", KEY);
    let model = ScriptedModel::start([say("Hello.")]);
    home.deskhand_run(&model, &["Hi"]).exits(0);
    assert!(!format!("{:?}", model.last_request().headers).contains(KEY));
}

#[test]
fn a_keychain_that_cannot_be_read_matters_only_if_it_holds_the_key() {
    let home = home();
    let model = ScriptedModel::start([say("Hello.")]);
    home.deskhand_run(&model, &["Hi"]).exits(0);

    let settings = home.home().join(".config/deskhand/settings.toml");
    fs::create_dir_all(settings.parent().unwrap()).unwrap();
    fs::write(settings, "[providers.compatible]\nkeychain = true\n").unwrap();
    home.deskhand_run(&model, &["Hi"])
        .exits(1)
        .saying("Unlock it and try again, or set DESKHAND_API_KEY");
}

#[test]
fn a_key_in_the_keychain_is_redacted_from_calls_that_need_no_model() {
    let home = crate::with_keychain();
    let store =
        format!("printf {KEY} | secret-tool store --label=key service deskhand username anthropic");
    home.run("sh", &["-c", &store]);
    crate::put(
        &home,
        ".config/deskhand/settings.toml",
        "[providers.anthropic]\nkeychain = true\n",
    );
    crate::put(&home, "Deskhand/notes", format!("my key: {KEY}"));
    let reading = json!({ "path": "notes" });
    home.deskhand(&["call", "file_read", &reading.to_string()])
        .saying("my key: [key hidden]");
    let served = McpClient::start(&home, &[])
        .call("file_read", reading)
        .to_string();
    assert!(served.contains("my key: [key hidden]") && !served.contains(KEY));
}

#[test]
fn the_mark_of_a_hidden_key_is_never_written_in_the_keys_place() {
    let mut home = home();
    home.set_env("OPENAI_API_KEY", KEY);
    let call = |tool, arguments: serde_json::Value| {
        home.deskhand(&["call", tool, &arguments.to_string(), "--auto"])
    };
    let text = format!("key: {KEY}\nport: 1\n");
    let copying = "const { content } = await tools.file_read({ path: 'a.yml' });
        await tools.file_write({ path: 'a.yml', content: content.replace('port: 1', 'port: 2') })";
    for text in [format!("# [key hidden]\n{text}"), text] {
        crate::put(&home, "Deskhand/a.yml", &text);
        call("run_script", json!({ "code": copying }))
            .exits(1)
            .saying("the key itself would be lost");
        assert_eq!(crate::read(&home, "a.yml").unwrap(), text);
    }
    call("shell", json!({ "command": "echo '[key hidden]' > a.yml" })).saying("Not run");
    let edits = json!([{ "old_string": "port: 1", "new_string": "port: 2" }]);
    call("file_edit", json!({ "path": "a.yml", "edits": edits })).exits(0);
    assert_eq!(
        crate::read(&home, "a.yml").unwrap(),
        format!("key: {KEY}\nport: 2\n")
    );

    crate::put(&home, "Deskhand/a.yml", "# [key hidden]\nport: 1\n");
    call("run_script", json!({ "code": copying })).exits(0);
    assert_eq!(
        crate::read(&home, "a.yml").unwrap(),
        "# [key hidden]\nport: 2\n"
    );
}
