//! OpenDocument's styles, and the text that they apply to.

use std::{borrow::Cow, collections::HashMap, rc::Rc};

use crate::{
    limits::DATA_NESTING,
    notation::{Look, Place},
    sheets::{
        NumberFormat,
        draft::{Draft, Rich, Style},
        xml::{Element, Node},
    },
};

/// More digits than a number has, and more spaces than anyone means.
const MOST_REPEATS: usize = 64;

#[derive(Default)]
pub(super) struct Styles {
    /// By their families, and then their names.
    all: HashMap<String, HashMap<String, Element>>,
    cells: HashMap<String, Rc<Style>>,
}

impl Styles {
    pub fn add(&mut self, list: Element) {
        for node in list.content {
            let Node::Element(style) = node else { continue };
            let family = match style.name() {
                "style" => style.get("family").into(),
                "master-page" => "page".into(),
                name if name.ends_with("-style") => "number".into(),
                _ => continue,
            };
            (self.all.entry(family).or_default()).insert(style.get("name").into(), style);
        }
    }

    fn find(&self, family: &str, name: &str) -> Option<&Element> {
        self.all.get(family)?.get(name)
    }

    /// An attribute of the style or of its `properties`, or else of the style that it builds on.
    fn inherited(
        &self,
        family: &str,
        name: &str,
        properties: &str,
        attribute: &str,
    ) -> Option<Cow<'_, str>> {
        let line = std::iter::successors(self.find(family, name), |style| {
            self.find(family, &style.attribute("parent-style-name")?)
        });
        line.take(DATA_NESTING).find_map(|style| {
            style
                .child(properties)
                .unwrap_or(style)
                .attribute(attribute)
        })
    }

    fn look(&self, family: &str, name: &str, around: Look) -> Look {
        let property = |it| self.inherited(family, name, "text-properties", it);
        let place = |position: Cow<str>| match position.split(['%', ' ']).next().unwrap_or_default()
        {
            "0" => Place::OnLine,
            height if height == "sub" || height.starts_with('-') => Place::Lowered,
            _ => Place::Raised,
        };
        Look {
            is_struck: (property("text-line-through-type").or(property("text-line-through-style")))
                .map_or(around.is_struck, |it| it != "none"),
            place: property("text-position").map_or(around.place, place),
            ..around
        }
    }

    pub fn cell(&mut self, name: &str) -> Rc<Style> {
        if let Some(known) = self.cells.get(name) {
            return known.clone();
        }
        let number = self.inherited("table-cell", name, "", "data-style-name");
        let code = number
            .and_then(|it| self.find("number", &it))
            .map(|it| self.code(it));
        let colour = |properties, key| {
            crate::notation::rgb(&self.inherited("table-cell", name, properties, key)?)
        };
        let style = Rc::new(Style {
            format: NumberFormat::of(&code.unwrap_or_default()),
            look: self.look("table-cell", name, Look::default()),
            colours: Style::colours(
                colour("table-cell-properties", "background-color"),
                colour("text-properties", "color"),
            ),
        });
        self.cells.insert(name.into(), style.clone());
        style
    }

    /// As Excel would write it, so that both mean the same.
    fn code(&self, style: &Element) -> String {
        let others = style.all("map").filter_map(|map| {
            let condition = map
                .get("condition")
                .replace("value()", "")
                .replace("!=", "<>");
            Some(format!(
                "[{condition}]{};",
                section(self.find("number", &map.get("apply-style-name"))?)
            ))
        });
        others.collect::<String>() + &section(style)
    }

    pub fn dress_sheet(&self, name: &str, draft: &mut Draft) {
        let display = self.inherited("table", name, "table-properties", "display");
        draft.sheet.is_hidden = display.is_some_and(|it| it == "false");
        let page = self.inherited("table", name, "", "master-page-name");
        let margins = page
            .and_then(|it| self.find("page", &it))
            .into_iter()
            .flat_map(Element::children);
        for margin in margins.filter(|it| it.get("display") != "false") {
            let regions = [margin].into_iter().chain(margin.children());
            let texts: Vec<_> = regions
                .map(|it| self.text(it, Look::default()).0.marked())
                .collect();
            draft.margin(margin.name().starts_with("header"), &texts.join(" "));
        }
    }

    /// The paragraphs in `holder`, and the addresses of their links.
    pub fn text(&self, holder: &Element, look: Look) -> (Rich, Vec<String>) {
        let mut found = (Rich::default(), Vec::new());
        let paragraphs = holder.children().flat_map(|it| match it.name() {
            "p" | "h" => vec![it],
            "list" => it.all("p").collect(),
            _ => Vec::new(),
        });
        for (at, paragraph) in paragraphs.enumerate() {
            found
                .0
                .0
                .extend((at > 0).then(|| ("\n".into(), Some(look))));
            self.runs(paragraph, look, &mut found);
        }
        found
    }

    fn runs(&self, element: &Element, look: Look, found: &mut (Rich, Vec<String>)) {
        for node in &element.content {
            let text = match node {
                Node::Text(text) => text.clone(),
                Node::Element(inner) => match inner.name() {
                    "s" => " ".repeat(inner.number("c").unwrap_or(1).min(MOST_REPEATS)),
                    "tab" => "\t".into(),
                    "line-break" => "\n".into(),
                    // In a page's margins these hold only an example.
                    "page-number" | "page-count" | "sheet-name" | "file-name" | "title"
                    | "date" | "time" => continue,
                    name => {
                        found
                            .1
                            .extend((name == "a").then(|| inner.get("href").into()));
                        self.runs(
                            inner,
                            self.look("text", &inner.get("style-name"), look),
                            found,
                        );
                        continue;
                    }
                },
            };
            found.0.0.push((text, Some(look)));
        }
    }
}

