use std::sync::Arc;

use deskhand_protocol::BrowserInput;
use serde_json::json;
use tokio::sync::mpsc;

use crate::user::{User, omits, says};

on_both!(the_user_takes_over_for_a_login_and_hands_back);

async fn the_user_takes_over_for_a_login_and_hands_back(user: User) {
    let (browsers, (told, mut updates)) = (&user.browsers, mpsc::unbounded_channel());
    browsers.set_viewer(Arc::new(move |_, status| drop(told.send(status))));
    assert!(browsers.watch("chat", None).await.is_none());
    user.web.page("shop.test/in", "Welcome");
    user.open("<form method=post action=/in onsubmit=\"return confirm('Sure?')\"><input type=password name=p style='width:300px;height:90px'></form>").await;
    let first = browsers.watch("chat", None).await.unwrap().picture.unwrap();
    assert!(first.source.starts_with("data:image/jpeg;base64,/9j/") && first.width > 1000.0);
    assert!(
        browsers
            .watch("chat", Some(&first.id))
            .await
            .unwrap()
            .picture
            .is_none()
    );
    let keys = |keys: &str| BrowserInput::Keys { keys: keys.into() };
    assert!(browsers.send_input("chat", keys("a")).await.is_err());

    let person = async {
        while updates.recv().await.unwrap().request.as_deref() != Some("Sign in") {}
        browsers.take_over("chat").await.unwrap();
        let button = |down| BrowserInput::Button {
            x: 50.0,
            y: 50.0,
            button: 0,
            count: 1,
            down,
        };
        let pasted = BrowserInput::Text {
            text: "unter2".into(),
        };
        for input in [
            button(true),
            button(false),
            keys("h"),
            pasted,
            keys("Enter"),
        ] {
            browsers.send_input("chat", input).await.unwrap();
        }
        while browsers.watch("chat", None).await.unwrap().dialog.is_none() {}
        let answer = BrowserInput::Answer {
            accept: true,
            text: String::new(),
        };
        browsers.send_input("chat", answer).await.unwrap();
        while browsers.watch("chat", None).await.unwrap().url != "http://shop.test/in" {}
        browsers.hand_back("chat");
    };
    let (outcome, ()) = tokio::join!(
        user.ok("browser_handover", json!({ "reason": "Sign in" })),
        person
    );
    says(&outcome.text, "Welcome");
    assert!(outcome.private);
    assert_eq!(user.web.seen("shop.test/in")[0].body, "p=hunter2");
    omits(&format!("{:?}", user.events()), "unter2");
    assert!(browsers.send_input("chat", keys("a")).await.is_err());

    // A call made meanwhile sees the page only as it is handed back.
    user.open("<body onkeyup=\"this.append('Pressed')\">").await;
    browsers.take_over("chat").await.unwrap();
    let person = async {
        browsers.watch("chat", None).await.unwrap();
        browsers.send_input("chat", keys("a")).await.unwrap();
        browsers.hand_back("chat");
    };
    says(&tokio::join!(user.snapshot(), person).0, "Pressed");
}
