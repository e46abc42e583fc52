#![cfg(test)]

mod format;
mod times;
