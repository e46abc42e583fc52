//! Many moves or copies as a few folders. A new name is easier to miss than a new folder, so those
//! come first.

use std::{collections::BTreeMap, path::Path};

use super::{Layout, Style, familiar};
use crate::Move;

const NAMES_IN_A_LINE: usize = 20;

fn split(path: &str) -> (&Path, &str) {
    let name = Path::new(path).file_name().and_then(|it| it.to_str());
    let folder = Path::new(path).parent();
    folder.zip(name).unwrap_or((Path::new(""), path))
}

impl Layout<'_> {
    pub(super) fn moves(&mut self, moves: &[Move]) {
        let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for Move { from, to, holds } in moves {
            let ((from, old), (to, new)) = (split(from), split(to));
            let mut entry = old.to_owned();
            entry.extend((old != new).then(|| format!(" → {new}")));
            entry.extend(holds.as_ref().map(|it| format!(" (a folder: {it})")));
            groups
                .entry((old == new, to, from))
                .or_default()
                .push(entry);
        }
        for ((keeps_names, to, from), entries) in groups {
            let (count, stays) = (entries.len(), from == to);
            let (from, to) = (familiar(from, self.home), familiar(to, self.home));
            let label = match keeps_names {
                true => format!("{count} into {to}, from {from}"),
                false if stays => format!("{count} with a new name, in {to}"),
                false => format!("{count} with a new name, into {to}, from {from}"),
            };
            self.push(Style::Label, &label);
            for line in entries.chunks(if keeps_names { NAMES_IN_A_LINE } else { 1 }) {
                self.push(Style::Entry, &line.join(" · "));
            }
        }
    }
}
