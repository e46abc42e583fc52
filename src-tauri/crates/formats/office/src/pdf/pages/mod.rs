//! A new PDF from pages of others.
//!
//! It is built up from what the chosen pages refer to. Deleting the others from a copy would be
//! simpler, but each link, field or shared list that was overlooked would keep their content in it.

mod bookmarks;
mod catalog;
mod part;

use std::collections::BTreeSet;

use deskhand_documents::{
    Pages,
    child::{self, Failure},
};
use deskhand_tool::{ToolError, counted};
use lopdf::{Document, Object, Permissions, dictionary};
use serde::{Deserialize, Serialize};

use self::part::{Part, Source};
use super::file::{self, Node};
use crate::{Result, limits};

pub(crate) const JOB: &str = "--arrange-pages";

#[derive(Serialize, Deserialize)]
pub struct Arrangement {
    /// The name and the length of each, whose bytes follow one another.
    pub files: Vec<(String, usize)>,
    pub picks: Vec<Pick>,
    /// The file whose place the result takes.
    pub replaced: Option<usize>,
    /// Each page gets a file.
    pub is_split: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Pick {
    pub file: usize,
    pub pages: Pages,
    /// Clockwise, in degrees.
    pub turn: i64,
}

#[derive(Serialize, Deserialize)]
pub struct Arranged {
    pub bytes: Vec<u8>,
    pub pages: usize,
    /// Of a file with one page: which that was, or its place if numbers would repeat.
    pub number: usize,
    /// Where its pages come from.
    pub parts: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy)]
struct Page {
    file: usize,
    number: usize,
    turn: i64,
}

/// `name` is what messages call the result.
pub async fn arrange(
    name: &str,
    arrangement: &Arrangement,
    bytes: &[u8],
) -> std::result::Result<Vec<Arranged>, ToolError> {
    child::ask(JOB, &format!("{name} was not written:"), arrangement, bytes).await
}

fn about(name: &str) -> impl Fn(Failure) -> Failure {
    move |failure| match failure {
        Failure::Invalid(why) => Failure::Invalid(format!("{name} {why}")),
        Failure::OverLimit(why) => Failure::OverLimit(format!("{name} {why}")),
    }
}

pub(crate) fn arranged(asked: Arrangement, bytes: Vec<u8>) -> Result<Vec<Arranged>> {
    let (mut rest, mut files) = (&bytes[..], Vec::new());
    for (name, length) in &asked.files {
        let (rights, own) = (
            Permissions::ASSEMBLABLE | Permissions::MODIFIABLE,
            rest.split_off(..*length),
        );
        files.push(
            file::open(own.unwrap_or_default(), rights, "rearranging its pages")
                .map_err(about(name))?,
        );
    }
    drop(bytes);
    let sources = files
        .iter()
        .zip(&asked.files)
        .map(|(file, (name, _))| Source::new(file, name).map_err(about(name)));
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let mut pages = Vec::new();
    for &Pick {
        file,
        pages: ref wanted,
        turn,
    } in &asked.picks
    {
        let numbers = wanted
            .in_order(sources[file].pages.len())
            .map_err(about(sources[file].name))?;
        pages.extend(
            numbers
                .into_iter()
                .map(|number| Page { file, number, turn }),
        );
        if pages.len() > limits::ARRANGED_PAGES {
            return Err(Failure::OverLimit(format!(
                "one call takes at most {} pages.",
                limits::ARRANGED_PAGES
            )));
        }
    }
    let replaced = asked.replaced.map(|at| (at, &sources[at]));
    if let Some((_, source)) = replaced.filter(|it| it.1.is_signed) {
        return Err(Failure::Invalid(format!(
            "{} is signed, and a change to its pages would destroy the signature. Write to another name.",
            source.name
        )));
    }
    let repeats = BTreeSet::from_iter(pages.iter().map(|it| it.number)).len() < pages.len();
    let (mut all, mut length) = (Vec::new(), 0);
    for (at, pages) in pages
        .chunks(if asked.is_split { 1 } else { usize::MAX })
        .enumerate()
    {
        let mut made = build(&sources, pages)?;
        made.number = if repeats { at + 1 } else { pages[0].number };
        if let Some((file, source)) = replaced {
            let kept = BTreeSet::from_iter(
                pages
                    .iter()
                    .filter(|it| it.file == file)
                    .map(|it| it.number),
            );
            let gone = Vec::from_iter((1..=source.pages.len()).filter(|it| !kept.contains(it)));
            made.warnings.extend(
                (!gone.is_empty()).then(|| format!("{} loses {}.", source.name, spans(&gone))),
            );
        }
        length += made.bytes.len() as u64;
        deskhand_documents::within_limit("the result", length)
            .map_err(|it| Failure::OverLimit(it.message))?;
        all.push(made);
    }
    Ok(all)
}

