//! The browser's settings and its live panel. What would widen the page's reach asks first.

use deskhand_protocol::{BrowserChoices, BrowserSettingsInfo};
use deskhand_tool::Description;
use url::Url;

use crate::{Assistant, Error, settings::Settings};

impl Assistant {
    pub(crate) async fn browser_settings(&self) -> Result<BrowserSettingsInfo, Error> {
        let settings = Settings::load(&self.folders.settings_file())?.browser;
        let browsers = self.tools.browsers.clone();
        browsers.set_settings(settings.clone());
        let found = tokio::task::spawn_blocking(move || browsers.available());
        let found = found.await.map_err(Error::failed)?;
        Ok(BrowserSettingsInfo {
            choices: BrowserChoices {
                executable: settings
                    .executable
                    .unwrap_or_default()
                    .display()
                    .to_string(),
                remote: settings.remote.unwrap_or_default(),
                keep_logins: settings.keep_logins,
                headless: settings.headless,
            },
            ready: found.is_ok(),
            found: found.unwrap_or_else(|why| why),
        })
    }

    pub(crate) async fn save_browser_settings(
        &self,
        new: BrowserChoices,
    ) -> Result<BrowserSettingsInfo, Error> {
        let old = self.browser_settings().await?.choices;
        let (executable, remote) = (new.executable.trim(), new.remote.trim());
        let is_web = |url: Url| matches!(url.scheme(), "http" | "https");
        if !remote.is_empty() && !Url::parse(remote).is_ok_and(is_web) {
            return Err(Error::Usage(
                "The server's address must start with http:// or https://.".into(),
            ));
        }
        let mut description = Description::new("Change the browser that Deskhand uses");
        if !executable.is_empty() && executable != old.executable {
            description = description.fact("It will run", executable);
        }
        if !remote.is_empty() && remote != old.remote {
            description = description.fact("All that it browses and types goes to", remote);
        }
        if new.keep_logins && !old.keep_logins {
            description = description.fact("Logins", "are kept, and every chat can use them");
        }
        if !description.preview.is_empty() {
            self.confirm_change(description).await?;
        }
        let file = self.folders.settings_file();
        Settings::save(&file, &["browser"], "executable", executable)?;
        Settings::save(&file, &["browser"], "remote", remote)?;
        Settings::save(&file, &["browser"], "keep_logins", new.keep_logins)?;
        Settings::save(&file, &["browser"], "headless", new.headless)?;
        self.browser_settings().await
    }

    /// Input from the panel passes no gate, so the page alone may not start it.
    pub(crate) async fn confirm_taking_over(&self, chat: &str) -> Result<(), Error> {
        let description = Description::new("Take over this chat's browser")
            .fact("Chat", self.store.chat(chat)?.title)
            .fact(
                "Until you hand it back",
                "your clicks and keys in the panel go to the page, and the assistant waits",
            )
            .fact("Recorded", "nothing that you type");
        if self.approver.confirm(description).await {
            self.tools
                .browsers
                .take_over(chat)
                .await
                .map_err(Error::failed)?;
        }
        Ok(())
    }
}
