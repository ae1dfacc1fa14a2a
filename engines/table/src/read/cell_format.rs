//! Spells a workbook's numbers and dates, keeping the parts of their formats that carry meaning.

use calamine::ExcelDateTime;

use crate::infer::number::{self, Number};
use crate::infer::unit::Unit;

#[derive(Clone, Copy, Default)]
pub(super) enum CellFormat {
    #[default]
    Plain,
    Percent,
    Money {
        unit: Unit,
        decimals: usize,
    },
    /// `00000`, as for postcodes.
    Padded(usize),
}

impl CellFormat {
    pub fn of(code: &str) -> Self {
        if (2..=20).contains(&code.len()) && code.bytes().all(|byte| byte == b'0') {
            return Self::Padded(code.len());
        }
        let (shown, scales) = shown(code.split(';').next().unwrap_or_default());
        match Unit::find(&shown) {
            _ if scales => Self::Percent,
            Some((sign, at)) => {
                let unit = Unit { sign, leads: !shown[..at].contains(['0', '#']) };
                let decimals = shown
                    .split_once(".0")
                    .map_or(0, |(_, rest)| 1 + rest.bytes().take_while(|&b| b == b'0').count());
                Self::Money { unit, decimals: decimals.min(10) }
            }
            None => Self::Plain,
        }
    }

    pub fn spell(self, value: f64) -> String {
        match self {
            Self::Percent => format!("{}%", without_noise(number::shift(value, 2))),
            Self::Padded(width) if value >= 0.0 && value.fract() == 0.0 => format!("{value:0width$}"),
            Self::Plain | Self::Padded(_) => without_noise(value),
            Self::Money { unit, decimals } => {
                let mut digits = without_noise(value);
                if Number::exact(&digits).is_some_and(|number| number.fraction.len() < decimals) {
                    digits = format!("{value:.decimals$}");
                }
                let mut text = String::new();
                Number::exact(&digits).into_iter().for_each(|number| number.with_unit(unit).write(&mut text));
                if text.is_empty() { digits } else { text }
            }
        }
    }
}

/// What a format code displays, and whether a percent sign in it scales the value.
fn shown(code: &str) -> (String, bool) {
    let (mut shown, mut scales) = (String::new(), false);
    let mut letters = code.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '"' => shown.extend(letters.by_ref().take_while(|&letter| letter != '"')),
            '\\' => shown.extend(letters.next()),
            '_' | '*' => drop(letters.next()),
            // `[$€-407]` is a currency and a locale; `[Red]` and `[$-409]` display nothing.
            '[' => {
                let inside: String = letters.by_ref().take_while(|&letter| letter != ']').collect();
                shown.extend(inside.strip_prefix('$').and_then(|currency| currency.split('-').next()));
            }
            '%' => scales = true,
            _ => shown.push(letter),
        }
    }
    (shown, scales)
}

/// Excel stores 19.99 * 3 as 59.969999999999999 but works with 15 digits, and shows 59.97.
fn without_noise(value: f64) -> String {
    let full = number::spell(value);
    if full.len() <= 16 || value.fract() == 0.0 {
        return full;
    }
    let rounded = number::spell(format!("{value:.14e}").parse().unwrap_or(value));
    if number::significant(&rounded).len() <= 12 { rounded } else { full }
}

pub(super) fn spell_time(time: &ExcelDateTime) -> String {
    const DAY_MILLIS: f64 = 86_400_000.0;
    const LAST_DAY: f64 = 2_958_466.0;
    let days = time.as_f64();
    if time.is_duration() || (0.0..1.0).contains(&days) {
        let millis = (days.abs() * DAY_MILLIS).round() as u64;
        return format!("{}{}", if days < 0.0 { "-" } else { "" }, clock(millis));
    }
    if !(1.0..LAST_DAY).contains(&days) {
        return number::spell(days);
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match ((u64::from(hour) * 60 + u64::from(minute)) * 60 + u64::from(second)) * 1000 + u64::from(milli) {
        0 => date,
        millis => format!("{date} {}", clock(millis)),
    }
}

fn clock(millis: u64) -> String {
    let seconds = millis / 1000;
    let whole = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match millis % 1000 {
        0 => whole,
        part => format!("{whole}.{part:03}"),
    }
}
