//! What holds for any chart, even one that `check` refuses.

use agentworks_chart::{Chart, Domain, Drawing, Form, Series};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

fn text() -> impl Strategy<Value = String> {
    let words = ["a", "Q1", " ", " of ", "WWW", "Northumberland ", "東京都渋谷区", "🎬", "é"];
    vec(select(words.to_vec()), 0..7).prop_map(|words| words.concat())
}

fn numbers(count: usize) -> impl Strategy<Value = Vec<f64>> {
    let offset = select(vec![0.0, 0.0, 0.0, 1.0, -7e5, 1.7e9, 1e15]);
    let spread =
        select(vec![0.0, 1e-320, 1e-299, 1e-9, 1e-3, 1.0, 1.0, 86_400.0, 2e6, 5e8, 1e40, 1e298, f64::MAX]);
    (offset, spread, vec(-20..100, count)).prop_map(|(offset, spread, steps)| {
        steps.iter().map(|&step| offset + spread * f64::from(step)).collect()
    })
}

fn series(count: usize) -> impl Strategy<Value = Series> {
    (text(), numbers(count), vec(weighted(0.9, Just(())), count)).prop_map(|(name, values, present)| Series {
        name,
        values: values.iter().zip(present).map(|(&value, present)| present.map(|()| value)).collect(),
    })
}

fn charts() -> impl Strategy<Value = Chart> {
    select(vec![1, 2, 3, 6, 14, 70]).prop_flat_map(|count| {
        let form = select(vec![Form::Bar, Form::Line, Form::Area, Form::Pie, Form::Scatter]);
        let x = prop_oneof![
            vec(text(), count).prop_map(Domain::Names),
            numbers(count).prop_map(Domain::Numbers),
            numbers(count).prop_map(Domain::Times),
        ];
        let unit = select(vec!["", "$", "%", "ms", "requests"]).prop_map(String::from);
        (form, x, vec(series(count), 0..4), any::<bool>(), text(), text(), unit).prop_map(
            |(form, x, series, stacked, x_label, y_label, unit)| Chart {
                form,
                x,
                series,
                stacked,
                x_label,
                y_label,
                unit,
            },
        )
    })
}

/// Where each command of each path ends.
fn points(drawing: &Drawing) -> Vec<(f64, f64)> {
    let marks = drawing.marks.iter().map(|mark| &mark.path);
    let paths =
        marks.chain(drawing.stops.iter().map(|stop| &stop.highlight)).chain([&drawing.grid, &drawing.axes]);
    let commands = paths.flat_map(|path| path.split(['M', 'L', 'A', 'Z', 'h']));
    let ends = commands.filter_map(|command| {
        let mut numbers = command.rsplit(' ');
        let (y, x) = (numbers.next()?, numbers.next()?);
        Some((x.parse().unwrap_or(f64::NAN), y.parse().unwrap_or(f64::NAN)))
    });
    ends.chain(drawing.stops.iter().map(|stop| (stop.x, stop.y))).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn everything_is_a_number_inside_the_frame(
        chart in charts(), width in 200.0..1200.0, height in 120.0..600.0, hidden in vec(0..6_usize, 0..2),
    ) {
        let drawing = chart.draw(width, height, &hidden);
        let corners = drawing.labels.iter().map(|label| label.bounds()).flat_map(|[l, t, r, b]| [(l, t), (r, b)]);
        for (x, y) in points(&drawing).into_iter().chain(corners) {
            prop_assert!((-0.01..width + 0.01).contains(&x) && (-0.01..height + 0.01).contains(&y), "{x}, {y}");
        }
        let written = format!("{drawing:?}");
        prop_assert!(!written.contains("NaN"));
    }

    #[test]
    fn labels_never_overlap(chart in charts(), width in 200.0..1200.0, height in 120.0..600.0) {
        let labels = chart.draw(width, height, &[]).labels;
        for (index, one) in labels.iter().enumerate() {
            for other in &labels[..index] {
                let (a, b) = (one.bounds(), other.bounds());
                prop_assert!(a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1], "{one:?} {other:?}");
            }
        }
    }

    #[test]
    fn the_value_axis_has_distinct_labels(values in numbers(3), width in 300.0..1200.0, height in 160.0..600.0) {
        let drawing = crate::chart(Form::Line, crate::names(&["a", "b", "c"]), &[&values]).draw(width, height, &[]);
        let labels = crate::texts(&drawing, "end");
        prop_assert!(labels.len() > 1 && labels.windows(2).all(|pair| pair[0] != pair[1]), "{labels:?}");
    }
}
