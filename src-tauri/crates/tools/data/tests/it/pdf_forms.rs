use lopdf::Permissions;
use serde_json::{Value, json};

use crate::{
    desk::{Desk, says},
    pdf_pages::{locked, pdf},
    pdfs::{File, stream, text},
};

/// A field in each row, 200 wide and 30 high. Object 4 is a look for a button.
fn form(settings: &str, fields: &[&str]) -> Vec<u8> {
    let all = String::from_iter((0..fields.len()).map(|at| format!("{} 0 R ", at + 5)));
    let mut objects = vec![
        format!(
            "<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{all}]/DA(/Helv 10 Tf 0 g){settings}>>>>"
        ),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".into(),
        format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 600]/Annots[{all}]>>"),
        stream("/Subtype/Form/BBox[0 0 9 9]", "0 0 1 1 re f"),
    ];
    objects.extend(fields.iter().enumerate().map(|(at, field)| {
        let bottom = 560 - 40 * at;
        format!(
            "<</Subtype/Widget/F 4/Rect[20 {bottom} 220 {}]{field}>>",
            bottom + 30
        )
    }));
    pdf(&Vec::from_iter(objects.iter().map(|it| &**it)))
}

fn application() -> Vec<u8> {
    form(
        "",
        &[
            "/FT/Tx/T(f1)/TU(Full name)",
            "/FT/Tx/T(Address)/Ff 4096",
            "/FT/Tx/T(Code)/Ff 16777216/MaxLen 4",
            "/FT/Tx/T(Auto)/DA(/Helv 0 Tf)/Q 2",
            "/FT/Btn/T(Agree)",
            "/FT/Btn/Ff 32768/T(Married)/AP<</N<</Ja 4 0 R>>>>",
            "/FT/Btn/Ff 32768/T(Married)/AP<</N<</Nein 4 0 R>>>>",
            "/FT/Ch/Ff 131072/T(Country)/Opt[[(DE)(Germany)][(PL)(Poland)]]",
            "/FT/Ch/Ff 2097152/T(Days)/Opt[(Mon)(Tue)(Wed)]",
            "/FT/Tx/T(Office)/Ff 1/V(Leeds)",
            "/FT/Tx/T(1.1)",
            "/FT/Tx/T(11)",
            "/FT/Btn/Ff 32768/T(Lone)/AP<</N<</ 4 0 R>>>>",
        ],
    )
}

fn call(values: Value) -> Value {
    json!({ "path": "form.pdf", "destination": "out.pdf", "overwrite": true, "values": values })
}

/// Where each word is drawn, from the left and from the top, by another program.
fn drawn(desk: &Desk, word: &str) -> (f32, f32) {
    let all = desk.run("pdftotext", &["-bbox", "out.pdf", "-"]);
    let line = all.lines().find(|it| it.contains(&format!(">{word}<")));
    let parts = Vec::from_iter(
        line.unwrap_or_else(|| panic!("no {word} in {all}"))
            .split('"'),
    );
    (parts[1].parse().unwrap(), parts[3].parse().unwrap())
}

#[tokio::test]
async fn each_kind_of_field_holds_and_shows_its_value() {
    let desk = Desk::new();
    desk.put("form.pdf", application());
    let values = json!({
        "Full name": "Łucja Жукова", "Address": "High Street\nYork", "Code": "A7", "Auto": "Right",
        "Agree": true, "Married": false, "Country": "PL", "Days": "Wed, Tue", "1.1": "once", "Lone": true,
    });
    desk.ok("doc_fill", call(values)).await;
    says(
        &desk.last_dialog(),
        &["Full name (f1): Łucja Жукова", "Country: Poland"],
    );
    assert!(desk.bytes("out.pdf").starts_with(&application()));
    says(
        &desk.read("out.pdf").await.text,
        &[
            "(Full name)\": Łucja Жукова]",
            "\"Agree\": [x]",
            "\"Country\": Poland",
            "Tue, Wed",
            "\"11\": (empty)",
            "Leeds",
        ],
    );
    says(
        &String::from_utf8_lossy(&desk.bytes("out.pdf")),
        &["/V/Nein", "/AS/Nein", "/V(PL)"],
    );
    assert!(drawn(&desk, "Жукова").1 < 40.0 && drawn(&desk, "Right").0 > 185.0);
    assert!(drawn(&desk, "York").1 > drawn(&desk, "High").1 + 9.0);
    assert!((drawn(&desk, "7").0 - 92.0).abs() < 1.0);
}

