//! Which column a PDF's cell is in, what its colour says, and what a scan of it keeps.

use crate::{
    desk::says,
    pdfs::{File, drawn, picture, scanned, text},
};

/// A figure that ends at `right`.
fn set_right(right: f64, y: u32, figure: &str) -> String {
    let width = |it| match it {
        ' ' | '.' => 2.78,
        '(' | ')' | '-' => 3.33,
        _ => 5.56,
    };
    let left = right - figure.chars().map(width).sum::<f64>();
    format!("BT /F 10 Tf {left} {y} Td ({figure}) Tj ET\n")
}

/// As a spreadsheet prints it, with words set left and figures set right in columns of 70 points.
fn sheet(rows: &[&[&str]]) -> String {
    let mut content = String::new();
    for (y, row) in (0..).map(|at| 700 - 15 * at).zip(rows) {
        for (x, cell) in (0..).map(|at| 50 + 70 * at).zip(*row) {
            content += &match cell.contains(char::is_alphabetic) {
                true => text(x + 1, y, cell),
                false => set_right(f64::from(x + 69), y, cell),
            };
        }
    }
    content
}

/// Of a [`sheet`], from the cell in this row and column.
fn fill(colour: &str, row: u32, column: u32, (across, down): (u32, u32)) -> String {
    let (x, y) = (50 + 70 * column, 711 - 15 * (row + down));
    format!(
        "q {colour} rg {x} {y} {} {} re f Q\n",
        70 * across,
        15 * down
    )
}

fn table(rows: &[&[&str]]) -> String {
    let lines = rows.iter().map(|row| format!("| {} |", row.join(" | ")));
    lines.collect::<Vec<_>>().join("\n")
}

#[tokio::test]
async fn a_printed_sheet_keeps_its_figures_under_their_headings() {
    let (north, south) = (
        ["North", "1200", "135", "1410"],
        ["South", "30", "2800", "33"],
    );
    let sheets: [&[&[&str]]; 6] = [
        &[&["", "Jan", "Feb", "Mar"], &north, &south],
        &[&["", "Q1 2026", "Q2 2026", "Q3 2026"], &north, &south],
        &[&["", "Jan", "Feb"], &north[..3], &south[..3]],
        &[
            &["", "Jan", "Feb", "Mar"],
            &north,
            &south,
            &["Net income in all", "1", "2", "3"],
        ],
        &[
            &["", "Jan", "Feb", "Mar"],
            &["North", "120", "5", ""],
            &["South", "3", "28", ""],
        ],
        &[
            &["", "Jan", "Feb", "Mar"],
            &["North", "120", "", "7"],
            &["South", "3", "", "28"],
        ],
    ];
    for rows in sheets {
        assert_eq!(drawn(&sheet(rows)).await, table(rows));
    }
}

#[tokio::test]
async fn a_figure_is_parted_from_the_next_cell_that_it_touches() {
    let invoice: &[&[&str]] = &[
        &["Item", "Qty", "Unit", "Price", "Amount"],
        &["Work", "8", "h", "95.00", "760.00"],
        &["Travel", "120", "km", "0.30", "36.00"],
        &["", "", "", "Net", "796.00"],
    ];
    let overflow: &[&[&str]] = &[
        &["Credit", "Balance"],
        &["", "900.00"],
        &["250.00", "650.00"],
    ];
    for rows in [invoice, overflow] {
        assert_eq!(drawn(&sheet(rows)).await, table(rows));
    }
    let grouped = sheet(&[&["Item", "Air", "Land"]])
        + &text(51, 685, "Dust")
        + &text(107, 685, "50 000")
        + &text(191, 685, "7");
    says(&drawn(&grouped).await, &["| Dust | 50 000 | 7 |"]);
    // The Accounting format has the currency at the cell's left end.
    let mut content = sheet(&[&["Item", "Budget", "Actual", "Over"]]);
    for (y, label, cells) in [
        (685, "Rent", ["900.00", "950.00", "50.00"]),
        (670, "Sales", ["", "250.00", "250.00"]),
    ] {
        content += &text(51, y, label);
        for (x, cell) in [120, 190, 260]
            .into_iter()
            .zip(cells)
            .filter(|it| !it.1.is_empty())
        {
            content += &(text(x + 3, y, "$") + &set_right(f64::from(x + 67), y, cell));
        }
    }
    says(
        &drawn(&content).await,
        &[
            "| Item | Budget | Actual | Over |",
            "| Sales |  | $ 250.00 | $ 250.00 |",
        ],
    );
}

