use std::time::Instant;

use deskhand_outline::{Node, pattern::matches};
use deskhand_tool::shortened;

use super::prelude::*;
use crate::{
    backend::{Button, Kind, Window},
    keys::Key,
    limits,
    reading::Reading,
    target::Spot,
};

const DEEPEST: usize = 8;

/// Chooses from a menu bar, a menu button or an open menu, unseen too. Gives what changed.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Plain, window = Plain, checked = Setting)]
pub struct Args {
    /// ["Format", "Spacing", "Double"]. One that ends at a submenu shows it.
    path: Vec<String>,
    /// Sets an item that has a tick, instead of flipping it.
    checked: Option<bool>,
    /// By default the focused one.
    window: Option<Text>,
}

pub struct Menu {
    path: Vec<String>,
    checked: Option<bool>,
    window: Window,
}

impl Step for Menu {
    const NAME: &'static str = "menu";
    const ROLE: Role = Role::Operates(Gesture::Click);
    const ICON: Icon = Icon::Pointer;
    const TITLES: &[&str] = &["Choose {path}"];
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let Args {
            path,
            checked,
            window,
        } = args;
        if !(1..=DEEPEST).contains(&path.len()) || path.iter().any(|it| bare(it).is_empty()) {
            return Err(ToolError::invalid(format!(
                "`path` is a list of 1 to {DEEPEST} names, such as [\"File\", \"Save\"]."
            )));
        }
        let window =
            window.map_or_else(|| stage.keyboard_window(), |it| stage.window_named(&it))?;
        let menu = Self {
            path,
            checked,
            window,
        };
        let mut description = stage.describe(format!("Choose {}", menu.what()), &menu.window, None);
        if menu.window.runs_commands() {
            description = stage.as_command(description, &menu.window, &menu.path.join(" › "), true);
        }
        Ok((description, menu))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let mut action = Action::start(stage, &self.window, stop)?;
        // A routine finds it by its path.
        action.aim_at_ref(None);
        let (item, depth) = (self.open(&mut action)?, self.path.len() - 1);
        let known = action
            .reading()
            .zip(item.reference)
            .and_then(|(now, it)| now.find(it));
        if self.checked.is_some()
            && !has_a_tick(&item)
            && known.is_some_and(|it| !it.control.tells_a_tick)
        {
            close(&mut action, depth)?;
            return Err(ToolError::invalid(format!(
                "The app does not tell whether “{}” is ticked, so it was not chosen. Look at its menu in a screenshot, and leave out `checked`.",
                item.name
            )));
        }
        if self.checked == Some(item.has("checked")) {
            close(&mut action, depth)?;
            return action.report(format!("Left {} as it was", self.what()));
        }
        choose(&mut action, &item, depth)?;
        let promises_a_dialog = item.name.ends_with(['.', '…']);
        if promises_a_dialog {
            action.await_dialog();
        }
        let mut ticked =
            has_a_tick(&item).then(|| !item.has("checked") || item.role == "menuitemradio");
        if self.checked.is_some() && !promises_a_dialog {
            // A tick shows only while its menu is open.
            action.look_again()?;
            ticked = self.open(&mut action).ok().map(|it| it.has("checked"));
            close(&mut action, depth)?;
        }
        action.has_changed = ticked.is_some_and(|it| it != item.has("checked"));
        let mut output = action.report(format!("Chose {}", self.what()))?;
        if let Some(ticked) = ticked {
            output.data["checked"] = ticked.into();
        }
        if self.checked.is_some() && ticked != self.checked {
            output.failed = true;
            output.text += "\nIt was chosen, but does NOT show the tick that was asked for.";
        }
        Ok(output)
    }
}

/// Gives its ref. `depth` is how many menus are open above it.
fn choose(action: &mut Action, item: &Node, depth: usize) -> Result<u32> {
    let found = action
        .reading()
        .zip(item.reference)
        .and_then(|(now, reference)| {
            let is_open = now.outline.subtree(reference)?.lines.len() > 1;
            Some((now.find(reference)?.clone(), is_open))
        });
    let Some((known, is_open)) = found else {
        close(action, depth)?;
        return Err(ToolError::failed(format!(
            "“{}” is disabled, so nothing was chosen.",
            item.name
        )));
    };
    // A click on the title of an open menu would close it.
    if !is_open {
        action.click(&Spot::of(&known, &action.window), Button::Left, 1)?;
    }
    Ok(known.reference)
}

impl Menu {
    /// Opens the menus that lead to the last item, and gives that.
    fn open(&self, action: &mut Action) -> Result<Node> {
        let mut item = self.find(action, &self.path[0], None)?;
        for (depth, name) in self.path[1..].iter().enumerate() {
            // It would be run, where a click was meant only to open it.
            if cfg!(target_os = "linux") && item.role != "menu" && depth > 0 && !item.has("submenu")
            {
                close(action, depth)?;
                return Err(ToolError::invalid(format!(
                    "“{}” has no submenu, so nothing was chosen.",
                    item.name
                )));
            }
            let before = action.reading().cloned().unwrap_or_default();
            let above = (choose(action, &item, depth)?, before);
            action.look_again()?;
            item = match self.find(action, name, Some(&above)) {
                Ok(item) => item,
                Err(error) => return close(action, depth + 1).and(Err(error)),
            };
        }
        Ok(item)
    }

    fn what(&self) -> String {
        let state = match self.checked {
            Some(true) => ", ticked,",
            Some(false) => ", not ticked,",
            None => "",
        };
        format!(
            "{}{state} in {}",
            shortened(&self.path.join(" › "), 200),
            self.window.app.name
        )
    }

