//! The XML of a new slide, and the parts that it refers to.

use deskhand_documents::{
    notation::Place,
    write::{
        Figure,
        draft::{Alignment, Span, words},
    },
};

use super::{
    compose::Page,
    flow::{CELL_MARGINS, Content, Grid, Placed},
    frame::{Area, EMU, Frame},
    graph::Graph,
    layouts::{Holder, Master, Purpose},
    outline::{Paragraph, Role, Visual},
    ruler::CODE_FONT,
};
use crate::{
    Result, chart,
    package::{DECLARATION, Package},
    patch::escaped,
};

const DRAWING: &str = "http://schemas.openxmlformats.org/drawingml/2006";
pub(super) const TYPE: &str = "application/vnd.openxmlformats-officedocument.presentationml";
pub(super) const RECTANGLE: &str = r#"<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>"#;
pub(super) const SAME_COLOURS: &str = "<p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr>";
/// The one that PowerPoint gives a new table, and knows without a definition.
pub(super) const USUAL_TABLE_STYLE: &str = "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}";
/// Points for a pixel. A picture that is enlarged further is a blur.
const LARGEST_PIXEL: f32 = 2.0;

pub(super) fn part(root: &str, attributes: &str, content: &str) -> String {
    format!(
        r#"{DECLARATION}<p:{root} xmlns:a="{DRAWING}/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"{attributes}>{content}</p:{root}>"#
    )
}

pub(super) fn tree(shapes: &str) -> String {
    format!(
        r#"<p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>{shapes}</p:spTree>"#
    )
}

/// `mark` has the attributes of the placeholder, and `text` is all of its text body.
pub(super) fn holding(id: usize, name: &str, mark: &str, properties: &str, text: &str) -> String {
    let text = if text.is_empty() {
        String::new()
    } else {
        format!("<p:txBody>{text}</p:txBody>")
    };
    format!(
        r#"<p:sp><p:nvSpPr><p:cNvPr id="{id}" name="{name} {id}"/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph {mark}/></p:nvPr></p:nvSpPr><p:spPr>{properties}</p:spPr>{text}</p:sp>"#
    )
}

pub(super) fn emu(points: f32) -> i64 {
    (points * EMU).round() as i64
}

pub(super) fn transform(prefix: &str, area: Area) -> String {
    let [x, y, width, height] =
        [area.x, area.y, area.width.max(0.0), area.height.max(0.0)].map(emu);
    format!(
        r#"<{prefix}:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></{prefix}:xfrm>"#
    )
}

pub(super) fn slide_number(shown: &str) -> String {
    format!(
        r#"<a:p><a:fld id="{{7D1E5C42-3B8A-4F60-9C21-5A0E6D4B7F13}}" type="slidenum"><a:rPr/><a:t>{shown}</a:t></a:fld></a:p>"#
    )
}

pub(super) fn plain_paragraph(text: &str) -> String {
    format!("<a:p><a:r><a:t>{}</a:t></a:r></a:p>", escaped(text))
}

pub(super) fn shrinking(prefix: &str, scale: f32) -> String {
    match (scale * 100.0).round() {
        100.0 => format!("<{prefix}normAutofit/>"),
        percent => format!(r#"<{prefix}normAutofit fontScale="{percent}000"/>"#),
    }
}

/// What all the new slides of a call share.
pub(super) struct Stock<'a> {
    /// Each with its part, once it has one.
    pub figures: Vec<(&'a Figure, Option<String>)>,
    pub table_style: String,
    pub is_numbered: bool,
    /// Absent if the layout decides.
    pub footer: Option<String>,
    /// The slide's height over the usual one.
    pub zoom: f32,
}

pub(super) struct Sheet<'s, 'p, 'f> {
    package: &'s mut Package<'p>,
    stock: &'s mut Stock<'f>,
    part: String,
    id: usize,
}

