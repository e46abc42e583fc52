//! Handing a file to the desktop. What could run something is never opened, only shown in its folder.

use std::{
    env::consts::OS,
    ffi::OsStr,
    fs::File,
    io::Read,
    path::Path,
    time::{Duration, Instant},
};

use deskhand_process::Command;
use deskhand_tool::ToolError;

use crate::Result;

/// What an app shows or plays. Anything else may be a program, a script or a launcher on some
/// system, and a web page or an SVG picture can hold a script.
const DOCUMENTS: &str = "pdf doc docx docm dotx odt rtf pages txt md log csv tsv json epub \
    xls xlsx xlsm xlsb xltx ods numbers ppt pptx potx odp key odg eml msg ics vcf \
    png jpg jpeg gif webp bmp tif tiff heic avif mp3 m4a wav ogg opus flac mp4 m4v mov mkv webm avi \
    zip 7z tar gz tgz";

/// An opener that has found no app has ended by then. One that has may stay for as long as the app.
const REFUSAL_TIME: Duration = Duration::from_millis(1500);

/// Whether it is only a document or a folder. `path` has its links resolved.
pub fn opens(path: &Path) -> bool {
    let ending = path
        .extension()
        .map(|it| it.to_string_lossy().to_lowercase());
    if path.is_dir() {
        // There an app is a folder.
        return OS != "macos" || ending.is_none();
    }
    let is_document = |ending: String| DOCUMENTS.split(' ').any(|it| it == ending);
    let mut start = Vec::new();
    // Some desktops go by the content.
    path.is_file()
        && ending.is_some_and(is_document)
        && (File::open(path).and_then(|file| file.take(256).read_to_end(&mut start))).is_ok()
        && !is_program(&start)
}

fn is_program(start: &[u8]) -> bool {
    let has = |mark: &[u8]| start.windows(mark.len()).any(|it| it == mark);
    start.starts_with(b"#!")
        || start.starts_with(b"\x7FELF")
        || start.starts_with(b"MZ") && has(b"\0")
        || has(b"[Desktop Entry]")
}

/// Opens it if it [`opens`], and else shows it in its folder.
pub async fn open_file(path: &Path, reveal: bool) -> Result<()> {
    let (program, is_opened) = (Command::new, !reveal && opens(path));
    let command = match OS {
        "windows" if is_opened && path.is_dir() => program("explorer").arg(path),
        _ if is_opened => opener(path.as_os_str()),
        "windows" => program("explorer").arg("/select,").arg(path),
        "macos" => program("open").arg("-R").arg(path),
        _ if select_in_file_manager(path).await => return Ok(()),
        _ => opener(path.parent().unwrap_or(path).as_os_str()),
    };
    let mut started = command
        .detach()
        .map_err(|error| ToolError::failed(error.to_string()))?;
    let deadline = Instant::now() + REFUSAL_TIME;
    while Instant::now() < deadline {
        match started.try_wait() {
            // Explorer ends with 1 even when it has done its work.
            Ok(Some(status)) if !status.success() && OS != "windows" => {
                let what = if is_opened {
                    "open"
                } else {
                    "show the folder of"
                };
                let path = path.display();
                return Err(ToolError::failed(format!(
                    "This computer has no app that could {what} {path}."
                )));
            }
            Ok(None) => tokio::time::sleep(Duration::from_millis(30)).await,
            _ => break,
        }
    }
    Ok(())
}

/// What starts the app that the user has for a file or an address.
pub fn opener(target: &OsStr) -> Command {
    let (program, first): (_, &[&str]) = match OS {
        "macos" => ("open", &[]),
        "windows" => ("rundll32", &["url.dll,FileProtocolHandler"]),
        _ => ("xdg-open", &[]),
    };
    Command::new(program).args(first).arg(target)
}

#[cfg(target_os = "linux")]
async fn select_in_file_manager(path: &Path) -> bool {
    const MANAGER: Option<&str> = Some("org.freedesktop.FileManager1");
    let Ok(address) = url::Url::from_file_path(path) else {
        return false;
    };
    let asking = crate::on_thread("the file manager", crate::limits::APP_START, move || {
        let (place, items) = (
            "/org/freedesktop/FileManager1",
            (vec![address.as_str()], ""),
        );
        let bus = zbus::blocking::Connection::session();
        Ok(bus
            .and_then(|bus| bus.call_method(MANAGER, place, MANAGER, "ShowItems", &items))
            .is_ok())
    });
    asking.await.unwrap_or(false)
}

#[cfg(not(target_os = "linux"))]
fn select_in_file_manager(_: &Path) -> std::future::Ready<bool> {
    std::future::ready(false)
}
