//! Setting a content control, or a field of an older form.

use deskhand_documents::nodes::{attribute, child, elements, setting};
use deskhand_tool::{alike, shortened};
use roxmltree::Node;

use super::{
    changing::spot_in,
    deleting,
    fields::Field,
    filling::{expect, look},
    lines::{Element, Wrap},
    markup::{self, is, look_of},
    notation::cleaned,
    pen::Pen,
    refused,
    runs::{END, Put},
    stores::Binding,
};
use crate::{
    Result,
    fill::{Language, Value},
    patch::{Patch, escaped},
};

fn ticked(field: &Field, value: &Value) -> Result<bool> {
    match value.is_yes() {
        Some(is_ticked) => Ok(is_ticked),
        None => refused(format!(
            "has a tick box \"{}\", which takes true or false, and not “{}”.",
            field.names[0],
            shortened(&value.text, 60)
        )),
    }
}

fn told(is_ticked: bool) -> String {
    if is_ticked { "ticked" } else { "not ticked" }.into()
}

fn chosen(field: &Field, text: &str) -> Result<usize> {
    let key = |text: &str| alike::plain(text).trim().to_lowercase();
    let shown = field.choices.iter().position(|it| key(it.0) == key(text));
    match shown.or_else(|| field.choices.iter().position(|it| key(it.1) == key(text))) {
        Some(at) => Ok(at),
        None => {
            let choices = shortened(
                &Vec::from_iter(field.choices.iter().map(|it| it.0)).join(" | "),
                2000,
            );
            refused(format!(
                "has no choice “{}” in the list \"{}\". It has: {choices}.",
                shortened(text, 60),
                field.names[0]
            ))
        }
    }
}

/// Cuts the text in it, and leaves its notes and pictures.
fn clear<'a>(pen: &mut Pen<'a, '_>, field: &Field<'a>) {
    let atoms = field.line.atoms_in(&field.range).iter();
    for atom in atoms.filter(|it| !it.range.is_empty() && !field.range.is_empty()) {
        pen.cut(atom.node, 0..spot_in(field.line, atom, END).1);
    }
}

pub(super) fn old<'a>(
    pen: &mut Pen<'a, '_>,
    field: &Field<'a>,
    (wrap, data): (&Wrap<'a>, Element<'a>),
    value: &Value,
    language: &Language,
) -> Result<String> {
    let set = |patch: &mut Patch, parent: Node, tag: &'static str, value: usize, later: &[&str]| {
        let xml = format!("<w:{tag} w:val=\"{value}\"/>");
        match child(parent, tag) {
            Some(old) => patch.replace(old.range(), xml),
            None => patch.insert(parent, xml, later),
        }
    };
    if let Some(tick) = child(data, "checkBox") {
        let is_ticked = ticked(field, value)?;
        set(pen.patch(tick), tick, "checked", is_ticked.into(), &[]);
        return Ok(told(is_ticked));
    }
    if let Some(list) = child(data, "ddList") {
        let at = chosen(field, &language.shown(value))?;
        set(
            pen.patch(list),
            list,
            "result",
            at,
            &["default", "listEntry"],
        );
        return Ok(field.choices[at].0.into());
    }
    let about = |tag| setting(data, &["textInput", tag]);
    let formatted = about("format").and_then(|pattern| match about("type")? {
        "date" => language.date(value, pattern),
        "number" => language.number(value, pattern),
        _ => None,
    });
    let text = cleaned(&formatted.unwrap_or_else(|| language.shown(value)));
    if let Some(most @ 1..) = about("maxLength").and_then(|it| it.parse::<usize>().ok())
        && text.chars().count() > most
    {
        return refused(format!(
            "takes at most {most} characters in \"{}\", and “{}” has more.",
            field.names[0],
            shortened(&text, 60)
        ));
    }
    let end = (wrap.last.unwrap_or(wrap.node), 0);
    if wrap.separator.is_none() {
        pen.put(
            end,
            Put::Runs("<w:r><w:fldChar w:fldCharType=\"separate\"/></w:r>".into()),
        );
    }
    // Word shows an empty one as five wide spaces.
    let new = if text.is_empty() {
        "\u{2002}".repeat(5)
    } else {
        text.clone()
    };
    clear(pen, field);
    expect(pen, field, &new);
    pen.put(
        end,
        Put::Runs(markup::run(&look(field, wrap.node.parent()), &new)),
    );
    Ok(text)
}

/// Sets the attribute under the prefix that it has, or else under that of its element.
fn set_own(patch: &mut Patch, node: Node, key: &str, value: Option<&str>) {
    let given = node.attributes().find(|it| it.name() == key);
    let name = given.map(|it| node.document().input_text()[it.range_qname()].to_owned());
    let prefix = Some(crate::patch::prefix(node)).filter(|it| !it.is_empty());
    patch.set_attribute(
        node,
        &name.unwrap_or(format!("{}{key}", prefix.unwrap_or("w:"))),
        value,
    );
}

