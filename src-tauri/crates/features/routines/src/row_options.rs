//! "Skip the totals" or "skip line 2" would drop other rows from next month's file unseen. So a
//! routine is saved with the labels of those rows, and a run stops where that could not be done.

use std::sync::LazyLock;

use regex::{NoExpand, Regex};
use serde_json::{Map, Value, json};

const LISTS: [&str; 2] = ["keep_rows", "skip_rows"];
const BY_PLACE: &str = "This routine picks a table's rows by their line numbers, or a script of it by `totals`, which can mean other rows in another file. Give the labels of those rows in `skip_rows` or `keep_rows`, or filter them out by what they hold.";

/// Such an option in JavaScript, with a value that is written out.
static WRITTEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let totals = r#"["']?\btotals["']?\s*:\s*["'`](skip|keep)["'`]"#;
    let rows = r#"["']?\b(skip|keep)_rows["']?\s*:\s*\[(\s|\d|,|"[^"\\]*"|'[^'\\]*')*\]"#;
    Regex::new(&format!("{totals}|{rows}")).ok()
});

/// `named` is what the call's result has under [`deskhand_table::NAMED_ROWS`].
pub fn name_rows(options: &mut Map<String, Value>, named: Map<String, Value>) {
    options.extend(named);
    options
        .retain(|name, value| name != "totals" && value.as_array().is_none_or(|it| !it.is_empty()));
}

/// Given the `options` and the named rows of each of its calls that has any. Nothing if they
/// differ in those options, since it is not known which call stands where.
pub fn with_rows_named(code: &str, calls: &[(&Value, &Value)]) -> Option<String> {
    let given = |options: &Value| ["totals", LISTS[0], LISTS[1]].map(|name| options[name].clone());
    let first = given(calls.first()?.0);
    calls.iter().all(|it| given(it.0) == first).then_some(())?;
    let [keep, skip] = LISTS.map(|list| {
        let mut all = Vec::new();
        for row in calls
            .iter()
            .filter_map(|it| it.1[list].as_array())
            .flatten()
        {
            all.extend((!all.contains(&row)).then_some(row));
        }
        all
    });
    let written = WRITTEN.as_ref()?;
    let is_clear = !keep.iter().any(|it| skip.contains(it));
    let named = format!("keep_rows: {}, skip_rows: {}", json!(keep), json!(skip));
    is_clear.then(|| written.replace_all(code, NoExpand(&named)).into())
}

/// Of a step's arguments.
pub fn refuse_lines(arguments: &Map<String, Value>) -> Result<(), String> {
    let lists = LISTS
        .iter()
        .filter_map(|it| arguments.get("options")?[it].as_array());
    match lists.flatten().any(Value::is_number) {
        true => Err(BY_PLACE.into()),
        false => Ok(()),
    }
}

/// It ends before such a call.
pub fn guarded_script(code: &str) -> String {
    let has_line = format!(
        "{}.some((it) => o?.[it]?.some?.(Number.isFinite))",
        json!(LISTS)
    );
    format!(
        "$endBefore(({{ options: o }}) => o?.totals || {has_line}, {}); {code}",
        json!(BY_PLACE)
    )
}
