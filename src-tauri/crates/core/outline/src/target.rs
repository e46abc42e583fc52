//! What an action is aimed at, on a page or in an app.

use crate::{Node, On};

/// A ref, a name or a selector, with a point inside it or without; a point in the latest screenshot;
/// or else the focus.
#[derive(Debug, Clone, Default)]
pub struct Target {
    pub reference: Option<u32>,
    pub on: Option<On>,
    /// CSS, which only pages have.
    pub selector: Option<String>,
    pub point: Option<(f64, f64)>,
}

impl Target {
    /// From a call's arguments. The error says what is wrong with them.
    pub fn new(
        reference: Option<&str>,
        selector: Option<&str>,
        (x, y): (Option<f64>, Option<f64>),
    ) -> Result<Self, String> {
        let [reference, selector] =
            [reference, selector].map(|given| given.filter(|text| !text.trim().is_empty()));
        if reference.is_some() && selector.is_some() {
            return Err("Give `ref` or `selector`, not both.".into());
        }
        if x.is_some() != y.is_some() {
            return Err("A point needs both x and y.".into());
        }
        let parse = |text: &str| {
            Node::parse_ref(text).ok_or_else(|| {
                format!("`{text:.60}` is not a ref. Use one from the outline, such as e12.")
            })
        };
        Ok(Self {
            reference: reference.map(parse).transpose()?,
            on: None,
            selector: selector.map(str::to_owned),
            point: x.zip(y),
        })
    }

    pub fn or_named(self, on: Option<&On>) -> Result<Self, String> {
        let on = on.filter(|on| **on != On::default()).cloned();
        match on.is_some() && self.is_named() {
            true => Err("Give only one of `ref`, `on` and `selector`.".into()),
            false => Ok(Self { on, ..self }),
        }
    }

    pub fn is_named(&self) -> bool {
        self.reference.is_some() || self.on.is_some() || self.selector.is_some()
    }

    /// Nothing if it is only the focus.
    pub fn given(self) -> Option<Self> {
        (self.is_named() || self.point.is_some()).then_some(self)
    }
}
