//! The parts of a Word file that are around its text.

use super::{RELATIONS, escaped, twips};
use crate::write::{
    BODY_SIZE, CODE_SIZE, HEADING_INK, HEADING_SIZES, INDENT, INK, LINK_INK, MARGIN, Paper,
    QUIET_INK, RULE_INK, SHADE, TABLE_SIZE,
};

/// The list that all bullets share. Numbered lists follow it.
pub(super) const BULLETS: usize = 1;

fn part(tag: &str, content: &str) -> String {
    let formats = "http://schemas.openxmlformats.org";
    format!(
        r#"<w:{tag} xmlns:w="{formats}/wordprocessingml/2006/main" xmlns:r="{RELATIONS}" xmlns:wp="{formats}/drawingml/2006/wordprocessingDrawing" xmlns:a="{formats}/drawingml/2006/main" xmlns:pic="{formats}/drawingml/2006/picture">{content}</w:{tag}>"#
    )
}

pub(super) fn content_types() -> String {
    let word = |(name, kind)| {
        format!(
            r#"<Override PartName="/word/{name}.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"/>"#
        )
    };
    let named_alike = ["styles", "numbering", "footer", "settings"].map(|name| (name, name));
    let overrides: String = [("document", "document.main")]
        .into_iter()
        .chain(named_alike)
        .map(word)
        .collect();
    format!(
        r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Default Extension="png" ContentType="image/png"/>
<Default Extension="jpeg" ContentType="image/jpeg"/>
<Override PartName="/docProps/core.xml" ContentType="application/vnd.openxmlformats-package.core-properties+xml"/>
{overrides}</Types>"#
    )
}

pub(super) fn properties(title: &str) -> String {
    format!(
        r#"<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{}</dc:title></cp:coreProperties>"#,
        escaped(title)
    )
}

pub(super) fn document(body: &str, paper: Paper) -> String {
    let (width, height, margin) = (twips(paper.width), twips(paper.height), twips(MARGIN));
    part(
        "document",
        &format!(
            r#"<w:body>{body}<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="{width}" w:h="{height}"/>
<w:pgMar w:top="{margin}" w:right="{margin}" w:bottom="{margin}" w:left="{margin}" w:header="600" w:footer="600" w:gutter="0"/></w:sectPr></w:body>"#
        ),
    )
}

pub(super) fn footer() -> String {
    part(
        "ftr",
        r#"<w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr><w:fldSimple w:instr="PAGE"><w:r/></w:fldSimple></w:p>"#,
    )
}

/// Without it Word opens the file in its compatibility mode.
pub(super) fn settings() -> String {
    part(
        "settings",
        r#"<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>"#,
    )
}

