//! Copying each monitor's pixels, and laying them side by side.

use std::os::{fd::AsFd, unix::fs::FileExt};

use image::{DynamicImage, RgbaImage, imageops::FilterType};
use wayland_client::{
    Connection, Dispatch, QueueHandle, WEnum, delegate_noop,
    protocol::{
        wl_buffer::WlBuffer,
        wl_output::Transform,
        wl_shm::{Format, WlShm},
        wl_shm_pool::WlShmPool,
    },
};
use wayland_protocols_wlr::screencopy::v1::client::{
    zwlr_screencopy_frame_v1::{Event, Flags, ZwlrScreencopyFrameV1},
    zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1,
};

use super::{
    WResult,
    session::{Output, Session, State, shared_file},
};
use crate::{geometry::Rect, limits, poll};

/// What the compositor has said of the copy that is under way.
#[derive(Default)]
pub struct Copy {
    /// With its width, height and stride.
    layout: Option<(Format, u32, u32, u32)>,
    upside_down: bool,
    succeeded: Option<bool>,
}

impl Session {
    pub fn capture(&mut self, area: Rect) -> WResult<RgbaImage> {
        let mut pieces = Vec::new();
        for output in self.state.outputs.clone() {
            if let Some(part) = output.area.intersection(area) {
                let whole = self.copy(&output)?;
                let Rect {
                    x,
                    y,
                    width,
                    height,
                } = part.projected(output.area, Rect::of((whole.width(), whole.height())));
                let scale = f64::from(whole.width()) / f64::from(output.area.width);
                pieces.push((
                    part,
                    scale,
                    whole.crop_imm(x as u32, y as u32, width as u32, height as u32),
                ));
            }
        }
        let finest = pieces
            .iter()
            .map(|(_, scale, _)| *scale)
            .reduce(f64::max)
            .ok_or("that is on no monitor")?;
        let pixels = |units: i32| (f64::from(units) * finest).round() as u32;
        let mut picture = RgbaImage::new(pixels(area.width), pixels(area.height));
        let (whole, row) = (Rect::of(picture.dimensions()), 4 * picture.width() as usize);
        for (part, _, piece) in pieces {
            let Some(place) = part.projected(area, whole).intersection(whole) else {
                continue;
            };
            let piece = piece
                .resize_exact(
                    place.width as u32,
                    place.height as u32,
                    FilterType::Triangle,
                )
                .into_rgba8();
            let rows = picture.chunks_exact_mut(row).skip(place.y as usize);
            for (to, from) in rows.zip(piece.chunks_exact(4 * place.width as usize)) {
                to[4 * place.x as usize..][..from.len()].copy_from_slice(from);
            }
        }
        Ok(picture)
    }

    /// The right way up.
    fn copy(&mut self, output: &Output) -> WResult<DynamicImage> {
        let (manager, memory): (ZwlrScreencopyManagerV1, WlShm) = (self.bind(1)?, self.bind(1)?);
        let handle = self.queue.handle();
        self.state.copy = Copy::default();
        let frame = manager.capture_output(0, &output.output, &handle, ());
        self.sync()?;
        let (format, width, height, stride) = self
            .state
            .copy
            .layout
            .ok_or("the compositor refused the copy")?;
        let red = match format {
            Format::Argb8888 | Format::Xrgb8888 => 2,
            Format::Abgr8888 | Format::Xbgr8888 => 0,
            other => {
                return Err(format!(
                    "the monitor's pixels are {other:?}, not of eight bits a colour"
                )
                .into());
            }
        };
        let (file, mut bytes) = (shared_file()?, vec![0; stride as usize * height as usize]);
        file.set_len(bytes.len() as u64)?;
        let pool = memory.create_pool(file.as_fd(), bytes.len().try_into()?, &handle, ());
        frame.copy(&pool.create_buffer(
            0,
            width as i32,
            height as i32,
            stride as i32,
            format,
            &handle,
            (),
        ));
        let succeeded = poll(limits::APP_SILENCE, || {
            self.sync()
                .map_or(Some(false), |()| self.state.copy.succeeded)
        });
        if succeeded != Some(true) {
            return Err("the compositor gave no picture; the monitor may be asleep".into());
        }
        file.read_exact_at(&mut bytes, 0)?;
        for pixel in bytes.as_chunks_mut::<4>().0 {
            *pixel = [pixel[red], pixel[1], pixel[2 - red], 255];
        }
        let padded =
            RgbaImage::from_raw(stride / 4, height, bytes).ok_or("the picture is incomplete")?;
        let mut picture = DynamicImage::from(padded);
        if stride / 4 != width {
            picture = picture.crop_imm(0, 0, width, height);
        }
        if self.state.copy.upside_down {
            picture = picture.flipv();
        }
        let turned = match output.transform {
            Transform::_90 | Transform::Flipped90 => picture.rotate90(),
            Transform::_180 | Transform::Flipped180 => picture.rotate180(),
            Transform::_270 | Transform::Flipped270 => picture.rotate270(),
            _ => picture,
        };
        Ok(if output.transform as u32 >= Transform::Flipped as u32 {
            turned.fliph()
        } else {
            turned
        })
    }
}

delegate_noop!(State: ZwlrScreencopyManagerV1);
delegate_noop!(State: WlShmPool);
delegate_noop!(State: ignore WlShm);
delegate_noop!(State: ignore WlBuffer);

impl Dispatch<ZwlrScreencopyFrameV1, ()> for State {
    fn event(
        state: &mut Self,
        _: &ZwlrScreencopyFrameV1,
        event: Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let copy = &mut state.copy;
        match event {
            Event::Buffer {
                format: WEnum::Value(format),
                width,
                height,
                stride,
            } => copy.layout = Some((format, width, height, stride)),
            Event::Flags {
                flags: WEnum::Value(flags),
            } => copy.upside_down = flags.contains(Flags::YInvert),
            Event::Ready { .. } => copy.succeeded = Some(true),
            Event::Failed => copy.succeeded = Some(false),
            _ => {}
        }
    }
}
