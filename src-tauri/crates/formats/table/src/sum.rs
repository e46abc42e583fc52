//! Sums of decimal figures, without the noise of their binary form.

/// Carries each rounding error along, so that a million cents still add up.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sum {
    sum: f64,
    lost: f64,
    /// Of the figures without their signs.
    size: f64,
}

impl Sum {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut sum = Self::default();
        values.into_iter().for_each(|value| sum.add(value));
        sum
    }

    #[inline]
    pub fn add(&mut self, value: f64) {
        let next = self.sum + value;
        let taken = next - self.sum;
        self.lost += (self.sum - (next - taken)) + (value - taken);
        (self.sum, self.size) = (next, self.size + value.abs());
    }

    /// Takes back a value that was added.
    pub fn remove(&mut self, value: f64) {
        self.add(-value);
        self.size = (self.size - 2.0 * value.abs()).max(self.sum.abs());
    }

    pub fn unrounded(self) -> f64 {
        if self.sum.is_finite() {
            self.sum + self.lost
        } else {
            self.sum
        }
    }

    /// Each figure is off in its sixteenth digit, and what cancels out leaves that behind. So this
    /// is the shortest decimal within that error, but never loses cents.
    pub fn rounded(self) -> f64 {
        let (sum, error) = (self.unrounded(), self.size * 2.0 * f64::EPSILON);
        let scales = std::iter::successors(Some(100.0), |scale| Some(scale * 10.0)).take(21);
        let mut shorter = scales
            .take_while(|scale| sum.abs() * scale < 9e15)
            .map(|scale| (sum * scale).round() / scale + 0.0);
        shorter.find(|it| (it - sum).abs() <= error).unwrap_or(sum)
    }
}
