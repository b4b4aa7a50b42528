import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Agent } from "../support/client.js";
import { Connector } from "../support/connector.js";
import { lockedScene } from "../support/oauth.js";
import { scene } from "../support/scene.js";
import { assertNowhere, newKey } from "../support/secrets.js";
import { behindScript } from "../support/stdio.js";
import { POST } from "../support/tools.js";
import { Venia } from "../support/venia.js";

const entry = (url, key) => `{ "type": "http", "url": "${url}",  "headers": {"X-Api-Key": "${key}"} }`;

/** Each program's files, written as no formatter would, with its own server `office`. */
const PROGRAMS = {
  claude: (...server) => ({
    ".claude.json": `{\n\t"theme": "dark",\n\t"mcpServers": {\n\t\t"office": ${entry(...server)}\n\t},\n\t"a": 1.50\n}`,
    ".claude/settings.json": '{"permissions": {"allow": ["Bash(git log)"]},   "model": "opus"}\n',
  }),
  codex: (url, key) => ({
    ".codex/config.toml": `# Mine\nmodel   = 'large'\n\n[mcp_servers.office]\nurl = "${url}"\nhttp_headers = { X-Api-Key = "${key}" }\n\n[tui] # Mine too\nanimations = false\n`,
  }),
  cursor: (...server) => ({
    ".cursor/mcp.json": `{\r\n    "mcpServers": {\r\n        "office": ${entry(...server)}\r\n    }\r\n}\r\n`,
  }),
  vscode: (...server) => ({
    ".config/Code/User/mcp.json": `// Mine\n{\n  "servers": {\n    "office": ${entry(...server)},\n  },\n  /* Mine too */ "inputs": []\n}\n`,
  }),
};

async function installed(t, program) {
  const [venia, office, key] = [await Venia.start(t), await Connector.start(t), newKey()];
  const files = PROGRAMS[program](office.address.service.url, key);
  await venia.writeFiles(files);
  const now = async () =>
    Object.fromEntries(
      await Promise.all(Object.keys(files).map(async (it) => [it, await venia.readFile(it)])),
    );
  return { venia, office, key, files, now, mainFile: Object.keys(files)[0] };
}

for (const program of Object.keys(PROGRAMS)) {
  describe(`venia setup ${program}`, () => {
    test("shows its change without keys, and makes none until told to", async (t) => {
      const { venia, key, files, now } = await installed(t, program);

      const shown = await venia.run("setup", program, "--move");

      assert.match(shown, /^\+.*venia/m);
      assert.match(shown, /^-.*office/m);
      assert.deepEqual(await now(), files);
      assert.deepEqual([await venia.connectorNames(), await venia.api.get("/agents")], [[], []]);
      await assertNowhere(venia, { key }, { shown });
    });

    test("--move puts its servers behind the gate, and --undo gives back the same bytes", async (t) => {
      const { venia, office, key, files, now, mainFile } = await installed(t, program);

      const printed = await venia.run("setup", program, "--move", "--yes");

      const changed = (await now())[mainFile];
      assert.doesNotMatch(changed, /office/);
      assert.deepEqual(changed.match(/Mine.*/g), files[mainFile].match(/Mine.*/g));
      const agent = await Agent.overStdio(t, venia, program);
      await agent.runs("office__list_messages");
      await agent.asksInVain("office__post_message", POST);
      assert.equal(office.lastRequest.headers["x-api-key"], key);
      await assertNowhere(venia, { key }, { printed });

      await venia.run("setup", program, "--block-direct", "--yes");
      await venia.restart();
      await venia.run("setup", program, "--undo", "--yes");

      assert.deepEqual(await now(), files);
    });

    test("leaves an unreadable file alone, and names the line", async (t) => {
      const { venia, files, now, mainFile } = await installed(t, program);
      const broken = { ...files, [mainFile]: `\n\n]${files[mainFile]}` };
      await venia.writeFiles(broken);

      const { status, stderr } = await venia.attempt(["setup", program, "--move", "--yes"]);

      assert.equal(status, 1);
      assert.ok(stderr.includes(`${mainFile}, line 3`), stderr);
      assert.deepEqual(await now(), broken);
    });
  });
}

