use std::{fs, path::Path};

use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1252};
use serde_json::json;

use crate::world::{World, assert_says, gzipped, html, reply, url};

fn article() -> String {
    let paragraph = "<p>The keeper climbed the tower each night, lit the lamp, and wrote down every ship that passed, with its flag, its course and the hour at which he saw it.</p>";
    let menu: String = (0..20)
        .map(|n| format!("<a href=/m{n}>Menu item {n}</a>"))
        .collect();
    format!(
        "<title> The  lamp &amp; the log </title><style>p {{ color: red }}</style><nav>{menu}</nav><article><h2>Nights</h2>{}\
         <p>See <a href='../log?a=1&amp;b=2'>the log</a> <img src='data:image/png;base64,AAAA' alt='a lamp'><span hidden>unseen</span></p>\
         <pre><code class=language-rb><a href=/puts>puts</a> 1\n  puts 2</code></pre><table><tr><th>Ship<th>Tons<tr><td>Ada<td>40</table></article><script>track()</script>",
        paragraph.repeat(8)
    )
}

#[tokio::test]
async fn a_page_becomes_markdown_and_is_fetched_once() {
    let world = World::new(|_| html(article()));
    let page = world
        .ok("web_fetch", url("http://site.example/a/b#part"))
        .await;
    assert!(
        page.text.starts_with(
            "Title: The lamp & the log\nURL: http://site.example/a/b\n[The main text only"
        ),
        "{}",
        page.text
    );
    for part in [
        "## Nights",
        "[the log](http://site.example/log?a=1&b=2)",
        "```rb\nputs 1\n  puts 2\n```",
        "| Ada | 40 |",
    ] {
        assert_says(&page.text, part);
    }
    assert!(
        ["Menu", "track", "color", "base64", "unseen"]
            .iter()
            .all(|part| !page.text.contains(part)),
        "{}",
        page.text
    );
    assert_eq!(
        (
            page.sources[0].title.as_str(),
            page.sources[0].read,
            page.private
        ),
        ("The lamp & the log", true, false)
    );
    assert!(
        world.asked()[0].headers["user-agent"]
            .as_bytes()
            .starts_with(b"Deskhand/")
    );

    let whole = world
        .ok(
            "web_fetch",
            json!({ "url": "http://site.example/a/b", "whole_page": true }),
        )
        .await;
    assert!(
        whole.text.contains("[Menu item 3](http://site.example/m3)")
            && whole.data["cached"] == true
    );
    let extract = world
        .ok(
            "web_fetch",
            json!({ "url": "http://site.example/a/b", "prompt": "Ada" }),
        )
        .await;
    assert_eq!(extract.data["content"], "| Ada | 40 |");
    let unextracted = world
        .ok(
            "web_fetch",
            json!({ "url": "http://site.example/a/b", "prompt": "absent" }),
        )
        .await;
    assert!(
        unextracted.text.contains("No model is set up") && unextracted.text.contains("The keeper")
    );
    assert_eq!(world.asked().len(), 1);
}

#[tokio::test]
async fn a_legacy_encoding_is_read_however_it_is_declared() {
    let chinese = "今天天气很好，我们一起去公园散步，然后回家吃饭。";
    let cases = [
        (GBK, chinese, "text/html; charset=GBK", ""),
        (GBK, chinese, "text/html", "<meta charset=\"gbk\">"),
        (
            GBK,
            chinese,
            "text/html",
            "<META http-equiv='Content-Type' content='text/html; charset=gb2312'>",
        ),
        (GBK, chinese, "text/html", ""),
        (
            GBK,
            chinese,
            "text/html; charset=utf-8",
            "<meta charset=gbk>",
        ),
        (
            GBK,
            chinese,
            "text/html; charset=ISO-8859-1",
            "<meta charset=gbk>",
        ),
        (
            SHIFT_JIS,
            "今日はとても良い天気です。",
            "text/plain; charset=\"Shift_JIS\"",
            "",
        ),
        (
            WINDOWS_1252,
            "Déjà vu à 5 €",
            "text/html; charset=iso-8859-1",
            "",
        ),
        (
            encoding_rs::UTF_8,
            chinese,
            "text/html; charset=utf-8",
            "<meta charset=gbk>",
        ),
    ];
    let world = World::new(move |asked| {
        let (encoding, text, kind, head) = cases[asked.url.path()[1..].parse::<usize>().unwrap()];
        reply(
            200,
            &[("content-type", kind)],
            encoding.encode(&format!("{head}{text}")).0.into_owned(),
        )
    });
    for (number, (_, text, kind, head)) in cases.iter().enumerate() {
        let page = world
            .ok("web_fetch", url(&format!("http://site.example/{number}")))
            .await;
        assert_eq!(page.data["content"], *text, "{kind} {head}");
    }
}

