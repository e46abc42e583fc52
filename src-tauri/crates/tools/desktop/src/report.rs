//! What an action changed, or that nothing did.

use std::collections::HashSet;

use deskhand_outline::{Diff, Node};
use deskhand_tool::{Output, Sight};
use image::RgbaImage;
use serde_json::json;

use crate::{
    Result,
    action::main_of,
    app::App,
    backend::{Kind, Window},
    geometry::Rect,
    marks,
    pictures::difference,
    reading::{Pixels, Reading},
    stage::{Next, Stage, looking_at},
    target::titled,
};

/// Room for the changed lines of an outline.
const CHANGES_BYTES: usize = 6000;
/// A change of this size is told at once, whatever follows.
const SMALL_CHANGE: usize = 400;

pub struct Scene {
    pub windows: Vec<Window>,
    /// Of the target's content.
    pub pixels: Option<RgbaImage>,
    /// Nothing if the app did not answer.
    pub reading: Option<Reading>,
}

/// An app as the model last heard of it.
#[derive(Clone)]
pub struct Told {
    pub app: App,
    pub windows: Vec<Window>,
    pub reading: Reading,
    /// Actions have changed it since, and left it to a later one to say so.
    pub is_owed: bool,
}

impl Stage {
    /// The model has just been shown this.
    pub fn note_told(&self, app: &App, windows: &[Window], reading: &Reading) {
        self.note_work_in(app);
        self.memory().told = Some(Told {
            app: app.clone(),
            windows: windows.to_vec(),
            reading: reading.clone(),
            is_owed: false,
        });
    }

    fn told_of(&self, app: &App) -> Option<Told> {
        self.memory().told.clone().filter(|it| it.app.is_same(app))
    }

    /// What the app has come to show since the model last heard of it, which it now hears.
    pub fn untold(&self, target: &Window, windows: &[Window], now: &Reading) -> Vec<String> {
        let Some(told) = self.told_of(&target.app) else {
            return Vec::new();
        };
        let own = |all: &[Window]| -> Vec<Window> {
            let own = all
                .iter()
                .filter(|it| it.app.is_same(&target.app) && it.is_ordinary());
            let still = |it: &Window| Window {
                focused: false,
                ..it.clone()
            };
            own.map(still).collect()
        };
        let mut lines = of_windows(target, &own(&told.windows), &own(windows));
        lines.extend(closed_folder(&told.reading, now));
        lines.retain(|_| !told.is_owed);
        let mut diff = told.diff(now);
        // A window that is being read again has the focus back, which is no news.
        let wording = |node: &Node| {
            let mut node = node.clone();
            node.states.retain(|state| state != "focused");
            node
        };
        let old: HashSet<Node> = told.reading.outline.nodes().map(wording).collect();
        diff.new
            .retain(|unit| !unit.nodes().all(|node| old.contains(&wording(node))));
        lines.extend(self.in_words(&diff));
        self.note_told(&target.app, windows, now);
        lines
    }

    /// The same for the app that the chat works in, with its front window, if the call was approved
    /// for that app or a rule lets the chat look at it.
    pub fn news(&self, approved: &[String]) -> Option<(Vec<String>, Window, Reading)> {
        let (app, open) = (
            self.memory().worked_in.clone()?,
            self.screen().windows().ok()?,
        );
        let own = open
            .iter()
            .filter(|it| it.is_ordinary() && it.app.is_same(&app));
        let front = own.min_by_key(|it| !it.focused)?;
        (approved.contains(&app.name) || self.permissions.allows(&[looking_at(front)]))
            .then_some(())?;
        let now = self
            .read(main_of(front, &open), &open, Pixels::AsBefore)
            .ok()?;
        Some((self.untold(front, &open, &now), front.clone(), now))
    }

    fn in_words(&self, diff: &Diff) -> Option<String> {
        let text = diff.text(CHANGES_BYTES.min(self.room / 3), "desktop_snapshot");
        (!diff.is_empty()).then(|| text.trim_end().to_owned())
    }
}

