-- A node that does not know the migration of this number serves nothing. A release raises it before
-- it stores what older ones would get wrong.
ALTER TABLE head ADD COLUMN required_migration bigint NOT NULL DEFAULT 0;

-- Revisions that no row of `subject_versions` holds any more. Their numbers are not given out again.
CREATE TABLE erased_revisions (
    subject text COLLATE "C" NOT NULL,
    revision text COLLATE "C" NOT NULL,
    -- Of the schema that it had, which alone may be imported under this number.
    hash text NOT NULL,
    sequence bigint NOT NULL,
    PRIMARY KEY (subject, revision)
);
CREATE INDEX erased_revisions_by_sequence ON erased_revisions (sequence);
