//! What the recorder makes of stored chats, and what the proof says of that and of other routines.
//! `UPDATE_REFERENCE=1` rewrites the snapshot.

use std::{env, fmt::Write, fs, path::Path};

use deskhand_kit::rig::Rig;
use deskhand_protocol::Params;
use deskhand_routines::{Oracle, Prover};
use serde_json::{Map, Value};

use crate::routines::{TOOLS, parse, recording};

struct NoModel;

#[async_trait::async_trait]
impl Oracle for NoModel {
    async fn consult(&self, _: &str, _: &[String]) -> Result<String, String> {
        Err("No model is set up.".into())
    }

    fn release(&self, _: &str) {}
}

#[tokio::test]
async fn the_recorder_and_the_proof_say_what_they_did() {
    let chats: Map<String, Value> =
        serde_json::from_str(include_str!("snapshots/chats.json")).unwrap();
    let (rig, mut text) = (Rig::default(), String::new());
    let answers = Default::default();
    let prover = Prover::new(&TOOLS, rig.session.clone(), &NoModel, &answers);
    for (name, chat) in &chats {
        let calls = chat["calls"].as_array().unwrap().iter();
        let calls =
            Vec::from_iter(calls.map(|it| (it[0].as_str().unwrap(), it[1].clone(), it[2].clone())));
        let recording = recording(chat["said"].as_str().unwrap(), &calls, &Params::new()).unwrap();
        let routine = prover.recorded(&recording).await.unwrap();
        writeln!(text, "==== {name}\n{}", routine.text()).unwrap();
        for (name, file) in chat["written"].as_object().unwrap() {
            let routine = parse(file.as_str().unwrap()).unwrap();
            let proof = prover.prove(&routine, &recording).await;
            let verdict = proof.map_or_else(Some, |proof| proof.flaw);
            writeln!(
                text,
                "Written, {name}: {}\n",
                verdict.as_deref().unwrap_or("Proved.")
            )
            .unwrap();
        }
    }
    assert!(rig.events().is_empty(), "A proof makes no call.");
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("declarations/snapshots/routines.txt");
    if env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(&file, &text).unwrap();
    }
    assert_eq!(fs::read_to_string(file).unwrap(), text);
}
