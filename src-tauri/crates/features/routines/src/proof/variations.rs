//! The chat's world with one of its lists reordered, longer or empty.
//!
//! What is right there is not known. But the order of a list must not decide what happens to an
//! item, an item that is gone must not be acted on, and a twin of one must fare as that one does.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use deskhand_protocol::{Outcome, Status};
use deskhand_tool::{Call as Request, Registry, Role, Session, StandIn, lock, shortened};
use serde_json::{Value, json};

use super::{
    deeds::Deed,
    journal::{Journal, memory_key},
};
use crate::{
    Progress, Step,
    positions::LISTINGS,
    record::{
        texts::{has, replaced},
        tokens::tokens,
    },
    replay::Rehearsal,
    template::words,
};

/// Each is varied by itself. Those of a loop's rounds are all alike, so the first few will do.
const MOST_LISTS: usize = 6;
/// How many items of a list are looked for among the deeds.
const MOST_ITEMS: usize = 40;

pub struct Variation {
    /// The read that gave the list.
    source: String,
    how: How,
}

enum How {
    Reversed,
    /// With the keys of the items that were acted on.
    Emptied(Vec<String>),
    /// With a twin of one item, under another key.
    Longer {
        key: String,
        twin: String,
    },
}

pub struct Varied {
    journal: Arc<Journal>,
    variation: Option<Variation>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    deeds: Vec<String>,
    /// Every result that it read, by its source.
    results: Vec<(String, Value)>,
    times_read: HashMap<String, usize>,
}

impl Varied {
    pub fn new(journal: Arc<Journal>, variation: Option<Variation>) -> Self {
        Self {
            journal,
            variation,
            state: Mutex::default(),
        }
    }

    /// Once it has been run with nothing varied.
    pub fn variations(&self, has_scripts: bool) -> Vec<Variation> {
        let (state, mut all) = (lock(&self.state), Vec::new());
        let deeds = state.deeds.join("\n");
        let words: HashSet<String> = tokens(&deeds).into_iter().collect();
        let lists = state
            .results
            .iter()
            .map(|(source, result)| (source, keys(result)));
        let lists: Vec<_> = lists
            .filter(|(_, keys)| keys.len() > 1)
            .take(MOST_LISTS)
            .collect();
        for (source, keys) in &lists {
            // An item of two lists may be acted on for the other's sake.
            let others = lists.iter().filter(|(other, _)| other != source);
            let others: HashSet<&String> = others.flat_map(|(_, keys)| keys).collect();
            let is_used = |key: &&String| {
                key.chars().count() > 2
                    && tokens(key).iter().all(|it| words.contains(it))
                    && tokens(key) != ["total"]
                    && !others.contains(key)
                    && !self.journal.chat.said.covers(key)
            };
            let used = keys.iter().filter(is_used).take(MOST_ITEMS);
            let mut used: Vec<String> = used.filter(|key| has(&deeds, key)).cloned().collect();
            used.sort_by_cached_key(|key| deeds.find(key));
            // A script may rightly take a twin for a duplicate.
            let longer = used
                .first()
                .filter(|_| used.len() > 1 && !has_scripts)
                .map(|key| How::Longer {
                    twin: twin_of(key, keys),
                    key: key.clone(),
                });
            let hows = [Some(How::Reversed), longer, Some(How::Emptied(used))];
            let source = (*source).clone();
            all.extend(hows.into_iter().flatten().map(|how| Variation {
                source: source.clone(),
                how,
            }));
        }
        all
    }

    /// Once it has been run. `is_done` says that the run did not stop.
    pub fn flaw(&self, usual: &Self, is_done: bool) -> Option<String> {
        let (own, usual) = (&lock(&self.state).deeds, &lock(&usual.state).deeds);
        let Variation { source, how } = self.variation.as_ref()?;
        let list = match source.starts_with(|it: char| it.is_ascii_digit()) {
            true => format!("what step {} gives", source.split(' ').next()?),
            false => format!("what `{}` gives", shortened(source, 100)),
        };
        match how {
            How::Reversed => {
                let bag = |deed: &String| {
                    let mut words = tokens(deed);
                    words.sort();
                    words
                };
                let known: HashSet<Vec<String>> = usual.iter().map(bag).collect();
                match own.iter().find(|deed| !known.contains(&bag(deed))) {
                    Some(deed) => Some(format!("With {list} in another order, it would do `{}`. It goes by an item's place, and not by what the item is.", shortened(deed, 300))),
                    None => (is_done && own.len() != usual.len()).then(|| format!("With {list} in another order, it would make {} changes and not {}.", own.len(), usual.len())),
                }
            }
            How::Emptied(keys) => {
                let deeds = own.join("\n");
                let key = keys.iter().find(|key| has(&deeds, key))?;
                Some(format!("With nothing in {list}, it would still act on “{key}”."))
            }
            How::Longer { key, twin } => (is_done && own == usual).then(|| {
                format!("With “{twin}” added to {list}, just like “{key}”, it would leave that out and report that it is done.")
            }),
        }
    }

