use deskhand_outline::{Locator, Outline};
use serde_json::json;

use crate::user::{User, omits, says};

on_both!(
    a_page_reads_as_a_person_sees_it,
    what_plain_text_would_lose_is_marked,
    roots_and_frames_are_read_and_acted_in
);

async fn a_page_reads_as_a_person_sees_it(user: User) {
    let page = user.open(include_str!("../pages/everything.html")).await;
    assert_eq!(page, include_str!("../pages/everything.txt"));

    user.types("Password", "hunter2").await;
    user.click("Show").await;
    for arguments in [json!({}), json!({ "full_html": true })] {
        omits(&user.does("snapshot", arguments).await, "hunter2");
    }
    says(&user.snapshot().await, "password filled");
    assert_eq!(user.value("secret.value").await, "hunter2");
}

async fn what_plain_text_would_lose_is_marked(user: User) {
    let page = user.open(include_str!("../pages/notation.html")).await;
    assert_eq!(
        page.trim_end(),
        include_str!("../pages/notation.txt").trim_end()
    );
    for words in ["Buy for $40 $30", "Buy for ~~$40~~ $30"] {
        says(&user.does("find", json!({ "text": words })).await, "[e1]");
    }
    let outline = Outline::parse(&page);
    let locator = |name: &str| Locator {
        role: "button".into(),
        name: name.into(),
        ..Locator::default()
    };
    assert!(locator("Buy for $40 $30").find(&outline).is_ok());
    assert!(locator("Buy for $40 ~~$30~~").find(&outline).is_err());
}

async fn roots_and_frames_are_read_and_acted_in(user: User) {
    let form = "<form method=post action=/pay><label>Card <input name=card></label><button>Pay</button></form>";
    user.web.page(
        "bank.test/",
        &format!("<div style='height:900px'></div>{form}"),
    );
    user.web.page("bank.test/pay", "Paid");
    let page = user.open(include_str!("../pages/nested.html")).await;
    says(&page, "Slotted words");

    says(&user.click("Three deep").await, "+ Pressed, trusted");
    says(&user.click("Only a listener").await, "+ Heard");
    says(&user.click("Declared").await, "+ No script made it");
    says(&user.click("In the inner frame").await, "Inner pressed");
    user.types("Card", "4242").await;
    says(&user.last_dialog(), "frame from another site, bank.test");
    says(&user.click("Pay").await, "+ Paid");
    assert_eq!(user.web.seen("bank.test/pay")[0].body, "card=4242");
}

#[tokio::test]
async fn refs_last_as_long_as_their_element() {
    let user = User::new().await;
    user.open("<button onclick=\"this.before(document.createElement('input'))\">Add</button><button onclick=this.remove()>Go</button>").await;
    let (add, go) = (user.find("Add").await, user.find("Go").await);
    user.click("Add").await;
    assert_eq!(user.find("Add").await, add);
    says(&user.click("Go").await, "- button \"Go\"");
    says(
        &user.cannot("click", json!({ "ref": go })).await,
        "is stale",
    );
    user.visit("http://shop.test/").await;
    says(
        &user.cannot("click", json!({ "ref": add })).await,
        "is stale",
    );
    says(
        &user.cannot("click", json!({ "ref": "e999" })).await,
        "never in an outline",
    );
    says(
        &user.cannot("click", json!({ "ref": "Add" })).await,
        "is not a ref",
    );
    says(
        &user.cannot("click", json!({ "selector": "button" })).await,
        "matches 2 elements",
    );
    says(
        &user.cannot("click", json!({ "selector": "a[" })).await,
        "not a CSS selector",
    );
    says(
        &user.cannot("click", json!({ "selector": "a" })).await,
        "Nothing matches",
    );
    says(&user.cannot("click", json!({})).await, "Say which element");
}

#[tokio::test]
async fn a_long_page_is_paged_from_the_viewport_and_its_changes_are_all_seen() {
    let user = User::new().await;
    let rows: String = (0..3000)
        .map(|n| format!("<p id=p{n}>Paragraph number {n}</p>"))
        .collect();
    let change = "p7.textContent='Rewritten'; p9.hidden=true; far.value='Set'; document.body.append('Added')";
    let reveal = "<style>#box:not(:checked)+p{display:none}</style><div><input id=box type=checkbox aria-label=More><p>By style alone</p></div>";
    let page = format!(
        "<input id=far aria-label=Far>{rows}<button id=go onclick=\"{change}\">Go</button>{reveal}"
    );
    says(
        &user.open(&page).await,
        "Read on with browser_snapshot offset",
    );

    let (mut offset, mut paragraphs) = (0, 0);
    while offset < 3003 {
        let text = user.does("snapshot", json!({ "offset": offset })).await;
        paragraphs += text.matches("Paragraph number").count();
        offset += Outline::parse(&text).lines.len() - 2;
    }
    assert_eq!(paragraphs, 3000);

    user.does("scroll", json!({ "selector": "#p1500" })).await;
    let middle = user.snapshot().await;
    says(&middle, "number 1500\n");
    omits(&middle, "number 1400\n");
    says(
        &user
            .does("find", json!({ "text": "NUMBER 2999", "context_size": 1 }))
            .await,
        "2998\nParagraph number 2999\nbutton \"Go\"",
    );

    let changes = user.does("click", json!({ "selector": "#go" })).await;
    for line in [
        "+ Rewritten",
        "- Paragraph number 9",
        "value=\"Set\"",
        "+ Added",
    ] {
        says(&changes, line);
    }
    says(
        &user.does("click", json!({ "selector": "#box" })).await,
        "+ By style alone",
    );
}
