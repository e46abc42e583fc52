//! The tool trait, the registry and the gate.
//!
//! A tool turns its arguments into a plan, and runs only an [`Approved`] plan, which only the gate
//! can make. The alternative, each tool remembering to ask, fails open the first time one forgets;
//! here leaving out the check does not compile.

// The derive macro names this crate.
extern crate self as deskhand_tool;

pub mod alike;
mod arguments;
mod builtin;
mod call;
mod calling;
mod context;
mod declaration;
mod description;
mod effect;
mod erased;
mod error;
mod full_disk;
mod gate;
mod hosts;
mod key_mark;
mod layout;
pub mod limits;
mod links;
mod look_alikes;
pub mod marks;
mod nested;
mod output;
mod picture;
mod places;
mod policy;
mod protection;
mod question;
mod registry;
mod restrictions;
mod rule;
mod rule_match;
mod rule_names;
mod schema;
mod session;
mod sieve;
mod sign_in;
mod spelling;
mod stand_in;
mod step;
mod threads;
mod tool;
mod words;
mod workspace;

pub use arguments::Arguments;
pub use builtin::ReadOutput;
pub use call::Call;
pub use context::{Origin, Permissions, PlanCx, RunCx};
pub use declaration::Declaration;
pub use description::{Describe, Description, Illustration, Move, Plan, Preview, Undoable};
pub use deskhand_derive::Arguments;
pub use deskhand_protocol::{Done, Gesture, Icon, Keeps, Kind, Kinds, Role};
pub use effect::{Access, CommandLine, Effect, Rights};
pub use erased::Boxed;
pub use error::{ErrorKind, ToolError};
pub use full_disk::Disk;
pub use gate::Approved;
pub use hosts::{Host, hosts_in};
pub use layout::{Line, Style, familiar};
pub use links::resolve_links;
pub use nested::Nested;
pub use output::Output;
pub use picture::Picture;
pub use places::Places;
pub use policy::{Asking, Decision, Standing, judge, rules_for};
pub use protection::Protection;
pub use question::{Answer, Approver, Item, Question, Term};
pub use registry::{GroupInfo, Registry, SERVER_MARK, Source};
pub use restrictions::Restrictions;
pub use rule::{Pattern, Rule, RuleError};
pub use schema::without_reason;
pub use session::{Blobs, Brake, Ledger, LedgerError, Session, Sight};
pub use sieve::Sieve;
pub use sign_in::{Login, PasswordAnswer, PasswordQuestion};
pub use spelling::split_command;
pub use stand_in::StandIn;
pub use step::NextCall;
pub use threads::{blocking, lock};
pub use tokio_util::sync::CancellationToken;
pub use tool::{Group, Tool};
pub use words::{counted, no_connection_within, shortened, size, size_past, unfenced, visible};

/// What the file of every tool needs.
pub mod prelude {
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};
    pub use serde_json::{Map, Value, json};

    pub use crate::{
        Approved, Arguments, Describe, Description, Done, Effect, Gesture, Group, Icon, Keeps,
        Output, PlanCx, Role, RunCx, Tool, ToolError,
    };
}
