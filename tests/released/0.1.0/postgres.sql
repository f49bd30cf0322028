CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE public.api_keys (
    name text NOT NULL COLLATE pg_catalog."C",
    definition text NOT NULL,
    sequence bigint NOT NULL
);
CREATE TABLE public.changes (
    sequence bigint NOT NULL,
    token text NOT NULL,
    time_ms bigint NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    target text NOT NULL,
    forced boolean NOT NULL,
    keys text NOT NULL
);
CREATE TABLE public.configs (
    scope text NOT NULL COLLATE pg_catalog."C",
    settings text NOT NULL,
    sequence bigint NOT NULL
);
CREATE TABLE public.contexts (
    name text NOT NULL COLLATE pg_catalog."C",
    last_schema_id integer NOT NULL,
    listed boolean NOT NULL,
    sequence bigint NOT NULL
);
CREATE TABLE public.envelopes (
    name text NOT NULL COLLATE pg_catalog."C",
    definition text NOT NULL,
    sequence bigint NOT NULL
);
CREATE TABLE public.event_type_aliases (
    alias text NOT NULL COLLATE pg_catalog."C",
    event_type text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.event_types (
    name text NOT NULL COLLATE pg_catalog."C",
    definition text NOT NULL,
    sequence bigint NOT NULL
);
CREATE TABLE public.head (
    only_row integer NOT NULL,
    sequence bigint NOT NULL,
    token text NOT NULL,
    CONSTRAINT head_only_row_check CHECK ((only_row = 1))
);
CREATE TABLE public.modes (
    scope text NOT NULL COLLATE pg_catalog."C",
    mode text NOT NULL,
    sequence bigint NOT NULL
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    event_id text NOT NULL,
    event_type text NOT NULL,
    subject text DEFAULT ''::text NOT NULL,
    event text NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL COLLATE pg_catalog."C",
    attempts bigint DEFAULT 0 NOT NULL,
    due_at_ms bigint DEFAULT ((date_part('epoch'::text, now()) * (1000)::double precision))::bigint NOT NULL,
    leased_until_ms bigint DEFAULT 0 NOT NULL,
    message_id text,
    last_error text
)
WITH (fillfactor='45');
ALTER TABLE public.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.schema_references (
    context text NOT NULL COLLATE pg_catalog."C",
    schema_id integer NOT NULL,
    "position" integer NOT NULL,
    name text NOT NULL,
    subject text NOT NULL,
    target text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL
);
CREATE TABLE public.schemas (
    context text NOT NULL COLLATE pg_catalog."C",
    id integer NOT NULL,
    guid text NOT NULL,
    hash text NOT NULL,
    format text NOT NULL,
    text text NOT NULL,
    metadata text,
    rule_set text,
    sequence bigint NOT NULL,
    CONSTRAINT schemas_id_check CHECK ((id >= 0))
)
WITH (toast_tuple_target='4080');
CREATE TABLE public.subject_versions (
    subject text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    context text NOT NULL COLLATE pg_catalog."C",
    schema_id integer NOT NULL,
    deleted boolean NOT NULL,
    written_at_ms bigint NOT NULL,
    written_by text NOT NULL,
    revision text,
    sequence bigint NOT NULL,
    CONSTRAINT subject_versions_version_check CHECK ((version > 0))
);
CREATE TABLE public.subscriptions (
    name text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    definition text NOT NULL,
    sequence bigint NOT NULL
);
INSERT INTO public._sqlx_migrations VALUES (1, 'registry', '2027-01-02 13:19:12.326754+00', true, '\xfe1949c9ec64eea6c0d0920a645c93f47422b8d911074bd968d50b0cd9a5f854b49eecc1bd11bd620ac7d32e7144de2c', 12606001);
INSERT INTO public._sqlx_migrations VALUES (2, 'outbox', '2027-01-02 13:19:12.326754+00', true, '\x737e8b9c9a931ae43eebc14c49949537a3e7f41eaea6304e0614e4c1460059fd0a2c72a07f4ce24e944239fb9b306312', 1539398);
INSERT INTO public.api_keys VALUES ('ops', '{"name":"ops","grant":{"role":"admin","prefixes":[]},"hash":"c0ee93fb6b89be67702a73f81f8dedf404a1d6ef1969c7262ee7320ce8484a43","createdAt":"2027-01-02T13:19:12.376Z"}', 1);
INSERT INTO public.changes VALUES (1, '50bd1848-a03d-4d0e-a07d-303d3890fb71', 1798895952376, 'eventry:anonymous', 'key_created', 'ops', false, '[{"apiKey":"ops"}]');
INSERT INTO public.changes VALUES (2, '64f91c33-a86d-40a9-9db0-3d2e048e1062', 1798895952385, 'ops', 'schema_registered', 'retired', false, '[{"context":"."},{"schema":[".",1]},{"version":["retired",1]}]');
INSERT INTO public.changes VALUES (3, '0b668c63-45ec-4d2a-a720-ec9a057165de', 1798895952394, 'ops', 'version_deleted', 'retired', false, '[{"version":["retired",1]}]');
INSERT INTO public.changes VALUES (4, '72d74419-5dcd-4b28-b73a-5ffee7e9d8aa', 1798895952399, 'ops', 'envelope_declared', 'shop', false, '[{"envelope":"shop"}]');
INSERT INTO public.changes VALUES (5, '00e07ff1-d74a-46f1-87e2-33ade0c8610d', 1798895952406, 'ops', 'event_type_declared', 'shop.order.placed', false, '[{"eventType":"shop.order.placed"}]');
INSERT INTO public.changes VALUES (6, 'f2444bb1-1236-47ab-9b61-6ff848c549dd', 1798895952416, 'ops', 'schema_registered', 'shop.order.placed', false, '[{"schema":[".",2]},{"version":["shop.order.placed",1]}]');
INSERT INTO public.changes VALUES (7, '7b5583b8-2765-4310-bb70-e52f580980e1', 1798895952420, 'ops', 'schema_registered', 'shop.order.placed', false, '[{"schema":[".",3]},{"version":["shop.order.placed",2]}]');
INSERT INTO public.changes VALUES (8, '6667445e-0bea-4022-a4a1-b66125913830', 1798895952426, 'ops', 'subscription_created', 'chat', false, '[{"subscription":"chat"}]');
INSERT INTO public.changes VALUES (9, '9c25f50e-0cb0-4d88-b36f-6c0c4a211b1e', 1798895952435, 'ops', 'event_type_changed', 'shop.order.placed', false, '[{"eventType":"shop.order.placed"}]');
INSERT INTO public.changes VALUES (10, '2b7e6518-3b24-4668-b043-d149d0c6f502', 1798895952467, 'ops', 'subscription_changed', 'chat', false, '[{"subscription":"chat"}]');
INSERT INTO public.changes VALUES (11, '8ad735d4-a031-4f4b-8399-33a91177e710', 1798895952484, 'ops', 'schema_registered', 'money', false, '[{"schema":[".",4]},{"version":["money",1]}]');
INSERT INTO public.changes VALUES (12, '3ba533aa-7cf1-4c28-abb5-6baea0a8e824', 1798895952487, 'ops', 'schema_registered', 'invoice', false, '[{"schema":[".",5]},{"version":["invoice",1]}]');
INSERT INTO public.changes VALUES (13, 'fe5f65c7-261c-4be1-8e14-7aafe82b2f21', 1798895952491, 'ops', 'schema_registered', 'place', false, '[{"schema":[".",6]},{"version":["place",1]}]');
INSERT INTO public.changes VALUES (14, '53afd15e-0e22-48c3-a930-a60b1e2a0d62', 1798895952495, 'ops', 'schema_registered', 'parcel', false, '[{"schema":[".",7]},{"version":["parcel",1]}]');
INSERT INTO public.changes VALUES (15, 'a7075c58-e4a7-40bc-a799-0fe7d553aac6', 1798895952500, 'ops', 'schema_registered', 'sku', false, '[{"schema":[".",8]},{"version":["sku",1]}]');
INSERT INTO public.changes VALUES (16, 'c6d51fee-ed76-46ed-94fb-4f7c5bb119b9', 1798895952503, 'ops', 'schema_registered', 'item', false, '[{"schema":[".",9]},{"version":["item",1]}]');
INSERT INTO public.changes VALUES (17, '80851903-f823-4094-939c-ab1d296076e8', 1798895952511, 'ops', 'schema_registered', ':.staging:money', false, '[{"context":".staging"},{"schema":[".staging",1]},{"version":[":.staging:money",1]}]');
INSERT INTO public.changes VALUES (18, 'f86d2937-bb3e-462a-b163-2b082b284dbd', 1798895952523, 'ops', 'config_changed', 'invoice', false, '[{"config":"invoice"}]');
INSERT INTO public.changes VALUES (19, '1b63fe5a-a176-4d58-985e-fb392556d63c', 1798895952531, 'ops', 'mode_changed', 'money', false, '[{"mode":"money"}]');
INSERT INTO public.configs VALUES ('invoice', '{"compatibility":"FULL_TRANSITIVE"}', 18);
INSERT INTO public.contexts VALUES ('.', 1, true, 2);
INSERT INTO public.contexts VALUES ('.staging', 1, true, 17);
INSERT INTO public.envelopes VALUES ('shop', '{"schema":{"type":"object","required":["type","body"]},"pointers":{"payload":"/body"},"defaults":{"/id":{"generate":"uuid"}}}', 4);
INSERT INTO public.event_type_aliases VALUES ('shop.order.made', 'shop.order.placed');
INSERT INTO public.event_types VALUES ('shop.order.placed', '{"envelope":"shop","versions":{"min":1,"max":1},"aliases":["shop.order.made"],"publisher":"Shop","consumers":["Billing"],"consumerVersions":{},"routing":{"exchange":"shop.events","routingKey":"order.placed.{id}"},"deprecations":[{"alias":"shop.order.made","sunset":"2999-01-01","announcedAt":"2027-01-02T13:19:12.435Z"}]}', 9);
INSERT INTO public.head VALUES (1, 19, '1b63fe5a-a176-4d58-985e-fb392556d63c');
INSERT INTO public.modes VALUES ('money', 'READONLY', 19);
INSERT INTO public.outbox OVERRIDING SYSTEM VALUE VALUES (1, 'chat@8', '36aecd87-98d1-48e1-b93d-235a3addd023', 'eventry.event_type.deprecated', 'shop.order.placed', '{"specversion":"1.0","id":"36aecd87-98d1-48e1-b93d-235a3addd023","source":"/eventry","type":"eventry.event_type.deprecated","subject":"shop.order.placed","time":"2027-01-02T13:19:12.435Z","datacontenttype":"application/json","data":{"eventType":"shop.order.placed","versionRange":{"min":1,"max":1},"consumers":["Billing"],"changed":["deprecations"],"deprecations":[{"alias":"shop.order.made","sunset":"2999-01-01","announcedAt":"2027-01-02T13:19:12.435Z"}],"summary":"Notice: the alias shop.order.made of shop.order.placed is deprecated and may be removed from 2999-01-01. Consumers affected: Billing.","actor":"ops","sequence":9}}', 'dead_letter', 1, 1798895952448, 0, NULL, 'the receiver answered 500 Internal Server Error');
INSERT INTO public.schema_references VALUES ('.', 5, 0, 'shop.Money', 'money', 'money', 1);
INSERT INTO public.schema_references VALUES ('.', 7, 0, 'place.proto', 'place', 'place', 1);
INSERT INTO public.schema_references VALUES ('.', 9, 0, 'sku.json', 'sku', 'sku', 1);
INSERT INTO public.schemas VALUES ('.', 1, 'df40a92d-0dac-51d7-f4da-a7635a70d1a9', 'df40a92d-0dac-51d7-f4da-a7635a70d1a9', 'JSON', '{"type":"string","title":"Schema 1"}', NULL, NULL, 2);
INSERT INTO public.schemas VALUES ('.', 2, '5d09b2ab-f317-24b6-a018-a34557318316', '5d09b2ab-f317-24b6-a018-a34557318316', 'JSON', '{"type":"object","required":["id"],"properties":{"id":{"type":"string"},"note":{"type":"string"},"speed":{"type":"string","enum":["slow","fast"]},"items":{"type":"array","items":{"type":"object","properties":{"sku":{"type":"string"},"quantity":{"type":"integer","minimum":1}}}}}}', NULL, NULL, 6);
INSERT INTO public.schemas VALUES ('.', 3, '11d799d9-4e64-04d4-9cf3-0e2f606764fd', '11d799d9-4e64-04d4-9cf3-0e2f606764fd', 'JSON', '{"type":"object","required":["id"],"properties":{"id":{"type":"string"},"note":{"type":"string"},"speed":{"type":"string","enum":["slow","fast"]},"items":{"type":"array","items":{"type":"object","properties":{"sku":{"type":"string"},"quantity":{"type":"integer","minimum":1}}}},"gift":{"type":"boolean"}}}', NULL, NULL, 7);
INSERT INTO public.schemas VALUES ('.', 4, '12627a11-3362-9022-fab5-eb1270edb597', '12627a11-3362-9022-fab5-eb1270edb597', 'AVRO', '{"type":"record","name":"Money","namespace":"shop","fields":[{"name":"value","type":"long"}]}', NULL, NULL, 11);
INSERT INTO public.schemas VALUES ('.', 5, '8bcfc04a-e44a-1d2f-a24d-35148f040019', '8bcfc04a-e44a-1d2f-a24d-35148f040019', 'AVRO', '{"type":"record","name":"Invoice","namespace":"shop","fields":[{"name":"value","type":"Money"}]}', '{"properties":{"owner":"Zoë''s team"}}', NULL, 12);
INSERT INTO public.schemas VALUES ('.', 6, '3ae45315-2d50-473e-440d-c17bb953389b', '3ae45315-2d50-473e-440d-c17bb953389b', 'PROTOBUF', 'syntax = "proto3";

message Place {
  string city = 1;
}
', NULL, NULL, 13);
INSERT INTO public.schemas VALUES ('.', 7, 'd80c625a-b440-cb22-36cf-837505f1a02e', 'd80c625a-b440-cb22-36cf-837505f1a02e', 'PROTOBUF', 'syntax = "proto3";

import "place.proto";

message Parcel {
  Place to = 1;
}
', NULL, NULL, 14);
INSERT INTO public.schemas VALUES ('.', 8, 'f78bbb22-e7fa-4d7a-3604-5b7669292874', 'f78bbb22-e7fa-4d7a-3604-5b7669292874', 'JSON', '{"type":"string","pattern":"^\\d+$"}', NULL, NULL, 15);
INSERT INTO public.schemas VALUES ('.', 9, 'a7fab0d3-3797-abd8-fbcc-d5e5ddcf436f', 'a7fab0d3-3797-abd8-fbcc-d5e5ddcf436f', 'JSON', '{"type":"object","properties":{"sku":{"$ref":"sku.json"}}}', NULL, NULL, 16);
INSERT INTO public.schemas VALUES ('.staging', 1, '749cdf4c-160f-43d9-02db-7164524cf2fc', '749cdf4c-160f-43d9-02db-7164524cf2fc', 'AVRO', '{"type":"record","name":"Money","namespace":"shop","fields":[{"name":"value","type":"double"}]}', NULL, NULL, 17);
INSERT INTO public.subject_versions VALUES ('retired', 1, '.', 1, true, 1798895952394, 'ops', NULL, 3);
INSERT INTO public.subject_versions VALUES ('shop.order.placed', 1, '.', 2, false, 1798895952416, 'ops', '1.0.0', 6);
INSERT INTO public.subject_versions VALUES ('shop.order.placed', 2, '.', 3, false, 1798895952420, 'ops', '1.1.0', 7);
INSERT INTO public.subject_versions VALUES ('money', 1, '.', 4, false, 1798895952484, 'ops', NULL, 11);
INSERT INTO public.subject_versions VALUES ('invoice', 1, '.', 5, false, 1798895952487, 'ops', NULL, 12);
INSERT INTO public.subject_versions VALUES ('place', 1, '.', 6, false, 1798895952491, 'ops', NULL, 13);
INSERT INTO public.subject_versions VALUES ('parcel', 1, '.', 7, false, 1798895952495, 'ops', NULL, 14);
INSERT INTO public.subject_versions VALUES ('sku', 1, '.', 8, false, 1798895952500, 'ops', NULL, 15);
INSERT INTO public.subject_versions VALUES ('item', 1, '.', 9, false, 1798895952503, 'ops', NULL, 16);
INSERT INTO public.subject_versions VALUES (':.staging:money', 1, '.staging', 1, false, 1798895952511, 'ops', NULL, 17);
INSERT INTO public.subscriptions VALUES ('chat', 'chat@8', '{"url":"http://127.0.0.1:1/","secret":"whsec_VDKL0xYqQbKfWfzn7K8TJg3iXNqHakPRg6Ez1ge84co=","events":["eventry.event_type.deprecated"],"maxAttempts":1}', 10);
SELECT pg_catalog.setval('public.outbox_id_seq', 1, true);
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (sequence);
ALTER TABLE ONLY public.configs
    ADD CONSTRAINT configs_pkey PRIMARY KEY (scope);
ALTER TABLE ONLY public.contexts
    ADD CONSTRAINT contexts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.envelopes
    ADD CONSTRAINT envelopes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.event_type_aliases
    ADD CONSTRAINT event_type_aliases_pkey PRIMARY KEY (alias);
ALTER TABLE ONLY public.event_types
    ADD CONSTRAINT event_types_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.head
    ADD CONSTRAINT head_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.modes
    ADD CONSTRAINT modes_pkey PRIMARY KEY (scope);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schema_references
    ADD CONSTRAINT schema_references_pkey PRIMARY KEY (context, schema_id, "position");
ALTER TABLE ONLY public.schemas
    ADD CONSTRAINT schemas_pkey PRIMARY KEY (context, id);
ALTER TABLE ONLY public.subject_versions
    ADD CONSTRAINT subject_versions_pkey PRIMARY KEY (subject, version);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_queue_key UNIQUE (queue);
CREATE INDEX configs_by_sequence ON public.configs USING btree (sequence);
CREATE INDEX event_type_aliases_by_type ON public.event_type_aliases USING btree (event_type);
CREATE INDEX event_types_by_sequence ON public.event_types USING btree (sequence);
CREATE INDEX outbox_by_queue ON public.outbox USING btree (queue, status, due_at_ms, id);
CREATE INDEX schema_references_by_target ON public.schema_references USING btree (target, version);
CREATE INDEX schemas_by_sequence ON public.schemas USING btree (sequence);
CREATE UNIQUE INDEX subject_versions_by_revision ON public.subject_versions USING btree (subject, revision) WHERE (revision IS NOT NULL);
CREATE INDEX subject_versions_by_schema ON public.subject_versions USING btree (schema_id, context);
CREATE INDEX subject_versions_by_sequence ON public.subject_versions USING btree (sequence);
ALTER TABLE ONLY public.event_type_aliases
    ADD CONSTRAINT event_type_aliases_event_type_fkey FOREIGN KEY (event_type) REFERENCES public.event_types(name) ON DELETE CASCADE;
ALTER TABLE ONLY public.schema_references
    ADD CONSTRAINT schema_references_context_schema_id_fkey FOREIGN KEY (context, schema_id) REFERENCES public.schemas(context, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.schema_references
    ADD CONSTRAINT schema_references_target_version_fkey FOREIGN KEY (target, version) REFERENCES public.subject_versions(subject, version) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.subject_versions
    ADD CONSTRAINT subject_versions_context_schema_id_fkey FOREIGN KEY (context, schema_id) REFERENCES public.schemas(context, id) DEFERRABLE INITIALLY DEFERRED;
