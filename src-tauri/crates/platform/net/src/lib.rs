//! The address guard: local services are off limits unless the user names them.
//!
//! The guard makes the connection itself, to the very address that it checked. Checking a URL and
//! then letting a client resolve it again loses to a name that changes its answer, and to every
//! redirect, worker and socket that the check never sees. A browser gets the same through [`Proxy`],
//! and tools through [`Http`].

mod address;
mod guard;
mod http;
pub mod limits;
mod network;
mod proxy;

pub use address::{UrlError, is_local_name, is_private, parse_url};
pub use guard::{Destination, Failure, Guard, Policy};
pub use http::{Http, HttpLimits, Method, Planned, Reply, Request, StatusCode};
pub use network::{Network, SystemNetwork};
pub use proxy::Proxy;
pub use url::Url;
