//! A connection to the compositor, and the monitors as they were when it was made.

use std::{fs::File, os::unix::net::UnixStream, path::Path};

use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::{
    Connection, Dispatch, EventQueue, Proxy, QueueHandle, WEnum, delegate_noop,
    globals::{GlobalList, GlobalListContents, registry_queue_init},
    protocol::{
        wl_output::{self, Transform, WlOutput},
        wl_registry::{self, WlRegistry},
    },
};
use wayland_protocols::xdg::xdg_output::zv1::client::{
    zxdg_output_manager_v1::ZxdgOutputManagerV1,
    zxdg_output_v1::{self, ZxdgOutputV1},
};

use super::{WResult, canvas::Events, capture::Copy};
use crate::{Address, geometry::Rect};

pub struct Session {
    globals: GlobalList,
    pub queue: EventQueue<State>,
    pub state: State,
}

#[derive(Default)]
pub struct State {
    pub outputs: Vec<Output>,
    pub copy: Copy,
    pub canvas: Events,
}

#[derive(Clone)]
pub struct Output {
    pub output: WlOutput,
    pub name: String,
    pub area: Rect,
    pub transform: Transform,
}

impl Session {
    pub fn open(address: &Address) -> WResult<Self> {
        let (globals, queue) = registry_queue_init(&connect(address)?)?;
        let mut session = Self {
            globals,
            queue,
            state: State::default(),
        };
        let (layout, handle): (ZxdgOutputManagerV1, _) = (session.bind(2)?, session.queue.handle());
        let globals = session.globals.contents().clone_list().into_iter();
        for (index, global) in globals
            .filter(|global| global.interface == "wl_output")
            .enumerate()
        {
            let output: WlOutput = session
                .globals
                .registry()
                .bind(global.name, 1, &handle, index);
            layout.get_xdg_output(&output, &handle, index);
            session.state.outputs.push(Output {
                output,
                name: String::new(),
                area: Rect::default(),
                transform: Transform::Normal,
            });
        }
        session.sync()?;
        Ok(session)
    }

    pub fn bind<I: Proxy + 'static>(&self, version: u32) -> WResult<I>
    where
        State: Dispatch<I, ()>,
    {
        let bound = self
            .globals
            .bind(&self.queue.handle(), version..=version, ());
        Ok(bound.map_err(|_| format!("the compositor does not offer {}", I::interface().name))?)
    }

    pub fn sync(&mut self) -> WResult<()> {
        Ok(self.queue.roundtrip(&mut self.state).map(drop)?)
    }
}

fn connect(address: &Address) -> WResult<Connection> {
    let runtime = Path::new(address.get("XDG_RUNTIME_DIR").unwrap_or("/"));
    let socket = runtime.join(address.get("WAYLAND_DISPLAY").unwrap_or("wayland-0"));
    Ok(Connection::from_socket(UnixStream::connect(socket)?)?)
}

/// Memory to share with the compositor.
pub fn shared_file() -> WResult<File> {
    Ok(memfd_create("deskhand", MemfdFlags::CLOEXEC)?.into())
}

delegate_noop!(State: ZxdgOutputManagerV1);

impl Dispatch<WlRegistry, GlobalListContents> for State {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

impl Dispatch<WlOutput, usize> for State {
    fn event(
        state: &mut Self,
        _: &WlOutput,
        event: wl_output::Event,
        index: &usize,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wl_output::Event::Geometry {
            transform: WEnum::Value(transform),
            ..
        } = event
        {
            state.outputs[*index].transform = transform;
        }
    }
}

impl Dispatch<ZxdgOutputV1, usize> for State {
    fn event(
        state: &mut Self,
        _: &ZxdgOutputV1,
        event: zxdg_output_v1::Event,
        index: &usize,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let output = &mut state.outputs[*index];
        match event {
            zxdg_output_v1::Event::LogicalPosition { x, y } => {
                (output.area.x, output.area.y) = (x, y)
            }
            zxdg_output_v1::Event::LogicalSize { width, height } => {
                (output.area.width, output.area.height) = (width, height)
            }
            zxdg_output_v1::Event::Name { name } => output.name = name,
            _ => {}
        }
    }
}