/// Gives the slide's part.
pub(super) fn write(
    page: &Page,
    number: usize,
    package: &mut Package,
    stock: &mut Stock,
) -> Result<String> {
    let name = package.add("ppt/slides/slide#.xml", &format!("{TYPE}.slide+xml"), "")?;
    package.relate(&name, "slideLayout", &page.layout.part)?;
    let mut sheet = Sheet {
        package,
        stock,
        part: name,
        id: 1,
    };
    let mut shapes = sheet.title(page)?;
    for (at, placed) in page.placed.iter().enumerate() {
        // A placeholder is filled once, and by a text if there is one.
        let rivals = page
            .placed
            .iter()
            .enumerate()
            .filter(|it| std::ptr::eq(it.1.holder, placed.holder));
        let is_text = |it: &Placed| matches!(it.content, Content::Text(..));
        let is_first = rivals
            .min_by_key(|it| !is_text(it.1))
            .is_some_and(|it| it.0 == at);
        let kind = &placed.holder.kind;
        let fills = is_first && (kind == "obj" || is_text(placed) && !kind.is_empty());
        shapes += &sheet.shape(page, placed, fills.then(|| mark(placed.holder)))?;
    }
    if page.purpose != Purpose::Cover {
        shapes += &sheet.footers(page, number);
    }
    let content = format!("<p:cSld>{}</p:cSld>{SAME_COLOURS}", tree(&shapes));
    sheet.package.put(&sheet.part, part("sld", "", &content));
    Ok(sheet.part)
}

fn mark(holder: &Holder) -> String {
    let kind = (holder.kind != "obj").then(|| format!("type=\"{}\"", escaped(&holder.kind)));
    let index = holder
        .index
        .as_ref()
        .map(|it| format!("idx=\"{}\"", escaped(it)));
    Vec::from_iter(kind.into_iter().chain(index)).join(" ")
}

fn body_properties(frame: &Frame, scale: f32) -> String {
    let wrap = if frame.wraps { "" } else { " wrap=\"square\"" };
    format!(
        "<a:bodyPr{wrap}>{}</a:bodyPr><a:lstStyle/>",
        shrinking("a:", scale)
    )
}

