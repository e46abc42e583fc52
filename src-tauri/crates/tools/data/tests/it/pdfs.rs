//! What a PDF shows besides plain lines of text.

use std::io::Cursor;

use deskhand_documents::{Content, Pages, Pdf, Wanted};
use deskhand_tool::{Picture, Places};
use image::ImageFormat;
use serde_json::json;

use crate::desk::{Desk, says};

/// Its further objects are numbered from 10, and its pages all draw `content` but for those that
/// have one of `later`.
#[derive(Default)]
pub struct File<'a> {
    pub content: &'a str,
    pub later: &'a [&'a str],
    pub annotations: &'a str,
    pub catalog: &'a str,
    pub objects: &'a [&'a str],
    pub more_pages: usize,
}

pub fn stream(entries: &str, content: &str) -> String {
    format!(
        "<<{entries}/Length {}>> stream\n{content}\nendstream",
        content.len()
    )
}

pub fn text(x: u32, y: u32, words: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({words}) Tj ET\n")
}

fn appearance(words: &str) -> String {
    stream("/Subtype/Form/BBox[0 0 100 20]", &text(2, 5, words))
}

impl File<'_> {
    pub fn bytes(&self) -> Vec<u8> {
        let Self {
            annotations,
            catalog,
            ..
        } = self;
        let font =
            |name| format!("<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>");
        let (plain, symbols) = (font("Helvetica"), font("Wingdings-Regular"));
        let page = |id: usize| {
            format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {} 0 R/Annots[{annotations}]
/Resources<</Font<</F {plain}/W {symbols}/K 12 0 R>>/XObject<</X 10 0 R>>/Properties<</L 11 0 R>>
/ExtGState<</Half<</ca 0.5>>/Multiply<</BM/Multiply>>>>>>>>", if id - 100 <= self.later.len() { id - 97 } else { 3 }
        )
        };
        let pages = 100..=100 + self.more_pages;
        let kids: String = pages.clone().map(|id| format!("{id} 0 R ")).collect();
        let first = [
            format!("<</Type/Catalog/Pages 2 0 R{catalog}>>"),
            format!("<</Type/Pages/Kids[{kids}]/Count {}>>", self.more_pages + 1),
            stream("", self.content),
        ];
        let later = self.later.iter().map(|it| stream("", it));
        let objects = (1..).zip(first.into_iter().chain(later));
        let objects = objects
            .chain((10..).zip(self.objects.iter().map(|it| it.to_string())))
            .chain(pages.map(|id| (id, page(id))));
        let objects: String = objects
            .map(|(id, it)| format!("{id} 0 obj {it} endobj\n"))
            .collect();
        format!("%PDF-1.5\n{objects}trailer <</Root 1 0 R>>\n%%EOF").into()
    }

    pub async fn read(&self, wanted: Wanted) -> Pdf {
        let desk = Desk::new();
        let places = Places::new(&desk.path(""), &desk.path(""), &[]).unwrap();
        match deskhand_documents::read(&places, "a.pdf", self.bytes(), &wanted)
            .await
            .unwrap()
            .content
        {
            Content::Pdf(pdf) => pdf,
            other => panic!("{other:?}"),
        }
    }

    pub async fn text(&self) -> String {
        self.read(Wanted::default()).await.pages.remove(0).text
    }
}

pub async fn drawn(content: &str) -> String {
    File {
        content,
        ..File::default()
    }
    .text()
    .await
}

fn widget(y: u32, entries: &str) -> String {
    format!(
        "<</Subtype/Widget/Rect[100 {} 200 {}]{entries}>>",
        y - 4,
        y + 12
    )
}

