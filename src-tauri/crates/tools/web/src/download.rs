use std::{
    fs::File,
    io::Write,
    path::{Path, is_separator},
    sync::Arc,
    time::Duration,
};

use deskhand_net::{Planned, Reply, Request, Url};
use deskhand_tool::{CancellationToken, Restrictions, prelude::*, size};
use deskhand_undo::Destination;
use sha2::{Digest, Sha256};
use tokio::{runtime::Handle, sync::watch, task::spawn_blocking};

use crate::{Plan, Web};

const TICK: Duration = Duration::from_millis(200);
/// The extensions of names under which a web page may be what was wanted.
const OF_PAGES: &str = "html htm xhtml shtml xml svg txt php asp aspx jsp";

pub(crate) struct Download(pub Arc<Web>);

/// Save a file from the web.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(url = Url, path = Path)]
pub(crate) struct Args {
    url: String,
    /// The file, or a folder to put it in (end a new one with /).
    path: String,
    #[serde(default)]
    overwrite: bool,
}

impl Tool for Download {
    const NAME: &'static str = "download";
    const GROUP: Group = Group::Web;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Globe;
    const TITLES: &[&str] = &["Download {url}"];
    type Args = Args;
    type Plan = Plan<(Planned, Destination)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let request = Request::get(&args.url)?.for_download();
        let (places, mut path) = (cx.places(), cx.places().resolve(&args.path)?);
        if path.is_dir() || args.path.ends_with(is_separator) {
            path = places.resolve(&path.join(file_name(request.url())?).to_string_lossy())?;
        }
        let target = Destination::plan(path, &self.0.undo, cx).await?;
        if target.exists() && !args.overwrite {
            return Err(ToolError::invalid(format!(
                "{} already exists, and stays. Use another name, or set `overwrite`.",
                target.path.display()
            )));
        }
        let request = self.0.http.plan(request, cx).await?;
        let summary = format!(
            "Download {} from {}",
            cx.places().short(&target.path),
            request.site()
        );
        let mut description = target.describe(request.describe(Description::new(summary)));
        if let Some(replacing) = description.warnings.last_mut().filter(|_| target.exists()) {
            *replacing = format!("{} will be replaced.", target.path.display());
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
        let (origin, cancel, saved) = (cx.origin(), cx.cancel().clone(), target.clone());
        let restrictions = cx.places().restrictions.clone();
        let mut saving = spawn_blocking(move || {
            let fill =
                |file: &mut File| receive(reply, (file, &saved), &restrictions, &progress, &cancel);
            saved.write(&origin, &cancel, fill).map_err(|mut error| {
                error.message += " Nothing was saved.";
                error
            })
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

/// Servers also call real files HTML, so how the content starts decides.
fn refuse_a_page(path: &Path, start: &[u8], is_html: bool) -> Result<(), ToolError> {
    let extension = path.extension().unwrap_or_default();
    let is_one_of = |all: &str| all.split(' ').any(|it| extension.eq_ignore_ascii_case(it));
    let is_page = start.starts_with(b"<") && (is_html || is_one_of("pdf"));
    if !is_page || extension.is_empty() || is_one_of(OF_PAGES) {
        return Ok(());
    }
    Err(ToolError::failed(format!(
        "The server sent a web page instead of {}, perhaps to sign in or to report an error. Get the file through the browser, or end `path` in .html to keep the page.",
        path.display()
    )))
}

/// Gives the content's hash.
fn receive(
    mut reply: Reply,
    (file, target): (&mut File, &Destination),
    restrictions: &Restrictions,
    progress: &watch::Sender<u64>,
    cancel: &CancellationToken,
) -> Result<String, ToolError> {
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
            refuse_a_page(&target.path, start.trim_ascii(), is_html)?;
        }
        bytes += chunk.len() as u64;
        restrictions.writing(&target.path, bytes.max(announced))?;
        file.write_all(&chunk).map_err(target.unwritable())?;
        hash.update(&chunk);
        progress.send_replace(bytes);
    }
    Ok(hash
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect())
}
