-- One row. Writers lock it, and nodes poll it.
CREATE TABLE head (
    only_row integer PRIMARY KEY CHECK (only_row = 1),
    -- The number of the last change.
    sequence bigint NOT NULL,
    -- Random for each commit, so that a restored database is noticed even at the same sequence.
    token text NOT NULL,
    -- The highest id ever given out. Deletes do not lower it.
    last_schema_id integer NOT NULL
);
INSERT INTO head VALUES (1, 0, '', 0);

-- The audit trail, and the feed that other nodes follow.
CREATE TABLE changes (
    sequence bigint PRIMARY KEY,
    token text NOT NULL,
    time_ms bigint NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    target text NOT NULL,
    forced boolean NOT NULL,
    -- JSON: the keys of the rows written or removed, and never their content.
    keys text NOT NULL
);

-- In the tables below, `sequence` is the change that last wrote the row. Documents are text,
-- because the order of their keys counts.

CREATE TABLE schemas (
    id integer PRIMARY KEY CHECK (id > 0),
    guid text NOT NULL,
    format text NOT NULL,
    text text NOT NULL,
    sequence bigint NOT NULL
);
CREATE INDEX schemas_by_sequence ON schemas (sequence);

CREATE TABLE subject_versions (
    subject text COLLATE "C" NOT NULL,
    version integer NOT NULL CHECK (version > 0),
    schema_id integer NOT NULL REFERENCES schemas DEFERRABLE INITIALLY DEFERRED,
    deleted boolean NOT NULL,
    written_at_ms bigint NOT NULL,
    -- In semver, where the subject belongs to an event type.
    revision text,
    sequence bigint NOT NULL,
    PRIMARY KEY (subject, version)
);
CREATE UNIQUE INDEX subject_versions_by_revision ON subject_versions (subject, revision)
    WHERE revision IS NOT NULL;
CREATE INDEX subject_versions_by_schema ON subject_versions (schema_id);
CREATE INDEX subject_versions_by_sequence ON subject_versions (sequence);

CREATE TABLE schema_references (
    schema_id integer NOT NULL REFERENCES schemas ON DELETE CASCADE,
    position integer NOT NULL,
    name text NOT NULL,
    subject text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    PRIMARY KEY (schema_id, position),
    FOREIGN KEY (subject, version) REFERENCES subject_versions DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX schema_references_by_target ON schema_references (subject, version);

CREATE TABLE configs (
    -- A subject, or ':.:' for the global record.
    scope text COLLATE "C" PRIMARY KEY,
    settings text NOT NULL,
    sequence bigint NOT NULL
);
CREATE INDEX configs_by_sequence ON configs (sequence);

CREATE TABLE envelopes (
    name text COLLATE "C" PRIMARY KEY,
    definition text NOT NULL,
    sequence bigint NOT NULL
);

CREATE TABLE event_types (
    name text COLLATE "C" PRIMARY KEY,
    definition text NOT NULL,
    sequence bigint NOT NULL
);
CREATE INDEX event_types_by_sequence ON event_types (sequence);

CREATE TABLE event_type_aliases (
    alias text COLLATE "C" PRIMARY KEY,
    event_type text COLLATE "C" NOT NULL REFERENCES event_types ON DELETE CASCADE
);
CREATE INDEX event_type_aliases_by_type ON event_type_aliases (event_type);
