"""The same schemas in each format, and its serializers behind one interface.

`money` stands alone. `money_respelled` equals it once normalized, and `money_documented` is a
compatible next version. `order` refers to `money` by the name `reference`.
"""

import json

from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from google.protobuf import descriptor_pb2, json_format, message_factory, text_format


class Avro:
    schema_type = "AVRO"
    reference = "shop.Money"

    _money = {
        "type": "record",
        "name": "shop.Money",
        "fields": [{"name": "currency", "type": "string"}, {"name": "cents", "type": "int"}],
    }
    money = json.dumps(_money | {"owner": "billing", "audience": "public"})
    money_respelled = json.dumps(_money | {"audience": "public", "owner": "billing"})
    money_documented = json.dumps(_money | {"doc": "An amount."})
    order = json.dumps(
        {"type": "record", "name": "shop.Order", "fields": [{"name": "total", "type": reference}]}
    )

    def serialize(self, client, schema, conf, value, context):
        return AvroSerializer(client, schema, conf=conf)(value, context)

    def deserialize(self, client, data, context):
        return AvroDeserializer(client)(data, context)


class Json:
    schema_type = "JSON"
    reference = "money.json"

    _money = {
        "type": "object",
        "title": "Money",
        "properties": {"currency": {"type": "string"}, "cents": {"type": "integer"}},
    }
    money = json.dumps(_money)
    money_respelled = json.dumps(dict(reversed(_money.items())))
    money_documented = json.dumps(_money | {"description": "An amount."})
    order = json.dumps(
        {"type": "object", "title": "Order", "properties": {"total": {"$ref": reference}}}
    )

    def serialize(self, client, schema, conf, value, context):
        return JSONSerializer(schema, client, conf=conf)(value, context)

    def deserialize(self, client, data, context):
        return JSONDeserializer(None, schema_registry_client=client)(data, context)


# What protoc would make of `Protobuf.money` and `Protobuf.order`.
DESCRIPTORS = [
    """name: "money.proto" package: "shop" syntax: "proto3"
    message_type {
      name: "Money"
      field { name: "currency" number: 1 label: LABEL_OPTIONAL type: TYPE_STRING }
      field { name: "cents" number: 2 label: LABEL_OPTIONAL type: TYPE_INT32 }
    }""",
    """name: "order.proto" package: "shop" syntax: "proto3" dependency: "money.proto"
    message_type {
      name: "Order"
      field {
        name: "total" number: 1 label: LABEL_OPTIONAL type: TYPE_MESSAGE type_name: ".shop.Money"
      }
    }""",
]
MESSAGES = message_factory.GetMessages(
    [text_format.Parse(text, descriptor_pb2.FileDescriptorProto()) for text in DESCRIPTORS]
)


class Protobuf:
    schema_type = "PROTOBUF"
    reference = "money.proto"

    _head = 'syntax = "proto3"; package shop;'
    money = _head + "message Money { string currency = 1; int32 cents = 2; }"
    money_respelled = _head + "message Money { int32 cents = 2; string currency = 1; }"
    money_documented = _head + "message Money { string currency = 1; int32 cents = 2; reserved 3; }"
    order = _head + 'import "money.proto"; message Order { Money total = 1; }'

    # This client works from generated classes, and its consumers know which one to expect.
    _class = None

    def serialize(self, client, schema, conf, value, context):
        self._class = MESSAGES["shop.Order" if schema.schema_str == self.order else "shop.Money"]
        return ProtobufSerializer(self._class, client, conf)(self._class(**value), context)

    def deserialize(self, client, data, context):
        deserializer = ProtobufDeserializer(self._class, schema_registry_client=client)
        return json_format.MessageToDict(deserializer(data, context))
