//! MathML on one line.

use dom_query::NodeRef;

use super::elements;
use crate::{
    notation::{Runs, struck},
    prose::math,
};

pub(super) fn text(node: &NodeRef) -> String {
    let mut line = Runs::default();
    write(node, &mut line);
    line.text()
}

fn write(node: &NodeRef, line: &mut Runs) {
    let parts = || elements(node).map(|part| text(&part));
    let part = |at: usize| {
        elements(node)
            .nth(at)
            .map(|it| text(&it))
            .unwrap_or_default()
    };
    let name = node.node_name().unwrap_or_default();
    match &*name {
        "annotation" | "annotation-xml" | "mphantom" => {}
        "mtext" => line.plain(&node.text()),
        "mspace" => line.plain(" "),
        // Times and the like have signs of their own that show nothing.
        "mo" if node.text().trim() == "\u{2062}" && is_between_digits(node, line) => {
            line.plain("·")
        }
        "mi" | "mn" | "mo" | "ms" => {
            line.plain(
                &node
                    .text()
                    .trim()
                    .replace('\u{2061}', " ")
                    .replace(['\u{2062}', '\u{2063}'], ""),
            );
        }
        "mfrac" if has_no_bar(node) => line.plain(&math::stack(&part(0), &part(1))),
        "mfrac" => line.plain(&math::fraction(&part(0), &part(1))),
        "msqrt" => line.plain(&math::root("", &parts().collect::<String>())),
        "mroot" => line.plain(&math::root(&part(1), &part(0))),
        "msub" | "munder" | "msup" | "mover" | "msubsup" | "munderover" => {
            line.plain(&math::base(&part(0)));
            match &*name {
                "msup" | "mover" => math::scripts(line, "", &part(1)),
                _ => math::scripts(line, &part(1), &part(2)),
            }
        }
        "mfenced" => {
            line.plain(&node.attr_or("open", "("));
            line.plain(
                &parts()
                    .collect::<Vec<_>>()
                    .join(&node.attr_or("separators", ",")),
            );
            line.plain(&node.attr_or("close", ")"));
        }
        "mtable" => {
            let row = |row| elements(&row).map(|cell| text(&cell)).collect();
            line.plain(&math::matrix(elements(node).map(row).collect()));
        }
        "menclose" if node.attr_or("notation", "").contains("strike") => {
            line.plain(&struck(&parts().collect::<String>()));
        }
        _ if node.first_element_child().is_none() => line.plain(node.text().trim()),
        _ => elements(node).for_each(|child| write(&child, line)),
    }
}

fn has_no_bar(fraction: &NodeRef) -> bool {
    let thickness = fraction.attr_or("linethickness", "1");
    thickness.trim_end_matches(char::is_alphabetic).parse() == Ok(0.0)
}

fn is_between_digits(sign: &NodeRef, line: &Runs) -> bool {
    let next = sign.next_element_sibling();
    let next = next.and_then(|it| it.text().trim().chars().next());
    [line.last_char(), next]
        .iter()
        .all(|it| it.is_some_and(|it| it.is_ascii_digit()))
}
