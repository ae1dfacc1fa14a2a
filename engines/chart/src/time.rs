//! Chooses round times for an axis, and writes times no more finely than the data needs.

use crate::calendar::{DAY, Date, month_start};
use crate::number::push_digits;

/// The average, in seconds.
const MONTH: i64 = 2_629_746;
const HOUR: i64 = 3600;
const CLOCK_STEPS: [i64; 20] = [
    1,
    2,
    5,
    10,
    15,
    30,
    60,
    120,
    300,
    600,
    900,
    1800,
    HOUR,
    3 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
    2 * DAY,
    7 * DAY,
    14 * DAY,
];
const MONTH_STEPS: [i64; 16] =
    [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12_000, 24_000, 60_000];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grain {
    Millisecond,
    Second,
    Minute,
    Day,
    Month,
    Year,
}

impl Grain {
    /// The coarsest grain that all the times lie on.
    pub fn of(times: &[f64]) -> Self {
        // One date that happens to be the first of a month says nothing about months.
        let mut grain = if times.first() == times.last() { Self::Day } else { Self::Year };
        for &time in times {
            let whole = time as i64;
            grain = grain.min(match whole {
                _ if whole as f64 != time => Self::Millisecond,
                _ if whole % 60 != 0 => Self::Second,
                _ if whole % DAY != 0 => Self::Minute,
                _ => match Date::at(whole) {
                    Date { month: 0, day: 1, .. } => Self::Year,
                    Date { day: 1, .. } => Self::Month,
                    _ => Self::Day,
                },
            });
        }
        grain
    }

    fn seconds(self) -> i64 {
        [1, 1, 60, DAY, MONTH, 12 * MONTH][self as usize]
    }

    /// A tick's label, and the context that goes under it: "Mar" and "2024".
    pub fn label(self, time: f64) -> (String, String) {
        let milliseconds = (time * 1000.0).round() as i64;
        let time = milliseconds.div_euclid(1000);
        let date = Date::at(time);
        let (day, month, year) = (date.day, date.month_name(), date.year);
        match self {
            Self::Year => return (year.to_string(), String::new()),
            Self::Month => return (month.into(), year.to_string()),
            Self::Day => return (format!("{day} {month}"), year.to_string()),
            _ => {}
        }
        let seconds = time.rem_euclid(DAY) as u64;
        let mut clock = String::new();
        for (grain, mark, value, digits) in [
            (Self::Minute, "", seconds / 3600, 2),
            (Self::Minute, ":", seconds / 60 % 60, 2),
            (Self::Second, ":", seconds % 60, 2),
            (Self::Millisecond, ".", milliseconds.rem_euclid(1000) as u64, 3),
        ] {
            if self <= grain {
                clock.push_str(mark);
                push_digits(&mut clock, value, digits);
            }
        }
        (clock, format!("{day} {month} {year}"))
    }

    pub fn title(self, time: f64) -> String {
        let (label, context) = self.label(time);
        match self {
            Self::Year => label,
            Self::Month | Self::Day => label + " " + &context,
            _ => context + ", " + &label + " UTC",
        }
    }
}

/// Round times within the range, in at most about `most` intervals and no finer than `grain`.
pub fn ticks(low: f64, high: f64, most: usize, grain: Grain) -> Vec<f64> {
    let least = (((high - low) / most as f64) as i64).max(grain.seconds());
    let (low, high) = (low.ceil() as i64, high.floor() as i64);
    let (first, last, step, to_time): (_, _, _, fn(i64) -> i64) =
        match CLOCK_STEPS.iter().find(|&&step| step >= least) {
            // Counted from 5 January 1970, so that weeks start on Mondays.
            Some(&step) => (low - 4 * DAY, high - 4 * DAY, step, |seconds| seconds + 4 * DAY),
            None => {
                let step = MONTH_STEPS.iter().find(|&&step| step * MONTH >= least).unwrap_or(&60_000);
                (Date::at(low - 1).months() + 1, Date::at(high).months(), *step, month_start)
            }
        };
    ((first - 1).div_euclid(step) + 1..=last.div_euclid(step))
        .map(|index| to_time(index * step) as f64)
        .collect()
}
