//! What an action changed, or that nothing did.

use deskhand_tool::Output;
use image::RgbaImage;
use serde_json::json;

use crate::{
    Result,
    backend::{Kind, Window},
    geometry::Rect,
    pictures::difference,
    reading::Reading,
    stage::Stage,
    target::titled,
};

/// Room for the changed lines of an outline.
const CHANGES_BYTES: usize = 6000;

pub struct Scene {
    pub windows: Vec<Window>,
    /// Of the target's content.
    pub pixels: Option<RgbaImage>,
    /// Nothing if the app did not answer.
    pub reading: Option<Reading>,
}

pub fn changes(
    stage: &Stage,
    did: String,
    target: &Window,
    before: &Scene,
    after: &Scene,
) -> Result<Output> {
    let mut lines = of_windows(target, &before.windows, &after.windows);
    let outline = before
        .reading
        .as_ref()
        .zip(after.reading.as_ref())
        .map(|(old, new)| new.outline.changes_since(&old.outline));
    let outline = outline.filter(|diff| !diff.is_empty());
    let pixels = before.pixels.as_ref().zip(after.pixels.as_ref());
    if let Some(diff) = outline {
        lines.push(
            diff.text(CHANGES_BYTES.min(stage.room * 2 / 3), "desktop_snapshot")
                .trim_end()
                .to_owned(),
        );
    } else if let (true, Some((old, new))) = (lines.is_empty(), pixels)
        && let Some(changed) = difference(old, new)
    {
        let area = target
            .content
            .intersection(stage.whole()?)
            .unwrap_or(target.content);
        let Rect {
            x,
            y,
            width,
            height,
        } = stage
            .frame()?
            .in_picture(changed.projected(Rect::of(new.dimensions()), area));
        lines.push(format!(
            "Only pixels changed, in {width}×{height} at {x}, {y}. Take a screenshot to see them."
        ));
    }
    let changed = !lines.is_empty();
    if before.reading.is_none() {
        lines.push(format!(
            "{} does not answer, so it may not have seen this yet.",
            target.app.name
        ));
    } else if !changed && !stage.screen().knows_places() {
        lines.push(
            "Nothing changed in the outline or among the windows. Only a screenshot can tell more."
                .into(),
        );
    } else if !changed {
        lines.push("Nothing changed.".into());
    }
    let data = json!({ "app": target.app.name, "window": target.id, "changed": changed });
    let text = format!("{did}.\n{}", lines.join("\n"));
    Ok(Output::new(
        if changed {
            did
        } else {
            format!("{did}; nothing changed")
        },
        text,
    )
    .data(data))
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
    }
    lines
}
