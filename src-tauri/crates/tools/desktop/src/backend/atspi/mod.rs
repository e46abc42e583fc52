//! The accessibility tree on Linux, read straight from the bus.
//!
//! The libraries for it ask one question at a time, visit what is hidden, and count a
//! spreadsheet's every cell. This keeps dozens of questions under way, about what shows.

mod calls;
mod collections;
mod direct;
mod gtk4;
mod listing;
mod naming;
mod office;
mod placing;
mod roles;
mod text;
mod walk;

use std::{collections::HashMap, io, sync::Mutex, time::Duration};

use calls::{Calls, Object, PROPERTIES, State, States, TEXT, VALUE};
use deskhand_tool::{ToolError, lock};
use direct::Direct;
use futures::{future::join_all, join};
use placing::Placing;
use walk::{Walk, Within};
use zbus::{
    Connection,
    blocking::connection::Builder,
    zvariant::{ObjectPath, Value},
};

use super::{Action, Control, Controls, Kind, Window};
use crate::{Address, Result, geometry::Rect, limits, poll};

const APPLICATION: &str = "org.a11y.atspi.Application";

const TOOLTIP: u32 = 64;

pub struct Atspi {
    address: Address,
    on_wayland: bool,
    connection: Mutex<Option<Connection>>,
    /// By bus name, and nothing for an app that has none. Kept, as apps never forget a connection.
    sockets: Mutex<HashMap<String, Option<Direct>>>,
}

/// A window, a dialog or a menu, as its app describes it.
struct Top {
    object: Object,
    role: &'static str,
    name: String,
    states: States,
    extents: Rect,
}

impl Top {
    fn floats(&self) -> bool {
        matches!(self.role, "menu" | "tooltip")
    }
}

impl Atspi {
    pub fn new(address: &Address, on_wayland: bool) -> Self {
        Self {
            address: address.clone(),
            on_wayland,
            connection: Mutex::default(),
            sockets: Mutex::default(),
        }
    }

    /// Nothing where there is no accessibility service, which leaves the pixels.
    fn connection(&self) -> Option<Connection> {
        let mut connection = lock(&self.connection);
        if connection.is_none() {
            *connection = self.connect().ok();
        }
        connection.clone()
    }

    fn connect(&self) -> zbus::Result<Connection> {
        let session = session_bus(&self.address)?;
        let (bus, path) = (Some("org.a11y.Bus"), "/org/a11y/bus");
        // Qt and the browsers build no tree until they are told that someone reads it.
        let enable = ("org.a11y.Status", "IsEnabled", Value::from(true));
        let _ = session.call_method(bus, path, Some(PROPERTIES), "Set", &enable);
        let address = match self.address.get("AT_SPI_BUS_ADDRESS") {
            Some(address) => address.to_owned(),
            None => session
                .call_method(bus, path, bus, "GetAddress", &())?
                .body()
                .deserialize()?,
        };
        let connection = Builder::address(address.as_str())?
            .method_timeout(limits::APP_SILENCE)
            .build()?;
        if self.on_wayland {
            // Unless someone listens for this, Chromium does not say that its new window is active.
            let (registry, path) = (Some("org.a11y.atspi.Registry"), "/org/a11y/atspi/registry");
            let wish = ("window:activate", Vec::<&str>::new(), "");
            let _ = connection.call_method(registry, path, registry, "RegisterEvent", &wish);
        }
        Ok(connection.into_inner())
    }

