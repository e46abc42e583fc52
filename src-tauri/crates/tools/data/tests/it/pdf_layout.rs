//! How a PDF's letters make words, lines and tables.

use deskhand_documents::{Pages, Wanted};

use crate::{
    desk::says,
    pdfs::{File, drawn, picture, scanned, text},
};

const HEADER: &str = "| Date | Details | Debit | Credit |";

fn row(y: u32, cells: [&str; 4]) -> String {
    let cells = [50, 130, 350, 450].into_iter().zip(cells);
    cells.map(|(x, cell)| text(x, y, cell)).collect()
}

/// With a header and a debit, and then pages that have only credits.
fn statement() -> [String; 3] {
    let booking = |y: u32, debit, credit| {
        let details = (1..6).map(|at| text(130, y - 13 * at, "Thank you for the order"));
        row(y, ["01.02.2024", "Bank transfer", debit, credit]) + &details.collect::<String>()
    };
    [
        row(780, ["Date", "Details", "Debit", "Credit"])
            + &booking(760, "950.00", "")
            + &booking(675, "", "320.00"),
        booking(780, "", "120.00") + &booking(695, "", "130.00"),
        booking(780, "", "140.00"),
    ]
}

fn says_statement(read: &str) {
    let next = format!(
        "[Header from an earlier page:]\n{HEADER}\n| 01.02.2024 | Bank transfer |  | 120.00 |"
    );
    says(
        read,
        &[
            "transfer | 950.00 |  |",
            "transfer |  | 320.00 |",
            &next,
            "transfer |  | 130.00 |",
        ],
    );
}

#[tokio::test]
async fn an_amount_keeps_its_column_among_long_bookings_and_on_later_pages() {
    let [first, second, third] = statement();
    let file = File {
        content: &first,
        later: &[&second, &third],
        more_pages: 2,
        ..File::default()
    };
    says_statement(&file.read(Wanted::default()).await.text());
    let last = Wanted {
        pages: Pages::parse("3").unwrap(),
        ..Wanted::default()
    };
    says(
        &file.read(last).await.text(),
        &[HEADER, "transfer |  | 140.00 |"],
    );
}

#[tokio::test]
async fn another_table_on_the_next_page_gets_no_header() {
    let elsewhere = |y| text(50, y, "Tea") + &text(280, y, "12") + &text(400, y, "3.50");
    let in_line = |y| row(y, ["Tea", "12", "", "3.50"]);
    for other in [
        elsewhere(780) + &elsewhere(765),
        row(780, ["", "Count", "", "Price"]) + &in_line(765) + &in_line(750),
        row(30, ["North Bank", "Statement", "", "2"]),
    ] {
        let file = File {
            content: &statement()[0],
            later: &[&other],
            more_pages: 1,
            ..File::default()
        };
        let read = file.read(Wanted::default()).await.pages.remove(1).text;
        assert!(!read.contains("Debit") && read.contains('2'), "{read}");
    }
}

#[tokio::test]
async fn a_scanned_statement_keeps_its_columns_though_it_lies_askew() {
    let [first, second, _] = statement();
    let scan = |content: &str, slope: f64| {
        scanned(&format!("1 {slope} {} 1 0 -30 cm {content}", -slope), 480)
    };
    // One picture holds both, and each page shows a half.
    let mut both = image::GrayImage::new(1200, 960);
    image::imageops::replace(&mut both, &scan(&first, 0.02), 0, 0);
    image::imageops::replace(&mut both, &scan(&second, -0.015), 0, 480);
    let page = |y: u32| format!("0 560 600 240 re W n 600 0 0 480 0 {y} cm /X Do");
    let file = File {
        content: &page(320),
        later: &[&page(560)],
        more_pages: 1,
        objects: &[&picture(&both)],
        ..File::default()
    };
    says_statement(&file.read(Wanted::default()).await.text());
}

