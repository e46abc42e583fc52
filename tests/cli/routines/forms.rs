//! Forms as a model really fills them in, and the outcomes that it saw.

use deskhand_kit::player::Player;
use serde_json::{Value, json};

use super::{Site, impatient, run, text, unsettled};
use crate::{home, put};

/// It takes only a name that starts with a capital, and says so in words that no role marks.
const SHOP: &str = r#"<h1>Add a product</h1><ul id=m></ul><form>
<label>Name <input name=name></label>
<label>Kind <select name=kind><option>Tools<option>Toys<option>Food</select></label>
<label><input type=checkbox name=on> Active</label><button>Save</button></form>
<script>document.forms[0].onsubmit = async (event) => {
  event.preventDefault();
  const form = event.target, name = form.elements.name.value, good = /^[A-Z]/.test(name);
  if (good) await fetch('/did?' + new URLSearchParams(new FormData(form)));
  m.innerHTML = good ? `<li>The product “<a href=#>${name}</a>” was added successfully.` : '<li>Please look at the name again.';
  if (good) form.reset();
}</script>"#;

fn filling(fields: &[(&str, Value)]) -> Value {
    let field = |(name, value): &(&str, Value)| json!({ "on": { "name": name }, "value": value });
    json!({ "fields": Vec::from_iter(fields.iter().map(field)) })
}

#[test]
fn a_loop_holds_over_a_file_read_as_text_with_defaults_and_ticks_and_stops_at_a_row_that_is_not_taken()
 {
    let (home, site) = (home(), Site::start(SHOP));
    put(
        &home,
        "Deskhand/new.csv",
        "Name,Kind,Active\nSaw,Tools,yes\nKite,Toys,no\nRice,Food,yes\n",
    );
    let save = |player: Player| player.call("browser_click", json!({ "on": { "name": "Save" } }));
    let job = |player: Player| {
        let player = player.call("file_read", json!({ "path": "new.csv" }));
        let player = save(player.write("\"Name\"", "Saw").click("\"Active\""));
        let player = save(
            player
                .write("\"Name\"", "Kite")
                .call("browser_fill", filling(&[("Kind", "Toys".into())])),
        );
        let player = player
            .write("\"Name\"", "Rice")
            .call("browser_fill", filling(&[("Kind", "Food".into())]));
        save(player.click("\"Active\""))
    };
    site.record(&home, "Add the products of new.csv", job, &[]);
    assert!(!text(&home).contains("change = true"));
    impatient(&home);
    site.take_deeds();

    put(
        &home,
        "Deskhand/new.csv",
        "Active;Name;Kind\nNo;Ball;Toys\nx;Axe;Tools\nyes;bad;Food\nyes;Tea;Food\n",
    );
    run(&home, &[]).exits(1).saying("was added successfully");
    assert_eq!(
        site.take_deeds(),
        ["?name=Ball&kind=Toys", "?name=Axe&kind=Tools&on=on"]
    );
    put(
        &home,
        "Deskhand/new.csv",
        "Name,Kind,Active\nBall,Toys,maybe\n",
    );
    run(&home, &[]).exits(1).saying("neither a yes nor a no");
}

#[test]
fn a_field_gets_its_rows_cell_and_neither_the_forms_default_nor_the_nearest_option() {
    let (home, site) = (home(), Site::start(SHOP));
    put(
        &home,
        "Deskhand/new.csv",
        "Name,Kind,Active\nSaw,Tools,yes\nKite,Toys,no\n",
    );
    let add = |player: Player, (name, kind): (&str, &str)| {
        let mut fields = vec![("Name", name.into()), ("Kind", kind.into())];
        fields.extend((name == "Saw").then(|| ("Active", "true".into())));
        let player = player.call("browser_fill", filling(&fields));
        player.call("browser_click", json!({ "on": { "name": "Save" } }))
    };
    let job = |player: Player| {
        let player = player.call("file_read", json!({ "path": "new.csv" }));
        let player = player.visit(&site.server.url("/"));
        add(add(player, ("Saw", "Tools")), ("Kite", "Toys"))
    };
    site.record(&home, "Add the products of new.csv", job, &[]);
    site.take_deeds();
    put(
        &home,
        "Deskhand/new.csv",
        "Name,Kind,Active\nRice,Food,yes\n",
    );
    run(&home, &[]).exits(0);
    assert_eq!(site.take_deeds(), ["?name=Rice&kind=Food&on=on"]);
    site.show(&SHOP.replace(">Food", ">Food waste"));
    run(&home, &[])
        .exits(1)
        .saying("The nearest is “Food waste”");
    assert!(site.take_deeds().is_empty());
}

