//! New slides from Markdown, in a deck that has slides or on a template.

use deskhand_documents::{
    child::Failure,
    nodes::{all, attribute, children, elements, name, shallow},
    write::{Draft, draft::words},
};

use super::{
    Slides,
    compose::{Composer, Page},
    flow::Content,
    layouts::{Layout, Purpose},
    notes, outline,
    presentation::Presentation,
    ruler::Ruler,
    shapes::{self, Stock, TYPE, USUAL_TABLE_STYLE},
};
use crate::{Result, limits::NEW_SLIDES, package::DECLARATION, patch::escaped};

pub(super) struct Added {
    pub part: String,
    pub title: String,
    /// What kind of slide it became, and what was done to make it fit.
    pub remarks: Vec<String>,
}

/// `model` is the layout whose design the slides should share.
pub(super) fn add(
    deck: &mut Presentation,
    layouts: &[Layout],
    model: Option<&Layout>,
    slides: &Slides,
    after: Option<usize>,
    ruler: &mut Ruler,
) -> Result<Vec<Added>> {
    let unfit = |why: String| Failure::Invalid(format!("cannot take these slides. {why}"));
    if deck.package.is_strict {
        return Err(unfit(
            "It is in the Strict Open XML format. Ask the user to save it as an ordinary .pptx."
                .into(),
        ));
    }
    let draft = Draft::parse(&slides.markdown).map_err(|it| unfit(it.to_string()))?;
    let topics = outline::topics(draft).map_err(unfit)?;
    let at = deck.place_after(after)?;
    let before = deck.slides[..at].iter().filter(|it| !it.is_deleted).count();
    let mut composer = Composer {
        layouts,
        model,
        slide: deck.size,
        ruler,
    };
    let mut pages = Vec::new();
    for topic in &topics {
        let own = composer.pages(topic, before + pages.len() == 0);
        let own = own.map_err(|why| unfit(format!("Under {}: {why}", topic.name())))?;
        pages.extend(
            own.into_iter()
                .enumerate()
                .map(|(at, page)| (page, topic, at > 0)),
        );
        if pages.len() > NEW_SLIDES {
            return Err(Failure::OverLimit(format!(
                "would get more than the limit of {NEW_SLIDES} new slides. Leave some out, or put long tables in a workbook."
            )));
        }
    }
    let mut stock = Stock {
        figures: slides.figures.iter().map(|it| (it, None)).collect(),
        table_style: table_style(deck)?,
        is_numbered: true,
        footer: None,
        zoom: composer.zoom(),
    };
    if let Some(neighbour) = neighbour(deck, at) {
        stock.is_numbered = deck.text_in(&neighbour, "sldNum")?.is_some();
        stock.footer = Some(deck.text_in(&neighbour, "ftr")?.unwrap_or_default());
    }
    let mut added = Vec::new();
    for (page, topic, is_continued) in pages {
        let part = shapes::write(
            &page,
            before + added.len() + 1,
            &mut deck.package,
            &mut stock,
        )?;
        if !is_continued && !topic.notes.is_empty() {
            notes::add(deck, &part, &topic.notes)?;
        }
        deck.insert(part.clone(), after)?;
        let mut remarks = remarks(&page, stock.zoom);
        remarks.extend(is_continued.then(|| "continues the slide before".into()));
        added.push(Added {
            part,
            title: words(&page.title),
            remarks,
        });
    }
    Ok(added)
}

/// The part of the nearest old slide to a place, other than the first, which often has a design of its own.
pub(super) fn neighbour(deck: &Presentation, at: usize) -> Option<String> {
    let (before, after) = deck.slides.split_at(at);
    let old = before
        .iter()
        .rev()
        .chain(after)
        .filter(|it| it.number.is_some());
    old.min_by_key(|it| it.number == Some(1))
        .map(|it| it.part.clone())
}

