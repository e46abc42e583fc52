use deskhand_tool::{prelude::*, shortened};
use notify_rust::Notification;

use crate::{Result, heading, is_set, limits, message, on_thread};

pub const SERVICE: &str = "the notification service";

pub struct Notify;

/// Shows a desktop notification.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(message = Content, title = Plain, subtitle = Plain, sound = Plain)]
pub struct Args {
    message: String,
    title: Option<String>,
    subtitle: Option<String>,
    /// `default`, or the name of a system sound.
    #[schemars(with = "Option<String>")]
    sound: Option<Sound>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`default`, or the name of a system sound")]
enum Sound {
    Wanted(bool),
    Named(String),
}

#[derive(Default)]
pub struct Plan {
    pub title: String,
    pub subtitle: Option<String>,
    pub message: String,
    pub sound: Option<String>,
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        Description::new(format!("Notify: {}", shortened(&self.message, 80)))
    }
}

impl Tool for Notify {
    const NAME: &'static str = "notify";
    const GROUP: Group = Group::System;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Bell;
    const TITLES: &[&str] = &["Notify you: {message}"];
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Plan;

    fn unavailable(&self) -> Option<String> {
        unavailable()
    }

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Plan> {
        let usual = if cfg!(target_os = "linux") {
            "message-new-instant"
        } else {
            "Default"
        };
        let sound = match args.sound {
            None | Some(Sound::Wanted(false)) => None,
            Some(Sound::Wanted(true)) => Some(usual.into()),
            Some(Sound::Named(name)) if name.eq_ignore_ascii_case("default") => Some(usual.into()),
            Some(Sound::Named(name)) => heading("sound", Some(name))?,
        };
        Ok(Plan {
            title: heading("title", args.title)?.unwrap_or_else(|| "Deskhand".into()),
            subtitle: heading("subtitle", args.subtitle)?,
            message: message("message", &args.message)?,
            sound,
        })
    }

    async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output> {
        let summary = format!("Notified: {}", shortened(&plan.message, 80));
        cx.unless_stopped(show(plan.into_plan())).await??;
        Ok(
            Output::new(summary, "The notification service has accepted it.")
                .data(json!({ "accepted": true })),
        )
    }
}

/// A notification of Deskhand's own. It is plain text, like the model's.
pub async fn notify(title: &str, text: &str) -> Result<()> {
    show(own(title, text)?).await
}

/// As [`notify`], and calls `clicked` if the user clicks it, on a desktop that tells.
pub async fn notify_with_click(
    title: &str,
    text: &str,
    clicked: impl FnOnce() + Send + 'static,
) -> Result<()> {
    let plan = own(title, text)?;
    on_thread(SERVICE, limits::APP_SILENCE, move || {
        let mut notification = plan.notification()?;
        let shown = notification
            .action("default", "Open")
            .show()
            .map_err(refused)?;
        #[cfg(target_os = "linux")]
        let _ = std::thread::Builder::new().spawn(move || {
            shown.wait_for_action(|action| {
                if action == "default" {
                    clicked();
                }
            });
        });
        #[cfg(not(target_os = "linux"))]
        drop((shown, clicked));
        Ok(())
    })
    .await
}

fn own(title: &str, text: &str) -> Result<Plan> {
    if let Some(why) = unavailable() {
        return Err(ToolError::unavailable(why));
    }
    Ok(Plan {
        title: title.into(),
        message: message("message", &shortened(text, 500))?,
        ..Plan::default()
    })
}

async fn show(plan: Plan) -> Result<()> {
    on_thread(SERVICE, limits::APP_SILENCE, move || {
        plan.notification()?.show().map(drop).map_err(refused)
    })
    .await
}

pub fn unavailable() -> Option<String> {
    let usual_bus = || {
        std::env::var_os("XDG_RUNTIME_DIR")
            .is_some_and(|folder| std::path::Path::new(&folder).join("bus").exists())
    };
    (cfg!(target_os = "linux") && !is_set("DBUS_SESSION_BUS_ADDRESS") && !usual_bus())
        .then(|| "There is no desktop bus to send a notification on. Start Deskhand in a graphical session.".into())
}

pub fn refused(error: notify_rust::error::Error) -> ToolError {
    let remedy = if cfg!(target_os = "linux") {
        "Install and start one, such as dunst"
    } else {
        "Allow Deskhand's notifications in the system's settings"
    };
    ToolError::unavailable(format!(
        "No notification service took it ({error}). {remedy}."
    ))
}

impl Plan {
    pub fn notification(&self) -> Result<Notification> {
        let mut notification = Notification::new();
        notification
            .appname("Deskhand")
            .summary(&self.title)
            .body(&self.body()?);
        #[cfg(not(target_os = "linux"))]
        self.subtitle
            .as_ref()
            .map(|subtitle| notification.subtitle(subtitle));
        self.sound
            .as_ref()
            .map(|sound| notification.sound_name(sound));
        Ok(notification)
    }

    /// Linux has no subtitles, and most of its services read the body as markup.
    #[cfg(target_os = "linux")]
    fn body(&self) -> Result<String> {
        let body = self
            .subtitle
            .as_ref()
            .map_or(self.message.clone(), |subtitle| {
                format!("{subtitle}\n{}", self.message)
            });
        let reads_markup = notify_rust::get_capabilities()
            .map_err(refused)?
            .iter()
            .any(|able| able.starts_with("body-"));
        Ok(if reads_markup {
            body.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;")
        } else {
            body
        })
    }

    #[cfg(not(target_os = "linux"))]
    fn body(&self) -> Result<String> {
        Ok(self.message.clone())
    }
}
