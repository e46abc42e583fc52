//! Moving the keys out of an `mcp.json` that was edited by hand, or by an earlier release.

use std::path::Path;

use serde_json::Value;

use super::{RECORDS, record::Records};
use crate::config::{
    Config, ServerFile,
    keys::{Keys, take_out},
    server_name,
};

/// One server's. Put `keys` into the keychain, and only then call [`Self::remove`].
pub struct WrittenKeys {
    pub keys: Keys,
    name: String,
    before: Value,
    after: Value,
}

impl WrittenKeys {
    pub fn in_folder(config: &Path) -> Vec<Self> {
        let (file, mut names) = (ServerFile::in_folder(config), Vec::new());
        let of_entry = |(written, before): (String, Value)| {
            let (name, mut after) = (server_name(&written), before.clone());
            // A second entry of one name would overwrite the first one's keys.
            let is_first = !names.contains(&name.to_lowercase());
            names.push(name.to_lowercase());
            let keys = take_out(&name, &mut after);
            (is_first && !keys.is_empty()).then_some(Self {
                keys,
                name,
                before,
                after,
            })
        };
        file.entries().into_iter().filter_map(of_entry).collect()
    }

    /// The server runs as before, so it stays approved if it was, and only then.
    pub fn remove(self, config: &Path, data: &Path) -> Result<(), String> {
        let digest = |entry| Config::read(&self.name, entry).map(|it| it.launch.digest());
        let digests = digest(&self.before).ok().zip(digest(&self.after).ok());
        ServerFile::in_folder(config).edit(&self.name, |entries, key| {
            if let Some(entry) = entries.get_mut(&key).filter(|it| **it == self.before) {
                *entry = self.after;
            }
        })?;
        let records = Records::in_folder(&data.join(RECORDS), &self.name);
        let Some((before, after)) = digests.filter(|_| records.exist()) else {
            return Ok(());
        };
        if let Some(mut listing) = records.listing().filter(|it| it.launch == before) {
            listing.launch.clone_from(&after);
            records.keep_listing(&listing)?;
        }
        records.update(|record| {
            record.approved = if record.approved == before {
                after
            } else {
                String::new()
            };
        })
    }
}
