-- Events on their way out. A writer inserts them in its own transaction, and dispatchers claim them.
CREATE TABLE outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Where they go: each queue has its own dispatchers.
    queue text COLLATE "C" NOT NULL,
    event_id text NOT NULL,
    event_type text NOT NULL,
    -- What the event is about.
    subject text NOT NULL DEFAULT '',
    event text NOT NULL,
    -- 'pending', 'delivered' or 'dead_letter'.
    status text COLLATE "C" NOT NULL DEFAULT 'pending',
    attempts bigint NOT NULL DEFAULT 0,
    -- When a pending row is next tried, or when another got its status.
    due_at_ms bigint NOT NULL DEFAULT (date_part('epoch', now()) * 1000)::bigint,
    -- Until then it belongs to the dispatcher that claimed it.
    leased_until_ms bigint NOT NULL DEFAULT 0,
    -- The receiver's id for a delivered event.
    message_id text,
    last_error text
-- With room on its page, a claim writes no index and logs only the lease.
) WITH (fillfactor = 45);
CREATE INDEX outbox_by_queue ON outbox (queue, status, due_at_ms, id);
