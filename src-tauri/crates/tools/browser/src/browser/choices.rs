//! Choosing in a list that the page draws itself: open it, search it, press, and read it back.

use std::collections::HashMap;

use deskhand_outline::pattern::squeezed;
use deskhand_tool::{ToolError, shortened};
use serde::Deserialize;
use serde_json::json;

use super::{
    Browser, Element,
    dates::Day,
    fields::{Field, Kind, Manner, refuse},
    report::Settled,
    typing::{at_once, holds, letters, press},
};
use crate::{
    engine::Button,
    fault::{Fault, Step},
    limits,
};

const SEARCH_LOOKS: u32 = 5;

#[derive(Deserialize)]
struct Choice {
    multiple: bool,
    /// As far as its markup tells.
    chosen: Vec<String>,
    /// For each chosen one, the button that takes it away.
    removers: HashMap<String, u32>,
    shows: String,
    open: bool,
    always_open: bool,
    search: Option<u32>,
    /// Its search field holds text.
    has_typed: bool,
    /// It is made for tags, so whatever it suggests is only a suggestion.
    takes_tags: bool,
    /// What is pressed to open it.
    handle: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sought {
    Found {
        #[serde(rename = "ref")]
        reference: u32,
        label: String,
    },
    Missing {
        why: String,
        /// It shows no options at all.
        is_empty: bool,
    },
}

/// Signs count: C# is not C++.
fn has(all: &[String], one: &str) -> bool {
    all.iter().any(|it| squeezed(it) == squeezed(one))
}

impl Browser {
    async fn choice(&mut self, list: &Element, first: bool) -> Step<Choice> {
        let args = json!({ "ref": list.reference, "first": first });
        self.call(&list.frame, "choice", args).await
    }

    /// Nothing if the page has drawn the list anew or moved on, as it may once it has a choice.
    async fn choice_after(&mut self, list: &Element, settled: &Settled) -> Option<Choice> {
        match settled.interrupted {
            true => None,
            false => self.choice(list, false).await.ok(),
        }
    }

    pub(super) async fn takes_several(&mut self, list: &Element) -> Step<bool> {
        Ok(self.choice(list, true).await?.multiple)
    }

    /// Leaves exactly these chosen.
    pub(super) async fn pick(
        &mut self,
        list: &Element,
        values: &[String],
        manner: Manner,
    ) -> Step<Settled> {
        let start = self.choice(list, true).await?;
        let (mut settled, mut labels) = (Settled::default(), Vec::new());
        for wanted in values.iter().filter(|it| !start.multiple || !it.is_empty()) {
            let is_it = |label: &&String| label.to_lowercase() == wanted.to_lowercase();
            if let Some(label) = start.chosen.iter().find(is_it) {
                labels.push(label.clone());
                continue;
            }
            let (option, label) = match self.seek(list, wanted, !start.takes_tags).await? {
                Sought::Found { reference, label } => (reference, label),
                Sought::Missing { why, .. } => {
                    if start.multiple
                        && manner == Manner::Fills
                        && let Some(added) = self.add_tag(list, wanted).await?
                    {
                        settled = added;
                        labels.push(wanted.clone());
                        continue;
                    }
                    self.clear_up(list, &[start.chosen, labels].concat())
                        .await?;
                    self.close_list(list).await?;
                    if start.takes_tags && manner == Manner::Fills {
                        let why =
                            format!("does not take {wanted:?} as one tag. Several go in a list");
                        return refuse(list, &why);
                    }
                    return Err(ToolError::not_found(format!("{}: {why}", list.label)).into());
                }
            };
            // A second press would take it away again.
            if !(start.multiple && start.chosen.contains(&label)) {
                settled = self.click(&list.beside(option), Button::Left, 1).await?;
            }
            labels.push(label);
        }
        // Some lists show that they take several only once they have.
        let now = self
            .choice_after(list, &settled)
            .await
            .filter(|it| it.multiple);
        let chosen = now.map(|it| it.chosen).unwrap_or_default();
        for label in chosen.iter().filter(|it| !has(&labels, it)) {
            if let Some(removed) = self.take_out(list, label).await? {
                settled = removed;
                self.note(format!("{label:?} was taken out of {}.", list.label));
            }
        }
        if self
            .choice_after(list, &settled)
            .await
            .is_some_and(|it| it.open)
        {
            self.close_list(list).await?;
        }
        match self.choice_after(list, &settled).await {
            Some(end) => self
                .check_choice(list, &labels, &start, &end)
                .map(|()| settled),
            None => Ok(settled),
        }
    }

