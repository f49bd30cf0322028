-- The same as on PostgreSQL, whose migration explains it.
ALTER TABLE head ADD COLUMN required_migration integer NOT NULL DEFAULT 0;

CREATE TABLE erased_revisions (
    subject text NOT NULL,
    revision text NOT NULL,
    hash text NOT NULL,
    sequence integer NOT NULL,
    PRIMARY KEY (subject, revision)
);
CREATE INDEX erased_revisions_by_sequence ON erased_revisions (sequence);
