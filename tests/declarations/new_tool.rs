//! The example of `docs/contributing.md`. No argument of it has a name that would give its kind away.

use std::{
    fs,
    path::Path,
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use axum::{
    Router,
    http::{HeaderMap, Uri},
};
use deskhand_kit::{rig::Rig, sample, server::Server};
use deskhand_protocol::{Entry, Params, RunStatus, Status};
use deskhand_routines::{Replay, Routine, Source, Watcher, record};
use deskhand_undo::Undo;
use serde_json::json;

use crate::fetch_report::FetchReport;

/// An ordinary word, which nothing but its kind marks as a secret.
const PHRASE: &str = "marmalade";

struct Scene {
    rig: Rig,
    site: Server,
    /// The query and the phrase of each request.
    requests: Arc<Mutex<Vec<String>>>,
}

fn scene() -> Scene {
    let (mut rig, requests) = (Rig::default(), Arc::<Mutex<Vec<String>>>::default());
    let undo = Undo::open(rig.own().join("undo"));
    rig.registry.register(FetchReport(Default::default(), undo));
    let seen = requests.clone();
    let answer = async move |address: Uri, headers: HeaderMap| {
        let (query, phrase) = (address.query().unwrap(), &headers["x-phrase"]);
        (seen.lock().unwrap()).push(format!("{query} {}", phrase.to_str().unwrap()));
        format!("Report on {query}")
    };
    let site = Server::start(Router::new().fallback(answer));
    // A local address is off limits unless the user has named it.
    rig.standing().typed_hosts = deskhand_tool::hosts_in(&site.url("/"));
    Scene {
        rig,
        site,
        requests,
    }
}

impl Scene {
    async fn fetch(&self) {
        self.rig.approve_all();
        let (address, file) = (self.site.url("/?for=Ada+L"), self.file("Ada L.txt"));
        let arguments = json!({ "address": address, "phrase": PHRASE, "file": file });
        self.rig.ok("fetch_report", arguments).await;
    }

    fn file(&self, name: &str) -> String {
        self.rig.workspace().join(name).to_str().unwrap().into()
    }
}

#[test]
fn the_manual_shows_this_very_file() {
    let manual = include_str!("../../docs/contributing.md");
    assert!(manual.contains(include_str!("fetch_report.rs")));
}

#[tokio::test]
async fn its_dialog_shows_the_site_and_the_file_and_nothing_keeps_the_secret() {
    let scene = scene();
    scene.fetch().await;
    assert_eq!(*scene.requests.lock().unwrap(), ["for=Ada+L marmalade"]);
    let dialog = scene.rig.last_dialog();
    assert!(dialog.contains(&scene.site.url("/?for=Ada+L")), "{dialog}");
    assert!(dialog.contains(&scene.file("Ada L.txt")), "{dialog}");
    assert!(dialog.contains("given a password or a token"), "{dialog}");
    assert!(!dialog.contains(PHRASE), "{dialog}");

    let mut events = scene.rig.events();
    assert!(json!(events).to_string().contains(PHRASE));
    // As the journal does with each event.
    (events.iter_mut()).for_each(|event| scene.rig.session.secrets.redact_event(event));
    assert!(!json!(events).to_string().contains(PHRASE), "{events:#?}");
}

struct Keychain;

#[async_trait]
impl Watcher for Keychain {
    async fn step(&self, _: &str, _: &str, _: bool) -> Result<(), String> {
        Ok(())
    }

    async fn consult(&self, _: &str, _: &[String]) -> Result<String, String> {
        Err("No model is set up.".into())
    }

    fn waiting(&self, _: Option<&str>) {}

    async fn secret(&self, entry: &str, place: &str) -> Result<String, (RunStatus, String)> {
        Ok(format!("{entry}@{}", place.split(':').next().unwrap()))
    }
}

#[tokio::test]
async fn it_becomes_a_step_with_its_values_escaped_and_its_secret_in_the_keychain() {
    let scene = scene();
    scene.fetch().await;
    let Rig {
        registry, session, ..
    } = &scene.rig;
    let entry = |event| json!({ "seq": 1, "turn": 1, "at": 0, "event": event });
    let entries = scene.rig.events().into_iter().map(entry).collect();
    let entries: Vec<Entry> = serde_json::from_value(entries).unwrap();
    let recording = record(&Source {
        name: "job",
        entries: &entries,
        params: &Params::from([("who".into(), "Ada L".into())]),
        taken: Vec::new(),
        places: &session.places,
        registry,
        secrets: Default::default(),
    })
    .unwrap();
    assert_eq!(recording.secrets[0].value.as_deref(), Some(PHRASE));
    let routine = Routine::parse(&recording.routine.text(), Path::new("job"), registry).unwrap();
    let address = scene.site.url("/?for={{ who | url }}");
    assert_eq!(
        json!(routine.steps[0].with),
        json!({ "address": address, "phrase": "{{ token }}", "file": "{{ who }}.txt" })
    );
    assert_eq!(
        routine.steps[0].words(),
        format!("Save the report at {address} as {{{{ who }}}}.txt")
    );

    let params = Params::from([("who".into(), "B&b #2".into())]);
    let replay = Replay::new(
        &routine,
        &params,
        (registry, session),
        "r".into(),
        &Keychain,
    );
    replay.run(None).await.unwrap();
    let requests = scene.requests.lock().unwrap();
    assert_eq!(requests[1], "for=B%26b%20%232 job.token@127.0.0.1");
    let report = fs::read_to_string(scene.file("B&b #2.txt")).unwrap();
    assert_eq!(report, "Report on for=B%26b%20%232");
}

#[tokio::test]
async fn the_test_of_denial_finds_arguments_for_it() {
    let scene = scene();
    let tool = scene.rig.registry.list().pop().unwrap();
    let arguments = sample::arguments(&tool, &scene.site.url("/?a"));
    let outcome = scene.rig.call(&tool.name, arguments.clone()).await;
    assert_eq!(outcome.status, Status::Denied, "{}", outcome.text);
    assert_eq!(scene.rig.questions().len(), 1);
    assert!(scene.requests.lock().unwrap().is_empty());
    assert!(!Path::new(&scene.file("new")).exists());

    scene.rig.approve_all();
    scene.rig.ok(&tool.name, arguments).await;
    assert!(Path::new(&scene.file("new")).exists());
}
