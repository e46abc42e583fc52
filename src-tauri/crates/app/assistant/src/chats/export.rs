//! A chat as one JSON document, with its pictures and long results.

use std::{collections::BTreeMap, fs};

use base64::{Engine, engine::general_purpose::STANDARD};
use deskhand_protocol::{ChatInfo, Entry, Event, ExportFormat};
use deskhand_store::{ChatKind, blobs_named_in};
use deskhand_tool::{Blobs, shortened};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Chats, as_title};
use crate::{Error, Result, limits};

const FORMAT: &str = "deskhand-chat";
const VERSION: u64 = 1;

/// Rules and the preset stay behind: a file must not be able to grant anything.
#[derive(Serialize, Deserialize)]
struct Export {
    format: String,
    version: u64,
    id: String,
    title: String,
    workspace: String,
    /// Of all its versions.
    entries: Vec<Entry>,
    /// The last turn of the current one.
    #[serde(default)]
    turn: Option<u32>,
    /// Base64, by id.
    blobs: BTreeMap<String, String>,
}

impl Chats {
    pub fn export(&self, chat: &str) -> Result<String> {
        let info = self.store.chat(chat)?;
        let entries = self.store.all_entries(chat)?;
        let sent = serde_json::to_string(&entries)?;
        let unsent = serde_json::to_string(&self.store.staged(chat)?)?;
        let is_unsent =
            |blob: &str| blobs_named_in(&unsent, chat).contains(&blob) && !sent.contains(blob);
        let mut blobs = BTreeMap::new();
        let files = fs::read_dir(self.store.blob_folder().join(chat));
        for file in files.into_iter().flatten().flatten() {
            let blob = format!("{chat}-{}", file.file_name().to_string_lossy());
            if self.store.blob_file(&blob).is_some() && !is_unsent(&blob) {
                blobs.insert(blob.clone(), STANDARD.encode(self.blob(&blob)?));
            }
        }
        Ok(serde_json::to_string_pretty(&Export {
            format: FORMAT.into(),
            version: VERSION,
            entries,
            turn: Some(self.store.turn(chat)?),
            id: info.id,
            title: info.title,
            workspace: info.workspace,
            blobs,
        })?)
    }

    /// As a new chat in the current workspace.
    pub async fn import(&self, bytes: &[u8]) -> Result<ChatInfo> {
        let export = read(&encoding_rs::UTF_8.decode(bytes).0).map_err(Error::failed)?;
        let chat = self.create(ChatKind::Conversation)?.id;
        if let Err(error) = self.fill(&chat, export) {
            self.delete(chat).await?;
            return Err(error);
        }
        self.info(&chat)
    }

    fn fill(&self, chat: &str, export: Export) -> Result<()> {
        // A blob's id names its chat, and stands in results' texts too.
        let mut entries = serde_json::to_string(&export.entries)?;
        for (old, content) in export.blobs {
            let damaged = |_| {
                Error::failed(format!(
                    "The picture or result {old} in this export is damaged."
                ))
            };
            let bytes = STANDARD.decode(content).map_err(damaged)?;
            let new = self.store.blobs(chat).put(&mut bytes.as_slice())?;
            if self.store.blob_file(&old).is_some() {
                entries = entries.replace(&old, &new);
            }
        }
        self.store.import(chat, serde_json::from_str(&entries)?)?;
        // A turn that was running when it was exported is closed before another version is shown.
        self.recover()?;
        if let Some(turn) = export.turn
            && self.store.turn_before(chat, turn).is_ok()
        {
            self.store.show_version(chat, turn)?;
        }
        let title = as_title(&export.title);
        if !title.is_empty() {
            self.store.rename_chat(chat, &title)?;
        }
        match self.store.chat(chat)?.title.is_empty() {
            true => Err(Error::failed("This export holds no message.")),
            false => Ok(()),
        }
    }

    pub async fn pick_and_export(
        &self,
        chat: &str,
        format: ExportFormat,
    ) -> Result<Option<String>> {
        let (text, extension) = match format {
            ExportFormat::Markdown => (self.as_markdown(chat)?, "md"),
            ExportFormat::Json => (self.export(chat)?, "json"),
        };
        let is_unfit = |it: char| it.is_control() || r#"/\:*?"<>|…"#.contains(it);
        let words = self.store.chat(chat)?.title.replace(is_unfit, " ");
        let words = shortened(words.trim_matches(['.', ' ']), limits::TITLE_CHARACTERS);
        let stem = if words.is_empty() { "Chat" } else { &words };
        self.ui.save_as(&format!("{stem}.{extension}"), &text).await
    }

    pub async fn pick_and_import(&self) -> Result<Option<ChatInfo>> {
        let Some(file) = self.ui.pick_file(None).await else {
            return Ok(None);
        };
        let bytes = fs::read(&file).map_err(Error::unusable(&file))?;
        self.import(&bytes).await.map(Some)
    }
}

fn read(text: &str) -> Result<Export, String> {
    let not_one =
        |why: String| format!("This is not a chat that Deskhand exported as JSON: {why}.");
    let document: Value = serde_json::from_str(text).map_err(|error| not_one(error.to_string()))?;
    if document["format"] != FORMAT {
        return Err(not_one(format!("its `format` is not \"{FORMAT}\"")));
    }
    if let Some(newer) = document["version"]
        .as_u64()
        .filter(|version| *version > VERSION)
    {
        return Err(format!(
            "This chat was exported by a newer Deskhand (format {newer}). Update Deskhand."
        ));
    }
    let export: Export =
        serde_json::from_value(document).map_err(|error| not_one(error.to_string()))?;
    match export.entries.first().map(|entry| &entry.event) {
        Some(Event::UserMessage { .. }) => Ok(export),
        _ => Err(not_one("it does not begin with a message".into())),
    }
}
