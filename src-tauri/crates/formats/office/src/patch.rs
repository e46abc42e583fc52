//! Changes to a text of XML that leave the rest of it as it is, letter for letter.

use std::ops::Range;

use deskhand_documents::child::Failure;
use roxmltree::Node;

use crate::Result;

/// Nodes are those of the unchanged text. What is put at one place keeps its order, and a change
/// inside something that is replaced or removed is dropped with it.
pub(crate) struct Patch<'t> {
    text: &'t str,
    changes: Vec<(Range<usize>, String)>,
    /// Where the empty elements end that were given an end tag.
    opened: Vec<usize>,
}

impl<'t> Patch<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            changes: Vec::new(),
            opened: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn replace(&mut self, range: Range<usize>, xml: impl Into<String>) {
        self.changes.push((range, xml.into()));
    }

    pub fn remove(&mut self, node: Node) {
        self.replace(node.range(), "");
    }

    pub fn before(&mut self, node: Node, xml: impl Into<String>) {
        self.replace(node.range().start..node.range().start, xml);
    }

    pub fn after(&mut self, node: Node, xml: impl Into<String>) {
        self.replace(node.range().end..node.range().end, xml);
    }

    /// As its last content.
    pub fn append(&mut self, node: Node, xml: impl Into<String>) {
        let end = self.content(node).end;
        self.replace(end..end, xml);
    }

    /// Before the first child that is named in `later`, since the schemas fix the order of children.
    pub fn insert(&mut self, parent: Node, xml: impl Into<String>, later: &[&str]) {
        match (parent.children()).find(|it| later.contains(&it.tag_name().name())) {
            Some(next) => self.before(next, xml),
            None => self.append(parent, xml),
        }
    }

    pub fn set_content(&mut self, node: Node, xml: impl Into<String>) {
        let content = self.content(node);
        self.replace(content, xml);
    }

    /// `name` is as it is written, with its prefix. `None` removes it.
    pub fn set_attribute(&mut self, node: Node, name: &str, value: Option<&str>) {
        let given = (node.attributes()).find(|it| &self.text[it.range_qname()] == name);
        let xml = value.map(|value| format!("{name}=\"{}\"", escaped(value)));
        match (given, xml) {
            (Some(given), xml) => self.replace(given.range(), xml.unwrap_or_default()),
            (None, Some(xml)) => {
                let at = node.range().start + 1 + tag(node).len();
                self.replace(at..at, format!(" {xml}"));
            }
            (None, None) => {}
        }
    }

    /// Of an empty element, the place that its content will have.
    fn content(&mut self, node: Node) -> Range<usize> {
        let Range { start, end } = node.range();
        if !self.text[..end].ends_with("/>") {
            let close = self.text[..end].rfind('<').unwrap_or(end);
            let attributes = node.attributes().map(|it| it.range().end).max();
            let rest = attributes.unwrap_or(start);
            return self.text[rest..close]
                .find('>')
                .map_or(close, |at| rest + at + 1)..close;
        }
        if !self.opened.contains(&end) {
            self.opened.push(end);
            self.replace(end - 2..end - 1, ">");
            self.replace(end - 1..end, format!("</{}>", tag(node)));
        }
        end - 1..end - 1
    }

    pub fn finish(mut self) -> Result<String> {
        // At one place: what is put in, and then the widest of what is replaced.
        self.changes
            .sort_by_key(|(range, _)| (range.start, !range.is_empty(), usize::MAX - range.end));
        let (mut all, mut done) = (String::with_capacity(self.text.len()), 0);
        for (range, xml) in self.changes {
            if range.start >= done {
                all.extend([&self.text[done..range.start], &xml]);
                done = range.end;
            } else if range.end > done {
                return Err(Failure::Invalid(
                    "was not changed, as two edits overlap.".into(),
                ));
            }
        }
        Ok(all + &self.text[done..])
    }
}

/// As it is written.
pub(crate) fn source<'t>(node: Node<'_, 't>) -> &'t str {
    &node.document().input_text()[node.range()]
}

/// Its name as it is written: "w:p".
pub(crate) fn tag<'t>(node: Node<'_, 't>) -> &'t str {
    let mut words = source(node)[1..].split([' ', '\t', '\r', '\n', '/', '>']);
    words.next().unwrap_or_default()
}

/// "w:", or nothing.
pub(crate) fn prefix<'t>(node: Node<'_, 't>) -> &'t str {
    let tag = tag(node);
    &tag[..tag.find(':').map_or(0, |at| at + 1)]
}

/// For content and for attributes. XML has no way to hold a control character.
pub(crate) fn escaped(text: &str) -> String {
    let mut xml = String::with_capacity(text.len());
    for sign in text.chars() {
        match sign {
            '&' => xml += "&amp;",
            '<' => xml += "&lt;",
            '>' => xml += "&gt;",
            '"' => xml += "&quot;",
            '\t' | '\n' | '\r' => xml += &format!("&#{};", u32::from(sign)),
            ..' ' | '\u{FFFE}' | '\u{FFFF}' => {}
            _ => xml.push(sign),
        }
    }
    xml
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_named_changes() {
        let text =
            "<a:r  xmlns:a='x' k='>'><a:b\n/><c n = 'old'>t</c><d><e/></d><!-- kept --></a:r>";
        let (document, mut patch) = (roxmltree::Document::parse(text).unwrap(), Patch::new(text));
        let [root, b, c, d, e] =
            Vec::from_iter(document.descendants().filter(Node::is_element))[..]
        else {
            panic!()
        };
        patch.append(b, "1");
        patch.append(b, "2");
        patch.after(b, "3");
        patch.set_attribute(b, "n", Some("<"));
        patch.set_attribute(c, "n", Some("new"));
        patch.set_content(c, "u");
        patch.append(e, "lost");
        patch.remove(d);
        patch.insert(root, "4", &["d"]);
        let expected = "<a:r  xmlns:a='x' k='>'><a:b n=\"&lt;\"\n>12</a:b>3<c n=\"new\">u</c>4<!-- kept --></a:r>";
        assert_eq!(patch.finish().unwrap(), expected);
    }
}
