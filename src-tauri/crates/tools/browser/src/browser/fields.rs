//! Filling in a field of any kind, and reading it back.

use std::path::PathBuf;

use deskhand_tool::ToolError;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Browser, Element,
    dates::Day,
    pointer::Purpose,
    report::Settled,
    typing::{holds, press},
};
use crate::{
    engine::{Button, Input},
    fault::{Fault, Step, unless_interrupted},
};

const MOST_SLIDER_STEPS: f64 = 1000.0;

#[derive(Deserialize)]
pub(super) struct Field {
    #[serde(rename = "ref")]
    pub reference: u32,
    pub kind: Kind,
    pub value: String,
    pub selected: String,
    pub multiline: bool,
    /// It is rich text, or a part of such.
    pub editor: bool,
    pub is_whole_editor: bool,
    /// Its value in the outline has marks for bold text or links.
    pub has_marks: bool,
    pub readonly: bool,
    pub most: Option<usize>,
    pub placeholder: String,
    /// Typing in it brings up options.
    pub suggests: bool,
    takes_tags: bool,
    is_number: bool,
    /// It is drawn for a `select`, and so takes only that one's options.
    is_list: bool,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Text,
    /// A date, a time, a colour or a range.
    Value,
    Select,
    /// A list that the page draws itself.
    Choice,
    Check,
    /// One that the page draws itself.
    Slider,
    Radios,
    /// A date, with a field each for the year, the month and the day.
    Parts,
    /// Of a grid, which opens a field in it.
    Cell,
    File,
    Other,
}

pub(super) fn refuse<T>(target: &Element, why: &str) -> Step<T> {
    Err(ToolError::invalid(format!("{} {why}.", target.label)).into())
}

/// What a call does with a text field that has suggestions or a calendar.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// It leaves them showing.
    Types,
    /// It sees the value through.
    Fills,
    /// It takes nothing but an option.
    Chooses,
}

impl Browser {
    pub(super) async fn field(&mut self, target: &Element) -> Step<Field> {
        self.call(&target.frame, "field", target.args()).await
    }

    /// Nothing if it is no longer there.
    pub async fn value_of(&mut self, target: &Element) -> Option<String> {
        self.field(target).await.ok().map(|field| field.value)
    }

    /// Whether it has lost the value that it had, as when a later field resets it.
    pub async fn has_lost(&mut self, target: &Element, had: &str) -> bool {
        self.value_of(target)
            .await
            .is_some_and(|now| !holds(&now, had))
    }

    /// Replaces the field's value, in whatever way its kind takes one.
    pub async fn fill(
        &mut self,
        target: &Element,
        values: &[String],
        manner: Manner,
    ) -> Step<Settled> {
        let mut settled = self.set(target, values, manner).await?;
        settled.only_fills = true;
        Ok(settled)
    }

    async fn set(&mut self, target: &Element, values: &[String], manner: Manner) -> Step<Settled> {
        let located = self.pages.just_located.take();
        let field = match located.filter(|it| it.reference == target.reference) {
            Some(field) => field,
            None => self.field(target).await?,
        };
        let own = target.beside(field.reference);
        let text = match (values, &field.kind) {
            (_, Kind::Select) => {
                let args = json!({ "ref": own.reference, "values": values });
                return self.by_script(&own, "choose", args).await;
            }
            (_, Kind::Text | Kind::Other) if manner == Manner::Chooses => {
                return self.pick(&own, values, manner).await;
            }
            _ if field.takes_tags && manner == Manner::Fills => {
                return self.pick(&own, values, manner).await;
            }
            ([text], _) => text,
            (_, Kind::Choice) => return self.pick(&own, values, manner).await,
            _ if field.suggests || field.is_list => return self.pick(&own, values, manner).await,
            _ => &values.join(" "),
        };
        let days = Day::all_in(text).filter(|days| {
            let asks_for_a_form = days[0]
                .as_in(&field.placeholder)
                .is_some_and(|it| it != *text);
            !field.multiline
                && !field.is_list
                && (manner == Manner::Fills || field.readonly || asks_for_a_form)
        });
        if values.len() != 1 && days.is_none() {
            let is_one_line = field.kind == Kind::Text && !field.multiline;
            return match is_one_line && self.takes_several(&own).await? {
                true => self.pick(&own, values, manner).await,
                false => refuse(target, "takes one value"),
            };
        }
        let fills = manner == Manner::Fills;
        match (&field.kind, days) {
            (Kind::Text, Some(days)) => self.enter_date(&own, &field, (text, &days)).await,
            (Kind::Text, _) if field.readonly && !field.suggests && !field.is_list => refuse(
                target,
                "is read-only. If it opens a list, use browser_select",
            ),
            (Kind::Text, _) if field.readonly || field.is_list && fills => {
                self.pick(&own, values, manner).await
            }
            (Kind::Text, _) if field.suggests && fills && !field.multiline && !text.is_empty() => {
                self.suggested(&own, &field, text).await
            }
            (Kind::Text, _) if field.is_number && fills && field.most != Some(1) => {
                self.enter_number(&own, &field, text).await
            }
            (Kind::Text, _) => self.type_into(&own, &field, text).await,
            (Kind::Value, _) if field.readonly => refuse(target, "is read-only"),
            (Kind::Value, _) => {
                let args = json!({ "ref": own.reference, "text": text });
                self.by_script(&own, "setValue", args).await
            }
            (Kind::Select | Kind::Choice, _) => self.pick(&own, values, manner).await,
            (Kind::Check, _) => self.set_checked(target, &field, text).await,
            (Kind::Radios, _) => {
                let args = json!({ "ref": own.reference, "wanted": text });
                let radio = own.beside(self.call(&own.frame, "findRadio", args).await?);
                let field = self.field(&radio).await?;
                self.set_checked(&radio, &field, "true").await
            }
            (Kind::Parts, _) => self.enter_parts(&own, text).await,
            (Kind::Cell, _) => self.edit_cell(target, text).await,
            (Kind::Slider, _) => self.slide(&own, text).await,
            (Kind::File, _) => refuse(target, "takes files. Use browser_upload"),
            (Kind::Other, _) => refuse(
                target,
                "is not a field. Click it if that opens one, or send it keys with browser_key",
            ),
        }
    }

