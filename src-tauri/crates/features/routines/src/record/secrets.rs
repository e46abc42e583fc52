//! Passwords and tokens, which never go into the file.

use std::collections::BTreeMap;

use deskhand_redact::{
    Context, MARK_START, Redactor, SitePassword, find_in_json, in_json, is_distinctive,
    is_secret_name, is_stand_in,
};
use deskhand_tool::Kind;
use serde_json::Value;

use super::{
    calls::Call,
    draft::Draft,
    texts::{self, Needle},
};
use crate::{
    Param, Routine, Step,
    format::each_step,
    replay::recipients,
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
    taken: Vec<Taken>,
}

/// Why an argument has a secret's text.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Typed,
    Passed,
    /// A user name or a cell is the same as the password, and must not change with it.
    Chance,
}

/// A secret that became a parameter.
struct Taken {
    /// As the steps had it.
    value: String,
    by_chance: bool,
    name: String,
    secret: Secret,
}

impl Secrets {
    pub fn of(draft: &Draft) -> Self {
        let mut passwords = Vec::new();
        for line in &draft.lines {
            passwords.extend(passwords_in(&mut line.step.clone()).map(|it| as_written(it)));
        }
        // A chat from before they were taken out of the journal knows none.
        let known = draft.source.secrets.fork();
        passwords.iter().for_each(|it| known.add_secret(it));
        for call in draft.calls {
            let arguments = call.arguments.clone().into();
            (call.declared.secrets(&arguments).iter()).for_each(|it| known.add_secret(it));
            known.learn(&arguments);
        }
        let all = Redactor::default();
        known.values().iter().for_each(|it| all.add_key(it));
        Self {
            all,
            passwords,
            taken: Vec::new(),
        }
    }

    /// Leaves what an earlier call gave, for a run to fetch afresh.
    pub fn take_out_given(&mut self, draft: &mut Draft, params: &mut Params) {
        for at in 0..draft.lines.len() {
            let (mut step, call) = (draft.lines[at].step.clone(), draft.lines[at].call);
            for argument in passwords_in(&mut step) {
                let value = as_written(argument);
                let name = self.name_of(&value, Use::Typed, call, draft, params);
                put_in(&value, &name, argument, texts::Context::Plain);
            }
            draft.lines[at].step = step;
        }
        let calls = draft.calls;
        self.take_out(draft, params, |value, why, at| {
            why == Use::Typed || why == Use::Passed && !was_given(value, &calls[..at])
        });
    }

    /// For what could not be traced to its call after all. An ordinary word gives nothing away.
    pub fn take_out_the_rest(&mut self, draft: &mut Draft, params: &mut Params) {
        self.take_out(draft, params, |value, why, _| {
            why != Use::Chance || is_distinctive(value)
        });
    }

    /// `is_due` gets a secret, its use, and the call of a step that has it.
    fn take_out(
        &mut self,
        draft: &mut Draft,
        params: &mut Params,
        is_due: impl Fn(&str, Use, usize) -> bool,
    ) {
        let mut values = self.all.values();
        // One may hold another.
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        let alone: Vec<Redactor> = values.iter().map(|value| only(value)).collect();
        for at in 0..draft.lines.len() {
            let (calls, call) = (draft.calls, draft.lines[at].call);
            let has_one = |text: &str| self.all.is_in(text, Context::Arguments);
            let (mut step, mut is_affected) = (draft.lines[at].step.clone(), false);
            each_argument(&mut step, |argument, _, _| {
                is_affected |= has_one(&as_written(argument))
            });
            // Keys that are pressed, or text for wherever the focus is.
            let may_type_one = (step.is_in_browser() || calls[call].app().is_some())
                && step.fields.is_empty()
                && step.on.as_ref().is_none_or(|on| on.password);
            for (value, alone) in values.iter().zip(&alone).filter(|_| is_affected) {
                each_argument(&mut step, |argument, context, path| {
                    let (text, reading) = (as_written(argument), self.reading(value, context));
                    let kind = texts::kind(&calls[call].declared, path);
                    let is_declared = kind == Some(Kind::Secret) && text == *value;
                    if !is_declared && !alone.is_in(&text, reading) {
                        return;
                    }
                    let key = &path[path.len() - 1];
                    let why = match may_type_one && text == *value {
                        true => Use::Typed,
                        false if is_declared => Use::Passed,
                        false => self.use_of(value, (key, &text), &calls[call], &calls[..call]),
                    };
                    if is_due(value, why, call) {
                        let name = self.name_of(value, why, call, draft, params);
                        if !put_in_a_word(value, &name, argument, context, reading) {
                            put_in(value, &name, argument, context);
                        }
                    }
                });
            }
            draft.lines[at].step = step;
        }
    }

    /// An ordinary word needs a label, unless code is all that can have typed it.
    fn reading(&self, value: &str, context: texts::Context) -> Context {
        let is_code = matches!(context, texts::Context::Code | texts::Context::Shell);
        match is_code && !self.is_password(value) {
            true => Context::Arguments,
            false => Context::Result,
        }
    }

    fn is_password(&self, value: &str) -> bool {
        self.passwords.iter().any(|it| it == value)
    }

    /// For an argument, with its key, that goes into no password field.
    fn use_of(&self, value: &str, (key, text): (&str, &str), call: &Call, earlier: &[Call]) -> Use {
        let is_whole = text == value;
        let is_named_otherwise = is_whole
            && !is_secret_name(key)
            && call.arguments.get(key).is_some_and(Value::is_string);
        let labelled = find_in_json(&call.arguments.clone().into());
        let is_labelled = !is_named_otherwise && labelled.iter().any(|it| it == value);
        let may_be_chance = match is_distinctive(value) {
            true => self.is_password(value) && (is_whole || was_given(value, earlier)),
            false => is_whole,
        };
        match may_be_chance && !is_labelled {
            true => Use::Chance,
            false => Use::Passed,
        }
    }

