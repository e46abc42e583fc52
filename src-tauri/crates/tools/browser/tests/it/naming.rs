use deskhand_protocol::Done;
use serde_json::json;

use crate::{
    user::{User, omits, says},
    web::Reply,
};

on_both!(
    a_frame_without_a_doctype_takes_every_action,
    a_refused_form_or_a_failed_request_ends_the_step
);

const LIST: &str = "<h1>Orders</h1><table><tr><th>Order<th>State<th>
    <tr><td>A-1<td>Open<td><button onclick=\"out.textContent = 'Closed A-1'\">Close</button>
    <tr><td>A-12<td onmouseup=\"out.textContent = 'State of A-12'\">Open<td><button onclick=\"out.textContent = 'Closed A-12'\">Close</button></table><p id=out>";

#[tokio::test]
async fn one_step_goes_through_pages_that_the_model_has_not_seen() {
    let user = User::new().await;
    user.web.page(
        "shop.test/",
        "<nav><a href=/orders>Orders</a></nav>Welcome to the shop. <a href=/orders>Orders</a>",
    );
    user.web.page("shop.test/orders", LIST);
    let results = user
        .step(json!([
            ["visit", { "url": "http://shop.test/" }],
            ["click", { "on": { "name": "orders" } }],
            ["click", { "on": { "name": "Close", "row": "A-1" } }],
        ]))
        .await;
    omits(&results[0].text, "Welcome");
    says(&results[2].text, "Closed A-1\n");
    says(&results[2].text, "row: A-12 | Open | button \"Close\" [e");
    let cell = json!({ "on": { "row": "A-12", "column": "State" } });
    says(&user.does("click", cell).await, "State of A-12");
}

#[tokio::test]
async fn a_name_that_fits_none_or_several_does_nothing_and_shows_the_page() {
    let user = User::new().await;
    user.web.page("shop.test/", LIST);
    let results = user
        .step(json!([
            ["visit", { "url": "http://shop.test/" }],
            ["click", { "on": { "name": "Close" } }],
            ["click", { "on": { "name": "Close", "row": "A-1" } }],
        ]))
        .await;
    for wanted in ["2 fit", "beside “A-12”", "heading \"Orders\""] {
        says(&results[1].text, wanted);
    }
    says(&results[2].text, "Not run");
    says(
        &user.cannot("click", json!({ "on": "Close order" })).await,
        "The nearest:",
    );
    omits(&user.snapshot().await, "Closed");
    user.open("<p>Tea <a href=#!>Delete</a><p>Jam <a href=#!>Delete</a>")
        .await;
    says(
        &user.cannot("click", json!({ "on": "Delete" })).await,
        "2 fit",
    );

    user.open("<script>setTimeout(() => document.body.innerHTML = '<button onclick=this.remove()>Late</button>', 1500)</script><body>").await;
    says(
        &user.does("click", json!({ "on": "Late" })).await,
        "Clicked button",
    );
}

#[tokio::test]
async fn a_page_much_like_the_last_comes_as_its_difference_and_keeps_its_refs() {
    let user = User::new().await;
    let menu: String = (1..=30)
        .map(|n| format!("<a href=/part{n}>Part number {n}</a>"))
        .collect();
    for page in ["", "part7", "part9"] {
        user.web.page(
            &format!("shop.test/{page}"),
            &format!("<nav>{menu}</nav><p>This is /{page}"),
        );
    }
    user.visit("http://shop.test/").await;
    let ninth = user.find("Part number 9").await;
    let seventh = user.does("click", json!({ "on": "Part number 7" })).await;
    says(&seventh, "lines as before");
    says(&seventh, "This is /part7");
    omits(&seventh, "Part number 9");
    user.visit("http://shop.test/").await;
    says(
        &user.does("click", json!({ "ref": ninth })).await,
        "This is /part9",
    );
}

#[tokio::test]
async fn a_long_list_does_not_crowd_out_what_follows_it() {
    let user = User::new().await;
    let rows: String = (1..=400)
        .map(|n| format!("<tr><td><a href=/{n}>Order {n}</a><td>Waiting for the van"))
        .collect();
    let page = user
        .open(&format!(
            "<table>{rows}</table><a href=/filter>By status</a>"
        ))
        .await;
    says(&page, "375 more like these");
    says(&page, "link \"By status\"");

    // The rows that were shown are known, though those that were not have the same words.
    let again = user
        .open(&format!(
            "<table>{}</table>",
            rows.replace("Order 2<", "Order two<")
        ))
        .await;
    says(&again, "Order two");
    omits(&again, "link \"Order 12\"");
    says(&again, "link \"Order 26\"");
}

