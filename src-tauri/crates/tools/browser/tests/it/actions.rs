use std::time::Duration;

use serde_json::json;

use crate::{
    user::{User, chromium, omits, says},
    web::Reply,
};

on_both!(
    a_click_waits_for_its_target_and_its_effects,
    what_a_page_hears_only_when_it_is_drawn_is_waited_for,
    pages_tabs_and_dialogs_are_followed,
    the_areas_of_an_image_map_are_links,
    pointer_and_keys_are_real_events,
    scrolling_waiting_and_scripts_say_what_came_of_them,
    a_dialog_during_a_load_comes_back_and_only_an_alert_closes_by_itself
);

async fn a_click_waits_for_its_target_and_its_effects(user: User) {
    let slow = Reply {
        delay: Duration::from_millis(300),
        ..Reply::html("")
    };
    user.web.serve("shop.test/slow", slow);
    user.open(include_str!("../pages/restless.html")).await;
    says(&user.click("Idle").await, "Nothing changed");
    says(&user.click("Fetch").await, "+ Fetched, then later");
    says(&user.click("Far down").await, "+ Reached");

    user.value("slide()").await;
    says(
        &user.does("click", json!({ "selector": "#late" })).await,
        "+ Pressed at rest",
    );
    says(
        &user.cannot("click", json!({ "selector": "#never" })).await,
        "is disabled",
    );

    // The page puts another button under the pointer as it arrives.
    let dodged = user.cannot("click", json!({ "selector": "#bait" })).await;
    says(&dodged, "is covered by button \"Trap\"");
    omits(&user.snapshot().await, "Sprung");

    // And here takes it away again, just as the press goes to it.
    says(&user.click("Shy").await, "+ Pressed after all");

    // And here the button is gone for a moment between the press and the release.
    says(&user.click("Slip").await, "+ Pressed twice");

    user.click("Cover").await;
    let covered = user
        .cannot("click", json!({ "ref": user.find("Idle").await }))
        .await;
    says(&covered, "is covered by dialog \"Cookies\" [e");
}

async fn what_a_page_hears_only_when_it_is_drawn_is_waited_for(user: User) {
    for listens in [
        "new ResizeObserver(heard).observe(extra)",
        "new IntersectionObserver(heard).observe(extra)",
        "box.addEventListener('scroll', heard)",
        "box.onscroll = heard",
    ] {
        user.open(&format!(
            "<input aria-label=Word oninput='extra.hidden = false; box.scrollTop = 50'><p id=extra hidden>Part</p><p id=out></p>
            <div id=box style=height:40px;overflow:auto><div style=height:200px></div></div>
            <script>const heard = () => extra.hidden || (out.textContent = 'Heard'); {listens}</script>"
        ))
        .await;
        says(&user.types("Word", "a").await, "+ Heard");
    }
}

async fn pages_tabs_and_dialogs_are_followed(user: User) {
    user.web.page(
        "shop.test/next",
        "<title>Next</title>Second page <button onclick=window.close()>Close</button>",
    );
    user.web.page(
        "shop.test/hop",
        "<script>location.replace('/next')</script>",
    );
    let front = "<a href=/hop>Onward</a> <a href=/next target=_blank>Aside</a> <button onclick=\"window.open('/next')\">Pop</button>
        <button onclick=\"out.textContent = confirm('Delete all?')\">Delete</button>
        <button onclick=\"out.textContent = prompt('Name?', 'Bo')\">Ask</button><p id=out>";
    user.open(front).await;
    says(
        &user.click("Onward").await,
        "Title: Next\nURL: http://shop.test/next\nSecond page",
    );
    says(&user.does("back", json!({})).await, "link \"Onward\"");

    let old = user.find("Aside").await;
    let aside = user.click("Aside").await;
    says(&aside, "A new tab opened");
    says(&aside, "Second page");
    says(
        &user.cannot("click", json!({ "ref": old })).await,
        "another tab",
    );
    says(
        &user.does("tabs", json!({ "action": "list" })).await,
        "1 (current): \"Next\" http://shop.test/next",
    );
    says(
        &user
            .cannot("tabs", json!({ "action": "select", "index": 2 }))
            .await,
        "from 0 to 1",
    );
    says(
        &user
            .does("tabs", json!({ "action": "select", "index": 0 }))
            .await,
        "Onward",
    );
    user.does("tabs", json!({ "action": "close", "index": 1 }))
        .await;
    says(&user.click("Pop").await, "Second page");
    says(&user.click("Close").await, "The tab closed");

    let ask = user.find("Ask").await;
    says(
        &user.click("Delete").await,
        "asks to confirm: \"Delete all?\"",
    );
    says(
        &user.cannot("click", json!({ "ref": ask })).await,
        "browser_dialog",
    );
    says(
        &user
            .cannot("visit", json!({ "url": "http://shop.test/next" }))
            .await,
        "Delete all?",
    );
    says(&user.snapshot().await, "Delete all?");
    says(
        &user.does("dialog", json!({ "accept": false })).await,
        "+ false",
    );
    says(&user.click("Ask").await, "filled in with \"Bo\"");
    says(
        &user
            .does("dialog", json!({ "accept": true, "text": "Ada" }))
            .await,
        "+ Ada",
    );
    says(
        &user.cannot("dialog", json!({ "accept": true })).await,
        "No dialog",
    );
}

