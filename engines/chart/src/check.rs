//! Refuses a chart that cannot be drawn truthfully, and says how to fix it.

use crate::rows::{Rows, drawable};
use crate::{Chart, Domain, Form, calendar};

pub const MAX_SERIES: usize = 12;
const MAX_POINTS: usize = 20_000;
/// Enough for a year of days.
pub const MAX_BARS: usize = 400;

impl Chart {
    /// Why this cannot be drawn truthfully, with the fix. Having no rows is fine.
    pub fn check(&self) -> Result<(), String> {
        self.check_size()?;
        self.check_values()?;
        self.check_x()
    }

    fn check_size(&self) -> Result<(), String> {
        let (rows, series) = (self.x.len(), self.series.len());
        if let Some(odd) = self.series.iter().find(|series| series.values.len() != rows) {
            let (name, count) = (&odd.name, odd.values.len());
            return Err(format!(
                "\"{name}\" has {count} values for {rows} rows. Give one for each x, with null for a gap."
            ));
        }
        let points = self.series.iter().flat_map(|series| series.values.iter().flatten()).count().max(rows);
        let bars = if self.stacked { rows } else { rows.saturating_mul(series) };
        Err(if rows == 0 {
            return Ok(());
        } else if series == 0 {
            "There are no values to draw. Add a series of numbers.".into()
        } else if self.form == Form::Pie && series > 1 {
            format!("A pie shows one series, and this has {series}. Keep one, or use stacked bars.")
        } else if series > MAX_SERIES {
            format!(
                "There are {series} series, and at most {MAX_SERIES} can be told apart. Keep the largest and add up the rest."
            )
        } else if points > MAX_POINTS {
            format!(
                "There are {points} points, and at most {MAX_POINTS} can be drawn. Group or filter the rows."
            )
        } else if self.form == Form::Bar && bars > MAX_BARS {
            format!(
                "There are {bars} bars, and at most {MAX_BARS} can be drawn. Keep the largest, group the rows, or use a line."
            )
        } else {
            return Ok(());
        })
    }

    fn check_values(&self) -> Result<(), String> {
        for series in &self.series {
            let (name, values) = (&series.name, series.values.iter().flatten());
            if !values.clone().all(|&value| drawable(value)) {
                return Err(format!(
                    "\"{name}\" has a value that is infinite, too large or not a number. Use null for a gap."
                ));
            }
            if self.form == Form::Pie && values.clone().any(|&value| value < 0.0) {
                return Err(format!("\"{name}\" has a negative value, which a pie cannot show. Use bars."));
            }
        }
        Ok(())
    }

    fn check_x(&self) -> Result<(), String> {
        let values = match &self.x {
            Domain::Names(_) => return Ok(()),
            Domain::Numbers(values) | Domain::Times(values) => values,
        };
        if !values.iter().all(|&value| drawable(value)) {
            return Err("An x is infinite, too large or not a number. Leave that row out.".into());
        }
        if matches!(self.x, Domain::Times(_)) && !values.iter().all(|time| calendar::RANGE.contains(time)) {
            return Err(
                "A time is outside the years 1 to 9999. Give seconds since 1970, not milliseconds.".into()
            );
        }
        let rows = Rows::new(self, &[]);
        match rows.xs.windows(2).position(|pair| pair[0] == pair[1]) {
            Some(row) if self.form != Form::Scatter => Err(format!(
                "More than one row has the x {}. Group the rows by x, or use a scatter.",
                rows.title(row)
            )),
            _ => Ok(()),
        }
    }
}