impl Told {
    /// Without the windows that were open then and not looked at.
    fn diff(&self, now: &Reading) -> Diff {
        let unseen = |id: u64| {
            self.windows.iter().any(|it| it.id == id) && !self.reading.windows.contains(&id)
        };
        differences(&self.reading, now, |id| !unseen(id))
    }
}

/// Nothing else tells where a file dialog has put its file.
fn closed_folder(old: &Reading, new: &Reading) -> Option<String> {
    let mut closed = old.windows.iter().filter(|id| !new.windows.contains(id));
    let folder = closed.find_map(|id| old.folder(*id))?;
    Some(format!("It showed the folder {folder}."))
}

/// What merely closed is left out: a line says so of its window or its menu.
fn differences(old: &Reading, new: &Reading, counts: impl Fn(u64) -> bool) -> Diff {
    let kept = old.outline_of(|window, _| new.windows.contains(&window));
    let mut diff = new
        .outline_of(|window, _| counts(window))
        .changes_since(&kept);
    let floating = old.outline_of(|_, floats| floats);
    let mut closed: HashSet<&Node> = floating.nodes().collect();
    for at in (0..kept.lines.len()).filter(|at| kept.lines[*at].node.role == "menu") {
        closed.extend(kept.lines[kept.span(at)].iter().map(|line| &line.node));
    }
    let is_closed = |node: &Node| closed.contains(node) || node.role.starts_with("menuitem");
    diff.gone.retain(|unit| !unit.nodes().all(is_closed));
    // LibreOffice's changes with every move of the caret.
    for units in [&mut diff.new, &mut diff.gone] {
        units.retain(|unit| !unit.nodes().all(|node| node.role == "statusbar"));
    }
    diff
}

/// Also says whether only a picture could tell what happened. `changed` says that the tool has
/// seen a change that no longer shows.
pub fn changes(
    stage: &Stage,
    did: String,
    target: &Window,
    before: &Scene,
    after: &Scene,
    mut changed: bool,
) -> Result<(Output, bool)> {
    let owed = stage.told_of(&target.app).filter(|told| told.is_owed);
    let late = match (&owed, &before.reading) {
        (None, Some(reading)) => stage.untold(target, &before.windows, reading),
        _ => Vec::new(),
    };
    let mut lines = of_windows(target, &before.windows, &after.windows);
    changed |= !lines.is_empty();
    let mut tells_of_earlier_calls = false;
    let front = after
        .windows
        .iter()
        .find(|it| it.focused && it.app.is_same(&target.app));
    let front = front.map_or(target.id, |it| it.id);
    if let Some((old, new)) = before.reading.as_ref().zip(after.reading.as_ref()) {
        lines.extend(closed_folder(old, new));
        let own = differences(old, new, |_| true);
        let cursor = new
            .cursor(front)
            .filter(|now| Some(now) != old.cursor(front).as_ref());
        changed |= !own.is_empty() || cursor.is_some();
        let text = stage.in_words(&owed.as_ref().map_or(own, |told| told.diff(new)));
        if stage.next == Next::Report && text.as_ref().is_some_and(|it| it.len() > SMALL_CHANGE) {
            if owed.is_none() {
                stage.note_told(&target.app, &before.windows, old);
            }
            stage
                .memory()
                .told
                .iter_mut()
                .for_each(|it| it.is_owed = true);
            lines.extend(changed.then(|| "[Changes left out, as a call follows.]".into()));
        } else {
            stage.note_told(&target.app, &after.windows, new);
            tells_of_earlier_calls = text.is_some();
            lines.extend(text);
        }
        lines.extend(cursor);
    }
    let area = target
        .content
        .intersection(stage.whole()?)
        .unwrap_or(target.content);
    let pixels = before.pixels.as_ref().zip(after.pixels.as_ref());
    let drawn = pixels.filter(|_| !changed).and_then(|(old, new)| {
        let [mut old, mut new] = [old.clone(), new.clone()];
        let (picture, all) = (
            Rect::of(new.dimensions()),
            before.windows.iter().chain(&after.windows),
        );
        for tooltip in all.filter(|it| it.kind == Kind::Tooltip) {
            for pixels in [&mut old, &mut new] {
                marks::fill(
                    pixels,
                    tooltip.frame.projected(area, picture),
                    marks::TARGET,
                );
            }
        }
        Some(difference(&old, &new)?.projected(picture, area))
    });
    if let Some(part) = drawn {
        let Rect {
            x,
            y,
            width,
            height,
        } = stage.frame()?.in_picture(part);
        lines.push(match stage.shows_pictures() || (stage.sight != Sight::Blind && stage.next == Next::Report) {
            true => "Only pixels changed.".into(),
            false => format!("Only pixels changed, in {width}×{height} at {x}, {y}. Take a screenshot to see them."),
        });
        changed = true;
    }
    if before.reading.is_none() {
        lines.push(format!(
            "{} does not answer, so it may not have seen this yet.",
            target.app.name
        ));
    } else if !changed && tells_of_earlier_calls {
        lines.push("That came of the calls before. This one changed nothing more.".into());
    } else if !changed && !stage.screen().knows_places() {
        lines.push(
            "Nothing changed in the outline or among the windows. Only a screenshot can tell more."
                .into(),
        );
    } else if !changed {
        lines.push("Nothing changed.".into());
    }
    let tooltip = |scene: &Scene| scene.reading.as_ref()?.tooltip.clone();
    if let Some(words) =
        tooltip(after).filter(|it| !changed && Some(it) != tooltip(before).as_ref())
    {
        lines.push(format!("A tooltip says {words:?}."));
    }
    let data = json!({ "app": target.app.name, "window": target.id, "changed": changed });
    let mut text = format!("{did}.\n{}", lines.join("\n"));
    if !late.is_empty() {
        text = format!(
            "Since the last result, and before this action:\n{}\nThen: {text}",
            late.join("\n")
        );
    }
    let summary = if changed {
        did
    } else {
        format!("{did}; nothing changed")
    };
    let is_treeless = (after.reading.as_ref()).is_some_and(|it| it.treeless.contains(&front));
    Ok((
        Output::new(summary, text).data(data),
        drawn.is_some() || is_treeless,
    ))
}

