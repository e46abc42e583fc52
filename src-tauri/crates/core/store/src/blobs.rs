//! Pictures and long results. A blob's id is `CHAT-HASH`, so that it goes when its chat does.

use std::{
    fs::{self, File},
    io::{self, Seek},
    path::{Path, PathBuf},
};

use deskhand_tool::Blobs;
use tempfile::NamedTempFile;

use crate::Store;

pub(crate) const FOLDER: &str = "blobs";
const HASH_CHARACTERS: usize = 16;

pub struct ChatBlobs {
    folder: PathBuf,
    chat: String,
}

impl Store {
    pub fn blobs(&self, chat: &str) -> ChatBlobs {
        ChatBlobs {
            folder: self.blob_folder(),
            chat: chat.to_owned(),
        }
    }

    pub fn blob_file(&self, blob: &str) -> Option<PathBuf> {
        file(&self.blob_folder(), blob)
    }

    /// Holds a folder for each chat, which is deleted with it.
    pub fn blob_folder(&self) -> PathBuf {
        self.folder.join(FOLDER)
    }
}

impl Blobs for ChatBlobs {
    fn put(&self, content: &mut dyn io::Read) -> io::Result<String> {
        let folder = self.folder.join(&self.chat);
        fs::create_dir_all(&folder)?;
        let mut file = NamedTempFile::new_in(&folder)?;
        io::copy(content, &mut file)?;
        file.as_file().sync_data()?;
        file.rewind()?;
        let hash = blake3::Hasher::new()
            .update_reader(&mut file)?
            .finalize()
            .to_hex();
        let hash = &hash[..HASH_CHARACTERS];
        file.persist(folder.join(hash))?;
        Ok(format!("{}-{hash}", self.chat))
    }

    fn open(&self, blob: &str) -> io::Result<File> {
        File::open(file(&self.folder, blob).ok_or(io::ErrorKind::NotFound)?)
    }
}

/// The ids of the chat's blobs that stand in a text.
pub fn named_in<'a>(text: &'a str, chat: &str) -> Vec<&'a str> {
    let start = format!("{chat}-");
    let found = text.match_indices(&start);
    found
        .filter_map(|(at, _)| text.get(at..at + start.len() + HASH_CHARACTERS))
        .collect()
}

fn file(folder: &Path, blob: &str) -> Option<PathBuf> {
    // The id comes from a model or the page, and must not be able to name another file.
    let plain =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let (chat, hash) = blob.split_once('-')?;
    (plain(chat) && plain(hash)).then(|| folder.join(chat).join(hash))
}
