//! Adding, changing and removing servers. Nothing is saved or started before the user has seen it.

use std::env;

use deskhand_protocol::{ServerImport, ServerList, ServerPreset};
use deskhand_tool::{Description, Term, shortened};
use serde_json::{Value, json};

use super::{Servers, record::Records, sign_in::secret_of};
use crate::config::{
    Config, Named,
    import::{APPS, App, pasted},
    keys,
    presets::{PRESETS, Preset},
};

impl Servers {
    pub fn list(&self) -> ServerList {
        let preset = |preset: &Preset| ServerPreset {
            id: preset.id.into(),
            name: preset.name.into(),
            about: preset.about.into(),
            key: preset.key.as_ref().map(|key| key.what.into()),
        };
        let import = |app: &App| {
            let servers: Vec<String> = self
                .new_in(app)
                .ok()?
                .0
                .into_iter()
                .map(|(name, _)| name)
                .collect();
            (!servers.is_empty()).then(|| ServerImport {
                id: app.id.into(),
                app: app.name.into(),
                servers,
            })
        };
        ServerList {
            servers: self.all().iter().map(|server| server.info()).collect(),
            presets: PRESETS.iter().map(preset).collect(),
            imports: APPS.iter().filter_map(import).collect(),
            problems: self
                .file
                .read()
                .map_or_else(|why| vec![why], |(_, problems)| problems),
            file: self.file.0.display().to_string(),
        }
    }

    fn new_in(&self, app: &App) -> Result<(Named, Vec<String>), String> {
        let ((mut servers, problems), known) = (app.servers()?, self.all());
        servers.retain(|(name, _)| {
            known
                .iter()
                .all(|server| !server.name.eq_ignore_ascii_case(name))
        });
        Ok((servers, problems))
    }

    /// These three give the names of the servers that they added, which are then starting.
    pub async fn add_pasted(&self, json: &str) -> Result<Vec<String>, String> {
        self.add(pasted(json)?, Vec::new(), Vec::new()).await
    }

    pub async fn import(&self, id: &str) -> Result<Vec<String>, String> {
        let app = APPS.iter().find(|app| app.id == id);
        let app = app.ok_or_else(|| {
            format!(
                "Servers can be imported from: {}.",
                APPS.map(|app| app.id).join(", ")
            )
        })?;
        match self.new_in(app)? {
            (servers, left_out) if !servers.is_empty() => {
                self.add(servers, Vec::new(), left_out).await
            }
            (_, problems) if !problems.is_empty() => Err(problems.join("\n")),
            _ => Err(format!("Every server of {} is here already.", app.name)),
        }
    }

    pub async fn add_preset(&self, id: &str, key: Option<String>) -> Result<Vec<String>, String> {
        let preset = PRESETS
            .iter()
            .find(|preset| preset.id == id)
            .ok_or_else(|| {
                format!(
                    "There is no preset {}. There are: {}.",
                    shortened(id, 64),
                    PRESETS.map(|it| it.id).join(", ")
                )
            })?;
        let key = key
            .map(|key| key.trim().to_owned())
            .filter(|key| !key.is_empty() && preset.key.is_some());
        let secret = if key.is_some() {
            format!("mcp.{id}.key")
        } else {
            id.to_owned()
        };
        let mut stands_for_key = format!("{{secret:{secret}}}");
        if let Some(needed) = preset.key.as_ref().filter(|_| key.is_none()) {
            let (name, what, variable) = (preset.name, needed.what, needed.variable);
            if env::var(variable).is_ok_and(|value| !value.is_empty()) {
                stands_for_key = format!("${{{variable}}}");
            } else if self.host.secret(id).await.is_err() {
                return Err(format!(
                    "{name} needs {what}. Enter it in Settings, give it with `deskhand secrets set {id}`, or set {variable}."
                ));
            }
        }
        let servers = vec![(id.to_owned(), preset.config(&stands_for_key))];
        self.add(
            servers,
            key.map(|key| (secret, key)).into_iter().collect(),
            Vec::new(),
        )
        .await
    }

