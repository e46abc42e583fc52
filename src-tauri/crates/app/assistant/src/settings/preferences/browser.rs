//! The browser's settings. What would widen the page's reach asks first.

use deskhand_protocol::{BrowserChoices, BrowserSettingsInfo};
use deskhand_tool::Description;
use url::Url;

use super::Preferences;
use crate::{Error, Result};

impl Preferences {
    pub async fn browser(&self) -> Result<BrowserSettingsInfo> {
        let settings = self.settings.load()?.browser;
        let browsers = self.toolbox.browsers.clone();
        browsers.set_settings(settings.clone());
        let found = tokio::task::spawn_blocking(move || browsers.available());
        let found = found.await?;
        let executable = settings.executable.unwrap_or_default();
        Ok(BrowserSettingsInfo {
            choices: BrowserChoices {
                executable: executable.display().to_string(),
                remote: settings.remote.unwrap_or_default(),
                keep_logins: settings.keep_logins,
                headless: settings.headless,
            },
            ready: found.is_ok(),
            found: found.unwrap_or_else(|why| why),
        })
    }

    pub async fn save_browser(&self, new: BrowserChoices) -> Result<BrowserSettingsInfo> {
        let old = self.browser().await?.choices;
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
            self.ui.require(description, "Nothing was changed").await?;
        }
        let (file, table) = (&self.settings, &["browser"]);
        file.save(table, "executable", executable)?;
        file.save(table, "remote", remote)?;
        file.save(table, "keep_logins", new.keep_logins)?;
        file.save(table, "headless", new.headless)?;
        self.browser().await
    }
}
