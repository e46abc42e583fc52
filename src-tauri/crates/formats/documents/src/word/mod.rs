//! A Word document as Markdown.

mod body;
mod fields;
mod inline;
mod lists;
mod looks;
mod styles;

use roxmltree::Node;

use crate::{
    Attachment,
    child::Failure,
    drawing::Related,
    nodes::{all, attribute, child, elements, name, shallow, switch},
    package::{Package, xml},
    prose::Prose,
};
use body::Reader;
pub use fields::arguments as field_arguments;
pub use looks::WordLooks;
use styles::Styles;

pub(crate) fn read(bytes: &[u8], prose: &mut Prose) -> Result<String, Failure> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let relations = package.relations(&main)?;
    let parts = |kind: &'static str| {
        let of_kind = relations.iter().filter(move |it| it.kind == kind);
        of_kind.map(move |relation| (kind, relation.target.as_str()))
    };
    let mut reader = Reader::new(prose);
    let mut body = String::new();
    // What the text needs comes before it.
    let first = ["styles", "numbering", "footnotes", "endnotes", "comments"];
    let order = (first.into_iter().flat_map(parts))
        .chain([("body", main.as_str())])
        .chain(["header", "footer"].into_iter().flat_map(parts));
    let settings = parts("settings")
        .next()
        .map(|it| package.text(it.1))
        .transpose()?;
    let has_even = settings
        .flatten()
        .is_some_and(|it| it.contains("evenAndOddHeaders"));
    let mut unshown = Vec::new();
    for (kind, part) in order {
        if relations
            .iter()
            .any(|it| it.target == part && unshown.contains(&it.id))
        {
            continue;
        }
        let Some(text) = package.text(part)? else {
            match kind {
                "body" => return Err(Failure::damaged(format!("{part} is missing"))),
                _ => reader.prose.close_with("Missing from the file", kind),
            }
            continue;
        };
        let document = match kind {
            "styles" | "numbering" => xml(&text)?,
            _ => shallow(&text)?,
        };
        reader.related = Related::of(&mut package, part)?;
        let root = document.root_element();
        match kind {
            "styles" => reader.styles = Styles::new(root),
            "numbering" => reader.numbering = lists::numbering(root),
            "body" => (body, unshown) = (reader.blocks(root), unshown_margins(root, has_even)),
            "header" | "footer" => reader.margin(root),
            _ => {
                for note in elements(root) {
                    let value = |key| attribute(note, key).unwrap_or_default();
                    let text = match (kind, reader.blocks(note)) {
                        ("comments", text) => reader.prose.comment(value("author"), &text),
                        (_, text) => text,
                    };
                    let key = (name(note).into(), value("id").into());
                    reader.notes.insert(key, text);
                }
            }
        }
    }
    // Their place was deleted, or never given.
    let mut comments: Vec<_> = reader
        .notes
        .into_iter()
        .filter(|it| it.0.0 == "comment")
        .collect();
    comments.sort();
    for (_, comment) in comments {
        body += &format!("\n\n{comment}");
    }
    for (_, part) in parts("aFChunk") {
        let name = part.rsplit('/').next().unwrap_or_default().into();
        let bytes = package.bytes(part)?.unwrap_or_default();
        prose.attachments.push(Attachment::new(name, bytes));
    }
    Ok(prose.whole(body))
}

/// The ids of headers and footers that Word keeps after they were switched off.
fn unshown_margins(root: Node, has_even: bool) -> Vec<String> {
    let sections: Vec<Node> = all(root, "sectPr").collect();
    let has_first = sections
        .iter()
        .any(|it| switch(*it, &["titlePg"]) == Some(true));
    let references = sections.into_iter().flat_map(elements);
    let unshown = references.filter(|it| match attribute(*it, "type") {
        Some("first") => !has_first,
        Some("even") => !has_even,
        _ => false,
    });
    unshown
        .filter_map(|it| attribute(it, "id").map(String::from))
        .collect()
}

/// The one file of XML that Word 2003 saves, and that RTF is turned into.
pub(crate) fn read_xml(text: &str, prose: &mut Prose) -> Result<String, Failure> {
    let document = shallow(text)?;
    let (root, mut reader) = (document.root_element(), Reader::new(prose));
    reader.styles = child(root, "styles").map(Styles::new).unwrap_or_default();
    let body = child(root, "body").map(|body| reader.blocks(body));
    Ok(prose.whole(body.unwrap_or_default()))
}
