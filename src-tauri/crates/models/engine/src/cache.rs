//! What the model has read so far, kept so that the next step reads only what is new.

use llama_cpp_2::{
    context::{
        LlamaContext,
        session::{LlamaStateSeqFlags, SeqState},
    },
    llama_batch::LlamaBatch,
    token::LlamaToken,
};

use crate::{Failure, tokens::Prompt};

/// llama.cpp works in batches of this size, so a larger one would only delay Stop.
const BATCH: usize = 512;

pub struct Cache<'a> {
    pub context: LlamaContext<'a>,
    tokens: Vec<LlamaToken>,
    batch: LlamaBatch<'a>,
    /// Its layers fold the past into a state, which cannot be wound back, only saved and restored.
    recurrent: bool,
    /// By the number of tokens read, ascending.
    checkpoints: Vec<(usize, SeqState)>,
}

impl<'a> Cache<'a> {
    pub fn new(context: LlamaContext<'a>, recurrent: bool) -> Self {
        Self {
            context,
            tokens: Vec::new(),
            batch: LlamaBatch::new(BATCH, 1),
            recurrent,
            checkpoints: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn capacity(&self) -> usize {
        self.context.n_ctx() as usize
    }

    /// Forgets all that `prompt` does not start with.
    pub fn rewind_for(&mut self, prompt: &Prompt) -> Result<(), Failure> {
        // The last token is always read anew, since reading it is what gives the next.
        let all_but_last = prompt.tokens.split_last().ok_or("its prompt is empty")?.1;
        let mut keep = shared_start(&self.tokens, all_but_last);
        self.checkpoints.retain(|(at, _)| *at <= keep);
        if self.recurrent && keep < self.len() {
            keep = match self.checkpoints.last() {
                Some((at, state)) => self.context.state_seq_set(state, 0).map_or(0, |()| *at),
                None => 0,
            };
        }
        let from = Some(u32::try_from(keep)?);
        if keep == 0 || self.context.kv_cache_seq_rm(0, from, None).is_err() {
            self.context.clear_kv_cache();
            self.checkpoints.clear();
            keep = 0;
        }
        self.tokens.truncate(keep);
        self.checkpoints.retain(|(at, _)| prompt.marks.contains(at));
        Ok(())
    }

    /// Reads the next batch of `prompt`.
    pub fn read_on(&mut self, prompt: &Prompt) -> Result<(), Failure> {
        let start = self.len();
        let marks = if self.recurrent {
            &prompt.marks[..]
        } else {
            &[]
        };
        if marks.contains(&start) && self.checkpoints.iter().all(|(at, _)| *at != start) {
            let state = self
                .context
                .state_seq_get(0, LlamaStateSeqFlags::PARTIAL_ONLY)?;
            self.checkpoints.push((start, state));
        }
        let mut end = prompt.tokens.len().min(start + BATCH);
        if let Some(mark) = marks.iter().find(|mark| **mark > start) {
            end = end.min(*mark);
        }
        self.append(&prompt.tokens[start..end], end == prompt.tokens.len())
    }

    /// With `predict`, the next token can then be sampled.
    pub fn append(&mut self, tokens: &[LlamaToken], predict: bool) -> Result<(), Failure> {
        self.batch.clear();
        for (index, token) in tokens.iter().enumerate() {
            let position = i32::try_from(self.len() + index)?;
            self.batch
                .add(*token, position, &[0], predict && index + 1 == tokens.len())?;
        }
        self.context.decode(&mut self.batch)?;
        self.tokens.extend(tokens);
        Ok(())
    }
}

pub fn shared_start(one: &[LlamaToken], other: &[LlamaToken]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}
