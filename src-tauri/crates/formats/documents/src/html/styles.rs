//! The few styles that change a page's meaning, from its `style` attributes and elements.
//!
//! A sheet that is linked is not fetched, so the usual names of classes stand in for it.

use std::collections::HashMap;

use dom_query::{Document, Matcher, NodeRef};

pub(super) const STRUCK: &str = "data-struck";
pub(super) const PLACE: &str = "data-place";
pub(super) const DISPLAY: &str = "data-display";

/// An attribute to set, and its value.
type Marks = Vec<(&'static str, &'static str)>;

struct Rule {
    /// Its rank among the rules that fit one element.
    weight: (usize, usize),
    matcher: Matcher,
    marks: Marks,
}

pub(super) fn apply(document: &Document) {
    let rules = rules(document);
    for node in document
        .root()
        .descendants_it()
        .filter(NodeRef::is_element)
        .collect::<Vec<_>>()
    {
        let (classes, id) = (node.class().unwrap_or_default(), node.id_attr());
        let mut marks = Marks::new();
        if classes.split_ascii_whitespace().any(names_struck_text) {
            marks.push((STRUCK, "yes"));
        }
        let name = node.node_name().unwrap_or_default();
        let keys = classes
            .split_ascii_whitespace()
            .chain(id.as_deref())
            .chain([&*name]);
        let mut fitting: Vec<&Rule> = keys.filter_map(|key| rules.get(key)).flatten().collect();
        fitting.retain(|rule| node.is_match(&rule.matcher));
        fitting.sort_by_key(|rule| rule.weight);
        marks.extend(fitting.iter().flat_map(|rule| &rule.marks));
        marks.extend(node.attr("style").iter().flat_map(|style| declared(style)));
        for (mark, value) in marks {
            node.set_attr(mark, value);
        }
    }
}

fn names_struck_text(class: &str) -> bool {
    let endings = [
        "line-through",
        "linethrough",
        "strikethrough",
        "strike-through",
        "-strike",
        "strikeout",
    ];
    // One such as `hover:line-through` holds only at times.
    class == "strike" || endings.iter().any(|it| class.ends_with(it)) && !class.contains(':')
}

/// By the class, id or tag that an element must have, so that each element tries only a few.
fn rules(document: &Document) -> HashMap<String, Vec<Rule>> {
    let (mut rules, mut count) = (HashMap::<String, Vec<Rule>>::new(), 0);
    for sheet in document.select("style:not([media*=print])").nodes() {
        let text = without_comments(&sheet.text());
        for (selectors, body) in outermost(&text) {
            let marks = declared(body);
            for selector in selectors.split(',').filter(|_| !marks.is_empty()) {
                let last = selector
                    .trim()
                    .rsplit([' ', '>', '+', '~'])
                    .next()
                    .unwrap_or_default();
                let last = last.split([':', '[']).next().unwrap_or_default();
                let key = last.rsplit(['.', '#']).next().unwrap_or_default();
                let Ok(matcher) = Matcher::new(selector.trim()) else {
                    continue;
                };
                let rank =
                    selector.matches('#').count() * 100 + selector.matches(['.', '[']).count();
                count += 1;
                rules.entry(key.into()).or_default().push(Rule {
                    weight: (rank, count),
                    matcher,
                    marks: marks.clone(),
                });
            }
        }
    }
    rules
}

fn without_comments(css: &str) -> String {
    let mut parts = css.split("/*");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once("*/").map_or("", |(_, after)| after));
    let text: String = [first].into_iter().chain(rest).collect();
    text.replace("<!--", "").replace("-->", "")
}

/// The selectors and body of each rule that holds on every screen.
fn outermost(css: &str) -> Vec<(&str, &str)> {
    let (mut rules, mut depth, mut start, mut open) = (Vec::new(), 0usize, 0, 0);
    for (at, sign) in css.match_indices(['{', '}', ';']) {
        match (sign, depth) {
            ("{", 0) => (open, depth) = (at, 1),
            ("{", _) => depth += 1,
            ("}", 1) => {
                let selectors = css[start..open].trim();
                rules
                    .extend((!selectors.starts_with('@')).then(|| (selectors, &css[open + 1..at])));
                (start, depth) = (at + 1, 0);
            }
            (_, 0) => start = at + 1,
            ("}", _) => depth -= 1,
            _ => {}
        }
    }
    rules
}

fn declared(style: &str) -> Marks {
    let mark = |declaration: &str| {
        let declaration = declaration.to_ascii_lowercase();
        let (property, value) = declaration.split_once(':')?;
        let value = value.trim().trim_end_matches("!important").trim_end();
        Some(match (property.trim(), value) {
            ("text-decoration" | "text-decoration-line", _) if value.contains("line-through") => {
                (STRUCK, "yes")
            }
            ("text-decoration" | "text-decoration-line", _) => (STRUCK, "no"),
            ("vertical-align", "super") => (PLACE, "raised"),
            ("vertical-align", "sub") => (PLACE, "lowered"),
            ("vertical-align", "top" | "text-top") => (PLACE, "high"),
            ("top", _) if value.starts_with('-') => (PLACE, "high"),
            ("display", "none") => (DISPLAY, "none"),
            ("display", "inline" | "contents") => (DISPLAY, "inline"),
            ("display", "flex" | "inline-flex" | "grid" | "inline-grid") => (DISPLAY, "apart"),
            ("display", _) => (DISPLAY, "block"),
            _ => return None,
        })
    };
    style.split(';').filter_map(mark).collect()
}
