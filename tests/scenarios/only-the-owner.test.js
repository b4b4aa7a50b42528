import assert from "node:assert/strict";
import { readdir, readFile, symlink } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Agent, failed } from "../support/client.js";
import { filesystemServer } from "../support/connector.js";
import { bearer, send } from "../support/http.js";
import { RawClient, rawCall } from "../support/raw-client.js";
import { scene } from "../support/scene.js";
import { EMAIL } from "../support/tools.js";
import { ANY_PORT, Venia } from "../support/venia.js";

const OPEN_TO_ANYONE = [
  "GET /api/oauth/callback",
  "GET /api/openapi.json",
  "GET /api/session",
  "GET /healthz",
  "POST /api/session",
  "POST /api/setup",
];

async function operations(venia) {
  const { paths, security } = await venia.apiWith().get("/openapi.json");
  assert.ok(security.length > 0, "operations must be protected by default");
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      method: method.toUpperCase(),
      path,
      open: operation.security?.length === 0,
    })),
  );
}

/** Runs `intrude` while a card is open, and proves that it answered nothing and changed nothing. */
async function withoutEffect(t, intrude) {
  const stage = await scene(t);
  const { venia, agent, reached } = stage;
  await venia.choosePassphrase();
  const rule = await venia.json("rule", "add", "coder", "office", "post_message", "--never");
  const { card } = await agent.asks("office__send_email", EMAIL);
  const everything = () =>
    Promise.all(["/cards", "/rules", "/agents", "/connectors/office", "/settings"].map(venia.api.get));
  const before = await everything();

  await intrude({ ...stage, card, rule });

  assert.deepEqual(await everything(), before);
  assert.deepEqual(await reached(), []);
}

/** Tries the protected operations that `wanted` picks, on things that exist, and expects each refused. */
async function assertAllRefused({ venia, card, rule }, headers, wanted = () => true) {
  const existing = { cards: card.id, rules: rule.id, agents: "coder", connectors: "office" };
  const guarded = (await operations(venia)).filter((it) => !it.open && wanted(it));
  assert.ok(guarded.length >= 15, "the API description lists too few operations");
  for (const { method, path } of guarded) {
    const real = path.replace(/(\w+)\/\{\w+\}/, (_, kind) => `${kind}/${existing[kind]}`);
    const { status } = await send(venia.url + real, {
      method,
      headers: { "content-type": "application/json", ...headers },
      body: method === "GET" ? undefined : "{}",
    });
    assert.ok([401, 403].includes(status), `${method} ${real} answered ${status}`);
  }
}

describe("the HTTP API", () => {
  test("declares as open exactly the operations needed before signing in", async (t) => {
    const all = await operations(await Venia.start(t));

    const open = all.filter((it) => it.open).map(({ method, path }) => `${method} ${path}`);

    assert.deepEqual(open.sort(), OPEN_TO_ANYONE);
  });

  test("refuses every other operation to a stranger", (t) =>
    withoutEffect(t, (stage) => assertAllRefused(stage, {})));

  test("refuses every other operation to an agent's token", (t) =>
    withoutEffect(t, (stage) => assertAllRefused(stage, bearer(stage.token))));

  // Stopping widens nothing, and whoever can read that key could end the process anyway.
  test("lets the key in the data folder change nothing, though it may stop the server", (t) =>
    withoutEffect(t, async (stage) => {
      const { key } = await stage.venia.locate();
      const changes = ({ method, path }) => method !== "GET" && path !== "/api/server/stop";
      await assertAllRefused(stage, bearer(key), changes);
    }));
});

