//! `{secret:NAME}` and `${VARIABLE}` in a server's description.

use std::env;

use deskhand_redact::{Redactor, find, is_secret_setting};

use super::{Launch, keys};
use crate::Host;

impl Launch {
    /// With every name replaced by its value. The values that must not be shown are added to `keys`.
    pub async fn resolved(&self, host: &dyn Host, keys: &Redactor) -> Result<Self, String> {
        let mut launch = self.clone();
        let Self {
            command,
            args,
            env,
            cwd,
            url,
            headers,
            oauth,
        } = &mut launch;
        for path in [&mut *command, &mut *cwd] {
            if let Some(rest) = path.strip_prefix("~/") {
                *path = format!("${{userHome}}/{rest}");
            }
        }
        let values = [command, cwd, url].into_iter().chain(args);
        let values = values.chain(env.values_mut()).chain(headers.values_mut());
        let client_secret = oauth.as_mut().and_then(|it| it.client_secret.as_mut());
        for value in values.chain(client_secret).collect::<Vec<_>>() {
            *value = filled(value, host, keys).await?;
            find(value)
                .iter()
                .for_each(|it| keys.add_setting(&it.value));
        }
        for (_, key) in keys::take_out("", &mut serde_json::json!(launch)) {
            keys.add_setting(key.split_whitespace().last().unwrap_or_default());
        }
        Ok(launch)
    }
}

async fn filled(mut rest: &str, host: &dyn Host, keys: &Redactor) -> Result<String, String> {
    let mut text = String::new();
    loop {
        let start = ["${", "{secret:"]
            .iter()
            .filter_map(|mark| rest.find(mark))
            .min();
        let Some((start, length)) = start.and_then(|start| Some((start, rest[start..].find('}')?)))
        else {
            return Ok(text + rest);
        };
        let name = rest[start..start + length]
            .trim_start_matches('$')
            .trim_start_matches('{');
        // VS Code asks for an `input` when the server starts.
        let value = match name.strip_prefix("secret:").or(name.strip_prefix("input:")) {
            Some(secret) => host
                .secret(secret)
                .await
                .inspect(|it| keys.add_setting(it))?,
            None => variable(name).inspect(|value| {
                if is_secret_setting(name, value) {
                    keys.add_setting(value);
                }
            })?,
        };
        text += &rest[..start];
        text += &value;
        rest = &rest[start + length + 1..];
    }
}

fn variable(written: &str) -> Result<String, String> {
    let name = written.strip_prefix("env:").unwrap_or(written);
    let (name, otherwise) = name
        .split_once(":-")
        .map_or((name, None), |(name, value)| (name, Some(value.to_owned())));
    let value = match name {
        "userHome" => env::home_dir().map(|home| home.display().to_string()),
        _ => env::var(name).ok(),
    };
    value.or(otherwise).ok_or_else(|| {
        format!("It needs the variable {name}, which is not set. Set it before you start Deskhand, or write the value in its place.")
    })
}
