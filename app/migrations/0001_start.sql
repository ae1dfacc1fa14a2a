-- Times are RFC 3339 text in UTC.

CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- The name in lower case. NOCASE would fold only ASCII.
    login TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL,
    is_admin INTEGER NOT NULL,
    disabled INTEGER NOT NULL DEFAULT 0,
    -- A browser login holds the value it began with; raising it signs them all out.
    login_epoch INTEGER NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL
) STRICT;

CREATE TABLE api_tokens (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    label TEXT NOT NULL,
    sha256 TEXT NOT NULL UNIQUE,
    created_at TEXT NOT NULL
) STRICT;

CREATE TABLE provider_connections (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    provider TEXT NOT NULL,
    -- Encrypted under the master key. NULL means the CLI's own sign-in.
    sealed_key BLOB,
    base_url TEXT,
    -- Why the key could not be tested, if it could not.
    untested TEXT,
    updated_at TEXT NOT NULL,
    PRIMARY KEY (user_id, provider)
) STRICT;

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES users (id),
    product TEXT NOT NULL,
    profile_version INTEGER NOT NULL,
    title TEXT NOT NULL,
    thumbnail_sha256 TEXT,
    archived INTEGER NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
) STRICT;
CREATE INDEX projects_by_owner ON projects (owner_id, updated_at);

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    -- The id under which the provider keeps its own history.
    provider_handle TEXT NOT NULL,
    -- Both follow the log, and change only in the transaction that appends to it.
    last_seq INTEGER NOT NULL DEFAULT 0,
    running INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE events (
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    message_id TEXT,
    body TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX events_by_message ON events (conversation_id, message_id) WHERE message_id IS NOT NULL;

-- What the server itself established about some exact bytes, out of the agent's reach.
CREATE TABLE evidence (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    body TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (project_id, kind, sha256)
) STRICT;
