-- The same as on PostgreSQL, whose migration explains it.
ALTER TABLE head ADD COLUMN required_migration integer NOT NULL DEFAULT 0;

ALTER TABLE head ADD COLUMN closed integer NOT NULL DEFAULT 0;
UPDATE head SET closed = EXISTS (SELECT 1 FROM changes WHERE action = 'key_created');

CREATE TABLE erased_revisions (
    subject text NOT NULL,
    revision text NOT NULL,
    hash text NOT NULL,
    sequence integer NOT NULL,
    PRIMARY KEY (subject, revision)
);
CREATE INDEX erased_revisions_by_sequence ON erased_revisions (sequence);
