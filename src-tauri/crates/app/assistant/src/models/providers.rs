//! The providers: their addresses and keys.

use std::{env, path::Path};

use deskhand_protocol::{FoundServer, KeySource, ModelChoice, ProviderInfo, SettingsInfo};
use deskhand_providers::{Client, Endpoint, PROVIDERS, Provider, USUAL_ADDRESSES, discover};
use deskhand_tool::{Description, lock};

use super::Models;
use crate::{
    Error, Result,
    secrets::{self, keychain},
    settings::Settings,
};

impl Models {
    /// Without its key.
    pub(super) fn endpoint(
        &self,
        provider: &'static Provider,
        settings: &Settings,
    ) -> Result<Endpoint> {
        let saved = settings.providers.get(provider.id);
        let address = saved.and_then(|saved| saved.base_url.as_deref());
        let path = ["providers", provider.id, "base_url"];
        let endpoint = match lock(&self.overrides).endpoint.clone() {
            Some(endpoint) if endpoint.provider.id == provider.id => endpoint,
            _ => Endpoint::new(provider, address.unwrap_or(provider.default_url))
                .map_err(|why| self.settings.mistake(&path, &why))?,
        };
        Ok(Endpoint {
            api_version: saved.and_then(|saved| saved.api_version.clone()),
            ..endpoint
        })
    }

    pub(super) async fn endpoint_with_key(&self, provider: &str) -> Result<Endpoint> {
        let provider = Provider::named(provider).map_err(Error::Usage)?;
        let settings = self.settings.load()?;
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

    pub(super) async fn client(&self, endpoint: Endpoint, chosen: &ModelChoice) -> Result<Client> {
        let (mut settings, ModelChoice { provider, model }) = (self.settings.load()?, chosen);
        let mut saved = settings.providers.remove(provider).unwrap_or_default();
        let mut own = saved.models.remove(model).unwrap_or_default();
        let context = self.run.context_window.or(own.context_tokens);
        own.context_tokens = context.or(saved.context_tokens);
        if own.price.is_some_and(|price| !price.is_valid()) {
            let path = ["providers", provider, "models", model, "price"];
            let why = "a price is below zero or not a number.";
            return Err(self.settings.mistake(&path, why));
        }
        let may_charge = endpoint.provider.needs_key || !endpoint.is_local();
        let client = Client::new(endpoint, model)?;
        let needs_cost = may_charge && self.spending_cap(&settings)?.is_some();
        let client = (client.with_settings(own).needing_cost(needs_cost))
            .with_memory(self.memory.clone(), saved.requests_per_minute);
        // A cap that counted nothing would be a false comfort.
        if needs_cost && !client.is_priced().await {
            return Err(Error::failed(format!(
                "The spending cap cannot be kept, because the price of {model} is unknown. Remove the cap, or add the price in dollars for a million tokens to {}: under [providers.{provider}.models.\"{model}\"], write price = {{ input = …, output = … }}.",
                self.settings.path().display()
            )));
        }
        Ok(client)
    }

    pub async fn find_servers(&self) -> Result<Vec<FoundServer>> {
        if let Ok(list) = env::var("DESKHAND_DISCOVER") {
            let addresses: Vec<String> = list.split_whitespace().map(str::to_owned).collect();
            let mistake = |why| Error::failed(format!("DESKHAND_DISCOVER has a mistake: {why}"));
            return discover(&addresses).await.map_err(mistake);
        }
        let usual = || USUAL_ADDRESSES.map(str::to_owned).into();
        let addresses = self.settings.load()?.discover.unwrap_or_else(usual);
        discover(&addresses)
            .await
            .map_err(|why| self.settings.mistake(&["discover"], &why))
    }

    pub async fn list(&self, provider: &str) -> Result<Vec<String>> {
        let client = Client::new(self.endpoint_with_key(provider).await?, "")?;
        Ok(client.list_models().await?)
    }

    pub fn info(&self, home: &Path) -> Result<SettingsInfo> {
        let settings = self.settings.load()?;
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
            model: self.chosen(&settings)?,
            providers,
            spending_cap: self.spending_cap(&settings)?,
            home: home.display().to_string(),
            file: self.settings.path().display().to_string(),
            version: env!("CARGO_PKG_VERSION").into(),
        })
    }

    pub async fn save_provider(
        &self,
        provider: &str,
        address: &str,
        key: Option<String>,
    ) -> Result<()> {
        let provider = Provider::named(provider).map_err(Error::Usage)?;
        let old = self.endpoint(provider, &self.settings.load()?)?;
        let new = Endpoint::new(provider, address).map_err(Error::Usage)?;
        let table = ["providers", provider.id];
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
            let otherwise = "The address was not changed";
            self.ui.require(description, otherwise).await?;
            self.settings.save(&table, "base_url", new.to_string())?;
            (lock(&self.overrides).endpoint).take_if(|it| it.provider.id == provider.id);
        }
        if let Some(key) = key.filter(|key| !key.trim().is_empty()) {
            secrets::save_key(provider, &key).await?;
            self.settings.save(&table, "keychain", true)?;
        }
        Ok(())
    }

    pub async fn forget_key(&self, provider: &str) -> Result<()> {
        let id = Provider::named(provider).map_err(Error::Usage)?.id;
        keychain::remove(id.into(), "key").await?;
        self.settings.save(&["providers", id], "keychain", false)
    }
}
