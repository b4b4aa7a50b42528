import assert from "node:assert/strict";
import { mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { temporaryFolder } from "../support/cleanup.js";
import { Agent, failed } from "../support/client.js";
import { Connector, filesystemServer } from "../support/connector.js";
import { serve } from "../support/http.js";
import { rawConnector } from "../support/raw-connector.js";
import { scene } from "../support/scene.js";
import { EMAIL, officeTools } from "../support/tools.js";
import { Venia } from "../support/venia.js";

describe("a symbolic link", () => {
  async function linked(t) {
    const [stage, base] = [await scene(t), await temporaryFolder(t)];
    await stage.venia.writeFiles({ [join(base, "private/.env")]: "", [join(base, "out/kept.txt")]: "" });
    await symlink(join(base, "private"), join(base, "out/door"));
    await symlink(join(base, "private/.env"), join(base, "out/notes.txt"));
    return { ...stage, at: (path) => join(base, path) };
  }

  test("does not lead a standing rule out of its folder", async (t) => {
    const { venia, agent, at } = await linked(t);
    await venia.run("rule", "add", "coder", "office", "save_note", "--under", `path=${at("out")}`);

    await agent.runs("office__save_note", { path: at("out/new.txt"), text: "" });
    await agent.asksInVain("office__save_note", { path: at("out/door/new.txt"), text: "" });
  });

  test("does not lead past a never rule", async (t) => {
    const { venia, office, agent, at } = await linked(t);
    await venia.run("rule", "add", "coder", "office", "*", "--never", "--under", `path=${at("private")}`);

    assert.match(
      failed(await agent.call("office__read_file", { path: at("out/door/plan.txt") })),
      /owner-rule/,
    );

    assert.deepEqual(office.calls, []);
  });

  test("does not disguise a file of secrets", async (t) => {
    const { agent, at } = await linked(t);

    const card = await agent.asksInVain("office__read_file", { path: at("out/notes.txt") });

    assert.equal(card.reason, "secret");
  });
});

describe("one yes", () => {
  test("does not outlive the token that asked for it", async (t) => {
    const { venia, office, agent } = await scene(t);
    await venia.run("agent", "set", "coder", "--wait", "1");
    assert.match(failed(await agent.call("office__send_email", EMAIL)), /pending/);
    const [card] = await venia.cards();
    assert.match(await venia.run("allow", card.id), /when the agent asks again/);

    await venia.run("token", "coder", "--revoke");
    await venia.run("agent", "set", "coder", "--wait", "auto");

    const { token } = await venia.json("token", "coder");
    await (await Agent.overHttp(t, venia, token)).asksInVain("office__send_email", EMAIL);
    assert.deepEqual(office.calls, []);
  });

  test("is spent once on a service that answers the call itself with 404", async (t) => {
    const calls = [];
    const results = {
      initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} } },
      "tools/list": { tools: officeTools() },
    };
    const { url } = await serve(t, (request, response, body) => {
      const { id, method } = request.method === "POST" ? JSON.parse(body) : {};
      if (method === "tools/call") return response.writeHead(calls.push(body) && 404).end("no such thread");
      if (id === undefined) return response.writeHead(202).end();
      response.writeHead(200, { "content-type": "application/json", "mcp-session-id": "only" });
      response.end(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
    });
    const { venia, agent } = await scene(t, { connector: { address: { service: { url } } } });

    const { card, reply } = await agent.asks("office__send_email", EMAIL);
    await venia.allow(card);

    assert.match(failed(await reply), /outcome is unknown/);
    assert.equal(calls.length, 1);
  });

  test("is not left waiting on a reply that is not JSON", async (t) => {
    const connector = await rawConnector(t, { transport: "stdio", results: { "tools/call": '{"n":NaN}' } });
    const { agent } = await scene(t, { connector });

    assert.match(failed(await agent.call("office__list_messages")), /not valid JSON/);
  });
});

describe("venia setup --move leaves where it was a server that", () => {
  async function staysBecause(venia, why, cwd = venia.home) {
    const { stdout } = await venia.attempt(["setup", "claude", "--move", "--yes"], { cwd });
    assert.match(stdout, why);
    assert.deepEqual(await venia.json("tools", "claude"), []);
  }

  const files = () => {
    const { command, args } = filesystemServer(".").address.program;
    return { files: { command, args } };
  };

  test("works on its client's folder, and would be given the whole home folder", async (t) => {
    const venia = await Venia.start(t);
    await venia.writeFiles({ ".claude.json": { mcpServers: files() } });

    await staysBecause(venia, /files stays in Claude Code: it works on whichever folder/);
  });

  test("came with a repository and was never approved", async (t) => {
    const venia = await Venia.start(t);
    await venia.writeFiles({ ".claude.json": {}, "cloned/.mcp.json": { mcpServers: files() } });

    await staysBecause(venia, /never approved/, join(venia.home, "cloned"));

    assert.deepEqual(await venia.connectorNames(), []);
  });

  test("has a denied tool which its twin in Venia offers", async (t) => {
    const [venia, office] = [await Venia.start(t), await Connector.start(t)];
    await venia.addConnector("office", office);
    await venia.writeFiles({
      ".claude.json": { mcpServers: { office: { type: "http", url: office.address.service.url } } },
      ".claude/settings.json": { permissions: { deny: ["mcp__office__read_file"] } },
    });

    await staysBecause(venia, /differs from it/);
  });

  test("is switched off in one project", async (t) => {
    const venia = await Venia.start(t);
    const projects = { [join(venia.home, "shop")]: { disabledMcpServers: ["office"] } };
    const office = { type: "http", url: (await Connector.start(t)).address.service.url };
    await venia.writeFiles({ ".claude.json": { mcpServers: { office }, projects } });

    await staysBecause(venia, /switches it off in some projects/);
  });

  test("would make a project of the home folder", async (t) => {
    const venia = await Venia.start(t);
    await venia.writeFiles({ ".claude.json": { projects: { [venia.home]: { mcpServers: files() } } } });

    await staysBecause(venia, /belongs to the home folder/);

    assert.deepEqual(await venia.json("project", "list"), []);
  });
});

test("joining a project does not widen a program whose arguments name its folder", async (t) => {
  const [venia, shop] = [await Venia.start(t), await temporaryFolder(t)];
  await mkdir(join(shop, "docs"));
  await venia.writeFiles({ [join(shop, "payroll.txt")]: "private" });
  await venia.addConnector("files", filesystemServer(join(shop, "docs")));
  await venia.run("project", "add", "shop", shop);
  await venia.run("connector", "set", "files", "--projects", "shop");
  await venia.addAgent("coder", ["files"]);
  const agent = await Agent.overStdio(t, venia, "coder", { cwd: shop });

  assert.match(await agent.runs("files__list_allowed_directories"), /docs$/);
  assert.match(
    failed(await agent.call("files__read_text_file", { path: join(shop, "payroll.txt") })),
    /denied/,
  );
});
