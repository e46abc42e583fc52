//! The settings as the window lists and changes them.

mod catalogue;
mod kind;
mod template;
#[cfg(test)]
mod tests;

use deskhand_protocol::Preference;
use deskhand_tool::{Description, lock};

use crate::{
    Assistant, Error, Folders,
    dispatch::open_with_the_system,
    settings::{Settings, SettingsText},
};
use catalogue::Setting;
use kind::Kind;

impl Assistant {
    fn catalogue(&self) -> Result<Vec<Setting>, Error> {
        let model = self.chosen_model(&self.settings()?).ok().flatten();
        Ok(catalogue::all(model.as_ref()))
    }

    pub(crate) fn preferences(&self) -> Result<Vec<Preference>, Error> {
        let text = SettingsText::read(&self.folders.settings_file())?;
        let settings = self.catalogue()?.into_iter();
        Ok(settings.map(|setting| described(setting, &text)).collect())
    }

    pub(crate) async fn set_preference(
        &self,
        key: &str,
        typed: Option<String>,
    ) -> Result<Vec<Preference>, Error> {
        let setting = self.catalogue()?.into_iter().find(|it| it.key() == key);
        let setting = setting.ok_or_else(|| Error::Usage(format!("There is no setting {key}.")))?;
        let typed = typed.as_deref().map(str::trim).filter(|it| !it.is_empty());
        let value = typed.map(|text| setting.kind.parse(text));
        let value = value.transpose().map_err(Error::Usage)?;
        let file = self.folders.settings_file();
        let tables: Vec<&str> = setting.tables.iter().map(String::as_str).collect();
        let edited = || {
            let text = Settings::edited(&file, &tables, setting.name, value.clone())?;
            match toml::from_str::<Settings>(&text) {
                Ok(settings) => Ok((text, settings)),
                Err(error) => Err(Error::Usage(error.message().into())),
            }
        };
        edited()?;
        // Turning a guarded switch off takes away what it gave.
        let switches_off = matches!(setting.kind, Kind::Switch) && typed != Some("true");
        if setting.guarded && !switches_off {
            let text = SettingsText::read(&file)?;
            let old = text
                .get(&setting.path())
                .map(|item| setting.kind.show(item));
            let description = Description::new(format!("Change the setting “{}”", setting.title))
                .fact("Setting", key)
                .fact("Until now", old.as_ref().unwrap_or(&setting.usual))
                .fact("From now on", typed.unwrap_or(&setting.usual));
            self.confirm_change(description).await?;
        }
        // Again, since the file may have been edited while the dialog was open.
        let (text, settings) = edited()?;
        Settings::write(&file, &text)?;
        self.tools.follow(&settings);
        self.preferences()
    }

    pub(crate) async fn pick_usual_workspace(&self) -> Result<Vec<Preference>, Error> {
        let start = self.default_workspace()?;
        if let Some(folder) = self.approver.showing(self.front.pick_folder(&start)).await {
            let folder = self.folders.workspace(&folder)?.display().to_string();
            Settings::save(&self.folders.settings_file(), &[], "workspace", folder)?;
            lock(&self.workspace).take();
        }
        self.preferences()
    }

    pub(crate) async fn confirm_opening_settings(&self) -> Result<(), Error> {
        let description = Description::new("Open the settings file in your editor")
            .fact("File", self.folders.settings_file().display());
        match self.approver.confirm(description).await {
            true => open_settings_file(&self.folders),
            false => Ok(()),
        }
    }

    pub(crate) async fn confirm_change(&self, description: Description) -> Result<(), Error> {
        match self.approver.confirm(description).await {
            true => Ok(()),
            false => Err(Error::failed(
                "Nothing was changed, because it was not confirmed in the dialog.",
            )),
        }
    }
}

/// In the user's editor, with every setting explained at its end.
pub fn open_settings_file(folders: &Folders) -> Result<(), Error> {
    let file = folders.settings_file();
    template::explain(&file)?;
    open_with_the_system(file.as_os_str())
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
