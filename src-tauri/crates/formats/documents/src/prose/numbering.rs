//! The labels of list items, as Word counts them: a contract is cited by its "4.2(b)".

use std::collections::HashMap;

pub(crate) const LEVELS: usize = 9;

#[derive(Default, Clone)]
pub(crate) struct Numbering {
    pub lists: HashMap<String, List>,
    /// By definition, since the lists that share one count on from each other.
    counters: HashMap<String, [Option<usize>; LEVELS]>,
}

#[derive(Clone)]
pub(crate) struct List {
    pub definition: String,
    pub levels: [Level; LEVELS],
}

#[derive(Default, Clone)]
pub(crate) struct Level {
    /// By Word's name for it.
    pub format: String,
    /// "%1.%2.", or the bullet.
    pub pattern: String,
    pub start: usize,
    /// Until this list's next item at this level.
    pub restart: Option<usize>,
    /// The levels above it are given in digits: 2.1 under Article II.
    pub is_legal: bool,
}

impl Numbering {
    /// Counts one more item.
    pub fn label(&mut self, list: &str, depth: usize) -> Option<String> {
        let List { definition, levels } = self.lists.get_mut(list)?;
        let counters = self.counters.entry(definition.clone()).or_default();
        let level = levels.get_mut(depth)?;
        let next = counters[depth].map_or(level.start, |count| count.saturating_add(1));
        counters[depth] = Some(level.restart.take().unwrap_or(next));
        counters[depth + 1..].fill(None);
        let (mut label, is_legal) = (level.pattern.clone(), level.is_legal);
        if level.format == "bullet" {
            return Some(label);
        }
        for (at, level) in levels.iter().enumerate().take(depth + 1) {
            let count = *counters[at].get_or_insert(level.start);
            let format = if is_legal { "decimal" } else { &level.format };
            label = label.replace(&format!("%{}", at + 1), &spelled(count, format));
        }
        Some(label).filter(|label| !label.is_empty())
    }

    /// The number of its last item at the top level.
    pub fn count(&self, list: &str) -> Option<usize> {
        self.counters.get(&self.lists.get(list)?.definition)?[0]
    }

    /// The next item at this level has this number, or else the level's first.
    pub fn restart(&mut self, list: &str, depth: usize, at: Option<usize>) {
        if let Some(level) = (self.lists.get_mut(list)).and_then(|it| it.levels.get_mut(depth)) {
            level.restart = at.or(Some(level.start));
        }
    }
}

pub(crate) fn spelled(count: usize, format: &str) -> String {
    let letters = || {
        char::from(b'a' + ((count - 1) % 26) as u8)
            .to_string()
            .repeat((count - 1) / 26 + 1)
    };
    match format {
        "none" => String::new(),
        "decimalZero" => format!("{count:02}"),
        _ if !(1..4000).contains(&count) => count.to_string(),
        "ordinal" => match (count % 10, count / 10 % 10) {
            (last @ 1..=3, 0 | 2..) => format!("{count}{}", ["st", "nd", "rd"][last - 1]),
            _ => format!("{count}th"),
        },
        "lowerLetter" => letters(),
        "upperLetter" => letters().to_uppercase(),
        "lowerRoman" => roman(count),
        "upperRoman" => roman(count).to_uppercase(),
        _ => count.to_string(),
    }
}

fn roman(mut count: usize) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut text = String::new();
    for (value, sign) in values
        .into_iter()
        .zip("m cm d cd c xc l xl x ix v iv i".split(' '))
    {
        text += &sign.repeat(count / value);
        count %= value;
    }
    text
}
