//! Keys and text: into a field or an editor, and read back.

use std::time::Instant;

use deskhand_outline::keys;
use deskhand_table::{Decimal, read_number};
use deskhand_tool::{PlanCx, ToolError, shortened};
use serde_json::json;

use super::{
    Browser, Element, GLANCE,
    fields::{Field, Kind, refuse},
    pointer::{Caret, Purpose},
    report::Settled,
};
use crate::{
    engine::{Button, Input, Key},
    fault::{Fault, Step, unless_interrupted},
    limits,
};

/// Longer text is not typed a second time, key by key.
const MOST_KEYS: usize = 200;
const DRAWN_LINES: usize = 10;
const SHORTCUT: &str = if cfg!(target_os = "macos") {
    "meta"
} else {
    "ctrl"
};

pub(super) fn press(name: &str) -> impl Iterator<Item = Input> + use<> {
    Key::named(&keys::Key::named(name))
        .into_iter()
        .flat_map(Key::press)
}

pub(super) fn as_key(letter: char) -> Vec<Input> {
    match letter.is_ascii() && !letter.is_ascii_control() {
        true => Key::of(letter).press().to_vec(),
        false => vec![Input::Text(letter.into())],
    }
}

/// All but the last key, which is what suggestion lists listen for.
pub(super) fn at_once(text: &str) -> Vec<Input> {
    let mut letters = text.chars();
    let last = letters.next_back();
    let mut inputs = last.map_or_else(|| press("Delete").collect(), as_key);
    if !letters.as_str().is_empty() {
        inputs.insert(0, Input::Text(letters.as_str().to_owned()));
    }
    inputs
}

pub(super) fn letters(text: &str) -> String {
    let kept = text.chars().filter(|letter| letter.is_alphanumeric());
    kept.flat_map(char::to_lowercase).collect()
}

/// A field may add spaces and brackets, or change the case, and still hold what was typed. An
/// amount must stay the same amount: a mask may make 8.40 of 840.
pub(super) fn holds(value: &str, typed: &str) -> bool {
    let amounts = |text: &str| -> Vec<f64> {
        let number = read_number(text.trim());
        let readings = [Decimal::Point, Decimal::Comma].map(|it| number.as_ref()?.value(it));
        readings.into_iter().flatten().collect()
    };
    let (held, meant) = (amounts(value), amounts(typed));
    let has_mark = |text: &str| text.contains(['.', ',']) || text.starts_with('-');
    if !held.is_empty() && !meant.is_empty() && (has_mark(value) || has_mark(typed)) {
        return held.iter().any(|it| meant.contains(it));
    }
    value.is_empty() == typed.is_empty() && letters(value).contains(&letters(typed))
        || value.trim() == typed.trim()
        || typed.is_empty() && letters(value).is_empty()
}

/// Editors add and drop empty lines as they please.
fn lines(text: &str) -> Vec<String> {
    text.lines()
        .map(letters)
        .filter(|it| !it.is_empty())
        .collect()
}

fn mistyped<T>(target: &Element, held: &str) -> Step<T> {
    let held = match target.password {
        true => "something else".into(),
        false => format!("{:?}", shortened(held, 200)),
    };
    Err(Fault::failed(format!(
        "{} did not take the text as typed, and now holds {held}. It may want another form.",
        target.label
    )))
}

impl Browser {
    /// Gives it the focus, and fails rather than let keys go anywhere else. Says if it had the focus.
    pub(super) async fn focus_with(&mut self, target: &Element, caret: Caret) -> Step<bool> {
        // Only a click moves the keyboard into another site's frame for certain.
        if target.frame != self.tab() && caret == Caret::SelectsAll && !target.is_editor {
            self.click(target, Button::Left, 1).await?;
        }
        for may_click in [target.frame != self.tab(), false] {
            let (_, reached) = self.reach(target, Purpose::Keys(caret)).await?;
            if let Some(had_focus) = reached.had_focus
                && (target.frame == self.tab() || self.focused().await?.frame == target.frame)
            {
                return Ok(had_focus);
            }
            if !may_click || caret != Caret::SelectsAll {
                break;
            }
            self.click(target, Button::Left, 1).await?;
        }
        Err(Fault::failed(format!(
            "Nothing was typed: {} does not take the focus. Click it, and see what the page does.",
            target.label
        )))
    }

