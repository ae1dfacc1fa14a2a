//! Orders rows by one column.

use crate::table::Values;

pub(super) fn sorted(values: &Values, rows: Vec<u32>, descending: bool) -> Vec<u32> {
    let is_text = values.numbers.is_empty();
    let is_filled =
        |row: usize| if is_text { !values.cells.get(row).is_empty() } else { values.number(row).is_some() };
    let (filled, empty): (Vec<u32>, Vec<u32>) = rows.iter().partition(|&&row| is_filled(row as usize));
    let mut sorted =
        if is_text { by_text(values, &filled, descending) } else { by_number(values, &filled, descending) };
    sorted.extend(empty);
    sorted
}

fn by_number(values: &Values, rows: &[u32], descending: bool) -> Vec<u32> {
    let sign = if descending { -1.0 } else { 1.0 };
    let mut keyed: Vec<(f64, u32)> =
        rows.iter().map(|&row| (values.numbers[row as usize] * sign, row)).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().map(|(_, row)| row).collect()
}

fn by_text(values: &Values, rows: &[u32], descending: bool) -> Vec<u32> {
    let folded = values.cells.folded();
    let (mut keys, mut bounds) = (Vec::with_capacity(folded.joined().len()), vec![0]);
    for &row in rows {
        natural_key(folded.get(row as usize), &mut keys);
        bounds.push(keys.len());
    }
    let key = |index: u32| &keys[bounds[index as usize]..bounds[index as usize + 1]];
    // Most comparisons end within the first bytes, which are quicker to compare as an integer.
    let start = |key: &[u8]| {
        let mut bytes = [0; 16];
        bytes.iter_mut().zip(key).for_each(|(byte, from)| *byte = *from);
        u128::from_be_bytes(bytes)
    };
    let mut keyed: Vec<(u128, u32)> =
        (0..rows.len() as u32).map(|index| (start(key(index)), index)).collect();
    keyed.sort_by(|a, b| {
        let order = a.0.cmp(&b.0).then_with(|| key(a.1).cmp(key(b.1)));
        if descending { order.reverse() } else { order }
    });
    keyed.into_iter().map(|(_, index)| rows[index as usize]).collect()
}

/// Appends bytes that sort as people expect: "item 2" before "item 10", and "é" with "e".
pub(super) fn natural_key(folded: &str, key: &mut Vec<u8>) {
    let mut rest = folded;
    while let Some(letter) = rest.chars().next() {
        if letter.is_ascii_digit() {
            let (run, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            let digits = run.trim_start_matches('0');
            key.extend([b'0', digits.len().min(255) as u8]);
            key.extend(digits.as_bytes());
            rest = after;
        } else {
            let (bytes, after) = rest.split_at(letter.len_utf8());
            match without_accent(letter) {
                Some(plain) => key.push(plain),
                None => key.extend(bytes.as_bytes()),
            }
            rest = after;
        }
    }
}

fn without_accent(letter: char) -> Option<u8> {
    Some(match letter {
        '\0'..='\x7f' => letter as u8,
        'à'..='æ' | 'ā' | 'ă' | 'ą' => b'a',
        'ç' | 'ć' | 'č' => b'c',
        'ď' | 'đ' => b'd',
        'è'..='ë' | 'ē' | 'ė' | 'ę' | 'ě' => b'e',
        'ì'..='ï' | 'ī' | 'ı' => b'i',
        'ł' => b'l',
        'ñ' | 'ń' | 'ň' => b'n',
        'ò'..='ö' | 'ø' | 'ō' | 'ő' => b'o',
        'ř' => b'r',
        'ß' | 'ś' | 'ş' | 'š' | 'ș' => b's',
        'ù'..='ü' | 'ū' | 'ů' | 'ű' => b'u',
        'ý' | 'ÿ' => b'y',
        'ź' | 'ż' | 'ž' => b'z',
        _ => return None,
    })
}
