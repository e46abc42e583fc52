//! Two readings of a page as one. Each finds words that the other misses, and seldom errs alike.

use crate::{
    ink::{Area, Ink, shared},
    words::{Found, LEGIBLE, Reading, confidence},
};

/// A line of the first reading, and for a new line after that one, its top.
type Place = (usize, usize);

impl Reading {
    /// `second` is of `ink`.
    pub fn check(&mut self, second: Self, ink: Ink) {
        let mut others = second.found;
        let (mut added, mut confirmed) = (Vec::new(), Vec::new());
        let mut is_kept = vec![true; self.found.len()];
        while let Some(other) = others.pop() {
            let (places, mut theirs) = rivals(other, &self.found, &mut others);
            let mut ours: Vec<Found> = places.iter().map(|at| self.found[*at].clone()).collect();
            // A word's box often misses a part of it, which is read all the same.
            if letters(&ours) == letters(&theirs) {
                confirmed.extend(ours.iter().chain(&theirs).map(|it| it.area));
            }
            let is_better = settle(&mut ours, &mut theirs);
            for (at, word) in places.into_iter().zip(ours) {
                (self.found[at], is_kept[at]) = (word, !is_better);
            }
            added.extend(theirs.into_iter().filter(|_| is_better));
        }
        let mut all: Vec<(Place, Found)> = (self.found.iter().zip(is_kept))
            .filter(|(word, is_kept)| *is_kept && !word.is_dotted_rule())
            .map(|(word, _)| ((word.line, 0), word.clone()))
            .collect();
        for word in all.iter_mut().map(|it| &mut it.1).chain(&mut added) {
            word.is_struck = ink.strikes(word.area);
        }
        let read = all.iter().map(|it| &it.1).chain(&added);
        let unread = ink.unread(read.map(|it| it.area).chain(confirmed));
        added.extend(unread.into_iter().map(Found::unread));
        added.sort_by(|a, b| a.area[0].total_cmp(&b.area[0]));
        for word in added {
            all.push((place(word.area, &all, &self.found), word));
        }
        all.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.area[0].total_cmp(&b.1.area[0])));
        self.found.clear();
        for (line, words) in all.chunk_by(|a, b| a.0 == b.0).enumerate() {
            let words = words.iter().map(|it| it.1.clone());
            self.found.extend(words.map(|it| Found { line, ..it }));
        }
    }
}

/// In the line of a word beside it. Otherwise it follows the nearest line of the `first` reading,
/// since the order of lines tells columns from tables.
fn place([left, top, width, height]: Area, placed: &[(Place, Found)], first: &[Found]) -> Place {
    let reach = [left - 2.0 * height, top, width + 4.0 * height, height];
    let is_beside = |other: Area| {
        let rise = (other[1] + other[3] / 2.0 - top - height / 2.0).abs();
        shared(other, reach) > 0.0 && rise < 0.35 * height.max(other[3]) && other[3] < 2.0 * height
    };
    let distance = |it: &&Found| (it.area[0] - left).abs() + 10.0 * (it.area[1] - top).abs();
    let nearest = || {
        first
            .iter()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    match placed.iter().find(|it| is_beside(it.1.area)) {
        Some((place, _)) => *place,
        None => (nearest().map_or(0, |it| it.line), top as usize + 1),
    }
}

/// The places in `ours` and the words of `others` that are readings of the same ink as `other`.
fn rivals(other: Found, ours: &[Found], others: &mut Vec<Found>) -> (Vec<usize>, Vec<Found>) {
    let meet = |a: &Found, b: &Found| shared(a.area, b.area) > 0.3;
    let (mut places, mut theirs, mut next) = (Vec::new(), vec![other], 0);
    while next < theirs.len() {
        for (at, word) in ours.iter().enumerate() {
            if meet(word, &theirs[next]) && !places.contains(&at) {
                places.push(at);
                theirs.extend(others.extract_if(.., |it| meet(word, it)));
            }
        }
        next += 1;
    }
    places.sort_unstable();
    theirs.sort_by(|a, b| a.line.cmp(&b.line).then(a.area[0].total_cmp(&b.area[0])));
    (places, theirs)
}

/// Whether `theirs` is the better reading. Notes in the words what the other reading says of them.
fn settle(ours: &mut [Found], theirs: &mut [Found]) -> bool {
    let figures = |words: &[Found]| words.iter().map(figure).collect::<String>();
    let are_same = letters(ours) == letters(theirs);
    let have_same_figures = figures(ours) == figures(theirs);
    let (our, their) = (confidence(ours), confidence(theirs));
    if ours.is_empty() {
        return their >= LEGIBLE && !are_same;
    }
    // The first reading has the better lines, so a small gain is not taken.
    let is_better = their > our + 5.0 && their >= LEGIBLE && !(are_same && have_same_figures);
    for word in ours.iter_mut().chain(theirs) {
        if are_same && have_same_figures {
            let least = if word.has_digit() { their } else { LEGIBLE };
            word.confidence = word.confidence.max(least);
        }
        word.is_disputed = !have_same_figures && our.min(their) >= LEGIBLE;
    }
    is_better
}

fn letters(words: &[Found]) -> String {
    let letters = words
        .iter()
        .flat_map(|it| it.text.matches(char::is_alphanumeric));
    letters.collect()
}

/// What gives a word its value, if it has digits.
fn figure(word: &Found) -> String {
    let text = word.text.trim_end_matches(['.', ',']);
    let signs = text.matches(|it: char| it.is_numeric() || ".,-$€£%".contains(it));
    signs.filter(|_| word.has_digit()).collect()
}
