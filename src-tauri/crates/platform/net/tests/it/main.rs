#![cfg(test)]

mod addresses;
mod proxy;
