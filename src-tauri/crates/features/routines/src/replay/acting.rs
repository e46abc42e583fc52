//! A step that calls a tool.

use std::time::Duration;

use deskhand_outline::Node;
use deskhand_protocol::Outcome;
use deskhand_redact::names_a_password;
use deskhand_tool::{Gesture, Kind, Role, shortened};
use serde_json::{Map, Value, json};

use super::{Replay, Stop, Went, recipients, result_of, surface::Sight};
use crate::{
    Locator, Step, limits, new_reading, pager,
    pattern::{exactly, matches},
    reading::{is_so, require_all_rows, shows, toggle_is},
    record::forms::spelling,
    row_options,
    template::{Filled, Values, fill, fill_text, used_in, words},
};

impl<'a> Replay<'a> {
    pub(super) async fn act(&mut self, step: &'a Step, next: Option<&Step>) -> Went<Value> {
        if step.does(Gesture::HandOver) {
            let request = fill(&json!(step.with.get("reason")), &self.progress.values)?;
            return match self.hand_over(&words(&request)).await {
                Err(Stop(status, why)) if why.is_empty() => Err(Stop(status, "This step needs you, and nobody took over. Run the routine in the window or at a terminal.".into())),
                handed => handed.map(|()| Value::Null),
            };
        }
        let mut may_repeat = step.does(Gesture::Visit) || step.clicks_a_link();
        loop {
            let Some((mut outcome, before)) = self.make(step, next).await? else {
                return Ok(Value::Null);
            };
            self.progress.was_made = true;
            let mut checked = self
                .check(step, next, &mut outcome, before.as_ref())
                .await?;
            if let Err(lack) = &checked
                && lack.is_login
            {
                self.have_the_user_sign_in(lack).await?;
                // The site turned the request away. Only what merely fetches is safe to send again.
                if std::mem::take(&mut may_repeat) {
                    continue;
                }
                if !step.signs_in {
                    checked = self
                        .check(step, next, &mut outcome, before.as_ref())
                        .await?;
                } else {
                    checked = Ok(());
                }
            }
            checked.map_err(|lack| lack.reason)?;
            let more = self.particulars(step, &outcome);
            self.caller.tell_more(&outcome, &more);
            self.said = if step.is_in_browser() || step.app.is_some() {
                outcome.summary.clone()
            } else {
                outcome.text.clone()
            };
            return Ok(result_of(&outcome));
        }
    }

    /// What a call's own summary leaves out: which row, which values, and what the page answered.
    fn particulars(&self, step: &Step, outcome: &Outcome) -> String {
        let values = &self.progress.values;
        let text = |template: &str| self.phrases.text_with(template, values).replace(r"\*", "*");
        let row = |on: &Locator| Some(format!(" beside “{}”", text(on.beside.as_ref()?)));
        let mut more = step.on.as_ref().and_then(row).unwrap_or_default();
        let open = step.fields.iter().filter(|it| {
            !it.on.password && !names_a_password(&format!("{} {}", it.on.name, it.value))
        });
        let fields = open.filter_map(|it| {
            // A secret is not among the values.
            let value = match fill(&it.value, values).ok()? {
                Value::Bool(is_on) => if is_on { "on" } else { "off" }.into(),
                value => format!("“{}”", shortened(&spelling(&value), 60)),
            };
            let name = text(it.on.column.as_ref().unwrap_or(&it.on.name));
            Some(format!(
                "{}{} is {value}",
                name.trim_end_matches(':'),
                row(&it.on).unwrap_or_default()
            ))
        });
        if let Some(fields) = fields.reduce(|all, one| format!("{all}, {one}")) {
            more += &format!(": {fields}");
        }
        let wanted = step.expect.shows.as_ref().filter(|_| !step.clicks_a_link());
        let wanted = wanted.and_then(|it| fill_text(it, values, exactly).ok());
        let came = outcome.trace.iter().flat_map(|it| &it.came);
        let mut answers =
            came.filter(|sign| wanted.as_ref().is_some_and(|it| matches(it, &sign.text)));
        more.extend(
            answers
                .next()
                .map(|it| format!(", and it said “{}”", it.text)),
        );
        more
    }

    pub(super) fn reads_on(&self, step: &Step) -> bool {
        self.reads_in_parts && reads_on(&self.routine.steps, step)
    }

    /// A large grid draws only the rows that are in view.
    async fn scroll_to_row(&mut self, step: &Step, row: &str) -> Went<()> {
        let is_undrawn = |sight: &Sight| {
            require_all_rows(&sight.outline).is_err() && !shows(&sight.outline, row)
        };
        if self.look(step).await?.is_ok_and(|it| is_undrawn(&it)) {
            let row = json!({ "on": { "row": row } });
            self.caller.look("browser_scroll", row).await?;
        }
        Ok(())
    }

