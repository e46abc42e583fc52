//! The windows as their apps describe them, for a desktop that does not list them itself.

use std::time::Duration;

use futures::future::join_all;

use super::{
    Atspi, apps,
    calls::{Calls, State},
    object, tops,
    walk::handle,
};
use crate::{
    app::App,
    backend::{Kind, Window, identity},
    geometry::Rect,
};

/// An app that hangs is left out, and must not hold up every look at the others for long.
const PATIENCE: Duration = Duration::from_secs(3);
/// Their windows are the desktop itself, or its questions to the user.
const SHELLS: [&str; 4] = ["gnome-shell", "plasmashell", "kwin", "xdg-desktop-portal"];

impl Atspi {
    /// Each with its handle, the focused one first. Deskhand's own are left out.
    pub fn windows(&self) -> Vec<(Window, String)> {
        let Some(connection) = self.connection() else {
            return Vec::new();
        };
        let (listed, _) = Calls::run(&connection, PATIENCE, async |calls| {
            let each = apps(calls).await.into_iter().map(async |(root, pid)| {
                let app = App::of_process(pid, &calls.name(&root).await);
                let left_out = app.own || SHELLS.iter().any(|shell| app.name.starts_with(shell));
                let tops = if left_out {
                    Vec::new()
                } else {
                    tops(calls, &root, true).await
                };
                // Chromium says that its pop-ups are frames, and that they show while they do not.
                let is_chromium = crate::process::is_chromium(pid);
                let framed = tops.into_iter().filter(|top| {
                    let is_a_phantom = top.name.is_empty() && !top.states.has(State::Active);
                    !(top.floats() || (is_chromium && is_a_phantom))
                });
                let window = |top: super::Top| {
                    let size = Rect::new(0, 0, top.extents.width, top.extents.height);
                    let window = Window {
                        id: identity(&top.object),
                        title: top.name,
                        app: app.clone(),
                        kind: if top.role == "window" {
                            Kind::Main
                        } else {
                            Kind::Dialog
                        },
                        frame: size,
                        content: size,
                        focused: top.states.has(State::Active),
                        visible: true,
                    };
                    (window, handle(&top.object))
                };
                framed.map(window).collect::<Vec<_>>()
            });
            join_all(each).await
        });
        let mut windows: Vec<(Window, String)> = listed.into_iter().flatten().collect();
        // If two say that they have the focus, one has yet to hear that it has not.
        if windows.iter().filter(|(window, _)| window.focused).count() > 1 {
            windows
                .iter_mut()
                .for_each(|(window, _)| window.focused = false);
        }
        windows.sort_by_key(|(window, _)| (!window.focused, window.kind == Kind::Main));
        windows
    }

    pub fn is_active(&self, handle: &str) -> bool {
        let asked = self.connection().zip(object(handle));
        asked.is_some_and(|(connection, window)| {
            let states = Calls::run(&connection, PATIENCE, async |calls| {
                calls.states(&window).await
            });
            states.0.has(State::Active)
        })
    }
}
