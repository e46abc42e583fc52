//! Making a script behave as it would in a console: a name may be declared again by a later script,
//! and `return` works at the top. No line moves, so errors keep their line numbers.

use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

type Edit = (Range<usize>, String);

pub(crate) fn parse(code: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_javascript::LANGUAGE.into())
        .ok()?;
    parser.parse(code, None)
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// The first line that is not JavaScript, counted from 1.
pub fn syntax_fault(code: &str) -> Option<usize> {
    let tree = parse(code)?;
    let mut node = Some(tree.root_node()).filter(Node::has_error)?;
    while let Some(inner) = children(node).into_iter().find(Node::has_error) {
        node = inner;
    }
    Some(node.start_position().row + 1)
}

/// A script with a mistake is left for the engine to report.
pub(crate) fn for_a_console(code: &str) -> String {
    let Some(tree) = parse(code).filter(|tree| !tree.root_node().has_error()) else {
        return code.to_owned();
    };
    let name = |node: &Node<'_>| Some(&code[node.child_by_field_name("name")?.byte_range()]);
    let top = children(tree.root_node());
    let mut edits = returns(&top);
    let returns = !edits.is_empty();
    for node in &top {
        match node.kind() {
            "lexical_declaration" => edits.extend(as_var(*node)),
            "class_declaration" => {
                let name = name(node).unwrap_or_default();
                edits.push(insert(node.start_byte(), &format!("var {name} = ")));
                edits.push(insert(node.end_byte(), ";"));
            }
            _ => {}
        }
    }
    let text = edited(code, edits);
    if !returns {
        return text;
    }
    // Inside a block, a function is that block's alone.
    let functions = top
        .iter()
        .filter(|node| node.kind().ends_with("function_declaration"));
    let kept = functions
        .filter_map(name)
        .map(|name| format!("globalThis.{name} = {name}; "));
    format!("$script: {{ {}void 0; {text}\n}}", kept.collect::<String>())
}

/// With `a < b` as `$left(a) < $right(b)`, so that the prelude can compare times and figures.
pub(crate) fn with_comparisons(code: &str) -> String {
    let Some(tree) = parse(code).filter(|tree| !tree.root_node().has_error()) else {
        return code.to_owned();
    };
    let (mut edits, mut open) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = open.pop() {
        open.extend(children(node));
        let [Some(left), Some(sign), Some(right)] =
            ["left", "operator", "right"].map(|it| node.child_by_field_name(it))
        else {
            continue;
        };
        // Most are of a loop's counter, which must stay quick.
        let is_length = |side: Node<'_>| code[side.byte_range()].ends_with(".length");
        let counts = node.parent().is_some_and(|it| it.kind() == "for_statement");
        if matches!(sign.kind(), "<" | ">" | "<=" | ">=")
            && !(counts || is_length(left) || is_length(right))
        {
            for (side, call) in [(left, " $left("), (right, " $right(")] {
                edits.extend([
                    insert(side.start_byte(), call),
                    insert(side.end_byte(), ")"),
                ]);
            }
        }
    }
    edited(code, edits)
}

fn edited(code: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut text, mut done) = (String::new(), 0);
    for (range, new) in edits {
        text += &code[done..range.start];
        text += &new;
        done = range.end;
    }
    text + &code[done..]
}

fn insert(at: usize, text: &str) -> Edit {
    (at..at, text.to_owned())
}

fn as_var(declaration: Node<'_>) -> Vec<Edit> {
    let edit = |part: Node<'_>| match part.kind() {
        "let" | "const" => Some((part.byte_range(), "var".to_owned())),
        // A bare `var` would keep the value from an earlier script.
        "variable_declarator" if part.child_by_field_name("value").is_none() => {
            Some(insert(part.end_byte(), " = undefined"))
        }
        _ => None,
    };
    children(declaration).into_iter().filter_map(edit).collect()
}

/// Leaving a labelled block keeps the value of its last expression.
fn returns(top: &[Node<'_>]) -> Vec<Edit> {
    let (mut edits, mut open) = (Vec::new(), top.to_vec());
    while let Some(node) = open.pop() {
        let kind = node.kind();
        if kind == "return_statement" {
            // The line before may lack its `;`, but after `if (…)` the block must stand alone.
            let among_others = node.parent().is_some_and(|parent| {
                matches!(
                    parent.kind(),
                    "program" | "statement_block" | "switch_case" | "switch_default"
                )
            });
            let start = if among_others { ";{" } else { "{" };
            let value = children(node)
                .into_iter()
                .find(|part| part.is_named() && !part.is_extra());
            edits.extend(match value {
                Some(value) => vec![
                    (node.start_byte()..value.start_byte(), format!("{start}(")),
                    (
                        value.end_byte()..node.end_byte(),
                        "); break $script}".into(),
                    ),
                ],
                None => vec![(node.byte_range(), format!("{start}void 0; break $script}}"))],
            });
        } else if !kind.contains("function") && kind != "class_body" && kind != "method_definition"
        {
            open.extend(children(node));
        }
    }
    edits
}
