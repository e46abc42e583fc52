use std::fs;

use deskhand_kit::rig::Rig;
use deskhand_tool::{Host, Pattern, Rights, Rule, hosts_in};
use proptest::prelude::*;

#[test]
fn every_form_is_read_written_and_put_in_words() {
    for (text, words) in [
        ("read(/a b/(c))", "Read /a b/(c) and anything in it"),
        ("write(/a)", "Read and change /a and anything in it"),
        ("run(git status)", "Run “git status”"),
        (
            "run(git commit -m 'a b' *)",
            "Run “git commit -m 'a b'” with any further arguments",
        ),
        ("run(ls '*')", "Run “ls '*'”"),
        (
            "run(npm install) +network",
            "Run “npm install”, with the network",
        ),
        (
            "run(docker *) +full",
            "Run “docker” with any further arguments, with your full rights",
        ),
        ("sandboxed", "Run any command inside the sandbox"),
        ("host(example.com:8443)", "Visit and use example.com:8443"),
        ("host([::1])", "Visit and use [::1]"),
        ("app(Mousepad)", "See and operate the app Mousepad"),
        ("screen", "Capture the screen"),
        ("clipboard", "Read and set the clipboard"),
        ("sql(shop)", "Write to the database shop"),
        ("mcp(github/search)", "Use github/search over MCP"),
    ] {
        let pattern: Pattern = text.parse().unwrap();
        assert_eq!(pattern.to_string(), text);
        assert_eq!(Rule::allowing(pattern).words(), words);
    }
    assert_eq!(
        Rule {
            allow: false,
            pattern: Pattern::Screen
        }
        .words(),
        "Never capture the screen"
    );
}

#[test]
fn a_mistake_is_named() {
    for (text, problem) in [
        ("everything", "use read(PATH)"),
        ("read(/a", "closing bracket"),
        ("read()", "empty"),
        ("run(*)", "name a program"),
        ("run(echo 'a)", "quote"),
        ("run(ls) +root", "+network or +full"),
        ("host(https://example.com/)", "as in host("),
        ("host(*.example.com)", "as in host("),
        ("host(a:99999)", "as in host("),
    ] {
        let error = text.parse::<Pattern>().unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn the_home_is_expanded_however_it_is_spelled() {
    let rig = Rig::default();
    // As a model that took it for a path would have left it.
    fs::create_dir_all(rig.workspace().join("$HOME/t")).unwrap();
    let read = |text: &str| Pattern::parse_in(text, &rig.session.places).unwrap();
    for home in ["~", "$HOME", "${HOME}", "%USERPROFILE%", "$env:USERPROFILE"] {
        for path in ["HOME/t", "\"HOME/t\"", " 'HOME/t/' "] {
            let rule = format!("read({})", path.replace("HOME", home));
            assert_eq!(read(&rule), Pattern::Read(rig.home().join("t")), "{rule}");
        }
    }
    for rule in ["write(~)", "sql(~/a.db)", "sql(~/a.db) +read", "run(~/a *)"] {
        let expanded = read(&rule.replace('~', "$HOME"));
        assert_eq!(expanded, read(rule));
        assert!(!expanded.to_string().contains('~'), "{expanded}");
    }
}

#[test]
#[cfg(unix)]
fn what_a_shell_would_expand_is_refused_unless_a_file_has_that_name() {
    let rig = Rig::default();
    let read = |text: &str| Pattern::parse_in(text, &rig.session.places);
    let paths = r#"$DOCS/t ${DOCS}/t a/$USER $HOMES/t a/$HOME $X/../t $(pwd)/t `pwd`/t %APPDATA%/t
        "$HOME"/t ~ada/t ~+/t *.pem a/**/b t? 202[45] {a,b}/t {1..3} {{x}} ~/"a" ~/'a' a\b file:///t"#;
    for path in paths.split_whitespace() {
        for kind in ["read", "write"] {
            assert!(read(&format!("{kind}({path})")).is_err(), "{path}");
        }
    }
    let names = "run($EDITOR) run(rm*) run(~ada/x) sql($DB) sql(*.db) app(*) mcp(a/*) host($SITE)";
    for rule in names.split(' ') {
        assert!(read(rule).is_err(), "{rule}");
    }
    for rule in [
        "host([::1]:80)",
        "run([ *)",
        "run(echo $HOME *)",
        "app(C++)",
    ] {
        assert!(read(rule).is_ok(), "{rule}");
    }
    for name in ["$RECYCLE.BIN", "[2024] Photos", "~$a.docx", "what?"] {
        fs::create_dir(rig.workspace().join(name)).unwrap();
        let new = rig.workspace().join(name).join("Ada's $5, 10% or 20% off");
        let rule = format!("read({name}/Ada's $5, 10% or 20% off)");
        assert_eq!(read(&rule), Ok(Pattern::Read(new)));
    }
}

#[test]
fn a_host_has_one_spelling() {
    for (text, host) in [
        ("Example.COM.", "example.com"),
        ("bücher.de", "xn--bcher-kva.de"),
        ("0x7f.1:80", "127.0.0.1:80"),
    ] {
        assert_eq!(Host::parse(text).unwrap().to_string(), host);
    }
}

#[test]
fn a_message_names_hosts_but_not_files_or_numbers() {
    let message = "See https://a.example/x?y=1, (b.example) and localhost:3000/app. Add 1.5 to notes.md, mail me@c.example";
    let hosts: Vec<String> = hosts_in(message).iter().map(Host::to_string).collect();
    assert_eq!(hosts, ["a.example", "b.example", "localhost:3000"]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_remembered_command_reads_back_the_same(
        program in "[a-z/ ]{0,6}[a-z]",
        args in prop::collection::vec("[a-z *'\"\\\\()$#+\n é]{0,6}", 0..4),
        more: bool,
        rights in prop::sample::select(vec![Rights::Sandboxed, Rights::Network, Rights::Full]),
    ) {
        let pattern = Pattern::Run { program, args, more, rights };
        prop_assert_eq!(pattern.to_string().parse::<Pattern>(), Ok(pattern));
    }

    #[test]
    fn no_rule_keeps_a_variable_or_a_wildcard(path in "(~|\\$HOME|\\$A|[a/.*?{}'\" ]){1,6}") {
        if let Ok(rule) = Pattern::parse_in(&format!("read({path})"), &Rig::default().session.places) {
            prop_assert!(!rule.to_string().contains(['$', '*', '?']), "{}", rule);
        }
    }

    #[test]
    fn whatever_is_read_is_written_so_that_it_reads_the_same(text in "(read|run|host|app|x)?\\(?[a-z0-9:./ *'\\[\\]()é]{0,12}\\)?( \\+full)?") {
        hosts_in(&text);
        if let Ok(pattern) = text.parse::<Pattern>() {
            prop_assert_eq!(pattern.to_string().parse::<Pattern>(), Ok(pattern));
        }
    }
}
