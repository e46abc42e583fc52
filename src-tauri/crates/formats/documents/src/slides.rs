//! A PowerPoint presentation, slide by slide, with its speaker's notes and comments.

use std::collections::{HashMap, HashSet};

use roxmltree::Node;

use crate::{
    Pages, Slide, Slides,
    child::Failure,
    drawing::{Related, relation},
    nodes::{all, at, attribute, child, children, elements, name, number, shallow, words},
    notation::{self, Look, Mark, Place, Runs},
    package::{Package, Relation, xml},
    prose::{Blocks, Grid, Placed, Prose, arranged, equation, numbering::spelled, symbols},
};

pub(crate) fn read(bytes: &[u8], pages: &Pages, prose: &mut Prose) -> Result<Slides, Failure> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let relations = package.relations(&main)?;
    let presentation = package.required(&main)?;
    let part_of = |slide| {
        let id = relation(slide, "id")?;
        Some(relations.iter().find(|it| it.id == id)?.target.as_str())
    };
    let presentation = xml(&presentation)?;
    let list = child(presentation.root_element(), "sldIdLst");
    let parts: Vec<&str> = list
        .iter()
        .flat_map(|it| elements(*it))
        .filter_map(part_of)
        .collect();
    let mut deck = Deck {
        authors: authors(&mut package, &relations)?,
        backgrounds: HashSet::new(),
        size: ["cx", "cy"].map(|key| {
            child(presentation.root_element(), "sldSz")
                .and_then(|it| number(it, key))
                .map_or(f64::MAX, |it| it as f64)
        }),
        package,
        prose,
    };
    let slide = |number: usize| {
        let text = deck.slide(parts[number - 1])?;
        Ok(Slide { number, text })
    };
    let slides = pages.numbers(parts.len(), "slide")?.into_iter().map(slide);
    Ok(Slides {
        count: parts.len(),
        slides: slides.collect::<Result<_, Failure>>()?,
        rest: prose.whole(String::new()),
    })
}

struct Deck<'a> {
    package: Package<'a>,
    prose: &'a mut Prose,
    /// By id.
    authors: HashMap<String, String>,
    /// The layouts and masters that were read.
    backgrounds: HashSet<String>,
    /// Of a slide.
    size: [f64; 2],
}

fn authors(
    package: &mut Package,
    relations: &[Relation],
) -> Result<HashMap<String, String>, Failure> {
    let mut authors = HashMap::new();
    for part in relations
        .iter()
        .filter(|it| it.kind.to_lowercase().ends_with("authors"))
    {
        let text = package.required(&part.target)?;
        let author = |it| Some((attribute(it, "id")?.into(), attribute(it, "name")?.into()));
        authors.extend(xml(&text)?.descendants().filter_map(author));
    }
    Ok(authors)
}

