//! Looks for unreadable text a few times a second, and keeps what stays put long enough to be read.

use serde::Deserialize;

use crate::TextFinding;

const SAMPLES_A_SECOND: f64 = 4.0;
/// Text on its way in or out is often cut off or faint, and is never in one place for this many samples.
const SAMPLES_AT_REST: usize = 4;
/// In pixels. Text that drifts with its scene is still meant to be read.
const MAX_DRIFT: f64 = 6.0;
const MAX_FINDINGS: usize = 20;

#[derive(Clone, Deserialize)]
pub struct Sighting {
    #[serde(flatten)]
    pub finding: TextFinding,
    #[serde(rename = "box")]
    place: Place,
}

#[derive(Clone, Deserialize)]
struct Place {
    x: f64,
    y: f64,
}

impl Sighting {
    fn is_of(&self, other: &TextFinding) -> bool {
        let own = &self.finding;
        (own.problem, &own.element, &own.text) == (other.problem, &other.element, &other.text)
    }

    fn stays_as(&self, next: &Self) -> bool {
        self.is_of(&next.finding)
            && (self.place.x - next.place.x).hypot(self.place.y - next.place.y) <= MAX_DRIFT
    }
}

pub fn is_sampled(frame: u32, fps: f64) -> bool {
    frame.is_multiple_of((fps / SAMPLES_A_SECOND).round() as u32)
}

/// Dates what the page reported of `frame`, and bounds it.
pub fn sample(mut sightings: Vec<Sighting>, frame: u32, fps: f64) -> Vec<Sighting> {
    sightings.truncate(MAX_FINDINGS);
    for Sighting { finding, .. } in &mut sightings {
        finding.seconds = (f64::from(frame) / fps * 100.0).round() / 100.0;
        for text in [&mut finding.element, &mut finding.text, &mut finding.detail] {
            text.truncate(text.floor_char_boundary(200));
        }
    }
    sightings
}

/// `samples` are in the order of time.
pub fn findings(samples: &[Vec<Sighting>]) -> Vec<TextFinding> {
    let mut findings: Vec<TextFinding> = Vec::new();
    for window in samples.windows(SAMPLES_AT_REST.min(samples.len()).max(1)) {
        for first in &window[0] {
            let follow = |last: &Sighting, sample: &'_ Vec<Sighting>| {
                sample.iter().find(|next| last.stays_as(next)).cloned()
            };
            let rests =
                window[1..].iter().try_fold(first.clone(), |last, sample| follow(&last, sample)).is_some();
            if rests && findings.len() < MAX_FINDINGS && !findings.iter().any(|known| first.is_of(known)) {
                findings.push(first.finding.clone());
            }
        }
    }
    findings
}
