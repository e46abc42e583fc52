use std::fmt::Write;

use deskhand_outline::Outline;
use deskhand_tool::shortened;

use super::prelude::*;
use crate::{
    browser::{Browser, Row},
    fault::{Step, unless_interrupted},
};

pub struct Find(pub Browsers);

/// Find text in any case, anywhere on the page, with its surroundings and refs.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(text = Plain, selector = Plain)]
pub struct Args {
    text: Option<String>,
    /// CSS, instead of text. Also gives each link's address.
    selector: Option<String>,
    /// Lines around each match (2).
    context_size: Option<usize>,
}

const MOST_MATCHES: usize = 50;
/// Of one element that a selector matches.
const MOST_BYTES: usize = 2000;

#[derive(Default)]
struct Matches {
    count: usize,
    shown: Vec<(String, Value)>,
}

#[derive(Deserialize)]
struct InFrame {
    count: usize,
    found: Vec<Element>,
}

#[derive(Deserialize)]
struct Element {
    lines: Vec<Row>,
    link: Option<String>,
}

impl Tool for Find {
    browser_tool!("browser_find");
    const ROLE: Role = Role::Reads;
    const ASKS: bool = false;
    type Plan = Plan<Args>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let is_given =
            |text: &Option<String>| text.as_ref().is_some_and(|text| !text.trim().is_empty());
        if is_given(&args.text) == is_given(&args.selector) {
            return Err(ToolError::invalid("Give either `text` or `selector`."));
        }
        self.0.may_look(cx, None).await?;
        Plan::looking("Search the page", args)
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let mut browser = plan.enter(&self.0, cx).await?;
        let outline = browser.read(true).await?;
        let (args, context) = (&plan.job, plan.job.context_size.unwrap_or(2).min(50));
        let (wanted, matches) = match args.text.as_deref().filter(|text| !text.trim().is_empty()) {
            Some(text) => (text, by_text(&outline, text, context)),
            None => {
                let selector = args.selector.as_deref().unwrap_or_default();
                (
                    selector,
                    by_selector(&mut browser, &outline, selector, context).await?,
                )
            }
        };
        let noun = if matches.count == 1 {
            "match"
        } else {
            "matches"
        };
        let summary = format!(
            "Found {} {noun} for {:?}",
            matches.count,
            shortened(wanted, 60)
        );
        let mut text = format!("{summary}.\n{}", browser.take_notes());
        if matches.shown.len() < matches.count {
            let _ = writeln!(
                text,
                "These are the first {}. Search more narrowly for others.",
                matches.shown.len()
            );
        }
        let (blocks, data): (Vec<String>, Vec<Value>) = matches.shown.into_iter().unzip();
        let mut output = browser.output(summary, text + &blocks.concat());
        output.trace = browser.seen();
        output.data["count"] = matches.count.into();
        output.data["matches"] = data.into();
        Ok(output)
    }
}

/// The lines from `start` to `end` and those around them, under their offset.
fn excerpt(outline: &Outline, start: usize, end: usize, context: usize) -> String {
    let around = start.saturating_sub(context)..(end + context).min(outline.lines.len());
    format!(
        "[offset {}]\n{}",
        around.start,
        brief(&outline.part(around.clone()))
    )
}

fn brief(outline: &Outline) -> String {
    let page = outline.page(0, MOST_BYTES);
    match page.total - page.lines.end {
        0 => page.text,
        left => format!("{}[{left} more lines]\n", page.text),
    }
}

fn by_text(outline: &Outline, text: &str, context: usize) -> Matches {
    let found = outline.find(text);
    let show = |at: &usize| {
        let node = &outline.lines[*at].node;
        let reference = node.reference.map(|reference| format!("e{reference}"));
        (
            excerpt(outline, *at, at + 1, context),
            json!({ "ref": reference, "text": node.name }),
        )
    };
    Matches {
        count: found.len(),
        shown: found.iter().take(MOST_MATCHES).map(show).collect(),
    }
}

async fn by_selector(
    browser: &mut Browser,
    outline: &Outline,
    selector: &str,
    context: usize,
) -> Step<Matches> {
    let mut matches = Matches::default();
    for frame in browser.frames() {
        let args = json!({ "selector": selector, "most": MOST_MATCHES - matches.shown.len() });
        let Some(InFrame { count, found }) =
            unless_interrupted(browser.call(&frame, "matches", args).await)?
        else {
            continue;
        };
        matches.count += count;
        for Element { lines, link } in found {
            let own = Browser::outline_of(lines);
            let reference = own
                .nodes()
                .find_map(|node| node.reference)
                .unwrap_or_default();
            let mut block = match outline.position(reference) {
                Some(at) => excerpt(outline, at, outline.span(at).end, context),
                None => brief(&own),
            };
            if let Some(link) = &link {
                let _ = writeln!(block, "[e{reference} leads to {link}]");
            }
            let names: Vec<&str> = own
                .nodes()
                .map(|node| node.name.as_str())
                .filter(|name| !name.is_empty())
                .collect();
            let data =
                json!({ "ref": format!("e{reference}"), "text": names.join("\n"), "link": link });
            matches.shown.push((block, data));
        }
    }
    Ok(matches)
}
