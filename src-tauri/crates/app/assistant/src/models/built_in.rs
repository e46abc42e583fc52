//! The `local` provider: models that Deskhand runs itself.

use std::{
    num::{NonZeroU16, NonZeroU32},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use derive_new::new;
use deskhand_agent::Model;
use deskhand_local_model::{Engine, Hub, Library, Memory, Name, Tuning};
use deskhand_protocol::{LocalModels, ModelChoice};
use deskhand_tool::{Description, Term};
use serde::Deserialize;

use crate::{Error, Result, secrets::from_environment, settings::SettingsFile, ui::Ui};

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

#[derive(new)]
pub(crate) struct BuiltIn {
    library: Library,
    #[new(value = "Engine::installed()")]
    engine: Engine,
    home: PathBuf,
    settings: SettingsFile,
    ui: Arc<Ui>,
}

impl BuiltIn {
    pub fn list(&self) -> LocalModels {
        let memory = Memory::now();
        LocalModels {
            models: self.library.list(memory),
            available_memory: memory.available,
            folder: self.library.folder().display().to_string(),
            unavailable: self.engine.check().err().map(|why| why.to_string()),
        }
    }

    /// Gives the name to choose the model by, or `None` if the download was paused.
    pub async fn download(&self, name: &str) -> Result<Option<String>> {
        let hub = Hub::new(&self.hub_address()?, from_environment("HF_TOKEN"))?;
        Ok(self.library.download(&hub, &self.name(name)?).await?)
    }

    pub fn pause_download(&self, name: &str) {
        self.library.pause(name);
    }

    /// For the page. A name is sent to the hub, so it could carry the user's data there.
    pub async fn confirm_download(&self, text: &str) -> Result<Option<String>> {
        let name = self.name(text)?;
        if let Name::File(path) = &name {
            self.library.locate(&name)?;
            return Ok(Some(path.display().to_string()));
        }
        if !name.is_in_the_catalogue() && self.library.locate(&name).is_err() {
            let description = Description::new("Download a model from outside the catalogue")
                .fact("Model", text)
                .fact("From", self.hub_address()?);
            if !self.ui.confirm(description, Term::Once).await {
                return Err(Error::failed("It was not confirmed in the dialog."));
            }
        }
        self.download(text).await
    }

    /// Gives the number of bytes freed.
    pub fn remove(&self, name: &str) -> Result<u64> {
        // The disk gets the space back only once nothing has the file open.
        self.engine.unload();
        Ok(self.library.remove(&self.name(name)?)?)
    }

    pub fn unload(&self) {
        self.engine.unload();
    }

    /// Fails unless the model is here.
    pub fn choice(&self, text: &str) -> Result<ModelChoice> {
        let (name, provider) = (self.name(text)?, LOCAL.into());
        let file = self.library.locate(&name)?;
        let model = match name {
            Name::File(_) => file.display().to_string(),
            Name::Hub { .. } => text.into(),
        };
        Ok(ModelChoice { provider, model })
    }

    pub(super) fn model(&self, name: &str, context: Option<usize>) -> Result<Arc<dyn Model>> {
        let file = self.library.locate(&self.name(name)?)?;
        let (set, usual) = (self.settings.load()?.local, Tuning::default());
        let for_this_run = context.map(|tokens| u32::try_from(tokens).unwrap_or(u32::MAX));
        let minutes = |count: NonZeroU32| Duration::from_secs(60) * count.get();
        let tuning = Tuning {
            context_tokens: for_this_run
                .or(set.context.map(u32::from))
                .unwrap_or(usual.context_tokens),
            threads: set.threads.map_or(usual.threads, u16::from),
            temperature: (set.temperature.filter(|set| set.is_finite()))
                .unwrap_or(usual.temperature),
            idle: set.idle_minutes.map_or(usual.idle, minutes),
        };
        Ok(self.engine.model(format!("{LOCAL}/{name}"), file, tuning)?)
    }

    fn name(&self, text: &str) -> Result<Name> {
        Name::parse(text, &self.home).map_err(Error::usage)
    }

    fn hub_address(&self) -> Result<String> {
        let set = from_environment("HF_ENDPOINT").or(self.settings.load()?.local.hub);
        Ok(set.unwrap_or_else(|| Hub::USUAL_ADDRESS.into()))
    }
}
