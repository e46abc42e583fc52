//! The table of `docs/limits.md`. Its rows head each crate's `limits.rs`, and name constants in
//! braces. `UPDATE_REFERENCE=1` rewrites it.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

fn sources(folder: &Path, all: &mut Vec<(PathBuf, String)>) {
    for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        if path.is_dir() && !path.ends_with("tests") {
            sources(&path, all);
        } else if path.extension().is_some_and(|it| it == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            all.push((path, text));
        }
    }
}

/// A constant's expression in words. Bytes are written as a shift, and days as hours times 24.
fn words(expression: &str) -> String {
    let number = |text: &str| text.replace('_', "").parse::<u64>().unwrap();
    let grouped = |text: &str| {
        let digits: Vec<char> = number(text).to_string().chars().collect();
        let groups = digits.rchunks(3).rev().map(String::from_iter);
        groups.collect::<Vec<_>>().join(",")
    };
    if let Some(time) = expression.strip_prefix("Duration::from_") {
        return match time.trim_end_matches(')').split_once('(').unwrap() {
            ("secs", seconds) => format!("{} s", grouped(seconds)),
            ("mins", minutes) => format!("{} minutes", grouped(minutes)),
            ("hours", hours) => match hours.strip_suffix(" * 24") {
                Some(days) => format!("{} days", grouped(days)),
                None => format!("{} hours", grouped(hours)),
            },
            _ => panic!("{expression} has no words"),
        };
    }
    match expression.split_once(" << ") {
        None => grouped(expression),
        Some((count, shift)) => {
            let bytes = number(count) << number(shift);
            let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter();
            let whole = |(shift, _): &(u32, _)| bytes.trailing_zeros() >= *shift;
            let (shift, unit) = { units }.find(whole).unwrap();
            format!("{} {unit}", bytes >> shift)
        }
    }
}

#[test]
fn the_manuals_table_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut all = Vec::new();
    sources(&root.join("src-tauri/crates"), &mut all);
    let mut files: Vec<_> = all
        .iter()
        .filter(|it| it.0.ends_with("limits.rs"))
        .collect();
    files.sort_by_key(|(path, _)| (!path.iter().any(|it| it == "core"), path));
    let value = |name: &str| {
        let start = format!("const {name}: ");
        let has_it = |line: &&str| line.contains(&start);
        let in_limits = files.iter().flat_map(|(_, text)| text.lines());
        let mut found: Vec<&str> = in_limits.filter(has_it).collect();
        if found.is_empty() {
            found.extend(all.iter().flat_map(|(_, text)| text.lines()).filter(has_it));
        }
        assert_eq!(found.len(), 1, "{name} must be one constant: {found:?}");
        words(found[0].split_once(" = ").unwrap().1.trim_end_matches(';'))
    };
    let rows = files.iter().flat_map(|(_, text)| text.lines());
    let mut table = String::from("| What | Limit |\n|---|---|\n");
    for row in rows.filter_map(|line| line.strip_prefix("//! |")) {
        table.push('|');
        for (at, part) in row.split(['{', '}']).enumerate() {
            table += &if at % 2 == 0 {
                part.into()
            } else {
                value(part)
            };
        }
        table.push('\n');
    }

    let file = root.join("docs/limits.md");
    let page = fs::read_to_string(&file).unwrap();
    let (head, rest) = page.split_at(page.find("| What |").unwrap());
    let current = format!("{head}{table}{}", &rest[rest.find("\n\n").unwrap() + 1..]);
    if env::var_os("UPDATE_REFERENCE").is_some() {
        return fs::write(file, current).unwrap();
    }
    let advice = "run `UPDATE_REFERENCE=1 cargo test --workspace --test limits table`";
    assert!(page == current, "docs/limits.md is out of date: {advice}");
}
