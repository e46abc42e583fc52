//! Telling what is secret, and taking it out of text.
//!
//! There are two kinds of secret. A *key* is one that Deskhand holds: nobody in a chat may see it,
//! so it is replaced for good. A *chat's secret* is a password or token that the user or the model
//! wrote: it is replaced by a mark of its own, which can be turned back for as long as the value
//! is known. Erasing those for good too would be simpler, but then a chat could not sign in a
//! second time, nor become a routine.

mod events;
mod judge;
mod mark;
mod names;
mod redactor;
mod secret;
mod site_password;

pub use judge::{Found, find, find_in_json, find_in_list, is_secret_setting, looks_random};
pub use mark::{KEY_MARK, MARK_START, ids_in, is_stand_in};
pub use names::{is_secret_name, names_a_password};
pub use redactor::Redactor;
pub use secret::{Context, in_json, is_distinctive};
pub use site_password::SitePassword;
