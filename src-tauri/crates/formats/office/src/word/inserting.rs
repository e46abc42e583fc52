//! New paragraphs, which look like the nearest one of their kind.

use deskhand_documents::nodes::{at, attribute, child, children, elements, number, setting};

use super::{
    changing::check_control,
    file::File,
    finding::Found,
    lines::{Element, Line},
    markup::{self, Properties, around, is, paragraph_beside, with_controls},
    notation,
    pen::Pen,
    refused,
    replacing::unmakeable,
    tables,
};
use crate::{
    Result,
    patch::{escaped, source},
    text, typography,
};

/// What belongs to one paragraph alone.
const OWN: &str = "pageBreakBefore framePr";

struct New {
    properties: Properties,
    look: String,
    text: String,
}

pub(super) fn beside<'a>(
    pen: &mut Pen<'a, '_>,
    found: &Found<'a>,
    text: &str,
    before: bool,
) -> Result<()> {
    let line = found.edge(before).line;
    let is_row = found.edge(true).line.holder() != found.edge(false).line.holder();
    let anchor = match around(line.node, "tbl") {
        Some(table) if is_row || tables::means_table(pen, line, before)? => table,
        _ if before => line.first,
        _ => line.node,
    };
    paragraphs(pen, line, anchor, &rows(text)?, before)
}

pub(super) fn at_an_end(pen: &mut Pen, text: &str, before: bool) -> Result<()> {
    let body = child(pen.roots[0], "body").into_iter().flat_map(elements);
    let blocks = Vec::from_iter(body.filter(|it| is(*it, "p tbl sdt")));
    let has_content =
        |it: &&Element| !is(**it, "p") || pen.lines_in(**it).iter().any(|it| !it.atoms.is_empty());
    let anchor = match before {
        true => blocks.first(),
        false => blocks.iter().rfind(has_content).or(blocks.last()),
    };
    let line = anchor.and_then(|it| pen.lines_in(*it).first().or(pen.lines.first()));
    match anchor.zip(line) {
        Some((anchor, line)) => paragraphs(pen, line, *anchor, &rows(text)?, before),
        None => refused("has no paragraph to put text beside. Write it with doc_write."),
    }
}

fn rows(text: &str) -> Result<Vec<String>> {
    if let Some(thing) = notation::first_thing(text) {
        return unmakeable(&thing);
    }
    let text = notation::cleaned(text);
    let rows = Vec::from_iter(
        text.lines()
            .filter(|it| !it.trim().is_empty())
            .map(String::from),
    );
    match rows
        .iter()
        .any(|it| it.starts_with("| ") && it.ends_with(" |"))
    {
        true => refused("cannot be given a new table. insert_row adds a row to one that it has."),
        false => Ok(rows),
    }
}

/// Puts them beside `anchor`, which is `line` or the table around it.
pub(super) fn paragraphs<'a>(
    pen: &mut Pen<'a, '_>,
    line: &'a Line<'a>,
    anchor: Element<'a>,
    texts: &[String],
    before: bool,
) -> Result<()> {
    if texts.is_empty() {
        return Ok(());
    }
    let edge = |it: &super::lines::Wrap<'a>| if before { it.first } else { it.last };
    if is(anchor, "p")
        && line
            .wraps
            .iter()
            .any(|it| it.is_field() && edge(it).is_none())
    {
        return refused(
            "has that place inside a table of contents or another field, which Word writes anew. Quote text outside of it.",
        );
    }
    let anchor = with_controls(anchor);
    check_control(pen, anchor)?;
    let mut styling = Styling::new(pen, line, anchor, before);
    let spacer = spacer(pen, line, anchor);
    let mut all = Vec::new();
    for text in texts {
        let new = styling.paragraph(pen.file, text)?;
        let words = String::from_iter(typography::emphases(&new.text).into_iter().map(|it| it.0));
        pen.show(
            line,
            format!(
                "{}{}",
                text::added(&words),
                side(line, anchor, before, all.is_empty())
            ),
        );
        pen.added.push(words);
        let blank = spacer.map(|it| New {
            properties: Properties::like(it, OWN),
            look: String::new(),
            text: String::new(),
        });
        all.extend(
            if before {
                [Some(new), blank]
            } else {
                [blank, Some(new)]
            }
            .into_iter()
            .flatten(),
        );
    }

    for new in &mut all {
        new.properties.revisions = pen.file.revision("ins");
    }
    // The last mark of a section, a cell or the file cannot be new, so it passes to the last new paragraph.
    let is_last = paragraph_beside(anchor, false).is_none() && pen.file.is_tracked;
    if let Some(last) = all.last_mut()
        && (!before && is(anchor, "p"))
        && (is_last || at(anchor, &["pPr", "sectPr"]).is_some())
    {
        let (mut own, new) = (Properties::of(anchor), &mut last.properties);
        std::mem::swap(&mut own.section, &mut new.section);
        std::mem::swap(&mut own.revisions, &mut new.revisions);
        let earlier = at(anchor, &["pPr", "pPrChange", "pPr"]).map(|it| source(it).to_owned());
        if pen.file.is_tracked && (new.base != own.base || earlier.is_some()) {
            let old = earlier.unwrap_or(format!(
                "<w:pPr>{}</w:pPr>",
                Properties::like(anchor, "").base
            ));
            new.change = format!("<w:pPrChange{}>{old}</w:pPrChange>", pen.file.stamp().1);
        }
        pen.set_properties(anchor, &own);
    }
    let mut xml = String::new();
    for New {
        properties,
        look,
        text,
    } in all
    {
        let run = |(text, is_bold)| {
            markup::run(
                &if is_bold {
                    markup::bold(&look)
                } else {
                    look.clone()
                },
                text,
            )
        };
        let runs = pen.file.tracked(
            "ins",
            typography::emphases(&text).into_iter().map(run).collect(),
        );
        xml += &format!("<w:p>{}{runs}</w:p>", properties.xml());
    }
    match before {
        true => pen.patch(anchor).before(anchor, xml),
        false => pen.patch(anchor).after(anchor, xml),
    }
    Ok(())
}

