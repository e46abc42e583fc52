//! Sorting failures: what went wrong, whether trying again can help, and what to tell the user.

use std::{error::Error, time::Duration};

use deskhand_agent::{ModelError, ModelErrorKind as Kind};
use deskhand_redact::{Context, Redactor};
use deskhand_tool::{no_connection_within, shortened};
use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::{Endpoint, limits, wire::items};

/// A provider that asks for a longer wait is better reported than waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub(crate) struct Failure {
    pub kind: Kind,
    pub detail: String,
    pub retry: bool,
    /// The wait that the provider asked for.
    pub wait: Option<Duration>,
    /// Replaces the usual next step for its kind.
    pub advice: Option<String>,
}

impl Failure {
    pub fn new(kind: Kind, detail: impl Into<String>) -> Self {
        let retry = matches!(
            kind,
            Kind::RateLimit | Kind::Overloaded | Kind::Offline | Kind::BadStream
        );
        Self {
            kind,
            detail: detail.into(),
            retry,
            wait: None,
            advice: None,
        }
    }

    pub fn broken_off() -> Self {
        Self::new(Kind::BadStream, "The stream broke off before its end.")
    }

    pub fn garbled() -> Self {
        Self::new(
            Kind::BadStream,
            "The stream held something that is not JSON.",
        )
    }

    pub fn silent(limit: Duration) -> Self {
        Self::at_limit(format!("It was silent for {} s", limit.as_secs()))
    }

    pub fn stalled(limit: Duration) -> Self {
        let seconds = limit.as_secs();
        Self::at_limit(format!("It sent nothing but keep-alives for {seconds} s"))
    }

    pub fn too_large() -> Self {
        let most = deskhand_tool::size(limits::MODEL_ANSWER_BYTES as u64);
        Self::at_limit(format!("Its answer grew larger than {most}"))
    }

    /// Another try would take as long, and cost as much.
    fn at_limit(what: String) -> Self {
        Self {
            retry: false,
            ..Self::new(Kind::BadStream, what + ", which is the limit.")
        }
    }

    pub fn unreachable(error: &reqwest::Error, local: bool) -> Self {
        let mut cause: &dyn Error = error;
        while let Some(source) = cause.source() {
            cause = source;
        }
        let detail = match error.is_connect() && error.is_timeout() {
            true => no_connection_within(limits::CONNECT_TIMEOUT),
            false => cause.to_string(),
        };
        let untrusted = format!("{error:?}").to_lowercase().contains("certificate");
        let advice = if untrusted {
            Some(
                "Its certificate is not trusted. Check the address, or add its authority to the system's certificates.",
            )
        } else if detail.contains("proxy") || detail.contains("tunnel") {
            Some("Check the proxy: the system's, or the one in HTTPS_PROXY.")
        } else {
            None
        };
        Self {
            // A server on this computer that refuses is not running, and waiting will not start it.
            retry: !(untrusted
                || detail.contains("proxy auth")
                || error.is_builder()
                || local && error.is_connect()),
            advice: advice.map(str::to_owned),
            ..Self::new(Kind::Offline, detail)
        }
    }

