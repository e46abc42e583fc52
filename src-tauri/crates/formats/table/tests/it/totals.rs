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
        (
            "firm,orders,n / Sum Ting Ltd,3,410 / Net Solutions,5,720 / Grand Hotel,4,985",
            2115.0,
        ),
        (
            "sku,item,qty,unit,price / 001,Paper,10,ream,4.5 / 002,Toner,20,pcs,60 / 003,Total Care cleaner,30,bottle,3.2 / 004,Pens,60,box,7 / 005,Tape,5,pcs,1.1",
            75.8,
        ),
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

#[test]
fn skipping_what_a_statement_works_out_leaves_its_entries() {
    let skip = Options {
        totals: Some(Choice::Skip),
        ..Options::default()
    };
    for (text, expected) in [
        (
            "a,n / Home,1350 / Rent,1200 / Power,150 / Car,320 / Fuel,200 / Oil,120",
            1670.0,
        ),
        (
            "a,n / All,5735 / Office,1385 / Rent,1200 / Power,185 / Staff,4350 / Pay,4000 / Books,350",
            5735.0,
        ),
        (
            "a,n / Home,1500 / Rent,1300 / Power,200 / Saved,250 / Fund,250 / Trips,340 / Train,140 / Bus,200",
            2090.0,
        ),
        (
            "a,n / Goods,8400 / Advice,2150 / Turnover,10550 / Parts,-3120 / Delivery,-410 / Contribution,7020 / Office,-900 / Bottom line,6120",
            6120.0,
        ),
        (
            "a,n / Sales,9000 / Fees,450 / Total income,9450 / Parts,4100 / Total costs,4100 / Gross profit,5350 / Rent,1800 / Net income,3550",
            15350.0,
        ),
        (
            "a,n / Wages,9500 / of which overtime,1200 / Rent,4500 / Total,14000",
            14000.0,
        ),
        (
            "a,n / Design,1200 / Build,4550 / Total,5750 / Less deposit,2000 / Balance due,3750",
            5750.0,
        ),
        (
            "a;n / Rat;1.200,00 / Fahrt;85,50 / Netto;1.285,50 / MwSt 19%;244,25 / Brutto;1.529,75",
            1285.5,
        ),
        ("a,n / Ann,10 / Bob,20 / ,30 / Cy,5 / Di,7", 42.0),
    ] {
        assert!(sum(text).is_err(), "{text}");
        assert_eq!(sum_with(text, &skip), Ok(expected), "{text}");
    }
}

#[test]
fn a_row_that_looks_like_an_entry_is_only_left_out_by_name() {
    let text = "day,to,n / 2026-04-01,Opening balance,1085 / 2026-04-04,Rent,-800 / 2026-04-07,New Balance,-120 / 2026-04-09,Client,500";
    let mut options = Options {
        totals: Some(Choice::Skip),
        ..Options::default()
    };
    assert!(sum_with(text, &options).unwrap_err().contains(
        "`options`: {\"keep_rows\": [\"New Balance\"]} to count them, or {\"skip_rows\""
    ));
    options.keep_rows = Some(vec![RowName::Label("new balance".into())]);
    assert_eq!(sum_with(text, &options), Ok(-420.0));
}

#[test]
fn lists_of_round_figures_seldom_stop() {
    let mut seed = 18u64;
    let mut random = |below: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % below
    };
    let stops = (0..1000).filter(|_| {
        let step = [1, 5, 10, 50, 100][random(5) as usize];
        let rows: String = (0..4 + random(20))
            .map(|_| format!(" / x,{}", step * (1 + random(20))))
            .collect();
        sum(&format!("item,n{rows}")).is_err()
    });
    let stops = stops.count();
    assert!(stops <= 10, "{stops}");
}

#[test]
fn figures_are_right_or_stop() {
    for (text, expected) in [
        (
            "a,n / Rent,1,200.00 / Ink,45.10",
            Err("line 2 (Rent | 1 | 200.00)"),
        ),
        (
            "a,n,note / Dell,1,400.00, / Aldi,5.10, / Lidl,7.00,x",
            Err("shifted"),
        ),
        ("a,n / Smith, J,400 / Aldi,5 / Lidl,7", Err("shifted")),
        ("a,n / Rent,800,50 / Food,45,10", Err("shifted")),
        (
            "a,n,note / Ann,10,ok / Bo,25,late, but paid / Cy,7,fine",
            Ok(42.0),
        ),
        ("a,n / Ann,10, / Bo,250,", Ok(260.0)),
        (
            "a\tn / Miete\t1.250 / Strom\t180 / Lohn\t12.400 / Summe\t13.830",
            Err("\"decimal\""),
        ),
        ("a,kg / x,1.125 / y,2.250", Ok(3.375)),
        (
            "a,n,Dr/Cr / Rent,800,DR / Client,1430,CR",
            Err("debits and credits"),
        ),
        ("a,n,type / Rent,-800,DEBIT / Client,1430,CREDIT", Ok(630.0)),
        (
            "a,type,balance / Cash,Debit,500 / Loan,Credit,300",
            Err("debits and credits"),
        ),
        ("a,n / Total items,3 / x,10 / y,25 / z,7", Err("line 2")),
        (
            "a,m,n / Total sales,90,800 / x,10,300 / y,25,200",
            Err("line 2"),
        ),
        ("grade,n / C,8 / D,3", Ok(11.0)),
        (
            "currency,a,spend / Euro,x,8 / US Dollar,y,3",
            Err("units differ"),
        ),
        (
            "original amount,original currency,amount / 100,EUR,85 / 250,USD,197",
            Ok(282.0),
        ),
        (
            "a,hours / Mon,7:30 / Tue,10:15 / Wed,8 / Total,25:45",
            Ok(25.75),
        ),
        ("a,n / x,\"+ £1,100.00\" / y,£5.00", Ok(1105.0)),
        ("a,n / x,4.2 / y,4.20 / z,12.3", Ok(20.7)),
        (
            "a,n / x,5000000000000.25 / y,-5000000000000.00 / z,1.12",
            Ok(1.37),
        ),
        (
            "a,n,town / Ann,30,Rome / Bo,41,Oslo /  / Cy,TBD,Bern / Di,27,Riga",
            Ok(98.0),
        ),
        (
            "a,n,town / Ann,30,Rome / Bo,41,Oslo /  / Cy,Sick,Bern / Di,27,Riga",
            Err("{\"table\": 0}"),
        ),
        (
            "Account:,X /  / History / day,text,n / 2026-01-05,Card,6 / ,Shop / 2026-01-06,Fee,2 / ,Bank / 2026-01-07,Card,9 / ,Cafe",
            Ok(17.0),
        ),
    ] {
        match (sum(text), expected) {
            (Err(message), Err(words)) => assert!(message.contains(words), "{message}"),
            (got, expected) => assert_eq!(got, expected.map_err(String::from), "{text}"),
        }
    }
}

#[test]
fn each_of_many_tables_is_found() {
    let text: String = (1..=20)
        .map(|n| format!("Client {n}\na,n\nx,{n}\ny,100\n\n"))
        .collect();
    for (table, expected) in [(3, 103.0), (15, 115.0), (20, 120.0), (0, 2210.0)] {
        let options = Options {
            table: Some(table),
            ..Options::default()
        };
        assert_eq!(sum_with(&text, &options), Ok(expected));
    }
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
