use std::{ptr, thread, time::Instant};

use deskhand_tool::{CancellationToken, prelude::*, shortened};
use fend_core::{Context, Interrupt};
use tokio::sync::oneshot;

use crate::limits;

/// Enough to parse the most deeply nested expression that the limit on length allows.
const STACK_BYTES: usize = 128 << 20;
const ROUGHLY: &str = "approx. ";

pub(crate) struct Calculator;

/// Calculate, with exact big numbers and units: `2^100`, `15% of 80`, `sin(30 deg)`, `ln(2)`,
/// `5 km to miles`.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(expression = Content, precision = Setting)]
pub(crate) struct Args {
    expression: String,
    /// Decimal places.
    precision: Option<u32>,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new(format!("Calculate {}", shortened(&self.expression, 60)))
    }
}

impl Tool for Calculator {
    const NAME: &'static str = "calculator";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Computes;
    const ICON: Icon = Icon::Wrench;
    const TITLES: &[&str] = &["Work out {expression}"];
    const RANK: Option<u8> = Some(4);
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, args: Args, _cx: &PlanCx) -> Result<Args, ToolError> {
        if args.expression.chars().count() > limits::EXPRESSION_CHARACTERS {
            return Err(ToolError::over_limit(format!(
                "An expression has at most {} characters. Calculate it in parts.",
                limits::EXPRESSION_CHARACTERS
            )));
        }
        if args.precision > Some(limits::DECIMAL_PLACES) {
            return Err(ToolError::over_limit(format!(
                "`precision` is at most {}.",
                limits::DECIMAL_PLACES
            )));
        }
        if has_stray_comma(&args.expression) {
            return Err(ToolError::invalid(
                "A comma may only separate thousands. Write decimals with a point; a function takes one argument.",
            ));
        }
        Ok(args)
    }

    async fn run(&self, plan: Approved<Args>, cx: &RunCx) -> Result<Output, ToolError> {
        let (expression, precision) = (plan.expression.clone(), plan.precision);
        let cancel = cx.cancel().clone();
        let (sender, result) = oneshot::channel();
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || {
                sender
                    .send(calculate(&expression, precision, cancel))
                    .is_ok()
            })
            .map_err(|error| {
                ToolError::retryable(format!("The calculator did not start: {error}."))
            })?;
        result.await.map_err(|_| {
            ToolError::failed("The calculator failed on this expression. Write it another way.")
        })?
    }
}

/// fend drops every comma between digits, so `2,5` would silently be 25.
fn has_stray_comma(expression: &str) -> bool {
    expression.match_indices(',').any(|(at, _)| {
        let (before, after) = (&expression[..at], &expression[at + 1..]);
        let head = before.trim_end_matches(|c: char| c.is_ascii_digit());
        let group = &before[head.len()..];
        !(1..=3).contains(&group.len())
            || head.ends_with('.')
            || (group.starts_with('0') && !head.ends_with(','))
            || after.bytes().take_while(u8::is_ascii_digit).count() != 3
    })
}

fn calculate(
    expression: &str,
    precision: Option<u32>,
    cancel: CancellationToken,
) -> Result<Output, ToolError> {
    let bounds = Bounds {
        cancel,
        started: Instant::now(),
        stack_top: stack_position(),
    };
    let mut context = Context::new();
    let whole = bounds.evaluate(expression, &mut context)?;
    if whole.is_empty() {
        return Err(ToolError::invalid(
            "The expression has no value. Try `2 + 2`.",
        ));
    }
    // `_` is the unrounded result.
    let as_decimal =
        |format: &str| bounds.evaluate(&format!("_ to base 10 to {format}"), &mut context.clone());
    let shown = match precision {
        Some(places) => as_decimal(&format!("{places} dp"))?,
        // The usual ten places would show a small number as zero.
        None if whole.replace('-', "").starts_with("approx. 0.000") || is_rough_zero(&whole) => {
            as_decimal("10 sf").unwrap_or(whole)
        }
        None => whole,
    };
    let precise = as_decimal("20 sf").unwrap_or_default();
    let precise = precise.trim_start_matches(ROUGHLY);
    let (number, unit) = precise.split_once(' ').unwrap_or((precise, ""));
    let is_real = !unit.starts_with(['+', '-']);
    let (sign, result) = match shown.strip_prefix(ROUGHLY) {
        Some(result) => ('≈', result),
        None => ('=', shown.as_str()),
    };
    let summary = format!(
        "{} {sign} {}",
        shortened(expression, 50),
        shortened(result, 40)
    );
    Ok(Output::new(summary, &shown).data(json!({
        "result": result,
        "exact": sign == '=',
        "value": number.parse::<f64>().ok().filter(|_| is_real),
        "unit": Some(unit).filter(|unit| is_real && !unit.is_empty()),
    })))
}

fn is_rough_zero(result: &str) -> bool {
    let number = result
        .strip_prefix(ROUGHLY)
        .and_then(|rest| rest.split(' ').next());
    matches!(number, Some("0" | "-0"))
}

struct Bounds {
    cancel: CancellationToken,
    started: Instant,
    stack_top: usize,
}

impl Bounds {
    fn evaluate(&self, expression: &str, context: &mut Context) -> Result<String, ToolError> {
        match fend_core::evaluate_with_interrupt(expression, context, self) {
            Ok(result) => Ok(result.get_main_result().trim().to_owned()),
            Err(_) if self.cancel.is_cancelled() => Err(ToolError::stopped()),
            Err(why) if why == "interrupted" => Err(ToolError::over_limit(format!(
                "The calculation nests too deeply, or takes over {} s. Use smaller numbers, or logarithms.",
                limits::CALCULATION.as_secs()
            ))),
            Err(why) => Err(ToolError::invalid(format!(
                "That cannot be calculated: {why}. Correct the expression."
            ))),
        }
    }
}

impl Interrupt for Bounds {
    /// fend has lambdas and no limit on their depth, and a stack overflow would end Deskhand.
    fn should_interrupt(&self) -> bool {
        self.stack_top.abs_diff(stack_position()) > STACK_BYTES / 4
            || self.started.elapsed() > limits::CALCULATION
            || self.cancel.is_cancelled()
    }
}

fn stack_position() -> usize {
    let local = 0u8;
    ptr::from_ref(std::hint::black_box(&local)).addr()
}
