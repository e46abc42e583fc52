#![cfg(test)]

mod cap;
mod full_disk;
mod gate;
mod places;
// Its paths are Linux's.
#[cfg(target_os = "linux")]
mod policy;
mod probe;
mod question;
mod rules;
mod spellings;
mod steps;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
