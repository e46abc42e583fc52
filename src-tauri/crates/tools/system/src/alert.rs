use std::sync::Arc;

use async_trait::async_trait;
use deskhand_tool::{prelude::*, shortened, visible};

use crate::{Result, heading, limits, message, notify, on_thread};

/// The words on the approval dialog's buttons.
const RESERVED: [&str; 5] = [
    "allowonce",
    "allowforthischat",
    "allowforthisroutine",
    "allowfromnowon",
    "alwaysallow",
];

/// Plain text, with nothing hidden in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Alert {
    pub title: String,
    /// It may have several lines.
    pub message: String,
    /// From one to four.
    pub buttons: Vec<String>,
}

impl Alert {
    /// Shown with every alert, so that none can pass for an approval.
    pub const CAPTION: &str = "A message from the assistant. Your answer grants no permission.";
}

/// How a front end shows an alert.
#[async_trait]
pub trait Alerts: Send + Sync {
    /// The index of the button, or nothing if it was dismissed. Dropping the future withdraws it.
    async fn show(&self, alert: &Alert) -> Result<Option<usize>>;
}

/// For a front end with neither a window nor a terminal: a notification with buttons.
pub struct ByNotification;

#[async_trait]
impl Alerts for ByNotification {
    async fn show(&self, alert: &Alert) -> Result<Option<usize>> {
        let nowhere = || {
            ToolError::unavailable(
                "There is no window, terminal or notification service to show an alert in. Put the question in your answer.",
            )
        };
        if notify::unavailable().is_some() {
            return Err(nowhere());
        }
        let Alert {
            title,
            message,
            buttons,
        } = alert.clone();
        let plan = notify::Plan {
            title,
            message: format!("{message}\n\n{}", Alert::CAPTION),
            ..Default::default()
        };
        on_thread(notify::SERVICE, limits::DIALOG_TIMEOUT, move || {
            let mut notification = plan.notification().map_err(|_| nowhere())?;
            for (index, label) in buttons.iter().enumerate() {
                notification.action(&index.to_string(), label);
            }
            let mut pressed = None;
            notification
                .timeout(60_000)
                .show()
                .map_err(notify::refused)?
                .wait_for_action(|action| pressed = action.parse().ok());
            Ok(pressed)
        })
        .await
    }
}

pub struct ShowAlert(pub Arc<dyn Alerts>);

/// Shows a message with buttons, and gives the one pressed. It grants no permission.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(message = Content, title = Plain, buttons = Plain)]
pub struct Args {
    message: String,
    title: Option<String>,
    /// Up to four; by default OK.
    #[serde(default)]
    buttons: Vec<String>,
}

impl Describe for Alert {
    fn describe(&self) -> Description {
        Description::new(format!("Show an alert: {}", shortened(&self.message, 80)))
    }
}

impl Tool for ShowAlert {
    const NAME: &'static str = "alert";
    const GROUP: Group = Group::System;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Bell;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Alert;

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Alert> {
        if args.buttons.len() > 4 {
            return Err(ToolError::invalid("An alert has at most four buttons."));
        }
        let mut buttons: Vec<String> = args
            .buttons
            .iter()
            .map(|label| button(label))
            .collect::<Result<_>>()?;
        if buttons.is_empty() {
            buttons.push("OK".into());
        }
        Ok(Alert {
            title: visible(&heading("title", args.title)?.unwrap_or_else(|| "Message".into())),
            message: message("message", &args.message)?
                .lines()
                .map(visible)
                .collect::<Vec<_>>()
                .join("\n"),
            buttons,
        })
    }

    async fn run(&self, alert: Approved<Alert>, cx: &RunCx) -> Result<Output> {
        let shown = tokio::time::timeout(limits::DIALOG_TIMEOUT, self.0.show(&alert));
        let pressed = cx.unless_stopped(shown).await?.unwrap_or(Ok(None))?;
        let button = pressed.and_then(|index| alert.buttons.get(index));
        let output = match button {
            Some(label) => Output::new(
                format!("Showed an alert: “{label}”"),
                format!("The user pressed “{label}”."),
            ),
            None => Output::new(
                "Showed an alert: dismissed",
                "The alert was dismissed without a button being pressed.",
            ),
        };
        Ok(output.data(json!({ "button": button, "dismissed": button.is_none() })))
    }
}

fn button(label: &str) -> Result<String> {
    let label = shortened(&message("buttons", label)?, 40);
    let letters: String = label
        .to_lowercase()
        .chars()
        .filter(|c| c.is_alphabetic())
        .collect();
    if RESERVED.contains(&letters.as_str()) {
        return Err(ToolError::invalid(format!(
            "“{label}” belongs to the approval dialog. An alert grants nothing: just make the call, or use request_access."
        )));
    }
    Ok(visible(&label))
}
