//! What answers cost.

use deskhand_protocol::Usage;
use jiff::Timestamp;
use serde::Deserialize;

/// Written by `scripts/prices`.
const TABLE: &str = include_str!("prices.tsv");

/// US dollars for a million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// The same as `input` where not given.
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
}

impl Price {
    pub(crate) const FREE: Self = Self {
        input: 0.0,
        output: 0.0,
        cache_read: None,
        cache_write: None,
    };

    /// The list price of exactly this model, or of a dated snapshot of it. A relative's is no guide.
    pub fn listed(provider: &str, model: &str, prompt_tokens: u64, at: Timestamp) -> Option<Self> {
        let now = at.to_string();
        let (today, time) = now.split_once('T')?;
        let of = |name: &str| {
            TABLE.lines().rev().find_map(|line| {
                let fields: Vec<&str> = line.split('\t').collect();
                let [
                    owner,
                    id,
                    since,
                    from,
                    to,
                    least,
                    input,
                    output,
                    read,
                    write,
                ] = fields[..]
                else {
                    return None;
                };
                let applies = (owner, id) == (provider, name)
                    && since <= today
                    && (from..to).contains(&time)
                    && prompt_tokens >= least.parse().ok()?;
                applies.then_some(Self {
                    input: input.parse().ok()?,
                    output: output.parse().ok()?,
                    cache_read: read.parse().ok(),
                    cache_write: write.parse().ok(),
                })
            })
        };
        of(model).or_else(|| of(undated(model)?))
    }

    pub fn is_valid(&self) -> bool {
        [
            Some(self.input),
            Some(self.output),
            self.cache_read,
            self.cache_write,
        ]
        .into_iter()
        .flatten()
        .all(|rate| rate.is_finite() && rate >= 0.0)
    }

    /// Unknown if the server did not count the tokens.
    pub fn of(&self, usage: &Usage) -> Option<f64> {
        let fresh = usage
            .input_tokens
            .saturating_sub(usage.cached_tokens)
            .saturating_sub(usage.cache_written_tokens);
        let parts = [
            (fresh, self.input),
            (usage.cached_tokens, self.cache_read.unwrap_or(self.input)),
            (
                usage.cache_written_tokens,
                self.cache_write.unwrap_or(self.input),
            ),
            (usage.output_tokens, self.output),
        ];
        let dollars: f64 = parts
            .iter()
            .map(|(tokens, rate)| *tokens as f64 * rate)
            .sum();
        (usage.input_tokens > 0 || *self == Self::FREE).then_some(dollars / 1e6)
    }
}

fn undated(model: &str) -> Option<&str> {
    let (name, date) = model.rsplit_once("-20")?;
    let digits = date.replace('-', "");
    (digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(name)
}