/// For the dialog, with the first of the new paragraphs.
fn side(line: &Line, anchor: Element, before: bool, is_first: bool) -> String {
    let words = deskhand_tool::shortened(line.text.trim(), 60);
    match is_first && !words.is_empty() {
        true => format!(
            " (a new paragraph {} {}“{words}”)",
            if before { "before" } else { "after" },
            if is(anchor, "tbl") {
                "the table with "
            } else {
                ""
            }
        ),
        false => String::new(),
    }
}

/// An empty paragraph, where the author parts the others with those.
fn spacer<'a>(pen: &Pen<'a, '_>, line: &Line, anchor: Element<'a>) -> Option<Element<'a>> {
    let is_empty = |it: &Element| {
        at(*it, &["pPr", "sectPr"]).is_none()
            && matches!(pen.lines_in(*it), [line] if line.atoms.is_empty() && line.label.is_none())
    };
    let after = paragraph_beside(anchor, false).filter(is_empty);
    let spacer = paragraph_beside(anchor, true).filter(is_empty).and(after);
    spacer.filter(|_| !line.is_blank() && is(anchor, "p"))
}

/// Picks the paragraph that each new one takes after.
struct Styling<'a> {
    /// Those with words beside which the new ones stand, the nearest first.
    near: Vec<&'a Line<'a>>,
    /// For one without a label.
    plain: Option<&'a Line<'a>>,
    /// Numbers are Word's to count here, while elsewhere they are typed.
    is_in_list: bool,
    /// The list that was made for bullets.
    bullets: Option<usize>,
}

impl<'a> Styling<'a> {
    fn new(pen: &Pen<'a, '_>, line: &'a Line<'a>, anchor: Element<'a>, before: bool) -> Self {
        let holder = around(anchor, "tc txbxContent footnote endnote hdr ftr body");
        let is_fit = |it: &&Line| {
            it.story == line.story
                && it.holder() == holder
                && !it.is_blank()
                && (it.wraps.iter()).all(|it| !it.is_field() || it.first.and(it.last).is_some())
        };
        let mut near = Vec::from_iter(pen.lines.iter().filter(is_fit));
        // What follows a heading is of its section, and what is before it of the one before.
        let prefers_later = line.heading.is_some() != before;
        near.sort_by_key(|it| {
            (
                it.index.abs_diff(line.index),
                (it.index > line.index) != prefers_later,
            )
        });
        let is_own = line.heading.is_none() && line.holder() == holder && is(anchor, "p");
        let body = near.iter().copied().find(|it| is_body(it));
        Self {
            plain: if is_own { Some(line) } else { body },
            is_in_list: near.iter().take(6).any(|it| it.label.is_some()),
            near,
            bullets: None,
        }
    }

