//! A draft's blocks as Word's XML.

use pulldown_cmark::Alignment;
use unicode_bidi::{Direction, get_base_direction};

use super::{escaped, parts::BULLETS, twips};
use crate::notation;
use crate::write::{
    Draft, Figure, INDENT, Paper, SHADE, TABLE_SIZE, column_widths,
    draft::{Block, Marker, Place, Row, Span, bold, words},
};

#[derive(Default)]
pub(super) struct Body {
    pub xml: String,
    pub links: Vec<String>,
    /// Each numbered list's id and first number.
    pub numbered: Vec<(usize, u64)>,
}

/// A paragraph's properties, in the order that the format demands.
#[derive(Default)]
struct Look {
    style: &'static str,
    flow: String,
    spacing: &'static str,
    placing: String,
}

impl Body {
    pub fn of(draft: &Draft, figures: &[Figure], paper: Paper) -> Self {
        const HEADINGS: [&str; 6] = [
            "Heading1", "Heading2", "Heading3", "Heading4", "Heading5", "Heading6",
        ];
        let (mut body, mut is_close) = (Self::default(), false);
        let styled = |style| Look {
            style,
            ..Look::default()
        };
        for (at, block) in draft.blocks.iter().enumerate() {
            // Neither a table nor a list leaves room below itself.
            let spacing = if is_close {
                r#"<w:spacing w:before="200"/>"#
            } else {
                ""
            };
            match block {
                Block::Heading(level, spans) => body.paragraph(styled(HEADINGS[*level]), spans),
                Block::Paragraph(place, spans) => {
                    let (style, spacing) = match place {
                        Place {
                            is_quoted: true, ..
                        } => ("Quote", spacing),
                        Place { depth: 0, .. } => ("Normal", spacing),
                        _ if matches!(draft.blocks.get(at + 1), Some(Block::Table(..))) => {
                            ("ListParagraph", r#"<w:spacing w:after="200"/>"#)
                        }
                        _ => ("ListParagraph", ""),
                    };
                    let look = Look {
                        style,
                        spacing,
                        ..body.placed(*place)
                    };
                    body.paragraph(look, spans);
                }
                Block::Code(place, text, _) => {
                    let look = Look {
                        style: "Code",
                        spacing,
                        ..body.placed(*place)
                    };
                    body.paragraph(look, &[Span::plain(text.clone())]);
                }
                Block::Table(alignments, rows) => {
                    if body.xml.ends_with("</w:tbl>") {
                        body.xml += "<w:p/>";
                    }
                    body.table(alignments, rows, paper);
                }
                Block::Picture(at, words) => body.picture(*at, words, figures[*at].size(paper)),
                Block::Rule => body.paragraph(styled("Rule"), &[]),
            }
            is_close = matches!(
                block,
                Block::Table(..) | Block::Paragraph(Place { depth: 1.., .. }, _)
            );
        }
        if body.xml.ends_with("</w:tbl>") {
            body.xml += "<w:p/>";
        }
        body
    }

    fn placed(&mut self, Place { depth, marker, .. }: Place) -> Look {
        let list = match marker {
            None if depth == 0 => return Look::default(),
            None => {
                let placing = format!(r#"<w:ind w:left="{}"/>"#, twips(INDENT * depth as f32));
                return Look {
                    placing,
                    ..Look::default()
                };
            }
            Some(Marker::Bullet) => BULLETS,
            Some(Marker::Number { list, number }) => {
                if self.numbered.iter().all(|(id, _)| *id != BULLETS + list) {
                    self.numbered.push((BULLETS + list, number));
                }
                BULLETS + list
            }
        };
        let flow = format!(
            r#"<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="{list}"/></w:numPr>"#,
            depth - 1
        );
        Look {
            flow,
            ..Look::default()
        }
    }

    fn paragraph(&mut self, look: Look, spans: &[Span]) {
        let (style, flow, spacing, placing) = (look.style, look.flow, look.spacing, look.placing);
        let is_backward = |text: &str| get_base_direction(text) == Direction::Rtl;
        let on = |is: bool, tag: &'static str| if is { tag } else { "" };
        let direction = on(is_backward(&words(spans)), "<w:bidi/>");
        self.xml += &format!(
            r#"<w:p><w:pPr><w:pStyle w:val="{style}"/>{flow}{direction}{spacing}{placing}</w:pPr>"#
        );
        for span in spans {
            let letters = [
                on(span.link.is_some(), r#"<w:rStyle w:val="Hyperlink"/>"#),
                on(
                    span.is_code && span.link.is_none(),
                    r#"<w:rStyle w:val="InlineCode"/>"#,
                ),
                on(span.is_bold, "<w:b/><w:bCs/>"),
                on(span.is_italic, "<w:i/><w:iCs/>"),
                on(span.is_struck, "<w:strike/>"),
                on(span.is_underlined, r#"<w:u w:val="single"/>"#),
                match span.place {
                    notation::Place::OnLine => "",
                    notation::Place::Raised => r#"<w:vertAlign w:val="superscript"/>"#,
                    notation::Place::Lowered => r#"<w:vertAlign w:val="subscript"/>"#,
                },
                on(is_backward(&span.text), "<w:rtl/>"),
            ];
            let line = |line| format!(r#"<w:t xml:space="preserve">{}</w:t>"#, escaped(line));
            let lines: Vec<String> = span.text.split('\n').map(line).collect();
            let run = format!(
                "<w:r><w:rPr>{}</w:rPr>{}</w:r>",
                letters.concat(),
                lines.join("<w:br/>")
            );
            self.xml += &match &span.link {
                Some(_) => format!(
                    r#"<w:hyperlink r:id="link{}">{run}</w:hyperlink>"#,
                    self.links.len()
                ),
                None => run,
            };
            self.links.extend(span.link.clone());
        }
        self.xml += "</w:p>";
    }

    fn table(&mut self, alignments: &[Alignment], rows: &[Row], paper: Paper) {
        let width = |text: &str| text.chars().count() as f32 * TABLE_SIZE * 0.62 + 12.0;
        let need = |at: usize| {
            let cells = rows
                .iter()
                .filter_map(|row| row.get(at))
                .map(|cell| words(cell));
            cells.fold((20.0f32, 20.0f32), |(least, most), text| {
                (
                    text.split_whitespace().map(width).fold(least, f32::max),
                    most.max(width(&text)),
                )
            })
        };
        let needs: Vec<(f32, f32)> = (0..alignments.len()).map(need).collect();
        let widths = column_widths(&needs, paper.text_width());
        let grid: String = widths
            .iter()
            .map(|it| format!(r#"<w:gridCol w:w="{}"/>"#, twips(*it)))
            .collect();
        self.xml += &format!(
            r#"<w:tbl><w:tblPr><w:tblStyle w:val="Table"/><w:tblW w:w="{}" w:type="dxa"/><w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>"#,
            twips(widths.iter().sum())
        );
        for (number, row) in rows.iter().enumerate() {
            let is_header = number == 0;
            let (repeat, flow, shade) = match is_header {
                true => (
                    "<w:tblHeader/>",
                    "<w:keepNext/>",
                    format!(r#"<w:shd w:val="clear" w:color="auto" w:fill="{SHADE:06X}"/>"#),
                ),
                false => ("", "", String::new()),
            };
            // A row that may be taller than a page must be free to break.
            let is_short = row.iter().all(|cell| words(cell).len() < 400);
            let whole = if is_short { "<w:cantSplit/>" } else { "" };
            self.xml += &format!("<w:tr><w:trPr>{whole}{repeat}</w:trPr>");
            for ((cell, width), alignment) in row.iter().zip(&widths).zip(alignments) {
                self.xml += &format!(
                    r#"<w:tc><w:tcPr><w:tcW w:w="{}" w:type="dxa"/>{shade}</w:tcPr>"#,
                    twips(*width)
                );
                let placing = match alignment {
                    Alignment::Right => r#"<w:jc w:val="right"/>"#,
                    Alignment::Center => r#"<w:jc w:val="center"/>"#,
                    _ => "",
                };

                let look = Look {
                    style: "TableText",
                    flow: flow.into(),
                    spacing: "",
                    placing: placing.into(),
                };
                self.paragraph(look, &if is_header { bold(cell) } else { cell.clone() });
                self.xml += "</w:tc>";
            }
            self.xml += "</w:tr>";
        }
        self.xml += "</w:tbl>";
    }

    fn picture(&mut self, at: usize, words: &str, (width, height): (f32, f32)) {
        let size = format!(
            r#"cx="{}" cy="{}""#,
            (width * 12_700.0) as u64,
            (height * 12_700.0) as u64
        );
        let names = format!(
            r#"id="{0}" name="Picture {0}" descr="{1}""#,
            at + 1,
            escaped(words)
        );
        self.xml += &format!(
            r#"<w:p><w:pPr><w:spacing w:before="160"/><w:jc w:val="center"/></w:pPr><w:r><w:drawing><wp:inline><wp:extent {size}/><wp:docPr {names}/>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic><pic:nvPicPr><pic:cNvPr {names}/><pic:cNvPicPr/></pic:nvPicPr>
<pic:blipFill><a:blip r:embed="picture{at}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>
<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr>
</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r></w:p>"#
        );
    }
}
