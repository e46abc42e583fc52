//! One request and its stream.

use std::cell::RefCell;

use deskhand_agent::{Answer, PlainRequest, Request, Show, TextReader};
use deskhand_protocol::Live;
use tokio::time::{Instant, timeout};

use crate::{
    Client,
    events::Events,
    failure::Failure,
    limits,
    ollama::{self, Ollama},
    profile::Profile,
    wire::{Asking, Decoder, Omit, Wire},
};

impl Client {
    pub(crate) async fn attempt(
        &self,
        request: &Request<'_>,
        profile: &Profile,
        omit: Omit,
        show: Show<'_>,
    ) -> Result<Answer, Failure> {
        let endpoint = &self.http.endpoint;
        let wire: &dyn Wire = match profile.ollama {
            true => &Ollama,
            false => endpoint.provider.wire,
        };
        let label = format!("{}/{}", endpoint.provider.id, self.model);
        let as_text = omit.tools;
        let plain = match as_text {
            true => Some(PlainRequest::new(request)),
            false => PlainRequest::with_attachments(request),
        };
        let plain = plain.as_ref();
        let asking = Asking {
            model: &self.model,
            label: &label,
            system: plain.map_or(request.system, |plain| &plain.system),
            messages: plain.map_or(request.messages, |plain| &plain.messages),
            tools: if as_text { &[] } else { request.tools },
            pictures: plain.map_or(&[], |plain| &plain.images),
            profile,
            omit,
        };
        let reader = (as_text || wire.leaks_markup())
            .then(|| TextReader::new(request).tagged_only(!as_text && endpoint.provider.needs_key));
        let mut answer = self
            .stream(wire, &asking, reader, show)
            .await
            .map_err(|failure| match wire.streams_lines() {
                true => ollama::with_advice(failure, profile),
                false => failure,
            })?;
        answer.reply.model = label;
        if answer.cut_short.is_some() {
            answer.reply.calls.clear();
        }
        if answer.cut_short.is_some() || as_text {
            answer.reply.raw = None;
        }
        Ok(answer)
    }

    async fn stream(
        &self,
        wire: &dyn Wire,
        asking: &Asking<'_>,
        mut reader: Option<TextReader<'_>>,
        show: Show<'_>,
    ) -> Result<Answer, Failure> {
        let url = wire.answer_url(&self.http.endpoint, &self.model);
        let (header, body) = (wire.answer_header(asking), wire.body(asking));
        let bytes = self.http.stream(url, header, &body).await?;
        let mut events = Events::new(bytes, self.http.silence, wire.streams_lines());
        let mut decoder = wire.decoder();
        let (stall, mut grew_at) = (self.http.stall, Instant::now());
        let mut answer = loop {
            let patience = stall.checked_sub(grew_at.elapsed());
            let patience = patience.ok_or_else(|| Failure::stalled(stall))?;
            let next = timeout(patience, events.next()).await;
            let Some(data) = next.map_err(|_| Failure::stalled(stall))?? else {
                break decoder.end().ok_or_else(Failure::broken_off)?;
            };
            let before = decoder.bytes();
            if let Some(answer) = feed(decoder.as_mut(), &data, reader.as_mut(), show)? {
                break answer;
            }
            match decoder.bytes() {
                bytes if bytes > limits::MODEL_ANSWER_BYTES => return Err(Failure::too_large()),
                bytes if bytes > before => grew_at = Instant::now(),
                _ => {}
            }
        };
        if wire.streams_lines() {
            ollama::check_fit(&answer.reply.usage, asking.profile)?;
        }
        if let Some(read) = reader.map(|reader| reader.finish(show)) {
            let reply = &mut answer.reply;
            reply.text = read.reply.text;
            reply.reasoning += &read.reply.reasoning;
            // Some servers parse a call and leave it in the text too. It must not run twice.
            if reply.calls.is_empty() {
                reply.calls = read.reply.calls;
                answer.cut_short = answer.cut_short.or(read.cut_short);
            }
        }
        Ok(answer)
    }
}

fn feed(
    decoder: &mut dyn Decoder,
    data: &str,
    reader: Option<&mut TextReader<'_>>,
    show: &dyn Fn(Live),
) -> Result<Option<Answer>, Failure> {
    let reader = RefCell::new(reader);
    decoder.feed(data, &|live| match (live, reader.borrow_mut().as_mut()) {
        (Live::Text { delta }, Some(reader)) => reader.push(&delta, show),
        (live, _) => show(live),
    })
}
