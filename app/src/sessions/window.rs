//! Reads a conversation backwards from its end, so that a long one opens as fast as a short one, and so
//! that what a rewind went back over is left out.

use std::ops::RangeInclusive;

use super::{EventLog, Transcript};
use crate::{Result, SessionId};

/// Which turns to read.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// The last event. `None` is the end of the log.
    pub end: Option<i64>,
    pub turns: usize,
    /// More turns are read, if need be, to take in this event.
    pub reach: Option<i64>,
}

impl Window {
    pub fn latest(turns: usize) -> Self {
        Self { end: None, turns, reach: None }
    }
}

/// The end of a turn, or a rewind with the event that it goes back before.
type Mark = (i64, Option<i64>);

impl EventLog {
    pub(super) async fn transcript(&self, session: &SessionId, window: Window) -> Result<Transcript> {
        let last = self.head(session).await?.last_seq;
        let (ranges, earlier) =
            self.ranges(session, window.end.map_or(last, |end| end.min(last)), window).await?;
        let mut transcript = Transcript::default();
        transcript.earlier = earlier;
        for range in ranges.into_iter().rev() {
            let mut more = true;
            while more {
                let page =
                    self.page(session, *range.start().max(&(transcript.seq + 1))..=*range.end()).await?;
                page.events.into_iter().for_each(|event| transcript.apply(event));
                more = page.more;
            }
        }
        Ok(transcript)
    }

    /// The parts of the log that still stand, the latest first.
    pub(super) async fn standing(&self, session: &SessionId) -> Result<Vec<RangeInclusive<i64>>> {
        Ok(self.ranges(session, i64::MAX, Window::latest(usize::MAX)).await?.0)
    }

    /// The parts of the log that make up `window`, the latest first, and the event before them.
    async fn ranges(
        &self,
        session: &SessionId,
        mut end: i64,
        window: Window,
    ) -> Result<(Vec<RangeInclusive<i64>>, Option<i64>)> {
        let (mut ranges, mut turns, mut cursor) = (Vec::new(), 0, end);
        loop {
            let marks = self.marks(session, cursor, window.turns.saturating_add(1).min(1000)).await?;
            if marks.is_empty() {
                ranges.push(1..=end);
                return Ok((ranges, None));
            }
            for (seq, rewound_before) in marks {
                if let Some(before) = rewound_before {
                    ranges.push(seq..=end);
                    (end, cursor) = (before - 1, before - 1);
                    break;
                }
                if turns >= window.turns && window.reach.is_none_or(|reach| seq < reach) {
                    ranges.push(seq + 1..=end);
                    return Ok((ranges, Some(seq)));
                }
                (turns, cursor) = (turns + 1, seq - 1);
            }
        }
    }

    async fn marks(&self, session: &SessionId, last: i64, count: usize) -> Result<Vec<Mark>> {
        let query = sqlx::query_as(
            "SELECT seq, iif(type = 'rewound', body ->> 'before', NULL) FROM events INDEXED BY events_by_mark
             WHERE conversation_id = ? AND seq <= ? AND type IN ('turn_ended', 'rewound') ORDER BY seq DESC LIMIT ?",
        );
        Ok(query.bind(session).bind(last).bind(count as i64).fetch_all(&self.db).await?)
    }
}
