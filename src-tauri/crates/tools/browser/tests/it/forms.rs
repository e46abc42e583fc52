use std::fs;

use serde_json::json;

use crate::user::{User, omits, says};

on_both!(
    every_kind_of_field_reaches_the_server,
    files_go_up_under_the_folder_rules
);

const FORM: &str = include_str!("../pages/form.html");

async fn every_kind_of_field_reaches_the_server(user: User) {
    user.web.page("shop.test/send", "Thank you");
    user.open(FORM).await;
    says(
        &user.click("Send").await,
        "The form is not accepted: textbox \"Name\"",
    );
    let mut fields = Vec::new();
    for (name, value) in [
        ("Name", json!("Zoë 李 & Co.")),
        ("Notes", json!("one\ntwo")),
        ("Old", json!("")),
        ("Age", json!(41)),
        ("Day", json!("2031-02-28")),
        ("Volume", json!("35")),
        ("Size", json!("large")),
        ("Extras", json!(["Milk", "Lemon"])),
        ("News", json!(false)),
        ("Terms", json!(true)),
        ("Post", json!(true)),
        ("Letter", json!("Dear Ada")),
    ] {
        fields.push(json!({ "ref": user.find(name).await, "value": value }));
    }
    let asked = user.questions().len();
    says(
        &user.does("fill", json!({ "fields": fields })).await,
        "Filled in 12 fields",
    );
    assert_eq!(user.questions().len(), asked + 1);

    says(&user.types("City", "Os").await, "option \"Oslo\"");
    user.click("Oslo").await;
    user.does(
        "select",
        json!({ "ref": user.find("Colour").await, "values": ["Green"] }),
    )
    .await;
    says(&user.types("Stars", "8").await, "value=\"8\"");
    let last = json!({ "ref": user.find("Phone").await, "text": "5551234", "submit": true });
    says(&user.does("type", last).await, "Thank you");
    assert_eq!(
        user.web.seen("shop.test/send")[0].body,
        "name=Zo%C3%AB+%E6%9D%8E+%26+Co.&notes=one%0D%0Atwo&old=&age=41&day=2031-02-28&volume=35&size=l\
         &extras=Milk&extras=Lemon&terms=on&by=post&city=Oslo&phone=555-1234&letter=Dear+Ada&colour=Green&stars=8"
    );
}

#[tokio::test]
async fn a_value_that_a_field_does_not_take_is_an_error() {
    let user = User::new().await;
    user.open(FORM).await;
    for (name, text, why) in [
        ("Day", "28 Feb", "a value like 2031-12-24"),
        ("Day", "2031-02-30", "a value like"),
        ("Volume", "33", "in steps of 5"),
        ("Size", "Huge", "There are: \"Small\", \"Large\""),
        ("Age", "old", "did not take the text"),
        ("Old", "far too long", "at most 9 characters"),
        ("Name", "two\nlines", "takes one line"),
        ("Terms", "maybe", "true or false"),
        ("Stars", "11", "stops at 10"),
        ("Fixed", "x", "read-only"),
        ("Send", "x", "not a field"),
        ("Slippery", "secret", "does not take the focus"),
    ] {
        let arguments = json!({ "ref": user.find(name).await, "text": text });
        says(&user.cannot("type", arguments).await, why);
    }
    omits(&user.snapshot().await, "secret");
    let fields = json!([{ "selector": "[name=name]", "value": "Ada" }, { "selector": "[name=day]", "value": "soon" }]);
    let halfway = user.cannot("fill", json!({ "fields": fields })).await;
    says(&halfway, "Filled in 1 of 2 fields");
    says(&halfway, "value=\"Ada\"");
    user.types("Code", "427").await;
    assert_eq!(
        user.value("[...code.children].map((box) => box.value)")
            .await,
        json!(["4", "2", "7"])
    );
}

async fn files_go_up_under_the_folder_rules(user: User) {
    let page = "<input type=file multiple aria-label=Plain onchange=show(this)><button onclick=pick()>Attach</button><button>Idle</button><p id=out></p>
        <script>const show = async (input) => out.textContent = await input.files[input.files.length - 1].text();
        function pick() { const input = document.createElement('input'); input.type = 'file'; input.onchange = () => show(input); input.click() }</script>";
    fs::write(user.workspace().join("a.txt"), "First file").unwrap();
    fs::write(user.home().join("b ü.txt"), "Second file").unwrap();
    fs::write(user.own().join("store"), "Private").unwrap();
    user.open(page).await;
    let upload =
        async |name, paths: &[&str]| json!({ "ref": user.find(name).await, "paths": paths });

    says(&user.click("Attach").await, "asks for a file");
    user.does("upload", upload("Attach", &["a.txt"]).await)
        .await;
    user.does("wait", json!({ "text": "First file", "timeout": 60 }))
        .await;
    says(
        &user
            .does("upload", upload("Plain", &["a.txt", "~/b ü.txt"]).await)
            .await,
        "a.txt, b ü.txt",
    );
    says(&user.last_dialog(), "b ü.txt (11 bytes)");
    user.does("wait", json!({ "text": "Second file", "timeout": 60 }))
        .await;

    user.deny("read(~/b ü.txt)");
    for (name, paths, why) in [
        ("Plain", &["~/b ü.txt"][..], "denies read"),
        ("Plain", &["~/.deskhand/store"], "is protected"),
        ("Plain", &["none.txt"], "does not exist"),
        ("Attach", &["a.txt", "a.txt"], "takes one file"),
        ("Idle", &["a.txt"], "asked for no file"),
    ] {
        says(&user.cannot("upload", upload(name, paths).await).await, why);
    }
}
