//! Running text in every format: whatever changes its meaning is in what the model gets.

use serde_json::json;

use crate::{
    desk::{Desk, says},
    documents::{archive, word},
};

/// What each format's copy of one letter must say.
pub const LETTER: [&str; 9] = [
    "# Lease",
    "Rent is ~~900~~950 euros",
    "$19^99 for H_(2)O",
    "[the terms](https://example.org/terms)",
    "[Comment by Owner: Too low?]",
    "[^1]: Paid monthly.",
    "1. Keys\n2. Cards",
    "| Shop | Item | Count |\n| --- | --- | --- |\n| North | Tea | 12 |\n| North | Rice | 7 |\n| Both |  | 19 |",
    "[Page footer: Draft]",
];

pub const RTF: &str = r#"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset2 Wingdings;}{\f2\fcharset204 Arial;}}
{\stylesheet{\s0 Normal;}{\s1 heading 1;}}{\footer\pard Draft\par}
\pard\s1 Lease\par
\pard Rent is {\strike 900}950 euros{\*\atnid O}{\*\atnauthor Owner}\chatn{\*\annotation Too low?}{\super\chftn{\footnote\pard{\super\chftn} Paid monthly.}}\par
$19{\super 99} for H{\sub 2}O, see {\field{\*\fldinst HYPERLINK "https://example.org/terms"}{\fldrslt the terms}}\par
{\pntext 1.\tab}{\*\pn\pnlvlbody\pndec\pnstart1{\pntxta .}}Keys\par{\pntext 2.\tab}Cards\par
\pard\trowd\cellx1000\cellx2000\cellx3000\intbl Shop\cell Item\cell Count\cell\row
\trowd\clvmgf\cellx1000\cellx2000\cellx3000\intbl North\cell Tea\cell 12\cell\row
\trowd\clvmrg\cellx1000\cellx2000\cellx3000\intbl\cell Rice\cell 7\cell\row
\trowd\cellx2000\cellx3000\intbl Both\cell 19\cell\row
\pard Caf\'e9 {\f2 \'c4\'e0} \u8364?5 {\f1 \'fe}{\v secret}{\deleted gone}\par}"#;

pub const FLAT_ODT: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
 xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0" xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
 xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/" office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles><style:style style:name="Old" style:family="text"><style:text-properties style:text-line-through-style="solid"/></style:style>
<style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph" style:default-outline-level="1"/></office:styles>
<office:automatic-styles><style:style style:name="S" style:family="text" style:parent-style-name="Old"/>
<style:style style:name="Up" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>
<style:style style:name="Down" style:family="text"><style:text-properties style:text-position="-33% 58%"/></style:style>
<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/></text:list-style>
<style:page-layout style:name="P"><style:footer-style/></style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="P"><style:footer><text:p>Draft</text:p></style:footer></style:master-page></office:master-styles>
<office:body><office:text><text:h text:style-name="Heading_20_1" text:outline-level="1">Lease</text:h>
<text:p>Rent is <text:span text:style-name="S">900</text:span>950 euros<office:annotation><dc:creator>Owner</dc:creator><text:p>Too low?</text:p></office:annotation><text:note text:note-class="footnote"><text:note-citation>1</text:note-citation><text:note-body><text:p>Paid monthly.</text:p></text:note-body></text:note></text:p>
<text:p>$19<text:span text:style-name="Up">99</text:span> for H<text:span text:style-name="Down">2</text:span>O, see <text:a xlink:href="https://example.org/terms">the terms</text:a></text:p>
<text:list text:style-name="L"><text:list-item><text:p>Keys</text:p></text:list-item><text:list-item><text:p>Cards</text:p></text:list-item></text:list>
<table:table><table:table-column table:number-columns-repeated="3"/>
<table:table-row><table:table-cell><text:p>Shop</text:p></table:table-cell><table:table-cell><text:p>Item</text:p></table:table-cell><table:table-cell><text:p>Count</text:p></table:table-cell></table:table-row>
<table:table-row><table:table-cell table:number-rows-spanned="2"><text:p>North</text:p></table:table-cell><table:table-cell><text:p>Tea</text:p></table:table-cell><table:table-cell><text:p>12</text:p></table:table-cell></table:table-row>
<table:table-row><table:covered-table-cell/><table:table-cell><text:p>Rice</text:p></table:table-cell><table:table-cell><text:p>7</text:p></table:table-cell></table:table-row>
<table:table-row><table:table-cell table:number-columns-spanned="2"><text:p>Both</text:p></table:table-cell><table:covered-table-cell/><table:table-cell><text:p>19</text:p></table:table-cell></table:table-row>
</table:table></office:text></office:body></office:document>"#;

