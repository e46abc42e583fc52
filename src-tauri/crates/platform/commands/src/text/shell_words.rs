//! Shell text as words. One reading is exact and refuses nearly everything, for rules. The other
//! is rough and refuses nothing, for warnings.

/// The words of `text`, if it is one command in which the shell would do nothing but unquote.
pub(crate) fn plain_words(text: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let (mut word, mut quote): (Option<String>, _) = (None, None);
    for character in text.trim_matches([' ', '\t', '\n']).chars() {
        match (quote, character) {
            (None, ' ' | '\t') => words.extend(word.take()),
            _ if character.is_control() => return None,
            (None, '\'' | '"') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (Some(open), _) if open == character => quote = None,
            (Some('"'), '$' | '`' | '\\') => return None,
            // As in `HEAD~1`. It means the home at the start of a word or of a value.
            (None, '~') if word.as_ref().is_some_and(|word| !word.contains('=')) => {
                word.get_or_insert_default().push('~');
            }
            (None, _) if !is_literal(character) => return None,
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    let assigns = words.first()?.contains('=');
    (quote.is_none() && !assigns).then_some(words)
}

fn is_literal(character: char) -> bool {
    character.is_alphanumeric() || "_-./:,+@%=^".contains(character)
}

/// `word` as it would be typed.
pub(crate) fn quoted(word: &str) -> String {
    let tilde_inside = !word.starts_with('~') && !word.contains('=');
    let needs_none = |character| is_literal(character) || (character == '~' && tilde_inside);
    match !word.is_empty() && word.chars().all(needs_none) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// The words of each command in `text`, as far as they can be told without running it.
pub(crate) fn commands_in(text: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words) = (Vec::new(), Vec::new());
    let (mut word, mut quote): (Option<String>, _) = (None, None);
    let mut characters = text.chars().chain(['\n']);
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => {
                if let Some(escaped) = characters.next().filter(|next| *next != '\n') {
                    word.get_or_insert_default().push(escaped);
                }
            }
            (None, '#') if word.is_none() => {
                characters.find(|next| *next == '\n');
                commands.push(std::mem::take(&mut words));
            }
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, ';' | '&' | '|' | '(' | ')' | '`' | '\n') => {
                words.extend(word.take());
                commands.push(std::mem::take(&mut words));
            }
            (None, ' ' | '\t' | '\r' | '<' | '>') => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    commands.push(words);
    commands
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn anything_that_the_shell_would_act_on_is_not_plain() {
        let texts = "a && b¦a; b¦a | b¦a &¦a > f¦a < f¦a\nb¦a\rb¦a $(b)¦a `b`¦a $X¦a \"$X\"¦X=1 a¦a *¦\
            a {b,c}¦a ~¦a x=~¦(a)¦a #b¦a \\b¦a 'b¦! a¦a <(b)¦a 'b\nc'¦";
        for text in texts.split('¦') {
            assert_eq!(plain_words(text), None, "{text:?}");
        }
        let words = plain_words(" git log HEAD~2 --grep='a; $b' \"\"\n").unwrap();
        assert_eq!(words, ["git", "log", "HEAD~2", "--grep=a; $b", ""]);
    }

    #[test]
    fn bash_reads_plain_text_as_the_same_words() {
        let mut random = fastrand::Rng::with_seed(7);
        let alphabet: Vec<char> = "aab  ''\"\"=:~é-/^%,!#$*\\{}[]\u{a0}".chars().collect();
        let (mut script, mut expected) = (String::new(), String::new());
        for _ in 0..20_000 {
            let length = random.usize(1..9);
            let tail: String = (0..length)
                .map(|_| random.choice(&alphabet).unwrap())
                .collect();
            if let Some(words) = plain_words(&format!("x {tail}")) {
                let typed: Vec<_> = words.iter().map(|word| quoted(word)).collect();
                script += &format!(
                    "printf '<%s>' x {tail}\nprintf '<%s>' {}\n",
                    typed.join(" ")
                );
                expected += &format!("<{}>", words.join("><")).repeat(2);
            }
        }
        assert!(expected.len() > 10_000);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, script).unwrap();
        let printed = Command::new("bash").arg(file.path()).output().unwrap();
        assert_eq!(String::from_utf8(printed.stdout).unwrap(), expected);
    }
}
