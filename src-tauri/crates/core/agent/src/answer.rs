//! Checking a final answer against a JSON Schema.

use deskhand_tool::shortened;
use jsonschema::Validator;
use serde_json::Value;

/// How many faults the model is told of.
const FAULTS: usize = 10;

/// What is wrong with a schema, if anything. Empty text is no schema, and fine.
pub fn check_schema(text: &str) -> Result<(), String> {
    validator(text).map(drop)
}

pub(crate) fn validator(text: &str) -> Result<Option<Validator>, String> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let schema: Value = serde_json::from_str(text)
        .map_err(|error| format!("The answer's schema is not JSON: {error}."))?;
    jsonschema::validator_for(&schema)
        .map(Some)
        .map_err(|error| format!("The answer's schema is not a valid JSON Schema: {error}."))
}

/// The JSON in an answer, without the code fence and the words that models put around it.
pub(crate) fn bare_json(answer: &str) -> &str {
    let is_json = |text: &&str| serde_json::from_str::<Value>(text).is_ok();
    let fenced = || {
        let (_, inside) = answer.split_once("```")?;
        let (inside, _) = inside.split_once('\n')?.1.rsplit_once("```")?;
        Some(inside.trim()).filter(is_json)
    };
    Some(answer.trim())
        .filter(is_json)
        .or_else(fenced)
        .unwrap_or(answer)
}

pub(crate) fn faults(validator: &Validator, answer: &str) -> Option<String> {
    let value: Value = match serde_json::from_str(answer) {
        Ok(value) => value,
        Err(error) => return Some(format!("It is not JSON ({error}).")),
    };
    let faults = validator.iter_errors(&value).take(FAULTS).map(|fault| {
        let (place, fault) = (
            fault.instance_path().to_string(),
            shortened(&fault.to_string(), 300),
        );
        match place.is_empty() {
            true => fault,
            false => format!("at {place}, {fault}"),
        }
    });
    let faults: Vec<String> = faults.collect();
    (!faults.is_empty()).then(|| format!("It does not fit the schema: {}.", faults.join("; ")))
}
