//! | A table | CSV of any size, with rows of {TABLE_ROW_BYTES} and {TABLE_COLUMNS} columns; {ROWS_IN_A_RESULT} rows or {ROW_BYTES_IN_A_RESULT} in a result |

/// One row of a CSV file, which may itself be of any size.
pub const TABLE_ROW_BYTES: usize = 16 << 20;
pub const TABLE_COLUMNS: usize = 16_384;
/// Of `csv_read` and `sql`.
pub const ROWS_IN_A_RESULT: usize = 100_000;
