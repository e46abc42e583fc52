use deskhand_tool::{ErrorKind, counted};

use super::{prelude::*, type_text::check_length};
use crate::{
    browser::{Browser, Element, Manner, Settled, password_in},
    fault::{Fault, Step},
};

pub struct Fill(pub Browsers);

/// Fill in any fields, in order, and read them back: searchable lists, tags, date pickers and grid cells too. Nothing is submitted.
#[derive(Deserialize, JsonSchema, Arguments)]
pub struct Args {
    fields: Vec<Field>,
}

targeted! {
    #[kinds(value = Content)]
    pub struct Field {
        /// Text, an option or all that are to be chosen, an ISO date, a number, true or false, or {secret:USERNAME} for a password.
        #[schemars(with = "Texts")]
        #[serde(alias = "text")]
        value: Value,
    }
}

#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "It only gives the schema")]
enum Texts {
    One(String),
    Several(Vec<String>),
}

pub struct Entry {
    aim: Target,
    target: Element,
    values: Vec<String>,
}

impl Entry {
    async fn fill(&self, target: &Element, browser: &mut Browser, cx: &RunCx) -> Step<Settled> {
        match password_in(&self.values.concat(), target)? {
            Some(named) => browser.type_password(target, named, cx).await,
            None => browser.fill(target, &self.values, Manner::Fills).await,
        }
    }

    /// A page may draw its form anew after each field. A name then still finds the one that was shown.
    async fn renewed(&self, browser: &mut Browser, cx: &RunCx) -> Element {
        if self.aim.reference.is_none()
            && browser.value_of(&self.target).await.is_none()
            && let Ok(again) = browser.locate(&self.aim, Use::Fill, cx).await
            && again.is_on_site_of(&self.target)
            && (&again.label, again.password) == (&self.target.label, self.target.password)
        {
            return again;
        }
        self.target.clone()
    }
}

fn texts(value: Value) -> Vec<String> {
    match value {
        Value::Array(values) => values.into_iter().flat_map(texts).collect(),
        Value::String(text) => vec![text],
        Value::Null => vec![String::new()],
        other => vec![other.to_string()],
    }
}

impl Tool for Fill {
    browser_tool!("browser_fill");
    const ROLE: Role = Role::Operates(Gesture::Fill);
    const TITLES: &[&str] = &["Fill in {fields}", "Fill in a form"];
    type Plan = Plan<Vec<Entry>>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let locate = async |field: Field| {
            let (aim, values) = (required(field.target(NO_POINT)?)?, texts(field.value));
            check_length(&values.concat())?;
            let target = self.0.locate_field(cx, &aim, &values.concat()).await?;
            password_in(&values.concat(), &target)?;
            Ok(Entry {
                aim,
                target,
                values,
            })
        };
        // All of them, since a password may come after a field that is not there.
        let mut fields: Vec<Result<_, ToolError>> = Vec::new();
        for field in args.fields {
            fields.push(locate(field).await);
        }
        let fields = fields.into_iter().collect::<Result<Vec<_>, _>>()?;
        let Some(Entry { target: first, .. }) = fields.first() else {
            return Err(ToolError::invalid(
                "`fields` is empty. Give each a target and a value.",
            ));
        };
        let mut description = first.acting(&format!("Fill in {}", counted(fields.len(), "field")));
        for Entry { target, values, .. } in &fields {
            description = target
                .also(description)
                .text(&target.label, values.join("\n"));
        }
        Plan::new(description, fields)
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at(plan.job.iter().map(|entry| &entry.target));
        let (mut settled, mut filled) = (Settled::default(), Vec::new());
        for entry in &plan.job {
            let target = entry.renewed(&mut browser, cx).await;
            match entry.fill(&target, &mut browser, cx).await {
                Ok(mut latest) => {
                    latest.failures.append(&mut settled.failures);
                    settled = latest;
                }
                Err(Fault::Error(error))
                    if filled.is_empty() || error.kind == ErrorKind::Declined =>
                {
                    return Err(error);
                }
                Err(fault) => {
                    let why = ToolError::from(fault);
                    browser.note(format!("Stopped at {}. {why}", target.label));
                    break;
                }
            }
            let is_last = filled.len() + 1 == plan.job.len() || settled.interrupted;
            let value = match is_last {
                true => None,
                false => browser.value_of(&target).await,
            };
            filled.push((target, value));
        }
        let mut done = filled.len();
        for (target, value) in filled.iter().filter(|_| !settled.interrupted) {
            if let Some(value) = value
                && browser.has_lost(target, value).await
            {
                browser.note(format!(
                    "{} lost its value after it was left. It may not take that one, or a later field resets it.",
                    target.label
                ));
                done -= 1;
            }
        }
        let all = counted(plan.job.len(), "field");
        settled.failed = done < plan.job.len();
        let did = match settled.failed {
            true => format!("Filled in {done} of {all}"),
            false => format!("Filled in {all}"),
        };
        Ok(browser.report(cx, did, settled, false).await?)
    }
}
