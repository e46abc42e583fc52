//! The `local` provider: models that Deskhand runs itself.

use std::{
    env,
    num::{NonZeroU16, NonZeroU32},
    sync::Arc,
    time::Duration,
};

use deskhand_agent::Model;
use deskhand_local_model::{Engine, Hub, Library, Memory, Name, Tuning};
use deskhand_protocol::{LocalModels, ModelChoice};
use deskhand_tool::Description;
use serde::Deserialize;

use crate::{Assistant, Error, Folders};

pub(crate) const LOCAL: &str = "local";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LocalSettings {
    context: Option<NonZeroU32>,
    threads: Option<NonZeroU16>,
    temperature: Option<f32>,
    idle_minutes: Option<NonZeroU32>,
    hub: Option<String>,
}

pub(crate) struct Local {
    pub library: Library,
    pub engine: Engine,
}

impl Local {
    pub fn new(folders: &Folders) -> Self {
        Self {
            library: Library::new(folders.data.join("models")),
            engine: Engine::installed(),
        }
    }
}

impl Assistant {
    pub fn local_models(&self) -> LocalModels {
        let memory = Memory::now();
        LocalModels {
            models: self.local.library.list(memory),
            available_memory: memory.available,
            folder: self.local.library.folder().display().to_string(),
            unavailable: self.local.engine.check().err().map(|why| why.to_string()),
        }
    }

    /// Gives the name to choose the model by, or `None` if the download was paused.
    pub async fn download_model(&self, name: &str) -> Result<Option<String>, Error> {
        let hub = Hub::new(&self.hub_address()?, variable("HF_TOKEN"))?;
        Ok(self
            .local
            .library
            .download(&hub, &self.model_name(name)?)
            .await?)
    }

    /// For the page. A name is sent to the hub, so it could carry the user's data there.
    pub(crate) async fn confirm_download(&self, text: &str) -> Result<Option<String>, Error> {
        let name = self.model_name(text)?;
        if let Name::File(path) = &name {
            self.local.library.locate(&name)?;
            return Ok(Some(path.display().to_string()));
        }
        if !name.is_in_the_catalogue() && self.local.library.locate(&name).is_err() {
            let description = Description::new("Download a model from outside the catalogue")
                .fact("Model", text)
                .fact("From", self.hub_address()?);
            if !self.approver.confirm(description).await {
                return Err(Error::failed("It was not confirmed in the dialog."));
            }
        }
        self.download_model(text).await
    }

    /// Gives the number of bytes freed.
    pub fn remove_model(&self, name: &str) -> Result<u64, Error> {
        // The disk gets the space back only once nothing has the file open.
        self.local.engine.unload();
        Ok(self.local.library.remove(&self.model_name(name)?)?)
    }

    pub fn has_a_model(&self) -> Result<bool, Error> {
        Ok(self.settings()?.model.is_some())
    }

    /// Saves the choice.
    pub fn use_local_model(&self, text: &str) -> Result<(), Error> {
        let name = self.model_name(text)?;
        let file = self.local.library.locate(&name)?;
        self.choose_model(&ModelChoice {
            provider: LOCAL.into(),
            model: match name {
                Name::File(_) => file.display().to_string(),
                Name::Hub { .. } => text.into(),
            },
        })
    }

    pub(crate) fn built_in_model(&self, name: &str) -> Result<Arc<dyn Model>, Error> {
        let file = self.local.library.locate(&self.model_name(name)?)?;
        let (set, usual) = (self.settings()?.local, Tuning::default());
        let for_this_run = self
            .run
            .context_window
            .map(|tokens| u32::try_from(tokens).unwrap_or(u32::MAX));
        let minutes = |count: NonZeroU32| Duration::from_secs(60) * count.get();
        let tuning = Tuning {
            context_tokens: for_this_run
                .or(set.context.map(u32::from))
                .unwrap_or(usual.context_tokens),
            threads: set.threads.map_or(usual.threads, u16::from),
            temperature: set
                .temperature
                .filter(|set| set.is_finite())
                .unwrap_or(usual.temperature),
            idle: set.idle_minutes.map_or(usual.idle, minutes),
        };
        Ok(self
            .local
            .engine
            .model(format!("{LOCAL}/{name}"), file, tuning)?)
    }

    fn model_name(&self, text: &str) -> Result<Name, Error> {
        Name::parse(text, &self.folders.home).map_err(|why| Error::Usage(why.to_string()))
    }

    fn hub_address(&self) -> Result<String, Error> {
        let set = variable("HF_ENDPOINT").or(self.settings()?.local.hub);
        Ok(set.unwrap_or_else(|| Hub::USUAL_ADDRESS.into()))
    }
}

fn variable(name: &str) -> Option<String> {
    let value = env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}
