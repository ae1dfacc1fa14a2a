-- Who keeps the history under provider_handle. NULL has the next turn begin a new one.
ALTER TABLE conversations ADD COLUMN handle_owner TEXT;
UPDATE conversations SET handle_owner = 'claude-code' WHERE last_seq > 0;
-- The provider option that the user picked, and the one that ran last.
ALTER TABLE conversations ADD COLUMN chosen_option TEXT;
ALTER TABLE conversations ADD COLUMN used_option TEXT;

ALTER TABLE provider_connections ADD COLUMN service TEXT NOT NULL DEFAULT 'anthropic';
ALTER TABLE provider_connections ADD COLUMN model TEXT;
-- US dollars for a million tokens, for a provider that states no cost.
ALTER TABLE provider_connections ADD COLUMN input_price REAL;
ALTER TABLE provider_connections ADD COLUMN output_price REAL;

-- A conversation is read backwards from its end by these two kinds of event.
ALTER TABLE events ADD COLUMN type TEXT GENERATED ALWAYS AS (body ->> 'type') VIRTUAL;
CREATE INDEX events_by_mark ON events (conversation_id, seq, type) WHERE type IN ('turn_ended', 'rewound');

-- The agent's files as they were at an event. NULL means that they could not be recorded.
CREATE TABLE checkpoints (
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    files TEXT,
    PRIMARY KEY (conversation_id, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE turn_usage (
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    -- That of the turn's turn_started event.
    seq INTEGER NOT NULL,
    provider TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    -- NULL if it is not known.
    cost_usd REAL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
) STRICT, WITHOUT ROWID;

-- What was said, for search. Triggers keep it in step with the log.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    message_id TEXT,
    text TEXT NOT NULL,
    UNIQUE (conversation_id, message_id)
) STRICT;
-- Trigrams find parts of words, and words of scripts that have no spaces.
CREATE VIRTUAL TABLE passage_index USING fts5 (
    text, content = passages, content_rowid = id, tokenize = 'trigram remove_diacritics 1'
);
CREATE TRIGGER index_passage AFTER INSERT ON passages BEGIN
    INSERT INTO passage_index (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER forget_passage AFTER DELETE ON passages BEGIN
    INSERT INTO passage_index (passage_index, rowid, text) VALUES ('delete', old.id, old.text);
END;
CREATE TRIGGER note_passage AFTER INSERT ON events
WHEN new.type IN ('user_message', 'message_taken_up', 'assistant_message') AND new.body ->> 'queued' IS NULL
BEGIN
    INSERT INTO passages (conversation_id, seq, message_id, text)
    VALUES (new.conversation_id, new.seq, new.body ->> 'message_id', new.body ->> 'text')
    ON CONFLICT DO UPDATE SET seq = excluded.seq;
END;
INSERT INTO passages (conversation_id, seq, message_id, text)
SELECT conversation_id, seq, message_id, body ->> 'text' FROM events
WHERE type IN ('user_message', 'assistant_message') ORDER BY created_at;
