//! Reads a number as people write it, and spells it canonically without losing a digit.

use super::unit::Unit;
use crate::Decimal;

/// Longer whole numbers are ids: neither `f64` nor Excel holds all their digits.
const MAX_WHOLE_DIGITS: usize = 15;
const MIN_PHONE_DIGITS: usize = 7;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Number<'a> {
    negative: bool,
    /// May contain thousands marks.
    whole: &'a str,
    pub fraction: &'a str,
    pub exponent: Option<i32>,
    pub unit: Option<Unit>,
    pub value: f64,
}

impl<'a> Number<'a> {
    /// A number that a program wrote.
    pub fn exact(text: &'a str) -> Option<Self> {
        Self::parse(text, Decimal::Point)
    }

    /// A number that a person may have written, where 12E3 is more likely a code.
    pub fn written(text: &'a str, decimal: Decimal) -> Option<Self> {
        let is_code =
            |number: &Self| number.exponent.is_some() && text.bytes().all(|b| b.is_ascii_alphanumeric());
        Self::parse(text, decimal).filter(|number| !is_code(number))
    }

    fn parse(text: &'a str, decimal: Decimal) -> Option<Self> {
        let (sign, unit, digits) = undress(text)?;
        let (mantissa, exponent) = match digits.bytes().position(|byte| matches!(byte, b'e' | b'E')) {
            Some(at) => (&digits[..at], Some(i32::from(digits[at + 1..].parse::<i16>().ok()?))),
            None => (digits, None),
        };
        let mark = if decimal == Decimal::Point { b'.' } else { b',' };
        let (whole, fraction) = match mantissa.bytes().position(|byte| byte == mark) {
            Some(at) if at + 1 == mantissa.len() => return None,
            Some(at) => (&mantissa[..at], &mantissa[at + 1..]),
            None => (mantissa, ""),
        };
        let has_leading_zero = whole.len() > 1 && whole.starts_with('0');
        if mantissa.is_empty()
            || has_leading_zero
            || !is_digits(fraction)
            || !(is_digits(whole) || is_grouped(whole, decimal))
        {
            return None;
        }
        let whole_digits = whole.bytes().filter(u8::is_ascii_digit).count();
        let is_phone =
            sign == Some('+') && whole_digits >= MIN_PHONE_DIGITS && unit.is_none() && !whole.contains(',');
        if whole_digits > MAX_WHOLE_DIGITS || (is_phone && fraction.is_empty()) {
            return None;
        }
        let size = magnitude(whole, fraction, whole_digits, exponent)?;
        let negative = sign == Some('-') && size != 0.0;
        Some(Self { negative, whole, fraction, exponent, unit, value: if negative { -size } else { size } })
    }

    pub fn with_unit(self, unit: Unit) -> Self {
        Self { unit: Some(unit), ..self }
    }

    pub fn write(&self, out: &mut String) {
        if self.negative {
            out.push('-');
        }
        if let Some(unit) = self.unit.filter(|unit| unit.leads) {
            out.extend([unit.sign, unit.gap()]);
        }
        self.write_digits(out);
        if let Some(unit) = self.unit.filter(|unit| !unit.leads) {
            out.extend([unit.gap(), unit.sign]);
        }
    }

    fn write_digits(&self, out: &mut String) {
        if self.exponent.is_some() && self.value.abs() < 1e15 && self.fits_a_float() {
            return out.push_str(&spell(self.value.abs()));
        }
        match self.whole {
            "" => out.push('0'),
            whole => out.extend(whole.chars().filter(char::is_ascii_digit)),
        }
        let is_money = self.unit.is_some_and(|unit| !unit.is_percent());
        let fraction = if is_money { self.fraction } else { self.fraction.trim_end_matches('0') };
        if !fraction.is_empty() {
            out.extend([".", fraction]);
        }
        if let Some(exponent) = self.exponent {
            out.push_str(&format!("e{exponent:+}"));
        }
    }

    /// Whether `value` has every digit that was written.
    pub fn fits_a_float(&self) -> bool {
        if self.whole.len() + self.fraction.len() <= MAX_WHOLE_DIGITS {
            return true;
        }
        significant(&format!("{}{}", self.whole, self.fraction)) == significant(&self.value.to_string())
    }
}

/// The shortest text that reads back as `value`.
pub(crate) fn spell(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        1e-7..1e21 => value.to_string(),
        _ => format!("{value:e}"),
    }
}

/// Moves the decimal point. Multiplying would turn 0.07 into 7.000000000000001.
pub(crate) fn shift(value: f64, places: i32) -> f64 {
    format!("{value}e{places}").parse().unwrap_or(value)
}

pub(crate) fn significant(number: &str) -> String {
    number.chars().filter(char::is_ascii_digit).collect::<String>().trim_matches('0').to_owned()
}

/// Takes off the sign and the unit, which come in either order.
fn undress(mut text: &str) -> Option<(Option<char>, Option<Unit>, &str)> {
    let (mut sign, mut unit) = (None, None);
    loop {
        if let [b'0'..=b'9' | b'.' | b',', .., b'0'..=b'9'] | [b'0'..=b'9'] = text.as_bytes() {
            return Some((sign, unit, text));
        }
        if let Some((found, rest)) = split_sign(text).filter(|_| sign.is_none()) {
            (sign, text) = (Some(found), rest.trim());
        } else {
            let (found, rest) = Unit::split(text).filter(|_| unit.is_none())?;
            // USD100 is as likely a code as an amount.
            if found.leads && !found.gap().is_empty() && rest.len() + found.sign.len() == text.len() {
                return None;
            }
            (unit, text) = (Some(found), rest);
        }
    }
}

fn split_sign(text: &str) -> Option<(char, &str)> {
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    let negative = text.strip_prefix(['-', '−', '–']).or_else(bracketed).or_else(|| text.strip_suffix('-'));
    negative.map(|rest| ('-', rest)).or_else(|| Some(('+', text.strip_prefix('+')?)))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// 1,234,567 with any usual mark, or India's 12,34,567.
fn is_grouped(whole: &str, decimal: Decimal) -> bool {
    let Some(mark) = whole.chars().find(|letter| !letter.is_ascii_digit()) else { return false };
    let other = if decimal == Decimal::Point { ',' } else { '.' };
    if mark != other && !matches!(mark, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’') {
        return false;
    }
    let in_groups_of = |size: usize| {
        let mut groups = whole.split(mark);
        groups.next().is_some_and(|first| (1..=size).contains(&first.len()) && is_digits(first))
            && groups.next_back().is_some_and(|last| last.len() == 3 && is_digits(last))
            && groups.all(|group| group.len() == size && is_digits(group))
    };
    in_groups_of(3) || (mark == ',' && in_groups_of(2))
}

fn magnitude(whole: &str, fraction: &str, whole_digits: usize, exponent: Option<i32>) -> Option<f64> {
    let digits = || whole.bytes().filter(u8::is_ascii_digit).chain(fraction.bytes());
    if exponent.is_none() && whole_digits + fraction.len() <= MAX_WHOLE_DIGITS {
        // Both operands are exact, so the quotient is rounded correctly.
        let scaled = digits().fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'));
        return Some(scaled as f64 / 10_u64.pow(fraction.len() as u32) as f64);
    }
    let digits: String = digits().map(char::from).collect();
    let power = i64::from(exponent.unwrap_or(0)) - fraction.len() as i64;
    let value: f64 = format!("{digits}e{power}").parse().ok()?;
    (value.is_normal() || digits.bytes().all(|digit| digit == b'0')).then_some(value)
}