#[tokio::test]
async fn what_a_field_cannot_take_stops_the_call() {
    let desk = Desk::new();
    desk.put("form.pdf", application());
    let cases = [
        (json!({}), "\"Country\" (one of: Germany | Poland)"),
        (json!({ "Nome": "x" }), "no field for \"Nome\""),
        (json!({ "f1": "long ".repeat(15) }), "do not fit"),
        (json!({ "f1": "a\nb" }), "only one line"),
        (json!({ "f1": "\u{10FFFD}" }), "no installed font"),
        (json!({ "Address": "a\nb\nc\nd" }), "do not fit"),
        (json!({ "Auto": "long ".repeat(40) }), "do not fit"),
        (json!({ "Code": "12345" }), "at most 4 characters"),
        (json!({ "Agree": "perhaps" }), "true or false"),
        (json!({ "Married": "Soon" }), "It has: Ja | Nein"),
        (json!({ "Country": "France" }), "has no option"),
        (json!({ "Office": "York" }), "read-only"),
    ];
    for (values, words) in cases {
        desk.fails("doc_fill", call(values), words).await;
    }
    let name = "/FT/Tx/T(f1)";
    let files = [
        (form("/XFA 4 0 R", &[]), "dynamic XFA"),
        (form("", &[]), "no form fields"),
        (
            locked(&application(), "", Permissions::PRINTABLE),
            "does not allow filling",
        ),
        (
            form("", &[name, "/FT/Sig/T(s)/V<<>>/Lock<</Action/All>>"]),
            "locked by a digital signature",
        ),
    ];
    for (bytes, words) in files {
        desk.put("form.pdf", bytes);
        desk.fails("doc_fill", call(json!({ "f1": "x" })), words)
            .await;
    }
    assert!(!desk.path("out.pdf").exists());
}

#[tokio::test]
async fn totals_follow_or_are_asked_for() {
    let desk = Desk::new();
    desk.put("form.pdf", form("", &[
        r#"/FT/Tx/T(Total)/Ff 1/V(0)/AA<</C<</JS(AFSimple_Calculate("SUM", new Array("Net", "Post"));)>>/F<</JS(AFNumber_Format(2, 0, 0, 0, "$", true);)>>>>"#,
        "/FT/Tx/T(Net)/AA<</C<</JS(/** BVCALC Price * Count EVCALC **/)>>>>",
        "/FT/Tx/T(Price)/AA<</V<</JS(AFRange_Validate(true, 0, false, 0);)>>>>",
        "/FT/Tx/T(Count)/V(3)",
        "/FT/Tx/T(Post)/V(4.5)",
        r#"/FT/Tx/T(Due)/AA<</F<</JS(AFDate_FormatEx("dd.mm.yyyy");)>>>>"#,
        r#"/FT/Tx/T(Own)/AA<</C<</JS(event.value = half(getField("Post").value))>>>>"#,
    ]));
    desk.ok(
        "doc_fill",
        call(json!({ "Price": 400.1, "Due": "2026-03-04" })),
    )
    .await;
    says(
        &desk.read("out.pdf").await.text,
        &[
            "1204.8 (shown as $1,204.80)",
            "\"Net\": 1200.3",
            "04.03.2026",
        ],
    );
    desk.fails(
        "doc_fill",
        call(json!({ "Post": 2 })),
        "\"Own\" is calculated by the form's own code",
    )
    .await;
    desk.fails(
        "doc_fill",
        call(json!({ "Price": 1, "Net": 5 })),
        "comes to 3",
    )
    .await;
    desk.fails("doc_fill", call(json!({ "Price": -1 })), "at least 0")
        .await;
    desk.fails("doc_fill", call(json!({ "Due": "soon" })), "takes a date")
        .await;
    desk.ok("doc_fill", call(json!({ "Post": 2, "Own": 1 })))
        .await;
    says(
        &desk
            .ok("doc_fill", call(json!({ "Post": 2, "Own": null })))
            .await
            .text,
        &["may be out of date"],
    );
}

