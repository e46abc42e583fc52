//! Reading data and following a path without a child process, for the fuzzer.

use serde_json::Value;

use super::{formats, json, path};

pub fn read_json(text: &str) -> Option<Value> {
    json::parse(text, &mut Vec::new()).ok()
}

pub fn read_any(text: &str) -> Option<Value> {
    formats::parse(text, None, &mut Vec::new()).ok()
}

pub fn follow(data: &Value, query: &str) -> Option<Value> {
    path::follow(data, query)?.ok()
}
