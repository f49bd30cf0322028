"""A topic without a broker. Each call has a new client, so no cache answers for the server."""

from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.serialization import MessageField, SerializationContext


class Topic:
    def __init__(self, url, name, form):
        self.url = url
        self.name = name
        self.form = form
        self.subject = f"{name}-value"

    def client(self):
        return SchemaRegistryClient({"url": self.url})

    def schema(self, text, **parts):
        return Schema(text, self.form.schema_type, **parts)

    def register(self, text, normalize=False, **parts):
        schema = self.schema(text, **parts)
        return self.client().register_schema_full_response(self.subject, schema, normalize)

    def latest(self):
        return self.client().get_latest_version(self.subject)

    def produce(self, value, conf, schema=None, headers=None):
        schema = schema or self.schema(self.form.money)
        return self.form.serialize(self.client(), schema, conf, value, self._context(headers))

    def consume(self, data, headers=None):
        return self.form.deserialize(self.client(), data, self._context(headers))

    def _context(self, headers):
        return SerializationContext(self.name, MessageField.VALUE, headers)