#[tokio::test]
async fn boxes_that_are_a_little_off_the_line_are_one_row() {
    let boxes = [(50, 694, "4.2M"), (200, 697, "3.1M"), (350, 700, "1.1M")];
    let labels = [
        (50, 670, "Revenue"),
        (200, 670, "Costs"),
        (350, 670, "Profit"),
    ];
    let content: String = boxes
        .into_iter()
        .chain(labels)
        .map(|(x, y, it)| text(x, y, it))
        .collect();
    says(
        &drawn(&content).await,
        &["| 4.2M | 3.1M | 1.1M |\n| Revenue | Costs | Profit |"],
    );
}

#[tokio::test]
async fn close_cells_part_where_other_rows_do_and_a_sentence_stays_whole() {
    let row = |y, label, first, second| {
        text(50, y, label) + &set_right(400.0, y, first) + &set_right(440.0, y, second)
    };
    let content = row(700, "Item", "2026", "2025")
        + &row(685, "Sales", "450", "200")
        + &row(670, "Costs", "(7 100)", "(6 900)")
        + &text(50, 655, "Tax")
        + &text(362, 655, "is not known so far");
    says(
        &drawn(&content).await,
        &["| Costs | (7 100) | (6 900) |", "| is not known so far |"],
    );
    let line =
        |y, rate, sum| text(50, y, "Tea") + &set_right(400.0, y, rate) + &set_right(448.0, y, sum);
    let content = text(50, 700, "Item")
        + &text(380, 700, "VAT Gross sum")
        + &line(685, "21", "4.00")
        + &line(670, "9", "12.50");
    says(
        &drawn(&content).await,
        &["| Item | VAT | Gross sum |\n| Tea | 21 | 4.00 |"],
    );
}

#[tokio::test]
async fn a_red_figure_is_marked_unless_it_has_a_sign() {
    let red = |content: String| format!("q 1 0 0 rg {content} Q\n");
    let content = red(text(50, 740, "Report 2026"))
        + &sheet(&[&["Sale", "500"], &["Refund"], &["Fee"]])
        + &red(set_right(189.0, 685, "120") + &set_right(189.0, 670, "-15"))
        + &red(text(300, 40, "7"));
    assert_eq!(
        drawn(&content).await,
        "Report 2026\n\nSale\t500\nRefund\t[In red: 120]\nFee\t-15\n\n7"
    );
}

#[tokio::test]
async fn a_coloured_box_behind_a_part_of_a_line_highlights_it() {
    for (behind, expected) in [
        (
            "1 0.9 0.4 rg 69.5 697 17.5 12",
            "Pay [Highlighted yellow: 900] now",
        ),
        (
            "/Multiply gs 0 1 0 rg 50 697 58 12",
            "[Highlighted green: Pay 900 now]",
        ),
        ("0.8 0.9 1 rg 40 695 400 16", "Pay 900 now"),
        ("0.8 g 69.5 697 17.5 12", "Pay 900 now"),
    ] {
        let content = format!("q {behind} re f Q {}", text(50, 700, "Pay 900 now"));
        assert_eq!(drawn(&content).await, expected);
    }
}

#[tokio::test]
async fn a_fill_is_marked_only_where_it_sets_cells_apart() {
    let (blue, green) = ("0.7 0.8 1", "0 0.6 0");
    let rows: &[&[&str]] = &[
        &["Name", "Mon", "Tue", "Wed"],
        &["Ann", "early", "", ""],
        &["Bob", "late", "late", "early"],
        &["Cy", "late", "early", "late"],
    ];
    for plain in [
        fill(blue, 0, 0, (4, 1)) + &fill(blue, 2, 0, (4, 1)),
        fill(blue, 0, 0, (1, 4)),
        fill(blue, 0, 1, (3, 1)),
        fill(blue, 1, 1, (1, 3)),
    ] {
        assert_eq!(drawn(&(plain + &sheet(rows))).await, table(rows));
    }
    let fills =
        fill(blue, 0, 0, (4, 1)) + &fill(green, 1, 2, (2, 1)) + &fill("1 0 0", 3, 1, (1, 1));
    says(
        &drawn(&(fills + &sheet(rows))).await,
        &[
            "| Name | Mon | Tue | Wed |\n| Ann | early | [Filled green] | [Filled green] |",
            "| Cy | late [Filled red] | early | late |",
        ],
    );
}

