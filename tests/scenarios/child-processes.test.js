import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { temporaryFolder } from "../support/cleanup.js";
import { Connector } from "../support/connector.js";
import { isAlive } from "../support/processes.js";
import { scene } from "../support/scene.js";
import { behindScript } from "../support/stdio.js";
import { eventually } from "../support/wait.js";

// Neither the wrapper nor its `sleep` heeds a closed input or a polite signal.
const STUBBORN_WRAPPER = `trap '' TERM HUP INT; sleep 300 & echo $$ $! >> "$PIDS"; "$@"; wait`;
const PROCESSES_PER_START = 3;

async function wrapped(t) {
  const office = await Connector.start(t, { transport: "stdio" });
  const pidFile = join(await temporaryFolder(t), "pids");
  const stage = await scene(t, { connector: behindScript(office, STUBBORN_WRAPPER, { PIDS: pidFile }) });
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
    const { venia, agent, started, survivors } = await wrapped(t);
    const handles = () => readdirSync(`/proc/${venia.server.child.pid}/fd`).length;
    const before = handles();

    for (let n = 0; n < 50; n++) await venia.api.post("/connectors/office/reconnect");

    assert.equal(started().length, 51 * PROCESSES_PER_START);
    await survivors(PROCESSES_PER_START);
    // The slack is for database and HTTP connections, which come and go.
    await eventually(() => assert.ok(handles() <= before + 10, `from ${before} handles to ${handles()}`));
    await agent.runs("office__list_messages");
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
      const { venia, survivors } = await wrapped(t);

      await end(venia);

      await survivors(0);
    });
  }
});
