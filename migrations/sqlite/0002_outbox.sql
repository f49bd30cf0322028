-- The same table as on PostgreSQL, whose migration explains it.
CREATE TABLE outbox (
    id integer PRIMARY KEY AUTOINCREMENT,
    queue text NOT NULL,
    event_id text NOT NULL,
    event_type text NOT NULL,
    subject text NOT NULL DEFAULT '',
    event text NOT NULL,
    status text NOT NULL DEFAULT 'pending',
    attempts integer NOT NULL DEFAULT 0,
    due_at_ms integer NOT NULL DEFAULT (CAST(unixepoch('subsec') * 1000 AS integer)),
    leased_until_ms integer NOT NULL DEFAULT 0,
    message_id text,
    last_error text
);
CREATE INDEX outbox_by_queue ON outbox (queue, status, due_at_ms, id);
