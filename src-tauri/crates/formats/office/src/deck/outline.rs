//! From Markdown to what each slide is to show, before anything is measured.

use deskhand_documents::write::{
    Draft,
    draft::{Alignment, Block, Marker, Place, Row, Span, bold, words},
};
use deskhand_tool::shortened;

use super::graph::Graph;

/// A heading and what follows it. It may take several slides.
#[derive(Default)]
pub(super) struct Topic {
    pub title: Vec<Span>,
    /// It is to be a title slide or a section's, if its text is short enough.
    pub is_divider: bool,
    /// The name of the layout that was asked for.
    pub layout: Option<String>,
    pub items: Vec<Item>,
    pub notes: Vec<String>,
}

pub(super) enum Item {
    Text(Vec<Paragraph>),
    Table(Table),
    /// Side by side.
    Visuals(Vec<Visual>),
}

pub(super) struct Table {
    pub alignments: Vec<Alignment>,
    /// The first is the header.
    pub rows: Vec<Row>,
}

pub(super) enum Visual {
    /// Its index, and the words that stand for it.
    Picture(usize, String),
    Chart(Graph),
}

pub(super) struct Paragraph {
    pub spans: Vec<Span>,
    /// From 0.
    pub level: usize,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Plain,
    Heading,
    Bullet,
    Number(u64),
    /// In line with the text of a list.
    Indented,
    /// A line of code after the first.
    Close,
}

const NOTES: &str = "Put the speaker's notes in a fenced block that starts with ```notes.";

/// The error is a whole sentence.
pub(super) fn topics(draft: Draft) -> Result<Vec<Topic>, String> {
    let has_minor = (draft.blocks.iter()).any(|it| matches!(it, Block::Heading(1, _)));
    let mut topics: Vec<Topic> = Vec::new();
    for block in draft.blocks {
        match (block, topics.last_mut()) {
            (Block::Heading(level @ ..2, title), _) => topics.push(Topic::new(title, level == 0)),
            // People draw one between slides.
            (Block::Rule, _) => {}
            (_, None) => {
                return Err(
                    "The Markdown must start with a # or ## heading, which titles the first slide."
                        .into(),
                );
            }
            (block, Some(topic)) => {
                (topic.take(block)).map_err(|why| format!("Under {}: {why}", topic.name()))?;
            }
        }
    }
    for (at, topic) in topics.iter_mut().enumerate() {
        // Where every slide has a single #, one with a text is an ordinary slide.
        topic.is_divider &= match &topic.items[..] {
            [] => true,
            [Item::Text(text)] => {
                let is_plain = |it: &Paragraph| matches!(it.role, Role::Plain | Role::Heading);
                (has_minor || at == 0) && text.len() <= 3 && text.iter().all(is_plain)
            }
            _ => false,
        };
    }
    match topics.is_empty() {
        true => Err("The Markdown has no # or ## heading, and so no slide.".into()),
        false => Ok(topics),
    }
}

impl Topic {
    fn new(mut title: Vec<Span>, is_divider: bool) -> Self {
        let whole = words(&title);
        let named = whole
            .strip_suffix('}')
            .and_then(|it| it.rsplit_once("{layout:"));
        if let Some((before, _)) = named {
            let mut left = before.trim_end().len();
            for span in &mut title {
                span.text.truncate(left);
                left -= span.text.len();
            }
        }
        Self {
            title,
            is_divider,
            layout: named.map(|it| it.1.trim().into()),
            ..Self::default()
        }
    }

    /// For messages.
    pub fn name(&self) -> String {
        format!("“{}”", shortened(&words(&self.title), 60))
    }

    fn take(&mut self, block: Block) -> Result<(), String> {
        match block {
            Block::Heading(_, spans) => self.write(bold(&spans), 0, Role::Heading),
            Block::Paragraph(place, spans) => return self.paragraph(place, spans),
            Block::Code(_, text, fence) => {
                let fence = fence.to_lowercase();
                match fence.split_whitespace().collect::<Vec<_>>()[..] {
                    ["notes" | "note"] => self.notes.extend(text.lines().map(Into::into)),
                    ["chart", ref kind @ ..] => self.show(Visual::Chart(Graph::parse(kind, &text)?)),
                    ["mermaid"] => return Err("A Mermaid diagram cannot be drawn. Use a ```chart block, a table or a picture.".into()),
                    _ => self.code(&text),
                }
            }
            Block::Table(alignments, mut rows) => {
                (rows.iter_mut().take(1).flatten()).for_each(|cell| *cell = bold(cell));
                self.items.push(Item::Table(Table { alignments, rows }));
            }
            Block::Picture(index, words) => self.show(Visual::Picture(index, words)),
            Block::Rule => {}
        }
        Ok(())
    }

    fn paragraph(&mut self, place: Place, mut spans: Vec<Span>) -> Result<(), String> {
        // What is meant for the speaker must not end up before the audience.
        let text = words(&spans);
        if let Some(comment) =
            (text.trim().strip_prefix("<!--")).and_then(|it| it.strip_suffix("-->"))
        {
            self.notes.extend(comment.trim().lines().map(Into::into));
            return Ok(());
        }
        let is_aside = |line: &str| {
            let line = line.trim_start_matches(['[', ' ']).replace(['\'', '’'], "");
            let starts = [
                "::: notes",
                ":::notes",
                "speaker notes:",
                "speakers notes:",
                "speakers notes]",
            ];
            starts.iter().any(|it| line.starts_with(it))
        };
        if text.to_lowercase().lines().any(is_aside) {
            return Err(NOTES.into());
        }
        spans
            .iter_mut()
            .for_each(|it| it.is_italic |= place.is_quoted);
        let role = match place.marker {
            Some(Marker::Bullet) => Role::Bullet,
            // A slide counts from 1 to 32,767.
            Some(Marker::Number {
                number: number @ 1..32_768,
                ..
            }) => Role::Number(number),
            Some(Marker::Number { number, .. }) => {
                spans.insert(0, Span::plain(format!("{number}. ")));
                Role::Plain
            }
            None if place.depth > 0 || place.is_quoted => Role::Indented,
            None => Role::Plain,
        };
        self.write(spans, place.depth.saturating_sub(1), role);
        Ok(())
    }

    fn code(&mut self, text: &str) {
        for (at, line) in text.lines().enumerate() {
            let span = Span {
                is_code: true,
                ..Span::plain(line.into())
            };
            self.write(
                vec![span],
                0,
                if at == 0 { Role::Plain } else { Role::Close },
            );
        }
    }

    fn write(&mut self, spans: Vec<Span>, level: usize, role: Role) {
        let paragraph = Paragraph { spans, level, role };
        match self.items.last_mut() {
            Some(Item::Text(text)) => text.push(paragraph),
            _ => self.items.push(Item::Text(vec![paragraph])),
        }
    }

    fn show(&mut self, visual: Visual) {
        let is_picture = |it: &Visual| matches!(it, Visual::Picture(..));
        match self.items.last_mut() {
            Some(Item::Visuals(row))
                if row.len() < 2
                    || row.len() < 3 && row.iter().chain([&visual]).all(is_picture) =>
            {
                row.push(visual)
            }
            _ => self.items.push(Item::Visuals(vec![visual])),
        }
    }
}
