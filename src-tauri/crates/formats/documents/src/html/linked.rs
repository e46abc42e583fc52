//! The style sheets that a page links to. Its reader reaches nothing, so the caller loads them first.

use std::collections::BTreeMap;

use dom_query::Document;
use serde::{Deserialize, Serialize};
use url::Url;

use super::css;
use crate::limits;

pub(super) const LINKS: &str = "link[rel~=stylesheet i]:not([rel~=alternate i], [disabled])";
/// In the address of a sheet of fonts, or of a framework whose classes for striking are known.
const STOCK: [&str; 6] = [
    "//fonts.",
    "font-awesome",
    "fontawesome",
    "/bootstrap.",
    "/tailwind.min.",
    "/normalize.",
];
/// In bytes, and in number. This runs outside the child process, so little is parsed.
const TAG: usize = 2000;
const TAGS: usize = 500;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Linked {
    base: String,
    /// By address, each with its text once that is loaded.
    sheets: BTreeMap<String, Option<String>>,
    /// Those that nobody was asked to load yet.
    pending: Vec<String>,
    has_more: bool,
}

impl Linked {
    pub fn of(html: &str, page: &Url) -> Self {
        let lower = html.to_ascii_lowercase();
        let tags = |start: &'static str| {
            lower.match_indices(start).take(TAGS).filter_map(|(at, _)| {
                let rest = &html[at..html.floor_char_boundary(at + TAG)];
                Some(Document::from(&rest[..=rest.find('>')?]))
            })
        };
        let base = tags("<base").find_map(|it| page.join(&it.select("base").attr("href")?).ok());
        let base = base.unwrap_or_else(|| page.clone());
        let mut linked = Self {
            base: base.to_string(),
            ..Self::default()
        };
        for link in tags("<link") {
            let link = link.select(LINKS);
            if let Some(address) = link
                .attr("href")
                .filter(|_| css::holds(&link.attr_or("media", "")))
            {
                linked.want(&base, &address);
            }
        }
        css::imports(html).for_each(|it| linked.want(&base, it));
        linked
    }

    /// Where the caller has not looked for any, as in a page that is named `.xls`, all are missing.
    pub(crate) fn or_unread(&self, html: &str) -> Self {
        match Url::parse("file:///") {
            Ok(nowhere) if self.base.is_empty() => Self::of(html, &nowhere),
            _ => self.clone(),
        }
    }

    fn want(&mut self, from: &Url, address: &str) {
        let Ok(url) = from.join(address).map(String::from) else {
            return;
        };
        if self.sheets.contains_key(&url) {
            return;
        }
        self.has_more = self.sheets.len() == limits::STYLE_SHEETS;
        if !self.has_more {
            self.sheets.insert(url.clone(), None);
            self.pending.push(url);
        }
    }

    /// One that is yet to be loaded. What is added may import more.
    pub fn next_pending(&mut self) -> Option<Url> {
        self.pending.pop()?.parse().ok()
    }

    pub fn add(&mut self, url: &Url, bytes: &[u8]) {
        let Some(text) = deskhand_fs::text::decoded(bytes) else {
            return;
        };
        css::imports(&text).for_each(|it| self.want(url, it));
        self.sheets.insert(url.to_string(), Some(text.to_string()));
    }

    /// Says so if some were not loaded.
    pub fn note(&self) -> Option<&'static str> {
        (self.has_more || self.sheets.values().any(Option::is_none)).then_some(
            "Some of its style sheets were not read, so text that they strike or hide is not marked. The browser shows it as it looks.",
        )
    }

    /// Whether one that was not loaded could strike a figure under a class of the page's own.
    pub(super) fn may_strike(&self) -> bool {
        let mut unread = self.sheets.iter().filter(|it| it.1.is_none());
        self.has_more || unread.any(|(url, _)| !STOCK.iter().any(|it| url.contains(it)))
    }

    /// The texts of these sheets of the page, each after those that it imports.
    pub(super) fn texts<'a>(&self, addresses: impl Iterator<Item = &'a str>) -> Vec<&str> {
        let (mut seen, mut texts) = (Vec::new(), Vec::new());
        if let Ok(base) = self.base.parse() {
            for address in addresses {
                self.gather(&base, address, &mut seen, &mut texts);
            }
        }
        texts
    }

    fn gather<'s>(
        &'s self,
        from: &Url,
        address: &str,
        seen: &mut Vec<Url>,
        texts: &mut Vec<&'s str>,
    ) -> Option<()> {
        let url = from.join(address).ok().filter(|it| !seen.contains(it))?;
        let text = self.sheets.get(url.as_str())?.as_deref()?;
        seen.push(url.clone());
        for address in css::imports(text) {
            self.gather(&url, address, seen, texts);
        }
        texts.push(text);
        Some(())
    }
}
