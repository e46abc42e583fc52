//! One reader for tables as people save them.
//!
//! What a column holds is decided from all of its cells, and each decision is put into words.
//! Deciding from the first rows, or cell by cell, would be simpler, but then 03/04/2026 is March or
//! April by luck. Where the file does not settle it, the column carries a doubt, and no value.
//! Rows that may be no data are kept, and named in a doubt that stops whatever computes with them.
//!
//! Every function here blocks. `docs/tables.md` has the rules.

mod amounts;
mod cases;
mod century;
mod column;
mod computing;
mod date;
mod deciding;
mod delimited;
mod eight;
mod evidence;
mod footers;
mod groups;
mod labels;
mod layout;
pub mod limits;
mod number;
mod opening;
mod options;
mod ordering;
mod outline;
mod questions;
mod ranks;
mod record;
mod regions;
mod rows;
mod separator;
mod shifts;
mod source;
mod spellings;
mod struck;
mod sum;
mod swapped;
mod table;
mod tally;
mod text;
mod totals;
mod twice;
mod wording;
mod write;
mod zones;

pub use amounts::{SECTION, is_exchange_rate, names_an_amount};
pub use cases::Cases;
pub use century::this_year;
pub use column::{Column, Kind, Mixed, Value, is_stand_in};
pub use date::{Moment, is_year, month_named};
pub use delimited::first_rows;
pub use labels::is_summary_label;
pub use number::{Number, hours, is_figure, read as read_number};
pub use opening::may_hold_a_figure;
pub use options::{
    Blanks, Case, Choice, DateOrder, Decimal, Options, Percent, RowName, Sign, Units, Unreadable,
};
pub use ordering::{Ranking, by_meaning, by_time};
pub use questions::{Doubt, NamedRows, Scope};
pub use ranks::Scale;
pub use record::{Cell, Extra, Formula, Record};
pub use source::Source;
pub use spellings::{Respelt, is_meant_by, key, label};
pub use sum::Sum;
pub use table::{Findings, Remarks, Row, Table};
pub use text::decoded;
pub use wording::truth;
pub use write::{Quoting, csv_line};

/// The key in a result's data that says how version 0.1.0 read its table otherwise.
pub const NEW_READING: &str = "new_reading";
/// In a result's data: [`Remarks::with_words`], at which a routine stops.
pub const WITH_WORDS: &str = "columns_with_words";

/// The key in a result's data for [`Remarks::named_rows`].
pub const NAMED_ROWS: &str = "named_rows";

type Result<T> = std::result::Result<T, deskhand_tool::ToolError>;
