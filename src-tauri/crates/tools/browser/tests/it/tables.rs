use serde_json::{Value, json};

use crate::user::{User, says};

on_both!(every_way_to_further_rows_is_followed);

impl User {
    async fn table(&self, arguments: Value) -> Value {
        self.ok("browser_table", arguments).await.data
    }
}

/// Each has the items 0 to 94, of which some are the same.
const WAYS: &[(&str, &str)] = &[
    (
        "next",
        "<table><thead><tr><th>Item<tbody id=rows></table><div class=pagination><button id=back>Previous</button><button id=on>Next</button></div>
        <script>let page = 2; const draw = () => { rows.innerHTML = items.slice(page * 20, page * 20 + 20).map((it) => `<tr><td>${it}`).join(''); back.disabled = !page; on.disabled = page === 4 };
        on.onclick = () => { page++; setTimeout(draw, 50) }; back.onclick = () => { page--; draw() }; draw()</script>",
    ),
    (
        "numbers",
        "<table><tr><th>Item<tbody id=rows></table><p id=pager></p>
        <script>const page = Number(new URL(location).searchParams.get('p') ?? 1);
        rows.innerHTML = items.slice(page * 20 - 20, page * 20).map((it) => `<tr><td>${it}`).join('');
        pager.innerHTML = [1, 2, 3, 4, 5].map((n) => n === page ? `<b>${n}</b>` : `<a href='?p=${n}'>${n}</a>`).join(' ')</script>",
    ),
    (
        "more",
        "<div id=rows></div><button id=more>Load more</button>
        <script>more.onclick = () => { rows.insertAdjacentHTML('beforeend', items.splice(0, 20).map((it) => `<article><h3>${it}</h3></article>`).join('')); more.hidden = !items.length }; more.click()</script>",
    ),
    (
        "feed",
        "<ul id=rows></ul><p id=end>Loading</p>
        <script>new IntersectionObserver(([it]) => it.isIntersecting && rows.insertAdjacentHTML('beforeend', items.splice(0, 25).map((it) => `<li style=height:70px>${it}`).join(''))).observe(end)</script>",
    ),
    (
        "slow feed",
        "<table><tr><th>Item<tbody id=rows><tr><td colspan=2></table><p id=end>Loading</p>
        <script>const add = () => rows.insertAdjacentHTML('beforeend', items.splice(0, 60).map((it) => `<tr style=height:70px><td>${it}`).join(''));
        add(); new IntersectionObserver(([it]) => it.isIntersecting && setTimeout(add, 900)).observe(end)</script>",
    ),
    (
        "round",
        "<table><tr><th>Item</table><table><tbody id=rows></table><div class=pagination><span id=range></span> <button id=back>Previous</button><button id=on>Next</button></div>
        <script>let page = 0; const draw = (by) => { page = (page + by + 2) % 2; rows.innerHTML = items.slice(page * 50, page * 50 + 50).map((it) => `<tr><td>${it}`).join(''); range.textContent = page ? '51 to 95 of 95' : '1 to 50 of 95' };
        on.onclick = () => draw(1); back.onclick = () => draw(-1); draw(0)</script>",
    ),
    (
        "window",
        "<div role=grid><div role=row><span role=columnheader>Item</span></div><div id=box style=height:200px;overflow:auto><div id=rows style=height:1900px;position:relative></div></div></div>
        <script>const drawn = new Map(); (box.onscroll = () => items.forEach((it, n) => {
          if (Math.abs(n * 20 - box.scrollTop - 100) > 140) { drawn.get(n)?.remove(); drawn.delete(n) } else if (!drawn.has(n)) {
            rows.insertAdjacentHTML('beforeend', `<div role=row style=position:absolute;top:${n * 20}px><span role=gridcell>${it}</span></div>`); drawn.set(n, rows.lastChild) } }))()</script>",
    ),
];

async fn every_way_to_further_rows_is_followed(user: User) {
    let items: Vec<String> = (0..95)
        .map(|n| format!("Item {}", if (8..16).contains(&n) { 8 } else { n }))
        .collect();
    let rows: Value = items.iter().map(|it| json!([it])).collect();
    for (way, page) in WAYS {
        user.open(&format!(
            "<script>const items = {}</script>{page}",
            json!(items)
        ))
        .await;
        assert_eq!(user.table(json!({})).await["complete"], false, "{way}");
        let all = user.table(json!({ "all": true })).await;
        assert_eq!(
            (&all["rows"], &all["complete"]),
            (&rows, &json!(true)),
            "{way}"
        );
    }
}

