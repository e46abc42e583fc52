//! Rows that are no data, and sheets of several tables.

use std::io::Cursor;

use deskhand_table::{Choice, Kind, Options, RowName, Source, Sum, Table};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use crate::read_with;

/// Of the last column of numbers, in lines that " / " parts.
fn sum_with(text: &str, options: &Options) -> Result<f64, String> {
    let source = Source::text("a.csv", Cursor::new(text.replace(" / ", "\n")), options).unwrap();
    let mut table = Table::load(source, options).map_err(|it| it.message)?;
    let last = *table.of_kind(Kind::Number).last().unwrap();
    let numbers = table.numbers(&[last]).map_err(|it| it.message)?.concat();
    Ok(Sum::of(numbers.into_iter().filter(|it| !it.is_nan())).rounded())
}

fn sum(text: &str) -> Result<f64, String> {
    sum_with(text, &Options::default())
}

#[test]
fn what_is_surely_a_total_or_a_balance_is_left_out() {
    for (text, expected) in [
        ("item,cost / Tea,10.5 / Rice,20.25 / Oil,7 / ,37.75", 37.75),
        (
            "item,cost / a,33.33 / b,33.33 / c,33.33 / Total,100.00",
            99.99,
        ),
        ("товар,цена / чай,10 / рис,20 / ИТОГО:,30", 30.0),
        ("品名,金額 / 茶,10 / 米,20 / 合計,30", 30.0),
        ("item,cost / Total,60 / a,10 / b,20 / c,30", 60.0),
        (
            "g,item,cost / N,a,10 / N,b,25 / ,,35 / S,c,7 / S,d,8 / ,,15 / ,,50",
            50.0,
        ),
        (
            "item,cost / a,10 / b,25 / North Total,35 / c,7 / South Total,7 / Grand Total,42",
            42.0,
        ),
        (
            "Tag;Text;Betrag / 01.03.2026;Anfangssaldo;1.000,00 / 02.03.2026;Bäcker;-4,80 / 03.03.2026;Lohn;20,00 / 31.03.2026;Endsaldo;1.015,20",
            15.2,
        ),
        (
            "text,amount / Balance b/f,50 / a,5 / b,-2 / Balance c/f,53 / Balance brought forward,53 / c,4 / Closing balance as of 31 March,57",
            7.0,
        ),
    ] {
        assert_eq!(sum(text), Ok(expected), "{text}");
    }
}

#[test]
fn what_may_be_one_stops_and_the_option_settles_it() {
    for (text, named, kept, skipped) in [
        (
            "firm,n / Shell,5 / BP,3 / Total,4",
            "line 4 (Total | 4)",
            12.0,
            8.0,
        ),
        (
            "item,n / a,10 / b,20 / c,30 / Iyonke,60",
            "line 5",
            120.0,
            60.0,
        ),
        ("n / 10.5 / 20.25 / 30.75", "line 4", 61.5, 30.75),
        ("item,n / a,10 / b,20 / ,31", "line 4", 61.0, 30.0),
        (
            "land,n / World,600 / a,100 / b,200 / c,300",
            "line 2",
            1200.0,
            600.0,
        ),
        (
            "text,n / Opening balance,50 / a,5 / b,-2",
            "line 2",
            53.0,
            3.0,
        ),
        (
            "item,n / a,10 / b,20 / Subtotal,30 / VAT,6 / Total,36",
            "line 5 (VAT | 6)",
            36.0,
            30.0,
        ),
        (
            "item,n / a,10 / b,20 / Total,30 / Average,15",
            "line 5",
            45.0,
            30.0,
        ),
        (
            "item,n / a,10 / b,20 / x,30 / c,5 / d,7 / y,12 / e,1",
            "line 4 (x | 30), line 7",
            85.0,
            43.0,
        ),
    ] {
        let message = sum(text).unwrap_err();
        assert!(
            message.contains(named) && message.contains("\"totals\""),
            "{message}"
        );
        for (choice, expected) in [(Choice::Keep, kept), (Choice::Skip, skipped)] {
            let options = Options {
                totals: Some(choice),
                ..Options::default()
            };
            assert_eq!(sum_with(text, &options), Ok(expected), "{text}");
        }
    }
    let options = Options {
        keep_rows: Some(vec![RowName::Line(4)]),
        skip_rows: Some(vec![RowName::Line(2)]),
        ..Options::default()
    };
    assert_eq!(sum_with("firm,n / a,5 / b,3 / Total,8", &options), Ok(11.0));
}

