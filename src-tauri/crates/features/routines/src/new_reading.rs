//! Version 0.1.0 read 12% as 12, and some dates otherwise. A routine that does not say that it
//! expects today's reading stops where the two differ, since only its user knows which it needs.

use deskhand_table::NEW_READING;
use serde_json::{Value, json};

/// Among a run's values, it tells the filters to stop too. No parameter can have this name.
pub const UNCONFIRMED: &str = "new reading unconfirmed";
const ADVICE: &str = "This routine may have been made for the earlier reading. Give that option to the step that reads the table. Or check the steps that use the values, and add `new_reading = true` at the top of the routine's file.";

pub fn stop(change: &str) -> String {
    format!("{change} {ADVICE}")
}

/// Of a tool's result.
pub fn refuse(data: &Value) -> Result<(), String> {
    data[NEW_READING]
        .as_str()
        .map_or(Ok(()), |change| Err(stop(change)))
}

/// It ends at such a result of one of its own calls.
pub fn guarded_script(code: &str) -> String {
    format!("$endAt({}, {}); {code}", json!(NEW_READING), json!(ADVICE))
}
