#![cfg(test)]

mod judge;
mod redactor;
