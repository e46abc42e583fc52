mod labels;
mod rows;

use deskhand_office::fill::{self, Filled, Values};
use deskhand_table::Options;
use deskhand_tool::{counted, prelude::*, shortened};
use deskhand_undo::Undo;
use serde_json::{Map, json};

use crate::{
    Result,
    input::{Pick, SheetName},
    saving::Destination,
    work::{Plan, UserFile},
};

pub(crate) struct DocFill(pub Undo);

/// Fill in a PDF form, or a Word template's fields and {{Name}} marks: once from `values`, or a file for each row
/// of a table. With neither, it lists the fields.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, destination = Path, values = Content, rows = Path, sheet = Setting, options = Setting)]
pub(crate) struct Args {
    path: String,
    /// With `rows`, like "letters/{Name}.docx".
    destination: Option<String>,
    /// By field. With `rows`, one may hold "{Column}".
    values: Option<Map<String, Value>>,
    /// A workbook or CSV file whose columns are the fields.
    rows: Option<String>,
    sheet: Option<SheetName>,
    // A message that asks for an option spells it out.
    #[schemars(with = "Option<Map<String, Value>>")]
    options: Option<Options>,
    /// Replace files that exist.
    #[serde(default)]
    overwrite: bool,
}

pub(crate) enum Work {
    /// The template's name, and its fields.
    List(String, Vec<String>),
    Fill(Filling),
}

pub(crate) struct Filling {
    /// A PDF's text, which has the labels that are printed beside its fields.
    printed: String,
    files: Vec<(Destination, Filled)>,
    /// On how the table was read.
    notes: Vec<String>,
}

impl Tool for DocFill {
    const NAME: &'static str = "doc_fill";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Adjusts;
    const ICON: Icon = Icon::File;
    const TITLES: &[&str] = &[
        "Fill in {path} as {destination}",
        "List the fields of {path}",
    ];
    type Args = Args;
    /// What does not fit tells of the files' content, so its error waits for the gate too.
    type Plan = Plan<Result<Work>>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let template = UserFile::existing(&args.path, cx)?;
        let Some(ending) = fill::ending(&template.extension()) else {
            return Err(ToolError::invalid(format!(
                "{} cannot be filled in. Ask the user to save it as .docx or .pdf.",
                template.name
            )));
        };
        let table = args.rows.as_deref().filter(|it| !it.is_empty());
        let destination = args.destination.clone().unwrap_or_default();
        if destination.is_empty()
            && table.is_none()
            && args.values.as_ref().is_none_or(Map::is_empty)
        {
            let work = list(&template).await;
            let description = template.reading("List the fields of");
            return Ok(Plan { description, work });
        }
        if !destination.to_lowercase().ends_with(&format!(".{ending}")) {
            return Err(ToolError::invalid(format!(
                "`destination` must end in .{ending}."
            )));
        }
        let table = table.map(|it| UserFile::existing(it, cx)).transpose()?;
        let mut description = template.reading("Try to fill in");
        (description.effects).extend(table.iter().map(|it| Effect::Read(it.path.clone())));
        let work = self.filling(&template, table.as_ref(), args, cx).await;
        if let Ok(filling) = &work {
            description = filling.description(&template, table.as_ref(), description.effects);
        }
        let work = work.map(Work::Fill);
        Ok(Plan { description, work })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let Plan { description, work } = plan.into_plan();
        let Filling {
            printed,
            files,
            notes,
        } = match work {
            Ok(Work::Fill(filling)) => filling,
            Ok(Work::List(name, fields)) => {
                let summary = format!("{name} has {}", counted(fields.len(), "field"));
                let text = format!("{summary}:\n{}", fields.join("\n"));
                return Ok(Output {
                    private: true,
                    ..Output::new(summary, text)
                });
            }
            Err(error) => return Ok(Output::misfit(description.summary, error)),
        };
        let made = match &files[..] {
            [(only, _)] => only.file.name.clone(),
            files => counted(files.len(), "file"),
        };
        let (mut lines, mut paths) = (vec![format!("Created {made}.")], Vec::new());
        lines.extend(description.warnings.into_iter().chain(notes));
        if let Some((_, Filled { kept, unused, .. })) = files.first() {
            let lists = [
                ("These fields keep what they had", kept),
                ("These columns have no field", unused),
            ];
            let lists = lists.into_iter().filter(|it| !it.1.is_empty());
            lines.extend(
                lists.map(|(words, names)| {
                    format!("{words}: {}.", shortened(&names.join(", "), 2000))
                }),
            );
        }
        for (destination, filled) in &files {
            lines.push(format!(
                "{}: {}",
                destination.file.path.display(),
                values(filled, &printed, "; ")
            ));
            paths.push(destination.file.path.to_string_lossy().into_owned());
        }
        let files = files.into_iter().map(|(to, filled)| (to, filled.bytes));
        Destination::save_all(files.collect(), cx).await?;
        let data = json!({ "path": paths.first(), "paths": paths });
        Ok(Output::new(format!("Created {made}"), lines.join("\n")).data(data))
    }
}

