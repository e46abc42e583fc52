//! A routine never acts on whatever is at some position of a listing.

use deskhand_kit::{desktop::Desktop, player::Player, programs::Ran};
use serde_json::{Value, json};

use super::{grant, record, run, run_unasked, settle, text, unsettled, write};
use crate::{home, put, read, writing};

fn furnished() -> Desktop {
    let home = home();
    for name in ["in/keep.txt", "in/old.txt"] {
        put(&home, &format!("Deskhand/{name}"), "text");
    }
    home
}

/// Has the player do a job, and tries to save it.
fn saving(home: &Desktop, prompt: &str, player: Player) -> Ran {
    home.deskhand_run(&player.model(), &[prompt, "--auto"])
        .exits(0);
    home.deskhand(&["routine", "save", "job", "--chat", &home.latest_chat()])
}

fn script(code: &str) -> Value {
    json!({ "code": format!("const l = await tools.dir_list({{ path: 'in' }}); {code}") })
}

#[test]
fn a_file_that_the_model_picked_is_unsettled_and_then_keeps_its_name() {
    let deleting = || ("file_delete", json!({ "path": "in/old.txt" }));
    let command = |command: &str| ("shell", json!({ "command": command }));
    let names = "l.entries.map(e => e.name).filter(name => name < 'p' && name > 'l')";
    for ((tool, listing), (action, given)) in [
        (("dir_list", json!({ "path": "in" })), deleting()),
        (("tree", json!({ "path": "." })), deleting()),
        (("glob", json!({ "pattern": "in/*" })), deleting()),
        (("glob", json!({ "pattern": "in/o*" })), deleting()),
        (("grep", json!({ "pattern": "text" })), deleting()),
        (("run_script", script("l.entries")), deleting()),
        (("run_script", script(names)), deleting()),
        (command("ls in"), deleting()),
        (command("ls in | grep ^o"), deleting()),
        (command("echo in/o*"), command("rm in/old.txt")),
    ] {
        let home = furnished();
        let player = Player::default().call(tool, listing).call(action, given);
        saving(&home, "Delete the stale one", player).exits(0);
        put(&home, "Deskhand/in/other.txt", "text");
        run_unasked(&home)
            .exits(1)
            .saying("old.txt” from what it was shown");
        settle(&home, "--same");
        run_unasked(&home).exits(1);
        assert!(read(&home, "in/other.txt").is_some(), "{}", text(&home));
        put(&home, "Deskhand/in/old.txt", "text");
        run_unasked(&home).exits(0);
        assert_eq!(read(&home, "in/old.txt"), None);
    }
}

#[test]
fn a_picked_file_can_be_a_parameter_and_another_picked_value_is_unsettled() {
    let home = furnished();
    let listing = || Player::default().call("dir_list", json!({ "path": "in" }));
    let noting = listing().call("file_write", writing("note", "See old.txt"));
    saving(&home, "Note it", noting)
        .exits(0)
        .saying("See old.txt” after reading");
    home.deskhand(&["routine", "delete", "job"]).exits(0);
    let player = listing().call("file_delete", json!({ "path": "in/old.txt" }));
    record(&home, "Delete the stale one", player, &["file=in/old.txt"]);
    assert_eq!(unsettled(&home), "");
    grant(&home);
    run(&home, &["file=in/keep.txt"]).exits(0);
    assert_eq!(read(&home, "in/keep.txt"), None);
}

#[test]
fn a_folder_on_the_way_is_no_pick_and_a_printed_date_is_read_afresh() {
    let home = furnished();
    put(&home, "Deskhand/reports/a", "");
    put(&home, "Deskhand/day", "2026-03-01");
    let player = Player::default()
        .call("dir_list", json!({ "path": "." }))
        .call("shell", json!({ "command": "cat day" }))
        .call("file_write", writing("reports/2026-03-01", "hello"));
    saving(&home, "Write hello for the day", player).exits(0);
    assert_eq!(unsettled(&home), "");
    put(&home, "Deskhand/day", "2026-04-02");
    run_unasked(&home).exits(0);
    assert_eq!(read(&home, "reports/2026-04-02").unwrap(), "hello");
}

