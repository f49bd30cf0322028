// The AsyncAPI document, as AsyncAPI's own parser reads it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, describe, test } from "node:test";
import { DiagnosticSeverity, Parser } from "@asyncapi/parser";
import { startSeededServer } from "./seeded-server.js";

const CASES = new URL("../../cases/asyncapi.jsonl", import.meta.url);
const NAMES = [
  ...["a b", "a_b", "a__20b", "a/b", "a~1b", "a%20b", "größe", "a{b}", "a#b?c"],
  ...["$ref", "__proto__", "hasOwnProperty", "constructor", "a.send.b"],
];

const server = await startSeededServer();

async function call(method, path, body) {
  const response = await fetch(`${server.url}/api/v1${path}`, {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  assert.ok(response.ok, `${method} ${path} gave ${response.status}: ${text}`);
  return text;
}

const typePath = (name) => `/event-types/${encodeURIComponent(name)}`;

async function parse(service = "") {
  const text = await call("GET", `/asyncapi?${new URLSearchParams({ service })}`);
  // Before the parser sees it, since that would fetch any other reference.
  const json = JSON.parse(text, (key, value) => {
    if (key === "$ref") assert.match(value, /^#\/[\w./-]+$/);
    return value;
  });
  for (const section of [json.channels, json.operations, ...Object.values(json.components)]) {
    for (const key of Object.keys(section)) assert.match(key, /^[\w.-]+$/);
  }
  const { document, diagnostics } = await new Parser().parse(text);
  const faults = diagnostics.filter(({ severity }) => severity <= DiagnosticSeverity.Warning);
  assert.deepEqual(faults, []);
  return document;
}

describe("@asyncapi/parser", () => {
  after(server.stop);

  test("each service of the seed", async () => {
    const { items } = JSON.parse(await call("GET", "/event-types?limit=1000"));
    const services = new Set(
      items.flatMap((type) => [type.publisher ?? [], type.consumers].flat()),
    );
    assert.ok(services.has("Inventory"));
    for (const service of services) {
      const operations = (await parse(service)).operations();
      const consumed = items.filter((type) => type.consumers.includes(service));
      assert.equal(operations.filterByReceive().length, consumed.length, service);
    }
  });

  test("schemas of every draft", async () => {
    const cases = readFileSync(CASES, "utf8").trim().split("\n").map(JSON.parse);
    for (const { name, schema } of cases) {
      await call("PUT", typePath(name), { publisher: "Drafts" });
      await call("POST", `${typePath(name)}/versions/1/schemas`, schema);
    }
    assert.equal((await parse("Drafts")).messages().length, cases.length);
  });

  test("names that hold anything", async () => {
    for (const name of NAMES) {
      await call("PUT", `/envelopes/${encodeURIComponent(name)}`, {
        pointers: { payload: `/${name.replaceAll("~", "~0")}`, version: "/$ref" },
      });
      const field = name.replaceAll(/[{}]/g, "");
      await call("PUT", typePath(name), {
        envelope: name,
        group: name,
        versions: { max: 2 },
        publisher: "Names",
        consumers: NAMES,
        routing: name === "a{b}" ? null : { exchange: name, routingKey: `{${field}}.{${field}}` },
        deprecations: [{ version: 1, reason: name }],
      });
    }
    assert.equal((await parse("Names")).channels().length, NAMES.length * 2);
    assert.equal((await parse("$ref")).operations().length, NAMES.length);
  });

  test("the whole catalog", async () => {
    const document = await parse();
    const stock = document.channels().get("com.acmeretail.stock.updated.v1");
    assert.equal(stock.address(), "stock.updated.{warehouseId}");
    assert.equal(stock.bindings().get("amqp").value().exchange.name, "inventory.events");
    const operations = document.operations().all();
    const named = operations.filter((it) => NAMES.includes(it.json("x-service")));
    assert.equal(named.length, NAMES.length ** 2);
  });
});
