//! Putting what a runner found ahead of what it printed.

use std::collections::HashSet;

use deskhand_tool::{Output, shortened};
use serde::Serialize;
use serde_json::Value;

use crate::project::Project;

const LISTED: usize = 100;
const KEPT: usize = 500;

#[derive(Debug, Default, Serialize)]
pub(crate) struct Finding {
    pub path: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
    /// The test, the rule or the gem.
    pub name: String,
    pub message: String,
    /// The line of output that says no more than this does.
    #[serde(skip)]
    pub printed: String,
}

impl Finding {
    pub fn new([path, line]: [&str; 2], name: &str, message: &str) -> Self {
        Self {
            path: path.into(),
            line: line.parse().ok(),
            name: shortened(name, 200),
            message: shortened(message, 300),
            ..Self::default()
        }
    }

    fn words(&self) -> String {
        let numbers = [self.line, self.column].into_iter().flatten();
        let place = numbers.fold(self.path.clone(), |place, number| {
            format!("{place}:{number}")
        });
        let parts = [place.as_str(), &self.name, &self.message];
        let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        parts.join(": ")
    }
}

pub(crate) struct Report {
    pub runner: &'static str,
    /// "1 failed, 2 passed". Absent if the runner did not get as far as a verdict.
    pub verdict: Option<String>,
    pub findings: Vec<Finding>,
    pub data: Value,
}

impl Report {
    /// A verdict is a result, however bad. Without one the call has failed if the command has.
    pub fn ahead_of(mut self, mut output: Output, project: &Project) -> Output {
        let more = self.findings.len().saturating_sub(LISTED);
        self.findings.truncate(KEPT);
        for finding in self.findings.iter_mut().filter(|it| !it.path.is_empty()) {
            finding.path = project.shown(&finding.path);
        }
        let status = output.data["status"].as_str().unwrap_or_default();
        let has_ended = output.data["exit_code"].is_number();
        let verdict = self.verdict.filter(|_| has_ended);
        let words = verdict.clone().unwrap_or_else(|| match output.failed {
            true => format!("did not finish ({status})"),
            false => "finished, but gave no counts".into(),
        });
        let listed = &self.findings[..self.findings.len().min(LISTED)];
        let mut text = format!("{}: {words}.\n", self.runner);
        text.extend(listed.iter().map(|finding| finding.words() + "\n"));
        if more > 0 {
            text += &format!("[{more} more are in the output.]\n");
        }
        let said: HashSet<&str> = listed
            .iter()
            .map(|it| it.printed.as_str())
            .filter(|it| !it.is_empty())
            .collect();
        let rest: Vec<&str> = output
            .text
            .lines()
            .filter(|line| !said.contains(line))
            .collect();
        output.text = format!(
            "{text}\nOutput:\n{}",
            rest.join("\n").trim_start_matches('\n')
        );
        output.summary = format!("Ran {}: {words}", self.runner);
        output.failed &= verdict.is_none();
        self.data["findings"] = serde_json::json!(self.findings);
        if let (Value::Object(data), Value::Object(own)) = (&mut output.data, self.data) {
            data.extend(own);
        }
        output
    }
}

/// What stands between each line that matches `heading` and the next, after the heading's group.
pub(crate) fn sections<'a>(heading: &str, text: &'a str) -> Vec<(&'a str, &'a str)> {
    let found = crate::matches::<2>(&format!("({heading})"), text);
    let start = |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
    let ends = found
        .iter()
        .skip(1)
        .map(|[whole, _]| start(whole))
        .chain([text.len()]);
    let section = |([whole, name], end): (&[&'a str; 2], usize)| {
        (*name, &text[start(whole) + whole.len()..end])
    };
    found.iter().zip(ends).map(section).collect()
}