#[test]
fn a_fill_that_failed_halfway_keeps_the_field_that_it_set() {
    let (home, site) = (home(), Site::start(SHOP));
    let job = |player: Player| {
        let wrong = [
            ("Name", "Saw".into()),
            ("Kind", "Games".into()),
            ("Active", true.into()),
        ];
        player
            .call("browser_fill", filling(&wrong))
            .call(
                "browser_fill",
                filling(&[("Kind", "Toys".into()), ("Active", true.into())]),
            )
            .click("\"Save\"")
    };
    site.record(&home, "Add Saw to Toys, active", job, &["name=Saw"]);
    site.take_deeds();
    run(&home, &["name=Axe"]).exits(0);
    assert_eq!(site.take_deeds(), ["?name=Axe&kind=Toys&on=on"]);
}

#[test]
fn selecting_all_stops_once_the_matches_fill_a_second_page() {
    let list = "<h1>Stock</h1><button onclick=\"fetch('/did')\">Retire</button><table><tr><th><input type=checkbox aria-label='Select all'><th>Name<tr><td><input type=checkbox><td>Saw</table>";
    let (home, site) = (home(), Site::start(list));
    site.record(
        &home,
        "Retire everything",
        |it| it.click("\"Select all\"").click("\"Retire\""),
        &[],
    );
    impatient(&home);
    run(&home, &[]).exits(0);
    site.take_deeds();
    site.show(&format!("{list}<p>1 <a href=?p=2>2</a>"));
    run(&home, &[]).exits(1).saying("several pages");
    assert!(site.take_deeds().is_empty());
}

#[test]
fn a_cell_goes_by_its_row_and_column() {
    let grid = |rows: &[(&str, u32)]| {
        let row = |(name, count): &(&str, u32)| {
            format!(
                "<div role=row><div role=gridcell>{name}</div><div role=gridcell tabindex=0 onclick=\"fetch('/did?{name}')\">{count}</div></div>"
            )
        };
        format!(
            "<div role=grid><div role=row><div role=columnheader>Item</div><div role=columnheader>Count</div></div>{}</div>",
            rows.iter().map(row).collect::<String>()
        )
    };
    let (home, site) = (home(), Site::start(&grid(&[("Saw", 17), ("Axe", 25)])));
    let cell = json!({ "on": { "row": "Axe", "column": "Count" } });
    site.record(
        &home,
        "Open the count of Axe",
        |it| it.call("browser_click", cell),
        &[],
    );
    site.take_deeds();
    site.show(&grid(&[("Axe", 3), ("Saw", 25)]));
    run(&home, &[]).exits(0);
    assert_eq!(site.take_deeds(), ["?Axe"]);
}

#[test]
fn a_key_that_toggles_sets_the_state_that_the_chat_left() {
    let editor = |is_bold: bool| {
        format!(
            "<button id=b aria-pressed={is_bold}>Bold</button><script>onkeydown = (event) => event.key == 'b' && (b.ariaPressed = b.ariaPressed != 'true', fetch('/did'))</script>"
        )
    };
    let (home, site) = (home(), Site::start(&editor(false)));
    site.record(
        &home,
        "Make it bold",
        |it| it.call("browser_key", json!({ "keys": "ctrl+b" })),
        &[],
    );
    run(&home, &[]).exits(0);
    assert_eq!(site.take_deeds().len(), 2);
    site.show(&editor(true));
    run(&home, &[]).exits(0);
    assert!(site.take_deeds().is_empty());
}

#[test]
fn cells_are_named_only_while_the_sheet_is_as_long_as_it_was() {
    let home = home();
    let book = |count: u32| {
        let rows = Vec::from_iter((0..count).map(|at| json!([format!("Item {at}"), 5])));
        let book = json!({ "path": "a.xlsx", "headers": ["Item", "Cost"], "rows": rows, "overwrite": true });
        home.deskhand(&["call", "sheet_write", &book.to_string(), "--auto"])
            .exits(0);
    };
    book(3);
    let edits = json!([{ "action": "set", "cell": "B5", "value": { "formula": "=SUM(B2:B4)" } }]);
    let player = Player::default()
        .call("doc_read", json!({ "path": "a.xlsx" }))
        .call("sheet_edit", json!({ "path": "a.xlsx", "edits": edits }));
    super::record(&home, "Sum the costs in a.xlsx", player, &[]);
    assert_eq!(unsettled(&home), "");
    book(3);
    super::run_unasked(&home).exits(0);
    book(6);
    super::run_unasked(&home)
        .exits(1)
        .saying("covers A1:B7 (Item, Cost) now");
}