    fn ask<T: Default>(&self, app: &str, work: impl AsyncFnOnce(&Calls<'_>) -> T) -> Result<T> {
        let Some(connection) = self.connection() else {
            return Ok(T::default());
        };
        match Calls::run(&connection, limits::APP_SILENCE, work) {
            (answer, true) => Ok(answer),
            _ => {
                *lock(&self.connection) = None;
                Err(silent(app))
            }
        }
    }

    fn read_from(&self, app: &Object, window: &Window) -> Result<Vec<Control>> {
        let read = async |calls: &Calls<'_>| read_window(calls, app, window, self.on_wayland).await;
        let known = lock(&self.sockets).remove(&app.0);
        let mut socket = match known {
            Some(socket) => socket,
            None => Direct::connect(&self.ask(&window.app.name, async |calls| {
                let address = calls.call(app, APPLICATION, "GetApplicationBusAddress", &());
                address.await.unwrap_or_else(String::new)
            })?),
        };
        let direct = socket
            .as_mut()
            .map(|socket| Calls::run_direct(socket, &app.0, read));
        let controls = match direct {
            Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => {
                return Err(silent(&window.app.name));
            }
            direct => direct.and_then(|read| read.ok().flatten()),
        };
        lock(&self.sockets).insert(app.0.clone(), socket.filter(|_| controls.is_some()));
        controls.map_or_else(|| self.ask(&window.app.name, read), Ok)
    }
}

fn silent(app: &str) -> ToolError {
    ToolError::timed_out(format!(
        "{app} did not answer for {} s. It may be busy: wait and try again, or take a screenshot.",
        limits::APP_SILENCE.as_secs()
    ))
}

pub fn session_bus(address: &Address) -> zbus::Result<zbus::blocking::Connection> {
    let usual = || Some(format!("unix:path={}/bus", address.get("XDG_RUNTIME_DIR")?));
    let bus = address
        .get("DBUS_SESSION_BUS_ADDRESS")
        .map(str::to_owned)
        .or_else(usual);
    let bus = bus.ok_or_else(|| zbus::Error::Address("there is no session bus".into()))?;
    Builder::address(bus.as_str())?
        .method_timeout(limits::APP_SILENCE)
        .build()
}

impl Controls for Atspi {
    fn read(&self, window: &Window) -> Result<Vec<Control>> {
        let running = self.ask(&window.app.name, async |calls| apps(calls).await)?;
        lock(&self.sockets).retain(|name, _| running.iter().any(|(app, _)| app.0 == *name));
        for (app, pid) in running {
            if pid == window.app.process || speaks_for(pid, window.app.process) {
                let controls = self.read_from(&app, window)?;
                if !controls.is_empty() {
                    return Ok(controls);
                }
            }
        }
        Ok(Vec::new())
    }

    fn act(&self, control: &Control, action: Action) -> Result<bool> {
        let Some(object) = object(&control.handle) else {
            return Ok(false);
        };
        let done = self.ask("The app", async |calls| {
            perform(calls, &object, control, action).await == Some(true)
        })?;
        if !done || action != Action::Focus {
            return Ok(done);
        }
        let focused = || self.has_focus(control).then_some(());
        Ok(poll(Duration::from_secs(1), focused).is_some())
    }

    fn text(&self, control: &Control) -> Result<Option<String>> {
        self.ask("The app", async |calls| {
            let field = object(&control.handle).filter(|_| !control.has("password"))?;
            text::part(calls, &field, 0, -1).await
        })
    }

    fn has_focus(&self, control: &Control) -> bool {
        let asked = self.ask("The app", async |calls| {
            Some(
                calls
                    .states(&object(&control.handle)?)
                    .await
                    .has(State::Focused),
            )
        });
        matches!(asked, Ok(Some(true)))
    }

