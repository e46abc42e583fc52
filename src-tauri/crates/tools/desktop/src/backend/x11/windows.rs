//! Listing, finding and raising windows.

use std::collections::HashMap;

use x11rb::{
    CURRENT_TIME, NONE,
    protocol::{
        res::{ClientIdMask, ClientIdSpec, ConnectionExt as _},
        shape::{ConnectionExt as _, SK},
        xproto::{
            AtomEnum, ClientMessageEvent, ConfigureWindowAux, ConnectionExt as _, EventMask,
            InputFocus, MapState, StackMode, WindowClass,
        },
    },
};

use super::{X11, XResult};
use crate::{
    app::App,
    backend::{Kind, Window},
    geometry::{Point, Rect},
};

impl X11 {
    /// Topmost first, each with its top: the child of the root that holds it.
    pub(super) fn stack(&self) -> XResult<Vec<(u32, Window)>> {
        let tops = self
            .connection
            .query_tree(self.screen.root)?
            .reply()?
            .children;
        let (clients, focus, area) = (self.clients()?, self.focused_top()?, self.area()?);
        let asked = tops
            .iter()
            .map(|top| self.connection.get_window_attributes(*top));
        let asked: Vec<_> = asked.collect::<Result<_, _>>()?;
        let mut stack = Vec::new();
        for (top, attributes) in tops.into_iter().zip(asked).rev() {
            // Any window may close while we ask about it.
            let Ok(attributes) = attributes.reply() else {
                continue;
            };
            let client = clients.get(&top).copied();
            let shows = attributes.map_state == MapState::VIEWABLE
                && attributes.class == WindowClass::INPUT_OUTPUT;
            if client.is_none() && (!shows || self.lets_clicks_through(top)) {
                continue;
            }
            let Ok(mut window) = self.describe(top, client.unwrap_or(top)) else {
                continue;
            };
            let in_view = window
                .frame
                .intersection(area)
                .is_some_and(|part| part.width > 1);
            window.visible &= shows && in_view;
            window.focused = top == focus;
            if client.is_none() && attributes.override_redirect && window.kind != Kind::Tooltip {
                window.kind = Kind::Popup;
            }
            if client.is_some() || window.visible {
                stack.push((top, window));
            }
        }
        name_scripts(&mut stack);
        Ok(stack)
    }

    pub(super) fn hit(&self, point: Point) -> XResult<Option<Window>> {
        let root = self.screen.root;
        let (x, y) = (point.x.try_into()?, point.y.try_into()?);
        let top = self
            .connection
            .translate_coordinates(root, root, x, y)?
            .reply()?
            .child;
        if top == NONE {
            return Ok(None);
        }
        let listed = self.stack()?.into_iter().find(|(other, _)| *other == top);
        // An invisible window takes clicks too.
        let unlisted = || {
            Some(Window {
                kind: Kind::Popup,
                ..self.describe(top, top).ok()?
            })
        };
        Ok(listed.map(|(_, window)| window).or_else(unlisted))
    }

    /// The top that keys go to, or 0.
    pub(super) fn focused_top(&self) -> XResult<u32> {
        let focus = self.connection.get_input_focus()?.reply()?.focus;
        if focus == u32::from(InputFocus::POINTER_ROOT) || focus == self.screen.root {
            return Ok(self
                .connection
                .query_pointer(self.screen.root)?
                .reply()?
                .child);
        }
        Ok(self.top_of(focus).unwrap_or(NONE))
    }

    /// The windows that the window manager manages, by their tops.
    pub(super) fn clients(&self) -> XResult<HashMap<u32, u32>> {
        let clients = self
            .numbers(self.screen.root, self.atoms._NET_CLIENT_LIST)?
            .into_iter();
        Ok(clients
            .filter_map(|client| Some((self.top_of(client).ok()?, client)))
            .collect())
    }

