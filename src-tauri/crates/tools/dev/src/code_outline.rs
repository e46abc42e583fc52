use std::{
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use deskhand_fs::{disk::Slot, limits, text::decoded};
use deskhand_tool::{CancellationToken, Places, Sieve, blocking, counted, prelude::*, size};

use crate::{
    outline::{Kind, Outline, Symbol, outline},
    project::Language,
};

pub(crate) struct CodeOutline;

/// List the definitions in Ruby, Python, JavaScript, TypeScript or Rust code, with their lines.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, query = Plain, kind = Setting)]
pub(crate) struct Args {
    /// A file or a folder.
    path: String,
    kind: Option<Kind>,
    /// Part of a name.
    query: Option<String>,
}

pub(crate) struct Outlining {
    path: PathBuf,
    places: Places,
    sieve: Arc<Sieve>,
    kind: Option<Kind>,
    query: String,
}

impl Describe for Outlining {
    fn describe(&self) -> Description {
        Description::new(format!("Outline {}", self.places.short(&self.path)))
            .effect(self.sieve.effect.clone())
            .path("Code", &self.path)
    }
}

impl Tool for CodeOutline {
    const NAME: &'static str = "code_outline";
    const GROUP: Group = Group::Dev;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Search;
    type Args = Args;
    type Plan = Outlining;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Outlining, ToolError> {
        let (path, places) = (cx.places().resolve(&args.path)?, cx.places().clone());
        Ok(Outlining {
            sieve: Sieve::new(&path, &places, &cx.permissions())?.into(),
            kind: args.kind,
            query: args.query.unwrap_or_default().to_lowercase(),
            path,
            places,
        })
    }

    async fn run(&self, plan: Approved<Outlining>, cx: &RunCx) -> Result<Output, ToolError> {
        let cancel = cx.cancel().clone();
        blocking(move || plan.run(&cancel)).await
    }
}

impl Outlining {
    fn run(&self, cancel: &CancellationToken) -> Result<Output, ToolError> {
        let (deadline, is_folder) = (Instant::now() + limits::SEARCH_TIME, self.path.is_dir());
        let (mut lines, mut symbols) = (Vec::new(), Vec::new());
        for file in self.files() {
            if cancel.is_cancelled()
                || Instant::now() > deadline
                || symbols.len() >= limits::LISTED_PATHS
            {
                lines
                    .push("[There is more. Give a narrower `path`, a `kind` or a `query`.]".into());
                break;
            }
            let name = self.places.short(&file);
            let mut found = match self.read(&file, deadline) {
                Ok(found) => found,
                Err(error) if is_folder => {
                    lines.push(format!("[{error}]"));
                    continue;
                }
                Err(error) => return Err(error),
            };
            found.symbols.retain(|it| {
                self.kind.is_none_or(|kind| kind == it.kind)
                    && it.name.to_lowercase().contains(&self.query)
            });
            if is_folder && found.symbols.is_empty() {
                continue;
            }
            lines.push(name.clone());
            for symbol in &found.symbols {
                lines.push(self.line(symbol));
                let mut data = json!(symbol);
                data["path"] = name.as_str().into();
                symbols.push(data);
            }
            lines.extend(
                found.error_line.map(|line| {
                    format!("[Line {line} could not be parsed, so some may be missing.]")
                }),
            );
        }
        if symbols.is_empty() {
            lines.push("No such definitions were found.".into());
        }
        let summary = format!(
            "Outlined {}, {}",
            self.places.short(&self.path),
            counted(symbols.len(), "definition")
        );
        Ok(Output::new(summary, lines.join("\n")).data(json!({ "symbols": symbols })))
    }

    fn files(&self) -> Box<dyn Iterator<Item = PathBuf>> {
        if !self.path.is_dir() {
            return Box::new([self.path.clone()].into_iter());
        }
        let (mut walk, sieve) = (ignore::WalkBuilder::new(&self.path), self.sieve.clone());
        walk.require_git(
            self.path
                .ancestors()
                .any(|above| above.join(".git").exists()),
        )
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |entry| !sieve.hides_entry(entry.path()));
        let files = walk
            .build()
            .flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        Box::new(
            files
                .map(ignore::DirEntry::into_path)
                .filter(|file| Language::of(file).is_some()),
        )
    }

    fn read(&self, file: &Path, deadline: Instant) -> Result<Outline, ToolError> {
        self.places.restrictions.check(&Effect::Read(file.into()))?;
        let mut bytes = Vec::new();
        let opened = Slot::open(file).and_then(|slot| slot.file());
        let read =
            opened.and_then(|opened| opened.take(limits::WRITE_BYTES + 1).read_to_end(&mut bytes));
        let (length, shown) = (
            read.map_err(|error| ToolError::io("read", file, &error))?,
            file.display(),
        );
        if length as u64 > limits::WRITE_BYTES {
            let most = size(limits::WRITE_BYTES);
            return Err(ToolError::over_limit(format!(
                "{shown} is over the limit of {most}. Use grep."
            )));
        }
        let source = decoded(&bytes).filter(|_| Language::of(file).is_some()).ok_or_else(|| {
            ToolError::invalid(format!("{shown} is not Ruby, Python, JavaScript, TypeScript or Rust. Use grep or file_read."))
        })?;
        let source = if source.contains('\n') {
            source
        } else {
            source.replace('\r', "\n")
        };
        outline(file, &source, deadline).ok_or_else(|| {
            ToolError::timed_out(format!("{shown} took too long to parse. Use grep."))
        })
    }

    fn line(&self, symbol: &Symbol) -> String {
        let lines = match symbol.end_line {
            end if end > symbol.line => format!("{}-{end}", symbol.line),
            _ => symbol.line.to_string(),
        };
        let is_filtered = self.kind.is_some() || !self.query.is_empty();
        match is_filtered && !symbol.within.is_empty() {
            true => format!(
                "  {lines} {} (in {})",
                symbol.signature,
                symbol.within.join("::")
            ),
            false => format!(
                "{}{lines} {}",
                "  ".repeat(symbol.within.len() + 1),
                symbol.signature
            ),
        }
    }
}
