use std::{
    io::Write,
    path::{Path, PathBuf, is_separator},
    sync::Arc,
    time::Duration,
};

use deskhand_net::{Planned, Reply, Request, Url};
use deskhand_tool::{
    Approved, CancellationToken, Description, Effect, Group, Output, Places, PlanCx, RunCx, Tool,
    ToolError, size,
};
use deskhand_undo::{
    Coverage,
    disk::{self, Slot},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::{runtime::Handle, sync::watch, task::spawn_blocking};

use crate::{Plan, Web};

const TICK: Duration = Duration::from_millis(200);
/// The extensions of names under which a web page may be what was wanted.
const OF_PAGES: &str = "html htm xhtml shtml xml svg txt php asp aspx jsp";

pub(crate) struct Download(pub Arc<Web>);

/// Save a file from the web.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Args {
    url: String,
    /// The file, or a folder to put it in (end a new one with /).
    path: String,
    #[serde(default)]
    overwrite: bool,
}

#[derive(Clone)]
pub(crate) struct Target {
    path: PathBuf,
    /// The state of the file that is replaced, if one is.
    replaces: Option<String>,
    coverage: Coverage,
    places: Places,
}

impl Tool for Download {
    const NAME: &'static str = "download";
    const GROUP: Group = Group::Web;
    type Args = Args;
    type Plan = Plan<(Planned, Target)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let request = Request::get(&args.url)?.for_download();
        let (places, mut path) = (cx.places().clone(), cx.places().resolve(&args.path)?);
        if path.is_dir() || args.path.ends_with(is_separator) {
            path = places.resolve(&path.join(file_name(request.url())?).to_string_lossy())?;
        }
        cx.permissions()
            .heed_denials(&Effect::Write(path.clone()))?;
        places.restrictions.writing(&path, 0)?;
        let replaces =
            match disk::metadata(&path).map_err(|error| ToolError::io("reach", &path, &error))? {
                Some(old) if !args.overwrite || !old.is_file() || disk::mode(&old) & 0o222 == 0 => {
                    let advice = if args.overwrite {
                        ""
                    } else {
                        ", or set `overwrite`"
                    };
                    return Err(ToolError::invalid(format!(
                        "{} already exists, and stays. Use another name{advice}.",
                        path.display()
                    )));
                }
                old => old.as_ref().map(disk::witness),
            };
        let undo = self.0.undo.clone();
        let target = spawn_blocking(move || {
            let coverage = undo.coverage_of_entries(std::slice::from_ref(&path), &places);
            Target {
                path,
                replaces,
                coverage,
                places,
            }
        });
        let (target, request) = (
            target.await.map_err(broke_off)?,
            self.0.http.plan(request, cx).await?,
        );
        let summary = format!(
            "Download {} from {}",
            cx.places().short(&target.path),
            request.site()
        );
        let mut description = (request.describe(Description::new(summary)))
            .effect(Effect::Write(target.path.clone()))
            .fact("File", target.path.display())
            .undo(target.coverage.undoable.clone());
        if let Some(old) = &target.replaces {
            description = description
                .witness(old)
                .warning(format!("{} will be replaced.", target.path.display()));
        }
        Ok(Plan {
            description,
            work: (request, target),
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (request, target) = &plan.work;
        let answer = async { request.send().await?.success().await };
        let reply = cx.unless_stopped(answer).await??;
        let (url, kind, length, is_personal) = (
            reply.url.clone(),
            reply.media_type(),
            reply.length(),
            reply.is_personal,
        );
        let (progress, received) = watch::channel(0);
        let (undo, origin, cancel, saved) = (
            self.0.undo.clone(),
            cx.origin(),
            cx.cancel().clone(),
            target.clone(),
        );
        let mut saving = spawn_blocking(move || {
            let checkpoint = undo.checkpoint(&origin, &saved.coverage, &cancel)?;
            let hash = saved.save(reply, &progress, &cancel);
            // The file stands either way, and an unfinished checkpoint is finished at the next use.
            let lost = checkpoint
                .finish()
                .map(|changed| changed.lost)
                .unwrap_or_default();
            hash.map(|hash| (hash, lost))
        });
        let of_all = length
            .map(|length| format!(" of {}", size(length)))
            .unwrap_or_default();
        let (hash, lost) = loop {
            cx.progress(format!("{}{of_all}", size(*received.borrow())));
            if let Ok(ended) = tokio::time::timeout(TICK, &mut saving).await {
                break ended.map_err(broke_off)??;
            }
        };
        let (path, bytes) = (&target.path, *received.borrow());
        let mut text = format!(
            "Saved {} ({}) from {url}\nSHA-256: {hash}",
            path.display(),
            size(bytes)
        );
        if kind == "text/html"
            && path
                .extension()
                .is_none_or(|it| it != "html" && it != "htm")
        {
            text += "\n[The server sent a web page, which may be a sign-in or error page instead of the file.]";
        }
        text.extend(
            lost.iter()
                .map(|words| format!("\n[Not covered by undo: {words}]")),
        );
        let data = json!({ "path": path.to_string_lossy(), "url": url.as_str(), "bytes": bytes, "type": kind, "sha256": hash });
        let summary = format!("Downloaded {}, {}", cx.places().short(path), size(bytes));
        Ok(Output {
            private: is_personal,
            ..Output::new(summary, text).data(data)
        })
    }
}

fn broke_off(error: tokio::task::JoinError) -> ToolError {
    ToolError::failed(format!("The download broke off: {error}."))
}

/// From the address, not from the answer: the dialog must show it before anything is sent.
fn file_name(url: &Url) -> Result<String, ToolError> {
    let last = url.path().rsplit('/').next().unwrap_or_default();
    let name = percent_encoding::percent_decode_str(last).decode_utf8_lossy();
    let is_odd = |c: char| c.is_control() || "/\\:".contains(c);
    match name.is_empty() || name.starts_with('.') || name.contains(is_odd) {
        true => Err(ToolError::invalid(
            "The address gives no usable file name. End `path` with one.",
        )),
        false => Ok(name.into()),
    }
}

impl Target {
    /// Returns the content's hash. If it fails, neither a part of the file nor its new folders are left.
    fn save(
        &self,
        reply: Reply,
        progress: &watch::Sender<u64>,
        cancel: &CancellationToken,
    ) -> Result<String, ToolError> {
        let above = self.path.ancestors().skip(1);
        let new_folders: Vec<&Path> = above
            .take_while(|folder| folder.symlink_metadata().is_err())
            .collect();
        self.write(reply, progress, cancel).map_err(|mut error| {
            for folder in new_folders {
                let _ =
                    Slot::open(folder).and_then(|slot| slot.folder().and_then(|_| slot.remove()));
            }
            error.message += " Nothing was saved.";
            error
        })
    }