    pub async fn focus(&mut self, target: &Element) -> Step<()> {
        self.focus_with(target, Caret::Stays).await.map(drop)
    }

    fn check_text(&mut self, target: &Element, field: &Field, text: &str) -> Step<()> {
        if text.contains('\n') && !field.multiline {
            return refuse(
                target,
                "takes one line. Leave the line breaks out; `submit` presses Enter",
            );
        }
        if field.has_marks && (text.contains("**") || text.contains("](")) {
            return refuse(
                target,
                "would show those Markdown marks as they are. To keep its formatting, change only a part: browser_select_text, then type with at_caret",
            );
        }
        if target.password {
            self.sign_in();
        }
        Ok(())
    }

    pub(super) async fn type_into(
        &mut self,
        target: &Element,
        field: &Field,
        text: &str,
    ) -> Step<Settled> {
        let text = text.replace("\r\n", "\n");
        self.check_text(target, field, &text)?;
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
        self.focus_with(target, Caret::SelectsAll).await?;
        let one_by_one = || text.chars().flat_map(as_key);
        if is_code {
            return self
                .act(&target.frame, &one_by_one().collect::<Vec<_>>())
                .await;
        }
        if field.editor {
            // An editor may hold more than it draws.
            if field.is_whole_editor {
                self.input_in(&target.frame, &Key::presses(&format!("{SHORTCUT}+a"))?)
                    .await?;
            }
            let settled = self.write_lines(target, &text).await?;
            let wanted = lines(&text);
            // Of a long text it may draw only a part.
            let is_part = |held: &[String]| {
                held.len() > DRAWN_LINES && (wanted.ends_with(held) || wanted.starts_with(held))
            };
            return match &settled.typed {
                Some(held) if lines(held) != wanted && !is_part(&lines(held)) => {
                    mistyped(target, held)
                }
                _ => Ok(settled),
            };
        }
        let differs = |settled: &Settled| settled.typed.clone().filter(|held| !holds(held, &text));
        let mut settled = self.act(&target.frame, &at_once(&text)).await?;
        // A masked field wants every key.
        if differs(&settled).is_some() && text.len() <= MOST_KEYS {
            self.focus_with(target, Caret::SelectsAll).await?;
            let keys: Vec<Input> = press("Delete").chain(one_by_one()).collect();
            settled = self.act(&target.frame, &keys).await?;
        }
        differs(&settled).map_or(Ok(settled), |held| mistyped(target, &held))
    }

    async fn write_lines(&mut self, editor: &Element, text: &str) -> Step<Settled> {
        let before = self.begin();
        let typing = async {
            for (nth, line) in text.split('\n').enumerate() {
                if nth > 0 {
                    self.call::<()>(&editor.frame, "startParagraph", json!({}))
                        .await?;
                }
                match line {
                    "" if !text.is_empty() => {}
                    // A code editor would close a bracket that came as a key.
                    _ if line.ends_with(|it: char| it.is_ascii_punctuation()) => {
                        self.input_in(&editor.frame, &[Input::Text(line.into())])
                            .await?;
                    }
                    _ => self.input_in(&editor.frame, &at_once(line)).await?,
                }
            }
            Ok(())
        };
        unless_interrupted(typing.await)?;
        self.react(before, &editor.frame).await
    }

