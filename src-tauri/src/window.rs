//! The main window, and what both windows share.

use deskhand_protocol::ShellEvent;
use tauri::{
    AppHandle, LogicalSize, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Wry,
};

use crate::{
    menu,
    shell::{Shell, chosen, on_main_thread},
    toolkit,
};

pub const MAIN: &str = "main";
const SMALLEST: f64 = 420.0;
/// In the page's own pixels, however it is zoomed.
const NARROWEST_PAGE: f64 = 320.0;

pub fn open(app: &AppHandle, visible: bool) -> tauri::Result<()> {
    let shell = app.state::<Shell>();
    let builder = builder(app, MAIN, "index.html")
        .title("Deskhand")
        .visible(visible)
        .min_inner_size(SMALLEST, SMALLEST);
    let window = shell.placement.restore(app, builder).build()?;
    // Only now, while the webview's processes start.
    toolkit::attach_menu(&window, menu::build(app)?)?;
    let settings = shell.settings();
    zoom(&window, settings.zoom);
    toolkit::show_menu(&window, settings.menu_bar);
    Ok(())
}

pub fn builder<'a>(
    app: &'a AppHandle,
    label: &str,
    page: &str,
) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    builder_for(app, label, WebviewUrl::App(page.into())).on_navigation(is_own_page)
}

pub fn builder_for<'a>(
    app: &'a AppHandle,
    label: &str,
    page: WebviewUrl,
) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    let shell = app.state::<Shell>();
    let builder = WebviewWindowBuilder::new(app, label, page).theme(chosen(shell.settings().theme));
    // The page keeps drafts, which belong with the data that no tool can reach.
    match &shell.folders {
        Some(folders) => builder.data_directory(folders.data.join("window")),
        None => builder,
    }
}

/// From the main thread, for work that makes a window. WebView2 would hang if that were done while
/// an event is being handled.
pub fn making(app: &AppHandle, work: impl FnOnce(&AppHandle) + Send + 'static) {
    if cfg!(windows) {
        let app = app.clone();
        std::thread::spawn(move || work(&app));
    } else {
        work(app);
    }
}

pub fn zoom(window: &WebviewWindow, percent: u16) {
    let factor = f64::from(percent) / 100.0;
    let _ = window.set_zoom(factor);
    if window.label() == MAIN {
        let width = SMALLEST.max(NARROWEST_PAGE * factor);
        let _ = window.set_min_size(Some(LogicalSize::new(width, SMALLEST)));
    }
}

/// From any thread.
pub fn show(app: &AppHandle) {
    on_main_thread(app, |app| {
        if let Some(window) = app.get_webview_window(MAIN)
            && !app.state::<Shell>().is_ending()
        {
            if !window.is_visible().unwrap_or(true) {
                app.state::<Shell>().placement.put_back(&window);
            }
            toolkit::present(&window);
        }
    });
}

pub fn show_chat(app: &AppHandle, chat: Option<String>) {
    if let Some(chat) = chat {
        app.state::<Shell>()
            .pages
            .tell(MAIN, ShellEvent::Open { chat });
    }
    show(app);
}

pub fn hide(app: &AppHandle) {
    app.get_webview_window(MAIN).map(|window| window.hide());
}

/// Not on the main thread, as it waits. GNOME refuses the focus to a window that merely asks for it,
/// and gives it to one that is shown anew.
pub fn take_focus(app: &AppHandle) -> bool {
    let has_it = || (app.webview_windows().values()).any(|it| it.is_focused().unwrap_or(false));
    if !has_it() {
        drop(on_main_thread(app, hide));
        show(app);
    }
    (0..60).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        has_it()
    })
}

pub async fn is_any_shown(app: &AppHandle) -> bool {
    let is_shown = on_main_thread(app, |app| !app.webview_windows().values().all(is_hidden));
    is_shown.await.unwrap_or(false)
}

/// On the main thread.
pub fn is_hidden(window: &WebviewWindow) -> bool {
    window.is_minimized().unwrap_or(true) || !window.is_visible().unwrap_or(false)
}

fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri" || cfg!(windows) && url.host_str() == Some("tauri.localhost")
}
