import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent } from "../support/client.js";
import { Connector } from "../support/connector.js";
import { assertNowhere, newKey, variable } from "../support/secrets.js";
import { Venia } from "../support/venia.js";

const CURSOR = ".cursor/mcp.json";
const VSCODE = ".config/Code/User/mcp.json";

/** One connector in the file of each program, each with a key. */
async function fivePrograms(t) {
  const venia = await Venia.start(t);
  const [service, local] = [await Connector.start(t), await Connector.start(t, { transport: "stdio" })];
  const key = newKey();
  const [{ url }, headers] = [service.address.service, { "X-Api-Key": key }];
  const program = { ...local.address.program, env: { API_KEY: key } };
  const files = {
    ".config/Claude/claude_desktop_config.json": JSON.stringify({ mcpServers: { desktop: program } }),
    [CURSOR]: JSON.stringify({ mcpServers: { cursor: { url, headers } } }),
    [VSCODE]: `{\n  // For work\n  "servers": { "code": ${JSON.stringify({ type: "stdio", ...program })}, },\n}`,
    ".gemini/settings.json": JSON.stringify({
      mcpServers: { gemini: { httpUrl: `${url}?gemini`, headers } },
    }),
    ".codeium/windsurf/mcp_config.json": JSON.stringify({
      mcpServers: { surf: { serverUrl: `${url}?surf`, headers } },
    }),
  };
  await venia.writeFiles(files);
  return { venia, service, local, key, files };
}

describe("copying from other programs", () => {
  test("is previewed without keys, and the preview adds and contacts nothing", async (t) => {
    const { venia, service, local, key } = await fivePrograms(t);

    const preview = await venia.api.get("/imports");
    const printed = await venia.run("import", "--list");

    assert.deepEqual(preview.candidates.map((it) => [it.source, it.name, ...it.key_names]).sort(), [
      ["claude_desktop", "desktop", "API_KEY"],
      ["cursor", "cursor", "X-Api-Key"],
      ["gemini", "gemini", "X-Api-Key"],
      ["vscode", "code", "API_KEY"],
      ["windsurf", "surf", "X-Api-Key"],
    ]);
    for (const { name } of preview.candidates) assert.ok(printed.includes(name), printed);
    assert.deepEqual([await venia.connectorNames(), service.handshakes, local.handshakes], [[], 0, 0]);
    await assertNowhere(venia, { key }, { preview, printed });
  });

  test("brings each connector with its key, grants none, and leaves their files as they were", async (t) => {
    const { venia, service, local, key, files } = await fivePrograms(t);
    const agent = await Agent.overHttp(t, venia, await venia.addAgent("coder", []));

    const printed = await venia.run("import", "--all");

    const names = await venia.connectorNames();
    assert.deepEqual(names, ["code", "cursor", "desktop", "gemini", "surf"]);
    assert.deepEqual(await agent.toolNames(), []);
    await venia.run("grant", "coder", ...names);
    for (const name of names) await agent.runs(`${name}__list_messages`);
    assert.equal(service.lastRequest.headers["x-api-key"], key);
    assert.deepEqual(
      local.starts().map(({ env }) => env.API_KEY),
      [key, key],
    );
    for (const [name, text] of Object.entries(files)) assert.equal(await venia.readFile(name), text);
    await assertNowhere(venia, { key }, { printed });
  });

  test("takes only what was chosen, and does not take it twice", async (t) => {
    const { venia } = await fivePrograms(t);

    await venia.run("import", "cursor");
    await venia.attempt(["import", "--all", "--from", "cursor"]);

    assert.deepEqual(await venia.connectorNames(), ["cursor"]);
    const { candidates } = await venia.api.get("/imports");
    assert.deepEqual(
      candidates.filter(({ added }) => added).map(({ name }) => name),
      ["cursor"],
    );
  });

  test("does not mistake a second account at the same address for one that it has", async (t) => {
    const [venia, office] = [await Venia.start(t), await Connector.start(t)];
    const account = () => ({ ...office.address.service, headers: { "X-Api-Key": newKey() } });
    await venia.writeFiles({ [CURSOR]: { mcpServers: { work: account(), home: account() } } });

    await venia.run("import", "work");
    await venia.run("import", "--all");

    assert.deepEqual(await venia.connectorNames(), ["home", "work"]);
  });

  test("names the line of an unreadable file, leaves it alone, and offers the rest", async (t) => {
    const { venia, key } = await fivePrograms(t);
    const broken = `{\n  "mcpServers": {\n    "mail": { "env": { "API_KEY": "${key}" ]\n  }\n}\n`;
    await venia.writeFiles({ [CURSOR]: broken });

    const { candidates, problems } = await venia.api.get("/imports");
    const printed = await venia.attempt(["import", "--all"]);

    assert.equal(candidates.length, 4);
    assert.match(problems.join(), /\.cursor\/mcp\.json, line 3/);
    assert.match(printed.stdout + printed.stderr, /\.cursor\/mcp\.json, line 3/);
    assert.equal((await venia.connectorNames()).length, 4);
    assert.equal(await venia.readFile(CURSOR), broken);
    await assertNowhere(venia, { key }, { problems, printed });
  });
});

describe("a pasted block", () => {
  const paste = (venia, text, ...more) => venia.attempt(["import", "--paste", "-", ...more], { input: text });
  const shapes = {
    whole: (entry) => `{ "mcpServers": { "office": ${entry} } }`,
    "in its code fence, with a comment": (entry) =>
      `\`\`\`json\n{\n  // Add this\n  "mcpServers": { "office": ${entry}, }\n}\n\`\`\`\n`,
    "without its outer braces": (entry) => `"office": ${entry}`,
  };

  for (const [shape, around] of Object.entries(shapes)) {
    test(`works ${shape}`, async (t) => {
      const [venia, office] = [await Venia.start(t), await Connector.start(t, { transport: "stdio" })];

      const { status, stderr } = await paste(venia, around(JSON.stringify(office.address.program)));

      assert.equal(status, 0, stderr);
      assert.equal((await venia.connector("office")).tool_count, office.tools.length);
    });
  }

  test("that wants a value names it, and takes it as a key", async (t) => {
    const [venia, office] = [await Venia.start(t), await Connector.start(t)];
    const key = newKey();
    const headers = { Authorization: `Bearer ${variable("input:office-token")}` };
    const text = JSON.stringify({ servers: { office: { ...office.address.service, headers } } });

    const without = await paste(venia, text);
    assert.equal(without.status, 1);
    assert.match(without.stdout + without.stderr, /office-token/);
    const printed = await paste(venia, text, "--as", "work", "--input", `office-token=${key}`);

    assert.deepEqual(await venia.connectorNames(), ["work"]);
    assert.equal(office.lastRequest.headers.authorization, `Bearer ${key}`);
    await assertNowhere(venia, { key }, { printed });
  });

  test("keeps the servers that start, and says why another did not", async (t) => {
    const [venia, office] = [await Venia.start(t), await Connector.start(t)];
    const mcpServers = { broken: { command: "no-such-program" }, office: office.address.service };

    const { status, stdout, stderr } = await paste(venia, JSON.stringify({ mcpServers }));

    assert.equal(status, 1);
    assert.match(stdout + stderr, /no-such-program was not found/);
    assert.deepEqual(await venia.connectorNames(), ["office"]);
  });

  test("that cannot be read is refused with its line", async (t) => {
    const venia = await Venia.start(t);

    const previewing = venia.api.post("/imports/preview", { text: '{\n "mcpServers": {\n "a": ]\n }\n}' });

    await assert.rejects(previewing, { code: "bad_paste", detail: /line 3/ });
  });
});
