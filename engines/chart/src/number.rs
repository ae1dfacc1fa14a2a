//! Writes numbers. It works in integers, since the standard float formatter is slow and large.

/// Groups thousands, and keeps six significant digits or two decimals, whichever is more.
pub fn format_number(value: f64) -> String {
    if !value.is_finite() {
        return "–".into();
    }
    match exponent(value) {
        power @ -6..15 => trimmed(value, (5 - power).max(2).min(14 - power)),
        _ => scientific(value, 5),
    }
}

/// A value as a tooltip shows it.
pub fn amount(value: f64, unit: &str) -> String {
    let in_cents = is_currency(unit) && (1.0..1e13).contains(&value.abs());
    let mut number = if in_cents { trimmed(value, 2) } else { format_number(value) };
    if is_currency(unit) && number.bytes().rev().nth(1) == Some(b'.') {
        number.push('0');
    }
    with_unit(number, unit)
}

pub fn is_currency(unit: &str) -> bool {
    matches!(unit, "$" | "€" | "£")
}

pub fn with_unit(mut number: String, unit: &str) -> String {
    if is_currency(unit) {
        number.insert_str(if number.starts_with('−') { '−'.len_utf8() } else { 0 }, unit);
    } else {
        if !matches!(unit, "" | "%" | "×") && !unit.starts_with('°') {
            number.push(' ');
        }
        number.push_str(unit);
    }
    number
}

/// The power of ten of the first digit.
pub fn exponent(value: f64) -> i32 {
    if value == 0.0 { 0 } else { value.abs().log10().floor() as i32 }
}

/// Multiplies by a power of ten. It divides for a negative one, as 0.1 is not exact and 10 is.
pub fn shift(value: f64, power: i32) -> f64 {
    match power {
        ..0 => value / 10_f64.powi(-power),
        0..=300 => value * 10_f64.powi(power),
        _ => shift(value * 1e300, power - 300),
    }
}

pub fn fixed(value: f64, decimals: i32) -> String {
    let decimals = decimals.clamp(0, 19);
    let scaled = shift(value.abs(), decimals).round() as u64;
    let one = 10_u64.pow(decimals as u32);
    let mut text = String::with_capacity(16);
    if value < 0.0 && scaled > 0 {
        text.push('−');
    }
    push_grouped(&mut text, scaled / one);
    if decimals > 0 {
        text.push('.');
        push_digits(&mut text, scaled % one, decimals);
    }
    text
}

/// As `fixed`, without trailing zeros.
pub fn trimmed(value: f64, decimals: i32) -> String {
    let mut text = fixed(value, decimals);
    if decimals > 0 {
        text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
    }
    text
}

pub fn scientific(value: f64, decimals: i32) -> String {
    let mut power = exponent(value);
    if shift(value.abs(), decimals - power).round() >= shift(10.0, decimals) {
        power += 1;
    }
    [&trimmed(shift(value, -power), decimals), "e", &fixed(power.into(), 0)].concat()
}

/// Appends at least `least` digits, padded with zeros.
pub fn push_digits(text: &mut String, value: u64, least: i32) {
    if value >= 10 || least > 1 {
        push_digits(text, value / 10, least - 1);
    }
    text.push(char::from(b'0' + (value % 10) as u8));
}

fn push_grouped(text: &mut String, value: u64) {
    if value < 1000 {
        return push_digits(text, value, 1);
    }
    push_grouped(text, value / 1000);
    text.push(',');
    push_digits(text, value % 1000, 3);
}
