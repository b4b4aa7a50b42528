import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { Agent, failed, succeeded } from "../support/client.js";
import { TRANSPORTS } from "../support/connector.js";
import { RawClient, rawCall } from "../support/raw-client.js";
import { scene } from "../support/scene.js";
import { EMAIL, POST, textResult } from "../support/tools.js";
import { inBackground, until } from "../support/wait.js";

async function assertTooLate({ venia, reached }, card, state) {
  await venia.cardEnds(card, state);
  await assert.rejects(venia.allow(card), { code: "card_closed", detail: state });
  assert.deepEqual(await venia.cards(), []);
  assert.deepEqual(await reached(), []);
}

describe("a late yes runs nothing", () => {
  test("after the card expired", async (t) => {
    const stage = await scene(t);
    await stage.venia.run("settings", "--card-seconds", "1");

    assert.match(failed(await stage.agent.call("office__send_email", EMAIL)), /expired|in time/);

    const line = await stage.venia.logged({ card_state: "expired", outcome: "not_run", answered_by: null });
    await assertTooLate(stage, { id: line.card }, "expired");
    const { status, stderr } = await stage.venia.attempt(["allow", line.card]);
    assert.equal(status, 1);
    assert.match(stderr, /expired/);
  });

  for (const door of ["HTTP", "stdio"]) {
    const connect = (t, stage) => (door === "HTTP" ? stage.agent : Agent.overStdio(t, stage.venia, "coder"));

    test(`after a client on ${door} cancelled`, async (t) => {
      const stage = await scene(t);
      const agent = await connect(t, stage);
      const stop = new AbortController();
      const { card } = await agent.asks("office__send_email", EMAIL, { signal: stop.signal });

      stop.abort();

      await assertTooLate(stage, card, "cancelled");
    });

    test(`after a client on ${door} went away without a word`, async (t) => {
      const stage = await scene(t);
      const agent = await connect(t, stage);
      const { card } = await agent.asks("office__send_email", EMAIL);

      await agent.client.close();

      await assertTooLate(stage, card, "cancelled");
    });
  }

  test("after the client ended its session", async (t) => {
    const stage = await scene(t);
    const { card } = await stage.agent.asks("office__send_email", EMAIL);

    await stage.agent.transport.terminateSession();

    await assertTooLate(stage, card, "cancelled");
  });
});

describe("cancelling a running call", () => {
  for (const transport of TRANSPORTS) {
    test(`reaches a connector on ${transport}`, async (t) => {
      const { venia, office, agent } = await scene(t, { transport });
      let running;
      office.handlers.send_email = async (_, { signal }) => {
        running = signal;
        await once(signal, "abort");
        return textResult("stopped");
      };
      const stop = new AbortController();
      const { card } = await agent.asks("office__send_email", EMAIL, { signal: stop.signal });
      await venia.allow(card);
      await until("the call to start", () => running);

      stop.abort();

      await until("the connector to hear of it", () => running.aborted);
      await venia.logged({ card: card.id, outcome: "cancelled" });
    });
  }
});

