//! Choosing the next token, among those that the grammar allows.

use deskhand_local_model::wire::Job;
use llama_cpp_2::{
    context::LlamaContext,
    model::LlamaModel,
    sampling::LlamaSampler,
    token::{LlamaToken, data::LlamaTokenData, data_array::LlamaTokenDataArray},
};

use crate::Failure;

/// llama.cpp then picks a seed of its own.
const ANY_SEED: u32 = u32::MAX;

pub struct Sampler {
    chooser: LlamaSampler,
    grammar: Option<LlamaSampler>,
}

impl Sampler {
    pub fn new(model: &LlamaModel, job: &Job) -> Result<Self, Failure> {
        let grammar = job.grammar.as_deref();
        Ok(Self {
            chooser: LlamaSampler::chain_simple([
                LlamaSampler::top_k(20),
                LlamaSampler::top_p(0.8, 1),
                LlamaSampler::temp(job.temperature),
                LlamaSampler::dist(ANY_SEED),
            ]),
            grammar: grammar
                .map(|grammar| LlamaSampler::grammar(model, grammar, "root"))
                .transpose()
                .map_err(|_| "the grammar of the tools was refused")?,
        })
    }

    pub fn next(&mut self, context: &LlamaContext<'_>) -> Result<LlamaToken, Failure> {
        let mut token = self.chooser.sample(context, -1);
        let Some(grammar) = &mut self.grammar else {
            return Ok(token);
        };
        // Filtering the whole vocabulary takes longer than a small model takes for a token, so it
        // is done only when the model's free choice breaks the grammar.
        if !allows(grammar, token) {
            token = context
                .token_data_array()
                .with_sampler(grammar)
                .with_sampler(&mut self.chooser)
                .selected_token()
                .filter(|token| allows(grammar, *token))
                .ok_or("none of its tokens can continue a tool call")?;
        }
        grammar.accept(token);
        Ok(token)
    }
}

fn allows(grammar: &mut LlamaSampler, token: LlamaToken) -> bool {
    let alone = LlamaTokenDataArray::new(vec![LlamaTokenData::new(token, 0.0, 0.0)], false);
    alone.with_sampler(grammar).data[0].logit().is_finite()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use deskhand_agent::{Message, Request};
    use deskhand_kit::{
        desktop::Desktop,
        hub::{RANDOM_MODEL, test_file},
    };
    use deskhand_local_model::Dialect;
    use deskhand_protocol::ToolInfo;
    use llama_cpp_2::{llama_backend::LlamaBackend, model::params::LlamaModelParams};

    use super::*;

    #[test]
    fn the_grammar_of_all_the_real_tools_allows_good_answers_and_no_others() {
        let listed = Desktop::without_display()
            .deskhand(&["tools", "--json"])
            .json();
        let tools: Vec<ToolInfo> = serde_json::from_value(listed).unwrap();
        let backend = LlamaBackend::init().unwrap();
        let params = LlamaModelParams::default().with_vocab_only(true);
        let model = LlamaModel::load_from_file(&backend, test_file(RANDOM_MODEL), &params).unwrap();
        let vocab = model.vocab();
        let allowed = |dialect: Dialect, text: &str| {
            let request = Request {
                loaded: &[],
                system: "",
                messages: &[Message::User("Hi".into())],
                tools: &tools,
            };
            let mut grammar = Sampler::new(&model, &dialect.job(&request, 0.0))
                .unwrap()
                .grammar
                .unwrap();
            let tokens = vocab.tokenize(text.as_bytes(), false, false);
            tokens.into_iter().chain([vocab.eos()]).all(|token| {
                allows(&mut grammar, token) && {
                    grammar.accept(token);
                    true
                }
            })
        };

        let json = |tool: &str, arguments: &str| {
            format!(
                "<tool_call>\n{{\"name\": \"{tool}\", \"arguments\": {arguments}}}\n</tool_call>"
            )
        };
        let tags = |tool: &str, parameters: &[(&str, &str)]| {
            let each = parameters
                .iter()
                .map(|(key, value)| format!("<parameter={key}>\n{value}\n</parameter>\n"));
            format!(
                "<tool_call>\n<function={tool}>\n{}</function>\n</tool_call>",
                each.collect::<String>()
            )
        };
        let edits =
            r#"[{"old_string": "a\n\"é\ud83d\ude00", "new_string": "", "replace_all": true}]"#;
        let read = tags(
            "file_read",
            &[("path", "a"), ("limit", "5"), ("offset", "2")],
        );
        let write = tags(
            "file_write",
            &[
                ("path", "a"),
                ("content", "<p>\n<</param é 日本</p>"),
                ("mode", "append"),
            ],
        );
        let (good, bad) = (true, false);
        for (text, verdict) in [
            ("1 << 2 <tool <tool_cal 日本".into(), good),
            (format!("Reading.\n\n{read}\n{write}"), good),
            (tags("file_edit", &[("path", "a"), ("edits", edits)]), good),
            (tags("process_list", &[]), good),
            (format!("{read}\n<tool_response>"), bad),
            (read.replace("\n5\n", "\nfive\n"), bad),
            (write.replace("append", "prepend"), bad),
            (tags("file_read", &[]), bad),
            (tags("file_eat", &[("path", "a")]), bad),
            ("<<tool_call>\nfile_read".into(), bad),
            (read.replace("</tool_call>", ""), bad),
        ] {
            assert_eq!(allowed(Dialect::Tags, &text), verdict, "{text}");
        }
        for (text, verdict) in [
            (
                json(
                    "file_edit",
                    &format!(r#"{{"path": "a", "edits": {edits}}}"#),
                ),
                good,
            ),
            (json("process_list", "{}"), good),
            (json("file_read", r#"{"path": "a", "lines": 5}"#), bad),
            (json("file_read", r#"{"path": "a",}"#), bad),
            (json("file_read", "{\"path\": \"a\nb\"}"), bad),
            (json("file_read", r#"{"path": "\ud83d"}"#), bad),
        ] {
            assert_eq!(allowed(Dialect::Json, &text), verdict, "{text}");
        }
    }
}
