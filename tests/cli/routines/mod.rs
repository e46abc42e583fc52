//! Routines, recorded from a scripted model's chat and run with no model.

mod batches;
mod by_name;
mod changed_pages;
mod changed_windows;
mod files;
mod forms;
mod invoices;
mod lengths;
mod mending;
mod picks;
mod previews;
mod reports;
mod secrets;
mod silent_errors;
mod sources;
mod tables;
mod tools;
mod written;

use std::{
    fs,
    sync::{Arc, Mutex},
};

use axum::{Router, http::Uri, response::Html};
use deskhand_kit::{desktop::Desktop, player::Player, programs::Ran, server::Server};

use crate::put;

/// Has the player do a job, and saves it as `job`.
fn record(home: &Desktop, prompt: &str, player: Player, params: &[&str]) -> Ran {
    record_with(home, &[prompt, "--auto"], player, params)
}

fn record_with(home: &Desktop, run: &[&str], player: Player, params: &[&str]) -> Ran {
    home.deskhand_run(&player.model(), run)
        .exits(0)
        .saying("Done.");
    let chat = home.latest_chat();
    let saved = home
        .deskhand(&with_params(
            &["routine", "save", "job", "--chat", &chat],
            params,
        ))
        .exits(0);
    eprintln!("{}", text(home));
    saved
}

fn with_params<'a>(args: &[&'a str], params: &[&'a str]) -> Vec<&'a str> {
    args.iter()
        .copied()
        .chain(params.iter().flat_map(|param| ["--param", param]))
        .collect()
}

fn run(home: &Desktop, params: &[&str]) -> Ran {
    home.deskhand(&with_params(&["routine", "run", "job"], params))
}

fn grant(home: &Desktop) {
    home.deskhand(&["routine", "grant", "job"]).exits(0);
}

fn run_unasked(home: &Desktop) -> Ran {
    home.deskhand(&["routine", "run", "job", "--auto"])
}

/// `how` is as in `--same`.
fn settle(home: &Desktop, how: &str) {
    home.deskhand(&["routine", "settle", "job", how, "all"])
        .exits(0);
}

/// Why each of its points is unsettled.
fn unsettled(home: &Desktop) -> String {
    let all = home
        .deskhand(&["routine", "settle", "job", "--json"])
        .json();
    let all = all.as_array().unwrap().iter();
    Vec::from_iter(all.map(|it| it["why"].as_str().unwrap())).join("\n")
}

const FILE: &str = ".config/deskhand/routines/job.toml";

fn text(home: &Desktop) -> String {
    fs::read_to_string(home.home().join(FILE)).unwrap()
}

fn write(home: &Desktop, text: &str) {
    put(home, FILE, text);
}

/// A stop then comes after a second, and not after ten.
fn impatient(home: &Desktop) {
    write(
        home,
        &text(home).replace("steps]]\n", "steps]]\nwait = 1\n"),
    );
}

/// One page, which the test changes, and the addresses under `/did` that it has asked for.
struct Site {
    server: Server,
    page: Arc<Mutex<String>>,
    deeds: Arc<Mutex<Vec<String>>>,
}

impl Site {
    fn start(page: &str) -> Self {
        let (page, deeds) = (
            Arc::new(Mutex::new(page.to_owned())),
            Arc::<Mutex<Vec<_>>>::default(),
        );
        let (shown, done) = (page.clone(), deeds.clone());
        let server = Server::start(Router::new().fallback(async move |uri: Uri| {
            match uri.to_string().strip_prefix("/did") {
                Some(deed) => {
                    done.lock().unwrap().push(deed.to_owned());
                    Html(
                        if deed.contains("fail") {
                            "<h1>Something went wrong</h1>"
                        } else {
                            "<h1>Thank you</h1>"
                        }
                        .to_owned(),
                    )
                }
                None => Html(format!(
                    "<!doctype html><meta charset=utf-8>{}",
                    shown.lock().unwrap()
                )),
            }
        }));
        Self {
            server,
            page,
            deeds,
        }
    }

    fn show(&self, page: &str) {
        *self.page.lock().unwrap() = page.into();
    }

    fn take_deeds(&self) -> Vec<String> {
        std::mem::take(&mut self.deeds.lock().unwrap())
    }

    fn rule(&self) -> String {
        format!("host(127.0.0.1:{})", self.server.port)
    }

    fn record(
        &self,
        home: &Desktop,
        said: &str,
        job: impl FnOnce(Player) -> Player,
        params: &[&str],
    ) {
        let player = job(Player::default().visit(&self.server.url("/")));
        record_with(
            home,
            &[said, "--auto", "--allow", &self.rule()],
            player,
            params,
        );
        grant(home);
    }
}
