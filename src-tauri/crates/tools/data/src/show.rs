//! Figures and tables in words.

use deskhand_protocol::View;
use deskhand_tool::Output;
use serde_json::Value;

/// To six digits, but never short of its hundredths. `data` has all the digits.
pub(crate) fn figure(number: f64) -> String {
    if !number.is_finite() {
        return "n/a".into();
    }
    if number != 0.0 && !(1e-5..1e15).contains(&number.abs()) {
        return format!("{number:.5e}");
    }
    let places = (5.0 - number.abs().max(1e-5).log10().floor()).max(2.0) as usize;
    let text = format!("{:.places$}", number + 0.0);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

pub(crate) fn figures(numbers: impl IntoIterator<Item = f64>) -> impl Iterator<Item = String> {
    numbers.into_iter().map(figure)
}

/// A whole number stays one in JSON.
pub(crate) fn number(number: f64) -> Value {
    match number.fract() == 0.0 && number.abs() < 9e15 {
        true => (number as i64).into(),
        false => number.into(),
    }
}

/// Text without its quotes, and nothing for null.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub(crate) fn with_remarks(mut output: Output, remarks: deskhand_table::Remarks) -> Output {
    if !remarks.new_readings.is_empty() {
        output.data[deskhand_table::NEW_READING] = remarks.new_readings.join(" ").into();
    }
    if !remarks.with_words.is_empty() {
        output.data[deskhand_table::WITH_WORDS] = remarks.with_words.join(", ").into();
    }
    if let Some(rows) = remarks.named_rows {
        output.data[deskhand_table::NAMED_ROWS] = serde_json::json!(rows);
    }
    output
}

pub(crate) fn notes(notes: &[String]) -> String {
    notes.iter().map(|note| format!("\nNote: {note}")).collect()
}

#[derive(Default, Clone)]
pub(crate) struct Grid {
    pub headers: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Grid {
    pub fn new(headers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            headers: headers.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    pub fn row(&mut self, label: impl ToString, cells: impl IntoIterator<Item = String>) {
        self.rows
            .push([label.to_string()].into_iter().chain(cells).collect());
    }

    pub fn line(cells: &[String]) -> String {
        let cell = |text: &String| {
            text.replace('|', "\\|")
                .replace("\r\n", "\n")
                .replace(['\n', '\r'], "<br>")
        };
        format!(
            "| {} |",
            cells.iter().map(cell).collect::<Vec<_>>().join(" | ")
        )
    }

    /// As Markdown.
    pub fn text(&self) -> String {
        let head = [
            Self::line(&self.headers),
            format!("{}|", "|---".repeat(self.headers.len())),
        ];
        let head = head.into_iter().filter(|_| !self.headers.is_empty());
        head.chain(self.rows.iter().map(|row| Self::line(row)))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn view(self) -> View {
        View::Table {
            headers: self.headers,
            rows: self.rows,
        }
    }
}
