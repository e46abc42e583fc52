//! Small Word files for the tests of `doc_edit` and `doc_fill`.

use std::io::{Cursor, Read, Write};

use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::desk::Desk;

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const SPACES: &str = r#"xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml""#;
pub const BODY: &str = "word/document.xml";

/// Each of `parts` is its kind and what its root holds. One with a slash is a name and a whole text.
pub fn word(body: &str, parts: &[(&str, &str)]) -> Vec<u8> {
    let relation = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#)
    };
    let list = |all: &str| {
        format!(
            r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{all}</Relationships>"#
        )
    };
    let mut related = relation(
        "link",
        "hyperlink",
        "mailto:ann@example.org\" TargetMode=\"External",
    ) + &relation("data", "customXml", "../customXml/item1.xml");
    let types = r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml"/></Types>"#;
    let mut all = vec![
        ("[Content_Types].xml".to_owned(), types.to_owned()),
        (
            "_rels/.rels".into(),
            list(&relation("main", "officeDocument", BODY)),
        ),
        (
            BODY.into(),
            format!("<w:document {SPACES}><w:body>{body}<w:sectPr/></w:body></w:document>"),
        ),
        (
            "customXml/_rels/item1.xml.rels".into(),
            list(&relation("about", "customXmlProps", "about.xml")),
        ),
        (
            "customXml/about.xml".into(),
            r#"<item itemID="{A}"/>"#.into(),
        ),
    ];
    for (name, content) in parts {
        let kind = name.trim_end_matches(char::is_numeric);
        let root = match kind {
            "header" => "hdr",
            _ if name.contains('/') => {
                all.push((name.to_string(), content.to_string()));
                continue;
            }
            other => other,
        };
        related += &relation(name, kind, &format!("{name}.xml"));
        all.push((
            format!("word/{name}.xml"),
            format!("<w:{root} {SPACES}>{content}</w:{root}>"),
        ));
    }
    all.push(("word/_rels/document.xml.rels".into(), list(&related)));
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in all {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn r(text: &str) -> String {
    format!(r#"<w:r><w:t xml:space="preserve">{text}</w:t></w:r>"#)
}

pub fn bold(text: &str) -> String {
    r(text).replace("<w:r>", "<w:r><w:rPr><w:b/></w:rPr>")
}

/// Of these elements, or else of this text.
pub fn p(content: &str) -> String {
    match content.starts_with('<') {
        true => format!("<w:p>{content}</w:p>"),
        false => format!("<w:p>{}</w:p>", r(content)),
    }
}

pub fn field(code: &str, result: &str) -> String {
    let mark = |kind| format!(r#"<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>"#);
    let (begin, separate, end) = (mark("begin"), mark("separate"), mark("end"));
    format!(
        "{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{}{end}",
        r(result)
    )
}

pub fn control(about: &str, content: &str) -> String {
    format!("<w:sdt><w:sdtPr>{about}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>")
}

/// With its copy for older programs.
pub fn text_box(content: &str) -> String {
    let inner = format!("<w:txbxContent>{content}</w:txbxContent>");
    format!(
        "<w:r><mc:AlternateContent><mc:Choice><w:drawing>{inner}</w:drawing></mc:Choice><mc:Fallback><w:pict>{inner}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )
}

impl Desk {
    pub fn word_part(&self, file: &str, part: &str) -> String {
        let (mut zip, mut text) = (
            ZipArchive::new(Cursor::new(self.bytes(file))).unwrap(),
            String::new(),
        );
        zip.by_name(part)
            .unwrap()
            .read_to_string(&mut text)
            .unwrap();
        text
    }
}
