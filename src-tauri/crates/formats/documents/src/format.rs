//! What a file really is.

use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::{child::Failure, package::Package};

const ZIP: &[u8] = b"PK\x03\x04";
/// The container of Office's older files, and of its encrypted ones.
const COMPOUND: &[u8] = b"\xD0\xCF\x11\xE0";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Pdf,
    Docx,
    Xlsx,
    Xlsb,
    Xls,
    Ods,
}

/// Whether a file that starts so is one for [`crate::read`], which may still refuse it.
pub fn is_document(start: &[u8]) -> bool {
    is_pdf(start) || start.starts_with(ZIP) || start.starts_with(COMPOUND)
}

pub fn is_pdf(start: &[u8]) -> bool {
    // Some servers send a mark or blank lines first.
    let start = start.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(start);
    start.trim_ascii_start().starts_with(b"%PDF-")
}

impl Format {
    pub(crate) fn of(bytes: &[u8]) -> Result<Self, Failure> {
        if is_pdf(bytes) {
            Ok(Self::Pdf)
        } else if bytes.starts_with(ZIP) {
            Self::of_package(bytes)
        } else if bytes.starts_with(COMPOUND) {
            Self::of_compound(bytes)
        } else {
            Err(other(
                "not a PDF, a Word file or a spreadsheet",
                "Check where it came from",
            ))
        }
    }

    fn of_package(bytes: &[u8]) -> Result<Self, Failure> {
        let mut package = Package::open(bytes)?;
        package.check_stated_size()?;
        // A range of a large workbook must not cost all of it.
        if package.stream("xl/workbook.xml")?.is_none() {
            package.check_size()?;
        }
        let kind = package.text("mimetype")?.unwrap_or_default();
        match package.main_part()?.to_lowercase() {
            _ if kind.contains("opendocument.spreadsheet") => Ok(Self::Ods),
            _ if kind.contains("opendocument") => Err(other(
                "an OpenDocument text or presentation",
                "Save it as DOCX or PDF",
            )),
            main if main.contains("document") => Ok(Self::Docx),
            main if main.ends_with("workbook.bin") => Ok(Self::Xlsb),
            main if main.contains("workbook") => Ok(Self::Xlsx),
            main if main.contains("presentation") => {
                Err(other("a PowerPoint presentation", "Save it as PDF"))
            }
            _ => Err(other(
                "a ZIP archive, not a document",
                "Unpack it with a command",
            )),
        }
    }

    fn of_compound(bytes: &[u8]) -> Result<Self, Failure> {
        let has_stream = |name: &str| {
            let name: Vec<u8> = name.bytes().chain([0]).flat_map(|byte| [byte, 0]).collect();
            // Entries of the directory are 128 bytes long, and start with the name.
            memmem::find_iter(bytes, &name).any(|at| at.is_multiple_of(128))
        };
        if has_stream("EncryptedPackage") {
            Err(Failure::password())
        } else if has_stream("WordDocument") {
            Err(other("in Word's old DOC format", "Save it as DOCX or PDF"))
        } else if has_stream("PowerPoint Document") {
            Err(other("a PowerPoint presentation", "Save it as PDF"))
        } else {
            Ok(Self::Xls)
        }
    }

    /// The usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Pdf => &["pdf"],
            Self::Docx => &["docx", "docm", "dotx"],
            Self::Xlsx => &["xlsx", "xlsm", "xltx", "xltm"],
            Self::Xlsb => &["xlsb"],
            Self::Xls => &["xls", "xlt"],
            Self::Ods => &["ods", "ots"],
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Pdf => "a PDF",
            Self::Docx => "a Word document",
            Self::Xlsx | Self::Xlsb => "an Excel workbook",
            Self::Xls => "an Excel workbook in the old XLS format",
            Self::Ods => "an OpenDocument spreadsheet",
        }
    }
}

fn other(what: &str, advice: &str) -> Failure {
    Failure::Invalid(format!("is {what}. {advice}."))
}
