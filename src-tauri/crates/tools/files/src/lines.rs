//! Searching one file's lines, whatever its encoding and size.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use deskhand_fs::text::encoding_of;
use deskhand_tool::{ToolError, alike::INVISIBLE};
use encoding_rs::{Encoding, UTF_8};
use grep_matcher::{LineTerminator, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};

use crate::{
    alike::widened,
    limits,
    walk::{Clock, Opener},
};

/// Read at once, to tell what kind of file it is. Most files end before.
const HEAD: u64 = 256 << 10;
const SHOWN_BYTES: usize = 400;
/// Of the compiled pattern. Matching takes time in proportion to this and to the text, never more.
pub(crate) const PATTERN_BYTES: usize = 10 << 20;

#[derive(Clone)]
pub(crate) struct Pattern {
    matcher: RegexMatcher,
    /// Also passes over invisible marks, which is slower. For files that may have one.
    thorough: RegexMatcher,
    /// It matches the same bytes in UTF-8 and in the older encodings, so these need no decoding.
    is_plain_ascii: bool,
    is_ascii: bool,
}

/// In UTF-8, or under a mark that says that it is not.
fn has_invisible_mark(text: &[u8]) -> bool {
    let mut starts = memchr::memchr3_iter(0xC2, 0xE2, 0xEF, text);
    let is_mark = |at: usize| {
        INVISIBLE
            .chars()
            .any(|mark| text[at..].starts_with(mark.encode_utf8(&mut [0; 4]).as_bytes()))
    };
    matches!(text, [0xFE | 0xFF, ..]) || starts.any(is_mark)
}

impl Pattern {
    pub fn new(pattern: &str, ignore_case: bool) -> Result<Self, ToolError> {
        let mut builder = RegexMatcherBuilder::new();
        builder
            .case_insensitive(ignore_case)
            .multi_line(true)
            .crlf(true)
            .size_limit(PATTERN_BYTES)
            .dfa_size_limit(PATTERN_BYTES);
        let build = |passes_marks| {
            builder
                .build(&widened(pattern, passes_marks))
                .map_err(|error| bad_pattern(&error))
        };
        let is_plain_ascii =
            pattern.is_ascii() && !pattern.contains(['.', '[', '\\', ' ', '\'', '"']);
        Ok(Self {
            matcher: build(false)?,
            thorough: build(true)?,
            is_plain_ascii,
            is_ascii: pattern.is_ascii(),
        })
    }
}

pub(crate) fn bad_pattern(error: &dyn std::error::Error) -> ToolError {
    let error = error.to_string();
    let cause = error
        .lines()
        .last()
        .unwrap_or_default()
        .trim_start_matches("error: ");
    let advice = match cause {
        _ if cause.contains("not allowed") => "A match lies within one line",
        _ if cause.contains("size limit") => "Use smaller repetitions",
        _ if cause.contains("not supported") => "Match the surrounding text itself",
        _ => "Put \\ before any of ( ) [ ] { } . * + ? | ^ $ that is meant literally",
    };
    ToolError::invalid(format!(
        "`pattern` is not a usable regular expression: {}. {advice}.",
        cause.trim_end_matches('.')
    ))
}

pub(crate) struct Line {
    pub number: u64,
    pub is_match: bool,
    pub text: String,
}

/// One thread's tools.
pub(crate) struct Reader<'a> {
    pattern: Pattern,
    builder: SearcherBuilder,
    searcher: Searcher,
    opener: Opener,
    head: Vec<u8>,
    clock: &'a Clock,
}

impl<'a> Reader<'a> {
    /// `context` is the lines before and after. Without it, it can only count.
    pub fn new(pattern: &Pattern, context: Option<(usize, usize)>, clock: &'a Clock) -> Self {
        let (before, after) = context.unwrap_or_default();
        let mut builder = SearcherBuilder::new();
        builder
            .line_terminator(LineTerminator::crlf())
            .line_number(context.is_some())
            .before_context(before)
            .after_context(after)
            .heap_limit(Some(limits::SEARCHED_LINE_BYTES));
        let mut pattern = pattern.clone();
        pattern.is_plain_ascii &= context.is_none();
        Self {
            pattern,
            searcher: builder.build(),
            builder,
            opener: Opener::default(),
            head: Vec::with_capacity(HEAD as usize),
            clock,
        }
    }

    /// The matching lines, up to `most`. `None` for a binary file.
    pub fn count(&mut self, path: &Path, most: usize) -> io::Result<Option<usize>> {
        let mut counter = Counter { count: 0, most };
        Ok(self.search(path, &mut counter)?.then_some(counter.count))
    }

    /// The first `most` matching lines, with those around them.
    pub fn lines(&mut self, path: &Path, most: usize) -> io::Result<Vec<Line>> {
        self.builder.max_matches(Some(most as u64));
        self.searcher = self.builder.build();
        let matcher = self.pattern.thorough.clone();
        let mut keeper = Keeper {
            lines: Vec::new(),
            left: most,
            matcher,
        };
        self.search(path, &mut keeper)?;
        Ok(keeper.lines)
    }

