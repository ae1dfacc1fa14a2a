//! What `check` refuses, and that drawing it anyway is harmless.

use agentworks_chart::{Domain, Drawing, Form};

use crate::{chart, counting, names};

#[test]
fn a_chart_that_would_mislead_is_refused_with_a_fix() {
    let one = || names(&["a"]);
    let many = |form, count| chart(form, Domain::Numbers(counting(count)), &[&counting(count)]);
    for (chart, fix) in [
        (many(Form::Line, 20_001), "Group or filter"),
        (many(Form::Bar, 401), "use a line"),
        (chart(Form::Line, one(), &[&[1.0][..]; 13]), "add up the rest"),
        (chart(Form::Line, one(), &[]), "Add a series"),
        (chart(Form::Line, one(), &[&[1.0, 2.0]]), "one for each x"),
        (chart(Form::Line, one(), &[&[f64::NAN]]), "Use null"),
        (chart(Form::Pie, one(), &[&[-1.0]]), "Use bars"),
        (chart(Form::Pie, one(), &[&[1.0], &[1.0]]), "Keep one"),
        (chart(Form::Line, Domain::Numbers(vec![f64::INFINITY]), &[&[1.0]]), "Leave that row out"),
        (chart(Form::Line, Domain::Times(vec![1.7e12]), &[&[1.0]]), "not milliseconds"),
        (chart(Form::Line, Domain::Numbers(vec![1.0, 2.0, 1.0]), &[&counting(3)]), "use a scatter"),
    ] {
        let reason = chart.check().unwrap_err();
        assert!(reason.contains(fix), "{reason}");
        chart.draw(600.0, 300.0, &[]);
    }
    assert_eq!([many(Form::Line, 20_000).check(), many(Form::Bar, 400).check()], [Ok(()), Ok(())]);
}

#[test]
fn no_rows_is_fine_and_draws_nothing() {
    let chart = chart(Form::Bar, names(&[]), &[&[]]);
    assert_eq!((chart.check(), chart.draw(600.0, 300.0, &[])), (Ok(()), Drawing::default()));
}

#[test]
fn a_frame_that_is_not_yet_measured_draws_nothing() {
    for size in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_eq!(chart(Form::Bar, names(&["a"]), &[&[1.0]]).draw(size, size, &[]), Drawing::default());
    }
}
