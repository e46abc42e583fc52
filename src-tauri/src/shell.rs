//! What holds the windows, the tray and the global key together.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use deskhand_assistant::{AppSettings, Folders, Theme, notify};
use deskhand_protocol::{ShellRequest, ShellStatus};
use deskhand_tool::lock;
use tauri::{AppHandle, Manager, Window, WindowEvent, async_runtime};
use tokio::sync::oneshot;

use crate::{
    attention::Attention, bridge::Core, hotkey, instance::Wish, login, menu, pages::Pages,
    placement::Placement, quick, tray::Tray, window,
};

/// At login, the desktop's panel may start after Deskhand.
const TRAY_PATIENCE: Duration = Duration::from_secs(10);

pub struct Shell {
    pub folders: Option<Folders>,
    pub pages: Pages,
    pub attention: Attention,
    pub tray: Tray,
    pub placement: Placement,
    /// The last that could be read. The page reports a mistake in them.
    settings: Mutex<Option<AppSettings>>,
    ending: AtomicBool,
}

impl Shell {
    pub fn new(folders: Option<Folders>) -> Self {
        Self {
            pages: Pages::default(),
            attention: Attention::default(),
            tray: Tray::default(),
            placement: Placement::load(folders.as_ref()),
            settings: Mutex::new(folders.as_ref().and_then(|it| AppSettings::load(it).ok())),
            ending: AtomicBool::new(false),
            folders,
        }
    }

    pub fn settings(&self) -> AppSettings {
        lock(&self.settings).clone().unwrap_or_default()
    }

    pub fn is_ending(&self) -> bool {
        self.ending.load(Ordering::SeqCst)
    }
}

pub fn start(app: &AppHandle, wish: Wish) -> tauri::Result<()> {
    window::open(app, wish == Wish::Show)?;
    Tray::start(app.clone());
    if wish == Wish::Ask {
        quick::summon(app);
    } else if wish == Wish::Stay {
        let app = app.clone();
        async_runtime::spawn(async move {
            tokio::time::sleep(TRAY_PATIENCE).await;
            // Or it would run where nobody can see it.
            if !app.state::<Shell>().tray.is_shown() {
                window::show(&app);
            }
        });
    }
    Ok(())
}

pub fn answer(asking: &Window, request: ShellRequest) -> ShellStatus {
    let (app, shell) = (asking.app_handle(), asking.state::<Shell>());
    let mut problems = Vec::new();
    match request {
        ShellRequest::Refresh => problems = follow_settings(app),
        ShellRequest::Viewing { chat } => shell.attention.viewing(asking.label(), chat),
        ShellRequest::Close => close(app, asking.label()),
        ShellRequest::Quit => quit(app),
        ShellRequest::Grow => quick::grow(app),
        ShellRequest::HandOver { chat } => {
            quick::hide(app);
            window::show_chat(app, chat);
        }
    }
    ShellStatus {
        has_tray: shell.tray.is_shown(),
        quick_key: hotkey::held(),
        problems,
        zoom: shell.settings().zoom,
    }
}

/// Gives what could not be done.
fn follow_settings(app: &AppHandle) -> Vec<String> {
    let shell = app.state::<Shell>();
    let (old, folders) = (shell.settings(), shell.folders.as_ref());
    let mut problems = Vec::new();
    if let Some((new, folders)) = folders.and_then(|it| Some((AppSettings::load(it).ok()?, it))) {
        problems.extend(login::follow(folders, new.start_at_login).err());
        *lock(&shell.settings) = Some(new);
    }
    let new = shell.settings();
    problems.extend(hotkey::hold(app, &new.quick_ask_key).err());
    if new.theme != old.theme {
        app.set_theme(chosen(new.theme));
    }
    if new.zoom != old.zoom {
        (app.webview_windows().values()).for_each(|it| window::zoom(it, new.zoom));
    }
    if new.menu_bar != old.menu_bar {
        menu::set_shown(app, new.menu_bar);
    }
    problems
}

pub fn chosen(theme: Theme) -> Option<tauri::Theme> {
    match theme {
        Theme::System => None,
        Theme::Light => Some(tauri::Theme::Light),
        Theme::Dark => Some(tauri::Theme::Dark),
    }
}

pub fn window_event(window: &Window, event: &WindowEvent) {
    match event {
        _ if ![window::MAIN, quick::LABEL].contains(&window.label()) => {}
        WindowEvent::CloseRequested { api, .. } => {
            api.prevent_close();
            close(window.app_handle(), window.label());
        }
        WindowEvent::Moved(_) | WindowEvent::Resized(_) if window.label() == window::MAIN => {
            window.state::<Shell>().placement.note(window);
        }
        // Such as by the test driver, or a display that has gone.
        WindowEvent::Destroyed => quit(window.app_handle()),
        _ => {}
    }
}

pub fn close(app: &AppHandle, label: &str) {
    let shell = app.state::<Shell>();
    if label == quick::LABEL {
        return quick::hide(app);
    }
    if !(shell.settings().close_to_tray && shell.tray.is_shown()) {
        return quit(app);
    }
    window::hide(app);
    if shell.placement.is_first_time_in_tray() {
        let text = "Chats and schedules go on. Open it or quit it from its icon in the tray.";
        async_runtime::spawn(notify("Deskhand is still running", text));
    }
    shell.placement.save();
}

pub fn quit(app: &AppHandle) {
    let shell = app.state::<Shell>();
    if !shell.ending.swap(true, Ordering::SeqCst) {
        shell.placement.save();
        // Stopping what runs may take a few seconds, which nobody should have to watch.
        (app.webview_windows().values()).for_each(|window| drop(window.hide()));
        let app = app.clone();
        // Not on the main thread, which has yet to take the windows off the screen.
        async_runtime::spawn(async move {
            app.state::<Core>().shut_down().await;
            app.exit(0);
        });
    }
}

/// Windows may be touched only there. The work is sent at once, and its result may be awaited or
/// dropped. A task must not ask a window itself: that blocks its thread until the main one is free,
/// and the main one waits for the tasks when the system ends the app.
pub fn on_main_thread<T: Send + 'static>(
    app: &AppHandle,
    work: impl FnOnce(&AppHandle) -> T + Send + 'static,
) -> oneshot::Receiver<T> {
    let (handle, (done, result)) = (app.clone(), oneshot::channel());
    let _ = app.run_on_main_thread(move || drop(done.send(work(&handle))));
    result
}
