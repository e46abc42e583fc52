//! How cells and runs of text look.

use std::collections::HashMap;

use crate::{
    notation::{Look, Place, rgb},
    sheets::{
        NumberFormat,
        draft::{Rich, Style},
        xml::Element,
    },
};

#[derive(Default)]
pub(super) struct Styles {
    cells: Vec<Style>,
    plain: Style,
    /// By conditional format.
    effects: Vec<Option<Effect>>,
}

/// What a conditional format does to a cell's meaning.
pub(super) enum Effect {
    Strikes,
    /// With the code of the number format.
    Shows(String),
}

impl Styles {
    pub fn new(root: Option<Element>, theme: Option<Element>) -> Self {
        let list = |name| {
            root.iter()
                .filter_map(move |root| root.child(name))
                .flat_map(Element::children)
        };
        let format = |it: &Element| NumberFormat::of(&it.get("formatCode"));
        let formats: HashMap<u32, _> = list("numFmts")
            .filter_map(|it| Some((it.number("numFmtId")?, format(it))))
            .collect();
        let fonts: Vec<Look> = list("fonts").map(look).collect();
        let scheme = theme
            .as_ref()
            .and_then(|it| it.child("themeElements")?.child("clrScheme"));
        let colour =
            |it: &Element| match (it.number::<usize>("theme"), it.number::<usize>("indexed")) {
                // The first four are the text's and the ground's.
                (Some(place @ 4..), _) => {
                    rgb(&scheme?.children().nth(place)?.child("srgbClr")?.get("val"))
                }
                (_, Some(index @ (2..=7 | 10..=15))) => {
                    rgb(["red", "green", "blue", "yellow", "magenta", "cyan"][index % 8 - 2])
                }
                _ => rgb(&it.get("rgb")),
            };
        let solid = |fill: &Element| {
            colour(
                fill.child("patternFill")
                    .filter(|it| it.get("patternType") != "none")?
                    .child("fgColor")?,
            )
        };
        let fills: Vec<_> = list("fills").map(solid).collect();
        let inks: Vec<_> = list("fonts").map(|it| colour(it.child("color")?)).collect();
        let style = |it: &Element| {
            let of = |all: &[Option<[u8; 3]>], key| *all.get(it.number::<usize>(key)?)?;
            let id = it.number("numFmtId").unwrap_or(0);
            Style {
                colours: Style::colours(of(&fills, "fillId"), of(&inks, "fontId")),
                format: formats
                    .get(&id)
                    .cloned()
                    .unwrap_or_else(|| NumberFormat::built_in(id)),
                look: fonts
                    .get(it.number("fontId").unwrap_or(0))
                    .copied()
                    .unwrap_or_default(),
            }
        };
        let effect = |it: &Element| match it.child("font").is_some_and(|font| look(font).is_struck)
        {
            true => Some(Effect::Strikes),
            false => {
                let code = it.child("numFmt")?.get("formatCode");
                let is_plain = NumberFormat::of(&code).is_plain();
                (!is_plain).then(|| Effect::Shows(code.into()))
            }
        };
        Self {
            cells: list("cellXfs").map(style).collect(),
            effects: list("dxfs").map(effect).collect(),
            ..Self::default()
        }
    }

    pub fn get(&self, index: usize) -> &Style {
        self.cells.get(index).unwrap_or(&self.plain)
    }

    pub fn effect(&self, index: usize) -> Option<&Effect> {
        self.effects.get(index)?.as_ref()
    }
}

fn look(font: &Element) -> Look {
    let value = |name| font.child(name).map(|it| it.get("val"));
    Look {
        is_struck: value("strike").is_some_and(|it| !matches!(&*it, "0" | "false")),
        place: match value("vertAlign").as_deref() {
            Some("superscript") => Place::Raised,
            Some("subscript") => Place::Lowered,
            _ => Place::OnLine,
        },
        ..Look::default()
    }
}

/// Without the readings that stand above Japanese names.
pub(super) fn rich(item: &Element) -> Rich {
    let run = |run: &Element| match run.name() {
        "t" => Some((unescaped(run.text()), None)),
        "r" => Some((
            unescaped(run.child("t")?.text()),
            run.child("rPr").map(look),
        )),
        _ => None,
    };
    Rich(item.children().filter_map(run).collect())
}

/// What XML cannot hold is written as `_x000D_`.
pub fn unescaped(text: String) -> String {
    if !text.contains("_x") {
        return text;
    }
    let (mut plain, mut rest) = (String::new(), text.as_str());
    while let Some((before, after)) = rest.split_once("_x") {
        let digits = after.get(..5).and_then(|it| it.strip_suffix('_'));
        let sign = digits.and_then(|it| char::from_u32(u32::from_str_radix(it, 16).ok()?));
        plain += before;
        plain += &sign.map_or("_x".into(), String::from);
        rest = &after[if sign.is_some() { 5 } else { 0 }..];
    }
    plain + rest
}
