//! Whatever is more than a path is a jq filter.

use deskhand_tool::shortened;
use jaq_core::{
    Compiler, Ctx, Vars,
    data::JustLut,
    load::{Arena, File, Loader},
};
use jaq_json::Val;
use serde_json::Value;

use crate::limits;

/// Several results make a list. The error follows the file's name.
pub(super) fn run(data: &Value, query: &str) -> Result<Value, String> {
    let failed = |why: &str| format!("cannot be queried with `{query}`: {}", shortened(why, 300));
    // As in: users | length
    let first = query
        .trim()
        .split(|it: char| !it.is_alphanumeric() && it != '_')
        .next()
        .unwrap_or_default();
    let code = if data.get(first).is_some() {
        format!(".{}", query.trim())
    } else {
        query.to_owned()
    };

    let arena = Arena::default();
    let loader = Loader::new(
        jaq_core::defs()
            .chain(jaq_std::defs())
            .chain(jaq_json::defs()),
    );
    let modules = loader.load(
        &arena,
        File {
            code: code.as_str(),
            path: (),
        },
    );
    let modules = modules
        .map_err(|_| failed("it is neither a path such as users[0].name nor a valid jq filter."))?;
    let functions = jaq_core::funs()
        .chain(jaq_std::funs())
        .chain(jaq_json::funs());
    let compiler = Compiler::default().with_funs(functions.filter(|(name, ..)| *name != "env"));
    let filter = compiler.compile(modules).map_err(|errors| {
        let unknown: Vec<&str> = errors
            .iter()
            .flat_map(|(_, all)| all)
            .map(|(name, _)| *name)
            .collect();
        failed(&format!(
            "there is no key or jq function {}.",
            unknown.join(", ")
        ))
    })?;

    let input = jaq_json::read::parse_single(data.to_string().as_bytes())
        .map_err(|error| failed(&error.to_string()))?;
    let context = Ctx::<JustLut<Val>>::new(&filter.lut, Vars::new([]));
    let mut results = Vec::new();
    for result in filter.id.run((context, input)) {
        let value = result.map_err(|stop| {
            failed(
                &stop
                    .get_err()
                    .map_or("it halted.".into(), |error| error.to_string()),
            )
        })?;
        results.push(
            super::json::parse(&value.to_string(), &mut Vec::new())
                .map_err(|why| failed(&format!("its result {why}")))?,
        );
        if results.len() > limits::ROWS_IN_A_RESULT {
            return Err(failed(&format!(
                "it gives more results than the limit of {}.",
                limits::ROWS_IN_A_RESULT
            )));
        }
    }
    Ok(if results.len() == 1 {
        results.swap_remove(0)
    } else {
        results.into()
    })
}
