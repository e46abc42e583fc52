use std::{
    io, thread,
    time::{Duration, Instant},
};

use deskhand_process::{Command, ExitStatus};
use deskhand_tool::{Access, CommandLine, Rights};

use super::prelude::*;
use crate::{
    app::App,
    backend::Window,
    broker::Drive,
    launch::{self, Launch},
    limits,
    reading::Pixels,
    stage::looking_at,
    target::titled,
};

/// How long after its program has ended a window may still come, from an instance that was running.
const HAND_OVER: Duration = Duration::from_secs(5);

/// Starts an app, waits for its window, and gives the outline.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(name = Plain, args = CommandWord)]
pub struct Args {
    /// As the app menu or the command line names it.
    name: String,
    /// Usually files to open.
    #[serde(default)]
    args: Vec<String>,
}

pub struct AppLaunch(Launch);

impl Step for AppLaunch {
    const NAME: &'static str = "app_launch";
    const ROLE: Role = Role::Operates(Gesture::Launch);
    const ICON: Icon = Icon::Window;
    const TITLES: &[&str] = &["Start {name} {args}", "Start {name}"];
    const RETARGETS: bool = true;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let file = |arg: &String| {
            stage
                .places
                .resolve(arg)
                .ok()
                .filter(|path| !arg.starts_with('-') && path.exists())
        };
        let files: Option<Vec<_>> = args.args.iter().map(file).collect();
        let given = files.as_ref().map_or(args.args.clone(), |files| {
            files
                .iter()
                .map(|path| path.to_string_lossy().into())
                .collect()
        });
        let launch = launch::find(&stage.seat.address, &args.name, &given)?;
        let app = App::new(0, &launch.app, "");
        if app.own {
            return Err(ToolError::denied(
                "Deskhand does not start or operate itself.",
            ));
        }
        let mut description =
            Description::new(format!("Start {}", launch.app)).path("Program", &launch.program);
        description = description.effect(Effect::App {
            name: launch.app.clone(),
            access: Access::Act,
        });
        if !launch.args.is_empty() {
            description = description.text("Arguments, one a line", launch.args.join("\n"));
        }
        // An app's rule covers opening files in it. Any other argument can make it do anything.
        match files.filter(|_| launch.listed && !app.is_known_to_run_commands()) {
            Some(files) => description
                .effects
                .extend(files.into_iter().map(Effect::Read)),
            None => {
                let name = launch
                    .program
                    .file_name()
                    .map(|name| name.to_string_lossy().into_owned());
                let name = name.filter(|name| {
                    deskhand_process::find_program(name).is_ok_and(|found| found == launch.program)
                });
                let line = CommandLine::Program {
                    path: launch.program.clone(),
                    name,
                    args: launch.args.clone(),
                };
                description.effects.push(Effect::Run {
                    line,
                    rights: Rights::Full,
                });
            }
        }
        Ok((description, Self(launch)))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        let Launch {
            app, program, args, ..
        } = self.0;
        // Its window will take the focus, so it waits for the user as input does.
        Drive::await_turn(stage, stop)?;
        let before = stage.screen().windows()?;
        let command = Command::new(program)
            .args(args)
            .current_dir(&stage.places.workspace)
            .envs(&stage.seat.address.variables);
        let command = command
            .env("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1")
            .env("ACCESSIBILITY_ENABLED", "1");
        let failed = |error: deskhand_process::Error| ToolError::failed(error.to_string());
        let (window, advice) = match &stage.desk {
            None => {
                let mut process = command.detach().map_err(failed)?;
                let (id, status) = (process.id(), || process.try_wait());
                let window = await_window(stage, &app, id, status, &before, stop);
                stage.watch_for_the_end(id, move || process.try_wait());
                (window, "Call window_list.")
            }
            Some(desk) => {
                let starting = tokio::runtime::Handle::current().block_on(command.spawn());
                let mut process = starting.map_err(failed)?;
                let (id, status) = (process.id(), || process.try_wait());
                let window = await_window(stage, &app, id, status, &before, stop);
                desk.keep(process);
                (
                    window,
                    "If the user has it open, it may have put the window on their desktop: ask them to close it there.",
                )
            }
        };
        let Some(window) = window? else {
            let text = format!("{app} was started, but no new window has come. {advice}");
            return Ok(Output::new(format!("Started {app}; no window came"), text)
                .data(json!({ "app": app, "window": null })));
        };
        // It is listed before it has the focus, and the switcher's keys could then land in it.
        let has_focus = |now: &Window| now.focused && now.app.is_same(&window.app);
        let look = || stage.screen().windows().ok()?.into_iter().find(has_focus);
        let came_in_front =
            !stage.screen().knows_places() && crate::poll(Duration::from_secs(3), look).is_some();
        if !came_in_front && let Ok(mut drive) = Drive::start(stage, stop) {
            let _ = drive.focus(&window);
            drive.catch_up();
        }
        // An app goes on building its window for a while after it shows.
        let (mut rests, mut last) = (0, Vec::new());
        crate::poll(limits::APP_SILENCE, || {
            let mut own = stage.screen().windows().unwrap_or_default();
            own.retain(|it| it.app.is_same(&window.app));
            let is_still = own == last && !crate::process::is_busy(window.app.pid);
            (rests, last) = (if is_still { rests + 1 } else { 0 }, own);
            (rests > 15 || stop.is_cancelled()).then_some(())
        });
        let open = stage.screen().windows()?;
        stage.note_focus(&open);
        // What showed first may have been its splash screen.
        let own = open
            .iter()
            .filter(|it| it.is_ordinary() && it.app.is_same(&window.app));
        let window = own
            .min_by_key(|it| (it.id != window.id, !it.focused))
            .cloned()
            .unwrap_or(window);
        let mut output = Output::new(format!("Started {app}"), "")
            .data(json!({ "app": window.app.name, "window": window.id }));
        if window.app.name != app && !stage.permissions.allows(&[looking_at(&window)]) {
            output.text = format!(
                "Opened window {}, of {}. Call desktop_snapshot to see it.",
                window.id, window.app.name
            );
            return Ok(output);
        }
        // An app's tree comes a moment after its window.
        let read = || stage.read(&window, &open, Pixels::AsBefore).ok();
        let reading = crate::poll(Duration::from_secs(1), || {
            read().filter(|it| !it.controls.is_empty())
        });
        let reading =
            stage.with_its_page(reading.or_else(read).unwrap_or_default(), &window, &open);
        stage.note_told(&window.app, &open, &reading);
        // Its title and its size may have come later still.
        let (window, open) = (
            stage.window_now(&window).unwrap_or(window),
            stage.screen().windows()?,
        );
        output.text = format!("Opened window {}, {}.\n", window.id, titled(&window));
        if reading.treeless.contains(&window.id) {
            output.text += "It offers no outline, so work it by keys and coordinates. ";
        }
        if !reading.controls.is_empty() {
            output.text += &reading
                .outline
                .page(0, stage.room / 3)
                .with_note("desktop_snapshot");
        }
        let is_shown = reading.is_blind_in(window.id) && stage.show(&mut output, &window, &open);
        if reading.controls.is_empty() && !is_shown {
            output.text += "Call desktop_snapshot or screenshot to see it.";
        }
        Ok(output)
    }
}

