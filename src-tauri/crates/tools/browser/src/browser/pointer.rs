//! Clicking, hovering and dragging, each only once a person could.

use deskhand_outline::keys::Modifier;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Before, Browser, Element, report::Settled};
use crate::{
    engine::{Button, Input, Key, Point},
    fault::{Fault, Step, unless_interrupted},
    limits,
};

/// How often a press that the page dodged is tried again.
const ATTEMPTS: usize = 3;
/// Drag libraries react to the moves on the way, not to a jump.
const DRAG_STEPS: u8 = 6;
/// A list moves an item only once the pointer is past the middle of the next.
const OVERSHOOT: f64 = 3.0;
/// For a scroll to reach the process that routes input to frames.
const FRAMES_TO_CATCH_UP: usize = 30;

#[derive(Deserialize)]
pub(super) struct Reached {
    #[serde(flatten)]
    pub point: Point,
    scrolled: bool,
    /// Absent if it did not take the focus.
    pub had_focus: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Caret {
    Stays,
    SelectsAll,
    /// It stays if it is in the field, and otherwise goes to the end.
    Inserts,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Look,
    /// It must be enabled, and the action is watched from here on.
    Use,
    /// And it is given the focus.
    Keys(Caret),
    /// And a press that lands on anything else is swallowed.
    Press,
}

fn patience() -> u64 {
    limits::TARGET_WAIT.as_millis() as u64
}

impl Browser {
    /// Waits for the target, and returns where it is: in its frame, and in the viewport.
    pub(super) async fn reach(
        &mut self,
        target: &Element,
        purpose: Purpose,
    ) -> Step<(Point, Reached)> {
        let args = json!({
            "ref": target.reference,
            "offset": target.offset,
            "enabled": purpose != Purpose::Look,
            "press": purpose == Purpose::Press,
            "focus": matches!(purpose, Purpose::Keys(_)),
            "select": purpose == Purpose::Keys(Caret::SelectsAll),
            "caret": purpose == Purpose::Keys(Caret::Inserts),
            "patience": patience(),
        });
        if let Some(point) = target.point {
            if purpose != Purpose::Look {
                self.call::<Value>(&target.frame, "watch", args).await?;
            }
            let (scrolled, had_focus) = (false, None);
            return Ok((
                point,
                Reached {
                    point,
                    scrolled,
                    had_focus,
                },
            ));
        }
        let operation = if purpose == Purpose::Look {
            "reach"
        } else {
            "aim"
        };
        let mut reached: Reached = self.call(&target.frame, operation, args).await?;
        let (own, mut frame) = (reached.point, target.frame.clone());
        while let Some((parent, reference)) = self.pages.parent(&frame) {
            let Point { x, y } = reached.point;
            let args = json!({ "ref": reference, "x": x, "y": y, "patience": patience() });
            let outer: Reached = self.call(&parent, "reachThrough", args).await?;
            reached.scrolled |= outer.scrolled;
            (reached.point, frame) = (outer.point, parent);
        }
        if purpose == Purpose::Press && frame != target.frame {
            self.move_into_frame(target, reached.point).await?;
        }
        Ok((own, reached))
    }

    async fn move_into_frame(&mut self, target: &Element, point: Point) -> Step<()> {
        // Firefox sends no move to where the pointer is, so a second try steps aside first.
        let aside = Point {
            x: point.x + 1.0,
            ..point
        };
        let moves = [Input::Move(aside), Input::Move(point)];
        for attempt in 0..FRAMES_TO_CATCH_UP {
            self.input(&moves[usize::from(attempt == 0)..]).await?;
            if self.call(&target.frame, "hovered", target.args()).await? {
                return Ok(());
            }
        }
        Err(Fault::failed(format!(
            "Nothing was done: the pointer does not reach {} in its frame. Take a screenshot to see why.",
            target.label
        )))
    }

    pub async fn click(&mut self, target: &Element, button: Button, count: u8) -> Step<Settled> {
        self.has_posted |= target.sends && target.posts;
        for _ in 0..ATTEMPTS {
            let (_, Reached { point, .. }) = self.reach(target, Purpose::Press).await?;
            let presses =
                (1..=count).flat_map(|nth| [Input::Down(button, nth), Input::Up(button, nth)]);
            let inputs: Vec<Input> = [Input::Move(point)].into_iter().chain(presses).collect();
            let settled = self.act(&target.frame, &inputs).await?;
            if !settled.missed {
                return Ok(settled);
            }
        }
        Err(Fault::failed(format!(
            "Nothing was done: something else came under the pointer each time it reached {}. Call browser_snapshot to see what.",
            target.label
        )))
    }

