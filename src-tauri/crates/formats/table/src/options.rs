use schemars::JsonSchema;
use serde::Deserialize;

/// Only where a note or an error asks for one.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, deskhand_tool::Arguments)]
#[kinds(separator = Plain, encoding = Plain, decimal = Plain)]
#[kinds(date_order = Plain)]
pub struct Options {
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    /// The header's line; 0 for none.
    pub header_row: Option<u64>,
    pub separator: Option<String>,
    pub encoding: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    #[serde(alias = ".")]
    Point,
    #[serde(alias = ",")]
    Comma,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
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
