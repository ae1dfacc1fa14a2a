//! Text that a viewer could not read: cut off, outside the frame, or too faint.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextProblem {
    Clipped,
    OutsideFrame,
    LowContrast,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextFinding {
    pub problem: TextProblem,
    /// When it is first seen.
    #[serde(default)]
    pub seconds: f64,
    /// A short selector.
    pub element: String,
    pub text: String,
    pub detail: String,
}

impl TextFinding {
    /// The finding for a creator, with nothing of the page's code.
    pub fn in_plain_words(&self) -> String {
        let problem = match self.problem {
            TextProblem::Clipped => "is cut off",
            TextProblem::OutsideFrame => "runs outside the frame",
            TextProblem::LowContrast => "is hard to read against its background",
        };
        format!("At {:.1} s, “{}” {problem}", self.seconds, self.text)
    }
}

impl fmt::Display for TextFinding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({}: {}).", self.in_plain_words(), self.element, self.detail)
    }
}
