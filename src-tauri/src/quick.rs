//! The quick-ask window. It is made when it is first wanted, so that it costs nothing until then.

use deskhand_protocol::ShellEvent;
use tauri::{AppHandle, Manager, WebviewWindow};

use crate::{
    placement::area,
    shell::{Shell, on_main_thread},
    toolkit, window,
};

pub const LABEL: &str = "quick";
/// In the page's own pixels.
const WIDTH: f64 = 640.0;
const ASKING: f64 = 116.0;
const ANSWERING: f64 = 500.0;

/// From any thread. Only the user's own gesture may lead here, as it gives the page the clipboard.
pub fn summon(app: &AppHandle) {
    on_main_thread(app, |app| {
        if app.state::<Shell>().is_ending() {
            return;
        }
        let existing = app.get_webview_window(LABEL);
        match existing
            .as_ref()
            .filter(|window| !window::is_hidden(window))
        {
            Some(window) if window.is_focused().unwrap_or(false) => hide(app),
            Some(window) => toolkit::present(window),
            None => match existing {
                Some(window) => greet(app, &window),
                None => window::making(app, |app| match build(app) {
                    Ok(window) => drop(on_main_thread(app, move |app| greet(app, &window))),
                    Err(error) => tracing::warn!(%error, "the quick window did not open"),
                }),
            },
        }
    });
}

fn build(app: &AppHandle) -> tauri::Result<WebviewWindow> {
    let window = window::builder(app, LABEL, "index.html#quick")
        .title("Quick ask – Deskhand")
        .inner_size(WIDTH, ASKING)
        .decorations(false)
        // Also makes a tiling window manager let it float.
        .resizable(false)
        .always_on_top(true)
        .skip_taskbar(true)
        .visible(false)
        .build()?;
    window::zoom(&window, app.state::<Shell>().settings().zoom);
    Ok(window)
}

fn greet(app: &AppHandle, window: &WebviewWindow) {
    app.state::<Shell>().pages.tell(LABEL, ShellEvent::Summoned);
    place(app, window, ASKING);
    toolkit::present(window);
    let app = app.clone();
    // The app that holds the clipboard may be slow to answer, and it may be this one.
    std::thread::spawn(move || {
        if let Ok(text) = arboard::Clipboard::new().and_then(|mut it| it.get_text()) {
            app.state::<Shell>()
                .pages
                .tell(LABEL, ShellEvent::Clipboard { text });
        }
    });
}

pub fn grow(app: &AppHandle) {
    app.get_webview_window(LABEL)
        .inspect(|window| place(app, window, ANSWERING));
}

pub fn hide(app: &AppHandle) {
    app.get_webview_window(LABEL).map(|window| window.hide());
}

/// In the upper part of the monitor that it is on, or else of the one that has the pointer.
fn place(app: &AppHandle, window: &WebviewWindow, height: f64) {
    let monitor = match window::is_hidden(window) {
        true => app
            .cursor_position()
            .and_then(|at| app.monitor_from_point(at.x, at.y)),
        false => window.current_monitor(),
    };
    let monitor = monitor
        .ok()
        .flatten()
        .or_else(|| app.available_monitors().ok()?.pop());
    let Some(monitor) = monitor else {
        return;
    };
    let (left, top, widest, highest) = area(&monitor);
    let zoom = f64::from(app.state::<Shell>().settings().zoom) / 100.0;
    let (width, height) = (
        (WIDTH * zoom).min(widest * 0.9),
        (height * zoom).min(highest * 0.75),
    );
    let corner = (left + (widest - width) / 2.0, top + highest * 0.18);
    toolkit::resize(window, (width as i32, height as i32));
    toolkit::move_to(window, (corner.0 as i32, corner.1 as i32));
}
