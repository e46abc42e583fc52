//! What Deskhand and its worker say to each other, one JSON value a line.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) const FLAG: &str = "--run-scripts";

#[derive(Serialize, Deserialize)]
pub(crate) struct Job {
    pub code: String,
    pub tools: Vec<String>,
    pub globals: Map<String, Value>,
    /// From an earlier worker.
    pub variables: Option<String>,
    /// How much of its variables the worker should report. None for 0.
    pub keep_bytes: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Report {
    Log(String),
    /// Answered by a list of `{ok, text, data}`, in the same order.
    Calls(Vec<(String, Value)>),
    /// Milliseconds. It never leaves the worker.
    Sleep(f64),
    Done(Done),
    OutOfMemory,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Done {
    /// The last value as it would be logged. Absent where it is `undefined`.
    pub shown: Option<String>,
    pub value: Value,
    pub error: Option<String>,
    pub variables: Option<String>,
}
