use std::path::PathBuf;

use deskhand_tool::{Pattern, Places, Rule};

use crate::{Error, Result};

/// The options of both programs.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Options {
    /// The model, as in anthropic/claude-sonnet-5-6 or compatible/NAME
    #[arg(short, long, global = true, value_name = "PROVIDER/MODEL")]
    pub model: Option<String>,

    /// The provider's address; for `compatible`, up to and including /v1
    #[arg(long, global = true, value_name = "URL")]
    pub base_url: Option<String>,

    /// Where relative paths start
    #[arg(long, global = true, value_name = "DIR")]
    pub workspace: Option<PathBuf>,

    /// Start this MCP server, a command or an address, for this run; repeatable
    #[arg(long, value_name = "[NAME=]COMMAND")]
    pub mcp: Vec<String>,

    /// Deny what this rule covers, for this run; repeatable
    #[arg(long, value_name = "RULE")]
    pub deny: Vec<String>,
}

// Here, so that the command line can write the window's man page too.
/// The window of Deskhand, an assistant that shows what it will do, checks that it worked, and can undo it.
#[derive(clap::Parser)]
#[command(name = "deskhand-app", version)]
pub struct WindowArgs {
    /// Open the quick-ask window; bind a key to this where Deskhand cannot take one
    #[arg(long)]
    pub ask: bool,

    /// Start in the tray, with no window
    #[arg(long, conflicts_with = "ask")]
    pub hidden: bool,

    #[command(flatten)]
    pub options: Options,
}

/// What only the command line sets.
#[derive(Debug, Clone, Default)]
pub struct RunOptions {
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    pub auto: bool,
    /// Whether every chat starts on a desk of its own, or on the user's, whatever it did before.
    pub own_desk: Option<bool>,
    /// Tools and groups. Empty for all.
    pub tools: Vec<String>,
    pub max_steps: Option<u32>,
    pub planning_interval: Option<u32>,
    /// Files: a JSON Schema for the final answer, and scripts that judge it.
    pub output_schema: Option<PathBuf>,
    pub checks: Vec<PathBuf>,
    pub instructions: Option<String>,
    pub context_window: Option<usize>,
    pub spending_cap: Option<f64>,
}

impl RunOptions {
    pub(crate) fn rules(&self, places: &Places) -> Result<Vec<Rule>> {
        let allowing = self.allow.iter().map(|text| (true, text));
        let denying = self.deny.iter().map(|text| (false, text));
        let rule = |(allow, text): (bool, &String)| {
            let pattern = Pattern::parse_in(text, places).map_err(Error::usage)?;
            Ok(Rule { allow, pattern })
        };
        allowing.chain(denying).map(rule).collect()
    }
}
