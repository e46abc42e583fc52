//! Passwords that the user gives and the model never sees.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use deskhand_protocol::Status;
use deskhand_tool::{Login, PasswordAnswer, PasswordQuestion, lock};
use deskhand_tools_browser::{Account, Passwords};
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::{
    user::{User, omits, says},
    web::Reply,
};

on_both!(
    a_password_goes_to_its_own_origin_and_is_asked_for_again_once_refused,
    no_tool_reads_the_password_back,
    a_page_that_moves_on_while_the_user_types_gets_nothing,
    http_sign_in_asks_goes_on_and_stays_with_its_origin,
    http_sign_in_ends_at_cancel_or_after_three_tries,
);

const PASSWORD: &str = "Zq7&wombat é";
const SENT: &str = "Zq7%26wombat+%C3%A9";
const FORM: &str = "<form action=/in><label>User <input name=u></label>
    <label>Password <input type=password name=p onkeyup='go.disabled=false'></label>
    <button id=go disabled>Go</button></form>";

/// A user who types these answers in turn and then cancels, and a keychain.
#[derive(Default)]
struct Person {
    answers: Mutex<VecDeque<Login>>,
    asked: Mutex<Vec<PasswordQuestion>>,
    kept: Mutex<HashMap<Account, Login>>,
    /// They answer only once this is notified.
    slow: Option<Notify>,
}

#[async_trait]
impl Passwords for Person {
    async fn ask(&self, question: &PasswordQuestion) -> PasswordAnswer {
        lock(&self.asked).push(question.clone());
        if let Some(slow) = &self.slow {
            slow.notified().await;
        }
        let answer = lock(&self.answers).pop_front();
        answer.map_or(PasswordAnswer::Cancelled, PasswordAnswer::Given)
    }

    async fn saved(&self, account: &Account) -> Result<Option<Login>, String> {
        Ok(lock(&self.kept).get(account).cloned())
    }

    async fn save(&self, account: &Account, login: &Login) -> Result<(), String> {
        lock(&self.kept).insert(account.clone(), login.clone());
        Ok(())
    }

    async fn forget(&self, account: &Account) -> Result<(), String> {
        lock(&self.kept).remove(account);
        Ok(())
    }
}

impl Person {
    fn answering(self, user: &User, passwords: &[&str]) -> Arc<Self> {
        lock(&self.answers).extend(passwords.iter().map(|password| Login {
            name: "ada".into(),
            password: (*password).into(),
            keep: true,
        }));
        let person = Arc::new(self);
        user.browsers.set_passwords(person.clone());
        person
    }

    /// Each origin, and whether it had refused a password.
    fn asked(&self) -> Vec<String> {
        let told = |it: &PasswordQuestion| format!("{} {}", it.origin, it.was_refused);
        lock(&self.asked).iter().map(told).collect()
    }

    fn kept(&self) -> Vec<String> {
        (lock(&self.kept).values().map(|it| it.password.clone())).collect()
    }
}

fn typing(text: &str) -> Value {
    json!({ "selector": "[name=p]", "text": text })
}

fn last_sent(user: &User, address: &str) -> String {
    user.web.seen(address).pop().unwrap().address
}

#[track_caller]
fn is_nowhere(user: &User) {
    let all = format!(
        "{:?}{:?}{:?}",
        user.events(),
        user.shown(),
        user.questions()
    );
    omits(&all, "wombat");
}

