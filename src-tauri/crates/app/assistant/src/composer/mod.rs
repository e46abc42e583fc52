//! A message before it is sent, with the files and pictures that the user adds to it.
//!
//! A file is read when it is attached, by the tools that the model would use and through their gate.
//! So what the user sees in the composer is what is sent, and no rule or protection has a way round.

mod suggestions;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use derive_new::new;
use deskhand_documents::Format;
use deskhand_protocol::{AttachFrom, Attached, Attachment, ChatInfo, ChatState, ImageRef, Status};
use deskhand_store::{ChatKind, Store};
use deskhand_tool::{Blobs, Call, Pattern, Picture, Registry, Rule, counted, resolve_links, size};
use serde_json::json;

use crate::{
    Error, Given, Result,
    chats::Chats,
    limits,
    tools::Toolbox,
    turns::{Opening, Sessions, Turns},
    ui::Ui,
};

#[derive(new)]
pub(crate) struct Composer {
    store: Arc<Store>,
    chats: Arc<Chats>,
    sessions: Arc<Sessions>,
    turns: Arc<Turns>,
    tools: Registry,
    toolbox: Arc<Toolbox>,
    ui: Arc<Ui>,
}

impl Composer {
    pub async fn attach(&self, chat: &str, source: AttachFrom) -> Result<Attached> {
        let all = self.given(chat, &source).await?;
        let (offered, mut problems) = (all.len(), Vec::new());
        for (index, given) in all.into_iter().enumerate() {
            let staged = self.store.staged(chat)?;
            if staged.len() >= limits::ATTACHMENTS_IN_A_MESSAGE {
                problems.push(format!(
                    "A message takes at most {} attachments, which left out {}. Attach their folder instead.",
                    limits::ATTACHMENTS_IN_A_MESSAGE,
                    counted(offered - index, "file"),
                ));
                break;
            }
            let read = match given {
                Given::File(path) => self.read_file(chat, &path).await,
                Given::Picture(bytes) => self.read_picture(chat, &source, bytes).await,
            };
            match read {
                Ok(new) => {
                    self.store.stage(chat, &new)?;
                    // The same file again takes the place of its older reading.
                    let is_same = |old: &Attachment| {
                        *old == new || old.path.is_some() && old.path == new.path
                    };
                    for old in staged.iter().filter(|old| is_same(&old.attachment)) {
                        self.store.unstage(chat, old.id)?;
                    }
                }
                Err(error) => problems.push(error.to_string()),
            }
        }
        let staged = self.store.staged(chat)?;
        Ok(Attached {
            staged,
            offered,
            problems,
        })
    }

    /// The model may read on in what was attached, so each file gets a rule for this chat.
    pub async fn send(&self, chat: &str, text: String) -> Result<()> {
        let staged = self.store.staged(chat)?;
        if staged.is_empty() {
            return self.turns.send(chat, text).await;
        }
        if self.chats.info(chat)?.state != ChatState::Idle {
            return Err(Error::failed(
                "Attachments cannot join a running turn. Wait until it is done, or stop it.",
            ));
        }
        let places = self.chats.places(chat)?;
        let paths = staged.iter().filter_map(|one| one.attachment.path.as_ref());
        let rules: Vec<Rule> = paths
            .map(PathBuf::from)
            .filter(|path| !path.starts_with(&places.workspace) && !places.home.starts_with(path))
            .map(|path| Rule::allowing(Pattern::Read(path)))
            .collect();
        self.store.add_rules(&rules, Some(chat))?;
        let mut opening = Opening::new(Some(text));
        opening.attachments = staged.iter().map(|one| one.attachment.clone()).collect();
        self.turns.start(chat, opening).await?;
        for one in staged {
            self.store.unstage(chat, one.id)?;
        }
        Ok(())
    }

