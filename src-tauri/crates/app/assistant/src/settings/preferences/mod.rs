//! The settings as the window lists and changes them.

mod browser;
mod catalogue;
mod kind;
mod template;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use derive_new::new;
use deskhand_protocol::Preference;
use deskhand_tool::{Description, Term};

use super::{Settings, SettingsFile, SettingsText};
use crate::{
    Error, Folders, Result,
    models::Models,
    tools::Toolbox,
    ui::{Ui, open_with_the_system},
    workspaces::Workspaces,
};
use catalogue::Setting;
use kind::Kind;

#[derive(new)]
pub(crate) struct Preferences {
    settings: SettingsFile,
    ui: Arc<Ui>,
    workspaces: Arc<Workspaces>,
    models: Arc<Models>,
    toolbox: Arc<Toolbox>,
}

impl Preferences {
    fn catalogue(&self) -> Result<Vec<Setting>> {
        let model = self.models.chosen(&self.settings.load()?).ok().flatten();
        Ok(catalogue::all(model.as_ref()))
    }

    pub fn list(&self) -> Result<Vec<Preference>> {
        let text = self.settings.text()?;
        let settings = self.catalogue()?.into_iter();
        Ok(settings.map(|setting| described(setting, &text)).collect())
    }

    pub async fn set(&self, key: &str, typed: Option<String>) -> Result<Vec<Preference>> {
        let setting = self.catalogue()?.into_iter().find(|it| it.key() == key);
        let setting = setting.ok_or_else(|| Error::Usage(format!("There is no setting {key}.")))?;
        let typed = typed.as_deref().map(str::trim).filter(|it| !it.is_empty());
        let value = typed.map(|text| setting.kind.parse(text));
        let value = value.transpose().map_err(Error::Usage)?;
        let tables: Vec<&str> = setting.tables.iter().map(String::as_str).collect();
        let edited = || {
            let text = self.settings.edited(&tables, setting.name, value.clone())?;
            match toml::from_str::<Settings>(&text) {
                Ok(settings) => Ok((text, settings)),
                Err(error) => Err(Error::Usage(error.message().into())),
            }
        };
        edited()?;
        // Turning a guarded switch off takes away what it gave.
        let switches_off = matches!(setting.kind, Kind::Switch) && typed != Some("true");
        if setting.guarded && !switches_off {
            let text = self.settings.text()?;
            let old = text.get(&setting.path()).map(|it| setting.kind.show(it));
            let description = Description::new(format!("Change the setting “{}”", setting.title))
                .fact("Setting", key)
                .fact("Until now", old.as_ref().unwrap_or(&setting.usual))
                .fact("From now on", typed.unwrap_or(&setting.usual));
            self.ui.require(description, "Nothing was changed").await?;
        }
        // Again, since the file may have been edited while the dialog was open.
        let (text, settings) = edited()?;
        self.settings.write(&text)?;
        self.toolbox.follow(&settings);
        self.list()
    }

    pub async fn pick_workspace(&self) -> Result<Vec<Preference>> {
        if let Some(folder) = self.ui.pick_folder(&self.workspaces.default()?).await {
            self.workspaces.set_default(&folder)?;
        }
        self.list()
    }

    pub async fn confirm_opening_the_file(&self) -> Result<()> {
        let description = Description::new("Open the settings file in your editor")
            .path("File", self.settings.path());
        match self.ui.confirm(description, Term::Once).await {
            true => open(&self.settings),
            false => Ok(()),
        }
    }
}

/// In the user's editor, with every setting explained at its end.
pub fn open_settings_file(folders: &Folders) -> Result<()> {
    open(&folders.settings())
}

fn open(file: &SettingsFile) -> Result<()> {
    template::explain(file)?;
    open_with_the_system(file.path().as_os_str())
}

fn described(setting: Setting, text: &SettingsText) -> Preference {
    let path = setting.path();
    let value = text.get(&path).map(|item| setting.kind.show(item));
    let problem = value.as_deref().and_then(|value| match setting.kind {
        Kind::Folder => (!std::path::Path::new(value).is_dir())
            .then(|| "There is no such folder, so the usual one is used.".into()),
        kind => kind.parse(value).err(),
    });
    let problem = problem.map(|why| match text.line_of(&path) {
        Some(line) => format!("Line {line} of the settings file: {why}"),
        None => why,
    });
    Preference {
        key: setting.key(),
        page: setting.page.into(),
        section: setting.section,
        title: setting.title.into(),
        about: setting.about.into(),
        control: setting.kind.control(),
        value,
        usual: setting.usual,
        problem,
    }
}
