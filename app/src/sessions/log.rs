//! Each conversation's append-only, numbered log. Live streams read it too, so they cannot skip or
//! run ahead of what is stored.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use futures::{Stream, StreamExt, TryStreamExt, stream};
use serde::Serialize;
use sqlx::SqlitePool;
use tokio::sync::watch;

use super::{Event, Failure, NumberedEvent, Outcome, Transcript, markdown};
use crate::{AppError, Result, SessionId, store::now};

const PAGE_EVENTS: usize = 1000;

#[derive(Debug, Serialize)]
pub struct EventPage {
    pub events: Vec<NumberedEvent>,
    pub more: bool,
}

#[derive(sqlx::FromRow)]
pub(super) struct Head {
    pub provider_handle: String,
    pub running: bool,
}

pub struct EventLog {
    db: SqlitePool,
    followers: Mutex<HashMap<SessionId, watch::Sender<()>>>,
}

impl EventLog {
    pub fn new(db: SqlitePool) -> Self {
        Self { db, followers: Mutex::default() }
    }

    /// Stores all of `events` or none, then wakes the conversation's streams.
    pub async fn append(&self, session: &SessionId, events: Vec<Event>) -> Result<()> {
        let running = events.iter().rev().find_map(|event| match event {
            Event::TurnStarted { .. } => Some(true),
            Event::TurnEnded { .. } => Some(false),
            _ => None,
        });
        let (count, time) = (events.len() as i64, now());
        let mut transaction = self.db.begin_with("BEGIN IMMEDIATE").await?;
        let last: i64 = sqlx::query_scalar(
            "UPDATE conversations SET last_seq = last_seq + ?, running = coalesce(?, running) WHERE id = ?
             RETURNING last_seq",
        )
        .bind(count)
        .bind(running)
        .bind(session)
        .fetch_one(&mut *transaction)
        .await?;
        for (seq, event) in (last - count + 1..).zip(&events) {
            let message_id = match event {
                Event::UserMessage(message) => Some(&message.message_id),
                _ => None,
            };
            sqlx::query("INSERT INTO events (conversation_id, seq, message_id, body, created_at) VALUES (?, ?, ?, ?, ?)")
                .bind(session)
                .bind(seq)
                .bind(message_id)
                .bind(serde_json::to_string(event)?)
                .bind(&time)
                .execute(&mut *transaction)
                .await?;
        }
        transaction.commit().await?;
        if let Some(followers) = self.followers.lock().unwrap_or_else(PoisonError::into_inner).get(session) {
            followers.send_replace(());
        }
        Ok(())
    }

    pub async fn end_interrupted_turns(&self) -> Result<()> {
        let query = sqlx::query_scalar("SELECT id FROM conversations WHERE running");
        let sessions: Vec<SessionId> = query.fetch_all(&self.db).await?;
        for session in sessions {
            let failure =
                Some(Failure::new("The server restarted before this was finished. Nothing was lost."));
            self.append(&session, vec![Event::TurnEnded { outcome: Outcome::Failed, failure }]).await?;
        }
        Ok(())
    }

    pub(super) async fn head(&self, session: &SessionId) -> Result<Head> {
        Ok(sqlx::query_as("SELECT * FROM conversations WHERE id = ?")
            .bind(session)
            .fetch_one(&self.db)
            .await?)
    }

    pub(super) async fn has_message(&self, session: &SessionId, message_id: &str) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM events WHERE conversation_id = ? AND message_id = ?)",
        );
        Ok(query.bind(session).bind(message_id).fetch_one(&self.db).await?)
    }

    pub(super) async fn page(&self, session: &SessionId, after: i64) -> Result<EventPage> {
        let mut rows: Vec<(i64, String)> = sqlx::query_as(
            "SELECT seq, body FROM events WHERE conversation_id = ? AND seq > ? ORDER BY seq LIMIT ?",
        )
        .bind(session)
        .bind(after)
        .bind(PAGE_EVENTS as i64 + 1)
        .fetch_all(&self.db)
        .await?;
        let more = rows.len() > PAGE_EVENTS;
        rows.truncate(PAGE_EVENTS);
        let events = rows.into_iter().map(|(seq, body)| {
            let mut event = serde_json::from_str(&body)?;
            if let Event::AssistantMessage { text, html } = &mut event {
                *html = markdown::to_html(text);
            }
            Ok(NumberedEvent { seq, event })
        });
        Ok(EventPage { events: events.collect::<Result<_>>()?, more })
    }

    pub(super) async fn transcript(&self, session: &SessionId) -> Result<Transcript> {
        let mut transcript = Transcript::default();
        loop {
            let EventPage { events, more } = self.page(session, transcript.seq).await?;
            events.into_iter().for_each(|event| transcript.apply(event));
            if !more {
                return Ok(transcript);
            }
        }
    }

    /// The events after `after`, then each new one as it is stored.
    pub(super) fn follow(
        self: Arc<Self>,
        session: SessionId,
        after: i64,
    ) -> impl Stream<Item = Result<NumberedEvent>> {
        let mut changes = {
            let mut followers = self.followers.lock().unwrap_or_else(PoisonError::into_inner);
            followers.retain(|_, sender| !sender.is_closed());
            followers.entry(session.clone()).or_default().subscribe()
        };
        changes.mark_changed();
        stream::try_unfold((changes, after), move |(mut changes, after)| {
            let (log, session) = (self.clone(), session.clone());
            async move {
                changes.changed().await.map_err(AppError::internal)?;
                let EventPage { events, more } = log.page(&session, after).await?;
                if more {
                    changes.mark_changed();
                }
                let after = events.last().map_or(after, |event| event.seq);
                Ok::<_, AppError>(Some((stream::iter(events).map(Ok), (changes, after))))
            }
        })
        .try_flatten()
    }
}
