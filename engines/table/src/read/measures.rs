//! Tells a unit of measure from a short value such as `TBD`.

use crate::cells::fold;
use crate::infer::unit::Unit;

const MEASURES: &str = "mm cm dm km µm μm um nm in ft yd mi inch inches feet miles metres meters ha sqm sqft acres \
    mg µg μg ug kg lb lbs oz grams tons tonnes ml cl dl µl μl gal litres liters \
    ns µs μs us ms sec secs seconds min mins minutes hr hrs hour hours day days wk week weeks month months \
    yr yrs year years mph kph kmh mpg rpm bpm fps hz khz mhz ghz °c °f ° ℃ deg degc degf degrees rad \
    pa hpa kpa mpa bar mbar psi atm mmhg kn kj mj cal kcal kw mw gw wh kwh mwh gwh hp mv kv ma ah mah ohm ω db lux \
    mol mmol ppm ppb ‰ pct percent pp bps kb mb gb tb bytes kbps mbps px pt pts points pcs pieces units each count \
    people dollars euros pounds bn mn thousands millions billions 000 000s '000 m g s h l";
/// These are also grades, sizes and answers.
const LETTERS: &[&str] = &["a", "c", "d", "f", "j", "k", "n", "t", "v", "w"];

/// `kg`, `(m/s²)`, `$m` or `EUR per hour`. A bare capital counts only where `is_expected`.
pub(super) fn is_measure(text: &str, is_expected: bool) -> bool {
    let bare = unbracketed(text);
    let is_doubtful = bare.len() == 1 && bare.starts_with(char::is_uppercase) || LETTERS.contains(&bare);
    if is_doubtful && !is_expected && bare == text {
        return false;
    }
    let is_word = |word: &str| {
        let word = fold(word.trim_end_matches(['2', '3', '²', '³', '^', '.']));
        LETTERS.contains(&word.as_str()) || MEASURES.split(' ').any(|known| known == word)
    };
    let is_part = |part: &str| {
        is_word(part) || Unit::split(part).is_some_and(|(_, rest)| rest.is_empty() || is_word(rest))
    };
    bare.split(['/', '·', ' ']).filter(|part| *part != "per").all(is_part) && bare != "per"
}

pub(super) fn unbracketed(text: &str) -> &str {
    text.trim_matches(['(', ')', '[', ']'])
}
