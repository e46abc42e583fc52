//! What a person at the desktop does and sees, through programs that share no code with Deskhand.

use std::{io::Write, path::Path};

use serde_json::Value;

use super::{Desktop, eventually, poll};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    pub id: u32,
    pub title: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notification {
    pub app: String,
    pub title: String,
    /// As it was sent, with any markup.
    pub body: String,
}

impl Desktop {
    pub fn xdotool(&self, args: &[&str]) -> String {
        self.run("xdotool", args).trim_end().to_owned()
    }

    /// The visible windows that have a title.
    pub fn windows(&self) -> Vec<Window> {
        let ids = self.try_run("xdotool", &["search", "--onlyvisible", "--name", "."]);
        let ids = ids.unwrap_or_default();
        ids.lines().filter_map(|id| self.window_by_id(id)).collect()
    }

    /// The visible window whose title contains this, if there is one now.
    pub fn find_window(&self, title: &str) -> Option<Window> {
        let mut windows = self.windows().into_iter();
        windows.find(|window| window.title.contains(title))
    }

    #[track_caller]
    pub fn wait_for_window(&self, title: &str) -> Window {
        poll(|| self.find_window(title))
            .unwrap_or_else(|| panic!("no window “{title}” among {:?}", self.windows()))
    }

    pub fn active_window(&self) -> Option<Window> {
        let id = self.try_run("xdotool", &["getactivewindow"]).ok()?;
        self.window_by_id(id.trim())
    }

    /// Waits until the active window's title contains this.
    #[track_caller]
    pub fn wait_for_active(&self, title: &str) -> Window {
        poll(|| self.active_window().filter(|w| w.title.contains(title)))
            .unwrap_or_else(|| panic!("{:?} is active, not “{title}”", self.active_window()))
    }

    pub fn activate(&self, window: &Window) {
        eventually("the window to take the focus", || {
            self.xdotool(&["windowactivate", &window.id.to_string()]);
            self.active_window().filter(|active| active.id == window.id)
        });
    }

    /// As its close button does. Alt+F4 can be lost while the window manager takes its keys anew.
    pub fn close(&self, window: &Window) {
        self.run("wmctrl", &["-i", "-c", &window.id.to_string()]);
    }

    fn window_by_id(&self, id: &str) -> Option<Window> {
        let title = self.try_run("xdotool", &["getwindowname", id]).ok()?;
        Some(Window {
            id: id.parse().ok()?,
            title: title.trim_end().to_owned(),
        })
    }

    pub fn click(&self, x: i32, y: i32) {
        self.xdotool(&["mousemove", &x.to_string(), &y.to_string(), "click", "1"]);
    }

    /// In xdotool's spelling, several separated by spaces: `"ctrl+a Return"`.
    pub fn keys(&self, keys: &str) {
        let args: Vec<&str> = ["key"].into_iter().chain(keys.split(' ')).collect();
        self.xdotool(&args);
    }

    pub fn type_text(&self, text: &str) {
        self.xdotool(&["type", "--", text]);
    }

    /// The clipboard's text, or nothing if it holds none.
    pub fn clipboard(&self) -> Option<String> {
        self.try_run("xclip", &["-selection", "clipboard", "-out"])
            .ok()
    }

    pub fn set_clipboard(&self, text: &str) {
        let (input, mut writer) = std::io::pipe().unwrap();
        let mut xclip = self.command("xclip");
        self.spawn(xclip.args(["-selection", "clipboard"]).stdin(input));
        writer.write_all(text.as_bytes()).unwrap();
        drop(writer);
        eventually("the clipboard", || {
            self.clipboard().filter(|held| held == text)
        });
    }

    /// Every notification so far, oldest first. Those on the screen are closed.
    pub fn notifications(&self) -> Vec<Notification> {
        self.run("dunstctl", &["close-all"]);
        let history: Value = serde_json::from_str(&self.run("dunstctl", &["history"])).unwrap();
        let mut entries = history["data"][0].as_array().cloned().unwrap_or_default();
        entries.sort_by_key(|entry| entry["id"]["data"].as_i64());
        let read = |entry: &Value| {
            let field = |name: &str| entry[name]["data"].as_str().unwrap().to_owned();
            Notification {
                app: field("appname"),
                title: field("summary"),
                body: field("body"),
            }
        };
        entries.iter().map(read).collect()
    }

    /// As a click on the notification that is on the screen, if one is.
    pub fn act_on_notification(&self) {
        let _ = self.try_run("dunstctl", &["action"]);
    }

    /// Waits for a notification whose title or body contains this.
    #[track_caller]
    pub fn wait_for_notification(&self, text: &str) -> Notification {
        eventually(&format!("the notification “{text}”"), || {
            let mut all = self.notifications().into_iter();
            all.find(|shown| shown.title.contains(text) || shown.body.contains(text))
        })
    }

    /// Saves the whole screen; the file's extension gives the format.
    pub fn screenshot(&self, path: &Path) {
        self.run(
            "import",
            &["-silent", "-window", "root", path.to_str().unwrap()],
        );
    }
}
