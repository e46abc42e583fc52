use std::path::Path;

use deskhand_protocol::{Params, Schedule};
use deskhand_routines::{Cron, Routine, RoutineStore};
use jiff::{SignedDuration, Timestamp, civil::date, tz::TimeZone};
use proptest::{prelude::*, test_runner::RngSeed};

fn next(cron: &str, after: &str, count: usize) -> Vec<String> {
    let (cron, zone) = (
        Cron::parse(cron).unwrap(),
        TimeZone::get("Europe/Berlin").unwrap(),
    );
    let times = cron.after(after.parse().unwrap(), &zone).take(count);
    times
        .map(|time| {
            time.to_zoned_datetime(zone.clone())
                .strftime("%d %H:%M%:z")
                .to_string()
        })
        .collect()
}

#[test]
fn a_time_of_day_comes_exactly_once_when_the_clocks_change() {
    assert_eq!(
        next("30 2 * * *", "2027-03-27T12:00Z", 2),
        ["28 03:00+02:00", "29 02:30+02:00"]
    );
    assert_eq!(
        next("30 2 * * *", "2027-10-30T12:00Z", 2),
        ["31 02:30+02:00", "01 02:30+01:00"]
    );
    assert_eq!(
        next("0 9 * * *", "2027-03-27T00:00Z", 2),
        ["27 09:00+01:00", "28 09:00+02:00"]
    );
    // As after a restart in the hour that is repeated.
    assert_eq!(
        next("30 2,14 * * *", "2027-10-31T01:10Z", 1),
        ["31 14:30+01:00"]
    );
    assert_eq!(
        next("0 * * * *", "2027-10-30T23:30Z", 3),
        ["31 02:00+02:00", "31 02:00+01:00", "31 03:00+01:00"]
    );
}

#[test]
fn missed_times_are_due_once_and_to_one_process() {
    let folder = tempfile::tempdir().unwrap();
    let (book, zone) = (RoutineStore::new(folder.path()), TimeZone::UTC);
    let mut schedule = Schedule {
        prompt: "News?".into(),
        cron: "0 * * * *".into(),
        ..Schedule::default()
    };
    let start = Timestamp::now();
    let id = book.save_schedule(None, &schedule, folder.path()).unwrap();
    // Each call is another start of the program.
    let due = |hours| {
        RoutineStore::new(folder.path())
            .take_due(start + SignedDuration::from_hours(hours), &zone)
            .unwrap()
            .0
            .len()
    };
    assert_eq!(
        [due(0), due(72), due(72), due(70), due(72), due(73)],
        [0, 1, 0, 0, 0, 1]
    );

    // The clock was days ahead, and has been put right.
    assert_eq!([due(1), due(2)], [0, 1]);
    schedule.paused = true;
    book.save_schedule(Some(id), &schedule, folder.path())
        .unwrap();
    assert_eq!(due(5), 0);
}

#[test]
fn a_damaged_or_newer_book_is_reported_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("routines.db");
    RoutineStore::new(folder.path())
        .grant("job", &["screen".into()])
        .unwrap();
    let mut bytes = std::fs::read(&file).unwrap();
    bytes[63] = 9;
    for (bytes, reason) in [
        (bytes, "newer Deskhand"),
        (b"not a database at all".repeat(50), "left as it is"),
    ] {
        std::fs::write(&file, &bytes).unwrap();
        assert!(
            RoutineStore::new(folder.path())
                .grants("job")
                .unwrap_err()
                .to_string()
                .contains(reason)
        );
        assert_eq!(std::fs::read(&file).unwrap(), bytes);
    }
}

fn resolved(form: &str, given: &str) -> Result<String, String> {
    let text = format!("params.day.date = '{form}'\n[[steps]]\ntool = 'datetime'");
    let routine = Routine::parse(&text, Path::new("job.toml"), &Default::default()).unwrap();
    let params = routine.resolve_on(
        date(2027, 3, 31),
        &Params::from([("day".into(), given.into())]),
    )?;
    Ok(params["day"].clone())
}

#[test]
fn dates_in_words_count_from_today() {
    for (words, day) in [
        ("Today", "2027-03-31"),
        ("yesterday", "2027-03-30"),
        ("3 days ago", "2027-03-28"),
        ("1 month ago", "2027-02-28"),
        ("in 2 weeks", "2027-04-14"),
        ("today-7d", "2027-03-24"),
        ("today + 1d", "2027-04-01"),
        ("last wednesday", "2027-03-24"),
        ("this friday", "2027-04-02"),
        ("last month", "2027-02-01"),
        ("end of last month", "2027-02-28"),
        ("start of the week", "2027-03-29"),
        ("last day of last quarter", "2026-12-31"),
    ] {
        assert_eq!(resolved("%Y-%m-%d", words).as_deref(), Ok(day), "{words}");
    }
    assert_eq!(resolved("%B %Y", "last month").unwrap(), "February 2027");
    assert_eq!(resolved("%B %Y", "2026-11").unwrap(), "November 2026");
    for wrong in ["", "3m", "2027-02-30", "last", "99999 years ago"] {
        assert!(resolved("%Y-%m-%d", wrong).is_err(), "{wrong}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_expression_or_date_panics(text in "[-0-9*/,#LW?@a-z+ é]{0,24}") {
        let _ = resolved("%d.%m.%Y", &text);
        if let Ok(cron) = Cron::parse(&text) {
            cron.times();
        }
    }

    #[test]
    fn times_only_go_forward(fields in prop::collection::vec(prop::sample::select(vec!["*", "1", "2-4", "*/5", "3,7", "0/9"]), 5)) {
        if let Ok(cron) = Cron::parse(&fields.join(" ")) {
            let (start, zone) = ("2027-10-30T22:00Z".parse().unwrap(), TimeZone::get("Europe/Berlin").unwrap());
            let times: Vec<Timestamp> = [start].into_iter().chain(cron.after(start, &zone).take(40)).collect();
            prop_assert!(times.is_sorted_by(|a, b| a < b));
            cron.words();
        }
    }
}
