use std::{
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::Read,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use deskhand_tool::{Access, Picture, counted, prelude::*, size};

use super::{Content, SERVICE, content, failure, open};
use crate::{Result, limits, on_thread};

pub struct ClipboardWrite;

/// Puts text or a picture on the clipboard. Empty text clears it.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(text = Content, image = Path)]
pub struct Args {
    text: Option<String>,
    /// The path of a PNG, JPEG, GIF or WebP file.
    image: Option<String>,
}

pub struct Plan {
    content: Content,
    description: Description,
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        self.description
            .clone()
            .effect(Effect::Clipboard(Access::Act))
    }
}

impl Tool for ClipboardWrite {
    const NAME: &'static str = "clipboard_write";
    const GROUP: Group = Group::System;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Clipboard;
    const TITLES: &[&str] = &["Copy {text}", "Copy a picture"];
    type Args = Args;
    type Plan = Plan;

    fn unavailable(&self) -> Option<String> {
        super::unavailable()
    }

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Plan> {
        match (args.text, args.image) {
            (Some(text), None) if text.is_empty() => Ok(Plan {
                content: Content::Nothing,
                description: Description::new("Clear the clipboard"),
            }),
            (Some(text), None) if text.len() > limits::CLIPBOARD_BYTES => Err(too_large()),
            (Some(text), None) => {
                let summary = format!(
                    "Copy {} to the clipboard",
                    counted(text.chars().count(), "character")
                );
                Ok(Plan {
                    description: Description::new(summary).text("Text", &text),
                    content: Content::Text(text),
                })
            }
            (None, Some(path)) => {
                let path = cx.places().resolve(&path)?;
                on_thread("the disk", limits::APP_START, || of_picture(path)).await
            }
            _ => Err(ToolError::invalid(
                "Give either `text` or `image`. Empty text clears the clipboard.",
            )),
        }
    }

    async fn run(&self, plan: Approved<Plan>, _: &RunCx) -> Result<Output> {
        let wanted = plan.into_plan().content;
        let did = match &wanted {
            Content::Nothing => "Cleared the clipboard".into(),
            Content::Text(text) => format!(
                "Copied {} to the clipboard",
                counted(text.chars().count(), "character")
            ),
            Content::Image(image) => format!(
                "Copied a picture, {}×{}, to the clipboard",
                image.width(),
                image.height()
            ),
        };
        on_thread(SERVICE, limits::APP_START, move || write(&wanted)).await?;
        Ok(
            Output::new(&did, format!("{did}, and read it back."))
                .data(json!({ "verified": true })),
        )
    }
}

fn of_picture(path: PathBuf) -> Result<Plan> {
    let unreadable = |error| ToolError::io("read", &path, &error);
    if !fs::metadata(&path).map_err(unreadable)?.is_file() {
        return Err(ToolError::invalid(format!(
            "{} is not a file. Name a picture.",
            path.display()
        )));
    }
    let mut bytes = Vec::new();
    let most = limits::CLIPBOARD_BYTES as u64;
    File::open(&path)
        .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    if bytes.len() as u64 > most {
        return Err(too_large());
    }
    let (image, _) = Picture::upright(&bytes).map_err(|_| {
        ToolError::invalid(format!(
            "{} is damaged, or not a PNG, JPEG, GIF or WebP picture.",
            path.display()
        ))
    })?;
    let mut hash = DefaultHasher::new();
    bytes.hash(&mut hash);
    let mut description = Description::new("Copy a picture to the clipboard")
        .path("File", &path)
        .witness(hash.finish())
        .effect(Effect::Read(path));
    description.illustration.0 = Picture::from_pixels(image.thumbnail(480, 150)).ok();
    Ok(Plan {
        content: Content::Image(image.into_rgba8()),
        description,
    })
}

/// Returns once the clipboard gives the content back.
fn write(wanted: &Content) -> Result<()> {
    let mut clipboard = open()?;
    // Cleared first, or reading back could find an earlier copy and say nothing of this one.
    clipboard.clear().map_err(failure)?;
    #[cfg(target_os = "linux")]
    let _holder = (*wanted != Content::Nothing)
        .then(|| super::holder::start(wanted))
        .transpose()?;
    #[cfg(not(target_os = "linux"))]
    if *wanted != Content::Nothing {
        super::put(clipboard.set(), wanted)?;
    }
    let deadline = Instant::now() + 2 * limits::APP_SILENCE;
    while Instant::now() < deadline {
        match (content(&mut clipboard), wanted) {
            // Systems convert a picture's colours.
            (Ok(Content::Image(held)), Content::Image(image))
                if held.dimensions() == image.dimensions() =>
            {
                return Ok(());
            }
            (Ok(held), _) if held == *wanted => return Ok(()),
            _ => thread::sleep(Duration::from_millis(20)),
        }
    }
    Err(ToolError::retryable(
        "The clipboard does not give back what was put on it. Another app may have replaced it; try again.",
    ))
}

fn too_large() -> ToolError {
    ToolError::over_limit(format!(
        "At most {} can go on the clipboard. Use a file instead.",
        size(limits::CLIPBOARD_BYTES as u64)
    ))
}