    /// Never in the main window's empty chat, which keeps its draft and its preset.
    pub async fn quick_ask(&self, text: String, clipboard: Option<String>) -> Result<ChatInfo> {
        let bytes = clipboard.as_ref().map_or(0, String::len);
        if bytes > limits::RESULT_BYTES {
            return Err(Error::Usage(format!(
                "The clipboard holds {}, over the limit of {}. Save it as a file, and attach that.",
                size(bytes as u64),
                size(limits::RESULT_BYTES as u64)
            )));
        }
        let chat = self.chats.create(ChatKind::Conversation)?.id;
        // As an attachment it counts as the user's data, and a site named in it as not typed by them.
        if let Some(text) = clipboard {
            let copied = Attachment {
                name: "Clipboard".into(),
                text,
                ..Attachment::default()
            };
            self.store.stage(&chat, &copied)?;
        }
        if let Err(error) = self.send(&chat, text).await {
            self.store.delete_chat(&chat)?;
            return Err(error);
        }
        self.chats.info(&chat)
    }

    async fn given(&self, chat: &str, source: &AttachFrom) -> Result<Vec<Given>> {
        let places = self.chats.places(chat)?;
        let gestures = self.ui.gestures()?;
        Ok(match source {
            AttachFrom::Picker => {
                let picker = gestures.pick_files(&places.workspace);
                self.ui.showing(picker).await
            }
            AttachFrom::Drop => gestures.dropped(),
            AttachFrom::Clipboard => gestures.pasted().await.map_err(Error::Failed)?,
            AttachFrom::Screen => {
                let capture = async {
                    gestures.step_aside(true).await;
                    let part = match self.toolbox.broker.screen_for_the_user().await {
                        Ok(screen) => Ok(gestures.mark_part(screen).await),
                        Err(error) => Err(error),
                    };
                    gestures.step_aside(false).await;
                    part
                };
                let part = self.ui.showing(capture).await?;
                part.map(Given::Picture).into_iter().collect()
            }
            AttachFrom::Workspace { path } => {
                let roots = suggestions::roots(&self.sessions.unrecorded(chat, None)?)?;
                let (file, mut roots) = (places.resolve(path)?, roots.iter().map(|it| &it.0));
                if !file.starts_with(&places.workspace) && !roots.any(|it| file.starts_with(it)) {
                    return Err(Error::failed(format!(
                        "{path} leads out of the workspace. Drop it on the window, or use Attach files."
                    )));
                }
                vec![Given::File(file)]
            }
        })
    }

    async fn read_file(&self, chat: &str, given: &Path) -> Result<Attachment> {
        let path = resolve_links(given).map_err(Error::unusable(given))?;
        let metadata = path.metadata().map_err(Error::unusable(given))?;
        let name = given.file_name().unwrap_or(given.as_os_str()).display();
        let Some(place) = path.to_str() else {
            return Err(Error::failed(format!(
                "{name} has a name that is not valid Unicode. Rename it, and attach it again."
            )));
        };
        let (tool, mark) = match metadata.is_dir() {
            true => ("dir_list", "/"),
            false if Format::named(place).is_some() => ("doc_read", ""),
            false => ("file_read", ""),
        };
        let session = self.sessions.unrecorded(chat, Some(&path))?;
        let arguments = json!({ "path": place }).to_string();
        let call = Call::from_text("attach".to_owned(), tool, &arguments);
        let outcome = self.tools.call(&session, &call).await?;
        if !matches!(outcome.status, Status::Ok | Status::Failed) {
            return Err(Error::failed(format!("{name}: {}", outcome.text)));
        }
        Ok(Attachment {
            name: format!("{name}{mark}"),
            path: Some(place.to_owned()),
            unread: !outcome.is_ok(),
            text: outcome.text,
            images: outcome.images,
        })
    }

    async fn read_picture(
        &self,
        chat: &str,
        source: &AttachFrom,
        bytes: Vec<u8>,
    ) -> Result<Attachment> {
        let reading = tokio::task::spawn_blocking(|| Picture::from_file(bytes));
        let picture = reading.await??;
        let blob = self.store.blobs(chat).put(&mut picture.bytes.as_slice());
        let name = match source {
            AttachFrom::Screen => "Screenshot",
            _ => "Pasted picture",
        };
        Ok(Attachment {
            name: name.into(),
            images: vec![ImageRef {
                blob: blob.map_err(Error::unusable(&self.store.blob_folder()))?,
                media_type: picture.media_type.into(),
                width: picture.width,
                height: picture.height,
            }],
            ..Attachment::default()
        })
    }
}
