//! The definitions in one source file.

use std::{ops::ControlFlow, path::Path, time::Instant};

use deskhand_tool::shortened;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tree_sitter::{Node, ParseOptions, Parser};

use crate::project::Language;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Class,
    Module,
    Function,
    Method,
    Constant,
    Attribute,
    Struct,
    Enum,
    Trait,
    Impl,
    Interface,
    Type,
    Macro,
}

#[derive(Debug, Serialize)]
pub(crate) struct Symbol {
    pub kind: Kind,
    pub name: String,
    /// The names of the definitions around it, from the outside.
    pub within: Vec<String>,
    pub line: usize,
    pub end_line: usize,
    pub signature: String,
}

pub(crate) struct Outline {
    pub symbols: Vec<Symbol>,
    /// The first line that could not be parsed.
    pub error_line: Option<usize>,
}

/// `None` if the language is unknown, or time ran out.
pub(crate) fn outline(file: &Path, source: &str, deadline: Instant) -> Option<Outline> {
    let language = Language::of(file)?;
    let grammar = match (language, file.extension()?.to_ascii_lowercase().to_str()?) {
        (Language::Ruby, _) => tree_sitter_ruby::LANGUAGE,
        (Language::Python, _) => tree_sitter_python::LANGUAGE,
        (Language::Rust, _) => tree_sitter_rust::LANGUAGE,
        (_, "ts" | "mts" | "cts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        (_, "tsx") => tree_sitter_typescript::LANGUAGE_TSX,
        _ => tree_sitter_javascript::LANGUAGE,
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    let mut in_time = |_: &_| match Instant::now() < deadline {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let mut read = |at, _| source.as_bytes().get(at..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(options))?;
    let symbols = Reader { language, source }.symbols(tree.root_node());
    let error_line = first_error(tree.root_node());
    Some(Outline {
        symbols,
        error_line,
    })
}

fn first_error(mut node: Node) -> Option<usize> {
    node.has_error().then_some(())?;
    while let Some(inner) = node.children(&mut node.walk()).find(Node::has_error) {
        node = inner;
    }
    Some(node.start_position().row + 1)
}

struct Reader<'a> {
    language: Language,
    source: &'a str,
}

impl Reader<'_> {
    /// Without recursion, since a file can nest as deeply as it likes.
    fn symbols(&self, root: Node) -> Vec<Symbol> {
        let mut symbols: Vec<Symbol> = Vec::new();
        // Each node with its owner among the symbols, and whether it is inside a block of code.
        let mut waiting = vec![(root, None::<usize>, false)];
        while let Some((node, mut owner, mut is_local)) = waiting.pop() {
            let around = owner.and_then(|at| symbols.get(at));
            if let Some((kind, name)) = self.definition(node, around.map(|it| it.kind), is_local) {
                let within =
                    around.map(|it| [&it.within[..], std::slice::from_ref(&it.name)].concat());
                let symbol = Symbol {
                    kind,
                    name: shortened(name, 200),
                    within: within.unwrap_or_default(),
                    line: node.start_position().row + 1,
                    end_line: node.end_position().row + 1,
                    signature: self.signature(node),
                };
                let holds_more = matches!(
                    kind,
                    Kind::Class | Kind::Module | Kind::Trait | Kind::Impl | Kind::Interface
                ) && symbol.within.len() < 32;
                (owner, is_local) = (Some(symbols.len()), false);
                symbols.push(symbol);
                if !holds_more {
                    continue;
                }
            }
            is_local |= matches!(
                node.kind(),
                "arrow_function" | "function_expression" | "for_statement" | "do_block"
            );
            let first = waiting.len();
            waiting.extend(
                node.named_children(&mut node.walk())
                    .map(|child| (child, owner, is_local)),
            );
            waiting[first..].reverse();
        }
        symbols
    }

    fn text(&self, node: Node) -> &str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn definition(&self, node: Node, owner: Option<Kind>, is_local: bool) -> Option<(Kind, &str)> {
        use Language::{JavaScript, Python, Ruby, Rust};
        let field = |name: &str| node.child_by_field_name(name);
        let holds_code = |name| {
            field(name).is_some_and(|it| {
                matches!(
                    it.kind(),
                    "arrow_function" | "function_expression" | "generator_function"
                )
            })
        };
        let is_upper = |name: &str| {
            name.chars().any(char::is_uppercase) && !name.chars().any(char::is_lowercase)
        };
        let callable = match owner {
            None | Some(Kind::Module) if self.language != Ruby => Kind::Function,
            _ => Kind::Method,
        };
        let (kind, name) = match (self.language, node.kind()) {
            (Ruby, "class") | (Python, "class_definition") => (Kind::Class, "name"),
            (Ruby, "singleton_class") => (Kind::Class, "value"),
            (Ruby | JavaScript, "module" | "internal_module") | (Rust, "mod_item") => {
                (Kind::Module, "name")
            }
            (Ruby, "method" | "singleton_method" | "alias") | (Python, "function_definition") => {
                (callable, "name")
            }
            (Ruby, "assignment") if field("left")?.kind() == "constant" => (Kind::Constant, "left"),
            (Ruby, "call") if self.text(field("method")?).starts_with("attr_") => {
                (Kind::Attribute, "arguments")
            }
            (Python, "assignment") if field("left")?.kind() != "identifier" || is_local => {
                return None;
            }
            (Python, "assignment") if is_upper(self.text(field("left")?)) => {
                (Kind::Constant, "left")
            }
            (Python, "assignment") if owner.is_some() => (Kind::Attribute, "left"),
            (Python, "type_alias_statement") => (Kind::Type, "left"),
            (Rust, "function_item" | "function_signature_item") => (callable, "name"),
            (Rust, "struct_item" | "union_item") => (Kind::Struct, "name"),
            (Rust, "trait_item") => (Kind::Trait, "name"),
            (Rust, "impl_item") => (Kind::Impl, "type"),
            (Rust, "const_item" | "static_item") => (Kind::Constant, "name"),
            (Rust, "macro_definition") => (Kind::Macro, "name"),
            (Rust, "enum_item") | (JavaScript, "enum_declaration") => (Kind::Enum, "name"),
            (Rust, "type_item" | "associated_type") | (JavaScript, "type_alias_declaration") => {
                (Kind::Type, "name")
            }
            (JavaScript, "class_declaration" | "abstract_class_declaration" | "class") => {
                (Kind::Class, "name")
            }
            (JavaScript, "interface_declaration") => (Kind::Interface, "name"),
            (
                JavaScript,
                "function_declaration" | "generator_function_declaration" | "function_signature",
            ) => (Kind::Function, "name"),
            (
                JavaScript,
                "method_definition" | "method_signature" | "abstract_method_signature",
            ) => (Kind::Method, "name"),
            (JavaScript, "variable_declarator") if holds_code("value") => (Kind::Function, "name"),
            (JavaScript, "variable_declarator")
                if !is_local
                    && field("name")?.kind() == "identifier"
                    && self.text(node.parent()?).starts_with("const") =>
            {
                (Kind::Constant, "name")
            }
            (JavaScript, "assignment_expression") if holds_code("right") => {
                (Kind::Function, "left")
            }
            (
                JavaScript,
                member @ ("field_definition" | "public_field_definition" | "property_signature"),
            ) if owner.is_some() => (
                if holds_code("value") {
                    Kind::Method
                } else {
                    Kind::Attribute
                },
                if member == "field_definition" {
                    "property"
                } else {
                    "name"
                },
            ),
            _ => return None,
        };
        Some((kind, self.text(field(name)?)))
    }

    /// Up to its body, or else its first line.
    fn signature(&self, node: Node) -> String {
        let code = ["value", "right"]
            .iter()
            .find_map(|name| node.child_by_field_name(name))
            .filter(|it| it.kind().contains("function"));
        let inner = code.unwrap_or(node);
        let first_comment = inner
            .children(&mut inner.walk())
            .find(|child| child.kind() == "comment");
        let ends = [inner.child_by_field_name("body"), first_comment]
            .into_iter()
            .flatten();
        let head = ends
            .map(|end| end.start_byte())
            .min()
            .and_then(|end| self.source.get(node.start_byte()..end));
        let head = head.unwrap_or_else(|| self.text(node).lines().next().unwrap_or_default());
        shortened(head.trim_end().trim_end_matches([':', '{', ';']), 160)
    }
}
