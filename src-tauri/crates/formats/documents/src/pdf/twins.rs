//! Letters that are drawn twice in one place, which fakes bold, an outline or a shadow.

use rustc_hash::FxHashMap;

use super::{glyphs::Glyph, lines};

/// The same for glyphs with one text, size and place.
fn key(glyph: &Glyph) -> u64 {
    let tenths = 10.0 / glyph.size;
    let spot = |at: f64| u64::from((at * tenths + 30_000.5) as u32 as u16);
    let mix = |all: u16, it: u8| all.wrapping_mul(67).wrapping_add(it.into());
    let letter = glyph.text.bytes().fold(glyph.turn.into(), mix);
    let size = u64::from((glyph.size * 100.0) as u16);
    spot(glyph.left) | spot(glyph.baseline) << 16 | size << 32 | u64::from(letter) << 48
}

fn share_a_place(a: &Glyph, b: &Glyph) -> bool {
    (a.left - b.left).abs().max((a.baseline - b.baseline).abs()) < 0.1 * a.size
}

/// Where one text is printed over another, the letters that they share stay in both.
pub(super) fn remove(glyphs: &mut Vec<Glyph>) {
    let mut seen = FxHashMap::with_capacity_and_hasher(glyphs.len(), Default::default());
    // Each with the glyph that it repeats.
    let mut twins: Vec<(usize, usize)> = Vec::new();
    for (at, glyph) in glyphs.iter().enumerate() {
        let first = *seen.entry(key(glyph)).or_insert(at as u32) as usize;
        if first < at {
            twins.push((at, first));
        } else if let Some(&(before, its)) = twins.last()
            && before + 1 == at
            && glyphs[its + 1].text == glyph.text
            && share_a_place(&glyphs[its + 1], glyph)
        {
            twins.push((at, its + 1));
        } else if at > 0
            && glyphs[at - 1].text == glyph.text
            && share_a_place(&glyphs[at - 1], glyph)
        {
            // Each letter by itself, a hair apart.
            twins.push((at, at - 1));
        }
    }
    let differ = |a: usize, b: usize| {
        let pair = glyphs.get(a).zip(glyphs.get(b));
        pair.is_some_and(|(a, b)| a.text != b.text && a.right > a.left && share_a_place(a, b))
    };
    let is_repeat = |run: &&[(usize, usize)]| {
        let (first, last) = (run[0], run[run.len() - 1]);
        !(differ(first.0 - 1, first.1.wrapping_sub(1)) || differ(last.0 + 1, last.1 + 1))
    };
    let runs = twins.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b);
    let repeats: Vec<usize> = runs.filter(is_repeat).flatten().map(|it| it.0).collect();
    if !repeats.is_empty() {
        let (mut repeats, mut places) = (repeats.into_iter().peekable(), 0..);
        glyphs.retain(|_| {
            let at = places.next();
            repeats.next_if(|it| Some(*it) == at).is_none()
        });
    }
}

/// Without the lines that are `shown` in the same place too, as a halo is.
pub(super) fn only_hidden(mut hidden: Vec<Glyph>, shown: &[Glyph]) -> Vec<Glyph> {
    if hidden.is_empty() {
        return hidden;
    }
    remove(&mut hidden);
    let shown: rustc_hash::FxHashSet<u64> = shown.iter().map(key).collect();
    let pieces = lines::pieces(&hidden).into_iter().map(|it| it.glyphs);
    let own = pieces.filter(|glyphs| !glyphs.iter().all(|it| shown.contains(&key(it))));
    own.flatten().cloned().collect()
}
