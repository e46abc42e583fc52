//! What is in doubt about a table's rows, and the options that settle it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    Choice, Options, RowName, key,
    totals::{Suspect, Verdict},
};

/// How many rows a message names.
const NAMED: usize = 8;

/// Why figures that can be read may still give a wrong result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Doubt {
    pub scope: Scope,
    /// In order.
    pub lines: Vec<u64>,
    /// The columns that it bears on.
    pub columns: Vec<usize>,
    /// Names the rows, and the option that settles it.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Whether these rows count at all.
    Rows,
    /// Only their cells in these columns.
    Cells,
    /// Whatever uses these columns, from any row.
    Columns,
    /// Whether this table is the one that is meant.
    Table,
}

/// Options that settle the same totals by their labels, and so no other rows of a later file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct NamedRows {
    keep_rows: Vec<RowName>,
    skip_rows: Vec<RowName>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Question {
    Total,
    /// So little speaks against these that `totals` does not drop them unseen.
    Booking,
    TotalCell,
    Hidden,
    StruckRow,
    StruckFigure,
    Shifted,
    Repeated,
}

#[derive(Default)]
pub(crate) struct Asked {
    pub lines: Vec<u64>,
    pub places: BTreeSet<usize>,
    /// Of the first few, with their lines.
    pub words: Vec<(u64, String)>,
    /// What an option can call them.
    names: Vec<String>,
}

impl Asked {
    pub fn add_total(&mut self, total: Suspect) {
        self.add(total.line, total.places, || total.words);
        if self.names.len() < NAMED && !self.names.contains(&total.name) {
            self.names.push(total.name);
        }
    }

    pub fn add(
        &mut self,
        line: u64,
        places: impl IntoIterator<Item = usize>,
        words: impl FnOnce() -> String,
    ) {
        self.lines.push(line);
        self.places.extend(places);
        self.words
            .extend((self.words.len() < NAMED).then(|| (line, words())));
    }
}

/// The rows that an option names.
#[derive(Default)]
pub(crate) struct Named {
    pub lines: BTreeSet<u64>,
    pub labels: BTreeSet<String>,
}

impl Named {
    pub(crate) fn of(names: Option<&[RowName]>) -> Self {
        let mut named = Self::default();
        for name in names.unwrap_or_default() {
            match name {
                RowName::Line(line) => named.lines.insert(*line),
                RowName::Label(label) => named.labels.insert(key(label)),
            };
        }
        named
    }
}

impl NamedRows {
    /// Nothing if no option settles any, or if labels cannot tell them apart.
    pub(crate) fn of(totals: &[Suspect], options: &Options) -> Option<Self> {
        let given = [&options.keep_rows, &options.skip_rows];
        (options.totals.is_some() || given.iter().any(|it| it.is_some())).then_some(())?;
        let mut both = given.map(|it| Named::of(it.as_deref()));
        for total in totals.iter().filter(|it| it.verdict != Verdict::Sure) {
            let name = key(&total.name);
            let by_line = both.iter_mut().position(|it| it.lines.remove(&total.line));
            let is_named = both.iter().any(|it| it.labels.contains(&name));
            let choice = total.verdict.question().and_then(|it| it.choice(options));
            if let Some(at) = by_line.or(choice.filter(|_| !is_named).map(|it| it as usize)) {
                both[at].labels.insert(name);
            }
        }
        let is_clear = both[0].labels.is_disjoint(&both[1].labels);
        let is_short = both.iter().all(|it| it.labels.len() <= 100);
        let [keep_rows, skip_rows] = both.map(|it| {
            let lines = it.lines.into_iter().map(RowName::Line);
            lines
                .chain(it.labels.into_iter().map(RowName::Label))
                .collect()
        });
        (is_clear && is_short).then_some(Self {
            keep_rows,
            skip_rows,
        })
    }
}

impl Verdict {
    pub fn question(self) -> Option<Question> {
        match self {
            Self::Sure => None,
            Self::Repeated => Some(Question::Repeated),
            Self::Likely => Some(Question::Total),
            Self::Possible => Some(Question::Booking),
            Self::InPart => Some(Question::TotalCell),
        }
    }
}

impl Question {
    pub const ALL: [Self; 8] = [
        Self::Total,
        Self::Booking,
        Self::TotalCell,
        Self::Hidden,
        Self::StruckRow,
        Self::StruckFigure,
        Self::Shifted,
        Self::Repeated,
    ];

    pub fn choice(self, options: &Options) -> Option<Choice> {
        match self {
            Self::Total => options.totals,
            Self::Booking => options.totals.filter(|it| *it == Choice::Keep),
            Self::Hidden => options.hidden,
            Self::StruckRow | Self::StruckFigure => options.struck,
            Self::TotalCell | Self::Shifted | Self::Repeated => None,
        }
    }

    pub fn doubt(self, asked: Asked, line: &str) -> Doubt {
        let either = |option: &str| {
            format!(
                "Give `options`: {{\"{option}\": \"skip\"}} to leave those out, or {{\"{option}\": \"keep\"}} to count them."
            )
        };
        let names: Vec<String> = asked.names.iter().map(|name| format!("{name:?}")).collect();
        let (names, first) = (names.join(", "), asked.lines[0]);
        let nameless = match asked.names.iter().any(String::is_empty) {
            true => " The name \"\" stands for a row without a label.",
            false => "",
        };
        let skip = format!("{{\"skip_rows\": [{names}]}} to leave those out");
        let keep = format!("{{\"keep_rows\": [{names}]}} to count them");
        let (scope, what, advice) = match self {
            Self::Total => (
                Scope::Rows,
                "may be totals or balances, and would then count twice",
                format!(
                    "Give `options`: {skip}, or {keep}.{nameless} For too many to name, \"totals\" takes \"skip\" or \"keep\"."
                ),
            ),
            Self::Booking => (
                Scope::Rows,
                "look like entries, but may belong to the totals or balances",
                format!("Give `options`: {keep}, or {skip}.{nameless}"),
            ),
            Self::Repeated => (
                Scope::Rows,
                "also stand above a repeat of the header, as where two exports overlap",
                format!("Give `options`: {skip}, or {keep}."),
            ),
            Self::TotalCell => (
                Scope::Cells,
                "hold a total beside an entry of another list",
                format!("For the total's column, give `options`: {{\"skip_rows\": [{names}]}}."),
            ),
            Self::Hidden => (Scope::Rows, "are hidden or filtered out", either("hidden")),
            Self::StruckRow => (Scope::Rows, "are struck through", either("struck")),
            Self::StruckFigure => (
                Scope::Cells,
                "have figures that are struck through",
                either("struck")
                    + " Either way, a figure that was written beside a struck one replaces it.",
            ),
            Self::Shifted => (
                Scope::Columns,
                "have more cells than the header, so a separator inside a value has probably shifted their figures",
                format!(
                    "Put such values in quotes. Or give `options`: {{\"skip_rows\": [{first}]}} to leave a line out, or {{\"keep_rows\": [{first}]}} to take it as it is."
                ),
            ),
        };
        let rows = asked.words.iter().take(NAMED);
        let mut rows: Vec<String> = rows
            .map(|(number, words)| format!("{line} {number} ({words})"))
            .collect();
        let more = asked.lines.len() - rows.len();
        rows.extend((more > 0).then(|| format!("and {more} more")));
        Doubt {
            scope,
            lines: asked.lines,
            columns: asked.places.into_iter().collect(),
            message: format!("Some rows {what}: {}. {advice}", rows.join(", ")),
        }
    }
}
