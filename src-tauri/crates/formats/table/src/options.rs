use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Only where a note or an error asks for one.
#[derive(
    Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, deskhand_tool::Arguments,
)]
#[schemars(extend("additionalProperties" = true))]
#[kinds(separator = Plain, encoding = Plain, decimal = Plain)]
#[kinds(date_order = Plain, totals = Setting, struck = Setting, hidden = Setting)]
#[kinds(keep_rows = Setting, skip_rows = Setting, units = Setting, unreadable = Setting)]
#[kinds(credit = Setting, percent = Setting, number_columns = Setting, text_columns = Setting)]
#[kinds(table = Setting, first_year = Setting, blanks = Setting, case = Setting)]
pub struct Options {
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    /// The header's line; 0 for none.
    pub header_row: Option<u64>,
    pub separator: Option<String>,
    pub encoding: Option<String>,

    // The message that asks for one of these spells it out, so they need no room in each request.
    /// Which of several tables, from 1. With 0 it is all one.
    #[schemars(skip)]
    pub table: Option<usize>,
    /// For the rows that may be totals or balances.
    #[schemars(skip)]
    pub totals: Option<Choice>,
    #[schemars(skip)]
    pub struck: Option<Choice>,
    #[schemars(skip)]
    pub hidden: Option<Choice>,
    #[schemars(skip)]
    pub keep_rows: Option<Vec<RowName>>,
    #[schemars(skip)]
    pub skip_rows: Option<Vec<RowName>>,
    /// For the empty cells under a group's label.
    #[schemars(skip)]
    pub blanks: Option<Blanks>,
    /// For labels that differ only in case.
    #[schemars(skip)]
    pub case: Option<Case>,
    #[schemars(skip)]
    pub units: Option<Units>,
    #[schemars(skip)]
    pub unreadable: Option<Unreadable>,
    /// The sign of an amount that is marked as a credit. A debit has the other.
    #[schemars(skip)]
    pub credit: Option<Sign>,
    #[schemars(skip)]
    pub percent: Option<Percent>,
    /// Years of two digits lie in the hundred years from this one.
    #[schemars(skip)]
    pub first_year: Option<i16>,
    #[schemars(skip)]
    pub number_columns: Option<Vec<String>>,
    #[schemars(skip)]
    pub text_columns: Option<Vec<String>>,
    /// A sheet's cells come with their number formats, for a tool that shows them as the sheet does.
    #[serde(skip)]
    pub keeps_formats: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum RowName {
    Line(u64),
    /// Of a row that may be a total.
    Label(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blanks {
    Fill,
    Keep,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Case {
    Ignore,
    Keep,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Keep,
    Skip,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Units {
    Ignore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unreadable {
    Skip,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    Positive,
    Negative,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Percent {
    Fraction,
    AsWritten,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    #[serde(alias = ".")]
    Point,
    #[serde(alias = ",")]
    Comma,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

impl DateOrder {
    pub(crate) const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];

    pub(crate) fn words(self) -> &'static str {
        ["day first", "month first", "year first"][self as usize]
    }
}
