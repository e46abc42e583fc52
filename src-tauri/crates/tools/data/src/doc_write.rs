use deskhand_documents::{
    libreoffice_program, sealed,
    write::{self, Draft, Figure},
};
use deskhand_office::deck::{self, Slides};
use deskhand_tool::{blocking, counted, prelude::*, size};
use deskhand_undo::Undo;

use crate::{
    Result, limits,
    saving::Destination,
    work::{Plan, UserFile, look},
};

pub(crate) struct DocWrite(pub Undo);

/// Write a DOCX, PDF or PPTX file from Markdown, with tables, links and local pictures. In a PPTX, each
/// ## titles a slide, and # a title or section slide; a ```notes block holds speaker's notes, and
/// ```chart column (or bar, line, area, pie, scatter) a title line and a table.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, markdown = Content, paper = Plain, template = Path)]
pub(crate) struct Args {
    path: String,
    markdown: String,
    /// Default: a4.
    paper: Option<Paper>,
    /// For a PPTX: a .pptx or .potx whose design to use.
    template: Option<String>,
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
    markdown: String,
    draft: Draft,
    template: Option<UserFile>,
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
        let destination =
            Destination::plan(&args.path, &["docx", "pdf", "pptx"], &self.0, cx).await?;
        let held = destination.holdings().await;
        let destination = destination.dropping(held, args.overwrite, cx)?;
        destination.within_limit(args.markdown.len())?;
        let draft = Draft::parse(&args.markdown)?;
        let template = args.template.filter(|it| !it.is_empty());
        if destination.file.extension() == "pptx" {
            deck::check(Draft::parse(&args.markdown)?)?;
        } else if template.is_some() {
            return Err(ToolError::invalid(
                "`template` is for a .pptx file. To fill in a Word template, use doc_fill.",
            ));
        }
        let template = template.map(|it| UserFile::existing(&it, cx)).transpose()?;
        let pictures = pictures(&draft, &destination.file, cx)?;
        let description = reading(destination.description(), "Picture", &pictures);
        let description = reading(description, "Template", template.as_slice());
        let paper = match args.paper {
            Some(Paper::Letter) => write::Paper::LETTER,
            _ => write::Paper::A4,
        };
        let words = args
            .markdown
            .split_whitespace()
            .filter(|it| it.contains(char::is_alphanumeric))
            .count();
        let description = description.text("Content", &args.markdown);
        Ok(Plan {
            description,
            work: Writing {
                destination,
                markdown: args.markdown,
                draft,
                template,
                pictures,
                paper,
                words,
            },
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let Writing {
            destination,
            markdown,
            draft,
            template,
            pictures,
            paper,
            words,
        } = plan.into_plan().work;
        let figures = figures(&pictures).await?;
        if destination.file.extension() == "pptx" {
            return write_deck(destination, Slides { markdown, figures }, template, cx).await;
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

async fn write_deck(
    destination: Destination,
    slides: Slides,
    template: Option<UserFile>,
    cx: &RunCx,
) -> Result<Output> {
    let (name, bytes) = match &template {
        Some(template) => (&template.name, Some(template.bytes().await?)),
        None => (&destination.file.name, None),
    };
    let made = cx
        .unless_stopped(deck::write(name, &slides, bytes.as_deref()))
        .await??;
    let mut output = destination
        .save(sealed(made.bytes), &made.extent, cx)
        .await?;
    output.text += &format!("\n{}", made.report);
    if libreoffice_program().is_some() {
        output.text += "\nTo look at the slides, use doc_read with `pictures`.";
    }
    Ok(output)
}

/// With these files among what is read.
pub(crate) fn reading(description: Description, label: &str, files: &[UserFile]) -> Description {
    files
        .iter()
        .fold(description, |all, UserFile { path, .. }| {
            all.effect(Effect::Read(path.clone())).path(label, path)
        })
}

pub(crate) fn pictures(draft: &Draft, document: &UserFile, cx: &PlanCx) -> Result<Vec<UserFile>> {
    (draft.pictures.iter())
        .map(|address| picture(address, document, cx))
        .collect()
}

pub(crate) async fn figures(pictures: &[UserFile]) -> Result<Vec<Figure>> {
    let mut figures = Vec::new();
    for picture in pictures.iter().cloned() {
        let bytes = picture.bytes().await?;
        if bytes.len() as u64 > limits::PICTURE_FILE_BYTES {
            let (name, most) = (picture.name, size(limits::PICTURE_FILE_BYTES));
            return Err(ToolError::over_limit(format!(
                "{name} is larger than the limit of {most}. Make a smaller copy."
            )));
        }
        figures.push(blocking(move || Figure::new(&picture.name, bytes)).await?);
    }
    Ok(figures)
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
