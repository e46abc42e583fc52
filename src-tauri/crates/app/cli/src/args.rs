use std::path::PathBuf;

use clap::{Arg, ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use deskhand_assistant::{Options, RunOptions};
use deskhand_protocol::Preset;

use crate::{
    agents::Agents, chats::Chats, databases::Databases, memory::Memory, models::Models,
    permissions::Rules, routines::Routine, secrets::Secrets, servers::Servers,
};

/// An assistant that shows what it will do, checks that it worked, and can undo it.
#[derive(Parser)]
#[command(name = "deskhand", version)]
#[command(
    after_help = "Exit status: 0 done, 1 failed, 2 wrong usage, 3 the call or the routine was denied."
)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,

    #[command(flatten)]
    pub options: Options,

    /// Allow what this rule covers, for this run; repeatable
    #[arg(long, value_name = "RULE")]
    allow: Vec<String>,

    /// Answer yes to every question. Denials, protected paths and private addresses still hold
    #[arg(long, global = true)]
    auto: bool,

    /// Where the desktop tools work, for this run [default: where the chat last did]
    #[arg(long, global = true)]
    desk: Option<Desk>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Desk {
    /// A private display, which ends with this run (Linux)
    Own,
    /// Your desktop
    User,
}

#[derive(Subcommand)]
pub enum Command {
    /// Do one task. The answer goes to stdout, progress to stderr
    Run(Box<Run>),
    /// List every tool
    Tools {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Make one tool call, with no model
    Call {
        tool: String,
        /// The arguments, as a JSON object; - reads them from stdin
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
        /// Print {ok, text, data, images}
        #[arg(long)]
        json: bool,
    },
    /// Serve the tools over MCP on stdio
    Mcp {
        /// Serve only this tool or group; repeatable
        #[arg(
            short,
            long = "tool",
            value_name = "TOOL_OR_GROUP",
            value_delimiter = ','
        )]
        tools: Vec<String>,
    },
    /// Save a chat as a routine; run, list and schedule routines
    #[command(alias = "routines")]
    Routine(Group<Routine>),
    /// List, add and manage MCP servers
    Servers(Group<Servers>),
    /// List, search, show, rename, export, import and delete chats
    #[command(subcommand)]
    Chats(Chats),
    /// Save all chats, settings and other data in one ZIP file
    Backup { file: PathBuf },
    /// Put a backup in the place of the chats, settings and other data, which are kept aside
    Restore { file: PathBuf },
    /// List, export, import and delete the profiles of agents
    Agents(Group<Agents>),
    /// Read and change what is remembered across chats
    Memory(Group<Memory>),
    /// Keep secrets in the system keychain, for tools and settings to name
    #[command(subcommand)]
    Secrets(Secrets),
    /// List, add and revoke remembered rules
    Rules(Group<Rules>),
    /// List, add and remove the database connections that the sql tool can use
    Databases(Group<Databases>),
    /// List, download and remove the built-in models
    Models(Group<Models>),
    /// Try every capability for real, and say how to mend what fails
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List every action, with the rule or answer that allowed it
    Activity {
        /// Only the latest N
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: u32,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Revert the file changes of the latest turn or call made from this workspace
    Undo {
        /// Only the latest change to this file or folder, even one that an earlier undo kept
        path: Option<PathBuf>,
        /// Leave this file or folder as it is, such as one that you saved while a command ran
        #[arg(long, value_name = "FILE", conflicts_with_all = ["path", "redo"])]
        keep: Vec<PathBuf>,
        /// Bring back what the latest undo reverted
        #[arg(long)]
        redo: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the script that completes this program's commands in a shell
    Completions { shell: Shell },
    /// Write the man pages, the completions and the reference of both programs into a folder
    #[command(hide = true)]
    Manual { folder: PathBuf },
}

// Subcommands that share `--json`, and list something when none is given.
#[derive(clap::Args)]
pub struct Group<T: Subcommand> {
    #[command(subcommand)]
    pub command: Option<T>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct Run {
    /// The task; - reads it from stdin
    #[arg(required_unless_present_any = ["interactive", "chat"])]
    pub prompt: Option<String>,
    /// Print the events as JSON Lines
    #[arg(long)]
    pub json: bool,
    /// Continue this chat
    #[arg(long, value_name = "ID")]
    pub chat: Option<String>,
    /// Go on reading messages until the end of input. At a terminal, one typed during a turn steers it
    #[arg(short, long)]
    pub interactive: bool,
    /// tool_calling, code, the name of a profile, or its file
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// How much the chat may do without asking
    #[arg(long)]
    pub preset: Option<PresetName>,
    /// Offer only this tool or group; repeatable
    #[arg(
        short,
        long = "tool",
        value_name = "TOOL_OR_GROUP",
        value_delimiter = ','
    )]
    tools: Vec<String>,
    /// Pause after this many steps [default: 50]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_steps: Option<u32>,
    /// Plan before the first step, and again every N steps
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    planning_interval: Option<u32>,
    /// The answer must be JSON that fits the JSON Schema in this file
    #[arg(long, value_name = "FILE")]
    output_schema: Option<PathBuf>,
    /// The answer must pass the script in this file; repeatable
    #[arg(long = "check", value_name = "FILE")]
    checks: Vec<PathBuf>,
    /// Add this to the system prompt
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
    /// The model's context size, which the chat is kept within
    #[arg(long, value_name = "TOKENS")]
    context_window: Option<std::num::NonZeroUsize>,
    /// Pause once the chat has cost this many US dollars; 0 for no cap
    #[arg(long, value_name = "DOLLARS")]
    spending_cap: Option<f64>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PresetName {
    /// Nothing is changed
    ReadOnly,
    /// What no rule covers asks
    Ask,
    /// Edits and sandboxed commands in the workspace run unasked
    Trust,
}

impl From<PresetName> for Preset {
    fn from(name: PresetName) -> Self {
        match name {
            PresetName::ReadOnly => Self::ReadOnly,
            PresetName::Ask => Self::Ask,
            PresetName::Trust => Self::TrustWorkspace,
        }
    }
}

impl Args {
    /// Rules and servers may stand before and after any subcommand, and all of them hold. As `global`
    /// arguments, those further right would silently replace the others.
    pub fn grammar() -> clap::Command {
        fn everywhere(command: clap::Command, rules: &[Arg]) -> clap::Command {
            command.mut_subcommands(|command| everywhere(command.args(rules), rules))
        }
        let command = Self::command();
        let rules = command
            .get_arguments()
            .filter(|arg| ["allow", "deny", "mcp"].contains(&arg.get_id().as_str()));
        let rules: Vec<Arg> = rules.cloned().collect();
        everywhere(command, &rules)
    }

    pub fn read() -> Self {
        let matches = Self::grammar().get_matches();
        let all = |id: &str| {
            let levels = std::iter::successors(Some(&matches), |level| Some(level.subcommand()?.1));
            levels
                .flat_map(|level: &ArgMatches| level.get_many::<String>(id))
                .flatten()
                .cloned()
                .collect()
        };
        let mut args = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        (args.allow, args.options.deny) = (all("allow"), all("deny"));
        args.options.mcp = all("mcp");
        args
    }

    pub fn run_options(&self) -> RunOptions {
        let shared = RunOptions {
            allow: self.allow.clone(),
            auto: self.auto,
            own_desk: self.desk.map(|desk| desk == Desk::Own),
            ..RunOptions::default()
        };
        match &self.command {
            Command::Run(run) => RunOptions {
                tools: run.tools.clone(),
                max_steps: run.max_steps,
                planning_interval: run.planning_interval,
                output_schema: run.output_schema.clone(),
                checks: run.checks.clone(),
                instructions: run.instructions.clone(),
                context_window: run.context_window.map(usize::from),
                spending_cap: run.spending_cap,
                ..shared
            },
            Command::Mcp { tools } => RunOptions {
                tools: tools.clone(),
                ..shared
            },
            _ => shared,
        }
    }
}
