// The catalog pages and Swagger UI in a real Chromium, behind a proxy's path prefix.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { startSeededServer } from "./seeded-server.js";

const PREFIX = "/tools/registry";
const STOCK = "com.acmeretail.stock.updated";
const MARKUP = `</textarea><img src=x onerror="console.error('ran')">'$(false)`;

const server = await startSeededServer();
const proxy = createServer((asked, answer) => {
  if (!asked.url.startsWith(`${PREFIX}/`)) return answer.writeHead(404).end();
  const { method, headers } = asked;
  const target = server.url + asked.url.slice(PREFIX.length);
  const forward = (given) => given.pipe(answer.writeHead(given.statusCode, given.headers));
  asked.pipe(request(target, { method, headers }, forward).on("error", () => answer.destroy()));
}).listen(0, "127.0.0.1");
await once(proxy, "listening");
const base = `http://127.0.0.1:${proxy.address().port}${PREFIX}`;

const found = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
const browser = await chromium.launch({ executablePath: found.trim(), args: ["--disable-quic"] });
after(async () => {
  await browser.close();
  proxy.close().closeAllConnections();
  await server.stop();
});

async function call(method, path, body) {
  const response = await fetch(`${server.url}/api/v1${path}`, {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  assert.ok(response.ok, `${method} ${path} gave ${response.status}`);
  return response.json();
}

/** A test whose page may log no error, and ask for nothing outside the prefix. */
function browse(name, path, steps, options = {}) {
  test(name, async () => {
    const context = await browser.newContext({
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    const [page, faults] = [await context.newPage(), []];
    page.on("console", (entry) => entry.type() === "error" && faults.push(entry.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (sent) => {
      const isOwn = sent.url().startsWith(`${base}/`) || sent.url().startsWith("data:");
      if (!isOwn) faults.push(`asked for ${sent.url()}`);
    });
    await page.goto(base + path);
    await steps(page);
    await context.close();
    assert.deepEqual(faults, []);
  });
}

const shows = (within, text) => within.getByText(text).first().waitFor();
const link = (page, name) => page.getByRole("link", { name, exact: true }).first();

async function edit(page, label, from, to) {
  const box = page.getByLabel(label, { exact: true });
  await box.fill((await box.inputValue()).replace(from, to));
}

const { schema } = await call("GET", `/event-types/${STOCK}/schema`);
schema.properties.shelf = { type: "string", description: "Where it lies." };
await call("POST", `/event-types/${STOCK}/versions/1/schemas`, schema);
const odd = `/event-types/${encodeURIComponent(MARKUP)}`;
await call("PUT", odd, { description: MARKUP, publisher: MARKUP, group: MARKUP });
await call("POST", `${odd}/versions/1/schemas`, {
  properties: { [MARKUP]: { description: MARKUP, const: MARKUP } },
});

browse("a search by field, from the keyboard, leads to a type's page", "/", async (page) => {
  assert.equal(page.url(), `${base}/ui`);
  await page.keyboard.press("/");
  await page.keyboard.type("WAREHOUSENAME");
  await shows(page, /^1 event type$/);
  assert.equal(page.url(), `${base}/ui?q=WAREHOUSENAME`);
  await link(page, STOCK).press("Enter");
  await shows(page.getByRole("row", { name: /newQuantity/ }), "integer");
  await shows(page, "inventory.events.dlq");
  await shows(page.getByRole("row", { name: /Version 1/ }), "Product Catalogue");
});

browse("two revisions are compared", `/ui/event-types/${STOCK}`, async (page) => {
  await link(page, "History").click();
  await shows(page.getByRole("row", { name: /\/shelf/ }), "added");
  await shows(page.locator(".patch .new"), '"Where it lies."');
  await page.locator("select[name=from]").selectOption("1.1.0");
  await page.locator("select[name=to]").selectOption("1.0.0");
  await shows(page.getByRole("row", { name: /\/shelf/ }), "removed");
});

for (const javaScriptEnabled of [true, false]) {
  const name = `both forms give their verdicts, ${javaScriptEnabled ? "with" : "without"} scripts`;
  const steps = async (page) => {
    await shows(page, "stock.updated.wh-east-01");
    await edit(page, "Event", /"newQuantity": \d+/, '"newQuantity": "many"');
    await page.getByRole("button", { name: "Validate" }).click();
    await shows(page.locator(".flagged", { hasText: '"newQuantity"' }), "expected integer");

    await edit(page, "Schema", '"integer"', '"integer", "maximum": 5');
    await page.getByRole("button", { name: "Check" }).click();
    await shows(page, "Incompatible.");
    await shows(page.locator(".finding .flagged"), '"previousQuantity": 150');
    await edit(page, "Schema", '"maximum": 5', '"title": "Before"');
    await page.getByRole("button", { name: "Check" }).click();
    await shows(page, "It would become revision 1.1.1");
  };
  browse(name, `/ui/event-types/${STOCK}/try`, steps, { javaScriptEnabled });
}

browse("the map leads to a service", "/ui/map", async (page) => {
  const service = link(page, "Procurement");
  await service.hover();
  const lit = await page.locator("a.lit text").allTextContents();
  assert.deepEqual(lit, ["com.acmeretail.stock.low", "Procurement"]);
  await service.click();
  await shows(page.getByRole("row", { name: /stock\.low/ }), "Inventory");
});

browse("markup stays text, and the copied curl line runs", "/ui?q=onerror", async (page) => {
  await link(page, MARKUP).click();
  await page.getByRole("button", { name: "Copy" }).click();
  await shows(page, "Copied");
  const command = await page.evaluate(() => navigator.clipboard.readText());
  const env = { PATH: process.env.PATH };
  const verdict = JSON.parse((await promisify(execFile)("sh", ["-c", command], { env })).stdout);
  assert.deepEqual([verdict.valid, verdict.type], [true, MARKUP]);
  for (const name of ["Try it", "History", "Overview", MARKUP, "Map", "Services"]) {
    await link(page, name).click();
    await page.waitForLoadState();
    assert.ok((await page.locator("main").textContent()).includes(MARKUP), name);
    assert.equal(await page.locator("main img").count(), 0);
  }
});

const phone = { viewport: { width: 360, height: 700 }, colorScheme: "dark" };
const fitsAPhone = async (page) => {
  const ofStock = ["", "/history", "/try"].map((tab) => `/event-types/${STOCK}${tab}`);
  const others = ["", "/map", "/services", "/services/POS", "/subjects", `/subjects/${STOCK}`];
  for (const path of [...ofStock, ...others, odd]) {
    await page.goto(`${base}/ui${path}`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, path);
  }
};
browse("no page is wider than a phone", "/ui", fitsAPhone, phone);

browse("Swagger UI calls the server", "/ui", async (page) => {
  await link(page, "API").click();
  const operation = page.locator(".opblock", {
    has: page.locator('[data-path="/api/v1/validate"]'),
  });
  await operation.locator(".opblock-summary-control").click();
  await operation.getByRole("button", { name: "Try it out" }).click();
  await operation.getByRole("button", { name: "Execute" }).click();
  await shows(operation.locator(".live-responses-table"), /"valid":\s*true/);
});
