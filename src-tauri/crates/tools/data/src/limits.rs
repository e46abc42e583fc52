//! | SQL | {CONNECT_TIMEOUT} to connect; {QUERY_TIMEOUT} a call by default, {LONGEST_QUERY_TIMEOUT} at most |
//! | An analysis | {FORECAST_PERIODS} forecast steps; {CLUSTERS} clusters; {HIERARCHICAL_ROWS} rows for hierarchical clustering; {CLASSES} classes and {CLASSIFIER_WEIGHTS} weights |
//! | A chart | {CHART_SERIES} series, {CHART_BARS} bars, {CHART_BINS} bins; {REPORT_CHARTS} in a report |
//! | Filling in a template | {FILLED_FILES} files a call |
//! | A calculation | {EXPRESSION_CHARACTERS} characters, {DECIMAL_PLACES} decimal places, {CALCULATION} |

use std::time::Duration;

pub(crate) use deskhand_documents::limits::DOCUMENT_UNPACKED_BYTES;
pub(crate) use deskhand_fs::limits::WRITE_BYTES;
pub(crate) use deskhand_table::limits::{ROWS_IN_A_RESULT, TABLE_COLUMNS};
pub(crate) use deskhand_tool::limits::{
    CONNECT_TIMEOUT, DATA_NESTING, PICTURE_FILE_BYTES, RESULT_BYTES, STOP_GRACE,
};

/// Of brackets, or of the parts of a key. It is the parser's own, which also guards the settings.
pub const TOML_NESTING: usize = 80;
pub const ROW_BYTES_IN_A_RESULT: usize = 64 << 20;
/// What was worked out from a smaller file is not worth keeping.
pub(crate) const KEPT_TABLE_BYTES: u64 = 512 << 10;
pub const QUERY_TIMEOUT: Duration = Duration::from_secs(30);
pub const LONGEST_QUERY_TIMEOUT: Duration = Duration::from_secs(600);
pub const FILLED_FILES: usize = 1000;
pub const FORECAST_PERIODS: usize = 1000;
pub const CLUSTERS: usize = 100;
pub const CLASSES: usize = 20;
pub const CLASSIFIER_WEIGHTS: usize = 2000;
pub const CHART_SERIES: usize = 8;
pub const CHART_BARS: usize = 48;
pub const CHART_BINS: usize = 200;
pub const REPORT_CHARTS: usize = 12;
/// Hierarchical clustering keeps the distance of every pair.
pub const HIERARCHICAL_ROWS: usize = 10_000;
pub const EXPRESSION_CHARACTERS: usize = 2000;
pub const DECIMAL_PLACES: u32 = 1000;
pub const CALCULATION: Duration = Duration::from_secs(10);