#[test]
fn taking_every_file_is_a_loop_over_the_kind_that_was_asked_for_or_is_unsettled() {
    let moves =
        ["in/keep.txt", "in/old.txt"].map(|it| json!({ "path": it, "destination": "out/" }));
    let one_by_one = |player: Player| {
        let each = moves.iter().cloned();
        each.fold(player, |player, it| player.call("file_move", it))
    };
    let listing = || Player::default().call("dir_list", json!({ "path": "in" }));
    let together = listing().call("file_move", json!({ "moves": moves }));
    for player in [one_by_one(listing()), together] {
        let home = furnished();
        saving(&home, "Move all the TXT files to out", player).exits(0);
        put(&home, "Deskhand/in/new.txt", "text");
        put(&home, "Deskhand/in/thesis.md", "text");
        run_unasked(&home).exits(0);
        assert!(
            read(&home, "out/new.txt")
                .and(read(&home, "in/thesis.md"))
                .is_some()
        );
    }
    let printing = Player::default().call("shell", json!({ "command": "ls -1 in" }));
    for player in [listing(), printing] {
        saving(&furnished(), "Move the scans to out", one_by_one(player))
            .exits(0)
            .saying("chose “keep.txt”, “old.txt” from");
    }
}

#[test]
fn a_script_that_picks_by_position_is_neither_saved_nor_run() {
    let delete = |name: &str| format!("await tools.file_delete({{ path: 'in/' + {name} }})");
    let home = furnished();
    let player = Player::default().call("run_script", script(&delete("l.entries[1].name")));
    saving(&home, "Delete the stale one", player)
        .exits(1)
        .saying("by position");

    let running = |codes: &[String]| {
        let home = furnished();
        let step = |code: &String| {
            let code = &script(code)["code"];
            format!("[[steps]]\ntool = 'run_script'\nwith.code = {code}\n")
        };
        write(&home, &codes.iter().map(step).collect::<String>());
        (
            run_unasked(&home),
            read(&home, "in/keep.txt").is_some(),
            read(&home, "in/old.txt").is_some(),
        )
    };
    let names = "const names = l.entries.map(e => e.name);";
    for (before, name) in [
        ("", "l.entries[1].name"),
        ("", "l.entries[{{ 1 }}].name"),
        ("", "l.entries.at(-1).name"),
        ("", "l.entries.filter(e => e.name.endsWith('.txt'))[0].name"),
        ("const n = 1, { entries: all } = l;", "all[n].name"),
        ("const [, second] = l.entries;", "second.name"),
        (names, "names[names.length - 1]"),
        (names, "[...names].pop()"),
        (names, "names.slice(1).join()"),
    ] {
        let (ran, keep, old) = running(&[before.into(), delete(name)]);
        ran.exits(1).saying("by position");
        assert!(keep && old, "{name}");
    }
    let (each, nth) = (delete("e.name"), delete("l.entries[i].name"));
    for (code, keeps_one) in [
        (format!("for (const e of l.entries) {each}"), false),
        (
            format!("for (let i = 0; i < l.entries.length; i++) {nth}"),
            false,
        ),
        (
            format!("let i = 0; while (i < l.entries.length) {{ {nth}; i++ }}"),
            false,
        ),
        (
            format!("while (l.entries.length) {{ const e = l.entries.pop(); {each} }}"),
            false,
        ),
        (
            format!("const i = l.entries.findIndex(e => e.name == 'old.txt'); {nth}"),
            true,
        ),
        (
            delete("l.entries.filter(e => e.name == 'old.txt')[0].name"),
            true,
        ),
        (delete("l.entries.map(e => e.name).sort().pop()"), true),
        (
            format!("for (const row of [[1, 'old.txt']]) {}", delete("row[1]")),
            true,
        ),
    ] {
        let (ran, keep, old) = running(std::slice::from_ref(&code));
        ran.exits(0);
        assert_eq!((keep, old), (keeps_one, false), "{code}");
    }
}

