//! The one API: which service answers each request. Only it sees inside the [`Assistant`].

/// A table of handlers. Each gives a `Result` of its request's reply, or does not compile.
macro_rules! handlers {
    ($app:ident; $($name:ident { $($field:ident),* } => $reply:expr,)*) => {$(
        impl deskhand_protocol::Handler<$name> for crate::Assistant {
            async fn handle(&self, $name { $($field),* }: $name)
                -> crate::Result<<$name as deskhand_protocol::Request>::Reply>
            {
                #[allow(unused_variables)]
                let $app = self;
                $reply
            }
        }
    )*};
}

mod commands;
pub mod trusted;
mod wiring;

use deskhand_protocol::{Handler, Request};

pub use wiring::Assistant;

use crate::Result;

impl Assistant {
    /// Takes any of [`deskhand_protocol::request`] and of [`trusted`].
    pub async fn call<R: Request>(&self, request: R) -> Result<R::Reply>
    where
        Self: Handler<R>,
    {
        self.handle(request).await
    }
}
