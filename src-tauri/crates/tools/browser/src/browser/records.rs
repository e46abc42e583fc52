//! Gathering a table's rows over its scrolling and its pages, and knowing whether they are all.

use std::{collections::HashMap, time::Instant};

use deskhand_tool::{RunCx, ToolError, counted};
use serde::Deserialize;
use serde_json::json;

use super::{Browser, Element, GLANCE};
use crate::{
    engine::Button,
    fault::{Fault, Step},
    limits,
};

/// Each text with the key of its column.
type Cells = Vec<(String, String)>;

/// One look at a table, as `records.js` and `pagers.js` give it.
#[derive(Deserialize)]
struct Look {
    #[serde(rename = "ref")]
    reference: u32,
    /// Finds it again on its next page.
    like: String,
    /// Cards have none.
    headers: Option<Vec<String>>,
    /// Only those that no earlier look at this page had.
    rows: Vec<Cells>,
    /// It shares no row with the look before, so some may have been passed.
    is_apart: bool,
    has_undrawn: bool,
    footer: String,
    /// How many rows its markup says that it has, and how many its pager does.
    counted: Option<usize>,
    total: Option<usize>,
    more: Option<u32>,
    next: Option<u32>,
    /// To the first page, or else the one before.
    back: Option<u32>,
    pages: HashMap<String, u32>,
    /// A "Next" that may do something other than turn a page.
    unclear: Option<String>,
}

#[derive(Default)]
pub struct Records {
    pub headers: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub footer: String,
    pub pages: usize,
    /// How many rows the page says that there are.
    pub stated: Option<usize>,
    /// Why these may not be all.
    pub doubt: Option<String>,
}

struct Gathering<'a> {
    table: Element,
    look: Look,
    rows: Vec<Cells>,
    doubt: Option<String>,
    cx: &'a RunCx,
}

impl Browser {
    /// `target` is the table, a part of it or something around it.
    pub async fn find_table(&mut self, target: Option<&Element>) -> Step<Element> {
        let frames = target.map_or_else(|| self.frames(), |it| vec![it.frame.clone()]);
        for frame in frames {
            let args = json!({ "ref": target.map(|it| it.reference) });
            if let Some(reference) = self.call(&frame, "findTable", args).await? {
                return self.element(reference).await;
            }
        }
        let advice = "There is no table, grid or list of cards here. Give one of its rows as the target, or read the page with browser_snapshot.";
        Err(ToolError::not_found(advice).into())
    }

    /// Without `all` it presses nothing, and only tries whether there is more.
    pub async fn gather(&mut self, table: &Element, all: bool, cx: &RunCx) -> Step<Records> {
        let args = json!({ "ref": table.reference, "anew": true });
        let look: Option<Look> = self.call(&table.frame, "table", args).await?;
        let mut so_far = Gathering {
            table: table.clone(),
            look: look.ok_or(Fault::Gone)?,
            rows: Vec::new(),
            doubt: None,
            cx,
        };
        let mut pages = 1;
        if all {
            self.go_to_start(&mut so_far).await?;
            pages = self.go_through(&mut so_far).await?;
        } else {
            so_far.rows = std::mem::take(&mut so_far.look.rows);
            let grew = self.scroll_on(&mut so_far).await? && !so_far.look.rows.is_empty();
            let Look {
                more,
                next,
                back,
                pages,
                ..
            } = &so_far.look;
            if grew || more.or(*next).or(*back).is_some() || !pages.is_empty() {
                so_far.doubt = Some("It has more than it shows at once".into());
            }
        }
        self.call::<()>(&table.frame, "scrollTableBack", json!({}))
            .await?;
        Ok(so_far.into_records(pages))
    }