/// A routine that takes this step, and then deletes the file that `name` gives.
fn deleting(home: &Desktop, first: &str, name: &str) -> Ran {
    let second = format!(
        "tool = 'file_delete'\nwith.path = {}",
        json!(format!("in/{{{{ {name} }}}}"))
    );
    write(
        home,
        &format!("[[steps]]\n{first}\nas = 'list'\n[[steps]]\n{second}"),
    );
    run_unasked(home)
}

#[test]
fn a_stored_routine_that_picks_by_position_does_not_run() {
    let (home, listing) = (furnished(), "tool = 'dir_list'\nwith.path = 'in'");
    for name in [
        "list.entries[1].name",
        "list.entries[0].name",
        "list.entries[ -1 ].name",
        "list.entries.1.name",
        "list.entries['1' | int].name",
        "list.entries[list.entries | length - 1].name",
        "(list.entries | map(attribute='name') | list)[(1 + 0)]",
        "list[\"entries\"][0]['name']",
        "(list.entries | last).name",
        "list.entries[1:] | map(attribute='name') | join",
        "(list.entries | map(attribute='name') | list)[0]",
    ] {
        deleting(&home, listing, name)
            .exits(1)
            .saying("by position");
        assert!(
            read(&home, "in/keep.txt")
                .and(read(&home, "in/old.txt"))
                .is_some()
        );
    }
    let by_key = "({'in': 'absent'})[list.path | split('/') | last] if 1 in [1] else ''";
    deleting(&home, listing, by_key).saying("in/absent");
    let by_name = "(list.entries | sort(attribute='name') | last).name";
    deleting(&home, listing, by_name).exits(0);
    assert_eq!(read(&home, "in/old.txt"), None);
}

#[test]
fn the_only_row_is_taken_for_as_long_as_it_is_the_only_one() {
    let (home, reading) = (furnished(), "tool = 'csv_read'\nwith.path = 'a.csv'");
    put(&home, "Deskhand/a.csv", "id,name\n1,keep.txt\n2,old.txt\n");
    deleting(&home, reading, "list.rows[0][1]")
        .exits(1)
        .saying("2 to choose from");
    put(&home, "Deskhand/a.csv", "id,name\n2,old.txt\n");
    deleting(&home, reading, "list.rows[0][1]").exits(0);
    assert!(read(&home, "in/keep.txt").is_some() && read(&home, "in/old.txt").is_none());
}

#[test]
fn a_sheet_goes_by_its_name_and_a_statement_by_its_place() {
    let home = home();
    let workbook = |sheets: &[(&str, u32)]| {
        let sheet = |(name, amount): &(&str, u32)| json!({ "name": name, "headers": ["n"], "rows": [[amount]] });
        let sheets: Vec<_> = sheets.iter().map(sheet).collect();
        let writing = json!({ "path": "a.xlsx", "sheets": sheets }).to_string();
        home.deskhand(&["call", "sheet_write", &writing, "--auto"])
            .exits(0);
    };
    workbook(&[("Sales", 111), ("Costs", 222)]);
    let statements = ["select n * 3 from Sales", "select 1"];
    let player = Player::default()
        .call("doc_read", json!({ "path": "a.xlsx" }))
        .call(
            "sql",
            json!({ "database": "a.xlsx", "statements": statements }),
        )
        .call("file_write", writing("note", "222 and 333"));
    record(&home, "Note the figures", player, &[]);
    grant(&home);
    workbook(&[("Costs", 444), ("New", 555), ("Sales", 200)]);
    run(&home, &[]).exits(0);
    assert_eq!(read(&home, "note").unwrap(), "444 and 600");
}
