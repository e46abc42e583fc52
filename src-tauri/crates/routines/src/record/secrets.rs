//! Passwords and tokens, which never go into the file.

use std::collections::BTreeMap;

use deskhand_redact::{Context, Redactor, is_distinctive, is_secret_name, is_stand_in};
use serde_json::Value;

use super::{
    calls::Call,
    draft::Draft,
    texts::{self, Needle},
};
use crate::{
    Param, Routine, Step,
    format::each_step,
    replay::site_of,
    template::{self, expression, in_an_address},
};

type Params = BTreeMap<String, Param>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    /// Its name in the keychain.
    pub entry: String,
    /// Absent if the chat no longer knows it.
    pub value: Option<String>,
    /// The sites and apps that the chat gave it to.
    pub places: Vec<String>,
}

pub struct Secrets {
    /// Every secret of the chat, whether or not a step has it.
    all: Redactor,
    /// What was typed into password fields.
    passwords: Vec<String>,
    /// Those that became parameters: each one's value as the steps had it, and its name.
    taken: Vec<(String, String, Secret)>,
}

impl Secrets {
    pub fn of(draft: &Draft) -> Self {
        let typed = draft.lines.iter().flat_map(|line| passwords_in(&line.step));
        let passwords: Vec<String> = typed.collect();
        // A chat from before they were taken out of the journal knows none.
        let known = draft.source.secrets.fork();
        passwords.iter().for_each(|it| known.add_secret(it));
        for call in draft.calls {
            known.learn(&call.arguments.clone().into());
        }
        let all = Redactor::default();
        known.values().iter().for_each(|it| all.add_key(it));
        Self {
            all,
            passwords,
            taken: Vec::new(),
        }
    }

    /// Leaves the tokens that an earlier call gave, for a run to fetch afresh.
    pub fn take_out_given(&mut self, draft: &mut Draft, params: &mut Params) {
        let (calls, passwords) = (draft.calls, self.passwords.clone());
        self.take_out(draft, params, |value, at| {
            let gave_it = |call: &Call| {
                let arguments = Value::from(call.arguments.clone()).to_string();
                call.outcome.text.contains(value) && !arguments.contains(value)
            };
            passwords.iter().any(|it| it == value) || !calls[..at].iter().any(gave_it)
        });
    }

    /// For the tokens that could not be traced to their call after all.
    pub fn take_out_the_rest(&mut self, draft: &mut Draft, params: &mut Params) {
        self.take_out(draft, params, |_, _| true);
    }

    /// `is_due` gets a secret, and the call of a step that has it.
    fn take_out(
        &mut self,
        draft: &mut Draft,
        params: &mut Params,
        is_due: impl Fn(&str, usize) -> bool,
    ) {
        let mut values = self.all.values();
        // One may hold another.
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        let alone: Vec<Redactor> = values.iter().map(|value| only(value)).collect();
        for at in 0..draft.lines.len() {
            let call = draft.lines[at].call;
            let has_one = |text: &str| self.all.is_in(text, Context::Arguments);
            let (mut step, mut is_affected) = (draft.lines[at].step.clone(), false);
            each_argument(&mut step, |argument, _| {
                is_affected |= has_one(&as_written(argument))
            });
            for (value, alone) in values.iter().zip(&alone).filter(|_| is_affected) {
                each_argument(&mut step, |argument, context| {
                    if alone.is_in(&as_written(argument), Context::Arguments) && is_due(value, call)
                    {
                        let name = self.name_of(value, call, draft, params);
                        put_in(value, &name, argument, context);
                    }
                });
            }
            draft.lines[at].step = step;
        }
    }

