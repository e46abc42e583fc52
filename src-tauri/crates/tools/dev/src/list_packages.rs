use deskhand_commands::{Commands, Language, Mode, Needs, Plan, Request, What};
use deskhand_tool::{counted, prelude::*};

use crate::matches;

// Each prints a name, a version and the names to import, with tabs between them.
const PYTHON: &str = r#"from importlib import metadata
modules = {}
for module, names in getattr(metadata, "packages_distributions", dict)().items():
    for name in names:
        if module.isidentifier() and not module.startswith("_"):
            modules.setdefault(name, set()).add(module)
for found in metadata.distributions():
    name = found.metadata["Name"]
    if name:
        print(name, found.version, " ".join(sorted(modules.get(name, []))), sep="\t")"#;
const RUBY: &str = r##"Gem::Specification.latest_specs(true).each { |gem| puts "#{gem.name}\t#{gem.version}\t" }"##;
const SHELL: &str = r#"IFS=:; for folder in $PATH; do for file in "$folder"/*; do [[ -f $file && -x $file ]] && printf '%s\t\t\n' "${file##*/}"; done; done; true"#;

pub(crate) struct ListPackages(pub Commands);

/// List what `eval` can import besides the standard library; for shell, the programs.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(language = Setting)]
pub(crate) struct Args {
    language: Language,
}

/// The code goes to the very interpreter that `eval` uses.
pub(crate) struct Listing(Plan, &'static str);

impl Describe for Listing {
    fn describe(&self) -> Description {
        let summary = format!("List the {}s", self.1);
        Description {
            summary,
            ..self.0.describe()
        }
    }
}

impl Tool for ListPackages {
    const NAME: &'static str = "list_packages";
    const GROUP: Group = Group::Dev;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Wrench;
    type Args = Args;
    type Plan = Listing;

    async fn plan(&self, Args { language }: Args, cx: &PlanCx) -> Result<Listing, ToolError> {
        let (code, noun) = match language {
            Language::Python => (PYTHON, "Python package"),
            Language::Ruby => (RUBY, "Ruby gem"),
            Language::Shell => (SHELL, "program"),
        };
        let request = Request {
            what: What::Code {
                language,
                code: code.into(),
            },
            mode: Mode::waiting(None)?,
            needs: Needs::default(),
        };
        Ok(Listing(Plan::new(&self.0, request, cx).await?, noun))
    }

    async fn run(&self, plan: Approved<Listing>, cx: &RunCx) -> Result<Output, ToolError> {
        let Listing(command, noun) = plan.into_plan();
        let (output, printed) = command.run_and_read(cx).await?;
        if output.failed {
            return Ok(output);
        }
        let mut found = matches::<3>(r"^([^\t\n]+)\t(.*)\t(.*)$", &printed);
        // Of two with one name, the first is the one that is found.
        found.sort_by_key(|[name, ..]| name.to_lowercase());
        found.dedup_by_key(|[name, ..]| *name);
        let words = found.iter().map(|[name, version, modules]| match *modules {
            _ if modules.is_empty() || *modules == name.replace('-', "_") => {
                format!("{name} {version}").trim_end().into()
            }
            modules => format!("{name} {version} (import {modules})"),
        });
        let count = counted(found.len(), noun);
        let text = format!("{count}: {}", words.collect::<Vec<String>>().join(", "));
        let packages = found.iter().map(|[name, version, modules]| {
            json!({ "name": name, "version": version, "modules": modules.split_whitespace().collect::<Vec<_>>() })
        });
        Ok(Output::new(format!("Listed {count}"), text)
            .data(json!({ "packages": packages.collect::<Vec<_>>() })))
    }
}
