#![cfg(test)]

mod times;
