//! JavaScript whose only reach is the tools.
//!
//! Scripts run in QuickJS, in a process of their own. A thread would start sooner, but the engine
//! cannot be interrupted inside every built-in function, and a fault in it would end Deskhand.

mod limits;
mod positions;
mod ran;
mod rewrite;
mod running;
mod sessions;
mod wire;
mod worker;

pub use positions::Positions;
pub use ran::Ran;
pub use rewrite::syntax_fault;
pub use running::run_once;
pub use sessions::Scripts;
pub use worker::intercept;
