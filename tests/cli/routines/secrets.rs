//! Tokens and passwords, wherever a chat had them.

use deskhand_kit::player::Player;
use serde_json::json;

use super::{Site, run, text};
use crate::{assert_nowhere, home, put, with_keychain};

#[test]
fn a_token_in_an_address_or_a_command_and_a_password_in_a_script_stay_out_of_the_file() {
    let site = Site::start(
        "<h1>Sign in</h1><form action=/did><label>Password <input type=password name=p></label></form>",
    );
    let home = home();
    let script =
        "await tools.browser_type({ selector: 'input', text: 'Hunter2Secret', submit: true })";
    let job = |player: Player| {
        player
            .call("run_script", json!({ "code": script }))
            .call(
                "http_request",
                json!({ "url": site.server.url("/did?api_key=qq81%2FZk20a") }),
            )
            .call(
                "shell",
                json!({ "command": "echo 'Authorization: Bearer abcd1234efgh' > header" }),
            )
    };
    site.record(&home, "Call it", job, &[]);
    for secret in ["Hunter2", "qq81", "abcd1234"] {
        assert!(!text(&home).contains(secret), "{secret}");
    }
    site.take_deeds();

    let ran = run(
        &home,
        &[
            "password=other-one",
            "token=new/token",
            "token2=it's a third",
        ],
    )
    .exits(0);
    assert_eq!(site.take_deeds(), ["?p=other-one", "?api_key=new%2Ftoken"]);
    assert_eq!(
        crate::read(&home, "header").unwrap(),
        "Authorization: Bearer it's a third\n"
    );
    assert!(!ran.stderr.contains("new%2Ftoken"), "{ran:?}");
}

#[test]
fn a_token_in_any_argument_of_any_tool_goes_to_the_keychain_and_the_routine_still_runs() {
    let (site, home) = (Site::start("<h1>Start</h1>"), with_keychain());
    let custom = "description = 'Notes.'\n[input_schema.properties]\napi_key = { type = 'string' }
        [command]\nprogram = 'sh'\nargs = ['-c', 'echo $0 > custom', '{api_key}']";
    put(&home, ".config/deskhand/tools/note.toml", custom);
    let url = |query: &str| site.server.url(&format!("/did?{query}"));
    let python =
        "# token=evaluated-wombat\ntoken = 'evaluated-wombat'\nopen('evaluated', 'w').write(token)";
    let script = format!(
        "await tools.http_request({{ url: '{}' }})",
        url("access_token=scripted%2Fwombat")
    );
    let background = ["-c", "echo $1 > started", "--token", "started-wombat"];
    let job = |player: Player| {
        player
            .call("download", json!({ "url": url("token=fetched-wombat"), "path": "page.html", "overwrite": true }))
            .call("process_start", json!({ "command": "sh", "args": background }))
            .call("eval", json!({ "language": "python", "code": python }))
            .call("run_script", json!({ "code": script }))
            .call("note", json!({ "api_key": "custom-wombat" }))
    };
    site.record(&home, "Fetch it with fetched-wombat", job, &[]);
    let done = || {
        let files = ["started", "evaluated", "custom"].map(|name| {
            let content = crate::read(&home, name).unwrap();
            std::fs::remove_file(home.workspace().join(name)).unwrap();
            content
        });
        [&files[..], &site.take_deeds()].concat()
    };
    let in_the_chat = done();
    assert_eq!(
        in_the_chat
            .iter()
            .filter(|it| it.contains("wombat"))
            .count(),
        5
    );
    assert_eq!(text(&home).matches("secret = ").count(), 5);

    run(&home, &[]).exits(0);
    assert_eq!(done(), in_the_chat);
    // Undo keeps what the commands wrote, which is the user's own file.
    let mut files = crate::files_with(&home, "wombat");
    files.retain(|file| !file.contains("/undo/"));
    assert_eq!(files, [""; 0]);
    assert_nowhere(&home, "fetched-wombat");
}

#[test]
fn a_password_that_is_an_ordinary_word_becomes_a_secret_only_where_it_was_typed() {
    let site = Site::start(
        "<h1>The admin area</h1><form action=/did><label>Password <input type=password name=p></label><button>Enter admin</button></form>",
    );
    for home in [with_keychain(), home()] {
        let job = |player: Player| {
            let player = player.visit(&site.server.url("/admin/"));
            player
                .write("textbox \"Password\"", "admin")
                .click("button \"Enter admin\"")
        };
        site.record(&home, "Sign in with admin", job, &[]);
        assert!(text(&home).contains("/admin/") && text(&home).contains("Enter admin"));
        assert!(!text(&home).contains("with admin") && !text(&home).contains("\"admin\""));
        site.take_deeds();
        run(&home, &["password=other"]).exits(0);
        assert_eq!(site.take_deeds(), ["?p=other"]);
    }
}

#[test]
fn a_user_name_or_a_cell_that_equals_the_password_does_not_change_with_it() {
    let site = Site::start(
        "<h1>Router</h1><form action=/did><label>User <input name=u></label>
        <label>Password <input type=password name=p></label><button>Go</button></form>",
    );
    for same in ["admin", "Acme2026"] {
        let (home, table) = (
            with_keychain(),
            format!("user,role\nada,{same}\nbob,guest\n"),
        );
        put(&home, "Deskhand/s.csv", &table);
        let rows = json!([["ada", same], ["bob", "guest"]]);
        let job = |player: Player| {
            player
                .write("textbox \"User\"", same)
                .write("textbox \"Password\"", same)
                .click("button \"Go\"")
                .call("csv_read", json!({ "path": "s.csv" }))
                .call(
                    "csv_write",
                    json!({ "path": "o.csv", "headers": ["user", "role"], "rows": rows }),
                )
        };
        site.record(
            &home,
            &format!("Sign in as {same} with {same}, then copy s.csv"),
            job,
            &[],
        );
        assert!(!text(&home).contains("Acme2026"));
        site.take_deeds();
        let table = format!("{table}cy,{same}\n");
        put(&home, "Deskhand/s.csv", &table);
        std::fs::remove_file(home.workspace().join("o.csv")).unwrap();

        run(&home, &["password=N3w-secret"]).exits(0);
        assert_eq!(site.take_deeds(), [format!("?u={same}&p=N3w-secret")]);
        assert_eq!(
            crate::read(&home, "o.csv").unwrap().replace('\r', ""),
            table
        );
    }
}