    async fn go_to_start(&mut self, so_far: &mut Gathering<'_>) -> Step<()> {
        let mut passed = Vec::new();
        while let Some(back) = so_far.look.back {
            let first = so_far.look.rows.clone();
            if passed.contains(&first) || passed.len() == limits::TABLE_PAGES {
                so_far.doubt = Some("Its first page cannot be found".into());
            }
            if so_far.doubt.is_some() || !self.turn(so_far, back, &first).await? {
                break;
            }
            passed.push(first);
        }
        Ok(())
    }

    /// Returns how many pages it read.
    async fn go_through(&mut self, so_far: &mut Gathering<'_>) -> Step<usize> {
        let mut firsts = Vec::new();
        for page in 1..=limits::TABLE_PAGES {
            firsts.push(so_far.look.rows.clone());
            let start = so_far.rows.len();
            self.read_page(so_far).await?;
            let look = &so_far.look;
            let numbered = look.pages.get(&(page + 1).to_string()).copied();
            let Some(onward) = numbered.or(look.next).filter(|_| so_far.doubt.is_none()) else {
                if look
                    .pages
                    .keys()
                    .any(|it| it.parse().is_ok_and(|it: usize| it > page))
                {
                    so_far
                        .doubt
                        .get_or_insert(format!("There is no way to its page {}", page + 1));
                }
                return Ok(page);
            };
            let this_page = so_far.rows.get(start..).unwrap_or_default().to_vec();
            let has_turned = self.turn(so_far, onward, &firsts[page - 1]).await?;
            if has_turned && so_far.look.rows.starts_with(&this_page) {
                // Its "Next" adds rows, and turns nothing.
                so_far.rows.truncate(start);
            } else if !has_turned || firsts.contains(&so_far.look.rows) {
                if so_far.look.total.or(so_far.look.counted).is_none() {
                    so_far
                        .doubt
                        .get_or_insert(format!("The way on from its page {page} gave no new rows"));
                }
                return Ok(page);
            }
        }
        so_far.doubt = Some(format!("It has more than {} pages", limits::TABLE_PAGES));
        Ok(limits::TABLE_PAGES)
    }

    /// Scrolls and presses "load more" for as long as that brings rows.
    async fn read_page(&mut self, so_far: &mut Gathering<'_>) -> Step<()> {
        loop {
            let has_grown = !so_far.look.rows.is_empty();
            so_far.rows.append(&mut so_far.look.rows);
            so_far.cx.progress(counted(so_far.rows.len(), "row"));
            if so_far.look.is_apart {
                so_far.doubt = Some("Its rows changed while they were read".into());
            }
            if so_far.rows.len() > limits::TABLE_ROWS {
                so_far.doubt = Some(format!("It has more than {} rows", limits::TABLE_ROWS));
            }
            if so_far.doubt.is_some() {
                return Ok(());
            }
            if self.scroll_on(so_far).await? && (has_grown || !so_far.look.rows.is_empty()) {
                continue;
            }
            let expected = so_far.look.counted.filter(|_| so_far.look.next.is_none());
            let (more, table) = (so_far.look.more, so_far.look.reference);
            if let Some(more) = more {
                self.press_on(so_far, more).await?;
            } else if expected.is_none_or(|count| count <= so_far.rows.len()) {
                return Ok(());
            }
            if !self
                .look_until(so_far, false, |look| !look.rows.is_empty())
                .await?
            {
                if more.is_some() && so_far.look.more.is_some() && so_far.look.total.is_none() {
                    so_far
                        .doubt
                        .get_or_insert("Its button for more rows gave none".into());
                }
                return Ok(());
            }
            // A page that is loaded anew has the earlier rows again.
            if so_far.look.reference != table && so_far.look.rows.starts_with(&so_far.rows) {
                so_far.rows.clear();
            }
        }
    }