    fn check(&self) -> Result<()> {
        let registry = root_of("org.a11y.atspi.Registry");
        let apps = self.ask("The accessibility service", async |calls| {
            calls
                .call::<Vec<Object>>(&registry, calls::ACCESSIBLE, "GetChildren", &())
                .await
        })?;
        apps.map(drop).ok_or_else(|| {
            ToolError::unavailable(
                "There is no accessibility service, so apps have no outline. Install at-spi2-core, and log in again.",
            )
        })
    }
}

fn object(handle: &str) -> Option<Object> {
    let (name, path) = handle.split_once(' ')?;
    Some((name.to_owned(), path.try_into().ok()?))
}

fn root_of(name: &str) -> Object {
    let path = ObjectPath::from_static_str_unchecked("/org/a11y/atspi/accessible/root");
    (name.to_owned(), path.into())
}

async fn about(calls: &Calls<'_>, app: &Object, name: &str) -> String {
    let value = calls.property(app, APPLICATION, name).await;
    value.unwrap_or_default()
}

/// GTK 4 lists whatever actions a widget inherits, so its first may be anything.
async fn press(calls: &Calls<'_>, object: &Object, control: &Control) -> Option<bool> {
    const ACTION: &str = "org.a11y.atspi.Action";
    let first: Option<String> = calls.call(object, ACTION, "GetName", &0).await;
    if first.is_some_and(|name| !name.is_empty() && !name.contains('.'))
        && calls.call(object, ACTION, "DoAction", &0).await == Some(true)
    {
        return Some(true);
    }
    matches!(control.role, "listitem" | "tab").then_some(())?;
    let parent: Object = calls.property(object, calls::ACCESSIBLE, "Parent").await?;
    let index: i32 = calls
        .call(object, calls::ACCESSIBLE, "GetIndexInParent", &())
        .await?;
    calls
        .call(&parent, calls::SELECTION, "SelectChild", &index)
        .await
}

async fn perform(
    calls: &Calls<'_>,
    object: &Object,
    control: &Control,
    action: Action<'_>,
) -> Option<bool> {
    match action {
        Action::Press => {
            let states = calls.states(object).await;
            if states.has(State::Defunct) || !states.has(State::Sensitive) {
                return None;
            }
            let name = calls.name(object).await;
            let is_same = name.is_empty()
                || name == control.name
                || (name.contains('_') && name.ends_with(&control.name))
                || naming::as_shown(&name).replacen('_', "", 1)
                    == control.name.replacen('_', "", 1)
                || naming::is_a_type_name(&name, control.role);
            is_same.then_some(())?;
            press(calls, object, control).await
        }
        Action::Focus => {
            let focused = calls.call(object, calls::COMPONENT, "GrabFocus", &()).await;
            // GTK selects a field's text with the focus, and Qt does not.
            if focused == Some(true)
                && let Some(length) = calls.property::<i32>(object, TEXT, "CharacterCount").await
            {
                calls
                    .call::<bool>(object, TEXT, "SetCaretOffset", &length)
                    .await;
            }
            focused
        }
        Action::Insert(words) => text::insert(calls, object, words).await,
        Action::SetText(words) => {
            calls
                .call(object, text::EDITABLE, "SetTextContents", &words)
                .await
        }
        Action::Select(before, words) => text::select(calls, object, before, words).await,
        Action::SetNumber(number) => {
            calls
                .call::<()>(
                    object,
                    PROPERTIES,
                    "Set",
                    &(VALUE, "CurrentValue", Value::from(number)),
                )
                .await;
            calls
                .property::<f64>(object, VALUE, "CurrentValue")
                .await
                .map(|_| true)
        }
    }
}

/// Each app with its process. The bus knows that, so an app that hangs holds nobody up.
async fn apps(calls: &Calls<'_>) -> Vec<(Object, u32)> {
    let registry = root_of("org.a11y.atspi.Registry");
    let path = ObjectPath::from_static_str_unchecked("/org/freedesktop/DBus");
    let bus: Object = ("org.freedesktop.DBus".into(), path.into());
    let with_process = calls
        .children(&registry)
        .await
        .into_iter()
        .map(async |app| {
            let pid = calls
                .call(&bus, &bus.0, "GetConnectionUnixProcessID", &app.0)
                .await?;
            Some((app, pid))
        });
    join_all(with_process).await.into_iter().flatten().collect()
}

/// A Flatpak app reaches the bus through a proxy, which shares its control group and no other's.
fn speaks_for(proxy: u32, app: u32) -> bool {
    let group = |pid: u32| std::fs::read_to_string(format!("/proc/{pid}/cgroup")).ok();
    group(app).is_some_and(|own| own.contains("/app-flatpak-") && Some(own) == group(proxy))
}

async fn tops(calls: &Calls<'_>, app: &Object, within_window: bool) -> Vec<Top> {
    let tops = calls.children(app).await.into_iter().map(async |object| {
        let states = calls.states(&object).await;
        if !states.has(State::Showing) {
            return None;
        }
        let (role, name, extents) = join!(
            calls.role(&object),
            calls.name(&object),
            walk::extents(calls, &object, within_window)
        );
        // Menus and the lists of combo boxes float in windows without a frame.
        let role = if matches!(role, 33 | 41 | 69) {
            "menu"
        } else if role == TOOLTIP {
            "tooltip"
        } else {
            roles::role(role).0
        };
        Some(Top {
            object,
            role,
            name,
            states,
            extents: extents?,
        })
    });
    join_all(tops).await.into_iter().flatten().collect()
}

async fn read_window(
    calls: &Calls<'_>,
    app: &Object,
    window: &Window,
    on_wayland: bool,
) -> Vec<Control> {
    let (toolkit, version) = join!(
        about(calls, app, "ToolkitName"),
        about(calls, app, "Version")
    );
    let gtk4 = toolkit.eq_ignore_ascii_case("gtk") && version.starts_with('4');
    let (menus, framed): (Vec<Top>, Vec<Top>) = tops(calls, app, gtk4)
        .await
        .into_iter()
        .partition(Top::floats);
    let unlikeness = |top: &&Top| {
        let (seen, real) = (top.extents, window.frame);
        let distance =
            seen.x.abs_diff(real.x) + seen.y.abs_diff(real.y) + seen.width.abs_diff(real.width);
        (
            top.name != window.title.trim(),
            top.states.has(State::Active) != window.focused,
            distance,
        )
    };
    let candidates = if window.kind == Kind::Popup {
        &menus
    } else {
        &framed
    };
    let Some(top) = candidates.iter().min_by_key(unlikeness) else {
        return Vec::new();
    };
    let chromium = toolkit == "Chromium";
    if chromium {
        // Chromium and Electron build a page's tree only for a reader who asks such things.
        for object in [app, &top.object] {
            join!(calls.attributes(object), calls.relations(object));
        }
    }
    let at_origin = (top.extents.x, top.extents.y) == (0, 0);
    let libreoffice = window.app.name == "libreoffice";
    let walk = Walk {
        calls,
        placing: Placing::new(top.extents, window, !gtk4 && !at_origin && !on_wayland),
        gtk4,
        gtk3: toolkit.eq_ignore_ascii_case("gtk") && !gtk4 && !libreoffice,
        libreoffice,
        chromium,
        qt: toolkit == "Qt",
        seen: Default::default(),
        window: window.id,
        keys: Default::default(),
        defunct: Default::default(),
    };
    let within = Within {
        parent: "",
        view: None,
        depth: 0,
        in_document: false,
        in_sheet: false,
        drift: (0, 0),
    };
    let mut controls: Vec<Control> = walk
        .control(top.object.clone(), within)
        .await
        .into_iter()
        .collect();
    if let Some(root) = controls.first_mut().filter(|_| libreoffice) {
        walk.complete_formulas(root).await;
    }
    if window.focused {
        // After the window, as a menu that hangs from its menu bar has been read with that.
        for menu in menus {
            let items = walk.children(&menu.object, within).await;
            // Not every tooltip is marked as one.
            let is_text = |it: &Control| it.role.is_empty() && it.children.is_empty();
            match menu.role == "tooltip" || matches!(&items[..], [only] if is_text(only)) {
                true => controls.push(Control {
                    role: "tooltip",
                    name: naming::first_name(&items).unwrap_or(menu.name),
                    ..Control::default()
                }),
                false => controls.extend(items),
            }
        }
    }
    if on_wayland {
        for (index, control) in controls.iter_mut().enumerate() {
            unplace_menus(control, index > 0);
        }
    }
    controls
}

/// A menu that floats there knows only its own corner, so its items are pressed and not clicked.
fn unplace_menus(control: &mut Control, floats: bool) {
    if floats {
        control.bounds = None;
    }
    let opens = matches!(control.role, "menu" | "menuitem" | "combobox");
    for child in &mut control.children {
        unplace_menus(child, floats || (opens && child.role != "textbox"));
    }
}