pub fn relations(all: &[(&str, &str, &str)]) -> String {
    let one = |(id, kind, target): &(&str, &str, &str)| {
        let mode = if target.contains("://") {
            "External"
        } else {
            "Internal"
        };
        format!(
            r#"<Relationship Id="{id}" Type="x/{kind}" Target="{target}" TargetMode="{mode}"/>"#
        )
    };
    format!(
        "<Relationships>{}</Relationships>",
        all.iter().map(one).collect::<String>()
    )
}

fn run(look: &str, text: &str) -> String {
    format!("<r><rPr>{look}</rPr><t>{text}</t></r>")
}

pub fn docx() -> Vec<u8> {
    let cell =
        |about: &str, text: &str| format!("<tc><tcPr>{about}</tcPr><p>{}</p></tc>", run("", text));
    let rows = [
        [cell("", "Shop"), cell("", "Item"), cell("", "Count")],
        [
            cell(r#"<vMerge val="restart"/>"#, "North"),
            cell("", "Tea"),
            cell("", "12"),
        ],
        [cell("<vMerge/>", ""), cell("", "Rice"), cell("", "7")],
        [
            cell(r#"<gridSpan val="2"/>"#, "Both"),
            String::new(),
            cell("", "19"),
        ],
    ];
    let item = |text| {
        format!(
            r#"<p><pPr><numPr><numId val="1"/></numPr></pPr>{}</p>"#,
            run("", text)
        )
    };
    let body = [
        format!(
            r#"<p><pPr><pStyle val="H"/></pPr>{}</p><p>"#,
            run("", "Lease")
        ),
        run("", "Rent is ") + &run(r#"<rStyle val="Old"/>"#, "9") + &run("<dstrike/>", "00"),
        run(r#"<rStyle val="Old"/><strike val="0"/>"#, "950 euros"),
        r#"<r><commentReference id="0"/></r><r><footnoteReference id="2"/></r></p><p>"#.into(),
        run("", "$19") + &run(r#"<vertAlign val="superscript"/>"#, "99") + &run("", " for H"),
        run(r#"<vertAlign val="subscript"/>"#, "2") + &run("", "O, see "),
        format!(
            r#"<hyperlink id="l">{}</hyperlink></p>"#,
            run("", "the terms")
        ),
        item("Keys") + &item("Cards"),
        format!(
            "<tbl>{}</tbl>",
            rows.map(|row| format!("<tr>{}</tr>", row.concat()))
                .concat()
        ),
    ];
    let paragraph = |text| format!("<p>{}</p>", run("", text));
    let parts = ["styles", "numbering", "comments", "footnotes", "footer"]
        .map(|kind| (kind, format!("{kind}.xml")));
    let mut related: Vec<_> = parts
        .iter()
        .map(|(kind, part)| (*kind, *kind, part.as_str()))
        .collect();
    related.push(("l", "hyperlink", "https://example.org/terms"));
    archive(&[
        (
            "_rels/.rels",
            &relations(&[("a", "officeDocument", "word/document.xml")]),
        ),
        ("word/_rels/document.xml.rels", &relations(&related)),
        (
            "word/document.xml",
            &format!("<document><body>{}</body></document>", body.concat()),
        ),
        (
            "word/styles.xml",
            r#"<styles><style styleId="H"><name val="heading 1"/></style><style styleId="Old"><rPr><strike/></rPr></style></styles>"#,
        ),
        (
            "word/numbering.xml",
            r#"<numbering><abstractNum abstractNumId="0"><lvl ilvl="0"><start val="1"/><lvlText val="%1."/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num></numbering>"#,
        ),
        (
            "word/comments.xml",
            &format!(
                r#"<comments><comment id="0" author="Owner">{}</comment></comments>"#,
                paragraph("Too low?")
            ),
        ),
        (
            "word/footnotes.xml",
            &format!(
                r#"<footnotes><footnote id="2">{}</footnote></footnotes>"#,
                paragraph("Paid monthly.")
            ),
        ),
        (
            "word/footer.xml",
            &format!("<ftr>{}</ftr>", paragraph("Draft")),
        ),
    ])
}

#[tokio::test]
async fn one_letter_reads_the_same_from_word_opendocument_and_rtf() {
    let desk = Desk::new();
    let odt = archive(&[
        ("mimetype", "application/vnd.oasis.opendocument.text"),
        ("content.xml", FLAT_ODT),
    ]);
    for (name, bytes) in [
        ("a.docx", docx()),
        ("a.odt", odt),
        ("a.fodt", FLAT_ODT.into()),
        ("a.rtf", RTF.into()),
        ("a.doc", RTF.into()),
    ] {
        desk.put(name, bytes);
        says(&desk.read(name).await.text, &LETTER);
        let table = desk.ok("csv_read", json!({ "path": name })).await;
        assert_eq!(
            table.data["rows"][1],
            json!(["North", "Rice", "7"]),
            "{name}"
        );
    }
    let rich = desk.read("a.rtf").await.text;
    says(
        &rich,
        &["Café Да €5 ☑[Hidden text: secret]\n", "tracked changes"],
    );
    desk.put("cut.rtf", &RTF[..RTF.find("Rice").unwrap()]);
    says(
        &desk.read("cut.rtf").await.text,
        &["cut off", "| North | Tea | 12 |"],
    );
}

#[tokio::test]
async fn every_field_of_a_form_has_its_name_and_value() {
    let desk = Desk::new();
    let field = |data: &str, code: &str, result: &str| {
        format!(
            r#"<p><r><fldChar fldCharType="begin">{data}</fldChar></r><r><instrText>{code}</instrText></r><r><fldChar fldCharType="separate"/></r>{result}<r><fldChar fldCharType="end"/></r></p>"#
        )
    };
    let form = |name: &str, kind: &str| format!(r#"<ffData><name val="{name}"/>{kind}</ffData>"#);
    let control = |about: &str, text: &str| {
        format!(
            "<p><sdt><sdtPr>{about}</sdtPr><sdtContent>{}</sdtContent></sdt></p>",
            run("", text)
        )
    };
    let inner = field("", "MERGEFIELD Sex", &run("", "F"))
        .replace("<p>", "")
        .replace("</p>", "");
    let body = [
        field(&form("Car", r#"<checkBox><default val="0"/><checked/></checkBox>"#), "FORMCHECKBOX", ""),
        field(&form("Pet", r#"<checkBox><default val="1"/><checked val="0"/></checkBox>"#), "FORMCHECKBOX", ""),
        field(&form("Size", r#"<ddList><result val="1"/><listEntry val="S"/><listEntry val="M"/></ddList>"#), "FORMDROPDOWN", ""),
        field(&form("Town", "<textInput/>"), "FORMTEXT", &run("", "Bern")),
        field("", &format!("IF </instrText></r>{inner}<r><instrText>= F Madam Sir"), &run("", "Madam")),
        control(r#"<checkbox><checked val="1"/></checkbox>"#, "☒"),
        control(r#"<alias val="Date"/><showingPlcHdr/>"#, "Pick one"),
        format!(r#"<p>{}<r><sym font="Wingdings 2" char="F052"/><sym font="Wingdings" char="F021"/></r></p>"#, run(r#"<rFonts ascii="Symbol"/>"#, "50 m")),
        r#"<p><r><pict><shape alt="a stamp"><imagedata/></shape></pict><object><shape><imagedata/></shape><OLEObject ProgID="Excel.Sheet.12"/></object></r></p>"#.into(),
    ];
    desk.put("a.docx", word(&body.concat(), ""));
    let expected = [
        r#"[Field "Car": [x]]"#,
        r#"[Field "Pet": [ ]]"#,
        r#"[Field "Size": M]"#,
        r#"[Field "Town": Bern]"#,
        "Madam",
        "[x]",
        r#"[Field "Date": (empty) Pick one]"#,
        "50 μ☑[Symbol]",
        "[Picture: a stamp][Embedded object: Excel.Sheet.12]",
    ];
    assert_eq!(desk.read("a.docx").await.text, expected.join("\n\n"));

    let rich = |about: &str| {
        format!(r"{{\field{{\*\fldinst FORM{{\*\formfield{{{about}}}}}}}{{\fldrslt}}}}\par")
    };
    let fields = [
        rich(r"\fftype1\ffres25\ffdefres1{\*\ffname Car}"),
        rich(r"\fftype1\ffres0\ffdefres1{\*\ffname Pet}"),
        rich(r"\fftype2\ffres1{\*\ffname Size}{\*\ffl S}{\*\ffl M}"),
    ];
    desk.put("a.rtf", format!(r"{{\rtf1 {}}}", fields.concat()));
    assert_eq!(desk.read("a.rtf").await.text, expected[..3].join("\n\n"));
}

#[tokio::test]
async fn the_blank_rows_of_a_form_are_shown() {
    let desk = Desk::new();
    let rows = [["Item", "Cost"], ["", ""], ["", ""], ["Total", ""]].map(|row| {
        let cells = row.map(|text| format!("<tc><p>{}</p></tc>", run("", text)));
        format!("<tr>{}</tr>", cells.concat())
    });
    let body = format!(
        "<document><body><tbl>{}</tbl></body></document>",
        rows.concat()
    );
    let main = relations(&[("a", "officeDocument", "word/document.xml")]);
    desk.put(
        "a.docx",
        archive(&[("_rels/.rels", &main), ("word/document.xml", &body)]),
    );
    says(
        &desk.read("a.docx").await.text,
        &["| --- |\n|  |  |\n|  |  |\n| Total |  |"],
    );
}

#[tokio::test]
async fn an_equation_is_whole() {
    let desk = Desk::new();
    let t = |text: &str| format!("<r><t>{text}</t></r>");
    let office = [
        format!("{}<d><e>{}</e></d>", t("2"), t("3+4")),
        format!(
            "{}<f><num>{}</num><den>{}</den></f>",
            t("2"),
            t("1"),
            t("2")
        ),
        format!(
            r#"<nary><naryPr><chr val="∑"/></naryPr><sub>{}</sub><sup>{}</sup><e>{}</e></nary>"#,
            t("k=1"),
            t("∞"),
            t("k")
        ),
        format!(
            "<sSup><e>{}</e><sup>{}</sup></sSup>{}<rad><deg>{}</deg><e>{}</e></rad>",
            t("x"),
            t("2"),
            t("y+"),
            t("3"),
            t("8")
        ),
    ];
    desk.put(
        "a.docx",
        word(
            &office
                .map(|it| format!("<p><oMath>{it}</oMath></p>"))
                .concat(),
            "",
        ),
    );
    let web = [
        "<mn>2</mn><mfenced><mrow><mn>3</mn><mo>+</mo><mn>4</mn></mrow></mfenced>",
        "<mn>2</mn><mfrac><mn>1</mn><mn>2</mn></mfrac>",
        "<munderover><mo>∑</mo><mrow><mi>k</mi><mo>=</mo><mn>1</mn></mrow><mi>∞</mi></munderover><mspace/><mi>k</mi>",
        "<msup><mi>x</mi><mn>2</mn></msup><mi>y</mi><mo>+</mo><mroot><mn>8</mn><mn>3</mn></mroot>",
    ];
    desk.put(
        "a.html",
        web.map(|it| format!("<p><math>{it}</math>")).concat(),
    );
    for name in ["a.docx", "a.html"] {
        let expected = "2(3+4)\n\n2(1/2)\n\n∑_(k=1)^∞ k\n\nx^(2)y+root(3, 8)";
        assert_eq!(desk.read(name).await.text, expected, "{name}");
    }
}

const PAGE: &str = r#"<!doctype html><title>Shop</title><style>/* p{} */ .was, #old { text-decoration: line-through } @media print { p { display: none } }
.price > .cents { vertical-align: top } .key { display: none }</style>
<p>A <s>$40</s> $30, B <span class=was>$41</span>$31, C <span class="md line-through">$42</span> $32, D <span class=price>$19<span class=cents>99</span></span>
<p style="display: flex"><span>24</span><span class=cents>95</span>
<p><input type=checkbox checked>Gift <input type=radio>Post <input name=town value=Bern> <input type=password value=hunter2><select name=size><option>S<option selected>M</select>
<ol start=3 type=a><li>c<ul><li>inner</ul></ol><img src=map.png alt="A map"><iframe src=more.html></iframe>
<table><tfoot><tr><td>Total<td>19<td></tfoot><tr><th>Item<th>Count<th>Fee
<tr><td><a href=tea.html>Tea</a><td><span class=key>0012</span>12<sup><a href=#n>[1]</a></sup><td rowspan=9>5<tr><td>Rice<td>7</table>"#;

#[tokio::test]
async fn a_page_is_read_with_its_styles_and_forms_and_its_table_is_data() {
    let desk = Desk::new();
    for name in ["a.html", "export.xls"] {
        desk.put(name, PAGE);
        let text = desk.read(name).await.text;
        says(
            &text,
            &[
                "A ~~$40~~ $30, B ~~$41~~$31, C ~~$42~~ $32, D $19^99",
                "24^95",
                r#"[x] Gift [ ] Post [Field "town": Bern] [Field "size": M]"#,
                "c. c\n   - inner",
                "[Picture: A map, map.png][Embedded object: more.html]",
                "| [Tea](tea.html) | 12[1] | 5 |\n| Rice | 7 | (as above) |\n| Total | 19 |  |",
            ],
        );
        assert!(!text.contains("hunter2"));
        let table = desk.ok("csv_read", json!({ "path": name })).await;
        assert_eq!(
            table.data["rows"],
            json!([["Tea", "12", "5"], ["Rice", "7", ""]])
        );
    }
    desk.put("none.html", "<p>Sign in");
    desk.fails("csv_read", json!({ "path": "none.html" }), "with no table")
        .await;
}

#[tokio::test]
async fn a_page_reads_as_a_browser_shows_it() {
    let desk = Desk::new();
    let styles = r"<style>.m{display:none} @media(min-width:600px){.m{display:inline} .old{text-decoration:line-through}}
        @media (max-width:600px){.old{display:none}} .neg::before{content:'\2212'} ol{list-style-type:lower-alpha}</style>";
    for (html, text) in [
        (
            "<div hidden>Fee 15<div style=display:none>or 9</div></div>",
            "[Hidden text:]\n\nFee 15\n\nor 9\n\n[End of hidden text]",
        ),
        (
            "<span style=visibility:hidden>0</span>5 <span class=m>€</span> <span class=old>6</span>",
            "5 € ~~6~~",
        ),
        (
            "<span class=whole>19</span><span class=price-fraction>99</span>",
            "19^99",
        ),
        (
            "<span class=a>2</span><span class=b>450</span> <span lang=en>20</span><span lang=de>24</span>",
            "2 450 2024",
        ),
        ("Qty 5<span style=float:right>100</span>", "Qty 5 100"),
        ("<p class=neg>250.00", "−250.00"),
        (
            "5 <span style=font-family:Symbol><b>m</b>&nbsp;</span>g <font face=Wingdings>þ</font>",
            "5 **μ**\u{A0}g ☑",
        ),
        (
            "<pre>was <s>900</s>950</pre><ol><li>one</ol>",
            "```\nwas ~~900~~950\n```\n\na. one",
        ),
        (
            "<svg aria-label=Sales><a href=x><text>55</text></a></svg><input name=Town>",
            r#"[Picture: Sales 55][Field "Town": (empty)]"#,
        ),
        (
            "<math><mn>2</mn><mo>&#x2062;</mo><msup><msup><mn>2</mn><mn>3</mn></msup><mn>2</mn></msup></math>",
            "2·(2^3)^2",
        ),
        (
            "<table><tr><th>Item<th>Net<th>Paid<tr><td>A<td hidden>9<td rowspan=2>1,200 euros<td><img src=tick.png alt=''><tr><td>B</table>",
            "| Item | Net | Paid |\n| --- | --- | --- |\n| A | 1,200 euros | [Picture: tick.png] |\n| B | (as above) |  |",
        ),
        (
            "<table><tr><td>Item<td>In<td>Out<tr><td><table><tr><td>Shoe</table><td><td>40<tr><td>Hat<td>2</table>",
            "| Item | In | Out |\n| --- | --- | --- |\n| Shoe |  | 40 |\n| Hat | 2 |  |",
        ),
    ] {
        desk.put("a.html", format!("{styles}<body>{html}"));
        assert_eq!(desk.read("a.html").await.text, text);
    }
}

#[tokio::test]
async fn what_a_word_processor_shows_is_not_always_what_the_file_spells() {
    let desk = Desk::new();
    let body = [
        format!("<p><pPr><rPr><del/></rPr></pPr>{}</p>", run("", "Pay 10")),
        format!(
            r#"<p>{}{}<r><symEx char="2705"/></r></p>"#,
            run("", "0 per m"),
            run(r#"<position val="5"/>"#, "2")
        ),
        format!(
            "<p>{}<oMath><f><num>{}</num><den>{}</den></f></oMath></p>",
            run("", "Add 2"),
            run("", "1"),
            run("<strike/>", "3")
        ),
    ];
    desk.put("a.docx", word(&body.concat(), ""));
    says(
        &desk.read("a.docx").await.text,
        &["tracked", "Pay 100 per m^2✅\n\nAdd 2(1/(~~3~~))"],
    );

    let rows = r"\trowd\cellx1000\cellx2000\intbl In\cell Out\cell\row\trowd\trleft1000\cellx2000\intbl 7\cell\row";
    desk.put(
        "a.rtf",
        format!(r"{{\rtf1 {rows}\pard 5\u8722\emdash 3\par}}"),
    );
    says(&desk.read("a.rtf").await.text, &["|  | 7 |\n\n5−3"]);

    let list = |about: &str, text: &str| {
        format!(
            r#"<text:list text:style-name="L" {about}><text:list-item><text:p>{text}</text:p></text:list-item></text:list>"#
        )
    };
    let lists = [
        list(r#"xml:id="a""#, "A"),
        list(r#"xml:id="b" text:continue-list="a""#, "B"),
        list("", "other"),
        list(r#"text:continue-list="b""#, "C"),
    ];
    desk.put(
        "a.fodt",
        FLAT_ODT.replace("</office:text>", &(lists.concat() + "</office:text>")),
    );
    says(
        &desk.read("a.fodt").await.text,
        &["1. A\n2. B\n1. other\n3. C"],
    );
}

#[tokio::test]
async fn what_a_colour_or_an_underline_sets_apart_is_marked() {
    let desk = Desk::new();
    let cell = |fill: &str, text: &str| {
        format!(
            r#"<tc><tcPr><shd fill="{fill}"/></tcPr><p>{}</p></tc>"#,
            run(r#"<color val="FF0000"/>"#, text)
        )
    };
    let body = [
        format!("<p>{}</p>", run(r#"<u val="single"/>"#, "Terms")),
        format!(
            "<p>{}{}{}</p>",
            run(r#"<highlight val="yellow"/>"#, "Training"),
            run("", " monthly / "),
            run(r#"<u val="single"/>"#, "yearly")
        ),
        format!(
            "<tbl><tr>{0}{0}</tr><tr>{1}{2}</tr></tbl>",
            cell("1F497D", ""),
            cell("auto", "120"),
            cell("92D050", "")
        ),
    ];
    desk.put("a.docx", word(&body.concat(), ""));
    let line = "Terms\n\n[Highlighted yellow: Training] monthly / [Underlined: yearly]";
    says(
        &desk.read("a.docx").await.text,
        &[line, "| [In red: 120] | [Filled green] |"],
    );
    desk.put("a.rtf", r"{\rtf1{\colortbl;\red255\green255\blue0;}{\ul Terms}\par{\highlight1 Training} monthly / {\ul yearly}}");
    desk.put(
        "a.html",
        "<p><u>Terms</u><p><mark>Training</mark> monthly / <u>yearly</u>",
    );
    for name in ["a.rtf", "a.html"] {
        assert_eq!(desk.read(name).await.text, line);
    }
    desk.put("a.html", "<p>At 2.10? <span style='color:red'>No, 2.35</span> <span style='background:yellow'>agreed</span> <font color=#ff0000>20.00</font> <a style='color:red' href=#a>Shop</a>\
        <table><tr><th>Who<th>Mon<th>Tue<tr><td>Ann<td bgcolor=red><td><tr><td>Bob<td><td style='background:rgb(0, 176, 80)'></table>");
    says(
        &desk.read("a.html").await.text,
        &[
            "At 2.10? [In red: No, 2.35] [Highlighted yellow: agreed] [In red: 20.00] Shop",
            "| Ann | [Filled red] |  |\n| Bob |  | [Filled green] |",
        ],
    );
    let parts = [
        ("_rels/.rels", relations(&[("a", "officeDocument", "xl/workbook.xml")])),
        ("xl/_rels/workbook.xml.rels", relations(&[("a", "worksheet", "a.xml")])),
        ("xl/workbook.xml", r#"<workbook xmlns:r="r"><sheets><sheet name="S" r:id="a"/></sheets></workbook>"#.into()),
        ("xl/styles.xml", r#"<styleSheet><fills><fill/><fill><patternFill patternType="solid"><fgColor rgb="FFFFFF00"/></patternFill></fill></fills><cellXfs><xf/><xf fillId="1"/></cellXfs></styleSheet>"#.into()),
        ("xl/a.xml", r#"<worksheet><sheetData><row><c><v>1</v></c></row><row><c s="1"><v>2</v></c><c s="1"/></row></sheetData></worksheet>"#.into()),
    ];
    desk.put(
        "my  list – 2.xlsx",
        archive(&parts.each_ref().map(|it| (it.0, it.1.as_str()))),
    );
    says(
        &desk.read("my  list – 2.xlsx").await.text,
        &["[Filled yellow: A2:B2]"],
    );
    desk.fails(
        "doc_read",
        json!({ "path": "My list - 2.xlsx" }),
        "Did you mean my  list – 2.xlsx?",
    )
    .await;
}

#[tokio::test]
async fn a_book_comes_in_the_order_of_its_spine() {
    let desk = Desk::new();
    let parts = [
        ("mimetype", "application/epub+zip"),
        (
            "META-INF/container.xml",
            r#"<container><rootfile full-path="b/book.opf"/></container>"#,
        ),
        (
            "b/book.opf",
            r#"<package><title>Tides</title><item id="a" href="a.xhtml"/><item id="z" href="../the%20start.xhtml"/><itemref idref="z"/><itemref idref="a"/></package>"#,
        ),
        (
            "b/a.xhtml",
            "<html><head><title/></head><body><p>Ebb</p></body></html>",
        ),
        (
            "the start.xhtml",
            "<html><body><h1><a id='x'/>Flood</h1></body></html>",
        ),
        (
            "META-INF/encryption.xml",
            r#"<CipherReference URI="b/a.xhtml"/>"#,
        ),
    ];
    desk.put("a.epub", archive(&parts[..5]));
    assert_eq!(
        desk.read("a.epub").await.text,
        "[Title: Tides]\n\n# Flood\n\nEbb"
    );
    desk.put("a.epub", archive(&parts));
    desk.fails("doc_read", json!({ "path": "a.epub" }), "DRM")
        .await;
}

#[tokio::test]
async fn a_file_with_bytes_changed_at_random_is_read_or_refused_and_never_breaks_the_reader() {
    let (desk, mut random) = (Desk::new(), fastrand::Rng::with_seed(18));
    let mail = crate::mail::with_attachments();
    for (name, whole) in [
        ("a.rtf", RTF.as_bytes()),
        ("a.html", PAGE.as_bytes()),
        ("a.fodt", FLAT_ODT.as_bytes()),
        ("a.eml", mail.as_bytes()),
        ("a.msg", &crate::mail::outlook()),
    ] {
        for _ in 0..25 {
            let mut bytes = whole.to_vec();
            for _ in 0..random.usize(1..6) {
                let at = random.usize(8..bytes.len());
                bytes[at] = random.choice(*b"{}\\<>\"-09 \0\xFF").unwrap();
            }
            desk.put(name, &bytes);
            let text = desk.call("doc_read", json!({ "path": name })).await.text;
            assert!(
                !text.contains("broke off"),
                "{text}\n{}",
                String::from_utf8_lossy(&bytes)
            );
        }
    }
}