#[test]
fn a_coincidence_is_data() {
    for (text, expected) in [
        ("n / 1 / 2 / 3", 6.0),
        ("id,n / 1,12.5 / 2,25 / 3,37.5", 75.0),
        ("item,n / a,100 / b,200 / c,300", 600.0),
        ("item,n / a,10 / b,20 / c,30 / d,40", 100.0),
        ("item,n / a,1 / b,1 / c,2 / d,4 / e,8", 16.0),
        ("item,n / Brush,2 / Colgate Total,4", 6.0),
        (
            "day,to,n / 2026-01-01,Total Wine,5 / 2026-01-02,Balance transfer fee,3",
            8.0,
        ),
        ("item,n / a,5 / ,7 / c,9", 21.0),
    ] {
        assert_eq!(sum(text), Ok(expected), "{text}");
    }
}

#[test]
fn what_is_struck_stops_and_the_option_settles_it() {
    for (text, kept, skipped) in [
        ("flat,rent / a,~~900~~950 / b,100", 1050.0, 1050.0),
        ("flat,rent / ~~a~~,900 / b,100", 1000.0, 100.0),
        ("flat,rooms,rent / a,2,~~900~~ / b,3,100", 1000.0, 100.0),
    ] {
        let message = sum(text).unwrap_err();
        assert!(
            message.contains("~~") && message.contains("\"struck\""),
            "{message}"
        );
        for (choice, expected) in [(Choice::Keep, kept), (Choice::Skip, skipped)] {
            let options = Options {
                struck: Some(choice),
                ..Options::default()
            };
            assert_eq!(sum_with(text, &options), Ok(expected), "{text}");
        }
    }
}

#[test]
fn tables_below_and_beside_each_other_are_several() {
    for (text, tables) in [
        (
            "a,n / x,1 / y,2 /  / Staff / who,age,town / Al,30,Rome",
            &["a|n / x|1 / y|2", "who|age|town / Al|30|Rome"][..],
        ),
        (
            "Plan / a,n / x,1 / y,2 /  / Actual / a,n / x,3 / y,5",
            &["a|n / x|1 / y|2", "a|n / x|3 / y|5"],
        ),
        (
            "a,n,,who,age / x,1,,Al,30 / y,2,,Bo,40 / z,4,,,",
            &["a|n / x|1 / y|2 / z|4", "who|age / Al|30 / Bo|40"],
        ),
        (
            "a,b,,in,out / x,p,,1,2 / y,q,,3,5",
            &["a|b|in|out / x|p|1|2 / y|q|3|5"],
        ),
        (
            "a,n / x,1 / y,2 /  / Page 2 / a,n / z,4",
            &["a|n / x|1 / y|2 / z|4"],
        ),
        (
            "Name,N / Al,1 / Bo,2 /  / Cy,absent / Di,4",
            &["Name|N / Al|1 / Bo|2 / Cy|absent / Di|4"],
        ),
    ] {
        let read = |table| {
            read_with(
                text.replace(" / ", "\n"),
                &Options {
                    table: Some(table),
                    ..Options::default()
                },
            )
        };
        let all: Vec<String> = (1..).map_while(|table| Some(read(table).ok()?.0)).collect();
        assert_eq!(all, tables, "{text}");
    }
    let message = sum("Plan / a,n / x,1 / y,2 /  / Actual / a,n / x,3 / y,5").unwrap_err();
    assert!(message.contains("{\"table\": 2}"), "{message}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(18), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_total_never_counts_twice_whatever_it_is_called(cents in vec(1000i64..500_000, 3..30), label in "|Total|Iyonke|Summe netto") {
        let (all, row) = (cents.iter().sum::<i64>(), |name: &str, cents: i64| format!(" / {name},{:.2}", cents as f64 / 100.0));
        let rows: String = cents.iter().map(|it| row("x", *it)).collect();
        prop_assert_eq!(sum(&format!("item,n{rows}")), Ok(all as f64 / 100.0));
        let with_total = sum(&format!("item,n{rows}{}", row(&label, all)));
        prop_assert!(with_total == Ok(all as f64 / 100.0) || (label == "Iyonke" && with_total.is_err()), "{with_total:?}");
    }
}
