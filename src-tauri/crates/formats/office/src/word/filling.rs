//! Filling in a Word template.

use std::collections::BTreeMap;

use deskhand_documents::{
    field_arguments,
    nodes::{at, attribute, child, elements, setting},
    package::xml,
};
use roxmltree::Node;

use super::{
    changing::{self, Scope},
    controls::{control, old},
    deleting,
    fields::{Field, Form, fields},
    file::{File, Protection, Word},
    lines::Wrap,
    markup::{is, look_of, paragraph_beside},
    notation::cleaned,
    pen::Pen,
    refused,
    runs::{END, Put},
};
use crate::{
    Result,
    fill::{Answers, Filled, Language, Value},
    text::{self, Change},
};

pub(crate) fn fill(bytes: &[u8], answers: &mut Answers) -> Result<Filled> {
    let mut word = Word::open(bytes, true)?;
    let protection = word.file.protection;
    if !matches!(protection, Protection::None | Protection::Forms) {
        return Err(protection.refusal());
    }
    word.file.is_tracked = false;
    let shown = word.step(|pen| {
        answers.language = Language::of(&language(pen)?);
        let (fields, mut shown) = (fields(pen)?, Vec::new());
        for field in &fields {
            let Some(value) = answers.get(&field.names, &field.about(pen), field.is_empty) else {
                continue;
            };
            let text = match field.form {
                Form::Mark => mark(pen, field, &value, &answers.language)?,
                Form::Merge(wrap) => merge(pen, field, wrap, &value, &answers.language)?,
                Form::Old(wrap, data) => old(pen, field, (wrap, data), &value, &answers.language)?,
                Form::Control(wrap, about) => {
                    control(pen, field, (wrap, about), &value, &answers.language)?
                }
            };
            let entry = (field.names[0].clone(), text);
            shown.extend((!shown.contains(&entry)).then_some(entry));
        }
        drop_emptied_lines(pen, &fields);
        Ok(shown)
    })?;
    make_a_document(&mut word.file)?;
    let edited = word.finish()?;
    Ok(Filled {
        bytes: edited.bytes,
        fields: shown,
        warnings: edited.warnings,
        ..Filled::default()
    })
}

/// That of most of its text.
fn language(pen: &mut Pen) -> Result<String> {
    let styles = pen.file.part_text("styles")?;
    let styles = styles.as_deref().map(xml).transpose()?;
    let usual = styles.as_ref().and_then(|it| {
        let root = it.root_element();
        let normal = elements(root).find(|it| {
            attribute(*it, "type") == Some("paragraph") && attribute(*it, "default") == Some("1")
        });
        normal
            .and_then(|it| setting(it, &["rPr", "lang"]))
            .or(setting(root, &["docDefaults", "rPrDefault", "rPr", "lang"]))
    });
    let mut lengths = BTreeMap::<&str, usize>::new();
    for atom in pen.lines.iter().flat_map(|it| &it.atoms) {
        let own = atom
            .node
            .parent()
            .and_then(|it| setting(it, &["rPr", "lang"]));
        *lengths
            .entry(own.or(usual).unwrap_or_default())
            .or_default() += atom.range.len();
    }
    Ok(lengths
        .into_iter()
        .max_by_key(|it| it.1)
        .map_or("", |it| it.0)
        .into())
}

/// A letter is no template, and does not ask for the table when it is opened.
fn make_a_document(file: &mut File) -> Result<()> {
    for part in file.parts("settings")? {
        let mut sources = Vec::new();
        file.package.patch(&part, |root, patch| {
            if let Some(merge) = child(root, "mailMerge") {
                sources.extend(
                    merge
                        .descendants()
                        .filter_map(|it| attribute(it, "id"))
                        .map(String::from),
                );
                patch.remove(merge);
            }
            Ok(())
        })?;
        sources
            .iter()
            .try_for_each(|id| file.package.unrelate(&part, id))?;
    }
    file.package.patch("[Content_Types].xml", |root, patch| {
        for node in elements(root) {
            let old = attribute(node, "ContentType").unwrap_or_default();
            let new = old.replace(
                "wordprocessingml.template.main",
                "wordprocessingml.document.main",
            );
            let new = new.replace(
                "ms-word.template.macroEnabledTemplate",
                "ms-word.document.macroEnabled",
            );
            if new != old {
                patch.set_attribute(node, "ContentType", Some(&new));
            }
        }
        Ok(())
    })
}

