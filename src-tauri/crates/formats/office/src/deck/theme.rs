//! The design of a deck that has no template: an empty 16:9 presentation, which is then used as one.

use std::io::{Cursor, Write};

use deskhand_documents::child::Failure;
use zip::{ZipWriter, result::ZipResult, write::SimpleFileOptions};

use super::{
    frame::Area,
    shapes::{
        RECTANGLE, SAME_COLOURS, TYPE, emu, holding, part, plain_paragraph, slide_number,
        transform, tree,
    },
};
use crate::{
    Result,
    package::{DECLARATION, Package},
};

pub(super) const THEME_TYPE: &str = "application/vnd.openxmlformats-officedocument.theme+xml";
pub(super) const COLOUR_MAP: &str = r#"<p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" accent1="accent1" accent2="accent2" accent3="accent3" accent4="accent4" accent5="accent5" accent6="accent6" hlink="hlink" folHlink="folHlink"/>"#;
const DRAWING: &str = r#"xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main""#;
const MAIN: &str = "ppt/presentation.xml";
const COLOURS: [(&str, &str); 12] = [
    ("dk1", "232A33"),
    ("lt1", "FFFFFF"),
    ("dk2", "14304F"),
    ("lt2", "F1F5F9"),
    ("accent1", "1F6FB2"),
    ("accent2", "F0A030"),
    ("accent3", "22A08F"),
    ("accent4", "D1584F"),
    ("accent5", "7C66B5"),
    ("accent6", "8494A5"),
    ("hlink", "1F6FB2"),
    ("folHlink", "7C66B5"),
];
const BODY: Area = area(60.0, 124.0, 840.0, 366.0);
const TITLE: &str = r#"type="title""#;

pub(super) const fn area(x: f32, y: f32, width: f32, height: f32) -> Area {
    Area {
        x,
        y,
        width,
        height,
    }
}

