//! `deskhand models`.

use std::time::Duration;

use clap::Subcommand;
use deskhand_assistant::{
    Assistant, Error, Result, asked_to_end,
    trusted::{DownloadModel, HasSavedModel, UseLocalModel},
};
use deskhand_protocol::{
    LocalModel, LocalModels, ModelFile,
    request::{ListLocalModels, RemoveModel},
};
use deskhand_tool::{size, visible};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use crate::output;

#[derive(Subcommand)]
pub enum Models {
    /// List the catalogue, and what is downloaded
    List,
    /// Download a model, or go on with its download. It is put to use if no model is set up
    Download {
        /// From the catalogue, or OWNER/REPOSITORY[:QUANT] on Hugging Face [default: the one that suits this computer]
        name: Option<String>,
    },
    /// Use this downloaded model, or this GGUF file, from now on
    Use { name: String },
    /// Delete a download
    Remove { name: String },
}

pub async fn perform(api: &Assistant, command: Option<Models>, json: bool) -> Result<()> {
    let (text, data) = match command.unwrap_or(Models::List) {
        Models::List => {
            let all = api.call(ListLocalModels {}).await?;
            (listing(&all), serde_json::to_value(all)?)
        }
        Models::Download { name } => {
            let name = download(api, name).await?;
            let text = if api.call(HasSavedModel {}).await? {
                format!(
                    "Downloaded {name}. Use it with -m local/{name}, or `deskhand models use {name}`."
                )
            } else {
                api.call(UseLocalModel::new(&name)).await?;
                format!("Downloaded {name}. Deskhand now uses it.")
            };
            (text, json!({ "name": name }))
        }
        Models::Use { name } => {
            api.call(UseLocalModel::new(&name)).await?;
            let text = format!("Deskhand now uses {name}.");
            (text, json!({ "name": name }))
        }
        Models::Remove { name } => {
            let freed = api.call(RemoveModel::new(&name)).await?;
            let text = format!("Removed {name}, which frees {}.", size(freed));
            (text, json!({ "freed": freed }))
        }
    };
    output::print(&data, json, |_| vec![text.clone()])
}

fn listing(all: &LocalModels) -> String {
    let mut text: String = all.models.iter().map(entry).collect();
    text += &format!(
        "\n{} of memory is available. None of these sees pictures. They are kept in {}.\n",
        size(all.available_memory),
        all.folder
    );
    text + all.unavailable.as_deref().unwrap_or_default()
}

fn entry(model: &LocalModel) -> String {
    let state = match model.file {
        ModelFile::Missing => None,
        ModelFile::Paused { done } | ModelFile::Downloading { done, .. } => {
            Some(format!("{} so far", size(done)))
        }
        ModelFile::Checking | ModelFile::Ready => Some("downloaded".into()),
    };
    let facts = [
        model.bytes.map(size),
        model
            .memory
            .map(|bytes| format!("needs {} of memory", size(bytes))),
        (!model.fits).then(|| "does not fit now".into()),
        model.recommended.then(|| "recommended".into()),
        state,
    ];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    format!(
        "{:12} {}\n  {}\n",
        visible(&model.name),
        facts.join(", "),
        model.about
    )
}

async fn download(api: &Assistant, name: Option<String>) -> Result<String> {
    let mut all = api.call(ListLocalModels {}).await?.models.into_iter();
    let recommended = all.find(|model| model.recommended).map(|model| model.name);
    let name = name.or(recommended).unwrap_or_default();
    let style = ProgressStyle::with_template(
        "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
    );
    let bar = ProgressBar::no_length().with_style(style?);
    let downloaded = tokio::select! {
        downloaded = api.call(DownloadModel { name }) => downloaded,
        failed = show_progress(api, &bar) => failed.map(|()| None),
        _ = asked_to_end() => Ok(None),
    };
    bar.finish_and_clear();
    downloaded?
        .ok_or_else(|| Error::failed("Stopped. What arrived is kept; download again to go on."))
}

/// A bar at a terminal, and otherwise a line for every tenth. It returns only if it fails.
async fn show_progress(api: &Assistant, bar: &ProgressBar) -> Result<()> {
    let mut said = String::new();
    loop {
        tokio::time::sleep(Duration::from_millis(200)).await;
        for model in api.call(ListLocalModels {}).await?.models {
            let (name, bytes) = (model.name, model.bytes.unwrap_or_default());
            let line = match model.file {
                ModelFile::Downloading { done, .. } if bar.is_hidden() => {
                    format!(
                        "Downloading {name}: {}% of {}",
                        done * 10 / bytes.max(1) * 10,
                        size(bytes)
                    )
                }
                ModelFile::Downloading { done, .. } => {
                    bar.set_position(done);
                    if bar.length().is_none() {
                        // What an earlier run fetched says nothing about this one's speed.
                        bar.set_length(bytes);
                        bar.reset_eta();
                    }
                    format!("Downloading {name}")
                }
                ModelFile::Checking => "Verifying the checksum".into(),
                _ => continue,
            };
            if line != said {
                bar.suspend(|| output::note(&line));
                said = line;
            }
        }
    }
}
