//! XML as a stream, of which small pieces are taken as trees. Names are without their prefixes.

use std::{
    borrow::Cow,
    io::{self, BufRead},
    str::FromStr,
};

use memchr::memmem;
use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event, attributes::Attribute},
};

use crate::{child::Failure, limits::DATA_NESTING, package::Package};

pub(super) struct Stream<R> {
    reader: Reader<R>,
    buffer: Vec<u8>,
    depth: usize,
}

pub(super) enum Step<'a> {
    Start(BytesStart<'a>),
    End,
    Text(Cow<'a, str>),
    Done,
}

pub(super) struct Element {
    tag: BytesStart<'static>,
    pub content: Vec<Node>,
}

pub(super) enum Node {
    Element(Element),
    Text(String),
}

impl<R: BufRead> Stream<R> {
    pub fn new(source: R) -> Self {
        let mut reader = Reader::from_reader(source);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        Self {
            reader,
            buffer: Vec::new(),
            depth: 0,
        }
    }

    /// How many elements are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn step(&mut self) -> Result<Step<'_>, Failure> {
        self.buffer.clear();
        let event = self.reader.read_event_into(&mut self.buffer);
        let event = event.map_err(Failure::damaged)?;
        Ok(match event {
            Event::Start(_) if self.depth >= DATA_NESTING => {
                return Err(Failure::too_deep());
            }
            Event::Start(tag) => {
                self.depth += 1;
                Step::Start(tag)
            }
            Event::End(_) => {
                self.depth = self.depth.saturating_sub(1);
                Step::End
            }
            Event::Text(text) => Step::Text(text.xml10_content()),
            Event::CData(text) => Step::Text(text.xml10_content()),
            Event::GeneralRef(name) => Step::Text(match name.resolve_char_ref() {
                Ok(Some(sign)) => sign.to_string().into(),
                _ => resolve_predefined_entity(&name)
                    .map_or_else(|| format!("&{};", &*name).into(), Cow::from),
            }),
            Event::Eof if self.depth > 0 => return Err(Failure::damaged("it ends too early")),
            Event::Eof => Step::Done,
            _ => Step::Text("".into()),
        })
    }

    /// At any depth, and without its content.
    pub fn next_start(&mut self) -> Result<Option<Element>, Failure> {
        loop {
            match self.step()? {
                Step::Start(tag) => return Ok(Some(Element::new(tag))),
                Step::Done => return Ok(None),
                _ => {}
            }
        }
    }

    /// In the innermost open element, and without its content.
    pub fn next_child(&mut self) -> Result<Option<Element>, Failure> {
        loop {
            match self.step()? {
                Step::Start(tag) => return Ok(Some(Element::new(tag))),
                Step::End | Step::Done => return Ok(None),
                Step::Text(_) => {}
            }
        }
    }

    /// The element that has just started, with its content.
    pub fn whole(&mut self, mut element: Element) -> Result<Element, Failure> {
        loop {
            match self.step()? {
                Step::Start(tag) => {
                    let child = Element::new(tag);
                    let child = self.whole(child)?;
                    element.adopt(child);
                }
                Step::Text(text) => element.content.push(Node::Text(text.into_owned())),
                Step::End | Step::Done => return Ok(element),
            }
        }
    }

    /// Adds all the text in the element that has just started.
    pub fn text_into(&mut self, text: &mut String) -> Result<(), Failure> {
        let depth = self.depth;
        while self.depth >= depth.max(1) {
            if let Step::Text(more) = self.step()? {
                *text += &more;
            }
        }
        Ok(())
    }

    /// Passes over the element that has just started.
    pub fn skip(&mut self) -> Result<(), Failure> {
        let depth = self.depth;
        while self.depth >= depth.max(1) {
            self.step()?;
        }
        Ok(())
    }

    /// Leaves the innermost open element, which holds none of its own name, without parsing the rest.
    pub fn leave(&mut self, open: &Element) -> Result<(), Failure> {
        let end = format!("</{}", open.tag.name().into_inner());
        pass(self.reader.get_mut(), end.as_bytes()).map_err(Failure::damaged)?;
        self.reader.config_mut().check_end_names = false;
        self.depth -= 1;
        Ok(())
    }
}