    /// A twin is known by what is known of the other.
    fn as_in_the_chat(&self, text: &str) -> String {
        match self.variation.as_ref().map(|it| &it.how) {
            Some(How::Longer { key, twin }) => text.replace(twin, key),
            _ => text.into(),
        }
    }

    fn vary(&self, source: &str, result: &mut Value) {
        let Some(variation) = &self.variation else {
            return lock(&self.state)
                .results
                .push((source.into(), result.clone()));
        };
        if variation.source != source {
            return;
        }
        let keys = keys(result);
        let change = |items: &mut Vec<Value>| match &variation.how {
            How::Reversed => items.reverse(),
            How::Emptied(_) => items.clear(),
            How::Longer { key, twin } => {
                let other = keys
                    .iter()
                    .position(|it| it == key)
                    .and_then(|at| items.get(at));
                let [key, twin] = [key, twin].map(|it| deskhand_redact::in_json(it));
                let text = other.map(|it| replaced(&it.to_string(), &key, |_| Some(twin.clone())));
                items.extend(text.and_then(|it| serde_json::from_str(&it).ok()));
            }
        };
        if let Some((header, mut lines)) = lines_of(result) {
            change(&mut lines);
            let lines = [header].into_iter().chain(lines.iter().map(words));
            result["content"] = lines.map(|line| line + "\n").collect::<String>().into();
        }
        match result {
            Value::Array(items) => change(items),
            Value::Object(parts) => {
                let lists = parts
                    .iter_mut()
                    .filter(|(name, _)| is_a_list(name) || *name == "rows_as_written");
                lists
                    .filter_map(|(_, it)| it.as_array_mut())
                    .for_each(change);
            }
            _ => {}
        }
    }
}

fn is_a_list(name: &str) -> bool {
    name == "rows" || LISTINGS.contains(&name)
}

/// The header and the lines of a table that was read as text, if each is one row.
fn lines_of(result: &Value) -> Option<(String, Vec<Value>)> {
    let text = crate::rows::csv_in(result)?;
    let mut lines = text.lines().filter(|line| !line.is_empty());
    let is_simple = lines.clone().all(|line| line.matches('"').count() % 2 == 0);
    let header = lines.next().filter(|_| is_simple)?;
    Some((header.into(), lines.map(Value::from).collect()))
}

/// What tells each item of a result's list from the others. Empty where nothing does.
fn keys(result: &Value) -> Vec<String> {
    let cells = |line: Value| {
        words(&line)
            .split([',', ';'])
            .map(|it| it.trim_matches('"'))
            .collect()
    };
    let lines = lines_of(result).map(|(_, lines)| lines.into_iter().map(cells).collect());
    let named = result
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| is_a_list(name));
    let list = named
        .map(|(_, it)| it)
        .chain([result])
        .find_map(Value::as_array);
    let items: Vec<Value> = lines.or(list.cloned()).unwrap_or_default();
    let parts = |item: &Value| match item.get("cells").unwrap_or(item) {
        Value::Array(cells) => cells.iter().map(words).collect(),
        Value::Object(_) => ["name", "path"]
            .iter()
            .filter_map(|it| item[it].as_str())
            .map(str::to_owned)
            .collect(),
        _ => vec![words(item)],
    };
    let name = |path: String| path.rsplit('/').next().unwrap_or_default().to_owned();
    let rows: Vec<Vec<String>> = items.iter().map(parts).collect();
    let column = |at: usize| {
        Vec::from_iter(
            rows.iter()
                .map(|row| row.get(at).cloned().map(name).unwrap_or_default()),
        )
    };
    let tells = |cells: &Vec<String>| {
        HashSet::<&String>::from_iter(cells).len() == cells.len()
            && cells.iter().any(|it| it.len() > 2)
    };
    let mut columns = (0..rows.first().map_or(0, Vec::len)).map(column);
    columns
        .find(tells)
        .unwrap_or(vec![String::new(); items.len()])
}

