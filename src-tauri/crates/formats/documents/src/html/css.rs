//! The rules of a page's style sheets, as they hold on a desktop's screen.

use std::collections::{HashMap, HashSet};

use dom_query::{Document, Matcher, NodeRef};

use super::{
    linked::{LINKS, Linked},
    styles::{AFTER, BEFORE, Marks, declared},
};

/// By the class, id or tag that an element must have, so that each element tries only a few.
pub(super) struct Sheets(HashMap<String, Vec<Rule>>);

struct Rule {
    /// Its rank among the rules that fit one element.
    weight: (usize, usize),
    matcher: Matcher,
    marks: Marks,
}

impl Sheets {
    pub fn of(document: &Document, elements: &[NodeRef], linked: &Linked) -> Self {
        let (mut rules, mut count) = (HashMap::<String, Vec<Rule>>::new(), 0);
        let classes: Vec<_> = elements.iter().filter_map(NodeRef::class).collect();
        let classes: HashSet<&str> = classes
            .iter()
            .flat_map(|it| it.split_ascii_whitespace())
            .collect();
        for text in texts(document, linked) {
            for (selectors, body) in rules_in(&text) {
                for selector in selectors.split(',').map(str::trim) {
                    if !could_fit(selector, &classes) {
                        continue;
                    }
                    let (selector, marks) = match selector.rsplit_once(':') {
                        Some((owner, side @ ("before" | "after"))) => {
                            let mark = if side == "before" { BEFORE } else { AFTER };
                            (
                                owner.trim_end_matches(':'),
                                Vec::from_iter(sign(body).map(|it| (mark, it))),
                            )
                        }
                        _ => (selector, declared(body)),
                    };
                    let Some(Ok(matcher)) = (!marks.is_empty()).then(|| Matcher::new(selector))
                    else {
                        continue;
                    };
                    let rank =
                        selector.matches('#').count() * 100 + selector.matches(['.', '[']).count();
                    count += 1;
                    let weight = (rank, count);
                    let rule = Rule {
                        weight,
                        matcher,
                        marks,
                    };
                    rules.entry(key(selector).into()).or_default().push(rule);
                }
            }
        }
        Self(rules)
    }

    /// The weightiest last.
    pub fn marks(&self, node: &NodeRef) -> Marks {
        let (classes, id) = (node.class().unwrap_or_default(), node.id_attr());
        let name = node.node_name().unwrap_or_default();
        let keys = classes
            .split_ascii_whitespace()
            .chain(id.as_deref())
            .chain([&*name]);
        let mut fitting: Vec<&Rule> = keys.filter_map(|key| self.0.get(key)).flatten().collect();
        fitting.retain(|rule| node.is_match(&rule.matcher));
        fitting.sort_by_key(|rule| rule.weight);
        fitting.iter().flat_map(|rule| rule.marks.clone()).collect()
    }
}

/// In the order in which they hold.
fn texts(document: &Document, linked: &Linked) -> Vec<String> {
    let mut all = Vec::new();
    for sheet in document.select(&format!("style, {LINKS}")).nodes() {
        if holds(&sheet.attr_or("media", "")) {
            let (own, address) = (without_comments(&sheet.text()), sheet.attr("href"));
            let texts = linked.texts(address.as_deref().into_iter().chain(imports(&own)));
            all.extend(texts.into_iter().map(without_comments));
            all.push(own);
        }
    }
    all
}

/// The addresses in those `@import` rules that hold.
pub(super) fn imports(css: &str) -> impl Iterator<Item = &str> {
    css.split("@import").skip(1).filter_map(|rule| {
        let rule = rule.trim_start().trim_start_matches("url(");
        let rule = rule.trim_start_matches([' ', '"', '\'']);
        let (address, rest) = rule.split_once(['"', '\'', ')'])?;
        let media = rest.split([';', '<', '\n']).next()?;
        (holds(media) || media.contains("layer")).then_some(address)
    })
}

fn key(selector: &str) -> &str {
    let last = selector
        .rsplit([' ', '>', '+', '~'])
        .next()
        .unwrap_or_default();
    let last = last.split([':', '[']).next().unwrap_or_default();
    last.rsplit(['.', '#']).next().unwrap_or_default()
}

/// Most rules of a large sheet need a class that the page does not have.
fn could_fit(selector: &str, classes: &HashSet<&str>) -> bool {
    let plain = selector.split(['(', '[']).next().unwrap_or_default();
    let names = plain.split('.').skip(1);
    let mut names = names.filter_map(|it| {
        it.split([' ', '>', '+', '~', ':', '#', '\n', '\r', '\t'])
            .next()
    });
    selector.contains('\\') || names.all(|name| classes.contains(name))
}

/// A rule's `content`, if it can change a figure.
fn sign(body: &str) -> Option<String> {
    let mut declarations = body.split(';').filter_map(|it| it.split_once(':'));
    let (_, value) = declarations.rfind(|it| it.0.trim() == "content")?;
    let mut parts = value.split(['"', '\'']).nth(1)?.split('\\');
    let mut text = parts.next()?.to_owned();
    for part in parts {
        let digits = part
            .bytes()
            .take(6)
            .take_while(u8::is_ascii_hexdigit)
            .count();
        text.push(char::from_u32(
            u32::from_str_radix(&part[..digits], 16).ok()?,
        )?);
        text += part[digits..].strip_prefix(' ').unwrap_or(&part[digits..]);
    }
    let is_code = text.trim().len() == 3 && text.trim().bytes().all(|it| it.is_ascii_uppercase());
    let is_sign = text.contains(|it| "-−–+%().,$€£¥₹✓✔✗✘".contains(it));
    (is_code || is_sign && text.chars().count() <= 4).then_some(text)
}

fn without_comments(css: &str) -> String {
    let mut parts = css.split("/*");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once("*/").map_or("", |(_, after)| after));
    let text: String = [first].into_iter().chain(rest).collect();
    text.replace("<!--", "").replace("-->", "")
}

/// Whether a media query is true of a wide screen.
pub(super) fn holds(query: &str) -> bool {
    let holds = |query: &str| {
        let mut words = query
            .split(['(', ')', ':', ' ', '\r', '\n', '\t'])
            .filter(|it| !it.is_empty());
        words.all(|word| {
            ["screen", "all", "only", "and", "min-width"].contains(&word)
                || word.starts_with(|it: char| it.is_ascii_digit())
        })
    };
    let query = query.to_ascii_lowercase().replace(" >", ">");
    let query = query.replace("width>=", "min-width:");
    query.split(',').any(holds)
}

/// The selectors and body of each rule that holds.
fn rules_in(css: &str) -> Vec<(&str, &str)> {
    let (mut rules, mut depth, mut start, mut open) = (Vec::new(), 0usize, 0, 0);
    let is_entered = |head: &str| match head.trim().strip_prefix("@media") {
        Some(query) => holds(query),
        None => head.contains("@layer") || head.contains("@supports") && !head.contains("not"),
    };
    for (at, sign) in css.match_indices(['{', '}', ';']) {
        match (sign, depth) {
            ("{", 0) if is_entered(&css[start..at]) => start = at + 1,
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
