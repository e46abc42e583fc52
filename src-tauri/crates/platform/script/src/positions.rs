//! Where a script takes an entry of a listing by its position, as in `list.entries[1]`.
//!
//! It is read from the text, since only that tells such a pick from the first round of a loop.

use std::{collections::HashMap, ops::Range};

use derive_new::new;
use tree_sitter::Node;

use crate::rewrite::parse;

/// Stands in for `[0]`. As that does, it gives `undefined` for an empty list.
const ONLY_ITEM: &str = ".find((_, __, all) => { if (all.length > 1) throw new Error(`There are ${all.length} to choose from this time, and a routine does not pick by position.`); return true; })";
/// Methods whose result has the order of the list that they are called on.
const SAME_ORDER: &str = "map flatMap flat reverse toReversed concat slice";

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Listing,
    /// What a filter left of one. Its first item may be the only one.
    Filtered,
    /// An index that a loop or a search gives.
    Counter,
}

/// Reads scripts that share their variables, one after another.
#[derive(new)]
pub struct Positions {
    /// The properties of results that are listings.
    listings: &'static [&'static str],
    #[new(default)]
    variables: HashMap<String, Value>,
}

enum Use {
    Pick,
    /// Where its `[0]` stands.
    First(Range<usize>),
}

impl Positions {
    /// The first expression that picks by position.
    pub fn pick<'a>(&mut self, code: &'a str) -> Option<&'a str> {
        // `guarded` sees one script only, so it would not know these for filtered.
        let values = self.variables.values_mut();
        (values.filter(|it| **it == Value::Filtered)).for_each(|it| *it = Value::Listing);
        let mut uses = self.uses(code).into_iter();
        uses.find_map(|(at, kind)| matches!(kind, Use::Pick).then(|| &code[at]))
    }

    /// The script with each `[0]` of a filtered listing made to throw if there are several.
    pub fn guarded(mut self, code: &str) -> String {
        let mut uses = self.uses(code);
        uses.sort_by_key(|(at, _)| at.end);
        let mut code = code.to_owned();
        for (_, kind) in uses.into_iter().rev() {
            if let Use::First(index) = kind {
                code.replace_range(index, ONLY_ITEM);
            }
        }
        code
    }

    fn uses(&mut self, code: &str) -> Vec<(Range<usize>, Use)> {
        let Some(tree) = parse(code) else {
            return Vec::new();
        };
        let found = |node: Node<'_>| {
            let kind = self.use_at(node, code);
            self.learn(node, code);
            Some((node.byte_range(), kind?))
        };
        within(tree.root_node()).filter_map(found).collect()
    }

    fn learn(&mut self, node: Node<'_>, code: &str) {
        let part = |name| node.child_by_field_name(name);
        let (name, value) = match node.kind() {
            "shorthand_property_identifier_pattern" => (Some(node), self.property(node, code)),
            "pair_pattern" => (
                part("value"),
                part("key").and_then(|it| self.property(it, code)),
            ),
            "update_expression" => (part("argument"), Some(Value::Counter)),
            // Its increment may come after the index is used.
            "while_statement" => {
                let condition = part("condition").into_iter().flat_map(within);
                let mut compared = condition.filter_map(|it| it.child_by_field_name("left"));
                let is_free = |it: &Node<'_>| self.value(*it, code).is_none();
                (compared.find(is_free), Some(Value::Counter))
            }
            "augmented_assignment_expression" | "for_in_statement" => {
                (part("left"), Some(Value::Counter))
            }
            // A callback's second parameter is the index.
            "formal_parameters" => (node.named_child(1), Some(Value::Counter)),
            _ => match assignment(node) {
                // In a loop's head, as in `i = i + 1`.
                Some((name, _)) if node.parent().is_some_and(|it| it.kind() == "for_statement") => {
                    (Some(name), Some(Value::Counter))
                }
                Some((name, value)) => (Some(name), self.value(value, code)),
                None => return,
            },
        };
        let Some(name) = name.map(|it| code[it.byte_range()].to_owned()) else {
            return;
        };
        match value {
            Some(value) => self.variables.insert(name, value),
            None => self.variables.remove(&name),
        };
    }

    fn property(&self, name: Node<'_>, code: &str) -> Option<Value> {
        let name = code[name.byte_range()].trim_matches(['"', '\'']);
        self.listings.contains(&name).then_some(Value::Listing)
    }

    fn value(&self, mut node: Node<'_>, code: &str) -> Option<Value> {
        let mut is_filtered = false;
        let source = loop {
            let part = |name| node.child_by_field_name(name);
            node = match node.kind() {
                "identifier" => break *self.variables.get(&code[node.byte_range()])?,
                "member_expression" => break self.property(part("property")?, code)?,
                "subscript_expression" => break self.property(part("index")?, code)?,
                "parenthesized_expression" | "await_expression" | "spread_element" => {
                    node.named_child(0)?
                }
                "array" => (node.named_child(0)).filter(|it| it.kind() == "spread_element")?,
                "binary_expression" if matches!(part("operator")?.kind(), "||" | "??") => {
                    part("left")?
                }
                _ => match method(node, code)? {
                    (_, "findIndex" | "findLastIndex" | "indexOf", _) => break Value::Counter,
                    (_, "from", given) => given.named_child(0)?,
                    (list, "filter", _) => {
                        is_filtered = true;
                        list
                    }
                    (list, name, _) if SAME_ORDER.split(' ').any(|it| it == name) => list,
                    _ => return None,
                },
            };
        };
        Some(if is_filtered { Value::Filtered } else { source })
    }

    fn use_at(&self, node: Node<'_>, code: &str) -> Option<Use> {
        let listing = |list| self.value(list, code).filter(|it| *it != Value::Counter);
        let is_counter = |it: Node<'_>| {
            it.kind() == "update_expression" || self.value(it, code) == Some(Value::Counter)
        };
        let counts = |index| within(index).any(is_counter);
        let picks = if node.kind() == "subscript_expression" {
            let (list, index) = (
                node.child_by_field_name("object")?,
                node.child_by_field_name("index")?,
            );
            if listing(list)? == Value::Filtered && &code[index.byte_range()] == "0" {
                return Some(Use::First(list.end_byte()..node.end_byte()));
            }
            !counts(index)
        } else if let Some((pattern, list)) = assignment(node) {
            pattern.kind() == "array_pattern" && listing(list).is_some()
        } else {
            let (list, name, given) = method(node, code)?;
            listing(list)?;
            match name {
                "at" | "slice" => given.named_child_count() > 0 && !counts(given),
                "pop" | "shift" | "splice" => !is_in_a_while(node),
                _ => false,
            }
        };
        picks.then_some(Use::Pick)
    }
}

/// The node and all that is in it, in the order of the text.
fn within(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut open = vec![node];
    std::iter::from_fn(move || {
        let (node, start) = (open.pop()?, open.len());
        open.extend(node.named_children(&mut node.walk()));
        open[start..].reverse();
        Some(node)
    })
}

/// What is assigned to, and its value.
fn assignment(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let part = |name| node.child_by_field_name(name);
    match node.kind() {
        "variable_declarator" => part("name").zip(part("value")),
        "assignment_expression" => part("left").zip(part("right")),
        _ => None,
    }
}

/// A call's object, the name of its method, and its arguments.
fn method<'t, 'c>(call: Node<'t>, code: &'c str) -> Option<(Node<'t>, &'c str, Node<'t>)> {
    let callee = call.child_by_field_name("function")?;
    Some((
        callee.child_by_field_name("object")?,
        &code[callee.child_by_field_name("property")?.byte_range()],
        call.child_by_field_name("arguments")?,
    ))
}

/// That is how a list is emptied, item by item.
fn is_in_a_while(node: Node<'_>) -> bool {
    std::iter::successors(Some(node), Node::parent).any(|it| it.kind() == "while_statement")
}
