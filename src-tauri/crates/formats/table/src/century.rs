//! Which century a year of two digits lies in.

/// A due date may lie so many years ahead, and is then likelier than one 90 years ago.
const NEAR: i16 = 10;
/// Next to no date lies farther ahead than this.
const FAR: i16 = 40;
const BIRTH: [&str; 8] = [
    "birth",
    "geburt",
    "geboren",
    "geboorte",
    "naissance",
    "nacimiento",
    "nascimento",
    "nascita",
];

/// The first of the hundred years that `years`, a bit for each, lie in, or else one that is in doubt.
pub(crate) fn first_year(years: u128, column: &str) -> Result<i16, i16> {
    from(this_year(), years, column)
}

pub fn this_year() -> i16 {
    jiff::tz::Offset::UTC
        .to_datetime(jiff::Timestamp::now())
        .year()
}

fn from(now: i16, years: u128, column: &str) -> Result<i16, i16> {
    let name = column.to_lowercase();
    if BIRTH.iter().any(|it| name.contains(it)) || crate::amounts::has_word(&name, "born dob geb") {
        return Ok(now - 99);
    }
    let among = |ahead: std::ops::Range<i16>| {
        (ahead.map(|ahead| (now + ahead) % 100)).find(|year| years >> year & 1 == 1)
    };
    // Beside 85, the year 30 is as likely to be past.
    let beside_old = among(1..NEAR + 1).filter(|_| among(FAR..100 - now % 100).is_some());
    among(NEAR + 1..FAR)
        .or(beside_old)
        .map_or(Ok(now + NEAR - 99), Err)
}

/// Whether any of `years` lies in another century from the one first year than from the other.
pub(crate) fn differs(years: u128, one: i16, other: i16) -> bool {
    let full = |year: i16, first: i16| first + (year - first).rem_euclid(100);
    (0..100).any(|year| years >> year & 1 == 1 && full(year, one) != full(year, other))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_century_is_the_likely_one_or_in_doubt() {
        let first =
            |years: &[u8], name| super::from(2027, years.iter().map(|it| 1 << it).sum(), name);
        assert_eq!(first(&[26, 30], "Due"), Ok(1938));
        assert_eq!(first(&[85, 99, 5, 27], "Joined"), Ok(1938));
        assert_eq!(first(&[26, 45], "Date"), Err(45));
        assert_eq!(first(&[30, 85], "Date"), Err(30));
        assert_eq!(first(&[30, 45, 5], "Date of birth"), Ok(1928));
        assert_eq!(first(&[26, 28], "Gebucht"), Ok(1938));
    }
}