/// Reads up to the end of the first `mark`, and of the tag that it starts.
fn pass(source: &mut impl BufRead, mark: &[u8]) -> io::Result<()> {
    let (finder, mut seam) = (memmem::Finder::new(mark), Vec::new());
    loop {
        let (chunk, kept) = (source.fill_buf()?, seam.len());
        let length = chunk.len();
        if length == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        seam.extend(&chunk[..length.min(mark.len())]);
        let across = finder.find(&seam).map(|at| at + mark.len() - kept);
        if let Some(end) = across.or_else(|| Some(finder.find(chunk)? + mark.len())) {
            source.consume(end);
            return source.skip_until(b'>').map(drop);
        }
        if length > mark.len() {
            seam = chunk[length - mark.len()..].into();
        }
        source.consume(length);
    }
}

/// The root of a part, if there is such a part.
pub(super) fn part(package: &mut Package, name: &str) -> Result<Option<Element>, Failure> {
    let stream = package.stream(name)?;
    Ok(stream.map(root).transpose()?.flatten())
}

pub(super) fn root(source: impl BufRead) -> Result<Option<Element>, Failure> {
    let mut xml = Stream::new(source);
    xml.next_start()?.map(|root| xml.whole(root)).transpose()
}

pub(super) fn attributes<'a>(
    tag: &'a BytesStart,
) -> impl Iterator<Item = (&'a str, Attribute<'a>)> {
    let mut all = tag.attributes();
    all.with_checks(false);
    (all.map_while(Result::ok)).map(|it| (it.key.local_name().into_inner(), it))
}

impl Element {
    pub fn new(tag: BytesStart) -> Self {
        Self {
            tag: tag.into_owned(),
            content: Vec::new(),
        }
    }

    /// Of content that is there in several versions, the first counts.
    fn adopt(&mut self, child: Self) {
        if child.name() != "AlternateContent" {
            return self.content.push(Node::Element(child));
        }
        let first = child.content.into_iter().find_map(|node| match node {
            Node::Element(version) => Some(version.content),
            Node::Text(_) => None,
        });
        self.content.extend(first.unwrap_or_default());
    }

    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        let (_, found) = attributes(&self.tag).find(|it| it.0 == name)?;
        Some((found.normalized_value(XmlVersion::Implicit1_0)).unwrap_or(found.value))
    }

    /// Empty if it is absent.
    pub fn get(&self, name: &str) -> Cow<'_, str> {
        self.attribute(name).unwrap_or_default()
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.attribute(name)?.trim().parse().ok()
    }

    pub fn is(&self, name: &str) -> bool {
        matches!(&*self.get(name), "1" | "true")
    }

    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.content.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children().find(|it| it.name() == name)
    }

    /// Those with this name at any depth, in their order.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        let mut ahead: Vec<&Self> = self.children().rev().collect();
        let each = std::iter::from_fn(move || {
            let next = ahead.pop()?;
            ahead.extend(next.children().rev());
            Some(next)
        });
        each.filter(move |it| it.name() == name)
    }

    pub fn text(&self) -> String {
        let pieces = self.content.iter().map(|node| match node {
            Node::Element(element) => Cow::from(element.text()),
            Node::Text(text) => text.into(),
        });
        pieces.collect()
    }

    /// Of the first with this name at any depth. Empty if there is none.
    pub fn text_of(&self, name: &str) -> String {
        self.all(name).next().map(Self::text).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_is_left_wherever_the_chunks_end() {
        let text = "<x:a><x:rows><row>&lt;/x:rows></row><row/></x:rows ><after b='1'/></x:a>";
        for size in 1..text.len() {
            let mut xml = Stream::new(io::BufReader::with_capacity(size, text.as_bytes()));
            xml.next_start().unwrap();
            let rows = xml.next_start().unwrap().unwrap();
            xml.leave(&rows).unwrap();
            assert!(xml.next_start().unwrap().unwrap().is("b"), "{size}");
            assert!(xml.next_start().unwrap().is_none());
        }
    }
}
