use axum::response::Response;
use deskhand_protocol::{Lasting, Status};
use deskhand_tool::Answer;
use serde_json::{Value, json};

use crate::world::{Asked, KEY, World, assert_says, data, html, reply, url};

fn query(words: &str) -> Value {
    json!({ "query": words })
}

fn duckduckgo(asked: &Asked) -> Response {
    let result = |class: &str, link: &str, title: &str| {
        format!(
            "<div class='result web-result {class}'><h2><a class=result__a href='{link}'>{title}</a></h2><a class=result__snippet>About <b>lamps</b> &amp; oil</a></div>"
        )
    };
    let results = [
        result("result--ad", "http://ads.example/", "Ad"),
        result("", "https://duckduckgo.com/y.js?ad=1", "Ad"),
        result(
            "",
            "//duckduckgo.com/l/?uddg=http%3A%2F%2Fone.example%2Fa%2520b%3Fx%3D1&amp;rut=9",
            "One",
        ),
        result("", "javascript:alert(1)", "Script"),
        result("", "http://docs.two.example/moved#part", "Two"),
        result("", "http://nottwo.example/", "Three"),
        result("", "http://inside.example/", "Inside"),
    ];
    match (asked.url.host_str().unwrap(), asked.field("q").as_str()) {
        ("docs.two.example", _) => reply(301, &[("location", "http://elsewhere.example/")], ""),
        (_, "throttled") => reply(202, &[], ""),
        (_, "challenged") => html("<form id=challenge-form></form>"),
        (_, "portal") => html("<h1>Sign in to the hotel's network</h1>"),
        (_, "nothing") => html(
            "<div id=links><div class='result web-result result--no-result'><div class=no-results>No results.</div></div></div>",
        ),
        ("duck.example", _) => html(format!("<div id=links>{}</div>", results.concat())),
        _ => reply(200, &[], "a page"),
    }
}

#[tokio::test]
async fn duckduckgo_needs_no_key_and_gives_real_links() {
    let world = World::new(duckduckgo);
    let found = world
        .ok(
            "web_search",
            json!({ "query": "!w lamps", "max_results": 2 }),
        )
        .await;
    assert_eq!(
        found.text,
        "1. One\nhttp://one.example/a%20b?x=1\nAbout lamps & oil\n\n2. Two\nhttp://docs.two.example/moved#part\nAbout lamps & oil"
    );
    assert_eq!((found.sources.len(), found.sources[0].read), (2, false));
    let sent = &world.asked()[0];
    assert_eq!(
        [sent.method.to_string(), sent.field("q"), sent.field("kl")],
        ["POST", "\"!w\" lamps", "wt-wt"]
    );

    let titles = async |arguments| {
        world
            .ok("web_search", arguments)
            .await
            .sources
            .into_iter()
            .map(|it| it.title)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        titles(json!({ "query": "lamps", "allowed_domains": ["https://www.two.example/"] })).await,
        ["Two"]
    );
    assert_eq!(world.asked()[1].field("q"), "lamps site:two.example");
    assert_eq!(
        titles(json!({ "query": "lamps", "blocked_domains": ["two.example", "inside.example"] }))
            .await,
        ["One", "Three"]
    );
    assert_says(
        &world
            .ok(
                "web_search",
                json!({ "query": "lamps", "allowed_domains": ["x.example"] }),
            )
            .await
            .text,
        "none within those domains",
    );
    assert_eq!(world.questions(), []);
}

#[tokio::test]
async fn blocked_and_offline_are_never_no_results() {
    let world = World::new(duckduckgo);
    assert_says(
        &world.ok("web_search", query("nothing")).await.text,
        "No results",
    );
    for words in ["throttled", "challenged", "portal"] {
        world.fails("web_search", query(words), "blocked").await;
    }
    let offline = json!({ "duckduckgo_url": "http://offline.example", "wikipedia_url": "http://offline.example" });
    let world = world.with(offline, &[]);
    for tool in ["web_search", "wikipedia"] {
        assert_says(
            &world
                .fails(tool, query("lamps"), "network connection")
                .await
                .text,
            "unknown",
        );
    }
}

#[tokio::test]
async fn the_provider_is_approved_once_and_only_its_unchanged_results_ask_nothing() {
    let mut world = World::new(duckduckgo);
    world.standing().holds_user_data = true;
    world.answer_with(|_| Answer::Allow(Lasting::Chat));
    world.ok("web_search", query("lamps")).await;
    world.ok("web_search", query("oil")).await;
    world
        .ok("web_fetch", url("http://one.example/a%20b?x=1"))
        .await;
    assert_says(
        &world
            .ok("web_fetch", url("http://docs.two.example/moved#part"))
            .await
            .text,
        "elsewhere.example",
    );
    assert_eq!(world.questions().len(), 1);

    world.answer_with(|_| Answer::Deny(String::new()));
    world.deny("host(nottwo.example)");
    for address in [
        "http://one.example/a%20b?x=1&hush",
        "http://nottwo.example/",
        "http://inside.example/",
    ] {
        world
            .ends(Status::Denied, "web_fetch", url(address), "enied")
            .await;
    }
    world.rig.session.chat = "other".into();
    world
        .ends(
            Status::Denied,
            "web_fetch",
            url("http://one.example/a%20b?x=1"),
            "enied",
        )
        .await;
    assert_eq!(world.asked().len(), 5);
}

