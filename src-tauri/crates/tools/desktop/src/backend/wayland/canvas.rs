//! The doctor's test window, on any compositor.

use std::{io::Write, os::fd::AsFd};

use wayland_client::{
    Connection, Dispatch, QueueHandle, WEnum, delegate_noop,
    protocol::{
        wl_compositor::WlCompositor,
        wl_keyboard::{self, KeyState, WlKeyboard},
        wl_pointer::{self, ButtonState, WlPointer},
        wl_seat::{self, Capability, WlSeat},
        wl_shm::{Format, WlShm},
        wl_surface::WlSurface,
    },
};
use wayland_protocols::xdg::shell::client::{
    xdg_surface::{self, XdgSurface},
    xdg_toplevel::{self, XdgToplevel},
    xdg_wm_base::{self, XdgWmBase},
};

use super::{
    WResult,
    session::{Session, State, shared_file},
};
use crate::{
    Address, Result,
    backend::Doing,
    doctor::{self, Canvas, Heard},
    geometry::Point,
};

#[derive(Default)]
pub struct Events {
    heard: Heard,
    /// What the seat has. Only the test window listens to it.
    devices: Option<Capability>,
    size: (i32, i32),
    needs_paint: bool,
}

struct Sheet {
    session: Session,
    surface: WlSurface,
    seat: WlSeat,
    listening: Capability,
}

pub fn canvas(address: &Address) -> Result<Box<dyn Canvas>> {
    let opened = || -> WResult<Sheet> {
        let session = Session::open(address)?;
        let handle = session.queue.handle();
        let surface = session.bind::<WlCompositor>(1)?.create_surface(&handle, ());
        let role = session
            .bind::<XdgWmBase>(1)?
            .get_xdg_surface(&surface, &handle, ());
        let window = role.get_toplevel(&handle, ());
        window.set_title(doctor::TITLE.into());
        window.set_fullscreen(None);
        surface.commit();
        Ok(Sheet {
            seat: session.bind(1)?,
            session,
            surface,
            listening: Capability::empty(),
        })
    };
    Ok(Box::new(opened().doing("open the test window")?))
}

impl Sheet {
    fn keep_up(&mut self) -> WResult<()> {
        self.session.sync()?;
        let (handle, events) = (self.session.queue.handle(), &mut self.session.state.canvas);
        let devices = events.devices.unwrap_or(Capability::empty());
        let new = devices - std::mem::replace(&mut self.listening, devices);
        if new.contains(Capability::Pointer) {
            self.seat.get_pointer(&handle, ());
        }
        if new.contains(Capability::Keyboard) {
            self.seat.get_keyboard(&handle, ());
        }
        if std::mem::take(&mut events.needs_paint) {
            let (width, height) = (
                events.size.0.clamp(400, 16_384),
                events.size.1.clamp(300, 16_384),
            );
            let (mut file, bytes) = (shared_file()?, doctor::paint(width, height));
            file.write_all(&bytes)?;
            let memory = self.session.bind::<WlShm>(1)?;
            let pool = memory.create_pool(file.as_fd(), bytes.len().try_into()?, &handle, ());
            let buffer =
                pool.create_buffer(0, width, height, 4 * width, Format::Xrgb8888, &handle, ());
            self.surface.attach(Some(&buffer), 0, 0);
            self.surface.damage(0, 0, width, height);
            self.surface.commit();
        }
        self.session.sync()
    }
}

impl Canvas for Sheet {
    fn heard(&mut self) -> Result<Heard> {
        self.keep_up().doing("keep the test window open")?;
        Ok(self.session.state.canvas.heard)
    }
}

delegate_noop!(State: WlCompositor);
delegate_noop!(State: ignore WlSurface);

/// Handles the events of one kind of object, given it and what has been heard so far.
macro_rules! listen {
    ($kind:ty, |$object:pat_param, $events:pat_param| { $($arms:tt)* }) => {
        impl Dispatch<$kind, ()> for State {
            fn event(
                state: &mut Self,
                $object: &$kind,
                event: <$kind as wayland_client::Proxy>::Event,
                _: &(),
                _: &Connection,
                _: &QueueHandle<Self>,
            ) {
                let $events = &mut state.canvas;
                match event {
                    $($arms)*
                    _ => {}
                }
            }
        }
    };
}

listen!(XdgWmBase, |base, _| {
    xdg_wm_base::Event::Ping { serial } => base.pong(serial),
});
listen!(XdgToplevel, |_, events| {
    xdg_toplevel::Event::Configure { width, height, .. } => events.size = (width, height),
});
listen!(XdgSurface, |surface, events| {
    xdg_surface::Event::Configure { serial } => {
        surface.ack_configure(serial);
        events.needs_paint = true;
    }
});
listen!(WlSeat, |_, events| {
    wl_seat::Event::Capabilities { capabilities: WEnum::Value(all) } => events.devices = Some(all),
});
listen!(WlPointer, |_, events| {
    wl_pointer::Event::Enter { surface_x: x, surface_y: y, .. }
    | wl_pointer::Event::Motion { surface_x: x, surface_y: y, .. } => {
        events.heard.pointer = Some(Point { x: x as i32, y: y as i32 });
    }
    wl_pointer::Event::Leave { .. } => events.heard.pointer = None,
    wl_pointer::Event::Button { state: WEnum::Value(ButtonState::Pressed), .. } => {
        events.heard.clicked = events.heard.pointer;
    }
});
listen!(WlKeyboard, |_, events| {
    wl_keyboard::Event::Enter { .. } => events.heard.focused = true,
    wl_keyboard::Event::Leave { .. } => events.heard.focused = false,
    wl_keyboard::Event::Key { state: WEnum::Value(KeyState::Pressed), .. } => events.heard.keys += 1,
});
