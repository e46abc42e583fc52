//! Keys that are written out in a server's entry, which belong in the keychain.
//!
//! It works on the entry as JSON, so that one with a mistake, or in another app's form, is covered too.

use std::ops::Range;

use deskhand_redact::{Context, Redactor, find, find_in_list, is_secret_setting, looks_random};
use serde_json::{Value, json};

use super::{Launch, file::edited, import::parse, server_name};

/// Each with its name in the keychain.
pub type Keys = Vec<(String, String)>;

const MARK: &str = "{secret:";

struct Taking<'a> {
    server: &'a str,
    /// The entry as it was, for the names that it uses already.
    before: String,
    keys: Keys,
}

/// Puts a secret's name in the place of each key. All around it stays, for the user to approve.
pub fn take_out(server: &str, entry: &mut Value) -> Keys {
    let mut taking = Taking {
        server,
        before: entry.to_string(),
        keys: Vec::new(),
    };
    for (field, value) in entry.as_object_mut().into_iter().flatten() {
        match (field.as_str(), value) {
            ("command", Value::String(line)) => taking.replace("arg", line, places_in(line)),
            ("url" | "serverUrl" | "httpUrl", Value::String(url)) => {
                taking.replace("url", url, places_in(url))
            }
            ("args", Value::Array(arguments)) => taking.arguments(arguments),
            ("env" | "headers", Value::Object(table)) => table
                .iter_mut()
                .for_each(|(name, value)| taking.named(name, value)),
            ("oauth", oauth) => {
                let secret = oauth.get_mut("clientSecret");
                secret
                    .into_iter()
                    .for_each(|it| taking.named("CLIENT_SECRET", it));
            }
            _ => {}
        }
    }
    taking.keys
}

impl Taking<'_> {
    fn arguments(&mut self, arguments: &mut [Value]) {
        let texts: Vec<&str> = arguments
            .iter()
            .map(|it| it.as_str().unwrap_or_default())
            .collect();
        let found = find_in_list(&texts);
        // `--project ID` says what its value is, however random that looks.
        let is_label = |it: &&str| it.len() > 2 && it.starts_with("--") && !it.contains('=');
        let is_labelled: Vec<bool> = [false]
            .into_iter()
            .chain(texts.iter().map(is_label))
            .collect();
        for (at, argument) in arguments.iter_mut().enumerate() {
            if let Value::String(text) = argument {
                let its = found.iter().filter(|(its, _)| *its == at);
                let mut places: Vec<_> = its.map(|(_, it)| it.range.clone()).collect();
                if places.is_empty() && (!is_labelled[at] || text.starts_with("http")) {
                    places = places_in(text);
                }
                self.replace("arg", text, places);
            }
        }
    }

    fn named(&mut self, name: &str, value: &mut Value) {
        let Value::String(text) = value else {
            return;
        };
        let is_a_name = ["${", MARK].iter().any(|it| text.contains(it));
        let places = match is_secret_setting(name, text) && !is_a_name {
            true => {
                let key = text.strip_prefix("Bearer ").unwrap_or(text);
                Vec::from_iter(Some(text.len() - key.len()..text.len()))
            }
            false => find(text).into_iter().map(|it| it.range).collect(),
        };
        let plain = name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '_', "-");
        self.replace(&plain, text, places);
    }

    fn replace(&mut self, stem: &str, text: &mut String, places: Vec<Range<usize>>) {
        for place in places.into_iter().rev().filter(|it| !it.is_empty()) {
            let first = format!("mcp.{}.{stem}", self.server);
            let is_free = |name: &String| {
                !self.before.contains(&format!("{MARK}{name}}}"))
                    && self.keys.iter().all(|(taken, _)| taken != name)
            };
            let later = (2..).map(|number| format!("{first}{number}"));
            let name = [first.clone()].into_iter().chain(later).find(is_free);
            let name = name.unwrap_or_default();
            self.keys
                .push((name.clone(), text[place.clone()].to_owned()));
            text.replace_range(place, &format!("{MARK}{name}}}"));
        }
    }
}

/// Here a key needs no label: it may be a whole argument, or a part of an address.
fn places_in(text: &str) -> Vec<Range<usize>> {
    let mut places: Vec<_> = find(text).into_iter().map(|it| it.range).collect();
    let (is_address, mut start) = (text.starts_with("http"), 0);
    for part in text.split(|it| is_address && "/?&=".contains(it)) {
        let place = start..start + part.len();
        let is_new = places
            .iter()
            .all(|it| it.end <= place.start || place.end <= it.start);
        start = place.end + 1;
        if is_new
            && !part.starts_with('-')
            && !part.trim_end_matches('=').contains('=')
            && looks_random(part)
        {
            places.push(place);
        }
    }
    places.sort_by_key(|it| it.start);
    places
}

/// `mcp.json` for a backup: with names for its keys, and with none in a comment or a mistake either.
pub fn without_keys(text: &str) -> String {
    let renamed = parse(text).and_then(|mut document| {
        let entries = document
            .get_mut("mcpServers")
            .and_then(Value::as_object_mut);
        for (name, entry) in entries.into_iter().flatten() {
            take_out(&server_name(name), entry);
        }
        edited(text, &document)
    });
    let (text, keys) = (renamed.unwrap_or_else(|_| text.into()), Redactor::default());
    find(&text)
        .into_iter()
        .for_each(|it| keys.add_key(&text[it.range]));
    keys.redacted(&text, Context::Result)
}

impl Launch {
    /// The names that [`take_out`] made for this server.
    pub fn own_secrets(&self, server: &str) -> Vec<String> {
        let text = json!(self).to_string();
        let names = text
            .split(MARK)
            .skip(1)
            .filter_map(|rest| rest.split_once('}'));
        let own = names.filter(|(name, _)| name.starts_with(&format!("mcp.{server}.")));
        own.map(|(name, _)| name.to_owned()).collect()
    }

    /// For a list: an entry keeps its keys where there is no keychain to move them to.
    pub fn redacted_line(&self) -> String {
        let keys = Redactor::default();
        for (_, key) in take_out("", &mut json!(self)) {
            keys.add_key(&key);
        }
        keys.redacted(&self.line(), Context::Result)
    }
}