    fn name_of(
        &mut self,
        value: &str,
        why: Use,
        call: usize,
        draft: &mut Draft,
        params: &mut Params,
    ) -> String {
        let (call, by_chance) = (&draft.calls[call], why == Use::Chance);
        let is_it = |it: &Taken| it.value == value && it.by_chance == by_chance;
        let at = self.taken.iter().position(is_it).unwrap_or_else(|| {
            let is_lost = is_stand_in(value);
            let mut given = draft.source.params.iter();
            let asked_for = given.find(|(name, given)| {
                !params.contains_key(*name)
                    && (*given == value || is_lost && !by_chance && is_secret_name(name))
            });
            let usual = match self.is_password(value) || call.app().is_some() {
                _ if by_chance => "value",
                true => "password",
                false => "token",
            };
            let name = asked_for.map_or_else(|| draft.new_name(usual), |(name, _)| name.clone());
            let secret = Secret {
                entry: format!("{}.{name}", as_an_entry(draft.source.name)),
                value: (!is_lost).then(|| value.into()),
                places: Vec::new(),
            };
            let param = Param {
                secret: Some(secret.entry.clone()),
                ..Param::default()
            };
            params.insert(name.clone(), param);
            draft.varying.push(value.into());
            self.taken.push(Taken {
                value: value.into(),
                by_chance,
                name,
                secret,
            });
            self.taken.len() - 1
        });
        let Taken { name, secret, .. } = &mut self.taken[at];
        for place in places_of(call) {
            if !secret.places.contains(&place) {
                secret.places.push(place);
            }
        }
        name.clone()
    }

    pub fn all(&self) -> Redactor {
        self.all.clone()
    }

    pub fn by_name(&self) -> BTreeMap<String, String> {
        let pair = |it: &Taken| (it.name.clone(), it.value.clone());
        self.taken.iter().map(pair).collect()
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
            for open in &mut step.unsettled {
                open.value.take_if(|text| holds_one(text));
                self.all.redact(&mut open.why, Context::Arguments);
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
        Ok(self.taken.into_iter().map(|it| it.secret).collect())
    }
}

/// A routine's name, as a keychain entry and a variable can have it. No two names share one.
fn as_an_entry(name: &str) -> String {
    if deskhand_config::is_plain_name(name) {
        return name.into();
    }
    let hash = blake3::hash(name.as_bytes()).to_hex();
    format!("{}_{}", template::name_from(name, |_| false), &hash[..6])
}

fn only(secret: &str) -> Redactor {
    let only = Redactor::default();
    only.add_key(secret);
    only
}

fn was_given(value: &str, earlier: &[Call]) -> bool {
    earlier.iter().any(|call| {
        let arguments = || Value::from(call.arguments.clone()).to_string();
        call.outcome.text.contains(value) && !arguments().contains(value)
    })
}

fn passwords_in(step: &mut Step) -> impl Iterator<Item = &mut Value> {
    let is_password = step.on.as_ref().is_some_and(|on| on.password);
    let fields = step.fields.iter_mut().filter(|field| field.on.password);
    let typed = (step.declared.parameter(Kind::Content))
        .and_then(|text| step.with.get_mut(text))
        .filter(|_| is_password);
    let given = fields.map(|field| &mut field.value).chain(typed);
    // A site's password is only named, and each run looks it up.
    let is_spelled = |text: &str| !text.is_empty() && SitePassword::in_text(text).is_none();
    given.filter(move |it| is_spelled(&as_written(it)))
}

/// Without the expressions that a step has been given since.
fn as_written(argument: &Value) -> String {
    texts::plain_text(&template::words(argument).replace(&template::literal("{{"), "\0"))
        .replace('\0', "{{")
}

fn each_argument(step: &mut Step, mut visit: impl FnMut(&mut Value, texts::Context, &[String])) {
    let tool = step.declared.clone();
    texts::each_value(step, |value, context, path| {
        if texts::kind(&tool, path).is_some() {
            visit(value, context, path);
        }
    });
}

/// Only where an ordinary word is the secret, as a user name beside it may be the same word.
fn put_in_a_word(
    word: &str,
    name: &str,
    argument: &mut Value,
    context: texts::Context,
    reading: Context,
) -> bool {
    let Some(text) = argument.as_str().filter(|_| !is_distinctive(word)) else {
        return false;
    };
    let marks = Redactor::default();
    marks.add_secret(word);
    let mut new = texts::with_text(text, |text, _| marks.redacted(text, reading)).into();
    let is_there = Needle::new(&marks.redacted(word, reading), name).put_into(&mut new, context);
    let is_done = is_there && !template::words(&new).contains(MARK_START);
    if is_done {
        *argument = new;
    }
    is_done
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
        let (in_a_query, in_json) = (in_an_address(secret), in_json(secret));
        for (spelling, inside) in [
            (secret, name.to_owned()),
            (&in_a_query, format!("{name} | url")),
            (&in_json, format!("{name} | json")),
        ] {
            *text = texts::with_text(text, |text, _| text.replace(spelling, &expression(&inside)));
        }
    }
}

/// As a run names them.
fn places_of(call: &Call) -> Vec<String> {
    let addresses = call.declared.given(Kind::Url, &call.arguments);
    let mut addresses: Vec<String> = addresses.map(template::words).collect();
    if addresses.is_empty() {
        addresses.push(call.page.clone());
    }
    (call.app()).map_or_else(
        || recipients(&call.tool, &addresses),
        |app| vec![app.into()],
    )
}
