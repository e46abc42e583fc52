//! A setting's value, between what the user types and what the file holds.

use deskhand_protocol::Control;
use toml_edit::{Array, InlineTable, Item, Value};
use url::Url;

const MEGABYTE: f64 = 1e6;
const PRICES: [&str; 4] = ["input", "output", "cache_read", "cache_write"];
/// Typed for the `""` that stands for a name without an extension.
const NO_EXTENSION: &str = "(none)";
/// Typed for an empty list, since an empty field means the usual one.
const NOTHING: &str = "none";

#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    Switch,
    /// On, off, or left to Deskhand.
    Override,
    Choice(&'static [(&'static str, &'static str)]),
    Text,
    Address,
    Addresses,
    Arguments,
    Extensions,
    Count,
    Amount,
    /// Bytes in the file.
    Megabytes,
    Price,
    Folder,
}

impl Kind {
    pub fn control(self) -> Control {
        let choice = |options: &[(&str, &str)]| Control::Choice {
            options: (options
                .iter()
                .map(|&(value, words)| (value.into(), words.into())))
            .collect(),
        };
        match self {
            Self::Switch => Control::Switch,
            Self::Override => choice(&[("true", "Yes"), ("false", "No")]),
            Self::Choice(options) => choice(options),
            Self::Count | Self::Amount | Self::Megabytes => Control::Number,
            Self::Folder => Control::Folder,
            _ => Control::Text,
        }
    }

    /// The error says what to type instead.
    pub fn parse(self, text: &str) -> Result<Value, String> {
        let words = || {
            text.split([',', ' ', '\t', '\n'])
                .filter(|word| !word.is_empty())
        };
        Ok(match self {
            Self::Switch | Self::Override => {
                (text.parse::<bool>().map_err(|_| "Give true or false.")?).into()
            }
            Self::Choice(_) | Self::Text => text.into(),
            Self::Folder => return Err("A folder is chosen in the system's picker.".into()),
            Self::Address => address(text)?.into(),
            Self::Addresses | Self::Extensions if text == NOTHING => Array::new().into(),
            Self::Addresses => words().map(address).collect::<Result<Array, _>>()?.into(),
            Self::Arguments => Array::from_iter(
                deskhand_tool::split_command(text).ok_or("A quotation mark is not closed.")?,
            )
            .into(),
            Self::Extensions => Array::from_iter(words().map(|word| match word {
                NO_EXTENSION => "",
                word => word.trim_start_matches(['*', '.']),
            }))
            .into(),
            Self::Count => {
                let count = text.parse::<u32>().ok().filter(|count| *count > 0);
                i64::from(count.ok_or("Give a whole number above 0, in digits alone.")?).into()
            }
            Self::Amount => amount(text)?.into(),
            Self::Megabytes => ((amount(text)? * MEGABYTE).round() as i64).into(),
            Self::Price => {
                let parts = text
                    .split('/')
                    .map(|part| amount(part.trim().trim_start_matches('$')));
                let parts = parts.collect::<Result<Vec<_>, _>>().ok();
                let parts = parts.filter(|parts| (2..=PRICES.len()).contains(&parts.len()));
                let parts = parts.ok_or("Give the prices of input and output, as in 3 / 15.")?;
                InlineTable::from_iter(PRICES.into_iter().zip(parts)).into()
            }
        })
    }

    /// As it would be typed.
    pub fn show(self, item: &Item) -> String {
        let texts = || {
            item.as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
        };
        match self {
            Self::Addresses | Self::Extensions if texts().next().is_none() => NOTHING.into(),
            Self::Addresses | Self::Extensions => {
                let named = texts().map(|text| if text.is_empty() { NO_EXTENSION } else { text });
                named.collect::<Vec<_>>().join(", ")
            }
            Self::Arguments => shlex::try_join(texts()).unwrap_or_default(),
            Self::Megabytes => (number(item).unwrap_or_default() / MEGABYTE).to_string(),
            Self::Price => {
                // A cache's price that is not given is that of the input.
                let given = PRICES.iter().rposition(|name| item.get(name).is_some());
                let price = |name: &&str| item.get(name).or(item.get(PRICES[0])).and_then(number);
                let parts = PRICES.iter().take(given.map_or(0, |last| last + 1));
                let parts = parts.filter_map(price).map(|price| price.to_string());
                parts.collect::<Vec<_>>().join(" / ")
            }
            _ => (item.as_str().map(str::to_owned))
                .or(item.as_bool().map(|on| on.to_string()))
                .or(number(item).map(|number| number.to_string()))
                .unwrap_or_default(),
        }
    }
}

fn number(item: &Item) -> Option<f64> {
    item.as_float()
        .or(item.as_integer().map(|whole| whole as f64))
}

fn amount(text: &str) -> Result<f64, String> {
    let amount = text
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite() && *it >= 0.0);
    amount.ok_or_else(|| "Give a number that is not below 0, such as 0.5.".into())
}

fn address(text: &str) -> Result<&str, String> {
    match Url::parse(&text.replace("{language}", "en")) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            Err("An address cannot hold a name or a password.".into())
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(text),
        _ => Err(format!(
            "“{text}” is not an address. Start it with http:// or https://."
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_typed_is_shown_again_as_it_is_meant() {
        for (kind, typed, shown) in [
            (Kind::Extensions, "*.pem .kdbx,(none)", "pem, kdbx, (none)"),
            (Kind::Addresses, "none", "none"),
            (Kind::Arguments, "a 'b c'", "a 'b c'"),
            (Kind::Megabytes, "0.25", "0.25"),
            (Kind::Price, "$3/15 / 0.3", "3 / 15 / 0.3"),
            (Kind::Override, "false", "false"),
            (Kind::Count, "4096", "4096"),
        ] {
            assert_eq!(kind.show(&Item::Value(kind.parse(typed).unwrap())), shown);
        }
        for (kind, typed) in [
            (Kind::Count, "4,096"),
            (Kind::Count, "0"),
            (Kind::Amount, "NaN"),
            (Kind::Megabytes, "-1"),
            (Kind::Price, "3"),
            (Kind::Address, "localhost:8888"),
            (Kind::Addresses, "http://a, http://me:secret@b"),
            (Kind::Arguments, "'open"),
        ] {
            assert!(kind.parse(typed).is_err(), "{typed}");
        }
    }
}
