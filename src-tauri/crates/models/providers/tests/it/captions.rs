//! Models that have no eyes. It needs ImageMagick and tesseract.

use std::{process::Command, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD};
use deskhand_agent::Message;
use deskhand_kit::model::{ScriptedModel, refuse, say};
use deskhand_providers::Captioned;
use serde_json::json;

use crate::{ask_with, client, history_with_a_picture};

#[tokio::test]
async fn a_model_without_vision_gets_the_pictures_text_or_else_a_note() {
    let drawn = Command::new("convert")
        .args([
            "-size",
            "300x60",
            "xc:white",
            "-pointsize",
            "22",
            "-annotate",
            "+20+38",
            "Invoice 4711",
            "png:-",
        ])
        .output()
        .expect("install imagemagick");
    let refusal = refuse(
        500,
        json!({ "error": { "message": "image input is not supported" } }),
    );
    let model = ScriptedModel::start([refusal, say("Fine"), say("Fine")]);
    let captioned = Captioned {
        model: Arc::new(client("compatible", &model.url())),
        memory: Arc::default(),
    };
    let mut history = history_with_a_picture();
    ask_with(&captioned, &history).await.0.unwrap();
    assert!(model.last_request().results()[0].contains("by its outline"));

    if let Some(Message::Results(results)) = history.last_mut() {
        results[0].images[0].base64 = STANDARD.encode(drawn.stdout);
    }
    ask_with(&captioned, &history).await.0.unwrap();
    let seen = model.last_request();
    let result = &seen.results()[0];
    assert!(
        result.contains("read by OCR") && result.contains("Invoice 4711"),
        "is tesseract-ocr installed? {result}"
    );
    assert!(!seen.body.to_string().contains("image_url"));
}
