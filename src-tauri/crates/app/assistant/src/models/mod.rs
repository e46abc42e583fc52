//! From `provider/model` to something that answers.

mod built_in;
mod providers;
mod spending;

use std::sync::{Arc, Mutex};

use derive_new::new;
use deskhand_agent::Model;
use deskhand_protocol::{ModelChoice, Recipient};
use deskhand_providers::{Captioned, Endpoint, Memory, Provider};
use deskhand_tool::lock;

pub(crate) use built_in::{BuiltIn, LOCAL, LocalSettings};

use crate::{
    Error, Options, Result, RunOptions,
    settings::{Settings, SettingsFile},
    ui::Ui,
};

#[derive(new)]
pub(crate) struct Models {
    #[new(into)]
    overrides: Mutex<Overrides>,
    /// What has been found out about the models, and their rate limits.
    #[new(default)]
    memory: Arc<Memory>,
    built_in: Arc<BuiltIn>,
    settings: SettingsFile,
    run: Arc<RunOptions>,
    ui: Arc<Ui>,
}

/// What `-m` and `--base-url` set. Each holds until the user chooses otherwise in Settings.
#[derive(Clone)]
pub(crate) struct Overrides {
    model: Option<ModelChoice>,
    endpoint: Option<Endpoint>,
}

impl Overrides {
    pub fn new(options: &Options, settings: &Settings) -> Result<Self, String> {
        let model = options.model.as_deref().map(choice).transpose()?;
        let saved = || choice(settings.model.as_deref()?).ok();
        let chosen = model.clone().or_else(saved);
        let provider = Provider::named(chosen.as_ref().map_or("compatible", |it| &it.provider));
        let endpoint = |address| Endpoint::new(provider?, address);
        let endpoint = options.base_url.as_deref().map(endpoint).transpose()?;
        Ok(Self { model, endpoint })
    }
}

pub(crate) fn choice(text: &str) -> Result<ModelChoice, String> {
    let parts = text.split_once('/').filter(|it| !it.1.trim().is_empty());
    let (provider, model) = parts.ok_or_else(|| {
        format!("`{text}` does not name a model. Write PROVIDER/MODEL, as in compatible/my-model.")
    })?;
    Ok(ModelChoice {
        provider: match provider {
            LOCAL => LOCAL.into(),
            _ => Provider::named(provider)?.id.into(),
        },
        model: model.trim().to_owned(),
    })
}

impl Models {
    /// Whether `-m` has named the model.
    pub fn is_overridden(&self) -> bool {
        lock(&self.overrides).model.is_some()
    }

    pub fn chosen(&self, settings: &Settings) -> Result<Option<ModelChoice>> {
        match lock(&self.overrides).model.clone() {
            Some(model) => Ok(Some(model)),
            None => (settings.model.as_deref().map(choice).transpose())
                .map_err(|why| self.settings.mistake(&["model"], &why)),
        }
    }

    pub fn choose(&self, ModelChoice { provider, model }: &ModelChoice) -> Result<()> {
        let chosen = choice(&format!("{provider}/{model}")).map_err(Error::Usage)?;
        let text = format!("{}/{}", chosen.provider, chosen.model);
        self.settings.save(&[], "model", text)?;
        lock(&self.overrides).model = None;
        Ok(())
    }

    /// `name` is as in a profile: `provider/model`, or empty for the model in use.
    pub fn resolve(&self, name: &str) -> Result<Option<ModelChoice>> {
        match name {
            "" => self.chosen(&self.settings.load()?),
            name => choice(name).map(Some).map_err(Error::Usage),
        }
    }

    /// Also gives its key, which must be kept out of the chat. `name` is as for [`Self::resolve`].
    pub async fn get(&self, name: &str) -> Result<(Arc<dyn Model>, Option<String>)> {
        let chosen = self.resolve(name)?.ok_or_else(|| {
            Error::usage("No model is set up. Choose one in the window's Settings, or pass -m PROVIDER/MODEL.")
        })?;
        if chosen.provider == LOCAL {
            let context = self.run.context_window;
            return Ok((self.built_in.model(&chosen.model, context)?, None));
        }
        let endpoint = self.endpoint_with_key(&chosen.provider).await?;
        let key = endpoint.key.clone();
        Ok((Arc::new(self.client(endpoint, &chosen).await?), key))
    }

    /// For an agent, whose model may not see pictures.
    pub fn captioned(&self, model: Arc<dyn Model>) -> Arc<dyn Model> {
        let memory = self.memory.clone();
        Arc::new(Captioned { model, memory })
    }

    pub fn recipient(&self, name: &str) -> Result<Option<Recipient>> {
        let (provider, host) = match self.resolve(name)? {
            None => return Ok(None),
            Some(chosen) if chosen.provider == LOCAL => ("the built-in model".into(), None),
            Some(chosen) => {
                let provider = Provider::named(&chosen.provider).map_err(Error::Usage)?;
                let address = self.endpoint(provider, &self.settings.load()?)?.url;
                (provider.name.into(), Some(address.authority().to_owned()))
            }
        };
        Ok(Some(Recipient { provider, host }))
    }
}