/// Another app's titles are left out: the target's rule does not cover them.
pub fn of_windows(target: &Window, before: &[Window], after: &[Window]) -> Vec<String> {
    let ours = |window: &Window| window.app.is_same(&target.app);
    let name = |window: &Window| match ours(window) {
        true => format!("window {}, {}", window.id, titled(window)),
        false => format!("window {}, of {}", window.id, window.app.name),
    };
    let find = |all: &[Window], id: u64| all.iter().find(|window| window.id == id).cloned();
    let counts = |window: &&Window| window.is_ordinary() && !window.app.own;
    let mut lines = Vec::new();
    for window in before
        .iter()
        .filter(counts)
        .filter(|window| find(after, window.id).is_none())
    {
        lines.push(format!("Closed: {}.", name(window)));
    }
    for window in after.iter().filter(counts) {
        let Some(was) = find(before, window.id) else {
            let focus = if window.focused {
                ", which has the focus"
            } else {
                ""
            };
            lines.push(format!("Opened: {}{focus}.", name(window)));
            continue;
        };
        if window.focused && !was.focused {
            lines.push(format!("The focus is now in {}.", name(window)));
        } else if ours(window) && window.title != was.title {
            lines.push(format!("Retitled: {}.", name(window)));
        }
        if ours(window) && was.visible && !window.visible {
            lines.push(format!("Hidden: {}.", name(window)));
        } else if ours(window) && was.visible && window.frame != was.frame {
            lines.push(format!("Moved or resized: {}.", name(window)));
        }
    }
    let menus = |all: &[Window]| {
        all.iter()
            .filter(|window| window.kind == Kind::Popup && ours(window))
            .count()
    };
    if menus(after) > menus(before) {
        lines.push("A menu or pop-up opened.".into());
    } else if menus(after) < menus(before) && lines.is_empty() {
        lines.push("A menu or pop-up closed.".into());
    }
    lines
}
