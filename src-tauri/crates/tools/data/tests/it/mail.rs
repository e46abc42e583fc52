//! Saved mail, with what is attached to it.

use std::io::{Cursor, Write};

use base64::prelude::*;
use serde_json::json;

use crate::{
    desk::{Desk, says},
    prose::docx,
};

fn part(kind: &str, name: &str, bytes: &[u8]) -> String {
    let encoded = BASE64_STANDARD.encode(bytes);
    format!(
        "--b\r\nContent-Type: {kind}\r\nContent-Disposition: attachment; filename=\"{name}\"\r\nContent-Transfer-Encoding: base64\r\n\r\n{encoded}\r\n"
    )
}

pub fn with_attachments() -> String {
    let mut picture = Cursor::new(Vec::new());
    image::RgbImage::new(4, 3)
        .write_to(&mut picture, image::ImageFormat::Png)
        .unwrap();
    [
        "From: Shop <shop@example.org>\r\nTo: me@example.org\r\nSubject: =?utf-8?q?M=C3=A4rz?=\r\nDate: Mon, 2 Mar 2026 10:00:00 +0100\r\n\
         Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\nContent-Type: multipart/alternative; boundary=a\r\n\r\n\
         --a\r\nContent-Type: text/plain\r\n\r\n4030\r\n--a\r\nContent-Type: text/html; charset=iso-8859-1\r\n\
         Content-Transfer-Encoding: quoted-printable\r\n\r\n<s>40</s>30 f=E4llig\r\n--a--\r\n".into(),
        part("application/octet-stream", "lease.docx", &docx()),
        part("text/csv", "list.csv", b"Stra\xDFe;Gr\xF6\xDFe\r\nM\xFCller;gro\xDF\r\n"),
        part("image/png", "stamp.png", picture.get_ref()),
        part("application/pdf", "cut.pdf", b"%PDF-1.4\n1 0 obj"),
        "--b\r\nContent-Type: message/rfc822\r\n\r\nSubject: Earlier\r\n\r\nAs agreed.\r\n--b--\r\n".into(),
    ]
    .concat()
}

pub fn outlook() -> Vec<u8> {
    let mut file =
        cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    let mut put = |folder: &str, name: &str, bytes: &[u8]| {
        file.create_storage_all(folder).unwrap();
        file.create_stream(format!("{folder}/{name}"))
            .unwrap()
            .write_all(bytes)
            .unwrap();
    };
    let wide = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    let entry = |kind: u16, id: u16, value: u64| {
        [
            &kind.to_le_bytes()[..],
            &id.to_le_bytes(),
            &[0; 4],
            &value.to_le_bytes(),
        ]
        .concat()
    };
    let properties = "__properties_version1.0";
    put(
        "/",
        properties,
        &[
            vec![0; 32],
            entry(3, 0x3FFD, 1251),
            entry(0x40, 0x0039, 134_169_156_000_000_000),
        ]
        .concat(),
    );
    put("/", "__substg1.0_0037001E", b"\xD1\xF7\xB8\xF2");
    put("/", "__substg1.0_0C1A001F", &wide("Shop"));
    put("/", "__substg1.0_0C1F001F", &wide("/O=EXCHANGE/CN=SHOP"));
    put("/", "__substg1.0_1000001F", &wide("4030"));
    let rich = r"{\rtf1\fromhtml1{\*\htmltag <s>}40{\*\htmltag </s>}\htmlrtf unseen\htmlrtf0 30 f\'e4llig}";
    put(
        "/",
        "__substg1.0_10090102",
        &compressed_rtf::compress_rtf(rich).unwrap(),
    );
    let (copy, attached, inner) = (
        "/__recip_version1.0_#00000000",
        "/__attach_version1.0_#00000000",
        "/__attach_version1.0_#00000001",
    );
    put(
        copy,
        properties,
        &[vec![0; 8], entry(3, 0x0C15, 2)].concat(),
    );
    put(copy, "__substg1.0_39FE001F", &wide("me@example.org"));
    put(attached, "__substg1.0_3707001F", &wide("lease.docx"));
    put(attached, "__substg1.0_37010102", &docx());
    put(inner, "__substg1.0_3001001F", &wide("Earlier"));
    put(
        &format!("{inner}/__substg1.0_3701000D"),
        properties,
        &[0; 24],
    );
    put(
        &format!("{inner}/__substg1.0_3701000D"),
        "__substg1.0_1000001F",
        &wide("As agreed."),
    );
    file.into_inner().into_inner()
}

