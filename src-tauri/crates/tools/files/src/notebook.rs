//! A Jupyter notebook as its cells and their outputs.

use base64::{Engine, engine::general_purpose::STANDARD};
use deskhand_tool::Picture;
use serde_json::Value;

const PICTURES: usize = 4;

#[derive(Default)]
pub(crate) struct Notebook {
    pub text: String,
    pub pictures: Vec<Picture>,
}

/// `None` if this is no notebook.
pub(crate) fn read(json: &str) -> Option<Notebook> {
    let json: Value = serde_json::from_str(json).ok()?;
    let mut notebook = Notebook::default();
    for (index, cell) in json["cells"].as_array()?.iter().enumerate() {
        let kind = cell["cell_type"].as_str().unwrap_or("raw");
        notebook.add(&format!("[Cell {}: {kind}]", index + 1));
        notebook.add(&joined(&cell["source"]));
        for output in cell["outputs"].as_array().into_iter().flatten() {
            notebook.add("[Output]");
            notebook.output(output);
        }
    }
    Some(notebook)
}

impl Notebook {
    fn add(&mut self, text: &str) {
        for line in text.lines() {
            self.text += line;
            self.text.push('\n');
        }
    }

    fn output(&mut self, output: &Value) {
        if let Some(name) = output["ename"].as_str() {
            self.add(&format!("{name}: {}", joined(&output["evalue"])));
        }
        let data = &output["data"];
        self.add(&joined(&output["text"]));
        self.add(&joined(&data["text/plain"]));
        let Some(encoded) = data.get("image/png").or(data.get("image/jpeg")) else {
            return;
        };
        let encoded: String = joined(encoded).split_whitespace().collect();
        let bytes = STANDARD.decode(encoded).ok();
        let bytes = bytes.filter(|_| self.pictures.len() < PICTURES);
        match bytes.and_then(|bytes| Picture::from_file(bytes).ok()) {
            Some(picture) => {
                self.pictures.push(picture);
                self.add(&format!("[Picture {}]", self.pictures.len()));
            }
            None => self.add("[A picture that is not shown]"),
        }
    }
}

/// A notebook stores a text either whole or as a list of lines.
fn joined(text: &Value) -> String {
    match text {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().unwrap_or_default().into(),
    }
}
