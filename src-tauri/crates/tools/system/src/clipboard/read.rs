use deskhand_tool::{Access, Picture, counted, prelude::*};

use super::{Content, SERVICE, content, open};
use crate::{Result, limits, on_thread};

pub struct ClipboardRead;

/// The text or picture on the clipboard.
#[derive(Deserialize, JsonSchema, Arguments)]
pub struct Args {}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new("Read the clipboard").effect(Effect::Clipboard(Access::Look))
    }
}

impl Tool for ClipboardRead {
    const NAME: &'static str = "clipboard_read";
    const GROUP: Group = Group::System;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Clipboard;
    const TITLES: &[&str] = &["Read the clipboard"];
    type Args = Args;
    type Plan = Args;

    fn unavailable(&self) -> Option<String> {
        super::unavailable()
    }

    async fn plan(&self, args: Args, _: &PlanCx) -> Result<Args> {
        Ok(args)
    }

    async fn run(&self, _: Approved<Args>, _: &RunCx) -> Result<Output> {
        on_thread(SERVICE, limits::APP_SILENCE, || {
            Ok(match content(&mut open()?)? {
                Content::Nothing => Output::new(
                    "Found the clipboard empty",
                    "The clipboard holds no text or picture.",
                )
                .data(json!({ "text": "" })),
                Content::Text(text) => {
                    let summary = format!(
                        "Read {} from the clipboard",
                        counted(text.chars().count(), "character")
                    );
                    Output::new(summary, &text).data(json!({ "text": text }))
                }
                Content::Image(image) => {
                    let (width, height) = image.dimensions();
                    Output::new(
                        "Read a picture from the clipboard",
                        format!("The clipboard holds a picture, {width}×{height}."),
                    )
                    .picture(Picture::from_pixels(image.into())?)
                    .data(json!({ "width": width, "height": height }))
                }
            })
        })
        .await
    }
}
