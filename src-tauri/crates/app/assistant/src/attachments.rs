//! Files and pictures that the user adds to a message.
//!
//! A file is read when it is attached, by the tools that the model would use and through their gate.
//! So what the user sees in the composer is what is sent, and no rule or protection has a way round.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use deskhand_protocol::{AttachFrom, Attached, Attachment, ChatState, ImageRef, Status};
use deskhand_tool::{Blobs, Call, Pattern, Picture, Rule, counted, limits, resolve_links};
use serde_json::json;

use crate::{Assistant, Error, folders::unusable, turns::Opening};

const DOCUMENTS: &[&str] = &["pdf", "docx", "docm", "xlsx", "xlsm", "xlsb", "xls", "ods"];

pub enum Given {
    File(PathBuf),
    /// The bytes of a picture's file.
    Picture(Vec<u8>),
}

/// What the user does outside the page. The page can only ask for the outcome.
#[async_trait]
pub trait Gestures: Send + Sync {
    async fn pick_files(&self, start: &Path) -> Vec<Given>;

    /// Each drop is given once.
    fn dropped(&self) -> Vec<Given>;

    /// The files or the picture on the clipboard, if the user has just pasted.
    async fn pasted(&self) -> Result<Vec<Given>, String>;

    /// Takes the window out of the way, or brings it back.
    async fn step_aside(&self, aside: bool);

    /// Shows a picture of the screen, and gives the part that the user marks. Both are PNG files.
    async fn mark_part(&self, screen: Vec<u8>) -> Option<Vec<u8>>;
}

impl Assistant {
    pub(crate) async fn attach(&self, chat: &str, source: AttachFrom) -> Result<Attached, Error> {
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
    pub(crate) async fn send_attached(
        self: &Arc<Self>,
        chat: &str,
        text: String,
    ) -> Result<(), Error> {
        let staged = self.store.staged(chat)?;
        if staged.is_empty() {
            return self.send(chat, text).await;
        }
        if self.chat_info(chat)?.state != ChatState::Idle {
            return Err(Error::failed(
                "Attachments cannot join a running turn. Wait until it is done, or stop it.",
            ));
        }
        let places = self.places_of(chat)?;
        let paths = staged.iter().filter_map(|one| one.attachment.path.as_ref());
        let rules: Vec<Rule> = paths
            .map(PathBuf::from)
            .filter(|path| !path.starts_with(&places.workspace) && !places.home.starts_with(path))
            .map(|path| Rule::allowing(Pattern::Read(path)))
            .collect();
        self.store.add_rules(&rules, Some(chat))?;
        let opening = Opening {
            message: Some(text),
            attachments: staged.iter().map(|one| one.attachment.clone()).collect(),
            ..Opening::default()
        };
        self.open_turn(chat, opening).await?;
        for one in staged {
            self.store.unstage(chat, one.id)?;
        }
        Ok(())
    }

    async fn given(&self, chat: &str, source: &AttachFrom) -> Result<Vec<Given>, Error> {
        let places = self.places_of(chat)?;
        let gestures = self.front.gestures();
        let gestures =
            gestures.ok_or_else(|| Error::failed("Only the window takes attachments."))?;
        Ok(match source {
            AttachFrom::Picker => {
                let picker = gestures.pick_files(&places.workspace);
                self.approver.showing(picker).await
            }
            AttachFrom::Drop => gestures.dropped(),
            AttachFrom::Clipboard => gestures.pasted().await.map_err(Error::Failed)?,
            AttachFrom::Screen => {
                let capture = async {
                    gestures.step_aside(true).await;
                    let part = match self.tools.broker.screen_for_the_user().await {
                        Ok(screen) => Ok(gestures.mark_part(screen).await),
                        Err(error) => Err(error),
                    };
                    gestures.step_aside(false).await;
                    part
                };
                let part = self.approver.showing(capture).await?;
                part.map(Given::Picture).into_iter().collect()
            }
            AttachFrom::Workspace { path } => match places.resolve(path)? {
                inside if inside.starts_with(&places.workspace) => vec![Given::File(inside)],
                _ => {
                    return Err(Error::failed(format!(
                        "{path} leads out of the workspace. Drop it on the window, or use Attach files."
                    )));
                }
            },
        })
    }

    async fn read_file(&self, chat: &str, given: &Path) -> Result<Attachment, Error> {
        let path = resolve_links(given).map_err(|error| unusable(given, &error))?;
        let metadata = path.metadata().map_err(|error| unusable(given, &error))?;
        let name = given
            .file_name()
            .unwrap_or(given.as_os_str())
            .to_string_lossy();
        let Some(place) = path.to_str() else {
            return Err(Error::failed(format!(
                "{name} has a name that is not valid Unicode. Rename it, and attach it again."
            )));
        };
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let (tool, mark) = match metadata.is_dir() {
            true => ("dir_list", "/"),
            false if DOCUMENTS.iter().any(|known| extension == *known) => ("doc_read", ""),
            false => ("file_read", ""),
        };
        let session = self.onlooker(chat, Some(&path))?;
        let call = Call::from_text(
            "attach".to_owned(),
            tool,
            &json!({ "path": place }).to_string(),
        );
        let outcome = self.tools.all.call(&session, &call).await?;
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
    ) -> Result<Attachment, Error> {
        let reading = tokio::task::spawn_blocking(|| Picture::from_file(bytes));
        let picture = reading.await.map_err(Error::failed)??;
        let blob = self.store.blobs(chat).put(&mut picture.bytes.as_slice());
        let name = match source {
            AttachFrom::Screen => "Screenshot",
            _ => "Pasted picture",
        };
        Ok(Attachment {
            name: name.into(),
            images: vec![ImageRef {
                blob: blob.map_err(|error| unusable(&self.store.blob_folder(), &error))?,
                media_type: picture.media_type.into(),
                width: picture.width,
                height: picture.height,
            }],
            ..Attachment::default()
        })
    }
}
