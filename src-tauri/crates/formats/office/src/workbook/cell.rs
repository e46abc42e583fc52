//! One cell of a sheet, as the file spells it.

use std::{borrow::Cow, fmt::Write};

use deskhand_documents::Address;

use super::area::Area;
use crate::patch::escaped;

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) enum Value {
    /// Or, for a formula, without a result.
    #[default]
    Empty,
    Number(f64),
    Bool(bool),
    Text(String),
    Error(String),
}

#[derive(Debug, Clone, Default)]
pub(super) struct Cell<'a> {
    pub column: u32,
    pub style: u32,
    /// Its `t`.
    pub kind: Cow<'a, str>,
    /// The XML in it, except the formula.
    pub content: Cow<'a, str>,
    /// Its other attributes.
    pub extra: String,
    pub formula: Option<Box<Formula>>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Formula {
    pub text: String,
    pub kind: Kind,
    /// Where it was in the file as it came, unless it is new.
    pub origin: Option<Address>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Plain,
    /// Its element. One cell has the text for all of its group.
    Shared(String),
    Array(Area),
    /// A what-if table, with its element.
    Table(Area, String),
}

impl Cell<'_> {
    pub fn into_owned(self) -> Cell<'static> {
        Cell {
            kind: self.kind.into_owned().into(),
            content: self.content.into_owned().into(),
            ..self
        }
    }

    pub fn is_blank(&self) -> bool {
        self.formula.is_none() && self.content.is_empty()
    }

    /// The cells that its formula fills, if it is one for a block.
    pub fn block(&self) -> Option<Area> {
        match self.formula.as_ref()?.kind {
            Kind::Array(area) | Kind::Table(area, _) => Some(area),
            _ => None,
        }
    }

    /// `p` is the prefix of the sheet's elements.
    pub fn set_value(&mut self, value: &Value, p: &str) {
        let stored = |text: &dyn std::fmt::Display| format!("<{p}v>{text}</{p}v>");
        let spelled = |text: &str| escaped(&text.replace("_x", "_x005F_x"));
        let (kind, content) = match value {
            Value::Empty => ("", String::new()),
            Value::Number(number) if *number != 0.0 && !(1e-7..1e21).contains(&number.abs()) => {
                ("", stored(&format!("{number:E}")))
            }
            Value::Number(number) => ("", stored(&(number + 0.0))),
            Value::Bool(truth) => ("b", stored(&u8::from(*truth))),
            Value::Error(error) => ("e", stored(error)),
            Value::Text(text) if self.formula.is_some() => ("str", stored(&spelled(text))),
            Value::Text(text) => (
                "inlineStr",
                format!(
                    "<{p}is><{p}t xml:space=\"preserve\">{}</{p}t></{p}is>",
                    spelled(text)
                ),
            ),
        };
        (self.kind, self.content) = (kind.into(), content.into());
    }

    pub fn write(&self, row: u32, p: &str, xml: &mut String) {
        let _ = write!(
            xml,
            "<{p}c r=\"{}\"",
            Address {
                row,
                column: self.column
            }
        );
        if self.style != 0 {
            let _ = write!(xml, " s=\"{}\"", self.style);
        }
        if !self.kind.is_empty() {
            xml.extend([" t=\"", &self.kind, "\""]);
        }
        xml.extend([&self.extra, ">"]);
        if let Some(Formula { text, kind, .. }) = self.formula.as_deref() {
            let _ = match kind {
                Kind::Plain => write!(xml, "<{p}f>{}</{p}f>", escaped(text)),
                Kind::Array(area) => write!(
                    xml,
                    "<{p}f t=\"array\" ref=\"{area}\">{}</{p}f>",
                    escaped(text)
                ),
                Kind::Shared(element) | Kind::Table(_, element) => xml.write_str(element),
            };
        }
        xml.extend([&self.content, "</", p, "c>"]);
    }
}