#[tokio::test]
async fn every_field_stands_once_beside_its_label_with_its_name_and_value() {
    let ticks = |on: &str, state: &str| format!("/AP<</N<</{on} 10 0 R/Off 10 0 R>>>>/AS/{state}");
    let fields = [
        (
            "/FT/Tx/T(name)/V(Ada)/AP<</N 10 0 R>>".into(),
            r#""name": Ada"#,
        ),
        (
            "/FT/Tx/T(f1)/TU(Fee)/V<FEFF003520AC>".into(),
            r#""f1 (Fee)": 5€"#,
        ),
        ("/FT/Tx/T(price)/V(\\2405)".into(), r#""price": €5"#),
        ("/FT/Tx/T(none)".into(), r#""none": (empty)"#),
        ("/FT/Tx/T(drawn)/AP<</N 10 0 R>>".into(), r#""drawn": Ada"#),
        (
            "/FT/Tx/T(rate)/V(0.12)/AP<</N 13 0 R>>".into(),
            r#""rate": 0.12 (shown as 12%)"#,
        ),
        (
            "/FT/Tx/T(pin)/Ff 8192/V(1234)".into(),
            r#""pin": (a password)"#,
        ),
        ("/Parent 11 0 R/T(town)".into(), r#""home.town": Graz"#),
        (
            format!("/FT/Btn/T(news)/V/Yes{}", ticks("Yes", "Yes")),
            r#""news": [x]"#,
        ),
        (
            format!("/FT/Btn/T(locker){}", ticks("Yes", "Off")),
            r#""locker": [ ]"#,
        ),
        (
            format!("/FT/Btn/T(odd)/V/Yes{}", ticks("Yes", "Off")),
            r#""odd": [ ] (but stored as [x])"#,
        ),
        (
            format!("/Parent 12 0 R{}", ticks("0", "Off")),
            r#""pay": [ ] Cash"#,
        ),
        (
            format!("/Parent 12 0 R{}", ticks("1", "1")),
            r#""pay": [x] Card"#,
        ),
        (
            "/FT/Ch/T(land)/Opt[[(AT)(Austria)](Peru)]/V[(AT)(Peru)]".into(),
            r#""land": Austria, Peru"#,
        ),
        ("/FT/Sig/T(boss)".into(), r#""boss": not signed"#),
    ];
    let rows = || (0..).map(|at| 750 - 18 * at).zip(&fields);
    let labels: String = rows().map(|(y, _)| text(50, y, "Label")).collect();
    let file = File {
        content: &(labels + &text(104, 750, "Ada")),
        annotations: &rows()
            .map(|(y, (entries, _))| widget(y, entries))
            .collect::<String>(),
        objects: &[
            &appearance("Ada"),
            "<</FT/Tx/T(home)/V(Graz)>>",
            "<</FT/Btn/Ff 32768/T(pay)/V/1/Opt[(Cash)(Card)]>>",
            &appearance("12%"),
        ],
        ..File::default()
    };
    let expected = fields.map(|(_, field)| format!("Label\t[Field {field}]"));
    assert_eq!(file.text().await, expected.join("\n"));
}

#[tokio::test]
async fn a_form_that_is_drawn_anew_gives_its_stored_values_and_says_what_is_missing() {
    let file = File {
        content: &text(50, 700, "Amount: ____________________ euros"),
        annotations: &widget(700, "/FT/Tx/T(sum)/V(148.50)/AP<</N 10 0 R>>"),
        catalog: "/AcroForm<</NeedAppearances true/XFA[]/Fields[11 0 R]>>
/Names<</EmbeddedFiles<</Kids[<</Names[(a)<</UF(bill.xml)>>]>>]>>>>",
        objects: &[&appearance("99"), "<</FT/Tx/T(case)/V(A7)>>"],
        ..File::default()
    };
    let text = file.read(Wanted::default()).await.text();
    let field = "_ [Field \"sum\": 148.50] _";
    says(
        &text,
        &[
            "an XFA form",
            field,
            "_ euros\n\n[Field \"case\": A7]\n[Attached file: bill.xml]",
        ],
    );
    assert!(!text.contains("99"), "{text}");
}

#[tokio::test]
async fn comments_stamps_and_links_stand_where_they_are_on_the_page() {
    let cases = [
        (
            "/Text/T(Bo)/Contents(Only 9)",
            200,
            "Pay 900 now\t[Comment by Bo: Only 9]",
        ),
        (
            "/Text/RC(<body><p>Rich</p></body>)",
            200,
            "Pay 900 now\t[Comment: Rich]",
        ),
        ("/Text/F 2/Contents(Hidden)", 200, "Pay 900 now"),
        (
            "/FreeText/Contents(Ada)",
            200,
            "Pay 900 now\t[Added text: Ada]",
        ),
        (
            "/FreeText/Contents(PAID)/AP<</N 10 0 R>>",
            200,
            "Pay 900 now\t[Added text: PAID]",
        ),
        (
            "/Stamp/Name/Draft/AP<</N 10 0 R>>",
            200,
            "Pay 900 now\t[Stamp: PAID]",
        ),
        (
            "/FileAttachment/FS<</F(a.csv)>>",
            200,
            "Pay 900 now\t[Attached file: a.csv]",
        ),
        (
            "/Highlight/Contents(Why?)",
            69,
            "Pay 900 [Highlighted: 900] [Comment: Why?] now",
        ),
        (
            "/Highlight/C[0 1 0]",
            69,
            "Pay [Highlighted green: 900] now",
        ),
        (
            "/StrikeOut/Contents(950)",
            69,
            "Pay ~~900~~ [Comment: 950] now",
        ),
        (
            "/Link/A<</URI(https://a.test/)>>",
            69,
            "Pay [900](https://a.test/) now",
        ),
        ("/Link/A<</URI(https://900)>>", 69, "Pay 900 now"),
        (
            "/Link/A<</URI(https://a.test/)>>",
            200,
            "Pay 900 now\t[Link: https://a.test/]",
        ),
    ];
    let rows = || (0..).map(|at| 750 - 18 * at).zip(&cases);
    let annotation = |(y, (entries, x, _)): (u32, &(&str, u32, &str))| {
        format!(
            "null <</Subtype{entries}/Rect[{x} {} {} {}]>>",
            y - 2,
            x + 18,
            y + 9
        )
    };
    let file = File {
        content: &rows()
            .map(|(y, _)| text(50, y, "Pay 900 now"))
            .collect::<String>(),
        annotations: &rows().map(annotation).collect::<String>(),
        objects: &[&appearance("PAID")],
        ..File::default()
    };
    assert_eq!(file.text().await, cases.map(|case| case.2).join("\n"));
}

#[tokio::test]
async fn drawn_lines_and_small_letters_keep_their_meaning() {
    let rent = text(50, 700, "Rent 900 950");
    for (content, expected) in [
        (format!("{rent} 74 703 m 90.5 703 l S"), "Rent ~~900~~ 950"),
        (format!("{rent} 74 702.5 16.5 0.6 re f"), "Rent ~~900~~ 950"),
        (format!("0 1 -1 0 800 0 cm {rent} 74 703 m 90.5 703 l S"), "Rent ~~900~~ 950"),
        // An underline, a grid's line and a white line strike nothing.
        (format!("10 703 m 500 703 l 10 723 m 500 723 l S {rent} 74 699 m 90.5 699 l S"), "Rent 900 950"),
        (format!("{rent} 1 G 74 703 m 90.5 703 l S"), "Rent 900 950"),
        ("BT /F 10 Tf 50 700 Td ($19) Tj /F 6 Tf 4 Ts (99) Tj ET".into(), "$19^99"),
        ("BT /F 10 Tf 50 700 Td (10) Tj 4 Ts (6) Tj ET".into(), "10^6"),
        ("BT /F 10 Tf 50 700 Td (H) Tj /F 6 Tf -2 Ts (2) Tj /F 10 Tf 0 Ts (O) Tj ET".into(), "H_(2)O"),
        (text(50, 700, "CO  gas") + "BT /F 6 Tf 65 698 Td (2) Tj ET", "CO_2 gas"),
        ("BT /F 6 Tf 50 704 Td (7) Tj /F 10 Tf -4 Ts ( See) Tj ET".into(), "^7 See"),
        ("BT /W 10 Tf 50 700 Td (\\376) Tj /F 10 Tf ( Yes ) Tj /W 10 Tf (\\250) Tj /F 10 Tf ( No) Tj ET".into(), "☑ Yes ☐ No"),
        (
            text(64, 700, "Yes") + &text(64, 685, "No") + "50 699 9 9 re 50 684 9 9 re S 51 703 m 54 700 l 58 707 l S",
            "[x] Yes\n[ ] No",
        ),
    ] {
        assert_eq!(drawn(&content).await, expected, "{content}");
    }
}

#[tokio::test]
async fn text_is_found_in_nested_drawings_but_not_in_hidden_layers() {
    let file = File {
        content: &format!(
            "q 1 0 0 1 48 595 cm /X Do Q /OC/L BDC {} EMC {}",
            text(50, 650, "Secret"),
            text(50, 700, "Above")
        ),
        catalog: "/OCProperties<</OCGs[11 0 R]/D<</OFF[11 0 R]>>>>",
        objects: &[&appearance("Below"), "<</Type/OCG>>"],
        ..File::default()
    };
    assert_eq!(file.text().await, "Above\n\nBelow");
}

#[tokio::test]
async fn a_chart_leaves_a_marker_and_a_ruled_table_does_not() {
    let around = |drawing: &str| text(50, 700, "Before") + drawing + "\n" + &text(50, 400, "After");
    for chart in [
        "60 500 20 50 re 100 500 20 90 re 140 500 20 70 re f",
        "60 500 m 100 580 l 140 540 l 180 600 l S",
    ] {
        assert_eq!(
            drawn(&around(chart)).await,
            "Before\n\n[Chart or drawing]\n\nAfter"
        );
    }
    let table = "60 500 90 20 re 150 500 50 20 re 200 500 70 20 re B 60 480 m 270 480 l S";
    assert_eq!(drawn(&around(table)).await, "Before\n\nAfter");
}

#[tokio::test]
async fn columns_are_read_in_turn_even_with_notes_and_a_table_row_by_row() {
    let line = |side: &str, at: u32| format!("The {side} side has this line, number {at}.");
    let part = |side: &str, lines: std::ops::Range<u32>| -> String {
        let x = if side == "left" { 50 } else { 320 };
        lines
            .map(|at| text(x, 750 - 12 * at, &line(side, at)))
            .collect()
    };
    let both = |lines: std::ops::Range<u32>| part("left", lines.clone()) + &part("right", lines);
    // The notes at the foot are drawn first, and the heads last.
    let columns = drawn(&[both(29..30), both(28..29), both(1..28), both(0..1)].concat()).await;
    says(
        &columns,
        &[&*format!("{}\n\n{}", line("left", 29), line("right", 0))],
    );
    let table = drawn(
        &(0..8)
            .map(|row| both(row * 4..row * 4 + 4))
            .collect::<String>(),
    )
    .await;
    says(
        &table,
        &[&*format!("{}\t{}", line("left", 4), line("right", 4))],
    );
}

#[tokio::test]
async fn only_the_pages_that_are_needed_are_read_and_shown() {
    let content = &(text(50, 700, "One") + &text(50, 688, "Two"));
    let file = File {
        content,
        more_pages: 19,
        ..File::default()
    };
    for (lines, pages) in [(3, 1), (4, 2), (7, 2), (8, 3), (500, 20)] {
        let pdf = file
            .read(Wanted {
                lines: Some(lines),
                ..Wanted::default()
            })
            .await;
        assert_eq!((pdf.pages.len(), pdf.count), (pages, 20), "{lines}");
        assert!(pdf.pages.iter().all(|page| page.picture.is_none()));
    }
    let pages = Pages::parse("12-").unwrap();
    let pdf = file
        .read(Wanted {
            pages,
            pictures: true,
            ..Wanted::default()
        })
        .await;
    assert_eq!(
        pdf.pages
            .iter()
            .filter(|page| page.picture.is_some())
            .count(),
        8
    );
    says(
        &pdf.text(),
        &["[Page 12 of 20.]\nOne", "[Page 20 of 20. It is not shown"],
    );
}

#[tokio::test]
async fn no_letter_is_lost_among_any_lines_boxes_and_comments() {
    let mut random = fastrand::Rng::with_seed(18);
    for _ in 0..15 {
        let (mut content, mut annotations) = (String::new(), String::new());
        for at in 0..80 {
            let (x, y) = (20 + at % 4 * random.u32(130..135), 700 - at / 4 * 9);
            let (size, rise) = (random.u32(4..14), random.i32(-3..4));
            let (width, height) = (random.u32(0..60), random.u32(0..12));
            content += &format!(
                "BT /F {size} Tf {rise} Ts {x} {y} Td (Z __ Q) Tj ET {x} {y} {width} {height} re S\n"
            );
            let kind = random
                .choice(["Widget", "Text", "StrikeOut", "Link/A<</URI(a:b)>>"])
                .unwrap();
            annotations += &format!(
                "<</Subtype/{kind}/Contents(c)/Rect[{} {y} {} {}]>>",
                x + width,
                x + 20,
                y + height
            );
        }
        let text = File {
            content: &content,
            annotations: &annotations,
            ..File::default()
        }
        .text()
        .await;
        assert_eq!(
            ["Z", "Q"].map(|it| text.matches(it).count()),
            [80, 80],
            "{text}"
        );
    }
}

/// The lines on white, at 100 dots an inch.
fn printed(desk: &Desk) -> image::GrayImage {
    let lines = [
        "Please pay within fourteen days.",
        "The amount due is 812.40 euros.",
        "Thank you for your order.",
    ];
    let content: String = (0..)
        .zip(lines)
        .map(|(at, line)| text(25, 370 - 14 * at, line))
        .collect();
    desk.put(
        "print.pdf",
        File {
            content: &format!("2 0 0 2 0 0 cm {content}"),
            ..File::default()
        }
        .bytes(),
    );
    desk.run(
        "pdftoppm",
        &[
            "-r",
            "100",
            "-H",
            "250",
            "-png",
            "-singlefile",
            "print.pdf",
            "print",
        ],
    );
    image::open(desk.path("print.png")).unwrap().into_luma8()
}

/// The top of a page with this content, at 144 dots an inch.
pub fn scanned(content: &str, height: u32) -> image::GrayImage {
    let (desk, height) = (Desk::new(), height.to_string());
    let file = File {
        content,
        ..File::default()
    };
    desk.put("a.pdf", file.bytes());
    let how = ["-r", "144", "-H", &height, "-png", "-singlefile"];
    desk.run("pdftoppm", &[&how[..], &["a.pdf", "a"]].concat());
    image::open(desk.path("a.png")).unwrap().into_luma8()
}

pub fn picture(pixels: &image::GrayImage) -> String {
    let (width, height) = pixels.dimensions();
    let entries = format!(
        "/Subtype/Image/Width {width}/Height {height}/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/ASCIIHexDecode"
    );
    stream(
        &entries,
        &pixels
            .iter()
            .map(|it| format!("{it:02x}"))
            .collect::<String>(),
    )
}

#[tokio::test]
async fn a_large_picture_gives_its_words_and_a_logo_only_a_marker() {
    let image = picture(&printed(&Desk::new()));
    let page = |size: &str| {
        format!(
            "{}q {size} 50 500 cm /X Do Q {}",
            text(50, 700, "Before"),
            text(50, 400, "After")
        )
    };
    let objects = &[&*image];
    let large = File {
        content: &page("500 0 0 150"),
        objects,
        ..File::default()
    };
    let read = large.read(Wanted::default()).await;
    says(
        &read.text(),
        &[
            "Before\n\n[Picture, read by OCR",
            "due is 812.40 euros.\n",
            "order.]\n\nAfter",
        ],
    );
    assert!(read.pages[0].picture.is_some());

    let long = File {
        more_pages: 8,
        ..large
    }
    .read(Wanted::default())
    .await;
    says(
        &long.text(),
        &[
            "[Page 1 of 9. Its pictures were not read",
            "[Page 2 of 9.]\nBefore\n\n[Picture]",
        ],
    );
    let logo = File {
        content: &page("100 0 0 30"),
        objects,
        ..File::default()
    };
    let logo = logo.read(Wanted::default()).await;
    assert_eq!(logo.text(), "[Page 1 of 1.]\nBefore\n\n[Picture]\n\nAfter");
    assert!(logo.pages[0].picture.is_none());
}

#[tokio::test]
async fn a_scan_is_set_upright_whichever_way_it_lies_and_keeps_its_comments() {
    let image = picture(&printed(&Desk::new()));
    for turn in [
        "-500 0 0 -150 550 200",
        "0 500 -150 0 200 50",
        "0 -500 150 0 400 750",
    ] {
        let file = File {
            content: &format!("{turn} cm /X Do"),
            annotations: "<</Subtype/Text/Rect[9 9 20 20]/Contents(Paid)>>",
            objects: &[&image],
            ..File::default()
        };
        let page = file.read(Wanted::default()).await.pages.remove(0);
        says(
            &page.text,
            &["The amount due is 812.40 euros.", "[Comment: Paid]"],
        );
        let shown = image::load_from_memory(&page.picture.unwrap())
            .unwrap()
            .into_luma8();
        let ink = shown.enumerate_pixels().filter(|(.., grey)| grey[0] < 100);
        let lowest = ink.map(|(_, y, _)| y).max().unwrap();
        assert!(lowest < shown.height() / 2, "{turn}: ink at {lowest}");
    }
}

#[tokio::test]
async fn a_scan_that_cannot_be_read_gives_no_gibberish() {
    let mirrored = File {
        content: "-500 0 0 150 550 600 cm /X Do",
        objects: &[&picture(&printed(&Desk::new()))],
        ..File::default()
    };
    let page = mirrored.read(Wanted::default()).await.pages.remove(0);
    assert_eq!((&*page.text, page.picture.is_some()), ("", true));
}

#[test]
fn a_photograph_follows_its_orientation_tag() {
    let mut file = Cursor::new(Vec::new());
    let left_is_white =
        image::GrayImage::from_fn(64, 32, |x, _| [if x < 32 { 255 } else { 0 }].into());
    left_is_white
        .write_to(&mut file, ImageFormat::Jpeg)
        .unwrap();
    let mut file = file.into_inner();
    let turn_right =
        b"\xFF\xE1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    file.splice(2..2, *turn_right);
    let picture = Picture::from_file(file).unwrap();
    let pixels = image::load_from_memory(&picture.bytes)
        .unwrap()
        .into_luma8();
    assert_eq!(
        (picture.width, picture.height, pixels.width()),
        (32, 64, 32)
    );
    assert!(pixels[(16, 8)][0] > 200 && pixels[(16, 56)][0] < 50);
}

#[tokio::test]
async fn what_is_written_raised_lowered_or_struck_reads_back_so() {
    let desk = Desk::new();
    let markdown = "H<sub>2</sub>O costs $19<sup>99</sup>, not <del>$40</del> or ~~two words~~.";
    for path in ["a.pdf", "a.docx"] {
        desk.ok("doc_write", json!({ "path": path, "markdown": markdown }))
            .await;
        says(
            &desk.read(path).await.text,
            &["H_(2)O costs $19^99, not ~~$40~~ or ~~two words~~."],
        );
    }
}

#[tokio::test]
async fn an_accent_that_is_drawn_apart_joins_its_letter() {
    let content =
        r"BT /F 10 Tf 50 700 Td [(M) -110 (\250) 443 (uller c) 420 (\270) -87 (a `b)] TJ ET";
    assert_eq!(drawn(content).await, "Müller ça `b");
}

#[tokio::test]
async fn the_few_real_letters_on_a_scan_are_kept_beside_what_ocr_reads() {
    let picture = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS/G /F/AHx ID FF> EI Q\n";
    let content =
        format!("{picture}BT /F 24 Tf 50 700 Td (Received with thanks, number Il1O0) Tj ET");
    says(
        &drawn(&content).await,
        &["[Not from OCR:]\nReceived with thanks, number Il1O0"],
    );
}
