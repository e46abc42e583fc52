//! The most that one chat may cost.

use deskhand_protocol::ModelChoice;
use deskhand_providers::Client;
use deskhand_tool::Description;

use crate::{Assistant, Error, settings::Settings};

/// In the settings file, 0 stands for no cap.
fn checked(dollars: Option<f64>) -> Result<Option<f64>, String> {
    match dollars {
        Some(dollars) if !dollars.is_finite() || dollars < 0.0 => Err(format!(
            "{dollars} is not a spending cap. Give an amount of US dollars, such as 2.50."
        )),
        dollars => Ok(dollars.filter(|dollars| *dollars > 0.0)),
    }
}

impl Assistant {
    pub(crate) fn spending_cap(&self, settings: &Settings) -> Result<Option<f64>, Error> {
        match self.run.spending_cap {
            Some(_) => checked(self.run.spending_cap).map_err(Error::Usage),
            None => checked(settings.spending_cap)
                .map_err(|why| self.bad_setting(&["spending_cap"], &why)),
        }
    }

    /// A cap that counted nothing would be a false comfort.
    pub(crate) async fn check_price(
        &self,
        client: &Client,
        chosen: &ModelChoice,
        settings: &Settings,
    ) -> Result<(), Error> {
        if self.spending_cap(settings)?.is_none() || client.is_priced().await {
            return Ok(());
        }
        let ModelChoice { provider, model } = chosen;
        Err(Error::failed(format!(
            "The spending cap cannot be kept, because the price of {model} is unknown. Remove the cap, or add the price in dollars for a million tokens to {}: under [providers.{provider}.models.\"{model}\"], write price = {{ input = …, output = … }}.",
            self.folders.settings_file().display()
        )))
    }

    /// Raising or removing it needs a yes in the native dialog.
    pub(crate) async fn set_spending_cap(&self, dollars: Option<f64>) -> Result<(), Error> {
        let new = checked(dollars).map_err(Error::Usage)?;
        if let Some(old) = self.spending_cap(&self.settings()?)?
            && new.is_none_or(|new| new > old)
        {
            let title = new.map_or("Remove the spending cap".into(), |new| {
                format!("Let a chat cost up to ${new}")
            });
            let description = Description::new(title).fact("Cap until now", format!("${old}"));
            if !self.approver.confirm(description).await {
                return Err(Error::failed(
                    "The cap was not changed, because it was not confirmed in the dialog.",
                ));
            }
        }
        let file = self.folders.settings_file();
        Settings::save(&file, &[], "spending_cap", new.unwrap_or_default())
    }
}
