import assert from "node:assert/strict";
import { describe, test } from "node:test";
import confluent from "@confluentinc/schemaregistry";
import { FORMATS, MONEY, ORDER, REGISTRY_URL, schemaId, uniqueName } from "./samples.js";
import { Topic } from "./topic.js";

const AUTO = { autoRegisterSchemas: true };
const LATEST = { useLatestVersion: true };

const release = (name) => ({ metadata: { properties: { release: name } } });

for (const { schemaType, ...samples } of FORMATS) {
  describe(`@confluentinc/schemaregistry with ${schemaType}`, () => {
    test("auto-registration", async () => {
      const topic = new Topic(schemaType);
      const data = await topic.produce(MONEY, AUTO);
      assert.equal(schemaId(data), (await topic.latest()).id);
      assert.deepEqual(await topic.consume(data), MONEY);
      assert.deepEqual(await topic.produce(MONEY, { autoRegisterSchemas: false }), data);
    });

    test("the latest version", async () => {
      const topic = new Topic(schemaType);
      const first = await topic.register(samples.money);
      const second = await topic.register(samples.moneyDocumented);
      const data = await topic.produce(MONEY, LATEST);
      assert.notEqual(second, first);
      assert.equal(schemaId(data), second);
      assert.deepEqual(await topic.consume(data), MONEY);
    });

    for (const inContext of [false, true]) {
      test(`an id picks the version${inContext ? " in a context" : ""}`, async () => {
        const prefix = inContext ? `/contexts/.${uniqueName()}` : "";
        const topic = new Topic(schemaType, REGISTRY_URL + prefix);
        const first = await topic.register(samples.money);
        await topic.register(samples.moneyDocumented);
        const data = await topic.produce(MONEY, { useSchemaId: first });
        assert.equal(schemaId(data), first);
        assert.deepEqual(await topic.consume(data), MONEY);
      });
    }

    test("references", async () => {
      const topic = new Topic(schemaType);
      const subject = uniqueName();
      await topic.register(samples.money, { subject });
      const references = [{ name: samples.reference, subject, version: 1 }];
      const id = await topic.register(samples.order, { references });
      assert.deepEqual((await topic.latest()).references, references);
      assert.deepEqual(await topic.consume(await topic.produce(ORDER, LATEST)), ORDER);
      assert.equal(schemaId(await topic.produce(ORDER, { useSchemaId: id })), id);
    });

    test("two spellings are one schema when normalized", async () => {
      const topic = new Topic(schemaType);
      const id = await topic.register(samples.money, { normalize: true });
      assert.equal(await topic.register(samples.moneyRespelled, { normalize: true }), id);
      const data = await topic.produce(MONEY, { useSchemaId: id, normalizeSchemas: true });
      assert.equal(schemaId(data), id);
      assert.deepEqual(await topic.consume(data), MONEY);
    });

    test("metadata picks the version", async () => {
      const topic = new Topic(schemaType);
      const stable = await topic.register(samples.money, release("stable"));
      await topic.register(samples.moneyDocumented, release("preview"));
      const data = await topic.produce(MONEY, { useLatestWithMetadata: { release: "stable" } });
      assert.equal(schemaId(data), stable);
      assert.deepEqual(await topic.consume(data), MONEY);
    });

    test("a rule is enforced", async () => {
      const topic = new Topic(schemaType);
      const rule = {
        name: "positive",
        kind: "CONDITION",
        mode: "WRITE",
        type: "CEL_FIELD",
        expr: "name == 'cents' ; value > 0",
      };
      await topic.register(samples.money, { ruleSet: { domainRules: [rule] } });
      assert.deepEqual(await topic.consume(await topic.produce(MONEY, LATEST)), MONEY);
      await assert.rejects(topic.produce({ ...MONEY, cents: -1 }, LATEST), /positive/);
    });

    test("the guid in a header", async () => {
      const topic = new Topic(schemaType);
      const headers = {};
      const config = { ...AUTO, schemaIdSerializer: confluent.HeaderSchemaIdSerializer };
      const data = await topic.produce(MONEY, config, headers);
      const { guid } = await topic.latest();
      assert.equal(headers.__value_schema_id.toString("hex", 1, 17), guid.replaceAll("-", ""));
      assert.deepEqual(await topic.consume(data, headers), MONEY);
    });

    test("in a context", async () => {
      const context = `.${uniqueName()}`;
      const topic = new Topic(schemaType, `${REGISTRY_URL}/contexts/${context}`);
      const data = await topic.produce(MONEY, AUTO);
      assert.equal(schemaId(data), 1);
      assert.deepEqual(await topic.consume(data), MONEY);
      assert.deepEqual(await topic.client().getAllSubjects(), [`:${context}:${topic.subject}`]);
    });
  });
}

test("@confluentinc/schemaregistry registers the imports of a Protobuf message", async () => {
  const topic = new Topic("PROTOBUF", `${REGISTRY_URL}/contexts/.${uniqueName()}`);
  const data = await topic.produce(ORDER, AUTO);
  assert.deepEqual((await topic.latest()).references, [
    { name: "money.proto", subject: "money.proto", version: 1 },
  ]);
  assert.deepEqual(await topic.consume(data), ORDER);
});
