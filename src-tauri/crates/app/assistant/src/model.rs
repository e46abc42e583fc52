//! From `provider/model` to something that answers.

use std::sync::Arc;

use deskhand_agent::Model;
use deskhand_protocol::{ModelChoice, Profile, Recipient};
use deskhand_providers::Provider;

use crate::{Assistant, Error, local_model::LOCAL};

pub(crate) fn choice(text: &str) -> Result<ModelChoice, String> {
    let (provider, model) = text
        .split_once('/')
        .filter(|(_, model)| !model.trim().is_empty())
        .ok_or_else(|| {
            format!(
                "`{text}` does not name a model. Write PROVIDER/MODEL, as in compatible/my-model."
            )
        })?;
    Ok(ModelChoice {
        provider: match provider {
            LOCAL => LOCAL.into(),
            _ => Provider::named(provider)?.id.into(),
        },
        model: model.trim().to_owned(),
    })
}

impl Assistant {
    /// The model in use, and its key, which must be kept out of the chat.
    pub(crate) async fn model(&self) -> Result<(Arc<dyn Model>, Option<String>), Error> {
        let chosen = self.chosen_model(&self.settings()?)?.ok_or_else(|| {
            Error::Usage("No model is set up. Choose one in the window's Settings, or pass -m PROVIDER/MODEL.".into())
        })?;
        self.model_of(&chosen).await
    }

    pub(crate) fn model_for(&self, profile: &Profile) -> Result<Option<ModelChoice>, Error> {
        match profile.model.as_str() {
            "" => self.chosen_model(&self.settings()?),
            own => choice(own).map(Some).map_err(Error::Usage),
        }
    }

    pub(crate) fn recipient(&self, chat: &str) -> Result<Option<Recipient>, Error> {
        let Some(chosen) = self.model_for(&self.profile_of(chat)?)? else {
            return Ok(None);
        };
        if chosen.provider == LOCAL {
            let provider = "the built-in model".into();
            return Ok(Some(Recipient {
                provider,
                host: None,
            }));
        }
        let provider = Provider::named(&chosen.provider).map_err(Error::Usage)?;
        let address = self.endpoint(provider, &self.settings()?)?.url;
        Ok(Some(Recipient {
            provider: provider.name.into(),
            host: Some(address.authority().to_owned()),
        }))
    }

    pub(crate) async fn model_of(
        &self,
        chosen: &ModelChoice,
    ) -> Result<(Arc<dyn Model>, Option<String>), Error> {
        if chosen.provider == LOCAL {
            return Ok((self.built_in_model(&chosen.model)?, None));
        }
        self.served_model(chosen).await
    }

    async fn served_model(
        &self,
        chosen: &ModelChoice,
    ) -> Result<(Arc<dyn Model>, Option<String>), Error> {
        let endpoint = self.endpoint_with_key(&chosen.provider).await?;
        let key = endpoint.key.clone();
        Ok((Arc::new(self.client(endpoint, chosen).await?), key))
    }
}