    /// Types over the selection or at the caret, and at the end if the field has neither.
    pub async fn insert(&mut self, target: &Element, text: &str) -> Step<Settled> {
        let (field, text) = (self.field(target).await?, text.replace("\r\n", "\n"));
        if field.kind != Kind::Text || field.readonly {
            return refuse(
                target,
                "has no caret to type at. Name a text field or an editor",
            );
        }
        self.check_text(target, &field, &text)?;
        let own = target.beside(field.reference);
        let had_caret = self.focus_with(&own, Caret::Inserts).await?;
        if !had_caret && field.is_whole_editor {
            let end = if cfg!(target_os = "macos") {
                "meta+ArrowDown"
            } else {
                "ctrl+End"
            };
            self.input_in(&own.frame, &Key::presses(end)?).await?;
        }
        let field = self.field(&own).await?;
        let settled = match field.editor {
            true => self.write_lines(&own, &text).await?,
            false => self.act(&own.frame, &at_once(&text)).await?,
        };
        let Some(held) = &settled.typed else {
            return Ok(settled);
        };
        let (now, new) = (lines(held).join("\n"), lines(&text).join("\n"));
        let is_the_same = letters(&field.selected) == letters(&text);
        match now.contains(&new) && (is_the_same || letters(held) != letters(&field.value)) {
            true => Ok(settled),
            false => mistyped(target, held),
        }
    }

    /// The field that has these words, where the call names none: the focused one goes first.
    pub async fn holder_of(&mut self, text: &str, cx: &PlanCx) -> Step<Element> {
        let (deadline, mut outline) = (Instant::now() + limits::NAME_WAIT, self.read(false).await?);
        // Editors start after their page.
        while outline.find(text).is_empty() && !cx.is_ahead() && Instant::now() < deadline {
            self.until(GLANCE * 2, |_| false).await?;
            outline = self.read(true).await?;
        }
        let focus = self.focused().await?;
        let nodes = outline
            .find(text)
            .into_iter()
            .map(|at| &outline.lines[at].node);
        let fields: Vec<u32> = nodes
            .filter(|it| it.value.is_some())
            .filter_map(|it| it.reference)
            .collect();
        match fields[..] {
            _ if fields.contains(&focus.reference) => Ok(focus),
            [only] => self.element(only).await,
            [] if focus.is_editor => Ok(focus),
            [] => self.page().await,
            _ => Err(ToolError::invalid(format!(
                "{} fields have these words. Say which is meant.",
                fields.len()
            ))
            .into()),
        }
    }

    pub async fn select_text(
        &mut self,
        target: &Element,
        text: &str,
        occurrence: Option<u32>,
    ) -> Step<Settled> {
        let args = json!({ "ref": target.reference, "text": text, "occurrence": occurrence });
        self.watch(&target.frame, Some(target)).await?;
        self.act_by_script(&target.frame, "selectText", args).await
    }

    /// Presses chord after chord, and stops if one takes the focus to a frame that was not approved.
    pub async fn press(&mut self, target: &Element, inputs: &[Input]) -> Step<Settled> {
        let is_enter = |it: &Input| matches!(it, Input::KeyDown(key) if key.name == "Enter");
        self.has_posted |= target.posts && inputs.iter().any(is_enter);
        let before = self.begin();
        let is_same_chord =
            |a: &Input, b: &Input| !matches!((a, b), (Input::KeyUp(_), Input::KeyDown(_)));
        let mut tabbed = false;
        for (nth, chord) in inputs.chunk_by(is_same_chord).enumerate() {
            let focus = match nth {
                0 => Some(target.clone()),
                _ => unless_interrupted(self.focused().await)?,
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
        self.has_posted |= target.posts;
        self.watch(&target.frame, None).await?;
        self.act(&target.frame, &press("Enter").collect::<Vec<_>>())
            .await
    }
}

#[cfg(test)]
mod tests {
    use super::holds;

    #[test]
    fn a_mask_may_dress_a_text_but_not_change_an_amount() {
        for (value, typed) in [
            ("555-1234", "5551234"),
            ("1,200.00", "1200"),
            ("12,5", "12.5"),
            ("01.02.2031", "01022031"),
        ] {
            assert!(holds(value, typed), "{value} for {typed}");
        }
        for (value, typed) in [
            ("8.40", "840"),
            ("125", "12.5"),
            ("5", "-5"),
            ("1,840", "840"),
            ("", "x"),
        ] {
            assert!(!holds(value, typed), "{value} for {typed}");
        }
    }
}
