mod workbook;

use deskhand_documents::{Content, Pages, Pdf, Wanted};
use deskhand_table::Options;
use deskhand_tool::{Picture, blocking, counted, prelude::*};
use deskhand_undo::Undo;

use crate::{
    Result,
    csv_read::{self, USUAL_ROWS},
    input::{self, Input, Opened, Pick, SheetName},
    show,
    work::{Plan, UserFile},
};

pub(crate) struct DocRead(pub Undo);

/// Read a PDF, a Word file, a spreadsheet (XLSX, XLS, ODS), CSV or text.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, pages = Plain, sheet = Plain, range = Plain)]
pub(crate) struct Args {
    path: String,
    /// Of a PDF: "1, 5-10".
    #[schemars(with = "Option<String>")]
    pages: Option<serde_json::Value>,
    /// Default: all.
    sheet: Option<SheetName>,
    /// "A2:C9".
    range: Option<String>,
    options: Option<Options>,
}

pub(crate) struct Reading {
    file: UserFile,
    pages: Option<Pages>,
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
            pick,
            options,
        } = plan.into_plan().work;
        let wanted = Wanted {
            pages: pages.clone().unwrap_or_default(),
            ..pick.wanted()
        };
        let Opened { document, note } = input::open(&file, &wanted).await?;
        let (content, name) = (document.map(|document| document.content), file.name.clone());
        let is_table =
            note.is_some() || ["csv", "tsv", "tab", "psv"].contains(&file.extension().as_str());
        let unused = match &content {
            Some(Content::Pdf(_)) | Some(Content::Word(_)) | None if pick.is_given() => {
                Some("`sheet` and `range` are for workbooks")
            }
            Some(Content::Pdf(_)) => None,
            _ => pages.map(|_| "`pages` is for PDFs"),
        };
        let mut notes: Vec<String> = unused
            .map(|why| format!("{why}, so all of it was read."))
            .into_iter()
            .collect();
        if content.is_some() {
            notes.extend(note);
        }
        let mut output = match content {
            Some(Content::Pdf(pdf)) => blocking(move || of_pdf(&name, pdf)).await?,
            Some(Content::Word(text)) => of_text(&name, text),
            Some(Content::Sheets(sheets)) => {
                blocking(move || workbook::of_sheets(&name, sheets, &pick)).await?
            }
            None if is_table => {
                let input = Input::file(file.clone(), Pick::default(), options);
                let reading = csv_read::Reading {
                    file: file.clone(),
                    input,
                    offset: 0,
                    limit: USUAL_ROWS,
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
        file.note_seen(&self.0, cx).await;
        let notes: String = notes.iter().map(|note| format!("[{note}]\n")).collect();
        output.text.insert_str(0, &notes);
        Ok(output)
    }
}

async fn decoded(file: &UserFile, options: &Options) -> Result<(String, &'static str)> {
    let (bytes, name) = (file.bytes().await?, file.name.clone());
    // A web page says what it is in, which beats a guess. It may have been converted since.
    let is_markup = bytes.trim_ascii_start().starts_with(b"<");
    let declared = deskhand_fs::text::declared(&bytes)
        .filter(|it| is_markup && *it != encoding_rs::UTF_8 && str::from_utf8(&bytes).is_err());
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

fn of_pdf(name: &str, pdf: Pdf) -> Result<Output> {
    let extent = match pdf.pages.len() {
        read if read == pdf.count => counted(read, "page"),
        read => format!("{read} of {} pages", pdf.count),
    };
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
