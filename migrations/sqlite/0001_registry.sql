-- The same tables as in ../postgres, where the comments are.

CREATE TABLE head (
    only_row integer PRIMARY KEY CHECK (only_row = 1),
    sequence integer NOT NULL,
    token text NOT NULL
);
INSERT INTO head VALUES (1, 0, '');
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

CREATE TABLE contexts (
    name text PRIMARY KEY,
    last_schema_id integer NOT NULL,
    listed integer NOT NULL,
    sequence integer NOT NULL
);

CREATE TABLE schemas (
    context text NOT NULL,
    id integer NOT NULL CHECK (id >= 0),
    guid text NOT NULL,
    hash text NOT NULL,
    format text NOT NULL,
    text text NOT NULL,
    metadata text,
    rule_set text,
    sequence integer NOT NULL,
    PRIMARY KEY (context, id)
);
CREATE INDEX schemas_by_sequence ON schemas (sequence);

CREATE TABLE subject_versions (
    subject text NOT NULL,
    version integer NOT NULL CHECK (version > 0),
    context text NOT NULL,
    schema_id integer NOT NULL,
    deleted integer NOT NULL,
    written_at_ms integer NOT NULL,
    written_by text NOT NULL,
    revision text,
    sequence integer NOT NULL,
    PRIMARY KEY (subject, version),
    FOREIGN KEY (context, schema_id) REFERENCES schemas DEFERRABLE INITIALLY DEFERRED
);
CREATE UNIQUE INDEX subject_versions_by_revision ON subject_versions (subject, revision)
    WHERE revision IS NOT NULL;
CREATE INDEX subject_versions_by_schema ON subject_versions (schema_id, context);
CREATE INDEX subject_versions_by_sequence ON subject_versions (sequence);

CREATE TABLE schema_references (
    context text NOT NULL,
    schema_id integer NOT NULL,
    position integer NOT NULL,
    name text NOT NULL,
    subject text NOT NULL,
    target text NOT NULL,
    version integer NOT NULL,
    PRIMARY KEY (context, schema_id, position),
    FOREIGN KEY (context, schema_id) REFERENCES schemas ON DELETE CASCADE,
    FOREIGN KEY (target, version) REFERENCES subject_versions DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX schema_references_by_target ON schema_references (target, version);

CREATE TABLE configs (
    scope text PRIMARY KEY,
    settings text NOT NULL,
    sequence integer NOT NULL
);
CREATE INDEX configs_by_sequence ON configs (sequence);

CREATE TABLE modes (
    scope text PRIMARY KEY,
    mode text NOT NULL,
    sequence integer NOT NULL
);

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

CREATE TABLE api_keys (
    name text PRIMARY KEY,
    definition text NOT NULL,
    sequence integer NOT NULL
);

CREATE TABLE subscriptions (
    name text PRIMARY KEY,
    queue text NOT NULL UNIQUE,
    definition text NOT NULL,
    sequence integer NOT NULL
);
