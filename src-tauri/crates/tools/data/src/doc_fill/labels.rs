//! The words that a PDF form prints beside a field, for one whose name is a code.

use deskhand_tool::shortened;

use crate::work::UserFile;

const START: &str = "[Field \"";

/// The form as `doc_read` shows it, or nothing for a Word file, whose fields have labels of their own.
pub(super) async fn printed(template: &UserFile, bytes: &[u8]) -> String {
    match &*template.extension() {
        "pdf" => deskhand_documents::pdf_text(&template.name, bytes)
            .await
            .unwrap_or_default(),
        _ => String::new(),
    }
}

/// "Full name (f1_01)".
pub(super) fn titled(name: &str, printed: &str) -> String {
    label(name, printed).map_or(name.into(), |it| format!("{} ({name})", shortened(it, 80)))
}

/// `field` starts with its name in quotation marks.
pub(super) fn listed(field: &str, printed: &str) -> String {
    let label = field.split('"').nth(1).and_then(|it| label(it, printed));
    label.map_or(field.into(), |it| {
        format!("{field}, beside “{}”", shortened(it, 80))
    })
}

fn label<'t>(name: &str, printed: &'t str) -> Option<&'t str> {
    let marker = format!("{START}{name}\": ");
    // Each button of a group has its own words, and none of them is the group's.
    let (before, rest) = printed
        .split_once(&marker)
        .filter(|it| !it.1.contains(&marker))?;
    let (above, left) = before.rsplit_once('\n').unwrap_or(("", before));
    let (is_tick, right) = (
        rest.starts_with(['[', '(']) && rest.get(2..3).is_some_and(|it| "])".contains(it)),
        after(rest.lines().next()?),
    );
    let starts_with_field = left.trim_start_matches([' ', '|']).split(START).next() == Some("");
    let own = left.rsplit_once(START).map_or(left, |it| after(it.1));
    let found = match (
        words(
            own.rsplit('|')
                .find(|it| words(it).is_some())
                .unwrap_or_default(),
        ),
        is_tick,
    ) {
        // A row of boxes has its words all after them, or all before.
        (_, true) if starts_with_field || words(right.rsplit(']').next()?).is_some() => {
            words(right.split(['[', '|']).next()?)
        }
        (Some(own), _) => Some(own),
        // Without a colon, it may be the caption under another field.
        _ => words(above.lines().last().filter(|it| {
            it.ends_with([':', '?']) && !left.contains(START) && !right.contains(START)
        })?),
    };
    found.filter(|it| !it.contains('[') && !it.eq_ignore_ascii_case(name))
}

/// What follows the marker that `rest` is in.
fn after(rest: &str) -> &str {
    let mut depth = 1;
    let end = rest.find(|sign| {
        depth += i32::from(sign == '[') - i32::from(sign == ']');
        depth == 0
    });
    end.map_or("", |at| &rest[at + 1..])
}

fn words(text: &str) -> Option<&str> {
    Some(text.trim_matches(|it: char| it.is_whitespace() || ":._…".contains(it)))
        .filter(|it| it.contains(char::is_alphabetic))
}
