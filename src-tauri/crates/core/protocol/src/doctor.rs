//! What the doctor found.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Check {
    pub name: String,
    pub verdict: Verdict,
    /// What was seen to work; or what failed, and how to mend it.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    Failed,
    /// It cannot be tested here.
    Skipped,
}

impl Check {
    pub fn of<E: ToString>(name: &str, result: Result<String, E>) -> Self {
        match result {
            Ok(detail) => Self::new(name, Verdict::Ok, detail),
            Err(error) => Self::new(name, Verdict::Failed, error.to_string()),
        }
    }

    pub fn skipped(name: &str, why: &str) -> Self {
        Self::new(name, Verdict::Skipped, why.into())
    }

    fn new(name: &str, verdict: Verdict, detail: String) -> Self {
        Self {
            name: name.into(),
            verdict,
            detail,
        }
    }
}
