//! Filling in a field of any kind, and reading it back.

use deskhand_outline::{Target, keys};
use std::path::PathBuf;

use deskhand_tool::{ToolError, shortened};
use serde::Deserialize;
use serde_json::json;

use super::{Browser, Element, pointer::Purpose, report::Settled};
use crate::{
    engine::{Button, Input, Key},
    fault::{Fault, Step, unless_interrupted},
};

/// Longer text is not typed a second time, key by key.
const MOST_KEYS: usize = 200;
const MOST_SLIDER_STEPS: f64 = 1000.0;

#[derive(Deserialize)]
struct Field {
    #[serde(rename = "ref")]
    reference: u32,
    kind: Kind,
    value: String,
    multiline: bool,
    readonly: bool,
    most: Option<usize>,
    open: bool,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Text,
    /// A date, a time, a colour or a range.
    Value,
    Select,
    /// A list that the page draws itself.
    Choice,
    Check,
    /// One that the page draws itself.
    Slider,
    File,
    Other,
}

fn refuse<T>(target: &Element, why: &str) -> Step<T> {
    Err(ToolError::invalid(format!("{} {why}.", target.label)).into())
}

fn press(name: &str) -> impl Iterator<Item = Input> + use<> {
    Key::named(&keys::Key::named(name))
        .into_iter()
        .flat_map(Key::press)
}

fn as_key(letter: char) -> Vec<Input> {
    match letter.is_ascii() && !letter.is_ascii_control() {
        true => Key::of(letter).press().to_vec(),
        false => vec![Input::Text(letter.into())],
    }
}

/// All but the last key, which is what suggestion lists listen for.
fn at_once(text: &str) -> Vec<Input> {
    let mut letters = text.chars();
    let last = letters.next_back();
    let mut inputs = last.map_or_else(|| press("Delete").collect(), as_key);
    if !letters.as_str().is_empty() {
        inputs.insert(0, Input::Text(letters.as_str().to_owned()));
    }
    inputs
}

/// A field may add spaces and brackets, or change the case, and still hold what was typed.
fn holds(value: &str, typed: &str) -> bool {
    let letters = |text: &str| -> String {
        let kept = text.chars().filter(|letter| letter.is_alphanumeric());
        kept.flat_map(char::to_lowercase).collect()
    };
    value.is_empty() == typed.is_empty() && letters(value).contains(&letters(typed))
        || value.trim() == typed.trim()
        || typed.is_empty() && letters(value).is_empty()
}

impl Browser {
    async fn field(&mut self, target: &Element) -> Step<Field> {
        self.call(&target.frame, "field", target.args()).await
    }

    /// Replaces the field's value, in whatever way its kind takes one.
    pub async fn fill(&mut self, target: &Element, text: &str) -> Step<Settled> {
        let field = self.field(target).await?;
        let own = target.beside(field.reference);
        if field.readonly {
            return refuse(
                target,
                "is read-only. If it has a picker, click it and choose there",
            );
        }
        match field.kind {
            Kind::Text => self.type_into(&own, &field, text).await,
            Kind::Value => {
                self.by_script(
                    &own,
                    "setValue",
                    json!({ "ref": own.reference, "text": text }),
                )
                .await
            }
            Kind::Select | Kind::Choice => self.select(target, &[text.to_owned()]).await,
            Kind::Check => self.set_checked(target, &field, text).await,
            Kind::Slider => self.slide(&own, text).await,
            Kind::File => refuse(target, "takes files. Use browser_upload"),
            Kind::Other => refuse(
                target,
                "is not a field. Click it if that opens one, or send it keys with browser_key",
            ),
        }
    }

    async fn by_script(
        &mut self,
        target: &Element,
        operation: &str,
        args: serde_json::Value,
    ) -> Step<Settled> {
        self.reach(target, Purpose::Use).await?;
        let before = self.begin();
        unless_interrupted(self.call::<()>(&target.frame, operation, args).await)?;
        self.react(before, &target.frame).await
    }

