//! Exports CSV.

use std::io::{self, Write};

use csv::{QuoteStyle, WriterBuilder};

use crate::{Table, TableError, guard};

impl Table {
    /// Writes the header and `rows` as UTF-8, with the byte-order mark that Excel needs to recognise it.
    pub fn write_csv(&self, rows: &[u32], mut out: impl Write) -> Result<(), TableError> {
        out.write_all("\u{feff}".as_bytes())?;
        if self.columns.is_empty() {
            return Ok(());
        }
        // Unless the header shows that commas separate, a reader could take another character for the separator.
        let is_unclear =
            self.columns.len() == 1 || self.columns.iter().any(|column| column.name.contains([';', '|']));
        let style = if is_unclear { QuoteStyle::NonNumeric } else { QuoteStyle::Necessary };
        let mut writer =
            WriterBuilder::new().quote_style(style).terminator(csv::Terminator::CRLF).from_writer(out);
        for column in &self.columns {
            write_text(&mut writer, &column.name)?;
        }
        end_row(&mut writer)?;
        for row in rows.iter().map(|&row| row as usize) {
            for values in &self.values {
                let text = values.cells.get(row);
                // A spreadsheet would take `-EUR 5` for a formula.
                if values.number(row).is_some()
                    && !text.contains(|letter: char| letter.is_alphabetic() && letter != 'e')
                {
                    writer.write_field(text).map_err(io::Error::from)?;
                } else {
                    write_text(&mut writer, text)?;
                }
            }
            end_row(&mut writer)?;
        }
        Ok(writer.flush()?)
    }
}

fn write_text(writer: &mut csv::Writer<impl Write>, text: &str) -> io::Result<()> {
    Ok(if guard::is_needed(text) {
        writer.write_field(format!("'{text}"))
    } else {
        writer.write_field(text)
    }?)
}

fn end_row(writer: &mut csv::Writer<impl Write>) -> io::Result<()> {
    Ok(writer.write_record(None::<&[u8]>)?)
}
