//! Wayland on GNOME and KDE: the desktop portals for pixels and input, and AT-SPI for the windows.
//!
//! Nothing there tells where a window is. So controls are pressed and not clicked, and a click by
//! coordinates could land anywhere: it counts as a command, and is refused while Deskhand has a
//! window open. Guessing a window's place from a screenshot would be right only most of the time.

mod remote;
mod request;

use std::{
    fs,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use ashpd::{
    Error,
    desktop::{ResponseError, screenshot::Screenshot},
};
use deskhand_tool::{ToolError, lock};
use image::RgbaImage;
use request::{Client, unusable};
use url::Url;

use super::{
    Action, Canvas, Control, Controls, Doing, Input, Monitor, Screen, Window,
    atspi::Atspi,
    wayland::{self, refuse_blank},
};
use crate::{
    Address, Result,
    app::App,
    broker::{Consent, Locks, Person},
    geometry::{Point, Rect},
};

pub struct Portal {
    address: Address,
    atspi: Atspi,
    locks: Locks,
    consent: Arc<Consent>,
    has_captured: AtomicBool,
    has_come_forward: AtomicBool,
    /// The window that had the focus at the latest listing, with its handle.
    focused: Mutex<Option<(u64, String)>>,
}

impl Portal {
    /// The portal is not asked until it is needed, as it then asks the user.
    pub fn connect(address: &Address, locks: &Locks, consent: &Arc<Consent>) -> Result<Self> {
        wayland::monitors(address).map_err(wayland::refused)?;
        Ok(Self {
            address: address.clone(),
            atspi: Atspi::new(address, true),
            locks: locks.clone(),
            consent: consent.clone(),
            has_captured: AtomicBool::default(),
            has_come_forward: AtomicBool::default(),
            focused: Mutex::default(),
        })
    }

    /// GNOME puts its question only for the app that has the focus, and otherwise fails at once.
    /// A no that it remembers fails in the same way, so this is tried only once.
    fn comes_forward(&self) -> bool {
        !self.has_come_forward.swap(true, Ordering::Relaxed)
            && self.consent.come_forward.get().is_some_and(|ask| ask())
    }

    /// By its lock, which holds even where it cannot be seen on the accessibility bus.
    fn deskhand_is_open(&self) -> Result<bool> {
        self.locks
            .window_is_open()
            .doing("look for Deskhand's window")
    }
}

impl Screen for Portal {
    fn name(&self) -> &'static str {
        "Wayland, through the desktop portal"
    }

    fn knows_places(&self) -> bool {
        false
    }

    fn monitors(&self) -> Result<Vec<Monitor>> {
        wayland::monitors(&self.address).doing("list the monitors")
    }

    fn windows(&self) -> Result<Vec<Window>> {
        let listed = self.atspi.windows();
        let focused = listed.iter().find(|(window, _)| window.focused);
        let focused = focused.map(|(window, handle)| (window.id, handle.clone()));
        let mut windows: Vec<Window> = listed.into_iter().map(|(window, _)| window).collect();
        if self.deskhand_is_open()? {
            // It may have the keys whenever no other window is known to.
            windows.push(Window {
                id: u64::MAX,
                app: App::new(0, "deskhand-app", ""),
                kind: super::Kind::Main,
                focused: focused.is_none(),
                ..Window::desktop(Rect::default())
            });
        }
        *lock(&self.focused) = focused;
        Ok(windows)
    }

    fn window_at(&self, _: Point) -> Result<Option<Window>> {
        match self.deskhand_is_open()? {
            false => Ok(None),
            true => Err(ToolError::denied(
                "This desktop does not tell which window is where, so a place could be in Deskhand's own window, which is never a target. Use refs and keys, or call own_desk to work by pixels.",
            )),
        }
    }

    fn focus_token(&self) -> Result<u64> {
        let latest = lock(&self.focused).clone();
        if let Some((id, _)) = latest.filter(|(_, handle)| self.atspi.is_active(handle)) {
            return Ok(id);
        }
        let focused = self.windows()?.into_iter().find(|window| window.focused);
        Ok(focused.map_or(0, |window| window.id))
    }

    fn activate(&self, _: &Window) -> Result<()> {
        Err("only its window switcher can").doing("focus the window")
    }

    fn capture(&self, area: Rect) -> Result<RgbaImage> {
        // The desktop asks the user the first time, and no Deskhand may answer for them.
        let may_ask = !self.has_captured.load(Ordering::Relaxed);
        let asking = may_ask.then(|| self.locks.open_dialog());
        let shot = Client::connect(&self.address)?.request(&|| false, async |bus| {
            let ask = async || {
                let request = Screenshot::request().interactive(false);
                request
                    .connection(Some(bus.clone()))
                    .send()
                    .await?
                    .response()
            };
            match ask().await {
                Err(Error::Response(ResponseError::Other)) if may_ask && self.comes_forward() => {
                    ask().await
                }
                answer => answer,
            }
        })?;
        self.has_captured.store(true, Ordering::Relaxed);
        drop(asking);
        let file = Url::parse(shot.uri().as_str())
            .ok()
            .and_then(|uri| uri.to_file_path().ok());
        let file = file.ok_or_else(|| unusable("it named no picture"))?;
        let bytes = fs::read(&file).map_err(unusable)?;
        // It was made for this request, and would pile up among the user's pictures.
        let _ = fs::remove_file(file);
        let whole = image::load_from_memory(&bytes)
            .map_err(unusable)?
            .into_rgba8();
        refuse_blank(&whole).map_err(unusable)?;
        let picture = Rect::of(whole.dimensions());
        let part = area.projected(self.whole()?, picture).intersection(picture);
        let part = part
            .ok_or("that is on no monitor")
            .doing("capture the screen")?;
        let [x, y, width, height] =
            [part.x, part.y, part.width, part.height].map(i32::unsigned_abs);
        Ok(image::DynamicImage::from(whole)
            .crop_imm(x, y, width, height)
            .into_rgba8())
    }

    fn pointer(&self) -> Option<Point> {
        None
    }

    fn input(self: Arc<Self>, person: Arc<Person>) -> Result<Box<dyn Input>> {
        // The desktop's question is as little for another Deskhand to answer as one of our own.
        let _asking = self.locks.open_dialog().doing("hold input back")?;
        let (file, stopped) = (self.consent.file.get(), || person.stopped_all());
        let remote = remote::Remote::start(&self.address, file.cloned(), &stopped)?;
        Ok(Box::new(remote))
    }

    fn canvas(&self) -> Result<Option<Box<dyn Canvas>>> {
        wayland::canvas(&self.address).map(Some)
    }
}

impl Controls for Portal {
    fn read(&self, window: &Window) -> Result<Vec<Control>> {
        fn unplace(control: &mut Control) {
            control.bounds = None;
            control.children.iter_mut().for_each(unplace);
        }
        let mut controls = self.atspi.read(window)?;
        controls.iter_mut().for_each(unplace);
        Ok(controls)
    }

    fn act(&self, control: &Control, action: Action) -> Result<bool> {
        self.atspi.act(control, action)
    }

    fn text(&self, control: &Control) -> Result<Option<String>> {
        self.atspi.text(control)
    }

    fn has_focus(&self, control: &Control) -> bool {
        self.atspi.has_focus(control)
    }

    fn check(&self) -> Result<()> {
        self.atspi.check()
    }
}
