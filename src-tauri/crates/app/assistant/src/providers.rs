//! Which model is in use, and where it is.

use std::env;

use deskhand_protocol::{FoundServer, KeySource, ModelChoice, ProviderInfo, SettingsInfo};
use deskhand_providers::{Client, Endpoint, PROVIDERS, Provider, USUAL_ADDRESSES, discover};
use deskhand_tool::{Description, lock};

use crate::{
    Assistant, Error, Options,
    model::choice,
    secrets,
    settings::{Settings, SettingsText},
};

/// What `-m` and `--base-url` set. Each holds until the user chooses otherwise in Settings.
pub(crate) struct Overrides {
    model: Option<ModelChoice>,
    endpoint: Option<Endpoint>,
}

impl Overrides {
    pub fn new(options: &Options, settings: &Settings) -> Result<Self, Error> {
        let model = options
            .model
            .as_deref()
            .map(choice)
            .transpose()
            .map_err(Error::Usage)?;
        let chosen = model
            .clone()
            .or_else(|| choice(settings.model.as_deref()?).ok());
        let provider = Provider::named(
            chosen
                .as_ref()
                .map_or("compatible", |chosen| &chosen.provider),
        );
        let endpoint = options
            .base_url
            .as_deref()
            .map(|address| Endpoint::new(provider?, address));
        Ok(Self {
            model,
            endpoint: endpoint.transpose().map_err(Error::Usage)?,
        })
    }
}

impl Assistant {
    pub(crate) fn settings(&self) -> Result<Settings, Error> {
        Settings::load(&self.folders.settings_file())
    }

    /// Whether `-m` has named the model.
    pub(crate) fn has_model_override(&self) -> bool {
        lock(&self.overrides).model.is_some()
    }

    pub(crate) fn chosen_model(&self, settings: &Settings) -> Result<Option<ModelChoice>, Error> {
        match lock(&self.overrides).model.clone() {
            Some(model) => Ok(Some(model)),
            None => settings
                .model
                .as_deref()
                .map(choice)
                .transpose()
                .map_err(|why| self.bad_setting(&["model"], &why)),
        }
    }

    /// Without its key.
    pub(crate) fn endpoint(
        &self,
        provider: &'static Provider,
        settings: &Settings,
    ) -> Result<Endpoint, Error> {
        let saved = settings.providers.get(provider.id);
        let address = saved
            .and_then(|saved| saved.base_url.as_deref())
            .unwrap_or(provider.default_url);
        let endpoint = match lock(&self.overrides).endpoint.clone() {
            Some(endpoint) if endpoint.provider.id == provider.id => endpoint,
            _ => Endpoint::new(provider, address)
                .map_err(|why| self.bad_setting(&["providers", provider.id, "base_url"], &why))?,
        };
        Ok(Endpoint {
            api_version: saved.and_then(|saved| saved.api_version.clone()),
            ..endpoint
        })
    }

    pub(crate) fn bad_setting(&self, path: &[&str], why: &str) -> Error {
        let file = self.folders.settings_file();
        let line = SettingsText::read(&file)
            .ok()
            .and_then(|text| text.line_of(path));
        let place = line
            .map(|line| format!(" on line {line}"))
            .unwrap_or_default();
        Error::failed(format!("{} has a mistake{place}: {why}", file.display()))
    }

    pub(crate) async fn endpoint_with_key(&self, provider: &str) -> Result<Endpoint, Error> {
        let provider = Provider::named(provider).map_err(Error::Usage)?;
        let settings = self.settings()?;
        let mut endpoint = self.endpoint(provider, &settings)?;
        endpoint.key = secrets::key(provider, settings.has_saved_key(provider.id)).await?;
        if endpoint.key.is_none() && provider.needs_key && !endpoint.is_local() {
            return Err(Error::failed(format!(
                "{} needs a key. Enter it in Settings, or set {}.",
                provider.name, provider.key_variable
            )));
        }
        Ok(endpoint)
    }

    pub(crate) async fn client(
        &self,
        endpoint: Endpoint,
        chosen: &ModelChoice,
    ) -> Result<Client, Error> {
        let mut settings = self.settings()?;
        let mut saved = settings
            .providers
            .remove(&chosen.provider)
            .unwrap_or_default();
        let mut own = saved.models.remove(&chosen.model).unwrap_or_default();
        own.context_tokens = self
            .run
            .context_window
            .or(own.context_tokens)
            .or(saved.context_tokens);
        if own.price.is_some_and(|price| !price.is_valid()) {
            let path = [
                "providers",
                &chosen.provider,
                "models",
                &chosen.model,
                "price",
            ];
            return Err(self.bad_setting(&path, "a price is below zero or not a number."));
        }
        let may_charge = endpoint.provider.needs_key || !endpoint.is_local();
        let client = Client::new(endpoint, &chosen.model)?
            .with_settings(own)
            .needing_cost(may_charge && self.spending_cap(&settings)?.is_some())
            .with_memory(self.models.clone(), saved.requests_per_minute);
        if may_charge {
            self.check_price(&client, chosen, &settings).await?;
        }
        Ok(client)
    }

