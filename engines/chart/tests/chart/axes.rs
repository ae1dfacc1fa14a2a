//! Numbers, times and units, on axes and in tooltips.

use agentworks_chart::{Chart, Domain, Form, format_number};

use crate::{chart, names, texts};

const DAY: f64 = 86_400.0;
const NEW_YEAR_2024: f64 = 1_704_067_200.0;

fn value_axis(form: Form, values: &[f64; 2]) -> String {
    texts(&chart(form, names(&["a", "b"]), &[values]).draw(600.0, 220.0, &[]), "end").join(" ")
}

fn x_axis(x: Domain) -> String {
    texts(&chart(Form::Line, x, &[&[1.0, 2.0]]).draw(400.0, 300.0, &[]), "middle").join("|")
}

#[test]
fn numbers_are_grouped_and_free_of_noise() {
    let values =
        [0.1 + 0.2, -0.0, -1234567.891, 1.0 / 3.0, 999.9999999, 1e14, 9.9999999e20, 1.5e-9, f64::NAN];
    let expected =
        ["0.3", "0", "−1,234,567.89", "0.333333", "1,000", "100,000,000,000,000", "1e21", "1.5e−9", "–"];
    assert_eq!(values.map(format_number), expected);
}

#[test]
fn axis_numbers_are_compact_only_while_they_stay_distinct() {
    assert_eq!(value_axis(Form::Line, &[1e5, 1.9e6]), "0 500K 1M 1.5M 2M");
    assert_eq!(value_axis(Form::Line, &[1_000_001.0, 1_000_003.0]), "1,000,001 1,000,002 1,000,003");
}

#[test]
fn bars_and_areas_include_zero_but_lines_need_not() {
    assert_eq!(value_axis(Form::Bar, &[98.0, 100.0]), "0 20 40 60 80 100");
    assert_eq!(value_axis(Form::Area, &[-2.0, -3.0]), "−3 −2 −1 0");
    assert_eq!(value_axis(Form::Line, &[98.0, 100.0]), "98 99 100");
}

#[test]
fn years_take_no_comma() {
    assert_eq!(x_axis(Domain::Numbers(vec![2020.0, 2022.0])), "2020|2021|2022");
}

#[test]
fn time_ticks_follow_the_calendar() {
    let span = |from: f64, to: f64| x_axis(Domain::Times(vec![NEW_YEAR_2024 + from, NEW_YEAR_2024 + to]));
    assert_eq!(span(1.0, 3.0), "00:00:01|00:00:02|00:00:03|1 Jan 2024");
    assert_eq!(span(58.0 * DAY, 60.0 * DAY), "28 Feb|29 Feb|1 Mar|2024");
    assert_eq!(span(-70.0 * DAY, 40.0 * DAY), "Nov|Dec|Jan|Feb|2023|2024");
    assert_eq!(span(-25_000.0 * DAY, 0.0), "1960|1980|2000|2020");
}

#[test]
fn currency_goes_before_a_value_and_other_units_after() {
    let shown = |unit: &str| {
        let chart = Chart { unit: unit.into(), ..chart(Form::Bar, names(&["a"]), &[&[-1200.5]]) };
        chart.draw(600.0, 300.0, &[]).stops[0].lines[0].2.clone()
    };
    assert_eq!(["$", "%", "ms"].map(shown), ["−$1,200.50", "−1,200.5%", "−1,200.5 ms"]);
}
