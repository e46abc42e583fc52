//! A form's fields, and what each can take.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_tool::{alike, shortened};
use lopdf::{Document, Object, ObjectId};

use crate::{
    fill::{Value, key},
    pdf::file::{Node, name_text},
};

pub(super) const READ_ONLY: i64 = 1;
pub(super) const MULTI_LINE: i64 = 1 << 12;
const PASSWORD: i64 = 1 << 13;
const RADIO: i64 = 1 << 15;
const PUSH_BUTTON: i64 = 1 << 16;
const COMBO: i64 = 1 << 17;
const EDITABLE: i64 = 1 << 18;
const MULTI_SELECT: i64 = 1 << 21;
pub(super) const COMB: i64 = 1 << 24;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Text,
    Tick,
    Radio,
    Menu,
    List,
    Button,
    Signature,
}

pub(super) struct Field<'a> {
    /// Its full name first, and then the others that no other field has.
    pub names: Vec<String>,
    /// Another's name differs only in case or spacing.
    pub has_look_alike: bool,
    pub kind: Kind,
    /// Where it shows, or the field itself if it shows nowhere.
    pub widgets: Vec<Node<'a>>,
}

/// What a field is to hold.
#[derive(Clone, PartialEq)]
pub(super) enum Setting {
    Text {
        stored: String,
        shown: String,
    },
    /// By their places among the options.
    Options(Vec<usize>),
    /// The name of the look of the buttons that are on.
    State(Vec<u8>),
}

pub(super) const OFF: &[u8] = b"Off";

/// Why a value does not do, as it follows the field's name.
pub(super) type Checked<T> = Result<T, String>;

/// In the order of the pages.
pub(super) fn all(file: &Document) -> Vec<Field<'_>> {
    let placed = file
        .page_iter()
        .flat_map(|it| Node::of(file, it).at("Annots").items());
    let listed = Node::root(file).at("AcroForm").at("Fields").tree();
    let leaves = listed
        .into_iter()
        .filter(|it| it.at("Kids").items().is_empty());
    let (mut all, mut places, mut seen) = (Vec::<Field>::new(), BTreeMap::new(), BTreeSet::new());
    for widget in placed
        .filter(|it| it.at("Subtype").is("Widget"))
        .chain(leaves)
    {
        let parts = widget
            .chain()
            .map(|it| it.at("T").text())
            .filter(|it| !it.trim().is_empty());
        let mut parts = Vec::from_iter(parts);
        parts.reverse();
        let (name, flags) = (parts.join("."), widget.inherited("Ff").integer());
        let kind = match widget.inherited("FT").bytes() {
            _ if name.is_empty() || widget.id.is_none_or(|id| !seen.insert(id)) => continue,
            b"Tx" => Kind::Text,
            b"Btn" if flags & PUSH_BUTTON != 0 => Kind::Button,
            b"Btn" if flags & RADIO != 0 => Kind::Radio,
            b"Btn" => Kind::Tick,
            b"Ch" if flags & COMBO != 0 => Kind::Menu,
            b"Ch" => Kind::List,
            b"Sig" => Kind::Signature,
            _ => continue,
        };
        let at = *places.entry(name.clone()).or_insert(all.len());
        if at == all.len() {
            let mut field = Field {
                names: vec![name],
                has_look_alike: false,
                kind,
                widgets: vec![widget],
            };
            if let Some(label) = field.label() {
                field.names.extend([field.title(), label]);
            }
            field
                .names
                .extend(parts.pop().filter(|_| !parts.is_empty()));
            all.push(field);
        } else {
            all[at].widgets.push(widget);
        }
    }
    let mut owners = BTreeMap::<String, BTreeSet<usize>>::new();
    for (at, field) in all.iter().enumerate() {
        for name in &field.names {
            owners.entry(key(name)).or_default().insert(at);
        }
    }
    let mut firsts = BTreeMap::<String, usize>::new();
    all.iter()
        .for_each(|it| *firsts.entry(key(&it.names[0])).or_default() += 1);
    for field in &mut all {
        let name = field.names[0].clone();
        field.has_look_alike = firsts[&key(&name)] > 1;
        field
            .names
            .retain(|it| *it == name || owners[&key(it)].len() == 1);
    }
    all
}

/// The name of a button's look when it is on.
pub(super) fn on_state<'a>(widget: Node<'a>) -> Option<&'a [u8]> {
    let looks = ["N", "D"].map(|it| widget.at("AP").at(it));
    let looks = looks
        .into_iter()
        .filter(|it| it.object.is_some_and(|it| it.as_dict().is_ok()));
    looks
        .flat_map(Node::entries)
        .map(|it| it.0)
        .find(|it| *it != OFF)
}

