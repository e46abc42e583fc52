//! With `any-cpu`, llama.cpp is a set of shared libraries, which the engine must find beside itself.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let beside = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => "@loader_path",
        // It looks there unasked.
        Ok("windows") => return,
        _ => "$ORIGIN",
    };
    if env::var_os("CARGO_FEATURE_ANY_CPU").is_some() {
        println!("cargo::rustc-link-arg-bins=-Wl,-rpath,{beside}");
    }
}
