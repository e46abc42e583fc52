use std::time::Duration;

use deskhand_tool::counted;

use super::prelude::*;
use crate::{
    action::{Action, out_of_view},
    backend::{Control, Window},
    keys::typable,
    memory::Known,
    reading::Reading,
    target::{Aim, Spot},
    verbatim,
};

/// Types at the caret, with Return for a newline and Tab for a tab. To replace a field's text, use
/// desktop_fill.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(text = Content, r#ref = Target, on = Plain)]
pub struct Args {
    text: Text,
    /// Focuses this first.
    r#ref: Option<Text>,
    on: Option<On>,
}

pub struct Type {
    text: String,
    window: Window,
    spot: Option<Spot>,
    what: String,
}

impl Step for Type {
    const NAME: &'static str = "type";
    const ROLE: Role = Role::Operates(Gesture::Type);
    const ICON: Icon = Icon::Keyboard;
    const TITLES: &[&str] = &["Type “{text}” into {on}", "Type “{text}”"];
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let text = typable(&args.text)?;
        if text.is_empty() {
            return Err(ToolError::invalid(
                "`text` is empty. To clear a field, call desktop_fill.",
            ));
        }
        hide_if_named_a_password(args.on.as_ref(), &text, stage);
        let spot = stage.spot(
            target(args.r#ref.as_deref(), args.on.as_ref(), (None, None))?,
            Use::Fill,
        )?;
        let (window, into) = stage.place_for_keys(spot.as_ref())?;
        hide_passwords(
            &text,
            spot.as_ref(),
            stage.memory().controls_in(window.id),
            stage,
        );
        let what = format!("{} into {into}", counted(text.chars().count(), "character"));
        let mut description = stage
            .describe(
                format!("Type {what}"),
                &window,
                spot.as_ref().and_then(Spot::bounds),
            )
            .text("Text", &text);
        if window.runs_commands() {
            description = stage.as_command(description, &window, &text, false);
        }
        Ok((
            description,
            Self {
                text,
                window,
                spot,
                what,
            },
        ))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let mut action = Action::start(stage, &self.window, stop)?;
        self.spot.iter().for_each(|spot| action.aim_at(spot));
        match self.spot.as_ref().and_then(|it| Some((it, it.known()?))) {
            Some((_, cell)) if cell.control.in_sheet => action.select_cell(cell)?,
            Some((spot, planned)) => {
                let now = action.control(planned)?.ok_or_else(|| out_of_view(spot))?;
                action.focus_on(spot, &now)?;
                if action.window.app.name == "libreoffice" && !now.control.has("focused") {
                    action.look_again()?;
                }
            }
            None => (action.reading()).map_or(Ok(()), |it| {
                verbatim::refuse_an_unseen_cell(it, action.window.id)
            })?,
        }
        // The focus may have moved since the look that the plan went by.
        let controls = action.reading().map_or(&[][..], |it| &it.controls);
        hide_passwords(&self.text, self.spot.as_ref(), controls.iter(), stage);
        // A calculator's keys press its buttons, which ignore a second press while they are down.
        let field = action.reading().and_then(Reading::focused_field);
        let in_document =
            (action.reading()).is_some_and(|it| verbatim::is_in_a_document(it, action.window.id));
        let to_buttons = self.spot.is_none()
            && field.is_none_or(|field| field.has("readonly"))
            && self.text.len() <= 40;
        let entered = match &self.spot {
            Some(spot) => spot.known().map(|it| &it.control),
            None => field,
        };
        let entered = entered.filter(|it| it.role == "textbox").cloned();
        let repeat_gap = Duration::from_millis(if to_buttons { 300 } else { 0 });
        let mut corrected = None;
        match in_document {
            true => corrected = verbatim::type_text(&mut action, &self.text)?,
            false => action
                .drive
                .type_text(&self.text, repeat_gap, &action.window)?,
        }
        let (mut output, after) = action.finish(format!("Typed {}", self.what))?;
        let is_lost = in_document && output.data["changed"] == false;
        if let Some(corrected) = corrected.filter(|_| !is_lost) {
            output.failed = true;
            output.text += &format!("\n{corrected}");
        } else if is_lost || after.is_some_and(|it| was_altered(&self.text, entered, &it)) {
            output.failed = output.data["changed"] == false;
            output.text += match output.failed {
                true => {
                    "\nNone of it arrived in the field: the app refused it, or the desktop drops input. If it happens in other apps too, ask the user to run `deskhand doctor`."
                }
                false => {
                    "\nThe field does not hold the text as it was typed: the app may have completed, indented or refused it."
                }
            };
        }
        Ok(output)
    }
}

/// Before the field is looked for, as the arguments are stored even if it is not found.
pub fn hide_if_named_a_password(on: Option<&On>, text: &str, stage: &Stage) {
    if on.is_some_and(|on| deskhand_redact::names_a_password(&on.to_string())) {
        stage
            .secrets
            .add_secret(text.trim_end_matches(['\n', '\t']));
    }
}

/// Nothing tells where a Tab or Return leads, so in a window that has a password field, whatever
/// follows one is hidden too.
fn hide_passwords<'a>(
    text: &str,
    spot: Option<&Spot>,
    controls: impl Iterator<Item = &'a Known> + Clone,
    stage: &Stage,
) {
    let mut passwords = controls.filter(|known| known.control.has("password"));
    let starts_in_one = match spot.map(|spot| &spot.aim) {
        Some(Aim::Control(known)) => known.control.has("password"),
        _ => passwords.clone().any(|known| known.control.has("focused")),
    };
    if starts_in_one || passwords.next().is_some() {
        let parts = text.split(['\t', '\n']).skip(usize::from(!starts_in_one));
        parts.for_each(|part| stage.secrets.add_secret(part));
    }
}

/// Only where the whole text must have gone to the field that has the focus now. `entered` is the
/// one that it began in, if it began in one.
fn was_altered(text: &str, entered: Option<Control>, after: &Reading) -> bool {
    let Some(field) = after.focused_field() else {
        return false;
    };
    let is_plain = !text.contains(['\n', '\t']);
    let stayed = entered.map_or(is_plain, |it| {
        it.key == field.key && (is_plain || field.has("multiline"))
    });
    let value = field.value.as_deref().unwrap_or_default();
    stayed
        && !field.has("password")
        && !field.has("readonly")
        && !value.contains(" characters …]")
        && !value.contains(text)
}