impl Deck<'_> {
    fn slide(&mut self, part: &str) -> Result<String, Failure> {
        let mut blocks = Blocks::default();
        let (text, root_says) = self.shapes(part, |_| true)?;
        if !root_says.is_shown {
            blocks.push("[It is hidden in the show.]");
        }
        blocks.push(&text);
        let mut related = self.package.relations(part)?;
        related.sort_by_key(|it| it.kind != "notesSlide");
        for Relation { kind, target, .. } in related {
            match kind.as_str() {
                "notesSlide" => {
                    let is_note = |role: Option<&str>| matches!(role, None | Some("body"));
                    let (notes, _) = self.shapes(&target, is_note)?;
                    if !notes.is_empty() {
                        blocks.push(&format!("[Speaker's notes]\n{notes}"));
                    }
                }
                "comments" => blocks.push(&self.comments(&target)?),
                "slideLayout" if root_says.shows_background => self.background(&target)?,
                _ => {}
            }
        }
        Ok(blocks.text)
    }

    /// What a layout or a master puts on each of its slides, such as "Confidential".
    fn background(&mut self, part: &str) -> Result<(), Failure> {
        if !self.backgrounds.insert(part.into()) {
            return Ok(());
        }
        let (text, root_says) = self.shapes(part, |role| role.is_none())?;
        self.prose.close_with("On the slides' background", &text);
        let master = self
            .package
            .relations(part)?
            .into_iter()
            .find(|it| it.kind == "slideMaster");
        match master.filter(|_| root_says.shows_background) {
            Some(master) => self.background(&master.target),
            None => Ok(()),
        }
    }

    /// `is_wanted` judges a shape by the placeholder that it fills, if it fills one.
    fn shapes(
        &mut self,
        part: &str,
        is_wanted: fn(Option<&str>) -> bool,
    ) -> Result<(String, Switches), Failure> {
        let text = self.package.required(part)?;
        let document = shallow(&text)?;
        let root = document.root_element();
        let mut reader = Shapes {
            related: Related::of(&mut self.package, part)?,
            prose: self.prose,
            is_wanted,
            is_slide: name(root) == "sld",
            size: self.size,
        };
        let text = at(root, &["cSld", "spTree"]).map(|tree| reader.group(tree));
        let is_on = |key| !matches!(attribute(root, key), Some("0" | "false"));
        let switches = Switches {
            is_shown: is_on("show"),
            shows_background: is_on("showMasterSp"),
        };
        Ok((text.unwrap_or_default(), switches))
    }

    fn comments(&mut self, part: &str) -> Result<String, Failure> {
        let text = self.package.required(part)?;
        let comment = |node: Node| {
            let author = self.authors.get(attribute(node, "authorId")?);
            let text = match child(node, "txBody") {
                Some(body) => all(body, "p").map(words).collect::<Vec<_>>().join(" "),
                None => words(child(node, "text")?),
            };
            Some(notation::comment(author.map_or("", String::as_str), &text))
        };
        Ok(xml(&text)?
            .descendants()
            .filter_map(comment)
            .collect::<Vec<_>>()
            .join("\n"))
    }
}

struct Switches {
    is_shown: bool,
    shows_background: bool,
}

/// The kind of placeholder that a shape fills.
fn role<'a>(shape: Node<'a, '_>) -> Option<&'a str> {
    let placeholder = at(elements(shape).next()?, &["nvPr", "ph"])?;
    Some(attribute(placeholder, "type").unwrap_or("body"))
}

/// A placeholder that was never moved has none.
fn frame(shape: Node) -> Option<[[f64; 2]; 2]> {
    let own = elements(shape).find_map(|it| child(it, "xfrm"));
    let given = own.or(child(shape, "xfrm"))?;
    let value = |tag, key| attribute(child(given, tag)?, key)?.parse().ok();
    Some([
        [value("off", "x")?, value("off", "y")?],
        [value("ext", "cx")?, value("ext", "cy")?],
    ])
}

fn is_title(role: Option<&str>) -> bool {
    matches!(role, Some("title" | "ctrTitle"))
}

struct Shapes<'a> {
    prose: &'a mut Prose,
    related: Related,
    is_wanted: fn(Option<&str>) -> bool,
    is_slide: bool,
    size: [f64; 2],
}

