// The same schemas in each format. `money` stands alone, `moneyRespelled` equals it once
// normalized, and `moneyDocumented` is a compatible next version. `order` refers to `money` by the
// name `reference`.

import { randomUUID } from "node:crypto";

export const REGISTRY_URL = process.env.REGISTRY_URL;
if (!REGISTRY_URL) throw new Error("REGISTRY_URL is not set; use tests/clients/run");

export const MONEY = { currency: "EUR", cents: 250 };
export const ORDER = { total: MONEY };

export const uniqueName = () => `node-${randomUUID()}`;

const avroMoney = {
  type: "record",
  name: "Money",
  namespace: "shop",
  fields: [
    { name: "currency", type: "string" },
    { name: "cents", type: "int" },
  ],
};
const jsonMoney = {
  $id: "money.json",
  type: "object",
  properties: { currency: { type: "string" }, cents: { type: "integer" } },
};
const proto = (body) => `syntax = "proto3"; package shop; ${body}`;

export const FORMATS = [
  {
    schemaType: "AVRO",
    reference: "shop.Money",
    money: JSON.stringify({ ...avroMoney, owner: "billing", audience: "public" }),
    moneyRespelled: JSON.stringify({ ...avroMoney, audience: "public", owner: "billing" }),
    moneyDocumented: JSON.stringify({ ...avroMoney, doc: "An amount." }),
    order: JSON.stringify({
      type: "record",
      name: "Order",
      namespace: "shop",
      fields: [{ name: "total", type: "shop.Money" }],
    }),
  },
  {
    schemaType: "JSON",
    reference: "money.json",
    money: JSON.stringify(jsonMoney),
    moneyRespelled: JSON.stringify(Object.fromEntries(Object.entries(jsonMoney).reverse())),
    moneyDocumented: JSON.stringify({ ...jsonMoney, description: "An amount." }),
    order: JSON.stringify({ type: "object", properties: { total: { $ref: "money.json" } } }),
  },
  {
    schemaType: "PROTOBUF",
    reference: "money.proto",
    money: proto("message Money { string currency = 1; int32 cents = 2; }"),
    moneyRespelled: proto("message Money { int32 cents = 2; string currency = 1; }"),
    moneyDocumented: proto("message Money { string currency = 1; int32 cents = 2; reserved 3; }"),
    order: proto('import "money.proto"; message Order { Money total = 1; }'),
  },
];

/** The id in Confluent's framing. */
export const schemaId = (data) => data.readInt32BE(1);

/** A decoded message without its class, and without the type name that Protobuf adds. */
export const plain = (message) =>
  JSON.parse(JSON.stringify(message, (key, value) => (key === "$typeName" ? undefined : value)));