    /// Holds these keys down for as long as `action` takes.
    pub async fn holding(
        &mut self,
        modifiers: &[Modifier],
        action: impl AsyncFnOnce(&mut Self) -> Step<Settled>,
    ) -> Step<Settled> {
        if modifiers.is_empty() {
            return action(self).await;
        }
        let names: Vec<&str> = modifiers.iter().map(|it| it.name()).collect();
        let keys = Key::presses(&names.join("+"))?;
        let (down, up) = keys.split_at(keys.len() / 2);
        let done = match self.input(down).await {
            Ok(()) => action(self).await,
            Err(fault) => Err(fault),
        };
        self.release(up).await;
        done
    }

    /// Whatever happened, and after Stop too, no key or button must stay down.
    async fn release(&self, inputs: &[Input]) {
        let tab = self.tab();
        let released = self.engine().input(&tab, &tab, inputs);
        let _ = tokio::time::timeout(limits::TARGET_WAIT, released).await;
    }

    pub async fn hover(&mut self, target: &Element) -> Step<Settled> {
        let (_, Reached { point, .. }) = self.reach(target, Purpose::Look).await?;
        self.watch(&target.frame, Some(target)).await?;
        self.act(&target.frame, &[Input::Move(point)]).await
    }

    pub async fn drag(&mut self, from: &Element, to: &Element) -> Step<Settled> {
        // First, because what is dragged will cover it.
        let (own_end, end) = self.reach(to, Purpose::Look).await?;
        let around = json!({ "ref": to.reference, "point": own_end, "by": OVERSHOOT });
        let has_room =
            to.offset.or(to.point).is_none() && self.call(&to.frame, "surrounds", around).await?;
        let (own_start, start) = self.reach(from, Purpose::Press).await?;
        let before = self.begin();
        if !self.engine().drags() && from.frame == to.frame {
            let args = json!({ "ref": from.reference, "to": to.reference, "from": own_start, "end": own_end });
            let dropped = self.call(&from.frame, "dropByScript", args).await;
            if unless_interrupted(dropped)? != Some(false) {
                return self.react(before, &from.frame).await;
            }
        }
        let carried = self.carry(&start, end.point, to, has_room).await;
        let up = [Input::Up(Button::Left, 1)];
        if carried.is_ok() {
            unless_interrupted(self.input(&up).await)?;
        } else {
            self.release(&up).await;
        }
        unless_interrupted(carried)?;
        let settled = self.react(before, &from.frame).await?;
        match settled.missed {
            true => Err(Fault::failed(
                "Nothing was done: something else came under the pointer. Try again.",
            )),
            false => Ok(settled),
        }
    }

    async fn carry(
        &mut self,
        start: &Reached,
        mut end: Point,
        to: &Element,
        has_room: bool,
    ) -> Step<()> {
        let from = start.point;
        self.input(&[Input::Move(from), Input::Down(Button::Left, 1)])
            .await?;
        if start.scrolled {
            self.input(&[Input::Move(Point {
                y: from.y + 6.0,
                ..from
            })])
            .await?;
            end = self.reach(to, Purpose::Look).await?.1.point;
        }
        if has_room {
            let past = |from: f64, end: f64| end + (end - from).clamp(-OVERSHOOT, OVERSHOOT);
            (end.x, end.y) = (past(from.x, end.x), past(from.y, end.y));
        }
        // The end twice: a drop target hears `dragenter` first and `dragover` only then.
        for step in (1..=DRAG_STEPS).chain([DRAG_STEPS]) {
            let part = f64::from(step) / f64::from(DRAG_STEPS);
            let (x, y) = (
                from.x + (end.x - from.x) * part,
                from.y + (end.y - from.y) * part,
            );
            self.input(&[Input::Move(Point { x, y })]).await?;
        }
        Ok(())
    }

    /// For maps and the like, which listen for the wheel and do not scroll.
    pub async fn wheel(&mut self, target: Option<&Element>, by: Point) -> Step<()> {
        let at = match target {
            Some(target) => self.reach(target, Purpose::Look).await?.1.point,
            None => self.measure(&self.tab(), None).await?.centre(),
        };
        unless_interrupted(self.input(&[Input::Wheel { at, by }]).await).map(drop)
    }

    /// Has the frame note what the next action sets off.
    pub async fn watch(&mut self, frame: &str, target: Option<&Element>) -> Step<()> {
        let args = json!({ "ref": target.map(|target| target.reference) });
        self.call(frame, "watch", args).await
    }

    /// Sends input to a frame that is watching, and waits for what comes of it.
    pub async fn act(&mut self, frame: &str, inputs: &[Input]) -> Step<Settled> {
        let before: Before = self.begin();
        unless_interrupted(self.input_in(frame, inputs).await)?;
        self.react(before, frame).await
    }

    /// Like [`Self::act`], for an operation of the reader's.
    pub async fn act_by_script(
        &mut self,
        frame: &str,
        operation: &str,
        args: Value,
    ) -> Step<Settled> {
        let before = self.begin();
        unless_interrupted(self.call::<()>(frame, operation, args).await)?;
        self.react(before, frame).await
    }
}
