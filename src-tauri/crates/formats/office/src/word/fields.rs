//! What can be filled in: marks, merge fields, the fields of old forms and content controls.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
};

use deskhand_documents::{
    field_arguments,
    nodes::{at, attribute, child, children, elements, setting, switch},
};
use deskhand_tool::shortened;

use super::{
    lines::{Element, Kind, Line, Wrap, holds},
    markup::{around, is},
    pen::Pen,
    refused,
    stores::Binding,
};
use crate::Result;

pub(super) struct Field<'a> {
    pub line: &'a Line<'a>,
    pub range: Range<usize>,
    pub form: Form<'a>,
    /// The usual one first.
    pub names: Vec<String>,
    pub is_empty: bool,
    pub is_tick: bool,
    /// Of a list: what each shows, and its value.
    pub choices: Vec<(&'a str, &'a str)>,
    /// It takes no value from another of its name, which is only a label.
    is_apart: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Mark,
    Merge(&'a Wrap<'a>),
    /// With its settings.
    Old(&'a Wrap<'a>, Element<'a>),
    Control(&'a Wrap<'a>, Element<'a>),
}

impl<'a> Field<'a> {
    fn new(line: &'a Line<'a>, range: Range<usize>, form: Form<'a>, name: &str) -> Self {
        Self {
            line,
            range,
            form,
            names: Vec::from_iter((!name.trim().is_empty()).then(|| name.trim().into())),
            is_empty: true,
            is_tick: false,
            choices: Vec::new(),
            is_apart: false,
        }
    }

    /// What kind it is and where, for someone who has only the list of fields.
    pub fn about(&self, pen: &Pen) -> String {
        let mut all = Vec::from_iter(self.is_tick.then(|| "true or false".to_owned()));
        if !self.choices.is_empty() {
            let choices = Vec::from_iter(self.choices.iter().map(|it| it.0));
            all.push(format!("one of {}", shortened(&choices.join(" | "), 300)));
        }
        let label = self.label(pen);
        if self.is_apart && !label.is_empty() && self.names.first() != Some(&label) {
            all.push(format!("beside “{label}”"));
        }
        match all.is_empty() {
            true => String::new(),
            false => format!(" ({})", all.join(", ")),
        }
    }

    /// The words after a tick box, or before another field.
    fn label(&self, pen: &Pen) -> String {
        let (line, Range { start, end }) = (self.line, self.range.clone());
        let others = || {
            line.wraps
                .iter()
                .filter(|it| it.kind != Kind::Link && it.first.is_some())
        };
        let from = others()
            .map(|it| it.range.end)
            .filter(|it| *it < start)
            .max();
        let to = others()
            .map(|it| it.range.start)
            .filter(|it| *it > end)
            .min();
        let (before, after) = (
            &line.text[from.unwrap_or(0)..start],
            &line.text[end..to.unwrap_or(line.text.len())],
        );
        let is_near = |it: &&Line| it.story == line.story && !it.is_blank() && it.wraps.is_empty();
        let above = pen.lines[..line.index]
            .iter()
            .rev()
            .take(3)
            .find(is_near)
            .map_or("", |it| &it.text);
        let beside = pen.lines.get(line.index + 1).filter(|it| {
            is_near(it)
                && around(it.node, "tr").is_some()
                && around(it.node, "tr") == around(line.node, "tr")
        });
        let order = match self.is_tick {
            true => [after, before, beside.map_or("", |it| &it.text), above],
            false => [before, after, above, ""],
        };
        let words = order
            .into_iter()
            .map(|it| it.trim_matches(|it: char| !it.is_alphanumeric()));
        let words = words
            .into_iter()
            .find(|it| !it.is_empty())
            .unwrap_or_default();
        Vec::from_iter(words.split_whitespace().take(6)).join(" ")
    }
}

/// In the order of the file.
pub(super) fn fields<'a>(pen: &Pen<'a, '_>) -> Result<Vec<Field<'a>>> {
    let mut all = Vec::new();
    for line in pen.lines {
        let mut own = Vec::from_iter(marks(line));
        for wrap in &line.wraps {
            let field = match &*wrap.field_name() {
                _ if wrap.kind == Kind::Control => control(pen, line, wrap),
                "MERGEFIELD" if !wrap.is_in_code && wrap.first.and(wrap.last).is_some() => {
                    let name = field_arguments(&wrap.code)
                        .get(1)
                        .copied()
                        .unwrap_or_default();
                    Some(Field::new(
                        line,
                        wrap.range.clone(),
                        Form::Merge(wrap),
                        name,
                    ))
                }
                kind @ ("MERGEFIELD" | "ADDRESSBLOCK" | "GREETINGLINE" | "NEXT" | "NEXTIF"
                | "SKIPIF") => {
                    let kind = if kind == "MERGEFIELD" { "IF" } else { kind };
                    return refused(format!(
                        "has a mail merge rule ({kind}) that only Word can work out. Ask the user to put a plain merge field or a {{{{Name}}}} mark in its place."
                    ));
                }
                _ => old(line, wrap),
            };
            // A mark in a field's text says better what belongs there, and one in a merge field is its result.
            let is_inside =
                |it: &Field| matches!(it.form, Form::Mark) && holds(&wrap.range, &it.range);
            match field {
                Some(field)
                    if matches!(field.form, Form::Merge(_)) || !own.iter().any(is_inside) =>
                {
                    own.retain(|it| !is_inside(it));
                    own.push(field);
                }
                _ => {}
            }
        }
        own.sort_by_key(|it| it.range.start);
        all.extend(own);
    }
    name_apart(pen, &mut all);
    Ok(all)
}

fn marks<'a>(line: &'a Line<'a>) -> impl Iterator<Item = Field<'a>> {
    line.text.match_indices("}}").filter_map(|(end, _)| {
        let start = line.text[..end].rfind("{{")?;
        let name = &line.text[start + 2..end];
        let is_name = !name.trim().is_empty() && !name.contains(['{', '}', '\n']);
        is_name.then(|| Field::new(line, start..end + 2, Form::Mark, name))
    })
}

fn old<'a>(line: &'a Line<'a>, wrap: &'a Wrap<'a>) -> Option<Field<'a>> {
    let data = child(wrap.node, "ffData").filter(|_| wrap.first.and(wrap.last).is_some())?;
    let kind = setting(data, &["textInput", "type"]).unwrap_or_default();
    if switch(data, &["enabled"]) == Some(false)
        || kind == "calculated"
        || kind.starts_with("current")
    {
        return None;
    }
    let entries = child(data, "ddList")
        .into_iter()
        .flat_map(|it| children(it, "listEntry"));
    Some(Field {
        is_empty: wrap.kind == Kind::Typed && line.text[wrap.range.clone()].trim().is_empty(),
        is_tick: child(data, "checkBox").is_some(),
        choices: entries
            .filter_map(|it| attribute(it, "val"))
            .map(|it| (it, it))
            .collect(),
        is_apart: true,
        ..Field::new(
            line,
            wrap.range.clone(),
            Form::Old(wrap, data),
            setting(data, &["name"]).unwrap_or_default(),
        )
    })
}

fn control<'a>(pen: &Pen<'a, '_>, line: &'a Line<'a>, wrap: &'a Wrap<'a>) -> Option<Field<'a>> {
    let (about, content) = (child(wrap.node, "sdtPr")?, child(wrap.node, "sdtContent")?);
    let has = |names| elements(about).any(|it| is(it, names));
    let lines = if wrap.first.is_some() {
        &[]
    } else {
        pen.lines_in(content)
    };
    let holds_more = content
        .descendants()
        .any(|it| is(it, "sdt tr txbxContent ffData fldSimple instrText"))
        || lines.iter().any(|it| {
            it.holder() != line.holder()
                || it.index < line.index
                || it.index > line.index && marks(it).next().is_some()
        });
    let is_locked = setting(about, &["lock"]).is_some_and(|it| it.ends_with("ontentLocked"));
    if holds_more
        || is_locked
        || has(
            "docPartObj docPartList citation bibliography group picture equation repeatingSection repeatingSectionItem",
        )
    {
        return None;
    }
    let binding = Binding::of(about);
    let names = [
        setting(about, &["alias"]),
        setting(about, &["tag"]),
        binding.as_ref().map(Binding::name),
    ];
    let names = names.into_iter().flatten().map(str::trim);
    let names = Vec::from_iter(
        names
            .filter(|it| !it.is_empty() && !it.starts_with("goog_"))
            .map(String::from),
    );
    let items = about.descendants().filter(|it| is(*it, "listItem"));
    let choices = items.filter_map(|it| {
        let value = attribute(it, "value").filter(|it| !it.is_empty())?;
        Some((attribute(it, "displayText").unwrap_or(value), value))
    });
    let is_tick = has("checkbox");
    (!names.is_empty() || has("showingPlcHdr text date dropDownList comboBox checkbox")).then(
        || Field {
            is_empty: !is_tick
                && (wrap.is_prompt()
                    || line.text[wrap.range.clone()].trim().is_empty() && lines.len() <= 1),
            is_tick,
            choices: choices.collect(),
            is_apart: binding.is_none()
                && (names.is_empty() || is_tick || around(line.node, "tr").is_some()),
            names,
            ..Field::new(line, wrap.range.clone(), Form::Control(wrap, about), "")
        },
    )
}

/// Names those without a name after their label, and numbers those that only happen to share one.
fn name_apart<'a>(pen: &Pen<'a, '_>, all: &mut [Field<'a>]) {
    let (mut seen, mut bound) = (
        BTreeMap::<String, Vec<Option<Element>>>::new(),
        Vec::<(Binding, Vec<String>)>::new(),
    );
    let mut originals = VecDeque::new();
    for field in all {
        if field.line.is_copy
            && let Some(names) = originals.pop_front()
        {
            field.names = names;
            continue;
        }
        let is_unnamed = field.names.is_empty();
        if is_unnamed {
            let prompt = field.line.text[field.range.clone()]
                .trim()
                .strip_prefix('[')
                .and_then(|it| it.strip_suffix(']'));
            let label = prompt.map_or_else(|| field.label(pen), String::from);
            field.names.push(if label.is_empty() {
                "Field".into()
            } else {
                label
            });
        }
        if field.is_apart {
            // Named controls are told apart only within a table, whose rows repeat them.
            let is_control =
                matches!(field.form, Form::Control(..)) && !is_unnamed && !field.is_tick;
            let table = around(field.line.node, "tbl").filter(|_| is_control);
            let earlier = seen.entry(field.names[0].to_lowercase()).or_default();
            earlier.push(table);
            if let count @ 2.. = earlier.iter().filter(|it| **it == table).count() {
                field.names = vec![format!("{} #{count}", field.names[0])];
            }
        } else if let Form::Control(_, about) = field.form
            && let Some(binding) = Binding::of(about)
        {
            match bound.iter().find(|it| it.0 == binding) {
                Some((_, names)) => field.names.clone_from(names),
                None => bound.push((binding, field.names.clone())),
            }
        }
        let choice = around(field.line.node, "Choice").and_then(|it| it.parent());
        if choice.and_then(|it| at(it, &["Fallback"])).is_some() {
            originals.push_back(field.names.clone());
        }
    }
}