async fn a_dialog_during_a_load_comes_back_and_only_an_alert_closes_by_itself(user: User) {
    let page = "<script>alert('While loading')</script><p>After";
    says(&user.open(page).await, "alert: \"While loading\"");
    says(&user.snapshot().await, "After");

    let page = "<script>document.write('Answered ' + confirm('Delete all?'))</script>";
    says(&user.open(page).await, "asks to confirm: \"Delete all?\"");
    omits(&user.snapshot().await, "Answered");
    let answered = user.does("dialog", json!({ "accept": false })).await;
    says(&answered, "Answered false");
}

async fn the_areas_of_an_image_map_are_links(user: User) {
    user.web.page("shop.test/north", "Cold");
    let image = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>";
    user.open(&format!(
        "<div style='height:2000px'></div><img src=\"{image}\" width=200 height=99 usemap=#regions><map name=regions>
        <area alt=South coords=0,0,90,90 href=/south><area alt=North shape=circle coords=150,50,20 href=/north></map>"
    ))
    .await;
    says(&user.click("North").await, "Cold");
}

async fn pointer_and_keys_are_real_events(user: User) {
    user.open(include_str!("../pages/pointer.html")).await;
    says(
        &user.does("hover", json!({ "selector": "#menu" })).await,
        "+ link \"Shown on hover\"",
    );
    says(
        &user
            .does("click", json!({ "selector": "#pad", "x": 30, "y": 20 }))
            .await,
        "+ click 30,20",
    );
    says(
        &user
            .does("click", json!({ "selector": "#pad", "count": 2 }))
            .await,
        "+ dblclick",
    );
    says(
        &user
            .does("click", json!({ "x": 15, "y": 25, "button": "right" }))
            .await,
        "+ contextmenu 15,25",
    );
    says(
        &user.cannot("click", json!({ "x": 15, "y": 9000 })).await,
        "outside the viewport",
    );
    let stroke = json!({ "selector": "#pad", "x": 5, "y": 5, "to_selector": "#pad", "to_x": 80, "to_y": 60 });
    says(&user.does("drag", stroke).await, "+ drawn to 80,60");
    says(
        &user
            .does(
                "drag",
                json!({ "selector": "#card", "to_selector": "#bin" }),
            )
            .await,
        &format!(
            "+ dropped the card, trusted: {}",
            user.browsers.settings() == chromium()
        ),
    );
    says(
        &user
            .does("scroll", json!({ "selector": "#pad", "direction": "down" }))
            .await,
        "+ wheel",
    );

    let reorder = json!({ "selector": "#pad", "to_selector": "#half" });
    says(&user.does("drag", reorder).await, "+ past the middle");

    user.types("First", "abc").await;
    says(
        &user
            .does(
                "key",
                json!({ "keys": "Ctrl+A Z shift+y + Left Backspace" }),
            )
            .await,
        "value=\"Z+\"",
    );
    says(
        &user.does("key", json!({ "keys": "Tab" })).await,
        "The focus is now on textbox \"Second\"",
    );
    says(
        &user.cannot("key", json!({ "keys": "hello" })).await,
        "is not a key",
    );
    user.deny("clipboard");
    says(
        &user.cannot("key", json!({ "keys": "ctrl+v" })).await,
        "denies clipboard",
    );
    let paste = json!({ "ref": user.find("First").await, "button": "middle" });
    says(&user.cannot("click", paste).await, "denies clipboard");
}

async fn scrolling_waiting_and_scripts_say_what_came_of_them(user: User) {
    let page = "<div style='height:3000px'>Top</div><p id=end></p><script>var own = 7;
        new IntersectionObserver(([seen]) => seen.isIntersecting && end.after('Loaded more')).observe(end)</script>";
    user.open(page).await;
    says(
        &user.does("scroll", json!({ "direction": "bottom" })).await,
        "+ Loaded more",
    );
    says(
        &user
            .does("scroll", json!({ "direction": "up", "amount": 9000 }))
            .await,
        "Scrolled to 0 of",
    );

    user.value("void setTimeout(() => end.textContent = 'At last', 900)")
        .await;
    says(
        &user
            .does("wait", json!({ "text": "at last", "timeout": 60 }))
            .await,
        "is there",
    );
    says(
        &user
            .cannot(
                "wait",
                json!({ "selector": "#end", "gone": true, "timeout": 0.1 }),
            )
            .await,
        "still there",
    );
    says(
        &user.cannot("wait", json!({ "timeout": -1 })).await,
        "from 0 to 120",
    );

    for script in [
        "own",
        "const a = 3; a + 4",
        "await Promise.resolve(own);",
        "() => own",
        "const a = 7;\nreturn a",
    ] {
        assert_eq!(user.value(script).await, 7, "{script}");
    }
    says(
        &user
            .cannot("eval", json!({ "expression": "missing.thing" }))
            .await,
        "ReferenceError",
    );
    says(
        &user.cannot("eval", json!({ "expression": "1 +* 2" })).await,
        "SyntaxError",
    );
    says(
        &user
            .does(
                "eval",
                json!({ "expression": "end.textContent = 'half \\ud83d'" }),
            )
            .await,
        "+ half \u{fffd}",
    );
}

#[tokio::test]
async fn stop_ends_a_wait_for_a_page() {
    let user = User::new().await;
    user.open("Here").await;
    let never = Reply {
        delay: Duration::from_secs(600),
        ..Reply::html("")
    };
    user.web.serve("shop.test/never", never);
    let stop = async {
        user.web.asked_for("shop.test/never").await;
        user.session.cancel.cancel();
    };
    let (text, ()) = tokio::join!(
        user.cannot("visit", json!({ "url": "http://shop.test/never" })),
        stop
    );
    says(&text, "The user stopped this call.");
}