    fn paragraph(&mut self, file: &mut File, text: &str) -> Result<New> {
        let like = |line: &Line, text: &str| New {
            properties: Properties::like(line.node, OWN),
            look: line.look(),
            text: text.trim().into(),
        };
        let bare = |base, text: &str| New {
            properties: Properties {
                base,
                ..Properties::default()
            },
            look: String::new(),
            text: text.trim().into(),
        };
        if let Some((level, text)) = notation::heading(text) {
            // A title is shown as a heading of the first level.
            let is_title = |it: &Line| {
                setting(it.node, &["pPr", "pStyle"]).is_some_and(|it| it.starts_with("Tit"))
            };
            let model = self
                .near
                .iter()
                .find(|it| it.heading == Some(level) && !is_title(it));
            let later = self
                .near
                .iter()
                .filter(|it| model.is_some_and(|model| it.index > model.index));
            let body = later
                .filter(|it| it.heading.is_none())
                .min_by_key(|it| it.index);
            self.plain = body.copied().filter(|it| is_body(it)).or(self.unlabelled());
            return Ok(match model {
                Some(model) => like(model, notation::label(model, text).map_or(text, |it| it.1)),
                None => bare(
                    format!(
                        "<w:pStyle w:val=\"{}\"/>",
                        escaped(&heading_style(file, level)?)
                    ),
                    text,
                ),
            });
        }
        let depth = (text.len() - text.trim_start().len()).div_ceil(3);
        let items = self
            .near
            .iter()
            .copied()
            .filter(|it| self.is_in_list || is_bullet(it));
        let items = Vec::from_iter(items.filter_map(|it| Some((it, notation::label(it, text)?.1))));
        let is_as_deep =
            |it: &&(&Line, &str)| depth > 0 && it.0.label.as_ref().is_some_and(|it| it.0 == depth);
        if let Some((model, text)) = items.iter().find(is_as_deep).or(items.first()) {
            self.plain = self.unlabelled();
            return Ok(like(model, text));
        }
        let is_typed = self
            .plain
            .is_some_and(|it| it.text.trim_start().starts_with("- "));
        if let Some(text) = text.trim_start().strip_prefix("- ").filter(|_| !is_typed) {
            let list = match self.bullets {
                Some(list) => list,
                None => *self.bullets.insert(bullet_list(file)?),
            };
            let base = format!(
                "<w:numPr><w:ilvl w:val=\"{}\"/><w:numId w:val=\"{list}\"/></w:numPr>",
                depth.min(8)
            );
            let look = self.plain.map(Line::look).unwrap_or_default();
            return Ok(New {
                look,
                ..bare(base, text)
            });
        }
        Ok(self
            .plain
            .map_or_else(|| bare(String::new(), text), |it| like(it, text)))
    }

    fn unlabelled(&self) -> Option<&'a Line<'a>> {
        self.near
            .iter()
            .copied()
            .find(|it| it.heading.is_none() && it.label.is_none())
    }
}

/// Plain text or a clause such as 4.2. A list's item is no model for text, which would join the list and renumber it.
fn is_body(line: &Line) -> bool {
    let is_clause = |label: &str| label.trim().trim_end_matches('.').contains('.');
    line.heading.is_none() && line.label.as_ref().is_none_or(|it| is_clause(&it.1))
}

fn is_bullet(line: &Line) -> bool {
    line.label.as_ref().is_some_and(|it| it.1.starts_with('-'))
}

/// The id of Word's own style for it, which a file lacks until it is first used.
fn heading_style(file: &mut File, level: usize) -> Result<String> {
    let name = format!("heading {}", level + 1);
    file.change_part("styles", |root, patch| {
        let styles = || children(root, "style");
        let found = styles().find(|it| setting(*it, &["name"]).is_some_and(|it| it.eq_ignore_ascii_case(&name)));
        if let Some(id) = found.and_then(|it| attribute(it, "styleId")) {
            return Ok(id.into());
        }
        let mut id = format!("Heading{}", level + 1);
        while styles().any(|it| attribute(it, "styleId") == Some(&id)) {
            id.push('a');
        }
        let is_normal = |it: &roxmltree::Node| attribute(*it, "type") == Some("paragraph") && matches!(attribute(*it, "default"), Some("1" | "true"));
        let normal = styles().find(is_normal).and_then(|it| attribute(it, "styleId")).map(escaped);
        let based = normal.map(|it| format!("<w:basedOn w:val=\"{it}\"/><w:next w:val=\"{it}\"/>"));
        let (based, size) = (based.unwrap_or_default(), [32, 28, 24].get(level).unwrap_or(&22));
        patch.append(root, format!(
            "<w:style w:type=\"paragraph\" w:styleId=\"{id}\"><w:name w:val=\"{name}\"/>{based}<w:qFormat/>\
             <w:pPr><w:keepNext/><w:spacing w:before=\"240\" w:after=\"80\"/><w:outlineLvl w:val=\"{level}\"/></w:pPr>\
             <w:rPr><w:b/><w:sz w:val=\"{size}\"/></w:rPr></w:style>"
        ));
        Ok(id)
    })
}

/// Gives its id.
fn bullet_list(file: &mut File) -> Result<usize> {
    let side = if file.package.is_strict {
        "start"
    } else {
        "left"
    };
    file.change_part("numbering", |root, patch| {
        let free = |tag, key| children(root, tag).filter_map(|it| number(it, key)).max().unwrap_or(0) + 1;
        let (definition, list) = (free("abstractNum", "abstractNumId"), free("num", "numId"));
        let levels = (0..9).map(|depth| format!(
            "<w:lvl w:ilvl=\"{depth}\"><w:start w:val=\"1\"/><w:numFmt w:val=\"bullet\"/><w:lvlText w:val=\"•\"/>\
             <w:pPr><w:ind w:{side}=\"{}\" w:hanging=\"360\"/></w:pPr></w:lvl>",
            720 * (depth + 1)
        ));
        let levels: String = levels.collect();
        let xml = format!("<w:abstractNum w:abstractNumId=\"{definition}\">{levels}</w:abstractNum>");
        patch.insert(root, xml, &["num", "numIdMacAtCleanup"]);
        let xml = format!("<w:num w:numId=\"{list}\"><w:abstractNumId w:val=\"{definition}\"/></w:num>");
        patch.insert(root, xml, &["numIdMacAtCleanup"]);
        Ok(list)
    })
}
