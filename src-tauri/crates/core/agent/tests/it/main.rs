#![cfg(test)]

mod text;
