//! Embeds the agent with a tool of its own, and drives it a step at a time.
//!
//! ```sh
//! cargo run --example embed -- http://127.0.0.1:8080/v1 MODEL "How many bolts are in stock?"
//! ```

use std::{
    env,
    error::Error,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use deskhand_agent::{Agent, Notebook, Observer, StepReport};
use deskhand_protocol::{Ending, Outcome, Profile, ToolCall};
use deskhand_providers::{Client, Endpoint, Provider};
use deskhand_tool::{Answer, Approver, ErrorKind, Places, Question, Registry, prelude::*};

const SHELVES: [(&str, u32); 2] = [("B-100 bolt", 240), ("N-200 nut", 75)];
const ATTEMPTS: u32 = 3;

/// A warehouse that is busy two times out of three.
#[derive(Default)]
struct Stock {
    requests: AtomicU32,
}

/// Give how many of a part are in stock.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(part = Plain)]
struct Args {
    /// As in B-100.
    part: String,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new(format!("Count part {}", self.part))
    }
}

impl Stock {
    fn count(&self, part: &str) -> Result<u32, ToolError> {
        if self.requests.fetch_add(1, Ordering::Relaxed) % 3 != 2 {
            return Err(ToolError::retryable("The warehouse is busy. Try again."));
        }
        let shelf = SHELVES.iter().find(|(name, _)| name.starts_with(part));
        let known = SHELVES.map(|(name, _)| name).join(", ");
        shelf
            .map(|(_, count)| *count)
            .ok_or_else(|| ToolError::not_found(format!("There is no {part}. There are: {known}.")))
    }
}

impl Tool for Stock {
    const NAME: &'static str = "stock";
    const GROUP: Group = Group::Custom;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Search;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Args;

    /// The types are checked before this. Any error goes back to the model, which can try again.
    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args, ToolError> {
        match args.part.as_bytes() {
            [b'A'..=b'Z', b'-', digits @ ..]
                if digits.len() == 3 && digits.iter().all(u8::is_ascii_digit) =>
            {
                Ok(args)
            }
            _ => Err(ToolError::invalid(
                "A part is a capital, a dash and three digits, as in B-100.",
            )),
        }
    }

    /// Asking again is cheaper here than in a further step of the model.
    async fn run(&self, plan: Approved<Args>, _: &RunCx) -> Result<Output, ToolError> {
        let mut attempt = 1;
        let count = loop {
            match self.count(&plan.part) {
                Err(error) if error.kind == ErrorKind::Retryable && attempt < ATTEMPTS => {
                    tokio::time::sleep(Duration::from_millis(10) * attempt).await;
                    attempt += 1;
                }
                result => break result?,
            }
        };
        let summary = format!("Counted {} at attempt {attempt}", plan.part);
        Ok(Output::new(summary, format!("{count} in stock")).data(json!({ "count": count })))
    }
}

struct Console;

impl Observer for Console {
    fn run_started(&self, run: &str) {
        println!("run {run}");
    }

    fn step(&self, report: &StepReport<'_>) {
        println!(
            "step {}: {} tokens in",
            report.step, report.reply.usage.input_tokens
        );
    }

    fn call(&self, call: &ToolCall, outcome: &Outcome) {
        println!("  {}: {} {}", call.tool, outcome.summary, outcome.data);
    }

    fn error(&self, message: &str) {
        println!("  error: {message}");
    }

    fn run_ended(&self, _: &str, ending: &Ending) {
        println!("ended: {ending:?}");
    }
}

#[async_trait]
impl Approver for Console {
    async fn ask(&self, _: &Question) -> Answer {
        Answer::Unanswered("This program allows nothing that needs approval.".into())
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [address, model, task] = arguments.as_slice() else {
        return Err("Give a server's address, a model and a task.".into());
    };
    let model = Client::new(
        Endpoint::new(Provider::named("compatible")?, address)?,
        model,
    )?;
    let mut registry = Registry::default();
    registry.register(Stock::default());

    let here = env::current_dir()?;
    let places = Places::new(&here, &env::home_dir().unwrap_or_default(), &[])?;
    let (session, journal) = Notebook::begin(task, places, Arc::new(Console))?;
    let profile = Profile {
        role: "Keeper of the stock".into(),
        tools: vec![Stock::NAME.into()],
        ..Profile::default()
    };
    let agent = Agent {
        observer: Some(Arc::new(Console)),
        ..Agent::new(Arc::new(model), profile)
    };
    let mut run = agent.start(&registry, session, journal).await;
    while run.step().await?.is_none() {}
    println!("{}", run.answer());
    Ok(())
}
