//! Which pages or slides are wanted.

use deskhand_tool::{ToolError, counted};
use serde::{Deserialize, Serialize};

use crate::child::Failure;

/// By default, all.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Pages(Vec<(usize, usize)>);

impl Pages {
    /// From "1, 5-10" or "12-".
    pub fn parse(text: &str) -> Result<Self, ToolError> {
        let range = |part: &str| {
            let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
            let first: usize = first.trim().parse().ok()?;
            let last = match last.trim() {
                "" => usize::MAX,
                last => last.parse().ok()?,
            };
            (1 <= first && first <= last).then_some((first, last))
        };
        let parts = text.split(',').filter(|part| !part.trim().is_empty());
        parts.map(range).collect::<Option<_>>().map(Self).ok_or_else(|| {
            ToolError::invalid(format!(
                "\"{text}\" is not a list of pages. Write it like \"1, 5-10\"; the first page is 1."
            ))
        })
    }

    pub(crate) fn numbers(&self, count: usize, noun: &str) -> Result<Vec<usize>, Failure> {
        if let Some((first, _)) = self.0.iter().find(|(first, _)| *first > count) {
            let has = counted(count, noun);
            return Err(Failure::Invalid(format!(
                "has {has}, so there is no {noun} {first}."
            )));
        }
        Ok((1..=count).filter(|page| self.holds(*page)).collect())
    }

    /// As they were listed, repeats included.
    pub fn in_order(&self, count: usize) -> Result<Vec<usize>, Failure> {
        let all = self.numbers(count, "page")?;
        let listed = self
            .0
            .iter()
            .flat_map(|(first, last)| *first..=count.min(*last));
        Ok(if self.0.is_empty() {
            all
        } else {
            listed.collect()
        })
    }

    pub(crate) fn holds(&self, page: usize) -> bool {
        self.0.is_empty() || (self.0.iter()).any(|(first, last)| (*first..=*last).contains(&page))
    }
}