fn await_window(
    stage: &Stage,
    app: &str,
    process: u32,
    mut status: impl FnMut() -> io::Result<Option<ExitStatus>>,
    before: &[Window],
    stop: &CancellationToken,
) -> Result<Option<Window>> {
    let (mut deadline, mut ended) = (Instant::now() + limits::APP_START, false);
    while Instant::now() < deadline {
        if stop.is_cancelled() {
            return Err(ToolError::stopped());
        }
        let is_new = |window: &Window| {
            !before
                .iter()
                .any(|old| old.id == window.id && old.title == window.title)
        };
        // A launched program leads a session, and what it starts stays in that.
        let descends = |pid| crate::process::session(pid).unwrap_or(pid) == process;
        let is_its = |window: &Window| {
            window.app.name == app || window.app.class == app || descends(window.app.pid)
        };
        let unseen = |window: &Window| ended && !before.iter().any(|old| old.id == window.id);
        let mut windows = stage
            .screen()
            .windows()?
            .into_iter()
            .filter(|window| window.visible && window.is_ordinary() && !window.app.own);
        if let Some(window) =
            windows.find(|window| (is_new(window) && is_its(window)) || unseen(window))
        {
            return Ok(Some(window));
        }
        match status() {
            // Explorer ends with 1 even when it has started the app.
            Ok(Some(status)) if !status.success() && !cfg!(windows) => {
                return Err(ToolError::failed(format!(
                    "{app} ended at once ({status}). Check its arguments."
                )));
            }
            Ok(Some(_)) if !ended => (deadline, ended) = (Instant::now() + HAND_OVER, true),
            _ => {}
        }
        thread::sleep(Duration::from_millis(50));
    }
    Ok(None)
}