    pub(super) fn raise(&self, window: u32) -> XResult<()> {
        if !self.clients()?.values().any(|client| *client == window) {
            let above = ConfigureWindowAux::new().stack_mode(StackMode::ABOVE);
            self.connection.configure_window(window, &above)?.check()?;
            return Ok(self
                .connection
                .set_input_focus(InputFocus::PARENT, window, CURRENT_TIME)?
                .check()?);
        }
        // Asked as a pager asks, which no window manager takes for focus stealing.
        let request = ClientMessageEvent::new(
            32,
            window,
            self.atoms._NET_ACTIVE_WINDOW,
            [2, CURRENT_TIME, 0, 0, 0],
        );
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self
            .connection
            .send_event(false, self.screen.root, mask, request)?
            .check()?)
    }

    fn top_of(&self, mut window: u32) -> XResult<u32> {
        loop {
            match self.connection.query_tree(window)?.reply()?.parent {
                parent if parent == self.screen.root || parent == NONE => return Ok(window),
                parent => window = parent,
            }
        }
    }

    fn lets_clicks_through(&self, window: u32) -> bool {
        let shape = self.connection.shape_get_rectangles(window, SK::INPUT).ok();
        shape
            .and_then(|cookie| cookie.reply().ok())
            .is_some_and(|shape| shape.rectangles.is_empty())
    }

    fn describe(&self, top: u32, client: u32) -> XResult<Window> {
        let x = &self.connection;
        let (outer, inner) = (x.get_geometry(top)?, x.get_geometry(client)?);
        let origin = x.translate_coordinates(client, self.screen.root, 0, 0)?;
        let attributes = x.get_window_attributes(client)?;
        let (outer, inner, origin) = (outer.reply()?, inner.reply()?, origin.reply()?);
        let border = 2 * i32::from(outer.border_width);
        let class =
            String::from_utf8_lossy(&self.property(client, AtomEnum::WM_CLASS)?).into_owned();
        let title = match self.property(client, self.atoms._NET_WM_NAME)? {
            utf8 if !utf8.is_empty() => String::from_utf8_lossy(&utf8).into_owned(),
            _ => self
                .property(client, AtomEnum::WM_NAME)?
                .into_iter()
                .map(char::from)
                .collect(),
        };
        Ok(Window {
            id: client.into(),
            title,
            app: App::of_process(
                self.process(client)?,
                class.split('\0').nth(1).unwrap_or_default(),
            ),
            kind: self.kind(client)?,
            frame: Rect::new(
                outer.x,
                outer.y,
                i32::from(outer.width) + border,
                i32::from(outer.height) + border,
            ),
            content: Rect::new(origin.dst_x, origin.dst_y, inner.width, inner.height),
            focused: false,
            visible: attributes.reply()?.map_state == MapState::VIEWABLE,
        })
    }

    /// The server's word counts before the window's own, which is wrong inside a container.
    fn process(&self, client: u32) -> XResult<u32> {
        let wanted = [ClientIdSpec {
            client,
            mask: ClientIdMask::LOCAL_CLIENT_PID,
        }];
        let known = self
            .connection
            .res_query_client_ids(&wanted)
            .ok()
            .and_then(|cookie| cookie.reply().ok());
        match known.and_then(|reply| reply.ids.first()?.value.first().copied()) {
            Some(pid) => Ok(pid),
            None => Ok(self
                .numbers(client, self.atoms._NET_WM_PID)?
                .first()
                .copied()
                .unwrap_or(0)),
        }
    }

    fn kind(&self, client: u32) -> XResult<Kind> {
        let atoms = &self.atoms;
        let types = self.numbers(client, atoms._NET_WM_WINDOW_TYPE)?;
        let is = |any_of: &[u32]| types.iter().any(|kind| any_of.contains(kind));
        Ok(
            if is(&[
                atoms._NET_WM_WINDOW_TYPE_DESKTOP,
                atoms._NET_WM_WINDOW_TYPE_DOCK,
            ]) {
                Kind::Shell
            } else if is(&[
                atoms._NET_WM_WINDOW_TYPE_SPLASH,
                atoms._NET_WM_WINDOW_TYPE_NOTIFICATION,
            ]) {
                Kind::Popup
            } else if is(&[atoms._NET_WM_WINDOW_TYPE_TOOLTIP]) {
                Kind::Tooltip
            } else if is(&[atoms._NET_WM_WINDOW_TYPE_DIALOG])
                || !self.numbers(client, AtomEnum::WM_TRANSIENT_FOR)?.is_empty()
            {
                Kind::Dialog
            } else {
                Kind::Main
            },
        )
    }
}

/// Tk gives each dialog a class of its own, and a drop-down none. All take the first window's.
fn name_scripts(stack: &mut [(u32, Window)]) {
    for at in 0..stack.len() {
        let app = &stack[at].1.app;
        let windows = stack.iter().map(|(_, window)| window);
        let family =
            windows.filter(|other| app.is_scripted && app.pid != 0 && other.app.pid == app.pid);
        if let Some(first) = family.min_by_key(|it| (it.kind != Kind::Main, !it.app.own, it.id)) {
            let (name, own) = (first.app.name.clone(), first.app.own);
            let app = &mut stack[at].1.app;
            (app.name, app.own) = (name, own || app.own);
        }
    }
}
