//! The most that one chat may cost.

use deskhand_tool::Description;

use super::Models;
use crate::{Error, Result, settings::Settings};

/// In the settings file, 0 stands for no cap.
fn checked(dollars: Option<f64>) -> Result<Option<f64>, String> {
    match dollars {
        Some(dollars) if !dollars.is_finite() || dollars < 0.0 => Err(format!(
            "{dollars} is not a spending cap. Give an amount of US dollars, such as 2.50."
        )),
        dollars => Ok(dollars.filter(|dollars| *dollars > 0.0)),
    }
}

impl Models {
    pub fn current_cap(&self) -> Result<Option<f64>> {
        self.spending_cap(&self.settings.load()?)
    }

    pub(super) fn spending_cap(&self, settings: &Settings) -> Result<Option<f64>> {
        match self.run.spending_cap {
            Some(_) => checked(self.run.spending_cap).map_err(Error::Usage),
            None => checked(settings.spending_cap)
                .map_err(|why| self.settings.mistake(&["spending_cap"], &why)),
        }
    }

    /// Raising or removing it needs a yes in the native dialog.
    pub async fn set_spending_cap(&self, dollars: Option<f64>) -> Result<()> {
        let new = checked(dollars).map_err(Error::Usage)?;
        if let Some(old) = self.current_cap()?
            && new.is_none_or(|new| new > old)
        {
            let title = new.map_or("Remove the spending cap".into(), |new| {
                format!("Let a chat cost up to ${new}")
            });
            let description = Description::new(title).fact("Cap until now", format!("${old}"));
            let otherwise = "The cap was not changed";
            self.ui.require(description, otherwise).await?;
        }
        self.settings.save(&[], "spending_cap", new.unwrap_or(0.0))
    }
}
