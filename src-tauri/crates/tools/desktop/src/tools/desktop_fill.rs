use std::time::Duration;

use deskhand_tool::{counted, shortened};

use super::prelude::*;
use crate::{
    action::{Action, out_of_view},
    backend::{self, Button, Control, Window},
    keys::{Key, PRIMARY, typable},
    memory::Known,
    reading::Reading,
    target::{Aim, Spot, no_target},
};

/// Sets several fields of one window, and reads each back.
#[derive(Deserialize, JsonSchema, Arguments)]
pub struct Args {
    fields: Vec<Field>,
}

#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(r#ref = Target, value = Content)]
struct Field {
    r#ref: Text,
    /// Text, a number, an option's name, or true or false.
    value: Text,
}

enum Setting {
    Text(String),
    Checked(bool),
    Number(f64),
    Option(String),
}

pub struct DesktopFill {
    window: Window,
    fields: Vec<(Known, Setting)>,
}

impl Step for DesktopFill {
    const NAME: &'static str = "desktop_fill";
    const ROLE: Role = Role::Operates(Gesture::Fill);
    const ICON: Icon = Icon::Window;
    const TITLES: &[&str] = &["Fill in {fields}", "Fill in a form"];
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let recall = |written: &str| {
            let reference = target(Some(written), (None, None))?.reference;
            stage.memory().recall(reference.ok_or_else(no_target)?)
        };
        // Before anything can fail, since the arguments are stored all the same.
        for Field { r#ref, value } in &args.fields {
            let known = recall(r#ref);
            if known.is_ok_and(|known| known.control.has("password")) {
                stage.secrets.add_secret(value);
            }
        }
        let first = args.fields.first().ok_or_else(|| {
            ToolError::invalid(
                "Give at least one field, as {\"ref\": \"e3\", \"value\": \"text\"}.",
            )
        })?;
        let window = stage.spot_of(recall(&first.r#ref)?.reference)?.window;
        let mut description = stage.describe(
            format!(
                "Fill in {} in {}",
                counted(args.fields.len(), "field"),
                window.app.name
            ),
            &window,
            None,
        );
        let mut fields = Vec::new();
        for Field { r#ref, value } in &args.fields {
            let known = recall(r#ref)?;
            if known.window != window.id {
                return Err(ToolError::invalid(
                    "The fields are in different windows. Call desktop_fill once for each.",
                ));
            }
            description = description.text(format!("Set {} to", known.label()), &**value);
            let setting = setting(&known, value)?;
            fields.push((known, setting));
        }
        if window.runs_commands() {
            let values: Vec<&str> = args.fields.iter().map(|field| &*field.value).collect();
            description = stage.as_command(description, &window, &values.join("\n"), false);
        }
        Ok((description, Self { window, fields }))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let mut action = Action::start(stage, &self.window, stop)?;
        for (planned, _) in &self.fields {
            action.aim_at_ref(Some(planned.reference));
        }
        for (done, (planned, setting)) in self.fields.iter().enumerate() {
            set(&mut action, planned, setting).map_err(|mut error| {
                error.message += &format!(" {done} of {} fields had been set.", self.fields.len());
                error
            })?;
        }
        let did = format!(
            "Filled in {} in {}",
            counted(self.fields.len(), "field"),
            self.window.app.name
        );
        let (mut output, after) = action.finish(did)?;
        let (after, mut read_back) = (after.unwrap_or_default(), Vec::new());
        output.text += "\nRead back:";
        for (planned, setting) in &self.fields {
            let (holds, right) = after
                .find(planned.reference)
                .map_or(("gone".into(), false), |now| {
                    compare(&now.control, setting, &after)
                });
            output.text += &format!(
                "\ne{} {}: {holds}{}",
                planned.reference,
                planned.label(),
                if right { "" } else { ", NOT what was asked" }
            );
            output.failed |= !right;
            read_back.push(json!({ "ref": format!("e{}", planned.reference), "ok": right }));
        }
        output.data["fields"] = read_back.into();
        Ok(output)
    }
}

fn setting(known: &Known, value: &str) -> Result<Setting> {
    let refused = |why: &str| {
        ToolError::invalid(format!("e{} is {}, {why}.", known.reference, known.label()))
    };
    match known.control.role {
        "textbox" if known.control.has("readonly") => Err(refused("which is read-only")),
        "textbox" if !known.control.has("multiline") && value.contains(['\n', '\r', '\t']) => {
            Err(refused("which holds one line without tabs"))
        }
        "textbox" => typable(value).map(Setting::Text),
        "checkbox" | "radio" | "switch" | "togglebutton" => {
            match value.trim().to_lowercase().as_str() {
                "true" | "on" | "yes" | "checked" | "1" => Ok(Setting::Checked(true)),
                "false" | "off" | "no" | "unchecked" | "0" => Ok(Setting::Checked(false)),
                _ => Err(refused("which takes true or false")),
            }
        }
        "slider" | "spinbutton" => {
            let number = value
                .trim()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite());
            number
                .map(Setting::Number)
                .ok_or_else(|| refused("which takes a number"))
        }
        "combobox" => Ok(Setting::Option(value.trim().to_owned())),
        _ => Err(refused("which is no field. Use mouse_click or type")),
    }
}

fn set(action: &mut Action, planned: &Known, setting: &Setting) -> Result<()> {
    let spot = |known: &Known, window: &Window| Spot {
        window: window.clone(),
        aim: Aim::Control(Box::new(known.clone())),
    };
    let field = spot(planned, &action.window);
    let now = action
        .control(planned)?
        .ok_or_else(|| out_of_view(&field))?;
    match setting {
        Setting::Text(text) => {
            action.focus_on(&field, &now)?;
            action
                .drive
                .chord(&[PRIMARY, Key::a], Duration::ZERO, &action.window)?;
            match text.is_empty() {
                true => action
                    .drive
                    .chord(&[Key::BackSpace], Duration::ZERO, &action.window)?,
                false => action
                    .drive
                    .type_text(text, Duration::ZERO, &action.window)?,
            }
        }
        Setting::Checked(wanted) if now.control.has("checked") == *wanted => return Ok(()),
        Setting::Checked(_) => action.click(&field, Button::Left, 1)?,
        Setting::Number(number) => drop(action.drive.act(
            &now.control,
            backend::Action::SetNumber(*number),
            &action.window,
        )?),
        Setting::Option(name) => {
            action.click(&field, Button::Left, 1)?;
            let opened = action.look_again()?;
            let options = || {
                opened
                    .iter()
                    .filter(|known| matches!(known.control.role, "menuitem" | "listitem" | "cell"))
            };
            let Some(option) =
                options().find(|known| known.control.name.to_lowercase() == name.to_lowercase())
            else {
                let names: Vec<&str> = options().map(|known| known.control.name.as_str()).collect();
                action
                    .drive
                    .chord(&[Key::Escape], Duration::ZERO, &action.window)?;
                return Err(ToolError::not_found(format!(
                    "e{} shows no option “{}”. It shows: {}.",
                    planned.reference,
                    shortened(name, 60),
                    shortened(&names.join(", "), 1000)
                )));
            };
            action.click(&spot(option, &action.window), Button::Left, 1)?;
        }
    }
    // One field can enable, move or fill in the next.
    action.look_again().map(drop)
}

/// What the field holds, and whether that is what was asked.
fn compare(now: &Control, setting: &Setting, after: &Reading) -> (String, bool) {
    let value = now.value.as_deref().unwrap_or_default();
    match setting {
        Setting::Text(_) if now.has("password") => ("hidden".into(), true),
        Setting::Text(text) => {
            // Of a long text only the end is shown.
            let end = value.split_once(" characters …]").map(|(_, end)| end);
            (
                format!("{:?}", shortened(value, 200)),
                value == text || end.is_some_and(|end| text.ends_with(end)),
            )
        }
        Setting::Checked(wanted) => (
            now.has("checked").to_string(),
            now.has("checked") == *wanted,
        ),
        Setting::Number(wanted) => (
            value.into(),
            value
                .parse()
                .is_ok_and(|held: f64| (held - wanted).abs() <= 1e-6 * wanted.abs().max(1.0)),
        ),
        Setting::Option(name) => {
            let reference = after
                .controls
                .iter()
                .find(|known| known.control.key == now.key)
                .map(|known| known.reference);
            let part = reference
                .and_then(|reference| after.outline.subtree(reference))
                .unwrap_or_default();
            let says = |text: &str| text.to_lowercase() == name.to_lowercase();
            let chosen = part
                .nodes()
                .any(|node| says(&node.name) || node.value.as_deref().is_some_and(says));
            (
                format!("{:?}", if chosen { name } else { &now.name }),
                chosen,
            )
        }
    }
}
