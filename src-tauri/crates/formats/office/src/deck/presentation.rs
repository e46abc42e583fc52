//! An open deck: the order of its slides, and all that must follow when that changes.

use std::collections::BTreeSet;

use deskhand_documents::{
    Format,
    child::Failure,
    nodes::{all, at, attribute, child, children, elements, name, shallow, words},
    relation,
};
use deskhand_tool::{counted, shortened};
use roxmltree::Node;

use super::{
    frame::{Area, length},
    layouts::{self, Layout, family, placeholder},
};
use crate::{
    Result,
    package::Package,
    patch::{escaped, prefix, source},
};

#[derive(Clone)]
pub(super) struct Slide {
    pub part: String,
    /// As the file had it. Absent for a new slide.
    pub number: Option<usize>,
    /// It keeps its place in the list until the end, so that others can be put after it.
    pub is_deleted: bool,
    id: u32,
    relation: String,
    /// Its element in the list of slides.
    entry: String,
    section: usize,
    /// The number of the slide that it was put after.
    follows: Option<usize>,
}

pub(super) struct Presentation<'a> {
    pub package: Package<'a>,
    pub main: String,
    pub size: Area,
    pub slides: Vec<Slide>,
    is_reordered: bool,
}

impl<'a> Presentation<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let format = Format::of("", bytes)?;
        if format != Format::Pptx {
            return Err(Failure::Invalid(format!(
                "is {}. Use a presentation that was saved as .pptx.",
                format.words()
            )));
        }
        let mut package = Package::open(bytes)?;
        let main = package.main_part()?;
        let (text, relations) = (package.text(&main)?, package.relations(&main)?);
        let document = shallow(&text)?;
        let root = document.root_element();
        let sections: Vec<BTreeSet<&str>> = sections(root)
            .map(|it| elements(it).filter_map(|it| it.attribute("id")).collect())
            .collect();
        let mut slides: Vec<Slide> = Vec::new();
        for entry in children(root, "sldIdLst").flat_map(elements) {
            let id = entry.attribute("id").unwrap_or_default();
            let found = relations
                .iter()
                .find(|it| Some(&*it.id) == relation(entry, "id"));
            let found = found.ok_or_else(|| Failure::damaged("a slide is missing"))?;
            let section = sections.iter().position(|it| it.contains(id));
            slides.push(Slide {
                part: found.target.clone(),
                number: Some(slides.len() + 1),
                is_deleted: false,
                id: id
                    .parse()
                    .map_err(|_| Failure::damaged("a slide has no id"))?,
                relation: found.id.clone(),
                entry: source(entry).into(),
                section: section.or(slides.last().map(|it| it.section)).unwrap_or(0),
                follows: None,
            });
        }
        let side = |key| {
            child(root, "sldSz")
                .and_then(|it| length(it, key))
                .filter(|it| *it > 0.0)
        };
        let size = Area {
            width: side("cx").unwrap_or(720.0),
            height: side("cy").unwrap_or(540.0),
            ..Area::default()
        };
        Ok(Self {
            package,
            main,
            size,
            slides,
            is_reordered: false,
        })
    }

    pub fn layouts(&mut self) -> Result<Vec<Layout>> {
        let text = self.package.text(&self.main)?;
        layouts::read(
            &mut self.package,
            &self.main,
            shallow(&text)?.root_element(),
            self.size,
        )
    }

    pub fn layout_of<'l>(
        &mut self,
        slide: &str,
        layouts: &'l [Layout],
    ) -> Result<Option<&'l Layout>> {
        let related = self.package.related(slide, "slideLayout")?;
        Ok(layouts.iter().find(|it| related.contains(&it.part)))
    }

    pub fn kept(&self) -> impl Iterator<Item = &Slide> {
        self.slides.iter().filter(|it| !it.is_deleted)
    }

    /// The text of the slide's placeholder of this [`family`], if it has one.
    pub fn text_in(&mut self, slide: &str, kind: &str) -> Result<Option<String>> {
        let text = self.package.text(slide)?;
        let document = shallow(&text)?;
        let shape = all(document.root(), "sp")
            .find(|it| placeholder(*it).is_some_and(|it| family(it.0) == kind));
        let piece = |it| match name(it) {
            "t" => words(it),
            "br" | "p" => " ".into(),
            _ => String::new(),
        };
        Ok(shape.map(|it| {
            it.descendants()
                .map(piece)
                .collect::<String>()
                .trim()
                .into()
        }))
    }

    /// Its title in quotes, for messages.
    pub fn title(&mut self, slide: &str) -> Result<String> {
        let title = self.text_in(slide, "title")?.filter(|it| !it.is_empty());
        Ok(title.map_or("(no title)".into(), |it| {
            format!("“{}”", shortened(&it, 80))
        }))
    }

    fn position(&self, number: usize) -> Result<usize> {
        (self.slides.iter().position(|it| it.number == Some(number))).ok_or_else(|| {
            let count = self.slides.iter().filter(|it| it.number.is_some()).count();
            Failure::Invalid(format!(
                "has no slide {number}. It has {}, and all edits of a call count them as they were before it.",
                counted(count, "slide")
            ))
        })
    }

    /// The place in `slides` of one that is still there.
    pub fn find(&self, number: usize) -> Result<usize> {
        let at = self.position(number)?;
        match self.slides[at].is_deleted {
            false => Ok(at),
            true => Err(Failure::Invalid(format!(
                "has lost slide {number} by an earlier edit. All edits of a call count the slides as they were before it."
            ))),
        }
    }

    /// The place in `slides` for one that is to follow that number: 0 is the start, and none the end.
    pub fn place_after(&self, after: Option<usize>) -> Result<usize> {
        let start = match after {
            None => return Ok(self.slides.len()),
            Some(0) => 0,
            Some(number) => self.position(number)? + 1,
        };
        Ok(start
            + self.slides[start..]
                .iter()
                .take_while(|it| it.follows == after)
                .count())
    }

    fn put(&mut self, slide: Slide, after: Option<usize>) -> Result<()> {
        let at = self.place_after(after)?;
        let section = self.slides[..at].last().map_or(0, |it| it.section);
        self.slides.insert(
            at,
            Slide {
                section,
                follows: after,
                ..slide
            },
        );
        self.is_reordered = true;
        Ok(())
    }

    pub fn insert(&mut self, part: String, after: Option<usize>) -> Result<()> {
        const IDS: std::ops::Range<u32> = 256..1 << 31;
        let taken: BTreeSet<u32> = self.slides.iter().map(|it| it.id).collect();
        let next = taken
            .last()
            .map_or(0, |it| it.saturating_add(1))
            .max(IDS.start);
        let id = (next..IDS.end)
            .chain(IDS)
            .find(|it| !taken.contains(it))
            .unwrap_or(next);
        let relation = self.package.relate(&self.main, "slide", &part)?;
        self.put(
            Slide {
                part,
                number: None,
                is_deleted: false,
                id,
                relation,
                entry: String::new(),
                section: 0,
                follows: None,
            },
            after,
        )
    }

    pub fn shift(&mut self, number: usize, after: usize) -> Result<()> {
        if number == after {
            return Err(Failure::Invalid(format!(
                "cannot have slide {number} after itself. `after` is the slide that it is to follow, or 0 for the start."
            )));
        }
        let slide = self.slides.remove(self.find(number)?);
        self.put(slide, Some(after))
    }

    /// Gives the titles of the slides that had links to one that was deleted.
    pub fn settle(&mut self) -> Result<Vec<String>> {
        let (gone, kept): (Vec<Slide>, Vec<Slide>) =
            self.slides.drain(..).partition(|it| it.is_deleted);
        self.slides = kept;
        if !gone.is_empty() || self.is_reordered {
            self.write_order()?;
        }
        let mut leaving: BTreeSet<String> = gone.iter().map(|it| it.part.clone()).collect();
        for slide in &gone {
            leaving.extend(self.package.related(&slide.part, "notesSlide")?);
        }
        let mut linking = Vec::new();
        for part in self
            .package
            .parts()
            .into_iter()
            .filter(|it| !gone.is_empty() && !leaving.contains(it))
        {
            let relations = self.package.relations(&part)?;
            let ids: Vec<&str> = (relations.iter().filter(|it| leaving.contains(&it.target)))
                .map(|it| &*it.id)
                .collect();
            if ids.is_empty() {
                continue;
            }
            self.package.patch(&part, |root, patch| {
                for node in root.descendants() {
                    let is_zoom = name(node) == "sldZmObj" && gone.iter().any(|it| attribute(node, "sldId") == Some(&it.id.to_string()));
                    let refers = node.attributes().any(|it| it.namespace().is_some() && ids.contains(&it.value()));
                    match name(node) {
                        "sld" | "hlinkClick" | "hlinkHover" | "hlinkMouseOver" if refers => patch.remove(node),
                        _ if refers || is_zoom => return Err(Failure::Invalid(
                            "shows a slide that is to be deleted on another one, as a zoom or the like. Ask the user to remove that first.".into(),
                        )),
                        _ => {}
                    }
                }
                Ok(())
            })?;
            self.package.unrelate_all(&part, &ids)?;
            if self.slides.iter().any(|it| it.part == part) {
                linking.push(self.title(&part)?);
            }
        }
        Ok(linking)
    }

    fn write_order(&mut self) -> Result<()> {
        let (slides, relations) = (&self.slides, self.package.relations_namespace());
        self.package.patch(&self.main, |root, patch| {
            let (p, r) = (prefix(root), relation_attribute(root, relations));
            let entry = |it: &Slide| match &*it.entry {
                "" => format!(
                    "<{p}sldId id=\"{}\" {r}=\"{}\"/>",
                    it.id,
                    escaped(&it.relation)
                ),
                entry => entry.into(),
            };
            let entries: String = slides.iter().map(entry).collect();
            match child(root, "sldIdLst") {
                Some(list) => patch.set_content(list, entries),
                None => patch.insert(
                    root,
                    format!("<{p}sldIdLst>{entries}</{p}sldIdLst>"),
                    &["sldSz", "notesSz"],
                ),
            }
            for (at, list) in sections(root).enumerate() {
                let own = slides.iter().filter(|it| it.section == at);
                patch.set_content(
                    list,
                    String::from_iter(
                        own.map(|it| format!("<{}sldId id=\"{}\"/>", prefix(list), it.id)),
                    ),
                );
            }
            Ok(())
        })
    }

    /// The file, once it has been opened again and found to have these slides in this order.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let mut expected = Vec::new();
        for slide in &self.slides {
            expected.push((slide.part.clone(), self.package.bytes(&slide.part)?));
        }
        let bytes = self.package.finish()?;
        let mut again = Presentation::open(&bytes)?;
        let mut is_right = again.slides.len() == expected.len();
        for (slide, (part, content)) in again.slides.iter().zip(expected) {
            is_right &= slide.part == part && again.package.bytes(&part)? == content;
        }
        match is_right {
            true => Ok(bytes),
            false => Err(unconfirmed()),
        }
    }
}

pub(super) fn unconfirmed() -> Failure {
    Failure::Invalid("was not changed, as the result did not read back as it should.".into())
}

/// Each section's list of slides.
fn sections<'a, 'x>(root: Node<'a, 'x>) -> impl Iterator<Item = Node<'a, 'x>> {
    let lists = children(root, "extLst")
        .flat_map(elements)
        .flat_map(|it| children(it, "sectionLst"));
    lists
        .flat_map(elements)
        .filter_map(|it| at(it, &["sldIdLst"]))
}

/// "r:id" as it can be written under `root`.
pub(super) fn relation_attribute(root: Node, namespace: &str) -> String {
    match root.lookup_prefix(namespace) {
        Some(prefix) => format!("{prefix}:id"),
        None => format!("xmlns:r=\"{namespace}\" r:id"),
    }
}