/// It keeps its start and its extension, by which a routine may tell its kind.
fn twin_of(key: &str, taken: &[String]) -> String {
    let is_an_extension = |(_, end): &(&str, &str)| end.contains(char::is_alphabetic);
    let dot = key
        .rsplit_once('.')
        .filter(is_an_extension)
        .map_or(key.len(), |(stem, _)| stem.len());
    let twins = (1..).map(|count| format!("{}{}{}", &key[..dot], "97".repeat(count), &key[dot..]));
    twins
        .into_iter()
        .find(|twin| !taken.contains(twin))
        .unwrap_or_default()
}

#[async_trait]
impl StandIn for Varied {
    async fn answer(&self, registry: &Registry, _: &Session, request: &Request) -> Option<Outcome> {
        let (tool, places) = (&request.tool, &self.journal.places);
        let given = request
            .given()
            .filter(|_| registry.role(tool) != Role::Scripts)?;
        let declared = registry.declaration(tool);
        let (role, given) = (declared.role(given), declared.without_reason(given.clone()));
        let source = self.as_in_the_chat(&Deed::one(tool, &declared, &given, places).text);
        let mut state = lock(&self.state);
        let times = state.times_read.entry(source.clone()).or_default();
        let known = self
            .journal
            .calls
            .get(&source)
            .and_then(|all| all.get(*times).or(all.last()));
        let outcome = known.map(|made| made.of(&self.journal.chat).outcome.clone());
        *times += 1;
        if !role.is_read_only() {
            let deeds = Deed::all(tool, &declared, &given, places);
            state.deeds.extend(deeds.into_iter().map(|deed| deed.text));
            return outcome.or(Some(Outcome::plain(Status::Ok, "", "")));
        }
        drop(state);
        let mut outcome = outcome.unwrap_or(Outcome::plain(Status::Failed, "", "It is not known."));
        // A list that was asked for in some order is meant to be taken in that.
        if !given.contains_key("sort") {
            let before = self.variation.is_some().then(|| outcome.data.clone());
            self.vary(&source, &mut outcome.data);
            if before.is_some_and(|it| it != outcome.data) {
                outcome.text = match self.variation.as_ref().map(|it| &it.how) {
                    Some(How::Longer { twin, .. }) => format!("{}\n{twin}", outcome.text),
                    Some(How::Emptied(_)) => String::new(),
                    _ => outcome.text,
                };
            }
        }
        Some(outcome)
    }
}

impl Rehearsal for Varied {
    /// Pages are not looked at, since the chat saw them in one order only.
    fn take(&self, at: &Progress, step: &Step) -> Option<Result<Value, String>> {
        let lists =
            step.read.is_some() || step.for_each.is_some() || step.operates() && step.only_tells();
        if !(lists || step.operates() || step.model.is_some()) {
            return None;
        }
        let key = self.as_in_the_chat(&memory_key(at, step));
        let result = self
            .journal
            .result_at(&key)
            .or(step.name.is_none().then_some(Value::Null));
        let result = result.ok_or_else(|| "It is not known.".to_owned());
        Some(result.and_then(|mut result| {
            if lists {
                self.vary(&key, &mut result);
            } else if step.operates() {
                let step = self.journal.filled(step, &at.values)?;
                let names = step.locators().map(|it| json!([it.name, it.beside]));
                let fields = step.fields.iter().map(|it| it.value.clone());
                let all: Vec<Value> = names
                    .chain(fields)
                    .chain(step.with.values().cloned())
                    .collect();
                lock(&self.state).deeds.push(format!(
                    "{} {}",
                    step.tool.unwrap_or_default(),
                    json!(all)
                ));
            }
            Ok(result)
        }))
    }

    fn took(
        &self,
        _: &Progress,
        _: &Step,
        result: Result<Value, String>,
    ) -> Result<Option<Value>, String> {
        result.map(Some)
    }
}
