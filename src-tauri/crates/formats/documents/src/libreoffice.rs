//! Converting through LibreOffice, for the old binary formats and for drawing pages.
//!
//! The Rust readers of DOC and PPT drop raised text, ticks or comments without a word.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use deskhand_process::{Command, Confinement, Reach, Sandbox, find_program};
use deskhand_tool::{Places, ToolError};

use crate::{Format, limits};

/// A document can name addresses to load, and macros to run. Where there is no sandbox, only these stop them.
const SETTINGS: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
<prop oor:name="DisableActiveContent"><value>true</value></prop>
</item>
<item oor:path="/org.openoffice.Office.Writer/Content/Update"><prop oor:name="Link"><value>2</value></prop></item>
<item oor:path="/org.openoffice.Office.Calc/Content/Update"><prop oor:name="Link"><value>1</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Filter/PDF/Export"><prop oor:name="ExportHiddenSlides"><value>true</value></prop></item>
</oor:items>"#;

pub fn program() -> Option<PathBuf> {
    let installed = match env::var_os("ProgramFiles") {
        Some(folder) => Path::new(&folder).join(r"LibreOffice\program\soffice.exe"),
        None => "/Applications/LibreOffice.app/Contents/MacOS/soffice".into(),
    };
    let names = ["soffice".into(), "libreoffice".into(), installed];
    names.iter().find_map(|name| find_program(name).ok())
}

pub(crate) async fn convert(
    places: &Places,
    name: &str,
    bytes: &[u8],
    from: Format,
    to: Format,
) -> Result<Vec<u8>, ToolError> {
    let program = program().ok_or_else(|| {
        ToolError::unavailable(format!(
            "{name} is {}, which needs LibreOffice. Ask the user to install that, or to save the file as {}.",
            from.words(),
            to.usual_ending().to_uppercase()
        ))
    })?;
    let failed = |why: &dyn std::fmt::Display| {
        ToolError::failed(format!("LibreOffice did not start for {name}: {why}"))
    };
    let scratch = tempfile::tempdir().map_err(|error| failed(&error))?;
    let folder = deskhand_tool::resolve_links(scratch.path()).map_err(|error| failed(&error))?;
    let (source, profile) = (
        folder.join("file").with_extension(from.usual_ending()),
        folder.join("profile"),
    );
    (fs::write(&source, bytes))
        .and_then(|()| fs::create_dir(folder.join("tmp")))
        .and_then(|()| fs::create_dir_all(profile.join("user")))
        .and_then(|()| fs::write(profile.join("user/registrymodifications.xcu"), SETTINGS))
        .map_err(|error| failed(&error))?;
    let profile = url::Url::from_file_path(&profile)
        .map_err(|()| failed(&"the folder for temporary files has no address"))?;
    // A profile of its own keeps the work from being handed to the user's open window.
    let mut command = Command::new(&program)
        .arg(format!("-env:UserInstallation={profile}"))
        .args([
            "--headless",
            "--norestore",
            "--convert-to",
            to.usual_ending(),
            "--outdir",
            "made",
        ])
        .arg(&source)
        .env("HOME", &folder)
        .current_dir(&folder);
    // A Snap has a sandbox of its own, and starts in no other.
    if let (Ok(sandbox), false) = (
        Sandbox::detect(&folder.join("layers")).await,
        program.starts_with("/snap"),
    ) {
        let mut confinement = Confinement::new(&folder.join("tmp"));
        confinement.hide_own_files(&places.home, &folder);
        confinement.grant(&folder, Reach::Write);
        (places.own.iter()).for_each(|own| confinement.limit(own, Reach::Hidden));
        command = command.confined(&sandbox, confinement);
    }
    let running = tokio::time::timeout(limits::DOCUMENT_TIME, command.output()).await;
    let output = running
        .map_err(|_| crate::child::too_slow(name))?
        .map_err(|error| failed(&error))?;
    fs::read(folder.join("made/file").with_extension(to.usual_ending())).map_err(|_| {
        let said = String::from_utf8_lossy(&output.stderr);
        ToolError::invalid(format!(
            "{name} is damaged or has a password, or a part of LibreOffice is not installed. It said: {}",
            deskhand_tool::shortened(said.lines().last().unwrap_or("nothing"), 200)
        ))
    })
}
