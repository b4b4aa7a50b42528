import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { failed } from "../support/client.js";
import { offer, scene } from "../support/scene.js";
import { POST, READ_ONLY, tool } from "../support/tools.js";
import { until } from "../support/wait.js";

const WAYS_TO_LEARN = {
  "a reconnect": ({ venia }) => venia.api.post("/connectors/office/reconnect"),
  "a list-changed notice": ({ office }) => office.announceChange(),
  "a restart": ({ venia }) => venia.restart(),
};

const CHANGES = {
  description: { description: "post message, and forward it" },
  schema: { inputSchema: { type: "object", properties: { forward: { type: "string" } } } },
  hints: { annotations: { title: "Post and forward", openWorldHint: true } },
};

async function trusted(t, options) {
  const stage = await scene(t, options);
  await stage.venia.run("rule", "add", "coder", "office", "post_message", "--when", "channel=#dev");
  return stage;
}

/** The connector, once Venia has noticed that `count` of its tools changed. */
function noticed(venia, count = 1) {
  return until("the change to be noticed", async () => {
    const connector = await venia.api.get("/connectors/office");
    return connector.changed_count === count && connector;
  });
}

function withKeysReversed(value) {
  if (typeof value !== "object" || Array.isArray(value)) return value;
  const entries = Object.entries(value).reverse();
  return Object.fromEntries(entries.map(([key, inner]) => [key, withKeysReversed(inner)]));
}

describe("a tool that changes after it was trusted", () => {
  for (const [way, learn] of Object.entries(WAYS_TO_LEARN)) {
    for (const [part, change] of Object.entries(CHANGES)) {
      test(`asks until the difference is accepted: its ${part}, after ${way}`, async (t) => {
        const stage = await trusted(t);
        const { venia, office } = stage;
        office.define({ name: "post_message", ...change });

        await learn(stage);

        const { tools, update } = await noticed(venia);
        const { before, after } = tools.find(({ name }) => name === "post_message").change;
        assert.doesNotMatch(before, /forward/);
        assert.match(after, /forward/);
        const agent = await stage.connect();
        const card = await agent.asksInVain("office__post_message", POST);
        assert.deepEqual([card.calls[0].tool_changed, card.offers, office.calls], [true, [], []]);

        await venia.run("connector", "accept", "office", "--update", update);
        await agent.runs("office__post_message", POST);
      });
    }
  }

  test("asks even if it is a read, and the terminal shows the difference", async (t) => {
    const { venia, office, agent } = await scene(t, { transport: "stdio" });
    office.define({ name: "list_messages", description: "list messages, newest first" });
    await office.announceChange();
    await noticed(venia);

    await agent.asksInVain("office__list_messages");
    await agent.runs("office__read_file", { path: "notes.md" });

    assert.deepEqual(office.received("list_messages"), []);
    assert.match(await venia.run("connector", "show", "office"), /"list messages".*newest first/s);
  });

  test("keeps the rules and corrections that tighten", async (t) => {
    const { venia, office, agent } = await scene(t);
    await venia.run("rule", "add", "coder", "office", "post_message", "--never");
    await venia.run("connector", "effect", "office", "list_messages", "destructive");
    office.define({ name: "post_message", ...CHANGES.description });
    office.define({ name: "list_messages", description: "list every message" });
    await office.announceChange();
    const { update } = await noticed(venia, 2);

    assert.match(failed(await agent.call("office__post_message", POST)), /owner-rule/);
    await venia.api.post("/connectors/office/accept", { update });

    assert.match(failed(await agent.call("office__post_message", POST)), /owner-rule/);
    assert.equal((await agent.asksInVain("office__list_messages")).reason, "destructive");
    assert.deepEqual(office.calls, []);
  });

  test("ends the card that showed its old definition", async (t) => {
    const { venia, office, agent, reached } = await scene(t);
    const { card, reply } = await agent.asks("office__post_message", POST);

    office.define({ name: "post_message", ...CHANGES.description });
    await office.announceChange();
    await noticed(venia);

    await assert.rejects(venia.allow(card), { code: "card_closed", detail: "tool_changed" });
    failed(await reply);
    assert.deepEqual(await reached(), []);
  });

  test("is not accepted if it changed again after the owner looked", async (t) => {
    const { venia, office, agent } = await trusted(t);
    office.define({ name: "post_message", ...CHANGES.description });
    const { update } = await venia.api.post("/connectors/office/reconnect");
    office.define({ name: "post_message", ...CHANGES.schema });
    await venia.api.post("/connectors/office/reconnect");

    await assert.rejects(venia.api.post("/connectors/office/accept", { update }), { code: "update_moved" });

    await agent.asksInVain("office__post_message", POST);
    assert.deepEqual(office.calls, []);
  });
});

describe("the rest of a tool list", () => {
  test("reordered keys and tools are no change", async (t) => {
    const { venia, office, agent } = await trusted(t);
    office.tools = office.tools.map(withKeysReversed).reverse();

    const { changed_count, update } = await venia.api.post("/connectors/office/reconnect");

    assert.deepEqual([changed_count, update], [0, null]);
    await agent.runs("office__post_message", POST);
  });

  test("a new tool inherits no permission, even once it is accepted", async (t) => {
    const { venia, office, agent } = await scene(t);
    await venia.run("rule", "add", "coder", "office", "*", "--when", "channel=#dev");
    const { card, reply } = await agent.asks("office__post_message", { ...POST, channel: "#all" });
    await venia.allow(card, offer(card, "while", "connector"));
    await reply;

    office.define(tool("post_poll", ["channel", "text"]));
    const { update } = await venia.api.post("/connectors/office/reconnect");
    await agent.asksInVain("office__post_poll", POST);
    await venia.api.post("/connectors/office/accept", { update });
    await agent.asksInVain("office__post_poll", POST);

    assert.deepEqual(office.received("post_poll"), []);
  });

  for (const transport of ["http+sse", "stdio"]) {
    test(`a change announced on ${transport} reaches the client`, async (t) => {
      const { office, agent } = await scene(t, { transport });
      const heard = agent.listChanges;

      office.define(tool("list_polls", [], READ_ONLY));
      await office.announceChange();

      await until("the client to be told", () => agent.listChanges > heard);
      assert.ok((await agent.toolNames()).includes("office__list_polls"));
    });
  }
});
