//! How files and pictures reach a message: picked, dropped, pasted or captured.
//!
//! Each is taken from the system here. Were the page to pass on a path, it could name any file.

mod clipboard;
mod marking;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use async_trait::async_trait;
use deskhand_assistant::{Gestures, Given};
use deskhand_tool::lock;
use tauri::{AppHandle, DragDropEvent, Manager, RunEvent, WindowEvent, Wry, plugin::TauriPlugin};
use tauri_plugin_dialog::DialogExt;
use tokio::sync::oneshot;

use crate::{
    shell::on_main_thread,
    window::{self, MAIN},
};

/// For the window manager to take a window away, and for what lay behind it to be drawn.
const LEAVING: Duration = Duration::from_millis(500);

struct Attaching {
    app: AppHandle,
    dropped: Mutex<Vec<PathBuf>>,
    pasting: Arc<clipboard::Pasting>,
}

pub fn plugin() -> TauriPlugin<Wry> {
    let builder = tauri::plugin::Builder::new("attaching");
    #[cfg(unix)]
    let builder = builder.on_window_ready(|window| {
        if window.label() == MAIN {
            clipboard::watch(window.state::<Arc<Attaching>>().pasting.clone(), &window);
        }
    });
    #[cfg(windows)]
    let builder = builder.on_webview_ready(|webview| {
        if webview.label() == MAIN {
            clipboard::watch(webview.state::<Arc<Attaching>>().pasting.clone(), &webview);
        }
    });
    #[cfg(not(target_os = "linux"))]
    let builder = builder.register_uri_scheme_protocol(marking::SCHEME, marking::serve);
    builder
        .setup(|app, _| {
            app.manage(Arc::new(Attaching {
                app: app.clone(),
                dropped: Mutex::default(),
                pasting: Arc::default(),
            }));
            Ok(())
        })
        .on_event(|app, event| {
            if let RunEvent::WindowEvent {
                label,
                event: WindowEvent::DragDrop(drag),
                ..
            } = event
                && label == MAIN
            {
                app.state::<Arc<Attaching>>().dragged(drag);
            }
        })
        .build()
}

pub fn gestures(app: &AppHandle) -> Option<Arc<dyn Gestures>> {
    Some(app.try_state::<Arc<Attaching>>()?.inner().clone())
}

/// For the menu bar's Paste.
#[cfg(target_os = "linux")]
pub fn user_pastes(app: &AppHandle) {
    app.state::<Arc<Attaching>>().pasting.note();
}

impl Attaching {
    fn dragged(&self, drag: &DragDropEvent) {
        let stage = match drag {
            DragDropEvent::Enter { .. } => "over",
            DragDropEvent::Leave => "left",
            DragDropEvent::Drop { paths, .. } => {
                *lock(&self.dropped) = paths.clone();
                "dropped"
            }
            _ => return,
        };
        if let Some(window) = self.app.get_webview_window(MAIN) {
            let _ = window.eval(format!(
                "dispatchEvent(new CustomEvent('files', {{ detail: '{stage}' }}))"
            ));
        }
    }
}

#[async_trait]
impl Gestures for Attaching {
    async fn pick_files(&self, start: &Path) -> Vec<Given> {
        let (picked, files) = oneshot::channel();
        let picker = self.app.dialog().file().set_title("Attach files");
        picker
            .set_directory(start)
            .pick_files(|files| drop(picked.send(files)));
        let files = files.await.ok().flatten().into_iter().flatten();
        files
            .filter_map(|file| file.into_path().ok())
            .map(Given::File)
            .collect()
    }

    fn dropped(&self) -> Vec<Given> {
        let mut dropped = lock(&self.dropped);
        dropped.drain(..).map(Given::File).collect()
    }

    async fn pasted(&self) -> Result<Vec<Given>, String> {
        if !self.pasting.take() {
            let keys = if cfg!(target_os = "macos") {
                "⌘V"
            } else {
                "Ctrl+V"
            };
            return Err(format!("To attach what is on the clipboard, press {keys}."));
        }
        let (done, given) = oneshot::channel();
        on_main_thread(&self.app, |_| clipboard::read(done));
        Ok(given.await.unwrap_or_default())
    }

    async fn step_aside(&self, aside: bool) {
        let Some(window) = self.app.get_webview_window(MAIN) else {
            return;
        };
        // A window that will not go is merely in the picture.
        if aside {
            let _ = window.minimize();
            tokio::time::sleep(LEAVING).await;
        } else {
            let _ = window.unminimize();
            window::show(&self.app);
        }
    }

    async fn mark_part(&self, screen: Vec<u8>) -> Option<Vec<u8>> {
        let (done, part) = oneshot::channel();
        on_main_thread(&self.app, |app| marking::show(app, screen, done));
        part.await.ok()
    }
}
