-- The same tables as in ../postgres, where the comments are.

CREATE TABLE head (
    only_row integer PRIMARY KEY CHECK (only_row = 1),
    sequence integer NOT NULL,
    token text NOT NULL,
    last_schema_id integer NOT NULL
);
INSERT INTO head VALUES (1, 0, '', 0);
CREATE TABLE changes (
    sequence integer PRIMARY KEY,
    token text NOT NULL,
    time_ms integer NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    target text NOT NULL,
    forced integer NOT NULL,
    keys text NOT NULL
);

CREATE TABLE schemas (
    id integer PRIMARY KEY CHECK (id > 0),
    guid text NOT NULL,
    format text NOT NULL,
    text text NOT NULL,
    sequence integer NOT NULL
);
CREATE INDEX schemas_by_sequence ON schemas (sequence);

CREATE TABLE subject_versions (
    subject text NOT NULL,
    version integer NOT NULL CHECK (version > 0),
    schema_id integer NOT NULL REFERENCES schemas DEFERRABLE INITIALLY DEFERRED,
    deleted integer NOT NULL,
    written_at_ms integer NOT NULL,
    revision text,
    sequence integer NOT NULL,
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
    subject text NOT NULL,
    version integer NOT NULL,
    PRIMARY KEY (schema_id, position),
    FOREIGN KEY (subject, version) REFERENCES subject_versions DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX schema_references_by_target ON schema_references (subject, version);

CREATE TABLE configs (
    scope text PRIMARY KEY,
    settings text NOT NULL,
    sequence integer NOT NULL
);
CREATE INDEX configs_by_sequence ON configs (sequence);

CREATE TABLE envelopes (
    name text PRIMARY KEY,
    definition text NOT NULL,
    sequence integer NOT NULL
);

CREATE TABLE event_types (
    name text PRIMARY KEY,
    definition text NOT NULL,
    sequence integer NOT NULL
);
CREATE INDEX event_types_by_sequence ON event_types (sequence);

CREATE TABLE event_type_aliases (
    alias text PRIMARY KEY,
    event_type text NOT NULL REFERENCES event_types ON DELETE CASCADE
);
CREATE INDEX event_type_aliases_by_type ON event_type_aliases (event_type);
