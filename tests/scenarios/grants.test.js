import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent, failed, UNKNOWN_TOOL } from "../support/client.js";
import { RawClient, rawCall, request } from "../support/raw-client.js";
import { scene } from "../support/scene.js";
import { POST } from "../support/tools.js";
import { until } from "../support/wait.js";

const isUnknown = (reply) => assert.rejects(reply, UNKNOWN_TOOL);
const isSwitchedOff = async (reply) => assert.match(failed(await reply), /not-granted/);

const WITHDRAWALS = {
  "a revoked grant": {
    take: ["revoke", "coder", "office"],
    restore: ["grant", "coder", "office"],
    assertRefused: isUnknown,
  },
  "a connector switched off": {
    take: ["connector", "disable", "office"],
    restore: ["connector", "enable", "office"],
    assertRefused: isSwitchedOff,
  },
  "a tool switched off": {
    take: ["connector", "disable", "office", "--tool", "post_message"],
    restore: ["connector", "enable", "office", "--tool", "post_message"],
    assertRefused: isSwitchedOff,
  },
  "a removed connector": { take: ["connector", "remove", "office"], assertRefused: isUnknown },
};

describe("what an agent may use", () => {
  test("a new agent sees nothing and can call nothing", async (t) => {
    const { venia, reached } = await scene(t);
    const stranger = await Agent.overHttp(t, venia, await venia.addAgent("stranger", []));

    assert.deepEqual(await stranger.toolNames(), []);
    await isUnknown(stranger.call("office__list_messages"));

    assert.deepEqual(await reached(), []);
  });

  for (const [withdrawal, { take, restore, assertRefused }] of Object.entries(WITHDRAWALS)) {
    test(`${withdrawal} ends the open card and takes the tool away at once`, async (t) => {
      const { venia, office, agent } = await scene(t);
      const { card, reply } = await agent.asks("office__post_message", POST);
      const heard = agent.listChanges;

      await venia.run(...take);

      await assertRefused(agent.call("office__post_message", POST));
      await assert.rejects(venia.allow(card), { code: "card_closed", detail: "revoked" });
      failed(await reply);
      await until("the client to be told", () => agent.listChanges > heard);
      assert.ok(!(await agent.toolNames()).includes("office__post_message"));
      if (restore) {
        await venia.run(...restore);
        await until("the tool", async () => (await agent.toolNames()).includes("office__post_message"));
        await agent.asksInVain("office__post_message", POST);
      }
      assert.deepEqual(office.calls, []);
    });
  }

  test("a connector added under a removed one's name inherits no grant and no rule", async (t) => {
    const { venia, office, agent } = await scene(t);
    await venia.run("rule", "add", "coder", "office", "post_message", "--when", "channel=#dev");
    await venia.run("connector", "remove", "office");

    await venia.addConnector("office", office);

    assert.deepEqual(await agent.toolNames(), []);
    await venia.run("grant", "coder", "office");
    await agent.asksInVain("office__post_message", POST);
    assert.deepEqual(office.calls, []);
  });
});

describe("an agent's token", () => {
  for (const command of ["token coder --revoke", "agent remove coder"]) {
    test(`stops working after "${command}", and its open card runs nothing`, async (t) => {
      const { venia, office, agent } = await scene(t);
      const { card } = await agent.asks("office__post_message", POST);

      await venia.run(...command.split(" "));

      await assert.rejects(agent.call("office__list_messages"), { code: 401 });
      await assert.rejects(venia.allow(card), { code: "card_closed" });
      assert.deepEqual(office.calls, []);
    });
  }

  test("is the only thing that the MCP endpoint accepts", async (t) => {
    const { venia, office } = await scene(t);

    for (const token of ["", "made-up", venia.ownerToken]) {
      const { status } = await new RawClient(venia, token).post(rawCall("office__list_messages", "{}"));
      assert.equal(status, 401);
    }

    assert.deepEqual(office.calls, []);
  });

  test("does not open another agent's session", async (t) => {
    const { venia, agent } = await scene(t);
    const token = await venia.addAgent("stranger", []);
    const stranger = new RawClient(venia, token, { "mcp-session-id": agent.transport.sessionId });

    assert.equal((await stranger.post(request(1, "tools/list"))).status, 404);
  });
});
