//! The speaker's notes of a new slide.

use deskhand_documents::nodes::{all, child, shallow};

use super::{
    layouts::placeholder,
    presentation::{Presentation, relation_attribute},
    shapes::{RECTANGLE, SAME_COLOURS, TYPE, holding, part, plain_paragraph, transform, tree},
    theme::{COLOUR_MAP, THEME_TYPE, area, theme},
};
use crate::{
    Result,
    patch::{escaped, prefix},
};

pub(super) fn add(deck: &mut Presentation, slide: &str, lines: &[String]) -> Result<()> {
    let master = match deck.package.related(&deck.main, "notesMaster")?.pop() {
        Some(master) => master,
        None => add_master(deck)?,
    };
    let text = deck.package.text(&master)?;
    let document = shallow(&text)?;
    let body = all(document.root(), "sp")
        .filter_map(placeholder)
        .find(|it| it.0 == "body");
    let mark = format!(
        r#"type="body" idx="{}""#,
        escaped(body.and_then(|it| it.1).unwrap_or("1"))
    );
    let text: String = lines.iter().map(|it| plain_paragraph(it)).collect();
    let shapes = holding(2, "Slide Image", r#"type="sldImg""#, "", "")
        + &holding(3, "Notes", &mark, "", &format!("<a:bodyPr/>{text}"));
    let xml = part(
        "notes",
        "",
        &format!("<p:cSld>{}</p:cSld>{SAME_COLOURS}", tree(&shapes)),
    );
    let notes = (deck.package).add(
        "ppt/notesSlides/notesSlide#.xml",
        &format!("{TYPE}.notesSlide+xml"),
        xml,
    )?;
    deck.package.relate(&notes, "notesMaster", &master)?;
    deck.package.relate(&notes, "slide", slide)?;
    deck.package.relate(slide, "notesSlide", &notes).map(drop)
}

fn add_master(deck: &mut Presentation) -> Result<String> {
    let (package, scale) = (
        &mut deck.package,
        (432.0 / deck.size.width).min(280.0 / deck.size.height),
    );
    let (width, height) = (deck.size.width * scale, deck.size.height * scale);
    let [image, notes] = [
        area(270.0 - width / 2.0, 60.0, width, height),
        area(54.0, 360.0, 432.0, 300.0),
    ]
    .map(|it| transform("a", it) + RECTANGLE);
    let shapes = holding(2, "Slide Image", r#"type="sldImg" idx="2""#, &image, "")
        + &holding(
            3,
            "Notes",
            r#"type="body" idx="1""#,
            &notes,
            "<a:bodyPr/><a:p/>",
        );
    let style = r#"<p:notesStyle><a:lvl1pPr><a:defRPr sz="1200"><a:solidFill><a:schemeClr val="tx1"/></a:solidFill><a:latin typeface="+mn-lt"/></a:defRPr></a:lvl1pPr></p:notesStyle>"#;
    let xml = part(
        "notesMaster",
        "",
        &format!("<p:cSld>{}</p:cSld>{COLOUR_MAP}{style}", tree(&shapes)),
    );
    let master = package.add(
        "ppt/notesMasters/notesMaster#.xml",
        &format!("{TYPE}.notesMaster+xml"),
        xml,
    )?;
    // PowerPoint wants a theme of its own for every master.
    let theme = package.add("ppt/theme/theme#.xml", THEME_TYPE, theme())?;
    package.relate(&master, "theme", &theme)?;
    let (id, relations) = (
        package.relate(&deck.main, "notesMaster", &master)?,
        package.relations_namespace(),
    );
    package.patch(&deck.main, |root, patch| {
        let (p, r) = (prefix(root), relation_attribute(root, relations));
        child(root, "notesMasterIdLst")
            .into_iter()
            .for_each(|it| patch.remove(it));
        let list =
            format!("<{p}notesMasterIdLst><{p}notesMasterId {r}=\"{id}\"/></{p}notesMasterIdLst>");
        patch.insert(
            root,
            list,
            &["handoutMasterIdLst", "sldIdLst", "sldSz", "notesSz"],
        );
        Ok(())
    })?;
    Ok(master)
}
