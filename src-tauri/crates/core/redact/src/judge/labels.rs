//! Secrets that follow their name, as in `password: …` and `?token=…`.

use std::ops::Range;

use super::{
    Found,
    spans::{
        QUOTES, as_written, in_an_address, in_quotes, opening, quoted, unquoted, unquoted_password,
        up_to,
    },
    values::{
        has_digit, has_mixed_run, is_field, is_identifier, is_name, is_quoted_password, is_setting,
        scheme_of,
    },
};
use crate::names::{Label, label};

/// A label, and the text around it.
struct Named<'a> {
    text: &'a str,
    before: &'a str,
    name: &'a str,
    rest: &'a str,
    label: Label,
}

pub fn by_label(text: &str, word: Range<usize>) -> Option<Found> {
    let (before, name, rest) = (&text[..word.start], &text[word.clone()], &text[word.end..]);
    if name == "Bearer" && rest.starts_with(' ') {
        let found = unquoted(text, word.end + 1);
        let is_word =
            found.value.len() < 16 && found.value.bytes().all(|it| it.is_ascii_lowercase());
        return Some(found).filter(|it| !is_word && is_setting(Label::Token, &it.value));
    }
    // Deskhand's own `{secret:NAME}`, and a shell's `${TOKEN:-default}`, name a secret.
    let label = label(name)
        .filter(|_| !(before.ends_with('{') && rest.starts_with(':') && !rest.starts_with(": ")))?;
    let named = Named {
        text,
        before,
        name,
        rest,
        label,
    };
    let found = if before.ends_with(['?', '&']) && rest.starts_with('=') {
        let found = in_an_address(text, up_to(text, word.end + 1, "&#\\<>)"));
        Some(found).filter(|it| is_setting(label, &it.value))
    } else if before.ends_with('<') && rest.starts_with('>') {
        named.in_an_element()
    } else {
        named.in_a_pair().or_else(|| named.assigned())
    };
    found.filter(|it| !is_name(&it.value) && !it.value.eq_ignore_ascii_case(name))
}

