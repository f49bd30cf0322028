// This client knows nothing of normalization, metadata, rules or guids.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import { FORMATS, MONEY, ORDER, plain, REGISTRY_URL, schemaId, uniqueName } from "./samples.js";

/** A new one for each call, so that no cache answers for the server. */
const client = (host = REGISTRY_URL) => new SchemaRegistry({ host });

async function assertRoundTrip(id, value, host) {
  const data = await client(host).encode(id, value);
  assert.equal(schemaId(data), id);
  assert.deepEqual(plain(await client(host).decode(data)), value);
}

for (const { schemaType: type, ...samples } of FORMATS) {
  describe(`@kafkajs/confluent-schema-registry with ${type}`, () => {
    const money = { type, schema: samples.money };

    test("registration", async () => {
      const subject = uniqueName();
      const { id } = await client().register(money, { subject });
      assert.equal(await client().getRegistryIdBySchema(subject, money), id);
      await assertRoundTrip(id, MONEY);
    });

    test("the latest version", async () => {
      const options = { subject: uniqueName(), compatibility: "FULL" };
      const first = await client().register(money, options);
      const second = await client().register({ type, schema: samples.moneyDocumented }, options);
      assert.notEqual(second.id, first.id);
      assert.equal(await client().getRegistryId(options.subject, 1), first.id);
      assert.equal(await client().getLatestSchemaId(options.subject), second.id);
      await assertRoundTrip(second.id, MONEY);
    });

    test("references", async () => {
      const subject = uniqueName();
      await client().register(money, { subject });
      const references = [{ name: samples.reference, subject, version: 1 }];
      const order = { type, schema: samples.order, references };
      const { id } = await client().register(order, { subject: uniqueName() });
      await assertRoundTrip(id, ORDER);
    });

    test("in a context", async () => {
      const host = `${REGISTRY_URL}/contexts/.${uniqueName()}`;
      const { id } = await client(host).register(money, { subject: "money" });
      assert.equal(id, 1);
      await assertRoundTrip(id, MONEY, host);
    });
  });
}
