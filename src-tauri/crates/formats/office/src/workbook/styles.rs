//! Cells' styles. A new one goes at the end of each list, so that no other changes its number.

use std::collections::HashMap;

use deskhand_documents::{
    NumberFormat,
    child::Failure,
    nodes::{attribute, child, elements, name, number},
    package::xml,
};
use roxmltree::Node;
use serde::{Deserialize, Serialize};

use super::book::is_on;
use crate::{
    Result,
    package::Package,
    patch::{Patch, escaped, prefix, source},
};

/// What is absent stays as it is. Colours are like "FFCC00".
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Look {
    pub format: Option<String>,
    pub bold: Option<bool>,
    pub italic: Option<bool>,
    pub color: Option<String>,
    /// Empty for none.
    pub fill: Option<String>,
    pub align: Option<String>,
    pub wrap: Option<bool>,
    pub border: Option<bool>,
}

#[derive(Clone, Default)]
pub(super) struct Styles {
    part: Option<String>,
    all: Vec<Style>,
    derived: HashMap<(u32, Look), u32>,
}

#[derive(Clone, Default)]
struct Style {
    code: String,
    format: NumberFormat,
    is_unlocked: bool,
}

const FONT: [&str; 15] = [
    "b",
    "i",
    "strike",
    "condense",
    "extend",
    "outline",
    "shadow",
    "u",
    "vertAlign",
    "sz",
    "color",
    "name",
    "family",
    "charset",
    "scheme",
];
const BUILT_IN: [(usize, &str); 16] = [
    (0, "General"),
    (1, "0"),
    (2, "0.00"),
    (3, "#,##0"),
    (4, "#,##0.00"),
    (9, "0%"),
    (10, "0.00%"),
    (14, "m/d/yyyy"),
    (18, "h:mm AM/PM"),
    (19, "h:mm:ss AM/PM"),
    (20, "h:mm"),
    (21, "h:mm:ss"),
    (45, "mm:ss"),
    (46, "[h]:mm:ss"),
    (47, "mmss.0"),
    (49, "@"),
];

impl Styles {
    pub fn read(package: &mut Package, workbook: &str) -> Result<Self> {
        let mut styles = Self {
            part: package.related(workbook, "styles")?.pop(),
            ..Self::default()
        };
        styles.refresh(package)?;
        Ok(styles)
    }

    fn refresh(&mut self, package: &mut Package) -> Result<()> {
        let Some(part) = &self.part else {
            return Ok(());
        };
        let text = package.text(part)?;
        let document = xml(&text)?;
        let list = |tag| {
            child(document.root_element(), tag)
                .into_iter()
                .flat_map(elements)
        };
        let codes: HashMap<_, _> = list("numFmts")
            .filter_map(|it| number(it, "numFmtId").zip(attribute(it, "formatCode")))
            .collect();
        let style = |node: Node| {
            let id = number(node, "numFmtId").unwrap_or(0);
            let usual = BUILT_IN.iter().find(|it| it.0 == id).map_or("", |it| it.1);
            Style {
                code: codes.get(&id).unwrap_or(&usual).to_string(),
                format: codes.get(&id).map_or_else(
                    || NumberFormat::built_in(id as u32),
                    |it| NumberFormat::of(it),
                ),
                is_unlocked: child(node, "protection")
                    .is_some_and(|it| it.has_attribute("locked") && !is_on(it, "locked")),
            }
        };
        self.all = list("cellXfs").map(style).collect();
        Ok(())
    }

    pub fn format(&self, style: u32) -> NumberFormat {
        self.all
            .get(style as usize)
            .map(|it| it.format.clone())
            .unwrap_or_default()
    }

    /// "General", if it is none that is known by its text.
    pub fn code(&self, style: u32) -> &str {
        self.all
            .get(style as usize)
            .map(|it| &*it.code)
            .filter(|it| !it.is_empty())
            .unwrap_or("General")
    }

    /// The decimal places of an amount or a percentage, and at least those of its cents.
    pub fn places(&self, style: u32) -> Option<i32> {
        let code = self.code(style).split(';').next()?;
        let places = code.split_once("0.").map_or(0, |it| {
            it.1.bytes().take_while(|it| b"0#".contains(it)).count()
        });
        let is_plain = code.contains('0') && !code.contains(['E', '/', ':']);
        is_plain.then(|| places.max(2) as i32 + if code.contains('%') { 2 } else { 0 })
    }

    pub fn is_unlocked(&self, style: u32) -> bool {
        self.all
            .get(style as usize)
            .is_some_and(|it| it.is_unlocked)
    }

    /// The number of a style that is `base` with these changes.
    pub fn derive(&mut self, package: &mut Package, base: u32, look: &Look) -> Result<u32> {
        if let Some(known) = self.derived.get(&(base, look.clone())) {
            return Ok(*known);
        }
        if let Some(code) = &look.format {
            let bare: String = code.replace("\\\"", "").split('"').step_by(2).collect();
            let count = |sign| bare.matches(sign).count();
            if code.replace("\\\"", "").matches('"').count() % 2 == 1
                || count(';') > 3
                || count('[') != count(']')
                || code.len() > 255
            {
                return Err(Failure::Invalid(format!("{code} is no number format")));
            }
        }
        let unstyled = || {
            Failure::Invalid(
                "the workbook has no styles to add to. Ask the user to open and save it once"
                    .into(),
            )
        };
        let part = self.part.clone().ok_or_else(unstyled)?;
        let new = package.patch(&part, |root, patch| {
            added(root, patch, base, look).ok_or_else(unstyled)
        })?;
        self.derived.insert((base, look.clone()), new);
        self.refresh(package)?;
        Ok(new)
    }
}

