//! The labels of list items, as Word counts them: a contract is cited by its "4.2(b)".

use std::collections::HashMap;

use roxmltree::{Document, Node};

use super::{attribute, child, children, setting};

const LEVELS: usize = 9;

#[derive(Default)]
pub(super) struct Numbering {
    lists: HashMap<String, List>,
    /// By definition, since the lists that share one count on from each other.
    counters: HashMap<String, [Option<usize>; LEVELS]>,
}

struct List {
    definition: String,
    levels: [Level; LEVELS],
}

#[derive(Default, Clone)]
struct Level {
    format: String,
    /// "%1.%2."
    pattern: String,
    start: usize,
    /// Until this list's first item at this level.
    restart: Option<usize>,
}

impl Level {
    fn of(node: Node) -> Self {
        let text = |tag| setting(node, &[tag]);
        Self {
            format: text("numFmt").unwrap_or("decimal").into(),
            pattern: text("lvlText").unwrap_or_default().into(),
            start: text("start")
                .and_then(|start| start.parse().ok())
                .unwrap_or(0),
            restart: None,
        }
    }
}

impl Numbering {
    pub fn new(numbering: &Document) -> Self {
        let root = numbering.root_element();
        let depth = |node| {
            attribute(node, "ilvl")?
                .parse::<usize>()
                .ok()
                .filter(|at| *at < LEVELS)
        };
        let list = |node| {
            let id = setting(node, &["abstractNumId"])?;
            let definitions = || children(root, "abstractNum");
            let mut definition =
                definitions().find(|it| attribute(*it, "abstractNumId") == Some(id))?;
            if let Some(style) = setting(definition, &["numStyleLink"]) {
                definition =
                    definitions().find(|it| setting(*it, &["styleLink"]) == Some(style))?;
            }
            let mut levels: [Level; LEVELS] = Default::default();
            for level in children(definition, "lvl") {
                levels[depth(level)?] = Level::of(level);
            }
            for change in children(node, "lvlOverride") {
                let level: &mut Level = &mut levels[depth(change)?];
                *level = child(change, "lvl").map_or(level.clone(), Level::of);
                level.restart = setting(change, &["startOverride"]).and_then(|it| it.parse().ok());
            }
            let definition = id.to_owned();
            Some((
                attribute(node, "numId")?.to_owned(),
                List { definition, levels },
            ))
        };
        let lists = children(root, "num").filter_map(list).collect();
        Self {
            lists,
            counters: HashMap::new(),
        }
    }

    /// Counts one more item.
    pub fn label(&mut self, list: &str, depth: usize) -> Option<String> {
        let List { definition, levels } = self.lists.get_mut(list)?;
        let counters = self.counters.entry(definition.clone()).or_default();
        let level = levels.get_mut(depth)?;
        let next = counters[depth].map_or(level.start, |count| count.saturating_add(1));
        counters[depth] = Some(level.restart.take().unwrap_or(next));
        counters[depth + 1..].fill(None);
        if level.format == "bullet" {
            return Some("-".into());
        }
        let mut label = level.pattern.clone();
        for (at, level) in levels.iter().enumerate().take(depth + 1) {
            let count = *counters[at].get_or_insert(level.start);
            label = label.replace(&format!("%{}", at + 1), &spelled(count, &level.format));
        }
        Some(label).filter(|label| !label.is_empty())
    }
}

fn spelled(count: usize, format: &str) -> String {
    let letters = || {
        char::from(b'a' + ((count - 1) % 26) as u8)
            .to_string()
            .repeat((count - 1) / 26 + 1)
    };
    match format {
        "none" => String::new(),
        "decimalZero" => format!("{count:02}"),
        _ if !(1..4000).contains(&count) => count.to_string(),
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
