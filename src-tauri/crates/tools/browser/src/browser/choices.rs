//! Choosing in a list that the page draws itself: open it, search it, press, and read it back.

use std::collections::HashMap;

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
    search: Option<u32>,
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
    Missing(String),
}

/// Signs count: C# is not C++.
fn squeezed(text: &str) -> String {
    text.split_whitespace()
        .flat_map(str::chars)
        .flat_map(char::to_lowercase)
        .collect()
}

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

    /// Leaves exactly these chosen.
    pub(super) async fn pick(&mut self, list: &Element, values: &[String]) -> Step<Settled> {
        let start = self.choice(list, true).await?;
        let (mut settled, mut labels) = (Settled::default(), Vec::new());
        for wanted in values.iter().filter(|it| !start.multiple || !it.is_empty()) {
            let is_it = |label: &&String| label.to_lowercase() == wanted.to_lowercase();
            if let Some(label) = start.chosen.iter().find(is_it) {
                labels.push(label.clone());
                continue;
            }
            let (option, label) = match self.seek(list, wanted, true).await? {
                Sought::Found { reference, label } => (reference, label),
                Sought::Missing(why) => {
                    self.close_list(list).await?;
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
            let remover = self.choice(list, false).await?.removers.remove(label);
            let button = match remover {
                Some(button) => button,
                None => match self.seek(list, label, false).await? {
                    Sought::Found { reference, .. } => reference,
                    Sought::Missing(_) => continue,
                },
            };
            settled = self.click(&list.beside(button), Button::Left, 1).await?;
            self.note(format!("{label:?} was taken out of {}.", list.label));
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
        let mut sought = Sought::Missing(String::new());
        for text in [wanted].into_iter().chain(first_word) {
            let args = json!({ "ref": search, "select": true });
            let took: Option<bool> = self.call(&list.frame, "focusSearch", args).await?;
            if took.is_none() {
                return refuse(list, "has a search field that does not take the focus");
            }
            let mut is_waiting = self.act(&list.frame, &at_once(text)).await?.waiting;
            // Some wait for a pause in the typing that is longer than an action does.
            for _ in 0..SEARCH_LOOKS {
                sought = self.option(list, wanted, (loosely, false)).await?;
                match &sought {
                    Sought::Found { .. } => return Ok(sought),
                    Sought::Missing(why) => is_waiting |= why.contains("No options"),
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

    async fn close_list(&mut self, list: &Element) -> Step<()> {
        let focus = self.focused().await?;
        self.leave(list).await?;
        let is_open = self.choice(list, false).await.is_ok_and(|it| it.open);
        if is_open && focus.frame == list.frame && !list.label.starts_with("listbox") {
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
        let before = self.begin();
        self.call::<()>(&field.frame, "leaveField", field.args())
            .await?;
        self.react(before, &field.frame).await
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
                Sought::Missing(_) => {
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
        let is_many = self.choice(target, true).await?.multiple;
        if is_many {
            return self.pick(target, &values).await;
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
            Sought::Missing(why) => why,
        };
        let settled = self.leave(target).await?;
        if letters(&self.field(target).await?.value) != letters(text) {
            return self.pick(target, &values).await;
        }
        self.note(format!("{} holds the text as typed. {why}", target.label));
        Ok(settled)
    }
}
