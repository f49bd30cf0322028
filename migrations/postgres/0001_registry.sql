-- One row. Writers lock it, and nodes poll it.
CREATE TABLE head (
    only_row integer PRIMARY KEY CHECK (only_row = 1),
    -- The number of the last change.
    sequence bigint NOT NULL,
    -- Random for each commit, so that a restored database is noticed even at the same sequence.
    token text NOT NULL
);
INSERT INTO head VALUES (1, 0, '');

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

CREATE TABLE contexts (
    -- '.' is the default context. A subject in another is named ':.context:name'.
    name text COLLATE "C" PRIMARY KEY,
    -- No id up to this one, or up to the highest in `schemas`, is given out again.
    last_schema_id integer NOT NULL,
    listed boolean NOT NULL,
    sequence bigint NOT NULL
);

CREATE TABLE schemas (
    context text COLLATE "C" NOT NULL,
    id integer NOT NULL CHECK (id >= 0),
    guid text NOT NULL,
    -- The guid that the content has here. It differs only for a schema that came with its own.
    hash text NOT NULL,
    format text NOT NULL,
    text text NOT NULL,
    metadata text,
    rule_set text,
    sequence bigint NOT NULL,
    PRIMARY KEY (context, id)
-- Compressing a schema of the usual size would cost more than storing it.
) WITH (toast_tuple_target = 4080);
CREATE INDEX schemas_by_sequence ON schemas (sequence);

CREATE TABLE subject_versions (
    subject text COLLATE "C" NOT NULL,
    version integer NOT NULL CHECK (version > 0),
    context text COLLATE "C" NOT NULL,
    schema_id integer NOT NULL,
    deleted boolean NOT NULL,
    written_at_ms bigint NOT NULL,
    written_by text NOT NULL,
    -- In semver, where the subject belongs to an event type.
    revision text,
    sequence bigint NOT NULL,
    PRIMARY KEY (subject, version),
    FOREIGN KEY (context, schema_id) REFERENCES schemas DEFERRABLE INITIALLY DEFERRED
);
CREATE UNIQUE INDEX subject_versions_by_revision ON subject_versions (subject, revision)
    WHERE revision IS NOT NULL;
CREATE INDEX subject_versions_by_schema ON subject_versions (schema_id, context);
CREATE INDEX subject_versions_by_sequence ON subject_versions (sequence);

CREATE TABLE schema_references (
    context text COLLATE "C" NOT NULL,
    schema_id integer NOT NULL,
    position integer NOT NULL,
    name text NOT NULL,
    -- As it was written, and with its context.
    subject text NOT NULL,
    target text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    PRIMARY KEY (context, schema_id, position),
    FOREIGN KEY (context, schema_id) REFERENCES schemas ON DELETE CASCADE,
    FOREIGN KEY (target, version) REFERENCES subject_versions DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX schema_references_by_target ON schema_references (target, version);

CREATE TABLE configs (
    -- A subject, ':.context:', or '' for the default context.
    scope text COLLATE "C" PRIMARY KEY,
    settings text NOT NULL,
    sequence bigint NOT NULL
);
CREATE INDEX configs_by_sequence ON configs (sequence);

CREATE TABLE modes (
    scope text COLLATE "C" PRIMARY KEY,
    mode text NOT NULL,
    sequence bigint NOT NULL
);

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

CREATE TABLE api_keys (
    name text COLLATE "C" PRIMARY KEY,
    -- Its role, its prefixes and the SHA-256 of its secret.
    definition text NOT NULL,
    sequence bigint NOT NULL
);

CREATE TABLE subscriptions (
    name text COLLATE "C" PRIMARY KEY,
    -- Its rows in `outbox` have this.
    queue text COLLATE "C" NOT NULL UNIQUE,
    -- With its secret and its URL's password, which delivery needs as they are.
    definition text NOT NULL,
    sequence bigint NOT NULL
);
