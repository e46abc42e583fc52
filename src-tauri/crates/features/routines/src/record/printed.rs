//! The names of files in what a command or a script printed. Next time it may print another.

use std::path::Path;

use deskhand_tool::{Kind, Role};

use super::{
    calls::Call,
    texts::{self, has},
};
use crate::{Step, dates, positions::LISTINGS, tables::number, template::words};

/// `own` are the call's arguments.
pub fn lists_files(call: &Call, own: &str) -> bool {
    let reads = |name: &&str| has(&own.replace("Object.entries", ""), name);
    has(own, "ls")
        || own.contains("find ")
        || own.contains("\"find\"")
        || call.role() == Role::Scripts && LISTINGS.iter().any(reads)
}

/// Whether the step has this text as the name of a file.
pub fn is_a_file(step: &Step, name: &str) -> bool {
    if dates::form_of(name).is_some() || number(name).is_some() {
        return false;
    }
    let has_extension = (Path::new(name).extension().and_then(|it| it.to_str()))
        .is_some_and(|it| it.contains(char::is_alphabetic) && !name.contains([':', '@']));
    let mut is_one = false;
    texts::each_value(&mut step.clone(), |value, _, path| {
        let text = words(value);
        is_one |= match texts::kind(&step.declared, path) {
            Some(Kind::Path | Kind::Destination | Kind::ForeignPath) => {
                Path::new(&text).ends_with(name)
            }
            Some(Kind::Shell | Kind::Code | Kind::Script | Kind::CommandWord) => {
                has_extension && has(&text, name)
            }
            _ => false,
        };
    });
    is_one
}
