//! A sheet's rows, which are nearly all of a large file, and so are read without building trees.

use std::{collections::HashMap, io::BufRead};

use super::{
    Area,
    styles::{self, Styles},
};
use crate::{
    child::Failure,
    notation::{self, Look},
    sheets::{
        Address, Value,
        draft::{Draft, Rich},
        number_format::iso_moment,
        xml::{Element, Step, Stream, attributes},
    },
};

/// A cell that waits for its text.
pub(super) struct Shared {
    pub cell: usize,
    pub string: u32,
    pub look: Look,
}

pub(super) struct Rows<'a> {
    draft: &'a mut Draft,
    shared: &'a mut Vec<Shared>,
    styles: &'a Styles,
    area: Area,
    /// Formulas that are written once for many cells, by their ids.
    formulas: HashMap<String, (Address, String)>,
    text: String,
}

#[derive(Default)]
struct Head {
    at: Address,
    style: usize,
    kind: Kind,
    /// It holds a picture, or data from a service, which old programs show as an error.
    is_object: bool,
}

#[derive(Default, PartialEq)]
enum Kind {
    #[default]
    Number,
    Shared,
    Bool,
    Date,
    Error,
    Text,
}

impl<'a> Rows<'a> {
    pub fn new(
        draft: &'a mut Draft,
        shared: &'a mut Vec<Shared>,
        styles: &'a Styles,
        area: Area,
    ) -> Self {
        Self {
            draft,
            shared,
            styles,
            area,
            formulas: HashMap::new(),
            text: String::new(),
        }
    }

    /// `all` has just started.
    pub fn read(mut self, xml: &mut Stream<impl BufRead>, all: &Element) -> Result<(), Failure> {
        let (depth, mut next_row, mut next) = (xml.depth(), 0, Address::default());
        while xml.depth() >= depth {
            let Step::Start(tag) = xml.step()? else {
                continue;
            };
            match tag.local_name().into_inner() {
                "row" => {
                    let (mut row, mut is_hidden) = (next_row, false);
                    for (name, it) in attributes(&tag) {
                        match (name, &*it.value) {
                            ("r", number) => {
                                row = number.parse().map_or(row, |it: u32| it.saturating_sub(1))
                            }
                            ("hidden", "1" | "true") | ("ht", "0") => is_hidden = true,
                            _ => {}
                        }
                    }
                    if row > self.area.1.row {
                        xml.skip()?;
                        return xml.leave(all);
                    }
                    self.draft
                        .hidden_rows
                        .extend(is_hidden.then_some(row..=row));
                    (next_row, next) = (row.saturating_add(1), Address { row, column: 0 });
                }
                "c" => {
                    let mut head = Head {
                        at: next,
                        ..Head::default()
                    };
                    attributes(&tag).for_each(|(name, it)| head.take(name, &it.value));
                    next = Address {
                        column: head.at.column.saturating_add(1),
                        ..head.at
                    };
                    self.cell(xml, head)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn cell(&mut self, xml: &mut Stream<impl BufRead>, head: Head) -> Result<(), Failure> {
        let (mut formula, mut inline, mut has_value) = (None, None::<Rich>, false);
        let (at, is_wanted) = (head.at, head.at.is_within(self.area));
        self.text.clear();
        loop {
            let tag = match xml.step()? {
                Step::Start(tag) => tag,
                Step::Text(_) => continue,
                Step::End | Step::Done => break,
            };
            match tag.local_name().into_inner() {
                "v" if is_wanted => {
                    has_value = true;
                    xml.text_into(&mut self.text)?;
                }
                "is" if is_wanted => {
                    let element = Element::new(tag);
                    inline = Some(styles::rich(&xml.whole(element)?));
                }
                "f" => {
                    let id = attributes(&tag)
                        .find(|it| it.0 == "si")
                        .map(|it| it.1.value.into_owned());
                    let mut text = String::new();
                    xml.text_into(&mut text)?;
                    formula = self.formula(at, id, text);
                }
                _ => xml.skip()?,
            }
        }
        if !is_wanted {
            return Ok(());
        }
        let (style, text) = (self.styles.get(head.style), self.text.trim());
        if let Some(inline) = inline {
            self.draft.add_text(at, &inline, formula, style);
            return Ok(());
        }
        let value = match head.kind {
            Kind::Text if has_value => Value::Text(styles::unescaped(self.text.clone())),
            _ if text.is_empty() && formula.is_none() => {
                self.draft.colour(at, style, false);
                return Ok(());
            }
            _ if text.is_empty() => Value::Uncalculated,
            Kind::Shared => {
                self.shared.push(Shared {
                    cell: self.draft.sheet.cells.len(),
                    string: text
                        .parse()
                        .map_err(|_| Failure::damaged(format!("cell {at} names no text")))?,
                    look: style.look,
                });
                Value::Text(String::new())
            }
            Kind::Bool => Value::Bool(!matches!(text, "0" | "false")),
            Kind::Date => iso_moment(text),
            Kind::Error if head.is_object && text == "#VALUE!" => {
                Value::Text(notation::marker("Picture or linked data", ""))
            }
            Kind::Number => Value::of_digits(text),
            Kind::Error | Kind::Text => Value::Text(text.into()),
        };
        self.draft.add(at, value, formula, style);
        Ok(())
    }

    fn formula(&mut self, at: Address, id: Option<String>, text: String) -> Option<String> {
        if !text.is_empty() {
            self.formulas.extend(id.map(|id| (id, (at, text.clone()))));
            return Some(text);
        }
        let (first, text) = self
            .formulas
            .get(&id?)
            .filter(|_| at.is_within(self.area))?;
        calamine::expand_shared_formula(text, (first.row, first.column), (at.row, at.column)).ok()
    }
}

impl Head {
    fn take(&mut self, attribute: &str, value: &str) {
        match (attribute, value) {
            ("r", _) => self.at = Address::of(value).unwrap_or(self.at),
            ("s", _) => self.style = value.parse().unwrap_or(0),
            ("t", "n" | "") => {}
            ("t", "s") => self.kind = Kind::Shared,
            ("t", "b") => self.kind = Kind::Bool,
            ("t", "d") => self.kind = Kind::Date,
            ("t", "e") => self.kind = Kind::Error,
            ("t", _) => self.kind = Kind::Text,
            ("vm", _) => self.is_object = true,
            _ => {}
        }
    }
}
