//! What an OpenDocument file embeds: formulas, charts and the controls of forms.

use roxmltree::Node;

use crate::{
    html,
    nodes::{all, attribute, name, words},
    notation::{marker, tick},
    package::xml,
    prose::Prose,
    sheets::NumberFormat,
};

/// From the object's own XML.
pub(super) fn described(content: &str) -> String {
    let document = xml(content).ok();
    let chart = document
        .as_ref()
        .and_then(|it| all(it.root(), "plot-area").next()?.parent());
    let formula = || html::formula(content);
    (chart.map(self::chart).or_else(formula)).unwrap_or_else(|| marker("Embedded object", ""))
}

fn chart(node: Node) -> String {
    let has_dates = all(node, "date-scale").next().is_some();
    let cells = |row| {
        let text = |(at, cell): (usize, Node)| match all(cell, "p").map(words).collect::<String>() {
            text if text == "NaN" => "(empty)".into(),
            text if at == 0 && has_dates => text
                .parse()
                .map_or(text, |days| NumberFormat::built_in(14).shown(days, false)),
            text => text,
        };
        Vec::from_iter(all(row, "table-cell").enumerate().map(text)).join(", ")
    };
    let titles = all(node, "title").map(|title| words(title).trim().to_owned());
    let parts: Vec<String> = titles
        .chain(all(node, "table-row").map(cells).take(50))
        .collect();
    marker("Chart", &parts.join("; "))
}

pub(super) fn control(node: Node, prose: &Prose) -> String {
    let value = |key| attribute(node, key);
    let label = value("label").unwrap_or_default();
    let shown = match name(node) {
        "checkbox" => tick(value("current-state").or(value("state")) == Some("checked")).into(),
        "radio" => tick(value("current-selected").or(value("selected")) == Some("true")).into(),
        "fixed-text" | "button" | "frame" => return label.into(),
        "password" => return String::new(),
        "listbox" => {
            let chosen =
                all(node, "option").filter(|it| attribute(*it, "current-selected") == Some("true"));
            chosen
                .filter_map(|it| attribute(it, "label"))
                .collect::<Vec<_>>()
                .join(", ")
        }
        _ => value("current-value")
            .or(value("value"))
            .unwrap_or_default()
            .to_owned(),
    };
    let name = if label.is_empty() {
        value("name").unwrap_or_default()
    } else {
        label
    };
    prose.field(name, &shown)
}

/// A tick box or a list of a form that came from Word.
pub(super) fn fieldmark(node: Node, prose: &Prose) -> String {
    let values = |key| {
        let named = all(node, "param").filter(move |it| attribute(*it, "name") == Some(key));
        named.filter_map(|it| attribute(it, "value"))
    };
    let chosen = values("Dropdown_Selected")
        .next()
        .and_then(|it| it.parse().ok());
    let shown = match attribute(node, "type").unwrap_or_default() {
        kind if kind.ends_with("FORMCHECKBOX") => {
            tick(values("Checkbox_Checked").next() == Some("true"))
        }
        _ => values("Dropdown_ListEntry")
            .nth(chosen.unwrap_or(0))
            .unwrap_or_default(),
    };
    let name = attribute(node, "name").filter(|it| !it.starts_with("__Fieldmark"));
    prose.field(name.unwrap_or_default(), shown)
}
