//! Values and choices that have no source, and the three ways to settle them.

use deskhand_kit::{
    desktop::Desktop,
    model::{ScriptedModel, Step, call, say},
    player::Player,
    programs::Ran,
};
use serde_json::json;

use super::{Site, record, run, run_unasked, settle, text, unsettled, write};
use crate::{home, put, read, writing};

fn run_with(home: &Desktop, steps: impl IntoIterator<Item = Step>) -> (Ran, ScriptedModel) {
    let model = ScriptedModel::start(steps);
    let mut command = home.deskhand_command(&["routine", "run", "job", "--auto"]);
    (Ran::of(command.args(model.options())), model)
}

fn with_a_verdict() -> Desktop {
    let home = home();
    put(&home, "Deskhand/costs.txt", "We spent 900 of 800.");
    let player = Player::default()
        .call("file_read", json!({ "path": "costs.txt" }))
        .call("file_write", writing("verdict.txt", "Overspent"));
    record(&home, "Judge costs.txt in verdict.txt", player, &[]);
    put(&home, "Deskhand/costs.txt", "We spent 10 of 800.");
    put(&home, "Deskhand/verdict.txt", "");
    home
}

#[test]
fn a_verdict_blocks_runs_and_schedules_whatever_auto_says() {
    let home = with_a_verdict();
    run_unasked(&home).exits(1).saying("“Overspent”");
    let scheduling = home.deskhand(&["routine", "schedule", "job", "0 9 * * *"]);
    scheduling.exits(1).saying("must be settled");
    let rewrite =
        json!({ "action": "update", "name": "job", "text": "[[steps]]\ntool = 'datetime'" });
    let updating = home.deskhand(&["call", "routine", &rewrite.to_string(), "--auto"]);
    updating.exits(1).saying("only the user");
    home.deskhand(&["routine", "settle", "job", "--auto"])
        .exits(0)
        .saying("1. Step 2");
    assert_eq!(read(&home, "verdict.txt").unwrap(), "");

    settle(&home, "--same");
    assert!(!text(&home).contains("file_read"));
    run_unasked(&home).exits(0);
    assert_eq!(read(&home, "verdict.txt").unwrap(), "Overspent");
}

#[test]
fn a_value_to_ask_for_becomes_a_parameter() {
    let home = with_a_verdict();
    settle(&home, "--ask");
    run_unasked(&home).exits(2).saying("needs a value");
    super::grant(&home);
    run(&home, &["value=Fine"]).exits(0);
    assert_eq!(read(&home, "verdict.txt").unwrap(), "Fine");
}

#[test]
fn a_date_to_ask_for_may_be_given_in_words() {
    let home = home();
    let [today, yesterday] = ["today", "yesterday"].map(|it| home.run("date", &["+%F", "-d", it]));
    let player = Player::default().call("file_write", writing(today.trim(), "log"));
    record(&home, "Start a log", player, &[]);
    settle(&home, "--ask");
    super::grant(&home);
    run(&home, &["date=yesterday"]).exits(0);
    assert!(read(&home, yesterday.trim()).is_some());
}

