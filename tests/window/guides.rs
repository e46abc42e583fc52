//! The jobs of `docs/guides.md`. With `SCREENSHOTS`, they save its pictures.

use std::{
    collections::BTreeMap,
    fs,
    sync::{Arc, Mutex},
};

use axum::{Form, Router, response::Html, routing::get};
use deskhand_kit::{
    app::{App, DIALOG},
    desktop::{Desktop, eventually},
    model::{ScriptedModel, call, calls, say},
    server::Server,
};
use serde_json::{Value, json};

use crate::{put, show};

#[test]
fn tidy_a_folder() {
    let desktop = Desktop::start();
    let kinds = [
        ("Invoices", "invoice-2#.pdf", 14),
        ("Photos", "IMG_44#.jpg", 15),
        ("Spreadsheets", "hours-week-#.xlsx", 7),
    ];
    let mut moves = vec![
        (
            "scan0007.pdf".to_owned(),
            "Contracts/Lease 2026.pdf".to_owned(),
        ),
        (
            "document (3).pdf".into(),
            "Contracts/Insurance 2026.pdf".into(),
        ),
    ];
    for (folder, name, count) in kinds {
        let names = (10..10 + count).map(|number| name.replace('#', &number.to_string()));
        moves.extend(names.map(|name| (name, format!("{folder}/"))));
    }
    let moves = moves.iter().map(|(name, to)| {
        put(&desktop, &format!("Downloads/{name}"), name);
        json!({ "path": format!("~/Downloads/{name}"), "destination": format!("~/Downloads/{to}") })
    });
    let reason = "To sort them by kind, and to name two scans after what they are";
    let model = ScriptedModel::start([
        call("dir_list", json!({ "path": "~/Downloads" })),
        call("file_move", json!({ "moves": moves.collect::<Value>(), "description": reason })),
        say("Your 38 downloads are now in four folders. The two scans are Lease 2026.pdf and Insurance 2026.pdf."),
    ])
    .titling("Tidying Downloads");
    for folder in ["Documents", "Desktop"] {
        fs::create_dir(desktop.home().join(folder)).unwrap();
    }
    let app = App::open(&desktop, &model.options());
    app.wait_for_text("Let Deskhand read Documents, Downloads and Desktop");
    app.audit("my-folders");
    app.click("Let it read them");
    app.answer("Read anything in Downloads", "Allow from now on");
    app.click("Sort ~/Downloads");

    // The listing asked nothing.
    let asked = app.wait_for_dialog("Move 38 files into 4 folders?");
    let groups = [
        "2 with a new name, into Downloads/Contracts, from Downloads\nscan0007.pdf → Lease 2026.pdf",
        "14 into Downloads/Invoices, from Downloads\ninvoice-210.pdf · invoice-211.pdf",
        "15 into Downloads/Photos",
    ];
    let places = groups.map(|group| asked.find(group));
    assert!(places[0].is_some() && places.is_sorted(), "{asked}");
    show(&desktop, "tidy");
    app.answer("You can undo this.", "Allow once");
    app.wait_for_text("14 files moved here");
    app.wait_for("article [role=link][title='Preview ~/Downloads/Contracts/Lease 2026.pdf']");
    app.audit("tidied");
    assert!(
        desktop
            .home()
            .join("Downloads/Photos/IMG_4424.jpg")
            .exists()
    );
}

#[test]
fn update_a_workbook() {
    let desktop = Desktop::start();
    let rows = json!([
        ["January", 3200, 2650], ["February", 3200, 3410], ["March", 3590, 3120],
        ["Total", { "formula": "=SUM(B2:B4)" }, { "formula": "=SUM(C2:C4)" }],
    ]);
    let book =
        json!({ "path": "Budget.xlsx", "headers": ["Month", "Planned", "Spent"], "rows": rows });
    desktop
        .deskhand(&["call", "sheet_write", &book.to_string(), "--auto"])
        .exits(0);
    let edits = json!([{ "action": "append", "rows": [["April", 3400, 3455.74]] }]);
    let model = ScriptedModel::start([
        call("doc_read", json!({ "path": "Budget.xlsx" })),
        call("sheet_edit", json!({ "path": "Budget.xlsx", "edits": edits, "description": "To add April above the total" })),
        say("April is in Budget.xlsx. You have now spent 12,635.74 of the 13,390 that you planned."),
    ])
    .titling("April in the budget");
    let app = App::open(&desktop, &model.options());
    app.send("Add April to Budget.xlsx: 3,400 planned and 3,455.74 spent");
    app.answer("9180 → 12635.74", "Allow once");
    app.wait_for("[aria-label='Changed files'] table");
    let cells = |of: &str| {
        let script = "return [...document.querySelectorAll(arguments[0] + ' tbody tr')].map((row) => [...row.cells].map((it) => it.textContent))";
        app.script(script, &[of.into()]).as_array().unwrap().clone()
    };
    assert!(cells("[aria-label='Changed files']").contains(&json!([
        "C6 (Total, Spent)",
        "9180",
        "12635.74"
    ])));
    app.click_on("article [role=link]");
    app.wait_for("aside table");
    assert_eq!(cells("aside")[4], json!(["5", "April", "3400", "3455.74"]));
    app.audit("workbook");
}

