//! PDF files: their pages are put together anew, and their forms are filled in.

mod copying;
mod file;
mod form;
mod pages;

pub(crate) use form::fill;
pub use pages::{Arranged, Arrangement, Pick, arrange};
pub(crate) use pages::{JOB, arranged};
