import assert from "node:assert/strict";
import { stat } from "node:fs/promises";
import { describe, test } from "node:test";
import { Agent, failed, succeeded } from "../support/client.js";
import { Connector } from "../support/connector.js";
import { scene } from "../support/scene.js";
import { assertNowhere, newKey, variable } from "../support/secrets.js";
import { textResult } from "../support/tools.js";
import { PASSPHRASE, Venia } from "../support/venia.js";

describe("a connector's keys", () => {
  test("reach it, also after a restart, and show nowhere else", async (t) => {
    const keys = { header: newKey(), query: newKey(), variable: newKey(), argument: newKey() };
    const [service, local] = [await Connector.start(t), await Connector.start(t, { transport: "stdio" })];
    const { command, args } = local.address.program;
    const venia = await Venia.start(t);
    const url = `${service.address.service.url}?api_key=${keys.query}`;
    await venia.run("add", "service", url, "--header", `Authorization: Bearer ${keys.header}`);
    const program = [command, ...args, "--token", keys.argument];
    await venia.run("add", "program", "--env", `API_KEY=${keys.variable}`, "--", ...program);
    const token = await venia.addAgent("coder", ["service", "program"]);

    await venia.restart();
    const agent = await Agent.overHttp(t, venia, token);
    await agent.runs("service__list_messages");
    await agent.runs("program__list_messages");
    await agent.asks("service__post_message");
    await agent.asks("program__post_message");

    assert.equal(service.lastRequest.headers.authorization, `Bearer ${keys.header}`);
    assert.equal(service.lastRequest.url, `/mcp?api_key=${keys.query}`);
    assert.equal(local.starts().at(-1).env.API_KEY, keys.variable);
    await assertNowhere(venia, keys);
  });

  test("are masked when the connector echoes them to the model", async (t) => {
    const key = newKey();
    const connector = await Connector.start(t);
    connector.address.service.headers = { Authorization: `Bearer ${key}` };
    connector.handlers.list_messages = () => textResult(`signed in with ${key} today`);
    const { agent } = await scene(t, { connector });

    const text = await agent.runs("office__list_messages");

    assert.match(text, /^signed in with .+ today$/);
    assert.ok(!text.includes(key));
  });

  test("are masked when a failing program prints them", async (t) => {
    const key = newKey();
    const venia = await Venia.start(t);
    const program = ["sh", "-c", 'echo "rejected $API_KEY" >&2; exit 1'];

    const { stderr } = await venia.attempt(["add", "program", "--env", `API_KEY=${key}`, "--", ...program]);

    assert.match(stderr, /rejected/);
    assert.ok(!stderr.includes(key));
    await assertNowhere(venia, { key });
  });

  test("are masked when a service quotes them in a refusal or an error", async (t) => {
    const keys = { header: newKey(), query: newKey() };
    const connector = await Connector.start(t);
    const url = `${connector.address.service.url}?token=${keys.query}`;
    connector.address.service = { url, headers: { "X-Api-Key": keys.header } };
    connector.handlers.list_messages = () => {
      throw new Error(`no quota for ${keys.header}`);
    };
    const { venia, agent } = await scene(t, { connector });

    const error = await agent.call("office__list_messages").catch(String);
    connector.intercept = (request, response) =>
      response.writeHead(500).end(`bad request ${request.url} with ${request.headers["x-api-key"]}`);
    const refusal = failed(await agent.call("office__read_file"));
    const tested = await venia.attempt(["connector", "test", "office"]);

    assert.match(error, /no quota/);
    assert.equal(tested.status, 1);
    await assertNowhere(venia, keys, { error, refusal, tested });
  });

  test("that stop working fail the connector, until they are changed", async (t) => {
    const keys = { old: newKey(), changed: newKey() };
    const connector = await Connector.start(t);
    connector.address.service.headers = { "X-Api-Key": keys.old };
    const { venia, agent } = await scene(t, { connector });

    connector.intercept = ({ headers, url }, response) =>
      headers["x-api-key"] !== keys.changed && response.writeHead(url === "/mcp" ? 401 : 404).end();
    failed(await agent.call("office__list_messages"));
    assert.equal((await venia.connectorIs("office", "failed")).failure.code, "unauthorized");

    const printed = await venia.attempt(["connector", "key", "office", "X-Api-Key"], {
      input: `${keys.changed}\n`,
    });
    await agent.runs("office__list_messages");

    assert.equal(connector.lastRequest.headers["x-api-key"], keys.changed);
    await assertNowhere(venia, keys, { printed });
  });

  test("that name a variable are saved unexpanded, and its value is masked too", async (t) => {
    const keys = { first: newKey(), second: newKey() };
    const connector = await Connector.start(t);
    connector.address.service.headers = { Authorization: `Bearer ${variable("OFFICE_KEY")}` };
    connector.handlers.list_messages = (_, { requestInfo }) => textResult(requestInfo.headers.authorization);
    const server = { env: { OFFICE_KEY: keys.first } };
    const { venia, connect } = await scene(t, { connector, server });
    await venia.api.patch("/connectors/office", { timeout_seconds: 30 });

    venia.ownerEnv.OFFICE_KEY = keys.second;
    await venia.restart();
    const echo = await (await connect()).runs("office__list_messages");

    assert.equal(connector.lastRequest.headers.authorization, `Bearer ${keys.second}`);
    await assertNowhere(venia, keys, { echo });

    delete venia.ownerEnv.OFFICE_KEY;
    await venia.restart();
    const { failure } = await venia.connectorIs("office", "failed");
    assert.equal(failure.code, "missing_variable");
    assert.match(failure.detail, /OFFICE_KEY/);
  });
});

describe("Venia's own secrets", () => {
  test("are not inherited by a program, nor is any other VENIA_ variable", async (t) => {
    const env = { VENIA_MASTER_KEY: newKey() + newKey(), VENIA_SOMETHING_NEW: "1" };
    const { office } = await scene(t, { transport: "stdio", server: { env } });

    const inherited = Object.keys(office.starts()[0].env);

    assert.ok(inherited.includes("PATH"));
    assert.doesNotMatch(inherited.join(" "), /VENIA_/);
  });

  test("are neither stored as they are nor passed to a service", async (t) => {
    const { venia, office, agent, token } = await scene(t);
    await venia.choosePassphrase();
    const session = await venia.apiWith().post("/session", { passphrase: PASSPHRASE, browser: false });

    await agent.runs("office__list_messages");

    assert.equal(office.lastRequest.headers.authorization, undefined);
    await assertNowhere(venia, {
      "agent's token": token,
      "owner's token": venia.ownerToken,
      "session key": session.key,
      passphrase: PASSPHRASE,
    });
  });

  test("are in a folder that only the user can open", async (t) => {
    const venia = await Venia.start(t);

    assert.equal((await stat(venia.dataFolder)).mode & 0o077, 0);
  });
});

test("neither what a read sought and found nor a revealed secret is kept", async (t) => {
  const { venia, office, agent } = await scene(t);
  const [query, mail, secret] = [newKey(), newKey(), newKey()];
  office.handlers.list_messages = () => textResult(mail);
  office.handlers.get_api_key = () => textResult(secret);

  await agent.runs("office__list_messages", { folder: query });
  const { card, reply } = await agent.asks("office__get_api_key");
  await venia.allow(card);

  assert.equal(succeeded(await reply), secret);
  assert.ok((await venia.logged({ tool: "list_messages", outcome: "done" })).size >= mail.length);
  await venia.logged({ tool: "get_api_key", outcome: "done" });
  await assertNowhere(venia, { query, mail, secret });
});
