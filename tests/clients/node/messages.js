// What protoc would make of the Protobuf samples.

import { create, createFileRegistry, fromJson } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

const field = (name, number, type) => ({
  name,
  jsonName: name,
  number,
  type,
  label: "LABEL_OPTIONAL",
});
const file = (name, dependency, message) => ({
  name,
  package: "shop",
  syntax: "proto3",
  dependency,
  messageType: [message],
});

export const registry = createFileRegistry(
  fromJson(FileDescriptorSetSchema, {
    file: [
      file("money.proto", [], {
        name: "Money",
        field: [field("currency", 1, "TYPE_STRING"), field("cents", 2, "TYPE_INT32")],
      }),
      file("order.proto", ["money.proto"], {
        name: "Order",
        field: [{ ...field("total", 1, "TYPE_MESSAGE"), typeName: ".shop.Money" }],
      }),
    ],
  }),
);

export const toMessage = (value) =>
  create(registry.getMessage("total" in value ? "shop.Order" : "shop.Money"), value);