pub(super) fn control<'a>(
    pen: &mut Pen<'a, '_>,
    field: &Field<'a>,
    (wrap, about): (&Wrap<'a>, Element<'a>),
    value: &Value,
    language: &Language,
) -> Result<String> {
    let content = child(wrap.node, "sdtContent").unwrap_or(wrap.node);
    let spot = (
        if wrap.first.is_some() {
            content
        } else {
            field.line.node
        },
        END,
    );
    let binding = Binding::of(about);
    if let Some(prompt) = child(about, "showingPlcHdr") {
        pen.patch(prompt).remove(prompt);
    }
    if let Some(tick) = child(about, "checkbox") {
        let is_ticked = ticked(field, value)?;
        let run = tick_run(pen, tick, content, is_ticked);
        pen.put(spot, Put::Runs(run));
        binding
            .iter()
            .try_for_each(|it| it.set(pen.file, &is_ticked.to_string()))?;
        return Ok(told(is_ticked));
    }
    if binding.is_some()
        && !elements(about).any(|it| is(it, "text date dropDownList comboBox"))
        && child(about, "dataBinding")
            .is_some_and(|it| it.tag_name().namespace() != about.tag_name().namespace())
    {
        return refused(format!(
            "has \"{}\" linked to formatted data, which only Word can write. Give null for it.",
            field.names[0]
        ));
    }
    let mut text = cleaned(&language.shown(value));
    let mut stored = text.clone();
    if let Some(list) = elements(about).find(|it| is(*it, "dropDownList comboBox")) {
        match chosen(field, &text) {
            Ok(at) => (text, stored) = (field.choices[at].0.into(), field.choices[at].1.into()),
            Err(why) if is(list, "dropDownList") && !text.is_empty() => return Err(why),
            Err(_) => {}
        }
        if attribute(list, "lastValue").is_some() {
            set_own(pen.patch(list), list, "lastValue", Some(&stored));
        }
    } else if let Some(date) = child(about, "date") {
        let own = setting(date, &["lid"]).map_or_else(|| language.clone(), Language::of);
        text = setting(date, &["dateFormat"])
            .and_then(|it| own.date(value, it))
            .unwrap_or(text);
        let full = value
            .moment()
            .map(|it| it.strftime("%Y-%m-%dT%H:%M:%SZ").to_string());
        set_own(pen.patch(date), date, "fullDate", full.as_deref());
        stored = match (setting(date, &["storeMappedDataAs"]), full) {
            (Some("text"), _) | (_, None) => text.clone(),
            (Some("date"), Some(full)) => full.split('T').next().unwrap_or_default().into(),
            (_, Some(full)) => full,
        };
    }
    binding
        .iter()
        .try_for_each(|it| it.set(pen.file, &stored))?;

    clear(pen, field);
    expect(pen, field, &text);
    pen.put(
        spot,
        Put::Text {
            look: look(field, Some(about)),
            text: text.clone(),
        },
    );
    if wrap.first.is_none() {
        deleting::lines(pen, &Vec::from_iter(pen.lines_in(content).iter().skip(1)))?;
    }
    Ok(text)
}

/// Sets its state, cuts its old sign, and gives the run with the new one.
fn tick_run<'a>(
    pen: &mut Pen<'a, '_>,
    tick: Element<'a>,
    content: Element<'a>,
    is_ticked: bool,
) -> String {
    let (prefix, state) = (crate::patch::prefix(tick), u8::from(is_ticked));
    let xml = format!("<{prefix}checked {prefix}val=\"{state}\"/>");
    match child(tick, "checked") {
        Some(old) => pen.patch(tick).replace(old.range(), xml),
        None => pen
            .patch(tick)
            .insert(tick, xml, &["checkedState", "uncheckedState"]),
    }
    let signs = Vec::from_iter(content.descendants().filter(|it| is(*it, "t sym")));
    signs.iter().for_each(|it| pen.cut(*it, 0..END));
    let look = signs
        .first()
        .and_then(|it| it.parent())
        .map(|it| look_of(it, ""))
        .unwrap_or_default();
    let state = child(
        tick,
        if is_ticked {
            "checkedState"
        } else {
            "uncheckedState"
        },
    );
    let code = state.and_then(|it| u32::from_str_radix(attribute(it, "val")?, 16).ok());
    match (code, state.and_then(|it| attribute(it, "font"))) {
        (Some(code @ (..0x100 | 0xF000..0xF100)), Some(font))
            if font.contains("dings") || font == "Symbol" =>
        {
            format!(
                "<w:r>{look}<w:sym w:font=\"{}\" w:char=\"{:04X}\"/></w:r>",
                escaped(font),
                code | 0xF000
            )
        }
        _ => markup::run(
            &look,
            &code
                .and_then(char::from_u32)
                .unwrap_or(if is_ticked { '☒' } else { '☐' })
                .to_string(),
        ),
    }
}
