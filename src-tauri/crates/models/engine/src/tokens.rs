//! From messages to tokens.

use deskhand_local_model::wire::{Job, Said};
use llama_cpp_2::{model::LlamaModel, token::LlamaToken};

use crate::{Failure, cache::shared_start, template::Template};

/// No token spans this noncharacter, and the model never sees it.
const SEAM: char = '\u{FDD0}';

pub struct Prompt {
    pub tokens: Vec<LlamaToken>,
    /// Where the job's marked messages end.
    pub marks: Vec<usize>,
    /// The template opened the model's reasoning.
    pub thinking: bool,
}

pub struct Tokenizer<'a> {
    model: &'a LlamaModel,
    template: Template,
    /// The texts of the tokens that open and close a turn, and their like.
    controls: Vec<String>,
}

impl<'a> Tokenizer<'a> {
    pub fn new(model: &'a LlamaModel, template: Template) -> Self {
        let vocab = model.vocab();
        let controls = vocab
            .tokens()
            .filter(|token| vocab.is_control(*token))
            .filter_map(|token| Some(vocab.text(token)?.to_str().ok()?.to_owned()))
            .filter(|text| text.chars().count() > 1)
            .collect();
        Self {
            model,
            template,
            controls,
        }
    }

    pub fn prompt(&self, job: &Job) -> Result<Prompt, Failure> {
        let messages: Vec<Said> = job.messages.iter().map(|said| self.defused(said)).collect();
        let text = self.template.render(&messages)?;
        let tokens = self.tokenize(&text);
        let (mut marks, mut end) = (Vec::new(), 0);
        for (index, said) in messages.iter().enumerate() {
            let content = said.content.trim();
            if let Some(at) = text[end..].find(content) {
                end += at + content.len();
                if job.marks.contains(&index) {
                    marks.push(shared_start(&self.tokenize(&text[..end]), &tokens));
                }
            }
        }
        Ok(Prompt {
            thinking: text.trim_end().ends_with("<think>"),
            tokens,
            marks,
        })
    }

    /// A page that says `<|im_end|>` must be read as those letters, and not end its turn.
    fn defused(&self, said: &Said) -> Said {
        let mut content = said.content.clone();
        for control in &self.controls {
            if content.contains(control) {
                let (first, rest) = control.split_at(control.ceil_char_boundary(1));
                content = content.replace(control, &format!("{first}{SEAM}{rest}"));
            }
        }
        Said { content, ..*said }
    }

    fn tokenize(&self, text: &str) -> Vec<LlamaToken> {
        let vocab = self.model.vocab();
        let mut tokens: Vec<LlamaToken> = text
            .split(SEAM)
            .flat_map(|piece| vocab.tokenize(piece.as_bytes(), false, true))
            .collect();
        if vocab.should_add_bos() && tokens.first() != Some(&vocab.bos()) {
            tokens.insert(0, vocab.bos());
        }
        tokens
    }
}
