//! The keys of providers, services and databases, which are redacted from results and the log.

use std::{env, sync::LazyLock};

use deskhand_providers::PROVIDERS;
use deskhand_redact::Redactor;
use deskhand_tools_web::KEYED_SERVICES;
use tokio::sync::OnceCell;

use super::{entry_of, keychain, variable_of};
use crate::settings::{SettingsFile, databases};

/// For the whole process, as the environment and the keychain are.
pub(crate) static KEYS: LazyLock<Redactor> = LazyLock::new(|| {
    let of_providers = PROVIDERS.iter().map(|it| it.key_variable);
    let variables: Vec<&str> = of_providers
        .chain(KEYED_SERVICES.map(|it| it.variable))
        .collect();
    let starts = [variable_of(""), databases::variable("")];
    let keys = Redactor::default();
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy();
        if variables.contains(&&*name) || starts.iter().any(|start| name.starts_with(start)) {
            keys.add_setting(value.to_string_lossy().trim());
        }
    }
    keys
});

/// Adds those that the settings say are in the keychain, in use or not. It is asked only once,
/// as it may be locked.
pub async fn learn_saved_keys(file: &SettingsFile) {
    static ASKED: OnceCell<()> = OnceCell::const_new();
    let learn = async || {
        let Ok(settings) = file.load() else {
            return;
        };
        let providers = PROVIDERS.iter().filter(|it| settings.has_saved_key(it.id));
        let mut entries: Vec<String> = providers.map(|it| it.id.to_owned()).collect();
        let services = settings.web.keyed_services();
        entries.extend(services.filter_map(|it| entry_of(it.id).ok()));
        let saved = settings.databases.iter().filter(|(_, it)| it.keychain);
        entries.extend(saved.map(|(name, _)| databases::entry(name)));
        for entry in entries {
            match keychain::briefly(keychain::with(entry, |it| Ok(it.get_password().ok()))).await {
                Ok(key) => KEYS.add_setting(&key.unwrap_or_default()),
                Err(_) => return,
            }
        }
    };
    ASKED.get_or_init(learn).await;
}
