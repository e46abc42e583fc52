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
fn names_paths_placeholders_and_captions_are_no_secrets() {
    for text in [
        "https://a.example/l?sort_key=created_at&group_key=customer&key=created_at",
        "API_KEY=your-api-key-here",
        "API_KEY = 'YOUR_API_KEY' and Bearer xxxxxxxxxxxxxxxxxxxx",
        "rsync -u host:/srv/data . && rsync -u host:backups .",
        "Authorization: PO-2026-0042",
        "password=args.password",
        "password=form.data",
        "password=new_password",
        "csrf_token=csrf_token",
        "tool --project-key MARKETING",
        r#"{"password": "Passwort", "forgot_password": "Oublié ?"}"#,
        r#"{"password": "Mot de passe", "new_password": "Must have 8 letters"}"#,
        r#"print("password: " + typed + " was wrong")"#,
        r#"fields("password", "username", "address1")"#,
        "Each user is identified by 'username'.",
        "docker run --name mysql -p3306:3306 mysql; mysql -p shop_2026",
        "docker login; mkdir -p build2026; sshpass -e scp -p notes2.txt h:",
        "curl -b cookies.txt http://a.example:8080?to=ada@b.example",
        "redis://user:pass@host postgres://me:…@host MYSQL_ROOT_PASSWORD=password",
        "parse_www_authenticate(response, 'www-authenticate')",
        "Usage: login <password> <file>",
    ] {
        assert_eq!(values(text), [""; 0], "{text}");
    }
}

#[test]
fn a_password_after_a_label_is_taken_whole() {
    for password in [
        "correct horse battery staple",
        "$ummer2026x",
        "Sunflower",
        "Ab\"cdef02gh7",
        "Ab1\\cdef08\\",
    ] {
        let body = json!({ "password": password, "user": "ada" }).to_string();
        assert_eq!(values(&body), [password]);
        assert_eq!(values(&format!("curl -d {}", json!(body))), [password]);
    }
    for (text, password) in [
        ("password: #", "Ab1&cdef08gh"),
        ("(password: #), then", "Ab1,cdef09gh"),
        ("postgres://me:#@h/db", "Ab1#cdef04gh"),
        ("curl -u 'me:#' x", "Ab1 cdef05"),
        ("The password is #.", "Tr0ub4dor&3xyz"),
        ("password=#&user=ada", "Ab1cdef"),
        ("PGPASSWORD=#;psql", "Ab1cdef"),
    ] {
        assert_eq!(values(&text.replace('#', password)), [password], "{text}");
    }
    let request = json!({ "body": r#"{"password": "My dog is old"}"# });
    assert_eq!(find_in_json(&request), ["My dog is old"]);
}

#[test]
fn the_common_ways_to_pass_a_secret_are_known() {
    let secret = "Qz01vK8mWp3Lx9Tb4R";
    for text in [
        "**Password:** #",
        "**Password**: #",
        "<password>#</password>",
        "api_key: str = \"#\"",
        "define('DB_PASSWORD', '#');",
        "xhr.setRequestHeader(\"X-Api-Key\", \"#\")",
        "aws configure set aws_secret_access_key #",
        "Passwort: #",
        "mysql -u root -p#",
        "sshpass -p # ssh x",
        "docker login -u me \\\n  -p #",
        "curl -ume:# x",
        "redis-cli -a #",
        "/usr/bin/zip -P '#' a.zip",
        "get(u, auth=(\"me\",\"#\"))",
        "s.login(\"me@a.example\", \"#\")",
        "CREATE USER a IDENTIFIED BY '#'",
    ] {
        assert_eq!(values(&text.replace('#', secret)), [secret], "{text}");
    }
    let cookie = format!("sessionid={secret}");
    assert_eq!(values(&format!("curl -b \"{cookie}\"")), [cookie]);
    for arguments in [
        json!({ "command": "docker", "args": ["login", "-u", "me", "-p", secret] }),
        json!({ "headers": ["site", "password"], "rows": [["shop2026", secret], ["b", ""]] }),
        json!({ "sheets": [{ "rows": [["token", "Password"], ["Ethereum", secret]] }] }),
    ] {
        assert_eq!(find_in_json(&arguments), [secret], "{arguments}");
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
    let pieces = "token|password|<|>|</|\\\"|login|curl |mysql |-p|by|**|--key|-u|Bearer|=|:| |is |'|\"|\\|?|&|://|@|é|…|abc123def|%C3|{|(|,|\n|-----BEGIN|PRIVATE KEY-----|-----END";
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
