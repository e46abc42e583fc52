//! What Deskhand and `deskhand-engine` say to each other, one JSON value a line.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub enum Order {
    /// The first order, and only that.
    Load(Load),
    /// Only once the answer before it has ended.
    Answer(Job),
    /// Ends the answer under way, if there is one.
    Stop,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Load {
    pub file: PathBuf,
    /// The model gets less if it was trained on less.
    pub context_tokens: u32,
    pub threads: u16,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    /// The system's, then the user's and the model's in turns.
    pub messages: Vec<Said>,
    /// The indices of the messages after which a later job is likely to differ.
    pub marks: Vec<usize>,
    /// In llama.cpp's notation, GBNF.
    pub grammar: Option<String>,
    pub temperature: f32,
    pub most_tokens: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Said {
    pub role: Role,
    pub content: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    Loaded(Loaded),
    /// In tokens, of those that were not cached.
    Reading {
        done: usize,
        of: usize,
    },
    Text(String),
    /// In tokens.
    Ended {
        end: End,
        prompt: usize,
        cached: usize,
        written: usize,
    },
    /// The worker's last words.
    Failed(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Loaded {
    pub context_tokens: u32,
    pub template: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Done,
    Stopped,
    PromptTooLong,
    ContextFull,
    AnswerTooLong,
}
