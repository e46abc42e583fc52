use deskhand_tool::{counted, shortened};

use super::prelude::*;
use crate::{
    action::out_of_view,
    backend::{self, Button, Window},
    keys::typable,
    memory::Known,
    target::Spot,
};

/// Selects words in a field, by default the focused one, to format them or to type over them.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(text = Plain, r#ref = Target, on = Plain)]
pub struct Args {
    text: Text,
    r#ref: Option<Text>,
    on: Option<On>,
    /// Which, from 1, if they come more than once.
    occurrence: Option<usize>,
}

pub struct SelectText {
    text: String,
    occurrence: Option<usize>,
    spot: Option<Spot>,
    window: Window,
    what: String,
}

impl Step for SelectText {
    const NAME: &'static str = "select_text";
    const ROLE: Role = Role::Operates(Gesture::Fill);
    const ICON: Icon = Icon::Keyboard;
    const TITLES: &[&str] = &["Select “{text}” in {on}", "Select “{text}”"];
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let (text, occurrence) = (typable(&args.text)?, args.occurrence);
        if text.trim().is_empty() || occurrence == Some(0) {
            return Err(ToolError::invalid(
                "`text` must hold some words, and `occurrence` starts at 1.",
            ));
        }
        let spot = stage.spot(
            target(args.r#ref.as_deref(), args.on.as_ref(), (None, None))?,
            Use::Fill,
        )?;
        let (window, place) = stage.place_for_keys(spot.as_ref())?;
        let what = format!("{:?} in {place}", shortened(&text, 60));
        let description = stage.describe(
            format!("Select {what}"),
            &window,
            spot.as_ref().and_then(Spot::bounds),
        );
        Ok((
            description,
            Self {
                text,
                occurrence,
                spot,
                window,
                what,
            },
        ))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let mut action = Action::start(stage, &self.window, stop)?;
        action.aim_at_ref(
            self.spot
                .as_ref()
                .and_then(Spot::known)
                .map(|it| it.reference),
        );
        let (mut field, mut before) = self.find(&action)?;
        let spot = Spot::of(&field, &action.window);
        let controls = action.reading().map_or(&[][..], |it| &it.controls).iter();
        let focused: Vec<&str> = controls
            .filter(|it| it.control.has("focused"))
            .map(|it| it.control.role)
            .collect();
        if field.control.role != "paragraph" {
            action.focus_on(&spot, &field)?;
        } else if focused != ["paragraph"] {
            // A selection does not draw the keys into a document. A slide's text is then made anew.
            action.click(&spot, Button::Left, 1)?;
            action.look_again()?;
            (field, before) = self.find(&action)?;
        }
        let select = backend::Action::Select(&before, &self.text);
        action.drive.act(&field.control, select, &action.window)?;
        let (mut output, after) = action.finish(format!("Selected {}", self.what))?;
        let selected = after
            .map(|it| it.selected(self.window.id))
            .unwrap_or_default();
        // Of a long selection, only the start and the end are read.
        let is_right = selected == self.text
            || selected.rsplit_once('…').is_some_and(|(start, end)| {
                self.text.starts_with(start) && self.text.ends_with(end)
            });
        if !is_right {
            output.failed = true;
            output.summary = format!("Could not select {}", self.what);
            output.text = format!(
                "{}: the app has {:?} selected. Select with the keys or the mouse.",
                output.summary,
                shortened(&selected, 200)
            );
        }
        Ok(output)
    }
}

impl SelectText {
    /// A document has no field of its own, only paragraphs.
    fn fields(&self, action: &Action) -> Result<Vec<Known>> {
        let Some(reading) = action.reading() else {
            return Ok(Vec::new());
        };
        let mut all: Vec<&Known> = reading.controls.iter().collect();
        all.retain(|it| {
            it.window == self.window.id && matches!(it.control.role, "textbox" | "paragraph")
        });
        if let Some((spot, planned)) = self.spot.as_ref().and_then(|it| Some((it, it.known()?))) {
            action.control(planned)?.ok_or_else(|| out_of_view(spot))?;
            let inside = reading
                .outline
                .subtree(planned.reference)
                .unwrap_or_default();
            all.retain(|it| inside.position(it.reference).is_some());
        } else if let Some(focused) = reading
            .focused_field()
            .filter(|it| all.iter().any(|own| own.control.key == it.key))
        {
            all.retain(|it| it.control.key == focused.key);
        } else {
            all.retain(|it| {
                it.control.role == "paragraph"
                    || (it.control.has("multiline") && it.control.takes_text())
            });
        }
        Ok(all.into_iter().cloned().collect())
    }

    /// With all of its text that comes before the words.
    fn find(&self, action: &Action) -> Result<(Known, String)> {
        let (fields, stage) = (self.fields(action)?, action.stage);
        let mut texts = Vec::new();
        for field in &fields {
            texts.extend(
                stage
                    .backend
                    .controls
                    .text(&field.control)?
                    .map(|text| (field, text)),
            );
        }
        let found: Vec<(&Known, &str)> = (texts.iter())
            .flat_map(|(field, all)| {
                all.match_indices(&self.text)
                    .map(|(at, _)| (*field, &all[..at]))
            })
            .collect();
        let in_paragraphs = fields.iter().any(|it| it.control.role == "paragraph");
        let named = self.spot.as_ref().and_then(Spot::known);
        // Writer tells nothing of the text above its view, so no number could be the right one.
        let is_uncountable = in_paragraphs
            && named.is_none_or(|it| it.control.role != "paragraph")
            && action.reading().is_some_and(|it| {
                let own = it.outline_of(|window, _| window == self.window.id);
                own.nodes()
                    .any(|it| it.role == "document" && it.has("scrolled"))
            });
        let wanted = match self.occurrence {
            Some(nth) => (!is_uncountable).then_some(nth),
            None => (found.len() == 1).then_some(1),
        };
        if let Some((field, before)) = wanted.and_then(|nth| found.get(nth - 1)) {
            return Ok(((*field).clone(), (*before).to_owned()));
        }
        let words = shortened(&self.text, 60);
        let place = match in_paragraphs {
            true => "the paragraphs in view",
            false => "the field",
        };
        Err(ToolError::not_found(match found.len() {
            _ if texts.is_empty() => "No field there tells its text. Name one with `ref` or `on`, or select with the keys or the mouse.".into(),
            0 => format!("{words:?} is not in {place}, so nothing was selected. Case counts."),
            count => {
                let each = (1..).zip(found.iter().take(10)).map(|(nth, (field, before))| {
                    let start = before.ceil_char_boundary(before.len().saturating_sub(30));
                    let which = if is_uncountable { format!("e{}", field.reference) } else { nth.to_string() };
                    format!("\n{which}: after {:?}", &before[start..])
                });
                let advice = match is_uncountable {
                    true => "The text above them cannot be counted, so name the paragraph with `ref`; `occurrence` then counts within it",
                    false => "Say which with `occurrence`",
                };
                format!("{words:?} comes {} in {place}. {advice}:{}", counted(count, "time"), each.collect::<String>())
            }
        }))
    }
}