    async fn add(
        &self,
        mut servers: Named,
        mut secrets: Vec<(String, String)>,
        left_out: Vec<String>,
    ) -> Result<Vec<String>, String> {
        let (saved, _) = self.file.read()?;
        let mut description = Description::new(match servers.as_slice() {
            [(name, _)] => format!("Add and start the MCP server {name}"),
            all => format!("Add and start {} MCP servers", all.len()),
        });
        for (name, config) in &mut servers {
            let same = |(known, _): &&(String, _)| known.eq_ignore_ascii_case(name);
            if let Some((known, old)) = saved.iter().find(same) {
                name.clone_from(known);
                config.inherit(old);
            }
            if self.was_saved(name) {
                description = description.warning(format!(
                    "It replaces your server {name}, and takes over its rules."
                ));
            }
            let mut entry = json!(config);
            secrets.extend(keys::take_out(name, &mut entry));
            *config = serde_json::from_value(entry).map_err(|error| error.to_string())?;
            description = config.launch.describe(name, description);
        }
        for problem in left_out {
            description = description.warning(format!("Left out. {problem}"));
        }
        if !secrets.is_empty() {
            description = description.fact(
                "Keys",
                "go into the system keychain, and stand here by name",
            );
        }
        self.host
            .confirm(description, Term::Kept)
            .await
            .map_err(|why| format!("Nothing was added. {why}"))?;
        for (name, value) in secrets {
            // Without a keychain, the user gives it in the environment.
            if self.host.secret(&name).await.as_ref() != Ok(&value) {
                self.host.keep_secret(&name, Some(value)).await?;
            }
        }
        for (name, config) in &servers {
            let approved = (!config.disabled).then(|| config.launch.digest());
            let approved = approved.unwrap_or_default();
            Records::in_folder(&self.records, name).update(|record| record.approved = approved)?;
            self.file.edit(name, |entries, key| {
                drop(entries.insert(key, json!(config)))
            })?;
            self.restart(name)?;
        }
        servers.retain(|(_, config)| !config.disabled);
        Ok(servers.into_iter().map(|(name, _)| name).collect())
    }

    /// In the background.
    pub fn restart(&self, name: &str) -> Result<(), String> {
        self.named(name).map(|server| server.restart(None))
    }

    /// Waits until it runs or has failed.
    pub async fn settled(&self, name: &str) -> Result<(), String> {
        self.named(name)?
            .settled()
            .await
            .map(drop)
            .map_err(|error| error.message)
    }

    pub fn switch(&self, name: &str, on: bool) -> Result<(), String> {
        self.set(name, "disabled", (!on).then_some(true.into()))?;
        let server = self.named(name)?;
        // So that the page cannot bring back by itself what the user has turned off.
        server.records.update(|record| record.approved.clear())?;
        server.restart(None);
        Ok(())
    }

    pub fn choose_tools(&self, name: &str, tools: Option<Vec<String>>) -> Result<(), String> {
        let known = self.named(name)?.info().tools;
        let is_unknown =
            |tool: &&String| !known.is_empty() && known.iter().all(|known| known.name != **tool);
        if let Some(unknown) = tools.iter().flatten().find(is_unknown) {
            let names: Vec<&str> = known.iter().map(|tool| tool.name.as_str()).collect();
            return Err(format!(
                "{name} has no tool {unknown}. It has: {}.",
                names.join(", ")
            ));
        }
        self.set(name, "disabledTools", None)?;
        self.set(name, "tools", tools.map(Value::from))
    }

    fn set(&self, name: &str, field: &str, value: Option<Value>) -> Result<(), String> {
        self.saved(name)?;
        self.file.edit(name, |entries, key| {
            if let Some(Value::Object(entry)) = entries.get_mut(&key) {
                entry.shift_remove(field);
                entry.extend(value.map(|value| (field.to_owned(), value)));
            }
        })
    }

    fn saved(&self, name: &str) -> Result<std::sync::Arc<super::Server>, String> {
        let server = Some(self.named(name)?).filter(|server| !server.is_given());
        server.ok_or_else(|| format!("{name} comes from --mcp, so there is nothing to change."))
    }

    /// With its keys and its sign-in.
    pub async fn remove(&self, name: &str) -> Result<(), String> {
        let take_out = || {
            self.file
                .edit(name, |entries, key| drop(entries.shift_remove(&key)))
        };
        let has_a_mistake = |entry| Config::read(name, &entry).is_err();
        if self.file.entry(name).is_some_and(has_a_mistake) {
            return take_out();
        }
        let server = self.saved(name)?;
        take_out()?;
        if let Some(ending) = server.stop() {
            let _ = ending.await;
        }
        let mut secrets = server.config().launch.own_secrets(name);
        secrets.extend(server.records.get().signed_in.then(|| secret_of(name)));
        server.records.forget();
        for secret in secrets {
            // One that was given in the environment is not there to forget.
            let _ = self.host.keep_secret(&secret, None).await;
        }
        Ok(())
    }
}
