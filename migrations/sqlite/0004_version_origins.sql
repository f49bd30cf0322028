-- The same as on PostgreSQL, whose migration explains it.
ALTER TABLE subject_versions ADD COLUMN origin text NOT NULL DEFAULT 'unrecorded';

UPDATE subject_versions SET origin = 'imported'
WHERE (context, schema_id) IN (SELECT context, id FROM schemas WHERE guid <> hash);
