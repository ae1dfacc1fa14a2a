//! The texts of one column, in one allocation.

/// Offsets fit in `u32` because a table's text is limited to `MAX_TEXT_BYTES`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Cells {
    text: String,
    ends: Vec<u32>,
}

impl Cells {
    pub fn with_room_for(other: &Cells) -> Self {
        Self { text: String::with_capacity(other.text.len()), ends: Vec::with_capacity(other.len()) }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Every cell's text, with nothing in between.
    pub fn joined(&self) -> &str {
        &self.text
    }

    pub fn ends(&self) -> &[u32] {
        &self.ends
    }

    pub fn get(&self, row: usize) -> &str {
        let Some(&end) = self.ends.get(row) else { return "" };
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        &self.text[start as usize..end as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|row| self.get(row))
    }

    pub fn push(&mut self, text: &str) {
        self.push_with(|out| out.push_str(text));
    }

    /// Adds the cell that `write` appends.
    pub fn push_with<T>(&mut self, write: impl FnOnce(&mut String) -> T) -> T {
        let result = write(&mut self.text);
        self.ends.push(self.text.len() as u32);
        result
    }

    pub fn pad_to(&mut self, rows: usize) {
        self.ends.resize(rows, self.text.len() as u32);
    }

    pub fn remove_first(&mut self, rows: usize) {
        let Some(bytes) = self.ends.drain(..rows).next_back() else { return };
        self.text.drain(..bytes as usize);
        self.ends.iter_mut().for_each(|end| *end -= bytes);
    }

    pub fn remove_last(&mut self) {
        self.ends.pop();
        self.text.truncate(self.ends.last().map_or(0, |&end| end as usize));
    }

    /// The same cells for comparing without regard to case.
    pub fn folded(&self) -> Cells {
        if self.text.is_ascii() {
            return Self { text: self.text.to_ascii_lowercase(), ends: self.ends.clone() };
        }
        let mut folded = Self::with_room_for(self);
        self.iter().for_each(|cell| folded.push_with(|out| fold_into(cell, out)));
        folded
    }

    pub fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.ends.shrink_to_fit();
    }

    pub fn heap_bytes(&self) -> usize {
        self.text.capacity() + self.ends.capacity() * size_of::<u32>()
    }
}

pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(text, &mut folded);
    folded
}

fn fold_into(text: &str, out: &mut String) {
    for letter in text.chars() {
        match letter {
            _ if letter.is_ascii() => out.push(letter.to_ascii_lowercase()),
            // Lower-casing alone leaves these unequal to what people type.
            'ς' => out.push('σ'),
            'İ' => out.push('i'),
            _ => out.extend(letter.to_lowercase()),
        }
    }
}
