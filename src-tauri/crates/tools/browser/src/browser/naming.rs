//! Finding a target by its name, on a page that the model may not have seen.

use std::time::Instant;

use deskhand_outline::{Line, On, Outline, Spot, Use, pattern::exactly};
use deskhand_tool::{PlanCx, ToolError};
use serde_json::json;

use super::{Browser, GLANCE, target::Located, telling::FIRST_LOOK};
use crate::{
    fault::{Fault, Step, unless_interrupted},
    limits,
};

/// The only field in the frame at this line, as an editor's frame has.
pub(super) fn only_field(outline: &Outline, frame: usize) -> Option<usize> {
    let mut fields = (outline.span(frame)).filter(|at| outline.lines[*at].node.role == "textbox");
    fields.next().filter(|_| fields.next().is_none())
}

impl Browser {
    pub(super) async fn by_name(
        &mut self,
        on: &On,
        purpose: Use,
        cx: &PlanCx,
    ) -> Step<(String, Located)> {
        let (deadline, mut fresh) = (Instant::now() + limits::NAME_WAIT, false);
        let mut far_row = on.row.as_deref();
        loop {
            let looked = Instant::now();
            let outline = self.read(fresh).await?;
            let mut found = on.find(&outline, purpose);
            if found.is_empty() {
                found = self.by_part(on, &outline, purpose).await?;
            }
            if self.lead_to_one_page(&outline, &found).await? {
                found.truncate(1);
            }
            if let [spot] = found[..]
                && let Ok(Some(located)) = self.at(&outline, spot, None).await
            {
                return Ok(located);
            }
            // Where its headers are drawn apart, only the page can tell which cell it is.
            let row = On {
                column: None,
                ..on.clone()
            };
            if found.is_empty()
                && on.row.is_some()
                && on.column.is_some()
                && on.name.is_none()
                && let [spot] = row.find(&outline, Use::Look)[..]
                && let Ok(Some(located)) = self.at(&outline, spot, Some(on)).await
            {
                return Ok(located);
            }
            if cx.is_ahead() {
                return Err(ToolError::not_found(on.explain(&outline, &found)).into());
            }
            let is_drawn = |row: &&str| !outline.find(row).is_empty();
            if let Some(row) = far_row.take().filter(|row| !is_drawn(row))
                && self.scroll_to_row(row).await?
            {
                continue;
            }
            if fresh && (found.len() > 1 || Instant::now() > deadline) {
                let mut why = on.explain(&outline, &found);
                let room = cx.result_bytes().min(FIRST_LOOK).saturating_sub(why.len());
                let untold = self.untold(outline, room).await?;
                if !untold.is_empty() && cx.parent().is_none() {
                    why += &format!("\nThe page now:\n{untold}");
                }
                return Err(match found.len() {
                    0 | 1 => ToolError::not_found(why),
                    _ => ToolError::invalid(why),
                }
                .into());
            }
            if std::mem::replace(&mut fresh, true) {
                // A long page is looked at less often, so that it has time to do its own work.
                self.until((GLANCE * 2).max(looked.elapsed()), |_| false)
                    .await?;
            }
        }
    }

    /// A file's line in a list is named "notes.txt 2 days ago", and people call it "notes.txt".
    async fn by_part(&mut self, on: &On, outline: &Outline, purpose: Use) -> Step<Vec<Spot>> {
        let mut names: Vec<String> = Vec::new();
        for frame in self.frames().iter().filter(|_| on.name.is_some()) {
            let own = self
                .call(frame, "namesWithPart", json!({ "name": on.name }))
                .await;
            names.append(&mut unless_interrupted(own)?.unwrap_or_default());
        }
        let whole = |name: String| On {
            name: Some(exactly(&name)),
            ..on.clone()
        };
        Ok(names
            .into_iter()
            .flat_map(|name| whole(name).find(outline, purpose))
            .collect())
    }

    /// Large grids draw only the rows that are in view.
    async fn scroll_to_row(&mut self, text: &str) -> Step<bool> {
        let patience = (limits::PAGE_SILENCE / 2).as_millis() as u64;
        for frame in self.frames() {
            let args = json!({ "text": text, "patience": patience });
            if self.call(&frame, "scrollToRow", args).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Pages often have a link twice, in a menu and in their text.
    async fn lead_to_one_page(&mut self, outline: &Outline, found: &[Spot]) -> Step<bool> {
        // One in each row is about its row, wherever it leads.
        let is_link = |spot: &Spot| {
            let is_row = |line: &&Line| line.node.role == "row";
            outline.lines[spot.line].node.role == "link"
                && !outline.ancestors(spot.line).iter().any(is_row)
        };
        if !(2..=4).contains(&found.len()) || !found.iter().all(is_link) {
            return Ok(false);
        }
        let mut links = Vec::new();
        for spot in found {
            links.push(
                self.at(outline, *spot, None)
                    .await?
                    .and_then(|(_, it)| it.link),
            );
        }
        // A link to the page itself, or to a script, stands for whatever listens to it.
        let url = self.url();
        let page = url.split('#').next().unwrap_or_default();
        let leads_on =
            |link: &str| link.starts_with("http") && link.split('#').next() != Some(page);
        Ok(links[0].as_deref().is_some_and(leads_on) && links.iter().all(|it| *it == links[0]))
    }

    /// With `in_column`, the spot is a row, and its cell under that column is meant.
    async fn at(
        &mut self,
        outline: &Outline,
        spot: Spot,
        in_column: Option<&On>,
    ) -> Step<Option<(String, Located)>> {
        if let (Some(reference), None, None) = (
            outline.lines[spot.line].node.reference,
            spot.cell,
            in_column,
        ) {
            return self.by_ref(reference).await.map(Some);
        }
        let is_frame = |at: usize| outline.lines[at].node.role == "iframe";
        let holder =
            (0..spot.line).rfind(|at| is_frame(*at) && outline.span(*at).contains(&spot.line));
        let mut frame = self.tab();
        if let Some(reference) = holder.and_then(|at| outline.lines[at].node.reference) {
            let parent = self.pages.owner(reference).cloned().ok_or(Fault::Gone)?;
            frame = self.frame_in(&parent, reference).await?;
        }
        // Its frame counts only its own lines.
        let next = |at: &usize| {
            Some(if is_frame(*at) {
                outline.span(*at).end
            } else {
                at + 1
            })
        };
        let own = std::iter::successors(Some(holder.map_or(0, |at| at + 1)), |at| {
            next(at).filter(|at| *at <= spot.line)
        });
        let mut args = json!({ "line": own.count() - 1, "cell": spot.cell });
        if let Some(on) = in_column {
            let headers: Vec<String> = self.call(&frame, "headersAbove", args.clone()).await?;
            let Some(column) = on.column_among(&headers) else {
                return Ok(None);
            };
            args["column"] = column.into();
        }
        let found: Option<Located> = self.call(&frame, "locate", args).await?;
        Ok(found.map(|found| (frame, found)))
    }
}