describe("venia setup", () => {
  test("--undo keeps what the program has changed since", async (t) => {
    const { venia, files, mainFile } = await installed(t, "claude");
    await venia.run("setup", "claude", "--move", "--yes");
    await venia.writeFiles({ [mainFile]: { ...JSON.parse(await venia.readFile(mainFile)), theme: "light" } });

    await venia.run("setup", "claude", "--undo", "--yes");

    const expected = { ...JSON.parse(files[mainFile]), theme: "light" };
    assert.deepEqual(JSON.parse(await venia.readFile(mainFile)), expected);
  });

  test("--move leaves a server that does not start where it was, and says why", async (t) => {
    const venia = await Venia.start(t);
    const broken = { command: "no-such-program" };
    await venia.writeFiles({ ".cursor/mcp.json": { mcpServers: { broken } } });

    const { stdout, stderr } = await venia.attempt(["setup", "cursor", "--move", "--yes"]);

    assert.match(stdout + stderr, /no-such-program was not found/);
    assert.deepEqual(JSON.parse(await venia.readFile(".cursor/mcp.json")).mcpServers.broken, broken);
    assert.deepEqual(await venia.connectorNames(), []);
  });

  test("--move keeps a project's server in that project, beside the user-wide ones", async (t) => {
    const { venia, office } = await installed(t, "claude");
    const cwd = join(venia.home, "shop");
    const orders = { type: "http", url: `${office.address.service.url}?shop` };
    await venia.writeFiles({
      "shop/.mcp.json": { mcpServers: { orders } },
      "shop/.claude/settings.local.json": { enabledMcpjsonServers: ["orders"] },
    });
    const before = await venia.readFile("shop/.mcp.json");

    const { stdout } = await venia.attempt(["setup", "claude", "--move", "--yes"], { cwd });

    assert.match(stdout, /project.* shop\b/);
    const inside = await Agent.overStdio(t, venia, "claude", { cwd });
    await inside.runs("orders__list_messages");
    await inside.runs("office__list_messages");
    const outside = await Agent.overStdio(t, venia, "claude", { cwd: venia.home });
    assert.ok((await outside.toolNames()).every((name) => name.startsWith("office__")));
    await venia.run("setup", "claude", "--undo", "--yes");
    assert.equal(await venia.readFile("shop/.mcp.json"), before);
  });
});

describe("venia doctor", () => {
  async function complaints(venia) {
    const { status, stdout, stderr } = await venia.attempt(["doctor"]);
    assert.equal(status, 1, stdout);
    return stdout + stderr;
  }

  test("is content when all works", async (t) => {
    const { venia } = await scene(t);

    assert.match(await venia.run("doctor"), /office/);
  });

  test("says what is wrong with each connector, and how to mend it", async (t) => {
    const { venia } = await lockedScene(t);
    const program = await Connector.start(t, { transport: "stdio" });
    await venia.writeFiles({ licence: "" });
    await venia.addConnector("tools", behindScript(program, '. "$HOME/licence" && exec "$@"'));
    await venia.writeFiles({ licence: "echo the licence has expired >&2; false" });
    await venia.attempt(["connector", "reconnect", "tools"]);

    const said = await complaints(venia);

    assert.match(said, /venia connector sign-in office/);
    assert.match(said, /licence has expired\s.*venia connector reconnect tools/);
  });

  test("finds a key that has stopped working, before any call does", async (t) => {
    const venia = await Venia.start(t);
    const keyed = await Connector.start(t);
    keyed.address.service.headers = { Authorization: `Bearer ${newKey()}` };
    await venia.addConnector("keyed", keyed);
    keyed.intercept = (_, response) => response.writeHead(401).end();

    assert.match(await complaints(venia), /venia connector key keyed/);
  });

  test("says what is wrong with a client, and its advice mends it", async (t) => {
    const { venia, mainFile } = await installed(t, "codex");
    assert.match(await venia.run("doctor"), /not registered in Codex[\s\S]*skip the gate: office/);
    await venia.run("setup", "codex", "--move", "--yes");
    await venia.run("doctor");

    const hasty = (await venia.readFile(mainFile)).replace(/tool_timeout_sec = \d+/, "tool_timeout_sec = 20");
    await venia.writeFiles({ [mainFile]: hasty.replace('"approve"', '"prompt"') });

    assert.match(await complaints(venia), /after 20 seconds[\s\S]*venia setup codex[\s\S]*asks twice/);
    await venia.run("setup", "codex", "--yes");
    await venia.run("doctor");
  });
});
