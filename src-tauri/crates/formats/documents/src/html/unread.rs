//! The figures of a page that a style sheet which was not read may strike or raise.

use std::{
    collections::{BTreeSet, HashMap},
    iter::successors,
};

use dom_query::NodeRef;

use super::{
    elements,
    styles::{PLACE, STRUCK, is_hidden},
};
use crate::notation::MAYBE_STRUCK;

/// A class that is made of these words and of numbers only lays a table out, or colours it.
const HARMLESS: &str = "odd even alt first last row col cell text align left right center end bold \
    total subtotal sum footer header negative positive neg pos success danger warning";

type Figure<'a> = (NodeRef<'a>, BTreeSet<String>);

/// Marks those whose classes set them apart from the others in their column, or on the page.
pub(super) fn mark_odd_figures(all: &[NodeRef]) {
    for table in all.iter().filter(|it| it.has_name("table")) {
        let mut columns = HashMap::<usize, Vec<Figure>>::new();
        for row in elements(table).flat_map(|part| elements(&part)) {
            for (at, cell) in elements(&row).enumerate() {
                if cell.has_name("td") && is_figure(&cell) {
                    let own = [row, cell].into_iter().chain(cell.descendants_it());
                    columns.entry(at).or_default().extend(figure(cell, own));
                }
            }
        }
        for column in columns.values() {
            mark(column, column.len().saturating_sub(1));
        }
    }
    let is_in_cell = |it: &NodeRef| {
        let mut around = it.ancestors_it(None).chain([*it]);
        around.any(|it| it.has_name("td") && is_figure(&it))
    };
    let prices = all
        .iter()
        .filter(|it| is_price(it) && !elements(it).any(|it| is_price(&it)) && !is_in_cell(it));
    let prices = Vec::from_iter(prices.filter_map(|price| {
        let text = price.text();
        let around = price.ancestors_it(None);
        let around = around.take_while(|it| it.text().trim() == text.trim());
        figure(*price, around.chain([*price]))
    }));
    mark(&prices, prices.len() / 2);
}

/// Those with a class that at most `few` of them have. A lone price has no others to go by.
fn mark(figures: &[Figure], few: usize) {
    let mut counts = HashMap::<&str, usize>::new();
    for class in figures.iter().flat_map(|it| &it.1) {
        *counts.entry(class).or_default() += 1;
    }
    for (node, classes) in figures {
        let few = few.max(usize::from(is_price(node)));
        if classes.iter().any(|it| counts[it.as_str()] <= few) {
            node.append_child(&node.tree.new_text(format!(" {MAYBE_STRUCK}")));
        }
    }
}

/// With the classes of its `own` elements. Nothing if it is known to be struck or hidden.
fn figure<'a>(node: NodeRef<'a>, own: impl Iterator<Item = NodeRef<'a>>) -> Option<Figure<'a>> {
    let is_harmless = |class: &str| {
        let mut words = class.split(|it: char| !it.is_alphabetic());
        words.all(|word| word.is_empty() || HARMLESS.split(' ').any(|it| it == word))
    };
    let mut classes = BTreeSet::new();
    for it in own {
        let is_struck = it.attr(STRUCK).as_deref() == Some("yes")
            || ["s", "del", "strike"].iter().any(|name| it.has_name(name));
        (!is_struck && !is_hidden(&it)).then_some(())?;
        let names = it.class().unwrap_or_default().to_ascii_lowercase();
        let names = names.split_ascii_whitespace();
        classes.extend(names.filter(|it| !is_harmless(it)).map(String::from));
    }
    Some((node, classes))
}

fn is_figure(node: &NodeRef) -> bool {
    let text = node.text();
    text.trim().len() < 32
        && text.contains(|it: char| it.is_ascii_digit())
        && text.matches(char::is_alphabetic).count() <= 3
}

fn is_price(node: &NodeRef) -> bool {
    is_figure(node) && {
        let text = node.text();
        text.contains(['$', '€', '£', '¥', '₹']) || text.matches(char::is_uppercase).count() == 3
    }
}

/// A sheet that was not read may strike or raise one of two figures, which must not read as one.
pub(super) fn part_figures(node: &NodeRef) {
    let is_plain = |it: &NodeRef| {
        let is_marked = it.has_attr(STRUCK) || it.has_attr(PLACE) || is_hidden(it);
        it.is_text() || (it.has_name("span") && !is_marked)
    };
    if !node.has_attr("class") || !is_plain(node) {
        return;
    }
    let is_shown = |it: &NodeRef| it.is_element() || it.is_nonempty_text();
    let before = successors(node.prev_sibling(), NodeRef::prev_sibling).find(is_shown);
    let after = successors(node.next_sibling(), NodeRef::next_sibling).find(is_shown);
    for (first, second) in before
        .zip(Some(*node))
        .into_iter()
        .chain(Some(*node).zip(after))
    {
        let is_digit = |it: char| it.is_ascii_digit();
        if [first, second].iter().all(is_plain)
            && first.class() != second.class()
            && first.text().trim_end().ends_with(is_digit)
            && second.text().trim_start().starts_with(is_digit)
            && !node.text().contains(char::is_alphabetic)
            && !node.ancestors_it(None).any(|it| it.has_name("pre"))
        {
            second.insert_before(&node.tree.new_text(" [Another style] "));
        }
    }
}
