//! Estimates how wide text is in 12px Inter, and makes it fit.

/// From one baseline to the next.
pub const LINE: f64 = 14.0;
/// From the middle of a line of text to its baseline.
pub const DROP: f64 = 4.0;

/// Tenths of a pixel, from the space to the tilde. Digits are given their tabular width.
const ASCII: [u8; 95] = [
    34, 35, 56, 76, 77, 118, 78, 36, 44, 44, 61, 80, 35, 56, 35, 44, 78, 78, 78, 78, 78, 78, 78, 78, 78, 78,
    35, 37, 80, 80, 80, 62, 116, 83, 79, 88, 87, 73, 71, 90, 90, 33, 69, 81, 68, 109, 91, 92, 77, 92, 78, 77,
    78, 90, 83, 119, 82, 82, 76, 44, 44, 44, 57, 55, 39, 68, 74, 69, 74, 70, 45, 74, 71, 30, 30, 66, 30, 106,
    71, 72, 74, 74, 46, 64, 40, 71, 68, 99, 66, 68, 67, 52, 40, 52, 80,
];

fn advance(letter: char) -> f64 {
    let tenths = match letter {
        ' '..='~' => ASCII[letter as usize - 32],
        '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' => 0,
        '−' | '€' | '£' | 'à'..='å' | 'ç'..='ÿ' => 80,
        '…' => 104,
        '\u{2600}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}' => 160,
        '\u{900}'.. => 122,
        _ => 95,
    };
    // Hinting can round each letter up.
    f64::from(tenths) * 0.104
}

pub fn width(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

/// Ends the text with an ellipsis if it is wider than `room`.
pub fn shorten(text: &str, room: f64) -> String {
    if width(text) <= room {
        return text.into();
    }
    let mut left = room - advance('…');
    let fitting = text.chars().take_while(|&letter| {
        left -= advance(letter);
        left >= 0.0
    });
    match fitting.collect::<String>().trim_end() {
        "" => String::new(),
        start => [start, "…"].concat(),
    }
}

/// Breaks the text at the last space that leaves the first line within `room`. Either line may still be too wide.
pub fn wrap(text: &str, room: f64) -> (&str, &str) {
    let mut lines = (text, "");
    let mut used = 0.0;
    for (index, letter) in text.char_indices() {
        if letter == ' ' {
            lines = (&text[..index], &text[index + 1..]);
        }
        used += advance(letter);
        if used > room {
            return lines;
        }
    }
    (text, "")
}
