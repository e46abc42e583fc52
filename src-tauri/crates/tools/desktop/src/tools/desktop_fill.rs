use std::{collections::HashSet, time::Duration};

use deskhand_tool::{ErrorKind, counted, shortened};

use super::{prelude::*, type_text::hide_if_named_a_password};
use crate::{
    action::{Action, out_of_view},
    backend::{self, Button, Window},
    keys::{Key, PRIMARY, typable},
    memory::Known,
    reading::Reading,
    sheet,
    target::{Spot, no_target},
    verbatim,
};

/// Of a drop-down's list.
const MOST_PAGES: usize = 40;

/// Sets fields, check boxes and toggles of one window, and reads each back.
#[derive(Deserialize, JsonSchema, Arguments)]
pub struct Args {
    fields: Vec<Field>,
}

#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(r#ref = Target, on = Plain, value = Content)]
struct Field {
    r#ref: Option<Text>,
    on: Option<On>,
    /// Text, a number, an option's name, or true or false.
    value: Text,
}

enum Setting {
    Text(String),
    Cell(String),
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
        let aim = |field: &Field| target(field.r#ref.as_deref(), field.on.as_ref(), (None, None));
        // Before anything can fail, since the arguments are stored all the same.
        for field in &args.fields {
            hide_if_named_a_password(field.on.as_ref(), &field.value, stage);
            let reference = aim(field).ok().and_then(|it| it.reference);
            let known = reference.and_then(|it| stage.memory().recall(it).ok());
            if known.is_some_and(|known| known.control.has("password")) {
                stage.secrets.add_secret(&field.value);
            }
        }
        let mut spots = Vec::new();
        for field in &args.fields {
            let spot = stage.spot(aim(field)?, Use::Fill)?.ok_or_else(no_target)?;
            if spot.known().is_some_and(|it| it.control.has("password")) {
                stage.secrets.add_secret(&field.value);
            }
            spots.push(spot);
        }
        let window = spots.first().map(|it| it.window.clone()).ok_or_else(|| {
            ToolError::invalid(
                "Give at least one field, as {\"ref\": \"e3\", \"value\": \"text\"}.",
            )
        })?;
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
        for (Field { value, .. }, spot) in args.fields.iter().zip(&spots) {
            let known = spot.known().cloned().ok_or_else(no_target)?;
            if known.window != window.id {
                return Err(ToolError::invalid(
                    "The fields are in different windows. Call desktop_fill once for each.",
                ));
            }
            description = description.text(format!("Set {} to", known.label()), &**value);
            let setting = setting(&known, value, &window)?;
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
        let mut seen = Vec::new();
        for (done, (planned, setting)) in self.fields.iter().enumerate() {
            let verdict = set(&mut action, planned, setting).map_err(|mut error| {
                error.message += &format!(" {done} of {} fields had been set.", self.fields.len());
                error
            })?;
            seen.push(verdict);
        }
        let did = format!(
            "Filled in {} in {}",
            counted(self.fields.len(), "field"),
            self.window.app.name
        );
        let (mut output, after) = action.finish(did)?;
        let (after, mut read_back) = (after.unwrap_or_default(), Vec::new());
        output.text += "\nRead back:";
        for ((planned, setting), seen) in self.fields.iter().zip(seen) {
            let now = || Some(compare(after.find(planned.reference)?, setting, &after));
            let (holds, right) = seen.or_else(now).unwrap_or(("gone".into(), false));
            output.text += &format!(
                "\ne{} {}: {holds}{}",
                planned.reference,
                planned.label(),
                if right { "" } else { ", NOT what was asked" }
            );
            let is_typed = matches!(setting, Setting::Text(_));
            if is_typed
                && is_in_a_toolbar(planned, &after)
                && !applies_at_return(planned, &self.window, &after)
            {
                output.text += ". In a toolbar, an app may act on it only at Return";
            } else if !right && matches!(setting, Setting::Cell(_)) {
                output.text += &format!(". {}", verbatim::REMEDY);
            }
            output.failed |= !right;
            read_back.push(json!({ "ref": format!("e{}", planned.reference), "ok": right }));
        }
        output.data["fields"] = read_back.into();
        Ok(output)
    }
}

fn setting(known: &Known, value: &str, window: &Window) -> Result<Setting> {
    let refused = |why: &str| {
        ToolError::invalid(format!("e{} is {}, {why}.", known.reference, known.label()))
    };
    // LibreOffice's toggles that also have a menu, such as Underline, pass for buttons.
    let role = match known.control.role {
        "button" if window.app.name == "libreoffice" => "togglebutton",
        role => role,
    };
    match role {
        "cell" if known.control.in_sheet => {
            match known.control.name.contains(':') || value.contains(['\n', '\r', '\t']) {
                true => Err(refused(
                    "and a field is one line in one cell. For more, type with tabs and newlines",
                )),
                false => typable(value).map(Setting::Cell),
            }
        }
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

/// What a field holds, and whether that is what was asked.
type Verdict = (String, bool);

fn holders(field: &Known, reading: &Reading) -> Vec<String> {
    let at = reading.outline.position(field.reference);
    let holders = at.into_iter().flat_map(|at| reading.outline.ancestors(at));
    holders.map(|it| it.node.role.clone()).collect()
}

fn is_in_a_toolbar(field: &Known, reading: &Reading) -> bool {
    holders(field, reading).iter().any(|it| it == "toolbar")
}

/// A toolbar's box for a font or a zoom forgets what was only typed. In an address bar or a search
/// field, Return would do more than was asked.
fn applies_at_return(field: &Known, window: &Window, reading: &Reading) -> bool {
    let is_a_choice = holders(field, reading)
        .last()
        .is_some_and(|it| it == "combobox");
    is_in_a_toolbar(field, reading) && (is_a_choice || window.app.name == "libreoffice")
}

/// The field of a combo box that can be typed into.
fn field_in(combo: &Known, reading: &Reading) -> Option<Known> {
    let inside = reading.outline.subtree(combo.reference)?;
    let field = inside
        .nodes()
        .find(|it| it.role == "textbox" && !it.has("readonly"))?;
    reading.find(field.reference?).cloned()
}

fn set_cell(action: &mut Action, cell: &Known, text: &str) -> Result<Verdict> {
    action.select_cell(cell)?;
    match text.is_empty() {
        true => action.press(&[Key::Delete])?,
        false => action.enter(text)?,
    }
    action.look_again()?;
    let now = action
        .control(cell)?
        .map(|it| it.control)
        .unwrap_or_default();
    let value = now.value.as_deref().unwrap_or_default();
    Ok((
        format!("{:?}", shortened(value, 200)),
        sheet::holds(&now, text),
    ))
}

/// With a verdict where the outline will not show one afterwards.
fn set(action: &mut Action, planned: &Known, setting: &Setting) -> Result<Option<Verdict>> {
    if let Setting::Cell(text) = setting {
        return set_cell(action, planned, text).map(Some);
    }
    let field = Spot::of(planned, &action.window);
    let now = action
        .control(planned)?
        .ok_or_else(|| out_of_view(&field))?;
    match setting {
        Setting::Text(text) | Setting::Cell(text) => {
            let set = backend::Action::SetText(text);
            let is_entered =
                (action.reading()).is_some_and(|it| applies_at_return(planned, &action.window, it));
            match action.focus_on(&field, &now) {
                Ok(()) if is_entered && !text.is_empty() => {
                    action.press(&[PRIMARY, Key::a])?;
                    action.enter(text)?;
                }
                Ok(()) => type_over(action, text)?,
                Err(error)
                    if error.kind == ErrorKind::Failed
                        && action.drive.act(&now.control, set, &action.window)? => {}
                Err(error) => return Err(error),
            }
        }
        Setting::Checked(wanted) => {
            // One that is mixed may take two clicks.
            let mut now = now;
            for _ in 0..1 + usize::from(now.control.has("mixed")) {
                if now.control.has("mixed") || now.control.has("checked") != *wanted {
                    action.click(&field, Button::Left, 1)?;
                    action.look_again()?;
                    now = action.control(planned)?.unwrap_or(now);
                }
            }
            return Ok(None);
        }
        Setting::Number(number) => drop(action.drive.act(
            &now.control,
            backend::Action::SetNumber(*number),
            &action.window,
        )?),
        Setting::Option(name) => {
            if let Some(inner) = action.reading().and_then(|it| field_in(planned, it)) {
                let typed = Setting::Text(typable(name)?);
                set(action, &inner, &typed)?;
                let now = action
                    .reading()
                    .and_then(|it| Some((it, it.find(inner.reference)?)));
                return Ok(now.map(|(reading, now)| compare(now, &typed, reading)));
            }
            action.bring_into_view(&field, &now)?;
            let is_seen = choose(action, &field, planned, name)?;
            return Ok(is_seen.then(|| (format!("{name:?}"), true)));
        }
    }
    // One field can enable, move or fill in the next.
    action.look_again().map(|_| None)
}

fn type_over(action: &mut Action, text: &str) -> Result<()> {
    action.press(&[PRIMARY, Key::a])?;
    match text.is_empty() {
        true => action.press(&[Key::BackSpace]),
        false => action.drive.type_text(text, Duration::ZERO, &action.window),
    }
}

/// The options of the list that a click on the field opens, as they are at each look.
struct List {
    closed: HashSet<u32>,
    field: u32,
}

impl List {
    fn options(&self, action: &Action) -> Vec<Known> {
        let Some(reading) = action.reading() else {
            return Vec::new();
        };
        let inside = reading.outline.subtree(self.field).unwrap_or_default();
        let is_option = |it: &&Known| {
            matches!(it.control.role, "menuitem" | "listitem" | "cell")
                && (!self.closed.contains(&it.reference) || inside.position(it.reference).is_some())
        };
        reading.controls.iter().filter(is_option).cloned().collect()
    }

    fn open(&self, action: &mut Action, field: &Spot) -> Result<Vec<Known>> {
        action.click(field, Button::Left, 1)?;
        action.look_again()?;
        Ok(self.options(action))
    }
}

/// True if it has seen that the field holds this, which the outline will not show.
fn choose(action: &mut Action, field: &Spot, planned: &Known, name: &str) -> Result<bool> {
    let is_it = |option: &Known| option.control.name.to_lowercase() == name.to_lowercase();
    let controls = action.reading().into_iter().flat_map(|it| &it.controls);
    let list = List {
        closed: controls.map(|it| it.reference).collect(),
        field: planned.reference,
    };
    let (mut options, mut names) = (list.open(action, field)?, Vec::new());
    // A long list shows only a part of itself.
    for turn in 0..MOST_PAGES {
        for option in &options {
            if !names.contains(&option.control.name) {
                names.push(option.control.name.clone());
            }
        }
        let is_whole = options.is_empty() || options.iter().any(|it| it.control.role == "menuitem");
        if options.iter().any(is_it) || is_whole {
            break;
        }
        action.press(&[if turn == 0 { Key::Home } else { Key::Page_Down }])?;
        action.look_again()?;
        let before = std::mem::replace(&mut options, list.options(action));
        if turn > 1
            && before
                .iter()
                .map(|it| &it.control)
                .eq(options.iter().map(|it| &it.control))
        {
            break;
        }
    }
    let Some(option) = options.iter().find(|it| is_it(it)) else {
        let shows = match names.is_empty() {
            true => {
                "Its list did not open, or is not in the outline: click it, and take a screenshot."
                    .into()
            }
            false => {
                action.press(&[Key::Escape])?;
                format!("It shows: {}.", shortened(&names.join(", "), 1000))
            }
        };
        return Err(ToolError::not_found(format!(
            "e{} shows no option “{}”. {shows}",
            planned.reference,
            shortened(name, 60),
        )));
    };
    action.click(&Spot::of(option, &action.window), Button::Left, 1)?;
    action.look_again()?;
    if action.window.app.name != "libreoffice" {
        return Ok(false);
    }
    // Its drop-downs tell what they hold only while they are open.
    let options = list.open(action, field)?;
    if !options.is_empty() {
        action.press(&[Key::Escape])?;
        action.look_again()?;
    }
    Ok(options
        .iter()
        .any(|it| is_it(it) && it.control.has("selected")))
}

/// `20 pt` for `20`, or `2.00 cm` for `2 cm`.
fn is_with_its_unit(held: &str, typed: &str) -> bool {
    fn split(text: &str) -> Option<(f64, &str)> {
        let figure =
            text.trim_end_matches(|it: char| it.is_alphabetic() || " \u{a0}%°\"″".contains(it));
        Some((figure.parse().ok()?, text[figure.len()..].trim()))
    }
    let both = split(held).zip(split(typed));
    both.is_some_and(|((held, unit), (typed, own))| {
        held == typed && !unit.is_empty() && (own.is_empty() || own == unit)
    })
}

fn compare(known: &Known, setting: &Setting, after: &Reading) -> Verdict {
    let now = &known.control;
    let value = now.value.as_deref().unwrap_or_default();
    match setting {
        Setting::Text(_) if now.has("password") => ("hidden".into(), true),
        Setting::Text(text) | Setting::Cell(text) => {
            // Of a long text only the end is shown.
            let end = value.split_once(" characters …]").map(|(_, end)| end);
            (
                format!("{:?}", shortened(value, 200)),
                value == text
                    || is_with_its_unit(value, text)
                    || end.is_some_and(|end| text.ends_with(end)),
            )
        }
        Setting::Checked(wanted) => (
            now.has("checked").to_string(),
            now.has("checked") == *wanted && !now.has("mixed"),
        ),
        Setting::Number(wanted) => (
            value.into(),
            value
                .parse()
                .is_ok_and(|held: f64| (held - wanted).abs() <= 1e-6 * wanted.abs().max(1.0)),
        ),
        Setting::Option(name) => {
            let part = after.outline.subtree(known.reference).unwrap_or_default();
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
