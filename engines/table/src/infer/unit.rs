//! The percent and currency signs that may stand beside a number.

/// Longer signs come before the signs that they end or begin with.
#[rustfmt::skip]
const UNITS: &[&str] = &[
    "%", "US$", "CA$", "AU$", "NZ$", "HK$", "MX$", "R$", "A$", "C$", "S$", "$", "€", "£", "¥", "￥", "₹", "₩", "₽",
    "₺", "₪", "₫", "₴", "₦", "₱", "฿", "zł", "Kč", "kr.", "kr", "USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD",
    "NZD", "CNY", "INR", "SEK", "NOK", "DKK", "PLN", "CZK", "BRL", "MXN", "ZAR",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit {
    pub sign: &'static str,
    pub leads: bool,
}

impl Unit {
    /// Takes a unit off either end of `text`.
    pub fn split(text: &str) -> Option<(Unit, &str)> {
        UNITS.iter().find_map(|&sign| {
            let leading = text.strip_prefix(sign).map(|rest| (Unit { sign, leads: true }, rest.trim_start()));
            leading.or_else(|| Some((Unit { sign, leads: false }, text.strip_suffix(sign)?.trim_end())))
        })
    }

    /// The unit that occurs in `text`, and where.
    pub fn find(text: &str) -> Option<(&'static str, usize)> {
        UNITS.iter().find_map(|&sign| Some((sign, text.find(sign)?)))
    }

    pub fn is_percent(self) -> bool {
        self.sign == "%"
    }

    /// What goes between the unit and the digits.
    pub fn gap(self) -> &'static str {
        let spaced = if self.leads { self.sign.ends_with(char::is_alphabetic) } else { !self.is_percent() };
        if spaced { " " } else { "" }
    }
}