    /// Also gives what showed before. Nothing if the target is as the step would make it.
    async fn make(
        &mut self,
        step: &'a Step,
        next: Option<&Step>,
    ) -> Went<Option<(Outcome, Option<Sight>)>> {
        let tool = step.tool.as_deref().unwrap_or_default();
        let (sight, targets) = self.aim(step).await?.unzip();
        let targets = targets.unwrap_or_default();
        let is_so_already = |state: &String| match (&step.expect.of, &sight) {
            (Some(toggle), Some(sight)) => toggle_is(&sight.outline, toggle, state) == Some(true),
            _ => (targets.first()).is_some_and(|target| is_so(state, &target.states)),
        };
        if step.expect.makes.as_ref().is_some_and(is_so_already) {
            return Ok(None);
        }
        let mut arguments = self.arguments(step, sight.as_ref(), &targets).await?;
        let is_in_a_loop = self.progress.values.contains_key(crate::format::ROW);
        let file = is_in_a_loop
            .then(|| self.routine.lasting_file(step))
            .flatten();
        if let Some(path) = file.and_then(|(name, _)| arguments.get(name)).map(words)
            && !self
                .written
                .insert(format!("{:?} {}", self.progress.path, path.to_lowercase()))
        {
            return Err(format!(
                "Two rows would both be written to {path}, and the first would be lost."
            )
            .into());
        }
        if has_nothing_to_do(step, &arguments) {
            self.said = "There was nothing to change.".into();
            return Ok(None);
        }
        if step.declared.is_in(deskhand_tool::Group::Data) {
            row_options::refuse_lines(&arguments)?;
        }
        let script = step.declared.parameter(Kind::Script);
        if let Some(Value::String(code)) = script.and_then(|name| arguments.get_mut(name)) {
            *code = self.guarded(code);
        }
        if let Some(sight) = sight
            .as_ref()
            .filter(|sight| targets.is_empty() && sight.data["focused"] == false)
        {
            self.caller
                .make("window_focus", json!({ "window": sight.data["window"] }))
                .await?;
        }
        let is_harmless = step.role().is_repeatable()
            || step.signs_in
            || step.expect.makes.is_some()
            || step.declared.info.read_only;
        let had_acted = self.progress.acted;
        self.announce(step, !is_harmless).await?;
        self.caller.hold_downloads(
            step.expect.download && next.is_some_and(|next| next.does(Gesture::SaveDownload)),
        );
        let is_used = step.name.is_some() && !step.operates() && !self.reads_on(step);
        let outcome = match is_used || step.role() == Role::Scripts {
            true => self.caller.whole(tool, arguments.into()).await,
            false => self.caller.attempt(tool, arguments.into()).await,
        };
        self.caller.hold_downloads(false);
        let outcome = outcome?;
        if outcome.status == deskhand_protocol::Status::Denied && step.role() != Role::Scripts {
            self.progress.acted = had_acted;
        }
        if step.is_in_browser() {
            let stays = step.expect.makes.is_some()
                || matches!(
                    step.declared.info.role,
                    Role::Operates(Gesture::Scroll | Gesture::Hover | Gesture::Wait)
                );
            self.has_typed = step.only_fills() && !step.signs_in || self.has_typed && stays;
        }
        if !self.routine.new_reading {
            new_reading::refuse(&outcome.data)?;
        }
        Ok(Some((Stop::unless_ok(outcome)?, sight)))
    }

    /// Waits until every target is there, and no dialog but the step's own.
    async fn aim(&mut self, step: &Step) -> Went<Option<(Sight, Vec<Node>)>> {
        let values = &self.progress.values;
        let locators = step
            .locators()
            .map(|locator| locator.filled(values))
            .collect::<Result<Vec<Locator>, _>>()?;
        let dialog = step
            .dialog
            .as_ref()
            .map(|dialog| fill_text(dialog, values, exactly))
            .transpose()?;
        if locators.is_empty() && step.app.is_none() && dialog.is_none() && step.expect.of.is_none()
        {
            return Ok(None);
        }
        let is_on_desktop = step.app.is_some();
        let dialog = dialog.or(locators
            .first()
            .and_then(|first| first.dialog.clone())
            .filter(|_| is_on_desktop));
        let find = |sight: &Sight| {
            match (&dialog, &sight.dialog) {
                (None, Some(open)) => return Err(format!("A dialog is in the way: “{open}”.")),
                (Some(wanted), None) => return Err(format!("The dialog “{wanted}” is not open.")),
                (Some(wanted), Some(open)) if !matches(wanted, open) => {
                    return Err(format!("The dialog was “{wanted}”, and is now “{open}”."));
                }
                _ => {}
            }
            if step.expect.one_page && pager::has_more(&sight.outline) {
                return Err(
                    "The list has several pages this time, and the step would take only this one."
                        .into(),
                );
            }
            if let Some(toggle) = &step.expect.of {
                toggle
                    .all(&sight.outline)
                    .map_err(|miss| toggle.explain(&miss))?;
            }
            let node = |locator: &Locator| {
                let node = &sight.outline.lines[locator
                    .find(&sight.outline)
                    .map_err(|miss| locator.explain(&miss))?]
                .node;
                match node.has("disabled") {
                    true => Err(format!("The {locator} is disabled.")),
                    false => Ok(node.clone()),
                }
            };
            locators.iter().map(node).collect()
        };
        let row = locators.iter().find_map(|it| it.beside.as_ref());
        if let Some(row) = row.filter(|_| !is_on_desktop && self.rehearsal.is_none()) {
            match self.watch(step, Duration::ZERO, &find).await? {
                Ok(found) => return Ok(Some(found)),
                Err(_) => self.scroll_to_row(step, row).await?,
            }
        }
        self.wait_for(step, find).await.map(Some)
    }