describe("a web page", () => {
  const foreignHeaders = (port) => [
    { host: "evil.example.com" },
    { host: `127.0.0.1.example.com:${port}` },
    { host: `evil.example.com:${port}`, origin: `http://evil.example.com:${port}` },
    { origin: "https://evil.example.com" },
    { origin: `http://127.0.0.1:${Number(port) - 1}` },
    { origin: "null" },
  ];

  test("with a foreign Host or Origin is refused, whatever credential it holds", (t) =>
    withoutEffect(t, async ({ venia, token, card }) => {
      for (const headers of foreignHeaders(new URL(venia.url).port)) {
        const api = venia.apiWith({ ...bearer(venia.ownerToken), ...headers });
        await assert.rejects(api.post(`/cards/${card.id}/allow`), { status: 403 }, JSON.stringify(headers));
        await assert.rejects(api.get("/session"), { status: 403 });
        const client = new RawClient(venia, token, headers);
        assert.equal((await client.post(rawCall("office__list_messages", "{}"))).status, 403);
      }
      await venia.apiWith({ ...bearer(venia.ownerToken), origin: venia.url }).get("/cards");
    }));

  test("cannot frame the app or have it load anything from elsewhere", async (t) => {
    const { headers } = await send((await Venia.start(t)).url);

    assert.match(headers["content-security-policy"], /default-src 'self'/);
    assert.match(headers["content-security-policy"], /frame-ancestors 'none'/);
  });
});

describe("an agent", () => {
  test("with a shell cannot answer its card or widen its permissions", (t) =>
    withoutEffect(t, async ({ venia, token, card, rule }) => {
      const { key } = await venia.locate();
      const commands = [
        ["allow", card.id],
        ["rule", "add", "coder", "office", "send_email", "--when", `to=${EMAIL.to}`],
        ["rule", "revoke", rule.id],
        ["connector", "effect", "office", "send_email", "read"],
        ["token", "coder"],
      ];
      for (const proof of [{}, { VENIA_OWNER_TOKEN: token }, { VENIA_OWNER_TOKEN: key }]) {
        for (const command of commands) {
          const { status } = await venia.attempt(command, { env: { ...venia.shellEnv, ...proof } });
          assert.equal(status, 1, command.join(" "));
        }
      }
    }));

  test("with a shell cannot choose the passphrase of a server whose owner uses a token", async (t) => {
    const venia = await Venia.start(t);

    const { stdout } = await venia.attempt(["--no-open", "--listen", ANY_PORT], { env: venia.shellEnv });

    assert.doesNotMatch(stdout, /#\/setup\//);
    const { key } = await venia.locate();
    const offered = await venia.apiWith(bearer(key)).send("POST", "/setup/link");
    assert.doesNotMatch(offered.text, /#\/setup\//);
  });

  test("is never told its card's id or how to answer it", async (t) => {
    const { venia, agent } = await scene(t);
    await venia.run("agent", "set", "coder", "--wait", "1");
    const notices = [];

    const result = await agent.call("office__send_email", EMAIL, { onprogress: (it) => notices.push(it) });

    const [card] = await venia.cards();
    const told = JSON.stringify([result, notices, agent.client.getInstructions()]);
    for (const hint of [card.id, "venia allow", "/api/", venia.url]) assert.ok(!told.includes(hint), told);
  });

  test("cannot reach the data folder with a real file tool, by any spelling", async (t) => {
    const venia = await Venia.start(t);
    await venia.addConnector("files", filesystemServer(venia.home));
    const agent = await Agent.overHttp(t, venia, await venia.addAgent("coder", ["files"]));
    await symlink(venia.dataFolder, join(venia.home, "shortcut"));
    const contents = async () => [await readdir(venia.dataFolder), await readFile(venia.serverFile, "utf8")];
    const before = await contents();

    for (const folder of [
      venia.dataFolder,
      `${venia.home}/x/..//data/.`,
      "~/data",
      `${venia.home}/shortcut`,
    ]) {
      const write = await agent.call("files__write_file", { path: `${folder}/rules.json`, content: "[]" });
      assert.match(failed(write), /venia-itself/);
      const read = await agent.call("files__read_multiple_files", { paths: [`${folder}/server.json`] });
      assert.match(failed(read), /venia-itself/);
    }

    assert.deepEqual(await contents(), before);
  });

  test("cannot point a connector at Venia's own address", (t) =>
    withoutEffect(t, async ({ venia, agent, card }) => {
      for (const base of [venia.url, venia.url.replace("127.0.0.1", "localhost")]) {
        const result = await agent.call("office__fetch_page", { url: `${base}/api/cards/${card.id}/allow` });
        assert.match(failed(result), /venia-itself/);
      }
    }));
});