#[test]
fn fill_in_a_form_from_a_table_and_again_as_a_routine() {
    const FORM: &str = "<!doctype html><title>Visitors</title><body style='font: 22px sans-serif; padding: 1em 3em'>\
        <h1>Register a visitor</h1><form method=post><p><label>Name <input name=name style='font: inherit'></label>\
        <p><label>Company <input name=company style='font: inherit'></label><p><button style='font: inherit'>Register</button></form>";
    let desktop = Desktop::start();
    let registered = Arc::new(Mutex::new(Vec::new()));
    let list = registered.clone();
    let register = async move |Form(form): Form<BTreeMap<String, String>>| {
        list.lock()
            .unwrap()
            .push(format!("{}, {}", form["name"], form["company"]));
        Html(format!(
            "{FORM}<p role=status>{} is registered.",
            form["name"]
        ))
    };
    let site = Server::start(Router::new().route("/", get(Html(FORM)).post(register)));
    let visitors = [
        ("Visitor One", "Northwind"),
        ("Visitor Two", "Contoso"),
        ("Visitor Three", "Fabrikam"),
    ];
    let lines = visitors.map(|(name, company)| format!("{name},{company}\n"));
    put(
        &desktop,
        "Deskhand/visitors.csv",
        &format!("Name,Company\n{}", lines.concat()),
    );
    fs::write(crate::settings_file(&desktop), "browser.headless = true").unwrap();
    let model = ScriptedModel::start([
        call("csv_read", json!({ "path": "visitors.csv" })),
        call("browser_visit", json!({ "url": site.url("/") })),
    ])
    .titling("Registering visitors");
    model.then(visitors.map(|(name, company)| {
        let field =
            |label, value| json!({ "on": { "role": "textbox", "name": label }, "value": value });
        calls([
            (
                "browser_fill",
                json!({ "fields": [field("Name", name), field("Company", company)] }),
            ),
            (
                "browser_click",
                json!({ "on": { "role": "button", "name": "Register" } }),
            ),
        ])
    }));
    model.then([
        say("All three people in visitors.csv are registered."),
        say("KEEP"),
    ]);
    let app = App::open(&desktop, &model.options());
    app.send(&format!(
        "Register everyone in visitors.csv at {}",
        site.url("/")
    ));
    app.answer("Visit and use", "Allow for this chat");
    app.wait_for_text("8 steps");
    assert_eq!(registered.lock().unwrap()[2], "Visitor Three, Fabrikam");
    assert!(desktop.find_window(DIALOG).is_none() && !app.text().contains("Read visitors.csv"));
    app.audit("form");
    app.click("8 steps");
    app.wait_for_text("Read visitors.csv");
    show(&desktop, "form-steps");

    app.send("/routine");
    app.fill("dialog input[name=name]", "Visitors");
    app.click("Save routine");
    app.click("Grant…");
    app.answer("Visit and use", "Allow for this routine");
    put(
        &desktop,
        "Deskhand/visitors.csv",
        "Name,Company\nVisitor Four,Litware\n",
    );
    app.click("Preview and run…");
    app.click("Run now");
    app.wait_for("[aria-label='Latest run'] [data-run=done]");
    eventually("the new visitor", || {
        (registered.lock().unwrap()[3..] == ["Visitor Four, Litware"]).then_some(())
    });
    app.audit("routine-guide");

    app.click("Activity");
    app.fill("[aria-label='Search the activity']", "routine VISIT");
    app.click("Open routine: Visitors");
    app.wait_for("[aria-label='Latest run']");
}
