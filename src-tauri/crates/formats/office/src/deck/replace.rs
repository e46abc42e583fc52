//! Replacing text wherever a deck shows it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use deskhand_documents::{
    child::Failure,
    nodes::{all, at, attribute, child, children, elements, name, shallow, words},
    package::relations_part,
};
use deskhand_tool::shortened;
use roxmltree::Node;

use super::{
    layouts::{family, placeholder},
    presentation::{Presentation, unconfirmed},
};
use crate::{
    Result,
    patch::{Patch, escaped, prefix, source, tag},
    text::{self, Change},
    typography,
};

/// Stands for an equation among the letters.
const OBJECT: &str = "\u{FFFC}";

pub(super) struct Replacement<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub is_everywhere: bool,
    pub slide: Option<usize>,
    /// What all edits of the call replace.
    pub quotes: &'a [&'a str],
}

/// What the replacements of a call have done.
#[derive(Default)]
pub(super) struct Replaced {
    pub count: usize,
    /// Of tables.
    pub rows: usize,
    pub preview: Vec<(String, String)>,
    pub warnings: Vec<String>,
    /// Each slide's XML before its first change, by its part.
    pub originals: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Slide,
    Notes,
    Chart,
    Diagram,
    /// SmartArt as it was last drawn, which repeats its text.
    Drawn,
    /// A layout or a master.
    Background,
}

pub(super) struct Site {
    pub part: String,
    pub kind: Kind,
    /// "Slide 3, notes".
    pub label: String,
}

pub(super) fn sites(deck: &mut Presentation, only: Option<usize>) -> Result<Vec<Site>> {
    let slides = match only {
        Some(number) => vec![deck.slides[deck.find(number)?].clone()],
        None => deck.kept().cloned().collect(),
    };
    let (mut sites, mut seen) = (Vec::new(), BTreeSet::new());
    for slide in slides {
        let own = slide
            .number
            .map_or("A new slide".into(), |it| format!("Slide {it}"));
        let mut found = vec![(slide.part.clone(), Kind::Slide, own.clone())];
        for related in deck.package.relations(&slide.part)? {
            let mut add =
                |part, kind, label: &str| found.push((part, kind, format!("{own}, {label}")));
            match &*related.kind {
                "notesSlide" => add(related.target, Kind::Notes, "notes"),
                "diagramData" => add(related.target, Kind::Diagram, "SmartArt"),
                "diagramDrawing" => add(related.target, Kind::Drawn, "SmartArt"),
                "chart" | "chartEx" => {
                    let boxes = deck.package.related(&related.target, "chartUserShapes")?;
                    (boxes.into_iter().chain([related.target]))
                        .for_each(|it| add(it, Kind::Chart, "chart"));
                }
                "slideLayout" => {
                    let masters = deck.package.related(&related.target, "slideMaster")?;
                    let parts = masters.into_iter().chain([related.target]);
                    found.extend(
                        parts.map(|it| (it, Kind::Background, "The slides' background".into())),
                    );
                }
                _ => {}
            }
        }
        let new = found.into_iter().filter(|it| seen.insert(it.0.clone()));
        sites.extend(new.map(|(part, kind, label)| Site { part, kind, label }));
    }
    Ok(sites)
}

fn role<'a>(paragraph: Node<'a, '_>) -> Option<&'a str> {
    Some(placeholder(paragraph.ancestors().find(|it| name(*it) == "sp")?)?.0)
}

/// Without the prompts of a layout, and the furniture of a page of notes.
fn paragraphs<'a, 'x>(root: Node<'a, 'x>, kind: Kind) -> impl Iterator<Item = Node<'a, 'x>> {
    all(root, "p").filter(move |it| match kind {
        Kind::Background => role(*it).is_none(),
        Kind::Notes => matches!(role(*it), None | Some("body")),
        _ => true,
    })
}