    /// `above` is the item before it, with the window as it was before that was chosen.
    fn find(
        &self,
        action: &mut Action,
        name: &str,
        above: Option<&(u32, Reading)>,
    ) -> Result<Node> {
        let deadline = Instant::now() + limits::CONTROL_WAIT;
        loop {
            let now = action.reading().cloned().unwrap_or_default();
            let items = match above {
                Some((item, before)) => opened_by(*item, before, &now),
                None => self.first_level(&now, name),
            };
            let mut found: Vec<&Node> = items.iter().filter(|it| is_named(it, name)).collect();
            if found.len() > 1 {
                found.retain(|it| it.name == name);
                if found.len() != 1 {
                    return Err(ToolError::invalid(format!(
                        "Several items are named “{name:.60}”. Open their menu, and click one's ref."
                    )));
                }
            }
            if let [only] = found[..] {
                return Ok(only.clone());
            }
            if !items.is_empty() || above.is_none() || Instant::now() > deadline {
                let names: Vec<&str> = items.iter().map(|it| it.name.as_str()).collect();
                return Err(ToolError::not_found(match names.is_empty() {
                    true if now.treeless.contains(&self.window.id) => {
                        "This window has no outline, so its menus cannot be named. Use its keys, or click by a screenshot.".into()
                    }
                    true => format!(
                        "No menu with “{name:.60}” is in the outline of this window. Close any dialog, or use keys or a screenshot."
                    ),
                    false => format!(
                        "There is no “{name:.60}” in that menu. It has: {}.",
                        shortened(&names.join(", "), 2000)
                    ),
                }));
            }
            action.look_again()?;
        }
    }

    /// An open menu if it has the name, or else the menu bar, or else any button.
    fn first_level(&self, now: &Reading, name: &str) -> Vec<Node> {
        let outline = now.outline_of(|window, _| window == self.window.id);
        let among = |is_meant: &dyn Fn(&Node, Option<&str>) -> bool| -> Vec<Node> {
            let holder = |at: usize| outline.ancestors(at).last().map(|it| it.node.role.as_str());
            let nodes = outline.nodes().enumerate();
            let nodes =
                nodes.filter(|(at, node)| !node.name.is_empty() && is_meant(node, holder(*at)));
            nodes.map(|(_, node)| node.clone()).collect()
        };
        let bar = among(&|node, holder| is_item(node) && holder == Some("menubar"));
        let open = among(&|node, holder| is_item(node) && holder != Some("menubar"));
        let buttons = among(&|node, _| self.path.len() > 1 && node.role.ends_with("button"));
        let has_it = |all: &&Vec<Node>| all.iter().any(|it| is_named(it, name));
        let found = [&bar, &open, &buttons].into_iter().find(has_it);
        found
            .or([&open, &bar].into_iter().find(|it| !it.is_empty()))
            .cloned()
            .unwrap_or(buttons)
    }
}

/// Most toolkits put a menu's items inside its title, and some in a window of their own.
fn opened_by(item: u32, before: &Reading, now: &Reading) -> Vec<Node> {
    let inside = now.outline.subtree(item).unwrap_or_default();
    let mut items: Vec<Node> = inside
        .nodes()
        .skip(1)
        .filter(|it| is_item(it))
        .cloned()
        .collect();
    if items.is_empty() {
        let is_old = |node: &Node| {
            before
                .outline
                .nodes()
                .any(|it| (it.reference, &it.name) == (node.reference, &node.name))
        };
        items.extend(
            now.outline
                .nodes()
                .filter(|it| is_item(it) && !is_old(it))
                .cloned(),
        );
    }
    // Qt wraps them in a menu that has the title's name again.
    let title = inside.nodes().next().map(|it| &it.name);
    let is_wrapper = |it: &Node| it.role == "menu" && Some(&it.name) == title;
    items.retain(|it| !it.name.is_empty() && !is_wrapper(it));
    items
}

fn is_item(node: &Node) -> bool {
    node.role == "menu" || node.role.starts_with("menuitem")
}

/// Qt tells of a tick only while it is set.
fn has_a_tick(item: &Node) -> bool {
    matches!(item.role.as_str(), "menuitemcheckbox" | "menuitemradio") || item.has("checked")
}

/// Without the dots that promise a dialog, or the keys that do the same.
fn bare(name: &str) -> &str {
    let name = name.split('\t').next().unwrap_or_default();
    name.trim().trim_end_matches(['.', '…']).trim_end()
}

/// LibreOffice calls Undo by what it would undo, as in `Undo: Typing`.
fn is_named(item: &Node, name: &str) -> bool {
    let verb = item.name.split_once(": ").map(|(verb, _)| verb);
    matches(bare(name), bare(&item.name)) || verb.is_some_and(|it| matches(bare(name), it))
}

/// Escape is pressed only while a menu is open, as it would cancel a dialog too.
fn close(action: &mut Action, levels: usize) -> Result<()> {
    for _ in 0..levels {
        let (screen, app) = (action.stage.screen(), &action.window.app);
        let is_open = match screen.knows_places() {
            true => screen
                .windows()?
                .iter()
                .any(|it| it.kind == Kind::Popup && it.app.is_same(app)),
            false => action
                .reading()
                .is_some_and(|it| it.outline.nodes().any(|it| it.role.starts_with("menuitem"))),
        };
        if is_open {
            action.press(&[Key::Escape])?;
            action.look_again()?;
        }
    }
    Ok(())
}
