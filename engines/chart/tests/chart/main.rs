//! Tests the chart engine through its public interface.

mod axes;
mod forms;
mod properties;
mod refusals;

use agentworks_chart::{Chart, Domain, Drawing, Form, Series};

fn chart(form: Form, x: Domain, series: &[&[f64]]) -> Chart {
    let series = series.iter().enumerate().map(|(index, values)| Series {
        name: format!("s{index}"),
        values: values.iter().copied().map(Some).collect(),
    });
    let text = String::new;
    Chart {
        form,
        x,
        series: series.collect(),
        stacked: false,
        x_label: text(),
        y_label: text(),
        unit: text(),
    }
}

fn names(names: &[&str]) -> Domain {
    Domain::Names(names.iter().map(|&name| name.into()).collect())
}

fn counting(count: u32) -> Vec<f64> {
    (1..=count).map(f64::from).collect()
}

fn texts<'a>(drawing: &'a Drawing, anchor: &str) -> Vec<&'a str> {
    drawing.labels.iter().filter(|label| label.anchor == anchor).map(|label| label.text.as_str()).collect()
}
