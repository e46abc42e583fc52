//! Which of a file's layers are hidden when it opens.

use hayro::hayro_syntax::object::{Array, Dict, Name, ObjectIdentifier};
use rustc_hash::FxHashSet;

pub(super) struct Layers {
    hidden: FxHashSet<ObjectIdentifier>,
}

fn listed(holder: &Dict, key: &str) -> Vec<ObjectIdentifier> {
    match holder.get::<Array>(key) {
        Some(all) => (all.raw_iter())
            .filter_map(|it| Some(it.as_obj_ref()?.into()))
            .collect(),
        None => holder.get_ref(key).map(Into::into).into_iter().collect(),
    }
}

impl Layers {
    pub fn of(catalog: &Dict) -> Self {
        let all = catalog.get::<Dict>("OCProperties").unwrap_or_default();
        let usual = all.get::<Dict>("D").unwrap_or_default();
        let mut hidden = FxHashSet::default();
        if usual
            .get::<Name>("BaseState")
            .is_some_and(|it| &*it == b"OFF")
        {
            hidden.extend(listed(&all, "OCGs"));
            for shown in listed(&usual, "ON") {
                hidden.remove(&shown);
            }
        }
        hidden.extend(listed(&usual, "OFF"));
        Self { hidden }
    }

    /// `key` leads to a layer, or to a rule on several.
    pub fn hide(&self, holder: &Dict, key: &[u8]) -> bool {
        let Some(layer) = holder.get::<Dict>(key) else {
            return false;
        };
        let members = listed(&layer, "OCGs");
        if members.is_empty() {
            return (holder.get_ref(key)).is_some_and(|it| self.hidden.contains(&it.into()));
        }
        let off = members.iter().filter(|it| self.hidden.contains(it)).count();
        match layer.get::<Name>("P").as_deref() {
            Some(b"AllOn") => off > 0,
            Some(b"AnyOff") => off == 0,
            Some(b"AllOff") => off < members.len(),
            _ => off == members.len(),
        }
    }
}