impl Named<'_> {
    fn start_of(&self, rest: &str) -> usize {
        self.text.len() - rest.len()
    }

    /// For a value that is plainly a text, and plainly given to the label.
    fn fits_text(&self, value: &str) -> bool {
        match self.label {
            Label::Password => is_quoted_password(value),
            _ => self.looks_secret(value),
        }
    }

    fn looks_secret(&self, value: &str) -> bool {
        is_field(self.label, value)
            && !value.contains(' ')
            && (has_digit(value) || value.len() >= 11 && !value.contains('.'))
    }

    /// `<password>…</password>`
    fn in_an_element(&self) -> Option<Found> {
        let inside = &self.rest[1..];
        let length = inside.find(['<', '\n'])?;
        let closed = inside[length..].strip_prefix("</")?.starts_with(self.name);
        let (start, value) = (self.start_of(inside), &inside[..length]);
        (closed && self.fits_text(value)).then(|| as_written(self.text, start..start + length))
    }

    /// `define('DB_PASSWORD', '…')`
    fn in_a_pair(&self) -> Option<Found> {
        let function = self.before.strip_suffix(QUOTES)?.strip_suffix('(')?;
        let value = self.rest.strip_prefix(QUOTES)?.strip_prefix(',')?;
        let found = in_quotes(self.text, self.start_of(value.trim_start_matches(' ')))?;
        // It may as well be a list of names.
        let is_secret = self.looks_secret(&found.value)
            && !is_identifier(found.value.strip_suffix(['1', '2']).unwrap_or(&found.value));
        (function.ends_with(char::is_alphanumeric) && is_secret).then_some(found)
    }

    /// The sign after the label, which is empty for a mere space, and all that follows it.
    fn sign(&self) -> Option<(&'static str, &str)> {
        let is_option = self.name.starts_with("--");
        let after_name = self
            .rest
            .trim_start_matches(['\\', '"', '\'', ']', ' ', '*']);
        let signs = ["=>", ":=", "==", "=", ":", "is ", ","];
        let is_it = |sign: &&str| after_name.starts_with(sign) && (is_option || *sign != ",");
        let Some(sign) = signs.into_iter().find(is_it) else {
            return Some(("", self.rest.strip_prefix(' ')?));
        };
        let value = &after_name[sign.len()..];
        let value = value
            .strip_prefix("** ")
            .unwrap_or(value)
            .trim_start_matches(' ');
        match (sign, after_a_type(value)) {
            ("==", _) => None,
            (":", Some(value)) => Some(("=", value)),
            _ => Some((sign, value)),
        }
    }

    fn assigned(&self) -> Option<Found> {
        let Self {
            text,
            before,
            name,
            label,
            ..
        } = *self;
        let (sign, given) = self.sign()?;
        let quote = opening(given);
        let inside = &given[quote.map_or(0, str::len)..];
        let scheme = scheme_of(inside).filter(|_| quote.is_some() || sign == ":");
        let start = self.start_of(inside) + scheme.unwrap_or(0);
        let is_option = name.starts_with("--");
        // An argument in code, as in `connect(host, password=password)`, is no setting.
        let is_in_a_call = before.trim_end().ends_with(['(', ',']);
        let is_tight =
            is_option || given.len() + 1 == self.rest.len() && sign == "=" && !is_in_a_call;
        let found = match quote {
            Some(quote) => quoted(text, start, quote)?,
            None => self.bare(start, is_tight)?,
        };
        let value = found.value.as_str();
        let is_secret = if sign.is_empty() && !is_option && label != Label::Password {
            // As in `aws configure set aws_secret_access_key …`.
            let run = if name.contains('_') && value.len() >= 32 {
                8
            } else {
                16
            };
            label == Label::Token
                && is_field(label, value)
                && has_mixed_run(value, run)
                && !value.contains('.')
        } else if scheme.is_some() {
            is_field(Label::Token, value)
        } else if is_option {
            !value.starts_with('-') && is_setting(label, value)
        } else if is_tight {
            let is_member = quote.is_none() && value.contains('.') && is_identifier(value);
            let is_code = is_member && name.contains(char::is_lowercase);
            !value.starts_with('-') && !is_code && is_field(label, value)
        } else if quote.is_none() {
            self.fits_bare(sign, value)
        } else if sign.is_empty() && name.contains(char::is_lowercase) {
            self.looks_secret(value)
        } else {
            self.fits_text(value)
        };
        is_secret.then_some(found)
    }

    /// A value without quotes, unless it is a call or an index.
    fn bare(&self, start: usize, is_tight: bool) -> Option<Found> {
        let word = unquoted(self.text, start);
        if self.text[word.range.end..].starts_with(['(', '[']) {
            return None;
        }
        Some(match self.label {
            Label::Password if is_tight => unquoted_password(self.text, start, "\\<>;|"),
            Label::Password => unquoted_password(self.text, start, "\\<>"),
            _ => word,
        })
    }

    fn fits_bare(&self, sign: &str, value: &str) -> bool {
        let is_header = self.before.ends_with(QUOTES);
        let is_likely = match sign {
            // Outside a header that is mostly the number of an order or a payment.
            ":" if self.name.eq_ignore_ascii_case("authorization") && !is_header => false,
            ":" => has_digit(value) && !value.contains('.') || is_header && value.contains('-'),
            "is " | "" => has_digit(value) && value.contains(char::is_alphabetic),
            _ => false,
        };
        is_field(self.label, value) && (is_likely || has_mixed_run(value, 16))
    }
}

/// The text in quotes after `str = `.
fn after_a_type(text: &str) -> Option<&str> {
    let is_in_type = |it: char| it.is_ascii_alphabetic() || "[]<>&|?. ".contains(it);
    let value = text.trim_start_matches(is_in_type).strip_prefix("= ")?;
    opening(value).map(|_| value)
}