    /// Gives it the focus, and fails rather than let keys go anywhere else.
    pub async fn focus(&mut self, target: &Element, select: bool) -> Step<()> {
        // Only a click moves the keyboard into another site's frame for certain.
        if target.frame != self.tab() && select {
            self.click(target, Button::Left, 1).await?;
        }
        let (_, reached) = self.reach(target, Purpose::Keys { select }).await?;
        match reached.focused
            && (target.frame == self.tab()
                || self.locate(&Target::default()).await?.frame == target.frame)
        {
            true => Ok(()),
            false => Err(Fault::failed(format!(
                "Nothing was typed: {} does not take the focus. Click it, and see what the page does.",
                target.label
            ))),
        }
    }

    async fn type_into(&mut self, target: &Element, field: &Field, text: &str) -> Step<Settled> {
        let text = text.replace("\r\n", "\n");
        if text.contains('\n') && !field.multiline {
            return refuse(
                target,
                "takes one line. Leave the line breaks out; `submit` presses Enter",
            );
        }
        // One box for each digit of a code: the page moves the focus on by itself.
        let is_code = field.most == Some(1) && text.chars().count() > 1;
        if let Some(most) = field
            .most
            .filter(|most| !is_code && text.encode_utf16().count() > *most)
        {
            return refuse(
                target,
                &format!("takes at most {most} characters. Shorten the text"),
            );
        }
        if target.password {
            self.sign_in();
        }
        let one_by_one = || text.chars().flat_map(as_key);
        if is_code {
            return self.replace(target, one_by_one().collect()).await;
        }
        let differs = |settled: &Settled| settled.typed.clone().filter(|held| !holds(held, &text));
        let mut settled = self.replace(target, at_once(&text)).await?;
        // A masked field wants every key.
        if differs(&settled).is_some() && text.len() <= MOST_KEYS {
            let keys = press("Delete").chain(one_by_one());
            settled = self.replace(target, keys.collect()).await?;
        }
        let held = match differs(&settled) {
            None => return Ok(settled),
            Some(_) if target.password => "something else".into(),
            Some(held) => format!("{:?}", shortened(&held, 200)),
        };
        Err(Fault::failed(format!(
            "{} did not take the text as typed, and now holds {held}. It may want another form.",
            target.label
        )))
    }

    async fn replace(&mut self, target: &Element, inputs: Vec<Input>) -> Step<Settled> {
        self.focus(target, true).await?;
        self.act(&target.frame, &inputs).await
    }

    /// Presses chord after chord, and stops if one takes the focus to a frame that was not approved.
    pub async fn press(&mut self, target: &Element, inputs: &[Input]) -> Step<Settled> {
        let before = self.begin();
        let is_same_chord =
            |a: &Input, b: &Input| !matches!((a, b), (Input::KeyUp(_), Input::KeyDown(_)));
        let mut tabbed = false;
        for (nth, chord) in inputs.chunk_by(is_same_chord).enumerate() {
            let focus = match nth {
                0 => Some(target.clone()),
                _ => unless_interrupted(self.locate(&Target::default()).await)?,
            };
            // On its way into another site's frame, the focus is nowhere for a moment.
            let stays = |focus: &Element| focus.is_on_site_of(target) && !(tabbed && focus.is_page);
            let Some(focus) = focus.filter(stays) else {
                self.note(format!(
                    "Only the first {nth} were pressed, because the keyboard then left the page."
                ));
                break;
            };
            tabbed = chord
                .iter()
                .any(|input| matches!(input, Input::KeyDown(key) if key.name == "Tab"));
            unless_interrupted(self.input_in(&focus.frame, chord).await)?;
        }
        self.react(before, &target.frame).await
    }

    pub async fn submit(&mut self, target: &Element) -> Step<Settled> {
        self.watch(&target.frame, None).await?;
        self.act(&target.frame, &press("Enter").collect::<Vec<_>>())
            .await
    }

    pub async fn select(&mut self, target: &Element, values: &[String]) -> Step<Settled> {
        let field = self.field(target).await?;
        if field.kind == Kind::Select {
            let args = json!({ "ref": field.reference, "values": values });
            return self
                .by_script(&target.beside(field.reference), "choose", args)
                .await;
        }
        let mut settled = Settled::default();
        for wanted in values {
            if !self.field(target).await?.open {
                self.click(target, Button::Left, 1).await?;
            }
            let args = json!({ "ref": target.reference, "wanted": wanted });
            let option = self.call(&target.frame, "findOption", args).await?;
            settled = self.click(&target.beside(option), Button::Left, 1).await?;
        }
        Ok(settled)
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
        self.focus(target, false).await?;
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
