//! `{secret:NAME}` in what is typed into a page. It names a password, and is no secret itself.

const START: &str = "{secret:";
const AGAIN: &str = ":again";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SitePassword<'a> {
    pub before: &'a str,
    pub name: &'a str,
    /// The site refused the password that the name stood for.
    pub again: bool,
    pub after: &'a str,
}

impl<'a> SitePassword<'a> {
    pub fn in_text(text: &'a str) -> Option<Self> {
        let (before, rest) = text.split_once(START)?;
        let (inside, after) = rest.split_once('}')?;
        let name = inside.strip_suffix(AGAIN);
        Some(Self {
            before,
            name: name.unwrap_or(inside).trim(),
            again: name.is_some(),
            after,
        })
    }

    /// What to type if the site refuses it.
    pub fn asking_again(&self) -> String {
        format!("{START}{}{AGAIN}}}", self.name)
    }
}