impl Sheet<'_, '_, '_> {
    fn next_id(&mut self) -> usize {
        self.id += 1;
        self.id
    }

    fn title(&mut self, page: &Page) -> Result<String> {
        let Some(holder) = page
            .layout
            .holder("title")
            .filter(|_| !words(&page.title).is_empty())
        else {
            return Ok(String::new());
        };
        let (direction, runs) = (direction(&page.title), self.runs(&page.title, "", "")?);
        let text = format!(
            "{}<a:p><a:pPr{direction}/>{runs}</a:p>",
            body_properties(&holder.frame, page.title_scale)
        );
        Ok(holding(self.next_id(), "Title", &mark(holder), "", &text))
    }

    fn footers(&mut self, page: &Page, number: usize) -> String {
        let mut shapes = Vec::new();
        if let Some(holder) = page.layout.holder("ftr") {
            let own = page.layout.master.shows_footer.then_some(&holder.text);
            let text = self
                .stock
                .footer
                .as_ref()
                .or(own)
                .filter(|it| !it.is_empty());
            shapes.extend(text.map(|it| ("Footer", holder, plain_paragraph(it))));
        }
        let holder = page
            .layout
            .holder("sldNum")
            .filter(|_| self.stock.is_numbered);
        shapes.extend(holder.map(|it| ("Slide Number", it, slide_number(&number.to_string()))));
        let shape = |(name, holder, text)| {
            holding(
                self.next_id(),
                name,
                &mark(holder),
                "",
                &format!("<a:bodyPr/>{text}"),
            )
        };
        shapes.into_iter().map(shape).collect()
    }

    fn shape(&mut self, page: &Page, placed: &Placed, mark: Option<String>) -> Result<String> {
        let (id, area, frame) = (self.next_id(), placed.area, &placed.holder.frame);
        let role = mark.as_ref().map_or("<p:nvPr/>".into(), |it| {
            format!("<p:nvPr><p:ph {it}/></p:nvPr>")
        });
        let graphic = |name: &str, about: &str, kind: &str, content: String| {
            format!(
                r#"<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="{id}" name="{name} {id}" descr="{}"/><p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr>{role}</p:nvGraphicFramePr>{}<a:graphic><a:graphicData uri="{DRAWING}/{kind}">{content}</a:graphicData></a:graphic></p:graphicFrame>"#,
                escaped(about),
                transform("p", area)
            )
        };
        Ok(match &placed.content {
            Content::Text(text, scale) => {
                let text = self.paragraphs(text, frame)?;
                match &mark {
                    Some(mark) => {
                        // LibreOffice saves placeholders without an index, so the mark may not tell which is meant.
                        let place = if area == frame.area && placed.holder.index.is_some() {
                            String::new()
                        } else {
                            transform("a", area)
                        };
                        holding(
                            id,
                            "Text",
                            mark,
                            &place,
                            &(body_properties(frame, *scale) + &text),
                        )
                    }
                    None => text_box(id, area, frame, *scale, &text),
                }
            }
            Content::Table(grid) => {
                graphic("Table", "", "table", self.table(grid, &page.layout.master)?)
            }
            Content::Visual(Visual::Chart(graph)) => {
                graphic("Chart", &graph.title, "chart", self.chart(graph, area)?)
            }
            Content::Visual(Visual::Picture(index, about)) => {
                let (relation, mut area) = self.picture(*index, area)?;
                if page.placed.iter().any(|it| {
                    matches!(it.content, Content::Text(..))
                        && it.area.x != placed.area.x
                        && it.area.y == placed.area.y
                }) {
                    // Level with the text beside it.
                    area.y = placed.area.y;
                }
                format!(
                    r#"<p:pic><p:nvPicPr><p:cNvPr id="{id}" name="Picture {id}" descr="{}"/><p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr>{role}</p:nvPicPr><p:blipFill><a:blip r:embed="{relation}"/><a:stretch><a:fillRect/></a:stretch></p:blipFill><p:spPr>{}{RECTANGLE}</p:spPr></p:pic>"#,
                    escaped(about),
                    transform("a", area)
                )
            }
        })
    }

    fn paragraphs(&mut self, text: &[Paragraph], frame: &Frame) -> Result<String> {
        // By level: the number that an unbroken list started at, and the one that it has come to.
        let (mut xml, mut lists) = (String::new(), [None::<(u64, u64)>; 9]);
        let has_leftward = text.iter().any(|it| !direction(&it.spans).is_empty());
        for paragraph in text {
            let level = paragraph.level.min(8);
            let (inherited, look, list) =
                (&frame.levels[level], frame.look(paragraph), lists[level]);
            lists[level..].fill(None);
            let marker = match paragraph.role {
                Role::Bullet if inherited.has_bullet => String::new(),
                Role::Bullet => r#"<a:buFont typeface="Arial"/><a:buChar char="•"/>"#.into(),
                Role::Number(number) => {
                    let start = list
                        .filter(|it| it.1 + 1 == number)
                        .map_or(number, |it| it.0);
                    lists[level] = Some((start, number));
                    format!(
                        r#"<a:buSzTx/><a:buFont typeface="+mn-lt"/><a:buAutoNum type="arabicPeriod" startAt="{start}"/>"#
                    )
                }
                Role::Close => r#"<a:spcBef><a:spcPts val="0"/></a:spcBef><a:buNone/>"#.into(),
                _ => "<a:buNone/>".into(),
            };
            let mut attributes = match direction(&paragraph.spans) {
                // LibreOffice would keep the direction of the paragraph before.
                "" if has_leftward => r#" rtl="0""#.to_owned(),
                own => own.to_owned(),
            };
            if (look.margin, look.indent) != (inherited.margin, inherited.indent) {
                attributes += &format!(
                    r#" marL="{}" indent="{}""#,
                    emu(look.margin),
                    emu(look.indent)
                );
            }
            let runs = self.runs(&paragraph.spans, "", "")?;
            xml +=
                &format!(r#"<a:p><a:pPr lvl="{level}"{attributes}>{marker}</a:pPr>{runs}</a:p>"#);
        }
        Ok(xml)
    }

    /// `size` is an attribute and `ink` a fill, or nothing.
    fn runs(&mut self, spans: &[Span], size: &str, ink: &str) -> Result<String> {
        let mut xml = String::new();
        for span in spans {
            let switches = [
                (span.is_bold, r#" b="1""#),
                (span.is_italic, r#" i="1""#),
                (span.is_underlined, r#" u="sng""#),
                (span.is_struck, r#" strike="sngStrike""#),
                (span.place == Place::Raised, r#" baseline="30000""#),
                (span.place == Place::Lowered, r#" baseline="-25000""#),
            ];
            let look: String = switches.iter().filter(|it| it.0).map(|it| it.1).collect();
            let mut inner = String::from_iter(
                span.is_code
                    .then(|| format!(r#"<a:latin typeface="{CODE_FONT}"/>"#)),
            );
            if let Some(address) = &span.link {
                let id =
                    self.package
                        .relate(&self.part, "hyperlink", &address.replace(' ', "%20"))?;
                inner += &format!(r#"<a:hlinkClick r:id="{id}"/>"#);
            }
            for (at, line) in span.text.split('\n').enumerate() {
                xml.extend((at > 0).then(|| format!("<a:br><a:rPr{size}/></a:br>")));
                if !line.is_empty() {
                    xml += &format!(
                        "<a:r><a:rPr{size}{look}>{ink}{inner}</a:rPr><a:t>{}</a:t></a:r>",
                        escaped(line)
                    );
                }
            }
        }
        Ok(xml)
    }

    fn table(&mut self, grid: &Grid, master: &Master) -> Result<String> {
        let columns: String = (grid.widths.iter())
            .map(|it| format!(r#"<a:gridCol w="{}"/>"#, emu(*it)))
            .collect();
        let mut xml = format!(
            r#"<a:tbl><a:tblPr firstRow="1" bandRow="1"><a:tableStyleId>{}</a:tableStyleId></a:tblPr><a:tblGrid>{columns}</a:tblGrid>"#,
            escaped(&self.stock.table_style)
        );
        let size = format!(r#" sz="{}""#, grid.size.max(1.0) * 100.0);
        let (side, top) = (
            emu(CELL_MARGINS.0 * grid.size),
            emu(CELL_MARGINS.1 * grid.size),
        );
        // The usual style has white letters on the first accent, however pale that is.
        let is_pale = master.is_pale && self.stock.table_style == USUAL_TABLE_STYLE;
        let mut ink = if is_pale {
            r#"<a:solidFill><a:schemeClr val="dk1"/></a:solidFill>"#
        } else {
            ""
        };
        for (row, height) in &grid.rows {
            xml += &format!(r#"<a:tr h="{}">"#, emu(*height));
            for (at, alignment) in grid.table.alignments.iter().enumerate() {
                let cell = row.get(at).map_or(&[][..], |it| it);
                let alignment = match alignment {
                    Alignment::Right => r#" algn="r""#,
                    Alignment::Center => r#" algn="ctr""#,
                    _ => direction(cell),
                };
                let runs = self.runs(cell, &size, ink)?;
                xml += &format!(
                    r#"<a:tc><a:txBody><a:bodyPr/><a:p><a:pPr{alignment}/>{runs}<a:endParaRPr{size}/></a:p></a:txBody><a:tcPr marL="{side}" marR="{side}" marT="{top}" marB="{top}" anchor="ctr"/></a:tc>"#
                );
            }
            xml += "</a:tr>";
            ink = "";
        }
        Ok(xml + "</a:tbl>")
    }

    fn chart(&mut self, graph: &Graph, area: Area) -> Result<String> {
        let kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
        let workbook = self.package.add(
            "ppt/embeddings/Microsoft_Excel_Sheet#.xlsx",
            kind,
            graph.workbook()?,
        )?;
        let part = self
            .package
            .add("ppt/charts/chart#.xml", chart::CONTENT_TYPE, "")?;
        let values = self.package.relate(&part, "package", &workbook)?;
        let is_crowded = area.width < 500.0 * self.stock.zoom || graph.labels() > 12;
        let size = if is_crowded { 12.0 } else { 14.0 } * self.stock.zoom;
        self.package.put(
            &part,
            graph.chart(size.round().max(1.0) as u32).xml(Some(&values)),
        );
        let id = self.package.relate(&self.part, "chart", &part)?;
        Ok(format!(
            r#"<c:chart xmlns:c="{DRAWING}/chart" r:id="{id}"/>"#
        ))
    }

    /// The id of its relation, and its place in the middle of `room`.
    fn picture(&mut self, index: usize, room: Area) -> Result<(String, Area)> {
        let (figure, part) = &mut self.stock.figures[index];
        let kind = if figure.is_jpeg { "jpeg" } else { "png" };
        let part = match part {
            Some(part) => part,
            None => part.insert(self.package.add(
                &format!("ppt/media/image#.{kind}"),
                &format!("image/{kind}"),
                &figure.bytes[..],
            )?),
        };
        let (width, height) = (figure.pixels.0 as f32, figure.pixels.1 as f32);
        let scale = (room.width / width)
            .min(room.height / height)
            .min(LARGEST_PIXEL);
        let (width, height) = (width * scale, height * scale);
        let (x, y) = (
            room.x + (room.width - width) / 2.0,
            room.y + (room.height - height) / 2.0,
        );
        Ok((
            self.package.relate(&self.part, "image", part)?,
            Area {
                x,
                y,
                width,
                height,
            },
        ))
    }
}

/// For a text whose first letter is of a script that runs from the right.
fn direction(spans: &[Span]) -> &'static str {
    match spans
        .iter()
        .flat_map(|it| it.text.chars())
        .find(|it| it.is_alphabetic())
    {
        Some('\u{590}'..='\u{8FF}') => r#" algn="r" rtl="1""#,
        _ => "",
    }
}

/// It inherits nothing from the layout, so it carries the placeholder's look itself.
fn text_box(id: usize, area: Area, frame: &Frame, scale: f32, text: &str) -> String {
    let levels = frame.levels.iter().zip(1..).map(|(it, number)| {
        let size = it.size * scale;
        let spacing = [("lnSpc", it.line), ("spcBef", it.before), ("spcAft", it.after)]
            .map(|(tag, space)| format!(r#"<a:{tag}><a:spcPts val="{}"/></a:{tag}>"#, (space.points(size) * 100.0).round()));
        let bullet = match it.bullet[3].is_empty() {
            true => r#"<a:buFont typeface="Arial"/><a:buChar char="•"/>"#.into(),
            false => it.bullet.concat(),
        };
        format!(
            r#"<a:lvl{number}pPr marL="{}" indent="{}">{}{bullet}<a:defRPr sz="{}" b="{}">{}</a:defRPr></a:lvl{number}pPr>"#,
            emu(it.margin),
            emu(it.indent),
            spacing.concat(),
            (size * 100.0).round().max(100.0),
            u8::from(it.face.is_bold),
            it.letters.concat()
        )
    });
    let [left, top, right, bottom] = frame.insets.map(emu);
    format!(
        r#"<p:sp><p:nvSpPr><p:cNvPr id="{id}" name="Text {id}"/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr><p:spPr>{}{RECTANGLE}</p:spPr><p:txBody><a:bodyPr wrap="square" lIns="{left}" tIns="{top}" rIns="{right}" bIns="{bottom}"><a:normAutofit/></a:bodyPr><a:lstStyle>{}</a:lstStyle>{text}</p:txBody></p:sp>"#,
        transform("a", area),
        String::from_iter(levels)
    )
}
