use deskhand_documents::{
    sealed,
    write::{self, Draft, Figure},
};
use deskhand_tool::{blocking, counted, prelude::*, size};
use deskhand_undo::Undo;

use crate::{
    Result, limits,
    saving::Destination,
    work::{Plan, UserFile, look},
};

pub(crate) struct DocWrite(pub Undo);

/// Write a DOCX or PDF file from Markdown, with tables, links and local pictures.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, markdown = Content, paper = Plain)]
pub(crate) struct Args {
    path: String,
    markdown: String,
    /// Default: a4.
    paper: Option<Paper>,
    /// Replace a file even if that drops its formatting, pictures or comments.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Paper {
    A4,
    Letter,
}

pub(crate) struct Writing {
    destination: Destination,
    draft: Draft,
    pictures: Vec<UserFile>,
    paper: write::Paper,
    words: usize,
}

impl Tool for DocWrite {
    const NAME: &'static str = "doc_write";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Writes;
    const ICON: Icon = Icon::File;
    const TITLES: &[&str] = &["Write {path}"];
    type Args = Args;
    type Plan = Plan<Writing>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let destination = Destination::plan(&args.path, &["docx", "pdf"], &self.0, cx).await?;
        let held = destination.holdings().await;
        let destination = destination.dropping(held, args.overwrite, cx)?;
        destination.within_limit(args.markdown.len())?;
        let draft = Draft::parse(&args.markdown)?;
        let pictures = draft
            .pictures
            .iter()
            .map(|address| picture(address, &destination.file, cx));
        let pictures: Vec<UserFile> = pictures.collect::<Result<_>>()?;
        let mut description = destination.description();
        for UserFile { path, .. } in &pictures {
            description = description
                .effect(Effect::Read(path.clone()))
                .fact("Picture", path.display());
        }
        let paper = match args.paper {
            Some(Paper::Letter) => write::Paper::LETTER,
            _ => write::Paper::A4,
        };
        let words = args
            .markdown
            .split_whitespace()
            .filter(|it| it.contains(char::is_alphanumeric))
            .count();
        let description = description.text("Content, as Markdown", args.markdown);
        Ok(Plan {
            description,
            work: Writing {
                destination,
                draft,
                pictures,
                paper,
                words,
            },
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let Writing {
            destination,
            draft,
            pictures,
            paper,
            words,
        } = plan.into_plan().work;
        let mut figures = Vec::new();
        for picture in pictures {
            let bytes = picture.bytes().await?;
            if bytes.len() as u64 > limits::PICTURE_FILE_BYTES {
                let (name, most) = (picture.name, size(limits::PICTURE_FILE_BYTES));
                return Err(ToolError::over_limit(format!(
                    "{name} is larger than the limit of {most}. Make a smaller copy."
                )));
            }
            figures.push(blocking(move || Figure::new(&picture.name, bytes)).await?);
        }
        let is_pdf = destination.file.extension() == "pdf";
        let making = blocking(move || match is_pdf {
            true => write::pdf(&draft, &figures, paper)
                .map(|pdf| (pdf.bytes, counted(pdf.pages, "page"))),
            false => Ok((
                write::docx(&draft, &figures, paper)?,
                counted(words, "word"),
            )),
        });
        let (bytes, extent) = cx.unless_stopped(making).await??;
        destination.save(sealed(bytes), &extent, cx).await
    }
}

/// From the workspace, like every path, or else from the document's own folder.
fn picture(address: &str, document: &UserFile, cx: &PlanCx) -> Result<UserFile> {
    if address.contains("://") || address.starts_with("data:") {
        return Err(ToolError::invalid(format!(
            "The picture {} is not a file. Download it first, and give its path.",
            deskhand_tool::shortened(address, 100)
        )));
    }
    let plain = address.replace("%20", " ");
    let beside = document
        .path
        .parent()
        .unwrap_or(&document.path)
        .join(&plain)
        .to_string_lossy()
        .into_owned();
    for path in [address, &plain, &beside] {
        let file = UserFile::named(path, cx)?;
        if look(&file.path, Effect::Read(file.path.clone()), cx)?.is_some() {
            return Ok(file);
        }
    }
    UserFile::existing(address, cx)
}
