-- A node that does not know the migration of this number serves nothing. A release raises it before
-- it stores what older ones would get wrong.
ALTER TABLE head ADD COLUMN required_migration bigint NOT NULL DEFAULT 0;

-- Whether the registry has ever had a key, or a node with access control. Then no node is open.
ALTER TABLE head ADD COLUMN closed boolean NOT NULL DEFAULT false;
UPDATE head SET closed = EXISTS (SELECT FROM changes WHERE action = 'key_created');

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
