//! Figures that are struck by something outside their cell: a linked style sheet, or a sheet's rule.

use std::{fs, io::Write};

use serde_json::json;

use crate::desk::{Desk, says};

const PRICES: &str = "<table><tr><th>Item<th>cost<tr><td>Rent<td><span class=a>900</span> 950<tr><td>Fee<td>19<span class=c>0</span></table><p>Only $19<span class=b>99</span></p>";

#[tokio::test]
async fn a_saved_page_is_read_with_its_own_style_sheets() {
    let desk = Desk::new();
    fs::create_dir(desk.path("My shop_files")).unwrap();
    desk.put(
        "My shop_files/a.css",
        "@import url('more.css');\n.a { text-decoration: line-through }",
    );
    desk.put(
        "My shop_files/more.css",
        "@import 'a.css'; .b { vertical-align: super }",
    );
    desk.put(
        "beside.css",
        "@media (width >= 40rem) { .c { display: none } }",
    );
    desk.put("print.css", "p { display: none }");
    let links = "<LINK rel=stylesheet href='./My%20shop_files/a.css?v=1'><link href=beside.css rel='stylesheet'><link rel=stylesheet media=print href=print.css>";
    desk.put("My shop.html", format!("<html>{links}{PRICES}"));
    let read = desk.read("My shop.html").await.text;
    says(&read, &["~~900~~ 950", "| 19 |", "$19^99"]);
    assert!(!read.contains("not read"), "{read}");
    let sum = "SELECT sum(cost) FROM data";
    let rows = desk
        .settled("My shop.html", sum, json!({ "struck": "skip" }))
        .await;
    assert_eq!(rows, json!([[969]]));

    desk.deny(&format!("read({})", desk.path("beside.css").display()));
    says(
        &desk.read("My shop.html").await.text,
        &[
            "~~900~~",
            "| 19 [Another style] 0 |",
            "style sheets were not read",
        ],
    );
    fs::create_dir(desk.path("inner")).unwrap();
    desk.put(
        "inner/a.html",
        format!("<html><link rel=stylesheet href='../My shop_files/a.css'>{PRICES}"),
    );
    says(
        &desk.read("inner/a.html").await.text,
        &["| 900 [Another style] 950 |", "style sheets were not read"],
    );
    desk.stops("inner/a.html", sum, "Another style").await;
    fs::copy(desk.path("inner/a.html"), desk.path("a.xls")).unwrap();
    desk.stops("a.xls", sum, "Another style").await;
}

#[tokio::test]
async fn a_figure_that_an_unread_style_sheet_may_strike_stops_a_sum() {
    let desk = Desk::new();
    let page = |sheet: &str, class: &str| {
        format!(
            "<html><link rel=stylesheet href='https://{sheet}'><table><tr><th>Item<th>cost\
            <tr class=odd><td>Rent<td class='n {class}'>900<tr class=even><td>Fee<td class=n>19\
            <tr class=odd><td>Gas<td class=n>50</table><p>Parking <span class=was>$40</span>"
        )
    };
    let sum = "SELECT sum(cost) FROM data";
    desk.put("a.html", page("cdn.example/a.css", "x"));
    says(
        &desk.read("a.html").await.text,
        &["| 900 [Maybe struck] |", "| 19 |", "$40 [Maybe struck]"],
    );
    desk.stops("a.html", sum, "may strike through \"900\" (row 2)")
        .await;
    let kept = desk.settled("a.html", sum, json!({ "struck": "keep" }));
    assert_eq!(kept.await, json!([[969]]));
    for (sheet, class) in [
        ("cdn.example/a.css", ""),
        ("fonts.example/css?family=A", "x"),
    ] {
        desk.put("a.html", page(sheet, class));
        assert_eq!(desk.rows("a.html", sum).await, json!([[969]]));
    }
}

#[tokio::test]
async fn a_book_is_read_with_its_style_sheets() {
    let desk = Desk::new();
    let mut zip = zip::ZipWriter::new(fs::File::create(desk.path("a.epub")).unwrap());
    for (name, content) in [
        ("mimetype", "application/epub+zip"),
        (
            "META-INF/container.xml",
            "<container><rootfile full-path='o/a.opf'/></container>",
        ),
        (
            "o/a.opf",
            "<package><item id='a' href='t/a.xhtml'/><itemref idref='a'/></package>",
        ),
        (
            "o/t/a.xhtml",
            "<html><head><link rel='stylesheet' href='../a.css'/></head><body>10<span class='n'>3</span> m</body></html>",
        ),
        ("o/a.css", ".n { vertical-align: super }"),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    says(&desk.read("a.epub").await.text, &["10^3 m"]);
}

#[tokio::test]
async fn a_conditional_format_that_strikes_is_worked_out_or_stops() {
    let (desk, sum) = (Desk::new(), "SELECT sum(cost) FROM data");
    let book = |area: &str, rule: &str, formula: &str| {
        desk.workbook(
            &["Item|cost|State", "Desk|310|open", "Lamp|45|Cancelled", "Pen|7|"],
            &format!("<conditionalFormatting sqref='{area}'><cfRule {rule} dxfId='0'><formula>{formula}</formula></cfRule></conditionalFormatting>"),
        );
    };
    for (area, rule, formula, left) in [
        ("A2:C99", "type='expression'", "$C2='cancelled'", 317),
        ("A2:C99", "type='expression'", "$C2&lt;&gt;''", 7),
        ("B2:B99", "type='cellIs' operator='lessThan'", "10", 355),
    ] {
        book(area, rule, formula);
        desk.all_stop("a.xlsx", "struck through").await;
        let rows = desk
            .settled("a.xlsx", sum, json!({ "struck": "skip" }))
            .await;
        assert_eq!(rows, json!([[left]]), "{formula}");
    }
    book("A2:C99", "type='expression'", "$C2='void'");
    assert_eq!(desk.rows("a.xlsx", sum).await, json!([[362]]));
    book("A2:C99", "type='expression'", "LEFT($C2)='C'");
    desk.all_stop("a.xlsx", "A2:C99 where LEFT($C2)").await;
    let rows = desk
        .settled("a.xlsx", sum, json!({ "struck": "keep" }))
        .await;
    assert_eq!(rows, json!([[362]]));
}
