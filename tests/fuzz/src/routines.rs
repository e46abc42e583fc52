//! A routine's file, which must be written as it was read; and its first line as a template, a pattern and a schedule.

use std::{path::Path, sync::LazyLock};

use deskhand_routines::{
    Cron, Routine,
    fuzzing::{capture, exactly, fill, literal, matches, names},
};
use deskhand_tool::Registry;
use serde_json::{Map, Value};

/// Only a browser's step may have a target and no app. None is called, so the folder is never made.
static TOOLS: LazyLock<Registry> = LazyLock::new(|| {
    let (mut tools, folder) = (Registry::default(), Path::new("unused"));
    let undo = deskhand_undo::Undo::open(folder);
    deskhand_tools_browser::register(&mut tools, Default::default(), folder, undo);
    tools
});

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    // What a page said must come out as it went in, whatever it looks like.
    let filled = fill(&literal(&text).into(), &Map::new());
    assert_eq!(filled, Ok(Value::from(&*text)));
    let (line, rest) = text.split_once('\n').unwrap_or((&text, ""));
    assert!(matches(&exactly(line), line));
    capture(line, rest);
    let _ = names(&line.into());
    let _ = Cron::parse(line).map(|cron| cron.words());

    let file = Path::new("routine.toml");
    let Ok(routine) = Routine::parse(&text, file, &TOOLS) else {
        return false;
    };
    assert_eq!(Routine::parse(&routine.text(), file, &TOOLS), Ok(routine));
    true
}
