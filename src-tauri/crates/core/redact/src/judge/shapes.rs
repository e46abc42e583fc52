//! Secrets that need no label.

use std::ops::Range;

use super::{
    Found,
    spans::{LONGEST, as_written, up_to},
    values::has_mixed_run,
};

/// How the tokens of well-known services begin.
const PREFIXES: &str = "sk- sk_live_ sk_test_ rk_live_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- \
    xoxb- xoxp- xoxa- xapp- AKIA AIza hf_ npm_ pypi- tvly- ntn_";
/// Addresses whose rest is the secret.
const WEBHOOKS: [&str; 3] = [
    "hooks.slack.com/services/",
    "discord.com/api/webhooks/",
    "api.telegram.org/bot",
];

pub fn by_shape(text: &str, word: Range<usize>) -> Option<Found> {
    let (from_here, written) = (
        &text[word.start..],
        text[word.clone()].trim_end_matches('.'),
    );
    if written == "-----BEGIN" {
        let block = &from_here[..from_here.floor_char_boundary(LONGEST)];
        let (kind, _) = block[written.len()..].split_once("PRIVATE KEY-----")?;
        let body = word.end + kind.len() + "PRIVATE KEY-----".len();
        let end = word.start + block.find("-----END").filter(|_| kind.len() < 20)?;
        return (end > body + 32).then(|| as_written(text, body..end));
    }
    if let Some(hook) = WEBHOOKS.iter().find(|hook| from_here.starts_with(**hook)) {
        let stops = if hook.ends_with('/') { "?#\\)" } else { "/" };
        let rest = as_written(text, up_to(text, word.start + hook.len(), stops));
        return has_mixed_run(&rest.value, 12).then_some(rest);
    }
    let is_jwt = written.starts_with("eyJ") && written.matches('.').count() == 2;
    let is_token = written.len() >= 20 && {
        let mut rests = PREFIXES
            .split(' ')
            .filter_map(|it| written.strip_prefix(it));
        is_jwt || rests.any(|rest| has_mixed_run(rest, 12))
    };
    is_token.then(|| as_written(text, word.start..word.start + written.len()))
}
