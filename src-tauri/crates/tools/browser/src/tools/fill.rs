use deskhand_tool::counted;

use super::{prelude::*, type_text::check_length};
use crate::{browser::Element, fault::Fault};

pub struct Fill(pub Browsers);

/// Fill in a whole form, in order. It is not submitted.
#[derive(Deserialize, JsonSchema, Arguments)]
pub struct Args {
    fields: Vec<Field>,
}

targeted! {
    #[kinds(value = Content)]
    pub struct Field {
        /// Text, an option, a date, a number, or true or false for a checkbox.
        #[schemars(with = "String")]
        #[serde(alias = "text")]
        value: Value,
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
    type Plan = Plan<Vec<(Element, Vec<String>)>>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let locate = async |field: Field| {
            let (aim, values) = (required(field.target(NO_POINT)?)?, texts(field.value));
            check_length(&values.concat())?;
            let target = self.0.locate_field(cx, &aim, &values.concat()).await?;
            Ok((target, values))
        };
        // All of them, since a password may come after a field that is not there.
        let mut fields: Vec<Result<_, ToolError>> = Vec::new();
        for field in args.fields {
            fields.push(locate(field).await);
        }
        let fields = fields.into_iter().collect::<Result<Vec<_>, _>>()?;
        let Some((first, _)) = fields.first() else {
            return Err(ToolError::invalid(
                "`fields` is empty. Give each a ref and a value.",
            ));
        };
        let mut description = first.acting(&format!("Fill in {}", counted(fields.len(), "field")));
        for (target, values) in &fields {
            description = target
                .also(description)
                .text(&target.label, values.join("\n"));
        }
        Plan::new(description, fields)
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at(plan.job.iter().map(|(target, _)| target));
        let (mut settled, mut done) = (Default::default(), 0);
        for (target, values) in &plan.job {
            let filled = match values.as_slice() {
                [text] => browser.fill(target, text).await,
                _ => browser.select(target, values).await,
            };
            match filled {
                Ok(filled) => (settled, done) = (filled, done + 1),
                Err(Fault::Error(error)) if done == 0 => return Err(error),
                Err(fault) => {
                    browser.note(format!(
                        "Stopped at {}. {}",
                        target.label,
                        ToolError::from(fault)
                    ));
                    break;
                }
            }
        }
        let all = counted(plan.job.len(), "field");
        let failed = done < plan.job.len();
        let did = match failed {
            true => format!("Filled in {done} of {all}"),
            false => format!("Filled in {all}"),
        };
        let output = browser.report(cx, did, settled, false).await?;
        Ok(Output { failed, ..output })
    }
}
