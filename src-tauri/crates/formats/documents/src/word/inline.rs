//! What a paragraph holds.

use std::mem::take;

use roxmltree::Node;

use super::{
    body::Reader,
    fields::{self, Field},
    styles::Style,
};
use crate::{
    nodes::{all, attribute, child, elements, name},
    notation::{Look, Runs},
    prose::equation,
};

impl Reader<'_> {
    pub fn inline(&mut self, parent: Node, style: &Style, line: &mut Runs) {
        for node in elements(parent) {
            let value = |key| attribute(node, key).unwrap_or_default();
            match name(node) {
                "t" => {
                    let text = node.text().unwrap_or_default();
                    match style.symbol_font() {
                        Some(font) => line.push(&fields::symbol(font, text), style.look()),
                        None => line.push(text, style.look()),
                    }
                }
                "tab" | "ptab" => line.plain("\t"),
                "br" | "cr" => line.plain("\n"),
                "noBreakHyphen" => line.push("-", style.look()),
                "sym" | "symEx" => line.push(&fields::sign(node), style.look()),
                // A fallback repeats the choice before it.
                "pPr" | "rPr" | "sdtPr" | "Fallback" | "rt" => {}
                "del" | "moveFrom" => self.prose.has_tracked_changes = true,
                "r" => self.run(node, style, line),
                "oMath" | "oMathPara" => line.plain(&equation::text(node)),
                "drawing" | "pict" | "object" => self.drawing(node, line),
                "footnoteReference" | "endnoteReference" | "commentReference" => {
                    let kind = name(node).trim_end_matches("Reference");
                    match self.notes.remove(&(kind.into(), value("id").into())) {
                        Some(text) if kind == "comment" => line.plain(&text),
                        Some(text) => line.plain(&self.prose.note(kind == "endnote", &text)),
                        None => {}
                    }
                }
                // Word's older XML has its notes in place.
                "footnote" | "endnote" => {
                    let text = self.blocks(node);
                    line.plain(&self.prose.note(name(node) == "endnote", &text));
                }
                "annotation" if value("type") == "Word.Comment" => {
                    let text = self.blocks(node);
                    line.plain(&self.prose.comment(value("author"), &text));
                }
                "annotation" if value("type") == "Word.Deletion" => {
                    self.prose.has_tracked_changes = true;
                }
                "hyperlink" | "hlink" => {
                    let words = self.apart(node, style);
                    let address = self.related.target(node).unwrap_or(value("dest"));
                    self.prose.link(line, words, address);
                }
                "sdt" => {
                    let content = self.apart(node, style);
                    match fields::control(node, &content.text(), self.prose) {
                        Some(filled) => line.plain(&filled),
                        None => line.append(content),
                    }
                }
                "fldSimple" => {
                    let field = Field::new(node, take(line));
                    *line = field.end(self.apart(node, style), self.prose);
                }
                "fldChar" => self.field_mark(node, line),
                "instrText" => {
                    if let Some(field) = self.fields.last_mut() {
                        field.code += node.text().unwrap_or_default();
                    }
                }
                other => {
                    self.prose.has_tracked_changes |= other == "ins" || other == "moveTo";
                    self.inline(node, style, line);
                }
            }
        }
    }

    fn run(&mut self, node: Node, paragraph: &Style, line: &mut Runs) {
        let style = self.styles.run(node, paragraph);
        if style.is_hidden != Some(true) || child(node, "t").is_none() {
            return self.inline(node, &style, line);
        }
        let mut hidden = Runs::default();
        self.inline(node, &style, &mut hidden);
        let look = Look {
            is_hidden: true,
            ..Look::default()
        };
        line.push(&self.prose.aside(hidden.text()), look);
    }

    /// The content of a wrapper, which no field reaches into or out of.
    fn apart(&mut self, node: Node, style: &Style) -> Runs {
        let (outer, mut line) = (take(&mut self.fields), Runs::default());
        self.inline(node, style, &mut line);
        let line = self.end_line(line);
        self.fields = outer;
        line
    }

    fn field_mark(&mut self, node: Node, line: &mut Runs) {
        let kind = attribute(node, "fldCharType");
        if kind == Some("begin") {
            return self.fields.push(Field::new(node, take(line)));
        }
        let Some(mut field) = self.fields.pop() else {
            return;
        };
        // The result of a field inside another's code is not shown.
        if !field.has_result {
            field.code += &take(line).text();
            field.has_result = true;
        }
        match kind {
            Some("end") => *line = field.end(take(line), self.prose),
            _ => self.fields.push(field),
        }
    }

    /// The whole line. Fields that go on in the next one give what they have so far.
    pub fn end_line(&mut self, mut line: Runs) -> Runs {
        for field in self.fields.iter_mut().rev() {
            let mut before = take(&mut field.before);
            if field.has_result {
                before.append(line);
            }
            line = before;
        }
        line
    }

    fn drawing(&mut self, node: Node, line: &mut Runs) {
        let described = node.descendants().find_map(|it| match name(it) {
            "docPr" => attribute(it, "descr").or(attribute(it, "title")),
            "shape" => attribute(it, "alt"),
            _ => None,
        });
        let about = described.unwrap_or_default();
        // An object comes with a picture of itself.
        let object = all(node, "OLEObject").chain(all(node, "control")).next();
        let object = object.filter(|_| all(node, "txbxContent").next().is_none());
        let (mut markers, boxes) = (Vec::new(), self.boxes.len());
        match object {
            Some(object) => markers.extend(self.related.marker(object, about)),
            None => self.figures(node, about, &mut markers),
        }
        // A bare line or frame means nothing, unless its author has described it.
        if markers.is_empty() && self.boxes.len() == boxes && !about.is_empty() {
            markers.push(self.prose.marker("Drawing", about));
        }
        line.plain(&self.prose.aside(markers.join(" ")));
    }

    fn figures(&mut self, parent: Node, about: &str, markers: &mut Vec<String>) {
        for node in elements(parent) {
            match (name(node), self.related.marker(node, about)) {
                (_, Some(marker)) => markers.push(marker),
                ("Fallback", _) => {}
                ("txbxContent", _) => {
                    let content = self.blocks(node);
                    self.boxes.push(content);
                }
                // WordArt, and most watermarks.
                ("textpath", _) => self
                    .boxes
                    .extend(attribute(node, "string").map(String::from)),
                // A shape that is filled with a picture.
                ("blipFill", _) => markers.push(self.prose.marker("Picture", about)),
                _ => self.figures(node, about, markers),
            }
        }
    }
}
