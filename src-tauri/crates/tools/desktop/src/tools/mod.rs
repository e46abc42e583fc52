//! One file a tool, and what they share.

mod app_launch;
mod desktop_fill;
mod desktop_snapshot;
mod hold_key;
mod key;
mod menu;
mod mouse_click;
mod mouse_down;
mod mouse_drag;
mod mouse_move;
mod mouse_position;
mod mouse_up;
mod own_desk;
mod screenshot;
mod scroll;
mod select_text;
mod type_text;
mod wait;
mod window_focus;
mod window_list;

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use deskhand_outline::{On, Target, keys::Modifier};
use deskhand_tool::{Access, CancellationToken, ErrorKind, Plan, Registry, lock, prelude::*};
use serde::{Deserializer, de::DeserializeOwned};

use crate::{
    Broker, Result,
    broker::Seat,
    keys::Key,
    stage::{Next, Stage},
    target::in_window,
};

/// What every tool's file needs.
mod prelude {
    pub use deskhand_outline::{On, Use};
    pub use deskhand_tool::{CancellationToken, prelude::*};

    pub(super) use super::{Step, Text, seconds, target};
    pub(super) use crate::{Result, action::Action, stage::Stage};
}

pub fn register(registry: &mut Registry, broker: Broker) {
    fn add<T: Step>(registry: &mut Registry, broker: &Broker) {
        registry.register(OnStage::<T>(broker.clone(), std::marker::PhantomData));
    }
    add::<screenshot::Screenshot>(registry, &broker);
    add::<desktop_snapshot::DesktopSnapshot>(registry, &broker);
    add::<window_list::WindowList>(registry, &broker);
    add::<window_focus::WindowFocus>(registry, &broker);
    add::<app_launch::AppLaunch>(registry, &broker);
    add::<mouse_click::MouseClick>(registry, &broker);
    add::<mouse_move::MouseMove>(registry, &broker);
    add::<mouse_down::MouseDown>(registry, &broker);
    add::<mouse_up::MouseUp>(registry, &broker);
    add::<mouse_drag::MouseDrag>(registry, &broker);
    add::<mouse_position::MousePosition>(registry, &broker);
    add::<scroll::Scroll>(registry, &broker);
    add::<type_text::Type>(registry, &broker);
    add::<desktop_fill::DesktopFill>(registry, &broker);
    add::<menu::Menu>(registry, &broker);
    add::<select_text::SelectText>(registry, &broker);
    add::<key::PressKeys>(registry, &broker);
    add::<hold_key::HoldKey>(registry, &broker);
    add::<wait::Wait>(registry, &broker);
    registry.register(own_desk::OwnDesk(broker));
}

/// A desktop tool. The type is its plan, and both of its halves may block.
trait Step: Sized + Send + Sync + 'static {
    const NAME: &'static str;
    const ROLE: Role;
    const ICON: Icon;
    const TITLES: &[&str] = &[];
    const READ_ONLY: bool = Self::ROLE.is_read_only();
    const ASKS: bool = true;
    const RETARGETS: bool = false;
    type Args: Arguments + DeserializeOwned + JsonSchema + Send;

    fn plan(args: Self::Args, stage: &Stage) -> Result<(Description, Self)>;

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output>;
}

struct OnStage<T>(Broker, std::marker::PhantomData<T>);

impl<T: Step> Tool for OnStage<T> {
    const NAME: &'static str = T::NAME;
    const GROUP: Group = Group::Desktop;
    const ROLE: Role = T::ROLE;
    const ICON: Icon = T::ICON;
    const TITLES: &[&str] = T::TITLES;
    const READ_ONLY: bool = T::READ_ONLY;
    const ASKS: bool = T::ASKS;
    const RETARGETS: bool = T::RETARGETS;
    type Args = T::Args;
    /// With the desktop that it was made for. An error that tells what a window shows is held
    /// back until looking at that is allowed.
    type Plan = Plan<(Result<T>, Weak<Seat>)>;

    fn unavailable(&self) -> Option<String> {
        self.0.unavailable()
    }

