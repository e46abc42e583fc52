//! The counts and the failures in what each test runner prints.

use serde::Serialize;

use crate::{
    findings::{Finding, sections},
    matches,
    project::Project,
    run_tests::Framework,
};

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub errors: u64,
    pub skipped: u64,
}

type Read = (Option<Counts>, Vec<Finding>);

impl Counts {
    pub fn total(&self) -> u64 {
        self.passed + self.failed + self.errors + self.skipped
    }

    pub fn words(&self) -> String {
        let errors = if self.errors == 1 { "error" } else { "errors" };
        let parts = [
            (self.failed, "failed"),
            (self.errors, errors),
            (self.passed, "passed"),
            (self.skipped, "skipped"),
        ];
        let parts = parts.iter().filter(|(count, _)| *count > 0);
        let parts: Vec<String> = parts
            .map(|(count, word)| format!("{count} {word}"))
            .collect();
        match parts.is_empty() {
            true => "no tests ran".into(),
            false => parts.join(", "),
        }
    }

    /// From numbers with their words. What `total` leaves over has passed.
    fn of<'a>(pairs: impl IntoIterator<Item = [&'a str; 2]>) -> Self {
        let (mut counts, mut total) = (Self::default(), 0);
        for [number, word] in pairs {
            *match word {
                "passed" | "passing" | "pass" | "xpassed" => &mut counts.passed,
                "failed" | "failing" | "fail" | "failure" | "failures" | "unexpected successes" => {
                    &mut counts.failed
                }
                "error" | "errors" | "cancelled" => &mut counts.errors,
                "skipped" | "skips" | "pending" | "ignored" | "todo" | "xfailed"
                | "expected failures" | "pendings" | "omissions" => &mut counts.skipped,
                "example" | "examples" | "runs" | "tests" => &mut total,
                _ => continue,
            } += u64::from(number.parse::<u32>().unwrap_or(0));
        }
        counts.passed += total.saturating_sub(counts.total());
        counts
    }

    /// Adds up the lines that `pattern` gives as its group, in which numbers come before words.
    fn in_lines(pattern: &str, text: &str) -> Option<Self> {
        let lines = matches::<1>(pattern, text);
        let pairs = lines
            .iter()
            .flat_map(|[line]| matches(r"(\d+) ([a-z]+)", line));
        (!lines.is_empty()).then(|| Self::of(pairs))
    }
}

pub(crate) fn read(framework: Framework, text: &str, project: &Project) -> Read {
    match framework {
        Framework::Rspec => rspec(text, project),
        Framework::Minitest => minitest(text, project),
        Framework::Pytest => pytest(text, project),
        Framework::Unittest => unittest(text, project),
        Framework::Cargo => cargo(text),
        Framework::Npm => npm(text, project),
    }
}

/// The project's own frames in a backtrace, in its order.
fn frames<'a>(pattern: &str, text: &'a str, project: &Project) -> Vec<[&'a str; 2]> {
    let mut frames = matches::<2>(pattern, text);
    frames.retain(|[path, _]| project.owns(path));
    frames
}

fn first<'a>(frames: &[[&'a str; 2]]) -> [&'a str; 2] {
    frames.first().copied().unwrap_or_default()
}

fn last<'a>(frames: &[[&'a str; 2]]) -> [&'a str; 2] {
    frames.last().copied().unwrap_or_default()
}

fn before<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or(text, |(start, _)| start)
}

const RUBY_FRAME: &str = r"(?:^[ #]*|from |\[)([^\s\[#][^:\n\[]*\.rb):(\d+)";

fn rspec(text: &str, project: &Project) -> Read {
    let mut counts = Counts::in_lines(r"^(\d+ examples?, \d+ failures?(?:, \d+ pending)?)", text);
    // Those are not among the examples.
    if let Some((counts, outside)) = counts.as_mut().zip(Counts::in_lines(
        r"(\d+ errors?) occurred outside of examples",
        text,
    )) {
        counts.errors = outside.errors;
    }
    let failures = text
        .split_once("\nFailures:\n")
        .map_or("", |(_, failures)| failures);
    let loading = sections(
        r"^An error occurred (while loading .*|in .* hook)\.$",
        before(text, "\nFailures:\n"),
    );
    let all = loading
        .into_iter()
        .chain(sections(r"^  \d+\) (.*)$", failures));
    let findings = all.map(|(name, body)| {
        let body = before(body, "\nFinished in");
        let words = body
            .lines()
            .take_while(|line| !line.trim_start().starts_with("# "));
        let message = words
            .collect::<Vec<_>>()
            .join(" ")
            .replace("Failure/Error:", "");
        Finding::new(first(&frames(RUBY_FRAME, body, project)), name, &message)
    });
    (counts, findings.collect())
}

