use std::io::Cursor;

use deskhand_table::{Decimal, Options, Source, Table};

use crate::check;

#[track_caller]
fn column(cells: &[&str], expected: &[&str], said: &str) {
    let rows = |cells: &[&str], start: &str| {
        cells
            .iter()
            .map(|cell| format!("{start}{cell}"))
            .collect::<String>()
    };
    check(
        format!("k;v{}", rows(cells, "\nx;")),
        &format!("k|v{}", rows(expected, " / x|")),
        said,
    );
}

#[test]
fn numbers_are_read_as_they_are_meant() {
    column(
        &["1.234,5", "-0,25", "1.000"],
        &["1234.5", "-0.25", "1000"],
        "decimal comma",
    );
    column(
        &["1,234.5", "1,000", "12,34,567"],
        &["1234.5", "1000", "1234567"],
        "decimal point",
    );
    column(
        &["1\u{202F}234,5", "1'000", "−3", "4-", "(5)"],
        &["1234.5", "1000", "-3", "-4", "-5"],
        "",
    );
    column(
        &["$1,200.00", "-$3", "($4.50)", "$ .5", "7"],
        &["1200.00", "-3", "-4.50", "0.5", "7"],
        "in $",
    );
    column(&["12,5 %", "3%"], &["0.125", "0.03"], "12% is 0.12");
    column(&["12 kg", "3kg"], &["12", "3"], "in kg");
    column(&["１２", "1,5E3", "+4"], &["12", "1.5e3", "4"], "");
}

#[test]
fn what_is_no_plain_quantity_stays_as_written() {
    for (cells, said) in [
        (&["007", "12", "1,5"][..], "identifiers"),
        (&["12345678901234567", "1"], "identifiers"),
        (&["+4915112345678"], "identifiers"),
        (&["$5", "€6"], "units differ"),
        (&["5%", "0.06"], "units differ"),
        (&["1001", "12E3", "1004"], "identifiers"),
        (&["1.1", "1.2", "1.10"], "identifiers"),
        (&["14A", "12B"], ""),
        (&["12k", "3k"], ""),
        (&["INV 100", "A12"], ""),
        (&["192.168.100.200", "172.116.254.101"], ""),
        (&["1.2.10", "1.3.11"], ""),
        (&["1", "2", "14a"], "first \"14a\" (line 4)"),
        (&["1.234", "5"], "ambiguous"),
        (&["1,234", "5"], "ambiguous"),
        (&["1.5", "2,5"], "mixes decimal marks"),
        (&["03/04/2026", "05/06/2026"], "ambiguous"),
        (&["13/04/2026", "04/13/2026"], "mixes dates"),
        (
            &["2026-02-30", "2026-02-27", "2026-02-28"],
            "first \"2026-02-30\"",
        ),
    ] {
        column(cells, cells, said);
    }
}

#[test]
fn a_number_has_one_value_however_it_is_fetched() {
    for (cells, decimal, expected) in [
        ("1,234;2,5;7", None, [1.234, 2.5, 7.0]),
        ("1,234;2.5;7", None, [1234.0, 2.5, 7.0]),
        ("1.234;2,5;7", None, [1234.0, 2.5, 7.0]),
        ("1,234;2,000;7", Some(Decimal::Point), [1234.0, 2000.0, 7.0]),
        ("1.234;2.000;7", Some(Decimal::Comma), [1234.0, 2000.0, 7.0]),
    ] {
        let (text, options) = (
            format!("k;v\nx;{}", cells.replace(';', "\nx;")),
            Options {
                decimal,
                ..Options::default()
            },
        );
        for read in [Table::load, Table::open] {
            let source = Source::text("a.csv", Cursor::new(text.clone()), &options).unwrap();
            assert_eq!(
                read(source, &options).unwrap().numbers(&[1]).unwrap(),
                [expected],
                "{cells}"
            );
        }
    }
}

#[test]
fn dates_are_read_in_their_many_spellings() {
    for spelling in [
        "2026/3/4",
        "4.3.2026",
        "04.03.26",
        "4 March 2026",
        "Mar 4th, 2026",
        "4-Mar-26",
        "Wed, 4 Mar 2026",
        "4. März 2026",
        "4 de marzo de 2026",
        "2026年3月4日",
    ] {
        column(&[spelling], &["2026-03-04"], "");
    }
    column(
        &["03/04/2026", "13/04/2026"],
        &["2026-04-03", "2026-04-13"],
        "day first",
    );
    column(
        &["3/4/26 12:05 AM", "4/13/26 1:00:09 pm"],
        &["2026-03-04T00:05:00", "2026-04-13T13:00:09"],
        "month first",
    );
    column(
        &["2026-03-04 10:00:00.5 +0530", "2026-03-04T10:00Z"],
        &["2026-03-04T10:00:00.5+05:30", "2026-03-04T10:00:00Z"],
        "",
    );
    column(
        &["13/04/2026", "03/04/2026", "31/02/2026"],
        &["2026-04-13", "2026-04-03", "31/02/2026"],
        "cannot be read as a date",
    );
}

#[test]
fn months_sort_by_time_and_a_century_is_likely_or_in_doubt() {
    column(
        &["Nov-25", "Feb-26", "Q2 2026"],
        &["2025-11", "2026-02", "2026-Q2"],
        "",
    );
    column(&["15-Mar-30"], &["2030-03-15"], "years of two digits");
    let far = format!(
        "15-Mar-{}",
        (jiff::Timestamp::now().as_second() / 31_556_952 + 1970 + 25) % 100
    );
    column(&[&far], &[&far], "\"first_year\"");
}

#[test]
fn one_column_settles_another_and_a_custom_is_named() {
    check(
        "a;b;c;d\n1.234;0,5;03/04/2026;13/04/2026",
        "a|b|c|d / 1234|0.5|2026-04-03|2026-04-13",
        "",
    );
    check("a,b\n1.234,x", "a|b / 1.234|x", "taken as decimal");
    check(
        "a,b\n\"1,234\",x",
        "a|b / 1234|x",
        "taken to mark thousands",
    );
    check(
        "price\n1,5\n2,25\n3",
        "price / 1.5 / 2.25 / 3",
        "decimal comma",
    );
}

#[test]
fn a_text_means_the_cells_that_a_person_would_pick() {
    for (cell, text, is_meant) in [
        ("2026-03-15T10:00:00", "2026-03-15", true),
        ("2026-03-16T00:00:00", "2026-03-15", false),
        ("2026-03-15 to be confirmed", "2026-03-15", false),
        ("0.075", "7,5 %", true),
        ("20", "20%", false),
        ("Smith–Jones", "Smith-Jones", true),
    ] {
        assert_eq!(deskhand_table::is_meant_by(cell, text), is_meant, "{cell}");
    }
}
