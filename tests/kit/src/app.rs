//! The real window on a private desktop: its page through WebDriver, its dialogs as a user.

mod screens;

use std::{net::TcpStream, time::Duration};

use fantoccini::{Client, ClientBuilder, Locator, elements::Element};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::{
    desktop::{Desktop, Widget, Window, eventually},
    programs::program,
    server::free_port,
};

/// Its name on the accessibility bus.
pub const APP: &str = "deskhand-app";
pub const DIALOG: &str = "Deskhand needs your approval";
pub const COMPOSER: &str = "textarea[aria-label=Message]";

pub struct App<'a> {
    desktop: &'a Desktop,
    runtime: Runtime,
    client: Client,
}

impl<'a> App<'a> {
    pub fn open(desktop: &'a Desktop, args: &[String]) -> Self {
        let port = free_port();
        let mut driver = desktop.command("WebKitWebDriver");
        desktop.spawn(
            driver
                .arg(format!("--port={port}"))
                .env("TAURI_WEBVIEW_AUTOMATION", "true"),
        );
        eventually("WebKitWebDriver", || {
            TcpStream::connect(("127.0.0.1", port)).ok()
        });

        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let options =
            json!({ "webkitgtk:browserOptions": { "binary": program(APP), "args": args } });
        let mut builder = ClientBuilder::native();
        builder.capabilities(options.as_object().unwrap().clone());
        let client = runtime
            .block_on(builder.connect(&format!("http://127.0.0.1:{port}")))
            .unwrap();
        let app = Self {
            desktop,
            runtime,
            client,
        };
        app.wait_for("button");
        app
    }

    /// Without a tray, closing the window ends the app.
    pub fn quit(self) {
        self.close();
    }

    /// Closes the window as its close button does.
    pub fn close(&self) {
        let window = self.window();
        self.desktop.close(&window);
        eventually("the window to close", || {
            (!self.desktop.windows().contains(&window)).then_some(())
        });
    }

    /// By its whole title, as the workspace in an editor's title is called Deskhand too.
    pub fn window(&self) -> Window {
        eventually("the window", || {
            let mut windows = self.desktop.windows().into_iter();
            windows.find(|window| window.title == "Deskhand")
        })
    }

    /// From now on it drives the quick window's page, or the main one's.
    pub fn drive_window(&self, quick: bool) {
        eventually("the window's page", || {
            let handles = self.runtime.block_on(self.client.windows()).ok()?;
            handles.into_iter().find(|handle| {
                let switching = self.client.switch_to_window(handle.clone());
                self.runtime.block_on(switching).is_ok()
                    && self.script("return location.hash === '#quick'", &[]) == quick
            })
        });
    }

    /// Clicks this button of every dialog until the page says this, and gives what each showed.
    #[track_caller]
    pub fn answer_until(&self, button: &str, last_words: &str) -> Vec<String> {
        let mut dialogs = Vec::new();
        while eventually("a dialog or the end of the turn", || {
            match self.desktop.find_window(DIALOG) {
                Some(_) => Some(true),
                None => self.text().contains(last_words).then_some(false),
            }
        }) {
            dialogs.push(self.answer("?", button));
        }
        dialogs
    }

    /// Runs a function body in the page.
    pub fn script(&self, body: &str, args: &[Value]) -> Value {
        self.runtime
            .block_on(self.client.execute(body, args.to_vec()))
            .unwrap()
    }

    /// Calls the shell as any script in the page could, and does not wait for the reply.
    pub fn invoke(&self, name: &str, args: Value) {
        let body = "window.reply = null;
            window.__TAURI_INTERNALS__.invoke(...arguments).then(
                (value) => { window.reply = { value }; }, (error) => { window.reply = { error }; });";
        self.script(body, &[name.into(), args]);
    }

    /// `{value}` or `{error}`, of the latest [`Self::invoke`].
    pub fn reply(&self) -> Value {
        eventually("the reply", || {
            Some(self.script("return window.reply", &[])).filter(|reply| !reply.is_null())
        })
    }

    pub fn dispatch(&self, command: Value) -> Value {
        self.invoke("dispatch", json!({ "command": command }));
        self.reply()
    }

    pub fn count(&self, css: &str) -> usize {
        // In one step: WebDriver's own search fails if a match leaves the page meanwhile.
        let body = "return document.querySelectorAll(arguments[0]).length";
        self.script(body, &[css.into()]).as_u64().unwrap() as usize
    }