#[tokio::test]
async fn a_protected_or_mended_form_is_filled_for_each_row() {
    let plain = form(
        "/NeedAppearances true/XFA 4 0 R",
        &["/FT/Tx/T(Name)", "/FT/Tx/T(Town)/V(Leeds)"],
    );
    let shifted = String::from_utf8_lossy(&plain).replacen("1 0 obj", "% moved\n1 0 obj", 1);
    for bytes in [locked(&plain, "", Permissions::FILLABLE), shifted.into()] {
        let desk = Desk::new();
        desk.put("form.pdf", bytes);
        desk.put("rows.csv", "Name,File\nAda,first\nZoë,out\n");
        let call = json!({ "path": "form.pdf", "rows": "rows.csv", "destination": "{File}.pdf" });
        says(
            &desk.ok("doc_fill", call).await.text,
            &["Created 2 files", "XFA"],
        );
        let text = desk.read("first.pdf").await.text;
        assert!(
            text.contains("\"Name\": Ada") && !text.contains("XFA"),
            "{text}"
        );
        assert!(drawn(&desk, "Zoë").1 < drawn(&desk, "Leeds").1);
    }
}

#[tokio::test]
async fn what_a_form_holds_already_is_shown_and_never_stands_in_for_an_empty_cell() {
    let desk = Desk::new();
    desk.put(
        "form.pdf",
        form("", &["/FT/Tx/T(First)/V(Alice)", "/FT/Tx/T(Last)/V(Old)"]),
    );
    desk.ok("doc_fill", call(json!({ "Last": "Berg" }))).await;
    says(
        &desk.last_dialog(),
        &["First: Alice (as it was)", "Last: Berg (was: Old)"],
    );
    desk.put("rows.csv", "First,Last\nEva,Berg\n,Acme\n");
    let rows = json!({ "path": "form.pdf", "rows": "rows.csv", "destination": "{Last}.pdf" });
    desk.fails("doc_fill", rows, "First").await;
}

#[tokio::test]
async fn a_field_whose_name_is_a_code_is_shown_with_the_words_printed_beside_it() {
    let desk = Desk::new();
    let form = File {
        content: &[text(20, 700, "Full name:"), text(40, 650, "I agree")].concat(),
        annotations: "10 0 R 11 0 R",
        catalog: "/AcroForm<</Fields[10 0 R 11 0 R]/DA(/Helv 10 Tf 0 g)>>",
        objects: &[
            "<</Subtype/Widget/F 4/Rect[80 695 280 715]/FT/Tx/T(f1_01)>>",
            "<</Subtype/Widget/F 4/Rect[20 648 32 660]/FT/Btn/T(c1_01)>>",
        ],
        ..File::default()
    };
    desk.put("form.pdf", form.bytes());
    let listed = desk.ok("doc_fill", json!({ "path": "form.pdf" })).await;
    says(
        &listed.text,
        &[
            "\"f1_01\", beside “Full name”",
            "\"c1_01\" (true or false), beside “I agree”",
        ],
    );
    desk.ok("doc_fill", call(json!({ "f1_01": "Ann", "c1_01": true })))
        .await;
    says(
        &desk.last_dialog(),
        &["Full name (f1_01): Ann", "I agree (c1_01): "],
    );
}
