//! `data_query`. It works in a child process, since a query can loop, and YAML can swell, without end.

mod formats;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod jq;
pub(crate) mod json;
mod path;

use deskhand_documents::child::{self, Failure};
use deskhand_tool::{counted, prelude::*};
use formats::Format;

use crate::{
    Result, limits,
    show::{self, Grid},
    work::{Plan, UserFile},
};

const JOB: &str = "--query-data";

pub(crate) struct DataQuery;

/// Read JSON, YAML or TOML, from `path` or `text`, and pick values out of it.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, text = Content, query = Plain, format = Setting)]
pub(crate) struct Args {
    path: Option<String>,
    text: Option<String>,
    format: Option<Format>,
    /// `users[0].name`, `services[].image`, or a jq filter. Default: all.
    query: Option<String>,
}

pub(crate) struct Querying {
    file: Option<UserFile>,
    text: String,
    request: Request,
}

#[derive(Serialize, Deserialize)]
struct Request {
    format: Option<Format>,
    query: String,
}

#[derive(Serialize, Deserialize)]
struct Reply {
    json: String,
    notes: Vec<String>,
}

pub(crate) fn intercept() {
    child::serve(JOB, answer);
}

impl Tool for DataQuery {
    const NAME: &'static str = "data_query";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Computes;
    const ICON: Icon = Icon::Table;
    const TITLES: &[&str] = &["Look up {query}"];
    type Args = Args;
    type Plan = Plan<Querying>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let text = args.text.unwrap_or_default();
        let file = match (args.path.filter(|path| !path.is_empty()), text.is_empty()) {
            (Some(path), true) => Some(UserFile::existing(&path, cx)?),
            (None, false) => None,
            _ => return Err(ToolError::invalid("Give either `path` or `text`.")),
        };
        let format = args
            .format
            .or(file.as_ref().and_then(|file| Format::of(&file.extension())));
        let description = file
            .as_ref()
            .map_or(Description::new("Query some data"), |file| {
                file.reading("Query")
            });
        let request = Request {
            format,
            query: args.query.unwrap_or_default(),
        };
        Ok(Plan {
            description,
            work: Querying {
                file,
                text,
                request,
            },
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, _: &RunCx) -> Result<Output> {
        let Querying {
            file,
            text,
            request,
        } = plan.into_plan().work;
        let (name, bytes) = match &file {
            Some(file) => (file.name.as_str(), file.bytes().await?),
            None => ("The text", text.into_bytes()),
        };
        let Reply { json, notes } = child::ask(JOB, name, &request, &bytes).await?;
        let result = serde_json::from_str(&json).or_else(|error| json::at_the_limit(&json, error));
        let result = result.map_err(|error| {
            ToolError::over_limit(format!(
                "The result cannot be passed on ({error}). Ask for a part of it."
            ))
        })?;
        let count = result
            .as_array()
            .map(|all| format!(", {}", counted(all.len(), "item")));
        let name = if file.is_some() { name } else { "some data" };
        // Indenting can make deep data a hundred times as long.
        let indented = (json.len() <= 4000).then(|| format!("{result:#}"));
        let text = indented.filter(|it| it.len() <= 16_000).unwrap_or(json);
        let mut output = Output::new(
            format!("Queried {name}{}", count.unwrap_or_default()),
            text + &show::notes(&notes),
        );
        output.view = grid(&result).map(Grid::view);
        Ok(output.data(json!({ "result": result, "notes": notes })))
    }
}

fn answer(
    Request { format, query }: Request,
    bytes: Vec<u8>,
) -> std::result::Result<Reply, Failure> {
    let not_text = |_| {
        Failure::Invalid(
            "is not text: it is a binary file, or in UTF-32. Save it again as UTF-8.".into(),
        )
    };
    let (text, encoding) = deskhand_table::decoded("", &bytes, None).map_err(not_text)?;
    let mut notes = Vec::new();
    notes
        .extend((encoding != "UTF-8").then(|| format!("The encoding was taken to be {encoding}.")));
    let data = formats::parse(&text, format, &mut notes).map_err(Failure::Invalid)?;
    let result = match path::follow(&data, query.trim()) {
        Some(Ok(found)) => Ok(found),
        // `keys` and `length` are written like keys.
        Some(Err(why))
            if query
                .trim()
                .chars()
                .all(|it| it.is_ascii_lowercase() || it == '_') =>
        {
            jq::run(&data, &query).map_err(|_| why)
        }
        Some(Err(why)) => Err(why),
        None => jq::run(&data, &query),
    };
    let result = result.map_err(Failure::Invalid)?;
    if json::is_deeper(&result, limits::DATA_NESTING) {
        return Err(Failure::OverLimit(json::too_deep()));
    }
    Ok(Reply {
        json: result.to_string(),
        notes,
    })
}

/// A list of objects with the same keys is a table.
fn grid(result: &Value) -> Option<Grid> {
    let items = result.as_array().filter(|items| items.len() > 1)?;
    let mut grid = Grid::new(items[0].as_object()?.keys());
    for item in items {
        let item = item
            .as_object()
            .filter(|item| item.keys().eq(&grid.headers))?;
        grid.rows.push(item.values().map(show::plain).collect());
    }
    Some(grid)
}
