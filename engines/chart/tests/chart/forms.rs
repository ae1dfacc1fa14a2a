//! What each form draws, and where its tooltips are.

use agentworks_chart::{Chart, Domain, Drawing, Form, Style};

use crate::{chart, counting, names, texts};

fn titles(drawing: &Drawing) -> Vec<&str> {
    drawing.stops.iter().map(|stop| stop.title.as_str()).collect()
}

#[test]
fn a_gap_breaks_a_line_and_an_isolated_point_is_a_dot() {
    let mut chart = chart(Form::Line, Domain::Numbers(counting(7)), &[&counting(7)]);
    (chart.series[0].values[2], chart.series[0].values[4]) = (None, None);
    let marks = chart.draw(600.0, 300.0, &[]).marks;
    let pieces: Vec<_> = marks.iter().map(|mark| (mark.style, mark.path.matches('M').count())).collect();
    assert_eq!(pieces, [(Style::Line, 2), (Style::Dots, 1)]);
}

#[test]
fn unsorted_rows_are_read_from_left_to_right() {
    let chart = chart(Form::Line, Domain::Numbers(vec![3.0, 1.0, 2.0]), &[&counting(3)]);
    assert_eq!(titles(&chart.draw(600.0, 300.0, &[])), ["1", "2", "3"]);
}

#[test]
fn a_spike_in_a_dense_line_keeps_its_tooltip() {
    let mut values = vec![1.0; 20_000];
    values[12_344] = 9.0;
    let drawing = chart(Form::Line, Domain::Numbers(counting(20_000)), &[&values]).draw(600.0, 300.0, &[]);
    assert!(drawing.stops.len() <= 600 && titles(&drawing).contains(&"12,345"));
}

#[test]
fn negative_values_stack_down_from_zero() {
    let chart =
        Chart { stacked: true, ..chart(Form::Bar, names(&["a"]), &[&[1.0], &[-1.0], &[1.0], &[-1.0]]) };
    assert_eq!(texts(&chart.draw(600.0, 300.0, &[]), "end"), ["−2", "−1", "0", "1", "2"]);
}

#[test]
fn hiding_a_series_rescales_and_keeps_colours() {
    let drawing = chart(Form::Bar, names(&["a"]), &[&[900.0], &[2.0]]).draw(600.0, 300.0, &[0]);
    assert_eq!(drawing.marks.iter().map(|mark| mark.colour).collect::<Vec<_>>(), [1]);
    assert_eq!(texts(&drawing, "end"), ["0", "1", "2"]);
}

#[test]
fn bars_with_long_names_turn_sideways_and_are_all_named_at_the_least_height() {
    let chart = chart(Form::Bar, names(&["Northumberland"; 30]), &[&counting(30)]);
    let drawing = chart.draw(400.0, chart.least_height(400.0), &[]);
    assert_eq!(texts(&drawing, "end"), ["Northumberland"; 30]);
    assert_eq!(drawing.nearest(0.0, drawing.stops[7].y), Some(7));
}

#[test]
fn a_pie_folds_its_smallest_slices_into_other() {
    let x = names(&["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "Other"]);
    let chart = chart(Form::Pie, x, &[&counting(12)]);
    assert_eq!(chart.legend(), ["c", "d", "e", "f", "g", "h", "i", "j", "k", "Other"]);
    assert_eq!(chart.draw(600.0, 300.0, &[]).stops[9].lines, [(9, "s0".into(), "15 (19.2%)".into())]);
}

#[test]
fn a_pie_is_pointed_at_by_angle() {
    let drawing = chart(Form::Pie, names(&["a", "b"]), &[&[1.0, 3.0]]).draw(600.0, 300.0, &[]);
    let found = [(301.0, 0.0), (299.0, 0.0), (599.0, 151.0)].map(|(x, y)| drawing.nearest(x, y));
    assert_eq!(found, [Some(0), Some(1), Some(1)]);
}

#[test]
fn a_scatter_shares_repeated_names_and_is_pointed_at_by_distance() {
    let drawing = chart(Form::Scatter, names(&["b", "a", "b"]), &[&counting(3)]).draw(600.0, 300.0, &[]);
    assert_eq!(texts(&drawing, "middle"), ["b", "a"]);
    assert_eq!([290.0, 0.0].map(|y| drawing.nearest(drawing.stops[0].x, y)), [Some(0), Some(1)]);
}