    /// Says whether there may be more to scroll to.
    async fn scroll_on(&mut self, so_far: &mut Gathering<'_>) -> Step<bool> {
        let frame = so_far.table.frame.clone();
        self.watch(&frame, None).await?;
        let before = self.begin();
        let args = json!({ "ref": so_far.look.reference });
        let moved: bool = self.call(&frame, "scrollTable", args).await?;
        let settled = self.react(before, &frame).await?;
        self.look_until(so_far, false, |_| true).await?;
        let Look {
            next,
            back,
            pages,
            counted,
            ..
        } = &so_far.look;
        let is_paged = next.or(*back).is_some() || !pages.is_empty();
        let is_all = counted.is_some_and(|count| count <= so_far.rows.len());
        // A feed may take its time before it even asks for more.
        if (settled.waiting || settled.lingers > 0) && !is_paged && !is_all {
            let deadline = Instant::now() + settled.lingering();
            while so_far.look.rows.is_empty() && Instant::now() < deadline {
                self.look_until(so_far, false, |look| !look.rows.is_empty())
                    .await?;
            }
        }
        if let Some(failure) = settled.failures.first() {
            so_far.doubt = Some(format!("The page's request {failure}"));
        } else if settled.waiting && so_far.look.rows.is_empty() && !is_paged && !is_all {
            so_far.doubt = Some("The page is still waiting for its server".into());
        }
        Ok(moved || !so_far.look.rows.is_empty())
    }

    async fn press_on(&mut self, so_far: &mut Gathering<'_>, control: u32) -> Step<()> {
        let mut control = so_far.table.beside(control);
        control.label = "the way to its further rows".into();
        let settled = self.click(&control, Button::Left, 1).await?;
        if let Some(failure) = settled.failures.first() {
            so_far.doubt = Some(format!("The page's request {failure}"));
        }
        Ok(())
    }

    /// Says whether another page came than the one that began with `first`.
    async fn turn(
        &mut self,
        so_far: &mut Gathering<'_>,
        control: u32,
        first: &[Cells],
    ) -> Step<bool> {
        self.press_on(so_far, control).await?;
        let is_other = |look: &Look| !look.rows.is_empty() && look.rows != first;
        self.look_until(so_far, true, is_other).await
    }

    async fn look_until(
        &mut self,
        so_far: &mut Gathering<'_>,
        anew: bool,
        is_enough: impl Fn(&Look) -> bool,
    ) -> Step<bool> {
        let deadline = Instant::now() + limits::TARGET_WAIT;
        loop {
            let args =
                json!({ "ref": so_far.look.reference, "like": so_far.look.like, "anew": anew });
            let look: Option<Look> = self.call(&so_far.table.frame, "table", args).await?;
            let is_there = look.is_some();
            if let Some(look) = look {
                if look.reference != so_far.look.reference
                    && !self
                        .element(look.reference)
                        .await?
                        .is_on_site_of(&so_far.table)
                {
                    return Err(Fault::failed("The table's next page is on another site."));
                }
                so_far.look = look;
                if is_enough(&so_far.look) {
                    return Ok(true);
                }
            }
            if Instant::now() > deadline {
                if !is_there {
                    so_far.doubt = Some("The page that came next does not have it".into());
                }
                return Ok(false);
            }
            self.until(GLANCE * 2, |_| false).await?;
        }
    }
}

impl Gathering<'_> {
    fn into_records(mut self, pages: usize) -> Records {
        let (look, count) = (self.look, self.rows.len());
        self.rows
            .retain(|row| row.iter().any(|(_, text)| !text.is_empty()));
        // Where each page is a grid of its own, that counts only its own rows.
        let stated = look
            .total
            .or(look.counted.filter(|it| pages == 1 || *it > count));
        let doubt = match (stated, self.doubt, look.unclear) {
            (Some(stated), ..) if stated > count => {
                Some(format!("The page says that it has {stated}"))
            }
            (Some(stated), None, _) if stated < count && look.total.is_some() => {
                Some(format!("The page says that it has only {stated}"))
            }
            (None, None, _) if look.has_undrawn => Some("It has rows that it did not draw".into()),
            (None, None, Some(next)) => Some(format!(
                "It is not clear whether {next} leads to more rows, so that was not pressed"
            )),
            (_, doubt, _) => doubt,
        };
        let (headers, rows) = match look.headers {
            Some(headers) => as_table(headers, self.rows),
            None => as_columns(&labelled(self.rows)),
        };
        let unnamed = |(at, name): (usize, String)| match name.is_empty() {
            true => format!("column_{}", at + 1),
            false => name,
        };
        Records {
            headers: headers.into_iter().enumerate().map(unnamed).collect(),
            rows,
            footer: look.footer,
            pages,
            stated,
            doubt,
        }
    }
}