/// "pages 1-3, 7".
fn spans(numbers: &[usize]) -> String {
    let told = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let noun = if numbers.len() == 1 { "page" } else { "pages" };
    format!("{noun} {}", Vec::from_iter(told).join(", "))
}

fn build(sources: &[Source], pages: &[Page]) -> Result<Arranged> {
    let version = pages.iter().map(|it| &sources[it.file].file.version).max();
    let mut new = Document::with_version(version.map_or("1.7", |it| it.as_str().max("1.5")));
    let (tree, mut parts, mut kids) = (new.new_object_id(), Vec::<Part>::new(), Vec::new());
    for page in pages {
        let source = &sources[page.file];
        let (old, id) = (source.pages[page.number - 1], new.new_object_id());
        // A page that comes again needs fields and comments of its own.
        let free = parts
            .iter()
            .position(|it| it.is_of(source) && !it.copier.ids.contains_key(&old));
        let at = free.unwrap_or(parts.len());
        parts.extend(free.is_none().then(|| Part::new(source)));
        parts[at].add(old, id, page.turn);
        kids.push(Object::from(id));
    }
    let is_intact = parts.len() == 1 && parts[0].is_whole();
    for at in 0..parts.len() {
        let (earlier, rest) = parts.split_at_mut(at);
        let part = &mut rest[0];
        let twin = earlier.iter().rfind(|it| it.is_of(part.source));
        part.copy_pages(twin, is_intact, tree, &mut new)
            .map_err(about(part.source.name))?;
    }
    new.set_object(
        tree,
        dictionary! { "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids },
    );
    let warnings = catalog::write(
        &mut parts,
        is_intact,
        pages.is_sorted_by_key(|it| it.number),
        tree,
        &mut new,
    )?;
    let locked = parts
        .iter()
        .map(|it| it.source.file)
        .find(|it| it.was_encrypted());
    let bytes = file::saved(new, locked)?;
    confirm(&bytes, sources, pages).map_err(about("it"))?;
    let told = pages
        .chunk_by(|a, b| (a.file, a.turn) == (b.file, b.turn))
        .map(|run| {
            let (source, numbers) = (
                &sources[run[0].file],
                Vec::from_iter(run.iter().map(|it| it.number)),
            );
            let turn = match run[0].turn {
                90 => ", turned right",
                180 => ", turned upside down",
                270 => ", turned left",
                _ => "",
            };
            format!(
                "{} of {} ({}){turn}",
                spans(&numbers),
                source.name,
                counted(source.pages.len(), "page")
            )
        });
    Ok(Arranged {
        bytes,
        pages: pages.len(),
        number: 1,
        parts: told.collect(),
        warnings,
    })
}

fn confirm(bytes: &[u8], sources: &[Source], pages: &[Page]) -> Result<()> {
    let read = Document::load_mem(bytes).map_err(|_| file::unconfirmed())?;
    let look = |page: Node, turn: i64| {
        let parts = page
            .at("Contents")
            .items()
            .into_iter()
            .chain([page.at("Contents")]);
        let content = parts.filter_map(|it| Some(it.object?.as_stream().ok()?.content.clone()));
        (
            Vec::from_iter(content),
            (page.inherited("Rotate").integer() % 360 + turn).rem_euclid(360),
        )
    };
    let wanted = pages.iter().map(|it| {
        let source = &sources[it.file];
        look(Node::of(source.file, source.pages[it.number - 1]), it.turn)
    });
    match read
        .page_iter()
        .map(|id| look(Node::of(&read, id), 0))
        .eq(wanted)
    {
        true => Ok(()),
        false => Err(file::unconfirmed()),
    }
}