/// The place of `xml` in a list, to which it is added unless it is there.
fn listed(list: Node, patch: &mut Patch, xml: String) -> usize {
    elements(list)
        .position(|it| source(it) == xml)
        .unwrap_or_else(|| {
            let count = elements(list).count();
            patch.append(list, xml);
            patch.set_attribute(list, "count", Some(&(count + 1).to_string()));
            count
        })
}

/// The start of a tag with the attributes of `old`, and the `new` ones in their place.
fn start(tag: &str, old: Option<Node>, new: &[(&str, String)]) -> String {
    let kept = old.iter().flat_map(|it| it.attributes());
    let kept =
        kept.filter(|it| it.namespace().is_none() && new.iter().all(|new| new.0 != it.name()));
    let all = kept
        .map(|it| (it.name(), it.value()))
        .chain(new.iter().map(|it| (it.0, &*it.1)));
    all.fold(format!("<{tag}"), |all, (name, value)| {
        all + &format!(" {name}=\"{}\"", escaped(value))
    })
}

fn added(root: Node, patch: &mut Patch, base: u32, look: &Look) -> Option<u32> {
    let (styles, p) = (child(root, "cellXfs")?, prefix(root));
    let old = elements(styles)
        .nth(base as usize)
        .or(elements(styles).next())?;
    let mut new: Vec<(&str, String)> = Vec::new();
    let mut set = |key, flag, id: usize| new.extend([(key, id.to_string()), (flag, "1".into())]);
    if let Some(code) = &look.format {
        set(
            "numFmtId",
            "applyNumberFormat",
            format_id(root, patch, code),
        );
    }
    if look.bold.is_some() || look.italic.is_some() || look.color.is_some() {
        let fonts = child(root, "fonts")?;
        let font = elements(fonts).nth(number(old, "fontId").unwrap_or(0))?;
        let switch = |tag: &str, is_on: Option<bool>| {
            is_on.map(|it| {
                if it {
                    format!("<{p}{tag}/>")
                } else {
                    String::new()
                }
            })
        };
        let part = |tag: &str| {
            let given = match tag {
                "b" => switch(tag, look.bold),
                "i" => switch(tag, look.italic),
                "color" => look
                    .color
                    .as_ref()
                    .map(|it| format!("<{p}color rgb=\"FF{it}\"/>")),
                _ => None,
            };
            given.or_else(|| {
                elements(font)
                    .find(|it| name(*it) == tag)
                    .map(|it| source(it).into())
            })
        };
        let parts: String = FONT.into_iter().filter_map(part).collect();
        set(
            "fontId",
            "applyFont",
            listed(fonts, patch, format!("<{p}font>{parts}</{p}font>")),
        );
    }
    if let Some(color) = &look.fill {
        let fill = format!(
            "<{p}fill><{p}patternFill patternType=\"solid\"><{p}fgColor rgb=\"FF{color}\"/></{p}patternFill></{p}fill>"
        );
        set(
            "fillId",
            "applyFill",
            if color.is_empty() {
                0
            } else {
                listed(child(root, "fills")?, patch, fill)
            },
        );
    }
    if let Some(is_on) = look.border {
        let line = if is_on { " style=\"thin\"" } else { "" };
        let sides = ["left", "right", "top", "bottom"]
            .map(|side| format!("<{p}{side}{line}/>"))
            .concat();
        set(
            "borderId",
            "applyBorder",
            listed(
                child(root, "borders")?,
                patch,
                format!("<{p}border>{sides}<{p}diagonal/></{p}border>"),
            ),
        );
    }
    let aligned = [
        ("horizontal", look.align.clone()),
        ("wrapText", look.wrap.map(|it| u8::from(it).to_string())),
    ];
    let aligned: Vec<_> = aligned
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
        .collect();
    let mut parts: String = elements(old)
        .filter(|it| aligned.is_empty() || name(*it) != "alignment")
        .map(source)
        .collect();
    if !aligned.is_empty() {
        parts.insert_str(
            0,
            &(start(&format!("{p}alignment"), child(old, "alignment"), &aligned) + "/>"),
        );
        new.push(("applyAlignment", "1".into()));
    }
    let style = format!(
        "{}>{parts}</{p}xf>",
        start(&format!("{p}xf"), Some(old), &new)
    );
    Some(listed(styles, patch, style) as u32)
}

fn format_id(root: Node, patch: &mut Patch, code: &str) -> usize {
    let (list, p) = (child(root, "numFmts"), prefix(root));
    let own = || list.into_iter().flat_map(elements);
    let known = own()
        .find(|it| attribute(*it, "formatCode") == Some(code))
        .and_then(|it| number(it, "numFmtId"));
    // That of dates is shown in each reader's own way.
    if let Some(id) = known.or(BUILT_IN
        .iter()
        .find(|it| it.1 == code && it.0 != 14)
        .map(|it| it.0))
    {
        return id;
    }
    let id = root
        .descendants()
        .filter_map(|it| number(it, "numFmtId"))
        .fold(163, usize::max)
        + 1;
    let format = format!(
        "<{p}numFmt numFmtId=\"{id}\" formatCode=\"{}\"/>",
        escaped(code)
    );
    match list {
        Some(list) => drop(listed(list, patch, format)),
        None => patch.insert(
            root,
            format!("<{p}numFmts count=\"1\">{format}</{p}numFmts>"),
            &["fonts", "fills", "borders", "cellXfs"],
        ),
    }
    id
}
