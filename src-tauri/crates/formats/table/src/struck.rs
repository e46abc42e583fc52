//! Cells that are struck through, which every reader marks as in `~~900~~950`.

use crate::{
    Choice, Record,
    layout::{Sort, sort},
    record::{Span, Struck},
};

const MARK: &str = "~~";

/// The record with its struck numbers and dates made readable. Nothing if it has no marks.
#[inline]
pub(crate) fn unmarked(record: &Record, choice: Option<Choice>) -> Option<Record> {
    memchr::memchr(b'~', record.text.as_bytes())?;
    Some(read(record, choice))
}

fn read(record: &Record, choice: Option<Choice>) -> Record {
    let mut read = record.clone();
    let (mut figures, mut standing, mut is_label_struck) = (Vec::new(), 0, None);
    let mut gone = Vec::new();
    for (at, text) in record.texts().enumerate() {
        let parts: Vec<&str> = text.split(MARK).collect();
        let rest: String = parts.iter().step_by(2).copied().collect();
        let is_marked = parts.len() % 2 == 1 && parts.len() > 1;
        let is_whole = is_marked && rest.trim().is_empty();
        let shown = if is_whole { parts.concat() } else { rest };
        let its_sort = sort(if is_marked { shown.trim() } else { text });
        standing += usize::from(its_sort == Sort::Number && !is_whole);
        let is_first_label = its_sort == Sort::Text && is_label_struck.is_none();
        if matches!(its_sort, Sort::Text) {
            is_label_struck.get_or_insert(is_whole);
        }
        if !is_marked
            || !(its_sort.is_typed()
                || is_whole && (is_first_label || choice == Some(Choice::Keep)))
        {
            continue;
        }
        figures.extend((its_sort == Sort::Number).then_some(at));
        gone.extend((its_sort == Sort::Number && is_whole).then_some(at));
        let start = read.text.len();
        read.text += shown.trim();
        read.spans[at] = Span::new(start, read.text.len(), record.spans[at].is_number);
        if choice.is_none() {
            let place = read.extras.binary_search_by_key(&at, |it| it.0);
            let place = place.unwrap_or_else(|place| {
                read.extras.insert(place, (at, Default::default()));
                place
            });
            read.extras[place].1.marked = text.into();
        }
    }
    if is_label_struck == Some(true) || (standing == 0 && !gone.is_empty()) {
        read.struck = Struck::Row;
    } else if !figures.is_empty() {
        read.struck = Struck::Figures(figures);
        for at in gone.into_iter().filter(|_| choice == Some(Choice::Skip)) {
            read.spans[at] = Span::new(0, 0, false);
        }
    }
    read
}
