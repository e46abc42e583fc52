use std::{
    sync::mpsc,
    time::{Duration, Instant},
};

use deskhand_tool::{CancellationToken, counted, prelude::*, shortened};
use tts::{Tts, Voice};

use crate::{Result, is_set, limits, message, on_thread};

const SERVICE: &str = "the speech service";
const INSTALL: &str = "Install speech-dispatcher and speech-dispatcher-espeak-ng.";
/// Words a minute.
const SLOWEST: f32 = 80.0;
const USUAL: f32 = 175.0;
const FASTEST: f32 = 450.0;

pub struct Speak;

/// Says something aloud, and returns when it has been said.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(message = Content, voice = Plain)]
pub struct Args {
    message: String,
    /// A voice's name, or a language such as `fr`.
    voice: Option<String>,
    /// Words a minute, 80 to 450.
    rate: Option<f32>,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new(format!("Say: {}", shortened(&self.message, 80)))
    }
}

impl Tool for Speak {
    const NAME: &'static str = "speak";
    const GROUP: Group = Group::System;
    const ROLE: Role = Role::Acts;
    const TITLES: &[&str] = &["Say “{message}” aloud"];
    const ICON: Icon = Icon::Speaker;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Args;

    fn unavailable(&self) -> Option<String> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let installed =
            || deskhand_process::find_in("speech-dispatcher", &path, "/".as_ref()).is_ok();
        (cfg!(target_os = "linux") && !is_set("SPEECHD_ADDRESS") && !installed())
            .then(|| format!("There is no speech service. {INSTALL}"))
    }

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args> {
        if args
            .rate
            .is_some_and(|rate| !(SLOWEST..=FASTEST).contains(&rate))
        {
            return Err(ToolError::invalid(format!(
                "`rate` is in words a minute, from {SLOWEST} to {FASTEST}."
            )));
        }
        Ok(Args {
            message: message("message", &args.message)?,
            ..args
        })
    }

    async fn run(&self, plan: Approved<Args>, cx: &RunCx) -> Result<Output> {
        let (plan, stop) = (plan.into_plan(), cx.cancel().clone());
        let (summary, words) = (
            format!("Said: {}", shortened(&plan.message, 80)),
            plan.message.split_whitespace().count(),
        );
        let voice = say(plan, stop).await?;
        Ok(
            Output::new(summary, format!("Said {} aloud.", counted(words, "word")))
                .data(json!({ "words": words, "voice": voice })),
        )
    }
}

/// For the user's own button, so of any length. Returns when it has been said or stopped.
pub async fn read_aloud(text: &str, stop: CancellationToken) -> Result<()> {
    if let Some(why) = Speak.unavailable() {
        return Err(ToolError::unavailable(why));
    }
    let args = Args {
        message: text.replace(|it: char| it.is_control() && it != '\n', " "),
        voice: None,
        rate: None,
    };
    match say(args, stop.clone()).await {
        Err(error) if !stop.is_cancelled() => Err(error),
        _ => Ok(()),
    }
}

async fn say(plan: Args, stop: CancellationToken) -> Result<Option<String>> {
    // Half a second a character is slower than any voice, even spelling out digits.
    let longest =
        3 * limits::APP_SILENCE + Duration::from_millis(500) * plan.message.chars().count() as u32;
    on_thread(SERVICE, longest + limits::APP_START, move || {
        speak(plan, &stop, longest)
    })
    .await
}

