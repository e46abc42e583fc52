//! Tries each capability for real, and says how to repair what fails.

use std::{fs, path::PathBuf, sync::Arc};

use derive_new::new;
use deskhand_agent::{Message, Request};
use deskhand_process::{Command, Confinement, Reach};
use deskhand_protocol::{Check, Lasting, Live};
use deskhand_tool::{CancellationToken, Pattern};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};

use super::{Caller, Calls};
use crate::{Error, Result, models::Models, secrets::keychain, tools::Toolbox};

const PAGE: &str = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n\
    <!doctype html><title>Deskhand is testing the browser</title>\
    <button onclick=\"this.textContent = 'Clicked'\">Test</button>";

#[derive(new)]
pub(crate) struct Doctor {
    calls: Arc<Calls>,
    toolbox: Arc<Toolbox>,
    models: Arc<Models>,
    data: PathBuf,
}

impl Doctor {
    /// `show` is told of each check as it ends. Once stopped, it gives those that had ended.
    pub async fn run(&self, stop: &CancellationToken, show: impl Fn(&Check)) -> Result<Vec<Check>> {
        let (caller, broker) = (self.calls.caller("deskhand doctor")?, &self.toolbox.broker);
        let mut checks = Vec::new();
        let mut found = |check: Check| {
            show(&check);
            checks.push(check);
        };
        let all = async {
            broker.examine(stop).await.into_iter().for_each(&mut found);
            found(broker.examine_own_desk(stop).await);
            found(match self.toolbox.browsers.settings().remote {
                Some(_) => {
                    Check::skipped("Browser", "A remote browser cannot reach the test page.")
                }
                None => Check::of("Browser", self.try_browser(&caller, stop).await),
            });
            found(match cfg!(windows) {
                true => Check::skipped(
                    "Sandbox",
                    "There is none for Windows, so commands ask for your full rights.",
                ),
                false => Check::of("Sandbox", self.try_sandbox().await),
            });
            let message = json!({ "message": "Deskhand is testing." });
            for (name, tool) in [("Notifications", "notify"), ("Speech", "speak")] {
                found(Check::of(name, must(&caller, tool, &message, stop).await));
            }
            found(Check::of("Keychain", keychain::try_it().await));
            found(Check::of("Model", self.try_model().await));
        };
        stop.run_until_cancelled(all).await;
        self.toolbox.end_chat(&caller.session.chat).await;
        Ok(checks)
    }

    async fn try_browser(&self, caller: &Caller, stop: &CancellationToken) -> Result<String> {
        let browser = self.toolbox.browsers.available().map_err(Error::Failed)?;
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let address = listener.local_addr()?;
        let host = Pattern::parse_in(&format!("host({address})"), &caller.session.places)?;
        caller.session.ledger.remember(&[host], Lasting::Chat)?;
        let serve = async {
            while let Ok((mut socket, _)) = listener.accept().await {
                // A browser opens connections that it never uses.
                tokio::spawn(async move {
                    let asked = socket.read(&mut [0; 8192]).await?;
                    socket
                        .write_all(if asked > 0 { PAGE.as_bytes() } else { b"" })
                        .await
                });
            }
        };
        let browse = async {
            let visit = json!({ "url": format!("http://{address}/") });
            let (click, wait) = (
                json!({ "selector": "button" }),
                json!({ "text": "Clicked" }),
            );
            must(caller, "browser_visit", &visit, stop).await?;
            must(caller, "browser_click", &click, stop).await?;
            must(caller, "browser_wait", &wait, stop).await
        };
        let browsed = tokio::select! {
            browsed = browse => browsed,
            () = serve => Err(Error::failed("The test page could not be served. Try again.")),
        };
        self.toolbox.browsers.end_chat(&caller.session.chat).await;
        browsed.map(|_| format!("{browser} opened a page and took a click."))
    }

    async fn try_sandbox(&self) -> Result<String> {
        let sandbox = self.toolbox.commands.sandbox().await;
        let sandbox = sandbox.clone().map_err(Error::Failed)?;
        let folder = || tempfile::tempdir_in(&self.data).map_err(Error::failed);
        let (scratch, inside, outside) = (folder()?, folder()?, folder()?);
        let (allowed, forbidden) = (inside.path().join("file"), outside.path().join("file"));
        let trial = Command::new("/bin/sh").args(["-c", r#"echo > "$0"; echo > "$1""#]);
        let trial = trial.args([&allowed, &forbidden]).current_dir("/");
        let mut confinement = Confinement::new(scratch.path());
        confinement.grant(inside.path(), Reach::Write);
        confinement.grant(outside.path(), Reach::Read);
        let confined = trial.confined(&sandbox, confinement);
        confined.output().await?;
        let name = sandbox.name();
        let undo = match sandbox.sees_writes() {
            true => "Undo sees each of its writes.",
            false => "Its writes cannot be seen here, so undo compares snapshots.",
        };
        match [allowed, forbidden].map(|file| fs::exists(file).unwrap_or(false)) {
            [true, false] => Ok(format!(
                "{name} let a command write in its own folder, and not outside. {undo}"
            )),
            _ => Err(Error::failed(format!(
                "{name} starts, but did not confine a command to its folder. Update it, and meanwhile treat every command as having your full rights."
            ))),
        }
    }

    /// Only as far as its first word, which is all that is paid for or waited for.
    async fn try_model(&self) -> Result<String> {
        let (model, _) = self.models.get("").await?;
        let began = CancellationToken::new();
        let show = |live| {
            if matches!(live, Live::Text { .. } | Live::Reasoning { .. }) {
                began.cancel();
            }
        };
        let request = Request {
            loaded: &[],
            system: "Answer in one word.",
            messages: &[Message::User("Are you there?".into())],
            tools: &[],
        };
        began
            .run_until_cancelled(model.answer(&request, &show))
            .await
            .transpose()?;
        Ok("It answered a question.".into())
    }
}

/// Through the gate, as any call goes.
async fn must(
    caller: &Caller,
    tool: &str,
    arguments: &Value,
    stop: &CancellationToken,
) -> Result<String> {
    let outcome = caller.call(tool, &arguments.to_string(), stop).await?;
    match outcome.is_ok() {
        true => Ok(outcome.text),
        false => Err(Error::Failed(outcome.text)),
    }
}
