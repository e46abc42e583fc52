use std::io::Cursor;

use deskhand_table::{Kind, Options, Source, Table, Value};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use crate::read_with;

fn load(text: String) -> Option<Table> {
    let options = Options::default();
    Table::load(
        Source::text("a.csv", Cursor::new(text), &options).ok()?,
        &options,
    )
    .ok()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_panics_and_the_counts_agree_with_the_cells(
        parts in vec(select(vec![",", ";", "\t", "|", "\n", "\n", "\r", "\"", " ", "1", "23", "456", "0", ".", "-", "/", ":", "2026", "e", "é", "€", "%", "(", ")", "Total", "NA", "Mar", "１", "="]), 0..60),
    ) {
        let Some(mut table) = load(parts.concat()) else { return Ok(()) };
        for at in 0..table.columns.len() {
            let mut sorts = Vec::new();
            table.each_row(|columns, row| {
                let value = row.value(&columns[at]);
                sorts.push((value == Value::Missing, matches!(value, Value::Unreadable(_))));
                std::ops::ControlFlow::Continue(())
            }).unwrap();
            let column = &table.columns[at];
            prop_assert_eq!(sorts.iter().filter(|it| it.0).count(), column.missing);
            if column.doubt.is_none() {
                prop_assert_eq!(sorts.iter().filter(|it| it.1).count(), column.unreadable);
            }
        }
    }

    #[test]
    fn plain_cells_come_back_exactly(cells in vec("x[a-c+\\-é€]{0,20}", 2..12)) {
        let row = cells.join(",");
        let options = Options { header_row: Some(0), separator: Some(",".into()), ..Options::default() };
        prop_assert!(read_with(row, &options).unwrap().0.ends_with(&format!(" / {}", cells.join("|"))), "{cells:?}");
    }

    #[test]
    fn kept_numbers_are_those_that_a_second_pass_reads(cells in vec("[-$(]?[0-9]{1,4}([.,:/ ][0-9]{1,3}){0,2}( kg|%|\\)|e2|-)?|[0-9]{1,3}|x", 1..6)) {
        let text = format!("k;v\nx;1\nx;2\nx;{}", cells.join("\nx;"));
        let mut table = load(text).unwrap();
        prop_assume!(table.require(1, Kind::Number).is_ok());
        // The first call hands over what was kept.
        let (kept, read) = (table.numbers(&[1]).unwrap(), table.numbers(&[1]).unwrap());
        prop_assert_eq!(format!("{kept:?}"), format!("{read:?}"));
    }

    #[test]
    fn quoted_cells_come_back_exactly(
        cells in vec("x[a-c,;\t\"\r\n é]{0,8}", 1..8),
        separator in select(vec![",", ";", "\t", "|"]),
        end in select(vec!["\n", "\r\n", "\r"]),
    ) {
        let rows: String = cells.iter().map(|cell| format!("{end}\"{}\"{separator}5", cell.replace('"', "\"\""))).collect();
        let expected: String = cells.iter().map(|cell| format!(" / {}|5", cell.trim())).collect();
        let (table, _) = read_with(format!("a{separator}b{rows}"), &Options::default()).unwrap();
        prop_assert_eq!(table, format!("a|b{expected}"));
    }

    #[test]
    fn a_number_has_the_very_bits_that_rust_reads(texts in vec("-?[1-9]([0-9]{0,3}|[0-9]{0,11})(\\.([0-9]{1,2}|[0-9]{4,9}))?", 1..20), is_german: bool) {
        let rows: String = texts.iter().map(|text| format!("\nx;{text}")).collect();
        let mut table = load(format!("a;b{}", if is_german { rows.replace('.', ",") } else { rows })).unwrap();
        let expected: Vec<f64> = texts.iter().map(|text| text.parse().unwrap()).collect();
        prop_assert_eq!(table.numbers(&table.of_kind(Kind::Number)).unwrap(), [expected]);
    }
}
