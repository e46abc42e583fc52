use lopdf::{Document, EncryptionState, EncryptionVersion, Object, Permissions};
use serde_json::{Value, json};

use crate::{
    desk::{Desk, says},
    pdfs::stream,
};

/// Its objects are numbered from 1, and the first is its catalog.
pub fn pdf(objects: &[&str]) -> Vec<u8> {
    let (mut all, mut table) = (String::from("%PDF-1.7\n"), String::new());
    for (at, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", all.len());
        all += &format!("{} 0 obj\n{object}\nendobj\n", at + 1);
    }
    let (size, start) = (objects.len() + 1, all.len());
    format!("{all}xref\n0 {size}\n0000000000 65535 f \n{table}trailer <</Size {size}/Root 1 0 R/ID[(0123456789abcdef)(0123456789abcdef)]>>\nstartxref\n{start}\n%%EOF\n").into()
}

pub fn locked(bytes: &[u8], user_password: &str, permissions: Permissions) -> Vec<u8> {
    let (mut file, mut bytes) = (Document::load_mem(bytes).unwrap(), Vec::new());
    let how = EncryptionVersion::V2 {
        document: &file,
        owner_password: "owner",
        user_password,
        key_length: 128,
        permissions,
    };
    let lock = EncryptionState::try_from(how).unwrap();
    file.encrypt(&lock).unwrap();
    file.save_to(&mut bytes).unwrap();
    bytes
}

/// Three pages that share their resources, of which the second has "secret" wherever it can.
fn report(name: &str, second_field: &str) -> Vec<u8> {
    let text = |words: &str| format!("BT /F 12 Tf 20 100 Td ({words}) Tj ET");
    let form = |words| {
        stream(
            "/Subtype/Form/BBox[0 0 300 200]/Resources 6 0 R",
            &text(words),
        )
    };
    pdf(&[
        "<</Type/Catalog/Pages 2 0 R/Outlines 16 0 R/AcroForm<</Fields[12 0 R 13 0 R]/DR 6 0 R>>/Names<</Dests<</Names[(end)[5 0 R/Fit](secret)[4 0 R/Fit]]>>>>/StructTreeRoot<</K<</Pg 4 0 R/Alt(secret)>>>>/OCProperties<</OCGs[19 0 R]/D<</OFF[19 0 R]>>>>>>",
        "<</Type/Pages/Kids[3 0 R 4 0 R 5 0 R]/Count 3/MediaBox[0 0 300 200]/Rotate 90/Resources 6 0 R>>",
        "<</Type/Page/Parent 2 0 R/Contents 7 0 R/Annots[12 0 R 14 0 R 15 0 R]>>",
        "<</Type/Page/Parent 2 0 R/Contents 8 0 R/Annots[13 0 R 20 0 R]>>",
        "<</Type/Page/Parent 2 0 R/Contents 9 0 R/Annots[<</Subtype/Text/Rect[0 0 9 9]/Contents(A note)/IRT 20 0 R>>]>>",
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>/XObject<</A#20a 10 0 R/F 11 0 R>>/Properties<</L 19 0 R>>>>",
        &stream(
            "",
            "/A#20a Do /OC /L BDC BT /F 12 Tf 20 50 Td (Unseen) Tj ET EMC",
        ),
        &stream("", "/F Do"),
        &stream("", &text("Last")),
        &form("First"),
        &form("secret"),
        &format!("<</Subtype/Widget/FT/Tx/T(Name)/V({name})/Rect[20 20 200 40]/P 3 0 R>>"),
        &format!("<</Subtype/Widget/T(Pay){second_field}/Rect[20 20 200 40]/P 4 0 R>>"),
        "<</Subtype/Link/Rect[0 0 9 9]/A<</S/GoTo/D(end)>>>>",
        "<</Subtype/Link/Rect[0 0 9 9]/Dest(secret)>>",
        "<</First 17 0 R/Last 17 0 R>>",
        "<</Title(secret)/Parent 16 0 R/Dest[4 0 R/Fit]/First 18 0 R/Last 18 0 R/Count 1>>",
        "<</Title(The end)/Parent 17 0 R/Dest(end)>>",
        "<</Type/OCG/Name(Draft)>>",
        "<</Subtype/Text/Rect[0 0 9 9]/Contents(secret)>>",
    ])
}

const PAY: &str = "/FT/Tx/V(secret)";

fn call(sources: Value, destination: &str) -> Value {
    json!({ "sources": sources, "destination": destination })
}

/// For each page, the pages that its links lead to.
fn links(file: &Document) -> Vec<Vec<usize>> {
    let number = |link: &lopdf::Dictionary| {
        let place = link
            .get(b"A")
            .ok()?
            .as_dict()
            .ok()?
            .get(b"D")
            .ok()?
            .as_array()
            .ok()?;
        Some(file.page_iter().position(|it| place[0] == it.into())? + 1)
    };
    let own = |page| {
        file.get_page_annotations(page)
            .unwrap()
            .into_iter()
            .filter_map(number)
            .collect()
    };
    file.page_iter().map(own).collect()
}

