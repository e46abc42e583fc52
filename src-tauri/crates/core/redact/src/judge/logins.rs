//! Passwords that are known by their place in an address, a command, a call or a statement.

use std::ops::Range;

use super::{
    Found,
    spans::{as_written, in_an_address, in_quotes, opening, up_to},
    values::{
        SHORTEST, has_digit, has_mixed_run, is_example, is_quoted_password, is_reference,
        is_setting,
    },
};
use crate::names::{Label, is_among, last_word};

/// Short options that take a password, each with the words that show the command to be such a one.
const OPTIONS: [(&str, &str); 3] = [
    ("-p", "login"),
    ("-a", "redis-cli valkey-cli"),
    ("-P", "zip unzip sqlcmd"),
];
/// Their `-p` takes it only without a space.
const MYSQL: &str = "mysql mysqldump mysqladmin mariadb mariadb-dump";

pub fn in_a_login(text: &str, word: Range<usize>) -> Option<Found> {
    let (name, rest) = (&text[word.clone()], &text[word.end..]);
    let found = if rest.starts_with("://") {
        in_an_authority(text, word.end + 3)
    } else if name.starts_with('-') {
        after_an_option(text, word)
    } else if name.eq_ignore_ascii_case("by") {
        in_a_statement(text, word)
    } else if rest.starts_with(['(', '=', ' ']) {
        in_a_call(text, word)
    } else {
        None
    };
    found.filter(|it| !is_reference(&it.value) && !is_example(&it.value))
}

/// `postgres://me:password@host`
fn in_an_authority(text: &str, start: usize) -> Option<Found> {
    let (login, _) = text[up_to(text, start, "/")].rsplit_once('@')?;
    let (user, password) = match login.split_once(':') {
        Some(both) => both,
        None => (login, has_mixed_run(login, 16).then_some(login)?),
    };
    // In `host:8080?to=ada@a.example` the `@` belongs to the query.
    let after_port = password.trim_start_matches(|it: char| it.is_ascii_digit());
    let is_query = user.contains(['?', '#'])
        || after_port.len() < password.len() && after_port.starts_with(['?', '#']);
    let end = start + login.len();
    (!is_query).then(|| in_an_address(text, end - password.len()..end))
}

/// The words of the command that ends here, the last first and without their folders.
fn words_before(text: &str, end: usize) -> impl Iterator<Item = &str> {
    let near = &text[text.ceil_char_boundary(end.saturating_sub(400))..end];
    let breaks = near
        .match_indices([';', '|', '\n'])
        .chain(near.match_indices("&&"));
    let breaks = breaks.filter(|(at, _)| !near[..*at].ends_with('\\'));
    let start = breaks.map(|(at, _)| at + 1).max().unwrap_or(0);
    let words = near[start..].rsplit(|it: char| it.is_whitespace() || "\"'`(&".contains(it));
    let names = words.filter_map(|word| word.rsplit('/').next());
    names.filter(|it| !it.is_empty())
}

/// `curl -u me:password`, `mysql -ppassword`
fn after_an_option(text: &str, word: Range<usize>) -> Option<Found> {
    let option = match &text[word.clone()] {
        "--user" => "--user",
        name => name.get(..2).filter(|it| is_among(it, "-u -b -p -a"))?,
    };
    let after = &text[word.start + option.len()..];
    let start = text.len() - after.trim_start_matches(' ').len();
    let given = match opening(&text[start..]) {
        Some(_) => in_quotes(text, start)?,
        None => as_written(text, up_to(text, start, ";|")),
    };
    let runs = |programs| words_before(text, word.start).any(|it| is_among(it, programs));
    match option {
        "-u" | "--user" => {
            let (user, password) = text[given.range.clone()].split_once(':')?;
            // Others mean a user and a group by it, or a host and a path.
            let is_login = runs("curl") || has_mixed_run(password, 12) && !password.contains('/');
            let range = given.range.start + user.len() + 1..given.range.end;
            (is_login && password.len() >= SHORTEST && password != user)
                .then(|| as_written(text, range))
        }
        "-b" => Some(given)
            .filter(|it| it.value.contains('=') && has_mixed_run(&it.value, 12) && runs("curl")),
        _ => {
            let is_mysql = !after.starts_with(' ') && runs(MYSQL);
            let is_sshpass = words_before(text, word.start).next() == Some("sshpass");
            let takes_one = option == "-p" && (is_mysql || is_sshpass)
                || OPTIONS
                    .iter()
                    .any(|(its, programs)| *its == option && runs(programs));
            let value = given.value.as_str();
            let is_ports = value.contains(':') && !value.contains(char::is_alphabetic);
            let is_other = is_ports || value.starts_with('-');
            (takes_one && !is_other && is_setting(Label::Password, value)).then_some(given)
        }
    }
}

/// `CREATE USER me IDENTIFIED BY 'password'`
fn in_a_statement(text: &str, word: Range<usize>) -> Option<Found> {
    let start = text.len() - text[word.end..].strip_prefix(' ')?.len();
    let found = in_quotes(text, start)?;
    let before: Vec<&str> = words_before(text, word.start).collect();
    let has = |words| before.iter().any(|it| is_among(it, words));
    // In prose, things are identified by 'name'.
    let is_sql = before.contains(&"IDENTIFIED")
        || has("identified") && has("user grant") && has("create alter grant");
    (is_sql && is_quoted_password(&found.value)).then_some(found)
}

/// `login("me", "password")`, `auth=(me, "password")`
fn in_a_call(text: &str, word: Range<usize>) -> Option<Found> {
    if !is_among(last_word(&text[word.clone()]).1, "login auth authenticate") {
        return None;
    }
    let user = text[word.end..]
        .trim_start_matches([' ', '='])
        .strip_prefix('(')?;
    let start = text.len() - user.len();
    let end = match opening(user) {
        Some(quote) => in_quotes(text, start)?.range.end + quote.len(),
        None => up_to(text, start, ",()").end,
    };
    let password = text[end..].strip_prefix(',')?.trim_start_matches(' ');
    let found = in_quotes(text, text.len() - password.len())?;
    // `auth(request, "digest")` has no user's name before it.
    let is_likely = opening(user).is_some() || has_digit(&found.value);
    (is_likely && is_quoted_password(&found.value)).then_some(found)
}
