use deskhand_net::{Http, Planned, Request, StatusCode};
use deskhand_protocol::Source;
use deskhand_tool::{counted, prelude::*, shortened};

const RESULTS: usize = 10;

/// With the address of the API.
pub(crate) struct Gem(pub Http, pub String);

/// Look a gem up on RubyGems.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(name = Plain, action = Setting)]
pub(crate) struct Args {
    /// For search, any words.
    name: String,
    /// Default: info.
    action: Option<Action>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Info,
    Version,
    Dependencies,
    Search,
}

pub(crate) struct Lookup {
    request: Planned,
    name: String,
    action: Action,
}

#[derive(Deserialize, Serialize)]
struct Listing {
    name: String,
    version: String,
    info: Option<String>,
    authors: Option<String>,
    licenses: Option<Vec<String>>,
    downloads: Option<u64>,
    version_created_at: Option<String>,
    project_uri: Option<String>,
    homepage_uri: Option<String>,
    source_code_uri: Option<String>,
    documentation_uri: Option<String>,
    #[serde(default)]
    dependencies: Dependencies,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Dependencies {
    runtime: Vec<Dependency>,
    development: Vec<Dependency>,
}

#[derive(Deserialize, Serialize)]
struct Dependency {
    name: String,
    requirements: String,
}

#[derive(Deserialize)]
struct Latest {
    version: String,
}

pub(crate) fn checked_name(name: &str) -> Result<&str, ToolError> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    match name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && name.chars().all(is_plain)
    {
        true => Ok(name),
        false => Err(ToolError::invalid(format!(
            "“{}” is not a gem's name. Give the name alone, as in rack-test.",
            shortened(name, 60)
        ))),
    }
}

impl Describe for Lookup {
    fn describe(&self) -> Description {
        let (name, site) = (shortened(&self.name, 60), self.request.site());
        self.request
            .describe(Description::new(format!("Look up {name} on {site}")))
    }
}

impl Tool for Gem {
    const NAME: &'static str = "gem";
    const GROUP: Group = Group::Dev;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Globe;
    type Args = Args;
    type Plan = Lookup;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Lookup, ToolError> {
        let (name, action) = (args.name.trim(), args.action.unwrap_or(Action::Info));
        let api = Request::get(&self.1)?.for_service();
        let request = match action {
            Action::Search if !name.is_empty() => api.segment("search.json").query("query", name),
            Action::Version => api
                .segment("versions")
                .segment(checked_name(name)?)
                .segment("latest.json"),
            _ => api
                .segment("gems")
                .segment(&format!("{}.json", checked_name(name)?)),
        };
        let (request, name) = (self.0.plan(request, cx).await?, name.into());
        Ok(Lookup {
            request,
            name,
            action,
        })
    }

    async fn run(&self, plan: Approved<Lookup>, _: &RunCx) -> Result<Output, ToolError> {
        let name = &plan.name;
        let unknown = || {
            ToolError::not_found(format!(
                "There is no gem named {name}. Try the action `search`."
            ))
        };
        let reply = plan.request.send().await?;
        if reply.status == StatusCode::NOT_FOUND && plan.action != Action::Search {
            return Err(unknown());
        }
        let mut reply = reply.success().await?;
        Ok(match plan.action {
            Action::Version => match reply.json::<Latest>().await?.version {
                version if version == "unknown" => return Err(unknown()),
                version => Output::new(
                    format!("Looked up {name}: {version}"),
                    format!("{name} {version}"),
                )
                .data(json!({ "name": name, "version": version })),
            },
            Action::Search => {
                let mut gems: Vec<Listing> = reply.json().await?;
                gems.truncate(RESULTS);
                let lines: Vec<String> = gems.iter().map(|gem| gem.headline(160)).collect();
                let text = if lines.is_empty() {
                    format!("No gem matches {name}.")
                } else {
                    lines.join("\n")
                };
                Output::new(
                    format!("Found {} for {name}", counted(gems.len(), "gem")),
                    text,
                )
                .data(json!({ "gems": gems }))
            }
            action => reply.json::<Listing>().await?.output(action),
        })
    }
}

impl Listing {
    fn headline(&self, most: usize) -> String {
        let info = shortened(self.info.as_deref().unwrap_or_default(), most);
        format!("{} {}: {info}", self.name, self.version)
    }

    fn output(self, action: Action) -> Output {
        let list = |all: &[Dependency]| {
            let words: Vec<String> = all
                .iter()
                .map(|it| format!("{} ({})", it.name, it.requirements))
                .collect();
            Some(if words.is_empty() {
                "none".into()
            } else {
                words.join(", ")
            })
        };
        let facts = match action {
            Action::Dependencies => vec![
                ("Runtime", list(&self.dependencies.runtime)),
                ("Development", list(&self.dependencies.development)),
            ],
            _ => vec![
                ("Released", self.version_created_at.clone()),
                ("Authors", self.authors.clone()),
                ("Licences", self.licenses.as_ref().map(|all| all.join(", "))),
                ("Downloads", self.downloads.map(|count| count.to_string())),
                ("Home", self.homepage_uri.clone()),
                ("Source", self.source_code_uri.clone()),
                ("Documentation", self.documentation_uri.clone()),
            ],
        };
        let facts = facts.into_iter().filter_map(|(label, value)| {
            Some(format!("\n{label}: {}", value.filter(|it| !it.is_empty())?))
        });
        let text = self.headline(1000) + &facts.collect::<String>();
        let title = format!("{} {}", self.name, self.version);
        let mut output = Output::new(format!("Looked up {title}"), text).data(json!(self));
        output.sources.extend(self.project_uri.map(|url| Source {
            title,
            url,
            read: true,
        }));
        output
    }
}