#[tokio::test]
async fn a_whole_row_is_marked_unless_it_is_a_band() {
    let rows: &[&[&str]] = &[
        &["Name", "Mon", "Tue"],
        &["Ann", "early", "late"],
        &["Bob", "late", "late"],
        &["Cy", "late", "early"],
        &["Di", "late", "late"],
        &["Ed", "early", "late"],
    ];
    let (red, filled) = ("1 0.7 0.7", |colour, rows: &[_]| -> String {
        rows.iter()
            .map(|row| fill(colour, *row, 0, (3, 1)))
            .collect()
    });
    for plain in [
        filled(red, &[0]),
        filled(red, &[1, 3, 5]),
        filled("0.8 1 0.8", &[2, 4]),
    ] {
        assert_eq!(drawn(&(plain + &sheet(rows))).await, table(rows));
    }
    for late in [filled(red, &[2]), filled(red, &[2, 4])] {
        says(
            &drawn(&(late + &sheet(rows))).await,
            &[
                "| Ann | early | late |\n| Bob [Filled red] | late [Filled red] | late [Filled red] |\n| Cy | late | early |",
            ],
        );
    }
}

#[tokio::test]
async fn a_scan_keeps_shaded_boxed_and_struck_words_and_says_what_it_left_unread() {
    let blot = "300 638 20 9 re f";
    let content = text(50, 770, "Thank you for your order, which we sent today.")
        + "q 0.6 g 45 734 400 18 re f Q [1 1] 0 d 395 763 110 18 re S [] 0 d\n"
        + &text(400, 769, "Invoice No 48213")
        + &text(50, 740, "Total for this invoice")
        + &text(400, 740, "$74.15")
        + &text(50, 700, "The price is now 249.00 199.00 for each chair.")
        + "0.6 w 124 703.5 m 156 703.5 l S\n"
        + &text(50, 640, "Signed for the buyer")
        + blot;
    let scan = File {
        content: "600 0 0 200 0 600 cm /X Do",
        objects: &[&picture(&scanned(&content, 400))],
        ..File::default()
    };
    let read = scan.text().await.replace('|', " ");
    says(
        &read.split_whitespace().collect::<Vec<_>>().join(" "),
        &[
            "Invoice No 48213",
            "Total for this invoice $74.15",
            "price is now ~~249.00~~ 199.00",
            "buyer [Unread]",
        ],
    );
}

#[tokio::test]
async fn a_ruled_row_is_one_row_unless_it_has_several_entries() {
    let head = ["Day", "Details", "Out"];
    let (wrapped, refund) = (["", "Refund for", ""], ["3 May", "Refund for a lamp", "66"]);
    let (shop, fee, rent) = (
        ["4 May", "Shop", "31"],
        ["", "Fee", "2"],
        ["5 May", "Rent", "950"],
    );
    let centred = [
        ["", "Paid to", ""],
        ["6 May", "", "200"],
        ["", "the club", ""],
    ];
    let [a, b, c] = &centred;
    let mut content = sheet(&[
        &head,
        &wrapped,
        &["3 May", "a lamp", "66"],
        &shop,
        &fee,
        &rent,
        a,
        b,
        c,
    ]);
    for y in [0, 1, 3, 5, 6, 9].map(|row| 711 - 15 * row) {
        content += &format!("50 {y} m 260 {y} l S\n");
    }
    for x in [50, 120, 190, 260] {
        content += &format!("{x} 711 m {x} 576 l S\n");
    }
    let club = ["6 May", "Paid to the club", "200"];
    assert_eq!(
        drawn(&content).await,
        table(&[&head, &refund, &shop, &fee, &rent, &club])
    );
}

#[tokio::test]
async fn the_bars_of_a_roadmap_are_marked_with_their_headings() {
    let mut content = String::new();
    for (x, quarter) in (0..).map(|at| 180 + 100 * at).zip(["Q1", "Q2", "Q3", "Q4"]) {
        content += &text(x, 700, quarter);
    }
    let lanes = [("Web", 140, 200), ("App", 340, 100), ("Shop", 240, 300)];
    for (y, (label, x, width)) in (0..).map(|at| 650 - 40 * at).zip(lanes) {
        content += &text(50, y + 8, label);
        content += &format!("q 0.6 g {x} {y} {width} 24 re f Q\n");
    }
    let read = drawn(&(content + &text(215, 658, "Redesign"))).await;
    says(&read, &["[Timeline: ", "Redesign [Bar: under Q1 to Q2]"]);
    for (label, bar) in [
        ("App", "[Bar: under Q3]"),
        ("Shop", "[Bar: under Q2 to Q4]"),
    ] {
        let has_both = |line: &str| line.contains(label) && line.contains(bar);
        assert!(read.lines().any(has_both), "{read}");
    }
    let row: &[&str] = &["North", "1200", "135", "1410"];
    let mut shaded = fill("0.8 0.8 0.8", 0, 1, (3, 1));
    shaded.extend([2, 4].map(|at| fill("0.8 0.8 0.8", at, 0, (1, 1))));
    let table = sheet(&[&["", "Jan", "Feb", "Mar"], row, row, row, row]);
    assert!(!drawn(&(shaded + &table)).await.contains("[Bar"));
}
