//! What follows from a tool's declaration, with no other part knowing the tool.

#![cfg(test)]

mod fetch_report;
mod new_tool;
mod proofs;
mod routines;
