//! `mcp.json`. An edit keeps its comments, its layout and the keys that Deskhand does not know.

use std::path::{Path, PathBuf};

use deskhand_config::{VERSION, read_text, write_text};
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::{Map, Value, json};

use super::{
    Named,
    import::{configs, parse},
    server_name,
};

const KEY: &str = "mcpServers";

pub struct ServerFile(pub PathBuf);

impl ServerFile {
    pub fn in_folder(config: &Path) -> Self {
        Self(config.join("mcp.json"))
    }

    fn text(&self) -> Result<String, String> {
        match self.0.exists() {
            true => read_text(&self.0),
            false => Ok(String::new()),
        }
    }

    fn document(&self) -> Result<Value, String> {
        self.checked(&self.text()?)
    }

    fn checked(&self, text: &str) -> Result<Value, String> {
        let file = self.0.display();
        let mistake = |why: &str| format!("{file} has a mistake, and was left as it is: {why}");
        let mut document = match parse(text).map_err(|why| mistake(&why))? {
            Value::Null => json!({ "version": VERSION }),
            document => document,
        };
        if let Some(newer) = document["version"]
            .as_i64()
            .filter(|version| *version > VERSION)
        {
            return Err(format!(
                "{file} was written by a newer Deskhand (format {newer}), and was left as it is. Update Deskhand."
            ));
        }
        let is_empty = document
            .as_object()
            .is_some_and(|keys| keys.keys().all(|key| key == "version"));
        if is_empty {
            document[KEY] = json!({});
        }
        match document[KEY].is_object() {
            true => Ok(document),
            false => Err(mistake(&format!(
                "the servers must stand in an object `{KEY}`."
            ))),
        }
    }

    /// The servers that can be used, and what is wrong with the others.
    pub fn read(&self) -> Result<(Named, Vec<String>), String> {
        let document = self.document()?;
        Ok(document[KEY].as_object().map(configs).unwrap_or_default())
    }

    /// As they are written, mistakes and all.
    pub fn entries(&self) -> Map<String, Value> {
        let document = self.document().unwrap_or_default();
        document[KEY].as_object().cloned().unwrap_or_default()
    }

    /// As it is written, mistakes and all.
    pub fn entry(&self, name: &str) -> Option<Value> {
        let mut entries = self.entries().into_iter();
        let (_, entry) = entries.find(|(key, _)| server_name(key).eq_ignore_ascii_case(name))?;
        Some(entry)
    }

    /// `change` gets the entries, and the key under which this server stands or would stand.
    pub fn edit(
        &self,
        name: &str,
        change: impl FnOnce(&mut Map<String, Value>, String),
    ) -> Result<(), String> {
        let text = self.text()?;
        let mut document = self.checked(&text)?;
        document["version"] = VERSION.into();
        if let Some(entries) = document[KEY].as_object_mut() {
            let key = entries
                .keys()
                .find(|key| server_name(key).eq_ignore_ascii_case(name));
            let key = key.map_or(name, String::as_str).to_owned();
            change(entries, key);
        }
        let writing = write_text(&self.0, &edited(&text, &document)?);
        writing.map_err(|error| format!("{} cannot be written: {error}.", self.0.display()))
    }
}

/// The text changed as little as it takes to mean `document`.
pub(super) fn edited(text: &str, document: &Value) -> Result<String, String> {
    let root = CstRootNode::parse(text, &Default::default()).map_err(|error| error.to_string())?;
    if !root
        .value()
        .is_some_and(|node| bring_in_line(&node, &parse(text).unwrap_or_default(), document))
    {
        root.set_value(input(document));
    }
    let edited = root.to_string();
    // As it may not where a name stands twice in one object.
    match parse(&edited).as_ref() == Ok(document) {
        true if edited.ends_with('\n') => Ok(edited),
        true => Ok(edited + "\n"),
        false => Err("mcp.json has one name twice, and was left as it is. Remove one.".into()),
    }
}

/// `false` if the node must be replaced as a whole.
fn bring_in_line(node: &CstNode, old: &Value, new: &Value) -> bool {
    if old == new {
        return true;
    }
    match (node.as_object(), node.as_array(), node.as_string_lit(), new) {
        (Some(object), _, _, Value::Object(fields)) => {
            for property in object.properties() {
                if !property
                    .decoded_name()
                    .is_some_and(|name| fields.contains_key(&name))
                {
                    property.remove();
                }
            }
            for (name, field) in fields {
                match object.get(name) {
                    Some(it)
                        if it
                            .value()
                            .is_some_and(|node| bring_in_line(&node, &old[name], field)) => {}
                    Some(property) => property.set_value(input(field)),
                    None => drop(object.append(name, input(field))),
                }
            }
            true
        }
        (_, Some(array), _, Value::Array(items)) => {
            let mut nodes = array.elements().into_iter();
            for (at, item) in items.iter().enumerate() {
                match nodes.next() {
                    Some(node) if bring_in_line(&node, &old[at], item) => {}
                    Some(node) => {
                        node.remove();
                        array.insert(at, input(item));
                    }
                    None => drop(array.append(input(item))),
                }
            }
            nodes.for_each(CstNode::remove);
            true
        }
        (_, _, Some(string), Value::String(_)) => {
            string.set_raw_value(new.to_string());
            true
        }
        _ => false,
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(is) => CstInputValue::Bool(*is),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(name, field)| (name.clone(), input(field)));
            CstInputValue::Object(fields.collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_edit_means_what_it_should_and_keeps_the_comments_around_it() {
        fn any(random: &mut fastrand::Rng, depth: u8) -> Value {
            let count = random.usize(..4);
            match random.u8(..if depth == 0 { 3 } else { 6 }) {
                0 => json!(count),
                1 => json!("\"é\\".repeat(count)),
                2 => json!(count > 1),
                3 => (0..count).map(|_| any(random, depth - 1)).collect(),
                _ => (0..count)
                    .map(|_| (random.char('a'..='c'), any(random, depth - 1)))
                    .collect(),
            }
        }
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let (old, new) = (any(&mut random, 3), any(&mut random, 3));
            let text =
                format!("// first\n{{\n  /* mine */ \"kept\": 1, // why\n  \"it\": {old:#},\n}}");
            let text = edited(&text, &json!({ "kept": 1, "it": new })).unwrap();
            assert!(
                text.starts_with("// first\n{\n  /* mine */ \"kept\": 1, // why\n"),
                "{text}"
            );
        }
    }
}
