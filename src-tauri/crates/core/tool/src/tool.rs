use deskhand_protocol::{Icon, Role, ToolInfo};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Approved, Arguments, Describe, Output, PlanCx, RunCx, ToolError};

pub trait Tool: Send + Sync + 'static {
    const NAME: &'static str;
    const GROUP: Group;
    const ROLE: Role;
    const ICON: Icon;
    /// A call in words, as a routine lists it: `Move {path} to {destination}`. The first whose
    /// arguments are all given is used. `{on}` is the step's target, and `{fields}` are its fields.
    const TITLES: &'static [&'static str] = &[];
    /// A model is offered it from the start. A small context gets only the lowest ranks.
    const RANK: Option<u8> = None;
    /// It changes nothing, so it may run beside other such calls and be dropped on Stop.
    const READ_ONLY: bool = Self::ROLE.is_read_only();
    /// It can lead to a question, so it takes `description`: the model's reason, for the dialog.
    const ASKS: bool = true;
    /// It acts only by making other calls, through [`RunCx::nested`], so they do not wait for it.
    const NESTS: bool = false;
    /// Its calls in one step run side by side.
    const PARALLEL: bool = Self::READ_ONLY;
    /// It changes what the other tools of its group act on, so that a later call of its step cannot
    /// be asked about until it has run.
    const RETARGETS: bool = false;

    /// Its doc comments become the description that the model reads.
    type Args: Arguments + DeserializeOwned + JsonSchema + Send;
    type Plan: Describe + Send + Sync;

    /// For a tool whose role depends on a call's arguments. In a routine they are not filled in yet.
    fn role_of(_arguments: &Map<String, Value>) -> Role {
        Self::ROLE
    }

    /// For a tool whose name, description or parameters are known only at run time.
    fn adjust(&self, _info: &mut ToolInfo) {}

    /// Why it cannot run on this machine, and what to install. Called often, so keep it cheap.
    fn unavailable(&self) -> Option<String> {
        None
    }

    /// Resolves the arguments into exactly what would happen, and changes nothing.
    ///
    /// It may be called several times for one call: after an answer the gate plans again, and asks
    /// again unless the description is the same.
    fn plan(
        &self,
        args: Self::Args,
        cx: &PlanCx,
    ) -> impl Future<Output = Result<Self::Plan, ToolError>> + Send;

    fn run(
        &self,
        plan: Approved<Self::Plan>,
        cx: &RunCx,
    ) -> impl Future<Output = Result<Output, ToolError>> + Send;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Files,
    Shell,
    Dev,
    Web,
    Data,
    Browser,
    Desktop,
    System,
    Agent,
    /// The user's own, and those that `create_tool` saved.
    Custom,
}

impl Group {
    pub(crate) const ALL: [Self; 10] = [
        Self::Files,
        Self::Shell,
        Self::Dev,
        Self::Web,
        Self::Data,
        Self::Browser,
        Self::Desktop,
        Self::System,
        Self::Agent,
        Self::Custom,
    ];

    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What a model needs to know to load the right one.
    pub fn about(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Files => ("files", "list, search, edit, move, delete"),
            Self::Shell => ("shell", "programs, Python, background processes"),
            Self::Dev => ("dev", "git, tests, linters"),
            Self::Web => ("web", "search, fetch, download, weather"),
            Self::Data => ("data", "PDF, Word, spreadsheets, SQL, statistics, charts"),
            Self::Browser => ("browser", "use web pages"),
            Self::Desktop => ("desktop", "apps, screen, mouse, keyboard"),
            Self::System => ("system", "date, clipboard, notifications, speech, open"),
            Self::Agent => ("agent", "memory, scripts, task list, sub-agents, access"),
            Self::Custom => ("custom", "the user's own"),
        }
    }
}
