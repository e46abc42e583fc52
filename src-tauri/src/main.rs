//! The Deskhand app: windows, tray and menus, a bridge to the core, and the native dialogs.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod attaching;
mod attention;
mod bridge;
mod front;
mod hotkey;
mod instance;
mod login;
mod menu;
mod pages;
mod placement;
mod quick;
mod shell;
mod toolkit;
mod tray;
mod window;

use std::{error::Error, process::ExitCode, sync::Arc, time::Duration};

use clap::Parser;
use deskhand_assistant::{Folders, WindowArgs};
use tauri::{Manager, RunEvent, async_runtime};

use bridge::Core;
use front::Front;
use instance::{Instance, Wish};
use shell::Shell;

fn main() -> ExitCode {
    deskhand_assistant::intercept();
    #[cfg(target_os = "linux")]
    toolkit::choose_renderer();
    let args = WindowArgs::parse();
    deskhand_assistant::start_logging();
    match run(args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("deskhand-app: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(
    WindowArgs {
        ask,
        hidden,
        options,
    }: WindowArgs,
) -> Result<(), Box<dyn Error>> {
    let wish = match (ask, hidden) {
        (true, _) => Wish::Ask,
        (_, true) => Wish::Stay,
        _ => Wish::Show,
    };
    // Without its folders it still opens, so that the page can say what is wrong with them.
    let folders = Folders::find().ok();
    let instance = match folders
        .as_ref()
        .map(|folders| Instance::claim(&folders.data, wish))
    {
        Some(Ok(None)) => {
            if std::env::args_os().count() > 1 + usize::from(ask || hidden) {
                eprintln!(
                    "deskhand-app: Deskhand is running already. Quit it to start it with other options."
                );
            }
            return Ok(());
        }
        claimed => claimed.transpose()?.flatten(),
    };
    #[cfg(target_os = "linux")]
    gtk::init()
        .map_err(|_| "There is no display to open a window on. Use `deskhand run` instead.")?;

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(attaching::plugin())
        .invoke_handler(tauri::generate_handler![
            bridge::dispatch,
            bridge::subscribe,
            bridge::shell
        ])
        .manage(Shell::new(folders))
        .on_menu_event(|app, event| menu::run(app, event.id().as_ref()))
        .on_window_event(shell::window_event)
        .setup(move |app| {
            let app = app.handle().clone();
            app.manage(Core::new(options, Arc::new(Front::new(app.clone()))));
            Core::open_early(app.clone());
            shell::start(&app, wish)?;
            if let Some(instance) = instance {
                instance.serve(app.clone());
            }
            async_runtime::spawn(async {
                // A login shell can take a core for a second, which the page needs more.
                tokio::time::sleep(Duration::from_secs(1)).await;
                deskhand_assistant::warm_up();
            });
            async_runtime::spawn(async move {
                deskhand_assistant::asked_to_end().await;
                shell::quit(&app);
            });
            Ok(())
        })
        .build(tauri::generate_context!())?;
    app.run(|app, event| match event {
        RunEvent::Exit => {
            // As by the Dock's Quit.
            if !app.state::<Shell>().is_ending() {
                app.state::<Shell>().placement.save();
            }
            async_runtime::block_on(app.state::<Core>().shut_down());
        }
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::show(app),
        _ => {}
    });
    Ok(())
}
