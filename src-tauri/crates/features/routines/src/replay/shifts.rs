//! Row numbers that were worked out from a sheet no longer hold once a row above them has gone.
//!
//! A chat that deleted one row cannot show this slip to the proof, so each run looks out for it.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use async_trait::async_trait;
use deskhand_protocol::{Outcome, Status};
use deskhand_tool::{Call, Kind, Registry, Role, Session, StandIn, lock};
use serde_json::{Map, Value, json};

use crate::{Routine, Step, reading::row_of, template::words};

const DELETING: &str = "delete_rows";
const INSERTING: &str = "insert_rows";

/// By sheet: the topmost row that was deleted or inserted, and whether it was deleted.
type Tops = HashMap<String, (u32, bool)>;

pub struct Shifts {
    inner: Option<Arc<dyn StandIn>>,
    /// The step under way works its edits out. Those that are written out were seen to be right.
    is_computed: AtomicBool,
    /// By file, since that was last read.
    tops: Mutex<HashMap<String, Tops>>,
}

impl Shifts {
    /// Nothing if the routine moves no rows. Otherwise it gets all calls of the session.
    pub fn watch(routine: &Routine, session: &mut Session) -> Option<Arc<Self>> {
        let text = json!(routine.steps).to_string();
        (text.contains(DELETING) || text.contains(INSERTING)).then_some(())?;
        let shifts = Arc::new(Self {
            inner: session.stand_in.take(),
            is_computed: AtomicBool::new(false),
            tops: Mutex::default(),
        });
        session.stand_in = Some(shifts.clone());
        Some(shifts)
    }

    pub fn begin(&self, step: &Step) {
        let edits = step.argument(Kind::Content).map(words).unwrap_or_default();
        let is_computed =
            step.script.is_some() || step.role() == Role::Scripts || edits.contains("{{");
        self.is_computed.store(is_computed, Ordering::Relaxed);
    }

    fn check(
        &self,
        registry: &Registry,
        call: &Call,
        given: &Map<String, Value>,
    ) -> Option<String> {
        let declared = registry.declaration(&call.tool);
        let file = words(declared.given(Kind::Path, given).next()?);
        let mut tops = lock(&self.tops);
        if declared.role(given).is_read_only() {
            tops.remove(&file);
            return None;
        }
        let (tops, edits) = (
            tops.entry(file).or_default(),
            declared.given(Kind::Content, given),
        );
        for edit in edits.filter_map(Value::as_array).flatten() {
            let (sheet, deletes) = (words(&edit["sheet"]), edit["action"] == DELETING);
            let shifted = row_at(edit).filter(|_| deletes || edit["action"] == INSERTING);
            if let Some((top, has_gone)) = tops.get(&sheet).copied() {
                // Rows that were just inserted are set next.
                let set = row_of(&words(&edit["cell"])).filter(|_| has_gone);
                if let Some(row) = shifted.or(set).filter(|row| *row > top)
                    && self.is_computed.load(Ordering::Relaxed)
                {
                    return Some(format!(
                        "It would change row {row} after row {top}, and by then other data has moved there. Such changes must be made from the bottom up."
                    ));
                }
            }
            tops.extend(shifted.map(|row| (sheet, (row, deletes))));
        }
        None
    }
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