    pub(crate) async fn find_servers(&self) -> Result<Vec<FoundServer>, Error> {
        if let Ok(list) = env::var("DESKHAND_DISCOVER") {
            let addresses: Vec<String> = list.split_whitespace().map(str::to_owned).collect();
            let mistake = |why| Error::failed(format!("DESKHAND_DISCOVER has a mistake: {why}"));
            return discover(&addresses).await.map_err(mistake);
        }
        let usual = || USUAL_ADDRESSES.map(str::to_owned).into();
        let addresses = self.settings()?.discover.unwrap_or_else(usual);
        discover(&addresses)
            .await
            .map_err(|why| self.bad_setting(&["discover"], &why))
    }

    pub(crate) async fn list_models(&self, provider: &str) -> Result<Vec<String>, Error> {
        Ok(Client::new(self.endpoint_with_key(provider).await?, "")?
            .list_models()
            .await?)
    }

    pub(crate) fn settings_info(&self) -> Result<SettingsInfo, Error> {
        let settings = self.settings()?;
        let mut providers = Vec::new();
        for provider in PROVIDERS {
            let base_url = self.endpoint(provider, &settings)?.to_string();
            let key = secrets::source(provider, settings.has_saved_key(provider.id));
            let addressed =
                base_url != provider.default_url || settings.providers.contains_key(provider.id);
            providers.push(ProviderInfo {
                set_up: key != KeySource::Missing || addressed && !provider.needs_key,
                id: provider.id.into(),
                name: provider.name.into(),
                about: provider.about.into(),
                base_url,
                needs_key: provider.needs_key,
                key_variable: provider.key_variable.into(),
                key,
            });
        }
        Ok(SettingsInfo {
            model: self.chosen_model(&settings)?,
            providers,
            spending_cap: self.spending_cap(&settings)?,
            home: self.folders.home.display().to_string(),
            file: self.folders.settings_file().display().to_string(),
            version: env!("CARGO_PKG_VERSION").into(),
        })
    }

    pub(crate) fn choose_model(&self, model: &ModelChoice) -> Result<(), Error> {
        let ModelChoice { provider, model } =
            choice(&format!("{}/{}", model.provider, model.model)).map_err(Error::Usage)?;
        Settings::save(
            &self.folders.settings_file(),
            &[],
            "model",
            format!("{provider}/{model}"),
        )?;
        lock(&self.overrides).model = None;
        Ok(())
    }

    pub(crate) async fn save_provider(
        &self,
        provider: &str,
        address: &str,
        key: Option<String>,
    ) -> Result<(), Error> {
        let provider = Provider::named(provider).map_err(Error::Usage)?;
        let (old, new) = (
            self.endpoint(provider, &self.settings()?)?,
            Endpoint::new(provider, address).map_err(Error::Usage)?,
        );
        if old.to_string() != new.to_string() {
            let mut description = Description::new(format!("Send your chats to {new}"))
                .fact("Provider", provider.name)
                .fact("New address", &new)
                .fact("Old address", &old)
                .fact(
                    "It will receive",
                    "your messages, the results of tools, and this provider's key",
                );
            if new.url.scheme() == "http" && !new.is_local() {
                description = description.warning("This address is not encrypted.");
            }
            if !self.approver.confirm(description).await {
                return Err(Error::failed(
                    "The address was not changed, because it was not confirmed in the dialog.",
                ));
            }
            Settings::save(
                &self.folders.settings_file(),
                &["providers", provider.id],
                "base_url",
                new.to_string(),
            )?;
            lock(&self.overrides)
                .endpoint
                .take_if(|endpoint| endpoint.provider.id == provider.id);
        }
        if let Some(key) = key.filter(|key| !key.trim().is_empty()) {
            secrets::save_key(provider, &key).await?;
            self.note_saved_key(provider, true)?;
        }
        Ok(())
    }

    pub(crate) async fn forget_key(&self, provider: &str) -> Result<(), Error> {
        let provider = Provider::named(provider).map_err(Error::Usage)?;
        secrets::forget_key(provider).await?;
        self.note_saved_key(provider, false)
    }

    fn note_saved_key(&self, provider: &Provider, saved: bool) -> Result<(), Error> {
        let file = self.folders.settings_file();
        Settings::save(&file, &["providers", provider.id], "keychain", saved)
    }
}