/// Its runs, fields and breaks, each with its text.
pub(super) fn pieces<'a, 'x>(paragraph: Node<'a, 'x>) -> Vec<(Node<'a, 'x>, String)> {
    let piece = |node| match name(node) {
        "pPr" | "endParaRPr" => None,
        "r" | "fld" => Some((node, child(node, "t").map(words).unwrap_or_default())),
        "br" => Some((node, "\n".into())),
        _ => Some((node, OBJECT.into())),
    };
    elements(paragraph).filter_map(piece).collect()
}

pub(super) fn text_of(paragraph: Node) -> String {
    pieces(paragraph).into_iter().map(|it| it.1).collect()
}

impl Replacement<'_> {
    pub fn apply(&self, deck: &mut Presentation, done: &mut Replaced) -> Result<()> {
        let (mut texts, mut places, mut changing, mut fixed) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for site in sites(deck, self.slide)? {
            let Some(xml) = deck
                .package
                .bytes(&site.part)?
                .map(|_| deck.package.text(&site.part))
                .transpose()?
            else {
                continue;
            };
            let document = shallow(&xml)?;
            let mut has_it = false;
            for paragraph in paragraphs(document.root(), site.kind) {
                let text = text_of(paragraph);
                let found = text::places(&text, self.old);
                has_it |= !found.is_empty();
                let is_shared = site.kind == Kind::Background && self.slide.is_some();
                if !is_repeat(paragraph, site.kind) && !is_shared {
                    places.extend(
                        found
                            .into_iter()
                            .map(|it| (site.label.clone(), texts.len(), it)),
                    );
                }
                texts.push(text);
            }
            let mut values = all(document.root(), "v").chain(all(document.root(), "pt"));
            if site.kind == Kind::Chart
                && values.any(|it| !text::places(&words(it), self.old).is_empty())
            {
                fixed.push(format!(
                    "in the data of a chart ({}), which only PowerPoint's Edit Data can change",
                    site.label.replace(", chart", "").to_lowercase()
                ));
            }
            match site.kind {
                _ if !has_it => {}
                Kind::Background if self.slide.is_some() => fixed.push("in the background that several slides share. Leave out `slide` to change it on all of them".into()),
                _ => changing.push((site, xml.clone())),
            }
        }
        let quote = shortened(self.old, 200);
        let longer =
            |it: &(String, usize, Range<usize>)| text::longer_word(&texts[it.1], it.2.clone());
        let is_word = places.iter().any(|it| longer(it).is_none());
        if is_word {
            let stays = text::stays_within(self.old, places.iter().filter_map(longer).collect());
            done.warnings.extend(stays.filter(|_| self.is_everywhere));
            places.retain(|it| longer(it).is_none());
        }
        match (places.len(), fixed.first()) {
            (0, Some(place)) => {
                return Err(Failure::Invalid(format!("has “{quote}” only {place}.")));
            }
            (0, _) if self.old.trim().contains('\n') => {
                return Err(Failure::Invalid(format!(
                    "does not have “{quote}” in one paragraph. Make an edit for each paragraph."
                )));
            }
            (0, _) => return Err(text::missing(self.old, texts.iter().map(|it| &**it))),
            (2.., _) if !self.is_everywhere => {
                let told = places.into_iter().map(|(label, at, found)| {
                    format!("{label}: {}", text::around(&texts[at], found))
                });
                return Err(text::ambiguous(
                    self.old,
                    &Vec::from_iter(told),
                    "Quote more of it, give `slide`, or set `replace_all`. In a table, use set_cell.",
                ));
            }
            _ => {}
        }
        typography::require_plain(self.new, self.old)?;
        if self.is_everywhere {
            let all = texts.iter().map(|it| &**it);
            done.warnings.extend(text::other_capitals(
                (self.old, self.new),
                self.quotes,
                all,
            )?);
        }
        let found = places.iter().map(|it| &texts[it.1][it.2.clone()]);
        let new = match typography::keeps_straight(self.old, self.new, found) {
            true => self.new.into(),
            false => typography::typeset(self.new, texts.iter().map(|it| &**it)),
        };
        let left = fixed.iter().filter(|_| self.is_everywhere);
        done.warnings
            .extend(left.map(|place| format!("“{quote}” stays {place}.")));
        done.count += places.len();
        for (site, xml) in changing {
            Replacement { new: &new, ..*self }.change(deck, &site, is_word, done)?;
            match site.kind {
                Kind::Slide => drop(done.originals.entry(site.part).or_insert(xml)),
                Kind::Diagram | Kind::Background
                    if self.new.chars().count() > self.old.chars().count() =>
                {
                    done.warnings.push(format!(
                        "{}: the text is longer now, and its fit was not measured.",
                        site.label
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// If the quote `is_word`, it stays within longer words.
    fn change(
        &self,
        deck: &mut Presentation,
        site: &Site,
        is_word: bool,
        done: &mut Replaced,
    ) -> Result<()> {
        let (mut expected, mut links) = (String::new(), Vec::new());
        deck.package.patch(&site.part, |root, patch| {
            let mut removed = Vec::new();
            for paragraph in paragraphs(root, site.kind) {
                let text = text_of(paragraph);
                // A title or a quote with a break in it is one paragraph, and so is a box of SmartArt.
                let divides = matches!(site.kind, Kind::Slide | Kind::Notes) && !self.old.contains('\n') && role(paragraph).is_none_or(|it| family(it) == "body");
                // doc_read shows a bullet as a dash, so the model may write one.
                let new = if divides { self.new.replace("\n- ", "\n") } else { self.new.into() };
                let found = text::places(&text, self.old).into_iter();
                let found = found.filter(|it| !is_word || text::longer_word(&text, it.clone()).is_none());
                let changes: Vec<Change> = found.flat_map(|it| text::changes(&text, it, self.old, &new)).collect();
                if changes.is_empty() {
                    expected += &text;
                    continue;
                }
                links.extend(changed_links(paragraph, &changes));
                let after = rewrite(paragraph, &changes, divides, patch).map_err(|what| Failure::Invalid(format!(
                    "has “{}” in {what} ({}), which cannot be changed as text.",
                    shortened(self.old, 200),
                    site.label.to_lowercase()
                )))?;
                let mut others = paragraph.parent().into_iter().flat_map(|it| children(it, "p"));
                let goes = after.is_empty() && divides && others.any(|it| it != paragraph && !removed.contains(&it));
                if (goes || divides && new.contains('\n')) && is_animated(paragraph, root) {
                    return Err(Failure::Invalid(format!(
                        "shows that text paragraph by paragraph ({}), and its animation would go wrong with one more or less. Change only the words.",
                        site.label.to_lowercase()
                    )));
                }
                if goes {
                    patch.remove(paragraph);
                    removed.push(paragraph);
                }
                if !is_repeat(paragraph, site.kind) {
                    let marked = text::marked(&text, &changes);
                    match done.preview.last_mut().filter(|it| it.0 == site.label) {
                        Some(last) => last.1 += &format!("\n{marked}"),
                        None => done.preview.push((site.label.clone(), marked)),
                    }
                }
                expected += &after;
            }
            Ok(())
        })?;
        if !links.is_empty() {
            deck.package
                .patch(&relations_part(&site.part), |root, patch| {
                    for (id, old, new) in &links {
                        let link = elements(root).find(|it| attribute(*it, "Id") == Some(id));
                        if let Some(link) = link
                            && let Some(address) = attribute(link, "Target")
                                .and_then(|it| text::readdressed(it, old, new))
                        {
                            patch.set_attribute(link, "Target", Some(&address));
                            done.preview.push((
                                site.label.clone(),
                                format!("The link “{old}” now leads to {address}"),
                            ));
                        }
                    }
                    Ok(())
                })?;
        }
        let xml = deck.package.text(&site.part)?;
        let found: String = paragraphs(shallow(&xml)?.root(), site.kind)
            .map(text_of)
            .collect();
        match found.replace('\n', "") == expected.replace('\n', "") {
            true => Ok(()),
            false => Err(unconfirmed()),
        }
    }
}

/// Each link's relation, with its words before and after.
fn changed_links(paragraph: Node, changes: &[Change]) -> Vec<(String, String, String)> {
    let (pieces, mut all) = (pieces(paragraph), BTreeMap::<&str, (String, String)>::new());
    let texts = text::spread(&Vec::from_iter(pieces.iter().map(|it| &*it.1)), changes);
    for ((node, old), new) in pieces.iter().zip(&texts) {
        if let Some(id) = at(*node, &["rPr", "hlinkClick"]).and_then(|it| attribute(it, "id")) {
            let words = all.entry(id).or_default();
            words.0 += old;
            words.1 += new;
        }
    }
    let changed = all.into_iter().filter(|it| it.1.0 != it.1.1);
    changed
        .map(|(id, (old, new))| (id.into(), old, new))
        .collect()
}

/// It is changed with the text that it repeats, but not counted.
pub(super) fn is_repeat(paragraph: Node, kind: Kind) -> bool {
    kind == Kind::Drawn || paragraph.ancestors().any(|it| name(it) == "Fallback")
}

/// An animation names the paragraphs of a shape by their numbers.
fn is_animated(paragraph: Node, root: Node) -> bool {
    let shape = paragraph.ancestors().find(|it| name(*it) == "sp");
    let id = shape.and_then(|it| attribute(all(it, "cNvPr").next()?, "id"));
    all(root, "spTgt").any(|it| attribute(it, "spid") == id && child(it, "txEl").is_some())
}

/// Gives its new text, or words for what is in the way. A new line starts a paragraph if it `divides`.
fn rewrite(
    paragraph: Node,
    changes: &[Change],
    divides: bool,
    patch: &mut Patch,
) -> std::result::Result<String, &'static str> {
    let pieces = pieces(paragraph);
    let texts = text::spread(&Vec::from_iter(pieces.iter().map(|it| &*it.1)), changes);
    let (a, own) = (prefix(paragraph), tag(paragraph));
    for ((node, old), new) in pieces
        .iter()
        .zip(&texts)
        .filter(|(piece, new)| piece.1 != **new)
    {
        let look = child(*node, "rPr").map(source).unwrap_or_default();
        let run = |line: &str| match line {
            "" => String::new(),
            line => format!("<{a}r>{look}<{a}t>{}</{a}t></{a}r>", escaped(line)),
        };
        let between = match divides && name(*node) != "br" {
            true => format!(
                "</{own}><{own}>{}",
                child(paragraph, "pPr").map(source).unwrap_or_default()
            ),
            false => format!("<{a}br>{look}</{a}br>"),
        };
        let runs = |text: &str| Vec::from_iter(text.split('\n').map(run)).join(&between);
        match (name(*node), new.strip_prefix(old), new.strip_suffix(old)) {
            ("r" | "br", ..) => patch.replace(node.range(), runs(new)),
            (_, Some(more), _) => patch.after(*node, runs(more)),
            (_, _, Some(more)) => patch.before(*node, runs(more)),
            ("fld", ..) => return Err("a field, such as the date or the slide's number"),
            _ => return Err("an equation"),
        }
    }
    Ok(texts.concat())
}

/// What the slide at this place says, for the dialog that asks to delete it.
pub(super) fn all_text(deck: &mut Presentation, at: usize) -> Result<String> {
    let part = &deck.slides[at].part;
    let xml = deck.package.text(part)?;
    let document = shallow(&xml)?;
    let shown = all(document.root(), "p").filter(|it| !is_repeat(*it, Kind::Slide));
    let mut lines: Vec<String> = shown
        .map(text_of)
        .filter(|it| !it.trim().is_empty())
        .collect();
    let kinds = [
        ("image", "pictures"),
        ("chart", "charts"),
        ("diagramData", "SmartArt"),
        ("notesSlide", "notes"),
        ("comments", "comments"),
    ];
    let related = deck.package.relations(part)?;
    let held: Vec<&str> = (kinds
        .iter()
        .filter(|kind| related.iter().any(|it| it.kind == kind.0)))
    .map(|it| it.1)
    .collect();
    lines.extend((!held.is_empty()).then(|| format!("(with its {})", held.join(", "))));
    Ok(if lines.is_empty() {
        "(no text)".into()
    } else {
        lines.join("\n")
    })
}