    /// The values that it uses, with every secret blank.
    pub(super) fn without_secrets(&self, step: &Step) -> Result<Values, String> {
        let mut values = used_in(&json!(step), &self.progress.values)?;
        let secrets = self
            .routine
            .params
            .keys()
            .filter(|name| self.routine.is_secret(name));
        values.extend(secrets.map(|name| (name.clone(), "".into())));
        Ok(values)
    }

    async fn arguments(
        &mut self,
        step: &Step,
        sight: Option<&Sight>,
        targets: &[Node],
    ) -> Went<Map<String, Value>> {
        let given: Vec<&Value> = step.fields.iter().map(|field| &field.value).collect();
        let mut values = used_in(&json!([step.with, given]), &self.progress.values)?;
        for name in step.names_in_arguments()? {
            let Some(entry) = self
                .routine
                .params
                .get(&name)
                .and_then(|param| param.secret.as_ref())
            else {
                continue;
            };
            let secret = match self.secrets.get(&name) {
                Some(given) => given.clone(),
                None => {
                    let (open, tool) = (self.without_secrets(step)?, step.tool.as_deref());
                    let addresses = (step.declared.given(Kind::Url, &step.with))
                        .map(|url| Ok(words(&fill(url, &open)?)))
                        .collect::<Went<Vec<_>>>()?;
                    let places = match sight {
                        Some(sight) => vec![sight.place()],
                        None => recipients(tool.unwrap_or_default(), &addresses),
                    };
                    let mut secret = String::new();
                    for place in places {
                        let asked = self.watcher.secret(entry, &place).await;
                        secret = asked.map_err(|(status, why)| Stop(status, why))?;
                    }
                    secret
                }
            };
            self.caller.hide(&secret);
            values.insert(name, secret.into());
        }
        let mut arguments = Map::new();
        let mut refs = targets
            .iter()
            .map(|node| json!(format!("e{}", node.reference.unwrap_or_default())));
        for (key, locator) in [("ref", &step.on), ("to_ref", &step.to)] {
            arguments.extend(
                locator
                    .as_ref()
                    .and_then(|_| refs.next())
                    .map(|reference| (key.into(), reference)),
            );
        }
        if !step.fields.is_empty() {
            let fields = step.fields.iter().zip(refs).map(|(field, reference)| {
                Ok(json!({ "ref": reference, "value": fill(&field.value, &values)? }))
            });
            arguments.insert("fields".into(), fields.collect::<Result<Value, String>>()?);
        }
        for (key, value) in &step.with {
            let value = match fill(value, &values)? {
                // A step's author should not have to turn a total into text to type it.
                Value::Number(number) if takes_text(step, key) => words(&number.into()).into(),
                value => value,
            };
            arguments.insert(key.clone(), value);
        }
        let limit = step.declared.parameter(Kind::RowLimit);
        if let Some(limit) = limit.filter(|_| step.name.is_some() && !self.reads_on(step)) {
            arguments
                .entry(limit)
                .or_insert(limits::ROWS_IN_A_RESULT.into());
        }
        Ok(arguments)
    }
}

/// Its one list, of files to move or of rows to add, came out empty.
fn has_nothing_to_do(step: &Step, arguments: &Map<String, Value>) -> bool {
    fn is_empty(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.len() < 2 && items.first().is_none_or(is_empty),
            Value::Object(parts) => parts.values().any(|it| it.is_array() && is_empty(it)),
            _ => false,
        }
    }
    let has_a_file =
        step.declared.parameter(Kind::Path).is_some() && !arguments.contains_key("destination");
    let came_empty = |(name, given): (&String, &Value)| {
        given.is_array() && is_empty(given) && step.with.get(name).is_some_and(|it| it != given)
    };
    has_a_file
        && step.role() == Role::Acts
        && step.name.is_none()
        && arguments.iter().any(came_empty)
}

/// A server's tool may not be known yet, or may take text as one of several types.
fn takes_text(step: &Step, key: &str) -> bool {
    match step.declared.info.input_schema["properties"][key]["type"].as_str() {
        Some(declared) => declared == "string",
        None => matches!(key, "text" | "content"),
    }
}

/// Whether another step reads more of the same table, whose rows a longer `first` would hold as well.
fn reads_on(steps: &[Step], first: &Step) -> bool {
    steps.iter().any(|step| {
        let is_alike =
            step.tool == first.tool && step.argument(Kind::Path) == first.argument(Kind::Path);
        let offset = |step: &Step| step.argument(Kind::Part).map_or(Some(0), Value::as_u64);
        is_alike && offset(step).is_none_or(|it| Some(it) > offset(first)) && step != first
            || reads_on(&step.steps, first)
    })
}
