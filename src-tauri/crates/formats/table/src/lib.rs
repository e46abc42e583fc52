//! One reader for tables as people save them.
//!
//! What a column holds is decided from all of its cells, and each decision is put into words.
//! Deciding from the first rows, or cell by cell, would be simpler, but then 03/04/2026 is March or
//! April by luck. Where the file does not settle it, the column carries a doubt, and no value.
//!
//! Every function here blocks. `docs/tables.md` has the rules.

mod column;
mod date;
mod delimited;
mod eight;
mod layout;
pub mod limits;
mod number;
mod options;
mod record;
mod rows;
mod separator;
mod source;
mod table;
mod tally;
mod text;
mod write;

pub use column::{Column, Kind, Value};
pub use date::Moment;
pub use options::{DateOrder, Decimal, Options};
pub use record::{Cell, Record};
pub use source::Source;
pub use table::{Row, Table};
pub use text::decoded;
pub use write::{Quoting, csv_line};

type Result<T> = std::result::Result<T, deskhand_tool::ToolError>;
