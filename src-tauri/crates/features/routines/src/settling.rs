//! What becomes of a value or a choice that has no source, once the user has said.

use std::collections::HashSet;

use deskhand_protocol::Settlement;
use deskhand_tool::{Registry, Role, shortened};
use serde_json::{Value, json};

use crate::{
    Param, Routine, Step, dates,
    format::{Expect, Lacks, Phrases, Unsettled, each_step, walk},
    record::texts::{self, Context, Needle},
    template::{expression, literal, name_from, words},
};

/// How many earlier results the assistant is shown.
const EVIDENCE: usize = 6;
/// How many of the chat's steps it is shown as an example.
const EXAMPLES: usize = 60;
const LONGEST_LINE: usize = 100;
const YES: &str = "Go on";

impl Routine {
    /// Without `number`, all of them.
    pub(crate) fn settle(
        &mut self,
        number: Option<u32>,
        how: Settlement,
        registry: &Registry,
    ) -> Result<(), String> {
        let nth = number.map_or(0, |number| (number as usize).wrapping_sub(1));
        let mut is_first = true;
        loop {
            let open = self.open_points().into_iter().nth(nth);
            let Some((step, open)) = open.map(|(step, open)| (step, open.clone())) else {
                match is_first {
                    true => return Err("There is no such point to settle.".into()),
                    false => break,
                }
            };
            is_first = false;
            self.settle_one(&step, &open, how, registry);
            each_step(&mut self.steps, &mut |step| {
                step.unsettled.retain(|own| *own != open)
            });
            if number.is_some() {
                break;
            }
        }
        if self.open_points().is_empty() {
            self.drop_evidence();
        }
        self.check()
    }

    fn settle_one(&mut self, number: &str, open: &Unsettled, how: Settlement, tools: &Registry) {
        let (job, evidence) = (literal(&self.about), self.evidence_before(number));
        let step = self.siblings(number).map(|(steps, at)| &steps[at]);
        let Some((words, is_a_loop)) = step.map(|it| (it.words(), it.is_loop())) else {
            return;
        };
        let plain = Phrases::of(self).text(&words);
        match (how, &open.value) {
            (Settlement::Same, _) => {}
            (Settlement::Ask, Some(value)) => {
                let date = dates::form_of(value);
                let name = self.replace(open, value, date.map(|_| "date"));
                let was = shortened(value, LONGEST_LINE);
                let param = Param {
                    about: format!("For the step “{plain}”. In the chat it was “{was}”."),
                    date: date.map(str::to_owned),
                    ..Param::default()
                };
                self.params.insert(name, param);
            }
            (Settlement::Assistant, Some(value)) => {
                let is_line = value.len() <= LONGEST_LINE && !value.contains('\n');
                let question = format!(
                    "The job: {job}\n\n{evidence}The next step is: {}\nWhen the job was first done, it had “{}” there. What belongs in that place this time? Write it in the same form. If nothing does, or several things do, say that you cannot tell.",
                    literal(&words),
                    literal(value)
                );
                let asking = Step {
                    about: Some(format!(
                        "what takes the place of “{}”",
                        shortened(value, 60)
                    )),
                    model: Some(question),
                    answer: Some(if is_line { "text" } else { "prose" }.into()),
                    name: Some(self.replace(open, value, None)),
                    ..Step::default()
                };
                self.splice(number, |steps, at| steps.insert(at, asking));
            }
            (Settlement::Ask, None) => {
                let (name, asks) = (self.free_name("go_on"), tools.with_role(Role::Asks));
                let question = match words.contains("{{ ...") || is_a_loop {
                    true => format!("{} The step is: {}", literal(&open.why), literal(&plain)),
                    false => format!("{} The step is: {words}", literal(&open.why)),
                };
                let mut asking = Step::of(asks.unwrap_or_default(), tools);
                asking.with.insert("question".into(), question.into());
                asking.with.insert("options".into(), json!([YES, "Stop"]));
                asking.name = Some(name.clone());
                let stopping = Step {
                    about: Some("you say so".into()),
                    when: Some(expression(&format!("{name}.answer != \"{YES}\""))),
                    stop: Some("You chose not to go on.".into()),
                    ..Step::default()
                };
                self.splice(number, |steps, at| {
                    drop(steps.splice(at..at, [asking, stopping]))
                });
            }
            (Settlement::Assistant, None) if open.kind == Lacks::Target => {
                self.splice(number, |steps, at| {
                    let task = format!(
                        "The job: {job}\n\nDo only this step of it: {}",
                        literal(&words)
                    );
                    if steps[at].model.is_none() {
                        steps[at] = by_model(task, &plain);
                    }
                });
            }
            // What follows a choice depends on it, so the assistant takes all of that.
            (Settlement::Assistant, None) => {
                let first = number.split('.').next().unwrap_or(number);
                let evidence = self.evidence_before(first);
                self.splice(first, |steps, at| {
                    let mut rest = Vec::new();
                    walk(&steps[at..], &mut |_, step| rest.push(literal(&format!("{} {}", step.words(), shortened(&json!(step.with).to_string(), 300)))));
                    rest.truncate(EXAMPLES);
                    let task = format!(
                        "The job: {job}\n\n{evidence}Do the rest of the job as the case now requires. When it was first done, the rest was as follows, with that day's values:\n{}",
                        rest.join("\n")
                    );
                    steps.splice(at.., [by_model(task, "the rest of the job")]);
                });
            }
        }
    }