#[tokio::test]
async fn a_searxng_of_ones_own_may_be_local() {
    let world = World::new(|asked| {
        match (
            asked.url.path(),
            asked.field("format").as_str(),
            asked.field("q").as_str(),
        ) {
            (_, _, "off") => reply(403, &[], ""),
            (_, _, "stuck") => {
                data(json!({ "results": [], "unresponsive_engines": [["google", "CAPTCHA"]] }))
            }
            ("/searx/search", "json", _) => data(
                json!({ "results": [{ "url": "http://one.example/", "title": "a < b" }, {}], "unresponsive_engines": [["bing", "timeout"]] }),
            ),
            _ => reply(404, &[], ""),
        }
    });
    let settings = json!({ "searxng_url": world.server.url("/searx/") });
    let world = world.with(settings, &["brave"]);
    assert_says(
        &world.ok("web_search", query("lamps")).await.text,
        "1. a < b\nhttp://one.example/",
    );
    world
        .fails("web_search", query("off"), "search.formats")
        .await;
    world.fails("web_search", query("stuck"), "CAPTCHA").await;
    world
        .ends(
            Status::Denied,
            "web_fetch",
            url(&world.server.url("/")),
            "private address",
        )
        .await;
}

#[tokio::test]
async fn brave_and_tavily_get_their_keys_and_nobody_else_sees_them() {
    let answer = |asked: &Asked| match asked.url.host_str().unwrap() {
        _ if format!("{asked:?}").contains("refused") => {
            reply(401, &[], format!("The key {KEY} is not valid."))
        }
        "brave.example" if asked.field("q") == "nothing" => {
            data(json!({ "type": "search", "query": {} }))
        }
        "brave.example" => data(
            json!({ "query": {}, "web": { "results": [{ "url": "http://one.example/", "title": "One", "description": "<strong>Lamps</strong> &amp; oil" }] } }),
        ),
        _ => data(
            json!({ "results": [{ "url": "http://one.example/", "title": "One", "content": "Lamps & oil" }] }),
        ),
    };
    for (service, header, value) in [
        ("brave", "x-subscription-token", KEY.to_owned()),
        ("tavily", "authorization", format!("Bearer {KEY}")),
    ] {
        let world = World::new(answer).with(json!({}), &[service]);
        world.standing().holds_user_data = true;
        world.approve_all();
        assert_eq!(
            world.ok("web_search", query("lamps")).await.text,
            "1. One\nhttp://one.example/\nLamps & oil"
        );
        assert_eq!(world.asked()[0].headers[header], value);
        world
            .fails("web_search", query("refused"), "401 Unauthorized")
            .await;
        assert!(!format!("{:?} {:?}", world.events(), world.questions()).contains(KEY));
    }
    let world = World::new(answer).with(json!({}), &["brave"]);
    assert_says(
        &world.ok("web_search", query("nothing")).await.text,
        "No results",
    );
    world
        .with(json!({ "search": "tavily" }), &["brave"])
        .fails("web_search", query("lamps"), "Tavily needs a key")
        .await;
}

#[tokio::test]
async fn wikipedia_gives_links_and_the_best_matchs_introduction() {
    let world = World::new(|asked| {
        match (
            asked.field("srsearch").as_str(),
            asked.field("titles").as_str(),
        ) {
            ("busy", _) => data(
                json!({ "error": { "code": "search-backend-error", "info": "Search is too busy." } }),
            ),
            ("nothing", _) => data(json!({ "query": { "search": [] } })),
            (_, "Wer? Zürich") => {
                data(json!({ "query": { "pages": [{ "extract": "Die Stadt.\n" }] } }))
            }
            _ => data(
                json!({ "query": { "search": [{ "title": "Wer? Zürich" }, { "title": "AC/DC", "snippet": "<span class=\"searchmatch\">Eine</span> &quot;Band&quot;" }] } }),
            ),
        }
    });
    let found = world
        .ok("wikipedia", json!({ "query": "Zürich", "language": "DE" }))
        .await;
    assert_eq!(
        found.text,
        "1. Wer? Zürich\nhttp://de.wiki.example/wiki/Wer%3F_Z%C3%BCrich\nDie Stadt.\n\n2. AC/DC\nhttp://de.wiki.example/wiki/AC/DC\nEine \"Band\""
    );
    assert_eq!(world.asked()[0].url.path(), "/w/api.php");
    assert_says(
        &world.ok("wikipedia", query("nothing")).await.text,
        "No results",
    );
    world.fails("wikipedia", query("busy"), "too busy").await;
    world
        .fails(
            "wikipedia",
            json!({ "query": "x", "language": "x.example/" }),
            "language's code",
        )
        .await;
}