    #[track_caller]
    pub fn wait_for(&self, css: &str) -> Element {
        eventually(css, || {
            self.runtime
                .block_on(self.client.find(Locator::Css(css)))
                .ok()
        })
    }

    /// Where on the screen its middle is, for a real click.
    pub fn centre_of(&self, css: &str) -> (i32, i32) {
        let (x, y, width, height) = self
            .runtime
            .block_on(self.wait_for(css).rectangle())
            .unwrap();
        let page = self.desktop.wait_for_widget(APP, "filler", "");
        // The menu bar stands above the page.
        let top =
            page.y + page.height - self.script("return innerHeight", &[]).as_i64().unwrap() as i32;
        (
            page.x + (x + width / 2.0) as i32,
            top + (y + height / 2.0) as i32,
        )
    }

    pub fn text(&self) -> String {
        self.script("return document.body.innerText", &[])
            .as_str()
            .unwrap()
            .to_owned()
    }

    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        eventually(&format!("the page to say {text:?}"), || {
            self.text().contains(text).then_some(())
        });
    }

    /// Clicks the last enabled control whose accessible name or text starts with this.
    #[track_caller]
    pub fn click(&self, name: &str) {
        let named = format!(
            "(//*[self::button or self::a or self::summary or self::label or @role='tab' or starts-with(@role, 'menuitem')]\
             [not(@disabled)]\
             [starts-with(@aria-label, \"{name}\") or starts-with(normalize-space(), \"{name}\")])[last()]"
        );
        eventually(&format!("a control named {name:?}"), || {
            self.runtime.block_on(async {
                let control = self.client.find(Locator::XPath(&named)).await.ok()?;
                // WebDriver aims first and clicks later, so it misses a control that moves.
                let place = control.rectangle().await.ok()?;
                tokio::time::sleep(Duration::from_millis(200)).await;
                (control.rectangle().await.ok()? == place).then_some(())?;
                control.click().await.ok()
            })
        });
    }

    #[track_caller]
    pub fn click_on(&self, css: &str) {
        eventually(css, || {
            self.runtime.block_on(self.wait_for(css).click()).ok()
        });
    }

    /// Replaces a field's text by typing.
    pub fn fill(&self, css: &str, text: &str) {
        let field = self.wait_for(css);
        self.script(
            "arguments[0].select()",
            &[serde_json::to_value(&field).unwrap()],
        );
        self.runtime.block_on(field.send_keys(text)).unwrap();
    }

    /// Types a message and presses Enter.
    pub fn send(&self, message: &str) {
        self.wait_for("[data-state=idle]");
        self.fill(COMPOSER, &format!("{message}\u{E007}"));
    }

    pub fn draft(&self) -> String {
        self.runtime
            .block_on(self.wait_for(COMPOSER).prop("value"))
            .unwrap()
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn wait_for_focus_in_composer(&self) {
        let focused = "return document.hasFocus() && document.activeElement.matches(arguments[0])";
        eventually("the composer to have the focus", || {
            (self.script(focused, &[COMPOSER.into()]) == true).then_some(())
        });
    }

    /// Waits until the approval dialog shows this, and gives all of its text.
    #[track_caller]
    pub fn wait_for_dialog(&self, showing: &str) -> String {
        eventually(&format!("a dialog that shows {showing:?}"), || {
            self.desktop.find_window(DIALOG)?;
            let texts: Vec<String> = self
                .desktop
                .widgets(APP)
                .into_iter()
                .map(|widget| {
                    if widget.text.is_empty() {
                        widget.name
                    } else {
                        widget.text
                    }
                })
                .collect();
            Some(texts.join("\n")).filter(|text| text.contains(showing))
        })
    }

    #[track_caller]
    pub fn button(&self, name: &str) -> Widget {
        self.desktop.wait_for_widget(APP, "push button", name)
    }

    /// Waits for the dialog that shows this, and clicks its button with the pointer.
    #[track_caller]
    pub fn answer(&self, showing: &str, button: &str) -> String {
        let text = self.wait_for_dialog(showing);
        let dialog = self.desktop.wait_for_window(DIALOG);
        self.desktop.click_widget(APP, "push button", button);
        eventually("the dialog to close", || {
            (self.desktop.find_window(DIALOG).as_ref() != Some(&dialog)).then_some(())
        });
        text
    }
}
