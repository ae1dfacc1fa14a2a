//! Takes the accents off case-folded text, since people search without them.

use unicode_normalization::char::decompose_canonical;

use crate::cells::Cells;

pub(super) fn plain(folded: &str) -> String {
    let mut plain = String::with_capacity(folded.len());
    write(folded, &mut plain);
    plain
}

pub(super) fn plain_cells(folded: Cells) -> Cells {
    if folded.joined().is_ascii() {
        return folded;
    }
    let mut plain = Cells::with_room_for(&folded);
    folded.iter().for_each(|cell| plain.push_with(|out| write(cell, out)));
    plain
}

fn write(folded: &str, out: &mut String) {
    for letter in folded.chars() {
        match letter {
            // Latin and Greek only: in other scripts a mark makes another letter.
            '\u{c0}'..='\u{3ff}' | '\u{1e00}'..='\u{1fff}' => {
                decompose_canonical(letter, |part| write_part(part, out));
            }
            _ => out.push(letter),
        }
    }
}

fn write_part(part: char, out: &mut String) {
    match part {
        '\u{300}'..='\u{36f}' => {}
        'ß' => out.push_str("ss"),
        'æ' => out.push_str("ae"),
        'œ' => out.push_str("oe"),
        'ø' => out.push('o'),
        'ł' => out.push('l'),
        'đ' | 'ð' => out.push('d'),
        'ħ' => out.push('h'),
        'ı' => out.push('i'),
        _ => out.push(part),
    }
}
