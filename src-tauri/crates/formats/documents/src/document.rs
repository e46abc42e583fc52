//! What is asked of a file, and what comes back.

use derive_new::new;
use serde::{Deserialize, Serialize};

use crate::{Address, Format, Pages, Pdf, Sheet, html::Linked, prose::Blocks, sheets};

/// Which part of a file is needed. By default, all. A reader may give more.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Wanted {
    /// Of a PDF, or the slides of a presentation.
    pub pages: Pages,
    /// Of a PDF: no further page is read once its text has this many lines.
    pub lines: Option<usize>,
    /// The pages as pictures too.
    pub pictures: bool,
    /// Of a workbook, by its name or else its number from 1.
    pub sheet: Option<String>,
    pub area: Option<(Address, Address)>,
    /// The tables of a text or of slides as sheets, in place of the text.
    pub tables: bool,
    /// Of a page or of XML, where its own declaration and the guess are wrong.
    pub encoding: Option<String>,
    /// Of a page.
    pub styles: Linked,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Document {
    pub format: Format,
    pub content: Content,
    /// What to know before trusting the content.
    pub notes: Vec<String>,
    /// Picture files, beside those of a PDF's pages.
    pub pictures: Vec<Vec<u8>>,
    /// Attached CSV files, where tables are wanted.
    pub files: Vec<Attachment>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Content {
    Pdf(Pdf),
    /// As Markdown.
    Text(String),
    Slides(Slides),
    Sheets(Vec<Sheet>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Slides {
    /// In the whole file.
    pub count: usize,
    pub slides: Vec<Slide>,
    /// What belongs to no one slide.
    pub rest: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Slide {
    pub number: usize,
    pub text: String,
}

/// A file inside another.
#[derive(Debug, Serialize, Deserialize, new)]
pub struct Attachment {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Where in the text it belongs, if not at the end.
    #[new(default)]
    pub(crate) at: Option<usize>,
}

impl Content {
    pub fn text(&self) -> String {
        match self {
            Self::Pdf(pdf) => pdf.text(),
            Self::Text(text) => text.clone(),
            Self::Sheets(all) => sheets::text(all),
            Self::Slides(Slides {
                count,
                slides,
                rest,
            }) => {
                let mut blocks = Blocks::default();
                for Slide { number, text } in slides {
                    blocks.push(format!("[Slide {number} of {count}]\n{text}").trim_end());
                }
                blocks.push(rest);
                blocks.text
            }
        }
    }
}
