//! `deskhand backup` and `deskhand restore`. They open no store, so a damaged one does not stop them.

use std::path::Path;

use deskhand_assistant::{Error, Folders, Result};
use deskhand_tool::counted;

use crate::output;

pub async fn back_up(file: &Path) -> Result<()> {
    if file.exists() {
        return Err(Error::Usage(format!(
            "{} is there already. Choose another name, or delete it first.",
            file.display()
        )));
    }
    let files = deskhand_assistant::back_up(&Folders::find()?, file).await?;
    output::note(&format!(
        "Saved {} in {}.",
        counted(files, "file"),
        file.display()
    ));
    Ok(())
}

pub fn restore(file: &Path) -> Result<()> {
    let kept = deskhand_assistant::restore(&Folders::find()?, file)?;
    output::note("Restored. Keys are in no backup, so enter any that this computer lacks.");
    for folder in kept {
        output::note(&format!("What it replaced is in {}.", folder.display()));
    }
    Ok(())
}