    async fn plan(&self, args: T::Args, cx: &PlanCx) -> Result<Self::Plan> {
        let place = self.0.place(cx.chat()).await?;
        let planned = move |stage: &Stage| {
            let (mut description, step) = match T::plan(args, stage) {
                Ok((description, step)) => (description, Ok(step)),
                Err(error) => match lock(&stage.revealed).take().filter(|_| !stage.is_ahead) {
                    Some(window) => {
                        let looking =
                            Description::new(format!("Read what {} shows", window.app.name));
                        (in_window(looking, &window, Access::Look), Err(error))
                    }
                    None => return Err(with_fate(error, stage)),
                },
            };
            if stage.desk.is_some() {
                description = description.fact("Where", "on the assistant's own desk");
            }
            let work = (step, Arc::downgrade(&stage.seat));
            Ok(Plan { description, work })
        };
        self.0.with(place, cx, Next::Other, planned).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let (plan, stop) = (plan.into_plan(), cx.cancel().clone());
        let ((step, seat), effects) = (plan.work, plan.description.effects.into_iter());
        let apps = effects.filter_map(|effect| match effect {
            Effect::App { name, .. } => Some(name),
            _ => None,
        });
        let apps: Vec<String> = apps.collect();
        let place = cx.unless_stopped(self.0.place(cx.chat())).await??;
        let ran = move |stage: &Stage| {
            if !seat.ptr_eq(&Arc::downgrade(&stage.seat)) {
                return Err(ToolError::retryable(
                    "The chat has moved to another desk, so nothing was done. Call window_list.",
                ));
            }
            let explained = |error| with_news(error, &apps, stage);
            let mut output = match step {
                Ok(step) => step
                    .run(stage, &stop)
                    .map_err(|it| with_fate(explained(it), stage))?,
                Err(miss) => Output::misfit("Did not find the target".into(), explained(miss)),
            };
            if let Some(fate) = stage.fate() {
                output.text = format!("{}\n{}", output.text.trim_end(), fate.words);
                output.failed |=
                    fate.crashed && matches!(T::ROLE, Role::Operates(it) if it != Gesture::Launch);
            }
            if stage.desk.as_ref().is_some_and(|desk| desk.was_visited()) {
                output.text +=
                    "\nThe user took over this desk for a while, and has handed it back.";
            }
            Ok(output)
        };
        self.0.with(place, cx, next_of(cx), ran).await
    }
}

/// What the model has not heard of, such as a dialog that came late, is often why a call failed.
fn with_news(mut error: ToolError, approved: &[String], stage: &Stage) -> ToolError {
    use ErrorKind::{Failed, InvalidInput, NotFound};
    if matches!(error.kind, Failed | InvalidInput | NotFound)
        && let Some((lines, ..)) = stage.news(approved).filter(|(lines, ..)| !lines.is_empty())
    {
        error.message += &format!("\nSince the last result:\n{}", lines.join("\n"));
    }
    error
}

fn with_fate(mut error: ToolError, stage: &Stage) -> ToolError {
    if let Some(fate) = (!stage.is_ahead).then(|| stage.fate()).flatten() {
        error.message = format!("{} {}", fate.words, error.message);
    }
    error
}

fn next_of(cx: &RunCx) -> Next {
    use Gesture::{Click, Drag, Fill, Press, Scroll, Type};
    let Some((next, _)) = cx.next_call() else {
        return Next::Nothing;
    };
    let reports = matches!(
        next.info.role,
        Role::Operates(Click | Drag | Fill | Press | Scroll | Type)
    );
    match reports && next.is_in(Group::Desktop) && cx.parent().is_none() {
        true => Next::Report,
        false => Next::Other,
    }
}

/// The keys that are down during a click or a drag.
struct Held(Vec<Modifier>);

impl Held {
    fn keys(&self) -> Vec<Key> {
        let all = [Key::Control_L, Key::Shift_L, Key::Alt_L, Key::Super_L];
        let held = all.into_iter().enumerate();
        let held = held.filter(|(at, _)| self.0.iter().any(|it| *it as usize == *at));
        held.map(|(_, key)| key).collect()
    }

    /// The desktop takes Super for itself, as it does in a chord.
    fn describe(
        &self,
        mut description: Description,
        window: &crate::backend::Window,
        stage: &Stage,
    ) -> Description {
        description.summary += &self.to_string();
        match self.0.contains(&Modifier::Meta)
            && !cfg!(target_os = "macos")
            && !window.runs_commands()
        {
            true => stage.as_command(description, window, "super", false),
            false => description,
        }
    }
}

impl std::fmt::Display for Held {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<&str> = self.0.iter().map(|it| it.name()).collect();
        names
            .first()
            .map_or(Ok(()), |_| write!(f, " with {} held", names.join(" and ")))
    }
}

// Models give an id, a ref or a field's value as a number as readily as in quotes.
#[derive(JsonSchema)]
#[schemars(transparent)]
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            plain @ (Value::Number(_) | Value::Bool(_)) => Ok(Self(plain.to_string())),
            _ => Err(serde::de::Error::custom("expected a string")),
        }
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

fn target(
    reference: Option<&str>,
    on: Option<&On>,
    point: (Option<f64>, Option<f64>),
) -> Result<Target> {
    let target = Target::new(reference, None, point).and_then(|it| it.or_named(on));
    target.map_err(ToolError::invalid)
}

fn seconds(given: f64, most: Duration) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(given)
        .ok()
        .filter(|duration| *duration <= most);
    duration.ok_or_else(|| {
        ToolError::invalid(format!(
            "`duration` is in seconds, from 0 to {}.",
            most.as_secs()
        ))
    })
}
