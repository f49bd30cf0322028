// A topic without a broker. Each call has a new client, so no cache answers for the server.

import confluent from "@confluentinc/schemaregistry";
import { registry, toMessage } from "./messages.js";
import { plain, REGISTRY_URL, uniqueName } from "./samples.js";

confluent.CelFieldExecutor.register();

const SERDES = {
  AVRO: { Serializer: confluent.AvroSerializer, Deserializer: confluent.AvroDeserializer },
  JSON: {
    Serializer: confluent.JsonSerializer,
    Deserializer: confluent.JsonDeserializer,
    options: { validate: true },
  },
  PROTOBUF: {
    Serializer: confluent.ProtobufSerializer,
    Deserializer: confluent.ProtobufDeserializer,
    options: { registry },
    wrap: toMessage,
  },
};

export class Topic {
  constructor(schemaType, url = REGISTRY_URL) {
    this.schemaType = schemaType;
    this.url = url;
    this.name = uniqueName();
    this.subject = `${this.name}-value`;
  }

  client() {
    return new confluent.SchemaRegistryClient({ baseURLs: [this.url] });
  }

  register(schema, { subject = this.subject, normalize = false, ...parts } = {}) {
    return this.client().register(
      subject,
      { schemaType: this.schemaType, schema, ...parts },
      normalize,
    );
  }

  latest() {
    return this.client().getLatestSchemaMetadata(this.subject);
  }

  produce(value, config, headers) {
    const { Serializer, options, wrap = structuredClone } = SERDES[this.schemaType];
    const serializer = new Serializer(this.client(), confluent.SerdeType.VALUE, {
      ...options,
      ...config,
    });
    return serializer.serialize(this.name, wrap(value), headers);
  }

  async consume(data, headers) {
    const { Deserializer, options } = SERDES[this.schemaType];
    const deserializer = new Deserializer(this.client(), confluent.SerdeType.VALUE, { ...options });
    return plain(await deserializer.deserialize(this.name, data, headers));
  }
}
