//! Row numbers that were worked out from a sheet no longer hold once a row above them has gone.
//!
//! A chat that deleted one row cannot show this slip to the proof, so each run looks out for it.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use deskhand_protocol::{Outcome, Status};
use deskhand_tool::{Call, Kind, Registry, Role, Session, StandIn, lock};
use serde_json::{Map, Value, json};

use crate::{
    Routine, Step,
    format::ROW,
    reading::row_of,
    record::has,
    template::{EACH, ITEM, words},
};

const DELETING: &str = "delete_rows";
const INSERTING: &str = "insert_rows";

pub struct Shifts {
    inner: Option<Arc<dyn StandIn>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The step under way works its rows out. Those that are written out were seen to be right.
    is_computed: bool,
    /// It takes them from its loop's list, which is older than any read inside the loop.
    goes_by_the_row: bool,
    /// By file, and then by sheet, of which the first may also be nameless.
    tops: HashMap<String, HashMap<String, Shift>>,
    /// The files that were read since their rows last moved.
    read: HashSet<String>,
}

/// The topmost of a sheet.
#[derive(Clone, Copy)]
struct Shift {
    row: u32,
    /// The first row below it that holds other data than before.
    moved: u32,
}

impl Shifts {
    /// Nothing if the routine moves no rows. Otherwise it gets all calls of the session.
    pub fn watch(routine: &Routine, session: &mut Session) -> Option<Arc<Self>> {
        let text = json!(routine.steps).to_string();
        (text.contains(DELETING) || text.contains(INSERTING)).then_some(())?;
        let shifts = Arc::new(Self {
            inner: session.stand_in.take(),
            state: Mutex::default(),
        });
        session.stand_in = Some(shifts.clone());
        Some(shifts)
    }

    pub fn begin(&self, step: &Step) {
        let places = step.argument(Kind::Content).map(places).unwrap_or_default();
        let mut state = lock(&self.state);
        state.is_computed =
            step.script.is_some() || step.role() == Role::Scripts || places.contains("{{");
        state.goes_by_the_row = places.contains("{{") && has(&places, ROW);
    }

    fn check(
        &self,
        registry: &Registry,
        call: &Call,
        given: &Map<String, Value>,
    ) -> Option<String> {
        let declared = registry.declaration(&call.tool);
        let mut paths = declared.given(Kind::Path, given);
        let (file, state) = (words(paths.next()?), &mut *lock(&self.state));
        if declared.role(given).is_read_only() {
            state.read.insert(file);
            return None;
        }
        if state.read.remove(&file) && !state.goes_by_the_row {
            state.tops.remove(&file);
        }
        // A changed copy leaves the file as it is.
        let mut of_the_copy = HashMap::new();
        let tops = match paths.next() {
            Some(_) => &mut of_the_copy,
            None => state.tops.entry(file).or_default(),
        };
        let edits = declared.given(Kind::Content, given);
        for edit in edits.filter_map(Value::as_array).flatten() {
            let (sheet, inserts) = (words(&edit["sheet"]), edit["action"] == INSERTING);
            let shifted = row_at(edit).filter(|_| inserts || edit["action"] == DELETING);
            let earlier = tops
                .iter()
                .filter(|(it, _)| **it == sheet || it.is_empty() || sheet.is_empty());
            for (_, top) in earlier.filter(|_| state.is_computed) {
                let set = row_set_by(edit).filter(|it| *it >= top.moved);
                if let Some(row) = shifted.filter(|it| *it > top.row).or(set) {
                    return Some(format!(
                        "It would change row {row} after row {}, and by then other data has moved there. Such changes must be made from the bottom up.",
                        top.row
                    ));
                }
            }
            if let Some(row) = shifted {
                let count = edit["count"].as_u64().filter(|_| inserts).unwrap_or(1);
                let moved = row.saturating_add(count.try_into().unwrap_or(u32::MAX));
                tops.insert(sheet, Shift { row, moved });
            }
        }
        None
    }
}

/// The texts by which these edits, as a step has them, say where they go.
fn places(edits: &Value) -> String {
    match edits {
        Value::Array(all) => all.iter().map(places).collect(),
        Value::Object(edit) if edit.contains_key(EACH) => places(&edits[ITEM]),
        Value::Object(_) => ["at", "cell", "range"]
            .map(|it| words(&edits[it]))
            .join(" "),
        other => words(other),
    }
}

/// The first of its cells, which may be given as in "Costs!D7:E9".
fn row_set_by(edit: &Value) -> Option<u32> {
    let place = edit["cell"].as_str().or(edit["range"].as_str())?;
    let first = place.rsplit('!').next()?.split([':', ',']).next()?;
    let changes_cells = edit["action"] == "set" || edit["action"] == "format";
    row_of(&first.replace('$', "").to_uppercase()).filter(|_| changes_cells)
}

fn row_at(edit: &Value) -> Option<u32> {
    words(&edit["at"]).parse().ok()
}

/// The rows that these edits delete, by their numbers before the first. Nothing if they do more.
pub fn deleted_by(edits: &[Value]) -> Option<Value> {
    const MOST: u64 = 10_000;
    let (mut gone, sheet) = (Vec::<u32>::new(), &edits.first()?["sheet"]);
    for edit in edits {
        (edit["action"] == DELETING && edit["sheet"] == *sheet).then_some(())?;
        let count = Some(edit["count"].as_u64().unwrap_or(1)).filter(|it| *it <= MOST)?;
        for _ in 0..count {
            let before = |row: u32, gone: &u32| row.saturating_add((*gone <= row).into());
            let row = gone.iter().fold(row_at(edit)?, before);
            gone.insert(gone.partition_point(|it| *it < row), row);
        }
    }
    Some(json!({ DELETING: gone, "sheet": sheet }))
}

#[async_trait]
impl StandIn for Shifts {
    async fn answer(&self, registry: &Registry, session: &Session, call: &Call) -> Option<Outcome> {
        match call.given().and_then(|it| self.check(registry, call, it)) {
            Some(why) => Some(Outcome::plain(Status::Failed, "", why)),
            None => self.inner.as_ref()?.answer(registry, session, call).await,
        }
    }
}
