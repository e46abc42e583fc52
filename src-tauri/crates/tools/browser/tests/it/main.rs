//! The tools against real browsers, on a web that the tests set up.

#![cfg(test)]

/// Runs each of these tests on Chromium and on Firefox.
macro_rules! on_both {
    ($($test:ident),* $(,)?) => {
        mod chromium {
            $(#[tokio::test]
            async fn $test() {
                super::$test(crate::user::User::new().await).await;
            })*
        }
        mod firefox {
            $(#[tokio::test]
            async fn $test() {
                super::$test(crate::user::User::with(crate::user::firefox()).await).await;
            })*
        }
    };
}

mod actions;
mod drivers;
mod forms;
mod guard;
mod live;
mod naming;
mod outline;
mod sessions;
mod signing_in;
mod tables;
mod user;
mod web;
mod widgets;