fn fill(colour: &str, percent: u32) -> String {
    let alpha =
        String::from_iter((percent < 100).then(|| format!(r#"<a:alpha val="{percent}000"/>"#)));
    format!(r#"<a:solidFill><a:schemeClr val="{colour}">{alpha}</a:schemeClr></a:solidFill>"#)
}

pub(super) fn theme() -> String {
    let colours = COLOURS
        .map(|(name, value)| format!(r#"<a:{name}><a:srgbClr val="{value}"/></a:{name}>"#))
        .concat();
    // Every system has it, or a font with the same widths, so lines break where they were measured to.
    let font = r#"<a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/>"#;
    let own = fill("phClr", 100);
    let lines = [6350, 12700, 19050]
        .map(|width| format!(r#"<a:ln w="{width}">{own}</a:ln>"#))
        .concat();
    let (fills, effects) = (
        own.repeat(3),
        "<a:effectStyle><a:effectLst/></a:effectStyle>".repeat(3),
    );
    format!(
        r#"{DECLARATION}<a:theme {DRAWING} name="Harbour"><a:themeElements><a:clrScheme name="Harbour">{colours}</a:clrScheme><a:fontScheme name="Harbour"><a:majorFont>{font}</a:majorFont><a:minorFont>{font}</a:minorFont></a:fontScheme><a:fmtScheme name="Harbour"><a:fillStyleLst>{fills}</a:fillStyleLst><a:lnStyleLst>{lines}</a:lnStyleLst><a:effectStyleLst>{effects}</a:effectStyleLst><a:bgFillStyleLst>{fills}</a:bgFillStyleLst></a:fmtScheme></a:themeElements></a:theme>"#
    )
}

fn letters(size: u32, more: &str, colour: &str, font: &str) -> String {
    format!(
        r#"<a:defRPr sz="{size}00"{more}>{}<a:latin typeface="+{font}-lt"/><a:ea typeface="+{font}-ea"/><a:cs typeface="+{font}-cs"/></a:defRPr>"#,
        fill(colour, 100)
    )
}

fn ornament(id: usize, shape: &str, place: Area, fill: &str) -> String {
    format!(
        r#"<p:sp><p:nvSpPr><p:cNvPr id="{id}" name="Ornament {id}"/><p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr><p:spPr>{}<a:prstGeom prst="{shape}"><a:avLst/></a:prstGeom>{fill}<a:ln><a:noFill/></a:ln></p:spPr></p:sp>"#,
        transform("a", place)
    )
}

/// A placeholder of the master or of a layout. Without a place it has the master's.
fn holder(id: usize, mark: &str, place: Option<(Area, &str)>, style: &str) -> String {
    let (name, text) = match mark {
        _ if mark.contains("sldNum") => ("Slide Number", slide_number("‹#›")),
        _ if mark.contains("ftr") => ("Footer", "<a:p/>".into()),
        _ if mark.contains("\"dt\"") => ("Date", "<a:p/>".into()),
        _ if !mark.contains("idx") => ("Title", plain_paragraph("Add a title")),
        _ => ("Text", plain_paragraph("Add text")),
    };
    let (properties, body) = match place {
        Some((area, anchor)) => (
            transform("a", area) + RECTANGLE,
            format!(
                r#"<a:bodyPr lIns="0" tIns="0" rIns="0" bIns="0" anchor="{anchor}"><a:normAutofit/></a:bodyPr>"#
            ),
        ),
        None => (String::new(), "<a:bodyPr/>".into()),
    };
    holding(
        id,
        name,
        mark,
        &properties,
        &format!("{body}<a:lstStyle>{style}</a:lstStyle>{text}"),
    )
}

fn unmarked(alignment: &str, letters: &str) -> String {
    format!(r#"<a:lvl1pPr marL="0" indent="0" algn="{alignment}"><a:buNone/>{letters}</a:lvl1pPr>"#)
}

fn footers(is_master: bool) -> String {
    let all = [
        ("ftr", area(60.0, 502.0, 560.0, 20.0), "l"),
        ("dt", area(640.0, 502.0, 180.0, 20.0), "r"),
        ("sldNum", area(840.0, 502.0, 60.0, 20.0), "r"),
    ];
    let quiet = r#"<a:defRPr sz="1100"><a:solidFill><a:schemeClr val="accent6"><a:lumMod val="75000"/></a:schemeClr></a:solidFill></a:defRPr>"#;
    let footer = |((kind, place, alignment), id): ((&str, Area, &str), usize)| {
        let style = String::from_iter(is_master.then(|| unmarked(alignment, quiet)));
        holder(
            id,
            &format!(r#"type="{kind}" idx="{id}""#),
            is_master.then_some((place, "ctr")),
            &style,
        )
    };
    all.into_iter().zip(10..).map(footer).collect()
}

fn ground(colour: &str) -> String {
    format!(
        "<p:bg><p:bgPr>{}<a:effectLst/></p:bgPr></p:bg>",
        fill(colour, 100)
    )
}

fn master(layouts: &str) -> String {
    let shapes = [
        ornament(4, "rect", area(0.0, 0.0, 960.0, 8.0), &fill("tx2", 100)),
        ornament(5, "rect", area(60.0, 0.0, 72.0, 8.0), &fill("accent2", 100)),
        holder(2, TITLE, Some((area(60.0, 34.0, 840.0, 74.0), "ctr")), ""),
        holder(3, r#"type="body" idx="1""#, Some((BODY, "t")), ""),
        footers(true),
    ];
    let level = |number: u32| {
        let (size, before, sign) = match number {
            1 => (22, 12, '•'),
            2 => (19, 5, '–'),
            _ => (17, 4, '•'),
        };
        format!(
            r#"<a:lvl{number}pPr marL="{}" indent="{}" algn="l"><a:spcBef><a:spcPts val="{before}00"/></a:spcBef><a:buClr><a:schemeClr val="accent1"/></a:buClr><a:buFont typeface="Arial"/><a:buChar char="{sign}"/>{}</a:lvl{number}pPr>"#,
            emu(24.0 * number as f32),
            emu(-24.0),
            letters(size, "", "tx1", "mn")
        )
    };
    let content = format!(
        r#"<p:cSld>{}{}</p:cSld>{COLOUR_MAP}<p:sldLayoutIdLst>{layouts}</p:sldLayoutIdLst><p:hf hdr="0" ftr="0" dt="0"/><p:txStyles><p:titleStyle><a:lvl1pPr algn="l"><a:lnSpc><a:spcPct val="95000"/></a:lnSpc><a:buNone/>{}</a:lvl1pPr></p:titleStyle><p:bodyStyle>{}</p:bodyStyle><p:otherStyle>{}</p:otherStyle></p:txStyles>"#,
        ground("bg1"),
        tree(&shapes.concat()),
        letters(30, r#" b="1""#, "tx2", "mj"),
        String::from_iter((1..=9).map(level)),
        plain_text()
    );
    part("sldMaster", "", &content)
}

fn plain_text() -> String {
    format!("<a:lvl1pPr>{}</a:lvl1pPr>", letters(18, "", "tx1", "mn"))
}

fn layouts() -> [String; 6] {
    let layout = |kind: &str, name: &str, colour: Option<&str>, shapes: &[String]| {
        let own = if colour.is_some() {
            r#" showMasterSp="0""#
        } else {
            ""
        };
        let (ground, shapes) = (
            colour.map(ground).unwrap_or_default(),
            tree(&shapes.concat()),
        );
        let content = format!(r#"<p:cSld name="{name}">{ground}{shapes}</p:cSld>{SAME_COLOURS}"#);
        part(
            "sldLayout",
            &format!(r#"{own} type="{kind}" preserve="1""#),
            &content,
        )
    };
    let text = |size, colour| {
        unmarked(
            "l",
            &format!(
                r#"<a:defRPr sz="{size}00">{}</a:defRPr>"#,
                fill(colour, 100)
            ),
        )
    };
    let (title, footers) = (holder(2, TITLE, None, ""), footers(false));
    let cover = [
        ornament(
            4,
            "rect",
            area(780.0, 0.0, 180.0, 540.0),
            &fill("accent1", 22),
        ),
        ornament(
            5,
            "rtTriangle",
            area(780.0, 180.0, 180.0, 180.0),
            &fill("accent1", 100),
        ),
        ornament(
            6,
            "rect",
            area(780.0, 360.0, 180.0, 180.0),
            &fill("accent1", 55),
        ),
        ornament(
            7,
            "ellipse",
            area(825.0, 405.0, 90.0, 90.0),
            &fill("accent2", 100),
        ),
        holder(
            2,
            r#"type="ctrTitle""#,
            Some((area(72.0, 90.0, 660.0, 214.0), "b")),
            &text(46, "bg1"),
        ),
        holder(
            3,
            r#"type="subTitle" idx="1""#,
            Some((area(72.0, 324.0, 660.0, 140.0), "t")),
            &text(22, "bg2"),
        ),
    ];
    let section = [
        ornament(4, "rect", area(0.0, 0.0, 180.0, 540.0), &fill("tx2", 100)),
        ornament(
            5,
            "rtTriangle",
            area(0.0, 360.0, 180.0, 180.0),
            &fill("accent1", 100),
        ),
        ornament(
            6,
            "ellipse",
            area(160.0, 242.0, 40.0, 40.0),
            &fill("accent2", 100),
        ),
        holder(
            2,
            TITLE,
            Some((area(240.0, 110.0, 660.0, 176.0), "b")),
            &text(40, "tx2"),
        ),
        holder(
            3,
            r#"type="body" idx="1""#,
            Some((area(240.0, 300.0, 660.0, 140.0), "t")),
            &text(20, "tx1"),
        ),
        footers.clone(),
    ];
    let column = |at: usize| {
        holder(
            3 + at,
            &format!(r#"sz="half" idx="{}""#, at + 1),
            Some((BODY.column(at, 2), "t")),
            "",
        )
    };
    [
        layout("title", "Title Slide", Some("tx2"), &cover),
        layout(
            "obj",
            "Title and Content",
            None,
            &[
                title.clone(),
                holder(3, r#"idx="1""#, None, ""),
                footers.clone(),
            ],
        ),
        layout("secHead", "Section Header", Some("bg2"), &section),
        layout(
            "twoObj",
            "Two Content",
            None,
            &[title.clone(), column(0), column(1), footers.clone()],
        ),
        layout("titleOnly", "Title Only", None, &[title, footers.clone()]),
        layout("blank", "Blank", None, &[footers]),
    ]
}

fn table_styles() -> String {
    const ID: &str = "{3F6B9A10-52C7-4E8D-A1B4-7C0D2E9F5A68}";
    let text = |bold: &str, colour: &str| {
        format!(
            r#"<a:tcTxStyle{bold}><a:fontRef idx="minor"><a:prstClr val="black"/></a:fontRef><a:schemeClr val="{colour}"/></a:tcTxStyle>"#
        )
    };
    let cell = |borders: &str, colour| {
        format!(
            "<a:tcStyle><a:tcBdr>{borders}</a:tcBdr><a:fill>{}</a:fill></a:tcStyle>",
            fill(colour, 100)
        )
    };
    let borders = ["left", "right", "top", "bottom", "insideH", "insideV"].map(|side| match side {
        "bottom" => format!(
            r#"<a:bottom><a:ln w="9525">{}</a:ln></a:bottom>"#,
            fill("accent6", 100)
        ),
        _ => format!("<a:{side}><a:ln><a:noFill/></a:ln></a:{side}>"),
    });
    format!(
        r#"{DECLARATION}<a:tblStyleLst {DRAWING} def="{ID}"><a:tblStyle styleId="{ID}" styleName="Harbour"><a:wholeTbl>{}{}</a:wholeTbl><a:band2H>{}</a:band2H><a:firstRow>{}{}</a:firstRow></a:tblStyle></a:tblStyleLst>"#,
        text("", "dk1"),
        cell(&borders.concat(), "lt1"),
        cell("", "lt2"),
        text(r#" b="on""#, "lt1"),
        cell("", "dk2")
    )
}

/// An archive that holds only what says where its main part is.
fn bare() -> ZipResult<Vec<u8>> {
    let package = "http://schemas.openxmlformats.org/package/2006";
    let types = format!(
        r#"<Types xmlns="{package}/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/></Types>"#
    );
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("[Content_Types].xml", SimpleFileOptions::default())?;
    write!(archive, "{DECLARATION}{types}")?;
    Ok(archive.finish()?.into_inner())
}

pub(super) fn presentation() -> Result<Vec<u8>> {
    // Masters and layouts share a range of ids that starts here.
    const FIRST_ID: u32 = 1 << 31;
    let bare = bare().map_err(Failure::damaged)?;
    let mut package = Package::open(&bare)?;
    let mut add = |from: &str, kind: &str, name: &str, content_type: &str, xml: String| {
        let part = package.add(name, content_type, xml)?;
        Ok::<_, Failure>((package.relate(from, kind, &part)?, part))
    };
    let of = |kind: &str| format!("{TYPE}.{kind}+xml");
    add(
        "",
        "officeDocument",
        MAIN,
        &of("presentation.main"),
        String::new(),
    )?;
    let (master_id, master_part) = add(
        MAIN,
        "slideMaster",
        "ppt/slideMasters/slideMaster#.xml",
        &of("slideMaster"),
        String::new(),
    )?;
    add(
        MAIN,
        "presProps",
        "ppt/presProps.xml",
        &of("presProps"),
        part("presentationPr", "", ""),
    )?;
    add(
        MAIN,
        "viewProps",
        "ppt/viewProps.xml",
        &of("viewProps"),
        part("viewPr", "", ""),
    )?;
    add(
        MAIN,
        "tableStyles",
        "ppt/tableStyles.xml",
        &of("tableStyles"),
        table_styles(),
    )?;
    let (_, theme) = add(MAIN, "theme", "ppt/theme/theme#.xml", THEME_TYPE, theme())?;
    let mut list = String::new();
    for (xml, number) in layouts().into_iter().zip(FIRST_ID + 1..) {
        let layout = package.add("ppt/slideLayouts/slideLayout#.xml", &of("slideLayout"), xml)?;
        package.relate(&layout, "slideMaster", &master_part)?;
        let id = package.relate(&master_part, "slideLayout", &layout)?;
        list += &format!(r#"<p:sldLayoutId id="{number}" r:id="{id}"/>"#);
    }
    package.relate(&master_part, "theme", &theme)?;
    package.put(&master_part, master(&list));
    let content = format!(
        r#"<p:sldMasterIdLst><p:sldMasterId id="{FIRST_ID}" r:id="{master_id}"/></p:sldMasterIdLst><p:sldSz cx="12192000" cy="6858000"/><p:notesSz cx="6858000" cy="9144000"/><p:defaultTextStyle>{}</p:defaultTextStyle>"#,
        plain_text()
    );
    package.put(MAIN, part("presentation", "", &content));
    package.finish()
}
