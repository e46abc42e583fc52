mod workbook;

use deskhand_documents::{Content, Document, Pages, Pdf, Slides, Wanted};
use deskhand_table::Options;
use deskhand_tool::{Picture, blocking, counted, prelude::*};
use deskhand_undo::Undo;

use crate::{
    Result,
    csv_read::{self, USUAL_ROWS},
    input::{self, Input, Opened, Pick, SheetName},
    limits, show,
    work::{Plan, UserFile},
};

pub(crate) struct DocRead(pub Undo);

/// Read a PDF, a text document, a workbook, slides, a saved mail or page, an EPUB or CSV.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, pages = Plain, pictures = Plain, sheet = Plain, range = Plain)]
pub(crate) struct Args {
    path: String,
    /// Pages or slides: "1, 5-10".
    #[schemars(with = "Option<String>")]
    pages: Option<serde_json::Value>,
    /// Also show the pages, to see a [Picture] or [Chart].
    pictures: Option<bool>,
    /// Default: all.
    sheet: Option<SheetName>,
    /// "A2:C9".
    range: Option<String>,
    options: Option<Options>,
}

pub(crate) struct Reading {
    file: UserFile,
    pages: Option<Pages>,
    pictures: bool,
    pick: Pick,
    options: Options,
}

impl Tool for DocRead {
    const NAME: &'static str = "doc_read";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::File;
    const TITLES: &[&str] = &["Read {path}"];
    type Args = Args;
    type Plan = Plan<Reading>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let pages = args
            .pages
            .map(|pages| show::plain(&pages))
            .filter(|pages| !pages.is_empty());
        let work = Reading {
            pages: pages
                .map(|pages| Pages::parse(pages.trim_matches(['[', ']'])))
                .transpose()?,
            pictures: args.pictures == Some(true),
            pick: Pick::new(args.sheet, args.range.as_deref())?,
            file: UserFile::existing(&args.path, cx)?,
            options: args.options.unwrap_or_default(),
        };
        Ok(Plan {
            description: work.file.reading("Read"),
            work,
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let Reading {
            file,
            pages,
            pictures,
            pick,
            options,
        } = plan.into_plan().work;
        let wanted = Wanted {
            pages: pages.clone().unwrap_or_default(),
            pictures,
            tables: pick.is_given() && file.extension() == "xls",
            encoding: options.encoding.clone(),
            ..pick.wanted()
        };
        let Opened { document, note } = input::open(&file, &wanted, cx.places()).await?;
        let (content, mut notes, shown) = match document {
            Some(Document {
                content,
                notes,
                pictures,
                ..
            }) => (Some(content), notes, pictures),
            None => Default::default(),
        };
        let name = file.name.clone();
        let is_table =
            note.is_some() || ["csv", "tsv", "tab", "psv"].contains(&file.extension().as_str());
        let unused = match &content {
            Some(Content::Pdf(_) | Content::Text(_) | Content::Slides(_)) | None
                if pick.is_given() =>
            {
                Some("`sheet` and `range` are for workbooks")
            }
            Some(Content::Pdf(_) | Content::Slides(_)) => None,
            _ => pages
                .filter(|_| !pictures)
                .map(|_| "`pages` is for PDFs and slides"),
        };
        notes.extend(unused.map(|why| format!("{why}, so all of it was read.")));
        if content.is_some() {
            notes.extend(note);
        }
        let bytes = limits::RESULT_BYTES * cx.scale();
        let mut output = match content {
            Some(Content::Pdf(pdf)) => blocking(move || of_pdf(&name, pdf)).await?,
            Some(Content::Text(text)) => of_text(&name, text),
            Some(Content::Slides(slides)) => of_slides(&name, slides),
            Some(Content::Sheets(sheets)) => {
                blocking(move || workbook::of_sheets(&name, sheets, &pick, bytes)).await?
            }
            None if is_table => {
                let input = Input::file(file.clone(), Pick::default(), options);
                let reading = csv_read::Reading {
                    file: file.clone(),
                    input,
                    offset: 0,
                    limit: USUAL_ROWS * cx.scale(),
                };
                reading.run(&self.0, cx).await?
            }
            None => {
                let (text, encoding) = decoded(&file, &options).await?;
                notes.extend(
                    (encoding != "UTF-8")
                        .then(|| format!("The encoding was taken to be {encoding}.")),
                );
                of_text(&name, text)
            }
        };
        for picture in blocking(|| {
            Ok(shown
                .into_iter()
                .map(Picture::from_file)
                .collect::<Vec<_>>())
        })
        .await?
        {
            match picture {
                Ok(picture) => output.pictures.push(picture),
                Err(_) => notes.push("One of its pictures is damaged, and is not shown.".into()),
            }
        }
        file.note_seen(&self.0, cx).await;
        let notes: String = notes.iter().map(|note| format!("[{note}]\n")).collect();
        output.text.insert_str(0, &notes);
        Ok(output)
    }
}

async fn decoded(file: &UserFile, options: &Options) -> Result<(String, &'static str)> {
    let (bytes, name) = (file.bytes().await?, file.name.clone());
    let declared = deskhand_fs::text::of_markup(&bytes);
    let named = (options.encoding.clone()).or(declared.map(|it| it.name().into()));
    blocking(move || deskhand_table::decoded(&name, &bytes, named.as_deref())).await
}

fn of_text(name: &str, text: String) -> Output {
    let words = counted(text.split_whitespace().count(), "word");
    let data = json!({ "text": text });
    let text = if text.trim().is_empty() {
        format!("{name} holds no text.")
    } else {
        text
    };
    Output::new(format!("Read {name}, {words}"), text).data(data)
}

/// "3 of 12 pages".
fn extent(read: usize, count: usize, noun: &str) -> String {
    match read == count {
        true => counted(read, noun),
        false => format!("{read} of {count} {noun}s"),
    }
}

fn of_slides(name: &str, slides: Slides) -> Output {
    let extent = extent(slides.slides.len(), slides.count, "slide");
    let pages = slides
        .slides
        .iter()
        .map(|it| json!({ "page": it.number, "text": it.text }));
    let data = json!({ "page_count": slides.count, "pages": pages.collect::<Vec<_>>(), "rest": slides.rest });
    let text = match Content::Slides(slides).text() {
        text if text.is_empty() => format!("{name} has no slides."),
        text => text,
    };
    Output::new(format!("Read {name}, {extent}"), text).data(data)
}

fn of_pdf(name: &str, pdf: Pdf) -> Result<Output> {
    let extent = extent(pdf.pages.len(), pdf.count, "page");
    let pages: Vec<_> = pdf
        .pages
        .iter()
        .map(|it| json!({ "page": it.number, "text": it.text, "note": it.note }))
        .collect();
    let mut output = Output::new(format!("Read {name}, {extent}"), pdf.text())
        .data(json!({ "page_count": pdf.count, "pages": pages }));
    for picture in pdf.pages.into_iter().filter_map(|page| page.picture) {
        output.pictures.push(Picture::from_file(picture)?);
    }
    Ok(output)
}