/// As Word's own mail merge does with the second line of an address.
fn drop_emptied_lines<'a>(pen: &mut Pen<'a, '_>, fields: &[Field<'a>]) {
    for fields in fields.chunk_by(|one, other| one.line.index == other.line.index) {
        let line = fields[0].line;
        let Some(changes) = pen.changes.get(&line.index) else {
            continue;
        };
        if fields
            .iter()
            .all(|it| matches!(it.form, Form::Mark | Form::Merge(_)))
            && text::applied(&line.text, 0..line.text.len(), changes)
                .trim()
                .is_empty()
            && line
                .atoms
                .iter()
                .all(|it| !it.range.is_empty() && !is(it.node, "br"))
            && line.wraps.iter().all(|it| it.first.and(it.last).is_some())
            && paragraph_beside(line.node, false).is_some()
            && at(line.node, &["pPr", "sectPr"]).is_none()
        {
            pen.patch(line.node)
                .replace(line.node.range(), deleting::ends_in(line.node));
        }
    }
}

pub(super) fn expect(pen: &mut Pen, field: &Field, new: &str) {
    let change = Change {
        range: field.range.clone(),
        new: new.into(),
        like: 0,
    };
    pen.changes
        .entry(field.line.index)
        .or_default()
        .push(change);
}

fn mark<'a>(
    pen: &mut Pen<'a, '_>,
    field: &Field<'a>,
    value: &Value,
    language: &Language,
) -> Result<String> {
    let (range, new) = (field.range.clone(), cleaned(&language.shown(value)));
    let scope = Scope {
        found: range.clone(),
        is_marked: false,
        is_echo: field.line.wraps_of(range.clone()).any(Wrap::is_field),
        addresses: &[],
    };
    // Its name has the look that was meant, which its brackets may lack.
    let name = field.line.text[range.start + 2..].trim_start();
    let like = field.line.text.len() - name.len();
    changing::change(
        pen,
        field.line,
        vec![Change {
            range,
            new: new.clone(),
            like,
        }],
        &scope,
    )?;
    Ok(new)
}

/// That of its text, or else of what `holder` has for it.
pub(super) fn look(field: &Field, holder: Option<Node>) -> String {
    match field
        .line
        .atoms_in(&field.range)
        .first()
        .filter(|_| !field.range.is_empty())
    {
        Some(atom) => field.line.look_of(atom),
        None => holder.map(|it| look_of(it, "")).unwrap_or_default(),
    }
}

fn merge<'a>(
    pen: &mut Pen<'a, '_>,
    field: &Field<'a>,
    wrap: &Wrap<'a>,
    value: &Value,
    language: &Language,
) -> Result<String> {
    let words = field_arguments(&wrap.code);
    let after = |option: &'static str| {
        words
            .iter()
            .enumerate()
            .filter_map(|(at, word)| match word.strip_prefix(option)? {
                "" => words.get(at + 1).copied(),
                joined => Some(joined),
            })
            .collect::<Vec<_>>()
    };
    let dated = after("\\@").pop().and_then(|it| language.date(value, it));
    let counted = || after("\\#").pop().and_then(|it| language.number(value, it));
    let mut text = dated
        .or_else(counted)
        .unwrap_or_else(|| language.shown(value));
    let capital = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    for case in after("\\*") {
        text = match &*case.to_lowercase() {
            "upper" => text.to_uppercase(),
            "lower" => text.to_lowercase(),
            "firstcap" => capital(&text),
            "caps" => text
                .to_lowercase()
                .split_inclusive(' ')
                .map(capital)
                .collect(),
            "cardtext" | "dollartext" | "ordtext" | "ordinal" | "roman" | "alphabetic"
                if value.number.is_some() =>
            {
                return refused(format!(
                    "has Word spell out the number in \"{}\" ({case}). Give it as the text that should show.",
                    field.names[0]
                ));
            }
            _ => text,
        };
    }
    if !text.is_empty() {
        text = cleaned(&[after("\\b").concat(), text, after("\\f").concat()].concat());
    }
    pen.cut_wrap(wrap);
    let look = look(field, wrap.node.parent().filter(|it| is(*it, "r")));
    pen.put(
        (wrap.last.unwrap_or(wrap.node), END),
        Put::Text {
            look,
            text: text.clone(),
        },
    );
    expect(pen, field, &text);
    Ok(text)
}