#[tokio::test]
async fn nothing_stays_of_a_page_that_is_left_out() {
    let desk = Desk::new();
    desk.put("a.pdf", report("Ada", PAY));
    let sources =
        json!([{ "path": "a.pdf", "pages": 3, "rotate": -90 }, { "path": "a.pdf", "pages": "1" }]);
    let done = desk.ok("pdf_pages", call(sources, "a.pdf")).await;
    says(
        &done.text,
        &[
            "a.pdf loses page 2.",
            "page 3 of a.pdf (3 pages), turned left",
        ],
    );
    let (bytes, text) = (desk.bytes("a.pdf"), desk.read("a.pdf").await.text);
    assert!(!String::from_utf8_lossy(&bytes).contains("secret"));
    says(&text, &["Last", "A note", "First", "\"Name\": Ada"]);
    assert!(
        text.find("Last") < text.find("First") && !text.contains("Unseen"),
        "{text}"
    );
    let file = Document::load_mem(&bytes).unwrap();
    assert_eq!(links(&file), [vec![], vec![1]]);
    let marks = file.get_toc().unwrap().toc;
    assert_eq!(
        Vec::from_iter(marks.iter().map(|it| (&*it.title, it.page))),
        [("The end", 1)]
    );
    let turn = |id| {
        file.get_dictionary(id)
            .unwrap()
            .get(b"Rotate")
            .and_then(Object::as_i64)
            .unwrap()
    };
    assert_eq!(Vec::from_iter(file.page_iter().map(turn)), [0, 90]);
}

#[tokio::test]
async fn merged_files_keep_their_own_fields_and_links() {
    let desk = Desk::new();
    desk.put("a.pdf", report("Ada", PAY));
    desk.put("b.pdf", report("Bo", PAY));
    let sources =
        json!([{ "path": "a.pdf" }, { "path": "b.pdf" }, { "path": "a.pdf", "pages": [1] }]);
    desk.ok("pdf_pages", call(sources.clone(), "all.pdf")).await;
    let text = desk.read("all.pdf").await.text;
    says(
        &text,
        &[
            "Page 7 of 7",
            "\"Name\": Ada",
            "\"Name_2\": Bo",
            "\"Name_3\": Ada",
        ],
    );
    let file = Document::load_mem(&desk.bytes("all.pdf")).unwrap();
    assert_eq!(links(&file)[..4], [vec![3], vec![], vec![], vec![6]]);
    assert_eq!(
        Vec::from_iter(file.get_toc().unwrap().toc.iter().map(|it| it.page)).last(),
        Some(&6)
    );
    desk.fails("pdf_pages", call(sources, "all.pdf"), "exists already")
        .await;
}

#[tokio::test]
async fn each_page_can_get_a_file_and_a_turn_keeps_all_else() {
    let desk = Desk::new();
    desk.put("a.pdf", report("Ada", PAY));
    desk.ok(
        "pdf_pages",
        call(json!([{ "path": "a.pdf", "pages": "2-" }]), "p/{page}.pdf"),
    )
    .await;
    says(&desk.read("p/3.pdf").await.text, &["Page 1 of 1", "Last"]);
    assert!(desk.path("p/2.pdf").exists() && !desk.path("p/1.pdf").exists());
    desk.ok(
        "pdf_pages",
        call(json!([{ "path": "a.pdf", "rotate": 180 }]), "a.pdf"),
    )
    .await;
    says(
        &String::from_utf8_lossy(&desk.bytes("a.pdf")),
        &["/Rotate 270", "/StructTreeRoot", "/Alt(secret)", "/Dests"],
    );
}

#[tokio::test]
async fn protection_is_kept_and_a_signature_is_not_destroyed() {
    let (desk, plain) = (Desk::new(), report("Ada", PAY));
    let whole = |to| call(json!([{ "path": "a.pdf" }]), to);
    let cases = [
        (
            locked(&plain, "open", Permissions::all()),
            "a.pdf is protected by a password",
        ),
        (
            locked(&plain, "", Permissions::PRINTABLE),
            "does not allow rearranging",
        ),
        (b"words".to_vec(), "is not a PDF"),
        (
            String::from_utf8_lossy(&plain)
                .replace("/Type/OCG", "/Type)OCG")
                .into(),
            "a part of it cannot be read",
        ),
        (plain[..700].to_vec(), "damaged"),
        (
            report("Ada", "/FT/Sig/V<</Contents(seal)>>"),
            "would destroy the signature",
        ),
    ];
    for (bytes, words) in cases {
        desk.put("a.pdf", bytes);
        desk.fails("pdf_pages", whole("a.pdf"), words).await;
    }
    says(
        &desk.ok("pdf_pages", whole("copy.pdf")).await.text,
        &["signature of a.pdf is not carried over"],
    );
    assert!(!String::from_utf8_lossy(&desk.bytes("copy.pdf")).contains("seal"));

    desk.put("a.pdf", locked(&plain, "", Permissions::ASSEMBLABLE));
    desk.ok(
        "pdf_pages",
        call(json!([{ "path": "a.pdf", "pages": "1" }]), "one.pdf"),
    )
    .await;
    assert!(
        Document::load_mem(&desk.bytes("one.pdf"))
            .unwrap()
            .was_encrypted()
    );
    says(&desk.read("one.pdf").await.text, &["First", "Ada"]);
    desk.fails(
        "pdf_pages",
        call(json!([{ "path": "a.pdf", "pages": "4" }]), "b.pdf"),
        "has 3 pages",
    )
    .await;
    desk.fails(
        "pdf_pages",
        call(json!([{ "path": "a.pdf", "rotate": 45 }]), "b.pdf"),
        "90, 180",
    )
    .await;
}
