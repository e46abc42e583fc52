//! How a front end asks the core for something: each request is a type that names its reply.

use crate::Error;

pub trait Request {
    type Reply;
}

pub trait Handler<R: Request>: Sync {
    fn handle(&self, request: R) -> impl Future<Output = Result<R::Reply, Error>> + Send;
}

/// Declares a struct for each request. None can be deserialized: only a [`Command`](crate::Command)
/// comes from outside the process.
#[macro_export]
macro_rules! requests {
    ($($(#[doc = $doc:literal])* $name:ident { $($field:ident: $type:ty),* } -> $reply:ty;)*) => {$(
        $(#[doc = $doc])*
        pub struct $name {
            $(pub $field: $type,)*
        }

        #[allow(clippy::new_without_default)]
        impl $name {
            pub fn new($($field: impl Into<$type>),*) -> Self {
                Self { $($field: $field.into()),* }
            }
        }

        impl $crate::Request for $name {
            type Reply = $reply;
        }
    )*};
}