describe("a restart", () => {
  for (const signal of ["SIGKILL", "SIGTERM"]) {
    test(`by ${signal} ends an open card, and the agent can ask afresh`, async (t) => {
      const stage = await scene(t);
      const { venia, office, agent, token, connect } = stage;
      const { card } = await agent.asks("office__send_email", EMAIL);

      await venia.restart(signal);

      await assertTooLate(stage, card, "restarted");
      const oldSession = new RawClient(venia, token, { "mcp-session-id": agent.transport.sessionId });
      assert.equal((await oldSession.post(rawCall("office__send_email", "{}"))).status, 404);

      const again = await (await connect()).asks("office__send_email", EMAIL);
      assert.notEqual(again.card.id, card.id);
      await venia.allow(again.card);
      succeeded(await again.reply);
      assert.deepEqual(office.received("send_email"), [EMAIL]);
    });
  }

  test("tells a client on stdio that its waiting call ended, and serves its next one", async (t) => {
    const { venia, reached } = await scene(t);
    const agent = await Agent.overStdio(t, venia, "coder");
    const { reply } = await agent.asks("office__send_email", EMAIL);

    await venia.restart();

    assert.doesNotMatch(await reply.then(failed, (error) => error.message), /timed out|Connection closed/);
    assert.deepEqual(await reached(), []);
    await agent.runs("office__list_messages");
  });

  test("in the middle of a change records its outcome as unknown, and does not send it again", async (t) => {
    const { venia, office, agent, reached } = await scene(t);
    office.handlers.send_email = () => new Promise(() => {});
    const { card } = await agent.asks("office__send_email", EMAIL);
    inBackground(venia.allow(card));
    await until("the call to arrive", () => office.calls.length);

    await venia.restart();

    await venia.logged({ card: card.id, outcome: "unknown" });
    assert.equal((await reached()).length, 1);
  });

  test("keeps connectors, grants, tokens, rules, settings and the log", async (t) => {
    const { venia, agent, connect } = await scene(t, { transport: "stdio" });
    await venia.run("rule", "add", "coder", "office", "post_message", "--when", "channel=#dev");
    await venia.run("settings", "--card-seconds", "77");
    const denied = await agent.asksInVain("office__send_email", EMAIL);

    await venia.restart();

    await (await connect()).runs("office__post_message", POST);
    assert.deepEqual(await venia.api.get("/settings"), { card_seconds: 77 });
    assert.deepEqual((await venia.card(denied)).calls[0].arguments, EMAIL);
    await venia.logged({ card: denied.id, card_state: "denied" });
  });
});

describe("several cards", () => {
  test("each has its own id and outcome, in any order, and none blocks another", async (t) => {
    const { venia, office, agent, connect } = await scene(t);
    office.handlers.post_message = ({ text }) => textResult(`posted ${text}`);
    const elsewhere = await (await connect()).asks("office__post_message", { ...POST, text: "one" });
    const first = await agent.asks("office__post_message", { ...POST, text: "one" });
    const second = await agent.asks("office__post_message", { ...POST, text: "two" });
    const ids = async () => (await venia.cards()).map(({ id }) => id);
    assert.deepEqual(await ids(), [elsewhere.card.id, first.card.id, second.card.id]);
    await agent.runs("office__list_messages");

    await venia.allow(second.card);
    assert.equal(succeeded(await second.reply), "posted two");
    await venia.deny(first.card, { reason: "not the first" });
    assert.match(failed(await first.reply), /not the first/);

    assert.deepEqual(await ids(), [elsewhere.card.id]);
    await venia.allow(elsewhere.card);
    assert.equal(succeeded(await elsewhere.reply), "posted one");
    assert.deepEqual(
      office.received("post_message").map(({ text }) => text),
      ["two", "one"],
    );
  });

  test("two identical calls at once need two answers", async (t) => {
    const { venia, agent, reached } = await scene(t);
    const first = await agent.asks("office__post_message", POST);
    const second = await agent.asks("office__post_message", POST);

    await venia.allow(first.card);
    succeeded(await first.reply);
    await venia.deny(second.card);
    failed(await second.reply);

    assert.equal((await reached()).length, 1);
  });

  test("one session cannot cancel another's call by using the same request id", async (t) => {
    const { venia, token, office } = await scene(t);
    const [asker, other] = [new RawClient(venia, token), new RawClient(venia, token)];
    await Promise.all([asker.initialize(), other.initialize()]);
    const { card, reply } = await venia.cardFor(() => asker.post(rawCall("office__post_message", "{}", 5)));

    await other.post('{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":5}}');

    await venia.allow(card);
    succeeded((await reply).reply.result);
    assert.equal(office.calls.length, 1);
  });
});
