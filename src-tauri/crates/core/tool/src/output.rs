//! A tool's result, and the one place where it is capped.

use std::io;

use deskhand_outline::Trace;
use deskhand_protocol::{Done, Download, ImageRef, Outcome, Source, Status, View};
use deskhand_redact::Context;
use serde_json::{Value, json};

use crate::{ErrorKind, Picture, Session, ToolError, limits, size};

#[derive(Debug, Clone, Default)]
pub struct Output {
    /// One line in the past tense, for the card: "Wrote notes.md, +3 −1".
    pub summary: String,
    /// For the model.
    pub text: String,
    pub pictures: Vec<Picture>,
    /// Pictures that calls inside this one have stored.
    pub images: Vec<ImageRef>,
    /// For scripts and routines.
    pub data: Value,
    /// For the card, where `text` would not do.
    pub view: Option<View>,
    /// It ran and went badly, as a command does that exits with an error.
    pub failed: bool,
    /// It holds the user's data in a way that its effects do not show, as a logged-in page does.
    pub private: bool,
    /// The blob with the whole text, when `text` is only part of it.
    pub whole: Option<String>,
    /// The web pages that it comes from.
    pub sources: Vec<Source>,
    /// What it met on a page or in a window, for routines.
    pub trace: Option<Box<Trace>>,
    pub downloads: Vec<Download>,
    pub done: Done,
}

impl Output {
    /// The result of a change that does not fit. It went through the gate, since it reveals text.
    pub fn misfit(summary: String, error: crate::ToolError) -> Self {
        Self {
            failed: true,
            private: true,
            ..Self::new(summary, error.message).data(serde_json::json!({ "error": error.kind }))
        }
    }

    pub fn new(summary: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            summary: summary.into(),
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn data(mut self, data: Value) -> Self {
        self.data = data;
        self
    }

    pub fn done(mut self, done: Done) -> Self {
        self.done = done;
        self
    }

    pub fn view(mut self, view: View) -> Self {
        self.view = Some(view);
        self
    }

    pub fn picture(mut self, picture: Picture) -> Self {
        self.pictures.push(picture);
        self
    }

    pub(crate) fn into_outcome(mut self, session: &Session) -> Outcome {
        let mut images = self.images;
        for picture in self.pictures {
            match session.blobs.put(&mut picture.bytes.as_slice()) {
                Ok(blob) => images.push(ImageRef {
                    blob,
                    media_type: picture.media_type.to_owned(),
                    width: picture.width,
                    height: picture.height,
                }),
                Err(error) => self.text += &format!("\n[A picture could not be stored: {error}]"),
            }
        }
        let mut outcome = Outcome {
            status: if self.failed {
                Status::Failed
            } else {
                Status::Ok
            },
            outside: false,
            summary: self.summary,
            text: self.text,
            images,
            data: self.data,
            view: self.view,
            private: self.private,
            sources: self.sources,
            rights: Vec::new(),
            trace: self.trace,
            downloads: self.downloads,
            kinds: Default::default(),
            done: Some(self.done),
        };
        // First, or a cut could leave half of a key.
        session.keys.redact_outcome(&mut outcome);
        Outcome {
            text: capped(outcome.text, self.whole, session),
            view: outcome.view.map(capped_view),
            ..outcome
        }
    }
}

impl ToolError {
    pub(crate) fn into_outcome(self, summary: String, session: &Session) -> Outcome {
        let status = match self.kind {
            ErrorKind::Denied | ErrorKind::Declined => Status::Denied,
            ErrorKind::Stopped => Status::Stopped,
            _ => Status::Failed,
        };
        let output = Output::new(summary, self.message).data(json!({ "error": self.kind }));
        Outcome {
            status,
            ..output.into_outcome(session)
        }
    }
}

/// Room for the note that says how to read on.
pub(crate) const NOTE_BYTES: usize = 300;

/// Keeps the start, and the end, where a command's verdict stands.
fn capped(text: String, whole: Option<String>, session: &Session) -> String {
    let room = session.result_bytes.saturating_sub(NOTE_BYTES);
    if text.len() <= session.result_bytes && whole.is_none() {
        return text;
    }
    let (head, tail) = ends(&text, room);
    let as_stored = |text| session.secrets.redacted(text, Context::Result);
    let offset = whole.as_ref().map_or_else(|| as_stored(head).len(), |_| 0);
    let stored: io::Result<String> =
        whole.map_or_else(|| session.blobs.put(&mut as_stored(&text).as_bytes()), Ok);
    let note = match stored {
        Ok(id) => format!(
            "Part of this result is left out. Call read_output with id \"{id}\" and offset {offset} to read on, or with `search` to find lines."
        ),
        Err(error) => format!("Part of this result is left out, and could not be stored: {error}"),
    };
    format!("{head}\n[{note}]\n{tail}")
}

/// The start and the end of `text`, together within `room` bytes, cut between lines where possible.
fn ends(text: &str, room: usize) -> (&str, &str) {
    if text.len() <= room {
        return (text, "");
    }
    let head = &text[..text.floor_char_boundary(room / 4 * 3)];
    let tail = &text[text.ceil_char_boundary(text.len() - room / 4)..];
    let head_end = head.rfind('\n').filter(|at| *at > head.len() / 2);
    let tail_start = tail.find('\n').filter(|at| *at < tail.len() / 2);
    (
        head_end.map_or(head, |at| &head[..=at]),
        tail_start.map_or(tail, |at| &tail[at + 1..]),
    )
}

fn capped_view(mut view: View) -> View {
    match &mut view {
        View::Text { text }
        | View::Edits { text }
        | View::Diff { diff: text }
        | View::Terminal { output: text, .. } => {
            if text.len() > limits::VIEW_BYTES {
                let (head, tail) = ends(text, limits::VIEW_BYTES);
                let left_out = size((text.len() - head.len() - tail.len()) as u64);
                *text = format!("{head}\n[{left_out} not shown]\n{tail}");
            }
        }
        View::Table { rows, .. } => {
            let (all, mut bytes) = (rows.len(), 0);
            rows.retain(|row| {
                bytes += row.iter().map(String::len).sum::<usize>();
                bytes <= limits::VIEW_BYTES
            });
            if rows.len() < all {
                rows.push(vec![format!("[{} more rows not shown]", all - rows.len())]);
            }
        }
    }
    view
}
