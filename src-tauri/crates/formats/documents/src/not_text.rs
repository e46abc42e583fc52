//! The files that text cannot be written to, and what makes them instead.

use std::path::Path;

use deskhand_tool::ToolError;

/// Endings that text files have too, such as `.dot` and `.key`, are not here.
const KINDS: &[(&str, &str, &str)] = &[
    (
        "pdf docx docm dotx dotm doc odt ott pages epub",
        "a document",
        "Use doc_write, which makes .docx and .pdf files from Markdown, or doc_edit",
    ),
    (
        "xlsx xlsm xlsb xltx xltm xls xlt ods ots numbers",
        "a workbook",
        "Use sheet_write or sheet_edit for an .xlsx file, or csv_write for a .csv file",
    ),
    (
        "pptx pptm ppsx potx ppt odp otp odg",
        "a presentation or a drawing",
        "Use doc_write, which makes .pptx files from Markdown",
    ),
    (
        "png jpg jpeg gif webp bmp tif tiff heic",
        "a picture",
        "Use chart or download, or write an .svg file",
    ),
    ("sqlite sqlite3", "a database", "Use sql"),
    ("zip gz tgz", "an archive", "Use `archive`"),
    ("7z xz", "an archive", "Use a command"),
];

/// Refuses text that would make a broken file at `path`, or ruin the one that holds `old` now.
pub fn require_text_file(path: &Path, old: Option<&[u8]>) -> Result<(), ToolError> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let old = old.unwrap_or_default();
    let by_name = |ending: &std::ffi::OsStr| {
        let is_its = |kind: &&(&str, _, _)| kind.0.split(' ').any(|it| ending == it);
        KINDS.iter().find(is_its).map(|kind| (kind.1, kind.2))
    };
    let by_content = match old {
        _ if crate::is_document(old) => Some((
            "a document or an archive",
            "Use doc_write or sheet_write for a document, and another name for text",
        )),
        _ if old.starts_with(b"SQLite format 3\0") => by_name("sqlite".as_ref()),
        [0x89, b'P', b'N', b'G', ..] | [0xFF, 0xD8, 0xFF, ..] => by_name("png".as_ref()),
        _ => None,
    };
    // Banks export HTML and CSV as `.xls`, and old manuals are text named `.doc`.
    let is_text_already = (ending == "xls" || ending == "doc") && !old.is_empty();
    let by_name = by_name(&ending).filter(|_| by_content.is_some() || !is_text_already);
    by_name.or(by_content).map_or(Ok(()), |(kind, advice)| {
        Err(ToolError::invalid(format!(
            "{} is {kind}, and text would make a broken one, so nothing was written. {advice}.",
            path.display()
        )))
    })
}
