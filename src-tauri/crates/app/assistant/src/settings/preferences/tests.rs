use std::fs;

use deskhand_protocol::ModelChoice;

use super::*;

/// These have forms of their own in the window, or are kept by Deskhand.
const ELSEWHERE: &str = "version model spending_cap databases providers.p.base_url \
    providers.p.keychain browser.executable browser.remote browser.keep_logins browser.headless";

fn keys() -> Vec<String> {
    let model = ModelChoice {
        provider: "p".into(),
        model: "m".into(),
    };
    catalogue::all(Some(&model))
        .iter()
        .map(Setting::key)
        .collect()
}

/// Read from the words with which the parser refuses a key that it does not know.
fn fields_of(table: &str) -> Vec<String> {
    let refusal = toml::from_str::<Settings>(&format!("{table}unknown = 1")).unwrap_err();
    let quoted = refusal.message().split('`').skip(3).step_by(2);
    quoted.map(|field| format!("{table}{field}")).collect()
}

#[test]
fn every_setting_is_in_the_window_and_in_the_manual() {
    let tables = "app. local. browser. files. files.read. files.write. dev. web. providers.p. providers.p.models.m.";
    let fields: Vec<String> = tables.split(' ').chain([""]).flat_map(fields_of).collect();
    let keys = keys();
    let manual = include_str!("../../../../../../../docs/settings.md");
    for key in &keys {
        assert!(fields.contains(key), "the file has no {key}");
    }
    for field in fields
        .iter()
        .filter(|field| !tables.contains(&format!("{field}.")))
    {
        let has_a_form = ELSEWHERE.split_whitespace().any(|key| key == field);
        assert!(
            keys.contains(field) || has_a_form,
            "the window lacks {field}"
        );
        let name = field.rsplit('.').next().unwrap();
        let quoted = [format!("`{name}`"), format!("{name}.")];
        assert!(
            quoted.iter().any(|it| manual.contains(it)),
            "docs/settings.md lacks {field}"
        );
    }
}

#[test]
fn a_value_is_changed_in_place_however_its_table_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let file = SettingsFile(folder.path().join("settings.toml"));
    for text in [
        "[files.read]\nnever = [\"pem\"] # mine\n",
        "[files]\nread = { never = [\"pem\"] } # mine\n",
        "files = { write = {} } # mine\r\n",
        "\u{FEFF}files.read.never = [\"pem\"] # mine",
    ] {
        fs::write(file.path(), text).unwrap();
        template::explain(&file).unwrap();
        template::explain(&file).unwrap();
        file.save(&["files", "read"], "max_bytes", 5).unwrap();
        let saved = fs::read_to_string(file.path()).unwrap();
        assert!(saved.contains("# mine"), "{saved}");
        assert_eq!(saved.matches(&template::comments()).count(), 1, "{saved}");
        let files = file.load().unwrap().files;
        assert!(files.reading("a".as_ref(), 5).is_ok() && files.reading("a".as_ref(), 6).is_err());
    }
}

#[test]
fn a_value_that_cannot_work_is_named_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let file = SettingsFile(folder.path().join("settings.toml"));
    fs::write(
        file.path(),
        "# é\n[web]\nsearxng_url = \"localhost:8888\"\n",
    )
    .unwrap();
    let text = file.text().unwrap();
    let problems = catalogue::all(None).into_iter();
    let problems: Vec<_> = problems
        .filter_map(|it| described(it, &text).problem)
        .collect();
    assert!(
        problems.len() == 1 && problems[0].starts_with("Line 3 "),
        "{problems:?}"
    );

    for line in ["zoom = 5", "theme = \"blue\"", "quick_ask_key = \"A\""] {
        fs::write(file.path(), format!("[app]\n{line}\n")).unwrap();
        assert!(file.load().unwrap_err().to_string().contains("line 2"));
    }
}

#[test]
fn a_misspelt_provider_is_named_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let file = SettingsFile(folder.path().join("settings.toml"));
    for text in [
        "\n[providers.antropic]\nkeychain = true",
        "\n[providers.antropic.models.a]",
        "[providers]\nantropic = {}",
    ] {
        fs::write(file.path(), text).unwrap();
        let error = file.load().unwrap_err().to_string();
        assert!(
            error.contains("line 2") && error.contains("anthropic"),
            "{error}"
        );
        for name in ["anthropic", "local"] {
            fs::write(file.path(), text.replace("antropic", name)).unwrap();
            file.load().unwrap();
        }
    }
}
