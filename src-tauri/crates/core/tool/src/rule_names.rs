//! Paths and names in a rule, which people write as they would in a shell.
//!
//! Taken literally, `$HOME/taxes` or `*.pem` names what never exists, and a denial of it protects
//! nothing. Only the home is expanded: a model writes rules too, and must not read the environment.

use std::path::{Path, PathBuf};

use crate::Places;

const HOME: [&str; 4] = ["$HOME", "${HOME}", "%USERPROFILE%", "$env:USERPROFILE"];

pub(crate) fn path(written: &str, places: &Places) -> Result<PathBuf, String> {
    let resolve = |path: &Path| {
        let resolved = places.resolve(&path.to_string_lossy());
        resolved.map_err(|error| error.message)
    };
    let exists = |path: &Path| resolve(path).is_ok_and(|path| path.exists());
    let written = match exists(written.as_ref()) {
        true => written,
        false => unquoted(written.trim()),
    };
    let in_home = |home| Path::new(written).strip_prefix(home).ok();
    let path = match HOME.iter().find_map(in_home) {
        Some(rest) => Path::new("~").join(rest),
        None => written.into(),
    };
    for part in path.ancestors() {
        let name = part.file_name().unwrap_or_default().to_string_lossy();
        let is_first = part.parent() == Some(Path::new(""));
        let problem = match name.as_ref() {
            "~" => None,
            name if is_first && name.starts_with('~') => Some("only `~/` stands for a home"),
            "file:" if is_first => Some("it is an address"),
            name => shell_syntax(name),
        };
        if let Some(problem) = problem.filter(|_| !exists(part)) {
            return Err(format!(
                "nothing is named `{name}`, and {problem}. Write out the path of a file, or of a folder, which covers what is inside. If that is to be its very name, make it first."
            ));
        }
    }
    resolve(&path)
}

/// Of a program, a host, an app, a connection or a server.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    // An IPv6 address stands in brackets.
    let plain = name.trim_matches(['[', ']']);
    shell_syntax(plain).map_or(Ok(()), |problem| {
        Err(format!("{problem}. Write out the name."))
    })
}

fn unquoted(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    ['"', '\''].into_iter().find_map(inside).unwrap_or(text)
}

fn shell_syntax(name: &str) -> Option<&'static str> {
    let between = |open, close| Some(name.split_once(open)?.1.split_once(close)?.0);
    let starts_variable = |it: char| it.is_ascii_alphabetic() || "_{(".contains(it);
    let mut after_dollars = name.split('$').skip(1);
    let is_word = |text: &str| text.starts_with(starts_variable) && !text.contains(' ');
    if after_dollars.any(|rest| rest.starts_with(starts_variable))
        || between('%', '%').is_some_and(is_word)
        || between('`', '`').is_some()
        || name.contains("{{")
    {
        Some("rules take no variables but $HOME at the start of a path")
    } else if name.contains(['*', '?'])
        || between('[', ']').is_some()
        || between('{', '}').is_some_and(|inside| inside.contains(',') || inside.contains(".."))
    {
        Some("rules take no wildcards")
    } else if name.contains(['"', '\\']) || name.starts_with('\'') {
        Some("a name needs no quotes or backslashes")
    } else {
        None
    }
}