    /// Its limits and its rounding show only once it is left.
    async fn enter_number(&mut self, target: &Element, field: &Field, text: &str) -> Step<Settled> {
        let typed = self.type_into(target, field, text).await?;
        if typed.interrupted || typed.typed.is_none() {
            return Ok(typed);
        }
        let settled = self.by_script(target, "commit", target.args()).await?;
        match self
            .value_of(target)
            .await
            .filter(|held| !holds(held, text))
        {
            Some(held) => refuse(
                target,
                &format!("does not take {text}, and now holds {held:?}"),
            ),
            None => Ok(settled),
        }
    }

    /// For what a person could do only with the field in reach.
    async fn by_script(&mut self, target: &Element, operation: &str, args: Value) -> Step<Settled> {
        self.reach(target, Purpose::Use).await?;
        self.act_by_script(&target.frame, operation, args).await
    }

    async fn set_checked(&mut self, target: &Element, field: &Field, text: &str) -> Step<Settled> {
        let wanted = match text.trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "checked" | "1" => "true",
            "false" | "no" | "off" | "unchecked" | "0" => "false",
            _ => return refuse(target, "takes true or false"),
        };
        if field.value == wanted {
            return Ok(Settled::default());
        }
        let settled = self.click(target, Button::Left, 1).await?;
        match self.field(target).await {
            Ok(field) if field.value != wanted => Err(Fault::failed(format!(
                "{} was clicked and did not change. To clear a radio button, choose another.",
                target.label
            ))),
            _ => Ok(settled),
        }
    }

    async fn slide(&mut self, target: &Element, text: &str) -> Step<Settled> {
        let Some(wanted) = text
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
        else {
            return refuse(target, "takes a number");
        };
        self.focus(target).await?;
        let before = self.begin();
        let (mut at, mut step) = (self.number_in(target).await?, f64::INFINITY);
        while (wanted - at).abs() > 1e-9 {
            // The first press shows how far one goes.
            let presses = ((wanted - at).abs() / step)
                .clamp(1.0, MOST_SLIDER_STEPS)
                .round();
            let key = if wanted > at { "ArrowUp" } else { "ArrowDown" };
            let inputs: Vec<Input> = (0..presses as usize).flat_map(|_| press(key)).collect();
            self.input_in(&target.frame, &inputs).await?;
            let now = self.number_in(target).await?;
            let is_nearer = (wanted - now).abs() < (wanted - at).abs();
            if !is_nearer {
                return Err(Fault::failed(format!(
                    "{} stops at {now} and does not reach {wanted}. Choose a value that it has, or use browser_drag.",
                    target.label
                )));
            }
            (step, at) = ((now - at).abs() / presses, now);
        }
        self.react(before, &target.frame).await
    }

    async fn number_in(&mut self, target: &Element) -> Step<f64> {
        Ok(self.field(target).await?.value.parse().unwrap_or(f64::NAN))
    }

    pub async fn upload(&mut self, target: &Element, files: &[PathBuf]) -> Step<Settled> {
        let field = self.field(target).await?;
        let input = match field.kind {
            Kind::File => field.reference,
            _ => match self.click(target, Button::Left, 1).await?.chooser {
                Some(input) => input,
                None => {
                    return refuse(
                        target,
                        "was clicked and asked for no file. Name the file field, or the button that opens it",
                    );
                }
            },
        };
        let input = target.beside(input);
        self.call::<()>(
            &target.frame,
            "takesFiles",
            json!({ "ref": input.reference, "count": files.len() }),
        )
        .await?;
        self.watch(&target.frame, Some(&input)).await?;
        self.sign_in();
        let before = self.begin();
        let set = self
            .engine()
            .set_files(&target.frame, input.reference, files);
        unless_interrupted(self.guarded(set).await)?;
        self.react(before, &target.frame).await
    }
}