#[test]
fn the_assistant_decides_from_the_file_of_the_day_with_no_tools_or_says_that_it_cannot() {
    let home = with_a_verdict();
    settle(&home, "--assistant");
    let (ran, _) = run_with(&home, [say(r#"{"cannot": "There is no limit"}"#)]);
    ran.exits(1).saying("There is no limit");
    let (ran, _) = run_with(&home, [say("Well,\nhmm"), say("I wonder")]);
    ran.exits(1).saying("I wonder");
    assert_eq!(read(&home, "verdict.txt").unwrap(), "");

    let (ran, model) = run_with(&home, [say(r#"{"answer": "Underspent"}"#)]);
    ran.exits(0);
    let asked = model.last_request();
    assert!(
        asked.user_texts().concat().contains("spent 10 of 800") && asked.tool_names().is_empty()
    );
    assert_eq!(read(&home, "verdict.txt").unwrap(), "Underspent");
}

#[test]
fn which_files_went_where_is_one_choice_that_the_assistant_can_make_again() {
    let home = home();
    for name in ["tax.pdf", "cat.jpg", "todo.txt"] {
        put(&home, &format!("Deskhand/in/{name}"), "x");
    }
    let moving = |name: &str, to: &str| json!({ "path": format!("in/{name}"), "destination": to });
    let player = Player::default()
        .call("dir_list", json!({ "path": "in" }))
        .call("file_move", moving("tax.pdf", "Papers/"))
        .call("file_move", moving("cat.jpg", "Photos/"));
    record(&home, "Tidy the folder", player, &[]);
    assert_eq!(unsettled(&home).lines().count(), 1);
    settle(&home, "--assistant");
    put(&home, "Deskhand/in/dog.jpg", "x");
    let (ran, _) = run_with(&home, [say("I could not do this.")]);
    ran.exits(1).saying("changed nothing");
    let (ran, model) = run_with(
        &home,
        [
            call("file_move", moving("dog.jpg", "Photos/")),
            say("Tidied."),
        ],
    );
    ran.exits(0);
    assert!(
        model.requests()[0]
            .user_texts()
            .concat()
            .contains("dog.jpg")
    );
    assert!(read(&home, "Photos/dog.jpg").is_some());
}

#[test]
fn what_the_assistant_worked_out_by_itself_is_unsettled() {
    let reading = || Player::default().call("csv_read", json!({ "path": "a.csv" }));
    let year = home().run("date", &["+%Y"]);
    let year = year.trim();
    let names = json!({ "path": "b.csv", "headers": ["Name"], "rows": [["Maple"], ["Birch"]] });
    let renaming = json!({ "path": "a.csv", "destination": "Maple 4471.csv" });
    for (said, player, why) in [
        (
            "Note the average",
            reading().call("file_write", writing("n", "2255.5")),
            "“2255.5”",
        ),
        (
            "Note the average",
            reading()
                .call("calculator", json!({ "expression": "(4471 + 40) / 2" }))
                .call("file_write", writing("n", "2255.5")),
            "/ 2”",
        ),
        (
            "Name a.csv after its biggest",
            reading().call("file_move", renaming),
            "“Maple 4471.csv”",
        ),
        (
            "Answer yes or no: are we rich?",
            reading().call("file_write", writing("n", "yes")),
            "“yes”",
        ),
        (
            "Delete a.csv if all is paid",
            reading().call("file_delete", json!({ "path": "a.csv" })),
            "“if all is paid”",
        ),
        (
            "List the names that have a sum",
            reading().call("csv_write", names.clone()),
            "no step looks at that column",
        ),
        (
            "Check a.csv, and make Approved or Rejected",
            reading().call("dir_create", json!({ "path": "Approved" })),
            "looked at a.csv before it acted",
        ),
        (
            "Make a ranking in b.csv",
            reading().call("csv_write", names.clone()),
            "“ranking in b”",
        ),
        (
            "List those who have agreed",
            reading().call("csv_write", names.clone()),
            "“who have agreed”",
        ),
        (
            "Note both totals",
            reading()
                .call("file_read", json!({ "path": "bank.txt" }))
                .call("file_write", writing("n", "4511, 4511")),
            "both “4511”",
        ),
        (
            "Copy the figures",
            Player::default()
                .call("csv_read", json!({ "path": "equal.csv" }))
                .call("csv_write", json!({ "path": "b.csv", "headers": ["Item", "N"], "rows": [["Ink", "10"], ["Pen", "5"]] })),
            "“Ordered” and “Delivered” were equal",
        ),
        (
            "Start a log for today",
            Player::default().call("file_write", writing(&format!("log-{year}-01-05"), "log")),
            "worked out the date",
        ),
    ] {
        let home = home();
        put(&home, "Deskhand/a.csv", "Name,Sum\nMaple,4471\nBirch,40\n");
        put(&home, "Deskhand/bank.txt", "4511");
        put(&home, "Deskhand/equal.csv", "Item,Ordered,Delivered\nInk,10,10\nPen,5,5\n");
        record(&home, said, player, &[]);
        assert!(unsettled(&home).contains(why), "{said}: {}", text(&home));
    }
}

fn tickets(numbers: &[u32]) -> String {
    let item = |n| {
        format!(
            "<li><span>Ticket {n}: printer trouble</span> <button onclick=\"fetch('/did?{n}').then(() => this.replaceWith('closed'))\">Close</button>"
        )
    };
    format!(
        "<h1>Tickets</h1><ul>{}</ul>",
        numbers.iter().map(item).collect::<String>()
    )
}

#[test]
fn a_row_is_taken_by_what_the_user_called_it_and_never_by_its_place() {
    let second = |player: Player| player.on("browser_click", ("button \"Close\"", 1), json!({}));
    let (named, site) = (home(), Site::start(&tickets(&[101, 102, 103])));
    site.record(&named, "Close ticket 102", second, &[]);
    assert!(text(&named).contains("gone = true"));
    let picked = home();
    site.record(&picked, "Close the urgent one", second, &[]);
    assert!(unsettled(&picked).contains("Ticket 102"));

    site.take_deeds();
    site.show(&tickets(&[102, 104, 101]));
    run(&named, &[])
        .exits(0)
        .saying("Clicked button \"Close\" beside “Ticket 102");
    assert_eq!(site.take_deeds(), ["?102"]);
}

#[test]
fn a_stored_routine_with_the_recorders_note_stops_before_it_acts_and_another_note_does_not() {
    let home = home();
    let noted = |note: &str| {
        let step = |name| {
            format!(
                "[[steps]]\ntool = 'file_write'\nwith = {{ path = '{name}', content = 'Rain' }}\n"
            )
        };
        write(
            &home,
            &format!("{}{}note = '{note}'", step("first"), step("second")),
        );
        run_unasked(&home)
    };
    noted(
        "It has values that the model wrote after reading, and they will be the same in every run.",
    )
    .exits(1)
    .saying("routine settle job");
    assert_eq!(read(&home, "first"), None);
    noted("Mind the weather.")
        .exits(0)
        .saying("Mind the weather.");
}

#[test]
fn other_spellings_of_a_parameter_follow_it_or_are_unsettled_and_no_row_writes_over_another() {
    let (monthly, named) = (home(), home());
    let report = Player::default().call("file_write", writing("2031-11.md", "November"));
    record(&monthly, "Start the report", report, &["month=2031-11"]);
    assert!(unsettled(&monthly).contains("“November” fits only"));

    let letter = Player::default().call("file_write", writing("oak.md", "Dear Oak"));
    record(&named, "Write to Oak", letter, &["who=Oak"]);
    let batch = |table: &str| {
        put(&named, "Deskhand/all.csv", table);
        named.deskhand(&["routine", "run", "job", "--auto", "--csv", "all.csv"])
    };
    batch("who\nElm\nELM\n")
        .exits(2)
        .saying("both be written to elm.md");
    batch("who\nElm\nAsh\n").exits(0);
    assert_eq!(read(&named, "ash.md").unwrap(), "Dear Ash");

    let step =
        "[[steps]]\nfor_each_of = '{{ [\"a\", \"a\"] }}'\n[[steps.steps]]\ntool = 'file_write'";
    write(
        &named,
        &format!("{step}\nwith = {{ path = '{{{{ row }}}}', content = '' }}"),
    );
    run_unasked(&named).exits(1).saying("Two rows would both");
}