    /// Nothing if the list has no way to.
    async fn take_out(&mut self, list: &Element, label: &str) -> Step<Option<Settled>> {
        let button = match self.choice(list, false).await?.removers.remove(label) {
            Some(button) => button,
            None => match self.seek(list, label, false).await? {
                Sought::Found { reference, .. } => reference,
                Sought::Missing { .. } => return Ok(None),
            },
        };
        let button = list.beside(button);
        self.click(&button, Button::Left, 1).await.map(Some)
    }

    /// Types it and presses Enter. Nothing if the list takes only its own options.
    async fn add_tag(&mut self, list: &Element, tag: &str) -> Step<Option<Settled>> {
        let Some(search) = self.choice(list, false).await?.search else {
            return Ok(None);
        };
        self.search_for(list, search, tag).await?;
        if self.call(&list.frame, "hasHighlight", list.args()).await? {
            return Ok(None);
        }
        let args = json!({ "ref": search, "keepsForm": true });
        self.call::<()>(&list.frame, "watch", args).await?;
        let enter: Vec<_> = press("Enter").collect();
        let settled = self.act(&list.frame, &enter).await?;
        if !has(&self.choice(list, false).await?.chosen, tag) {
            return Ok(None);
        }
        self.note(format!("{tag:?} was added to {} as typed.", list.label));
        Ok(Some(settled))
    }

    /// After a search in vain. Some lists make a tag of it at a comma, or once they are left.
    async fn clear_up(&mut self, list: &Element, meant: &[String]) -> Step<()> {
        let now = self.choice(list, false).await?;
        if !now.multiple {
            return Ok(());
        }
        if let Some(search) = now.search.filter(|_| now.has_typed) {
            self.search_for(list, search, "").await?;
        }
        for stray in now.chosen.iter().filter(|it| !has(meant, it)) {
            if self.take_out(list, stray).await?.is_none() {
                return refuse(list, &format!("took {stray:?} instead, and keeps it"));
            }
        }
        Ok(())
    }

    fn check_choice(
        &self,
        list: &Element,
        labels: &[String],
        start: &Choice,
        end: &Choice,
    ) -> Step<()> {
        let is_listed = labels.iter().all(|label| has(&end.chosen, label));
        let is_shown = (labels.iter()).all(|label| squeezed(&end.shows).contains(&squeezed(label)));
        let has_surplus = end.multiple && end.chosen.iter().any(|it| !has(labels, it));
        let held = match end.chosen.is_empty() {
            true => shortened(end.shows.trim(), 200),
            false => end.chosen.join(", "),
        };
        if !has_surplus && (is_listed || is_shown && end.chosen.is_empty()) {
            return Ok(());
        }
        // It may show a short form, such as a country's code.
        if labels.len() == 1 && !end.multiple && end.chosen.is_empty() && end.shows != start.shows {
            self.note(format!("{} now shows {held:?}.", list.label));
            return Ok(());
        }
        Err(Fault::failed(format!(
            "{} was to hold {:?}, and holds {held:?}.",
            list.label,
            labels.join(", ")
        )))
    }

    async fn option(&mut self, list: &Element, wanted: &str, how: (bool, bool)) -> Step<Sought> {
        let (loosely, scrolls) = how;
        let args = json!({ "ref": list.reference, "wanted": wanted, "loosely": loosely, "scrolls": scrolls });
        self.call(&list.frame, "findOption", args).await
    }

    async fn seek(&mut self, list: &Element, wanted: &str, loosely: bool) -> Step<Sought> {
        let mut now = self.choice(list, false).await?;
        // Typing opens a list too, and a press among its chosen ones could remove one.
        if !now.open && now.search.is_none() {
            self.click(&list.beside(now.handle), Button::Left, 1)
                .await?;
            now = self.choice(list, false).await?;
        }
        let Some(search) = now.search else {
            return self.option(list, wanted, (loosely, true)).await;
        };
        // A server may search by only a part of what an option shows.
        let first_word = wanted.split_whitespace().next().filter(|it| *it != wanted);
        let (why, is_empty) = (String::new(), true);
        let mut sought = Sought::Missing { why, is_empty };
        for text in [wanted].into_iter().chain(first_word) {
            let mut is_waiting = self.search_for(list, search, text).await?.waiting;
            // Some wait for a pause in the typing that is longer than an action does.
            for _ in 0..SEARCH_LOOKS {
                sought = self.option(list, wanted, (loosely, false)).await?;
                match &sought {
                    Sought::Found { .. } => return Ok(sought),
                    Sought::Missing { is_empty, .. } => is_waiting |= *is_empty && !now.takes_tags,
                }
                if !std::mem::take(&mut is_waiting) {
                    break;
                }
                self.until(limits::TARGET_WAIT / 2 / SEARCH_LOOKS, |_| false)
                    .await?;
            }
        }
        Ok(sought)
    }