#[tokio::test]
async fn headers_that_are_drawn_apart_stand_over_their_cells() {
    let user = User::new().await;
    let layer = |rows: &str| format!("<table role=presentation onclick=0>{rows}</table>");
    let layers = [
        "<tr role=row aria-rowindex=2><th role=rowheader aria-colindex=1 style=visibility:hidden>1<td aria-colindex=2>Tea<td aria-colindex=3>4",
        "<tr role=row aria-rowindex=1><th role=row aria-colindex=1><th aria-colindex=2>Item<th aria-colindex=3>Count",
        "<tr role=row aria-rowindex=2><th role=rowheader aria-colindex=1>1",
    ];
    let grid = layers.map(layer).concat();
    let page = user
        .open(&format!("<div role=treegrid aria-rowcount=2>{grid}</div>"))
        .await;
    says(&page, "row \" | Item | Count\"\n  row \"1 | Tea | 4\"\n");

    user.open(
        "<div><table><tr><th>Item<th>Price (EUR)</table>
        <table><tr><td>Tea<td onmouseup=\"out.textContent = 'Price of tea'\">4</table></div><p id=out>",
    )
    .await;
    let cell = json!({ "on": { "row": "Tea", "column": "Price" } });
    says(&user.does("click", cell).await, "Price of tea");
}

async fn a_frame_without_a_doctype_takes_every_action(user: User) {
    let body = "<span id=a onclick=\"out.append(' clicked')\">Press</span> <input aria-label=Name> <input type=checkbox aria-label=Tick>
        <div onmouseover=\"out.append(' hovered')\">Hover</div><div style=height:2000px></div><button onclick=\"out.append(' far')\">Far</button><p id=out>";
    let quirky = Reply {
        body: body.into(),
        ..Reply::html("")
    };
    user.web.serve("shop.test/old", quirky);
    user.open("<iframe src=/old></iframe>").await;
    user.does("click", json!({ "on": "Press" })).await;
    user.does("hover", json!({ "on": "Hover" })).await;
    let fields = json!([{ "on": "Name", "value": "Ada" }, { "on": "Tick", "value": true }]);
    says(
        &user.does("fill", json!({ "fields": fields })).await,
        "checked",
    );
    let last = user.does("click", json!({ "on": "Far" })).await;
    says(&last, "clicked hovered");
    says(&last, " far");
}

async fn a_refused_form_or_a_failed_request_ends_the_step(user: User) {
    let refusal = "<form method=post><p class=errornote>Please correct the error below.</p><label>Amount <input aria-invalid=true aria-describedby=why></label><p id=why>It is too large.</p></form>";
    user.web.page("shop.test/save", refusal);
    user.web.serve(
        "shop.test/api",
        Reply {
            status: 500,
            ..Reply::default()
        },
    );
    let page = "<form method=post action=/save><button>Save</button></form>
        <button onclick=\"fetch('/api', { method: 'PUT' })\">Send</button>
        <button onclick=\"mail.ariaInvalid = true\">Check</button><input id=mail aria-label=Mail>
        <button onclick=\"fetch('/missing'); fetch('/analytics', { method: 'POST' })\">Look</button>
        <form><button type=button onclick=\"late.textContent = 'A title is needed'\">Finish</button><p id=late class=form-item__error></p></form>";
    for (button, told, is_refused) in [
        ("Save", "not accepted: textbox \"Amount\"", true),
        (
            "Save",
            "It is too large.\nThe form is not accepted: Please correct",
            true,
        ),
        ("Send", "request PUT /api failed with the status 500", true),
        ("Finish", "not accepted: A title is needed", true),
        ("Check", "not accepted: textbox \"Mail\"", true),
        (
            "Look",
            "request GET /missing failed with the status 404",
            false,
        ),
    ] {
        user.open(page).await;
        let results = user
            .step(json!([["click", { "on": button }], ["key", { "keys": "Tab" }]]))
            .await;
        says(&results[0].text, told);
        assert_eq!(
            results[0].done == Some(Done::Refused),
            is_refused,
            "{button}"
        );
        assert_eq!(results[1].is_ok(), !is_refused, "{button}");
    }
}

#[tokio::test]
async fn what_shows_is_in_the_outline_however_it_came_to() {
    let user = User::new().await;
    let filler = "<p><i>Text</i></p>".repeat(400);
    let page = user
        .open(&format!(
            "<style>#far {{ display: none }} body:has(#tick:checked) #far {{ display: block }}</style>
            <div><input type=checkbox id=tick aria-label=Tick></div><div>{filler}</div><div><p id=far>Delivery costs extra</p></div>
            <div style=overflow:hidden><div><div style=position:fixed;top:0;right:0>Saving failed</div></div></div>
            <div role=grid aria-rowcount=2001><div role=row aria-rowindex=1><span role=columnheader>Code</span></div>
            <div role=row aria-rowindex=3><span role=gridcell>K-2</span></div><div role=row aria-rowindex=2><span role=gridcell>K-1</span></div></div>"
        ))
        .await;
    says(&page, "Saving failed");
    says(
        &page,
        "rows=2000 showing=2\n row \"Code\"\n row \"K-1\"\n row \"K-2\"",
    );
    says(
        &user.does("click", json!({ "on": "Tick" })).await,
        "+ Delivery costs extra",
    );
}
