//! A web page as Markdown, for files, mail, books and `web_fetch` alike.
//!
//! The converters that libraries offer know nothing of a page's styles, and give a table only as text.

mod css;
mod flow;
mod linked;
mod mathml;
mod styles;
mod table;
mod unread;

use dom_query::{Document, NodeRef};
pub use linked::Linked;

use crate::{limits, notation, prose::Prose};

const UNSEEN: &str = "script, style, noscript, template, head > *:not(title, base, meta), \
    source, link, datalist, rp, rt, svg :is(path, defs, desc, metadata, symbol), input[type=hidden i]";

/// What matters of its styles is put on its elements, and what no reader sees is gone.
pub fn parse(html: &str, linked: &Linked) -> Document {
    let document = Document::from(html);
    flatten(&document);
    styles::apply(&document, linked);
    document.select(UNSEEN).remove();
    // As text, since the library that finds a page's article drops controls.
    for control in document.select("input, select, textarea").nodes() {
        if let Some(value) = filled(control) {
            control.rename("span");
            control.set_text(value);
            let name = ["aria-label", "name", "id"]
                .into_iter()
                .find_map(|it| control.attr(it));
            let is_tick = is_tick(control);
            control.retain_attrs(&[styles::DISPLAY]);
            // A tick is often hidden behind a drawn one.
            if is_tick {
                control.remove_attr(styles::DISPLAY);
            } else {
                control.set_attr("data-field", &name.unwrap_or_default());
            }
        }
    }
    document
}

/// Of a part of what [`parse`] gave.
pub fn markdown(node: &NodeRef) -> String {
    flow::text(node, &mut Prose::default())
}

pub(crate) fn read(html: &str, prose: &mut Prose) -> String {
    read_styled(html, &Linked::default(), prose)
}

pub(crate) fn read_styled(html: &str, linked: &Linked, prose: &mut Prose) -> String {
    body(&parse(html, linked), prose)
}

fn body(document: &Document, prose: &mut Prose) -> String {
    let body = document.select_single("body, frameset");
    let text = body.nodes().first().map(|body| flow::text(body, prose));
    text.unwrap_or_default()
}

/// A file of its own has its title above it, unless it starts with the same.
pub(crate) fn read_page(html: &str, linked: &Linked, prose: &mut Prose) -> String {
    let document = parse(html, linked);
    let text = body(&document, prose);
    let title = document.select_single("head > title").text();
    let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.lines().next().unwrap_or_default().contains(&title) {
        true => text,
        false => format!("{}\n\n{text}", notation::marker("Title", &title)),
    }
}

/// A formula of OpenDocument's.
pub(crate) fn formula(mathml: &str) -> Option<String> {
    let document = Document::from(mathml.replace("<math:", "<").replace("</math:", "</"));
    flatten(&document);
    let math = document.select_single("math");
    math.nodes().first().map(mathml::text)
}

/// What lies too deep becomes plain text, since all that follows recurses.
fn flatten(document: &Document) {
    let mut waiting = vec![(document.root(), 0)];
    while let Some((node, depth)) = waiting.pop() {
        match depth < limits::HTML_NESTING {
            true => waiting.extend(elements(&node).map(|child| (child, depth + 1))),
            false => node.set_text(node.text()),
        }
    }
}

fn elements<'a>(node: &NodeRef<'a>) -> impl Iterator<Item = NodeRef<'a>> + use<'a> {
    node.children_it(false).filter(NodeRef::is_element)
}

fn is_tick(control: &NodeRef) -> bool {
    let kind = control.attr_or("type", "").to_ascii_lowercase();
    kind == "checkbox" || kind == "radio"
}

/// What a control shows, if that is a value. A password is never one.
fn filled(control: &NodeRef) -> Option<String> {
    let value = if control.has_name("select") {
        let options = control.descendants_it().filter(|it| it.has_name("option"));
        let options: Vec<NodeRef> = options.collect();
        let mut chosen: Vec<_> = options
            .iter()
            .filter(|it| it.has_attr("selected"))
            .collect();
        if chosen.is_empty() && !control.has_attr("multiple") {
            chosen.extend(options.first());
        }
        let texts: Vec<String> = chosen.iter().map(|it| it.text().trim().into()).collect();
        texts.join(", ")
    } else if control.has_name("textarea") {
        control.text().into()
    } else if is_tick(control) {
        format!(" {} ", notation::tick(control.has_attr("checked")))
    } else {
        let kind = control.attr_or("type", "").to_ascii_lowercase();
        let is_value = !["password", "submit", "button", "reset", "image"].contains(&&*kind);
        is_value.then(|| control.attr_or("value", ""))?.into()
    };
    Some(value)
}

/// In HTML, `<title/>` or `<script/>` would open an element that swallows the rest of the page.
pub(crate) fn from_xhtml(xhtml: &str) -> String {
    let mut html = String::with_capacity(xhtml.len());
    for piece in xhtml.split_inclusive("/>") {
        let tag = piece.strip_suffix("/>").and_then(|it| it.rsplit_once('<'));
        let name =
            tag.and_then(|(_, tag)| tag.split_whitespace().next().filter(|_| !tag.contains('>')));
        match name {
            Some(name) if name != "br" => {
                html += &format!("{}></{name}>", &piece[..piece.len() - 2])
            }
            _ => html += piece,
        }
    }
    html
}
