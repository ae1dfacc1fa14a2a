//! Findings about text that cannot be read.

use agentworks_video::{Expectations, Status, TextProblem, check};

use crate::support::*;

const STYLE: &str = "<style>p { position: absolute; margin: 0; font: 16px Inter; white-space: nowrap }
@keyframes enter { from { translate: -150px } }</style>";

#[tokio::test]
async fn text_at_rest_that_cannot_be_read_is_reported_with_its_time_and_element() {
    let body = r#"<p id="cut" style="top:0;width:40px;overflow:hidden">Cut off here</p>
<p id="faint" style="top:25px;color:#222" data-start="0.8" data-duration="1.2">Faint</p>
<p id="out" style="top:50px;left:130px">Outside</p>"#;
    let project = Project::new(&page(2.0, &format!("{STYLE}{body}")));
    let findings = project.render().await.text_findings;

    let found: Vec<_> =
        findings.iter().map(|one| (one.problem, one.seconds, &*one.element, &*one.text)).collect();
    use TextProblem::*;
    assert_eq!(
        found,
        [
            (Clipped, 0.0, "p#cut", "Cut off here"),
            (OutsideFrame, 0.0, "p#out", "Outside"),
            (LowContrast, 0.8, "p#faint", "Faint")
        ]
    );

    let mut report = check(&project.job.output, &Expectations::default()).await.unwrap().report;
    report.add_text_findings(findings);
    let text = report.checks.last().unwrap();
    assert_eq!(
        (text.status, &*text.evidence),
        (Status::Warning, "At 0.0 s, “Cut off here” is cut off, with 2 more such.")
    );
    assert!(report.passed());
}

#[tokio::test]
async fn text_on_its_way_in_is_not_a_finding() {
    let body = r#"<p style="left:10px;animation:enter 1.5s linear both">Sliding into view</p>"#;
    assert_eq!(Project::new(&page(2.0, &format!("{STYLE}{body}"))).render().await.text_findings, []);
}
