#![cfg(test)]

mod downloads;
mod prompts;
