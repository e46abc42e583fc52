use std::fmt;

use url::{Host, Url};

use crate::{
    anthropic::Anthropic, chat_completions::ChatCompletions, gemini::Gemini, ollama::Ollama,
    responses::Responses, wire::Wire,
};

pub struct Provider {
    pub id: &'static str,
    pub name: &'static str,
    pub about: &'static str,
    pub default_url: &'static str,
    pub needs_key: bool,
    pub key_variable: &'static str,
    /// Each answer says what it cost.
    pub(crate) reports_cost: bool,
    pub(crate) wire: &'static dyn Wire,
}

pub static PROVIDERS: &[Provider] = &[
    Provider {
        id: "anthropic",
        name: "Anthropic",
        about: "Claude models.",
        default_url: "https://api.anthropic.com",
        needs_key: true,
        key_variable: "ANTHROPIC_API_KEY",
        reports_cost: false,
        wire: &Anthropic,
    },
    Provider {
        id: "openai",
        name: "OpenAI",
        about: "GPT models.",
        default_url: "https://api.openai.com/v1",
        needs_key: true,
        key_variable: "OPENAI_API_KEY",
        reports_cost: false,
        wire: &Responses,
    },
    Provider {
        id: "gemini",
        name: "Gemini",
        about: "Google's models.",
        default_url: "https://generativelanguage.googleapis.com",
        needs_key: true,
        key_variable: "GEMINI_API_KEY",
        reports_cost: false,
        wire: &Gemini,
    },
    Provider {
        id: "openrouter",
        name: "OpenRouter",
        about: "Many makers, one key.",
        default_url: "https://openrouter.ai/api/v1",
        needs_key: true,
        key_variable: "OPENROUTER_API_KEY",
        reports_cost: true,
        wire: &ChatCompletions::OpenRouter,
    },
    Provider {
        id: "deepseek",
        name: "DeepSeek",
        about: "DeepSeek's models.",
        default_url: "https://api.deepseek.com",
        needs_key: true,
        key_variable: "DEEPSEEK_API_KEY",
        reports_cost: false,
        wire: &ChatCompletions::DeepSeek,
    },
    Provider {
        id: "ollama",
        name: "Ollama",
        about: "Open models that you run.",
        default_url: "http://127.0.0.1:11434",
        needs_key: false,
        key_variable: "OLLAMA_API_KEY",
        reports_cost: false,
        wire: &Ollama,
    },
    Provider {
        id: "compatible",
        name: "Compatible server",
        about: "llama.cpp, LM Studio, vLLM or any other Chat Completions server.",
        default_url: "http://127.0.0.1:8080/v1",
        needs_key: false,
        // Not OPENAI_API_KEY, which would send that key to whatever server is set here.
        key_variable: "DESKHAND_API_KEY",
        reports_cost: false,
        wire: &ChatCompletions::Compatible,
    },
];

impl Provider {
    pub fn named(id: &str) -> Result<&'static Self, String> {
        PROVIDERS.iter().find(|provider| provider.id == id).ok_or_else(|| {
            let ids: Vec<&str> = PROVIDERS.iter().map(|provider| provider.id).collect();
            format!(
                "There is no provider named `{id}`. The providers are: local, {}. For any Chat Completions server, use `compatible` with its address.",
                ids.join(", ")
            )
        })
    }
}

/// A provider at an address.
#[derive(Clone)]
pub struct Endpoint {
    pub provider: &'static Provider,
    pub url: Url,
    pub key: Option<String>,
    /// Replaces the version header, for a provider that has one.
    pub api_version: Option<String>,
}

impl Endpoint {
    pub fn new(provider: &'static Provider, address: &str) -> Result<Self, String> {
        let url = Url::parse(address.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                format!(
                    "`{address}` is not an http or https address. It should look like {}.",
                    provider.default_url
                )
            })?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(
                "The address holds a user name or a password. Give the key separately.".into(),
            );
        }
        Ok(Self {
            provider,
            url,
            key: None,
            api_version: None,
        })
    }

    pub fn is_local(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    /// `path` under the address, whether or not that was given with its version.
    pub(crate) fn at(&self, path: &str) -> Url {
        match path.starts_with("/v1") {
            true => self.at_root(path),
            false => self.with_path(self.url.path().trim_end_matches('/'), path),
        }
    }

    /// `path` beside the version, not under it.
    pub(crate) fn at_root(&self, path: &str) -> Url {
        let base = self.url.path().trim_end_matches('/');
        let root = base.strip_suffix("/v1").or(base.strip_suffix("/v1beta"));
        self.with_path(root.unwrap_or(base), path)
    }

    fn with_path(&self, base: &str, path: &str) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{base}{path}"));
        url
    }
}

/// The address, never the key.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.url.as_str().trim_end_matches('/'))
    }
}
