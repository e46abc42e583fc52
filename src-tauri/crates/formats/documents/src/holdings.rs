//! What a file holds besides plain text and values, and so would lose if it were written anew.

use std::collections::BTreeSet;

use deskhand_tool::ToolError;
use roxmltree::Node;
use serde::{Deserialize, Serialize};

use crate::{
    Format,
    child::{self, Failure},
    is_sealed,
    package::{Package, xml},
};

pub(crate) const JOB: &str = "--survey-document";
const OTHER: &str = "other content";
const CELL_FORMATS: &str = "cell formats";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Holdings {
    /// A workbook's sheets that are not empty.
    pub sheets: Vec<String>,
    /// In words: "charts", "cell formats". A sealed file has none, as a writer made all of it.
    pub extras: BTreeSet<String>,
}

/// Names of elements, or the starts of names of parts, and the words for them.
type Words = &'static [(&'static str, &'static str)];

const PARTS: Words = &[
    ("chart", "charts"),
    ("media", "pictures"),
    ("comments threadedComment", "comments"),
    ("pivot", "pivot tables"),
    ("table", "tables"),
    ("vba", "macros"),
    ("externalLink connections query", "links to other data"),
    ("embeddings", "embedded files"),
    ("header footer", "headers or footers"),
];
/// Every program writes these. What matters in them is found by the element that refers to it.
const USUAL_PARTS: &str = "[Content_Types] .rels _rels app core thumbnail custom. item theme styles \
    workbook worksheets sharedStrings calcChain persons drawings printerSettings document settings \
    webSettings fontTable numbering footnotes endnotes";
const IN_A_WORKBOOK: Words = &[
    ("f", "formulas"),
    ("rPr", CELL_FORMATS),
    ("mergeCell", "merged cells"),
    ("conditionalFormatting", "conditional formats"),
    ("dataValidation", "validation rules"),
    ("hyperlink", "links"),
    ("sheetProtection protectedRange", "protection"),
    ("drawing picture", "drawings"),
    ("sparkline", "charts"),
    ("filterColumn", "filters"),
    ("brk", "page breaks"),
    ("pane", "frozen rows or columns"),
    ("tabColor", "tab colours"),
    ("scenario control oleObject customSheetView", OTHER),
];
const IN_A_WORD_FILE: Words = &[
    ("tbl", "tables"),
    ("drawing pict object AlternateContent", "drawings"),
    ("ins del moveFrom moveTo", "tracked changes"),
    (
        "commentReference commentRangeStart commentRangeEnd",
        "comments",
    ),
    ("footnoteReference endnoteReference", "footnotes"),
    ("headerReference footerReference", "headers or footers"),
    ("sdt fldSimple fldChar instrText", "fields"),
    ("hyperlink", "links"),
    ("oMath oMathPara", "equations"),
    ("numPr", "lists"),
];
const PLAIN_TEXT: &str = "document body p pPr r rPr t br tab lang noProof proofErr bookmarkStart \
    bookmarkEnd lastRenderedPageBreak sectPr pgSz pgMar cols docGrid";

/// `bytes` are of a file whose name ends in `extension`.
pub async fn holdings(name: &str, extension: &str, bytes: &[u8]) -> Result<Holdings, ToolError> {
    let only = |words: &str| Holdings {
        extras: [words.into()].into(),
        ..Holdings::default()
    };
    Ok(match extension {
        _ if bytes.is_empty() => Holdings::default(),
        "xlsx" => child::ask(JOB, name, &Format::Xlsx, bytes).await?,
        _ if is_sealed(bytes) => Holdings::default(),
        "docx" => child::ask(JOB, name, &Format::Docx, bytes).await?,
        "pptx" => only("slides that doc_write did not make, with their design and notes"),
        "pdf" => only("pages that doc_write did not make, with any forms, notes and signatures"),
        _ => only("a picture that chart did not draw"),
    })
}

pub(crate) fn survey(expected: Format, bytes: Vec<u8>) -> Result<Holdings, Failure> {
    let (format, mut found) = (Format::of("", &bytes)?, Holdings::default());
    if format != expected {
        found.add(format.words());
        return Ok(found);
    }
    let mut package = Package::open(&bytes)?;
    for part in package.parts() {
        let name = part.split('/').nth(1).unwrap_or(&part);
        let is_it = |names: &str| names.split(' ').any(|it| name.starts_with(it));
        if !is_it(USUAL_PARTS) {
            found.add(words_for(PARTS, is_it).unwrap_or(OTHER));
        }
    }
    let main = package.main_part()?;
    let text = package.text(&main)?.unwrap_or_default();
    let document = xml(&text)?;
    match format {
        Format::Docx => found.word_file(document.root_element()),
        _ => found.workbook(document.root_element(), &main, &mut package)?,
    }
    if is_sealed(&bytes) {
        found.extras.clear();
    } else if found.extras.contains("charts") || found.extras.contains("pictures") {
        // They lie in a drawing, which needs no word of its own.
        found.extras.remove("drawings");
    }
    Ok(found)
}

impl Holdings {
    fn add(&mut self, words: &str) {
        if !self.extras.contains(words) {
            self.extras.insert(words.into());
        }
    }

