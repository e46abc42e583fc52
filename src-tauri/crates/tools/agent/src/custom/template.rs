//! `{parameter}` and `{secret:NAME}` in a tool's file. What is filled in is never read again, so an
//! argument cannot name a secret.

use deskhand_tool::ToolError;
use serde_json::Value;

use super::{Secrets, definition::Input};

const SECRET: &str = "secret:";

enum Piece<'a> {
    Text(&'a str),
    Parameter(&'a str),
    Secret(&'a str),
}

/// Braces around anything but a parameter's name are ordinary text, as in a jq filter.
#[derive(Clone, Copy)]
pub(super) struct Template<'a> {
    pub text: &'a str,
    pub schema: &'a Value,
}

impl<'a> Template<'a> {
    fn pieces(self) -> Vec<Piece<'a>> {
        let (mut pieces, mut rest) = (Vec::new(), self.text);
        while let Some(open) = rest.find('{') {
            let inside = rest[open + 1..].split_once('}');
            let piece = inside.and_then(|(name, after)| match name.strip_prefix(SECRET) {
                Some(secret) => Some((Piece::Secret(secret.trim()), after)),
                None => self.schema["properties"]
                    .get(name)
                    .map(|_| (Piece::Parameter(name), after)),
            });
            let (piece, after) = piece.unwrap_or((Piece::Text("{"), &rest[open + 1..]));
            pieces.extend([Piece::Text(&rest[..open]), piece]);
            rest = after;
        }
        pieces.push(Piece::Text(rest));
        pieces.retain(|piece| !matches!(piece, Piece::Text("")));
        pieces
    }

    pub fn has_secret(self) -> bool {
        self.pieces()
            .iter()
            .any(|piece| matches!(piece, Piece::Secret(_)))
    }

    pub fn has_parameter(self) -> bool {
        self.pieces()
            .iter()
            .any(|piece| matches!(piece, Piece::Parameter(_)))
    }

    /// The parameter that is all of it.
    pub fn whole(self) -> Option<&'a str> {
        match self.pieces().as_slice() {
            [Piece::Parameter(name)] => Some(name),
            _ => None,
        }
    }

    /// `None` if it needs an argument that was not given. Secrets are left as they are written.
    pub fn filled(self, input: &Input, escape: fn(String) -> String) -> Option<String> {
        let text = |piece| match piece {
            Piece::Text(text) => Some(text.to_owned()),
            Piece::Parameter(name) => input.get(name).map(words).map(escape),
            Piece::Secret(name) => Some(format!("{{{SECRET}{name}}}")),
        };
        self.pieces().into_iter().map(text).collect()
    }

    /// As [`Self::filled`], with the secrets in. Each is also added to `used`.
    pub async fn with_secrets(
        self,
        input: &Input,
        secrets: &dyn Secrets,
        used: &mut Vec<String>,
    ) -> Result<Option<String>, ToolError> {
        let mut text = String::new();
        for piece in self.pieces() {
            match piece {
                Piece::Text(part) => text += part,
                Piece::Parameter(name) => match input.get(name) {
                    Some(value) => text += &words(value),
                    None => return Ok(None),
                },
                Piece::Secret(name) => {
                    let secret = secrets.get(name).await?;
                    text += &secret;
                    used.push(secret);
                }
            }
        }
        Ok(Some(text))
    }
}

pub(super) fn words(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}