impl Shapes<'_> {
    fn group(&mut self, parent: Node) -> String {
        let mut shapes: Vec<Node> = elements(parent).collect();
        shapes.sort_by_key(|it| !is_title(role(*it)));
        let placed = |shape: Node| Placed {
            text: self.shape(shape),
            frame: frame(shape).filter(|_| !is_title(role(shape))),
        };
        arranged(shapes.into_iter().map(placed).collect())
    }

    fn shape(&mut self, node: Node) -> String {
        let (role, about) = (
            role(node),
            elements(node).next().and_then(|it| child(it, "cNvPr")),
        );
        let said = |key| about.and_then(|it| attribute(it, key)).unwrap_or_default();
        if !(self.is_wanted)(role) || role == Some("sldNum") {
            return String::new();
        }
        let text = match name(node) {
            "Fallback" => return String::new(),
            "sp" => {
                let is_picture = at(node, &["spPr", "blipFill"]).is_some();
                let body = child(node, "txBody")
                    .map(|body| self.text(body, role == Some("body") && self.is_slide));
                match body.unwrap_or_default() {
                    text if text.is_empty() && is_picture => {
                        self.prose.marker("Picture", said("descr"))
                    }
                    text if text.is_empty() && self.is_slide => {
                        sign(node).map_or(text, |it| self.prose.marker("Shape", &it))
                    }
                    text => text,
                }
            }
            "graphicFrame" => match all(node, "tbl").next() {
                Some(table) => self.table(table),
                None => {
                    let mut known = node
                        .descendants()
                        .filter_map(|it| self.related.marker(it, said("descr")));
                    known
                        .next()
                        .unwrap_or_else(|| notation::marker("Embedded object", said("descr")))
                }
            },
            _ => match self.related.marker(node, said("descr")) {
                Some(marker) => marker,
                None => return self.group(node),
            },
        };
        let link = about
            .and_then(|it| child(it, "hlinkClick"))
            .and_then(|it| self.address(it));
        match notation::link(&text, link.unwrap_or_default()) {
            _ if text.is_empty() => text,
            text if matches!(said("hidden"), "1" | "true") || self.is_off_the_slide(node) => {
                notation::marker("Hidden text", &text)
            }
            text if is_title(role) => format!("# {}", text.replace('\n', " ")),
            text => text,
        }
    }

    fn is_off_the_slide(&self, shape: Node) -> bool {
        let is_top = shape.parent().is_some_and(|it| name(it) == "spTree");
        let is_off = |[start, size]: [[f64; 2]; 2]| {
            (0..2).any(|way| start[way] >= self.size[way] || start[way] + size[way] < 0.0)
        };
        self.is_slide && is_top && frame(shape).is_some_and(is_off)
    }

    /// Not of a link to another slide.
    fn address(&self, link: Node) -> Option<&str> {
        self.related
            .target(link)
            .filter(|it| !it.starts_with("ppt/"))
    }

    fn text(&mut self, body: Node, has_bullets: bool) -> String {
        let (mut lines, mut counts) = (Vec::new(), [0; 9]);
        for paragraph in children(body, "p") {
            let mut line = Runs::default();
            self.runs(paragraph, &mut line);
            let text = self.prose.text(line);
            if text.trim().is_empty() {
                continue;
            }
            let about = child(paragraph, "pPr");
            let depth = about.and_then(|it| number(it, "lvl")).unwrap_or(0).min(8);
            let given = |tag| about.and_then(|it| child(it, tag));
            let count = counts[depth] + 1;
            counts[depth..].fill(0);
            let label = if let Some(numbered) = given("buAutoNum") {
                counts[depth] = count;
                let count = number(numbered, "startAt")
                    .unwrap_or(1)
                    .saturating_add(count - 1);
                Some(label(
                    attribute(numbered, "type").unwrap_or_default(),
                    count,
                ))
            } else if let Some(sign) = given("buChar") {
                let font = given("buFont").and_then(|it| attribute(it, "typeface"));
                Some(symbols::bullet(
                    font.unwrap_or_default(),
                    attribute(sign, "char").unwrap_or_default(),
                ))
            } else {
                (has_bullets && given("buNone").is_none()).then(|| "-".into())
            };
            lines.push(match label.filter(|_| !self.prose.is_bare) {
                Some(label) => format!("{}{label} {}", "   ".repeat(depth), text.trim()),
                None => text.trim().into(),
            });
        }
        lines.join("\n")
    }

    fn runs(&mut self, parent: Node, line: &mut Runs) {
        for node in elements(parent) {
            match name(node) {
                "br" => line.plain("\n"),
                "oMath" | "oMathPara" => line.plain(&equation::text(node)),
                "r" | "fld" => {
                    let about = child(node, "rPr");
                    let given = |tag| about.and_then(|it| child(it, tag));
                    let mut text = child(node, "t").map(words).unwrap_or_default();
                    let font = |tag| {
                        given(tag)
                            .and_then(|it| attribute(it, "typeface"))
                            .filter(|it| symbols::is_symbol_font(it))
                    };
                    // The font for symbols is used only for codes in the private area.
                    let is_private = |it: char| ('\u{F000}'..='\u{F0FF}').contains(&it);
                    if let Some(font) = font("latin") {
                        text = symbols::shown(font, &text);
                    } else if let Some(font) = font("sym") {
                        let shown = |it: char| {
                            if is_private(it) {
                                symbols::shown(font, &it.to_string())
                            } else {
                                it.into()
                            }
                        };
                        text = text.chars().map(shown).collect();
                    }
                    let mut run = Runs::default();
                    run.push(&text, about.map(look).unwrap_or_default());
                    let address = given("hlinkClick").and_then(|it| self.address(it));
                    self.prose.link(line, run, address.unwrap_or_default());
                }
                "Fallback" => {}
                _ => self.runs(node, line),
            }
        }
    }

    fn table(&mut self, table: Node) -> String {
        let mut grid = Grid::default();
        for row in children(table, "tr") {
            grid.row(false);
            for cell in children(row, "tc") {
                let is_on = |key| matches!(attribute(cell, key), Some("1" | "true"));
                if !is_on("hMerge") && !is_on("vMerge") {
                    let text = child(cell, "txBody").map(|body| self.text(body, false));
                    let span = |key| number(cell, key).unwrap_or(1);
                    grid.cell(text.unwrap_or_default(), span("gridSpan"), span("rowSpan"));
                    grid.fill(child(cell, "tcPr").and_then(fill));
                }
            }
        }
        self.prose.table(grid)
    }
}

