//! The sign at the top of each monitor that says who is driving. Clicks go through it.

use std::{io::Write, os::fd::AsFd, sync::LazyLock};

use image::RgbaImage;
use wayland_client::{
    Connection, Dispatch, QueueHandle, delegate_noop,
    protocol::{
        wl_compositor::WlCompositor,
        wl_region::WlRegion,
        wl_shm::{Format, WlShm},
    },
};
use wayland_protocols_wlr::layer_shell::v1::client::{
    zwlr_layer_shell_v1::{Layer, ZwlrLayerShellV1},
    zwlr_layer_surface_v1::{Anchor, Event, ZwlrLayerSurfaceV1},
};

use super::{
    WResult,
    session::{Session, State, shared_file},
};
use crate::Address;

/// Drawn by `scripts/indicator`, with this many pixels to a unit.
const SCALE: i32 = 2;
static SIGN: LazyLock<Option<RgbaImage>> = LazyLock::new(|| {
    let sign = image::load_from_memory(include_bytes!("../../../assets/indicator-sway.png"));
    Some(sign.ok()?.into_rgba8())
});

/// It shows for as long as its connection lasts, and so never outlives Deskhand.
pub struct Indicator {
    session: Session,
    layers: Vec<ZwlrLayerSurfaceV1>,
}

impl Indicator {
    pub fn show(address: &Address) -> WResult<Self> {
        let sign = SIGN.as_ref().ok_or("the sign is damaged")?;
        let (width, height) = (sign.width().cast_signed(), sign.height().cast_signed());
        let mut session = Session::open(address)?;
        let handle = session.queue.handle();
        let (compositor, shell): (WlCompositor, ZwlrLayerShellV1) =
            (session.bind(3)?, session.bind(1)?);
        let (mut file, bytes) = (shared_file()?, premultiplied_bgra(sign));
        file.write_all(&bytes)?;
        let memory = session.bind::<WlShm>(1)?;
        let pool = memory.create_pool(file.as_fd(), bytes.len().try_into()?, &handle, ());
        let (nowhere, mut layers) = (compositor.create_region(&handle, ()), Vec::new());
        for monitor in session.state.outputs.clone() {
            let surface = compositor.create_surface(&handle, ());
            let (output, name) = (Some(&monitor.output), "deskhand".into());
            let layer =
                shell.get_layer_surface(&surface, output, Layer::Overlay, name, &handle, ());
            layer.set_size(
                (width / SCALE).cast_unsigned(),
                (height / SCALE).cast_unsigned(),
            );
            layer.set_anchor(Anchor::Top);
            layer.set_margin(4, 0, 0, 0);
            surface.set_input_region(Some(&nowhere));
            surface.commit();
            // Nothing may be attached before the compositor has confirmed the size.
            session.sync()?;
            let buffer =
                pool.create_buffer(0, width, height, 4 * width, Format::Argb8888, &handle, ());
            surface.set_buffer_scale(SCALE);
            surface.attach(Some(&buffer), 0, 0);
            surface.damage(0, 0, width, height);
            surface.commit();
            layers.push(layer);
        }
        session.sync()?;
        Ok(Self { session, layers })
    }
}

/// A capture that follows must not have it.
impl Drop for Indicator {
    fn drop(&mut self) {
        self.layers.iter().for_each(ZwlrLayerSurfaceV1::destroy);
        let _ = self.session.sync();
    }
}

fn premultiplied_bgra(picture: &RgbaImage) -> Vec<u8> {
    let pixel = |[red, green, blue, alpha]: [u8; 4]| {
        let faded = |colour: u8| (u16::from(colour) * u16::from(alpha) / 255) as u8;
        [faded(blue), faded(green), faded(red), alpha]
    };
    picture.pixels().flat_map(|it| pixel(it.0)).collect()
}

delegate_noop!(State: WlRegion);
delegate_noop!(State: ZwlrLayerShellV1);

impl Dispatch<ZwlrLayerSurfaceV1, ()> for State {
    fn event(
        _: &mut Self,
        layer: &ZwlrLayerSurfaceV1,
        event: Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let Event::Configure { serial, .. } = event {
            layer.ack_configure(serial);
        }
    }
}
