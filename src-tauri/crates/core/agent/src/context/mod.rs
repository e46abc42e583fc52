//! What the model is shown, and keeping that within its context.
//!
//! The prompt and the declared tools stay the same through a chat, and the messages only grow, since
//! a provider's cache and a model's signed reasoning hold only while all before them is unchanged.
//! So further tools are described in a result, and compaction is rare and makes much room at once.

mod compaction;
mod offer;
mod retelling;
mod size;

pub(crate) use compaction::{Compactor, SUMMARY_PROMPT};
pub(crate) use offer::{Offer, USE_TOOL};
pub(crate) use retelling::{digest, ends, retell};
pub(crate) use size::Window;