fn remarks(page: &Page, zoom: f32) -> Vec<String> {
    let mut remarks = match page.purpose {
        Purpose::Cover => vec!["title slide".into()],
        Purpose::Section => vec!["section slide".into()],
        _ if page.placed.is_empty() => vec!["has only its title".into()],
        _ if page.layout.is_cover() => vec!["on a layout that is meant for a title slide".into()],
        _ => Vec::new(),
    };
    if let Some(title) = page
        .layout
        .holder("title")
        .filter(|_| page.title_scale < 1.0)
    {
        remarks.push(format!(
            "title shrunk to {:.0} pt",
            title.frame.levels[0].size * page.title_scale
        ));
    }
    remarks.extend(
        page.placed
            .iter()
            .filter_map(|placed| match &placed.content {
                Content::Text(_, scale) if *scale < 1.0 => Some(format!(
                    "text shrunk to {:.0} pt",
                    placed.holder.frame.levels[0].size * scale
                )),
                Content::Table(grid) if grid.size < 15.5 * zoom => {
                    Some(format!("table shrunk to {} pt", grid.size))
                }
                _ => None,
            }),
    );
    remarks.dedup();
    remarks
}

fn table_style(deck: &mut Presentation) -> Result<String> {
    let Some(part) = deck.package.related(&deck.main, "tableStyles")?.pop() else {
        return Ok(USUAL_TABLE_STYLE.into());
    };
    let text = deck.package.text(&part)?;
    Ok(attribute(shallow(&text)?.root_element(), "def")
        .unwrap_or(USUAL_TABLE_STYLE)
        .into())
}

/// Takes from a template its slides, and all that tells of them.
pub(super) fn empty(deck: &mut Presentation) -> Result<()> {
    deck.slides.iter_mut().for_each(|it| it.is_deleted = true);
    deck.settle()?;
    let (package, main) = (&mut deck.package, &deck.main);
    package.patch(main, |root, patch| {
        let sections = all(root, "sectionLst").filter_map(|it| it.parent());
        (children(root, "custShowLst")
            .chain(children(root, "modifyVerifier"))
            .chain(sections))
        .for_each(|it| patch.remove(it));
        Ok(())
    })?;
    for part in package.related(main, "presProps")? {
        package.patch(&part, |root, patch| {
            let choices = children(root, "showPr").flat_map(elements);
            choices
                .filter(|it| matches!(name(*it), "custShow" | "sldRg"))
                .for_each(|it| patch.remove(it));
            Ok(())
        })?;
    }
    let stale = [
        "thumbnail",
        "extended-properties",
        "changesInfo",
        "revisionInfo",
        "vbaProject",
    ];
    for from in ["", main] {
        let relations = package.relations(from)?;
        let ids = relations
            .iter()
            .filter(|it| stale.contains(&&*it.kind))
            .map(|it| &*it.id);
        package.unrelate_all(from, &Vec::from_iter(ids))?;
    }
    package.patch("[Content_Types].xml", |root, patch| {
        let is_main = |it: &_| {
            attribute(*it, "PartName")
                .is_some_and(|it| it.trim_start_matches('/').eq_ignore_ascii_case(main))
        };
        let kind = format!("{TYPE}.presentation.main+xml");
        elements(root)
            .filter(is_main)
            .for_each(|it| patch.set_attribute(it, "ContentType", Some(&kind)));
        Ok(())
    })
}

/// In place of the template's title, author and dates.
pub(super) fn entitle(deck: &mut Presentation, title: &str) -> Result<()> {
    let metadata = "http://schemas.openxmlformats.org/package/2006";
    let xml = format!(
        r#"{DECLARATION}<cp:coreProperties xmlns:cp="{metadata}/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{}</dc:title></cp:coreProperties>"#,
        escaped(title)
    );
    if let Some(part) = deck.package.related("", "core-properties")?.pop() {
        deck.package.put(&part, xml);
        return Ok(());
    }
    let is_taken = deck.package.bytes("docProps/core.xml")?.is_some();
    let part = (deck.package).add(
        if is_taken {
            "docProps/core#.xml"
        } else {
            "docProps/core.xml"
        },
        "application/vnd.openxmlformats-package.core-properties+xml",
        xml,
    )?;
    (deck.package)
        .relate(
            "",
            &format!("{metadata}/relationships/metadata/core-properties"),
            &part,
        )
        .map(drop)
}
