//! Dates that a spreadsheet read with the day and the month swapped. It leaves those that cannot be read so as text.

use jiff::civil::Date;

/// The first and the last of some dates.
type Span = Option<(Date, Date)>;

#[derive(Default)]
pub(crate) struct Swapped {
    is_ruled_out: bool,
    /// The dates in ISO 8601, as they are and with day and month swapped.
    real: [Span; 2],
    texts: Span,
}

fn widened(span: Span, date: Date) -> Span {
    Some(span.map_or((date, date), |it| (it.0.min(date), it.1.max(date))))
}

impl Swapped {
    #[inline]
    pub fn add_real(&mut self, date: Date) {
        self.is_ruled_out |= date.day() > 12;
        if !self.is_ruled_out
            && let Ok(other) = Date::new(date.year(), date.day(), date.month())
        {
            self.real = [widened(self.real[0], date), widened(self.real[1], other)];
        }
    }

    pub fn add_text(&mut self, date: Date) {
        self.is_ruled_out |= date.day() <= 12;
        self.texts = widened(self.texts, date);
    }

    /// Whether all would lie much closer together if they were swapped back.
    pub fn is_likely(&self) -> bool {
        let days = |real: Span| {
            let (texts, real) = self.texts.zip(real)?;
            Some((texts.1.max(real.1) - texts.0.min(real.0)).get_days())
        };
        let days = days(self.real[0]).zip(days(self.real[1]));
        !self.is_ruled_out && days.is_some_and(|(now, swapped)| swapped + 20 < now)
    }
}
