//! Profiles, downloads, pictures, and a browser that is killed.

use std::{fs, path::Path};

use deskhand_process::Command;
use deskhand_tool::{Session, Sight};
use deskhand_tools_browser::BrowserSettings;
use serde_json::json;

use crate::{
    user::{User, chromium, says},
    web::Reply,
};

on_both!(
    a_download_is_saved_and_the_login_survives,
    screenshots_show_the_page_and_its_refs
);

fn serve_login(user: &User) {
    let reply = Reply::html("<a href=/bill>Bill</a>")
        .header("set-cookie", "who=ada; Max-Age=9999; HttpOnly");
    user.web.serve("shop.test/login", reply);
}

async fn cookie(user: &User, session: &Session) -> (String, String) {
    let call = user.new_call("browser_visit", json!({ "url": "http://shop.test/who" }));
    let outcome = user.registry.call(session, &call).await.unwrap();
    assert!(outcome.is_ok(), "{}", outcome.text);
    (
        user.web.seen("shop.test/who").pop().unwrap().cookie,
        outcome.text,
    )
}

async fn a_download_is_saved_and_the_login_survives(user: User) {
    serve_login(&user);
    let bill = Reply {
        status: 200,
        body: "a,b\n".into(),
        ..Reply::default()
    };
    user.web.serve(
        "shop.test/bill",
        bill.header("content-type", "text/csv")
            .header("content-disposition", "attachment; filename=bill.csv"),
    );
    user.visit("http://shop.test/login").await;
    says(
        &user.click("Bill").await,
        "bill.csv (4 bytes), but it is not saved yet",
    );
    let folder = user.workspace().join("Downloads");
    assert!(!folder.exists());
    says(
        &user
            .cannot("download", json!({ "path": "~/.deskhand/x" }))
            .await,
        "is protected",
    );
    let saved = user.ok("browser_download", json!({})).await;
    assert_eq!(
        Path::new(saved.data["path"].as_str().unwrap()),
        folder.join("bill.csv")
    );
    says(
        &user.cannot("download", json!({})).await,
        "No download is waiting",
    );

    user.allow("write(.)");
    let second = folder.join("bill (2).csv");
    says(
        &user.visit("http://shop.test/bill").await,
        &format!("to {}", second.display()),
    );
    for file in [folder.join("bill.csv"), second] {
        assert_eq!(fs::read_to_string(file).unwrap(), "a,b\n");
    }
    assert_eq!(cookie(&user, &user.session).await.0, "who=ada");
}

async fn screenshots_show_the_page_and_its_refs(user: User) {
    let page = "<body style='margin:0;height:2000px'><div id=dot onclick=\"this.after('Hit')\" style='position:absolute;left:300px;top:200px;width:10px;height:10px;background:#f00'></div>
        <div id=far style='position:absolute;top:1800px;width:60px;height:40px;background:#00f'></div>";
    user.open(page).await;
    let take = async |arguments| {
        let outcome = user.ok("browser_screenshot", arguments).await;
        image::load_from_memory(&user.blob(&outcome.images[0].blob))
            .unwrap()
            .into_rgb8()
    };
    let plain = take(json!({})).await;
    assert_ne!(take(json!({ "marks": true })).await, plain);
    assert_eq!(take(json!({})).await, plain);
    let (x, y, _) = plain
        .enumerate_pixels()
        .find(|(.., pixel)| pixel.0 == [255, 0, 0])
        .unwrap();
    says(
        &user.does("click", json!({ "x": x + 2, "y": y + 2 })).await,
        "+ Hit",
    );
    let whole = take(json!({ "full_page": true })).await;
    assert!(whole.pixels().any(|pixel| pixel.0 == [0, 0, 255]));
    let element = take(json!({ "selector": "#far" })).await;
    assert_eq!(
        (element.dimensions(), element.get_pixel(30, 20).0),
        ((60, 40), [0, 0, 255])
    );
}

#[tokio::test]
async fn a_model_that_points_on_a_grid_is_understood() {
    let mut user = User::new().await;
    user.rig.session.sight = Sight::Grid;
    user.open("<div id=dot onclick=\"this.after(`Hit at ${event.offsetX}`)\" style='position:fixed;left:90%;top:80%;width:2%;height:2%'></div>").await;
    says(&user.does("screenshot", json!({})).await, "from 0 to 999");
    let on_the_grid = json!({ "x": 910, "y": 810 });
    says(&user.does("click", on_the_grid).await, "+ Hit");
    let in_pixels = json!({ "selector": "#dot", "x": 5, "y": 5 });
    says(&user.does("click", in_pixels).await, "Hit at 5");
}

#[tokio::test]
async fn a_throwaway_profile_leaves_nothing() {
    let user = User::new().await;
    says(
        &user.cannot("snapshot", json!({})).await,
        "browser_visit first",
    );
    serve_login(&user);
    user.visit("http://shop.test/login").await;
    user.browsers.end_chat("chat").await;
    assert_eq!(
        fs::read_dir(user.own().join("browser/running"))
            .unwrap()
            .count(),
        0
    );
    assert_eq!(cookie(&user, &user.session).await.0, "");
}

#[cfg(unix)]
#[tokio::test]
async fn a_kept_login_outlasts_a_killed_browser_and_serves_two_chats_at_once() {
    let user = User::with(BrowserSettings {
        keep_logins: true,
        ..chromium()
    })
    .await;
    serve_login(&user);
    user.visit("http://shop.test/login").await;
    user.browsers.shut_down().await;
    assert!(!user.standing().holds_user_data);
    assert_eq!(cookie(&user, &user.session).await.0, "who=ada");
    assert!(user.standing().holds_user_data);

    // The lock names the process of the browser that this test started.
    let lock = fs::read_link(user.own().join("browser/profiles/chromium/SingletonLock")).unwrap();
    let process = lock.to_str().unwrap().rsplit('-').next().unwrap();
    Command::new("sh")
        .args(["-c", "kill -9 $0", process])
        .output()
        .await
        .unwrap();
    says(
        &user
            .cannot("wait", json!({ "text": "never", "timeout": 60 }))
            .await,
        "The browser has closed",
    );
    assert_eq!(cookie(&user, &user.session).await.0, "who=ada");

    let mut other = user.session.clone();
    other.chat = "other".into();
    let (sent, text) = cookie(&user, &other).await;
    assert_eq!(sent, "who=ada");
    says(&text, "a copy of them");
    says(&user.snapshot().await, "shop.test/who");

    user.browsers.forget_logins().await.unwrap();
    assert_eq!(cookie(&user, &user.session).await.0, "");
}

#[tokio::test]
#[cfg(unix)]
async fn a_driver_that_loses_its_port_is_started_again() {
    let folder = tempfile::tempdir().unwrap();
    let driver = folder.path().join("chromedriver");
    let script = "#!/bin/sh\nmkdir \"$0.tried\" && exit 1\nexec chromedriver \"$@\"\n";
    fs::write(&driver, script).unwrap();
    fs::set_permissions(&driver, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let user = User::with(BrowserSettings {
        driver: Some(driver),
        ..chromium()
    })
    .await;
    serve_login(&user);
    user.visit("http://shop.test/login").await;
    assert!(folder.path().join("chromedriver.tried").exists());
}
