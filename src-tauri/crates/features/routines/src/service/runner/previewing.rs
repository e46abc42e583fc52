//! A run that only looks, in a chat that no list shows. It is not in the routine's history.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use deskhand_protocol::{Error, Event, Params, RunPreview, RunStatus};

use super::Runner;
use crate::{
    Oracle, Replay, Result, Watcher, preview::Preview, read_rows, service::saving::Consulting,
};

impl Runner {
    /// With `table`, of each of its rows that is still to do.
    pub async fn preview(
        &self,
        name: &str,
        params: &Params,
        table: Option<&Path>,
        workspace: Option<&Path>,
    ) -> Result<RunPreview> {
        let (routines, routine) = (&self.routines, self.routines.settled(name)?);
        let mut rounds = vec![params.clone()];
        if let Some(file) = table {
            let (rows, _) = read_rows(file, &routine, params).map_err(Error::Usage)?;
            let rows = rows.into_iter().zip(self.batch(name, file, params)?.rows);
            let due = rows.filter(|(_, it)| it.status != Some(RunStatus::Done) && !it.in_doubt);
            rounds = due.map(|(row, _)| row.params).collect();
        }
        let rounds = rounds
            .iter()
            .map(|it| routine.resolve(it).map_err(Error::Usage));
        let rounds = rounds.collect::<Result<Vec<_>>>()?;
        let workspace = routines
            .host
            .workspace(Some(&routines.workspace(name, workspace)?))?;
        let title = format!("Preview of {name}");
        let (mut session, open) = self.turns.open_run(&title, &workspace).await?;
        let preview = Arc::new(Preview::new(&routine));
        session.approver = self.approver.clone();
        session.stand_in = Some(preview.clone());
        routines.lend_grants(name, &mut session);
        open.prepare(&session).await;
        let (watcher, mut halt) = (Consulting(routines, &session.chat), None);
        let begun = session.record_patiently(Event::Resumed).await;
        for (params, nth) in rounds.iter().zip(1..).filter(|_| begun.is_ok()) {
            let (within, prefix) = ((&self.tools, &session), format!("preview{nth}"));
            let replay = Replay::new(&routine, params, within, prefix, &watcher);
            halt = replay.rehearsed(preview.as_ref()).run(None).await.err();
            if halt.is_some() {
                break;
            }
        }
        open.close(false).await;
        begun?;
        Ok(preview.finish(halt))
    }
}

#[async_trait]
impl Watcher for Consulting<'_> {
    async fn consult(&self, system: &str, messages: &[String]) -> Result<String, String> {
        Oracle::consult(self, system, messages).await
    }
}
