//! Adding a comment.

use deskhand_documents::nodes::at;
use deskhand_tool::shortened;

use super::{
    changing::spot_in,
    finding::{Found, Span},
    lines::Kind,
    markup::{self, around},
    notation,
    pen::Pen,
    refused,
    runs::{END, Put, Spot},
};
use crate::{Result, patch::escaped};

pub(super) fn add<'a>(pen: &mut Pen<'a, '_>, found: &Found<'a>, text: &str) -> Result<()> {
    let (first, last) = (found.edge(true), found.edge(false));
    let is_margin = matches!(pen.stories[first.line.story].kind, "header" | "footer");
    if is_margin || around(first.line.node, "txbxContent").is_some() {
        return refused(
            "has that text in a header, a footer or a text box, where Word takes no comments. Quote text near it.",
        );
    }
    let (id, stamp) = pen.file.stamp();
    let words = pen.file.author.split_whitespace();
    let initials = escaped(&String::from_iter(words.filter_map(|it| it.chars().next())));
    let (text, mut xml) = (
        notation::cleaned(text),
        format!("<w:comment{stamp} w:initials=\"{initials}\">"),
    );
    for (at, line) in text.trim().lines().enumerate() {
        let mark = if at == 0 {
            "<w:r><w:annotationRef/></w:r>"
        } else {
            ""
        };
        xml += &format!("<w:p>{mark}{}</w:p>", markup::run("", line));
    }
    pen.file.change_part("comments", |root, patch| {
        patch.append(root, xml + "</w:comment>");
        Ok(())
    })?;
    let end =
        format!("<w:commentRangeEnd w:id=\"{id}\"/><w:r><w:commentReference w:id=\"{id}\"/></w:r>");
    pen.put(
        spot(first, true)?,
        Put::Marks(format!("<w:commentRangeStart w:id=\"{id}\"/>")),
    );
    pen.put(spot(last, false)?, Put::Marks(end));
    let words = Vec::from_iter(found.spans.iter().map(|it| &it.line.text[it.range.clone()]));
    pen.show(
        first.line,
        format!(
            "“{}” [comment: {}]",
            shortened(&words.join(" "), 200),
            text.trim()
        ),
    );
    Ok(())
}

/// Outside of fields, which Word writes anew, and of controls for plain text, which take no comment.
fn spot<'a>(span: &Span<'a>, is_start: bool) -> Result<Spot<'a>> {
    let (line, offset) = (
        span.line,
        if is_start {
            span.range.start
        } else {
            span.range.end
        },
    );
    let letter = if is_start { offset } else { offset - 1 };
    let mut spot = line
        .atom_at(letter)
        .map_or((line.node, END), |it| spot_in(line, it, offset));
    for wrap in line.wraps_of(letter..letter + 1) {
        let is_plain = ["text", "date", "dropDownList", "comboBox"]
            .iter()
            .any(|it| at(wrap.node, &["sdtPr", it]).is_some());
        match if is_start { wrap.first } else { wrap.last } {
            Some(_) if wrap.kind == Kind::Link => {}
            Some(edge) => spot = (edge, if is_start { 0 } else { END }),
            None if is_plain => {
                return refused(
                    "has that text in a field that takes no comments. Quote text near it.",
                );
            }
            None => {}
        }
    }
    Ok(spot)
}
