//! A form's fields. Their values come from the form, since a viewer may be left to draw them.

use std::iter;

use hayro::hayro_syntax::object::{Array, Dict, Name, Object};

use super::strings;
use crate::notation;

/// Of fields within fields.
const DEEPEST: usize = 32;
const PASSWORD: u32 = 1 << 13;
const RADIO: u32 = 1 << 15;
const PUSH_BUTTON: u32 = 1 << 16;

pub(super) struct Field<'a> {
    /// The part that is on the page, then each field that holds it.
    chain: Vec<Dict<'a>>,
}

impl<'a> Field<'a> {
    pub fn new(widget: &Dict<'a>) -> Self {
        let chain = iter::successors(Some(widget.clone()), |it| it.get("Parent"));
        Self {
            chain: chain.take(DEEPEST).collect(),
        }
    }

    fn inherited(&self, key: &str) -> Option<Object<'a>> {
        self.chain.iter().find_map(|it| it.get(key))
    }

    fn text_of(&self, key: &str) -> String {
        (self.inherited(key).as_ref().and_then(strings::of)).unwrap_or_default()
    }

    fn has(&self, flag: u32) -> bool {
        let flags = self.chain.iter().find_map(|it| it.get::<u32>("Ff"));
        flags.is_some_and(|flags| flags & flag != 0)
    }

    /// With what the form calls it for people, where the name is a code.
    fn name(&self) -> String {
        let parts = self
            .chain
            .iter()
            .rev()
            .filter_map(|it| strings::words(it, "T"));
        let (name, label) = (parts.collect::<Vec<_>>().join("."), self.text_of("TU"));
        match label.trim() {
            label if label.is_empty() || label.eq_ignore_ascii_case(&name) => name,
            label => format!("{name} ({label})"),
        }
    }

    /// `shown` is the text of its appearance, and `is_stale` says that viewers must not use that.
    pub fn text(&self, shown: &str, is_stale: bool) -> String {
        let value = match self.text_of("FT").as_str() {
            "Btn" if self.has(PUSH_BUTTON) => {
                let caption = self.chain[0]
                    .get("MK")
                    .and_then(|it| strings::words(&it, "CA"));
                return notation::marker("Button", caption.as_deref().unwrap_or(shown));
            }
            "Btn" => self.tick(is_stale),
            "Sig" => match self.inherited("V").and_then(Object::into_dict) {
                Some(signature) => {
                    let name = strings::words(&signature, "Name");
                    format!(
                        "signed {} {shown}",
                        name.map_or(String::new(), |it| format!("by {it}"))
                    )
                }
                None => "not signed".into(),
            },
            "Ch" => self.choice().unwrap_or_else(|| self.value()),
            _ if self.has(PASSWORD) && !self.value().is_empty() => "(a password)".into(),
            _ => {
                let value = self.value();
                match squeezed(&value) {
                    _ if is_stale => value,
                    bare if bare.is_empty() => shown.into(),
                    bare if bare.contains(&squeezed(shown)) || shown.contains('\u{FFFD}') => value,
                    _ => format!("{value} (shown as {shown})"),
                }
            }
        };
        notation::field(&self.name(), &value)
    }

    pub fn value(&self) -> String {
        self.text_of("V")
    }

    /// Each as it is stored, and as it is shown.
    fn options(&self) -> Vec<(String, String)> {
        let option = |option: Object| match option {
            Object::Array(pair) => {
                let mut parts = pair.iter::<Object>().filter_map(|it| strings::of(&it));
                parts.next().zip(parts.next())
            }
            both => strings::of(&both).map(|it| (it.clone(), it)),
        };
        let all = self
            .inherited("Opt")
            .and_then(Object::into_array)
            .unwrap_or_default();
        all.iter::<Object>()
            .map(|it| option(it).unwrap_or_default())
            .collect()
    }

    fn choice(&self) -> Option<String> {
        let options = self.options();
        let shown = |value: Object| {
            let value = strings::of(&value)?;
            let option = options.iter().find(|(stored, _)| *stored == value);
            Some(option.map_or(value, |(_, shown)| shown.clone()))
        };
        let chosen: Vec<String> = match self.inherited("V") {
            Some(Object::Array(values)) => values.iter().filter_map(shown).collect(),
            Some(value) => shown(value).into_iter().collect(),
            None => (self.inherited("I")?.into_array()?.iter::<usize>())
                .filter_map(|at| Some(options.get(at)?.1.clone()))
                .collect(),
        };
        Some(chosen.join(", "))
    }

    /// One of several buttons is followed by what it stands for.
    fn tick(&self, is_stale: bool) -> String {
        let widget = &self.chain[0];
        let looks = widget
            .get::<Dict>("AP")
            .and_then(|it| it.get::<Object>("N")?.into_dict());
        let on = looks.and_then(|it| it.keys().find(|name| &**name != b"Off"));
        let on = on.and_then(|name| strings::of(&Object::Name(name)));
        let is_on =
            |state: &str| !["", "Off"].contains(&state) && on.as_ref().is_none_or(|on| on == state);
        let is_one_of_several = self.has(RADIO)
            || (self.chain.get(1)).is_some_and(|parent| {
                let kids = parent.get::<Array>("Kids");
                !widget.contains_key("T") && kids.is_some_and(|kids| kids.raw_iter().count() > 1)
            });
        let value = self.value();
        let drawn = widget
            .get::<Name>("AS")
            .and_then(|it| strings::of(&Object::Name(it)));
        let (stored, drawn) = (is_on(&value), drawn.map(|it| is_on(&it)));
        let state = match drawn {
            Some(drawn) if value.is_empty() || on.is_none() && is_one_of_several => {
                notation::tick(drawn).into()
            }
            None if on.is_none() && is_one_of_several => return value,
            Some(drawn) if drawn != stored && !is_stale => {
                format!(
                    "{} (but stored as {})",
                    notation::tick(drawn),
                    notation::tick(stored)
                )
            }
            _ => notation::tick(stored).into(),
        };
        let Some(on) = on.filter(|_| is_one_of_several) else {
            return state;
        };
        let option = on
            .parse()
            .ok()
            .and_then(|at: usize| self.options().into_iter().nth(at));
        format!("{state} {}", option.map_or(on, |(_, shown)| shown))
    }
}

pub(super) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The fields that have a value, but no place on any page.
pub(super) fn unplaced(form: &Dict) -> Vec<String> {
    let kids = |holder: &Dict<'_>, key| holder.get::<Array>(key).map(|it| it.raw_iter().count());
    let mut texts = Vec::new();
    let mut level: Vec<Dict> = form.get("Fields").unwrap_or_default();
    let mut seen = std::collections::HashSet::new();
    while !level.is_empty() {
        level.retain(|it| seen.insert(it.data().as_ptr()));
        let loose = level
            .iter()
            .filter(|it| !it.contains_key("Rect") && kids(it, "Kids").unwrap_or(0) == 0);
        let filled = loose
            .map(Field::new)
            .filter(|field| !field.value().is_empty());
        texts.extend(filled.map(|field| field.text("", true)));
        level = (level.iter())
            .flat_map(|it| it.get::<Vec<Dict>>("Kids").unwrap_or_default())
            .collect();
    }
    texts
}
