//! What paint and lines do to a PDF's text: they hide it, strike it or give it a sign.

use crate::pdfs::{File, drawn, stream, text};

#[tokio::test]
async fn text_that_cannot_be_seen_is_kept_apart_from_what_can() {
    let (due, old) = (text(50, 700, "Due 900.00"), text(71, 700, "900.00"));
    let label = text(50, 700, "Due");
    let (patch, new) = ("q 1 g 70 696 40 14 re f Q", text(71, 700, "950.00"));
    for content in [
        format!("{due} {patch} {new}"),
        format!("{label} {old} {patch} {new}"),
        format!("{label} 1 g {old} 0 g {new}"),
        format!("{label} 3 Tr {old} 0 Tr {new}"),
        format!("{label} q 1 0 0 rg 70 696 40 14 re f {old} Q {new}"),
        format!("{label} q 0 0 9 9 re W n {old} Q {new}"),
    ] {
        assert_eq!(
            drawn(&content).await,
            "Due 950.00\n\n[Hidden text: 900.00]",
            "{content}"
        );
    }
    let file = File {
        content: &due,
        annotations: "<</Subtype/FreeText/Rect[70 696 110 710]/AP<</N 10 0 R>>>>",
        objects: &[&stream(
            "/Subtype/Form/BBox[0 0 40 14]",
            &format!("1 g 0 0 40 14 re f 0 g {}", text(1, 4, "950.00")),
        )],
        ..File::default()
    };
    assert_eq!(
        file.text().await,
        "Due [Added text: 950.00]\n\n[Hidden text: 900.00]"
    );
}

#[tokio::test]
async fn text_that_shows_on_or_through_paint_is_not_hidden() {
    let (due, area) = (text(50, 700, "Due 900.00"), "40 690 100 30 re");
    let picture = "q 100 0 0 30 40 690 cm BI /W 1 /H 1 /BPC 8 /CS/G /F/AHx ID 00> EI Q";
    for content in [
        format!("{area} f 1 g {due}"),
        format!("20 w 40 703 m 140 703 l S 1 g {due}"),
        format!("{picture} 1 g {due}"),
        format!("{picture} 3 Tr {due}"),
        format!("{due} {picture}"),
        format!("{due} /Half gs {area} f"),
        format!("{due} /Multiply gs 1 1 0 rg {area} f"),
        format!("{due} {area} 42 692 96 26 re f*"),
        format!("1 g 2 Tr {due}"),
        format!("1 g {due} 0 g {due}"),
    ] {
        let read = drawn(&content).await.replace("[Picture]", "");
        assert_eq!(read.trim(), "Due 900.00", "{content}");
    }
}

#[tokio::test]
async fn what_is_printed_twice_is_read_once_and_two_texts_in_one_place_stay_whole() {
    let due = text(50, 700, "Due 900.00");
    assert_eq!(
        drawn(&format!("{due} 1 0 0 1 0.3 0 cm {due}")).await,
        "Due 900.00"
    );
    let letter = |(x, digit)| format!("{0} q 1 0 0 1 0.3 0.2 cm {0} Q ", text(x, 700, digit));
    let letters = [(50, "9"), (56, "0"), (62, "0")].map(letter);
    assert_eq!(drawn(&letters.concat()).await, "900");
    let both = text(50, 700, "900.00") + &text(50, 700, "950.00");
    assert_eq!(drawn(&both).await, "900.00 950.00");
}

#[tokio::test]
async fn a_line_strikes_a_row_or_a_figure_or_is_its_minus() {
    let row = text(50, 700, "Tea") + &text(150, 700, "900");
    for (line, expected) in [
        ("20 703 m 500 703 l S", "~~Tea~~\t~~900~~"),
        ("150 699 m 167 708 l S", "Tea\t~~900~~"),
        (
            "0.97 0.25 -0.25 0.97 150 701 cm 0 0 18 1 re f",
            "Tea\t~~900~~",
        ),
        ("145 703 4 0.7 re f", "Tea\t-900"),
        ("167.5 703 m 171.5 703 l S", "Tea\t900-"),
        // The tick of an axis, and a leader.
        ("145 703 m 149 703 l 145 600 m 145 750 l S", "Tea\t900"),
        ("139 703 m 143 703 l 145 703 m 149 703 l S", "Tea\t900"),
    ] {
        assert_eq!(drawn(&format!("{row} {line}")).await, expected, "{line}");
    }
    let (line, number) = ("20 703 m 500 703 l S", text(150, 700, "87"));
    assert_eq!(drawn(&format!("{line} {number}")).await, "~~87~~");
    assert_eq!(
        drawn(&format!("{line} 1 g 140 695 30 16 re f 0 g {number}")).await,
        "87"
    );
}
