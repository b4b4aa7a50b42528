import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { temporaryFolder } from "../support/cleanup.js";
import { Connector } from "../support/connector.js";
import { isAlive, openHandles } from "../support/processes.js";
import { scene } from "../support/scene.js";
import { behindScript } from "../support/stdio.js";
import { eventually } from "../support/wait.js";

// The `sleep` heeds neither a closed input nor a polite signal. One wrapper abandons it, one waits for it.
const CARELESS_WRAPPER = `trap '' TERM HUP INT; sleep 300 & echo $$ $! >> "$PIDS"; "$@"`;
const STUBBORN_WRAPPER = `${CARELESS_WRAPPER}; wait`;
const PROCESSES_PER_START = 3;

async function wrapped(t, wrapper) {
  const office = await Connector.start(t, { transport: "stdio" });
  const pidFile = join(await temporaryFolder(t), "pids");
  const stage = await scene(t, { connector: behindScript(office, wrapper, { PIDS: pidFile }) });
  const started = () => [
    ...readFileSync(pidFile, "utf8").match(/\d+/g),
    ...office.starts().map((it) => it.pid),
  ];
  const survivors = (count) => eventually(() => assert.equal(started().filter(isAlive).length, count));
  await survivors(PROCESSES_PER_START);
  return { ...stage, started, survivors };
}

describe("a program, its wrapper and the wrapper's other child", () => {
  test("leave nothing behind over fifty reconnects, and handles do not pile up", async (t) => {
    const { venia, agent, started, survivors } = await wrapped(t, CARELESS_WRAPPER);
    const handles = () => openHandles(venia.server.child.pid);
    const before = handles();

    for (let n = 0; n < 50; n++) await venia.api.post("/connectors/office/reconnect");

    assert.equal(started().length, 51 * PROCESSES_PER_START);
    await survivors(PROCESSES_PER_START);
    // The slack is for database and HTTP connections, which come and go.
    await eventually(() => assert.ok(handles() <= before + 10, `from ${before} handles to ${handles()}`));
    await agent.runs("office__list_messages");
  });

  test("end at a reconnect even if the wrapper will not go", async (t) => {
    const { venia, started, survivors } = await wrapped(t, STUBBORN_WRAPPER);
    const earlier = started();

    await venia.run("connector", "reconnect", "office");

    await survivors(PROCESSES_PER_START);
    assert.deepEqual(earlier.filter(isAlive), []);
  });

  const ENDINGS = {
    "Venia is told to stop": (venia) => venia.run("stop"),
    "Venia is interrupted": (venia) => venia.server.kill("SIGINT"),
    "Venia is killed outright": (venia) => venia.server.kill("SIGKILL"),
    "the connector is switched off": (venia) => venia.run("connector", "disable", "office"),
    "the connector is removed": (venia) => venia.run("connector", "remove", "office"),
  };
  for (const [ending, end] of Object.entries(ENDINGS)) {
    test(`all end when ${ending}`, async (t) => {
      const { venia, survivors } = await wrapped(t, STUBBORN_WRAPPER);

      await end(venia);

      await survivors(0);
    });
  }
});
