//! The one CSV writer. The `csv` crate cannot quote a cell for a separator other than its own, or
//! for spaces at its ends, and takes only separators of one byte.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quoting {
    Minimal,
    /// Also what a spreadsheet could split at another separator, trim, or skip as a blank line.
    ForSpreadsheets,
}

/// Without a line end.
pub fn csv_line(cells: &[String], separator: &str, quoting: Quoting) -> String {
    let is_fragile = |text: &str| {
        text.contains([',', ';', '\t'])
            || text.trim() != text
            || matches!(cells, [it] if it.is_empty())
    };
    let quoted = cells.iter().map(|text| {
        let is_quoted = text.contains(separator)
            || text.contains(['"', '\n', '\r'])
            || quoting == Quoting::ForSpreadsheets && is_fragile(text);
        match is_quoted {
            true => format!("\"{}\"", text.replace('"', "\"\"")),
            false => text.clone(),
        }
    });
    quoted.collect::<Vec<_>>().join(separator)
}