fn speak(plan: Args, stop: &CancellationToken, longest: Duration) -> Result<Option<String>> {
    start_service();
    let failed = |error: tts::Error| {
        let remedy = if cfg!(target_os = "linux") {
            INSTALL
        } else {
            "Check the system's speech settings."
        };
        ToolError::unavailable(format!(
            "The speech service cannot be used ({error}). {remedy}"
        ))
    };
    let mut tts = Tts::default().map_err(failed)?;
    let voice = plan
        .voice
        .as_ref()
        .map(|name| choose(tts.voices().map_err(failed)?, name))
        .transpose()?;
    if let Some(voice) = &voice {
        tts.set_voice(voice).map_err(failed)?;
    }
    if let Some(rate) = plan.rate {
        tts.set_rate(engine_rate(&tts, rate)).map_err(failed)?;
    }
    let (ended, end) = mpsc::channel();
    let cut_short = ended.clone();
    tts.on_utterance_end(Some(Box::new(move |_| ended.send(true).unwrap_or(()))))
        .map_err(failed)?;
    tts.on_utterance_stop(Some(Box::new(move |_| cut_short.send(false).unwrap_or(()))))
        .map_err(failed)?;
    tts.speak(&plan.message, false).map_err(failed)?;

    let deadline = Instant::now() + longest;
    while !stop.is_cancelled() && Instant::now() < deadline {
        match end.recv_timeout(Duration::from_millis(20)) {
            Ok(true) => return Ok(voice.map(|voice| voice.name())),
            Ok(false) => {
                return Err(ToolError::failed(
                    "The speech service broke off. Check that the sound works.",
                ));
            }
            // macOS tells of the end through a run loop, which the command line does not have.
            Err(_)
                if cfg!(target_os = "macos")
                    && deadline - Instant::now() < longest - Duration::from_secs(1)
                    && tts.is_speaking().is_ok_and(|speaking| !speaking) =>
            {
                return Ok(voice.map(|voice| voice.name()));
            }
            Err(_) => {}
        }
    }
    let _ = tts.stop();
    if end.recv_timeout(Duration::from_secs(1)).is_err() {
        // The library aborts the process if word of the end comes after it has been dropped.
        std::mem::forget(tts);
    }
    Err(if stop.is_cancelled() {
        ToolError::stopped()
    } else {
        ToolError::timed_out("The speech never ended. Check that the sound works.")
    })
}

/// Left to itself, the library would start the service with this process's keys in its environment.
fn start_service() {
    if cfg!(target_os = "linux")
        && !is_set("SPEECHD_ADDRESS")
        && let Ok(mut starter) = deskhand_process::Command::new("speech-dispatcher")
            .arg("--spawn")
            .current_dir("/")
            .detach()
    {
        let deadline = Instant::now() + limits::APP_SILENCE;
        while starter.try_wait().is_ok_and(|status| status.is_none()) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn choose(voices: Vec<Voice>, name: &str) -> Result<Voice> {
    let wanted = name.trim().to_lowercase().replace('_', "-");
    let rank = |voice: &Voice| {
        let (name, language) = (
            voice.name().to_lowercase().replace('_', "-"),
            voice.language().as_str().to_lowercase(),
        );
        let ways = [
            name == wanted,
            language == wanted,
            language.starts_with(&format!("{wanted}-")),
            name.contains(&wanted),
        ];
        // The shortest name is the plain voice, where each comes in a hundred variants.
        Some((ways.iter().position(|fits| *fits)?, name.len()))
    };
    let best = voices
        .iter()
        .filter_map(|voice| Some((rank(voice)?, voice)))
        .min_by_key(|(rank, _)| *rank);
    best.map(|(_, voice)| voice.clone()).ok_or_else(|| {
        let mut languages: Vec<String> = voices
            .iter()
            .map(|voice| voice.language().primary_language().to_owned())
            .collect();
        languages.sort();
        languages.dedup();
        ToolError::not_found(format!(
            "There is no voice “{}”. Leave `voice` out, or give one of these languages: {}.",
            shortened(name, 60),
            languages.join(" ")
        ))
    })
}

/// speech-dispatcher counts from −100 to 100; the other systems multiply the usual speed.
fn engine_rate(tts: &Tts, words: f32) -> f32 {
    let rate = match cfg!(target_os = "linux") {
        true if words < USUAL => 100.0 * (words - USUAL) / (USUAL - SLOWEST),
        true => 100.0 * (words - USUAL) / (FASTEST - USUAL),
        false => tts.normal_rate() * words / USUAL,
    };
    rate.max(tts.min_rate()).min(tts.max_rate())
}
