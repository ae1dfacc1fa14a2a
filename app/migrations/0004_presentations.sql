-- Each dashboard that a project has had. Its files are snapshots.
CREATE TABLE ui_revisions (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    manifest TEXT NOT NULL,
    -- A JSON object from each path to its hash.
    files TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (project_id, number)
) STRICT;
CREATE TRIGGER revisions_never_change BEFORE UPDATE ON ui_revisions BEGIN
    SELECT RAISE (ABORT, 'a revision of a dashboard never changes');
END;

ALTER TABLE projects ADD COLUMN ui_revision INTEGER;
-- A JSON list of the capabilities that the owner has switched off.
ALTER TABLE projects ADD COLUMN ui_denied TEXT NOT NULL DEFAULT '[]';
-- It has had an action since the server started, so a crash may have left the action's message unsent.
ALTER TABLE projects ADD COLUMN owes_messages INTEGER NOT NULL DEFAULT 0;