#[tokio::test]
async fn what_is_no_article_is_read_whole_or_named() {
    let pdf = "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
        3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n\
        4 0 obj<</Length 44>>stream\nBT /F 12 Tf 9 50 Td (Tide tables 1904) Tj ET\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF";
    let icon = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../icons/32x32.png"))
        .unwrap();
    let world = World::new(move |asked| match asked.url.path() {
        "/pdf" => reply(200, &[("content-type", "application/octet-stream")], pdf),
        "/picture" => reply(200, &[("content-type", "image/png")], icon.clone()),
        "/packed" => reply(
            200,
            &[("content-encoding", "gzip")],
            gzipped("echo unpacked"),
        ),
        "/archive" => reply(200, &[("content-type", "application/zip")], vec![0; 2048]),
        "/shop" => html("<ul><li>Lamp <b>5 €</b><li>Oil <b>2 €</b></ul>"),
        "/app" => html("<div id=app></div><script src=app.js></script>"),
        "/onward" => html("<meta http-equiv=Refresh content='0; url=/next'>"),
        "/deep" => html(format!("{}bottom", "<span>".repeat(20_000))),
        "/busy" => reply(429, &[("retry-after", "7")], ""),
        "/private" => reply(403, &[], ""),
        _ => reply(404, &[], ""),
    });
    let at = |path: &str| url(&format!("http://site.example/{path}"));
    for (path, words) in [
        ("pdf", "Tide tables 1904"),
        ("packed", "\nunpacked"),
        ("shop", "- Lamp **5 €**\n- Oil **2 €**"),
        ("app", "browser_visit"),
        ("onward", "on to http://site.example/next"),
        ("deep", "bottom"),
    ] {
        assert_says(&world.ok("web_fetch", at(path)).await.text, words);
    }
    assert_eq!(
        world.ok("web_fetch", at("picture")).await.images[0].width,
        32
    );
    for (path, words) in [
        ("archive", "2 KiB of application/zip"),
        ("busy", "in 7 s"),
        ("private", "blocked"),
        ("absent", "404 Not Found"),
    ] {
        assert_eq!(world.fails("web_fetch", at(path), words).await.sources, []);
    }
    world
        .fails("web_fetch", url("offline.example"), "network connection")
        .await;
}

#[tokio::test]
async fn struck_and_raised_text_and_spanning_cells_keep_their_meaning_in_the_main_text_too() {
    let more = "<style>.was { text-decoration: line-through }</style><p>Now <span class=was>$40</span> <del>$35</del> $19<sup>99</sup> <input type=checkbox checked>boxed</p>\
        <table><tr><th>Shop<th>Item<th>Count<tr><td rowspan=2>North<td>Tea<td>12<tr><td>Rice<td>7</table></article>";
    let world = World::new(move |_| html(article().replace("</article>", more)));
    for whole_page in [false, true] {
        let arguments = json!({ "url": "http://site.example/", "whole_page": whole_page });
        let text = world.ok("web_fetch", arguments).await.text;
        assert_eq!(text.contains("Menu item"), whole_page);
        assert_says(&text, "Now ~~$40~~ ~~$35~~ $19^99 [x] boxed");
        assert_says(&text, "| North | Rice | 7 |");
    }
}

#[tokio::test]
async fn a_linked_style_sheet_strikes_a_price_as_far_as_the_rules_let_it_be_read() {
    let world = World::new(|asked| match asked.url.path() {
        "/s.css" => reply(
            200,
            &[("content-type", "text/css")],
            ".a { text-decoration: line-through }",
        ),
        path => {
            let site = match path {
                "/own" => String::new(),
                other => format!("http:/{other}.example"),
            };
            html(format!(
                "<link rel=stylesheet href='{site}/s.css'><p><span class=a>900</span>950<p><b class=a>$40</b>"
            ))
        }
    });
    let page = async |path: &str| {
        let address = format!("http://site.example/{path}");
        world.ok("web_fetch", url(&address)).await.text
    };
    for path in ["own", "other"] {
        let text = page(path).await;
        assert_says(&text, "~~900~~950");
        assert_says(&text, "~~$40~~");
        assert!(!text.contains("not read"), "{text}");
    }
    let private = page("inside").await;
    // Its address could carry the chat's data away.
    world.standing().holds_user_data = true;
    world.standing().typed_hosts = deskhand_tool::hosts_in("see site.example");
    for text in [private, page("new").await] {
        assert_says(&text, "style sheets were not read");
        assert_says(&text, "900 [Another style] 950");
        assert_says(&text, "$40 [Maybe struck]");
    }
    assert_eq!(world.asked().len(), 6);
    assert!(!world.was_looked_up("new.example"));
}
