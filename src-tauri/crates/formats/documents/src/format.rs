//! What a file really is.

use deskhand_fs::text::encoding_of;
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
    Doc,
    WordXml,
    Odt,
    Rtf,
    Xlsx,
    Xlsb,
    Xls,
    Biff,
    Ods,
    SheetXml,
    Pptx,
    Ppt,
    Odp,
    FlatOdf,
    Epub,
    Html,
    Eml,
    Msg,
}

/// Each with what it is called, and its endings, the usual one first.
const FORMATS: [(Format, &str, &str); 20] = [
    (Format::Pdf, "a PDF", "pdf"),
    (Format::Docx, "a Word document", "docx docm dotx dotm"),
    (
        Format::Doc,
        "a Word document in the old DOC format",
        "doc dot",
    ),
    (Format::WordXml, "a Word document in XML", "xml"),
    (Format::Odt, "an OpenDocument text", "odt ott"),
    (Format::Rtf, "rich text (RTF)", "rtf"),
    (Format::Xlsx, "an Excel workbook", "xlsx xlsm xltx xltm"),
    (Format::Xlsb, "an Excel workbook", "xlsb"),
    (
        Format::Xls,
        "an Excel workbook in the old XLS format",
        "xls xlt",
    ),
    (Format::Biff, "a sheet in the format of Excel 4", "xls"),
    (Format::Ods, "an OpenDocument spreadsheet", "ods ots"),
    (Format::SheetXml, "a workbook in XML", "xml fods"),
    (
        Format::Pptx,
        "a PowerPoint presentation",
        "pptx pptm ppsx ppsm potx potm",
    ),
    (
        Format::Ppt,
        "a presentation in the old PPT format",
        "ppt pps",
    ),
    (Format::Odp, "an OpenDocument presentation", "odp otp odg"),
    (
        Format::FlatOdf,
        "an OpenDocument file in XML",
        "fodt fodp fodg fods xml",
    ),
    (Format::Epub, "an EPUB book", "epub"),
    (Format::Html, "a web page", "html htm xhtml"),
    (
        Format::Eml,
        "a mail or a saved web page",
        "eml mbox mht mhtml",
    ),
    (Format::Msg, "an Outlook message", "msg oft"),
];

/// Whether a file that starts so is one for [`crate::read`] whatever its name. It may still be refused.
pub fn is_document(start: &[u8]) -> bool {
    is_pdf(start) || start.starts_with(ZIP) || start.starts_with(COMPOUND) || is_biff(start)
}

/// Some programs for bookkeeping still write these bare records.
fn is_biff(start: &[u8]) -> bool {
    matches!(
        start,
        [0x09, 0 | 2 | 4 | 8, 4 | 6 | 8 | 16, 0, _, _, 0x10, 0, ..]
    )
}

pub fn is_pdf(start: &[u8]) -> bool {
    // Some servers send a mark or blank lines first.
    let start = start.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(start);
    start.trim_ascii_start().starts_with(b"%PDF-")
}

/// In lower case, and empty if it has none.
pub(crate) fn ending(name: &str) -> String {
    let ending = std::path::Path::new(name).extension().unwrap_or_default();
    ending.to_string_lossy().to_lowercase()
}

impl Format {
    /// The one that a name promises. XML can be anything.
    pub fn named(name: &str) -> Option<Self> {
        let found = FORMATS.iter().find(|it| it.0.has_ending(name));
        found.map(|it| it.0).filter(|_| ending(name) != "xml")
    }

    /// For a file that is text. Here the name counts too, since a note can start as a mail does.
    pub fn of_text(name: &str, start: &[u8]) -> Option<Self> {
        let start = &start[..start.len().min(1024)];
        if start.trim_ascii_start().starts_with(b"{\\rt") {
            return Some(Self::Rtf);
        }
        // Print servers and old Macs put their own lines first, which every viewer passes over.
        if ending(name) == "pdf" && memmem::find(start, b"%PDF-").is_some() {
            return Some(Self::Pdf);
        }
        let text = encoding_of(start, false)?.decode(start).0.to_lowercase();
        let (text, named, ending) = (text.trim_start(), Self::named(name), ending(name));
        // Banks, shops and wikis give these endings to whatever Office can open.
        let is_export = matches!(named, Some(Self::Xls | Self::Doc));
        let is_markup = text.starts_with('<');
        let root = text
            .split('<')
            .find(|tag| tag.starts_with(char::is_alphabetic));
        let root = root
            .filter(|_| is_markup)
            .and_then(|it| it.split([' ', '>', '\n', '\r', '\t']).next());
        let is_page = match named {
            Some(Self::Html) => true,
            _ if is_export => {
                is_markup && !text.starts_with("<?xml")
                    || text.contains("<table")
                    || text.contains("<html")
            }
            Some(Self::Xlsx) => is_markup && text.contains("<table"),
            _ => ["", "csv"].contains(&&*ending) && matches!(root, Some("html" | "table")),
        };
        let first_word = text.split([':', ' ']).next().unwrap_or_default();
        let is_mime = text.starts_with("mime-version:") || text.contains("\nmime-version:");
        let starts_as_mail = text.starts_with("from ") || text[first_word.len()..].starts_with(':');
        Some(match root {
            Some("workbook" | "ss:workbook") if text.contains("office:spreadsheet") => {
                Self::SheetXml
            }
            Some("w:worddocument") => Self::WordXml,
            Some("office:document") => Self::FlatOdf,
            _ if starts_as_mail
                && (named == Some(Self::Eml)
                    || is_mime && (named.is_some() || ending.is_empty())) =>
            {
                Self::Eml
            }
            _ if is_page => Self::Html,
            _ => return None,
        })
    }

