//! A set of secrets, and replacing them by marks and back.

use std::{
    cmp::Reverse,
    ops::Range,
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard},
};

use serde_json::Value;

use crate::{
    Context, KEY_MARK, find_in_json, is_distinctive,
    mark::{self, marks},
    secret::{AS_NUMBER, Secret},
};

/// Its clones share one set, which only grows.
#[derive(Clone, Default)]
pub struct Redactor(Arc<RwLock<Vec<Secret>>>);

impl Redactor {
    /// It is replaced by [`KEY_MARK`], for good.
    pub fn add_key(&self, key: &str) {
        self.add(key, None);
    }

    /// As [`Self::add_key`], but an ordinary word is replaced only where it is given as a value.
    pub fn add_word_key(&self, key: &str) {
        let mut word = Secret::new(key, None);
        word.is_word = true;
        self.insert(word);
    }

    /// For a setting that holds a key or else a placeholder, such as `lm-studio`, which is no secret.
    pub fn add_setting(&self, value: &str) {
        const PLACEHOLDERS: &str =
            "lm-studio not-needed placeholder anything whatever password postgres";
        if value.len() >= 8 && PLACEHOLDERS.split(' ').all(|it| it != value) {
            self.add_key(value);
        }
    }

    /// Takes on all of another's.
    pub fn add_all(&self, other: &Self) {
        let others = other.all().clone();
        others.into_iter().for_each(|it| self.insert(it));
    }

    /// It is replaced by a mark of its own, which [`Self::restore`] turns back.
    pub fn add_secret(&self, secret: &str) {
        if self.all().iter().all(|known| known.value != secret) {
            self.add(secret, Some(mark::new_id()));
        }
    }

    /// As [`Self::add_secret`], and even an ordinary word is replaced wherever it stands.
    pub fn add_declared(&self, secret: &str) {
        let id = format!("{}{}", mark::DECLARED, &mark::new_id()[1..]);
        self.add(secret, Some(id));
    }

    /// For a password that is pressed key by key, as in `a b 1 Enter`.
    pub fn add_keystrokes(&self, keys: &str) {
        let letters = keys
            .split_whitespace()
            .filter(|key| key.chars().count() == 1);
        let letters: String = letters.collect();
        if letters.chars().count() > 1 {
            self.add_secret(keys);
            self.add_secret(&letters);
        }
    }

    /// For a secret whose marks are stored already.
    pub fn add_again(&self, id: &str, secret: &str) {
        self.add(secret, Some(id.into()));
    }

    /// Adds whatever looks like a secret in a call's arguments.
    pub fn learn(&self, arguments: &Value) {
        for secret in find_in_json(arguments) {
            self.add_secret(&secret);
        }
    }

    fn add(&self, value: &str, id: Option<String>) {
        self.insert(Secret::new(value, id));
    }

    fn insert(&self, new: Secret) {
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let is_it = |known: &Secret| {
            known.value == new.value
                && known.is_declared() == new.is_declared()
                && (new.is_word || !known.is_word)
        };
        if !new.value.trim().is_empty() && !all.iter().any(is_it) {
            all.push(new);
        }
    }

    fn all(&self) -> RwLockReadGuard<'_, Vec<Secret>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// A set of its own, which begins with these secrets.
    pub fn fork(&self) -> Self {
        Self(Arc::new(RwLock::new(self.all().clone())))
    }

    /// A fork in which each of these ids that it does not know has a made-up value.
    pub fn with_stand_ins(&self, ids: &[String]) -> Self {
        let fork = self.fork();
        for id in ids.iter().filter(|id| self.value_of(id).is_none()) {
            fork.add_again(id, &mark::stand_in(id));
        }
        fork
    }

    pub fn len(&self) -> usize {
        self.all().len()
    }

    pub fn is_empty(&self) -> bool {
        self.all().is_empty()
    }

    pub fn values(&self) -> Vec<String> {
        self.all().iter().map(|it| it.value.clone()).collect()
    }

    pub fn value_of(&self, id: &str) -> Option<String> {
        let all = self.all();
        let secret = all.iter().find(|it| it.id.as_deref() == Some(id))?;
        Some(secret.value.clone())
    }