    fn splice(&mut self, number: &str, change: impl FnOnce(&mut Vec<Step>, usize)) {
        if let Some((steps, at)) = self.siblings(number) {
            change(steps, at);
        }
    }

    /// Gives the new name that stands for the value, also in the steps that only read with it.
    fn replace(&mut self, open: &Unsettled, value: &str, called: Option<&str>) -> String {
        let name = self.free_name(called.unwrap_or(match open.kind {
            Lacks::Pick => "chosen",
            _ => "value",
        }));
        let needle = Needle::new(value, &name);
        let mut has_begun = false;
        each_step(&mut self.steps, &mut |step| {
            has_begun |= step.unsettled.contains(open);
            if step.unsettled.contains(open) || has_begun && open.kind == Lacks::Pick {
                texts::each_value(step, |given, context, _| {
                    if context != Context::Setting && !needle.put_into(given, context) {
                        // In code, outside quotes, where no escaping could make it safe.
                        let is_whole = words(given) == value;
                        *given = if is_whole {
                            expression(&name).into()
                        } else {
                            given.take()
                        };
                    }
                });
            }
        });
        name
    }

    fn free_name(&self, words: &str) -> String {
        let mut taken: HashSet<&String> = self.params.keys().collect();
        walk(&self.steps, &mut |_, step| taken.extend(&step.name));
        name_from(words, |name| taken.contains(&name.to_owned()))
    }

    /// What the steps before this one found, as a part of a question.
    fn evidence_before(&self, number: &str) -> String {
        let (mut found, mut steps) = (Vec::new(), self.steps.as_slice());
        let path = crate::format::path_of(number);
        for (depth, at) in path.iter().enumerate() {
            for step in &steps[..*at] {
                let part = match step.tool.is_some() || step.read == Some(crate::format::Read::Page)
                {
                    true => ".text",
                    false => "",
                };
                let told = |name| {
                    let result = expression(&format!("{name}{part}"));
                    format!("The step “{}” gave:\n{result}\n\n", literal(&step.words()))
                };
                found.extend(step.name.as_ref().map(told));
            }
            if depth + 1 < path.len() && steps[*at].is_loop() {
                found.push("The row at hand is {{ row }}\n\n".into());
            }
            steps = &steps[*at].steps;
        }
        found[found.len().saturating_sub(EVIDENCE)..].concat()
    }

    /// Reads that were kept only in case the assistant would need them.
    pub(crate) fn drop_evidence(&mut self) {
        let (mut used, mut kept) = (HashSet::new(), Vec::new());
        for step in std::mem::take(&mut self.steps).into_iter().rev() {
            let is_idle = step.name.as_ref().is_some_and(|name| !used.contains(name));
            if !(is_idle && step.only_tells() && step.expect == Expect::default())
                || kept.is_empty()
            {
                used.extend(step.words_in_expressions());
                kept.push(step);
            }
        }
        self.steps = kept.into_iter().rev().collect();
    }
}

fn by_model(task: String, about: &str) -> Step {
    Step {
        about: Some(about.into()),
        model: Some(task),
        expect: Expect {
            change: true,
            ..Expect::default()
        },
        ..Step::default()
    }
}

impl Step {
    /// It changes nothing, and asks nobody.
    pub(crate) fn only_tells(&self) -> bool {
        self.read.is_some() || matches!(self.role(), Role::Reads | Role::Computes)
    }

    /// Every name that it or a step inside it may use.
    pub(crate) fn words_in_expressions(&self) -> HashSet<String> {
        let mut found = HashSet::new();
        let mut add = |text: &str| {
            let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
            found.extend(words.map(str::to_owned));
        };
        let mut all: Value = json!(self);
        texts::each_expression(&mut all, &mut |inside| add(inside));
        walk(std::slice::from_ref(self), &mut |_, step| {
            step.script.iter().for_each(|script| add(script))
        });
        found
    }
}