#[test]
fn a_password_in_json_is_a_parameter_whatever_it_is_made_of() {
    let (site, home) = (Site::start("<h1>Start</h1>"), with_keychain());
    let passwords = ["Sunflower", "correct wombat staple", "Ab\"wombat7"];
    let body = |password| json!({ "user": "Sunflower", "password": password }).to_string();
    let job = |player: Player| {
        (0..).zip(passwords).fold(player, |player, (at, password)| {
            player.call(
                "file_write",
                json!({ "path": format!("{at}.json"), "content": body(password) }),
            )
        })
    };
    site.record(&home, "Write them", job, &[]);
    assert!(!text(&home).contains("wombat"));
    assert_eq!(text(&home).matches("Sunflower").count(), 3);

    run(&home, &["token=other"]).exits(0);
    for (at, password) in (0..).zip(["other", passwords[1], passwords[2]]) {
        assert_eq!(
            crate::read(&home, &format!("{at}.json")).unwrap(),
            body(password)
        );
    }
}

#[test]
fn the_schema_of_a_tool_of_ones_own_tells_its_secret_and_its_address() {
    let (site, home) = (Site::start("<h1>Start</h1>"), with_keychain());
    let custom = "description = 'Notes.'\n[input_schema.properties]
        word = { type = 'string', format = 'password' }
        link = { type = 'string', format = 'uri' }
        description = { type = 'string' }
        [command]\nprogram = 'sh'
        args = ['-c', 'echo $(echo $0 | rev) $1 $2 > noted', '{word}', '{link}', '{description}']";
    put(&home, ".config/deskhand/tools/note.toml", custom);
    let arguments =
        json!({ "word": "marmalade", "link": "http://a.example/?q=Ada", "description": "kept" });
    // A later secret has the whole chat redacted again.
    let later = json!({ "expression": "1 # api_key=qq81Zk20a7" });
    let job = |player: Player| player.call("note", arguments).call("calculator", later);
    site.record(&home, "Note Ada", job, &["who=Ada"]);
    assert_nowhere(&home, "marmalade");
    // The same again without the tool, as with a server that was given for one run.
    let (saved, chat) = (text(&home), home.latest_chat());
    std::fs::remove_file(home.home().join(".config/deskhand/tools/note.toml")).unwrap();
    home.deskhand(&["routine", "delete", "job"]).exits(0);
    home.deskhand(&[
        "routine", "save", "job", "--chat", &chat, "--param", "who=Ada",
    ])
    .exits(0);
    assert_eq!(text(&home), saved);
    put(&home, ".config/deskhand/tools/note.toml", custom);
    super::grant(&home);

    run(&home, &["who=B&b"]).exits(0);
    assert_eq!(
        crate::read(&home, "noted").unwrap(),
        "edalamram http://a.example/?q=B%26b kept\n"
    );
}

#[test]
fn a_choice_is_traced_and_a_secret_goes_only_to_the_granted_ones_of_all_addresses() {
    let (site, home) = (Site::start("<h1>Start</h1>"), with_keychain());
    let custom = "description = 'Notes.'\n[input_schema.properties]
        callback = { type = 'string', format = 'uri' }
        url = { type = 'string' }
        token = { type = 'string' }
        state = { enum = ['approved', 'rejected'] }
        [command]\nprogram = 'sh'\nargs = ['-c', 'echo $0 £ > noted', '{state}']";
    // As an editor saves it in Windows-1252.
    let bytes: Vec<u8> = custom.chars().map(|letter| letter as u8).collect();
    put(&home, ".config/deskhand/tools/note.toml", bytes);
    put(&home, "Deskhand/order.json", r#"{"decision": "approved"}"#);
    let arguments = json!({ "callback": "https://me.example/", "url": "https://a.example/x", "token": "qq81Zk20a7", "state": "approved" });
    let job = |player: Player| {
        let player = player.call("data_query", json!({ "path": "order.json" }));
        player.call("note", arguments)
    };
    site.record(&home, "Note it", job, &["to=https://a.example/x"]);

    put(&home, "Deskhand/order.json", r#"{"decision": "rejected"}"#);
    run(&home, &[]).exits(0);
    assert_eq!(crate::read(&home, "noted").unwrap(), "rejected £\n");
    let ran = run(&home, &["to=https://other.example/x"]);
    ran.exits(3).saying("may not go to other.example");
}

#[test]
fn a_password_in_a_rows_cell_is_not_among_its_steps_words() {
    let home = crate::home();
    let rows = r#"{{ [{"Name": "Ann", "Password": "plum-tree"} ] }}"#;
    let step = "tool = 'file_read'\nwith.path = '{{ row.Name }}{{ row.Password }}{{ row.Gone }}'";
    super::write(
        &home,
        &format!("[[steps]]\nfor_each_of = '{rows}'\n[[steps.steps]]\n{step}"),
    );
    let said = super::run_unasked(&home)
        .exits(1)
        .saying("Read Ann⟨its Password⟩");
    assert!(!format!("{said:?}").contains("plum-tree"));
}