    pub fn of(name: &str, bytes: &[u8]) -> Result<Self, Failure> {
        if is_pdf(bytes) {
            Ok(Self::Pdf)
        } else if bytes.starts_with(ZIP) {
            Self::of_package(bytes)
        } else if bytes.starts_with(COMPOUND) {
            Self::of_compound(bytes)
        } else if is_biff(bytes) {
            Ok(Self::Biff)
        } else {
            Self::of_text(name, bytes)
                .ok_or_else(|| other("not a document", "Check where it came from"))
        }
    }

    fn of_package(bytes: &[u8]) -> Result<Self, Failure> {
        let mut package = Package::open(bytes)?;
        package.check_size()?;
        let kind = match package.text("mimetype")? {
            Some(kind) => kind,
            // The manifest's first entry says the same.
            None => {
                let manifest = package.text("META-INF/manifest.xml")?.unwrap_or_default();
                let mut values = manifest.split('"');
                values
                    .find(|it| it.contains("vnd.oasis.opendocument"))
                    .unwrap_or_default()
                    .into()
            }
        };
        match package.main_part()?.to_lowercase() {
            _ if kind.contains("opendocument.spreadsheet") => Ok(Self::Ods),
            _ if kind.contains("opendocument.text") => Ok(Self::Odt),
            _ if kind.contains("opendocument.presentation")
                || kind.contains("opendocument.graphics") =>
            {
                Ok(Self::Odp)
            }
            _ if kind.contains("epub") => Ok(Self::Epub),
            main if main.starts_with("visio/") => Err(other("a Visio drawing", "Save it as PDF")),
            main if main.contains("document") || main.starts_with("word/") => Ok(Self::Docx),
            main if main.ends_with("workbook.bin") => Ok(Self::Xlsb),
            main if main.contains("workbook") => Ok(Self::Xlsx),
            main if main.contains("presentation") => Ok(Self::Pptx),
            _ if package.parts().iter().any(|part| part.ends_with(".iwa")) => Err(other(
                "a file of Apple's Pages, Numbers or Keynote",
                "Export it as a Word, Excel or PDF file",
            )),
            _ => Err(other(
                "a ZIP archive, not a document",
                "Unpack it with `archive`",
            )),
        }
    }

    fn of_compound(bytes: &[u8]) -> Result<Self, Failure> {
        // What it embeds has the same names further down. The reader of XLS takes more damage than this.
        let file = cfb::CompoundFile::open(std::io::Cursor::new(bytes)).ok();
        let has = |name: &str| match &file {
            Some(file) => file.exists(name),
            None => {
                let name: Vec<u8> = name.bytes().chain([0]).flat_map(|byte| [byte, 0]).collect();
                // Entries of the directory are 128 bytes long, and start with the name.
                memmem::find_iter(bytes, &name).any(|at| at.is_multiple_of(128))
            }
        };
        Ok(match () {
            () if has("EncryptedPackage") || has("EncryptedSummary") => {
                return Err(Failure::password());
            }
            () if has("__properties_version1.0") => Self::Msg,
            () if has("Workbook") || has("Book") => Self::Xls,
            () if has("WordDocument") => Self::Doc,
            () if has("PowerPoint Document") => Self::Ppt,
            () if file.is_some() => {
                return Err(other(
                    "a file of another Microsoft program",
                    "Save it as PDF",
                ));
            }
            () => Self::Xls,
        })
    }

    fn about(self) -> (&'static str, &'static str) {
        let (_, words, endings) = FORMATS[self as usize];
        (words, endings)
    }

    pub fn words(self) -> &'static str {
        self.about().0
    }

    pub fn has_ending(self, name: &str) -> bool {
        let ending = ending(name);
        self.about().1.split(' ').any(|it| it == ending)
    }

    pub(crate) fn usual_ending(self) -> &'static str {
        self.about().1.split(' ').next().unwrap_or_default()
    }

    /// People also write it by hand, so `file_read` shows it as it is.
    pub fn is_source(self, name: &str) -> bool {
        let is_markup = matches!(
            self,
            Self::Html | Self::WordXml | Self::SheetXml | Self::FlatOdf
        );
        is_markup && Self::named(name).is_none_or(|named| named == Self::Html)
    }
}

fn other(what: &str, advice: &str) -> Failure {
    Failure::Invalid(format!("is {what}. {advice}."))
}

#[test]
fn each_format_is_at_its_own_place_in_the_list() {
    assert!((0..).zip(FORMATS).all(|(at, it)| it.0 as usize == at));
}
