use std::mem;

use deskhand_protocol::{Live, Reply, ToolCall};

use super::forms::{Forms, Miss, after};
use crate::{Answer, Message, Request};

const THINK: [&str; 3] = ["<think>", "<thinking>", "[THINK]"];
const THINK_END: [&str; 3] = ["</think>", "</thinking>", "[/THINK]"];

/// Splits a model's text into prose, reasoning and calls, wherever its pieces are cut.
///
/// What may be the start of a call is held back, so a call is never shown as prose. A call in
/// reasoning, in a code span, or copied from a tool's result is only a quotation.
pub struct TextReader<'a> {
    request: &'a Request<'a>,
    reply: Reply,
    held: String,
    /// A long call is parsed again only once it has grown this far, which keeps the work linear.
    next_try: usize,
    thinking: bool,
    line: Line,
    fenced: bool,
    /// Untagged calls and their text. They were examples if prose follows them.
    doubtful: (Vec<ToolCall>, String),
    unfinished: bool,
    tagged_only: bool,
}

#[derive(Default)]
struct Line {
    begun: bool,
    in_code: bool,
}

impl<'a> TextReader<'a> {
    pub fn new(request: &'a Request<'a>) -> Self {
        Self {
            request,
            reply: Reply::default(),
            held: String::new(),
            next_try: 0,
            thinking: false,
            line: Line::default(),
            fenced: false,
            doubtful: Default::default(),
            unfinished: false,
            tagged_only: false,
        }
    }

    /// For a model that surely has calls of its own: bare JSON from it is an example.
    pub fn tagged_only(mut self, tagged_only: bool) -> Self {
        self.tagged_only = tagged_only;
        self
    }

    pub fn push(&mut self, piece: &str, show: &dyn Fn(Live)) {
        self.held += piece;
        if self.held.len() >= self.next_try {
            self.read(false, show);
            self.next_try = self.held.len() + self.held.len() / 8;
        }
    }

    /// Call this only for a stream that reached its end. The calls have no ids.
    pub fn finish(mut self, show: &dyn Fn(Live)) -> Answer {
        self.read(true, show);
        self.reply.calls.append(&mut self.doubtful.0);
        if self.unfinished {
            self.reply.calls.clear();
        }
        if !self.reply.calls.is_empty() {
            self.reply.text.truncate(self.reply.text.trim_end().len());
        }
        Answer {
            reply: self.reply,
            cut_short: self.unfinished.then(|| {
                "The model stopped in the middle of a call, so nothing was run. Try again.".into()
            }),
        }
    }

    fn read(&mut self, ended: bool, show: &dyn Fn(Live)) {
        let held = mem::take(&mut self.held);
        let before = (self.reply.reasoning.len(), self.reply.text.len());
        let mut rest = held.as_str();
        while !rest.is_empty() {
            rest = match self.markup(rest, ended) {
                Ok(rest) => rest,
                Err(Miss::Undecided | Miss::Unfinished) if !ended => break,
                Err(Miss::Unfinished) => {
                    self.unfinished = true;
                    ""
                }
                Err(_) => self.words(rest),
            };
        }
        self.held = rest.to_owned();
        let gained = |all: &str, from: usize| {
            all.get(from..)
                .filter(|new| !new.is_empty())
                .map(str::to_owned)
        };
        if let Some(delta) = gained(&self.reply.reasoning, before.0) {
            show(Live::Reasoning { delta });
        }
        if let Some(delta) = gained(&self.reply.text, before.1) {
            show(Live::Text { delta });
        }
    }

    /// Takes the tag, fence or call that `text` starts with, and gives what follows it.
    fn markup<'t>(&mut self, text: &'t str, ended: bool) -> Result<&'t str, Miss> {
        if self.thinking {
            let rest = after(text, &THINK_END)?.1;
            self.thinking = false;
            return Ok(rest);
        }
        let settled = |miss: &Miss| *miss == Miss::Prose || ended && *miss == Miss::Undecided;
        let forms = Forms {
            tools: self.request.tools,
            loaded: self.request.loaded,
            ended,
        };
        if !self.fenced && !self.line.in_code {
            match self.reasoning_tag(text) {
                Err(miss) if settled(&miss) => {}
                read => return read,
            }
            if !forms.tools.is_empty() {
                match self.calls(&forms, text) {
                    Err(miss) if settled(&miss) => {}
                    read => return read,
                }
            }
        }
        if self.line.begun {
            return Err(Miss::Prose);
        }
        let rest = after(text, &["```"])?.1;
        self.prose("```");
        self.fenced = !self.fenced;
        Ok(rest)
    }

    fn reasoning_tag<'t>(&mut self, text: &'t str) -> Result<&'t str, Miss> {
        if self.reply.text.is_empty() {
            match after(text, &THINK) {
                Err(Miss::Prose) => {}
                read => {
                    let rest = read?.1;
                    self.thinking = true;
                    return Ok(rest);
                }
            }
        }
        if self.line.begun || !self.reply.reasoning.is_empty() {
            return Err(Miss::Prose);
        }
        // The server's template opened the tag, so all up to here was reasoning.
        let rest = after(text, &THINK_END)?.1;
        self.reply.reasoning = mem::take(&mut self.reply.text) + &mem::take(&mut self.doubtful).1;
        self.reply.calls.clear();
        Ok(rest)
    }

    fn calls<'t>(&mut self, forms: &Forms<'_>, text: &'t str) -> Result<&'t str, Miss> {
        let (sure, (calls, rest)) = match forms.tagged(text) {
            Ok(read) => (true, read),
            Err(Miss::Prose) if !self.line.begun && !self.tagged_only => {
                (false, forms.untagged(text)?)
            }
            Err(miss) => return Err(miss),
        };
        let written = &text[..text.len() - rest.len()];
        if self.is_in_a_result(written) {
            self.prose(written);
        } else if sure {
            self.reply
                .calls
                .append(&mut mem::take(&mut self.doubtful).0);
            self.reply.calls.extend(calls);
        } else {
            self.doubtful.0.extend(calls);
            self.doubtful.1 += written;
        }
        Ok(rest)
    }

    fn is_in_a_result(&self, written: &str) -> bool {
        let unfenced = written
            .strip_prefix("```")
            .and_then(|block| block.split_once('\n'))
            .map_or(written, |(_, inside)| inside.trim_end_matches('`'));
        let mut results = self.request.messages.iter().flat_map(Message::results);
        results.any(|result| result.text.contains(unfenced.trim()))
    }

    /// Takes one character, or a run of them in which no markup can start.
    fn words<'t>(&mut self, text: &'t str) -> &'t str {
        let end = match text.find(['<', '[', '{', '`', '\n']) {
            Some(0) => 1,
            end => end.unwrap_or(text.len()),
        };
        let (words, rest) = text.split_at(end);
        if self.thinking {
            append(&mut self.reply.reasoning, words);
            return rest;
        }
        self.prose(words);
        match words {
            "\n" => self.line = Line::default(),
            "`" => self.line.in_code = !self.line.in_code,
            _ => {}
        }
        rest
    }

    fn prose(&mut self, words: &str) {
        let blank = words.trim().is_empty();
        if blank && !self.doubtful.0.is_empty() {
            return self.doubtful.1.push_str(words);
        }
        append(&mut self.reply.text, &mem::take(&mut self.doubtful).1);
        append(&mut self.reply.text, words);
        self.line.begun |= !blank;
    }
}

fn append(to: &mut String, words: &str) {
    *to += if to.is_empty() {
        words.trim_start()
    } else {
        words
    };
}
