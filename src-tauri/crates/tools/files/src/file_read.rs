use std::{
    fmt::Write,
    io::{Cursor, Read, Seek},
    path::PathBuf,
    sync::Arc,
};

use deskhand_documents::{Content, Wanted};
use deskhand_fs::{Format, disk::Slot};
use deskhand_tool::{Picture, counted, prelude::*, size};
use deskhand_undo::Undo;
use image::ImageFormat;
use tokio::runtime::Handle;

use crate::{
    limits, notebook,
    page::{Page, Window, page},
    work::{Plan, Planning, Running, failure, planning, require_file, running},
};

/// Room for the notes under a page.
const NOTES_BYTES: usize = 320;

pub(crate) struct FileRead(pub Arc<Undo>);

/// Read a text file as numbered lines, or an image, a document or a notebook.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, offset = Part, limit = RowLimit, encoding = Setting)]
pub(crate) struct Args {
    path: String,
    /// The first line, from 1. Negative counts from the end.
    offset: Option<i64>,
    /// How many lines; at most 2000.
    limit: Option<u64>,
    /// The first character of each line, to read on in a long one.
    column: Option<usize>,
    /// Only if the detected one is wrong.
    encoding: Option<String>,
}

pub(crate) struct Reading {
    path: PathBuf,
    named: Option<Format>,
    args: Args,
}

impl Tool for FileRead {
    const NAME: &'static str = "file_read";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::File;
    const TITLES: &[&str] = &["Read {path}"];
    const RANK: Option<u8> = Some(1);
    type Args = Args;
    type Plan = Plan<Reading>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, |cx| plan(args, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        running(&self.0, cx, |cx| plan.into_plan().work.run(cx)).await
    }
}

fn plan(args: Args, cx: &Planning) -> Result<Plan<Reading>, ToolError> {
    if args.limit == Some(0) {
        return Err(ToolError::invalid("`limit` is 0. Ask for at least 1 line."));
    }
    let named = args.encoding.as_deref().map(Format::named).transpose()?;
    let path = cx.places.resolve(&args.path)?;
    require_file(&cx.existing(&path, Effect::Read)?, &path)?;
    let description = Description::new(format!("Read {}", cx.places.short(&path)))
        .effect(Effect::Read(path.clone()))
        .path("File", &path);
    let work = Reading { path, named, args };
    Ok(Plan { description, work })
}

impl Reading {
    fn run(&self, cx: &Running) -> Result<Output, ToolError> {
        let (path, unreadable) = (&self.path, failure("read", &self.path));
        let mut file = (Slot::open(path).and_then(|slot| slot.file())).map_err(&unreadable)?;
        let length = file.metadata().map_err(&unreadable)?.len();
        // A file that could be written is read whole, so that the hash is of what the model saw.
        let mut start = Vec::new();
        let most = if length > limits::WRITE_BYTES {
            1 << 20
        } else {
            limits::WRITE_BYTES
        };
        (&file)
            .take(most + 1)
            .read_to_end(&mut start)
            .map_err(&unreadable)?;
        let (is_whole, hash) = (start.len() as u64 <= most, blake3::hash(&start));

        let name = cx.places.short(path);
        let written_as_text =
            deskhand_documents::Format::of_text(&name, &start).filter(|_| self.named.is_none());
        let output = if is_picture(&start) {
            if length > limits::PICTURE_FILE_BYTES {
                return Err(ToolError::over_limit(format!(
                    "{} is a picture of {}, and the limit is {}. Make a smaller copy.",
                    path.display(),
                    size(length),
                    size(limits::PICTURE_FILE_BYTES)
                )));
            }
            file.read_to_end(&mut start).map_err(&unreadable)?;
            self.picture(Picture::from_file(start)?, cx)
        } else if deskhand_documents::is_document(&start)
            || written_as_text.is_some_and(|it| !it.is_source(&name))
        {
            deskhand_documents::within_limit(&name, length)?;
            file.read_to_end(&mut start).map_err(&unreadable)?;
            self.document(&name, start, written_as_text.is_some(), cx)?
        } else {
            let format = Format::of(&start, is_whole, self.named);
            let format = format.ok_or_else(|| self.not_text(&start, length))?;
            let mut output = match is_whole {
                true => self.whole(start, format, cx)?,
                false => self.lines(file, format, false, cx)?,
            };
            if written_as_text.is_some() {
                output.text += "\n[This is its source. doc_read gives what a reader sees.]";
            }
            output
        };
        // A history that cannot be written must not keep a file from being read.
        let _ = cx.undo.note_seen(&cx.origin.chat, path, hash);
        Ok(output)
    }