#[tokio::test]
async fn figures_that_are_set_right_stay_under_headings_that_are_set_left() {
    let content = row(780, ["Date", "Details", "Debit", "Credit"])
        + &row(765, ["1 May", "Rent", "", ""])
        + &text(415, 765, "9.50")
        + &row(750, ["2 May", "Wage", "", ""])
        + &text(515, 750, "3.20");
    assert_eq!(
        drawn(&content).await,
        format!("{HEADER}\n| 1 May | Rent | 9.50 |  |\n| 2 May | Wage |  | 3.20 |")
    );
}

#[tokio::test]
async fn figures_in_narrow_cells_do_not_become_one() {
    assert_eq!(
        drawn(&(text(50, 700, "2") + &text(61, 700, "450.00"))).await,
        "2\t450.00"
    );
    assert_eq!(
        drawn(&(text(50, 700, "2") + &text(58, 700, "450.00"))).await,
        "2 450.00"
    );
}

#[tokio::test]
async fn labels_keep_their_values_though_each_side_is_drawn_in_one_go() {
    let side = |x, lines: [&str; 2]| text(x, 700, lines[0]) + &text(x, 686, lines[1]);
    let values = side(
        300,
        ["nine hundred and fifty euros", "two thousand euros in cash"],
    );
    let labels = side(50, ["Monthly rent for the flat", "Deposit paid on signing"]);
    assert_eq!(
        drawn(&(labels + &values)).await,
        "Monthly rent for the flat\tnine hundred and fifty euros\nDeposit paid on signing\ttwo thousand euros in cash"
    );
    let prose = side(
        50,
        ["The tenant is to pay, on", "the first day of the month,"],
    );
    says(&drawn(&(prose + &values)).await, &["month,\n\nnine"]);
}

#[tokio::test]
async fn a_hyphen_at_a_lines_end_goes_only_from_a_plain_word() {
    for (above, below, expected) in [
        ("the pay-", "ment, then", "the payment,\nthen"),
        ("to john-", "smith@x.org now", "to john-smith@x.org\nnow"),
        ("see x.org/my-", "page", "see x.org/my-page"),
        ("code 7ab-", "cd9", "code 7ab-cd9"),
        ("state-of-the-", "art", "state-of-the-art"),
        ("in-ser-", "vice/repair", "in-service/repair"),
        ("no. 2024-", "118", "no. 2024-\n118"),
        ("shall re-", "sign", "shall re-\nsign"),
        ("pre-", "and post-war", "pre-\nand post-war"),
    ] {
        assert_eq!(
            drawn(&(text(50, 700, above) + &text(50, 688, below))).await,
            expected
        );
    }
}

#[tokio::test]
async fn a_line_that_rises_stays_whole() {
    let line = "This line of a card that is pinned askew goes on for quite a while";
    assert_eq!(
        drawn(&format!("1 0.08 -0.08 1 0 0 cm {}", text(90, 600, line))).await,
        line
    );
}

#[tokio::test]
async fn an_unknown_symbol_is_a_bullet_only_at_the_start_of_an_item() {
    let symbol = |x| format!("BT /W 10 Tf {x} 700 Td (w) Tj ET ");
    assert_eq!(
        drawn(&(symbol(50) + &text(63, 700, "Tea") + &symbol(200))).await,
        "• Tea\t[Symbol]"
    );
}

#[tokio::test]
async fn a_korean_font_without_letters_is_read_by_its_public_list() {
    let font = "<</Type/Font/Subtype/Type0/BaseFont/A/Encoding/Identity-H/ToUnicode 13 0 R/DescendantFonts[<</Subtype/CIDFontType0/BaseFont/A
/CIDSystemInfo<</Registry(Adobe)/Ordering(Korea1)/Supplement 2>>>>]>>";
    let one_letter = "1 begincodespacerange <0000> <FFFF> endcodespacerange 1 beginbfchar <0022> <0041> endbfchar";
    let file = File {
        content: "BT /K 10 Tf 50 700 Td <0022043E> Tj ET",
        objects: &["null", "null", font, &crate::pdfs::stream("", one_letter)],
        ..File::default()
    };
    assert_eq!(file.text().await, "A가");
}