    /// False for a binary file.
    fn search(&mut self, path: &Path, sink: impl Sink<Error = io::Error>) -> io::Result<bool> {
        let (file, head) = (self.opener.open(path)?, &mut self.head);
        head.clear();
        let is_whole = ((&file).take(HEAD).read_to_end(head)? as u64) < HEAD;
        let looks_like_text = memchr::memchr(0, &head[..head.len().min(8192)]).is_none();
        let is_utf_8 =
            || Encoding::utf8_valid_up_to(head) + if is_whole { 0 } else { 3 } >= head.len();
        let encoding = match looks_like_text {
            _ if head.starts_with(b"%PDF-") => None,
            true if !is_whole && !self.pattern.is_ascii && head.is_ascii() => {
                Some(later_encoding(&file, self.clock)?)
            }
            true if self.pattern.is_plain_ascii || is_utf_8() => Some(UTF_8),
            true => encoding_of(head, is_whole).or(Some(UTF_8)),
            false => encoding_of(head, is_whole),
        };
        let Some(encoding) = encoding else {
            return Ok(false);
        };
        let ends_lines_in_cr = looks_like_text && memchr::memchr(b'\n', head).is_none();
        if ends_lines_in_cr && is_whole {
            (head.iter_mut().filter(|byte| **byte == b'\r')).for_each(|byte| *byte = b'\n');
        }
        let mut decoding = (encoding != UTF_8).then(|| {
            let encoding = grep_searcher::Encoding::new(encoding.name()).ok();
            self.builder.clone().encoding(encoding).build()
        });
        let is_plain = match is_whole && decoding.is_none() {
            true => !has_invisible_mark(head),
            false => head.is_ascii(),
        };
        let (searcher, matcher) = (
            decoding.as_mut().unwrap_or(&mut self.searcher),
            if is_plain {
                &self.pattern.matcher
            } else {
                &self.pattern.thorough
            },
        );
        match is_whole {
            true => searcher.search_slice(matcher, head, sink)?,
            false => searcher.search_reader(matcher, Timed(head.chain(file), self.clock), sink)?,
        }
        Ok(true)
    }
}

/// For a file whose head is plain ASCII, and so says nothing. It reads on, and then goes back.
fn later_encoding(mut file: &File, clock: &Clock) -> io::Result<&'static Encoding> {
    let mut chunk = Vec::new();
    let read_on = |chunk: &mut Vec<u8>| Timed(file, clock).take(HEAD).read_to_end(chunk);
    while chunk.is_ascii() {
        chunk.clear();
        if read_on(&mut chunk)? == 0 {
            break;
        }
    }
    let is_whole = read_on(&mut chunk)? == 0;
    let first = chunk.iter().position(|byte| !byte.is_ascii());
    let sample = &chunk[first.unwrap_or(0).saturating_sub(100)..];
    file.seek(SeekFrom::Start(HEAD))?;
    Ok(encoding_of(sample, is_whole).unwrap_or(UTF_8))
}

struct Timed<'a, R>(R, &'a Clock);

impl<R: Read> Read for Timed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.1.is_up() {
            true => Err(io::ErrorKind::TimedOut.into()),
            false => self.0.read(buffer),
        }
    }
}

struct Counter {
    count: usize,
    most: usize,
}

impl Sink for Counter {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, _: &SinkMatch<'_>) -> io::Result<bool> {
        self.count += 1;
        Ok(self.count < self.most)
    }
}

struct Keeper {
    lines: Vec<Line>,
    left: usize,
    matcher: RegexMatcher,
}

impl Keeper {
    /// Of a long line, the part around `at`.
    fn keep(&mut self, number: Option<u64>, bytes: &[u8], at: usize, is_match: bool) {
        let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        let start = at
            .saturating_sub(SHOWN_BYTES / 4)
            .min(bytes.len().saturating_sub(SHOWN_BYTES));
        let end = bytes.len().min(start + SHOWN_BYTES);
        let mut text = String::from_utf8_lossy(&bytes[start..end]).into_owned();
        if end - start < bytes.len() {
            let dots = |is_cut| if is_cut { "…" } else { "" };
            let whole_characters = text.trim_matches(char::REPLACEMENT_CHARACTER);
            text = format!(
                "{}{whole_characters}{}",
                dots(start > 0),
                dots(end < bytes.len())
            );
        }
        let number = number.unwrap_or_default();
        self.lines.push(Line {
            number,
            is_match,
            text,
        });
    }
}

impl Sink for Keeper {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, line: &SinkMatch<'_>) -> io::Result<bool> {
        let at = self.matcher.find(line.bytes()).ok().flatten();
        // One past the last that is wanted can still stand among the lines after that.
        let is_wanted = self.left > 0;
        self.left = self.left.saturating_sub(1);
        self.keep(
            line.line_number(),
            line.bytes(),
            at.map_or(0, |at| at.start()),
            is_wanted,
        );
        Ok(true)
    }

    fn context(&mut self, _: &Searcher, line: &SinkContext<'_>) -> io::Result<bool> {
        self.keep(line.line_number(), line.bytes(), 0, false);
        Ok(true)
    }
}
