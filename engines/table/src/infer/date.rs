//! Reads a date, with or without a time, in its common spellings.

use jiff::civil;

use crate::DateOrder;

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const EPOCH: civil::Date = civil::date(1970, 1, 1);
/// The first of the hundred years that two digits can mean.
pub(crate) const FIRST_SHORT_YEAR: u32 = 1950;
/// The length of `2026-03-01`.
pub(crate) const DAY_LENGTH: usize = 10;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Date<'a> {
    day: civil::Date,
    time: Time<'a>,
    /// The other `DateOrder` would read it differently, or not at all.
    pub needs_order: bool,
    pub has_short_year: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Time<'a> {
    seconds: u32,
    fraction: &'a str,
    offset_minutes: i32,
}

impl<'a> Date<'a> {
    pub fn iso(text: &'a str) -> Option<Self> {
        let is_iso = matches!(text.as_bytes(), [b'0'..=b'9', _, _, b'0'..=b'9', b'-', _, _, b'-', _, _, ..]);
        Self::parse(text, DateOrder::DayFirst).filter(|_| is_iso)
    }

    pub fn parse(text: &'a str, order: DateOrder) -> Option<Self> {
        use Part::{Digits, Month};
        let mut rest = Scanner(text);
        rest.weekday();
        let (first, mark, second, next_mark, third) =
            (rest.part()?, rest.mark()?, rest.part()?, rest.mark()?, rest.part()?);
        let mut needs_order = false;
        let (year, year_digits, month, day) = match (first, second, third) {
            (Digits(year, 4), Digits(month, 1..=2) | Month(month), Digits(day, 1..=2)) => {
                (year, 4, month, day)
            }
            (Digits(day, 1..=2), Month(month), Digits(year, digits @ (2 | 4)))
            | (Month(month), Digits(day, 1..=2), Digits(year, digits @ (2 | 4))) => {
                (year, digits, month, day)
            }
            (Digits(a, a_digits @ 1..=2), Digits(b, b_digits @ 1..=2), Digits(year, digits @ (2 | 4))) => {
                let is_version = mark == '.' && a_digits + b_digits + digits < 6;
                if is_version {
                    return None;
                }
                needs_order = a != b;
                if order == DateOrder::DayFirst { (year, digits, b, a) } else { (year, digits, a, b) }
            }
            _ => return None,
        };
        let all_digits = [first, second, third].iter().all(|part| matches!(part, Digits(..)));
        if all_digits && !matches!((mark, next_mark), ('-', '-') | ('/', '/') | ('.', '.') | ('年', '月')) {
            return None;
        }
        rest.eat("日");
        let has_short_year = year_digits == 2;
        let year = if has_short_year {
            FIRST_SHORT_YEAR + (year + 100 - FIRST_SHORT_YEAR % 100) % 100
        } else {
            year
        };
        let day = civil::Date::new(year as i16, month as i8, day as i8).ok().filter(|_| year >= 1000)?;
        let time = if rest.0.is_empty() { Time::default() } else { rest.time()? };
        rest.0.is_empty().then_some(Self { day, time, needs_order, has_short_year })
    }

    /// Seconds since 1970.
    pub fn value(&self) -> f64 {
        let Time { seconds, fraction, offset_minutes } = self.time;
        let whole =
            self.day.duration_since(EPOCH).as_secs() + i64::from(seconds) - i64::from(offset_minutes) * 60;
        whole as f64 + fraction.bytes().rev().fold(0.0, |sum, digit| (sum + f64::from(digit - b'0')) / 10.0)
    }

    pub fn has_offset(&self) -> bool {
        self.time.offset_minutes != 0
    }

    pub fn fraction(&self) -> &str {
        self.time.fraction
    }

    pub fn write(&self, out: &mut String) {
        let year = self.day.year() as u32;
        push_pairs(
            out,
            &[
                ("", year / 100),
                ("", year % 100),
                ("-", self.day.month() as u32),
                ("-", self.day.day() as u32),
            ],
        );
        if self.time == Time::default() {
            return;
        }
        let Time { seconds, fraction, offset_minutes } = self.time;
        push_pairs(out, &[(" ", seconds / 3600), (":", seconds / 60 % 60), (":", seconds % 60)]);
        if !fraction.is_empty() {
            out.extend([".", fraction]);
        }
        if offset_minutes != 0 {
            let minutes = offset_minutes.unsigned_abs();
            push_pairs(
                out,
                &[(if offset_minutes < 0 { "-" } else { "+" }, minutes / 60), (":", minutes % 60)],
            );
        }
    }
}

