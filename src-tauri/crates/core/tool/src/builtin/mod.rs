//! The tools that belong to the cap and the gate themselves.

mod read_output;
mod request_access;

pub use read_output::ReadOutput;
pub(crate) use request_access::RequestAccess;