    pub fn redact(&self, text: &mut String, context: Context) {
        let all = self.all();
        let mut places: Vec<(Range<usize>, Option<String>)> = Vec::new();
        for secret in all.iter() {
            let marked =
                |(range, spelling)| (range, Some(mark::written(secret.id.as_deref(), spelling)));
            places.extend(secret.places(text, context).into_iter().map(marked));
        }
        if places.is_empty() {
            return;
        }
        // Marks stay as they are, also if a password is "secret".
        let keys = text
            .match_indices(KEY_MARK)
            .map(|(at, _)| at..at + KEY_MARK.len());
        let marked = marks(text).map(|it| it.range).chain(keys);
        places.extend(marked.map(|range| (range, None)));
        places.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        *text = replaced(text, places);
    }

    pub fn redacted(&self, text: &str, context: Context) -> String {
        let mut text = text.to_owned();
        self.redact(&mut text, context);
        text
    }

    pub fn is_in(&self, text: &str, context: Context) -> bool {
        self.all()
            .iter()
            .any(|it| !it.places(text, context).is_empty())
    }

    pub fn redact_json(&self, json: &mut Value, context: Context) {
        if self.is_empty() {
            return;
        }
        each_leaf(json, &mut |leaf, is_name| match leaf {
            // A field's name is never the secret just by being the same word.
            Value::String(text) if is_name && !is_distinctive(text) => {}
            Value::String(text) => self.redact(text, context),
            Value::Number(number) => {
                let number = number.to_string();
                let all = self.all();
                let is_given = context != Context::Result || is_distinctive(&number);
                let id = all.iter().find(|it| is_given && it.value == number);
                if let Some(id) = id.and_then(|it| it.id.as_deref()) {
                    *leaf = mark::written(Some(id), AS_NUMBER).into();
                }
            }
            _ => {}
        });
    }

    /// For a JSON file of Deskhand's own. What is not such a file is given back as it is.
    pub fn redacted_document(&self, text: &str) -> String {
        self.each_part(text, |part| self.redact_json(part, Context::Arguments))
    }

    pub fn restored_document(&self, text: &str) -> String {
        self.each_part(text, |part| self.restore_json(part))
    }

    fn each_part(&self, document: &str, change: impl FnMut(&mut Value)) -> String {
        let parsed = (!self.is_empty()).then(|| serde_json::from_str(document));
        let Some(Ok(Value::Object(before))) = parsed else {
            return document.into();
        };
        let mut after = before.clone();
        let parts = after.iter_mut().filter(|(name, _)| *name != "version");
        parts.map(|(_, part)| part).for_each(change);
        match after == before {
            true => document.into(),
            false => Value::Object(after).to_string(),
        }
    }

    /// Marks whose secret it does not know stay.
    pub fn restore(&self, text: &mut String) {
        let all = self.all();
        let places: Vec<_> = marks(text)
            .map(|mark| {
                let secret = all.iter().find(|it| it.id.as_deref() == Some(mark.id));
                (mark.range, secret.map(|it| it.spelled(mark.spelling)))
            })
            .collect();
        if !places.is_empty() {
            *text = replaced(text, places);
        }
    }

    pub fn restore_json(&self, json: &mut Value) {
        each_leaf(json, &mut |leaf, _| {
            if let Value::String(text) = leaf {
                let was_number = marks(text).any(|it| it.spelling == AS_NUMBER);
                self.restore(text);
                if was_number && let Ok(number) = text.parse() {
                    *leaf = Value::Number(number);
                }
            }
        });
    }
}

/// `places` are in order. One that overlaps an earlier one is passed over.
fn replaced(text: &str, places: Vec<(Range<usize>, Option<String>)>) -> String {
    let (mut new, mut done) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in places {
        if range.start >= done {
            new += &text[done..range.start];
            new += replacement.as_deref().unwrap_or(&text[range.clone()]);
            done = range.end;
        }
    }
    new + &text[done..]
}

/// The names of fields are visited too, as strings and with `true`.
fn each_leaf(json: &mut Value, visit: &mut impl FnMut(&mut Value, bool)) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| each_leaf(item, visit)),
        Value::Object(fields) => {
            let visited = |(name, mut field): (String, Value)| {
                let mut name = Value::String(name);
                visit(&mut name, true);
                each_leaf(&mut field, visit);
                match name {
                    Value::String(name) => (name, field),
                    other => (other.to_string(), field),
                }
            };
            *fields = std::mem::take(fields).into_iter().map(visited).collect();
        }
        leaf => visit(leaf, false),
    }
}
