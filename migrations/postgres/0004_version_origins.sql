-- How the version came to be stored: 'registered', or 'imported' from a registry that may have dropped
-- a part of what its producers send. An older node leaves the default, and so only matches less.
ALTER TABLE subject_versions ADD COLUMN origin text NOT NULL DEFAULT 'unrecorded';

-- Only an import could give a schema a guid that is not its hash.
UPDATE subject_versions SET origin = 'imported'
WHERE (context, schema_id) IN (SELECT context, id FROM schemas WHERE guid <> hash);
