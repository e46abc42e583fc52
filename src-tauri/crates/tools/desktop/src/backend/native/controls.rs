//! The accessibility tree, through xa11y.

use std::collections::HashMap;

use deskhand_tool::lock;
use xa11y::{Element, Role, Toggled};

use super::{Native, rect};
use crate::{
    Result,
    backend::{Action, Control, Controls, Screen, Window},
    geometry::Rect,
    limits,
};

const DEEPEST: usize = 64;

impl Controls for Native {
    fn read(&self, window: &Window) -> Result<Vec<Control>> {
        let Some(top) = lock(&self.windows).get(&window.id).cloned() else {
            return Ok(Vec::new());
        };
        let mut elements = HashMap::new();
        let root = control(top, window.id.to_string(), window.frame, 0, &mut elements);
        lock(&self.controls).insert(window.id, elements);
        Ok(root.into_iter().collect())
    }

    fn act(&self, control: &Control, action: Action) -> Result<bool> {
        let element = lock(&self.controls)
            .values()
            .find_map(|elements| elements.get(&control.handle).cloned());
        let element = element.filter(|element| name(element) == control.name);
        Ok(element.is_some_and(|element| match action {
            Action::Press => element.press().is_ok(),
            Action::Focus => element.focus().is_ok(),
            Action::SetNumber(number) => element.set_numeric_value(number).is_ok(),
            Action::Insert(text) => element.type_text(text).is_ok(),
            Action::SetText(_) | Action::Select(..) => false,
        }))
    }

    fn check(&self) -> Result<()> {
        self.windows().map(drop)
    }
}

/// A control is known by its way down from the window.
fn control(
    element: Element,
    path: String,
    view: Rect,
    depth: usize,
    elements: &mut HashMap<String, Element>,
) -> Option<Control> {
    let (role, actionable) = role(element.role)?;
    let states = &element.states;
    if !states.visible || depth > DEEPEST || elements.len() >= limits::CONTROLS_IN_A_WINDOW {
        return None;
    }
    elements.insert(path.clone(), element.clone());
    let words = [
        ("checked", states.checked == Some(Toggled::On)),
        ("mixed", states.checked == Some(Toggled::Mixed)),
        ("selected", states.selected),
        ("expanded", states.expanded == Some(true)),
        ("disabled", !states.enabled),
        ("readonly", role == "textbox" && !states.editable),
        ("multiline", element.role == Role::TextArea),
        ("focused", states.focused),
    ];
    let children = element
        .children()
        .unwrap_or_default()
        .into_iter()
        .enumerate();
    let children = children.filter_map(|(index, child)| {
        control(child, format!("{path}/{index}"), view, depth + 1, elements)
    });
    let floats = role.starts_with("menu");
    Some(Control {
        children: children.collect(),
        key: path.clone(),
        handle: path,
        role,
        name: name(&element),
        value: element
            .value
            .as_ref()
            .filter(|value| actionable && !value.is_empty())
            .map(|value| value.chars().take(2000).collect()),
        states: words
            .into_iter()
            .filter_map(|(word, holds)| (holds && actionable).then_some(word))
            .collect(),
        actionable,
        bounds: element.bounds.map(rect).and_then(|own| {
            if floats {
                Some(own)
            } else {
                own.intersection(view)
            }
        }),
        ..Control::default()
    })
}

fn name(element: &Element) -> String {
    let text = element
        .value
        .as_ref()
        .filter(|_| element.role == Role::StaticText);
    let name = [element.name.as_ref(), text, element.description.as_ref()]
        .into_iter()
        .flatten()
        .find(|name| !name.trim().is_empty());
    name.map(|name| name.trim().to_owned()).unwrap_or_default()
}

/// With whether it can be acted on. Nothing for decoration.
fn role(role: Role) -> Option<(&'static str, bool)> {
    Some(match role {
        Role::ScrollBar | Role::ScrollThumb | Role::Separator | Role::Tooltip => return None,
        Role::Button => ("button", true),
        Role::CheckBox => ("checkbox", true),
        Role::RadioButton => ("radio", true),
        Role::Switch => ("switch", true),
        Role::TextField | Role::TextArea => ("textbox", true),
        Role::ComboBox => ("combobox", true),
        Role::SpinButton => ("spinbutton", true),
        Role::Slider => ("slider", true),
        Role::ListItem => ("listitem", true),
        Role::TreeItem => ("treeitem", true),
        Role::TableCell => ("cell", true),
        Role::MenuItem => ("menuitem", true),
        Role::Tab => ("tab", true),
        Role::Link => ("link", true),
        Role::StaticText => ("", false),
        Role::Window => ("window", false),
        Role::Dialog => ("dialog", false),
        Role::Alert => ("alert", false),
        Role::Menu => ("menu", false),
        Role::MenuBar => ("menubar", false),
        Role::Toolbar => ("toolbar", false),
        Role::TabGroup => ("tablist", false),
        Role::List => ("list", false),
        Role::Table => ("table", false),
        Role::TableRow => ("row", false),
        Role::Heading => ("heading", false),
        Role::Image => ("image", false),
        Role::Status => ("status", false),
        Role::ProgressBar => ("progressbar", false),
        _ => ("group", false),
    })
}
