//! What a file is, whatever it is called.

use deskhand_documents::{Document, Format, Wanted};
use deskhand_fs::text::encoding_of;
use deskhand_tool::{Places, ToolError};

use crate::{Result, work::UserFile};

const WORKBOOKS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];

pub(crate) struct Opened {
    /// Absent if it is text.
    pub document: Option<Document>,
    /// Says so if it is misnamed.
    pub note: Option<String>,
}

pub(crate) async fn open(file: &UserFile, wanted: &Wanted, places: &Places) -> Result<Opened> {
    let (start, extension, name) = (file.start()?, file.extension(), &file.name);
    let misnamed = |what: &str| format!("Despite its name, {name} is {what}");
    if deskhand_documents::is_document(&start) || Format::of_text(name, &start).is_some() {
        let wanted = Wanted {
            styles: file.styles.linked.clone(),
            ..wanted.clone()
        };
        let document = deskhand_documents::read(places, name, file.bytes().await?, &wanted).await?;
        let fits = extension.is_empty() || document.format.has_ending(name);
        let note = (!fits).then(|| misnamed(document.format.words()) + ", and was read as one.");
        return Ok(Opened {
            document: Some(document),
            note,
        });
    }
    let is_workbook = WORKBOOKS.contains(&extension.as_str());
    let claims_more = Format::named(name).is_some_and(|it| it != Format::Eml) && extension != "dot";
    let problem = match opening(&start) {
        _ if start.is_empty() => format!("{name} is empty. Get it again."),
        _ if start.starts_with(b"SQLite format 3") => {
            format!("{name} is a SQLite database. Query it with sql.")
        }
        None if ["png", "jpg", "jpeg", "gif", "webp"].contains(&extension.as_str()) => {
            format!("{name} is a picture. Look at it with file_read.")
        }
        None if claims_more => format!(
            "{name} is damaged: it does not start as a .{extension} file does. Get it again."
        ),
        Some(text) if claims_more && text.starts_with('<') => {
            misnamed("a web page or XML")
                + ", as a failed download or an old export often is. Look at it with file_read."
        }
        Some(_) if claims_more && !is_workbook => {
            misnamed("plain text") + ". Read it with file_read."
        }
        _ => {
            let note = is_workbook.then(|| misnamed("plain text") + ", and was read as CSV.");
            return Ok(Opened {
                document: None,
                note,
            });
        }
    };
    Err(ToolError::invalid(problem))
}

/// How a text starts.
fn opening(start: &[u8]) -> Option<String> {
    Some(
        encoding_of(start, false)?
            .decode(start)
            .0
            .trim_start()
            .to_lowercase(),
    )
}

pub(super) fn is_json(file: &UserFile) -> Result<bool> {
    let starts_so = opening(&file.start()?).is_some_and(|text| {
        let mut signs = text.chars().filter(|it| !it.is_whitespace());
        matches!(
            (signs.next(), signs.next()),
            (Some('['), Some('{' | '[')) | (Some('{'), Some('"'))
        )
    });
    Ok(starts_so || ["json", "jsonl", "ndjson"].contains(&file.extension().as_str()))
}

/// Any text would pass for a table of one column.
pub(super) fn require_table(file: &UserFile) -> Result<()> {
    let text = opening(&file.start()?).unwrap_or_default();
    let (what, tool) = match file.extension().as_str() {
        _ if ["<!doctype", "<html", "<?xml", "<table"]
            .iter()
            .any(|tag| text.starts_with(tag)) =>
        {
            ("a web page or XML", "file_read")
        }
        "yaml" | "yml" | "toml" => ("nested data", "data_query"),
        _ => return Ok(()),
    };
    Err(ToolError::invalid(format!(
        "{} is {what}, not a table. Look at it with {tool}.",
        file.name
    )))
}
