use serde_json::{Value, json};

use crate::user::{User, omits, says};

on_both!(
    drawn_lists_radios_and_calendars_are_filled_in,
    a_field_for_tags_takes_new_ones_and_sends_no_form,
    editors_take_lines_the_caret_and_a_selection,
    keys_are_held_for_a_click_and_let_go_after
);

const WIDGETS: &str = include_str!("../pages/widgets.html");

fn field(name: &str, value: impl Into<Value>) -> Value {
    json!({ "on": { "name": name }, "value": value.into() })
}

async fn drawn_lists_radios_and_calendars_are_filled_in(user: User) {
    let page = user.open(WIDGETS).await;
    says(&page, "radio \"High\"");
    says(&page, "value=\"Gift\" multiple");
    let fields = [
        field("Customer", "Name 4"),
        field("Room", "cosmos"),
        field("Tags", ["Fragile", "Rush"]),
        field("Town", "Oslo"),
        field("Priority", "High"),
        field("Due", "2031-02-07"),
        field("Leave", "2031-04-30"),
        field("Start", "2031-03-04"),
        field("Labels", ["C++"]),
    ];
    let result = user.does("fill", json!({ "fields": fields })).await;
    says(&result, "\"Gift\" was taken out");
    let held = "[customer.textContent, room.value, [...tags.selectedOptions].map((it) => it.label).join(), town.dataset.chosen,
        document.querySelector('[aria-checked=true]').textContent, due.value, leave.value, start.value, labels.textContent]";
    assert_eq!(
        user.value(held).await,
        json!([
            "Name 4",
            "Cosmos",
            "Rush,Fragile",
            "Oslo",
            "High",
            "07/02/2031",
            "30/04/2031",
            "04/03/2031",
            "C++"
        ])
    );
}

#[tokio::test]
async fn a_widget_that_does_not_hold_the_value_is_an_error() {
    let user = User::new().await;
    user.open(WIDGETS).await;
    for (name, value, why) in [
        ("Customer", "Name 77", "There is no option"),
        ("Customer", "Twin", "2 options fit"),
        ("Room", "annex", "There are: \"Atlas\""),
        ("Stuck", "Anything", "holds \"None\""),
        ("Tags", "Heavy", "There is no option"),
        ("Priority", "Urgent", "There are: \"Low\", \"High\""),
        ("Count", "25", "now holds \"10\""),
        ("Price", "840", "now holds \"8.40\""),
    ] {
        says(
            &user
                .cannot("fill", json!({ "fields": [field(name, value)] }))
                .await,
            why,
        );
    }
    let fields = [field("Street", "Calle 1"), field("Country", "Peru")];
    says(
        &user.cannot("fill", json!({ "fields": fields })).await,
        "\"Street\" lost its value",
    );
    let free = user
        .does("fill", json!({ "fields": [field("Town", "Os")] }))
        .await;
    says(&free, "holds the text as typed");
}

async fn a_field_for_tags_takes_new_ones_and_sends_no_form(user: User) {
    let page = user.open(include_str!("../pages/tags.html")).await;
    assert_eq!(page.matches("Keywords").count(), 1, "{page}");
    let fields = [
        field("Keywords", ["red wine", "tea"]),
        field("Topics", ["Tax", "Rent"]),
        field("Plain", "a, b"),
    ];
    let result = user.does("fill", json!({ "fields": fields })).await;
    says(&result, "\"Rent\" was added to textbox \"Topics\" as typed");
    says(&result, "\"old\" was taken out");
    for refused in [
        field("Keywords", "banned"),
        field("Keywords", "jam, ham"),
        field("Towns", "Os"),
        field("Plain", ["c", "d"]),
    ] {
        user.cannot("fill", json!({ "fields": [refused] })).await;
    }
    user.cannot("select", json!({ "on": "Topics", "values": ["New"] }))
        .await;
    let held = "[tagsIn(box), tagsIn(topics), tagsIn(towns), topic.value, plain.value, sent]";
    assert_eq!(
        user.value(held).await,
        json!(["red wine,tea", "Tax,Rent", "", "", "a, b", 0])
    );
}

async fn editors_take_lines_the_caret_and_a_selection(user: User) {
    let page = user
        .open(
            "<div id=chat contenteditable role=textbox aria-label=Chat onkeydown=\"if (event.key === 'Enter') document.title = 'Sent'\"><p><br></p></div>
            <iframe title=Letter srcdoc=\"<body contenteditable><p><br></p>\"></iframe>
            <div id=notice contenteditable role=textbox aria-label=Notice><h2>Sale</h2><p>On <b>Monday</b>, see <a href=/x>terms</a> for a party</p><ul><li>Desks and art<li>Lamps and rugs</ul></div>
            <textarea id=notes aria-label=Notes>One two</textarea>",
        )
        .await;
    says(
        &page,
        r"## Sale\nOn **Monday**, see [terms](/x) for a party\n- Desks and art\n- Lamps and rugs",
    );
    for name in ["Chat", "Letter"] {
        let typed = user
            .does("type", json!({ "on": name, "text": "one\ntwo.\nthree" }))
            .await;
        says(&typed, r#"value="one\ntwo.\nthree""#);
    }
    assert_eq!(user.value("document.title").await, "");

    says(
        &user
            .cannot("select_text", json!({ "on": "Notice", "text": "and" }))
            .await,
        "2 times",
    );
    says(
        &user
            .does("select_text", json!({ "text": "Desks and art" }))
            .await,
        "selection=",
    );
    user.does("select_text", json!({ "text": "art" })).await;
    user.does("type", json!({ "text": "chairs", "at_caret": true }))
        .await;
    user.does(
        "select_text",
        json!({ "on": "Notice", "text": "and", "occurrence": 2 }),
    )
    .await;
    let changed = user
        .does("type", json!({ "text": "or", "at_caret": true }))
        .await;
    says(
        &changed.replace('\u{a0}', " "),
        r"for a party\n- Desks and chairs\n- Lamps or rugs",
    );
    says(&changed, "**Monday**");
    says(
        &user
            .cannot("type", json!({ "on": "Notice", "text": "On **Tuesday**" }))
            .await,
        "Markdown",
    );

    user.does(
        "type",
        json!({ "on": "Notes", "text": "\nthree", "at_caret": true }),
    )
    .await;
    user.does("select_text", json!({ "text": "One" })).await;
    user.does("type", json!({ "text": "Zero", "at_caret": true }))
        .await;
    assert_eq!(user.value("notes.value").await, "Zero two\nthree");

    user.open("<textarea id=file autofocus>Opened</textarea>")
        .await;
    user.does(
        "type",
        json!({ "on": { "role": "textbox" }, "text": " last", "at_caret": true }),
    )
    .await;
    assert_eq!(user.value("file.value").await, "Opened last");
}

async fn keys_are_held_for_a_click_and_let_go_after(user: User) {
    user.open("<button onclick=\"out.textContent += [event.ctrlKey, event.shiftKey] + ';'\">Row</button><p id=out>").await;
    let held = json!({ "on": "Row", "modifiers": ["ctrl", "shift"] });
    says(&user.does("click", held).await, "with Ctrl and Shift held");
    let plain = user.does("click", json!({ "on": "Row" })).await;
    says(&plain, "true,true;false,false;");
    omits(&plain, "held");
}
