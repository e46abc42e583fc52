//! The assistant takes over where a run stopped.

use deskhand_kit::{desktop::Desktop, model::ScriptedModel, player::Player, programs::Ran};
use serde_json::json;

use super::{Site, impatient, run, text, write};
use crate::{home, read, writing};

fn taking_over(home: &Desktop, button: &str, more: &[&str]) -> (Ran, ScriptedModel) {
    let player = Player::default()
        .click(button)
        .call("routine", json!({ "action": "mend" }));
    let model = player
        .call("routine", json!({ "action": "resume" }))
        .model();
    let mut command = home.deskhand_command(&["routine", "run", "job", "--take-over"]);
    (Ran::of(command.args(model.options()).args(more)), model)
}

#[test]
fn it_does_the_step_on_the_same_page_mends_the_routine_and_the_run_goes_on() {
    let page = |button: &str| {
        format!(
            "<h1>Order</h1><form action=/did><label>Item <input name=item></label><button>{button}</button></form>"
        )
    };
    let (home, site) = (home(), Site::start(&page("Buy")));
    let job = |player: Player| {
        player
            .write("\"Item\"", "tea")
            .click("\"Buy\"")
            .call("file_write", writing("bought", "tea"))
    };
    site.record(&home, "Buy tea", job, &["item=tea"]);
    site.take_deeds();
    impatient(&home);
    write(
        &home,
        &text(&home).replace("tool = \"file_write\"", "tool='file_write' # for the books"),
    );
    site.show(&page("Place the order"));

    // The routine's rights are not the model's.
    taking_over(&home, "\"Place the order\"", &[]).0.exits(1);
    assert_eq!(site.take_deeds(), [""; 0]);

    let (ran, model) = taking_over(
        &home,
        "\"Place the order\"",
        &["--param", "item=milk", "--auto", "--allow", &site.rule()],
    );
    ran.exits(0);
    assert!(
        model
            .last_request()
            .user_texts()
            .concat()
            .contains("stopped at step 3")
    );
    assert_eq!(
        (site.take_deeds(), read(&home, "bought").unwrap()),
        (vec!["?item=milk".to_owned()], "milk".into())
    );
    let journal = home
        .deskhand(&["chats", "show", &home.latest_chat(), "--json"])
        .stdout;
    assert!(
        journal.contains(r#"-on = { role = \"button\", name = \"Buy\""#),
        "{journal}"
    );
    assert!(text(&home).contains("Place the order") && !text(&home).contains("milk"));

    assert!(text(&home).contains("tool='file_write' # for the books"));

    run(&home, &["item=jam"]).exits(0);
    assert_eq!(site.take_deeds(), ["?item=jam"]);
}

#[test]
fn inside_a_loop_the_mended_step_holds_for_every_row_and_none_is_done_twice() {
    let page = |buttons: [&str; 3]| {
        let row = |(at, button): (usize, &&str)| {
            format!(
                "<tr><td>Order {at}<td><button onclick=\"fetch('/did/{at}')\">Ship</button><td><button onclick=\"fetch('/did/{at}/bill')\">{button}</button>"
            )
        };
        format!(
            "<h1>Orders</h1><table><tr><th>Order<th>Goods<th>Money{}</table>",
            buttons.iter().enumerate().map(row).collect::<String>()
        )
    };
    let (home, site) = (home(), Site::start(&page(["Bill"; 3])));
    let both = |player: Player, nth| {
        player.on("browser_click", ("\"Ship\"", nth), json!({})).on(
            "browser_click",
            ("\"Bill\"", nth),
            json!({}),
        )
    };
    site.record(
        &home,
        "Ship and bill all",
        |player| (0..3).fold(player, both),
        &[],
    );
    let all = site.take_deeds();
    impatient(&home);
    site.show(&page(["Bill", "Charge", "Charge"]));

    taking_over(&home, "\"Charge\"", &["--auto", "--allow", &site.rule()])
        .0
        .exits(0);
    assert_eq!(site.take_deeds(), all);
}
