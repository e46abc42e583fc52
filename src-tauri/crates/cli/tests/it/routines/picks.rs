//! A routine never acts on whatever is at some position of a listing.

use deskhand_kit::{desktop::Desktop, player::Player, programs::Ran};
use serde_json::json;

use super::{grant, record, run, with_params, write};
use crate::{home, put, read, writing};

fn furnished() -> Desktop {
    let home = home();
    for name in ["in/keep.txt", "in/old.txt"] {
        put(&home, &format!("Deskhand/{name}"), "text");
    }
    home
}

#[test]
fn what_the_model_picked_from_a_listing_is_saved_only_as_a_parameter() {
    for (tool, listing) in [
        ("dir_list", json!({ "path": "in" })),
        ("tree", json!({ "path": "." })),
        ("glob", json!({ "pattern": "in/*" })),
        ("glob", json!({ "pattern": "in/o*" })),
        ("grep", json!({ "pattern": "text" })),
        (
            "run_script",
            json!({ "code": "(await tools.dir_list({ path: 'in' })).entries" }),
        ),
    ] {
        let home = furnished();
        let deleting = json!({ "path": "in/old.txt" });
        let player = Player::default()
            .call(tool, listing)
            .call("file_delete", deleting);
        home.deskhand_run(&player.model(), &["Delete the stale one", "--auto"])
            .exits(0);
        let chat = home.latest_chat();
        let save = |params| {
            home.deskhand(&with_params(
                &["routine", "save", "job", "--chat", &chat],
                params,
            ))
        };
        let refused = save(&[]).saying("old.txt” from what").saying("by position");
        assert!(refused.status != 0, "{tool}");
        run(&home, &[]).saying("There is no routine job");

        save(&["file=in/old.txt"]).exits(0);
        grant(&home);
        put(&home, "Deskhand/in/new.txt", "text");
        run(&home, &[]).exits(1);
        assert!(
            read(&home, "in/keep.txt")
                .and(read(&home, "in/new.txt"))
                .is_some()
        );
        run(&home, &["file=in/new.txt"]).exits(0);
        assert_eq!(read(&home, "in/new.txt"), None);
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
    home.deskhand(&["routine", "run", "job", "--auto"])
}

#[test]
fn a_stored_routine_that_picks_by_position_does_not_run() {
    let (home, listing) = (furnished(), "tool = 'dir_list'\nwith.path = 'in'");
    for name in [
        "list.entries[1].name",
        "list.entries[0].name",
        "list.entries[ -1 ].name",
        "list.entries.1.name",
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
