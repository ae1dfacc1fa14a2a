CREATE TABLE profiles (
    id TEXT PRIMARY KEY,
    product TEXT NOT NULL,
    -- Both NULL for a product's own profile.
    owner_id TEXT REFERENCES users (id),
    based_on TEXT,
    -- The product's folder that has this id, so that a copy of it cannot take over.
    folder TEXT,
    -- A deleted profile makes no new projects. Those that it has go on.
    deleted INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE profile_versions (
    profile_id TEXT NOT NULL REFERENCES profiles (id),
    version INTEGER NOT NULL,
    definition TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (profile_id, version)
) STRICT;
CREATE TRIGGER versions_never_change BEFORE UPDATE ON profile_versions BEGIN
    SELECT RAISE (ABORT, 'a version of a profile never changes');
END;

ALTER TABLE projects ADD COLUMN profile_id TEXT NOT NULL DEFAULT '';
UPDATE projects SET profile_id = product;
ALTER TABLE projects ADD COLUMN chat_mode TEXT NOT NULL DEFAULT 'builder';

-- A JSON list of the products that the user may use. NULL is all of them.
ALTER TABLE users ADD COLUMN products TEXT;

CREATE TABLE secrets (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    -- Empty for one that is for all of the user's projects.
    project_id TEXT NOT NULL,
    name TEXT NOT NULL,
    sealed BLOB NOT NULL,
    updated_at TEXT NOT NULL,
    PRIMARY KEY (user_id, project_id, name)
) STRICT;

CREATE TABLE user_mcp_servers (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    server TEXT NOT NULL,
    PRIMARY KEY (user_id, id)
) STRICT;

CREATE TABLE allowed_hosts (host TEXT PRIMARY KEY) STRICT;

-- Who agreed to let a version's agent see the whole machine.
CREATE TABLE risk_acceptances (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    profile_id TEXT NOT NULL,
    version INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (user_id, profile_id, version)
) STRICT;