    fn name_of(
        &mut self,
        value: &str,
        call: usize,
        draft: &mut Draft,
        params: &mut Params,
    ) -> String {
        let call = &draft.calls[call];
        let known = self.taken.iter().position(|(known, ..)| known == value);
        let at = known.unwrap_or_else(|| {
            let is_lost = is_stand_in(value);
            let mut given = draft.source.params.iter();
            let asked_for = given.find(|(name, given)| {
                *given == value || is_lost && is_secret_name(name) && !params.contains_key(*name)
            });
            let is_password = self.passwords.iter().any(|it| it == value) || call.app().is_some();
            let name = asked_for.map(|(name, _)| name.clone());
            let name = name
                .unwrap_or_else(|| draft.new_name(if is_password { "password" } else { "token" }));
            let secret = Secret {
                entry: format!("{}.{name}", draft.source.name),
                value: (!is_lost).then(|| value.into()),
                places: Vec::new(),
            };
            let param = Param {
                secret: Some(secret.entry.clone()),
                ..Param::default()
            };
            params.insert(name.clone(), param);
            draft.varying.push(value.into());
            self.taken.push((value.into(), name, secret));
            self.taken.len() - 1
        });
        let ((_, name, secret), place) = (&mut self.taken[at], place_of(call));
        if !secret.places.contains(&place) {
            secret.places.push(place);
        }
        name.clone()
    }

    pub fn redacted(&self, message: &str) -> String {
        self.all.redacted(message, Context::Message)
    }

    /// Clears what a routine can do without, and refuses one that still holds a secret.
    pub fn finish(self, routine: &mut Routine) -> Result<Vec<Secret>, String> {
        let holds_one = |text: &str| self.all.is_in(text, Context::Result);
        routine.rights.retain(|rule| !holds_one(rule));
        each_step(&mut routine.steps, &mut |step| {
            step.expect
                .shows
                .take_if(|text| holds_one(&text.replace('\\', "")));
            let fields = step.fields.iter_mut().map(|field| &mut field.on);
            for locator in step.on.iter_mut().chain(fields) {
                locator
                    .beside
                    .take_if(|text| holds_one(&text.replace('\\', "")));
            }
            if let Some(task) = &mut step.model {
                self.all.redact(task, Context::Arguments);
            }
        });
        let (text, values) = (routine.text(), self.all.values());
        let mut distinctive = values.iter().filter(|value| is_distinctive(value));
        if distinctive.any(|value| only(value).is_in(&text, Context::Result)) {
            return Err("A password or a token of this chat stands where a routine cannot take it from the keychain, so nothing was saved. Do the job again with the secret as a plain value, in a field, a header or a variable.".into());
        }
        Ok(self.taken.into_iter().map(|(.., secret)| secret).collect())
    }
}

fn only(secret: &str) -> Redactor {
    let only = Redactor::default();
    only.add_key(secret);
    only
}

fn passwords_in(step: &Step) -> impl Iterator<Item = String> {
    let is_password = step.on.as_ref().is_some_and(|on| on.password);
    let fields = step.fields.iter().filter(|field| field.on.password);
    let typed = step.with.get("text").filter(|_| is_password);
    let given = fields.map(|field| &field.value).chain(typed);
    given.map(as_written).filter(|it| !it.is_empty())
}

/// Without the expressions that a step has been given since.
fn as_written(argument: &Value) -> String {
    texts::plain_text(&template::words(argument).replace(&template::literal("{{"), "\0"))
        .replace('\0', "{{")
}

fn each_argument(step: &mut Step, mut visit: impl FnMut(&mut Value, texts::Context)) {
    texts::each_value(step, |value, context, path| {
        if path[0] == "with" || path[0] == "fields" && path[1] == "value" {
            visit(value, context);
        }
    });
}

fn put_in(secret: &str, name: &str, argument: &mut Value, context: texts::Context) {
    if *argument == template::literal(secret) {
        *argument = expression(name).into();
        return;
    }
    Needle::new(secret, name).put_into(argument, context);
    // Where no escaping fits, the same secret at least gives the same text again.
    if let Value::String(text) = argument
        && is_distinctive(secret)
    {
        let in_a_query = in_an_address(secret);
        for (spelling, inside) in [
            (secret, name.to_owned()),
            (&in_a_query, format!("{name} | url")),
        ] {
            *text = texts::with_text(text, |text, _| text.replace(spelling, &expression(&inside)));
        }
    }
}

/// As a run names it.
fn place_of(call: &Call) -> String {
    let address = call.arguments.get("url").and_then(Value::as_str);
    let site = Some(site_of(address.unwrap_or(&call.page))).filter(|site| !site.is_empty());
    let app = call.app().map(str::to_owned);
    app.or(site).unwrap_or(call.tool.clone())
}