    fn word_file(&mut self, root: Node) {
        for node in root.descendants().filter(Node::is_element) {
            let is_it = |names: &str| is_one_of(node, names);
            let is_inside = |names| node.parent().is_some_and(|it| is_one_of(it, names));
            let has = |name, usual| {
                let mut attributes = node.attributes();
                attributes.any(|it| it.name() == name && it.value() != usual)
            };
            match words_for(IN_A_WORD_FILE, is_it) {
                Some(words) => self.add(words),
                None if has("orient", "portrait") || has("num", "1") => self.add("a page layout"),
                None if is_it("bookmarkStart") && has("name", "_GoBack") => self.add("bookmarks"),
                None if is_it(PLAIN_TEXT) => {}
                None if is_inside("pPr rPr") => self.add("styles and formatting"),
                None if is_inside("sectPr") => self.add("a page layout"),
                // Anything deeper is part of what has been named.
                None if is_inside(PLAIN_TEXT) => self.add(OTHER),
                None => {}
            }
        }
    }

    fn workbook(&mut self, root: Node, main: &str, package: &mut Package) -> Result<(), Failure> {
        let relations = package.relations(main)?;
        let mut text_of = |kind: &str, id: Option<&str>| {
            let mut all = relations.iter();
            let found = all.find(|it| id.map_or(it.kind == kind, |id| it.id == id));
            let text = found.map(|it| package.text(&it.target)).transpose()?;
            Ok(text.flatten().unwrap_or("<none/>".into()))
        };
        let formatted = formatted_styles(xml(&text_of("styles", None)?)?.root_element());
        self.sheet(xml(&text_of("sharedStrings", None)?)?.root_element(), &[]);
        for node in root.descendants() {
            match node.tag_name().name() {
                "definedName" if node.attribute("name") != Some("_xlnm._FilterDatabase") => {
                    self.add("named ranges or print areas");
                }
                "workbookProtection" if is_set(node, "lockStructure") => self.add("protection"),
                "sheet" => {
                    let id = node.attributes().find(|it| it.name() == "id");
                    let text = text_of("", id.map(|id| id.value()))?;
                    if self.sheet(xml(&text)?.root_element(), &formatted) {
                        (self.sheets).push(node.attribute("name").unwrap_or_default().into());
                    }
                    if node.attribute("state").is_some_and(|it| it != "visible") {
                        self.add("hidden sheets");
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Says whether there is anything on it. `formatted` tells which styles are more than plain.
    fn sheet(&mut self, root: Node, formatted: &[bool]) -> bool {
        let mut has_content = !is_one_of(root, "worksheet");
        for node in root.descendants().filter(Node::is_element) {
            let style = node.attribute("s").or(node.attribute("style"));
            if style.and_then(|it| formatted.get(it.parse::<usize>().ok()?)) == Some(&true) {
                self.add(CELL_FORMATS);
            }
            match node.tag_name().name() {
                "v" | "t" => {}
                "c" => has_content |= node.has_children(),
                "row" | "col" if is_set(node, "hidden") || is_set(node, "outlineLevel") => {
                    self.add("hidden or grouped rows or columns");
                }
                "row" | "col" if is_set(node, "customHeight") || is_set(node, "customWidth") => {
                    self.add("column widths or row heights");
                }
                "oddHeader" | "oddFooter" if node.has_children() => self.add("headers or footers"),
                name => {
                    has_content |= name == "drawing";
                    let words = words_for(IN_A_WORKBOOK, |names| is_one_of(node, names));
                    words.into_iter().for_each(|words| self.add(words));
                }
            }
        }
        has_content
    }
}

/// For each style, whether it differs from the first by more than showing a date as one.
fn formatted_styles(root: Node) -> Vec<bool> {
    let named = |name| root.descendants().filter(move |it| is_one_of(*it, name));
    let is_plain_number = |id: &str| {
        let own = named("numFmt").find(|it| it.attribute("numFmtId") == Some(id));
        match own.and_then(|it| it.attribute("formatCode")) {
            Some(code) => code == "General" || code.replace('\\', "").starts_with("yyyy-mm-dd"),
            None => ["0", "14", "22"].contains(&id),
        }
    };
    let look = |style: Node| {
        let ids = ["fontId", "fillId", "borderId"].map(|it| style.attribute(it).unwrap_or("0"));
        let inner = style.children().flat_map(|it| it.attributes());
        let inner = inner.map(|it| format!("{}={}", it.name(), it.value()));
        (ids.join(" "), inner.collect::<Vec<_>>())
    };
    let styles = named("cellXfs").flat_map(|all| all.children().filter(Node::is_element));
    let styles: Vec<Node> = styles.collect();
    let usual = styles.first().map(|it| look(*it));
    let is_formatted = |style: &Node| {
        Some(look(*style)) != usual || !is_plain_number(style.attribute("numFmtId").unwrap_or("0"))
    };
    styles.iter().map(is_formatted).collect()
}

fn words_for(all: Words, is_it: impl Fn(&str) -> bool) -> Option<&'static str> {
    all.iter().find(|(names, _)| is_it(names)).map(|it| it.1)
}

fn is_one_of(node: Node, names: &str) -> bool {
    names.split(' ').any(|name| name == node.tag_name().name())
}

fn is_set(node: Node, attribute: &str) -> bool {
    (node.attribute(attribute)).is_some_and(|value| !["0", "false"].contains(&value))
}