#[tokio::test]
async fn cells_read_as_a_person_sees_them_and_cards_keep_their_columns() {
    let user = User::new().await;
    user.open(
        "<table><caption>Prices</caption><thead><tr><th rowspan=2><input type=checkbox><th rowspan=2>Item<th colspan=2>Price<tr><th>Net<th>Gross
        <tbody><tr><td><input type=checkbox><td rowspan=2>Tea | green<td><s>4</s> 3<td><input value=3.60><tr><td><input type=checkbox><td>5<td hidden>x<td><img alt=None>
        <tfoot><tr><td><td>Total<td>8<td></table>
        <h2>Stock</h2><table><tr><th>Code<tr><td>A<tr><td>B</table>",
    )
    .await;
    says(&user.cannot("table", json!({})).await, "several tables");
    let prices = user.table(json!({ "on": "Prices" })).await;
    assert_eq!(
        prices["headers"],
        json!(["Item", "Price Net", "Price Gross"])
    );
    assert_eq!(
        prices["rows"],
        json!([
            ["Tea | green", "~~4~~ 3", "3.60"],
            ["Tea | green", "5", "None"]
        ])
    );
    assert_eq!(prices["complete"], true);
    assert_eq!(
        user.table(json!({ "on": "Stock" })).await["rows"],
        json!([["A"], ["B"]])
    );

    let card = |name: &str, rest: &str| {
        format!(
            "<div class=card><h3><a href=/{name}>{name}</a></h3>{rest}<button>Buy</button></div>"
        )
    };
    let cards = [
        card("Tea", "<p class=price>3</p><p>Green</p><p>Loose</p>"),
        card("Jam", "<p>Red</p>"),
        card("Oil", "<p class=price>9</p>"),
    ];
    user.open(&format!("<h1>Shop</h1><div>{}</div>", cards.concat()))
        .await;
    let shop = user.table(json!({})).await;
    assert_eq!(
        shop["headers"],
        json!(["Title", "price", "column_3", "Link"])
    );
    assert_eq!(
        shop["rows"][0],
        json!(["Tea", "3", "Green; Loose", "http://shop.test/Tea"])
    );
    assert_eq!(
        shop["rows"][1],
        json!(["Jam", "", "Red", "http://shop.test/Jam"])
    );
}

#[tokio::test]
async fn rows_that_may_not_be_all_are_not_saved_and_a_wizard_is_not_moved_on() {
    let user = User::new().await;
    let table = "<table><tr><th>Item<tr><td>Tea<tr><td>Jam</table>";
    for (after, why) in [
        (
            "<button onclick=\"document.title = 'Ordered'\">Next</button>",
            "was not pressed",
        ),
        (
            "<form method=post action=/order><div>Page 2 of 3 <button>Next</button></div></form>",
            "was not pressed",
        ),
        ("<p>Showing 1 to 2 of 57 entries</p>", "it has 57"),
        (
            "<button onclick=\"fetch('/gone')\">Load more</button>",
            "GET /gone failed",
        ),
    ] {
        user.open(&format!("{table}{after}")).await;
        let text = user
            .cannot("table", json!({ "all": true, "path": "items.csv" }))
            .await;
        says(&text, why);
        says(&text, "Nothing was saved");
        assert_eq!(user.value("document.title").await, "");
    }
    assert!(user.web.seen("shop.test/order").is_empty());

    user.web.page("shop.test/offers", table);
    user.open(&format!("{table}<a href=/offers>See more offers</a>"))
        .await;
    assert_eq!(
        user.table(json!({ "all": true })).await["rows"],
        json!([["Tea"], ["Jam"]])
    );
}

#[tokio::test]
async fn a_wide_grid_keeps_each_cell_under_its_header_however_it_numbers_them() {
    let user = User::new().await;
    user.open(
        "<div role=grid aria-colcount=12><div id=box style=width:300px;overflow:auto><div id=rows style=width:1200px;height:60px;position:relative></div></div></div>
        <script>(box.onscroll = () => { const first = Math.floor(box.scrollLeft / 100), drawn = [0, 1, 2, 3].filter((n) => first + n < 12);
          rows.innerHTML = [0, 1].map((row) => `<div role=row aria-rowindex=${row + 1}>` + drawn.map((n) =>
            `<span role=${row ? 'gridcell' : 'columnheader'} aria-colindex=${n + 1 + (row ? 0 : first)} style=position:absolute;width:100px;top:${row * 20}px;left:${(first + n) * 100}px>${'Hc'[row]}${first + n}</span>`).join('') + '</div>').join('') })()</script>",
    )
    .await;
    let table = user.table(json!({})).await;
    let named = |letter: char| (0..12).map(|n| format!("{letter}{n}")).collect::<Value>();
    assert_eq!(
        (&table["headers"], &table["rows"][0]),
        (&named('H'), &named('c'))
    );

    user.open("<div><table><tr><th>Item<th>Count</table><table><tr><td>Tea<td onmouseup=\"this.append('!')\">2<tr><td>Jam<td>5</table></div>").await;
    let cell = json!({ "on": { "row": "Tea", "column": "Count" } });
    says(&user.does("click", cell).await, "2!");
}
