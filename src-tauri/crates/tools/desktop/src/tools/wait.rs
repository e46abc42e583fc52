use std::{
    thread,
    time::{Duration, Instant},
};

use deskhand_tool::{Access, shortened};

use super::prelude::*;
use crate::{app::App, limits, reading::Pixels, target::titled};

/// Waits for some seconds, or until text shows in an app's windows or their titles.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(duration = Setting, text = Plain, window = Plain)]
pub struct Args {
    /// With `text`, the longest wait: 30 by default.
    duration: Option<f64>,
    text: Option<Text>,
    /// By default the focused one.
    window: Option<Text>,
}

pub struct Wait {
    duration: Duration,
    until: Option<(String, App)>,
}

impl Step for Wait {
    const NAME: &'static str = "wait";
    const ROLE: Role = Role::Operates(Gesture::Wait);
    const TITLES: &[&str] = &["Wait for “{text}”", "Wait {duration} seconds", "Wait"];
    const ICON: Icon = Icon::Wrench;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let Some(text) = args.text.filter(|text| !text.trim().is_empty()) else {
            let given = args.duration.ok_or_else(|| {
                ToolError::invalid("Give a `duration` in seconds, or a `text` to wait for.")
            })?;
            let duration = seconds(given, limits::LONGEST_DESKTOP_WAIT)?;
            return Ok((
                Description::new(format!("Wait {given} s")),
                Self {
                    duration,
                    until: None,
                },
            ));
        };
        let duration = seconds(args.duration.unwrap_or(30.0), limits::LONGEST_DESKTOP_WAIT)?;
        let app = args
            .window
            .map_or_else(|| stage.front_window(), |name| stage.window_named(&name))?
            .app;
        let description =
            Description::new(format!("Watch {} for “{}”", app.name, shortened(&text, 60)));
        let description = description.effect(Effect::App {
            name: app.name.clone(),
            access: Access::Look,
        });
        Ok((
            description,
            Self {
                duration,
                until: Some((text.0, app)),
            },
        ))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let (started, given) = (Instant::now(), self.duration.as_secs_f64());
        loop {
            let over = started.elapsed() >= self.duration;
            match &self.until {
                _ if stop.is_cancelled() => return Err(ToolError::stopped()),
                None if over => {
                    let output =
                        Output::new(format!("Waited {given} s"), format!("Waited {given} s."));
                    return Ok(with_news(output, stage));
                }
                None => {}
                Some((text, app)) => match look_for(stage, text, app)? {
                    Some(found) => {
                        let data = json!({ "seconds": started.elapsed().as_secs_f64() });
                        let summary = format!("Saw “{}” in {}", shortened(text, 60), app.name);
                        return Ok(with_news(Output::new(summary, found).data(data), stage));
                    }
                    None if over => {
                        let text = shortened(text, 60);
                        return Err(ToolError::timed_out(format!(
                            "“{text}” did not show in {} within {given} s. Call desktop_snapshot to see what does.",
                            app.name
                        )));
                    }
                    None => {}
                },
            }
            thread::sleep(Duration::from_millis(if self.until.is_some() {
                150
            } else {
                10
            }));
        }
    }
}

fn with_news(mut output: Output, stage: &Stage) -> Output {
    if let Some((lines, front, now)) = stage.news(&[]) {
        lines
            .iter()
            .for_each(|line| output.text += &format!("\n{line}"));
        stage.show_if(now.treeless.contains(&front.id), &mut output, &front);
        output.private = true;
    }
    output
}

fn look_for(stage: &Stage, text: &str, app: &App) -> Result<Option<String>> {
    let open = stage.screen().windows()?;
    for window in open
        .iter()
        .filter(|window| window.visible && window.is_ordinary() && window.app.is_same(app))
    {
        let mut found = format!("It shows in window {}, {}.", window.id, titled(window));
        if !window.title.to_lowercase().contains(&text.to_lowercase()) {
            // An app that is busy is what waiting is for.
            let outline = stage
                .read(window, &open, Pixels::IfNoTree)
                .unwrap_or_default()
                .outline;
            let lines = outline.find(text);
            if lines.is_empty() {
                continue;
            }
            lines
                .iter()
                .take(5)
                .for_each(|line| found += &format!("\n{}", outline.lines[*line].node));
        }
        stage.note_focus(&open);
        return Ok(Some(found));
    }
    Ok(None)
}
