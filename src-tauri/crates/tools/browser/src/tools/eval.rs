use deskhand_redact::{Context, Redactor};

use super::prelude::*;
use crate::{
    browser::{Browser, Site},
    fault::{Fault, Step, unless_interrupted},
};

pub struct Eval(pub Browsers);

/// Run JavaScript in the page, and return its awaited value.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(expression = Code)]
pub struct Args {
    expression: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ran {
    value: Value,
    thrown: Option<String>,
    /// What password fields came to hold while it ran, a line each.
    passwords: String,
}

impl Tool for Eval {
    browser_tool!("browser_eval");
    const ROLE: Role = Role::Runs;
    const TITLES: &[&str] = &["Run a script in the page"];
    type Plan = Plan<(Site, String)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let site = self.0.look(cx).await?.site("")?;
        Plan::new(
            site.acting("Run a script").text("Script", &args.expression),
            (site, args.expression),
        )
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.check_script_may_run().await?;
        let tab = browser.tab();
        browser.watch(&tab, None).await?;
        let (site, source) = &plan.job;
        if !browser.site("")?.is_same(site) {
            return Err(Fault::Gone.into());
        }
        let before = browser.begin();
        let ran = unless_interrupted(evaluate(&mut browser, &tab, source).await)?;
        let passwords = ran.iter().flat_map(|ran| ran.passwords.lines());
        for password in passwords.filter(|it| is_written_in(source, it)) {
            cx.secrets().add_secret(password);
        }
        let settled = browser.react(before, &tab).await?;
        let mut output = browser
            .report(cx, "Ran the script".into(), settled, false)
            .await?;
        let outcome = match ran {
            None => "It was interrupted before it had a value.".into(),
            Some(Ran {
                thrown: Some(thrown),
                ..
            }) => {
                output.failed = true;
                format!("It threw {thrown}")
            }
            Some(Ran { value, .. }) => {
                let text = value.to_string();
                output.data["value"] = value;
                text
            }
        };
        output.text = match output.data["changed"] == true {
            true => format!("{outcome}\n{}", output.text),
            false => outcome,
        };
        Ok(output)
    }
}

/// What the page itself put into a field is none of the chat's secrets.
fn is_written_in(source: &str, password: &str) -> bool {
    let only = Redactor::default();
    only.add_secret(password);
    only.is_in(source, Context::Anywhere)
}

/// As one expression if it parses as one, and else as statements.
async fn evaluate(browser: &mut Browser, tab: &str, source: &str) -> Step<Ran> {
    let call = |body: &str| {
        format!(
            "({})(async () => {body})",
            include_str!("../script/evaluate.js")
        )
    };
    let source = source.trim_end().trim_end_matches(';');
    let expression = format!("({source}\n)");
    let mut answer = browser.evaluate(tab, &call(&expression)).await;
    if matches!(&answer, Err(Fault::Error(error)) if error.message.contains("SyntaxError")) {
        // Only a function may return or await, and only `eval` has the last statement's value.
        let returns = source
            .rsplit([';', '\n'])
            .next()
            .is_some_and(|last| last.trim_start().starts_with("return"));
        let body = match returns || source.contains("await ") {
            true => format!("{{{source}\n}}"),
            false => format!("(0, eval)({})", Value::from(source)),
        };
        answer = browser.evaluate(tab, &call(&body)).await;
    }
    serde_json::from_str(&answer?.unwrap_or_default()).map_err(|error| {
        Fault::failed(format!(
            "The value is not JSON ({error}). Return plain data."
        ))
    })
}