fn minitest(text: &str, project: &Project) -> Read {
    let counts = Counts::in_lines(r"^(\d+ (?:runs|tests), \d+ assertions.*)", text);
    let findings = sections(r"^ *(?:\d+\) )?(Failure|Error):$", text)
        .into_iter()
        .map(|(_, body)| {
            let mut lines = body.trim_start().lines();
            let name = before(lines.next().unwrap_or_default(), " [").trim_end_matches(':');
            let message: Vec<&str> = lines
                .take_while(|line| !line.is_empty() && !line.starts_with("    "))
                .collect();
            Finding::new(
                first(&frames(RUBY_FRAME, body, project)),
                name,
                &message.join(" "),
            )
        });
    let mut findings: Vec<Finding> = findings.collect();
    if counts.is_none() {
        let thrown = matches::<3>(r"([^\s:][^:\n]*\.rb):(\d+):(?:in [`'][^']*':)? (.*)", text);
        let own = thrown.into_iter().find(|[path, ..]| project.owns(path));
        findings.extend(own.map(|[path, line, message]| Finding::new([path, line], "", message)));
    }
    (counts, findings)
}

const PYTHON_FRAME: &str = r#"File "([^"\n]+)", line (\d+)"#;

fn pytest(text: &str, project: &Project) -> Read {
    let summary = matches(r"^=* ?((?:\d+ \w+|no tests ran).*) in [\d.]+s", text).pop();
    let counts = summary.and_then(|[line]| Counts::in_lines("(.+)", line));
    let findings = sections(r"^_+ (.*[^_ \n].*?) _+$", text)
        .into_iter()
        .map(|(name, body)| {
            let body = before(before(body, "\n====="), "\n-----");
            let said: Vec<&str> = matches(r"^E +(.*)", body)
                .into_iter()
                .map(|[line]| line)
                .collect();
            let places = [
                frames(r"^(\S[^:\n]*\.py):(\d+)", body, project),
                frames(PYTHON_FRAME, body, project),
            ];
            Finding::new(last(&places.concat()), name, &said.join(" "))
        });
    (counts, findings.collect())
}

fn unittest(text: &str, project: &Project) -> Read {
    let ran = matches(
        r"^Ran (\d+) tests? in .*\n+(?:OK|FAILED|NO TESTS RAN)(.*)",
        text,
    )
    .pop();
    let counts = ran.map(|[total, details]| {
        let details = matches(r"([a-z][a-z ]*)=(\d+)", details).into_iter();
        Counts::of(
            details
                .map(|[word, number]| [number, word])
                .chain([[total, "tests"]]),
        )
    });
    let findings = sections(r"^=+\n(?:FAIL|ERROR): (.*)$", text)
        .into_iter()
        .map(|(name, body)| {
            let thrown = matches(r"^([\w.]+(?:Error|Exception|Exit)\b.*)", body).pop();
            Finding::new(
                last(&frames(PYTHON_FRAME, body, project)),
                name,
                thrown.map_or("", |[line]| line),
            )
        });
    (counts, findings.collect())
}

fn cargo(text: &str) -> Read {
    let counts = Counts::in_lines(r"^test result: (.*)", text);
    let failures = sections(r"^---- (.*) stdout ----$", text)
        .into_iter()
        .map(|(name, body)| {
            let panic = matches(r"panicked at (.*):(\d+):\d+:\n((?:.+\n){0,3})", body).pop();
            let [path, line, message] = panic.unwrap_or(["", "", before(body.trim_start(), "\n")]);
            Finding::new(
                [path, line],
                name,
                before(before(message, "note: run with"), "stack backtrace"),
            )
        });
    let errors = matches(r"^(error(?:\[\w+\])?): (.*)\n *--> (.*):(\d+):\d+", text).into_iter();
    let errors =
        errors.map(|[code, message, path, line]| Finding::new([path, line], code, message));
    (counts, errors.chain(failures).collect())
}

/// Jest, Vitest, Mocha and Node's own runner.
fn npm(text: &str, project: &Project) -> Read {
    let of_node = matches(r"^[#ℹ] (pass|fail|cancelled|skipped|todo) (\d+)$", text);
    let counts = (Counts::in_lines(r"^ *Tests:? +(\d+ .*)", text))
        .or_else(|| Counts::in_lines(r"^ +(\d+ (?:passing|failing|pending))", text))
        .or_else(|| {
            (!of_node.is_empty())
                .then(|| Counts::of(of_node.iter().map(|[word, number]| [*number, *word])))
        });
    let headings = [
        r"^ FAIL  (.*)$",
        r"^  ● (.*)$",
        r"^ *not ok \d+ - (.*)$",
        r"^✖ (.*) \([\d.]+ms\)$",
        r"^  \d+\) (.*)$",
    ];
    let found = headings
        .iter()
        .map(|heading| sections(heading, text))
        .find(|found| !found.is_empty());
    let findings = found
        .unwrap_or_default()
        .into_iter()
        .filter_map(|(name, body)| {
            let frame =
                r"(?:[^']file://|\(|❯ |at )((?:[^\s():]|[^\s():] [^\s():])+\.[cm]?[jt]sx?):(\d+):\d+";
            // Where the test starts, for a failure with no stack. Node 18 gives it as a URL.
            let start = r"^ *location: '(?:file://)?(.+):(\d+):\d+'$";
            let place = [frame, start]
                .iter()
                .find_map(|pattern| frames(pattern, body, project).first().copied())?;
            let thrown = matches(
                r"(?:^ *error: (?:\|-\n)?|\w*Error(?: \[\w+\])?: )(.*(?:\n+ *\S+ !== .*)?)",
                body,
            );
            let message = thrown
                .first()
                .map_or(before(body.trim_start(), "\n"), |[line]| line);
            Some(Finding::new(place, name, message))
        });
    (counts, findings.collect())
}
