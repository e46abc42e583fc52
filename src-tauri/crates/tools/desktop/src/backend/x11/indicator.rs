//! The sign at the top of the screen that says who is driving. Clicks go through it.

use image::imageops::FilterType;
use x11rb::{
    COPY_DEPTH_FROM_PARENT, COPY_FROM_PARENT,
    connection::Connection,
    protocol::{
        shape::{ConnectionExt as _, SK, SO},
        xproto::{
            AtomEnum, ClipOrdering, ConnectionExt as _, CreateWindowAux, GcontextWrapper,
            ImageFormat, PixmapWrapper, PropMode, Rectangle, WindowClass,
        },
    },
    wrapper::ConnectionExt as _,
};

use super::{X11, XResult};
use crate::{backend::Screen, geometry::Rect};

/// Drawn at twice the usual size, by `scripts/indicator`.
const SIGN: &[u8] = include_bytes!("../../../assets/indicator.png");

impl X11 {
    pub(super) fn show_indicator(&self) -> XResult<u32> {
        let (x, root) = (&self.connection, self.screen.root);
        let (monitors, pointer) = (self.list_monitors()?, self.pointer().unwrap_or_default());
        let areas = || monitors.iter().map(|monitor| monitor.area);
        let monitor: Rect = areas()
            .find(|area| area.contains(pointer))
            .or(areas().next())
            .unwrap_or_default();
        let mut sign = image::load_from_memory(SIGN)?;
        if monitor.height < 1600 {
            sign = sign.resize_exact(sign.width() / 2, sign.height() / 2, FilterType::Triangle);
        }
        let sign = sign.into_rgba8();
        let (width, height) = (sign.width() as u16, sign.height() as u16);

        // As the background, it is repainted by the server and needs no event loop.
        let depth = self.screen.root_depth;
        let background = PixmapWrapper::create_pixmap(x, depth, root, width, height)?;
        let context = GcontextWrapper::create_gc(x, root, &Default::default())?;
        let look = CreateWindowAux::new().override_redirect(1).save_under(1);
        let look = if self.is_bgrx() {
            let bytes: Vec<u8> = sign
                .pixels()
                .flat_map(|pixel| [pixel[2], pixel[1], pixel[0], 0])
                .collect();
            x.put_image(
                ImageFormat::Z_PIXMAP,
                background.pixmap(),
                context.gcontext(),
                width,
                height,
                0,
                0,
                0,
                depth,
                &bytes,
            )?;
            look.background_pixmap(background.pixmap())
        } else {
            look.background_pixel(self.screen.white_pixel)
        };
        let window = x.generate_id()?;
        let (left, top) = (
            (monitor.centre().x - i32::from(width / 2)) as i16,
            (monitor.y + 4) as i16,
        );
        x.create_window(
            COPY_DEPTH_FROM_PARENT,
            window,
            root,
            left,
            top,
            width,
            height,
            0,
            WindowClass::INPUT_OUTPUT,
            COPY_FROM_PARENT,
            &look,
        )?;
        x.change_property8(
            PropMode::REPLACE,
            window,
            AtomEnum::WM_NAME,
            AtomEnum::STRING,
            b"The assistant is driving",
        )?;

        let row = |y: u16| {
            let margin = (0..width / 2)
                .take_while(|x| sign.get_pixel((*x).into(), y.into())[3] < 128)
                .count() as u16;
            Rectangle {
                x: margin as i16,
                y: y as i16,
                width: width - 2 * margin,
                height: 1,
            }
        };
        let rows: Vec<Rectangle> = (0..height).map(row).collect();
        x.shape_rectangles(
            SO::SET,
            SK::BOUNDING,
            ClipOrdering::UNSORTED,
            window,
            0,
            0,
            &rows,
        )?;
        x.shape_rectangles(
            SO::SET,
            SK::INPUT,
            ClipOrdering::UNSORTED,
            window,
            0,
            0,
            &[],
        )?;
        x.map_window(window)?.check()?;
        Ok(window)
    }
}