    async fn search_for(&mut self, list: &Element, search: u32, text: &str) -> Step<Settled> {
        let args = json!({ "ref": search, "select": true });
        let took: Option<bool> = self.call(&list.frame, "focusSearch", args).await?;
        if took.is_none() {
            return refuse(list, "has a search field that does not take the focus");
        }
        self.act(&list.frame, &at_once(text)).await
    }

    async fn close_list(&mut self, list: &Element) -> Step<()> {
        let focus = self.focused().await?;
        self.leave(list).await?;
        let now = self.choice(list, false).await;
        if now.is_ok_and(|it| it.open && !it.always_open) && focus.frame == list.frame {
            let took: Option<bool> = self.call(&list.frame, "focusSearch", focus.args()).await?;
            if took.is_some() {
                self.act(&list.frame, &press("Escape").collect::<Vec<_>>())
                    .await?;
            }
        }
        Ok(())
    }

    /// Takes the focus away, which is when many fields work out their value.
    pub(super) async fn leave(&mut self, field: &Element) -> Step<Settled> {
        self.watch(&field.frame, Some(field)).await?;
        self.act_by_script(&field.frame, "leaveField", field.args())
            .await
    }

    /// A cell opens its field at one click or at two. That may come with a list.
    pub(super) async fn edit_cell(&mut self, cell: &Element, text: &str) -> Step<Settled> {
        self.choice(cell, true).await?;
        for count in [1, 2] {
            self.click(cell, Button::Left, count).await?;
            let editor = self.focused().await?;
            let field = self.field(&editor).await?;
            if matches!(field.kind, Kind::Cell | Kind::Other) || !editor.is_on_site_of(cell) {
                continue;
            }
            let mut settled = match self.option(&editor, text, (false, true)).await? {
                Sought::Found { reference, .. } => {
                    self.click(&cell.beside(reference), Button::Left, 1).await?
                }
                Sought::Missing { .. } => {
                    // Leaving its field would close it.
                    let manner = if field.suggests {
                        Manner::Fills
                    } else {
                        Manner::Types
                    };
                    Box::pin(self.fill(&editor, &[text.to_owned()], manner)).await?
                }
            };
            if !settled.interrupted && self.focused().await?.reference == editor.reference {
                self.watch(&cell.frame, Some(cell)).await?;
                settled = self
                    .act(&cell.frame, &press("Enter").collect::<Vec<_>>())
                    .await?;
            }
            let is_right = |held: &str| match Day::all_in(text) {
                Some(days) => days.iter().all(|day| day.is_in(held)),
                None => holds(held, text),
            };
            return match self.value_of(cell).await.filter(|held| !is_right(held)) {
                Some(held) => refuse(cell, &format!("did not take the value, and holds {held:?}")),
                None => Ok(settled),
            };
        }
        refuse(
            cell,
            "opens no field when it is clicked, so it cannot be changed here",
        )
    }

    /// A field with suggestions may want one of them, or take any text. Only leaving it tells.
    pub(super) async fn suggested(
        &mut self,
        target: &Element,
        field: &Field,
        text: &str,
    ) -> Step<Settled> {
        let values = [text.to_owned()];
        if self.takes_several(target).await? {
            return self.pick(target, &values, Manner::Fills).await;
        }
        let typed = self.type_into(target, field, text).await?;
        if typed.interrupted {
            return Ok(typed);
        }
        if typed.lingers > 0 {
            self.until(typed.lingering(), |_| false).await?;
        }
        let why = match self.option(target, text, (false, false)).await? {
            Sought::Found { reference, .. } => {
                return self.click(&target.beside(reference), Button::Left, 1).await;
            }
            Sought::Missing { why, .. } => why,
        };
        let settled = self.leave(target).await?;
        if letters(&self.field(target).await?.value) != letters(text) {
            return self.pick(target, &values, Manner::Fills).await;
        }
        self.note(format!("{} holds the text as typed. {why}", target.label));
        Ok(settled)
    }
}
