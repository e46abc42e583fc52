//! macOS and Windows: xa11y for windows, controls and pixels, and enigo for input.

mod controls;
mod input;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use deskhand_tool::{ToolError, lock};
use image::RgbaImage;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use xa11y::{AppExt, Element, Role};

use super::{Doing, Input, Kind, Monitor, Screen, Window, identity};
use crate::{
    Result,
    app::App,
    broker::Person,
    geometry::{Point, Rect},
};

/// Finding the desktop's size takes a screenshot, so the answer is kept for a while.
const LAYOUT_AGE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Native {
    windows: Mutex<HashMap<u64, Element>>,
    /// By window, as they were at its latest reading.
    controls: Mutex<HashMap<u64, HashMap<String, Element>>>,
    layout: Mutex<Option<(Instant, Rect)>>,
}

impl Screen for Native {
    fn name(&self) -> &'static str {
        if cfg!(windows) { "Windows" } else { "macOS" }
    }

    fn monitors(&self) -> Result<Vec<Monitor>> {
        let known = lock(&self.layout).filter(|(at, _)| at.elapsed() < LAYOUT_AGE);
        let (at, area) = known.map_or_else(|| measure().map(|area| (Instant::now(), area)), Ok)?;
        *lock(&self.layout) = Some((at, area));
        Ok(vec![Monitor {
            name: "screen".into(),
            area,
        }])
    }

    fn windows(&self) -> Result<Vec<Window>> {
        let (mut windows, mut elements) = (Vec::new(), HashMap::new());
        for running in xa11y::App::list().map_err(not_permitted)? {
            let pid = running.pid.unwrap_or(0);
            let app = App::new(pid, &program(pid), &running.name);
            for (index, element) in running
                .windows()
                .unwrap_or_default()
                .into_iter()
                .enumerate()
            {
                let Some(frame) = element.bounds.map(rect) else {
                    continue;
                };
                let id = identity(&(pid, element.stable_id.clone().ok_or(index)));
                windows.push(Window {
                    id,
                    title: element.name.clone().unwrap_or_default(),
                    app: app.clone(),
                    kind: if element.role == Role::Window && !element.states.modal {
                        Kind::Main
                    } else {
                        Kind::Dialog
                    },
                    frame,
                    content: frame,
                    focused: running.is_foreground() && element.states.active,
                    visible: element.states.visible && element.states.minimized != Some(true),
                });
                elements.insert(id, element);
            }
        }
        // Only the top one is known. Below it, Deskhand's own are taken to cover the others.
        windows.sort_by_key(|window| (!window.focused, !window.app.own));
        lock(&self.controls).retain(|id, _| elements.contains_key(id));
        *lock(&self.windows) = elements;
        Ok(windows)
    }

    fn activate(&self, window: &Window) -> Result<()> {
        let element = lock(&self.windows).get(&window.id).cloned();
        element
            .ok_or_else(crate::stage::window_closed)?
            .activate()
            .doing("focus the window")
    }

    fn capture(&self, area: Rect) -> Result<RgbaImage> {
        let region = xa11y::Rect {
            x: area.x,
            y: area.y,
            width: area.width as u32,
            height: area.height as u32,
        };
        let shot = xa11y::screenshot_region(region).map_err(not_permitted)?;
        RgbaImage::from_raw(shot.width, shot.height, shot.pixels)
            .ok_or("the picture is incomplete")
            .doing("capture the screen")
    }

    fn pointer(&self) -> Option<Point> {
        input::pointer()
    }

    fn input(self: Arc<Self>, _: Arc<Person>) -> Result<Box<dyn Input>> {
        Ok(Box::new(input::Devices::new()?))
    }
}

fn measure() -> Result<Rect> {
    let shot = xa11y::screenshot().map_err(not_permitted)?;
    let corner = |x: u32, y: u32| {
        let point = shot
            .image_to_desktop(xa11y::Point::new(x as i32, y as i32))
            .ok()?;
        Some(Rect::new(point.x, point.y, 1, 1))
    };
    // Monitors of different sizes leave some corners of the picture empty.
    let (right, bottom) = (shot.width.saturating_sub(1), shot.height.saturating_sub(1));
    let edge = (0..=32).flat_map(|step| {
        [
            (right * step / 32, 0),
            (right * step / 32, bottom),
            (0, bottom * step / 32),
            (right, bottom * step / 32),
        ]
    });
    edge.filter_map(|(x, y)| corner(x, y))
        .reduce(Rect::union)
        .ok_or("the picture has no place")
        .doing("find the monitors")
}

fn program(pid: u32) -> String {
    let (pid, wanted) = (
        Pid::from_u32(pid),
        ProcessRefreshKind::nothing().with_exe(UpdateKind::Always),
    );
    let Ok(mut system) = System::new() else {
        return String::new();
    };
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
    system
        .process(pid)
        .and_then(|process| process.exe())
        .map(|path| path.to_string_lossy().into())
        .unwrap_or_default()
}

fn rect(bounds: xa11y::Rect) -> Rect {
    Rect::new(
        bounds.x,
        bounds.y,
        bounds.width as i32,
        bounds.height as i32,
    )
}

fn not_permitted(error: impl std::fmt::Display) -> ToolError {
    let remedy = match cfg!(target_os = "macos") {
        true => {
            "In System Settings, Privacy & Security, allow Deskhand (or the terminal that runs it) under Accessibility and under Screen Recording, then start it again."
        }
        false => "A locked screen, and apps that run as administrator, are out of reach.",
    };
    ToolError::unavailable(format!("The system refused ({error}). {remedy}"))
}
