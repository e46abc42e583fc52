//! A journal that cannot be written though the disk shows room, as under a quota.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use deskhand_kit::rig::Rig;
use deskhand_protocol::{Event, Lasting, Live};
use deskhand_tool::{Ledger, LedgerError, Pattern, Standing};
use serde_json::json;

use crate::probe::rig;

struct Quota {
    inner: Arc<dyn Ledger>,
    writes: AtomicUsize,
    meanwhile: Box<dyn Fn() + Send + Sync>,
}

impl Ledger for Quota {
    fn record(&self, parent: Option<&str>, event: Event) -> Result<(), LedgerError> {
        if self.writes.fetch_add(1, Ordering::Relaxed) >= 3 {
            return self.inner.record(parent, event);
        }
        (self.meanwhile)();
        Err(LedgerError::DiskFull("Full.".into()))
    }

    fn show(&self, live: Live) {
        self.inner.show(live);
    }

    fn standing(&self) -> Result<Standing, LedgerError> {
        self.inner.standing()
    }

    fn remember(&self, patterns: &[Pattern], lasting: Lasting) -> Result<(), LedgerError> {
        self.inner.remember(patterns, lasting)
    }
}

/// Appends to a file, while the first three writes to the journal fail.
async fn append_held_up(mut rig: Rig, meanwhile: impl Fn() + Send + Sync + 'static) -> Rig {
    rig.approve_all();
    rig.session.ledger = Arc::new(Quota {
        inner: rig.session.ledger.clone(),
        writes: 0.into(),
        meanwhile: Box::new(meanwhile),
    });
    assert!(rig.call("append", json!({ "path": "a" })).await.is_ok());
    assert!(matches!(
        rig.events()[..],
        [Event::CallStarted { .. }, Event::CallFinished { .. }]
    ));
    rig
}

#[tokio::test]
async fn a_call_says_why_it_waits_and_is_asked_and_run_once() {
    let rig = append_held_up(rig(), || {}).await;
    assert_eq!(rig.questions().len(), 1);
    assert_eq!(fs::read(rig.workspace().join("a")).unwrap(), b"x");
    let mut shown = rig.shown();
    shown.retain(|live| matches!(live, Live::DiskFull { .. } | Live::DiskFreed));
    assert!(
        matches!(&shown[..], [Live::DiskFull { text }, Live::DiskFreed] if text.starts_with("Full.")),
        "{shown:?}"
    );
}

#[tokio::test]
async fn a_target_that_changed_during_the_wait_is_asked_about_again() {
    let rig = rig();
    let file = rig.workspace().join("a");
    let rig = append_held_up(rig, move || fs::write(&file, "other ").unwrap()).await;
    assert_eq!(rig.questions().len(), 2);
    assert!(rig.last_dialog().contains("This has changed"));
    assert_eq!(fs::read(rig.workspace().join("a")).unwrap(), b"other x");
}