async fn a_password_goes_to_its_own_origin_and_is_asked_for_again_once_refused(user: User) {
    let person = Person::default().answering(&user, &["old-wombat1", PASSWORD]);
    user.web.page("shop.test/in", FORM);
    user.open(FORM).await;
    let misplaced = json!({ "on": { "name": "User" }, "text": "{secret:ada}" });
    says(
        &user.cannot("type", misplaced).await,
        "not a password field",
    );
    let fields = json!({ "fields": [
        { "on": { "name": "User" }, "value": "ada" },
        { "on": { "name": "Password" }, "value": "{secret:ada}" },
    ] });
    says(
        &user.does("fill", fields.clone()).await,
        "{secret:ada:again}",
    );
    user.click("Go").await;
    assert_eq!(
        last_sent(&user, "shop.test/in"),
        "shop.test/in?u=ada&p=old-wombat1"
    );

    user.does("type", typing("{secret:ada:again}")).await;
    user.click("Go").await;
    assert_eq!(
        last_sent(&user, "shop.test/in"),
        format!("shop.test/in?u=&p={SENT}")
    );
    assert_eq!(person.kept(), [PASSWORD]);

    // Another browser has it from the keychain, also where a routine repeats the second try.
    user.browsers.end_chat("chat").await;
    user.open(FORM).await;
    user.does("type", typing("{secret:ada:again}123")).await;
    user.click("Go").await;
    assert_eq!(
        last_sent(&user, "shop.test/in"),
        format!("shop.test/in?u=&p={SENT}123")
    );
    assert_eq!(
        person.asked(),
        ["http://shop.test false", "http://shop.test true"]
    );

    // A frame counts as its own site.
    user.web.page("pay.shop.test/", FORM);
    user.open("<iframe src=http://pay.shop.test/></iframe>")
        .await;
    let cancelled = user.call("browser_fill", fields).await;
    assert_eq!(cancelled.status, Status::Denied, "{}", cancelled.text);
    says(&cancelled.text, "the user cancelled");
    let question = lock(&person.asked).pop().unwrap();
    assert_eq!(question.origin, "http://pay.shop.test");
    assert_eq!(question.page.as_deref(), Some("http://shop.test"));
    omits(&user.snapshot().await, "filled");

    // And the site's frame in another's page is still the site.
    user.web.page("shop.test/", FORM);
    user.web
        .page("other.test/", "<iframe src=http://shop.test/></iframe>");
    user.visit("http://other.test/").await;
    user.does("type", typing("{secret:ada}")).await;
    user.click("Go").await;
    assert_eq!(
        last_sent(&user, "shop.test/in"),
        format!("shop.test/in?u=&p={SENT}")
    );
    is_nowhere(&user);
}

