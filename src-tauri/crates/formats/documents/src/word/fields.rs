//! Fields and content controls: links, ticks and the values of a form.

use roxmltree::Node;

use crate::{
    nodes::{at, attribute, child, children, name, setting, switch},
    notation::{Runs, tick},
    prose::{Prose, symbols},
};

/// One that has begun and not ended.
#[derive(Default)]
pub(super) struct Field {
    pub code: String,
    /// Until its result begins, what is read belongs to its code.
    pub has_result: bool,
    /// What the line held when it began.
    pub before: Runs,
    form: Option<Form>,
}

struct Form {
    name: String,
    /// Of a tick box or a list. Typed text is the field's result.
    value: Option<String>,
}

impl Field {
    pub fn new(start: Node, before: Runs) -> Self {
        Self {
            code: attribute(start, "instr").unwrap_or_default().into(),
            has_result: false,
            before,
            form: child(start, "ffData").map(form),
        }
    }

    /// The line with this field at its end.
    pub fn end(self, result: Runs, prose: &Prose) -> Runs {
        let (mut line, words) = (self.before, arguments(&self.code));
        let after = |option: &str| words.iter().skip_while(|it| **it != option).nth(1);
        let kind = words.first().map(|kind| kind.to_ascii_uppercase());
        let is_empty = result.last_char().is_none();
        match (self.form, kind.as_deref()) {
            (Some(Form { name, value }), _) => {
                line.plain(&prose.field(&name, &value.unwrap_or_else(|| result.text())));
            }
            (_, Some("HYPERLINK")) => {
                let address = words.get(1).filter(|it| !it.starts_with(['\\', '#']));
                let place = after("\\l").map(|place| format!("#{place}"));
                let address = address.map(|it| format!("{it}{}", place.unwrap_or_default()));
                prose.link(&mut line, result, &address.unwrap_or_default());
            }
            (_, Some("SYMBOL")) if is_empty => {
                let code = words.get(1).and_then(|code| code.parse().ok());
                let sign = code.and_then(char::from_u32).map(String::from);
                let font = after("\\f").copied().unwrap_or_default();
                line.plain(&symbol(font, &sign.unwrap_or_default()));
            }
            // These show their code's own words.
            (_, Some("MACROBUTTON" | "GOTOBUTTON")) if is_empty => {
                line.plain(&words[words.len().min(2)..].join(" "));
            }
            (_, Some("EQ")) if is_empty => {
                line.plain(&prose.marker("Equation", &words[1..].join(" ")));
            }
            _ => line.append(result),
        }
        line
    }
}

pub(super) fn symbol(font: &str, text: &str) -> String {
    match symbols::is_symbol_font(font) {
        true => symbols::shown(font, text),
        false => text.into(),
    }
}

/// What a `sym` or a `symEx` shows.
pub(super) fn sign(node: Node) -> String {
    let value = |key| attribute(node, key).unwrap_or_default();
    let code = u32::from_str_radix(value("char"), 16).ok();
    let sign = code.and_then(char::from_u32).map(String::from);
    match (name(node), sign.unwrap_or_default()) {
        ("sym", sign) => symbol(value("font"), &sign),
        (_, emoji) => emoji,
    }
}

/// The words of a field's code, of which a quoted one may hold spaces.
pub fn arguments(code: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (at, part) in code.split('"').enumerate() {
        match at % 2 {
            0 => words.extend(part.split_whitespace()),
            _ => words.push(part),
        }
    }
    words
}

fn form(data: Node) -> Form {
    let ticked = child(data, "checkBox").map(|it| {
        let state = switch(it, &["checked"]).or(switch(it, &["default"]));
        tick(state == Some(true))
    });
    let chosen = child(data, "ddList").map(|list| {
        let index = setting(list, &["result"]).or(setting(list, &["default"]));
        let index = index.and_then(|it| it.parse().ok()).unwrap_or(0);
        let entry = children(list, "listEntry").nth(index);
        entry
            .and_then(|it| attribute(it, "val"))
            .unwrap_or_default()
    });
    Form {
        name: setting(data, &["name"]).unwrap_or_default().into(),
        value: ticked.or(chosen).map(String::from),
    }
}

/// A content control that holds `text`, if it is one to fill in.
pub(super) fn control(node: Node, text: &str, prose: &Prose) -> Option<String> {
    let about = child(node, "sdtPr")?;
    let has = |tag| child(about, tag).is_some();
    let name = setting(about, &["alias"]).or(setting(about, &["tag"]));
    let name = name.filter(|name| !name.is_empty() && !name.starts_with("goog_"));
    let value = match at(about, &["checkbox"]) {
        Some(state) => tick(switch(state, &["checked"]) == Some(true)).into(),
        // Its prompt may be all that says what belongs there.
        None if has("showingPlcHdr") => prose.aside(format!("(empty) {text}")),
        // A title, a citation or a table of contents is only text to its reader.
        None if ["docPartObj", "citation", "bibliography", "group", "picture"]
            .into_iter()
            .any(has) =>
        {
            return None;
        }
        None if name.is_some() && !text.contains("\n\n") && text.len() < 500 => text.to_owned(),
        None => return None,
    };
    Some(match name {
        None if has("checkbox") => value,
        name => prose.field(name.unwrap_or_default(), &value),
    })
}