    fn picture(&self, picture: Picture, cx: &Running) -> Output {
        let (name, width, height) = (cx.places.short(&self.path), picture.width, picture.height);
        let text = format!("{name} is a picture, shown at {width}×{height}.");
        Output::new(format!("Looked at {name}"), text)
            .data(json!({ "path": self.path.to_string_lossy(), "width": width, "height": height }))
            .picture(picture)
    }

    fn document(
        &self,
        name: &str,
        bytes: Vec<u8>,
        is_text: bool,
        cx: &Running,
    ) -> Result<Output, ToolError> {
        // Further in, all of it is read once, and kept for the calls that go on from there.
        let first = u64::try_from(self.args.offset.unwrap_or(1))
            .ok()
            .filter(|it| *it <= limits::READ_LINES);
        let end = first.map(|first| first + self.most_lines(cx) + 1);
        let wanted = Wanted {
            lines: end
                .filter(|_| deskhand_documents::is_pdf(&bytes))
                .map(|it| it as usize),
            ..Wanted::default()
        };
        let reading = deskhand_documents::read(&cx.places, name, bytes, &wanted);
        let reading = cx.cancel.run_until_cancelled(reading);
        let document = (Handle::current().block_on(reading)).ok_or_else(ToolError::stopped)??;
        let text = document.content.text();
        let pages = match document.content {
            Content::Pdf(pdf) => Some((pdf.pages, pdf.count)),
            _ => None,
        };
        let is_all = pages
            .as_ref()
            .is_none_or(|(pages, count)| pages.len() == *count);
        let mut output = self.lines(Cursor::new(text), Format::PLAIN, is_all, cx)?;
        if is_text {
            let what = document.format.words();
            let _ = write!(
                output.text,
                "\n[This is {what}. For its source, read it with encoding \"utf-8\".]"
            );
        }
        for note in document.notes {
            let _ = write!(output.text, "\n[{note}]");
        }
        for page in pages.into_iter().flat_map(|(pages, _)| pages) {
            let is_shown = output
                .text
                .contains(&format!("\t[Page {} of ", page.number));
            if let Some(picture) = page.picture.filter(|_| is_shown) {
                output.pictures.push(Picture::from_file(picture)?);
            }
        }
        Ok(output)
    }

    fn not_text(&self, start: &[u8], length: u64) -> ToolError {
        let (what, advice) = match start {
            [0x1F, 0x8B, ..] => ("a gzip archive", "Unpack it with `archive`"),
            [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
                ("UTF-32 text", "Convert it to UTF-8 with `iconv`")
            }
            _ => (
                "a binary file",
                "If it is text after all, give its `encoding`",
            ),
        };
        ToolError::invalid(format!(
            "{} is {what} of {}, which file_read cannot show. {advice}.",
            self.path.display(),
            size(length)
        ))
    }

    fn whole(&self, bytes: Vec<u8>, format: Format, cx: &Running) -> Result<Output, ToolError> {
        let is_notebook =
            (self.path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("ipynb"));
        let wanted = is_notebook && self.named.is_none();
        let Some(notebook) = wanted
            .then(|| notebook::read(&format.decode(&bytes)))
            .flatten()
        else {
            return self.lines(Cursor::new(bytes), format, true, cx);
        };
        let mut output = self.lines(Cursor::new(notebook.text), Format::PLAIN, true, cx)?;
        output.text += "\n[A notebook. For its JSON, read it with encoding \"utf-8\".]";
        let numbered = notebook.pictures.into_iter().zip(1..);
        let on_page = numbered.filter(|(_, n)| output.text.contains(&format!("[Picture {n}]")));
        output.pictures = on_page.map(|(picture, _)| picture).collect();
        Ok(output)
    }

