import assert from "node:assert/strict";
import { chmod, mkdir, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Agent, succeeded } from "../support/client.js";
import { Connector } from "../support/connector.js";
import { isAlive } from "../support/processes.js";
import { scene } from "../support/scene.js";
import { behindScript } from "../support/stdio.js";
import { EMAIL, READ_ONLY, tool } from "../support/tools.js";
import { Venia } from "../support/venia.js";
import { eventually, inBackground, until } from "../support/wait.js";

describe("started from a desktop icon, with a bare PATH, Venia", () => {
  const DESKTOP = { PATH: "/nonexistent", SHELL: "/bin/bash", TMPDIR: "/var/tmp", LANG: "es_ES.UTF-8" };
  const managers = {
    nvm: { folder: ".nvm/versions/node/v22.1.0/bin" },
    Volta: { folder: ".volta/bin" },
    "a manager that only the shell's profile knows": { folder: "runtimes/node/bin", inProfile: true },
  };

  for (const [manager, { folder, inProfile }] of Object.entries(managers)) {
    test(`finds a program and its Node under ${manager}, and gives it the system's variables`, async (t) => {
      const office = await Connector.start(t, { transport: "stdio" });
      const [script, ...args] = office.address.program.args;
      const venia = await Venia.start(t, { env: DESKTOP });
      await venia.writeFiles({
        [`${folder}/office-server`]: `#!/usr/bin/env node\nimport(${JSON.stringify(script)});\n`,
        ".bash_profile": inProfile ? `echo Welcome back\nexport PATH="$HOME/${folder}:$PATH"\n` : "",
      });
      await chmod(join(venia.home, folder, "office-server"), 0o755);
      await symlink(process.execPath, join(venia.home, folder, "node"));

      await venia.addConnector("office", { address: { program: { command: "office-server", args } } });

      const { HOME, TMPDIR, LANG, PATH } = office.starts()[0].env;
      assert.deepEqual([HOME, TMPDIR, LANG], [venia.home, DESKTOP.TMPDIR, DESKTOP.LANG]);
      assert.ok(PATH.split(":").includes(join(venia.home, folder)), PATH);
    });
  }

  test("says where it looked for a program that is not there", async (t) => {
    const venia = await Venia.start(t, { env: DESKTOP });
    const usual = join(venia.home, ".local/bin");
    await mkdir(usual, { recursive: true });

    const adding = venia.addConnector("office", { address: { program: { command: "office-server" } } });

    await assert.rejects(adding, { detail: new RegExp(`office-server.*/nonexistent.*${usual}`) });
  });
});

describe("of eight connectors", () => {
  const HEALTHY = ["c", "d", "e", "f", "g", "h"];
  const WHILE_STALLED = 'while [ -e "$HOME/stall" ]; do sleep 0.1; done; exec "$@"';

  test("six work at once beside a slow and a mute one, and the slow one is announced when ready", async (t) => {
    const venia = await Venia.start(t);
    const [slow, mute, program] = await Promise.all(
      Array.from({ length: 3 }, () => Connector.start(t, { transport: "stdio" })),
    );
    const service = await Connector.start(t);
    await venia.addConnector(
      "a-mute",
      behindScript(mute, '[ -e "$HOME/mute" ] && exec sleep 600; exec "$@"'),
    );
    await venia.addConnector("b-slow", behindScript(slow, WHILE_STALLED));
    await Promise.all(HEALTHY.map((name, index) => venia.addConnector(name, index % 2 ? service : program)));
    const token = await venia.addAgent("coder", ["a-mute", "b-slow", ...HEALTHY]);
    slow.define(tool("list_novelties", [], READ_ONLY));
    await venia.writeFiles({ stall: "", mute: "" });

    await venia.restart();
    const agent = await Agent.overHttp(t, venia, token);
    const names = await agent.toolNames();
    await Promise.all(HEALTHY.map((name) => agent.runs(`${name}__list_messages`)));

    assert.ok(HEALTHY.every((name) => names.includes(`${name}__send_email`)));
    assert.ok(!names.includes("b-slow__list_novelties"));
    for (const name of ["a-mute", "b-slow"]) assert.equal((await venia.connector(name)).state, "starting");

    const changes = agent.listChanges;
    const early = inBackground(agent.runs("b-slow__list_messages"));
    await rm(join(venia.home, "stall"));

    await early;
    await until("the agent to hear of new tools", () => agent.listChanges > changes);
    assert.ok((await agent.toolNames()).includes("b-slow__list_novelties"));
    assert.equal((await venia.connector("a-mute")).state, "starting");
  });

  test("all start side by side, and none outlives Venia", async (t) => {
    const venia = await Venia.start(t);
    const office = await Connector.start(t, { transport: "stdio" });
    const names = ["a", "b", ...HEALTHY];
    const gathering = behindScript(office, `echo $$ >>"$HOME/pids"; ${WHILE_STALLED}`);
    await Promise.all(names.map((name) => venia.addConnector(name, gathering)));
    await venia.writeFiles({ stall: "", pids: "" });

    await venia.restart();

    const pids = await eventually(async () => {
      const waiting = (await venia.readFile("pids")).trim().split("\n");
      assert.equal(waiting.length, 8);
      return waiting;
    });
    await venia.server.kill();
    await eventually(() => assert.deepEqual(pids.filter(isAlive), []));
  });
});

describe("when Venia itself restarts", () => {
  test("a client of `venia mcp` goes on with no step of its own, after one new handshake", async (t) => {
    const { venia, office } = await scene(t);
    const agent = await Agent.overStdio(t, venia, "coder");
    await agent.runs("office__list_messages");

    await venia.restart();

    await Promise.all(Array.from({ length: 5 }, () => agent.runs("office__list_messages")));
    const { card, reply } = await agent.asks("office__send_email", EMAIL);
    await venia.allow(card);
    succeeded(await reply);
    assert.deepEqual([office.calls.length, office.handshakes], [7, 2]);
  });

  test("a client over HTTP is told that its session is gone, and its token opens another", async (t) => {
    const { venia, agent, connect } = await scene(t);

    await venia.restart();

    await assert.rejects(agent.call("office__list_messages"), { code: 404 });
    await (await connect()).runs("office__list_messages");
  });
});
