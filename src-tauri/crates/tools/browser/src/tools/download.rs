use std::path::PathBuf;

use deskhand_tool::size;

use super::prelude::*;
use crate::browser::{Fetched, save};

pub struct Download(pub Browsers);

/// Save a download that is still waiting.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(name = Plain, path = Path)]
pub struct Args {
    /// Which, if several wait.
    name: Option<String>,
    /// A new file, or a folder (Downloads).
    path: Option<String>,
}

impl Tool for Download {
    browser_tool!("browser_download");
    const ROLE: Role = Role::Operates(Gesture::SaveDownload);
    const TITLES: &[&str] = &["Save the download"];
    type Plan = Plan<(Fetched, PathBuf)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let mut browser = self.0.look(cx).await?;
        let (waiting, undo) = (browser.fetched().clone(), browser.undo.clone());
        drop(browser);
        let is_meant =
            |fetched: &&Fetched| args.name.as_ref().is_none_or(|name| *name == fetched.name);
        let Some(fetched) = waiting.iter().find(is_meant) else {
            let names: Vec<&str> = waiting
                .iter()
                .map(|fetched| fetched.name.as_str())
                .collect();
            return Err(ToolError::not_found(match names.is_empty() {
                true => "No download is waiting. Click its link first.".into(),
                false => format!("No download has that name. Waiting: {}.", names.join(", ")),
            }));
        };
        let is_folder = args
            .path
            .as_ref()
            .is_some_and(|path| path.ends_with(['/', '\\']));
        let path = match args
            .path
            .map(|path| cx.places().resolve(&path))
            .transpose()?
        {
            Some(path) if is_folder || path.is_dir() => fetched.place(Some(&path), cx.places())?,
            Some(path) if path.exists() => {
                return Err(ToolError::invalid(format!(
                    "{} exists already. Choose another name.",
                    path.display()
                )));
            }
            Some(path) => path,
            None => fetched.place(None, cx.places())?,
        };
        let description = Description::new(format!("Save the download {}", fetched.name))
            .path("File", &path)
            .fact("Size", size(fetched.bytes))
            .effect(Effect::Write(path.clone()))
            .undo(undo.room_for(1, fetched.bytes))
            .witness(fetched.file.display());
        Plan::new(description, (fetched.clone(), path))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (fetched, path) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        save(fetched, path, browser.undo.clone(), cx).await?;
        browser.fetched().retain(|other| other.file != fetched.file);
        let text = format!(
            "Saved {} ({}) to {}",
            fetched.name,
            size(fetched.bytes),
            path.display()
        );
        let mut output = browser.output(format!("Saved {}", cx.places().short(path)), text);
        output.data["path"] = path.to_string_lossy().into();
        output.downloads.push(deskhand_protocol::Download {
            name: fetched.name.clone(),
            state: deskhand_protocol::DownloadState::Saved(path.display().to_string()),
        });
        Ok(output)
    }
}
