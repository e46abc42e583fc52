//! Markdown as a flat list of blocks, which the writers lay out.

use deskhand_tool::{ToolError, shortened};
pub use pulldown_cmark::Alignment;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::inline;
use crate::notation;

/// Deeper lists and quotes are indented no further.
const DEEPEST: usize = 8;

#[derive(Debug, Default)]
pub struct Draft {
    /// The pictures' addresses as written, in order.
    pub pictures: Vec<String>,
    pub blocks: Vec<Block>,
}

/// Each cell's spans.
pub type Row = Vec<Vec<Span>>;

#[derive(Debug)]
pub enum Block {
    /// From 0 for the highest.
    Heading(usize, Vec<Span>),
    Paragraph(Place, Vec<Span>),
    /// Its text, and the words after its opening fence.
    Code(Place, String, String),
    /// The first row is the header.
    Table(Vec<Alignment>, Vec<Row>),
    /// Its index, and the words that stand for it.
    Picture(usize, String),
    Rule,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Place {
    /// How many lists it is in.
    pub depth: usize,
    pub is_quoted: bool,
    pub marker: Option<Marker>,
}

#[derive(Debug, Clone, Copy)]
pub enum Marker {
    Bullet,
    Number { list: usize, number: u64 },
}

#[derive(Debug, Clone, Default)]
pub struct Span {
    /// A line break is a newline.
    pub text: String,
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_code: bool,
    pub is_struck: bool,
    pub is_underlined: bool,
    pub place: notation::Place,
    pub link: Option<String>,
}

impl Span {
    pub fn plain(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

#[derive(Default)]
struct Builder {
    draft: Draft,
    spans: Vec<Span>,
    style: Span,
    outer_styles: Vec<Span>,
    /// For each HTML tag that is open, the one that closes it.
    closing_tags: Vec<String>,
    lists: Vec<Marker>,
    lists_so_far: usize,
    marker: Option<Marker>,
    quotes: usize,
    fence: String,
    table: Option<(Vec<Alignment>, Vec<Row>)>,
}

pub fn words(spans: &[Span]) -> String {
    spans.iter().map(|span| span.text.as_str()).collect()
}

pub fn bold(spans: &[Span]) -> Vec<Span> {
    let bold = |span: &Span| Span {
        is_bold: true,
        ..span.clone()
    };
    spans.iter().map(bold).collect()
}

impl Draft {
    pub fn parse(markdown: &str) -> Result<Self, ToolError> {
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_FOOTNOTES;
        let mut builder = Builder::default();
        let markdown = &inline::with_cjk_emphasis(markdown.trim_start_matches('\u{FEFF}'));
        for (event, place) in Parser::new_ext(markdown, options).into_offset_iter() {
            if let (Event::Start(Tag::TableRow), Some((columns, _))) = (&event, &builder.table) {
                check_width(&markdown[place.clone()], columns.len())?;
            }
            match event {
                Event::InlineHtml(tag) => builder.html(&tag, &markdown[place.end..]),
                event => builder.take(event)?,
            }
        }
        match builder.draft.blocks.is_empty() {
            true => Err(ToolError::invalid(
                "`markdown` is empty. Give the document's text.",
            )),
            false => Ok(builder.draft),
        }
    }

    pub(super) fn title(&self) -> Option<String> {
        self.blocks.iter().find_map(|block| match block {
            Block::Heading(_, spans) => Some(words(spans)),
            _ => None,
        })
    }
}

/// Markdown drops the cells that a row has beyond its header.
fn check_width(row: &str, columns: usize) -> Result<(), ToolError> {
    let unescaped = row.replace("\\|", "");
    let cells = unescaped.trim().strip_prefix('|').unwrap_or(&unescaped);
    match cells
        .split('|')
        .skip(columns)
        .all(|cell| cell.trim().is_empty())
    {
        true => Ok(()),
        false => Err(ToolError::invalid(format!(
            "This row has more cells than its table's header: {}\nAdd a column, or write \\| for a bar inside a cell.",
            shortened(&row.replace(inline::FILLER, ""), 200)
        ))),
    }
}

impl Builder {
    fn take(&mut self, event: Event) -> Result<(), ToolError> {
        match event {
            Event::Start(Tag::Image { .. }) if self.table.is_some() => {
                return Err(ToolError::invalid(
                    "A picture cannot be inside a table. Put it above or below.",
                ));
            }
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Code(text) => {
                self.style.is_code = true;
                self.text(&text);
                self.style.is_code = false;
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.text(&text),
            // Whoever ends a line in a letter's address means it.
            Event::SoftBreak | Event::HardBreak => self.text("\n"),
            Event::TaskListMarker(is_done) => self.text(if is_done { "☒ " } else { "☐ " }),
            Event::FootnoteReference(label) => self.text(&format!("[{label}]")),
            Event::Rule => self.draft.blocks.push(Block::Rule),
            Event::InlineMath(_) | Event::DisplayMath(_) => {}
        }
        Ok(())
    }

    /// A tag that is unknown, or is never closed, is the writer's own text.
    fn html(&mut self, tag: &str, rest: &str) {
        let lower = tag.to_lowercase();
        if lower.starts_with("<br") {
            self.text("\n");
        } else if self.closing_tags.pop_if(|it| *it == lower).is_some() {
            self.style = self.outer_styles.pop().unwrap_or_default();
        } else if let Some((closing, change)) = inline::opened(&lower, rest) {
            self.closing_tags.push(closing);
            self.styled(change);
        } else {
            self.text(tag);
        }
    }

    fn text(&mut self, text: &str) {
        // XML cannot hold the others.
        let is_kept =
            |it: &char| !(it.is_control() || *it > '\u{FFFD}' && *it <= '\u{FFFF}') || *it == '\n';
        let text = text.replace('\t', "    ").chars().filter(is_kept).collect();
        self.spans.push(Span {
            text,
            ..self.style.clone()
        });
    }

    fn styled(&mut self, change: impl FnOnce(&mut Span)) {
        self.outer_styles.push(self.style.clone());
        change(&mut self.style);
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Strong => return self.styled(|style| style.is_bold = true),
            Tag::Emphasis => return self.styled(|style| style.is_italic = true),
            Tag::Strikethrough => return self.styled(|style| style.is_struck = true),
            Tag::Link {
                dest_url,
                link_type,
                ..
            } => {
                let scheme = if link_type == pulldown_cmark::LinkType::Email {
                    "mailto:"
                } else {
                    ""
                };
                let address = format!("{scheme}{dest_url}").replace(inline::FILLER, "");
                let is_safe = ["http://", "https://", "mailto:"]
                    .iter()
                    .any(|it| address.to_lowercase().starts_with(it));
                return self.styled(|style| {
                    style.link = (is_safe && !address.contains(char::is_control)).then_some(address)
                });
            }
            Tag::Paragraph | Tag::TableCell => return,
            _ => self.close_paragraph(),
        }
        match tag {
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::CodeBlock(CodeBlockKind::Fenced(words)) => self.fence = words.into_string(),
            Tag::List(first) => {
                self.lists_so_far += 1;
                let list = self.lists_so_far;
                self.lists
                    .push(first.map_or(Marker::Bullet, |number| Marker::Number { list, number }));
            }
            Tag::Item => {
                self.marker = self.lists.last().copied();
                if let Some(Marker::Number { number, .. }) = self.lists.last_mut() {
                    *number += 1;
                }
            }
            Tag::Table(alignments) => self.table = Some((alignments, Vec::new())),
            Tag::TableHead | Tag::TableRow => self
                .table
                .iter_mut()
                .for_each(|(_, rows)| rows.push(Vec::new())),
            Tag::Image { dest_url, .. } => self
                .draft
                .pictures
                .push(dest_url.replace(inline::FILLER, "")),
            Tag::FootnoteDefinition(label) => self.text(&format!("[{label}] ")),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        if matches!(
            tag,
            TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell | TagEnd::Heading(_)
        ) {
            (self.style, self.outer_styles, self.closing_tags) = Default::default();
        }
        let block = match tag {
            TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough | TagEnd::Link => {
                return self.style = self.outer_styles.pop().unwrap_or_default();
            }
            TagEnd::TableCell => {
                let row = self.table.as_mut().and_then(|(_, rows)| rows.last_mut());
                return row
                    .into_iter()
                    .for_each(|row| row.push(std::mem::take(&mut self.spans)));
            }
            TagEnd::Table => {
                let (mut alignments, rows) = self.table.take().unwrap_or_default();
                align_figures(&mut alignments, &rows);
                Block::Table(alignments, rows)
            }
            TagEnd::Heading(level) => {
                Block::Heading(level as usize - 1, std::mem::take(&mut self.spans))
            }
            TagEnd::CodeBlock => Block::Code(
                self.place(),
                words(&std::mem::take(&mut self.spans)).trim_end().into(),
                std::mem::take(&mut self.fence),
            ),
            TagEnd::Image => Block::Picture(
                self.draft.pictures.len() - 1,
                words(&std::mem::take(&mut self.spans)),
            ),
            _ => {
                self.close_paragraph();
                match tag {
                    TagEnd::BlockQuote(_) => self.quotes -= 1,
                    TagEnd::List(_) => drop(self.lists.pop()),
                    TagEnd::Item => self.marker = None,
                    _ => {}
                }
                return;
            }
        };
        self.draft.blocks.push(block);
    }

    fn place(&mut self) -> Place {
        Place {
            depth: self.lists.len().min(DEEPEST),
            is_quoted: self.quotes > 0,
            marker: self.marker.take(),
        }
    }

    fn close_paragraph(&mut self) {
        let spans = std::mem::take(&mut self.spans);
        if !words(&spans).trim().is_empty() {
            let place = self.place();
            self.draft.blocks.push(Block::Paragraph(place, spans));
        }
    }
}

/// Figures line up on the right, unless the table says otherwise.
fn align_figures(alignments: &mut [Alignment], rows: &[Row]) {
    let is_figure = |text: &str| {
        let bare = text.trim_matches(|it: char| !it.is_alphanumeric());
        bare.chars()
            .all(|it| it.is_ascii_digit() || ".,' ".contains(it))
    };
    for (at, alignment) in alignments.iter_mut().enumerate() {
        let mut cells = rows
            .iter()
            .skip(1)
            .filter_map(|row| row.get(at))
            .map(|cell| words(cell));
        if *alignment == Alignment::None
            && at > 0
            && rows.len() > 1
            && cells.all(|text| is_figure(&text))
        {
            *alignment = Alignment::Right;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(markdown: &str, is: fn(&Span) -> bool) -> String {
        let Block::Paragraph(_, spans) = &Draft::parse(markdown).unwrap().blocks[0] else {
            panic!("{markdown} is no paragraph");
        };
        let text = |span: &Span| match is(span) {
            true => format!("{{{}}}", span.text),
            false => span.text.clone(),
        };
        spans.iter().map(text).collect::<String>().replace("}{", "")
    }

    #[test]
    fn emphasis_holds_next_to_cjk_punctuation() {
        let is_marked = |span: &Span| span.is_bold || span.is_italic || span.is_struck;
        for (markdown, expected) in [
            ("**注意：**这是", "{注意：}这是"),
            ("这是**「重要」**的", "这是{「重要」}的"),
            ("これは*（仮）*です", "これは{（仮）}です"),
            ("**가격(원)**은", "{가격(원)}은"),
            ("**注意：**abc ~~旧。~~新", "{注意：}abc {旧。}新"),
            ("（**甲**）和**乙**。", "（{甲}）和{乙}。"),
            ("`注：**这` 和\\*号，3*4", "注：**这 和*号，3*4"),
        ] {
            assert_eq!(marked(markdown, is_marked), expected);
        }
    }

    #[test]
    fn only_a_known_tag_that_is_closed_styles_text() {
        let is_marked = |span: &Span| span.is_bold || span.place != notation::Place::OnLine;
        for (markdown, expected) in [
            ("H<sub>2</sub>O, m<SUP>2</SUP>", "H{2}O, m{2}"),
            ("a <b>b <i>c</i></b> d", "a {b c} d"),
            (
                "List<b> and <name>x</name>\n\n</b>",
                "List<b> and <name>x</name>",
            ),
        ] {
            assert_eq!(marked(markdown, is_marked), expected);
        }
    }

    #[test]
    fn a_row_wider_than_its_header_is_refused() {
        let is_read = |row| Draft::parse(&format!("| a | b |\n|---|---|\n{row}\n")).is_ok();
        assert!(is_read("| 1 | 2 |") && is_read("1 | 2") && is_read("| `a\\|b` | 2 | |"));
        assert!(!is_read("| 1 | 2 | 3 |") && !is_read("| `a|b` | 2 |"));
    }
}
