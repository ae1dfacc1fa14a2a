//! Turns a table into the series of a chart.

use std::collections::HashMap;

use agentworks_chart::{Chart, Domain, Form, Series};
use agentworks_table::{Kind, Table};
use serde_json::Value;

use super::{Tables, views::column_named};
use crate::{
    AppError, Result, blocking,
    presentations::payloads::{self, Aggregate},
    projects::Project,
};

/// Far more than a chart takes. It only stops the grouping early.
const MAX_SERIES: usize = 50;

/// For each place along x, the sum of its values and how many they are.
type Cells = HashMap<usize, (f64, u32)>;

impl Tables {
    pub async fn chart(&self, project: &Project, payload: Value) -> Result<Chart> {
        let mut wanted: payloads::Chart = serde_json::from_value(payload).map_err(AppError::invalid)?;
        let loaded = self.load(project, std::mem::take(&mut wanted.source)).await?;
        blocking(move || {
            let chart = chart(&loaded.table, wanted)?;
            chart.check().map(|()| chart).map_err(AppError::invalid)
        })
        .await
    }
}

fn chart(table: &Table, wanted: payloads::Chart) -> Result<Chart> {
    let columns = table.columns();
    let x = wanted.x.as_deref().map_or(Ok(0), |name| column_named(table, name))?;
    let x_column = columns.get(x).ok_or_else(|| AppError::invalid("The table has no columns."))?;
    let group = wanted.series.as_deref().map(|name| column_named(table, name)).transpose()?;
    let ys = measures(table, &wanted, x, group)?;
    // A row with no date or number has no place on a scale. Only a bar can be drawn without one.
    let has_scale = x_column.kind == Kind::Date && (0..table.len()).all(|row| table.number(row, x).is_some());
    let is_named =
        wanted.form == Form::Pie || (wanted.form == Form::Bar && !has_scale) || x_column.kind == Kind::Text;
    if wanted.form == Form::Scatter && is_named && !table.is_empty() {
        return Err(not_numbers(table, x));
    }

    let label = |y: &Option<usize>| y.map_or("Count".into(), |y| columns[y].name.clone());
    let (mut places, mut first_rows) = (HashMap::new(), Vec::new());
    let mut series: Vec<(String, Cells)> =
        ys.iter().filter(|_| group.is_none()).map(|y| (label(y), HashMap::new())).collect();
    for row in (0..table.len()).filter(|row| is_named || table.number(*row, x).is_some()) {
        let is_point = wanted.form == Form::Scatter && wanted.aggregate.is_none();
        let place = if is_point {
            first_rows.len()
        } else {
            *places.entry(table.text(row, x)).or_insert(first_rows.len())
        };
        first_rows.extend((place == first_rows.len()).then_some(row));
        let grouped =
            group.map(|group| position_of(&mut series, &or_empty(&table.text(row, group)))).transpose()?;
        for (index, y) in ys.iter().enumerate() {
            let Some(value) = y.map_or(Some(1.0), |y| table.number(row, y)) else { continue };
            let (sum, count) = series[grouped.unwrap_or(index)].1.entry(place).or_default();
            (*sum, *count) = (*sum + value, *count + 1);
            if *count > 1 && wanted.aggregate.is_none() {
                let (name, value) = (&x_column.name, table.text(row, x));
                return Err(AppError::invalid(format!(
                    "Several rows have “{value}” as their {name}. The chart needs an aggregate: sum, mean or count."
                )));
            }
        }
    }

    let numbers = || first_rows.iter().filter_map(|row| table.number(*row, x)).collect();
    let value = |(sum, count): &(f64, u32)| {
        if wanted.aggregate == Some(Aggregate::Mean) { sum / f64::from(*count) } else { *sum }
    };
    let whole = |(name, cells): (String, Cells)| Series {
        name,
        values: (0..first_rows.len()).map(|place| cells.get(&place).map(value)).collect(),
    };
    let units: Vec<&str> = ys.iter().map(|y| y.map_or("", |y| table.unit(y))).collect();
    Ok(Chart {
        form: wanted.form,
        x: match x_column.kind {
            _ if is_named => {
                Domain::Names(first_rows.iter().map(|row| or_empty(&table.text(*row, x))).collect())
            }
            Kind::Date => Domain::Times(numbers()),
            _ => Domain::Numbers(numbers()),
        },
        series: series.into_iter().map(whole).collect(),
        stacked: wanted.stacked,
        x_label: wanted.x_label.clone().unwrap_or_else(|| x_column.name.clone()),
        y_label: wanted
            .y_label
            .clone()
            .unwrap_or_else(|| if let [only] = &ys[..] { label(only) } else { String::new() }),
        unit: wanted.unit.clone().unwrap_or_else(|| {
            if units.iter().all(|unit| *unit == units[0]) { units[0].into() } else { String::new() }
        }),
    })
}

/// The columns to draw. `None` stands for the count of rows.
fn measures(
    table: &Table,
    wanted: &payloads::Chart,
    x: usize,
    group: Option<usize>,
) -> Result<Vec<Option<usize>>> {
    if wanted.aggregate == Some(Aggregate::Count) {
        return Ok(vec![None]);
    }
    let is_number = |index: usize| {
        table.columns()[index].kind == Kind::Number
            || (0..table.len()).all(|row| table.text(row, index).is_empty())
    };
    let others = || (0..table.columns().len()).filter(|index| *index != x && Some(*index) != group);
    let mut ys = wanted.y.iter().map(|name| column_named(table, name)).collect::<Result<Vec<_>>>()?;
    if ys.is_empty() {
        ys = others().filter(|index| is_number(*index)).collect();
    }
    match (ys.iter().find(|y| !is_number(**y)), ys.len()) {
        (Some(y), _) => Err(not_numbers(table, *y)),
        (_, 0) => Err(AppError::invalid(
            format!("No other column has numbers to draw. {}", table.notes().join(" ")).trim_end(),
        )),
        (_, 2..) if group.is_some() => Err(AppError::invalid("With series, give exactly one y.")),
        _ => Ok(ys.into_iter().map(Some).collect()),
    }
}

fn position_of<T: Default>(series: &mut Vec<(String, T)>, name: &str) -> Result<usize> {
    let position = series.iter().position(|(known, _)| known == name).unwrap_or(series.len());
    if position == MAX_SERIES {
        return Err(AppError::invalid("That column has too many different values to make a series of each."));
    }
    series.extend((position == series.len()).then(|| (name.into(), T::default())));
    Ok(position)
}

fn or_empty(text: &str) -> String {
    if text.is_empty() { "(empty)" } else { text }.into()
}

fn not_numbers(table: &Table, column: usize) -> AppError {
    AppError::invalid(
        format!(
            "The column {} does not hold only numbers. {}",
            table.columns()[column].name,
            table.notes().join(" ")
        )
        .trim_end(),
    )
}
