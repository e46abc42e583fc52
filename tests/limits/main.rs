//! The limits of `docs/limits.md`, tried on the `deskhand` program just below and just past their
//! values. The values are spelled out, so that changing one in the product fails a test.

#![cfg(test)]
#![cfg(target_os = "linux")]

mod commands;
mod documents;
mod files;
mod http;
mod mcp;
mod models;
mod nesting;
mod results;
mod scripts;
mod slow_port;
mod steps;
mod table;
mod trial;
mod undo;

use std::{
    panic,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
};

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;
const GIB: usize = 1024 * MIB;

/// For cases that only wait. As tests of their own, they would each hold one of the runner's threads.
fn side_by_side(cases: &[fn()]) {
    let running: Vec<_> = cases.iter().copied().map(thread::spawn).collect();
    let ended: Vec<_> = running.into_iter().map(|case| case.join()).collect();
    if let Some(failure) = ended.into_iter().find_map(Result::err) {
        panic::resume_unwind(failure);
    }
}

/// Held by a test that fills the disk or a core, so that it spends no other's time limit.
fn one_large_case_at_a_time() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn waits_of_up_to_half_a_minute() {
    side_by_side(&[
        http::a_connection_may_take_7_s,
        http::a_connection_is_given_up_at_10_s,
        http::an_answer_may_take_24_s,
        http::a_request_is_given_up_at_30_s_though_it_trickles,
        mcp::a_start_may_take_22_s,
        mcp::a_start_is_given_up_at_30_s,
        mcp::a_connection_is_given_up_at_10_s,
        models::a_connection_is_given_up_at_10_s,
        models::the_fourth_retry_may_succeed,
        models::there_is_no_fifth_retry,
        scripts::a_script_may_take_24_s_besides_its_calls,
        scripts::a_script_is_ended_at_30_s,
    ]);
}
