//! The model's own chat template, run as Hugging Face's library runs it.

use deskhand_local_model::wire::{Role, Said};
use llama_cpp_2::{model::LlamaModel, token::LlamaToken};
use minijinja::{
    Environment, Error, ErrorKind, Value, context, syntax::SyntaxConfig, value::Serde,
};

use crate::Failure;

/// A template comes with a download, and might never end.
const FUEL: u64 = 5_000_000;

pub struct Template {
    pub source: String,
    jinja: Environment<'static>,
}

impl Template {
    pub fn of(model: &LlamaModel) -> Result<Self, Failure> {
        let source = model
            .chat_template(None)
            .map_err(|_| "it has no chat template, so it is not a model to chat with")?;
        let vocab = model.vocab();
        let text = |token: LlamaToken| match token.0 {
            ..0 => String::new(),
            _ => String::from_utf8_lossy(&vocab.token_to_piece(token, true, None)).into_owned(),
        };
        Self::new(source.to_string()?, text(vocab.bos()), text(vocab.eos()))
            .map_err(|error| format!("its chat template cannot be read ({error})").into())
    }

    fn new(source: String, bos: String, eos: String) -> Result<Self, Error> {
        let mut jinja = Environment::new();
        jinja.set_syntax(
            SyntaxConfig::builder()
                .trim_blocks(true)
                .lstrip_blocks(true)
                .build()?,
        );
        jinja.set_fuel(Some(FUEL));
        jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        // As in Python, where None is not.
        jinja.add_test("iterable", |value: &Value| {
            !value.is_none() && !value.is_undefined() && value.try_iter().is_ok()
        });
        jinja.add_function("raise_exception", |why: String| {
            Err::<String, _>(Error::new(ErrorKind::InvalidOperation, why))
        });
        jinja.add_function("strftime_now", |format: String| {
            jiff::ZonedDateTime::now().strftime(&format).to_string()
        });
        jinja.add_global("bos_token", bos);
        jinja.add_global("eos_token", eos);
        jinja.add_template_owned("chat", without_training_marks(&source))?;
        Ok(Self { source, jinja })
    }

    /// The prompt, up to where the model's answer begins. `messages` start with the system's.
    pub fn render(&self, messages: &[Said]) -> Result<String, Failure> {
        let rendered = match (self.render_as_is(messages), messages) {
            (Ok(text), [system, ..]) if text.contains(system.content.trim()) => Ok(text),
            // Some templates refuse a system message, and some drop it.
            (_, [system, first, rest @ ..]) => {
                let both = Said {
                    role: Role::User,
                    content: format!("{}\n\n{}", system.content, first.content),
                };
                self.render_as_is(&[&[both], rest].concat())
            }
            (rendered, _) => rendered,
        };
        rendered.map_err(|error| format!("its chat template failed ({error})").into())
    }

    fn render_as_is(&self, messages: &[Said]) -> Result<String, Error> {
        self.jinja.get_template("chat")?.render(context! {
            messages => Serde(messages),
            tools => (),
            add_generation_prompt => true,
            // On a laptop's CPU, thinking would add minutes to every step.
            enable_thinking => false,
        })
    }
}

/// `{% generation %}` is no Jinja: it tells a trainer which part is the model's.
fn without_training_marks(source: &str) -> String {
    let mut source = source.to_owned();
    for (mark, plain) in [("generation", "if true"), ("endgeneration", "endif")] {
        for (open, close) in [("{%", "%}"), ("{%-", "%}"), ("{%", "-%}"), ("{%-", "-%}")] {
            source = source.replace(
                &format!("{open} {mark} {close}"),
                &format!("{open} {plain} {close}"),
            );
        }
    }
    source
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn render(source: String) -> Result<String, Failure> {
        let chat = [
            (Role::System, "Be brief."),
            (Role::User, "Sum?"),
            (Role::Assistant, "Calling."),
            (Role::User, "<tool_response>\n4\n</tool_response>"),
        ];
        Template::new(source, "<s>".into(), "</s>".into())?.render(&chat.map(|(role, text)| Said {
            role,
            content: text.into(),
        }))
    }

    fn published(name: &str) -> String {
        let file = deskhand_kit::hub::test_file(&format!("trl/chat_templates/{name}.jinja"));
        render(fs::read_to_string(file).unwrap()).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    #[test]
    fn the_templates_of_the_catalogue_give_the_prompt_that_the_models_were_trained_on() {
        for name in ["qwen3_5_nothink", "qwen3_5_think", "qwen3_6"] {
            assert_eq!(
                published(name),
                "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nSum?<|im_end|>\n\
                 <|im_start|>assistant\n<think>\n\n</think>\n\nCalling.<|im_end|>\n\
                 <|im_start|>user\n<tool_response>\n4\n</tool_response><|im_end|>\n\
                 <|im_start|>assistant\n<think>\n\n</think>\n\n",
                "{name}"
            );
        }
    }

    #[test]
    fn the_templates_of_other_families_lose_no_message() {
        let names = "cohere2 deepseekv3 gemma gemma3 gemma4 glm4_7 lfm2 lfm2_2_5 llama3_2 mistral \
                     mistral_v3 nemotron_3_nano olmo3_instruct phi3 phi4_mini qwen2_5 qwen3 \
                     qwen3_training qwen3_8 qwen3_coder";
        for name in names.split_whitespace() {
            let prompt = published(name);
            for text in ["Be brief.", "Sum?", "Calling.", "<tool_response>\n4"] {
                assert_eq!(prompt.matches(text).count(), 1, "{name}: {prompt}");
            }
        }
    }

    #[test]
    fn a_template_that_never_ends_is_an_error() {
        let endless =
            "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}";
        assert!(
            render(endless.into())
                .unwrap_err()
                .to_string()
                .contains("fuel")
        );
    }
}