impl<'a> Field<'a> {
    pub fn name(&self) -> &str {
        &self.names[0]
    }

    /// What the form calls it for people, where the name is a code.
    pub fn label(&self) -> Option<String> {
        let label = self.get("TU").text().trim().to_owned();
        (!label.is_empty() && key(&label) != key(self.name())).then_some(label)
    }

    /// As `doc_read` shows it.
    fn title(&self) -> String {
        let name = self.name();
        self.label()
            .map_or(name.into(), |it| format!("{name} ({it})"))
    }

    pub fn get(&self, key: &str) -> Node<'a> {
        self.widgets[0].inherited(key)
    }

    pub fn has(&self, flag: i64) -> bool {
        self.get("Ff").integer() & flag != 0
    }

    /// Where its value is kept. Some programs write a field for each place where it shows.
    pub fn holders(&self) -> BTreeSet<ObjectId> {
        let holder = |widget: &Node| widget.chain().find(|it| it.has("T"))?.id;
        self.widgets.iter().filter_map(holder).collect()
    }

    /// The script for an event: `F` formats, `V` validates and `C` calculates.
    pub fn script(&self, event: &str) -> String {
        let mut all = self.widgets[0]
            .chain()
            .map(|it| it.at("AA").at(event).at("JS").text());
        all.find(|it| !it.trim().is_empty()).unwrap_or_default()
    }

    pub fn most_characters(&self) -> Option<usize> {
        usize::try_from(self.get("MaxLen").integer())
            .ok()
            .filter(|it| *it > 0)
    }

    /// Each as it is stored, and as it is shown.
    pub fn options(&self) -> Vec<(String, String)> {
        let option = |it: Node| match it.items()[..] {
            [stored, shown, ..] => (stored.text(), shown.text()),
            [both] => (both.text(), both.text()),
            [] => (it.text(), it.text()),
        };
        self.get("Opt").items().into_iter().map(option).collect()
    }

    /// What each of its buttons stands for, with the name of its look.
    fn states(&self) -> Vec<(String, Vec<u8>)> {
        let (options, mut all) = (self.options(), Vec::new());
        for state in self.widgets.iter().filter_map(|it| on_state(*it)) {
            let name = name_text(state);
            let option = name.parse().ok().and_then(|at: usize| options.get(at));
            let state = (option.map_or(name, |it| it.1.clone()), state.to_vec());
            all.extend((!all.contains(&state)).then_some(state));
        }
        all
    }

    /// To follow its name in a list of the fields.
    pub fn about(&self) -> String {
        let mut all = Vec::from_iter(self.label());
        let choices = match self.kind {
            Kind::Menu | Kind::List => Vec::from_iter(self.options().into_iter().map(|it| it.1)),
            _ => Vec::from_iter(self.states().into_iter().map(|it| it.0)),
        };
        match self.kind {
            Kind::Tick | Kind::Radio if choices.len() < 2 => all.push("true or false".into()),
            Kind::Text => all.extend(
                self.most_characters()
                    .map(|it| format!("up to {it} characters")),
            ),
            _ => all.extend(
                (!choices.is_empty())
                    .then(|| format!("one of: {}", shortened(&choices.join(" | "), 300))),
            ),
        }
        match () {
            () if !self.script("C").is_empty() => all.push("calculated".into()),
            () if self.has(READ_ONLY) => all.push("read-only".into()),
            () => {}
        }
        if all.is_empty() {
            String::new()
        } else {
            format!(" ({})", all.join("; "))
        }
    }

    /// What it holds now, as text that is not formatted.
    pub fn current(&self) -> Setting {
        let (value, options) = (self.get("V"), self.options());
        let values = Vec::from_iter(value.items().into_iter().chain([value]).map(Node::text));
        let is_chosen = |at: &usize| !options[*at].0.is_empty() && values.contains(&options[*at].0);
        // LibreOffice may give a button an empty name, which is not an empty text.
        let is_blank = value.bytes().is_empty() && !matches!(value.object, Some(Object::Name(_)));
        let chosen = Vec::from_iter((0..options.len()).filter(is_chosen));
        match self.kind {
            Kind::Tick | Kind::Radio if is_blank => Setting::State(OFF.into()),
            Kind::Tick | Kind::Radio => Setting::State(value.bytes().into()),
            Kind::Menu | Kind::List if !chosen.is_empty() || value.text().is_empty() => {
                Setting::Options(chosen)
            }
            _ if self.has(PASSWORD) => Setting::Text {
                stored: value.text(),
                shown: String::new(),
            },
            _ => Setting::plain(value.text()),
        }
    }

    /// `text` is the value in words.
    pub fn setting(&self, value: &Value, text: String) -> Checked<Setting> {
        let unknown = |all: Vec<String>| {
            format!(
                "has no option \"{text}\". It has: {}",
                shortened(&all.join(" | "), 5000)
            )
        };
        match self.kind {
            Kind::Signature => {
                Err("is for a digital signature, which only the user can make".into())
            }
            Kind::Text if self.has(PASSWORD) => {
                Err("is for a password, which must not be saved in the file".into())
            }
            Kind::Text | Kind::Button => Ok(Setting::plain(text)),
            Kind::Tick | Kind::Radio => {
                let states = self.states();
                let says = |answer| {
                    let means = |it: &&(String, Vec<u8>)| {
                        let word = Value {
                            text: it.0.clone(),
                            ..Value::default()
                        };
                        it.0.contains(char::is_alphabetic) && word.is_yes() == Some(answer)
                    };
                    states.iter().find(means).map(|it| it.1.clone())
                };
                let state = match (value.is_yes(), option(&states, &text), &states[..]) {
                    _ if text.trim().is_empty() => Some(OFF.into()),
                    (Some(false), _, [] | [_]) if states.first().is_none_or(|it| it.0 != text) => {
                        Some(OFF.into())
                    }
                    (_, Some(at), _) => Some(states[at].1.clone()),
                    (Some(true), _, []) if self.kind == Kind::Tick => Some(b"Yes".into()),
                    (Some(true), _, [only]) => Some(only.1.clone()),
                    _ if text.trim().eq_ignore_ascii_case("off") => Some(OFF.into()),
                    (Some(answer), ..) if value.number.is_none() => says(answer),
                    _ => None,
                };
                state.map(Setting::State).ok_or_else(|| match states.len() {
                    0 | 1 => format!("takes true or false, not \"{text}\""),
                    _ => unknown(states.into_iter().map(|it| it.0).collect()),
                })
            }
            Kind::Menu | Kind::List => {
                let stored = self.options();
                let shown = Vec::from_iter(stored.iter().map(|it| (it.1.clone(), ())));
                let find = |text: &str| option(&shown, text).or_else(|| option(&stored, text));
                let several = text.split(['\n', ';', ',']).map(|it| find(it.trim()));
                let several = several
                    .collect::<Option<BTreeSet<_>>>()
                    .filter(|_| self.has(MULTI_SELECT));
                match (find(&text), several) {
                    _ if text.is_empty() => Ok(Setting::Options(Vec::new())),
                    (Some(one), _) => Ok(Setting::Options(vec![one])),
                    (_, Some(several)) => Ok(Setting::Options(several.into_iter().collect())),
                    _ if self.kind == Kind::Menu && self.has(EDITABLE) => Ok(Setting::plain(text)),
                    _ => Err(unknown(shown.into_iter().map(|it| it.0).collect())),
                }
            }
        }
    }

    /// As the user sees it.
    pub fn words(&self, setting: &Setting) -> String {
        match setting {
            Setting::Text { shown, .. } => shown.clone(),
            Setting::Options(chosen) => {
                let options = self.options();
                Vec::from_iter(chosen.iter().map(|at| &*options[*at].1)).join(", ")
            }
            Setting::State(state) if state == OFF => "[ ]".into(),
            Setting::State(state) => {
                let states = Some(self.states())
                    .filter(|it| it.len() > 1)
                    .unwrap_or_default();
                let own = states.into_iter().find(|it| it.1 == *state);
                own.map_or("[x]".into(), |it| format!("[x] {}", it.0))
            }
        }
    }

    /// As the file keeps it.
    pub fn stored(&self, setting: &Setting) -> Vec<String> {
        match setting {
            Setting::Text { stored, .. } => vec![stored.clone()],
            Setting::Options(chosen) => {
                let options = self.options();
                chosen.iter().map(|at| options[*at].0.clone()).collect()
            }
            Setting::State(state) => vec![name_text(state)],
        }
    }
}

/// Unlike in a field's name, a sign or a point tells options apart: "1-5" is not "15".
fn option<T>(all: &[(String, T)], text: &str) -> Option<usize> {
    let plain = |text: &str| alike::plain(text.trim()).to_lowercase();
    let exact = all.iter().position(|it| it.0 == text);
    exact.or_else(|| all.iter().position(|it| plain(&it.0) == plain(text)))
}

impl Setting {
    pub fn plain(text: String) -> Self {
        Self::Text {
            stored: text.clone(),
            shown: text,
        }
    }
}
