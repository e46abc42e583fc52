//! One answer.

use deskhand_local_model::wire::{End, Job, Report};
use llama_cpp_2::model::LlamaModel;

use crate::{
    Failure, cache::Cache, is_stopped, report, sampler::Sampler, template::Template,
    tokens::Tokenizer,
};

/// A prompt that leaves less room than this could get no useful answer.
const LEAST_ROOM: usize = 64;

pub struct Generator<'a> {
    model: &'a LlamaModel,
    tokenizer: Tokenizer<'a>,
    cache: Cache<'a>,
}

impl<'a> Generator<'a> {
    pub fn new(model: &'a LlamaModel, template: Template, cache: Cache<'a>) -> Self {
        Self {
            model,
            tokenizer: Tokenizer::new(model, template),
            cache,
        }
    }

    /// Reports as it goes, and returns the last report.
    pub fn answer(&mut self, job: &Job) -> Result<Report, Failure> {
        let prompt = self.tokenizer.prompt(job)?;
        let total = prompt.tokens.len();
        let ended = |end, cached, written| Report::Ended {
            end,
            prompt: total,
            cached,
            written,
        };
        if total + LEAST_ROOM > self.cache.capacity() {
            return Ok(ended(End::PromptTooLong, 0, 0));
        }
        self.cache.rewind_for(&prompt)?;
        let cached = self.cache.len();
        while self.cache.len() < total {
            if is_stopped() {
                return Ok(ended(End::Stopped, cached, 0));
            }
            report(&Report::Reading {
                done: self.cache.len() - cached,
                of: total - cached,
            });
            self.cache.read_on(&prompt)?;
        }
        if prompt.thinking {
            report(&Report::Text("<think>".into()));
        }
        let end = self.write(job)?;
        Ok(ended(end, cached, self.cache.len() - total))
    }

    fn write(&mut self, job: &Job) -> Result<End, Failure> {
        let vocab = self.model.vocab();
        let mut sampler = Sampler::new(self.model, job)?;
        // A token may hold only part of a character.
        let mut decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
        for _ in 0..job.most_tokens {
            if is_stopped() {
                return Ok(End::Stopped);
            }
            let token = sampler.next(&self.cache.context)?;
            if vocab.is_eog(token) {
                return Ok(End::Done);
            }
            if self.cache.len() == self.cache.capacity() {
                return Ok(End::ContextFull);
            }
            let piece = vocab.token_to_piece(token, true, None);
            let room = decoder.max_utf8_buffer_length(piece.len());
            let mut text = String::with_capacity(room.unwrap_or_default());
            let _ = decoder.decode_to_string(&piece, &mut text, false);
            report(&Report::Text(text));
            self.cache.append(&[token], true)?;
        }
        Ok(End::AnswerTooLong)
    }
}