/// Without the nameless columns that hold only the boxes for selecting rows, or nothing.
fn as_table(mut headers: Vec<String>, rows: Vec<Cells>) -> (Vec<String>, Vec<Vec<String>>) {
    let width = rows.iter().map(Vec::len).fold(headers.len(), usize::max);
    headers.resize(width, String::new());
    let says_something = |at: &usize| {
        let mut cells = rows.iter().filter_map(|row| row.get(*at));
        !headers[*at].is_empty() || cells.any(|(_, text)| !matches!(text.as_str(), "" | "☐"))
    };
    let kept: Vec<usize> = (0..width).filter(says_something).collect();
    let cells = |row: &Cells| {
        let cell = |at: &usize| row.get(*at).map(|it| it.1.clone()).unwrap_or_default();
        kept.iter().map(cell).collect()
    };
    let names = kept.iter().map(|at| headers[*at].clone());
    (names.collect(), rows.iter().map(cells).collect())
}

/// "Phone: 555" goes to a column "Phone", if most cards have that label.
fn labelled(mut cards: Vec<Cells>) -> Vec<Cells> {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for (_, text) in cards.iter().flatten() {
        if let Some((label, _)) = text.split_once(": ") {
            *counts.entry(label.into()).or_default() += 1;
        }
    }
    let half = cards.len() / 2;
    for cell in cards.iter_mut().flatten() {
        let parts = cell.1.split_once(": ");
        if let Some((label, value)) = parts.filter(|(label, _)| counts[*label] > half) {
            *cell = (label.into(), value.into());
        }
    }
    cards
}

/// Texts of one kind get a column each only if every card has as many. Otherwise it cannot be told
/// which of them a card lacks, and they share one.
fn as_columns(cards: &[Cells]) -> (Vec<String>, Vec<Vec<String>>) {
    fn texts<'a>(card: &'a Cells, key: &'a str) -> impl Iterator<Item = &'a str> {
        card.iter()
            .filter(move |it| it.0 == key)
            .map(|it| it.1.as_str())
    }
    let mut keys: Vec<&str> = Vec::new();
    for (key, _) in cards.iter().flatten() {
        if !keys.contains(&key.as_str()) {
            keys.push(key);
        }
    }
    keys.sort_by_key(|key| *key == "Link");
    let (mut headers, mut rows) = (Vec::new(), vec![Vec::new(); cards.len()]);
    for key in keys {
        let mut counts = cards
            .iter()
            .map(|card| texts(card, key).count())
            .filter(|it| *it > 0);
        let first = counts.next().unwrap_or(1);
        let width = if counts.all(|it| it == first) {
            first
        } else {
            1
        };
        // A tag and a class, or else the page's own name for it.
        let class = key
            .split_once('.')
            .filter(|(tag, _)| !tag.contains(char::is_uppercase));
        let name = class.map_or(key, |(_, class)| class.rsplit("__").next().unwrap_or(class));
        let is_taken = width > 1 || headers.iter().any(|it| it == name);
        headers.extend(vec![if is_taken { "" } else { name }.to_owned(); width]);
        for (card, row) in cards.iter().zip(&mut rows) {
            let mut own: Vec<String> = texts(card, key).map(str::to_owned).collect();
            if width == 1 {
                own = vec![own.join("; ")];
            }
            own.resize(width, String::new());
            row.append(&mut own);
        }
    }
    (headers, rows)
}
