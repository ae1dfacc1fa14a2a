//! Chooses round numbers for an axis, and writes them briefly but distinctly.

use crate::number::{exponent, fixed, scientific, shift, trimmed};

/// The multiples of `digit` × 10^`power`, from the `first` to the `last`.
pub struct Steps {
    digit: f64,
    power: i32,
    first: i64,
    last: i64,
}

/// Whether the two differ by more than rounding error.
pub fn distinct(low: f64, high: f64) -> bool {
    high - low > (low.abs().max(high.abs()) * 1e-12).max(1e-300)
}

impl Steps {
    /// The finest steps that cover the range in at most `most` intervals. `whole` rules out fractions.
    pub fn covering(low: f64, high: f64, most: usize, whole: bool) -> Self {
        let (low, high) = match low {
            _ if distinct(low, high) => (low, high),
            1e-290.. => (0.0, high * 1.2),
            ..-1e-290 => (low * 1.2, 0.0),
            _ => (0.0, 1.0),
        };
        // A range that includes zero never fits in one interval.
        let most = most.clamp(2, 12) as i64;
        let mut power = exponent((high - low) / most as f64).max(if whole { 0 } else { i32::MIN });
        loop {
            for digit in [1.0, 2.0, 5.0] {
                let first = (shift(low, -power) / digit + 1e-9).floor() as i64;
                let last = (shift(high, -power) / digit - 1e-9).ceil() as i64;
                if last - first <= most {
                    return Self { digit, power, first, last };
                }
            }
            power += 1;
        }
    }

    pub fn ends(&self) -> (f64, f64) {
        (self.value(self.first), self.value(self.last))
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        (self.first..=self.last).map(|index| self.value(index))
    }

    fn value(&self, index: i64) -> f64 {
        shift(index as f64 * self.digit, self.power)
    }

    pub fn label(&self, value: f64) -> String {
        let (low, high) = self.ends();
        let largest = exponent(low.abs().max(high.abs()));
        if value == 0.0 {
            return "0".into();
        }
        if !(-5..15).contains(&largest) {
            return scientific(value, exponent(value) - self.power);
        }
        // 1.2345M is harder to read than 1,234,500.
        if largest < 4 || largest / 3 * 3 - self.power > 2 {
            return fixed(value, -self.power);
        }
        let thousands = (exponent(value) / 3).clamp(0, 4);
        trimmed(shift(value, -3 * thousands), 2) + ["", "K", "M", "B", "T"][thousands as usize]
    }
}
