//! Having the model write a routine from its chat, since it knows what was meant.

use std::collections::HashMap;

use deskhand_redact::{Context, MARK_START};
use deskhand_tool::{Places, Registry, shortened};
use serde_json::{Value, json};

use crate::{
    Prover, Recording, Routine, Step,
    format::{Lacks, each_step, walk},
    limits,
    proof::Proof,
    record::{
        calls::Call,
        has, outcomes, rights,
        sources::{Origin, Sources},
        targets,
    },
};

pub const GUIDE: &str = include_str!("writer.md");
/// For all results together, and the least and the most for one.
const RESULTS: usize = 60_000;
const RESULT: std::ops::RangeInclusive<usize> = 300..=6_000;
const ARGUMENTS: usize = 6_000;
const DRAFT: usize = 30_000;

pub struct Writer<'a> {
    pub recording: &'a Recording,
    pub prover: &'a Prover<'a>,
    pub registry: &'a Registry,
    pub places: &'a Places,
}

impl Writer<'_> {
    /// Nothing if the model finds the draft right. The error is why its last attempt would not do.
    /// `drafts_flaw` is why the draft cannot be kept.
    pub async fn write(&self, drafts_flaw: Option<&str>) -> Result<Option<Routine>, String> {
        if self.recording.chat.calls.len() > limits::CALLS_TO_WRITE_FROM {
            return Err(format!(
                "The chat has more than {} calls.",
                limits::CALLS_TO_WRITE_FROM
            ));
        }
        let (mut messages, mut flaw) = (vec![self.brief()], String::new());
        for _ in 0..limits::WRITING_ATTEMPTS {
            let reply = self.prover.oracle.consult(GUIDE, &messages).await?;
            let is_kept = reply.trim().trim_matches(['.', '*', '`']) == "KEEP";
            flaw = match (is_kept, drafts_flaw) {
                (true, None) => return Ok(None),
                (true, Some(why)) => format!("The draft cannot be kept. {why}"),
                (false, _) => match self.accept(file_in(&reply)).await {
                    Ok(routine) => return Ok(Some(routine)),
                    Err(flaw) => flaw,
                },
            };
            messages.extend([
                reply,
                format!("That will not do. {flaw}\n\nSend the whole file again."),
            ]);
        }
        Err(flaw)
    }

    /// The routine in this text, once it is proved. The error has no secret.
    pub async fn accept(&self, text: &str) -> Result<Routine, String> {
        let checked = self.checked(text).await;
        checked.map_err(|why| self.recording.hidden.redacted(&why, Context::Anywhere))
    }

    async fn checked(&self, text: &str) -> Result<Routine, String> {
        let (recording, draft) = (self.recording, &self.recording.routine);
        if text.contains(MARK_START) || recording.hidden.is_in(text, Context::Result) {
            return Err(
                "It holds a secret or a secret's mark. Use the draft's secret parameter.".into(),
            );
        }
        let mut routine = Routine::parse(text, "routine.toml".as_ref(), self.registry)?;
        if let Some(name) = draft
            .params
            .keys()
            .chain(&recording.unused)
            .find(|name| !routine.params.contains_key(*name))
        {
            return Err(format!("It lacks the parameter `{name}`."));
        }
        for (name, param) in &mut routine.params {
            // A model must not reach another entry of the keychain.
            param.secret = draft.params.get(name).and_then(|it| it.secret.clone());
        }
        each_step(&mut routine.steps, &mut |step| {
            step.unsettled.clear();
            step.is_written = true;
            let cell = |it: &Step| it.for_each.as_ref()?.beside.clone();
            let drafted = draft
                .steps
                .iter()
                .find(|it| cell(it).is_some() && cell(it) == cell(step));
            if let Some(drafted) = drafted.filter(|_| step.beside_in.is_none()) {
                step.beside_in.clone_from(&drafted.beside_in);
            }
        });
        outcomes::expect_exact_options(&mut routine.steps, &recording.chat.calls);
        routine.new_reading = true;
        if routine.about.is_empty() {
            routine.about.clone_from(&draft.about);
        }
        let proof = self.prover.prove(&routine, recording).await?;
        proof.flaw.clone().map_or(Ok(()), Err)?;
        self.mark_the_unsettled(&mut routine, &proof);
        let open = routine.open_points();
        // The user is asked only about words that the model came up with.
        let is_copied = |open: &crate::format::Unsettled| {
            open.kind != Lacks::Target
                && (open.kind != Lacks::Value
                    || open
                        .value
                        .iter()
                        .any(|it| it.contains(|it: char| it.is_ascii_digit())))
        };
        if let Some((step, open)) = open.iter().find(|(_, open)| is_copied(open)) {
            return Err(format!(
                "Step {step} has a value with no source. {}",
                open.why
            ));
        }
        self.require_the_drafts_guards(&routine)?;
        let steps = json!(routine.steps).to_string();
        let calls = proof.made.iter().collect::<std::collections::BTreeSet<_>>();
        let calls = calls.into_iter().map(|at| &recording.chat.calls[*at]);
        routine.rights = rights::needed(calls, &|part| !has(&steps, part), self.places);
        routine
            .rights
            .retain(|rule| !recording.hidden.is_in(rule, Context::Result));
        Ok(routine)
    }

    fn mark_the_unsettled(&self, routine: &mut Routine, proof: &Proof) {
        type Checked<'a> = (&'a mut Step, usize, Origin);
        fn add<'a>(
            steps: &'a mut [Step],
            outer: (&str, bool),
            calls: &HashMap<String, usize>,
            end: usize,
            all: &mut Vec<Checked<'a>>,
        ) {
            for (step, nth) in steps.iter_mut().zip(1..) {
                let (number, is_conditional) =
                    (format!("{}{nth}", outer.0), outer.1 || step.when.is_some());
                if step.steps.is_empty() {
                    let at = calls.get(&number).copied().unwrap_or(end);
                    all.push((step, at, Origin::Written { is_conditional }));
                } else {
                    add(
                        &mut step.steps,
                        (&(number + "."), is_conditional),
                        calls,
                        end,
                        all,
                    );
                }
            }
        }
        let (chat, mut steps) = (&self.recording.chat, Vec::new());
        add(
            &mut routine.steps,
            ("", false),
            &proof.calls,
            chat.calls.len(),
            &mut steps,
        );
        let judged = chat.first_judged(|at| proof.made.contains(&at));
        Sources { chat, judged }.check(steps.into_iter());
    }

    /// No list shows that these are needed.
    fn require_the_drafts_guards(&self, routine: &Routine) -> Result<(), String> {
        let facts = |routine: &Routine| {
            let (mut one_page, mut extent, mut names_cells) = (false, false, false);
            walk(&routine.steps, &mut |_, step| {
                one_page |= step.expect.one_page;
                extent |= step.expect.extent.is_some();
                names_cells |= step.names_cells(&self.recording.chat.said);
            });
            (one_page, extent, names_cells)
        };
        let saves =
            |routine: &Routine| json!(routine.steps).to_string().contains(r#""saved":true"#);
        if saves(&self.recording.routine) && !saves(routine) {
            return Err(
                "It does not check that the document is saved. Keep the draft's `saved`.".into(),
            );
        }
        match (facts(&self.recording.routine), facts(routine)) {
            ((true, ..), (false, ..)) => Err("It takes all rows of one page. Keep the draft's `one_page`.".into()),
            ((_, true, _), (_, false, true)) => Err("It names cells that hold only while the sheet is as long as it was. Work them out, or keep the draft's `extent`.".into()),
            _ => Ok(()),
        }
    }

    fn brief(&self) -> String {
        let chat = &self.recording.chat;
        let room = (RESULTS / chat.calls.len().max(1)).clamp(*RESULT.start(), *RESULT.end());
        let mut text = format!(
            "The chat was on {}. The user said:\n{}\n\nIts calls:\n",
            chat.today, chat.said.text
        );
        for name in &self.recording.unused {
            let value = &chat.params[name];
            text.insert_str(0, &format!("The routine must take the parameter `{name}`, which in the chat was “{value}”.\n"));
        }
        for call in chat.calls.iter().filter(|call| !call.is_void) {
            text += &self.told(call, room);
            for inner in call.inner.iter().take(RESULTS / room) {
                text += &format!("Inside that script: {}", self.told(inner, *RESULT.start()));
            }
        }
        text += &format!(
            "\nThe draft:\n```toml\n{}\n```",
            cut(&self.recording.routine.text(), DRAFT)
        );
        self.recording.hidden.redacted(&text, Context::Anywhere)
    }

    fn told(&self, call: &Call, room: usize) -> String {
        let arguments = cut(&Value::from(call.arguments.clone()).to_string(), ARGUMENTS);
        let target = call
            .target(0)
            .map(|at| targets::describe(&call.before, at, &self.recording.chat));
        let target = target
            .map(|it| format!(", on the {it}"))
            .unwrap_or_default();
        let result = match (
            &call.after,
            call.role().is_read_only() || call.outcome.outside,
        ) {
            (Some(page), _) => cut(&page.to_string(), room),
            (None, true) => cut(&call.result().to_string(), room),
            (None, false) => shortened(&call.outcome.summary, 200),
        };
        format!("{} {arguments}{target}\n→ {result}\n", call.tool)
    }
}

fn cut(text: &str, room: usize) -> String {
    match text.len() > room {
        true => format!("{}… (cut here)", &text[..text.floor_char_boundary(room)]),
        false => text.into(),
    }
}

/// A script inside it may have fences of its own.
fn file_in(reply: &str) -> &str {
    let inside = reply
        .split_once("```")
        .and_then(|(_, rest)| rest.split_once('\n'));
    let inside = inside.and_then(|(_, rest)| rest.rsplit_once("```"));
    inside.map_or(reply, |(file, _)| file)
}
