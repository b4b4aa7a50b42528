import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { failed, succeeded } from "../support/client.js";
import { bridge, call } from "../support/protocol-scene.js";
import { EMAIL } from "../support/tools.js";
import { latch, until } from "../support/wait.js";

const SEND = { name: "office__send_email", arguments: EMAIL };
const SENT = [{ name: "send_email", arguments: EMAIL }];
const INVALID = { code: -32602 };

async function stranger(venia) {
  return { name: "stranger", token: await venia.addAgent("stranger", ["office"]) };
}

describe("a client with the tasks extension", () => {
  async function held(t, door) {
    const stage = await bridge(t, { client: { era: "modern", door } });
    const withTasks = async (agent) => {
      const tasks = new TasksClientExtension();
      await stage.connect({ extensions: [tasks] }, agent);
      return tasks;
    };
    const tasks = await withTasks();
    const { task } = await tasks.callTool(SEND);
    assert.equal(task.status, "working");
    const [card] = await stage.venia.cards();
    const ending = () => tasks.waitFor(task.taskId, { pollIntervalMs: 20 });
    return { ...stage, withTasks, tasks, id: task.taskId, card, ending };
  }

  for (const door of ["http", "stdio"]) {
    test(`gets a task on ${door}, which runs the call once it is allowed`, async (t) => {
      const { venia, office, tasks, id, card, ending } = await held(t, door);
      assert.equal((await tasks.get(id)).status, "working");
      assert.deepEqual(office.received("tools/call"), []);

      await venia.allow(card);

      assert.equal(succeeded((await ending()).result), "done");
      assert.equal(succeeded((await tasks.get(id)).result), "done");
      assert.deepEqual(office.received("tools/call"), SENT);
    });
  }

  test("gets a read's result with no task", async (t) => {
    const { tasks } = await held(t);

    const { result } = await tasks.callTool({ name: "office__list_messages", arguments: {} });

    assert.equal(succeeded(result), "done");
  });

  test("finds the owner's reason in a task that was denied", async (t) => {
    const { venia, office, card, ending } = await held(t);

    await venia.deny(card, { reason: "not this week" });

    assert.match(failed((await ending()).result), /not this week/);
    assert.deepEqual(office.received("tools/call"), []);
  });

  test("ends the card by cancelling the task", async (t) => {
    const { venia, office, tasks, id, card, ending } = await held(t);

    await tasks.cancel(id);

    await venia.cardEnds(card, "cancelled");
    assert.equal((await ending()).status, "cancelled");
    assert.deepEqual(office.received("tools/call"), []);
  });

  test("keeps its task from other agents", async (t) => {
    const { venia, withTasks, id, card } = await held(t);
    const other = await withTasks(await stranger(venia));

    await assert.rejects(other.get(id), INVALID);
    await assert.rejects(other.cancel(id), INVALID);

    assert.equal((await venia.card(card)).state, "open");
  });

  test("learns after a restart that a waiting task did not run", async (t) => {
    const { venia, office, card, ending } = await held(t);

    await venia.restart();

    assert.match(failed((await ending()).result), /did not run/);
    await assert.rejects(venia.allow(card), { code: "card_closed" });
    assert.deepEqual(office.received("tools/call"), []);
  });

  test("learns after a restart that a running task's outcome is unknown", async (t) => {
    const { venia, office, card, ending } = await held(t);
    office.handlers.send_email = () => latch().opened;
    await venia.allow(card);
    await until("the call to arrive", () => office.received("tools/call").length);

    await venia.restart();

    assert.match(failed((await ending()).result), /outcome is unknown/);
    assert.deepEqual(office.received("tools/call"), SENT);
  });

  test("learns after a restart that a finished task ran", async (t) => {
    const { venia, office, card, ending } = await held(t);
    await venia.allow(card);
    await venia.logged({ card: card.id, outcome: "done" });

    await venia.restart();

    assert.match((await ending()).result.content[0].text, /This call ran/);
    assert.deepEqual(office.received("tools/call"), SENT);
  });
});

describe("a modern client without tasks", () => {
  async function impatient(t) {
    const stage = await bridge(t, { client: { era: "modern" } });
    await stage.venia.run("agent", "set", "coder", "--wait", "1");
    return { ...stage, client: await stage.connect() };
  }

  const round = (client, more) => client.callTool({ ...SEND, ...more }, { allowInputRequired: true });

  async function toldToComeBack(t) {
    const stage = await impatient(t);
    const { resultType, requestState, inputRequests = {} } = await round(stage.client);
    assert.deepEqual({ resultType, inputRequests }, { resultType: "input_required", inputRequests: {} });
    const [card] = await stage.venia.cards();
    return { ...stage, card, requestState };
  }

  test("outlives its time-out by coming back, which the SDK does by itself", async (t) => {
    const { venia, office, client } = await impatient(t);
    const timeout = 3000;
    const { card, reply } = await venia.cardFor(() => call(client, "send_email", EMAIL, { timeout }));

    await until("the time-out to pass", () => Date.now() > card.created_at + timeout);
    assert.deepEqual(
      (await venia.cards()).map(({ id }) => id),
      [card.id],
    );
    await venia.allow(card);

    succeeded(await reply);
    assert.deepEqual(office.received("tools/call"), SENT);
  });

  test("can use a requestState only once", async (t) => {
    const { venia, office, client, card, requestState } = await toldToComeBack(t);
    await venia.allow(card);

    succeeded(await round(client, { requestState }));
    await assert.rejects(round(client, { requestState }), INVALID);

    assert.deepEqual(office.received("tools/call"), SENT);
  });

  test("cannot lend a requestState to another agent, other arguments or another tool", async (t) => {
    const { venia, office, connect, client, card, requestState } = await toldToComeBack(t);
    const other = await connect({}, await stranger(venia));

    await assert.rejects(round(other, { requestState }), INVALID);
    await assert.rejects(round(client, { requestState, arguments: { ...EMAIL, body: "Other" } }), INVALID);
    await assert.rejects(round(client, { requestState, name: "office__post_message" }), INVALID);
    await assert.rejects(round(client, { requestState: `${requestState}x` }), INVALID);
    assert.deepEqual(office.received("tools/call"), []);

    await venia.allow(card);
    succeeded(await round(client, { requestState }));
    assert.deepEqual(office.received("tools/call"), SENT);
  });

  test("is told of a denial when it comes back", async (t) => {
    const { venia, office, client, card, requestState } = await toldToComeBack(t);

    await venia.deny(card, { reason: "not this week" });

    assert.match(failed(await round(client, { requestState })), /not this week/);
    assert.deepEqual(office.received("tools/call"), []);
  });

  test("runs nothing with a requestState from before a restart", async (t) => {
    const { venia, office, client, requestState } = await toldToComeBack(t);

    await venia.restart();

    await assert.rejects(round(client, { requestState }), INVALID);
    assert.deepEqual(await venia.cards(), []);
    assert.deepEqual(office.received("tools/call"), []);
  });
});

// waiting.test.js has the rest of what a legacy client sees.
test("a legacy client is told pending, and its repeat reaches a modern connector once", async (t) => {
  const { venia, office, connect } = await bridge(t, { connector: { era: "modern" } });
  await venia.run("agent", "set", "coder", "--wait", "1");
  const client = await connect({ era: "legacy" });

  assert.match(failed(await client.callTool(SEND)), /pending/);
  const [card] = await venia.cards();
  await venia.allow(card);
  assert.equal(card.pending, true);
  assert.deepEqual(office.received("tools/call"), []);

  succeeded(await client.callTool(SEND));
  assert.deepEqual(office.received("tools/call"), SENT);
});
