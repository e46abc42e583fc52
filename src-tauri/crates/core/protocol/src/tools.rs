//! What a tool says of itself, so that no other part has to know it by name.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolInfo {
    pub name: String,
    pub group: String,
    pub description: String,
    pub input_schema: serde_json::Value,
    pub read_only: bool,
    pub role: Role,
    pub icon: Icon,
    pub kinds: Kinds,
    /// A model is offered it from the start. A small context gets only the lowest ranks.
    #[serde(skip)]
    pub rank: Option<u8>,
    /// Its data is the point of a call, and its text only a sample. An MCP client gets both.
    #[serde(skip)]
    pub gives_data: bool,
    /// Why it cannot run on this machine, and what to install.
    pub unavailable: Option<String>,
}

/// What a call is to the job that it is part of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It serves the model and not the job, so it is never a routine's step.
    Bookkeeping(Keeps),
    /// It shows a page or a window, which a routine looks at for itself.
    Looks,
    /// It finds data. A routine has it only if a later step uses that.
    Reads,
    /// As `Reads`, and its whole result is the point, however short that is.
    Computes,
    /// It puts its `question` to the user, and its data has the `answer`.
    Asks,
    /// It runs a command or code, whose whole result is the point and which may change anything.
    Runs,
    /// As `Runs`, for a script whose calls are as much the caller's own as any.
    Scripts,
    /// It hands a task to another agent, whose calls stand in for it in a routine.
    Delegates,
    /// It writes all of one file, so the same file written again makes it needless.
    Writes,
    /// It does what a person does on a page or in an app.
    Operates(Gesture),
    /// It changes something, and doing so twice does no harm.
    Adjusts,
    /// It changes or sends something. A tool that Deskhand knows nothing of counts as this.
    #[default]
    Acts,
}

/// What of a result must outlast a summary of the chat.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Keeps {
    Nothing,
    /// The task list, which its data has as `todos`.
    Tasks,
    /// The `name` of the skill that it read.
    Skill,
    /// What it stores, which later chats are told of.
    Memories,
    /// The `tools` that it described.
    Tools,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Visit,
    Back,
    Launch,
    Click,
    Hover,
    Drag,
    Scroll,
    /// It sets fields, and sends nothing.
    Fill,
    /// It sets a field, and sends the form.
    Submit,
    /// Key by key, wherever the focus is.
    Type,
    Press,
    AnswerDialog,
    Wait,
    HandOver,
    SaveDownload,
}

impl Role {
    pub const fn is_read_only(self) -> bool {
        matches!(
            self,
            Self::Looks | Self::Reads | Self::Computes | Self::Asks
        )
    }

    /// Whether doing it a second time, as after a crash, sends nothing and changes no file.
    pub fn is_repeatable(self) -> bool {
        use Gesture::*;
        matches!(
            self,
            Self::Looks
                | Self::Adjusts
                | Self::Operates(Visit | Back | Launch | Hover | Scroll | Fill | Wait | HandOver)
        )
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Icon {
    Agent,
    Bell,
    Book,
    Camera,
    Chart,
    Clipboard,
    Code,
    Computer,
    Database,
    Edit,
    File,
    Folder,
    Globe,
    Key,
    Keyboard,
    Plug,
    Pointer,
    Question,
    Search,
    Speaker,
    Table,
    Tasks,
    Terminal,
    Trash,
    Window,
    #[default]
    Wrench,
}

/// By the way to each argument, without places in lists: `edits.new_string`.
pub type Kinds = BTreeMap<String, Kind>;

/// What an argument is, to the redactor, the dialog and the recorder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A name, a query or a figure, which may well have come from an earlier result.
    Plain,
    /// What the call puts into the world. A routine says so if that will be the same in every run.
    Content,
    /// A password or a token. The journal has a mark for it, and a routine takes it from the keychain.
    Secret,
    /// A file or a folder. A routine has one in the workspace as a relative path.
    Path,
    /// A path to move or copy something to, which may be a folder to put it in.
    Destination,
    /// A path that another program resolves, so that a routine leaves it as it is.
    ForeignPath,
    /// A routine escapes what it fills into this kind, and into the next four.
    Url,
    Shell,
    Sql,
    /// Source text in a language with C's string escapes.
    Code,
    /// Code that calls Deskhand's tools.
    Script,
    /// A word of a command line that no shell reads.
    CommandWord,
    /// How the tool is to work, which no result decides.
    Setting,
    /// A setting that asks for only a part of the result.
    Part,
    /// The most rows to give. A routine that has no such limit asks for all.
    RowLimit,
    /// Key names, as in `ctrl+a Delete`.
    Keys,
    /// A part of a target: a ref or a coordinate. It means something only for the page as it was.
    Target,
}

impl ToolInfo {
    /// The kind of the value at this path in a call's arguments, or of what holds it.
    pub fn kind(&self, path: &[String]) -> Option<Kind> {
        let mut holders = (1..=path.len()).rev().map(|end| path[..end].join("."));
        holders.find_map(|way| self.kinds.get(&way).copied())
    }
}
