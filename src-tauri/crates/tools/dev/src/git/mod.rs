mod changing;
mod reading;
mod repository;

use deskhand_commands::{Commands, Plan, command_args};
use deskhand_tool::{prelude::*, shortened};
use reading::Reading;
use repository::Repository;

pub(crate) struct Git(pub Commands);

command_args! {
    /// Read a git repository, or add, commit and checkout. Write commit messages as Conventional
    /// Commits ("fix: …"). For anything else use `shell`.
    #[kinds(path = Path, paths = Path, r#ref = Plain, count = Setting)]
    #[kinds(pattern = Plain, message = Content, action = Setting)]
    struct Args {
        action: Action,
        /// The repository, or one folder or file in it.
        path: Option<String>,
        /// Only these files. With checkout, their changes are discarded.
        #[serde(default)]
        paths: Vec<String>,
        /// A branch, commit or range. For show also COMMIT:FILE.
        r#ref: Option<String>,
        /// diff: what is staged.
        #[serde(default)]
        staged: bool,
        /// log, grep: how many.
        count: Option<usize>,
        /// blame
        start_line: Option<u32>,
        end_line: Option<u32>,
        /// grep; log: in messages.
        pattern: Option<String>,
        /// commit
        message: Option<String>,
        /// add: everything; commit: every tracked change; log, branch: all branches.
        #[serde(default)]
        all: bool,
        /// checkout: a new branch.
        #[serde(default)]
        create: bool,
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Status,
    Diff,
    Log,
    Show,
    Blame,
    Branch,
    Grep,
    Add,
    Commit,
    Checkout,
}

pub(crate) enum Work {
    Read(Box<Reading>),
    /// With what it will take in or throw away.
    Change(Box<Plan>, Box<Description>),
}

impl Describe for Work {
    fn describe(&self) -> Description {
        match self {
            Self::Read(reading) => reading.describe(),
            Self::Change(_, description) => (**description).clone(),
        }
    }
}

impl Tool for Git {
    const NAME: &'static str = "git";
    const GROUP: Group = Group::Dev;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Terminal;
    type Args = Args;
    type Plan = Work;

    async fn plan(&self, mut args: Args, cx: &PlanCx) -> Result<Work, ToolError> {
        // Some models send an empty text for a parameter that they do not mean to give.
        for text in [
            &mut args.path,
            &mut args.r#ref,
            &mut args.pattern,
            &mut args.message,
        ] {
            text.take_if(|text| text.trim().is_empty());
        }
        let file_in_ref = args.checked_ref()?;
        let repository = Repository::find(&self.0, &args, file_in_ref, cx).await?;
        match args.action {
            Action::Add | Action::Commit | Action::Checkout => {
                changing::plan(&self.0, &repository, &args, cx).await
            }
            _ => Ok(Work::Read(Reading::plan(repository, args, cx)?.into())),
        }
    }

    async fn run(&self, plan: Approved<Work>, cx: &RunCx) -> Result<Output, ToolError> {
        match plan.into_plan() {
            Work::Read(reading) => cx.unless_stopped(reading.run()).await?,
            Work::Change(command, _) => command.run(cx).await,
        }
    }
}

impl Args {
    /// Takes the file off a `COMMIT:FILE`, for the gate must judge that file.
    fn checked_ref(&mut self) -> Result<Option<String>, ToolError> {
        let Some(text) = &mut self.r#ref else {
            return Ok(None);
        };
        let shown = shortened(text, 60);
        if text.trim_start().starts_with('-') || text.contains(char::is_control) {
            return Err(ToolError::invalid(format!(
                "The ref “{shown}” looks like an option, so it is refused. Name a branch, a tag or a commit."
            )));
        }
        // As git reads it: the colon of `main@{12:00}` is not one.
        let mut depth = 0u32;
        let colon = text.find(|character| {
            match character {
                '{' => depth += 1,
                '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            character == ':' && depth == 0
        });
        match colon {
            Some(at) if self.action == Action::Show => Ok(Some(text.split_off(at).split_off(1))),
            Some(_) => Err(ToolError::invalid(format!(
                "Only `show` takes a file in its ref (“{shown}”). Give the file as `path`."
            ))),
            None => Ok(None),
        }
    }
}