/// Two digits after each prefix; `write!` would take most of the time of reading a column.
fn push_pairs(out: &mut String, pairs: &[(&str, u32)]) {
    for &(prefix, value) in pairs {
        out.push_str(prefix);
        out.push(char::from(b'0' + (value / 10) as u8));
        out.push(char::from(b'0' + (value % 10) as u8));
    }
}

#[derive(Clone, Copy)]
enum Part {
    /// A value and the number of its digits.
    Digits(u32, usize),
    Month(u32),
}

/// What is left to read.
struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.bytes().take_while(wanted).count());
        self.0 = rest;
        taken
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.0.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        if found {
            self.0 = &self.0[word.len()..];
        }
        found
    }

    fn spaces(&mut self) {
        self.0 = self.0.trim_start();
    }

    fn digits(&mut self, most: usize) -> Option<(u32, usize)> {
        let digits = self.take(u8::is_ascii_digit);
        let value = || digits.bytes().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
        (1..=most).contains(&digits.len()).then(|| (value(), digits.len()))
    }

    /// One of `names`, or at least its first three letters.
    fn name(&mut self, names: &[&str]) -> Option<u32> {
        let word = self.take(u8::is_ascii_alphabetic);
        let begins = |name: &&str| word.len() >= 3 && Scanner(name).eat(word);
        names.iter().position(begins).map(|index| index as u32 + 1)
    }

    fn weekday(&mut self) {
        let mut ahead = Scanner(self.0);
        if ahead.name(&WEEKDAYS).is_some() && ahead.mark().is_some() {
            self.0 = ahead.0;
        }
    }

    fn part(&mut self) -> Option<Part> {
        if !self.0.starts_with(|letter: char| letter.is_ascii_digit()) {
            return self.name(&MONTHS).map(Part::Month);
        }
        let (value, digits) = self.digits(4)?;
        if self.0.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            let _ = self.eat("st") || self.eat("nd") || self.eat("rd") || self.eat("th");
        }
        Some(Part::Digits(value, digits))
    }

    fn mark(&mut self) -> Option<char> {
        let is_mark =
            |mark: &char| matches!(mark, '-' | '/' | '.' | ',' | '年' | '月') || mark.is_whitespace();
        let mark = self.0.chars().next().filter(is_mark)?;
        self.0 = self.0[mark.len_utf8()..].trim_start();
        Some(mark)
    }

    fn time(&mut self) -> Option<Time<'a>> {
        if !self.eat("T") {
            self.mark()?;
            self.eat("at ");
        }
        let (mut hour, _) = self.digits(2)?;
        let minute = self.sixtieths()?;
        let second = if self.0.starts_with(':') { self.sixtieths()? } else { 0 };
        let fraction = if self.eat(".") || self.eat(",") { self.take(u8::is_ascii_digit) } else { "" };
        self.spaces();
        let afternoon = self.eat("pm") || self.eat("p.m.");
        if afternoon || self.eat("am") || self.eat("a.m.") {
            hour = (hour <= 12).then_some(hour % 12 + if afternoon { 12 } else { 0 })?;
            self.spaces();
        }
        let seconds = (hour < 24).then_some(hour * 3600 + minute * 60 + second)?;
        Some(Time { seconds, fraction: fraction.trim_end_matches('0'), offset_minutes: self.offset()? })
    }

    fn sixtieths(&mut self) -> Option<u32> {
        self.eat(":")
            .then(|| self.digits(2))?
            .filter(|&(value, digits)| value < 60 && digits == 2)
            .map(|(value, _)| value)
    }

    fn offset(&mut self) -> Option<i32> {
        if self.eat("Z") || self.0.is_empty() {
            return Some(0);
        }
        if (self.eat("UTC") || self.eat("GMT")) && self.0.is_empty() {
            return Some(0);
        }
        let sign = if self.eat("-") { -1 } else { self.eat("+").then_some(1)? };
        let (hours, minutes) = match self.digits(4)? {
            (both, 4) => (both / 100, both % 100),
            (hours, _) if self.0.is_empty() => (hours, 0),
            (hours, _) => (hours, self.sixtieths()?),
        };
        (hours <= 14 && minutes < 60).then_some(sign * (hours * 60 + minutes) as i32)
    }
}
