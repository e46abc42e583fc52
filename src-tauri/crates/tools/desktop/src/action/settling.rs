//! Waiting for what an action has set off.

use std::{
    collections::HashSet,
    thread,
    time::{Duration, Instant},
};

use image::RgbaImage;

use super::{Action, pixels, read_app};
use crate::{
    backend::{Kind, Window},
    pictures::difference,
    process,
    report::Scene,
};

/// How long an app gets to show any reaction, to keep still after one, and in all.
pub const REACTION: Duration = Duration::from_millis(600);
pub const STILL: Duration = Duration::from_millis(150);
const SETTLING: Duration = Duration::from_millis(2500);
/// For an app that is still computing, or has yet to show the dialog that a menu promised.
const WORKING: Duration = Duration::from_secs(8);
/// For a program that the app has started to show its window.
const STARTING: Duration = Duration::from_secs(4);
/// LibreOffice brings its toolbars up to date 300 ms after the last input, and a GTK dialog shows
/// its button pressed for 250 ms before it acts on Return.
const LONG_STILL: Duration = Duration::from_millis(450);
/// How often the app is read while its windows keep coming and going.
const READINGS: usize = 3;

impl Action<'_> {
    /// The app at rest, and its front window.
    pub(super) fn outcome(&mut self) -> (Scene, Option<Window>) {
        let still = match self.window.app.name == "libreoffice" || self.window.kind == Kind::Dialog
        {
            true => LONG_STILL,
            false => STILL,
        };
        let (app, target) = (self.window.app.clone(), self.window.id);
        let own = |all: &[Window]| -> Vec<Window> {
            let own = all
                .iter()
                .filter(|it| it.app.is_same(&app) && it.is_ordinary());
            own.cloned().collect()
        };
        let ids = |all: &[Window]| own(all).iter().map(|it| it.id).collect::<HashSet<_>>();
        let mut left = READINGS;
        loop {
            let (windows, pixels) = self.settle(still);
            let front = own(&windows)
                .into_iter()
                .min_by_key(|it| (!it.focused, it.id != target));
            // An app that did not answer a moment ago would only make us wait again.
            let reading = (front.as_ref())
                .filter(|_| self.before.reading.is_some())
                .and_then(|front| read_app(self.stage, front, &windows).ok());
            left -= 1;
            // A window that closed during the reading would have been given another's controls.
            let now = self.stage.screen().windows().unwrap_or_default();
            if left == 0 || ids(&now) == ids(&windows) {
                return (
                    Scene {
                        windows,
                        pixels,
                        reading,
                    },
                    front,
                );
            }
        }
    }

    /// Until another window of the app has opened, or something else in it has come to show.
    pub fn await_dialog(&mut self) {
        let started = Instant::now();
        let ordinary = |all: &[Window]| all.iter().filter(|it| it.is_ordinary()).count();
        while self.drive.catch_up() && started.elapsed() < WORKING {
            let now = self.stage.screen().windows().unwrap_or_default();
            let is_idle = started.elapsed() > REACTION && {
                thread::sleep(STILL / 3);
                !process::is_busy(self.window.app.pid)
            };
            if is_idle || ordinary(&now) != ordinary(&self.before.windows) {
                return;
            }
            thread::sleep(STILL / 3);
        }
    }

    pub(super) fn settle(&mut self, still: Duration) -> (Vec<Window>, Option<RgbaImage>) {
        let differ = |a: &Option<RgbaImage>, b: &Option<RgbaImage>| {
            a.as_ref()
                .zip(b.as_ref())
                .is_some_and(|(a, b)| difference(a, b).is_some())
        };
        let mut last = (self.before.windows.clone(), self.before.pixels.clone());
        let (mut started, mut changed) = (None, None);
        // Without pixels, the outline tells when the app has come to rest.
        let blind = !self.stage.screen().knows_places();
        let mut outline = self.reading().map(|reading| reading.outline.to_string());
        let mut worked = None;
        loop {
            // Before the ping, which wakes it.
            if started.is_some() && process::is_busy(self.window.app.pid) {
                worked = Some(Instant::now());
            }
            let may_wait = self.drive.catch_up();
            let (started, looked) = (*started.get_or_insert_with(Instant::now), Instant::now());
            let now = (
                self.stage.screen().windows().unwrap_or_default(),
                pixels(self.stage, &self.window),
            );
            let reworded = blind && {
                let reading = read_app(self.stage, &self.window, &now.0).ok();
                let text = reading.map(|reading| reading.outline.to_string());
                std::mem::replace(&mut outline, text) != outline
            };
            if now.0 != last.0 || reworded || differ(&now.1, &last.1) {
                changed = Some(Instant::now());
            }
            let since = |at| looked.saturating_duration_since(at);
            let settled = changed.map_or(looked - started > REACTION, |at| since(at) > still);
            // What long work ends in has yet to be drawn, and framed by the window manager.
            let rest = |at| {
                if at > started + REACTION {
                    REACTION
                } else {
                    STILL
                }
            };
            let is_working =
                worked.is_some_and(|at| since(at) < rest(at)) && since(started) < WORKING;
            // An animation keeps an app busy for good, and shows that it is not stuck.
            let is_animated = since(started) > SETTLING && !settled;
            let helpers = process::helpers(self.window.app.pid);
            let has_a_window =
                |pid: &u32| now.0.iter().any(|it| it.visible && it.app.process == *pid);
            let is_starting = since(started) < STARTING
                && (helpers.iter()).any(|it| !self.helpers.contains(it) && !has_a_window(it));
            if (settled && !is_working && !is_starting) || !may_wait || is_animated {
                self.helpers = helpers;
                return now;
            }
            last = now;
            thread::sleep(STILL / 3);
        }
    }
}
