// A server of a suite's own, for one that needs the seed or fills the catalog with odd names.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const BINARY = resolve(ROOT, process.env.EVENTRY_BIN ?? "target/debug/eventry");

export async function startSeededServer() {
  const scratch = await mkdtemp(join(tmpdir(), "eventry-"));
  const options = ["--listen", "127.0.0.1:0", "--database-url", `sqlite://${scratch}/eventry.db`];
  // With no environment, so that the caller's own settings do not reach it.
  const server = spawn(BINARY, ["serve", ...options, "--seed", join(ROOT, "registry-seed")], {
    env: {},
    stdio: ["ignore", "ignore", "pipe"],
  });
  const ended = once(server, "close").finally(() => rm(scratch, { recursive: true }));
  const address = await new Promise((listening, failed) => {
    const log = [];
    createInterface(server.stderr).on("line", (line) => {
      log.push(line);
      const found = line.match(/"message":"listening".*"address":"([^"]+)"/);
      if (found) listening(found[1]);
    });
    ended.then(() => failed(new Error(`The server did not start:\n${log.join("\n")}`)), failed);
  });
  const stop = () => {
    server.kill();
    return ended;
  };
  return { url: `http://${address}`, stop };
}
