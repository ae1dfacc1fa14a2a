//! Converts between seconds since 1970 and dates in UTC, by Howard Hinnant's civil-day algorithms.

use std::ops::Range;

pub const DAY: i64 = 86_400;
/// The years 1 to 9999.
pub const RANGE: Range<f64> = -62_135_596_800.0..253_402_300_800.0;

pub struct Date {
    pub year: i64,
    /// From 0.
    pub month: i64,
    pub day: i64,
}

impl Date {
    pub fn at(time: i64) -> Self {
        let days = time.div_euclid(DAY) + 719_468;
        let of_era = days.rem_euclid(146_097);
        let year = (of_era - of_era / 1460 + of_era / 36_524 - of_era / 146_096) / 365;
        let since_march = of_era - (365 * year + year / 4 - year / 100);
        let month = (5 * since_march + 2) / 153;
        Self {
            year: days.div_euclid(146_097) * 400 + year + i64::from(month >= 10),
            month: (month + 2) % 12,
            day: since_march - (153 * month + 2) / 5 + 1,
        }
    }

    /// Months since the start of the year 0.
    pub fn months(&self) -> i64 {
        self.year * 12 + self.month
    }

    pub fn month_name(&self) -> &'static str {
        &"JanFebMarAprMayJunJulAugSepOctNovDec"[self.month as usize * 3..][..3]
    }
}

/// When a month starts, given as `Date::months` counts it.
pub fn month_start(months: i64) -> i64 {
    let (year, month) = ((months - 2).div_euclid(12), (months - 2).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    (year * 365 + leap_days + (153 * month + 2) / 5 - 719_468) * DAY
}
