//! Words instead of pictures, for a model that cannot see.

use std::{mem, sync::Arc};

use async_trait::async_trait;
use base64::{Engine, engine::general_purpose::STANDARD};
use deskhand_agent::{Abilities, Answer, Image, Message, Model, ModelError, Request, Show};
use deskhand_protocol::Live;
use deskhand_tool::lock;

use crate::{
    Memory, limits,
    refusals::{BLIND, has_pictures},
    wire::digest,
};

/// Reading takes seconds, and older pictures show a screen that has changed since.
const NEWEST_READ: usize = 3;
const UNSEEN: &str = "[The picture was left out, because this model cannot see pictures. Read the page or app by its outline instead.]";

/// Any model, made able to go on with a chat that holds pictures.
pub struct Captioned {
    pub model: Arc<dyn Model>,
    pub memory: Arc<Memory>,
}

#[async_trait]
impl Model for Captioned {
    async fn answer(&self, request: &Request<'_>, show: Show<'_>) -> Result<Answer, ModelError> {
        if !has_pictures(request) {
            return self.model.answer(request, show).await;
        }
        if !self.abilities().await.blind {
            let answer = self.model.answer(request, show).await;
            if answer.is_ok() || !self.abilities().await.blind {
                return answer;
            }
            show(Live::Retrying {
                reason: BLIND.into(),
                wait_ms: 0,
            });
        }
        let messages = &self.in_words(request.messages.to_vec()).await;
        let request = Request {
            messages,
            ..*request
        };
        self.model.answer(&request, show).await
    }

    async fn abilities(&self) -> Abilities {
        self.model.abilities().await
    }
}

impl Captioned {
    async fn in_words(&self, mut messages: Vec<Message>) -> Vec<Message> {
        let room = limits::result_bytes(self.abilities().await.context_tokens);
        let mut newer = 0;
        for message in messages.iter_mut().rev() {
            let Message::Results(results) = message else {
                continue;
            };
            for result in results.iter_mut().rev() {
                for image in mem::take(&mut result.images) {
                    // Remembered even if unread: words that changed would spoil the prompt's cache.
                    let key = digest(&image.base64);
                    let known = lock(&self.memory.pictures).get(&key).cloned();
                    let words = match known {
                        Some(words) => words,
                        None if newer < NEWEST_READ => caption(&image, room).await,
                        None => UNSEEN.into(),
                    };
                    result.text += &format!("\n{words}");
                    lock(&self.memory.pictures).insert(key, words);
                    newer += 1;
                }
            }
        }
        messages
    }
}

async fn caption(image: &Image, room: usize) -> String {
    let file = STANDARD.decode(&image.base64).unwrap_or_default();
    match deskhand_ocr::text(file).await {
        Ok(text) if !text.is_empty() => {
            let end = text.floor_char_boundary(room);
            format!(
                "[This model cannot see pictures. This is the picture's text as read by OCR, which makes mistakes and loses the layout:]\n{}\n[End of the OCR text{}.]",
                &text[..end],
                if end < text.len() { ", cut to fit" } else { "" }
            )
        }
        Ok(_) => UNSEEN.into(),
        Err(error) => {
            tracing::warn!(%error, "could not read a picture");
            UNSEEN.into()
        }
    }
}
