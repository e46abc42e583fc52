use deskhand_documents::Pages;
use deskhand_office::pdf::{self, Arranged, Arrangement, Pick};
use deskhand_tool::{counted, prelude::*};
use deskhand_undo::Undo;

use crate::{
    Result,
    saving::Destination,
    show,
    work::{Plan, UserFile},
};

const EACH: &str = "{page}";

pub(crate) struct PdfPages(pub Undo);

/// Make a PDF from pages of others: merge, split, reorder, turn.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(destination = Path)]
pub(crate) struct Args {
    sources: Vec<Source>,
    /// May be a source. With "{page}" in it, each page gets a file.
    destination: String,
    /// Replace files that exist.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, pages = Setting)]
struct Source {
    path: String,
    /// In order, like "3, 1, 5-"; by default all.
    #[schemars(with = "Option<String>")]
    pages: Option<Value>,
    /// Clockwise, by 90, 180 or 270.
    rotate: Option<i64>,
}

type Files = Vec<(Destination, Arranged)>;

impl Tool for PdfPages {
    const NAME: &'static str = "pdf_pages";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::File;
    const TITLES: &[&str] = &["Put pages together as {destination}"];
    type Args = Args;
    /// What does not fit tells of the files' content, so its error waits for the gate too.
    type Plan = Plan<Result<Files>>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        if args.sources.is_empty() || !args.destination.to_lowercase().ends_with(".pdf") {
            return Err(ToolError::invalid(
                "Give at least one of `sources`, and a `destination` that ends in .pdf.",
            ));
        }
        let (mut sources, mut picks) = (Vec::<UserFile>::new(), Vec::new());
        for source in &args.sources {
            let file = UserFile::existing(&source.path, cx)?;
            let known = sources.iter().position(|it| it.path == file.path);
            picks.push(source.pick(known.unwrap_or(sources.len()))?);
            sources.extend(known.is_none().then_some(file));
        }
        let work = self.files(&sources, picks, &args, cx).await;
        let mut description = match &work {
            Ok(files) => description(files, &sources),
            Err(_) => sources[0].reading("Try to take pages from"),
        };
        (description.effects).extend(sources.into_iter().map(|it| Effect::Read(it.path)));
        Ok(Plan { description, work })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let Plan { description, work } = plan.into_plan();
        let files = match work {
            Ok(files) => files,
            Err(error) => return Ok(Output::misfit(description.summary, error)),
        };
        let pages: usize = files.iter().map(|it| it.1.pages).sum();
        let summary = match &files[..] {
            [(only, _)] => format!("Wrote {}, {}", only.file.name, counted(pages, "page")),
            files => format!("Wrote {}", counted(files.len(), "file")),
        };
        let paths = Vec::from_iter(
            files
                .iter()
                .map(|it| it.0.file.path.to_string_lossy().into_owned()),
        );
        let mut lines = vec![format!("{summary}.")];
        lines.extend(description.warnings);
        let told = paths.iter().zip(&files);
        lines.extend(told.map(|(path, it)| format!("{path}: {}.", it.1.parts.join("; "))));
        let files = files.into_iter().map(|(to, made)| (to, made.bytes));
        Destination::save_all(files.collect(), cx).await?;
        let data = json!({ "path": paths.first(), "paths": paths, "pages": pages });
        Ok(Output::new(summary, lines.join("\n")).data(data))
    }
}

impl Source {
    fn pick(&self, file: usize) -> Result<Pick> {
        let pages = match &self.pages {
            Some(Value::Array(all)) if all.is_empty() => {
                return Err(ToolError::invalid(
                    "`pages` is an empty list. Leave it out to take all.",
                ));
            }
            Some(Value::Array(all)) => Vec::from_iter(all.iter().map(show::plain)).join(","),
            other => other.as_ref().map(show::plain).unwrap_or_default(),
        };
        let turn = self.rotate.unwrap_or(0).rem_euclid(360);
        match turn % 90 {
            0 => Ok(Pick {
                file,
                pages: Pages::parse(&pages)?,
                turn,
            }),
            _ => Err(ToolError::invalid("`rotate` must be 90, 180 or 270.")),
        }
    }
}

impl PdfPages {
    async fn files(
        &self,
        sources: &[UserFile],
        picks: Vec<Pick>,
        args: &Args,
        cx: &PlanCx,
    ) -> Result<Files> {
        let is_split = args.destination.contains(EACH);
        // Before the sources are read, so that a change to one that it replaces is noticed.
        let mut only = match is_split {
            true => None,
            false => Some(Destination::plan(&args.destination, &["pdf"], &self.0, cx).await?),
        };
        let replaced =
            (only.as_ref()).and_then(|to| sources.iter().position(|it| it.path == to.file.path));
        let (mut bytes, mut files) = (Vec::new(), Vec::new());
        for source in sources {
            let content = source.bytes().await?;
            files.push((source.name.clone(), content.len()));
            bytes.extend(content);
            deskhand_documents::within_limit("All of `sources`", bytes.len() as u64)?;
        }
        let arrangement = Arrangement {
            files,
            picks,
            replaced,
            is_split,
        };
        let made = pdf::arrange(&args.destination, &arrangement, &bytes).await?;
        let (width, mut files) = (
            made.iter().map(|it| it.number).max().unwrap_or(1).ilog10() as usize + 1,
            Vec::new(),
        );
        for made in made {
            let path = args
                .destination
                .replace(EACH, &format!("{:0width$}", made.number));
            let destination = match only.take() {
                Some(only) => only,
                None => Destination::plan(&path, &["pdf"], &self.0, cx).await?,
            };
            if !args.overwrite && replaced.is_none() {
                destination.require_new()?;
            }
            destination.within_limit(made.bytes.len())?;
            files.push((destination, made));
        }
        Ok(files)
    }
}

fn description(files: &Files, sources: &[UserFile]) -> Description {
    let mut all = Destination::describe_all(&Vec::from_iter(files.iter().map(|it| &it.0)));
    let pages = counted(files.iter().map(|it| it.1.pages).sum::<usize>(), "page");
    all.summary += &match sources {
        [only] => format!(": {pages} from {}", only.name),
        sources => format!(": {pages} from {} files", sources.len()),
    };
    let mut lines = Vec::new();
    for (destination, made) in files {
        match files.len() {
            1 => lines.clone_from(&made.parts),
            _ => lines.push(format!(
                "{}: {}",
                destination.file.name,
                made.parts.join("; ")
            )),
        }
        for warning in &made.warnings {
            all.warnings
                .extend((!all.warnings.contains(warning)).then(|| warning.clone()));
        }
    }
    all.text("Pages", lines.join("\n"))
}