pub(super) fn styles() -> String {
    let font = |name| format!(r#"<w:rFonts w:ascii="{name}" w:hAnsi="{name}" w:cs="{name}"/>"#);
    let ink = |colour: u32, size: f32| {
        format!(
            r#"<w:color w:val="{colour:06X}"/><w:sz w:val="{}"/>"#,
            size * 2.0
        )
    };
    let space = |before, after| {
        format!(
            r#"<w:spacing w:before="{}" w:after="{}"/>"#,
            twips(before),
            twips(after)
        )
    };
    let line = |side, size| {
        format!(r#"<w:{side} w:val="single" w:sz="{size}" w:space="0" w:color="{RULE_INK:06X}"/>"#)
    };
    let shade = format!(r#"<w:shd w:val="clear" w:color="auto" w:fill="{SHADE:06X}"/>"#);
    let style = |id: &str, name: &str, paragraph: String, letters: String| {
        format!(
            r#"<w:style w:type="paragraph" w:styleId="{id}"><w:name w:val="{name}"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/><w:pPr>{paragraph}</w:pPr><w:rPr>{letters}</w:rPr></w:style>"#
        )
    };
    let heading = |(level, size): (usize, f32)| {
        let paragraph = format!(
            r#"<w:keepNext/>{}<w:outlineLvl w:val="{level}"/>"#,
            space(14.0, 6.0)
        );
        let number = level + 1;
        style(
            &format!("Heading{number}"),
            &format!("heading {number}"),
            paragraph,
            format!("<w:b/>{}", ink(HEADING_INK, size)),
        )
    };
    let (mono, plain) = (font("Courier New"), String::new);
    let bar = line("left", 18).replace(r#"space="0""#, r#"space="8""#);
    let styles: String = HEADING_SIZES
        .into_iter()
        .enumerate()
        .map(heading)
        .chain([
            style("ListParagraph", "List Paragraph", space(0.0, 3.0), plain()),
            style(
                "Quote",
                "Quote",
                format!(r#"<w:pBdr>{bar}</w:pBdr><w:ind w:left="240"/>"#),
                ink(QUIET_INK, BODY_SIZE),
            ),
            style(
                "Code",
                "Code",
                shade.clone(),
                format!("{mono}{}", ink(INK, CODE_SIZE)),
            ),
            style(
                "TableText",
                "Table Text",
                space(3.0, 3.0),
                ink(INK, TABLE_SIZE),
            ),
            style(
                "Rule",
                "Rule",
                format!("<w:pBdr>{}</w:pBdr>", line("bottom", 6)),
                plain(),
            ),
            style(
                "Footer",
                "footer",
                r#"<w:jc w:val="center"/>"#.into(),
                ink(QUIET_INK, CODE_SIZE),
            ),
        ])
        .collect();
    let borders = ["top", "bottom", "insideH"]
        .map(|side| line(side, 4))
        .concat();
    part(
        "styles",
        &format!(
            r#"<w:docDefaults><w:rPrDefault><w:rPr>{}{}</w:rPr></w:rPrDefault>
<w:pPrDefault><w:pPr><w:widowControl/><w:spacing w:after="140" w:line="276" w:lineRule="auto"/></w:pPr></w:pPrDefault></w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>{styles}
<w:style w:type="character" w:styleId="Hyperlink"><w:name w:val="Hyperlink"/><w:rPr><w:color w:val="{LINK_INK:06X}"/><w:u w:val="single"/></w:rPr></w:style>
<w:style w:type="character" w:styleId="InlineCode"><w:name w:val="Inline Code"/><w:rPr>{mono}{shade}</w:rPr></w:style>
<w:style w:type="table" w:styleId="Table"><w:name w:val="Table"/><w:tblPr><w:tblBorders>{borders}</w:tblBorders>
<w:tblCellMar><w:left w:w="110" w:type="dxa"/><w:right w:w="110" w:type="dxa"/></w:tblCellMar></w:tblPr></w:style>"#,
            font("Arial"),
            ink(INK, BODY_SIZE)
        ),
    )
}

/// `numbered` has each numbered list's id and first number.
pub(super) fn numbering(numbered: &[(usize, u64)]) -> String {
    let lists = || [(BULLETS, 1)].into_iter().chain(numbered.iter().copied());
    let definition = |(id, start): (usize, u64)| {
        let level = |level: usize| {
            let (format, label) = match id {
                BULLETS => ("bullet", ["•", "–"][level % 2].to_owned()),
                _ => ("decimal", format!("%{}.", level + 1)),
            };
            format!(
                r#"<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{label}"/><w:lvlJc w:val="left"/><w:pPr><w:ind w:left="{}" w:hanging="360"/></w:pPr></w:lvl>"#,
                twips(INDENT * (level + 1) as f32)
            )
        };
        let levels: String = (0..9).map(level).collect();
        format!(r#"<w:abstractNum w:abstractNumId="{id}">{levels}</w:abstractNum>"#)
    };
    let list =
        |(id, _)| format!(r#"<w:num w:numId="{id}"><w:abstractNumId w:val="{id}"/></w:num>"#);
    part(
        "numbering",
        &lists()
            .map(definition)
            .chain(lists().map(list))
            .collect::<String>(),
    )
}