#[tokio::test]
async fn a_mail_is_read_as_it_is_shown_with_its_attachments() {
    let desk = Desk::new();
    desk.put("a.eml", with_attachments());
    desk.put("a.msg", outlook());
    let mime = "From: Shop <shop@example.org>\nTo: me@example.org\nDate: 2026-03-02T10:00:00+01:00\nSubject: März";
    let outlook = "From: Shop\nCc: me@example.org\nDate: 2026-03-02T09:00:00Z\nSubject: Счёт";
    for (path, headers) in [("a.eml", mime), ("a.msg", outlook)] {
        let text = desk.read(path).await.text;
        says(
            &text,
            &[
                headers,
                "\n\n~~40~~30 fällig\n",
                "[Attachment: lease.docx",
                "Rent is ~~900~~950",
                "As agreed.",
            ],
        );
        assert!(!text.contains("4030"), "{text}");
        let sheet = "lease.docx Table 1";
        let table = desk
            .ok("csv_read", json!({ "path": path, "sheet": sheet }))
            .await;
        assert_eq!(table.data["rows"][0], json!(["North", "Tea", "12"]));
    }
    let list = desk.ok("csv_read", json!({ "path": "a.eml" })).await;
    assert_eq!(list.data["rows"], json!([["Müller", "groß"]]));
    let shown = desk
        .ok("doc_read", json!({ "path": "a.eml", "pictures": true }))
        .await;
    says(
        &shown.text,
        &[
            "Straße;Größe\nMüller;groß",
            "[Picture]",
            "It was not read: cut.pdf is damaged",
        ],
    );
    assert_eq!((shown.images.len(), shown.images[0].width), (1, 4));
}

#[tokio::test]
async fn mail_inside_mail_is_followed_only_so_far_and_says_so() {
    let desk = Desk::new();
    let wrap = |inner: String, level| {
        format!(
            "Subject: Level {level}\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n{}--b--\r\n",
            part("application/octet-stream", "in.eml", inner.as_bytes())
        )
    };
    desk.put(
        "a.eml",
        (0..6).rev().fold("Subject: Last\r\n\r\n".into(), wrap),
    );
    let text = desk.read("a.eml").await.text;
    says(&text, &["Level 4", "It was not read"]);
    assert!(!text.contains("Level 5"));
}

#[tokio::test]
async fn each_mail_of_a_mailbox_keeps_its_own_text_and_attachments() {
    let desk = Desk::new();
    let mail = |subject: &str, amount: &str| {
        format!(
            "From a@example.org Mon Jan  1 00:00:00 2024\nSubject: {subject}\nContent-Type: multipart/mixed; boundary=b\n\n\
             --b\n\nHello\n\nFrom Monday on it is due.\n>From then.\n{}--b--\n\n",
            part("text/csv", "bill.csv", amount.as_bytes())
        )
    };
    desk.put("a.mbox", mail("One", "100") + &mail("Two", "900"));
    says(
        &desk.read("a.mbox").await.text,
        &[
            "From Monday on it is due.\nFrom then.\n\n[Attachment: bill.csv, 3 bytes]\n100\n\nSubject: Two",
        ],
    );
}

#[tokio::test]
async fn a_carelessly_written_mail_is_read_and_one_that_is_cut_off_gives_no_data() {
    let desk = Desk::new();
    desk.put(
        "plain.eml",
        b"Subject: s\nContent-Type: text/plain\n\nGr\xFC\xDFe f\xFCr M\xFCller",
    );
    says(&desk.read("plain.eml").await.text, &["Grüße für Müller"]);
    let start =
        "Subject: s\nContent-Type: multipart/alternative; boundary=b\n\n--b\n\nTotal 500\n--b\n";
    desk.put(
        "empty.eml",
        format!("{start}Content-Type: text/html\n\n<body></body>\n--b--\n"),
    );
    says(&desk.read("empty.eml").await.text, &["Total 500"]);
    let file = "Content-Disposition: attachment; filename=a.csv\n\nitem,amount\nx,5\ny,1";
    desk.put("cut.eml", format!("{start}{file}"));
    says(&desk.read("cut.eml").await.text, &["cut off"]);
    desk.fails("csv_read", json!({ "path": "cut.eml" }), "cut off")
        .await;
}
