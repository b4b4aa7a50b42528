import assert from "node:assert/strict";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Connector } from "../support/connector.js";
import { sessionBus } from "../support/keyring.js";
import { scene } from "../support/scene.js";
import { assertNowhere, newKey } from "../support/secrets.js";
import { ANY_PORT } from "../support/venia.js";

const WINDOWS_ENTRY_BYTES = 2560;

/** The usual scene, with a key of 4 KB on its connector. */
async function keyedScene(t, env) {
  const key = Array.from({ length: 128 }, newKey).join("");
  const connector = await Connector.start(t);
  connector.address.service.headers = { "X-Api-Key": key };
  const { venia, connect } = await scene(t, { connector, server: { env } });

  async function assertKeptBy(source) {
    await venia.restart();
    await (await connect()).runs("office__list_messages");
    assert.equal(connector.lastRequest.headers["x-api-key"], key);
    assert.equal((await venia.api.get("/server")).key_source, source);
    await assertNowhere(venia, { key: key.slice(0, 32) });
  }
  return { venia, assertKeptBy };
}

describe("with gnome-keyring", () => {
  test("a long key outlives both programs, sealed by one small entry that is in no file", async (t) => {
    const bus = await sessionBus(t);
    const keyring = await bus.startKeyring();
    const { venia, assertKeptBy } = await keyedScene(t, bus.env);

    await keyring.kill("SIGTERM");
    await bus.startKeyring();

    await assertKeptBy("keychain");
    const entries = await bus.secrets();
    assert.equal(entries.length, 1);
    assert.ok(Buffer.byteLength(entries[0], "utf16le") <= WINDOWS_ENTRY_BYTES);
    await assertNowhere(venia, { "master key": entries[0] });
  });

  test("gone, Venia says so and replaces nothing, and with it back all is as it was", async (t) => {
    const bus = await sessionBus(t);
    const keyring = await bus.startKeyring();
    const { venia, assertKeptBy } = await keyedScene(t, bus.env);
    await venia.server.kill();
    await keyring.kill("SIGTERM");

    const { status, stderr } = await venia.attempt(["serve", "--listen", ANY_PORT]);

    assert.equal(status, 1);
    assert.match(stderr, /credential store/);
    await bus.startKeyring();
    await assertKeptBy("keychain");
  });

  test("installed only later, the key file goes on serving", async (t) => {
    const bus = await sessionBus(t);
    const { assertKeptBy } = await keyedScene(t, bus.env);

    await bus.startKeyring();

    await assertKeptBy("file");
  });
});

describe("with no credential store", () => {
  test("a long key is sealed by a private key file, and Venia says so", async (t) => {
    const { venia, assertKeptBy } = await keyedScene(t);

    await assertKeptBy("file");

    assert.equal((await stat(join(venia.dataFolder, "master.key"))).mode & 0o077, 0);
  });

  test("a variable can seal it instead, and is written nowhere", async (t) => {
    const env = { VENIA_MASTER_KEY: newKey() + newKey() };
    const { venia, assertKeptBy } = await keyedScene(t, env);

    await assertKeptBy("variable");

    await assertNowhere(venia, env);
  });
});
