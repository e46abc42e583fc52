//! The style sheets that were saved with a web page.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use deskhand_documents::{html::Linked, limits::STYLE_SHEET_BYTES};
use deskhand_fs::disk::Slot;
use deskhand_tool::{Decision, Effect, PlanCx};
use url::Url;

/// A page links to its sheets early on.
const HEAD_BYTES: u64 = 16 << 20;

/// They are loaded with the plan, since it has to name them.
#[derive(Default)]
pub(crate) struct Styles {
    pub linked: Linked,
    pub paths: Vec<PathBuf>,
}

impl Styles {
    /// Only sheets in the page's folder or below it, so that a page cannot have other files read.
    pub fn of(page: &Path, cx: &PlanCx) -> Option<Self> {
        let html = deskhand_fs::text::decoded(&start(page, HEAD_BYTES)?)?.to_string();
        let mut linked = Linked::of(&html, &Url::from_file_path(page).ok()?);
        let (folder, mut paths) = (page.parent()?, Vec::new());
        let may_read = |path: &PathBuf| {
            let judged = || cx.permissions().judge(&[Effect::Read(path.clone())], true);
            path.starts_with(folder)
                && !path.components().any(|it| it.as_os_str() == "..")
                && !matches!(judged(), Decision::Deny(_))
        };
        while let Some(url) = linked.next_pending() {
            let path = url.to_file_path().ok().filter(|_| url.scheme() == "file");
            if let Some(path) = path.filter(may_read)
                && let Some(bytes) = start(&path, STYLE_SHEET_BYTES + 1)
                && bytes.len() as u64 <= STYLE_SHEET_BYTES
            {
                linked.add(&url, &bytes);
                paths.push(path);
            }
        }
        Some(Self { linked, paths })
    }
}

/// Follows no link.
fn start(path: &Path, most: u64) -> Option<Vec<u8>> {
    let (file, mut bytes) = (Slot::open(path).ok()?.file().ok()?, Vec::new());
    file.take(most).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