fn rgb(colour: Node) -> Option<[u8; 3]> {
    notation::rgb(attribute(child(colour, "srgbClr")?, "val")?)
}

/// One of the theme's is the deck's design.
fn fill(properties: Node) -> Option<[u8; 3]> {
    rgb(child(properties, "solidFill")?)
}

/// An arrow or a traffic light, which says something without a word.
fn sign(shape: Node) -> Option<String> {
    let properties = child(shape, "spPr")?;
    let colour = fill(properties).and_then(notation::colour);
    let is_turned =
        child(properties, "xfrm").is_some_and(|it| it.attributes().any(|it| it.value() != "0"));
    let kind = match attribute(child(properties, "prstGeom")?, "prst")? {
        "ellipse" if matches!(colour, Some("red" | "orange" | "yellow" | "green")) => {
            "circle".into()
        }
        kind if is_turned => kind.ends_with("Arrow").then(|| "arrow".into())?,
        kind => format!("{} arrow", kind.strip_suffix("Arrow")?),
    };
    Some(format!("{} {kind}", colour.unwrap_or_default()))
}

fn look(about: Node) -> Look {
    let lift =
        attribute(about, "baseline").and_then(|it| it.trim_end_matches('%').parse::<f64>().ok());
    Look {
        is_struck: attribute(about, "strike").is_some_and(|it| it != "noStrike"),
        place: Place::lifted_by(lift.unwrap_or(0.0)),
        mark: Mark::of(
            child(about, "highlight").and_then(rgb),
            fill(about),
            attribute(about, "u").is_some_and(|it| it != "none"),
        ),
        is_hidden: false,
    }
}

/// `kind` is like "alphaLcParenR".
fn label(kind: &str, count: usize) -> String {
    let formats = [
        ("alphaLc", "lowerLetter"),
        ("alphaUc", "upperLetter"),
        ("romanLc", "lowerRoman"),
        ("romanUc", "upperRoman"),
    ];
    let format = formats.iter().find(|it| kind.starts_with(it.0));
    let count = spelled(count, format.map_or("decimal", |it| it.1));
    match kind {
        _ if kind.ends_with("ParenBoth") => format!("({count})"),
        _ if kind.ends_with("ParenR") => format!("{count})"),
        _ => format!("{count}."),
    }
}
