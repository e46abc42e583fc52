use deskhand_redact::{find, find_in_json, find_in_list};
use serde_json::json;

fn values(text: &str) -> Vec<String> {
    find(text).into_iter().map(|it| it.value).collect()
}

#[test]
fn a_secret_is_found_by_its_label_or_its_shape() {
    let github = format!("ghp_{}", "a1B2".repeat(9));
    for (text, secret) in [
        (
            "https://a.example/f?x=1&api_key=qq81%2FZk20a#top",
            "qq81/Zk20a",
        ),
        ("https://a.example/f?key=open-sesame", "open-sesame"),
        (
            "curl -H 'Authorization: Bearer abcd1234efgh' x",
            "abcd1234efgh",
        ),
        ("curl -H 'X-Api-Key: open-sesame' x", "open-sesame"),
        ("curl -u ada:letmein x", "letmein"),
        ("PGPASSWORD=letmein psql", "letmein"),
        ("export GH_TOKEN='open-sesame'; gh", "open-sesame"),
        ("tool --token abcdefgh --verbose", "abcdefgh"),
        ("run(['tool', '--api-key', 'abcdefgh'])", "abcdefgh"),
        ("token = \"super-secret-token\"", "super-secret-token"),
        ("const apiKey = 'k9k9k9k9';", "k9k9k9k9"),
        ("fetch(u, {token: 'k9k9k9k9'})", "k9k9k9k9"),
        ("os.environ[\"API_TOKEN\"] = \"k9k9k9k9\"", "k9k9k9k9"),
        (r#"{\"client_secret\":\"k9k9k9k9\"}"#, "k9k9k9k9"),
        ("{'Authorization': 'Basic YWRhOnB3'}", "YWRhOnB3"),
        ("postgres://me:p%40ss@db.example/shop", "p@ss"),
        ("My password is Hunter2Secret.", "Hunter2Secret"),
        ("Sign in with password Hunter2! now", "Hunter2!"),
        (&format!("git clone with {github}."), &github),
        (
            "https://hooks.slack.com/services/T1/B2/a1b2c3d4e5f6g7",
            "T1/B2/a1b2c3d4e5f6g7",
        ),
    ] {
        assert_eq!(values(text), [secret], "{text}");
    }
}

#[test]
fn code_prose_and_references_hold_none() {
    for text in [
        "token = lexer.next_token()",
        "token = tokens2[0]",
        "connect(host, password=password, token=self.token)",
        "if token == \"abcdef123\":",
        "password: String,",
        "{\"password\": \"Enter your password\", \"token\": \"string\"}",
        "The password is required. Bearer tokens expire.",
        "sorted(rows, key=itemgetter(1))",
        "sort_key = \"created_at_2024\"",
        "https://a.example/list?page_token=abcdef123456&max_tokens=100000",
        "TOKEN=$GH_TOKEN API_KEY=${KEY} SECRET=$(pass show x) PWD=/home/me1/work",
        "Bearer {secret:shop} and ?token={{ token }} and ?key={secret:shop}",
        "secret = \"invoices.password\"",
        "tool --password-file secrets.txt --key ./server.pem --token --verbose",
        "docker run -u 1000:1000 img",
        "?token=[hidden secret abc123] password: [key hidden]",
        "postgres://me:{secret:db}@host postgres://me:${PW}@host",
        "pip install sk-learn-extra-tools npm_config_registry",
        "git checkout 3f786850e387550fdab836ed7e6dc881de23001b",
    ] {
        assert_eq!(values(text), [""; 0], "{text}");
    }
}

#[test]
fn every_argument_is_searched_under_its_name() {
    let arguments = json!({
        "key": "Enter",
        "password": "a b",
        "headers": { "Authorization": "Bearer first-one", "Cookie": "id=7; b=8", "Accept": "text/html" },
        "args": ["--token", "second-one", "-H", "X-Api-Key: third-1", "--key", "name"],
        "deep": [{ "name": "API_KEY", "value": "fourth-one" }, { "code": "secret = 'fifth-1'" }],
    });
    assert_eq!(
        find_in_json(&arguments),
        [
            "a b",
            "first-one",
            "id=7; b=8",
            "second-one",
            "third-1",
            "fourth-one",
            "fifth-1"
        ]
    );
}

#[test]
fn whatever_the_text_the_places_are_whole_and_in_order() {
    let pieces = "token|password|--key|-u|Bearer|=|:| |is |'|\"|\\|?|&|://|@|é|…|abc123def|%C3|{|(|,|\n|-----BEGIN|PRIVATE KEY-----|-----END";
    let pieces: Vec<&str> = pieces.split('|').collect();
    let mut random = fastrand::Rng::with_seed(15);
    let mut text = || -> String {
        (0..random.usize(..14))
            .filter_map(|_| random.choice(&pieces).copied())
            .collect()
    };
    for _ in 0..10_000 {
        let list = [text(), text()];
        let mut done = 0;
        for found in find(&list[0]) {
            assert!(
                found.range.start >= done && !list[0][found.range.clone()].is_empty(),
                "{list:?}"
            );
            done = found.range.end;
        }
        for (at, found) in find_in_list(&list) {
            assert!(list[at].get(found.range).is_some(), "{list:?}");
        }
    }
}
