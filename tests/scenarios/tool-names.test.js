import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent, UNKNOWN_TOOL } from "../support/client.js";
import { Connector } from "../support/connector.js";
import { scene } from "../support/scene.js";
import { POST, textResult, tool } from "../support/tools.js";
import { Venia } from "../support/venia.js";

const LONG = "post_".repeat(20);
const AWKWARD = {
  a_: ["b"],
  a: ["_b", "notes.post", "notes/post", "notes_post", "notes post", "publicación", `${LONG}1`, `${LONG}2`],
  "my.work mail": ["post"],
  my_work_mail: ["post"],
};

/** A Venia with the awkward connectors, added in the given order. Each tool answers with its true name. */
async function withAwkwardNames(t, order) {
  const venia = await Venia.start(t);
  for (const name of order) {
    const connector = await Connector.start(t, { tools: AWKWARD[name].map((it) => tool(it, ["channel"])) });
    for (const it of AWKWARD[name]) connector.handlers[it] = () => textResult(`${name} > ${it}`);
    await venia.addConnector(name, connector);
  }
  const agent = await Agent.overHttp(t, venia, await venia.addAgent("coder", order));
  return { venia, agent, tools: await venia.json("tools", "coder") };
}

describe("tool names", () => {
  const connectors = Object.keys(AWKWARD);

  test("are valid and unique, with room for a host's prefix", async (t) => {
    const { agent, tools } = await withAwkwardNames(t, connectors);

    const names = await agent.toolNames();

    assert.equal(new Set(names).size, Object.values(AWKWARD).flat().length);
    for (const name of names) assert.match(`mcp__venia__${name}`, /^[\w-]{1,64}$/);
    assert.deepEqual(tools.map(({ name }) => name).sort(), names.toSorted());
  });

  test("do not depend on the order of starting, or on the other connectors", async (t) => {
    const forwards = await withAwkwardNames(t, connectors);
    const backwards = await withAwkwardNames(t, connectors.toReversed());
    const alone = await withAwkwardNames(t, ["a"]);

    assert.deepEqual(backwards.tools, forwards.tools);
    assert.deepEqual(await backwards.agent.toolNames(), await forwards.agent.toolNames());
    assert.deepEqual(
      alone.tools,
      forwards.tools.filter(({ connector }) => connector === "a"),
    );
  });

  test("lead each call to the right tool of the right connector", async (t) => {
    const { venia, agent, tools } = await withAwkwardNames(t, connectors);

    for (const { connector, tool: original, name } of tools) {
      const { card, reply } = await agent.asks(name);
      assert.deepEqual([card.calls[0].connector, card.calls[0].tool], [connector, original]);
      await venia.allow(card);
      assert.deepEqual(await reply, textResult(`${connector} > ${original}`));
    }
  });

  test("never let a rule or a grant spill onto a look-alike", async (t) => {
    const { venia, agent, tools } = await withAwkwardNames(t, ["a", "a_"]);
    const nameOf = (original) => tools.find((it) => it.tool === original).name;
    await venia.run("rule", "add", "coder", "a_", "b", "--when", "channel=#dev");

    assert.equal(await agent.runs(nameOf("b"), POST), "a_ > b");
    await agent.asksInVain(nameOf("_b"), POST);

    await venia.run("revoke", "coder", "a_");
    await assert.rejects(agent.call(nameOf("b"), POST), UNKNOWN_TOOL);
    await agent.asksInVain(nameOf("_b"), POST);
  });

  test("can be the server's own for an agent with one connector, behind the same gate", async (t) => {
    const { venia, office, agent } = await scene(t);

    await venia.run("agent", "set", "coder", "--own-names", "true");

    assert.deepEqual((await agent.toolNames()).sort(), office.tools.map(({ name }) => name).sort());
    await agent.runs("list_messages");
    await agent.asksInVain("post_message", POST);
    assert.deepEqual(office.received("post_message"), []);
  });
});