    /// An error that the server sent, under a status or in the middle of a stream.
    pub fn reported(status: Option<u16>, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let json = json.get(0).unwrap_or(&json);
        let error = json.get("error").unwrap_or(json);
        let message = error["message"].as_str().or(error.as_str()).unwrap_or(body);
        // OpenRouter's own message says only that the model's maker refused.
        let upstream = error["metadata"]["raw"].as_str();
        let message = upstream.map_or(message.to_owned(), |raw| format!("{message}: {raw}"));
        let status =
            status.or_else(|| error["code"].as_u64().and_then(|code| code.try_into().ok()));
        let body = body.to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| body.contains(word));
        let kind = match status {
            _ if says(&[
                "insufficient_quota",
                "credit_balance",
                "credit balance",
                "spend_limit",
                "usage_limit",
                "api usage limits",
                "billing_error",
            ]) =>
            {
                Kind::NoCredit
            }
            _ if says(&[
                "exceed_context_size",
                "context_length_exceeded",
                "prompt is too long",
                "maximum context length",
                "exceeds the context",
                "exceeded max context",
                "exceed context limit",
                "greater than the context length",
                "exceeds the maximum number of tokens",
            ]) =>
            {
                Kind::ContextFull
            }
            _ if says(&["api_key_invalid"]) => Kind::BadKey,
            Some(403) if says(&["moderation", "flagged"]) => Kind::Rejected,
            Some(401 | 403) => Kind::BadKey,
            Some(402) => Kind::NoCredit,
            Some(413) => Kind::ContextFull,
            Some(429) => Kind::RateLimit,
            Some(408 | 409 | 500..) => Kind::Overloaded,
            None if says(&["rate_limit", "slow_down"]) => Kind::RateLimit,
            None if says(&["overloaded", "api_error", "server_error", "timeout"]) => {
                Kind::Overloaded
            }
            _ => Kind::Rejected,
        };
        let status = status
            .map(|status| format!("HTTP {status}. "))
            .unwrap_or_default();
        let mut failure = Self::new(kind, format!("{status}{message}"));
        // Gemini gives its wait, and the quota that ran out, in the body.
        failure.wait = items(&error["details"]).iter().find_map(|detail| {
            let seconds = detail["retryDelay"].as_str()?.strip_suffix('s')?;
            Duration::try_from_secs_f64(seconds.parse().ok()?).ok()
        });
        if says(&["greater than the context length"]) {
            failure.advice =
                Some("Load the model in LM Studio with a context of 16,384 tokens or more.".into());
        } else if kind == Kind::Rejected && says(&["moderation", "flagged"]) {
            failure.advice = Some("Reword the request, or choose another model.".into());
        }
        if kind == Kind::RateLimit && says(&["perday", "per-day"]) {
            failure.retry = false;
            failure.advice =
                Some("Today's quota is used up. Choose another model, or go on tomorrow.".into());
        }
        failure
    }

    pub fn with_headers(mut self, headers: &HeaderMap) -> Self {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let seconds = |text: &str, unit: f64| {
            Duration::try_from_secs_f64(text.parse::<f64>().ok()? * unit).ok()
        };
        let until = |date: &str| {
            let then = DateTimeParser::new().parse_timestamp(date).ok()?;
            Some(
                then.duration_since(Timestamp::now())
                    .try_into()
                    .unwrap_or_default(),
            )
        };
        self.wait = header("retry-after-ms")
            .and_then(|text| seconds(text, 0.001))
            .or_else(|| {
                header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text)))
            })
            .or(self.wait);
        // That is how OpenRouter says that too much is in flight for the credit that is left.
        if self.detail.starts_with("HTTP 402") && self.wait.is_some() {
            (self.kind, self.retry) = (Kind::RateLimit, true);
        }
        self.retry = header("x-should-retry").map_or(self.retry, |verdict| verdict == "true");
        self.retry &= self.wait.is_none_or(|wait| wait <= LONGEST_WAIT);
        self
    }

    pub fn mentions(&self, words: &[&str]) -> bool {
        let detail = self.detail.to_lowercase();
        matches!(self.kind, Kind::Rejected | Kind::Overloaded)
            && words.iter().any(|word| detail.contains(word))
    }

    /// What happened, in a sentence.
    pub fn cause(&self, endpoint: &Endpoint) -> String {
        match self.kind {
            Kind::BadKey => format!("{endpoint} did not accept the key."),
            Kind::NoCredit => format!("The account at {endpoint} has no credit left."),
            Kind::RateLimit => format!("{endpoint} is limiting your requests."),
            Kind::Overloaded => format!("{endpoint} is overloaded or failing."),
            Kind::ContextFull => "This chat no longer fits the model's context.".into(),
            Kind::Offline => format!("{endpoint} cannot be reached."),
            Kind::Rejected => format!("{endpoint} refused the request."),
            Kind::BadStream => format!("The answer from {endpoint} did not arrive whole."),
        }
    }

    pub fn explained(self, endpoint: &Endpoint) -> ModelError {
        let long_wait = self.wait.filter(|wait| *wait > LONGEST_WAIT).map(|wait| {
            format!(
                "It asks you to wait {} minutes.",
                wait.as_secs().div_ceil(60)
            )
        });
        let advice = self.advice.clone().or(long_wait);
        let usual = match self.kind {
            Kind::BadKey => &format!(
                "Enter a valid key in Settings, or set {}.",
                endpoint.provider.key_variable
            ),
            Kind::NoCredit => "Add credit or raise the spending limit there.",
            Kind::RateLimit | Kind::Overloaded | Kind::BadStream => "Try again in a moment.",
            Kind::ContextFull => {
                "Start a new chat, or use a model or server with a larger context."
            }
            Kind::Offline if endpoint.is_local() => "Start the server, or correct its address.",
            Kind::Offline => "Check your connection and the address.",
            Kind::Rejected => "Check the model's name and the address.",
        };
        // Some servers repeat the key that they refuse.
        let keys = Redactor::default();
        keys.add_setting(endpoint.key.as_deref().unwrap_or_default());
        let detail = keys.redacted(&self.detail, Context::Anywhere);
        let message = format!(
            "{} {} ({})",
            self.cause(endpoint),
            advice.as_deref().unwrap_or(usual),
            shortened(&detail, 400)
        );
        ModelError {
            kind: self.kind,
            message,
        }
    }
}
