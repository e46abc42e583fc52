use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
};

use crate::{output::NOTE_BYTES, prelude::*, shortened};

pub struct ReadOutput;

/// Read on in, or search, a result that was too long to show whole.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(id = Plain, offset = Part, search = Plain)]
pub struct Args {
    /// The id that the shortened result gave.
    id: String,
    /// The byte to start at.
    #[serde(default)]
    offset: u64,
    /// Return only the lines that hold this text, ignoring case.
    search: Option<String>,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new("Read more of a long result")
    }
}

/// A page, and where the next one starts.
struct Page {
    text: String,
    next: u64,
}

impl Tool for ReadOutput {
    const NAME: &'static str = "read_output";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Bookkeeping(Keeps::Nothing);
    const ICON: Icon = Icon::File;
    const READ_ONLY: bool = true;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args, ToolError> {
        Ok(args)
    }

    async fn run(&self, plan: Approved<Args>, cx: &RunCx) -> Result<Output, ToolError> {
        let Args { id, offset, search } = plan.into_plan();
        let mut file = cx.stored(&id).map_err(|_| {
            let id = shortened(&id, 64);
            ToolError::not_found(format!(
                "No result has the id \"{id}\". Copy the id from the shortened result."
            ))
        })?;
        let unreadable = |error: io::Error| {
            ToolError::failed(format!("The stored result cannot be read: {error}."))
        };
        let total = file.metadata().map_err(unreadable)?.len();
        if offset > total {
            return Err(ToolError::invalid(format!(
                "The result has only {total} bytes. Give a smaller offset."
            )));
        }
        file.seek(SeekFrom::Start(offset)).map_err(unreadable)?;
        let room = cx.result_bytes().saturating_sub(NOTE_BYTES);
        let read = move || match search {
            Some(text) => matching_lines(file, offset, &text.to_lowercase(), room),
            None => page(file, offset, room),
        };
        let Page { text, next } = crate::blocking(|| Ok(read())).await?.map_err(unreadable)?;

        let note = match next < total {
            true => format!("[Up to byte {next} of {total}. Go on with offset {next}.]"),
            false => "[End of the result.]".to_owned(),
        };
        let data = json!({ "text": text, "next_offset": (next < total).then_some(next), "total_bytes": total });
        Ok(
            Output::new("Read more of a long result", format!("{text}\n{note}"))
                .data(data)
                .done(Done::part_if(next < total)),
        )
    }
}

fn page(file: File, offset: u64, room: usize) -> io::Result<Page> {
    let mut bytes = Vec::new();
    // A character that the end of this read cuts is then past the room, and left for the next page.
    file.take(room as u64 + 4).read_to_end(&mut bytes)?;
    let mut page = Page {
        text: String::new(),
        next: offset,
    };
    for chunk in bytes.utf8_chunks() {
        let valid = chunk
            .valid()
            .chars()
            .map(|character| (character, character.len_utf8()));
        let invalid = (!chunk.invalid().is_empty()).then_some(('\u{FFFD}', chunk.invalid().len()));
        for (character, length) in valid.chain(invalid) {
            if page.text.len() + character.len_utf8() > room {
                return Ok(page);
            }
            page.text.push(character);
            page.next += length as u64;
        }
    }
    Ok(page)
}

fn matching_lines(file: File, offset: u64, wanted: &str, room: usize) -> io::Result<Page> {
    const AROUND: usize = 200;
    let mut page = Page {
        text: String::new(),
        next: offset,
    };
    let (mut reader, mut bytes) = (BufReader::new(file), Vec::new());
    while reader.read_until(b'\n', &mut bytes)? > 0 {
        let line = String::from_utf8_lossy(&bytes);
        if let Some(at) = line.to_lowercase().find(wanted) {
            let start = line.floor_char_boundary(at.saturating_sub(AROUND));
            let end = line.floor_char_boundary(at + AROUND);
            let found = format!(
                "byte {}: {}\n",
                page.next + start as u64,
                line[start..end].trim_end()
            );
            if page.text.len() + found.len() > room && !page.text.is_empty() {
                break;
            }
            page.text += &found;
        }
        page.next += bytes.len() as u64;
        bytes.clear();
    }
    if page.text.is_empty() {
        page.text = "No line matches.".into();
    }
    Ok(page)
}
