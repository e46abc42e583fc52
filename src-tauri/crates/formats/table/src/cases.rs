//! Labels that differ only in case. They may be one label, or two codes, so only an option decides.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use deskhand_tool::shortened;

/// The first spelling of each label, by its hash, as there may be millions.
#[derive(Default)]
pub struct Cases(HashMap<u64, Box<str>>);

impl Cases {
    /// Equal for labels that differ only in case, or in the number of spaces between their words.
    pub fn folded(label: &str) -> String {
        let lower = label.to_lowercase();
        match lower.contains("  ") {
            true => Vec::from_iter(lower.split_whitespace()).join(" "),
            false => lower,
        }
    }

    /// Gives its first spelling, if that is another.
    pub fn meet(&mut self, label: &str) -> Option<&str> {
        let mut hasher = DefaultHasher::new();
        Self::folded(label).hash(&mut hasher);
        let first = self.0.entry(hasher.finish());
        Some(&**first.or_insert_with(|| label.into())).filter(|first| *first != label)
    }

    pub fn doubt(column: &str, label: &str, other: &str) -> String {
        let [label, other] = [label, other].map(|it| shortened(it, 40));
        format!(
            "Column \"{column}\" has \"{label}\", which differs from \"{other}\" only in case or spacing, and the result depends on such labels. Give `options`: {{\"case\": \"ignore\"}} to take them as one, or {{\"case\": \"keep\"}} to keep them apart."
        )
    }
}