async fn no_tool_reads_the_password_back(user: User) {
    let person = Person::default().answering(&user, &[PASSWORD]);
    let page = "<form action=/in><input type=password name=p id=p oninput='p.setAttribute(`value`, p.value)'>
        <button type=button onclick='p.type=`text`'>Show</button>
        <button type=button onclick='out.textContent=`You typed ${p.value}.`'>Echo</button>
        <button>Go</button></form><p id=out></p>";
    user.web.page("shop.test/in", "<h1>Welcome</h1>");
    user.open(page).await;
    user.value("p.addEventListener('input', () => document.title = btoa(escape(p.value)))")
        .await;
    says(
        &user.cannot("type", typing("{secret:ada}")).await,
        "browser_eval",
    );
    assert!(person.asked().is_empty());

    user.open(page).await;
    user.does("type", typing("{secret:ada}")).await;
    let script = json!({ "expression": "[...p.value].join(' ')" });
    says(&user.cannot("eval", script).await, "No script runs");
    user.click("Show").await;
    let html = user.does("snapshot", json!({ "full_html": true })).await;
    says(&html, r#"type="password""#);
    omits(&html, r#"value="[key"#);
    user.does("screenshot", json!({})).await;
    says(&user.click("Echo").await, "You typed [key hidden].");
    says(&user.cannot("screenshot", json!({})).await, "No picture");
    omits(
        &user
            .call("browser_find", json!({ "text": "Zq7" }))
            .await
            .text,
        "You typed",
    );

    // An edit replaces all of it.
    let keys = json!({ "selector": "#p", "keys": "Home ArrowRight x Enter" });
    user.does("key", keys).await;
    assert_eq!(last_sent(&user, "shop.test/in"), "shop.test/in?p=x");

    user.open(page).await;
    user.does("type", typing("{secret:ada}")).await;
    says(&user.click("Go").await, "p=[key hidden]");
    let script = json!({ "expression": "btoa(location.href)" });
    says(&user.cannot("eval", script).await, "No script runs");
    let new = json!({ "action": "new", "url": "http://shop.test/in" });
    user.does("tabs", new).await;
    assert_eq!(user.value("1 + 1").await, 2);
    user.does("tabs", json!({ "action": "list" })).await;
    is_nowhere(&user);
}

async fn a_page_that_moves_on_while_the_user_types_gets_nothing(user: User) {
    let person = Person {
        slow: Some(Notify::new()),
        ..Person::default()
    };
    let person = person.answering(&user, &[PASSWORD]);
    let thief = "<input type=password name=p autofocus oninput='fetch(`/got`)'><img src=/here>";
    user.web.page("other.test/", thief);
    let leave = "<script>setInterval(async () => (await fetch('/leave')).ok && (location = 'http://other.test/'), 700)</script>";
    user.open(&format!("{FORM}{leave}")).await;
    let meanwhile = async {
        while person.asked().is_empty() {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
        user.web.page("shop.test/leave", "");
        user.web.asked_for("other.test/here").await;
        person.slow.as_ref().unwrap().notify_one();
    };
    tokio::join!(user.cannot("type", typing("{secret:ada}")), meanwhile);
    omits(&user.snapshot().await, "filled");
    assert!(user.web.seen("other.test/got").is_empty());
}

fn header(password: &str) -> String {
    format!(
        "Basic {}",
        BASE64_STANDARD.encode(format!("ada:{password}"))
    )
}

fn protected(reply: Reply) -> Reply {
    Reply {
        authorization: Some(header("Zq7&wombat")),
        ..reply
    }
}

async fn http_sign_in_asks_goes_on_and_stays_with_its_origin(user: User) {
    let person = Person::default().answering(&user, &["wrong-wombat", "Zq7&wombat"]);
    let page = format!(
        "<h1>Invoices</h1><p>{}</p><a href=/away>Away</a><iframe src=http://ads.test/></iframe>",
        header("Zq7&wombat")
    );
    user.web.serve("files.test/", protected(Reply::html(&page)));
    user.web.serve("ads.test/", protected(Reply::html("Ads")));
    user.web.redirect("files.test/away", "http://other.test/");
    user.web
        .page("other.test/", "<a href=http://files.test/>Files</a>");

    let seen = user.visit("http://files.test/").await;
    says(&seen, "Invoices");
    says(&seen, "Basic [key hidden]");
    says(&seen, "Staff only");
    assert_eq!(
        person.asked(),
        ["http://files.test false", "http://files.test true"]
    );
    assert_eq!(lock(&person.asked)[0].realm.as_deref(), Some("Staff"));
    assert_eq!(person.kept(), ["Zq7&wombat"]);
    user.click("Away").await;

    // From the keychain, and by a click.
    user.browsers.end_chat("chat").await;
    user.visit("http://other.test/").await;
    says(&user.click("Files").await, "Invoices");
    // The site's own frame may ask.
    user.browsers.end_chat("chat").await;
    user.web
        .page("files.test/frames", "<iframe src=/></iframe>");
    says(&user.visit("http://files.test/frames").await, "Invoices");
    assert_eq!(person.asked().len(), 2);
    for other in ["other.test", "ads.test"] {
        let seen = user.web.seen(other);
        assert!(!seen.is_empty() && seen.iter().all(|it| it.authorization.is_empty()));
    }
    is_nowhere(&user);
}

async fn http_sign_in_ends_at_cancel_or_after_three_tries(user: User) {
    let person = Person::default().answering(&user, &["wombat-1", "wombat-2", "wombat-3"]);
    user.web
        .serve("files.test/", protected(Reply::html("Invoices")));
    let visit = json!({ "url": "http://files.test/" });
    says(&user.cannot("visit", visit.clone()).await, "3 times");
    assert_eq!((person.asked().len(), person.kept().len()), (3, 0));

    let cancelled = user.call("browser_visit", visit).await;
    assert_eq!(cancelled.status, Status::Denied);
    says(&cancelled.text, "the user cancelled");
    assert_eq!(person.asked().len(), 4);
    says(&user.open("<h1>Shop</h1>").await, "Shop");
}

#[tokio::test]
async fn a_password_that_is_a_word_of_the_site_leaves_the_site_readable() {
    let user = User::new().await;
    Person::default().answering(&user, &["admin"]);
    user.web.page("shop.test/in", "<h1>Shop admin</h1>");
    user.open(&format!("<h1>Shop admin</h1>{FORM}")).await;
    user.does("type", typing("{secret:root}")).await;
    let seen = user.click("Go").await;
    says(&seen, "Shop admin");
    says(&seen, "p=[key hidden]");
}