fn section(style: &Element) -> String {
    let quoted = |text: String| format!("\"{}\"", text.replace('"', "\"\\\"\""));
    let letters = |piece: &Element, short: &str| match piece.get("style") == "long" {
        true => format!("{short}{}", if short == "yy" { short } else { &short[..1] }),
        false => short.into(),
    };
    let piece = |piece: &Element| match piece.name() {
        "day" => letters(piece, "d"),
        "day-of-week" => letters(piece, "ddd"),
        "month" if piece.is("textual") => letters(piece, "mmm"),
        "month" | "minutes" => letters(piece, "m"),
        "year" => letters(piece, "yy"),
        "hours" if style.get("truncate-on-overflow") == "false" => {
            format!("[{}]", letters(piece, "h"))
        }
        "hours" => letters(piece, "h"),
        "seconds" => letters(piece, "s"),
        "am-pm" => "AM/PM".into(),
        "text" if style.name() == "percentage-style" => quoted(piece.text()).replace('%', "\"%\""),
        "text" | "currency-symbol" => quoted(piece.text()),
        "text-content" => "@".into(),
        "scientific-number" => "0.00E+00".into(),
        "fraction" => "0.0###".into(),
        "number" => {
            let zeros = piece
                .number("min-integer-digits")
                .unwrap_or(1)
                .min(MOST_REPEATS);
            let inner: Vec<(usize, String)> = (piece.children())
                .filter_map(|it| Some((it.number("position")?, it.text())))
                .collect();
            let widest = inner
                .iter()
                .map(|it| it.0)
                .max()
                .unwrap_or(0)
                .min(MOST_REPEATS);
            let mut code = String::new();
            for place in (0..zeros.max(widest + 1)).rev() {
                code.push(if place < zeros { '0' } else { '#' });
                code.extend(
                    inner
                        .iter()
                        .filter(|it| it.0 == place)
                        .map(|it| quoted(it.1.clone())),
                );
            }
            if piece.is("grouping") {
                code.insert_str(0, "#,##");
            }
            match piece.number::<usize>("decimal-places") {
                None if code == "0" => code = "General".into(),
                None | Some(0) => {}
                Some(places) => code += &format!(".{}", "0".repeat(places.min(MOST_REPEATS))),
            }
            let factor: f64 = piece.number("display-factor").unwrap_or(1.0);
            code + &",".repeat(((factor.log10() / 3.0).round() as usize).min(MOST_REPEATS))
        }
        _ => String::new(),
    };
    match style.name() {
        // Such cells say themselves what they hold, and each computer shows them in its own way.
        "boolean-style" => "General".into(),
        "date-style" if style.is("automatic-order") => "General".into(),
        _ => style.children().map(piece).collect(),
    }
}