impl DocFill {
    async fn filling(
        &self,
        template: &UserFile,
        table: Option<&UserFile>,
        args: Args,
        cx: &PlanCx,
    ) -> Result<Filling> {
        let given = args.values.unwrap_or_default().into_iter().map(rows::given);
        let given = given.collect::<Result<Vec<_>>>()?;
        let (mut all, notes) = match table {
            Some(table) => {
                rows::read(
                    table.clone(),
                    Pick::new(args.sheet, None)?,
                    args.options.unwrap_or_default(),
                    cx,
                )
                .await?
            }
            None => (vec![Values::default()], Vec::new()),
        };
        all.iter_mut().for_each(|it| it.given.clone_from(&given));
        let (extension, paths) = (
            template.extension(),
            rows::paths(&args.destination.unwrap_or_default(), &all)?,
        );
        let bytes = template.bytes().await?;
        let filled = fill::fill(&template.name, &extension, &all, &bytes).await?;
        let printed = labels::printed(template, &bytes).await;
        let (ending, mut files) = (fill::ending(&extension).unwrap_or_default(), Vec::new());
        for (path, filled) in paths.iter().zip(filled) {
            let destination = Destination::plan(path, &[ending], &self.0, cx).await?;
            if !args.overwrite {
                destination.require_new()?;
            } else if destination.file.path == template.path && all.len() > 1 {
                return Err(ToolError::invalid(
                    "One of the files would replace the template. Choose another `destination`.",
                ));
            }
            destination.within_limit(filled.bytes.len())?;
            files.push((destination, filled));
        }
        Ok(Filling {
            printed,
            files,
            notes,
        })
    }
}

async fn list(template: &UserFile) -> Result<Work> {
    let bytes = template.bytes().await?;
    let fields = fill::fields(&template.name, &template.extension(), &bytes).await?;
    let printed = labels::printed(template, &bytes).await;
    let fields = fields.iter().map(|it| labels::listed(it, &printed));
    Ok(Work::List(template.name.clone(), fields.collect()))
}

fn values(filled: &Filled, printed: &str, between: &str) -> String {
    let told = filled
        .fields
        .iter()
        .map(|(name, text)| (labels::titled(name, printed), text))
        .map(|(name, text)| match text.as_str() {
            "" => format!("{name}: (empty)"),
            text => format!("{name}: {text}"),
        });
    Vec::from_iter(told).join(between)
}

impl Filling {
    fn description(
        &self,
        template: &UserFile,
        table: Option<&UserFile>,
        reads: Vec<Effect>,
    ) -> Description {
        let mut all = Destination::describe_all(&Vec::from_iter(self.files.iter().map(|it| &it.0)));
        all.summary += &format!(" from {}", template.name);
        all.summary
            .extend(table.map(|it| format!(" and {}", it.name)));
        all.effects.extend(reads);
        for (destination, filled) in &self.files {
            all = all.text(&destination.file.name, values(filled, &self.printed, "\n"));
            for warning in &filled.warnings {
                all.warnings
                    .extend((!all.warnings.contains(warning)).then(|| warning.clone()));
            }
        }
        all
    }
}