    /// Servers also call real files HTML, so how the content starts decides.
    fn refuse_a_page(&self, start: &[u8], is_html: bool) -> Result<(), ToolError> {
        let extension = self.path.extension().unwrap_or_default();
        let is_one_of = |all: &str| all.split(' ').any(|it| extension.eq_ignore_ascii_case(it));
        let is_page = start.starts_with(b"<") && (is_html || is_one_of("pdf"));
        if !is_page || extension.is_empty() || is_one_of(OF_PAGES) {
            return Ok(());
        }
        Err(ToolError::failed(format!(
            "The server sent a web page instead of {}, perhaps to sign in or to report an error. Get the file through the browser, or end `path` in .html to keep the page.",
            self.path.display()
        )))
    }

    fn write(
        &self,
        mut reply: Reply,
        progress: &watch::Sender<u64>,
        cancel: &CancellationToken,
    ) -> Result<String, ToolError> {
        let unwritable = |error| ToolError::io("write", &self.path, &error);
        // The server may have taken a while to answer.
        self.places.require_workspace(&self.path)?;
        let slot = Slot::create(&self.path).map_err(unwritable)?;
        let mut staged = slot.stage(None).map_err(unwritable)?;
        if slot
            .metadata()
            .map_err(unwritable)?
            .as_ref()
            .map(disk::witness)
            != self.replaces
        {
            return Err(ToolError::retryable(format!(
                "{} changed just now. Look at it first.",
                self.path.display()
            )));
        }
        let (mut hash, mut bytes, announced) = (Sha256::new(), 0, reply.length().unwrap_or(0));
        let runtime = Handle::current();
        let (is_html, mut has_begun) = (reply.media_type() == "text/html", false);
        while let Some(chunk) = runtime
            .block_on(cancel.run_until_cancelled(reply.chunk()))
            .ok_or_else(ToolError::stopped)??
        {
            let start = chunk.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&chunk);
            if !has_begun && !start.trim_ascii().is_empty() {
                has_begun = true;
                self.refuse_a_page(start.trim_ascii(), is_html)?;
            }
            bytes += chunk.len() as u64;
            self.places
                .restrictions
                .writing(&self.path, bytes.max(announced))?;
            staged.file.write_all(&chunk).map_err(unwritable)?;
            hash.update(&chunk);
            progress.send_replace(bytes);
        }
        staged.commit().map_err(unwritable)?;
        match slot.metadata().map_err(unwritable)? {
            Some(found) if found.len() == bytes => Ok(hash
                .finalize()
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect()),
            _ => Err(ToolError::failed(format!(
                "Another program changed {} at once.",
                self.path.display()
            ))),
        }
    }
}