    fn most_lines(&self, cx: &Running) -> u64 {
        let most = limits::READ_LINES * cx.scale as u64;
        self.args.limit.unwrap_or(most).min(most)
    }

    fn lines(
        &self,
        mut source: impl Read + Seek,
        format: Format,
        counts_all: bool,
        cx: &Running,
    ) -> Result<Output, ToolError> {
        let mut read = |window| {
            (source.rewind())
                .and_then(|()| page(&mut source, format.encoding, window, &|| cx.is_stopped()))
                .map_err(failure("read", &self.path))
        };
        let mut window = Window {
            first: u64::MAX,
            lines: self.most_lines(cx),
            column: self.args.column.unwrap_or(1).max(1),
            characters: limits::READ_LINE_CHARACTERS * cx.scale,
            bytes: cx.result_bytes.saturating_sub(NOTES_BYTES),
            counts_all,
        };
        window.first = match self.args.offset.unwrap_or(1) {
            back @ ..0 => (read(window)?.total.unwrap_or(0) + 1).saturating_add_signed(back),
            offset => offset.unsigned_abs(),
        }
        .max(1);
        let page = read(window)?;
        match page.total {
            Some(total) if page.lines.is_empty() && window.first > 1 => {
                Err(ToolError::invalid(format!(
                    "{} has only {}. Give a smaller offset.",
                    self.path.display(),
                    counted(total as usize, "line")
                )))
            }
            _ => Ok(self.shown(&page, window, format, cx)),
        }
    }

    fn shown(&self, page: &Page, window: Window, format: Format, cx: &Running) -> Output {
        let (mut text, mut content) = (String::new(), String::new());
        for (line, number) in page.lines.iter().zip(window.first..) {
            let _ = write!(text, "{number}\t{}", line.text);
            if line.cut > 0 {
                let column = window.column + line.text.chars().count();
                let _ = write!(
                    text,
                    " [… {} more characters, from column {column}]",
                    line.cut
                );
            }
            text.push('\n');
            let _ = writeln!(content, "{}", line.text);
        }
        let (first, last) = (window.first, window.first + page.lines.len() as u64 - 1);
        let next = (page.total != Some(last)).then_some(last + 1);
        let of_total = page.total.map(|total| format!(" of {total}"));
        let range = format!("{first}–{last}{}", of_total.unwrap_or_default());
        if page.lines.is_empty() {
            text += "[The file is empty.]\n";
        }
        if let Some(next) = next {
            let _ = writeln!(text, "[Lines {range}. Go on with offset {next}.]");
        }
        let encoding = format.encoding.name();
        if page.is_damaged {
            let _ = writeln!(
                text,
                "[Bytes that are not {encoding} are shown as \u{FFFD}. Try another encoding.]"
            );
        } else if format.encoding != encoding_rs::UTF_8 && !format.has_mark && self.named.is_none()
        {
            let _ = writeln!(text, "[The encoding was guessed to be {encoding}.]");
        }
        text.pop();
        let extent = match (first, next) {
            (1, None) => counted(page.lines.len(), "line"),
            _ => format!("lines {range}"),
        };
        let name = cx.places.short(&self.path);
        Output::new(format!("Read {name}, {extent}"), text)
            .done(Done::part_if(next.is_some()))
            .data(json!({
                "path": self.path.to_string_lossy(),
                "content": content,
                "first_line": first,
                "total_lines": page.total,
                "next_offset": next,
                "has_cut_lines": page.lines.iter().any(|line| line.cut > 0),
                "encoding": encoding,
            }))
    }
}

fn is_picture(start: &[u8]) -> bool {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    matches!(image::guess_format(start), Ok(Png | Jpeg | Gif | WebP))
}
